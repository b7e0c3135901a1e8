"""Follows the types of columns through a query's CTEs, joins, unions and stars."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from cascade_action.sql.column_types.expressions import ExpressionTypes, common_type
from cascade_action.sql.column_types.values import ColumnType, opaque


@dataclass(frozen=True)
class TypedColumns:
    columns: tuple[tuple[str, ColumnType], ...] = ()  # names are in lower case
    rest: str = ""  # what decides the types of any others; empty if there are none

    def find(self, name: str) -> ColumnType | None:
        return next((kind for column, kind in self.columns if column == name), None)

    def get(self, name: str) -> ColumnType:
        return self.find(name) or opaque(self.rest, name)


Tables = Mapping[str, TypedColumns]  # by their names in the SQL
Selects = list[tuple[exp.Select, ExpressionTypes]]


def types_of_query(sql: str, dialect: str, tables: Tables, tree: exp.Expr | None = None) -> TypedColumns:
    """`tree` spares parsing `sql` again."""
    try:
        return _settled(_of_query(tree or sqlglot.parse_one(sql, read=dialect), tables, dialect, []), dialect)
    except (SqlglotError, RecursionError):
        return TypedColumns(rest=opaque(sql, tables).origin)


def typed_selects(tree: exp.Expr, dialect: str, tables: Tables) -> Selects:
    """Each SELECT that the query's columns come through, with what gives the types of its expressions."""
    selects: Selects = []
    with suppress(SqlglotError, RecursionError):  # its types are then opaque
        _of_query(tree, tables, dialect, selects)
    return selects


def _of_query(
    query: exp.Expr, tables: Tables, dialect: str, seen: Selects, outer: "_FromClause | None" = None
) -> TypedColumns:
    for cte in query.ctes if isinstance(query, exp.Query) else ():
        tables = {**tables, cte.alias.lower(): _as_table(cte, _of_query(cte.this, tables, dialect, seen), dialect)}
    if isinstance(query, exp.Subquery):
        return _of_query(query.this, tables, dialect, seen, outer)
    if isinstance(query, exp.SetOperation):
        left, right = (_of_query(each, tables, dialect, seen, outer) for each in (query.left, query.right))
        if left.rest or right.rest or len(left.columns) != len(right.columns) or query.args.get("by_name"):
            columns = tuple((name, opaque(kind, right)) for name, kind in left.columns)
            return TypedColumns(columns, opaque(left.rest, right).origin)
        pairs = zip(left.columns, right.columns, strict=True)
        return TypedColumns(tuple((name, common_type([one, other], dialect)) for (name, one), (_, other) in pairs))
    if isinstance(query, exp.Select):
        return _FromClause(query, tables, dialect, seen, outer).selected()
    return TypedColumns(rest=opaque(query.sql(comments=False), tables).origin)


def _as_table(source: exp.Expr, found: TypedColumns, dialect: str) -> TypedColumns:
    """Under the names that its alias gives, as in `t(a, b)`."""
    found, names = _settled(found, dialect), [name.lower() for name in source.alias_column_names]
    if names and found.rest:
        return TypedColumns(rest=opaque(found, names).origin)
    renamed = [(name, kind) for name, (_, kind) in zip(names, found.columns, strict=False)]
    return replace(found, columns=(*renamed, *found.columns[len(names) :]))


def _settled(found: TypedColumns, dialect: str) -> TypedColumns:
    columns = ((name, common_type([kind], dialect, is_final=True)) for name, kind in found.columns)
    return replace(found, columns=tuple(columns))


class _FromClause:
    """The tables that one SELECT sees."""

    def __init__(
        self, select: exp.Select, tables: Tables, dialect: str, seen: Selects, outer: "_FromClause | None"
    ) -> None:
        self._select, self._tables, self._dialect, self._outer = select, tables, dialect, outer
        self._sources: dict[str, TypedColumns] = {}
        self._aliases: dict[str, ColumnType] = {}
        self._types = ExpressionTypes(dialect, self._column, self._subquery)
        self._seen = seen
        seen.append((select, self._types))
        joins = select.args.get("joins") or []
        self._shared = {name.name.lower() for join in joins for name in join.args.get("using") or ()}
        sources = [each.this for each in (select.args.get("from_"), *joins) if each]
        for number, source in enumerate((*sources, *(select.args.get("laterals") or ()))):
            self._sources[source.alias_or_name.lower() or str(number)] = _as_table(source, self._read(source), dialect)

    def selected(self) -> TypedColumns:
        columns: list[tuple[str, ColumnType]] = []
        rests = []
        for item in self._select.expressions:
            if isinstance(item, exp.Star) or (isinstance(item, exp.Column) and isinstance(item.this, exp.Star)):
                qualifier = item.text("table").lower()
                sources = [self._named(qualifier)] if qualifier else list(self._sources.values())
                star = item.this if isinstance(item, exp.Column) else item
                columns += self._starred(star, sources)
                rests += [
                    opaque(each.rest, star.sql()).origin if star.args.get("rename") else each.rest for each in sources
                ]
            else:
                columns.append((item.output_name.lower(), self._types.of(item)))
                self._aliases.setdefault(*columns[-1])
        return TypedColumns(tuple(columns), "".join(rests))

    def _starred(self, star: exp.Star, sources: list[TypedColumns]) -> Iterator[tuple[str, ColumnType]]:
        left_out = {each.name.lower() for each in star.args.get("except_") or ()}
        replaced = {each.alias.lower(): self._types.of(each) for each in star.args.get("replace") or ()}
        renamed = {each.this.name.lower(): each.alias.lower() for each in star.args.get("rename") or ()}
        found = {name: kind for source in sources for name, kind in source.columns} | replaced
        for name, kind in found.items():
            if name not in left_out:
                yield renamed.get(name, name), self._unqualified(name) if sources[1:] and name in self._shared else kind

    def _read(self, source: exp.Expr) -> TypedColumns:
        if isinstance(source, exp.Subquery) and not source.args.get("pivots"):
            return _of_query(source, self._tables, self._dialect, self._seen, self)
        if isinstance(source, exp.Table) and isinstance(source.this, exp.Identifier) and not source.args.get("pivots"):
            name = ".".join(part.name for part in source.parts).lower()
            return self._tables.get(name) or TypedColumns(rest=name)
        return TypedColumns(rest=opaque(source.sql(comments=False), self._sources, self._read_within(source)).origin)

    def _read_within(self, source: exp.Expr) -> list[TypedColumns | None]:
        names = (".".join(part.name for part in table.parts).lower() for table in source.find_all(exp.Table))
        return [self._tables.get(name) for name in names]

    def _column(self, column: exp.Column) -> ColumnType:
        *qualifiers, name = (part.name.lower() for part in column.parts)
        if not qualifiers:
            return self._unqualified(name)
        if self._has(qualifiers[-1]):
            return self._named(qualifiers[-1]).get(name)
        return opaque(self._named(qualifiers[0]), qualifiers[1:], name)

    def _has(self, table: str) -> bool:
        return table in self._sources or (self._outer is not None and self._outer._has(table))

    def _named(self, table: str) -> TypedColumns:
        """The columns of a table, or else the fields of a column."""
        if table in self._sources:
            return self._sources[table]
        if self._outer and self._outer._has(table):
            return self._outer._named(table)
        return TypedColumns(rest=self._unqualified(table).origin)

    def _unqualified(self, name: str) -> ColumnType:
        if found := [kind for source in self._sources.values() if (kind := source.find(name))]:
            return common_type(found, self._dialect)
        if rests := "".join(source.rest for source in self._sources.values()):
            return opaque(rests, name, self._aliases[name]) if name in self._aliases else opaque(rests, name)
        if name in self._aliases:
            return self._aliases[name]
        return self._outer._unqualified(name) if self._outer else opaque(name)

    def _subquery(self, query: exp.Expr) -> ColumnType:
        found = _settled(_of_query(query, self._tables, self._dialect, self._seen, self), self._dialect)
        return found.columns[0][1] if len(found.columns) == 1 and not found.rest else opaque(found)
