"""The type of an expression. One is named only by a rule that holds in the warehouse; any other is left opaque."""

from collections.abc import Callable, Sequence

from sqlglot import exp

from cascade_action.sql.column_types.values import NUMBER, TEXT, ColumnType, named, of_any_size, of_data_type, opaque

# These two take the type of whatever they are combined with.
_NULL, _STRING = ColumnType("null"), ColumnType("string", TEXT)
_WIDER = ("TINYINT", "SMALLINT", "INT", "BIGINT", "DECIMAL", "BIGDECIMAL", "DOUBLE")
_KNOWN = ("postgres", "redshift", "snowflake", "bigquery", "duckdb")  # the warehouses whose rules for numbers are here
_SUMS = {
    "postgres": {"SMALLINT": "BIGINT", "INT": "BIGINT", "BIGINT": "DECIMAL"},
    "redshift": {"SMALLINT": "BIGINT", "INT": "BIGINT"},
    "duckdb": dict.fromkeys(_WIDER[:4], "INT128"),
}
_SAME_AS_FIRST = (exp.Alias, exp.Paren, exp.Window, exp.Filter, exp.IgnoreNulls, exp.RespectNulls, exp.Nullif)
_OF_FIRST_IN_ANY_SIZE = (
    exp.Min,
    exp.Max,
    exp.AnyValue,
    exp.Lag,
    exp.Lead,
    exp.FirstValue,
    exp.LastValue,
    exp.Neg,
    exp.Abs,
)
_COUNTS = (exp.Count, exp.RowNumber, exp.Rank, exp.DenseRank)
_BOOLEANS = (exp.Predicate, exp.Connector, exp.Not, exp.Boolean, exp.LogicalAnd, exp.LogicalOr)
_OF_TEXT = (exp.Upper, exp.Lower, exp.Trim, exp.Substring, exp.Left, exp.Right, exp.Replace, exp.SplitPart, exp.Initcap)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Mod, exp.Div)


class ExpressionTypes:
    def __init__(
        self, dialect: str, column: Callable[[exp.Column], ColumnType], subquery: Callable[[exp.Expr], ColumnType]
    ) -> None:
        self._dialect, self._column, self._subquery = dialect, column, subquery

    def of(self, node: exp.Expr) -> ColumnType:
        if isinstance(node, _SAME_AS_FIRST):
            return self.of(node.this)
        if isinstance(node, exp.Column):
            return self._column(node)
        if isinstance(node, exp.Query):
            return self._subquery(node)
        if isinstance(node, exp.Cast):
            return of_data_type(node.to)
        if isinstance(node, exp.Literal | exp.Null):
            return _of_literal(node, self._dialect)
        if isinstance(node, _BOOLEANS):
            return named("BOOLEAN")
        if isinstance(node, _COUNTS) and self._dialect in _KNOWN:
            return named("BIGINT") if self._dialect != "snowflake" else of_any_size("BIGINT", node.key)
        if isinstance(node, exp.CurrentDate):
            return named("DATE")
        if outcomes := _outcomes(node):
            return common_type([self.of(each) for each in outcomes], self._dialect, is_final=True)
        arguments = [self.of(each) for each in node.iter_expressions()]
        return self._of_call(node, arguments) or _decided_by(node, arguments)

    def _of_call(self, node: exp.Expr, arguments: list[ColumnType]) -> ColumnType | None:
        dialect, first = self._dialect, next(iter(arguments), _NULL)
        if isinstance(node, exp.Distinct) and len(arguments) == 1:
            return first
        if isinstance(node, _OF_FIRST_IN_ANY_SIZE) and first.name:
            return _in_any_size(first.name, dialect, node.key, first)
        is_joined = isinstance(node, exp.DPipe | exp.Concat) and any(each.family == TEXT for each in arguments)
        if (is_joined and all(each.family for each in arguments)) or (
            isinstance(node, _OF_TEXT) and first.family == TEXT
        ):
            return named("TEXT") if dialect == "postgres" else _decided_by(node, arguments, TEXT)
        if not arguments or any(each.family != NUMBER for each in arguments):
            return None
        if not isinstance(node, (*_ARITHMETIC, exp.Sum, exp.Avg, exp.Round)):
            return None
        name = self._of_numbers(node, [each.name for each in arguments])
        found = _decided_by(node, arguments, NUMBER)
        return _in_any_size(name, dialect, found.origin) if name else found

    def _of_numbers(self, node: exp.Expr, names: list[str]) -> str:
        dialect, widest = self._dialect, _widest(names, self._dialect)
        if isinstance(node, exp.Sum):
            return _SUMS.get(dialect, {}).get(widest, widest)
        if isinstance(node, exp.Avg):
            return {"postgres": "DECIMAL", "snowflake": "DECIMAL"}.get(dialect, "") if widest in _WIDER[:5] else widest
        if isinstance(node, exp.Round):
            return names[0] if widest and names[0] in ("DECIMAL", "DOUBLE") else ""
        if isinstance(node, exp.Div) and dialect in ("bigquery", "duckdb"):
            return "DOUBLE" if widest in _WIDER[:4] else widest if dialect == "bigquery" else ""
        return widest if dialect != "duckdb" or len(set(names)) == 1 else ""


def common_type(types: Sequence[ColumnType], dialect: str, *, is_final: bool = False) -> ColumnType:
    """That of a CASE or a UNION of these. If `is_final`, nothing else will lend a bare null or string its type."""
    distinct = list(dict.fromkeys(types))
    typed = [each for each in distinct if each not in (_NULL, _STRING)]
    if not typed:
        if is_final and dialect == "postgres":
            return named("TEXT")
        return _STRING if _STRING in distinct else _NULL
    first, names = typed[0], [each.name for each in typed]
    if len(distinct) == 1 or (len(typed) == 1 and first.size == ()):
        return first
    families = {each.family for each in typed}
    if name := names[0] if len(set(names)) == 1 else _widest(names, dialect):
        return _in_any_size(name, dialect, distinct)
    return opaque(distinct, family=families.pop() if len(families) == 1 else "")


def _of_literal(literal: exp.Expr, dialect: str) -> ColumnType:
    if not literal.is_number:
        return _STRING if literal.is_string else _NULL
    if dialect not in _KNOWN or "e" in literal.name.lower():
        return opaque(literal.name, family=NUMBER)
    if literal.name.isdigit():
        return _in_any_size("INT" if len(literal.name) < 10 else "BIGINT", dialect, len(literal.name))
    return _in_any_size("DOUBLE" if dialect == "bigquery" else "DECIMAL", dialect, len(literal.name))


def _outcomes(node: exp.Expr) -> list[exp.Expr]:
    """The values between which an expression chooses."""
    if isinstance(node, exp.Case):
        return [*(each.args["true"] for each in node.args["ifs"]), node.args.get("default") or exp.Null()]
    if isinstance(node, exp.If):
        return [node.args["true"], node.args.get("false") or exp.Null()]
    return [node.this, *node.expressions] if isinstance(node, exp.Coalesce | exp.Greatest | exp.Least) else []


def _widest(names: Sequence[str], dialect: str) -> str:
    return max(names, key=_WIDER.index) if dialect in _KNOWN and set(names) <= set(_WIDER) else ""


def _in_any_size(name: str, dialect: str, *parts: object) -> ColumnType:
    """PostgreSQL and BigQuery give a computed value no size. To Snowflake each integer is a NUMBER with one."""
    has_size = name == "DECIMAL" or named(name).family != NUMBER or dialect == "snowflake"
    is_plain = not has_size or (dialect in ("postgres", "bigquery") and named(name).family)
    return named(name) if is_plain else of_any_size(name, *parts)


def _decided_by(node: exp.Expr, arguments: list[ColumnType], family: str = "") -> ColumnType:
    """A string may be a unit or a format and so decide a type, as may the digits that ROUND keeps."""
    plain = [(key, value) for key, value in node.args.items() if isinstance(value, str | bool)]
    is_operator = isinstance(node, _ARITHMETIC)
    literals = [each.name for each in node.iter_expressions() if isinstance(each, exp.Literal) and not is_operator]
    return opaque(node.key, str(plain).lower(), literals, [each.origin for each in arguments], family=family)
