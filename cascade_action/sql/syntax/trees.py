"""Restates syntax that only some dialects have in terms that the binder knows, or says why it cannot be followed.

A name keeps its place in the text, so edits still find it.
"""

import re
from collections.abc import Callable
from functools import partial

from sqlglot import exp

from cascade_action.sql.dialects import Dialect
from cascade_action.sql.limits import CannotTell

_DEFINITIONS = "definitions"  # a clause of a SELECT, for what defines aliases outside its select list
_PATTERN = re.compile(r"[.)\]][*+?]")


def restated(statement: exp.Expr, dialect: Dialect) -> exp.Expr:
    """Alters the tree. Raises `CannotTell` at syntax that may use a column in a way that binding would not show."""
    for restate in _BY_GRAMMAR.get(dialect.grammar, ()):
        restate(statement)
    return statement


def keeps_queries(dialect: Dialect) -> bool:
    """Whether a query that is restated is still one that the warehouse would run."""
    return dialect.grammar not in ("clickhouse", "hive", "spark")


def _changed_table(statement: exp.Expr) -> None:
    """`update o set … from orders o` changes `orders`, and reads it only once."""
    key = "from_" if isinstance(statement, exp.Update) else "using"
    sources = statement.args.get(key) if isinstance(statement, exp.Update | exp.Delete) else None
    first, *others = sources if isinstance(sources, list) else [sources and sources.this]
    if not isinstance(first, exp.Expr):
        return
    tables = [first, *others, *(join.this for join in first.args.get("joins") or [])]
    name = statement.this.name.lower()
    target = next((table for table in tables if name in (table.alias.lower(), table.name.lower())), None)
    if target is None or statement.this.alias:
        return
    for other in others:
        first.append("joins", exp.Join(this=other))
    for column in (item.this for item in statement.expressions if isinstance(item.this, exp.Column)):
        column.set("table", column.args.get("table") or exp.to_identifier(target.alias_or_name))
    statement.set(key, None)
    statement.set("this", first)


def _output_clause(statement: exp.Expr) -> None:
    if statement.find(exp.Returning):
        raise CannotTell("Cascade does not follow OUTPUT")


def _other_server(statement: exp.Expr) -> None:
    """`server.wh.raw.orders` and `orders@link`."""
    for table in statement.find_all(exp.Table):
        if (table.catalog and isinstance(table.this, exp.Dot)) or "@" in table.name[1:]:
            raise CannotTell("it reads a table on another server")


def _default_schema(statement: exp.Expr, name: str = "") -> None:
    """In `wh..orders`, `wh` is still the database. The schema is `name`, or else the connection's."""
    for table in statement.find_all(exp.Table):
        if table.catalog and not table.db:
            table.set("db", exp.Identifier(this=name, quoted=False))


def _duplicate_key(statement: exp.Expr) -> None:
    """After ON DUPLICATE KEY UPDATE, `values(x)` names a column, and so may the rows that are inserted."""
    conflict = statement.args.get("conflict")
    if not conflict:
        return
    read = [column for item in conflict.expressions for column in item.expression.find_all(exp.Column)]
    if any(column.table or isinstance(statement.expression, exp.Query) for column in read):
        raise CannotTell("Cascade does not follow which table's column ON DUPLICATE KEY UPDATE reads")
    for call in conflict.find_all(exp.Anonymous):
        call.set("expressions", [exp.Column(this=x) if isinstance(x, exp.Identifier) else x for x in call.expressions])


def _full_join(statement: exp.Expr) -> None:
    if any(join.side == "FULL" for join in statement.find_all(exp.Join)):
        raise CannotTell("it has no FULL JOIN, and takes FULL for an alias")


def _column_patterns(statement: exp.Expr) -> None:
    """In Hive and Spark, `` `(id)?+.+` `` selects the columns that match it."""
    for column in list(statement.find_all(exp.Column)):
        if isinstance(column.parent, exp.Select) and _PATTERN.search(column.name):
            column.replace(exp.Columns(this=exp.Literal.string(column.sql())))


def _final(statement: exp.Expr) -> None:
    """FINAL becomes an option of its table, like SAMPLE."""
    for final in list(statement.find_all(exp.Final)):
        if not isinstance(final.this, exp.Table):
            raise CannotTell("FINAL needs a table")
        final.this.set("final", True)
        final.replace(final.this)


def _array_joins(statement: exp.Expr) -> None:
    """`array join tags as tag` joins no table. It multiplies the rows, and defines an alias."""
    for select in list(statement.find_all(exp.Select)):
        for join in [join for join in select.args.get("joins") or [] if join.kind == "ARRAY"]:
            for item in (join.this, *join.expressions):
                element = exp.Anonymous(this=f"{join.side} array join", expressions=[item.unalias()])
                alias = item.args.get("alias")
                select.append(_DEFINITIONS, exp.Alias(this=element, alias=alias) if alias else element)
            join.pop()


def _with_aliases(statement: exp.Expr) -> None:
    """`with amount * 2 as doubled select …` defines an alias, and no table."""
    for owner in [node for node in statement.walk() if node.args.get("with_")]:
        clause = owner.args["with_"]
        for cte in [cte for cte in clause.expressions if cte.args.get("scalar")]:
            _only_user(cte, owner).append(_DEFINITIONS, exp.Alias(this=cte.this, alias=cte.args["alias"].this))
            cte.pop()
        if not clause.expressions:
            clause.pop()


def _only_user(cte: exp.CTE, owner: exp.Expr) -> exp.Select:
    """The SELECT whose columns an alias in WITH reads. Other queries may use the alias if it reads none."""
    select = owner
    while isinstance(select, exp.SetOperation | exp.Subquery):
        select = select.this
    users = (column.parent_select for column in owner.find_all(exp.Column) if column.name == cte.alias)
    reads_columns = any(isinstance(node, exp.Column) for node in cte.this.walk(prune=_is_query))
    if not isinstance(select, exp.Select) or (reads_columns and any(user is not select for user in users)):
        raise CannotTell(f"{cte.alias} is defined in WITH, and Cascade cannot tell whose columns it reads")
    return select


def _interpolation(statement: exp.Expr) -> None:
    if any(fill.args.get("interpolate") for fill in statement.find_all(exp.WithFill)):
        raise CannotTell("Cascade does not follow INTERPOLATE")


def _is_query(node: exp.Expr) -> bool:
    return isinstance(node, exp.Query)


_BY_GRAMMAR: dict[str, tuple[Callable[[exp.Expr], None], ...]] = {
    "clickhouse": (_final, _array_joins, _with_aliases, _interpolation),
    "hive": (_column_patterns,),
    "mysql": (_changed_table, _duplicate_key, _full_join),
    "oracle": (_other_server,),
    "snowflake": (partial(_default_schema, name="public"),),
    "spark": (_column_patterns,),
    "tsql": (_changed_table, _output_clause, _other_server, _default_schema),
}
