"""What binding does not show: that a patch leaves all but the SQL as it was. It knows nothing of the edits."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from cascade_action.repair.lookml.resolution import FIELDS, Resolved
from cascade_action.repair.lookml.snippets import Snippet
from cascade_action.repair.lookml.syntax import LookmlNode

_Path = tuple[tuple[str, str], ...]  # the key and value of a node, after those of the blocks around it


def objection_to_file(before: LookmlNode, after: LookmlNode) -> str:
    """A file may only gain SQL, and fields that hold it. `unbound_parts` shows that those were inherited."""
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


def unbound_parts(resolved: Resolved, snippets: Iterable[Snippet], bound: Collection[object]) -> dict[str, object]:
    """What must be equal before and after, by what to call it: all that it has but for the SQL that is bound."""
    return {
        "its fields or their settings": Counter(path for path in _paths(resolved.node) if path[-1][0][:3] != "sql"),
        "SQL that names no changed column": {each.slot: each.sql.value for each in snippets if each.slot not in bound},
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
