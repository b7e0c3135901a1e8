"""Changes YAML by offset, so that comments and layout stay."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from cascade_action.repair.documents import Cursor, Document, KeyPath, load_text, pairs
from cascade_action.sql.editing.splices import Splice, line_start, newline_of, removals
from cascade_action.sql.limits import CannotTell

_ANCHOR_AND_TAG = re.compile(r"(?:[&!]\S*\s+)*")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_COMMENT = r"(?<!\S)#[^\n]*"


class Insertion(NamedTuple):
    """A new entry of a mapping. It is no splice yet, as two may share a parent that is new too, such as `config`."""

    start: int
    before: str
    after: str
    keys: KeyPath
    value: object


TextChange = Splice | Insertion


def splices_of(path: str, changes: Iterable[TextChange]) -> list[Splice]:
    splices = []
    entries: dict[tuple[int, str, str], dict[object, Any]] = defaultdict(dict)
    for change in changes:
        if isinstance(change, Splice):
            splices.append(change)
            continue
        mapping = entries[change.start, change.before, change.after]
        for key in change.keys[:-1]:
            mapping = mapping.setdefault(key, {})
        mapping[change.keys[-1]] = change.value
    for (start, before, after), mapping in entries.items():
        text = "".join(f"{before}{key}: {_written(value)}{after}" for key, value in mapping.items())
        splices.append(Splice(path, start, start, text))
    return splices


def setting(at: Cursor, value: object) -> TextChange:
    """Puts a value in place of a scalar, or adds it."""
    if not isinstance(at.node, ScalarNode):
        return adding(at, value)
    text = json.dumps(value, ensure_ascii=False) if at.node.style else _written(value, _in_flow(at))
    return _in_place_of(at.document, at.node, text)


def adding(at: Cursor, value: object, after: str = "name") -> Insertion:
    """Adds an entry, with any parents that it lacks: after that key, or else at the start of its mapping."""
    owner = at.parent
    while owner is not None and not isinstance(owner.node, MappingNode):
        owner = owner.parent
    assert owner is not None
    assert owner.node
    document, mapping, keys = at.document, owner.node, at.keys[len(owner.keys) :]
    if not mapping.value:
        return Insertion(document.span(mapping)[1] - 1, "", ", ", keys, value)
    first = mapping.value[0][0]
    gap = ", " if is_flow(mapping) else newline_of(document.text) + " " * first.start_mark.column
    name = next((v for k, v in mapping.value if k.value == after and k.start_mark.line == v.end_mark.line), None)
    if name is None:
        return Insertion(document.span(first)[0], "", gap, keys, value)
    end = document.span(name)[1]
    return Insertion(end if is_flow(mapping) else _end_of(_REST_OF_LINE, document.text, end), gap, "", keys, value)


def replacing(at: Cursor, node: Node, parts: Sequence[tuple[int, int, str]]) -> list[Splice]:
    """Replaces parts of a scalar that is at the cursor or is one of its keys. Each is a start, an end and a text."""
    assert isinstance(node, ScalarNode)
    value, document = node.value, at.document
    for start, end, text in reversed(parts):
        value = value[:start] + text + value[end:]
    offsets = [offset_in(document, node, start, end) for start, end, _ in parts]
    if min(offsets) < 0 or not (node.style or _is_plain(value, _in_flow(at) or is_flow(at.node))):
        return [_in_place_of(document, node, json.dumps(value, ensure_ascii=False))]
    return [
        Splice(document.path, offset, offset + len(_escaped(node, node.value[start:end])), _escaped(node, text))
        for offset, (start, end, text) in zip(offsets, parts, strict=True)
    ]


def offset_in(document: Document, node: ScalarNode, start: int, end: int) -> int:
    """Where a part of a scalar's value is written, or -1. It counts from the end, as an anchor may stand in front."""
    part, (first, last) = node.value[start:end], document.span(node)
    last -= node.style in ("'", '"')
    for _ in range(node.value.count(part, start)):
        last = document.text.rfind(_escaped(node, part), first, max(last, 0))
    return last


def removing_items(listed: Cursor, gone: Sequence[Cursor]) -> list[Splice]:
    """If none is left, the list goes too, with its key."""
    document, nodes = listed.document, [item.node for item in gone if item.node]
    if listed.parent and len(gone) == len(listed.items()):
        return list(removing_entries(listed.parent, [listed.keys[-1]]))
    if is_flow(listed.node):
        return removals(document.path, document.text, map(document.span, nodes), _COMMENT)
    dashes = [document.text.rfind("-", 0, document.span(node)[0]) for node in nodes]
    return [
        Splice(document.path, line_start(document.text, dash), line_end(document, node), "")
        for dash, node in zip(dashes, nodes, strict=True)
    ]


def removing_entries(mapping: Cursor, keys: Sequence[object]) -> Iterator[Splice]:
    document, text = mapping.document, mapping.document.text
    gone = [(key, value) for key, value in pairs(mapping.node) if key.value in keys]
    kept = [document.span(key)[0] for key, _ in pairs(mapping.node) if key.value not in keys]
    spans = [(document.span(key)[0], document.span(value)[1]) for key, value in gone]
    if is_flow(mapping.node):
        yield from removals(document.path, text, spans, _COMMENT)
        return
    for (key, value), (start, end) in zip(gone, spans, strict=True):
        if not text[line_start(text, start) : start].strip():
            last = key if end < start else value  # an alias has the position of its anchor
            yield Splice(document.path, line_start(text, start), line_end(document, last), "")
        else:  # it shares its line with the item's dash
            yield Splice(document.path, start, kept[0], "") if kept else Splice(document.path, start, end, "{}")


def line_end(document: Document, node: Node) -> int:
    """The end of the line on which a node's last value ends."""
    seen = set()
    while not isinstance(node, ScalarNode) and node.value and not is_flow(node) and id(node) not in seen:
        seen.add(id(node))
        key, last = node.value[-1] if isinstance(node, MappingNode) else (node, node.value[-1])
        is_alias = document.span(last)[0] < document.span(key)[0]
        if is_alias:
            return document.span(node)[1] - node.end_mark.column
        node = last
    end = len(document.text[: document.span(node)[1]].rstrip())
    return document.text.find("\n", end) + 1 or len(document.text)


def _in_place_of(document: Document, node: Node, text: str) -> Splice:
    start, end = document.span(node)
    start = _end_of(_ANCHOR_AND_TAG, document.text, start)
    return Splice(document.path, start, start + len(document.text[start:end].rstrip()), text)


def _written(value: object, in_flow: bool = True) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_written(part)}" for key, part in value.items()) + "}"
    return value if isinstance(value, str) and _is_plain(value, in_flow) else json.dumps(value, ensure_ascii=False)


def _is_plain(value: str, in_flow: bool) -> bool:
    """Whether it is still this string without quotes. To some parsers `y` and `n` are booleans, and `1e3` a number."""
    if re.fullmatch(r"[yn]|\d+e\d+", value, re.IGNORECASE):
        return False
    with suppress(CannotTell):
        return bool(load_text(f"[{value}]" if in_flow else f"- {value}") == [value])
    return False


def _escaped(node: ScalarNode, text: str) -> str:
    if node.style == '"':
        return json.dumps(text, ensure_ascii=False)[1:-1]
    return text.replace("'", "''") if node.style == "'" else text


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _in_flow(at: Cursor) -> bool:
    return at.parent is not None and is_flow(at.parent.node)


def is_flow(node: Node | None) -> bool:
    return isinstance(node, MappingNode | SequenceNode) and bool(node.flow_style)
