"""Which names in compiled SQL mean one table's column, by sqlglot's scopes alone. Letter case is ignored."""

from enum import Enum
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

_ALIASES_COME_FIRST = {"clickhouse"}
_ALIASES_COME_LAST = {"snowflake", "duckdb", "redshift", "databricks", "bigquery", "mysql"}


class NotParsed(Exception):
    pass


class Origin(Enum):
    TABLE = "the table's column, directly or through a *"
    LISTED = "a column that a SELECT lists"
    COMPUTED = "the alias of an expression in the same SELECT"
    OTHER = "a column of another table"


class Read(NamedTuple):
    origin: Origin
    is_certain: bool  # no other table or alias could supply the name
    line: int


class Query:
    """The table's columns are unknown. Each question names one, and is answered as if the table had it."""

    def __init__(self, sql, dialect, table):
        self._dialect, self._table = dialect, table
        try:
            self.tree = sqlglot.parse_one(sql, dialect=dialect)
            for identifier in self.tree.find_all(exp.Identifier):
                identifier.set("this", identifier.name.lower())
            self._scopes = traverse_scope(self.tree)
            self._sources = {id(scope): scope.selected_sources for scope in self._scopes}
        except (sqlglot.errors.SqlglotError, RecursionError) as error:
            raise NotParsed(f"sqlglot does not parse it: {str(error).splitlines()[0][:200]}") from error
        if not self._scopes:
            raise NotParsed("sqlglot finds no query in it")
        self._columns = cache(self._columns_of)

    def has_table(self):
        return any(map(self._is_table, self.tree.find_all(exp.Table)))

    def outputs(self, column):
        """The names of the result. The unknown columns of a table `t` are one name, `*t`."""
        return [name for name, _ in self._columns(self._scopes[-1], column)]

    def reads(self, column):
        """Each use of that name, and what it means."""
        for scope in self._scopes:
            for node in scope.find_all(exp.Column):
                if any(part.name == column for part in node.parts):
                    qualifier, name = self._split(scope, [part.name for part in node.parts])
                    if name == column:
                        yield Read(*self._resolve(scope, node, qualifier, column), node.parts[0].meta.get("line", 0))
            for join in scope.expression.args.get("joins") or ():
                for node in join.args.get("using") or ():
                    if node.name == column and isinstance(node, exp.Identifier):
                        origins = [self._supplied([each], column)[0] for each in self._inputs(scope).values()]
                        origin = next(each for each in Origin if each in (*origins, Origin.OTHER))
                        yield Read(origin, False, node.meta.get("line", 0))

    def _is_table(self, node):
        database, schema, name = self._table
        return (node.name, node.db) == (name, schema) and (not database or node.catalog in ("", database))

    def _inputs(self, scope):
        return {alias: source for alias, (_, source) in self._sources.get(id(scope), {}).items()}

    def _visible(self, scope):
        """The scope, and those around it that it may refer to."""
        yield scope
        if scope.parent and not scope.is_cte and not scope.is_derived_table:
            yield from self._visible(scope.parent)

    def _split(self, scope, parts):
        """The qualifier and the column of a dotted name, which may go on into a struct."""
        aliases = {alias for each in self._visible(scope) for alias in self._inputs(each)}
        return next(((a, b) for a, b in pairwise(parts) if a in aliases), ("", parts[0]))

    def _resolve(self, scope, node, qualifier, column):
        origin, is_certain = Origin.OTHER, False
        for each in self._visible(scope):
            if sources := [source for alias, source in self._inputs(each).items() if qualifier in ("", alias)]:
                origin, is_certain = self._supplied(sources, column)
                if qualifier or origin is not Origin.OTHER or not is_certain:
                    break
        if qualifier or not isinstance(select := scope.expression, exp.Select):
            return origin, is_certain
        clause = node
        while clause.parent is not select:
            clause = clause.parent
        aliases = [each for each in select.selects if each.alias == column and each is not clause]
        if not aliases and isinstance(clause, exp.Order):  # `* rename (new as old)` gives an alias too
            stars = (each for item in select.selects if item.is_star for each in item.find_all(exp.Alias))
            aliases = [each for each in stars if each.alias == column]
        if not aliases:
            return origin, is_certain
        is_plain = isinstance(aliases[0].this, exp.Column)
        if isinstance(clause, exp.Order) or self._dialect in _ALIASES_COME_FIRST:
            return Origin.LISTED if is_plain else Origin.COMPUTED, False
        return Origin.LISTED if is_plain and self._dialect in _ALIASES_COME_LAST else origin, False

    def _supplied(self, sources, column):
        """Valid SQL has no ambiguous name, so a source that is known to have the column is the one that is read."""
        columns = [each for source in sources for each in self._columns(source, column)]
        origins = {origin for name, origin in columns if name == column}
        origin = next((each for each in (Origin.LISTED, Origin.TABLE) if each in origins), Origin.OTHER)
        return origin, not any(each is Origin.OTHER for _, each in columns)

    def _columns_of(self, source, column):
        if not isinstance(source, Scope):
            if self._is_table(source):
                return [(f"*{source.name}", Origin.TABLE), (column, Origin.TABLE)]
            return [(f"*{source.name}", Origin.OTHER)]
        if source.outer_columns and not source.is_udtf:
            return [(name, Origin.LISTED) for name in source.outer_columns]
        query = source.expression.unnest()
        while isinstance(query, exp.SetOperation):
            query = query.this.unnest()
        if not isinstance(query, exp.Select):
            return [*((name, Origin.LISTED) for name in source.outer_columns), ("*", Origin.OTHER)]
        scope = next(each for each in self._scopes if each.expression is query)
        return [each for projection in query.selects for each in self._projected(scope, projection, column)]

    def _projected(self, scope, projection, column):
        is_column = isinstance(projection, exp.Column)
        if not isinstance(star := projection.this if is_column else projection, exp.Star):
            return [(projection.name if is_column else projection.alias, Origin.LISTED)]
        qualifier = projection.table if is_column else ""
        sources = [source for alias, source in self._inputs(scope).items() if qualifier in ("", alias)]
        dropped = {each.name for each in star.args.get("except_") or ()}
        given = {each.this.name: each.alias for each in star.args.get("rename") or ()}
        given |= {each.alias: each.alias for each in star.args.get("replace") or ()}
        columns = [each for source in sources for each in self._columns(source, column) if each[0] not in dropped]
        known = {name for name, _ in columns}
        columns += [(name, Origin.LISTED) for name in given if name not in known]
        return [(given[name], Origin.LISTED) if name in given else (name, origin) for name, origin in columns]
