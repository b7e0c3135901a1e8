"""Binds a query to its rows and columns.

A SELECT that only picks columns has the rows of its table, so wrapping a table in one changes no meaning.
"""

from collections import Counter
from typing import cast

from sqlglot import exp

from cascade_action.model.patch import Role
from cascade_action.sql.binding.base_tables import note_repeated, note_subqueries
from cascade_action.sql.binding.derivations import detached
from cascade_action.sql.binding.expressions import Expressions, is_exploded, last_name, star_of, unwrapped
from cascade_action.sql.binding.lookup import Lookup
from cascade_action.sql.binding.projections import Projections
from cascade_action.sql.binding.scope import ExpressionSite, Notes, Scope, Source, Visible, columns_of, known
from cascade_action.sql.binding.sources import Sources
from cascade_action.sql.binding.unions import combined
from cascade_action.sql.binding.values import (
    Entry,
    Field,
    Meaning,
    Relation,
    Tables,
    contents,
    meaning,
    named_contents,
    reads_of,
    tagged,
)
from cascade_action.sql.dialects import Clause, Dialect
from cascade_action.sql.text import words_of

_BOUND_ELSEWHERE = {"with_", "expressions", "from_", "joins", "laterals", "exclude", "into", "hint", "kind", "match"}
_NOT_MODIFIERS = {"with_", "this", "expression", "alias", "pivots", "joins", "laterals", "distinct", "by_name"}
_CLAUSES = {
    "where": Clause.WHERE,
    "having": Clause.HAVING,
    "qualify": Clause.QUALIFY,
    "windows": Clause.SELECT,
    "sort": Clause.ORDER,
    "cluster": Clause.ORDER,
    "distribute": Clause.ORDER,
}


class Binder:
    """With `exact` off, a column's meaning leaves out which rows it is computed over."""

    def __init__(self, dialect: Dialect, tables: Tables, exact: bool = True) -> None:
        self._exact = exact
        self.notes = Notes()
        self.lookup = Lookup(dialect, self.notes)
        self.expressions = Expressions(self.lookup, self.query, exact)
        self.sources = Sources(self.lookup, self.expressions, self.query, tables)
        self._projections = Projections(self.lookup, self.expressions)

    def query(self, node: exp.Expr, outer: ExpressionSite) -> Relation:
        outer = self.with_ctes(node, outer)
        place = ExpressionSite(Scope(outer.scope), Clause.FROM, outer.role, outer.ctes)
        if isinstance(node, exp.Select):
            return self._select(node, place)
        if isinstance(node, exp.SetOperation):
            relation = self._set_operation(node, outer)
        elif isinstance(node, exp.Subquery):
            relation = self.query(node.this, outer)
        elif isinstance(node, exp.Pivot):
            return self.sources.reshaped(self.query(node.this, outer), [node], node)
        else:
            self.sources.bind([node], place)
            return Relation(place.scope.rows, tuple(column.entry for column in place.scope.columns))
        source = Source((), "", relation.entries, node)
        place = place._replace(scope=Scope(outer.scope, [source], columns_of(source), rows=relation.rows))
        clauses = {key: item for key, item in node.args.items() if item and key not in _NOT_MODIFIERS}
        return self._narrowed(relation, clauses, place)

    def with_ctes(self, node: exp.Expr, place: ExpressionSite) -> ExpressionSite:
        clause = node.args.get("with_")
        if not clause:
            return place
        place = place._replace(ctes=dict(place.ctes))
        inner = place._replace(role=Role.CARRIES)
        for cte in clause.expressions:
            name, body, names = cte.alias.lower(), cte.this, cte.args["alias"].columns
            may_recurse = clause.args.get("recursive") or self.lookup.dialect.recurses_without_keyword
            if may_recurse and isinstance(body.unnest(), exp.SetOperation) and _reads_cte(body, name):
                anchor = body.unnest()
                while isinstance(anchor, exp.SetOperation):
                    anchor = anchor.this
                if not _reads_cte(anchor, name):
                    first = self.sources.with_column_list(self.query(anchor, inner), names)
                    place.ctes[name] = first._replace(rows=meaning("so far", first.rows))
            place.ctes[name] = self.sources.with_column_list(self.query(body, inner), names)
        return place

    def returned(self, clause: exp.Expr | None, place: ExpressionSite) -> object:
        """RETURNING is a select list, unless its values go into variables or a table."""
        if clause is None or clause.args.get("into"):
            return self.expressions.shape(clause, place)
        site = place._replace(clause=Clause.SELECT, role=Role.COMPUTES)
        return named_contents(self._projections.bind(cast("exp.Select", clause), site))

    def _select(self, select: exp.Select, place: ExpressionSite) -> Relation:
        scope, start, first_name = place.scope, select.args.get("from_"), len(self.notes.references)
        self._projections.declare_aliases(select, place)
        if start:
            items = [start.this, *(select.args.get("laterals") or []), *(select.args.get("joins") or [])]
            self.sources.bind(items, place)
        if pattern := select.args.get("match"):
            read = Relation(scope.rows, tuple(column.entry for column in scope.columns))
            found = self.sources.reshaped(read, [pattern], pattern)
            scope.sources = [Source((pattern.alias.lower(),), pattern.alias, found.entries, pattern)]
            scope.rows, scope.columns = found.rows, columns_of(scope.sources[0])
        entries = self._projections.bind(select, place._replace(clause=Clause.SELECT))
        self._note_duplicates(entries, select)
        note_repeated(entries, select, self.lookup.dialect, self.notes)
        if not entries:
            self.notes.fault("empty", "a select list would be empty", select)
        rows = scope.rows
        computed = [node for node in select.expressions if not isinstance(node, exp.Column)]
        counting = [node for node in computed if _changes_row_count(node)]
        if counting and not select.args.get("group"):
            rows = meaning(rows, "aggregated or unnested")
        if multiplying := [node for node in counting if node.find(exp.UDTF, exp.GenerateSeries)]:
            shaping = place._replace(clause=Clause.SELECT, role=Role.SHAPES)
            rows = meaning(rows, [self._multiplier(node, shaping) for node in multiplying])
        if hinted := _hinted(select, entries):
            self.notes.touch(reads_of(hinted), Role.SHAPES, select)
            rows = meaning(rows, named_contents(hinted))
        clauses = {key: item for key, item in select.args.items() if item and key not in _BOUND_ELSEWHERE}
        selected = Relation(rows, tuple(entries), shows_all_of=self._starred(select, place))
        result = self._narrowed(selected, clauses, place)
        note_subqueries(select, scope, self.notes.references[first_name:], self.lookup.dialect, self.notes)
        if self.notes.derivations and _has_subtotals(select):
            result = result._replace(entries=tuple(map(detached, result.entries)))
        if self._exact and clauses and any(node.find(exp.Window) for node in computed):
            # A window sees only the rows that this SELECT keeps, unlike one in a subquery below the same filter.
            return result._replace(entries=tuple(tagged(entry, result.rows) for entry in result.entries))
        return result

    def _multiplier(self, projection: exp.Expr, place: ExpressionSite) -> object:
        """How many rows `explode(items) as item` gives does not depend on the fields of an item."""
        call = projection.unalias()
        if projection.alias and is_exploded(call) and self.lookup.dialect.name != "duckdb":  # which also opens structs
            return self.expressions.value(call, place).meaning
        return self.expressions.shape(call, place)

    def _starred(self, select: exp.Select, place: ExpressionSite) -> frozenset[Meaning]:
        stars = (self.expressions.starred(node, place) or [] for node in select.expressions if star_of(node))
        sources = {column.source for columns in stars for column in columns}
        return frozenset().union(*(source.shows_all_of for source in sources))

    def _narrowed(self, relation: Relation, clauses: dict[str, object], place: ExpressionSite) -> Relation:
        """Adds WHERE, GROUP BY and the other clauses that decide which rows come out."""
        if not clauses:
            return relation
        place, entries = place.at_least(Role.SHAPES), relation.entries
        shapes: list[object] = []
        for key in sorted(clauses):  # "group" comes before "having", which needs its keys
            clause = clauses[key]
            if isinstance(clause, exp.Group):
                shapes.append(self._group(clause, entries, place._replace(clause=Clause.GROUP)))
            elif isinstance(clause, exp.Order):
                shapes.append([self._ordered(item, entries, place) for item in clause.expressions])
            elif isinstance(clause, exp.Distinct):
                shapes.append(self._distinct(clause, entries, place))
            else:
                shapes.append(self.expressions.shape(clause, place._replace(clause=_CLAUSES.get(key, Clause.FROM))))
        return relation._replace(rows=meaning(relation.rows, sorted(clauses), shapes))

    def _group(self, group: exp.Expr, entries: tuple[Entry, ...], place: ExpressionSite) -> object:
        if group.args.get("all"):
            select = next(by_item for node, by_item in reversed(self.notes.selects) if node is group.parent)
            items = zip(group.parent.expressions if group.parent else [], select, strict=True)
            keys = [entry for node, made in items if not _changes_row_count(node) for entry in made]
            place.scope.grouped |= {key.value.meaning for key in keys if isinstance(key, Field)}
            return self._all(keys, group)
        shapes: list[object] = [group.key, bool(group.args.get("totals"))]
        for item in group.iter_expressions():
            if isinstance(item, exp.Rollup | exp.Cube | exp.GroupingSets | exp.Tuple):
                shapes.append(self._group(item, entries, place))
            elif item.is_int:
                shapes.append(self._ordinal(item, entries, place))
            else:
                value = self.expressions.value(item, place)
                place.scope.grouped.add(value.meaning)
                shapes.append(value.whole)
        return shapes

    def _ordered(self, item: exp.Expr, entries: tuple[Entry, ...], place: ExpressionSite) -> object:
        """One key of ORDER BY or DISTINCT ON, where a bare name means an output before all else."""
        key = unwrapped(item.this if isinstance(item, exp.Ordered) else item)
        direction = bool(item.args.get("desc")), bool(item.args.get("nulls_first"))
        if key.is_int:
            return direction, self._ordinal(key, entries, place)
        name = last_name(key) if isinstance(key, exp.Column) and not key.table else None
        if isinstance(key, exp.Var | exp.Column) and key.sql().lower() == "all":
            return direction, self._all(list(entries), key)
        outputs = [Visible(Source((), "", entries, item), entry) for entry in entries]
        if name and known(outputs, self.lookup.fold(name)) and (match := self.lookup.among(outputs, name)):
            self.notes.touch(match.field.value.all_reads, Role.SHAPES, key)
            return direction, match.field.value.whole
        return direction, self.expressions.value(key, place._replace(clause=Clause.ORDER)).whole

    def _distinct(self, clause: exp.Distinct, entries: tuple[Entry, ...], place: ExpressionSite) -> object:
        if keys := clause.args.get("on"):
            return [self._ordered(key, entries, place) for key in keys.expressions or [keys]]
        return sorted(map(repr, self._all(list(entries), clause.parent or clause)))

    def _ordinal(self, number: exp.Expr, entries: tuple[Entry, ...], place: ExpressionSite) -> object:
        position = int(number.name)
        leading = entries[:position]
        if not all(isinstance(entry, Field) and entry.placed for entry in leading):
            self.notes.touch(reads_of(entries), Role.SHAPES, number)
            return position, contents(entries)
        key = leading[-1] if 0 < position <= len(entries) else None
        if not isinstance(key, Field):
            self.notes.fault(("ordinal", position), f"there is no column number {position}", number)
            return position
        self.notes.touch(key.value.all_reads, Role.SHAPES, number)
        place.scope.grouped.add(key.value.meaning)
        return key.value.whole

    def _all(self, entries: list[Entry], node: exp.Expr) -> list[object]:
        self.notes.touch(reads_of(entries), Role.SHAPES, node)
        return contents(entries)

    def _set_operation(self, node: exp.SetOperation, place: ExpressionSite) -> Relation:
        chain = [node]
        while isinstance(chain[-1].this, exp.SetOperation) and not chain[-1].this.args.get("with_"):
            chain.append(chain[-1].this)
        relation = self.query(chain[-1].this, place)
        for operation in reversed(chain):
            relation = combined(operation, relation, self.query(operation.expression, place), self.notes)
        return relation

    def _note_duplicates(self, entries: list[Entry], select: exp.Select) -> None:
        names = Counter(entry.name for entry in entries if isinstance(entry, Field) and entry.name)
        for name, count in names.items():
            if count > 1:
                self.notes.fault(("twice", name), f"two columns are called {name.lower()}", select)


def _hinted(select: exp.Select, entries: list[Entry]) -> list[Entry]:
    """The outputs that a hint names, as Spark's `/*+ repartition(user_id) */` does."""
    hint = select.args.get("hint")
    words = words_of(hint.sql()) if hint else frozenset()
    return [entry for entry in entries if isinstance(entry, Field) and entry.name.lower() in words] if words else []


def _has_subtotals(select: exp.Select) -> bool:
    group = select.args.get("group")
    return bool(group and (group.args.get("totals") or group.find(exp.Rollup, exp.Cube, exp.GroupingSets)))


def _reads_cte(query: exp.Expr, name: str) -> bool:
    return any(not table.db and table.name.lower() == name for table in query.find_all(exp.Table))


def _changes_row_count(projection: exp.Expr) -> bool:
    """Whether it aggregates or unnests, leaving aside windows and subqueries."""
    nodes = projection.walk(prune=lambda node: isinstance(node, exp.Window | exp.Query))
    return any(isinstance(node, exp.AggFunc | exp.UDTF | exp.GenerateSeries) for node in nodes)
