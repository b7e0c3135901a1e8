"""Puts an expression in place of an old column: where it is named, at a `*`, and in USING."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import partial

from sqlglot import exp

from cascade_action.sql.analysis.derived_reads import is_unbuilt, written_reads
from cascade_action.sql.binding.expressions import star_of
from cascade_action.sql.binding.scope import Expansion, Match, Reference, Using, known, possible
from cascade_action.sql.binding.values import Field
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.editing.expression_text import (
    added_columns,
    as_operand,
    derivation_for,
    expression,
    is_enclosed,
    rebuilt,
)
from cascade_action.sql.editing.renames import Bridges, Style, is_cast_projection, names_matter
from cascade_action.sql.editing.splices import Splice, put
from cascade_action.sql.editing.stars import listed

_KEYS = (exp.Group, exp.Ordered, exp.Window, exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple)


class Stars(Enum):
    """What becomes of a `*` that passes an old column on."""

    EXTENDED = auto()  # `*, a || b as old`, or `* replace (coalesce(new, old) as old)`
    LISTED = auto()  # which keeps the column in its place
    LISTED_AS_BEFORE = auto()  # without the table's new columns, for which a UNION has no room
    KEPT = auto()  # the expression goes where the column is named, further on


class Rebuilding:
    def __init__(self, draft: Draft, bridges: Bridges, style: Style, stars: Stars) -> None:
        self._draft = draft
        self._notes = draft.branch.notes
        self._style, self._stars = style, stars
        self._reads = written_reads(draft.baseline, draft.branch, draft.source)
        self._bridges: set[int] = set()  # ids of stars
        self._at_stars: list[Splice] = []
        outputs = [field for each in draft.branch.own_statements for field in each.result.fields]
        outputs = [] if draft.baseline.model.rules.counts_rows_only else outputs
        wanted = [*outputs, *(reference.match.field for reference in self._reads)]
        needed = {id(step) for field in wanted if field.origin in draft.baseline.derived for step in field.trail}
        for expansion in self._notes.expansions if stars is not Stars.KEPT else ():
            if bridges is Bridges.EARLY or id(expansion.node) in needed:
                self._bridge_star(expansion)

    def splices(self) -> list[Splice] | None:
        """None if a warehouse may refuse the expression at one of the places. A subquery has to give it then."""
        usings = [each for each in self._notes.usings if any(self._lags(m.field) for m in _sides(each))]
        keys = {id(name) for using in usings for name, _, _ in using.pairs}
        reads = [each for each in self._reads if self._lags(each.match.field) and id(each.name) not in keys]
        if not all(map(self._takes_expression, reads)):
            return None
        in_place = [splice for reference in reads for splice in self._reference(reference)]
        return [*self._at_stars, *in_place, *(splice for using in usings for splice in self._as_on(using))]

    def _lags(self, field: Field) -> bool:
        """Whether nothing on its way here has rebuilt it: neither a select list that names it, nor a bridged star."""
        is_bridged = any(id(step) in self._bridges or not star_of(step) for step in field.trail)
        return is_unbuilt(self._draft.baseline, field) and not is_bridged

    def _bridge_star(self, expansion: Expansion) -> None:
        draft, star, select = self._draft, star_of(expansion.node), expansion.node.parent
        extent = draft.own_star(expansion.node)
        if not (star and select and extent):
            return
        given = {item.alias.lower() for item in (*select.expressions, *(star.args.get("replace") or ()))}
        lagging = [m for m in expansion.columns if m and self._lags(m.field) and m.field.name.lower() not in given]
        start, end, _ = extent
        if lagging and self._stars is Stars.EXTENDED:
            splices = self._extended(expansion, end, lagging)
        elif lagging and not (star.args.get("replace") or star.args.get("rename")):
            splices = self._listed(expansion, (start, end), lagging)
        else:
            return
        if splices:
            self._bridges.add(id(expansion.node))
            self._at_stars += splices

    def _extended(self, expansion: Expansion, end: int, lagging: list[Match]) -> list[Splice]:
        draft, is_joined = self._draft, len(expansion.scope.sources) > 1 or self._style is Style.QUALIFIED
        items = [(match.field, rebuilt(draft, match.field, match.qualifier * is_joined)) for match in lagging]
        replaced = ", ".join(text for field, text in items if not field.is_rebuilt)
        if replaced and not draft.dialect.star_replaces:
            return []
        modifier = f" {draft.keyword('replace')} ({replaced})" if replaced else ""
        return put(draft.source.after(end), modifier + "".join(f", {text}" for f, text in items if f.is_rebuilt))

    def _listed(self, expansion: Expansion, extent: tuple[int, int], lagging: list[Match]) -> list[Splice]:
        draft, first = self._draft, lagging[0]
        fields = [match.field for match in expansion.columns if match]
        is_table = first.source is not None and first.source.is_table and self._stars is Stars.LISTED
        added = [Match(first.source, field) for field in added_columns(draft, first.field, fields) if is_table]
        bridges = {id(match): partial(rebuilt, draft, match.field) for match in lagging}
        return listed(draft, expansion, extent, bridges, added)

    def _takes_expression(self, reference: Reference) -> bool:
        """Not every warehouse groups or orders by a constant, or finds a grouped expression within another."""
        column, (source, field) = reference.name.parent, reference.match
        if not isinstance(column, exp.Column) or column.this is not reference.name:
            return False
        if not derivation_for(self._draft, field).columns:
            return not isinstance(column.parent, _KEYS)
        select = source.node.parent_select if source else None
        if select is None or not select.args.get("group") or not _is_after_grouping(column, select):
            return True
        is_whole = isinstance(column.parent, exp.Select | exp.Alias | exp.Ordered)
        return column.parent_select is select and (is_whole or not self._draft.dialect.groups_by_whole_expressions)

    def _reference(self, reference: Reference) -> list[Splice]:
        draft, name, field = self._draft, reference.name, reference.match.field
        column = name.parent
        extent, own = draft.extent(column) if column else None, draft.extent(name)
        if not (column and column.parent and extent and own):
            return []
        qualifier = draft.sql[extent[0] : own[0]] or reference.match.qualifier * self._is_contested(reference)
        text = expression(draft, field, qualifier, draft.written(name))
        if not is_enclosed(draft, column, extent):
            text = as_operand(draft, text, derivation_for(draft, field).tree, column.parent, column.arg_key == "this")
        return put(draft.source.span(*extent) or draft.source.tag(*extent), text) + self._alias(column, name, extent[1])

    def _alias(self, node: exp.Expr, name: exp.Identifier, end: int) -> list[Splice]:
        draft = self._draft
        alias = draft.alias(name)
        if draft.dialect.names_casts_by_column and is_cast_projection(node):
            return put(draft.source.after(draft.end_of_item(end)), alias)
        while isinstance(node.parent, exp.Paren):
            node, end = node.parent, draft.tokens[draft.token_at(end)].end + 1
        is_output = isinstance(node.parent, exp.Select | exp.Returning) and node.arg_key == "expressions"
        is_member = isinstance(node.parent, exp.Struct) and draft.dialect.struct_takes_aliases
        if not (is_member or (is_output and node.parent and _needs_name(node.parent))):
            return []
        after_tag = draft.source.after_tag(end) if self._style is Style.ALIAS_AFTER_TAG else None
        return put(after_tag or draft.source.after(end), alias)

    def _is_contested(self, reference: Reference) -> bool:
        """Whether a bare column of the expression could be another table's."""
        if self._style is Style.QUALIFIED or reference.scope is None:
            return self._style is Style.QUALIFIED
        own, scopes = reference.match.source, reference.scope.outwards()
        others = [column for scope in scopes for column in scope.columns if column.source is not own]
        names = derivation_for(self._draft, reference.match.field).columns
        return any(known(others, name) or possible(others, name) for name in names)

    def _as_on(self, using: Using) -> Iterator[Splice]:
        """USING cannot join on an expression. ON leaves both sides' keys in sight, so bare ones are qualified."""
        draft = self._draft
        if not using.join.args.get("using") or draft.extent(using.pairs[0][0]) is None:
            return
        yield from draft.as_on(using, self._key)
        for name, match, scope, _ in self._notes.references:
            if scope and match in _sides(using) and not self._lags(match.field) and (at := draft.extent(name)):
                yield from put(draft.source.before(at[0]), match.qualifier)

    def _key(self, match: Match, name: exp.Identifier) -> str:
        draft = self._draft
        if not self._lags(match.field):
            return match.qualifier + draft.written(name)
        text = expression(draft, match.field, match.qualifier, draft.written(name))
        return as_operand(draft, text, derivation_for(draft, match.field).tree, exp.EQ(), is_first=False)


def _sides(using: Using) -> list[Match]:
    return [match for _, left, right in using.pairs for match in (left, right)]


def _needs_name(select: exp.Expr) -> bool:
    """Its own ORDER BY may use a name that nothing around it does."""
    return names_matter(select) or bool(select.args.get("order"))


def _is_after_grouping(column: exp.Expr, select: exp.Select) -> bool:
    node = column
    while node.parent and node.parent is not select:
        node = node.parent
        if isinstance(node, exp.AggFunc) and node.parent_select is select and not isinstance(node.parent, exp.Window):
            return False
    return node.arg_key in ("expressions", "having", "qualify", "order")
