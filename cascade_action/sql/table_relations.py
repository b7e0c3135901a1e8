"""A table's columns as the binder takes them: before a change, after it, or with some of its renames."""

import re
from collections.abc import Collection, Mapping

from cascade_action.model.change import Overlap
from cascade_action.sql.binding.derivations import Derivation
from cascade_action.sql.binding.values import Cell, Entry, Field, Member, Origin, Relation, Rest, Value, meaning
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.dotted_names import DottedNames
from cascade_action.sql.schema_diff import SchemaDiff, Shape

_NESTED = re.compile(r"struct|record|row|tuple|map|json|variant|object|super", re.IGNORECASE)


def added_mark(name: str) -> str:
    """How an added column is listed among the renames that a model has adopted."""
    return "+" + name.lower()


def relation_of(identity: str, shape: Shape, dialect: Dialect) -> Relation:
    """The relation of a table that does not change."""
    return side_of(SchemaDiff(identity, (), shape), dialect, (), is_lenient=False)


def side_of(diff: SchemaDiff, dialect: Dialect, renamed: Collection[str] | None, is_lenient: bool) -> Relation:
    """The table with some renames applied, or with the whole change if `renamed` is None.

    A lenient table also answers to a renamed column's other name, where nothing else does.
    """
    names = [column.name for column in diff.before.names.top_level]
    entries: list[Entry] = []
    absent, with_fields = set(), _with_fields(diff.before) if diff.columns else ()
    for name in names:
        lower = name.lower()
        is_new = lower in diff.renames and (renamed is None or lower in renamed)
        now, other = (diff.renames[lower], name) if is_new else (name, diff.renames.get(lower, ""))
        absent |= {lower, other.lower()}
        if lower in diff.drops and (renamed is None or (renamed and diff.reuses_names)):
            continue
        if is_new and name in diff.duplicate_columns.values():
            continue
        origin = Origin(diff.key, lower) if lower in diff.columns else None
        own = frozenset([origin] if origin else [])
        held = meaning(diff.key, diff.duplicate_columns.get(lower, name))
        value = Value(held, own, own, _members(diff, lower, renamed, is_lenient))
        field = _field(now, value, dialect, diff)._replace(origin=origin, fallback=other.lower() * is_lenient)
        entries.append(field._replace(has_fields=True) if origin and lower in with_fields else field)
    for name in _added_at_top_level(diff):
        if renamed is None or added_mark(name) in renamed:
            entries.append(_field(name, Value(meaning("added", name)), dialect, diff)._replace(is_added=True))
    if diff.before.has_more:
        absent |= {column.name.lower() for column in diff.added}
        entries.append(Rest(meaning(diff.key), frozenset(absent)))
    if derivations := diff.derivations(dialect):
        entries = _with_derivations(entries, diff, derivations, is_after=renamed is None)
    return Relation(meaning(diff.key), tuple(entries), derivations=tuple(derivations.values()))


def _with_fields(shape: Shape) -> set[str]:
    """The columns that are structs or documents, in lower case."""
    nested = (column.name for column in shape.columns if "." in column.name or _NESTED.match(column.type))
    return {name.lower().partition(".")[0] for name in nested}


def _with_derivations(
    entries: list[Entry], diff: SchemaDiff, derivations: Mapping[str, Derivation], is_after: bool
) -> list[Entry]:
    """Before the change, an old column holds what its expression gives. After it, what a loader has left does not."""

    def present_name(field: Field) -> str:
        is_renamed = field.origin and field.origin.column not in derivations and field.origin.column in diff.renames
        return (diff.renames[field.origin.column] if field.origin and is_renamed else field.name).lower()

    held = {present_name(entry): entry.value.meaning for entry in entries if isinstance(entry, Field)}
    held = {column.name.lower(): meaning("added", column.name) for column in diff.added} | held
    operands = frozenset().union(*(each.columns for each in derivations.values()))

    def marked(field: Field) -> Field:
        derivation = derivations.get(field.origin.column) if field.origin else None
        if derivation and derivation.overlap is Overlap.ENDS:
            return field._replace(value=field.value._replace(cell=Cell(diff.key, field.name.lower())))
        name = present_name(field)
        value = field.value._replace(cell=Cell(diff.key, name)) if derivation or name in operands else field.value
        if derivation and not is_after:
            cell = Cell(diff.key, name, is_constant=not derivation.columns)
            value = value._replace(meaning=held.get(derivation.copied, derivation.value.meaning), cell=cell)
        return field._replace(value=value, is_rebuilt=bool(derivation and not derivation.overlap))

    return [marked(entry) if isinstance(entry, Field) else entry for entry in entries]


def _added_at_top_level(diff: SchemaDiff) -> list[str]:
    after = DottedNames(diff.columns_after() if diff.added else ())
    return [column.name for column in diff.added if not after.parent(column.name)]


def _field(name: str, value: Value, dialect: Dialect, diff: SchemaDiff) -> Field:
    stored = diff.stored(name, dialect)
    spelling = dialect.quoted(stored if dialect.quotes_keep_case else name) if dialect.needs_quotes(stored) else name
    any_case = dialect.folds_to_upper and name.islower() and not diff.shows_true_case
    return Field(stored, value, spelling, any_case=any_case, placed=not diff.before.has_more)


def _members(diff: SchemaDiff, struct: str, renamed: Collection[str] | None, is_lenient: bool) -> tuple[Member, ...]:
    prefix = struct + "."
    fields = (name for name in diff.columns if name.startswith(prefix) and struct in diff.before.names.path(name))
    inner = sorted({name.removeprefix(prefix).partition(".")[0] for name in fields})
    present, missing = [], []
    for name in inner:
        path = prefix + name
        origin = Origin(diff.key, path) if path in diff.columns else None
        member = Member(name, name, origin, _members(diff, path, renamed, is_lenient))
        new = diff.renames.get(path, "").lower()
        now, other = (new, name) if new and (renamed is None or path in renamed) else (name, new)
        present.append(Member(name, "") if renamed is None and path in diff.drops else member._replace(name=now))
        if other:
            missing.append(member._replace(name=other, is_fallback=True) if is_lenient else Member(other, ""))
    return (*sorted(present, key=lambda member: not member.identity), *missing)
