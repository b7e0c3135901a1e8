"""Makes a declaration follow its table, with each `ref` and each dependency that names it.

It is all or nothing: Dataform does not compile while one `ref` is left that no action answers to.
"""

import re
from collections import ChainMap
from collections.abc import Iterator
from typing import NamedTuple, cast

from cascade_action.repair.dataform.actions import PARTS, DataformAction, DataformProject, config_of, literal
from cascade_action.repair.dataform.blocks import entries_of
from cascade_action.repair.frameworks.tokens import BracketedTokens
from cascade_action.sql.editing.splices import Splice, applied_to_files, line_break
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.moves.binder import TABLE, Move
from cascade_action.sql.names import Name
from cascade_action.sql.text import bytes_like, has_quoted, line_at

_YAML_NAME = re.compile(r"\b(?:name|dataset):[ \t]+([\w-]+)")  # in `actions.yaml`, where a string needs no quotes


class WrittenRef(NamedTuple):
    """A table's name in plain strings."""

    tokens: BracketedTokens
    parts: dict[int, int]  # the index of each string, by its position in the name

    @property
    def name(self) -> Name:
        return Name.of(*(literal(self.tokens[self.parts[at]]) if at in self.parts else "" for at in range(3)))


def declaration_edits(workflow: DataformProject, action: DataformAction, move: Move) -> list[Splice]:
    """The proved edits to a declaration and to all that names it. Raises `CannotTell` with the reason against them."""
    if not action.path.endswith(".sqlx") or action.brace is None or action.table.is_shards:
        raise CannotTell("Cascade edits only the declaration of one table in a `.sqlx` file")
    if TABLE in move.changed and workflow.called(move.new.name.table):
        raise CannotTell(f"another action is called {move.new.name.table}")
    splices = list(_in_config(action, move))
    for path in sorted(workflow.words.having([action.written.table]) - {action.path}):
        splices += _in_file(workflow, path, action, move)
    _prove(workflow, action, move, splices)
    return splices


def mentions_in(workflow: DataformProject, path: str) -> Iterator[WrittenRef]:
    """The tables that a file names in calls of `ref` and `resolve`, and in `dependencies`."""
    file = workflow.parsed(path)
    for tokens in file.javascript:
        calls = (
            index + 1 for index in tokens.whole if tokens[index] in ("ref", "resolve") and tokens[index + 1] == "("
        )
        yield from filter(None, (_mention(tokens, tokens.split(tokens.inside(bracket))) for bracket in calls))
    for tokens in file.code["config"]:
        value = entries_of(tokens, 0).get("dependencies", range(0))
        listed = tokens.split(tokens.inside(value.start)) if tokens.is_group(value, "[") else [value] * bool(value)
        yield from filter(None, (_mention(tokens, [each]) for each in listed))


def _mention(tokens: BracketedTokens, given: list[range]) -> WrittenRef | None:
    if given and tokens.is_group(given[0], "["):
        given = tokens.split(tokens.inside(given[0].start))
    parts = dict(enumerate(given, 3 - len(given)))
    if given and tokens.is_group(given[0], "{"):
        parts = {PARTS.index(key): each for key, each in config_of(tokens, given[0].start).items() if key in PARTS}
    is_plain = TABLE in parts and all(len(each) == 1 and literal(tokens[each.start]) for each in parts.values())
    return WrittenRef(tokens, {position: each.start for position, each in parts.items()}) if is_plain else None


def _in_config(action: DataformAction, move: Move) -> Iterator[Splice]:
    tokens, entries = action.tokens, action.entries
    last_end = tokens.extent(list(entries.values())[-1])[1]
    quote = next((tokens[index][0] for index in tokens.whole if literal(tokens[index])), '"')
    for position in move.changed:
        key, new = PARTS[position], move.spelled[position]
        if key not in entries:
            gap = line_break(tokens.text, last_end) if "\n" in tokens.text[tokens.spans[0][0] : last_end] else " "
            yield Splice(action.path, last_end, last_end, f",{gap}{key}: {quote}{new}{quote}")
        elif literal(action.setting(key)):
            yield _in_string(action.path, tokens, entries[key].start, new)
        else:
            raise CannotTell(f"its {key} is computed, as from a var")


def _in_file(workflow: DataformProject, path: str, action: DataformAction, move: Move) -> Iterator[Splice]:
    text, name = workflow.words.texts[path], action.written.table
    text = _YAML_NAME.sub(r'"\1"', text) if path.endswith(".yaml") else text
    mentions = (
        [each for each in mentions_in(workflow, path) if each.name.table == name] if path in workflow.paths else []
    )
    own = path in workflow.paths and literal(workflow.action_in(path).setting("name")).lower() == name
    unexplained = len(re.findall(rf"""["'`]{re.escape(name)}["'`]""", _without_tags(text))) > len(mentions) + own
    has_schema = has_quoted(text, [action.written.schema])
    if unexplained and (TABLE in move.changed or has_schema):
        raise CannotTell(f"{path} may name it in a way that Cascade cannot edit")
    for mention in (each for each in mentions if workflow.resolved(each.name) == action):
        for position in (each for each in move.changed if each in mention.parts):
            yield _in_string(path, mention.tokens, mention.parts[position], move.spelled[position])


def _without_tags(text: str) -> str:
    return re.sub(r"\btags\s*:\s*\[[^\]]*\]", "", text)


def _in_string(path: str, tokens: BracketedTokens, index: int, text: str) -> Splice:
    start, end = tokens.spans[index]
    return Splice(path, start + 1, end - 1, text)


def _prove(workflow: DataformProject, action: DataformAction, move: Move, splices: list[Splice]) -> None:
    """In the project as it is read afresh, the declaration is the new table, and each name means what it meant."""
    files = workflow.files
    texts = applied_to_files(files, splices)
    edited = {path: bytes_like(files[path], text) for path, text in texts.items()}
    after = DataformProject(
        ChainMap(edited, cast(dict[str, bytes], files)), workflow.root, workflow.paths, workflow.target
    )
    if any(after.action_in(action.path).table.name[at] != move.new.name[at] for at in move.changed):
        raise CannotTell("the declaration would not give the new table")
    for path in workflow.words.having([action.written.table]).intersection(workflow.paths):
        for was, now in zip(mentions_in(workflow, path), mentions_in(after, path), strict=True):
            ours, theirs = workflow.resolved(was.name), after.resolved(now.name)
            if (ours and ours.path) != (theirs and theirs.path):
                raise CannotTell(f"a name in {path} would mean something else")


def line_of(action: DataformAction) -> int:
    return line_at(action.tokens.text, action.tokens.spans[action.brace][0]) if action.brace is not None else 1
