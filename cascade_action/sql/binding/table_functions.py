"""The tables that a function in a FROM clause is given, by a name or in a string."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from sqlglot import exp

from cascade_action.sql.binding.shorthands import is_shorthand
from cascade_action.sql.names import UNKNOWN_VALUE

Parts = tuple[str, ...]

_DELTA_COLUMNS = ("_change_type", "_commit_version", "_commit_timestamp")
_BIGQUERY_COLUMNS = ("_change_type", "_change_timestamp")
_NAME_PART = r"""(?:"[^"]+"|`[^`]+`|[\w$*-]+)"""
_NAME = re.compile(rf"{_NAME_PART}(?:\.{_NAME_PART})*")
_AFTER_FROM = re.compile(rf"(?:\b(?:from|join|table)\s+|,\s*(?=\S+\.))({_NAME.pattern})", re.IGNORECASE)


class _TableFunction(NamedTuple):
    """A function that gives the rows of a table, with its columns under their own names."""

    position: int = 0  # of the table among its arguments
    adds: tuple[str, ...] = ()  # columns, after the table's own
    ends_at: int | None = None  # the position of a last version, whose columns it then has


_READERS = {
    **dict.fromkeys(("table", "identifier", "query_table"), _TableFunction()),
    **dict.fromkeys(("appends", "changes"), _TableFunction(adds=_BIGQUERY_COLUMNS)),
    **dict.fromkeys(("cluster", "clusterallreplicas"), _TableFunction(position=1)),
    "table_changes": _TableFunction(adds=_DELTA_COLUMNS, ends_at=2),
}


class TableRead(NamedTuple):
    name: Parts
    options: list[str]  # the function and its other arguments; nothing if it only names the table
    adds: tuple[str, ...]
    is_of_the_past: bool


def table_read(node: exp.Expr) -> TableRead | None:
    """For a call such as `identifier('raw.orders')`, `table_changes('raw.orders', 1)` or `appends(table orders)`."""
    call = node.this if isinstance(node, exp.Table) and not node.db else node
    function, arguments = _call(call)
    reader = _READERS.get(function)
    if reader is None or len(arguments) <= reader.position:
        return None
    given = arguments[reader.position]
    name = _parts(given) if reader.position or not isinstance(given, exp.Column) else ()
    others = [argument for argument in arguments if argument is not given]
    if reader.position and name and len(name) == 1 and others[reader.position :]:  # the database, then the table
        name = (*name, *_parts(others.pop(reader.position)))
    if not name or (others and reader == _TableFunction()):
        return None
    options = [function, *(other.sql(comments=False) for other in others)] if reader != _TableFunction() else []
    return TableRead(name, options, reader.adds, reader.ends_at is not None and len(arguments) > reader.ends_at)


def unknown_calls(node: exp.Expr) -> Iterator[exp.Expr]:
    """The calls in a FROM item whose workings the parser does not know, but for those in its subqueries."""
    nodes = node.walk(prune=lambda each: isinstance(each, exp.Query | exp.Join) or each.arg_key == "laterals")
    return (each for each in nodes if isinstance(each, exp.Anonymous | exp.TableFromRows))


def names_given(call: exp.Expr, is_column: Callable[[exp.Column], bool]) -> list[Parts]:
    """Each argument that may be a table's name, alone or with the argument before it as its schema."""
    arguments = [value for argument in _call(call)[1] for value in _values(argument)]
    columns = [each for each in arguments if isinstance(each, exp.Column) and is_column(each)]
    names = [() if each in columns or isinstance(each, exp.Query) else _parts(each) for each in arguments]
    paired = [(*first, *second) for first, second in pairwise(names) if len(first) == len(second) == 1]
    # Beside a column, a single word is rather a key or a separator.
    return [name for name in names if len(name) > bool(columns)] + paired * (not columns)


def queries_given(call: exp.Expr) -> list[str]:
    """The SQL in its strings, as in `crosstab('select …')`."""
    texts = (_text(value) for argument in _call(call)[1] for value in _values(argument))
    return [text for text in texts if _AFTER_FROM.search(text)]


def names_in_query(text: str) -> list[Parts]:
    return [split_name(name) for name in _AFTER_FROM.findall(text)]


def _call(node: exp.Expr | None) -> tuple[str, list[exp.Expr]]:
    if isinstance(node, exp.Anonymous):
        return node.name.lower(), node.expressions
    if node is not None and node.key in ("tablefromrows", "dynamicidentifier"):
        return "table", [node.this]
    return "", []


def _values(argument: exp.Expr) -> list[exp.Expr]:
    if isinstance(argument, exp.Kwarg | exp.PropertyEQ | exp.EQ):
        return _values(argument.expression)
    if isinstance(argument, exp.Cast):
        return _values(argument.this)
    if isinstance(argument, exp.Array | exp.Tuple):
        return [value for element in argument.expressions for value in _values(element)]
    return [argument]


def _parts(node: exp.Expr) -> Parts:
    if isinstance(node, exp.Query) and is_shorthand(node.unnest()):
        node = node.unnest().args["from_"].this
    if isinstance(node, exp.Column | exp.Table):
        return tuple(part.name.lower() for part in node.parts)
    text = _text(node).removeprefix("^").removesuffix("$")  # ClickHouse's `merge` takes a pattern
    return split_name(text) if _NAME.fullmatch(text) and text != UNKNOWN_VALUE else ()


def _text(node: exp.Expr) -> str:
    """A string's value, with a placeholder for each piece that is not written out."""
    if isinstance(node, exp.DPipe | exp.Concat | exp.Paren):
        return "".join(map(_text, node.iter_expressions()))
    return node.name if node.is_string or isinstance(node, exp.RawString | exp.Heredoc) else UNKNOWN_VALUE


def split_name(name: str) -> Parts:
    """The parts of a dotted name, in lower case: `raw."a.b"` gives `raw` and `a.b`."""
    return tuple(part.strip('"`') for part in re.findall(r'(?:^|\.)("[^"]*"|`[^`]*`|[^.]*)', name.lower()))
