"""Renames in place. The new name flows from its table until a bridge, `new as old`, restores the old one."""

from collections.abc import Iterator
from enum import Enum, auto

from sqlglot import exp

from cascade_action.sql.binding.expressions import last_name, shows_names
from cascade_action.sql.binding.scope import Expansion, Match, Reference, Scope, Using, known, possible
from cascade_action.sql.binding.values import Field
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.editing.splices import Splice, put
from cascade_action.sql.editing.stars import bridged_star


class Bridges(Enum):
    NONE = auto()
    LATE = auto()  # where the column is selected by name, and at a `*` only if nothing else keeps an output
    EARLY = auto()  # also at the first `*`


class Style(Enum):
    PLAIN = auto()
    QUALIFIED = auto()  # every renamed reference names its table
    ALIAS_AFTER_TAG = auto()  # `as old` after the tag, for a template's string that is used in other places too


class Renaming:
    def __init__(self, draft: Draft, bridges: Bridges, style: Style) -> None:
        self._draft = draft
        self._notes = draft.branch.notes
        self._style = style
        self._bridges: set[int] = set()  # ids of nodes, since sqlglot compares nodes by their content
        self._stars: list[Splice] = []
        if bridges is not Bridges.NONE:
            self._place_bridges(bridges)
        self._split_usings = [using for using in self._notes.usings if self._must_split(using)]

    def splices(self) -> list[Splice]:
        split = {id(name) for using in self._split_usings for name, _, _ in using.pairs}
        references = [reference for reference in self._notes.references if id(reference.name) not in split]
        edits = [splice for reference in references for splice in self._reference(reference)]
        joins = [splice for using in self._split_usings for splice in self._draft.as_on(using, self._qualified)]
        return [*edits, *self._stars, *joins]

    def _new_name(self, field: Field) -> str | None:
        """What the column is called at this point after the patch, if that is the new name."""
        if any(id(step) in self._bridges for step in field.trail):
            return None
        return self._draft.baseline.new_name(field.origin)

    def _lags(self, field: Field) -> bool:
        """Whether the column is still called by its old name here, although the patch gives it the new one."""
        new = self._new_name(field)
        if new is None or field.origin is None:
            return False
        stored = self._draft.baseline.diffs[field.origin.table].stored(new, self._draft.dialect)
        return field.name != stored and not (field.any_case and field.name.lower() == new.lower())

    def _place_bridges(self, bridges: Bridges) -> None:
        for select, by_projection in self._notes.selects:
            for node, entries in zip(select.expressions, by_projection, strict=True):
                name = last_name(node)
                is_lagging = name and isinstance(entries[0], Field) and self._lags(entries[0])
                if name and is_lagging and names_matter(select) and self._draft.inner_span(name):
                    self._bridges.add(id(node))
        is_test = self._draft.baseline.model.rules.counts_rows_only
        outputs = [field for each in self._draft.branch.own_statements for field in each.result.fields if not is_test]
        for expansion in self._notes.expansions:
            is_needed = any(self._lags(f) and any(step is expansion.node for step in f.trail) for f in outputs)
            if is_needed or bridges is Bridges.EARLY:
                self._bridge_star(expansion)

    def _bridge_star(self, expansion: Expansion) -> None:
        lagging = [match for match in expansion.columns if match and self._lags(match.field)]
        if lagging and (splices := bridged_star(self._draft, expansion, lagging)):
            self._bridges.add(id(expansion.node))
            self._stars += splices

    def _reference(self, reference: Reference) -> Iterator[Splice]:
        name, (source, field), scope, _ = reference
        extent = self._draft.extent(name)
        if extent is None:
            return
        is_renamed = self._lags(field._replace(name=self._draft.dialect.fold(name.name, name.quoted)))
        becomes = (self._new_name(field) or "") if is_renamed else name.name
        if source and source.qualifier and scope and self._is_contested(reference, scope, becomes, is_renamed):
            yield from put(self._draft.source.before(extent[0]), f"{source.qualifier}.")
        if is_renamed:
            span = self._draft.inner_span(name)
            like = self._draft.source.texts[span.path][span.start : span.end] if span and span.quote else name.name
            new = self._draft.new_spelling(field, like, self._draft.quote_of(name))
            yield from put(span, new)
            yield from self._alias(name, extent[1], new)

    def _alias(self, name: exp.Identifier, end: int, new: str) -> list[Splice]:
        """Adds `as old` at a bridge, or takes away an alias that now repeats the name."""
        draft, node = self._draft, name.parent
        if node is None or last_name(node) is not name:
            return []
        if draft.dialect.names_casts_by_column and is_cast_projection(node):
            return put(draft.source.after(draft.end_of_item(end)), draft.alias(name))
        while isinstance(node.parent, exp.Paren):
            node = node.parent
            end = draft.tokens[draft.token_at(end)].end + 1
        if id(node) in self._bridges or (isinstance(node.parent, exp.Struct) and draft.dialect.struct_takes_aliases):
            after_tag = draft.source.after_tag(end) if self._style is Style.ALIAS_AFTER_TAG else None
            return put(after_tag or draft.source.after(end), draft.alias(name))
        bare = draft.dialect.unquoted(new)
        return self._collapsed(node.parent, end, draft.dialect.fold(bare, name.quoted or bare != new))

    def _collapsed(self, aliased: exp.Expr | None, end: int, new: str) -> list[Splice]:
        draft = self._draft
        alias = aliased.args["alias"] if isinstance(aliased, exp.Alias) else None
        extent = draft.extent(alias) if alias else None
        if not aliased or not alias or not extent or draft.dialect.fold(alias.name, alias.quoted) != new:
            return []
        # `* rename (x as x)` stays, as a bare `*` would look as if it had never been repaired.
        if not isinstance(aliased.parent, exp.Select):
            return []
        if extent[1] < end:  # T-SQL's `alias = value`
            value = draft.tokens[draft.token_at(extent[1]) + 1]
            return put(draft.source.span(extent[0], value.start), "") if self._is_code(extent[0], end) else []
        return draft.erased(end, extent[1]) if self._is_code(end, extent[1]) else []

    def _is_code(self, start: int, end: int) -> bool:
        return not any(comment in self._draft.sql[start:end] for comment in ("--", "/*", "#"))

    def _is_contested(self, reference: Reference, scope: Scope, name: str, is_renamed: bool) -> bool:
        """Whether the bare name would mean another column too."""
        own, lower = reference.match.source, name.lower()
        if is_renamed and self._style is Style.QUALIFIED:
            return True
        for outer in scope.outwards():
            others = [column for column in outer.columns if column.source is not own]
            fields = [column.entry for column in others if isinstance(column.entry, Field)]
            if any((self._new_name(field) or "").lower() == lower and self._lags(field) for field in fields):
                return True
            if is_renamed and (possible(others, name) or any(not self._lags(m.field) for m in known(others, name))):
                return True
        for using in self._split_usings:  # ON, unlike USING, leaves the columns of both sides in sight
            for _, left, right in using.pairs:
                if own in (left.source, right.source) and self._name_after(left) == self._name_after(right) == lower:
                    return True
        added = (column.name.lower() for diff in self._draft.baseline.diffs.values() for column in diff.added)
        return lower in added and not reference.match.field.is_added

    def _name_after(self, match: Match) -> str:
        return (self._new_name(match.field) or match.field.name).lower()

    def _must_split(self, using: Using) -> bool:
        """Whether USING has to become ON, as its two columns will have different names."""
        return bool(using.join.args.get("using")) and any(
            self._name_after(left) != self._name_after(right) for _, left, right in using.pairs
        )

    def _qualified(self, match: Match, name: exp.Identifier) -> str:
        column = self._draft.written(name)
        if self._new_name(match.field):
            new = self._draft.new_spelling(match.field, name.name, self._draft.quote_of(name))
            column = column[0] + new + column[-1] if name.quoted else new
        return f"{match.source.qualifier}.{column}" if match.source else column


def is_cast_projection(column: exp.Expr) -> bool:
    node, is_cast = column, False
    while isinstance(node.parent, exp.Paren | exp.Cast):
        node = node.parent
        is_cast = is_cast or isinstance(node, exp.Cast)
    return is_cast and isinstance(node.parent, exp.Select) and names_matter(node.parent)


def names_matter(select: exp.Expr) -> bool:
    """Whether anything sees the names of a SELECT's outputs.

    Nothing does in a subquery that is a value, on the right of a UNION, or under a list of column names.
    """
    if isinstance(select, exp.Returning) or select.args.get("for_"):
        return True
    node = select
    while isinstance(node.parent, exp.Subquery | exp.SetOperation) and not node.parent.args.get("alias"):
        if isinstance(node.parent, exp.SetOperation) and node.arg_key == "expression":
            return bool(node.parent.args.get("by_name"))
        node = node.parent
    holder = node.parent
    if isinstance(holder, exp.CTE | exp.Subquery):
        is_value = isinstance(holder.parent, exp.Select)
        return not is_value and len(holder.alias_column_names) < len(select.expressions)
    if isinstance(holder, exp.Insert):
        return bool(holder.args.get("by_name"))
    if isinstance(holder, exp.Create):
        return not isinstance(holder.this, exp.Schema)
    is_table = holder is None or isinstance(holder, exp.From | exp.Join | exp.Lateral | exp.Pivot)
    return is_table or shows_names(select)
