"""What Cascade needs from a catalog. Aspects are plain Pegasus JSON, as GMS sends them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from cascade_action.model.schema import Json

Aspects = dict[str, Json]  # by aspect name; shared with the catalog, so never changed in place

ABSENT = "-1"  # the version of an aspect that does not exist
USAGE = "datasetUsageStatistics"  # a time series, and so far slower to read than other aspects


class Edge(NamedTuple):
    source: str  # the entity whose aspect holds the edge, such as the downstream dataset
    relationship: str
    destination: str


@dataclass(frozen=True)
class Versioned:
    value: Json | None
    version: str


@dataclass(frozen=True)
class Upsert:
    urn: str
    aspect_name: str
    value: Json
    if_version: str | None = None


@dataclass(frozen=True)
class Amend:
    """A JSON patch, which keeps what others wrote."""

    urn: str
    aspect_name: str
    operations: Sequence[dict[str, Any]]
    if_version: str | None = None


Write = Upsert | Amend


class Catalog(Protocol):
    """Every method raises `Unavailable` or `Refused` rather than answer in part. Each batches and pages itself.

    Several threads may call it at once.
    """

    def aspects(self, urns: Collection[str], names: Collection[str]) -> dict[str, Aspects]:
        """The current aspects of entities of any types. An entity with none of them is left out."""

    def versioned(self, urns: Collection[str], name: str) -> dict[str, Versioned]:
        """One aspect of each entity, for a conditional write."""

    def series(self, urn: str, name: str, limit: int) -> list[Json]:
        """The last values of a time series, the newest first. A metadata file keeps only one."""

    def incoming(self, urns: Collection[str], relationships: Collection[str]) -> list[Edge]:
        """The edges that end at these entities. The index behind this lags, and lists removed entities."""

    def find_datasets(self, name: str) -> list[str]:
        """The URNs of datasets, not removed, whose dotted name ends with these parts in any letter case.

        An empty name lists them all. Names are indexed in memory, so on a large server the answer may be minutes old.
        """

    def list_entities(self, kind: str) -> list[str]:
        """The URNs of all entities of a type, not removed."""

    def write(self, writes: Sequence[Write]) -> None:
        """Raises `Conflict` when an `if_version` does not hold. After any error, some writes may have been made."""
