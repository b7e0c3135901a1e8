"""Finds the column that a name means, by the dialect's rules. Where it could be several, the meaning holds them all."""

from collections.abc import Sequence

from sqlglot import exp

from cascade_action.model.patch import Role
from cascade_action.sql.binding.scope import (
    ExpressionSite,
    Match,
    Notes,
    Reference,
    Scope,
    Visible,
    columns_of,
    known,
    possible,
)
from cascade_action.sql.binding.values import Field, Member, Value, meaning, named_contents, reads_of
from cascade_action.sql.dialects import Clause, Dialect, Sight


class Lookup:
    def __init__(self, dialect: Dialect, notes: Notes) -> None:
        self.dialect = dialect
        self.notes = notes

    def fold(self, name: exp.Expr) -> str:
        return self.dialect.fold(name.name, bool(name.args.get("quoted")))

    def spelling(self, name: exp.Expr) -> str:
        return self.dialect.quoted(name.name) if name.args.get("quoted") else name.name

    def column(self, parts: Sequence[exp.Identifier], place: ExpressionSite) -> Field:
        """A dotted name: perhaps a qualifier, then a column, then perhaps the fields of a struct."""
        field, members = self._qualified(parts, place) or (self._unqualified(parts[0], place), parts[1:])
        for name in members:
            field = self.member(field.value, name)
        return field

    def among(self, columns: list[Visible], name: exp.Identifier) -> Match | None:
        """A name that can only mean one of these columns, as in USING or EXCLUDE."""
        folded = self.fold(name)
        certain, guesses = known(columns, folded), possible(columns, folded)
        found = certain or guesses or self._fallbacks(columns, folded)
        if not found:
            self._unbound(name)
            return None
        self._note_rivals(name, certain, guesses)
        has_choice = len({id(column.source) for column in columns}) > 1
        match = self._merged(found)
        self._note(Reference(name, match, None, is_guess=has_choice and bool(guesses) and not certain))
        return match

    def member(self, struct: Value, name: exp.Expr) -> Field:
        key = name.name.lower()
        member = next((member for member in struct.members if member.name == key), None)
        if member is None:
            return Field(self.fold(name), Value(meaning(struct.meaning, key), struct.reads), self.spelling(name))
        if not member.identity:
            return self._unbound(name)
        field = Field(self.fold(name), _member_value(struct, member), self.spelling(name), member.origin)
        if member.is_fallback:
            self.notes.fallbacks |= field.value.carries
        if isinstance(name, exp.Identifier):
            self.notes.references.append(Reference(name, Match(None, field), None))
        return field

    def opened(self, struct: Value) -> list[Field]:
        """The watched fields of a struct as columns, as BigQuery's UNNEST shows them."""
        fallbacks = {member.identity: member.name for member in struct.members if member.is_fallback}
        return [
            Field(m.name, _member_value(struct, m), m.name, m.origin, (), fallbacks.get(m.identity, ""), placed=False)
            for m in struct.members
            if m.identity and not m.is_fallback
        ]

    def row(self, columns: list[Visible], place: ExpressionSite, node: exp.Expr) -> Value:
        """Whole rows as one value, which holds the columns' names too."""
        entries = [column.entry for column in columns]
        self.notes.touch(reads_of(entries), place.at_least(Role.COMPUTES).role, node)
        return Value(meaning("row", named_contents(entries)), reads_of(entries))

    def _qualified(
        self, parts: Sequence[exp.Identifier], place: ExpressionSite
    ) -> tuple[Field, Sequence[exp.Identifier]] | None:
        path = tuple(part.name.lower() for part in parts)
        for depth, scope in enumerate(place.scope.outwards()):
            for length in range(min(len(parts) - 1, 3), 0, -1):
                source = scope.source_named(path[:length])
                first, name = self.fold(parts[0]), parts[length]
                if source is None:
                    continue
                if length > len(source.path) and _is_struct(known(scope.columns_near(first), first), parts[1]):
                    continue
                columns = source.columns_near(folded := self.fold(name))
                namesakes = known(source.columns_near(first), first) if length == 1 else []
                is_lacking = bool(namesakes) and not known(columns, folded)
                if is_lacking and _is_struct(namesakes, name, is_all_known=not possible(columns, folded)):
                    return None
                match = self.among(columns, name)
                return (_at_depth(match, depth).field if match else self._unbound(name)), parts[length + 1 :]
        return None

    def _unqualified(self, name: exp.Identifier, place: ExpressionSite) -> Field:
        folded = self.fold(name)
        found: list[Match] = []
        for depth, scope in enumerate(place.scope.outwards()):
            matches, is_certain = self._in_scope(name, scope, place if depth == 0 else None)
            found += [_at_depth(match, depth) for match in matches]
            if is_certain:
                break
        else:
            for scope in place.scope.outwards() if self.dialect.tables_are_values else ():
                if source := scope.source_named((folded.lower(),)):
                    whole = Field(folded, self.row(columns_of(source), place, name))
                    return self._merged([*found, Match(source, whole)]).field
        for depth, scope in enumerate(place.scope.outwards()):
            found = found or [_at_depth(match, depth) for match in self._fallbacks(scope.columns_near(folded), folded)]
        if not found:
            return self._unbound(name)
        match = self._merged(found)
        self._note(Reference(name, match, place.scope, is_guess=not is_certain))
        return match.field

    def _in_scope(self, name: exp.Identifier, scope: Scope, place: ExpressionSite | None) -> tuple[list[Match], bool]:
        """What the name may be in this scope, and whether it is certainly one of those."""
        folded = self.fold(name)
        near = scope.columns_near(folded)
        columns, guesses = known(near, folded), possible(near, folded)
        if self.dialect.unnest_opens_structs and (elements := [m for m in columns if _is_element(m)]):
            return elements, True  # `unnest(tags) as tags` hides the column
        if self.dialect.qualifies_clashing_columns and len(scope.sources) == 2:
            columns = columns[:1] if len({id(match.source) for match in columns}) > 1 else columns
        has_alias = scope.all_aliases.defines(folded) if scope.all_aliases else folded.lower() in scope.aliases
        sight = self._sight(name, place, columns or guesses) if has_alias else Sight.COLUMN_ONLY
        aliases = [] if sight is Sight.COLUMN_ONLY else self._aliases(name, scope)
        if aliases and sight is Sight.ALIAS_FIRST:
            return aliases, True
        if not columns:
            return guesses + aliases, bool(aliases)
        if len(columns) > 1:
            self.notes.fault(("ambiguous", folded.lower()), f"{name.name} is ambiguous", name)
        self._note_rivals(name, columns, guesses)
        return columns + (aliases if sight is Sight.EITHER else []), True

    def _note_rivals(self, name: exp.Identifier, certain: list[Match], guesses: list[Match]) -> None:
        if certain and any(guess.source is not certain[0].source for guess in guesses):
            reason = f"{name.name} may also be a column of a table that the catalog lacks"
            self.notes.fault(("may be ambiguous", name.name.lower()), reason, name)

    def _aliases(self, name: exp.Identifier, scope: Scope) -> list[Match]:
        later = scope.all_aliases
        alias = later.meant_by(name, len(scope.sources)) if later else scope.aliases[name.name.lower()]
        return [Match(None, alias)] if alias else []

    def _sight(self, name: exp.Identifier, place: ExpressionSite | None, columns: list[Match]) -> Sight:
        """Without a place, the name is in a subquery of the SELECT that has the alias."""
        if place is None:
            return self.dialect.sight.get(Clause.SUBQUERY, Sight.COLUMN_ONLY)
        if Clause.WINDOW in self.dialect.sight and _is_in_window(name):
            return self.dialect.sight[Clause.WINDOW]
        sight = self.dialect.sight.get(place.clause, Sight.COLUMN_ONLY)
        is_grouped = any(match.field.value.meaning in place.scope.grouped for match in columns)
        if sight is Sight.COLUMN_ONLY:
            is_loose = place.clause is Clause.HAVING and not (is_grouped or place.in_aggregate)
            return Sight.EITHER if is_loose and columns else sight
        if place.in_aggregate or (place.clause is Clause.HAVING and is_grouped):
            return self.dialect.sight_in_aggregates
        return sight

    def _fallbacks(self, columns: list[Visible], name: str) -> list[Match]:
        found = [
            Match(source, entry._replace(name=name, fallback=entry.name.lower()))
            for source, entry in columns
            if isinstance(entry, Field) and entry.fallback == name.lower()
        ]
        self.notes.fallbacks.update(match.field.origin for match in found if match.field.origin)
        return found

    def _merged(self, matches: list[Match]) -> Match:
        values = list(dict.fromkeys(match.field.value for match in matches))
        if len(values) == 1:
            return matches[0]
        reads = frozenset().union(*(value.all_reads for value in values))
        value = Value(meaning("one of", [value.whole for value in values]), reads)
        return Match(None, Field(matches[0].field.name, value, any_case=True))

    def _note(self, reference: Reference) -> None:
        field = reference.match.field
        if field.name != self.fold(reference.name) and not field.any_case:
            reason = f"{reference.name.name} is not in the letter case of {field.name}"
            self.notes.fault(("case", field.value.meaning), reason, reference.name)
        self.notes.references.append(reference)

    def _unbound(self, name: exp.Expr) -> Field:
        key = name.name.lower()
        self.notes.fault(("unbound", key), f"no table here has a column {name.name}", name)
        return Field(self.fold(name), Value(meaning("unbound", key)))


def _is_struct(namesakes: list[Match], member: exp.Identifier, is_all_known: bool = True) -> bool:
    """Whether the `address` of `address.city` is one of these columns, where a table or a schema is called that too.

    A catalog may lack a column, so a changed one is taken for a struct only if it is known to be one.
    """
    fields = [match.field for match in namesakes]
    if any(each.name == member.name.lower() for field in fields for each in field.value.members):
        return True
    return is_all_known and any(field.has_fields or not field.value.carries for field in fields)


def _is_element(match: Match) -> bool:
    return match.source is not None and isinstance(match.source.node, exp.Unnest) and match.field.placed


def _is_in_window(name: exp.Expr) -> bool:
    """In what follows OVER, and not among the function's arguments."""
    node = name
    while node.parent and not isinstance(node.parent, exp.Window | exp.Select):
        node = node.parent
    return isinstance(node.parent, exp.Window) and node.arg_key != "this"


def _member_value(struct: Value, member: Member) -> Value:
    own = frozenset([member.origin] if member.origin else [])
    return Value(meaning(struct.meaning, member.identity), struct.reads | own, own, member.members)


def _at_depth(match: Match, depth: int) -> Match:
    if not depth:
        return match
    return Match(match.source, match.field._replace(value=match.field.value.tagged("outer", depth)))
