"""What is known about a table beyond its column lists."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from cascade_action.detect.precedents import Precedents
from cascade_action.model.merges import MergedFate

Origins = Mapping[str, frozenset[str]]  # a column's name to the URNs of the upstream columns it is made from
Samples = Mapping[str, tuple[str, ...]]  # a column's folded name to some of its values

_APPLICATION_DATABASES = frozenset({"postgres", "cockroachdb", "mysql", "mariadb", "mssql", "oracle"})


@dataclass(frozen=True)
class Hints:
    in_place: bool = True  # false for views, dbt models and other rebuilt tables, where order misleads
    declared: Mapping[str, str] = field(default_factory=dict)  # old name to new name, from the config or a plan
    answers: Mapping[str, str | None] = field(default_factory=dict)  # a person's; None says that it was dropped
    merged: Sequence[MergedFate] = field(default=(), kw_only=True)  # they count after answers and declarations
    origins_before: Origins = field(default_factory=dict)
    origins_after: Origins = field(default_factory=dict)
    added_earlier: Collection[str] = ()  # by a recent event, so they may replace columns that are dropped now
    platform: str = ""  # DataHub's name for the warehouse
    precedents: Precedents = field(default_factory=Precedents)
    samples_before: Samples = field(default_factory=dict)
    samples_after: Samples = field(default_factory=dict)
    # The evidence of each rename, by its old and new name, that was found certain at an earlier look.
    established: Mapping[tuple[str, str], tuple[str, ...]] = field(default_factory=dict)

    @property
    def keeps_positions(self) -> bool:
        """Whether no `ALTER TABLE` can put a column between others, as MySQL's `AFTER` does."""
        return self.is_migrated and self.platform not in ("mysql", "mariadb")

    @property
    def is_migrated(self) -> bool:
        """Whether a rename is taken to be an `ALTER TABLE`. A warehouse's loader drops the column and adds another."""
        return self.in_place and self.platform in _APPLICATION_DATABASES
