"""What is known about a table beyond its column lists."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

Origins = Mapping[str, frozenset[str]]  # a column's name to the URNs of the upstream columns it is made from


@dataclass(frozen=True)
class Hints:
    in_place: bool = True  # false for views, dbt models and other rebuilt tables, where order misleads
    declared: Mapping[str, str] = field(default_factory=dict)  # old name to new name, from the config or a plan
    answers: Mapping[str, str | None] = field(default_factory=dict)  # a person's; None says that it was dropped
    origins_before: Origins = field(default_factory=dict)
    origins_after: Origins = field(default_factory=dict)
    added_earlier: Collection[str] = ()  # by a recent event, so they may replace columns that are dropped now
