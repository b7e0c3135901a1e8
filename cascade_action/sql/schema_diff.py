"""One table's change, in the form that the engine works with."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

from cascade_action.model.change import Change, Kind, Overlap, TableChange
from cascade_action.model.schema import Column, Schema
from cascade_action.sql.binding.derivations import Derivation, derivation_of
from cascade_action.sql.dialects import DEFAULT_DIALECT, DIALECTS, Dialect
from cascade_action.sql.dotted_names import DottedNames
from cascade_action.sql.names import Name, Table
from cascade_action.sql.text import looks_repaired
from cascade_action.util.lazy import cached_property


@dataclass(frozen=True)
class Shape:
    """What is known of a table's columns."""

    columns: Schema = ()
    is_listed: bool = False  # these are its columns in a default build, in order
    has_more: bool = True  # it has, or in some builds has, others
    flat: frozenset[str] = frozenset()  # names with a dot that a query is known to give to one column

    @cached_property
    def names(self) -> DottedNames:
        return DottedNames(self.columns, self.flat)

    @property
    def exact_columns(self) -> Schema | None:
        """None unless it has just these columns in every build."""
        return self.columns if self.is_listed and not self.has_more else None


def listed(columns: Schema | None) -> Shape:
    """The shape of a table with just these columns; an unknown one if there are none."""
    return Shape(columns, is_listed=True, has_more=False) if columns else Shape()


@dataclass(frozen=True)
class SchemaDiff:
    """The changes to one table, with its columns before them."""

    table: str  # as the caller named it
    changes: tuple[Change, ...]
    before: Shape
    added: Schema = ()
    causes: tuple[str, ...] = ()
    built: Table | None = None  # set when the table is a model's, and changes because its input did
    is_adopted: bool = False  # that model already gave the new names; only readers that lag behind need an edit
    watched: tuple[str, ...] = ()  # further columns whose uses are wanted
    shows_true_case: bool = False  # the catalog has not put Snowflake's names in lower case
    platform: str = ""
    ids: frozenset[str] = frozenset()  # of the table, as in `Table`
    assumed_fields: frozenset[str] = frozenset()  # dotted names that no list of columns shows to be a struct's fields

    @property
    def key(self) -> str:
        return self.built.key if self.built else self.table

    @cached_property
    def name(self) -> Name:
        return Name.of(self.table)

    @cached_property
    def renames(self) -> dict[str, str]:
        """From the old dotted name, in lower case, to the new name of that column or field alone."""
        return {old: self._new_leaf(old, new) for old, new in self._renames_in_full.items()}

    @cached_property
    def moved(self) -> dict[str, str]:
        """The renames that lead into or out of a struct, each with the whole new name."""
        after = DottedNames(self.columns_after(), self.before.flat)
        return {
            old: new for old, new in self._renames_in_full.items() if not self._stays_in_struct(old, new.lower(), after)
        }

    @cached_property
    def _renames_in_full(self) -> dict[str, str]:
        certain = [change for change in self.changes if change.kind is Kind.RENAME and change.certain]
        return {each.column.lower(): each.to or "" for each in certain if each.overlap is not Overlap.BEGINS}

    @cached_property
    def overlapping(self) -> dict[str, str]:
        """As `renames`, for the columns that a loader leaves in place and no longer fills."""
        begun = (each for each in self.changes if each.overlap is Overlap.BEGINS and each.certain)
        return {each.column.lower(): each.to or "" for each in begun}

    @cached_property
    def ended(self) -> dict[str, str]:
        """Those of `renames` that a loader began earlier, and whose old columns have now gone."""
        names = {each.column.lower() for each in self.changes if each.overlap is Overlap.ENDS}
        return {old: new for old, new in self.renames.items() if old in names}

    def without_ended_overlaps(self) -> "SchemaDiff":
        """The diff as if each rename in `ended` had been made in place, and the table had never had both columns."""
        if not self.ended:
            return self
        successors = {new.lower() for new in self.ended.values()}
        columns = tuple(column for column in self.before.columns if column.name.lower() not in successors)
        changes = tuple(replace(c, overlap=None) if c.overlap is Overlap.ENDS else c for c in self.changes)
        return replace(self, changes=changes, before=replace(self.before, columns=columns))

    def is_followed_in(self, text: str, old: str) -> bool:
        """Whether text that cannot be bound looks repaired for one of `successors`."""
        overlap = Overlap.BEGINS if old in self.overlapping else Overlap.ENDS if old in self.ended else None
        return looks_repaired(text, self.leaf(old), self.successors[old], overlap)

    @cached_property
    def successors(self) -> dict[str, str]:
        """`renames` and `overlapping` together."""
        return self.renames | {old: self._new_leaf(old, new) for old, new in self.overlapping.items()}

    @cached_property
    def expressions(self) -> dict[str, str]:
        """Those of `drops` that can be rebuilt, each with the SQL for it."""
        return {each.column.lower(): each.expression for each in self.changes if each.expression and each.certain}

    @cached_property
    def old_names(self) -> frozenset[str]:
        """The columns that can no longer be read as they were."""
        return self.drops.union(self.successors)

    def derivations(self, dialect: Dialect) -> dict[str, Derivation]:
        """How each old column is rebuilt, by its name. Fields of structs and unreadable expressions are left out."""
        given = (each for each in self.changes if each.certain and (each.overlap or each.expression))
        found = (derivation_of(self.key, each, dialect) for each in given if not self.is_field(each.column))
        return {each.origin.column: each for each in found if each}

    def _new_leaf(self, old: str, new: str) -> str:
        return new.rpartition(".")[2] if self.is_field(old) else new

    def _stays_in_struct(self, old: str, new: str, after: DottedNames) -> bool:
        parent = self.before.names.parent(old)
        if not parent:
            return not after.parent(new)
        return new.rpartition(".")[0] in (parent, self.new_path(parent).lower())

    def is_field(self, column: str) -> bool:
        """Whether a dotted name is a struct's field, and not one column."""
        return bool(self.before.names.parent(column))

    def leaf(self, column: str) -> str:
        """What SQL calls a column or a field before the change."""
        return self.before.names.leaf(column)

    @cached_property
    def drops(self) -> frozenset[str]:
        return frozenset(each.column.lower() for each in self.changes if each.kind is Kind.DROP and each.certain)

    @cached_property
    def retypes(self) -> dict[str, Change]:
        return {change.column.lower(): change for change in self.changes if change.kind is Kind.RETYPE}

    @property
    def is_breaking(self) -> bool:
        return not self.is_adopted and any(change.breaking and change.certain for change in self.changes)

    @property
    def is_table_dropped(self) -> bool:
        """Whether no table has the old name any more: it was dropped or moved."""
        return any(change.kind in (Kind.DROP_TABLE, Kind.MOVE_TABLE) for change in self.changes)

    @cached_property
    def columns(self) -> dict[str, str]:
        """The columns whose uses matter: from the name in lower case to the name as given."""
        named = [change.column for change in self.changes if change.column and change.kind is not Kind.ADD]
        return {name.lower(): name for name in (*named, *self.watched)}

    @cached_property
    def words(self) -> frozenset[str]:
        """The old, new and added names in lower case. Text without any of them, and without a star, is not affected."""
        names = (*self.columns, *self.successors.values(), *(column.name for column in self.added))
        return frozenset(part for name in names for part in name.lower().split("."))

    @cached_property
    def reuses_names(self) -> bool:
        """Whether a new name was another column's, as in a swap. SQL then cannot show which side it was written for."""
        old = {*self.renames, *self.drops}
        return any(self.new_path(name).lower() in old - {name} for name in self.renames)

    @property
    def note(self) -> str:
        """The comment that says which side of a swap a file is written for."""
        renames = ", ".join(f"{old} to {new}" for old, new in self.renames.items())
        return " ".join(f"{self.note_start} {renames}.".replace("{", "").split())

    @property
    def note_start(self) -> str:
        return f"Written for {self.name.table} after it renamed"

    @cached_property
    def duplicate_columns(self) -> dict[str, str]:
        """From each new name that stood beside its old one for a while, to the old one. Both hold the same values."""
        present = {column.name.lower(): column.name for column in self.before.columns}
        unchanged = present.keys() - {*self.renames, *self.drops}
        return {new: present.get(old, old) for old in self.renames if (new := self.new_path(old).lower()) in unchanged}

    def with_changed_columns(self) -> "SchemaDiff":
        """The diff with each changed column in `before`, whatever the catalog says.

        If the columns are not listed, `a.b` is taken for a field of `a`.
        """
        present = {column.name.lower() for column in self.before.columns}
        missing = [name for lower, name in self.columns.items() if lower not in present]
        unplaced = [name for name in missing if "." in name and not self.is_field(name)]
        assumed = [] if self.before.is_listed else unplaced
        structs = [name.partition(".")[0] for name in assumed]
        wanted = {name.lower(): Column(name) for name in (*structs, *missing) if name.lower() not in present}
        before = replace(self.before, columns=(*self.before.columns, *wanted.values()))
        return replace(self, before=before, assumed_fields=frozenset(map(str.lower, assumed)))

    def stored(self, name: str, dialect: Dialect) -> str:
        return dialect.fold(name, quoted=True) if self.shows_true_case else dialect.stored(name)

    def new_path(self, column: str) -> str:
        return ".".join(self.renames.get(step.lower(), self.leaf(step)) for step in self.before.names.path(column))

    def columns_after(self) -> Schema:
        gone = {*self.drops, *map(str.lower, self.duplicate_columns.values())}
        kept = [c for c in self.before.columns if c.name.lower() not in gone]
        return (*(replace(column, name=self.new_path(column.name)) for column in kept), *self.added)


class _Caused(Protocol):
    @property
    def causes(self) -> tuple[str, ...]: ...


def causes_of(things: Iterable[_Caused]) -> tuple[str, ...]:
    """The causes of several diffs, repairs or readings: each once, in order."""
    return tuple(dict.fromkeys(cause for thing in things for cause in thing.causes))


def diff_of(change: TableChange, in_catalog: Shape, dialect: Dialect = DIALECTS[DEFAULT_DIALECT]) -> SchemaDiff:
    """The diff for a caller's change. `in_catalog` may show the table before the change or after it."""
    changes = change.changes
    seen = listed(change.before or change.after) if change.before or change.after else in_catalog
    seen = replace(
        seen, flat=seen.flat.union(name for each in changes if each.flat for name in (each.column, each.to or ""))
    )
    is_after = not change.before and (bool(change.after) or _looks_changed(seen.columns, changes))
    changes = tuple(_in_catalog_case(each, seen.columns, is_after) for each in changes)
    added = [each.column for each in changes if each.kind is Kind.ADD]
    diff = SchemaDiff(change.table, changes, seen, tuple(map(Column, added)), change.causes)
    diff = replace(diff, platform=change.platform, ids=frozenset(change.ids))
    diff = replace(diff, shows_true_case=any(column.name.isupper() for column in change.before or ()))
    gone = {name.lower() for name in added} - {*diff.renames, *diff.drops}
    columns = [column for column in seen.columns if column.name.lower() not in gone]
    if is_after:
        columns = _undone(columns, diff)
    diff = _without_implied(replace(diff, before=replace(seen, columns=tuple(columns))).with_changed_columns())
    if any(each.certain and (each.overlap or each.expression) for each in changes):
        return _with_operands(diff, (*seen.columns, *in_catalog.columns, *(change.after or ())), dialect)
    return diff


def _with_operands(diff: SchemaDiff, typed: Schema, dialect: Dialect) -> SchemaDiff:
    """With the columns from which old ones are rebuilt. A loader's new one counts as added, whenever it came."""
    known = {column.name.lower(): column for column in typed}
    before = {column.name.lower(): column for column in diff.before.columns}
    added = {column.name.lower(): column for column in diff.added}
    for each in (each for each in diff.changes if each.certain and each.overlap and each.to):
        new = known.get((each.to or "").lower(), Column(each.to or ""))
        if each.overlap is Overlap.ENDS:
            before.setdefault(new.name.lower(), new)
        else:
            added[new.name.lower()] = before.pop(new.name.lower(), new)
    present = {*before, *added, *map(str.lower, diff.renames.values())}
    for derivation in diff.derivations(dialect).values():
        for name in sorted(derivation.columns - present):
            (added if diff.before.is_listed else before)[name] = known.get(name, Column(name))
    added = {name: known.get(name, column) for name, column in added.items()}
    return replace(diff, before=replace(diff.before, columns=tuple(before.values())), added=tuple(added.values()))


def watching(table: str, columns: Collection[str], shape: Shape) -> SchemaDiff:
    """A diff that changes nothing, to learn how these columns are used. No columns means every column."""
    names = tuple(columns) or tuple(column.name for column in shape.names.top_level)
    return SchemaDiff(table, (), shape, watched=names).with_changed_columns()


def _without_implied(diff: SchemaDiff) -> SchemaDiff:
    """The diff without the renames that follow from their struct's, such as `a.x` to `b.x` beside `a` to `b`."""

    def is_implied(change: Change) -> bool:
        old = change.column.lower()
        return diff.renames.get(old) == diff.leaf(change.column) and old not in diff.moved

    return replace(diff, changes=tuple(c for c in diff.changes if c.kind is not Kind.RENAME or not is_implied(c)))


def _looks_changed(columns: Schema, changes: Iterable[Change]) -> bool:
    names = {column.name.lower() for column in columns}
    exact = {column.name for column in columns}
    return any(
        change.column.lower() not in names or (change.column not in exact and change.to in exact)
        for change in changes
        if change.kind in (Kind.RENAME, Kind.DROP) and change.overlap is not Overlap.BEGINS and names
    )


def _in_catalog_case(change: Change, columns: Schema, is_after: bool) -> Change:
    """The rename in the letter case of the catalog, as people type names in any."""
    spelled: Mapping[str, str] = {column.name.lower(): column.name for column in columns}
    if change.kind is not Kind.RENAME or not change.to or change.to.lower() == change.column.lower():
        return change
    shown = change.to if is_after else change.column
    actual = spelled.get(shown.lower(), shown)
    if actual == shown or any(column.name == shown for column in columns):
        return change
    recase = str.lower if actual.islower() else str.upper if actual.isupper() else str
    old, new = (recase(change.column), actual) if is_after else (actual, recase(change.to))
    return replace(change, column=old, to=new)


def _undone(columns: list[Column], diff: SchemaDiff) -> list[Column]:
    """The columns as they were before the renames, for a catalog that shows them afterwards."""
    renames = [c for c in diff.changes if c.kind is Kind.RENAME and c.to and c.overlap is not Overlap.BEGINS]
    old_names = {(change.to or "").lower(): change.column for change in renames}
    undone, names = [], DottedNames(tuple(columns))
    for column in columns:
        new = next((name for name in reversed(names.path(column.name.lower())) if name in old_names), "")
        undone.append(replace(column, name=old_names[new] + column.name[len(new) :]) if new else column)
    return undone
