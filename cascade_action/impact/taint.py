"""How much of an asset a change affects, and the evidence for one step of the way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cascade_action.model.change import Change, Kind
from cascade_action.model.impact import Basis, Grade
from cascade_action.report.words import series

_STRENGTH = {basis: rank for rank, basis in enumerate(reversed(Basis))}


@dataclass(frozen=True)
class Taint:
    columns: frozenset[str] = frozenset()  # folded
    whole: Grade | None = None  # how surely all of its rows are affected

    @classmethod
    def of(cls, changes: Sequence[Change]) -> "Taint":
        """Of the changed table itself."""
        if any(change.kind is Kind.DROP_TABLE for change in changes):
            return cls(whole=Grade.CONFIRMED)
        return cls(frozenset(change.column.casefold() for change in changes if change.breaking))

    def __bool__(self) -> bool:
        return bool(self.columns or self.whole)

    def __or__(self, other: "Taint") -> "Taint":
        whole = Grade.CONFIRMED if Grade.CONFIRMED in (self.whole, other.whole) else self.whole or other.whole
        return Taint(self.columns | other.columns, whole)

    def among(self, columns: Iterable[str]) -> frozenset[str]:
        """Those of its columns that these read. A struct and its fields read each other."""
        read = {column.casefold() for column in columns}
        return frozenset(
            ours
            for ours in self.columns
            if ours in read or any(ours.startswith(f"{other}.") or other.startswith(f"{ours}.") for other in read)
        )


@dataclass(frozen=True)
class Hit:
    """Why a change reaches an asset through one of its parents."""

    grade: Grade
    basis: Basis
    reason: str
    taint: Taint = Taint()  # what the asset passes on
    reads: frozenset[str] | None = None  # the parent's affected columns that it takes; None if not known

    @property
    def strength(self) -> tuple[bool, int]:
        return self.grade is Grade.CONFIRMED, _STRENGTH[self.basis]

    @property
    def faint(self) -> bool:
        return self.basis is Basis.NOT_RULED_OUT


def by_table(reason: str) -> Hit:
    """Nothing is known about its columns, so any of them may be affected."""
    return Hit(Grade.POSSIBLE, Basis.TABLE_LINEAGE, reason, Taint(whole=Grade.POSSIBLE))


def not_ruled_out(reason: str) -> Hit:
    """Worth a look, but too little to accuse anything further down."""
    return Hit(Grade.POSSIBLE, Basis.NOT_RULED_OUT, reason, reads=frozenset())


def listed(names: Iterable[str]) -> str:
    return series(sorted(names))
