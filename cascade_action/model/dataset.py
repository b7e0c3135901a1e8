"""What the catalog says of a dataset now."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cascade_action.model.schema import Schema
from cascade_action.model.urns import DBT, platform_of


@dataclass(frozen=True)
class ViewFacts:
    """What a dataset that may be a view is built on."""

    upstreams: tuple[str, ...] = ()  # URNs
    names: tuple[str, ...] = ()  # folded, of every column that it shows signs of using; empty if it may use any
    is_certain: bool = False  # the catalog calls it a view


@dataclass(frozen=True)
class DatasetFacts:
    urn: str
    schema: Schema | None = None  # its own, not a sibling's; None if the catalog has none that can be read
    removed: bool = False
    siblings: tuple[str, ...] = ()
    in_place: bool = True  # whether it is altered rather than rebuilt, so that column order is evidence
    origins: Mapping[str, frozenset[str]] = field(default_factory=dict)  # column to upstream column URNs
    sibling_schemas: Mapping[str, Schema] = field(default_factory=dict)  # of those that are not removed and have one
    platform: str = ""  # of the warehouse, also for a dbt node
    upstreams: tuple[str, ...] = field(default=(), kw_only=True)  # by table lineage
    view: ViewFacts | None = None  # of a dataset that is removed or unknown, unless the catalog calls it no view

    @property
    def warehouse_sibling(self) -> str | None:
        """For a dbt node, the URN of the table whose schema is the authority."""
        tables = (urn for urn in self.sibling_schemas if platform_of(urn) != DBT)
        return next(tables, None) if platform_of(self.urn) == DBT else None
