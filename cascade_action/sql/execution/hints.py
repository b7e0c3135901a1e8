"""Reads from a query what its tables must hold for it to run and to give rows: types, constants and join keys."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import pairwise

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from cascade_action.sql.execution.fields import TIME_ZONE, Condition, GeneratedField, Sort, sort_of
from cascade_action.sql.execution.query import Query
from cascade_action.sql.execution.sandbox import CannotRun
from cascade_action.sql.execution.tracing import CHOICES, JSON_READS, Tracer, alternatives

_OPERATORS: dict[type[exp.Expr], str] = {
    **dict.fromkeys((exp.EQ, exp.NullSafeEQ, exp.Is, exp.Like, exp.ILike), "eq"),
    **dict.fromkeys((exp.NEQ, exp.NullSafeNEQ), "ne"),
    exp.LT: "lt",
    exp.LTE: "le",
    exp.GT: "gt",
    exp.GTE: "ge",
}
_NEGATED = {"eq": "ne", "ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}

_TAKE_NUMBERS = (exp.Sum, exp.Avg, exp.Mul, exp.Div, exp.Mod, exp.Neg, exp.Abs, exp.Round, exp.Floor, exp.Ceil)
_TAKE_TEXT = (
    *(exp.Lower, exp.Upper, exp.Trim, exp.Length, exp.Substring, exp.SplitPart, exp.Split, exp.Replace, exp.MD5),
    *(exp.Like, exp.ILike, exp.RegexpLike, exp.RegexpExtract, exp.RegexpReplace, exp.StartsWith, exp.StrPosition),
)
_TAKE_TIMES = (
    *(exp.DateTrunc, exp.TimestampTrunc, exp.DateDiff, exp.TimestampDiff, exp.Extract),
    *(exp.Year, exp.Month, exp.Day, exp.Date, exp.TsOrDsToDate, exp.TimeToStr, exp.AtTimeZone),
)
_SHIFT_TIMES = (exp.DateAdd, exp.DateSub, exp.TimestampAdd, exp.TimestampSub, exp.TsOrDsAdd)
_PARSE_TIMES = (exp.StrToDate, exp.StrToTime, exp.ParseDatetime, exp.ParseTime)
_TAKE_ARRAYS = (exp.Unnest, exp.Explode, exp.ArraySize, exp.ArrayToString)
_TAKE_TRUTHS = (exp.And, exp.Or, exp.Not, exp.Where)


def gather_hints(query: Query, tables: Mapping[str, GeneratedField | Query]) -> None:
    """Notes on the fields of `tables` how the query uses them, and adds the columns that it shows they have."""
    tracer = Tracer(tables)
    try:
        # Qualified names go first: they settle which table has a column that is also named bare.
        for qualified in (True, False):
            for scope in query.scopes:
                for column in scope.find_all(exp.Column):
                    if bool(column.table) == qualified:
                        tracer.origins(column, scope)
        for scope in query.scopes:
            _Reader(tracer, scope).read()
    except RecursionError:
        raise CannotRun("it is nested too deeply") from None


class _Reader:
    def __init__(self, tracer: Tracer, scope: Scope) -> None:
        self._tracer = tracer
        self._scope = scope

    def read(self) -> None:
        for node in self._scope.walk():
            if isinstance(node, exp.Column | exp.Identifier):
                continue
            for operand, sort in _demands(node):
                self._use(operand, sort)
            for operand, text_format in _texts(node):
                self._store_as_text(operand, text_format)
            for left, operator, right in _comparisons(node):
                self._compare(left, operator, right, node)
            if isinstance(node, CHOICES):
                for one, other in pairwise(alternatives(node)):
                    self._match_types(one, other)
            elif isinstance(node, exp.Join):
                self._join_using(node)
            elif isinstance(node, (exp.Dot, *JSON_READS)):
                self._origins(node)
            elif _takes_array(node):
                for array in self._origins(node.this or node.expressions[0]):
                    array.repeated = array.repeated or array.declared is None

    def _origins(self, value: exp.Expr, through_casts: bool = False) -> list[GeneratedField]:
        return self._tracer.origins(value, self._scope, through_casts=through_casts)

    def _use(self, value: exp.Expr, sort: Sort | None) -> None:
        if sort:
            for origin in self._origins(value):
                origin.used_as.append(sort)

    def _store_as_text(self, value: exp.Expr, text_format: str) -> None:
        for origin in self._origins(value):
            origin.declared = origin.declared or Sort.TEXT
            origin.text_format = origin.text_format or text_format

    def _match_types(self, one: exp.Expr, other: exp.Expr) -> None:
        self._use(one, _evident_sort(other))
        self._use(other, _evident_sort(one))
        for first, second in pairwise(self._origins(one) + self._origins(other)):
            first.alike.append(second)
            second.alike.append(first)

    def _compare(self, left: exp.Expr, operator: str, right: exp.Expr, node: exp.Expr) -> None:
        if _is_constant(left):
            left, operator, right = right, _MIRRORED.get(operator, operator), left
        self._match_types(left, right)
        origins = self._origins(left, through_casts=True)
        if _is_constant(right):
            condition = _condition(operator, right, node)
            for origin in origins:
                origin.conditions += [condition, *_longer_match(node)]
        elif operator in ("eq", "ne"):
            _join(origins + self._origins(right, through_casts=True))

    def _join_using(self, join: exp.Join) -> None:
        sources = dict(self._tracer.sources(self._scope))
        if right := sources.pop(join.alias_or_name, None):
            for key in join.args.get("using") or ():
                _join(self._tracer.pick([right], key.name) + self._tracer.pick(list(sources.values()), key.name))


def _join(fields: list[GeneratedField]) -> None:
    for one, other in pairwise(fields):
        one.joined.append(other)
        other.joined.append(one)


def _demands(node: exp.Expr) -> Iterator[tuple[exp.Expr, Sort | None]]:
    """The operands of a node, each with the type that the node needs of it."""
    operands = [each for each in (node.args.get("this"), node.args.get("expression")) if isinstance(each, exp.Expr)]
    if isinstance(node, exp.Add | exp.Sub):
        sorts = {_evident_sort(operand) for operand in operands}
        timed = node.find(exp.Interval) or sorts & {Sort.DATE, Sort.TIMESTAMP}
        if timed or isinstance(node, exp.Add) or sorts != {None}:  # `a - b` alone may be of dates or of numbers
            yield from ((operand, Sort.TIMESTAMP if timed else Sort.NUMBER) for operand in operands)
    elif isinstance(node, _SHIFT_TIMES):
        yield from zip(operands, (Sort.TIMESTAMP, Sort.INTEGER), strict=False)
    elif isinstance(node, exp.Cast):
        yield node.this, None if (sort := sort_of(node.to)) is Sort.TEXT else sort
    elif isinstance(node, exp.If) and not (node.parent and isinstance(node.parent, exp.Case) and node.parent.this):
        yield node.this, Sort.BOOLEAN
    for takers, needed in _NEEDS:
        if isinstance(node, takers):
            yield from ((operand, needed) for operand in operands)


_NEEDS = (
    (_TAKE_NUMBERS, Sort.NUMBER),
    (_TAKE_TEXT, Sort.TEXT),
    ((exp.UnixToTime,), Sort.INTEGER),
    (_TAKE_TIMES, Sort.TIMESTAMP),
    (_TAKE_TRUTHS, Sort.BOOLEAN),
)


def _texts(node: exp.Expr) -> Iterator[tuple[exp.Expr, str]]:
    """The operands that have to be stored as text, whatever they are cast to later, each with its format if any."""
    if isinstance(node, _PARSE_TIMES) and (written := node.args.get("format")) and written.is_string:
        yield node.this, written.name
    elif isinstance(node, _TAKE_TEXT) or (isinstance(node, exp.Cast) and node.to.is_type("binary", "varbinary")):
        yield node.this, ""
    if isinstance(zone := node.args.get("zone"), exp.Expr):
        yield zone, TIME_ZONE


def _takes_array(node: exp.Expr) -> bool:
    if isinstance(node, exp.Bracket):
        return all(index.is_int for index in node.expressions)
    return isinstance(node, _TAKE_ARRAYS) or (isinstance(node, exp.Cast) and node.to.this is exp.DataType.Type.ARRAY)


def _comparisons(node: exp.Expr) -> Iterator[tuple[exp.Expr, str, exp.Expr]]:
    if operator := _OPERATORS.get(type(node)):
        yield node.this, operator, node.expression
    elif isinstance(node, exp.Between):
        yield node.this, "ge", node.args["low"]
        yield node.this, "le", node.args["high"]
    elif isinstance(node, exp.In):
        yield from ((node.this, "eq", value) for value in [*node.expressions, node.args.get("query")] if value)
    elif isinstance(node, exp.Case) and node.this:
        yield from ((node.this, "eq", branch.this) for branch in node.args["ifs"])
    elif isinstance(node, exp.Nullif):
        yield node.this, "ne", node.expression
    elif isinstance(node, _TAKE_TRUTHS):
        for operand in node.iter_expressions():
            if isinstance(operand, exp.Column | exp.Coalesce):
                yield operand, "ne" if isinstance(node, exp.Not) else "eq", exp.true()


def _condition(operator: str, constant: exp.Expr, node: exp.Expr) -> Condition:
    negated = bool(node.args.get("negate"))
    above = node.parent
    while isinstance(above, exp.Connector | exp.Paren | exp.Not):
        negated ^= isinstance(above, exp.Not)
        above = above.parent
    text = _text_of(constant)
    if text and isinstance(node, exp.Like | exp.ILike):
        text = text.replace("%", "")
    filters = isinstance(node, exp.Where) or isinstance(above, exp.Where | exp.Join | exp.Having | exp.Qualify)
    return Condition(_NEGATED[operator] if negated else operator, text, filters)


def _longer_match(node: exp.Expr) -> list[Condition]:
    """A text that tells `like '%a%'` from `like 'a%'`."""
    is_pattern = isinstance(node, exp.Like | exp.ILike) and node.expression.is_string
    return [Condition("eq", node.expression.name.replace("%", "z"), filters=False)] if is_pattern else []


def _is_constant(value: exp.Expr) -> bool:
    if isinstance(value, exp.Cast | exp.Neg | exp.Paren):
        return _is_constant(value.this)
    return isinstance(value, exp.Literal | exp.Boolean | exp.Null)


def _text_of(constant: exp.Expr) -> str | None:
    if isinstance(constant, exp.Cast | exp.Paren):
        return _text_of(constant.this)
    if isinstance(constant, exp.Null):
        return None
    return constant.name if constant.is_string else constant.sql().lower()


def _evident_sort(value: exp.Expr) -> Sort | None:
    """The type of an expression, where it shows without knowing any column's."""
    value = value.unnest()
    if isinstance(value, exp.Cast):
        return sort_of(value.to)
    if value.is_string:
        return Sort.TIMESTAMP if _is_date(value.name) else Sort.TEXT
    if value.is_number:
        return Sort.INTEGER if value.is_int else Sort.NUMBER
    if isinstance(value, exp.Boolean):
        return Sort.BOOLEAN
    if isinstance(value, (*_SHIFT_TIMES, exp.DateTrunc, exp.TimestampTrunc, exp.Date)):
        return Sort.TIMESTAMP
    if isinstance(value, exp.Add | exp.Sub):
        return _evident_sort(value.this)
    return Sort.NUMBER if isinstance(value, _TAKE_NUMBERS) else None


def _is_date(text: str) -> bool:
    try:
        datetime.fromisoformat(text)
    except ValueError:
        return False
    return "-" in text
