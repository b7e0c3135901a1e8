"""How much of an asset a change affects, and the evidence for one step of the way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cascade_action.model.change import Change, Kind, move_among
from cascade_action.model.field_paths import plain_name
from cascade_action.model.impact import Basis, Grade
from cascade_action.report.words import series
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

_STRENGTH = {basis: rank for rank, basis in enumerate(reversed(Basis))}


@dataclass(frozen=True)
class AffectedPart:
    """The part of an asset that a change affects: some columns, all of its rows, or both."""

    columns: frozenset[str] = frozenset()  # folded
    whole: Grade | None = None  # how surely all of its rows are affected

    @classmethod
    def of(cls, changes: Sequence[Change]) -> "AffectedPart":
        """The affected part of the changed table itself."""
        if any(change.kind is Kind.DROP_TABLE for change in changes):
            return cls(whole=Grade.CONFIRMED)
        names = [change.column.casefold() for change in changes if change.breaking and change.column]
        columns = frozenset((*names, *map(plain_name, names)))  # lineage may not tell a topic's key from its value
        return cls(columns, Grade.CONFIRMED if move_among(changes) else None)

    def __bool__(self) -> bool:
        return bool(self.columns or self.whole)

    def __or__(self, other: "AffectedPart") -> "AffectedPart":
        whole = Grade.CONFIRMED if Grade.CONFIRMED in (self.whole, other.whole) else self.whole or other.whole
        return AffectedPart(self.columns | other.columns, whole)

    def among(self, columns: Iterable[str]) -> frozenset[str]:
        """The affected columns among these. A struct matches its fields, and a field its struct."""
        read = {column.casefold() for column in columns}
        around = {struct for column in read for struct in _structs_of(column)}
        within = (field for column in read for field in self._fields_by_struct.get(column, ()))
        return self.columns.intersection(read | around).union(within)

    @cached_property
    def _fields_by_struct(self) -> dict[str, list[str]]:
        return grouped((struct, column) for column in self.columns for struct in _structs_of(column))


@dataclass(frozen=True)
class Hit:
    """Why a change reaches an asset through one of its parents."""

    grade: Grade
    basis: Basis
    reason: str
    affected: AffectedPart = AffectedPart()  # what the asset passes on
    reads: frozenset[str] | None = None  # the parent's affected columns that it takes; None if not known

    @property
    def strength(self) -> tuple[bool, int]:
        return self.grade is Grade.CONFIRMED, _STRENGTH[self.basis]

    @property
    def is_inconclusive(self) -> bool:
        return self.basis is Basis.NOT_RULED_OUT


def by_table(reason: str) -> Hit:
    """A hit that is known only for the table, so that any of the consumer's columns may be affected."""
    return Hit(Grade.POSSIBLE, Basis.TABLE_LINEAGE, reason, AffectedPart(whole=Grade.POSSIBLE))


def not_ruled_out(reason: str) -> Hit:
    """A hit that is listed for a person to check, and is too weak to affect anything downstream."""
    return Hit(Grade.POSSIBLE, Basis.NOT_RULED_OUT, reason, reads=frozenset())


def listed(names: Iterable[str]) -> str:
    return series(sorted(names))


def _structs_of(column: str) -> list[str]:
    """`a` and `a.b` for `a.b.c`."""
    parts = column.split(".")
    return [".".join(parts[:length]) for length in range(1, len(parts))]
