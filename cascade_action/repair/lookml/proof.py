"""What binding does not show: that a patch leaves all but the SQL as it was. It knows nothing of the edits."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import starmap

from cascade_action.repair.lookml.layout import LookmlLayout
from cascade_action.repair.lookml.outline import stretches_of
from cascade_action.repair.lookml.queries import LookmlQueries
from cascade_action.repair.lookml.resolution import FIELDS
from cascade_action.repair.lookml.substitution import DERIVED
from cascade_action.repair.lookml.syntax import LookmlNode, parse
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import text_of

_CONSTANTS = ("constant", "override_constant")
_Path = tuple[tuple[str, str], ...]  # the key and value of a node, after those of the blocks around it


def objection_to_file(layout: LookmlLayout, path: str, text: str) -> str:
    """A file may only gain SQL, and fields that hold it. `unbound_parts` shows that those were inherited."""
    original = text_of(layout.files[path])
    was, now = stretches_of(original), stretches_of(text)
    if [head for head, _ in was] != [head for head, _ in now]:
        return "it would alter what the file declares, which is no SQL"
    if text.lower().count(DERIVED) > original.lower().count(DERIVED):
        return "it would need an alias for a derived table"
    pairs = ((old, new) for (_, old), (_, new) in zip(was, now, strict=True))
    altered = ((old, new) for old, new in pairs if original[old.start : old.stop] != text[new.start : new.stop])
    try:
        trees = [(parse(path, original, old), parse(path, text, new)) for old, new in altered]
    except CannotTell as problem:
        return problem.reason.replace("it is not", "it would not be", 1)
    constants = (name for before, after in trees for name, _ in sorted(_constants(after) - _constants(before)))
    if name := next(filter(layout.is_used_outside_sql, constants), None):
        return f"the constant {name} is also used outside SQL"
    return next(filter(None, starmap(_objection_to_settings, trees)), "")


def _constants(file: LookmlNode) -> set[tuple[str, str]]:
    return {(node.value, node.text("value")) for node in file.walk() if node.key in _CONSTANTS}


def _objection_to_settings(before: LookmlNode, after: LookmlNode) -> str:
    was, now = Counter(_paths(before)), Counter(_paths(after))
    for path in was - now:
        return f"it would alter `{path[-1][0]}`, which is no SQL"
    for path in now - was:
        keys = [key for key, _ in path]
        if now[path] > 1 and "case" not in keys[:-1]:
            return f"it would set `{keys[-1]}` twice"
        if not (keys[-1].startswith("sql") or keys[-1] in FIELDS or "case" in keys):
            return f"it would add `{keys[-1]}`, which is no SQL"
    return ""


def unbound_parts(queries: LookmlQueries, bound: Collection[object]) -> dict[str, object]:
    """What must be equal before and after, by what to call it: all that it has but for the SQL that is bound."""
    settings = (path for path in _paths(queries.owner.node) if not path[-1][0].startswith("sql"))
    return {
        "its fields or their settings": Counter(settings),
        "SQL that names no changed column": {slot: sql for slot, sql in queries.texts.items() if slot not in bound},
    }


def _paths(block: LookmlNode, around: _Path = ()) -> Iterator[_Path]:
    """Without the text of SQL, of which a constant's value may be a part."""
    for node in block.children:
        path = (
            *around,
            (node.key, "" if node.is_sql or (block.key, node.key) == ("constant", "value") else node.value),
        )
        yield path
        yield from _paths(node, path)
