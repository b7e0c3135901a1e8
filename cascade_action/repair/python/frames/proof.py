"""Checks an edit to a read on the syntax trees alone. It knows nothing of how the edit was made, and runs nothing.

The edit must give each old name from the column that now has its values, and all other code must stay as it is.
"""

import ast
from collections.abc import Collection, Iterator

from cascade_action.repair.python.code.module import PythonModule
from cascade_action.repair.python.frames.reads import Library, NamedRead, keyword_of, name_of, parents_in, reads_in
from cascade_action.sql.proof import Disproved
from cascade_action.sql.schema_diff import SchemaDiff

_Sources = dict[str, str]  # from an old name to the column or the expression that gives it, in lower case


def prove_read(
    before: PythonModule, after: PythonModule, read: NamedRead, diff: SchemaDiff, columns: Collection[str]
) -> str:
    """What was shown for these old columns, in words for people. Raises `Disproved`."""
    ours, theirs = (sorted(reads_in(each).values(), key=_end) for each in (before, after))
    if len(ours) != len(theirs):
        raise Disproved("the file would read other tables")
    edited = theirs[ours.index(read)].node
    renames = {old: new.lower() for old, new in diff.renames.items() if old in columns}
    if read.library is Library.FEAST:
        _check_source(read.node, edited, renames)
        if _flat(before.tree, read.node) != _flat(after.tree, edited):
            raise Disproved("other code would change")
        return "its source maps each new column to the name that the feature views ask for, and no other code changes"
    if _flat(read.node, renames=renames) != _flat(edited, renames=renames):
        raise Disproved("the read's own arguments would change in more than the column's name")
    wanted = renames | {old: f"coalesce({new}, {old})".lower() for old, new in diff.overlapping.items()}
    wanted = {old: (wanted.get(old) or diff.expressions[old]).lower() for old in columns}
    for was, earlier in _with_methods(before, read.node):
        for now, sources in _with_methods(after, edited):
            is_bridge = sources == wanted and earlier.keys() <= diff.ended.keys()
            if is_bridge and _flat(before.tree, was) == _flat(after.tree, now):
                return "the frame gets its old column names straight after the read, and no other code changes"
    raise Disproved("the frame would not get its old columns, or other code would change")


def _with_methods(module: PythonModule, node: ast.Call) -> Iterator[tuple[ast.Call, _Sources]]:
    """The read, then with each further method that only names columns, and what the methods so far give."""
    parents, sources = parents_in(module), _Sources()
    while True:
        yield node, sources
        call = parents.get(parents[node])
        if not (isinstance(call, ast.Call) and call.func is parents[node]):
            return
        strings = [each for each in ast.walk(call) if isinstance(each, ast.Constant) and _end_of(each) > _end_of(node)]
        words = [str(each.value).lower() for each in sorted(strings, key=_end_of)]
        is_coalesce = any(name_of(each) == "coalesce" for given in call.args for each in ast.walk(given))
        match name_of(call), words:
            case "withColumnRenamed" | "rename", _:
                sources = sources | dict(zip(words[1::2], words[::2], strict=False))
            case ("withColumn", [name, new, old]) | ("with_columns", [new, old, name]) if is_coalesce:
                sources = sources | {name: f"coalesce({new}, {old})"}
            case "selectExpr", ["*", item]:
                expression, _, name = item.rpartition(" as ")
                sources = sources | {name.strip("`"): expression}
            case "drop", [new] if any(each.startswith(f"coalesce({new},") for each in sources.values()):
                pass
            case "alias", [_]:
                pass
            case _:
                return
        node = call


def _check_source(before: ast.Call, after: ast.Call, renames: _Sources) -> None:
    others = [
        [_flat(e, renames=renames) for e in call.keywords if e.arg != "field_mapping"] for call in (before, after)
    ]
    was, now = (_mapping(each) for each in (before, after))
    expected = {renames.get(column, column): name for column, name in was.items()}
    added = {column: name for column, name in now.items() if column not in expected}
    if others[0] != others[1] or now != expected | added or any(renames.get(n) != c for c, n in added.items()):
        raise Disproved("its source would not give the same names")


def _mapping(source: ast.Call) -> _Sources:
    given = ast.literal_eval(keyword_of(source, "field_mapping") or "None") or {}
    return {column.lower(): name.lower() for column, name in given.items()}


def _flat(tree: ast.AST, skipped: ast.AST | None = None, renames: _Sources | None = None) -> list[object]:
    """Equal for trees that differ only in the skipped node, and in strings that are a column's old or new name."""
    found: list[object] = []
    pending: list[object] = [tree]
    same = {name: new for old, new in (renames or {}).items() for name in (old, new)}
    for each in pending:
        if isinstance(each, ast.AST):
            found.append(None if each is skipped else type(each))
            pending += () if each is skipped else (value for _, value in ast.iter_fields(each))
        elif isinstance(each, list):
            found.append(len(each))
            pending += each
        else:
            found.append(same.get(each.lower(), each) if isinstance(each, str) else repr(each))
    return found


def _end(read: NamedRead) -> tuple[int, int]:
    return _end_of(read.node)


def _end_of(node: ast.expr) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0
