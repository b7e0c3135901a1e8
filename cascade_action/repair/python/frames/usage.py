"""Follows a frame through methods and variables, to see what becomes of one column under its old and new names."""

import ast
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from cascade_action.repair.python.code.module import FunctionNode, PythonModule
from cascade_action.repair.python.code.program import Program
from cascade_action.repair.python.frames.arguments import Arguments
from cascade_action.repair.python.frames.columns import has_loose_column
from cascade_action.repair.python.frames.reads import (
    Library,
    NamedRead,
    chain_of,
    keyword_of,
    name_of,
    parents_in,
    string_of,
)
from cascade_action.repair.python.frames.variables import Variable

_FILTERS = frozenset(("filter", "where", "orderBy", "sort", "sort_values", "query", "limit", "head", "tail", "sample"))
_KEEPS_COLUMNS = _FILTERS | {
    *("alias", "cache", "persist", "repartition", "coalesce", "hint", "lazy", "clone", "copy", "withWatermark"),
    *("withColumn", "withColumns", "with_columns", "assign", "drop"),
    *("withColumnRenamed", "withColumnsRenamed", "rename"),
}
_USES_ALL_BY_DEFAULT = frozenset(
    ("distinct", "dropDuplicates", "drop_duplicates", "unique", "dropna", "drop_nulls", "fillna", "fill_null")
)
_GROUPS = frozenset(("groupBy", "groupby", "group_by", "rollup", "cube"))
_PROJECTS = frozenset(("select", "selectExpr", "agg"))
_JOINS = frozenset(("join", "crossJoin", "merge"))
_ONLY_FILTERS = re.compile(r"(?:left_?)?(?:semi|anti)")
_GIVES_FRAME = _KEEPS_COLUMNS | _USES_ALL_BY_DEFAULT | _PROJECTS | _JOINS | {"table", "sql", "read", "readStream"}
_FRAME_METHODS = _GIVES_FRAME | _GROUPS
_SHOWS = frozenset(("show", "display", "print", "printSchema", "glimpse"))
_ENDS = frozenset(("isEmpty", "is_empty", "len", "height", "unpersist"))
_SPARK_ATTRIBUTES = frozenset(("columns", "dtypes", "schema", "rdd", "na", "stat", "plot"))
_LIBRARIES = ("pyspark", "polars")
_SUFFIXES = "(?:_right|_x|_y)?"  # that a join gives to a name which both sides have


@dataclass
class Usage:
    """What becomes of one column of a frame. Each place is the first that was found."""

    named: dict[str, ast.expr] = field(default_factory=dict)  # by the old or the new name, as this frame's column
    may_be_named: dict[str, ast.expr] = field(default_factory=dict)  # where another frame may have it too
    removed: ast.expr | None = None  # by Spark's `drop`, which overlooks a missing column, or by one of its name
    is_made_in_place: bool = False  # pandas gives the frame itself the old column, from the new one
    shown: ast.expr | None = None
    whole: ast.expr | None = None  # all columns count, as when they are written
    lost: ast.expr | None = None  # it goes to code that is not followed
    has_rows_lost: bool = False  # and not only its list of columns


class _State(NamedTuple):
    names: tuple[str, ...]  # those that still mean the table's column, the old one first
    is_mixed: bool = False  # with the columns of another frame
    is_projected: bool = False  # Spark lets a filter or an order still name the column


class UsageFinder:
    def __init__(
        self,
        program: Program,
        module: PythonModule,
        read: NamedRead,
        columns: Collection[str],
        is_imported: Callable[[str], bool],
    ) -> None:
        """`columns` are the table's, in lower case. `is_imported` says whether other files may use a global."""
        self._module, self._read, self._columns, self._is_imported = module, read, columns, is_imported
        self._program, self._parents = program, parents_in(module)
        self._functions = _library_names(module)
        calls = [each for each in module.nodes if isinstance(each, ast.Assign) and isinstance(each.value, ast.Call)]
        self._results = {name_of(target) for each in calls for target in each.targets}
        self._frames = {name_of(target) for each in calls if self._is_frame(each.value) for target in each.targets}

    def _is_frame(self, node: ast.expr) -> bool:
        steps = (each for each in chain_of(node) if isinstance(each, ast.Attribute))
        return node is self._read.node or any(each.attr in _GIVES_FRAME for each in steps)

    def usage(self, *names: str) -> Usage:
        """What becomes of a column, given its old name and any new one."""
        self._found = Usage()
        self._flags = re.IGNORECASE if len(set(map(str.lower, names))) == len(names) else re.NOFLAG
        pending: list[tuple[ast.expr, _State]] = [(self._read.node, _State(names))]
        seen = set()
        while pending:
            if (step := pending.pop()) not in seen:
                seen.add(step)
                pending += self._next(*step)
        return self._found

    def _next(self, node: ast.expr, state: _State) -> Iterator[tuple[ast.expr, _State]]:
        """The expressions that hold the column once this frame has been used."""
        parent = self._parents[node]
        call = self._parents.get(parent)
        if isinstance(parent, ast.Attribute) and isinstance(call, ast.Call) and call.func is parent:
            yield from self._method(call, state)
        elif isinstance(parent, ast.Assign) and all(isinstance(each, ast.Name) for each in parent.targets):
            yield from (use for each in parent.targets for use in self._variable(name_of(each), parent, state))
        elif isinstance(parent, ast.AnnAssign) and isinstance(parent.target, ast.Name):
            yield from self._variable(parent.target.id, parent, state)
        elif state.is_projected:
            return
        elif isinstance(parent, ast.Attribute):
            self._attribute(parent, state)
        elif isinstance(parent, ast.Subscript) and parent.value is node:
            yield from self._item(parent, state)
        elif isinstance(parent, ast.Call) and name_of(parent) in _JOINS:
            yield from self._join(parent, state, "left_on")
        elif isinstance(parent, ast.Call) and name_of(parent) == "broadcast":
            yield parent, state
        elif isinstance(parent, ast.Expr) or name_of(parent) in _SHOWS:
            self._found.shown = self._found.shown or node
        elif name_of(parent) != "len":
            self._lose(node)

    def _method(self, call: ast.Call, state: _State) -> Iterator[tuple[ast.expr, _State]]:
        name, found, is_spark = name_of(call), self._found, self._read.library is Library.SPARK
        if name in _ENDS or (is_spark and name == "count") or (state.is_projected and name not in _FILTERS):
            return
        if name in _JOINS:
            yield from self._join(call, state, "right_on")
            return
        given = self._arguments() if name == "alias" else self._arguments().of_call(call)
        if is_spark and name == "drop" and any(self._has(text, state.names[0]) for text, _ in given.read):
            found.removed = found.removed or call
            return
        is_known = name in _KEEPS_COLUMNS | _USES_ALL_BY_DEFAULT | _PROJECTS | _GROUPS
        self._note(given, call, state if is_known else state._replace(is_mixed=True))
        made = {
            each for each in state.names for output in given.made if re.fullmatch(re.escape(each), output, self._flags)
        }
        is_projection = name in _PROJECTS and not given.has_all and self._read.library is not Library.PANDAS
        if given.has_all or (name in _USES_ALL_BY_DEFAULT and not given.read):
            found.whole = found.whole or (None if state.names[0] in made else call)
        if state.names[0] in made:
            found.is_made_in_place |= keyword_of(call, "inplace") is not None
            found.removed = found.removed or (None if is_projection else call)
            return
        state = state._replace(names=tuple(each for each in state.names if each not in made))
        if name in _SHOWS:
            found.shown = found.shown or call
        elif name in _GROUPS:
            yield call, state  # its `agg` or `count` ends the column
        elif is_known or (name == "collect" and self._read.library is Library.POLARS):
            if is_spark or not is_projection:
                yield call, state._replace(is_projected=state.is_projected or is_projection)
        else:
            self._lose(call)

    def _join(self, call: ast.Call, state: _State, other_side: str) -> Iterator[tuple[ast.expr, _State]]:
        """A key that is given by its name alone is a column of both sides."""
        given = self._arguments().of_call(call, (*call.args[:1], other_side))
        keys = (*call.args[1:2], *(each.value for each in call.keywords))
        bare = {one for each in keys for one in getattr(each, "elts", [each])}
        for text, node in given.read:
            self._name(text, node, state if node in bare else state._replace(is_mixed=True))
        joins_on_all_common_columns = name_of(call) == "merge" and not given.read
        if self._may_hide(given, state) or joins_on_all_common_columns:
            self._lose(call)
        how = string_of(keyword_of(call, "how") or next(iter(call.args[2:]), None))
        if other_side == "right_on" or not _ONLY_FILTERS.fullmatch(how):
            yield call, state._replace(is_mixed=True)

    def _attribute(self, node: ast.Attribute, state: _State) -> None:
        is_column = self._read.library is Library.SPARK and node.attr not in _SPARK_ATTRIBUTES
        if node.attr in ("write", "writeStream"):
            self._found.whole = self._found.whole or node
        elif is_column or node.attr.lower() in (*self._columns, *map(str.lower, state.names)):
            self._name(node.attr, node, state)
        elif node.attr not in _ENDS:
            self._lose(node)

    def _item(self, node: ast.Subscript, state: _State) -> Iterator[tuple[ast.expr, _State]]:
        if isinstance(node.ctx, ast.Store):  # pandas' `frame["user_id"] = …`
            value = ast.unparse(getattr(self._parents[node], "value", node))
            old, *new = state.names
            self._found.is_made_in_place |= string_of(node.slice) == old and any(self._has(value, e) for e in new)
            return
        given = self._arguments()
        given.add(node.slice)
        self._note(given, node, state)
        if given.has_all or not all(map(string_of, getattr(node.slice, "elts", [node.slice]))):
            yield node, state

    def _variable(self, name: str, statement: ast.stmt, state: _State) -> Iterator[tuple[ast.expr, _State]]:
        variable = Variable(self._module, name, statement)
        # DuckDB reads a variable as a table.
        in_sql = re.search(rf"(?i:from|join)\s+{re.escape(name)}\b(?!\.|\s+import)", self._module.code)
        is_in_sql = bool(in_sql) and self._read.library is not Library.SPARK
        if not state.is_projected and (is_in_sql or variable.is_seen_elsewhere(self._is_imported)):
            self._lose(variable.target)
        return ((use, state._replace(is_mixed=state.is_mixed or not is_sure)) for use, is_sure in variable.uses())

    def _arguments(self) -> Arguments:
        return Arguments(self._frames, self._results, self._functions)

    def _note(self, given: Arguments, place: ast.expr, state: _State) -> None:
        for text, node in given.read:
            self._name(text, node, state)
        if not state.is_projected and self._may_hide(given, state):
            self._lose(place)

    def _may_hide(self, given: Arguments, state: _State) -> bool:
        return given.is_open or (given.has_variable and has_loose_column(self._program, state.names[0], _FRAME_METHODS))

    def _name(self, text: str, node: ast.expr, state: _State) -> None:
        for name in state.names:
            if name == string_of(node) or self._has(text, name, _SUFFIXES * state.is_mixed):
                (self._found.may_be_named if state.is_mixed else self._found.named).setdefault(name, node)

    def _has(self, text: str, name: str, suffix: str = "") -> bool:
        return re.search(rf"(?<!\w){re.escape(name)}{suffix}(?!\w)", text, self._flags) is not None

    def _lose(self, node: ast.expr) -> None:
        self._found.lost = self._found.lost or node
        self._found.has_rows_lost |= getattr(node, "attr", "") not in ("columns", "dtypes", "schema")


def _library_names(module: PythonModule) -> set[str]:
    """Those that it imports from Spark or Polars, and those that a notebook usually has from elsewhere."""
    own, others = {"col", "expr", "F", "pl"}, {each.name for each in module.nodes if isinstance(each, FunctionNode)}
    for node in (each for each in module.nodes if isinstance(each, ast.Import | ast.ImportFrom)):
        for each in node.names:
            home = getattr(node, "module", each.name) or ""
            (own if home.startswith(_LIBRARIES) else others).add(each.asname or each.name)
    if "*" in own and "*" not in others:
        calls = (each for each in module.nodes if isinstance(each, ast.Call) and isinstance(each.func, ast.Name))
        own |= set(map(name_of, calls)) - others
    return own
