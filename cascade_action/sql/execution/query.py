"""A warehouse's query, made ready for DuckDB."""

import re
from collections.abc import Collection, Mapping
from datetime import datetime

from sqlglot import Dialect as Grammar
from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError
from sqlglot.optimizer.scope import Scope, find_all_in_scope, traverse_scope

from cascade_action.sql.dialects import dialect_for
from cascade_action.sql.execution.sandbox import CannotRun
from cascade_action.sql.names import UNKNOWN_VALUE
from cascade_action.sql.syntax.tokens import statements_of

NOW = datetime(2025, 6, 16, 12)  # what the clock says in every query; generated dates lead up to it

_READS = "reads"
_CLOCKS: dict[type[exp.Expr], str] = {
    exp.CurrentDate: "date",
    exp.CurrentDatetime: "timestamp",
    exp.CurrentTimestamp: "timestamp",
    exp.Localtimestamp: "timestamp",
}
_CLOCK_NAMES = {"now": "timestamp", "getdate": "timestamp", "sysdate": "timestamp", "today": "date"}
_PARTS_THAT_ARE_CASTS = {"date": "date", "time": "time", "datetime": "timestamp"}
_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE)
_PARAMETER = re.compile(rf"{UNKNOWN_VALUE}_\d+")
_READ_UNNAMED = (exp.Star, exp.Columns, exp.Pivot, exp.PositionalColumn)
_RANDOM = (exp.Rand, exp.Randn, exp.Uuid, exp.TableSample, exp.CurrentTime)
_RANDOM_NAMES = {"gen_random_uuid", "uuid_generate_v4", "uuidv4", "uuidv7", "nextval"}


class Query:
    """The query in a SELECT, CREATE … AS or INSERT statement. Names are in lower case, as DuckDB ignores case."""

    def __init__(self, sql: str, dialect: str, tree: exp.Expr | None = None) -> None:
        """`tree` spares parsing `sql` again, and is left as it is."""
        try:
            statement = tree.copy() if tree else _only_statement(sql, dialect)
            self.tree = _query_in(statement)
            self.names_matter = not isinstance(statement, exp.Insert) and not isinstance(statement.this, exp.Schema)
            _prepare(self.tree)
            if Grammar.get_or_raise(dialect).UNNEST_COLUMN_ONLY:
                _qualify_elements(self.tree)
            self.scopes: list[Scope] = traverse_scope(self.tree)
        except (SqlglotError, RecursionError) as error:
            raise CannotRun(f"it cannot be parsed: {_first_line(error)}") from None
        references = [
            source
            for scope in self.scopes
            for source in scope.sources.values()
            if isinstance(source, exp.Table) and isinstance(source.this, exp.Identifier)
        ]
        for table in references:
            table.meta[_READS] = table_name(table)  # survives a copy, and tells a table from a CTE
        self.tables = tuple(dict.fromkeys(map(table_name, references)))
        _shorten_qualifiers(self.tree, self.tables)

    @property
    def aliases(self) -> set[str]:
        """The names that it gives to expressions."""
        return {each.alias for each in self.tree.find_all(exp.Alias)}

    @property
    def identifiers(self) -> set[str]:
        return {each.name for each in self.tree.find_all(exp.Identifier)}

    @property
    def names_all_that_it_reads(self) -> bool:
        """False for `*`, a natural join, a pivot, a column taken by position, and a row used as a value."""
        rows = {table.alias_or_name for table in self.tree.find_all(exp.Table)}
        return not any(
            (isinstance(node, _READ_UNNAMED) and not isinstance(node.parent, exp.Count))
            or (isinstance(node, exp.Join) and node.method == "NATURAL")
            or (isinstance(node, exp.Table) and node.alias_column_names)
            or (isinstance(node, exp.Column | exp.TableColumn) and node.name in rows)
            for node in self.tree.walk()
        )

    def for_duckdb(self, local_names: Mapping[str, str]) -> str:
        """The SQL, reading each of its `tables` from the sandbox's table of the given name."""
        tree = self.tree.copy()
        for table in tree.find_all(exp.Table):
            if _READS in table.meta:
                _redirect(table, local_names[table.meta[_READS]])
        try:
            return tree.sql("duckdb", copy=False, identify=True, comments=False, unsupported_level=ErrorLevel.RAISE)
        except (SqlglotError, RecursionError, ValueError) as error:
            raise CannotRun(f"it cannot be translated for DuckDB: {_first_line(error)}") from None


def table_name(table: exp.Table) -> str:
    return ".".join(part.name for part in table.parts)


def matching_name(name: str, candidates: Collection[str]) -> str | None:
    """The candidate that is this dotted name, or else the only one that agrees in the parts that both have."""
    if name in candidates:
        return name
    fits = [other for other in candidates if other.endswith(f".{name}") or name.endswith(f".{other}")]
    return fits[0] if len(fits) == 1 else None


def _only_statement(sql: str, dialect: str) -> exp.Expr:
    parser = Grammar.get_or_raise(dialect).parser()
    statements = [
        each for tokens in statements_of(sql, dialect_for(dialect)) for each in parser.parse(tokens, sql) if each
    ]
    if len(statements) != 1:
        raise CannotRun("it is not a single statement")
    if any(cte.args.get("scalar") for cte in statements[0].find_all(exp.CTE)):
        raise CannotRun("DuckDB has no aliases in WITH")
    return statements[0]


def _query_in(statement: exp.Expr) -> exp.Query:
    query = statement.expression if isinstance(statement, exp.Create | exp.Insert) else statement
    if not isinstance(query, exp.Query):
        raise CannotRun("it is not a query")
    if query is not statement:
        query.pop()
        if ctes := statement.args.get("with_"):
            query = exp.select("*").from_(query.subquery("inserted"), copy=False)
            query.set("with_", ctes)
    return query


def _prepare(tree: exp.Query) -> None:
    for node in list(tree.walk()):
        function = node.name.lower() if isinstance(node, exp.Anonymous) else ""
        if isinstance(node, exp.Identifier):
            node.set("this", node.name.lower())
        elif isinstance(node, _RANDOM) or function in _RANDOM_NAMES:
            raise CannotRun(f"it is not deterministic: {node.sql().strip()}")
        elif isinstance(node, exp.Div) and node.args.get("typed"):
            node.replace(exp.IntDiv(this=node.this, expression=node.expression))  # whole only for two integers
        elif isinstance(node, _COMPARISONS) and (column := _compared_with_parameter(node)):
            # No one value suits every type, so the column's hash chooses the rows.
            node.replace(exp.paren((exp.Anonymous(this="hash", expressions=[column]) % 3).neq(0)))
        elif isinstance(node, exp.Extract) and (kind := _PARTS_THAT_ARE_CASTS.get(node.name.lower())):
            node.replace(exp.cast(node.expression, kind, copy=False))
        elif kind := _CLOCKS.get(type(node)) or _CLOCK_NAMES.get(function):
            node.replace(exp.cast(exp.Literal.string(str(NOW.date() if kind == "date" else NOW)), kind))


def _qualify_elements(tree: exp.Query) -> None:
    """After BigQuery's `from t, unnest(tags) as tags`, `tags` is the element. DuckDB finds the name ambiguous."""
    for join in tree.find_all(exp.Join):
        unnest = join.this
        if not isinstance(unnest, exp.Unnest) or unnest.args.get("offset") or not join.parent:
            continue
        inside = {id(column): column.name for column in unnest.find_all(exp.Column)}
        if (name := next(iter(unnest.alias_column_names), "")) in inside.values():
            elements = exp.to_identifier(f"{name} (elements)")
            unnest.args["alias"].set("this", elements)
            for column in find_all_in_scope(join.parent, exp.Column):
                if column.name == name and not column.table and id(column) not in inside:
                    column.set("table", elements.copy())


def _compared_with_parameter(comparison: exp.Binary) -> exp.Expr | None:
    """The other side, if one is a placeholder whose value is not known."""
    sides = (comparison.left, comparison.right)
    known = [each for each in sides if not (each.is_string and _PARAMETER.fullmatch(each.name))]
    return known[0] if len(known) == 1 else None


def _shorten_qualifiers(tree: exp.Query, tables: Collection[str]) -> None:
    """`raw.orders.id` becomes `orders.id`, since the sandbox's tables are in no schema."""
    for column in tree.find_all(exp.Column):
        if column.db and matching_name(".".join(part.name for part in column.parts[:-1]), tables):
            column.set("db", None)
            column.set("catalog", None)


def _redirect(table: exp.Table, local_name: str) -> None:
    if not table.alias:
        table.set("alias", exp.TableAlias(this=exp.to_identifier(table.name)))
    table.set("this", exp.to_identifier(local_name))
    table.set("db", None)
    table.set("catalog", None)


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
