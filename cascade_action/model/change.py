"""What happened to a table."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from cascade_action.model.impact import LineageReader
from cascade_action.model.schema import Schema


class Kind(StrEnum):
    ADD = "add"
    DROP = "drop"
    RENAME = "rename"
    RETYPE = "retype"
    NULLABILITY = "nullability"
    DROP_TABLE = "drop_table"
    MOVE_TABLE = "move_table"  # renamed, or moved to another schema or database


class Overlap(StrEnum):
    """The two steps of a loader's rename, between which the table has both columns."""

    BEGINS = "begins"  # the new column is there, and the old one is no longer filled: old := coalesce(new, old)
    ENDS = "ends"  # the old column has gone: old := new


class Retyping(StrEnum):
    WIDENING = "widening"
    NARROWING = "narrowing"
    OTHER_FAMILY = "other_family"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Change:
    kind: Kind
    column: str = ""  # the name before the change; the new column for an add; empty for a dropped or moved table
    to: str | None = None  # the new name, the new type, "nullable" / "not null", or what may replace a dropped column
    certain: bool = True  # false for a suggested rename or a drop in doubt, which are questions and never acted on
    was: str | None = None  # the old type of a retype; a moved table's old name, if whoever found the move gave it
    retyping: Retyping | None = None
    evidence: tuple[str, ...] = ()  # in words, for people
    type: str = ""  # of an added or dropped column, where it is known
    # Its name holds a dot and yet is no field of a struct. Not in the repr, from which the ids of previews are made.
    flat: bool = field(default=False, repr=False)
    overlap: Overlap | None = field(default=None, repr=False)  # of a rename that a loader makes
    expression: str = field(default="", repr=False)  # SQL over the present columns, which rebuilds a dropped one
    alternatives: tuple[str, ...] = field(default=(), repr=False)  # other tables that a moved one may have become

    @property
    def breaking(self) -> bool:
        """Whether a reader of the column can fail or give other results."""
        if self.kind is Kind.RETYPE:
            return self.retyping is not Retyping.WIDENING
        return self.kind in (Kind.DROP, Kind.RENAME, Kind.DROP_TABLE, Kind.MOVE_TABLE)

    @property
    def may_need_edits(self) -> bool:
        """A widening breaks nothing, but a `data_type` in YAML has to follow it."""
        return self.breaking or self.kind is Kind.RETYPE


def move_among(changes: Iterable[Change]) -> Change | None:
    """The move of the table, of which one table's changes have at most one."""
    return next((change for change in changes if change.kind is Kind.MOVE_TABLE), None)


@dataclass(frozen=True)
class TableChange:
    """One table's changes, as the repair engine takes them."""

    table: str  # dotted, with as many parts as are known: wh.raw.orders
    changes: tuple[Change, ...]
    before: Schema | None = None  # None when the table's columns are not known
    after: Schema | None = None
    platform: str = ""  # DataHub's name for the warehouse; the dialect, unless the project sets one
    causes: tuple[str, ...] = ()  # opaque labels, copied to everything that this change leads to
    ids: tuple[str, ...] = ()  # of the model that builds it in another repository: `model.core.orders`

    def is_among(self, causes: Collection[str]) -> bool:
        """Whether something with these causes is due to this change. One without causes is the only change."""
        return not self.causes or any(cause in causes for cause in self.causes)


@dataclass(frozen=True, kw_only=True)
class Reversal(TableChange):
    """Undoes the renames of `earlier`. A `select *` that never followed those must not be bridged back to them."""

    earlier: TableChange


@dataclass(frozen=True)
class DatasetChange:
    """One dataset's change, as `analyse` takes it."""

    dataset: str
    change: TableChange  # whose impact is looked for
    parts: tuple[TableChange, ...]  # that the repositories must follow; often just `change`
    parts_by_repo: Mapping[str, tuple[TableChange, ...]] = field(default_factory=dict)  # exceptions to `parts`
    offered: Mapping[str, tuple[TableChange, ...]] = field(default_factory=dict)  # outputs of earlier patches, by repo
    passed_on: Mapping[str, tuple[TableChange, ...]] = field(default_factory=dict)  # as in `RepoStatus`, by repo
    ids: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # likewise
    is_planned: bool = False  # it has not been made, so the repairs of other changes must not build on it
    gaps: tuple[str, ...] = ()  # of its impact, that only the caller knows of
    lineage_readers: tuple[LineageReader, ...] | None = None  # from its impact so far; None has the catalog asked
    # Files, by repository, that were seen to read the table. If one no longer does, it was repaired, whatever lineage
    # says. The analysis that first sees them does not need them, so they make no change differ.
    former_readers: Mapping[str, Collection[str]] = field(default_factory=dict, compare=False)


class Strategy(StrEnum):
    BRIDGE = "bridge"
    PROPAGATE = "propagate"
