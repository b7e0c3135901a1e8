"""Recognises the expression that gives an old column from a table's present ones, so that both mean the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from sqlglot import exp

from cascade_action.errors import CascadeError
from cascade_action.model.change import Change, Overlap
from cascade_action.sql.binding.values import Cell, Entry, Field, Origin, Value, meaning
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.expressions import scalar_tree
from cascade_action.util.lazy import cached_property

_NULL_IF_ANY_IS = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv, exp.Mod, exp.EQ, exp.GT, exp.GTE, exp.LT, exp.LTE)
_NULL_IF_FIRST_IS = (
    *(exp.Paren, exp.Cast, exp.Neg, exp.Not, exp.Abs, exp.Round, exp.Floor, exp.Ceil, exp.Nullif),
    *(exp.Upper, exp.Lower, exp.Trim, exp.Substring),
)

Operand = tuple[str, list[exp.Identifier]]  # a column of the table, and the dotted name that should mean it


@dataclass(frozen=True, eq=False)
class Derivation:
    """`old := expression`."""

    origin: Origin
    tree: exp.Expr
    dialect: Dialect
    overlap: Overlap | None = None  # with one, the expression is `coalesce(new, old)`

    @cached_property
    def columns(self) -> frozenset[str]:
        return frozenset(column.parts[0].name.lower() for column in self.tree.find_all(exp.Column))

    @cached_property
    def copied(self) -> str:
        """The column that is all of the expression, if one is."""
        node = self.tree.unnest()
        return node.name.lower() if isinstance(node, exp.Column) and not node.table else ""

    @cached_property
    def value(self) -> Value:
        """What the old column holds. It goes by the expression, so two columns with one expression hold the same."""
        text = self.tree.unnest().sql(self.dialect.grammar)
        if self.columns:
            return Value(meaning(self.origin.table, "derived", text))
        return Value(meaning("constant", text), cell=Cell("", "", is_constant=True))

    def operands_in(self, node: exp.Expr) -> list[Operand] | None:
        """The node's columns, or None unless it has the expression's form. The binder says whose columns they are."""
        operands: list[Operand] = []
        if self.overlap and isinstance(node, exp.Coalesce) and len(node.expressions) == 1:
            pairs = zip(self.tree.iter_expressions(), (node.this, *node.expressions), strict=True)
            return operands if all(_fits(ours, _uncast(theirs), operands) for ours, theirs in pairs) else None
        return operands if not (self.overlap or self.copied) and _fits(self.tree, node, operands) else None

    def value_of(self, node: exp.Expr, operands: list[tuple[str, Value]]) -> Value | None:
        """The old column's value; None unless the operands are the expression's columns, from one row of the table."""
        if not operands:
            return self.value
        cells = [value.cell for _, value in operands]
        first = cells[0]
        wanted = [first and first._replace(table=self.origin.table, column=name) for name, _ in operands]
        if first is None or cells != wanted or (first.is_optional and not self._keeps_null):
            return None
        value = self.value
        for tag in first.tags:
            value = value.tagged(*tag)
        casts = [cast.to.sql() for cast in node.find_all(exp.Cast)] if self.overlap else []
        return value.tagged(casts) if casts else value

    @cached_property
    def _keeps_null(self) -> bool:
        """Whether it is NULL where an outer join found no row. ClickHouse may have zeros there."""
        return bool(self.overlap) or (self.dialect.grammar != "clickhouse" and _is_null(self.tree, self.dialect))


@lru_cache(maxsize=256)
def derivation_of(table: str, change: Change, dialect: Dialect) -> Derivation | None:
    """How a changed column is rebuilt; None if its expression is no scalar one in this dialect."""
    origin = Origin(table, change.column.lower())
    if change.overlap:
        both = exp.Coalesce(this=exp.column(change.to or ""), expressions=[exp.column(change.column)])
        return Derivation(origin, both, dialect, change.overlap)
    try:
        return Derivation(origin, scalar_tree(change.expression, dialect), dialect)
    except CascadeError:
        return None


def optional(entry: Entry) -> Entry:
    """The column as it is on a side of a join that may have no row."""
    if not isinstance(entry, Field) or entry.value.cell is None:
        return entry
    cell = entry.value.cell._replace(is_optional=True, is_constant=False)
    return entry._replace(value=entry.value._replace(cell=cell))


def detached(entry: Entry) -> Entry:
    """The column once it no longer goes with the others of its row, as after ROLLUP."""
    return entry._replace(value=entry.value._replace(cell=None)) if isinstance(entry, Field) else entry


def may_lack_row(joins: Sequence[exp.Join | None], item: exp.Expr, position: int) -> bool:
    """Whether an outer join may leave this item of a FROM clause without a row. Each item has the join before it."""
    own, later = joins[position], [join for join in joins[position + 1 :] if join]
    if own and (own.side in ("LEFT", "FULL") or own.method in ("ASOF", "POSITIONAL")):  # Snowflake's ASOF is outer
        return True
    if any(join.side in ("RIGHT", "FULL") or join.method == "POSITIONAL" for join in later):
        return True
    where = item.parent_select.args.get("where") if item.parent_select else None
    has_marks = where is not None and any(column.args.get("join_mark") for column in where.find_all(exp.Column))
    return has_marks or item.args.get("cross_apply") is False  # Oracle's `(+)`, and OUTER APPLY


def _fits(ours: object, theirs: object, operands: list[Operand]) -> bool:
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(_fits(a, b, operands) for a, b in zip(ours, theirs, strict=True))
    if not (isinstance(ours, exp.Expr) and isinstance(theirs, exp.Expr)):
        return (ours or None) == (theirs or None)
    while isinstance(ours, exp.Paren):
        ours = ours.this
    while isinstance(theirs, exp.Paren):
        theirs = theirs.this
    assert isinstance(ours, exp.Expr)
    assert isinstance(theirs, exp.Expr)
    if isinstance(ours, exp.Column) and isinstance(theirs, exp.Column):
        return _is_column(ours, theirs, operands)
    keys = ours.args.keys() | theirs.args.keys()
    return type(ours) is type(theirs) and all(_fits(ours.args.get(k), theirs.args.get(k), operands) for k in keys)


def _is_column(ours: exp.Column, theirs: exp.Column, operands: list[Operand]) -> bool:
    column, *members = (part.name.lower() for part in ours.parts)
    parts = [part for part in theirs.parts if isinstance(part, exp.Identifier)]
    length = len(parts) - len(members)
    operands.append((column, parts[:length]))
    is_plain = len(parts) == len(theirs.parts) and not theirs.args.get("join_mark")
    return is_plain and length > 0 and [part.name.lower() for part in parts[length:]] == members


def _uncast(node: exp.Expr) -> exp.Expr:
    return node.this if isinstance(node, exp.Cast) else node


def _is_null(node: exp.Expr, dialect: Dialect) -> bool:
    """Whether it is sure to be NULL when all its columns are."""
    if isinstance(node, _NULL_IF_ANY_IS) or (isinstance(node, exp.DPipe) and dialect.grammar != "oracle"):
        return any(_is_null(operand, dialect) for operand in node.iter_expressions())
    if isinstance(node, exp.Coalesce):
        return all(_is_null(operand, dialect) for operand in node.iter_expressions())
    return _is_null(node.this, dialect) if isinstance(node, _NULL_IF_FIRST_IS) else isinstance(node, exp.Column)
