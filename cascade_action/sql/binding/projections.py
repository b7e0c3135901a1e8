"""Binds a select list: what each item holds and is called, and what each `*` stands for."""

from functools import partial

from sqlglot import exp

from cascade_action.model.patch import Role
from cascade_action.sql.binding.aliases import QueryAliases
from cascade_action.sql.binding.expressions import Expressions, last_name, star_of, unwrapped
from cascade_action.sql.binding.lookup import Lookup
from cascade_action.sql.binding.restrictions import broken_restrictions
from cascade_action.sql.binding.scope import Expansion, ExpressionSite, Match, Scope, Source, Visible, known, possible
from cascade_action.sql.binding.values import Entry, Field, Rest, meaning, reads_of
from cascade_action.sql.dialects import Clause

_NAMED_BY_OPERAND = (exp.Cast, exp.Bracket, exp.Collate, exp.Case)  # CASE by its ELSE


class Projections:
    def __init__(self, lookup: Lookup, expressions: Expressions) -> None:
        self._lookup = lookup
        self._notes = lookup.notes
        self._expressions = expressions

    def declare_aliases(self, select: exp.Select, place: ExpressionSite) -> None:
        """Makes later aliases visible, where the dialect sees them. It comes first, as even ON may use them."""
        if self._lookup.dialect.sees_later_aliases:
            bind = partial(self._expressions.value, place=place._replace(clause=Clause.SELECT))
            place.scope.all_aliases = QueryAliases(select, self._lookup.dialect, bind)

    def bind(self, select: exp.Select, place: ExpressionSite) -> list[Entry]:
        for restriction in broken_restrictions(select, self._lookup.dialect):
            self._notes.fault(restriction, f"in {self._lookup.dialect.name}, {restriction.value}", select)
        by_projection = [self._projection(node, place) for node in select.expressions]
        if self._notes.derivations:
            by_projection = _without_rebuilt(select, by_projection)
        self._notes.selects.append((select, by_projection))
        entries = [entry for group in by_projection for entry in group]
        for node in select.args.get("exclude") or []:  # Redshift excludes from the whole list
            columns = [Visible(place.scope.sources[0], entry) for entry in entries]
            entries = [column.entry for column in self._without(columns, node)]
        if prefix := self._lookup.dialect.names_expressions_by_position:
            return [_numbered(entry, f"{prefix}{position}") for position, entry in enumerate(entries)]
        return entries

    def _projection(self, node: exp.Expr, place: ExpressionSite) -> list[Entry]:
        if star := star_of(node):
            return self._star(node, star, place)
        if not isinstance(node, exp.Column) and node.find(exp.Columns):
            value = self._expressions.value(node, place)
            return [Rest(value.meaning, reads=value.reads)]
        if isinstance(node, exp.Alias):
            alias = node.args["alias"]
            field = Field(self._lookup.fold(alias), self._expressions.value(node.this, place))
            place.scope.aliases.setdefault(field.name.lower(), field)
            return [field._replace(spelling=self._lookup.spelling(alias))]
        field = self._expressions.field(node, place)
        if name := last_name(node):
            if source := place.scope.source_named((unwrapped(node).text("table").lower(),)):
                field = self._with_qualifier(field, source, place.scope)
            spelling, trail = self._lookup.spelling(name), (*field.trail, node) if field.origin else ()
            return [field._replace(name=self._lookup.fold(name), spelling=spelling, trail=trail, placed=True)]
        return [Field(self._implied_name(node), field.value)]

    def _with_qualifier(self, field: Field, source: Source, scope: Scope) -> Field:
        """Where a bare `id` would mean something else, ClickHouse calls a column "b.id".

        That goes into the meaning and not the name, so that a query around this one still finds the column.
        """
        if not self._lookup.dialect.qualifies_clashing_columns:
            return field
        is_left_of_two = len(scope.sources) == 2 and source is scope.sources[0]
        near = scope.columns_near(field.name)
        others = [] if is_left_of_two else [column for column in near if column.source is not source]
        namesakes = [match for match in known(others, field.name) if match.field.name == field.name]
        clashes = (
            bool(namesakes),
            bool(possible(others, field.name)),
            bool(scope.all_aliases and scope.all_aliases.defines(field.name)),
        )
        if not any(clashes):
            return field
        is_key = not any(column.source is source for column in near if _is_same(column.entry, field))
        return field._replace(value=field.value.tagged(source.path, any(clashes[::2]), is_key))

    def _implied_name(self, node: exp.Expr) -> str:
        dialect = self._lookup.dialect
        inner = unwrapped(node)
        if dialect.cast_names_vary and isinstance(inner, exp.Cast) and last_name(inner.this):
            self._notes.fault(("cast", inner.sql(comments=False).lower()), "a cast may take its column's name", node)
        while dialect.names_casts_by_column and isinstance(inner, _NAMED_BY_OPERAND):
            inner = unwrapped(inner.args.get("default") or exp.null() if isinstance(inner, exp.Case) else inner.this)
        if name := last_name(inner):
            return self._lookup.fold(name)
        if isinstance(inner, exp.Subquery) and dialect.names_casts_by_column:
            first = inner.selects[0] if inner.selects else exp.null()
            return dialect.fold(first.alias, quoted=False) or self._implied_name(first)
        return node.sql(comments=False).lower() if dialect.names_expressions_by_text else ""

    def _star(self, node: exp.Expr, star: exp.Star, place: ExpressionSite) -> list[Entry]:
        columns = self._expressions.starred(node, place)
        by_pattern = star.args.get("ilike") or any(item.is_string for item in star.args.get("except_") or [])
        if columns is None or by_pattern:
            whole = self._lookup.row(columns, place, node) if columns else self._expressions.opened_struct(node, place)
            return [Rest(meaning(whole.whole, star.sql(comments=False).lower()), reads=whole.all_reads)]
        for excluded in star.args.get("except_") or []:
            columns = self._without(columns, excluded)
        listed = [Match(source, entry) if isinstance(entry, Field) else None for source, entry in columns]
        self._notes.expansions.append(Expansion(node, listed, place.scope))
        changed = [(item.args["alias"], item) for item in star.args.get("replace") or []]
        changed += [(last_name(item.this), item) for item in star.args.get("rename") or []]
        if len({name.name.lower() for name, _ in changed if name}) < len(changed):
            self._notes.fault("replaced and renamed", "`*` cannot both replace and rename a column", node)
        entries = [_passed_on(column.entry, node) for column in columns]
        for name, item in changed:
            match = self._lookup.among(columns, name) if name else None
            if match:
                entries = self._replaced(entries, columns, match.field, item, place)
        if changed or not self._lookup.dialect.qualifies_clashing_columns:
            return entries
        return [
            self._with_qualifier(entry, source, place.scope) if isinstance(entry, Field) else entry
            for (source, _), entry in zip(columns, entries, strict=True)
        ]

    def _replaced(
        self, entries: list[Entry], columns: list[Visible], old: Field, item: exp.Expr, place: ExpressionSite
    ) -> list[Entry]:
        """One item of REPLACE or RENAME."""
        alias = item.args["alias"]
        new = Field(self._lookup.fold(alias), old.value, self._lookup.spelling(alias), placed=old.placed)
        if item.arg_key == "replace":
            value = self._expressions.value(item.this, place)
            new = old._replace(value=value, trail=(*old.trail, _star_node(item)) if old.origin else ())
        else:
            self._notes.touch(old.value.carries, place.role, item)
        for position, column in enumerate(columns):
            if _is_same(column.entry, old):
                return [*entries[:position], new, *entries[position + 1 :]]
        return [*(_excluding(entry, old.name) for entry in entries), new._replace(placed=False)]

    def _without(self, columns: list[Visible], node: exp.Expr) -> list[Visible]:
        name = node if isinstance(node, exp.Identifier) else last_name(node)
        if name is None:
            self._notes.fault("excluded expression", "only a column can be left out of `*`", node)
            return columns
        qualifier = node.text("table").lower()
        own = [column for column in columns if not qualifier or column.source.path[-1:] == (qualifier,)]
        match = self._lookup.among(own, name)
        if match is None:
            return columns
        self._notes.touch(match.field.value.all_reads, Role.CARRIES, node)
        gone = [match.field, *(found.field for found in known(own, match.field.name))]
        if any(_is_same(column.entry, field) for column in own for field in gone):
            return [column for column in columns if not any(_is_same(column.entry, field) for field in gone)]
        return [Visible(source, _excluding(entry, name.name)) for source, entry in columns]


def _without_rebuilt(select: exp.Select, by_projection: list[list[Entry]]) -> list[list[Entry]]:
    """The select list without a `*`'s column that an alias rebuilds, as `old` in `select *, a || b as old`."""
    items = list(zip(select.expressions, by_projection, strict=True))
    given = {node.alias.lower(): reads_of(entries) for node, entries in items if isinstance(node, exp.Alias)}

    def is_given(entry: Entry) -> bool:
        if not (isinstance(entry, Field) and entry.is_rebuilt and entry.name.lower() in given):
            return False
        return entry.origin not in given[entry.name.lower()]

    return [[entry for entry in entries if not (star_of(node) and is_given(entry))] for node, entries in items]


def _is_same(entry: Entry, field: Field) -> bool:
    is_named = isinstance(entry, Field) and field.name.lower() in (entry.name.lower(), entry.fallback)
    return is_named and isinstance(entry, Field) and entry.value == field.value


def _numbered(entry: Entry, name: str) -> Entry:
    return entry._replace(name=name) if isinstance(entry, Field) and not entry.name else entry


def _excluding(entry: Entry, name: str) -> Entry:
    return entry._replace(excluded=entry.excluded | {name.lower()}) if isinstance(entry, Rest) else entry


def _passed_on(entry: Entry, node: exp.Expr) -> Entry:
    return entry._replace(trail=(*entry.trail, node)) if isinstance(entry, Field) and entry.origin else entry


def _star_node(item: exp.Expr) -> exp.Expr:
    """The projection, `*` or `t.*`, that an item of REPLACE belongs to."""
    star = item.parent or item
    return star.parent if isinstance(star.parent, exp.Column) else star
