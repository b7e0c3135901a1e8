"""Reads the catalog for one walk, in batches and with a cache. What the token may not read becomes a gap."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from cascade_action.catalog.protocol import USAGE, Aspects, Catalog, Edge
from cascade_action.errors import BadToken, Refused
from cascade_action.impact.edges import OUTPUTS
from cascade_action.impact.entity import RUN, TITLES, Entity, is_removed, siblings_in
from cascade_action.model.urns import DBT, entity_type, platform_of, short_name

_ASPECTS = (
    *("status", "ownership", "globalTags", "glossaryTerms", "siblings"),
    *("schemaMetadata", "upstreamLineage", "viewProperties", "datasetProperties"),
    *("inputFields", "assertionInfo", "metricUpstreams", "mlFeatureProperties", "mlPrimaryKeyProperties"),
    *(TITLES | OUTPUTS),
)
_QUERY_COUNTS = {USAGE: "totalSqlQueries", "usageFeatures": "queryCountLast30Days"}
_REFUSALS = 64  # the search for the unreadable few ends here, since a token may be allowed to read nothing


class Reader:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._aspects: dict[str, Aspects] = {}
        self._refusals: list[str] = []
        self._unreadable: list[str] = []
        self._refused_scrolls = 0
        self._failures: dict[str, str] = {}  # by what was tried

    def __len__(self) -> int:
        """How many entities were read, apart from runs."""
        return sum(entity_type(urn) != RUN for urn in self._aspects)

    @property
    def gaps(self) -> list[str]:
        failures = [f"cannot {action}: {reason}" for action, reason in self._failures.items()]
        if not self._unreadable:
            return failures
        others = f" and {len(self._unreadable) - 1} more" if self._unreadable[1:] else ""
        return [f"cannot read {short_name(self._unreadable[0])}{others}: {self._refusals[-1]}", *failures]

    def changed(self, urn: str) -> Entity:
        """The dataset that the walk starts from, removed or not, with what people wrote about its columns."""
        names = (*_ASPECTS, "editableSchemaMetadata")
        self._fetch([urn], names)
        self._fetch(siblings_in(self._aspects[urn]), names)
        return Entity.of(self._with_siblings(urn))

    def entities(self, urns: Collection[str]) -> dict[str, Entity]:
        """The entity of each URN that was not removed."""
        self._fetch(urns, _ASPECTS)
        self._fetch((sibling for urn in urns for sibling in siblings_in(self._aspects[urn])), _ASPECTS)
        return {urn: entity for urn in urns if (entity := self._unless_removed(urn))}

    def incoming(self, urns: Sequence[str], relationships: Collection[str]) -> list[Edge]:
        """The edges that the token may see. One forbidden edge fails its whole batch, so that is halved."""
        with self._noting_refusal("read lineage, which takes a token that may view every entity"):
            return sorted(self._catalog.incoming(urns, relationships)) if urns else []
        self._refused_scrolls += 1
        if len(urns) == 1 or self._refused_scrolls >= _REFUSALS:
            return []
        middle = len(urns) // 2
        return sorted(self.incoming(urns[:middle], relationships) + self.incoming(urns[middle:], relationships))

    def query_counts(self, urns: Iterable[str]) -> dict[str, int]:
        """The number of recent queries of each dataset that has a usage record."""
        found = self.aspects([urn for urn in urns if entity_type(urn) == "dataset"], _QUERY_COUNTS)
        counts = {urn: [aspects[name].get(_QUERY_COUNTS[name]) for name in aspects] for urn, aspects in found.items()}
        return {urn: max((n for n in each if isinstance(n, int)), default=0) for urn, each in counts.items()}

    def aspects(self, urns: Collection[str], names: Collection[str]) -> dict[str, Aspects]:
        """Reads without the cache, for aspects or entities that the walk itself does not visit."""
        wanted = sorted(set(urns).difference(self._unreadable))
        return self._readable(wanted, names) if wanted else {}

    def list_entities(self, kind: str) -> list[str]:
        with self._noting_refusal("search the catalog"):
            return self._catalog.list_entities(kind)
        return []

    def find(self, name: str) -> list[str]:
        with self._noting_refusal("search the catalog"):
            return self._catalog.find_datasets(name)
        return []

    @contextmanager
    def _noting_refusal(self, action: str) -> Iterator[None]:
        try:
            yield
        except BadToken:
            raise
        except Refused as refusal:
            self._failures.setdefault(action, str(refusal))

    def _with_siblings(self, urn: str) -> dict[str, Aspects]:
        return {member: self._aspects[member] for member in (urn, *siblings_in(self._aspects[urn]))}

    def _unless_removed(self, urn: str) -> Entity | None:
        everything = self._with_siblings(urn)
        members = {member: aspects for member, aspects in everything.items() if not is_removed(aspects)}
        # dbt ingestion leaves a stub for each model's table, and does not remove it with the model.
        real = any("schemaMetadata" in aspects or platform_of(member) == DBT for member, aspects in members.items())
        return Entity.of(members) if real or len(members) == len(everything) else None

    def _fetch(self, urns: Iterable[str], names: Collection[str]) -> None:
        wanted = sorted({urn for urn in urns if urn not in self._aspects})
        found = self._readable(wanted, names) if wanted else {}
        self._aspects |= {urn: found.get(urn, {}) for urn in wanted}

    def _readable(self, urns: list[str], names: Collection[str]) -> dict[str, Aspects]:
        """The aspects that the token may read. One forbidden entity fails its whole batch, so that is halved."""
        try:
            return self._catalog.aspects(urns, names)
        except BadToken:
            raise
        except Refused as refusal:
            self._refusals.append(str(refusal))
        if len(urns) == 1 or len(self._refusals) >= _REFUSALS:
            self._unreadable += urns
            return {}
        middle = len(urns) // 2
        return self._readable(urns[:middle], names) | self._readable(urns[middle:], names)
