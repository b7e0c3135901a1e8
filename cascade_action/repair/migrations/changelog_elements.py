"""A Liquibase changelog in XML, YAML or JSON, as one kind of tree."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from cascade_action.repair.documents import load_text
from cascade_action.sql.limits import CannotTell
from cascade_action.util.text import lossy_text

UNREADABLE = (CannotTell, expat.ExpatError, LookupError, ValueError)


@dataclass
class ChangelogElement:
    kind: str
    settings: dict[str, str]
    line: int
    text: str = ""
    children: list["ChangelogElement"] = field(default_factory=list)

    def all(self, kind: str) -> Iterator["ChangelogElement"]:
        for child in self.children:
            yield from [child] if child.kind == kind else child.all(kind)


def parsed_changelog(path: str, data: bytes) -> ChangelogElement:
    """Raises one of `UNREADABLE`."""
    if path.lower().endswith(".xml"):
        return _of_xml(data)
    text = lossy_text(data)
    root = _of_data("", json.loads(text) if path.lower().endswith(".json") else load_text(text.expandtabs()))
    # Data has no lines, so each change gets that of its changeset's id.
    position, line = 0, 1
    for changeset in root.all("changeSet"):
        pattern = re.compile(rf"""\bid["']?\s*:\s*["']?{re.escape(changeset.settings.get("id", ""))}""")
        if found := pattern.search(text, position):
            position, line = found.end(), line + text.count("\n", position, found.end())
        for child in changeset.children:
            for each in (child, *child.children):
                each.line = line
    return root


def _of_xml(data: bytes) -> ChangelogElement:
    parser, open_ones = expat.ParserCreate(), [ChangelogElement("", {}, 1)]

    def start(tag: str, settings: dict[str, str]) -> None:
        element = ChangelogElement(tag.rpartition(":")[2], settings, parser.CurrentLineNumber)
        open_ones[-1].children.append(element)
        open_ones.append(element)

    def add_text(text: str) -> None:
        open_ones[-1].text += text

    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, add_text
    parser.EndElementHandler = lambda _: open_ones.pop()
    parser.Parse(data, True)
    return open_ones[0]


def _of_data(kind: str, value: object) -> ChangelogElement:
    """As XML has it. Each item of a list is `{kind: settings}`, and `sql` may be given as text alone."""
    element = ChangelogElement(kind, {}, 1, value if isinstance(value, str) else "")
    if isinstance(value, list):
        items = (item for each in value if isinstance(each, dict) for item in each.items())
        element.children = [_of_data(str(key), each) for key, each in items]
    for key, each in value.items() if isinstance(value, dict) else ():
        if isinstance(each, dict | list) or kind == "changes":
            element.children.append(_of_data(str(key), each))
        elif each is not None:
            element.settings[str(key)] = str(each)
    return element
