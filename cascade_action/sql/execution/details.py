"""The parts of a query that only some rows can tell from others: constants, bounds, DISTINCT, RANK and ABS.

To learn whether rows depend on one, run the query again with that part slightly altered.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial

from sqlglot import exp

from cascade_action.sql.execution.query import NOW, Query

_OTHER_BOUND: dict[type[exp.Expr], type[exp.Expr]] = {
    exp.LT: exp.LTE,
    exp.LTE: exp.LT,
    exp.GT: exp.GTE,
    exp.GTE: exp.GT,
}
_CLOCK = (str(NOW), str(NOW.date()))
_TAKE_NO_VALUE = (exp.Group, exp.Ordered, exp.Count)  # as in `group by 1`
_LONGEST_QUOTE = 60  # characters


@dataclass(frozen=True, eq=False)
class Detail:
    node: exp.Expr
    kind: str  # equal for those that mean the same, wherever they stand

    @property
    def is_in_condition(self) -> bool:
        return isinstance(self.node, exp.Predicate) or self.node.find_ancestor(exp.Predicate, exp.Case) is not None

    @property
    def place(self) -> tuple[str, int]:
        """Equal for the same detail in the same expression."""
        return self.kind, hash(self._expression)

    @property
    def _expression(self) -> exp.Expr:
        """The smallest around it that says what it is for."""
        node = self.node
        while (
            isinstance(node, exp.Literal | exp.DataTypeParam | exp.DataType | exp.Rank | exp.DenseRank) and node.parent
        ):
            node = node.parent
        return node

    def __str__(self) -> str:
        if self.kind == "DISTINCT":
            return f"the DISTINCT of a {self.node.key.upper()}" if self.node.args.get("distinct") else self.kind
        written = self._expression.sql("duckdb", comments=False).replace(" // ", " / ").strip()
        return written if len(written) <= _LONGEST_QUOTE else self.node.sql(comments=False)[:_LONGEST_QUOTE]


def details_of(query: Query) -> list[Detail]:
    return list(_details(query.tree.walk()))


def details_behind(query: Query, names: Collection[str]) -> list[Detail]:
    """Without those of a column, a CTE or a left join that has none of these names, and that the rest does not read."""
    wanted = set(names)
    is_unread = partial(_is_unread, names=wanted)
    while True:
        nodes = [node for node in query.tree.walk(prune=is_unread) if not is_unread(node)]
        read = {part.name for node in nodes if isinstance(node, exp.Column | exp.Table) for part in node.parts}
        if read <= wanted:
            return list(_details(nodes))
        wanted.update(read)


def only_among(details: Sequence[Detail], others: Sequence[Detail]) -> list[Detail]:
    """Those that `others` have neither in the same expression nor in one that was rewritten."""
    own, theirs = _out_of_place(details, others), _out_of_place(others, details)
    surplus = Counter(each.kind for each in own) - Counter(each.kind for each in theirs)
    return [each for each in own if surplus[each.kind]]


def altered(query: Query, detail: Detail) -> Query:
    """The query with the next constant, the other bound, ROW_NUMBER for a rank, or else without the detail."""
    other = copy(query)
    other.tree = query.tree.copy()
    node = next(twin for own, twin in zip(query.tree.walk(), other.tree.walk(), strict=True) if own is detail.node)
    if isinstance(node, exp.Literal):
        node.set("this", _next(node.name))
    elif bound := _OTHER_BOUND.get(type(node)):
        node.replace(bound(this=node.this, expression=node.expression))
    elif isinstance(node, exp.Between):
        low, high = node.args["low"], node.args["high"]
        node.replace(exp.paren(exp.and_(node.this.copy() > low, node.this.copy() < high)))
    elif isinstance(node, exp.Rank | exp.DenseRank):
        node.replace(exp.RowNumber())
    elif isinstance(node, exp.Query):
        node.set("distinct", None)
    else:
        node.replace(exp.paren(node.this or node.expressions[0]))
    return other


def _details(nodes: Iterable[exp.Expr]) -> Iterator[Detail]:
    for node in nodes:
        if isinstance(node, exp.Literal):
            if _is_value(node):
                yield Detail(node, _constant(node))
        elif isinstance(node, exp.LT | exp.GT):
            yield Detail(node, "<")
        elif isinstance(node, exp.LTE | exp.GTE | exp.Between):
            yield from [Detail(node, "<=")] * (2 if isinstance(node, exp.Between) else 1)
        elif isinstance(node, exp.Abs | exp.Rank | exp.DenseRank):
            yield Detail(node, node.key)
        elif isinstance(node, exp.SafeDivide):  # as `a / nullif(b, 0)`
            yield Detail(node, _constant(exp.Literal(this="0", is_string=False)))
        elif _removes_repeats(node):
            yield Detail(node, "DISTINCT")


def _is_value(literal: exp.Literal) -> bool:
    select = literal.parent if literal.arg_key == "expressions" else None
    is_unread = isinstance(select, exp.Select) and isinstance(select.parent, exp.Exists)
    if isinstance(literal.parent, exp.DataTypeParam):  # a cast cuts text to its length
        return bool((kind := literal.find_ancestor(exp.DataType)) and kind.is_type(*exp.DataType.TEXT_TYPES))
    return not (is_unread or literal.name in _CLOCK or isinstance(literal.parent, _TAKE_NO_VALUE))


def _constant(literal: exp.Literal) -> str:
    """`100` is `100.0`, and `30` is `interval '30 days'`."""
    with suppress(ArithmeticError):
        unit = literal.parent.text("unit").upper().removesuffix("S") if literal.parent else ""
        return f"{Decimal(literal.name).normalize()} {unit.removeprefix('DAY')}"
    return repr(literal.name)


def _removes_repeats(node: exp.Expr) -> bool:
    if isinstance(node, exp.Distinct):
        return len(node.expressions) == 1  # within an aggregate
    if not isinstance(node, exp.Select | exp.Union) or not node.args.get("distinct"):
        return False
    holder = node.parent.parent if isinstance(node.parent, exp.Subquery) else node.parent
    return not isinstance(holder, exp.In | exp.Exists)


def _next(constant: str) -> str:
    with suppress(ArithmeticError):
        return str(Decimal(constant) + 1)
    with suppress(ValueError, OverflowError):
        return str(datetime.fromisoformat(constant) + timedelta(days=1))
    return f"x{constant}"


def _is_unread(node: exp.Expr, names: Collection[str]) -> bool:
    if isinstance(node, exp.Alias):
        return isinstance(node.parent, exp.Select) and node.alias not in names
    if isinstance(node, exp.CTE) or (isinstance(node, exp.Join) and node.side == "LEFT"):
        return not any(name in names for name in (node.alias_or_name, *(a.alias for a in node.find_all(exp.Alias))))
    return False


def _out_of_place(details: Sequence[Detail], others: Sequence[Detail]) -> list[Detail]:
    surplus = Counter(each.place for each in details) - Counter(each.place for each in others)
    return [each for each in details if surplus[each.place]]
