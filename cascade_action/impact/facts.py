"""Facts about datasets as they are now, for detection and for the repair engine."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache

from cascade_action.catalog.protocol import Catalog
from cascade_action.impact.entity import DBT, Entity, is_removed, platform_of, siblings_in
from cascade_action.model.schema import Schema
from cascade_action.model.urns import dataset_key, field_urn
from cascade_action.repair import TableLookup

_ASPECTS = (
    "schemaMetadata",
    "status",
    "siblings",
    "upstreamLineage",
    "subTypes",
    "viewProperties",
    "datasetProperties",
)
# Files, topics and BI models have no ALTER TABLE: each version is written anew.
_REBUILT_PLATFORMS = frozenset(
    {"s3", "gcs", "abs", "file", "kafka", "mongodb", "dynamodb", "elasticsearch", "looker", "tableau", "powerbi"}
)
_REBUILT_SUBTYPES = frozenset({"view", "materialized view", "dynamic table", "external table"})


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


def describe(catalog: Catalog, urns: Collection[str]) -> dict[str, DatasetFacts]:
    """Has an entry for every URN, whether the catalog knows it or not."""
    found = catalog.aspects(urns, _ASPECTS) if urns else {}
    if siblings := {sibling for aspects in found.values() for sibling in siblings_in(aspects)} - set(urns):
        found = found | catalog.aspects(sorted(siblings), _ASPECTS)
    described = {}
    for urn in urns:
        own = found.get(urn, {})
        others = {sibling: found.get(sibling, {}) for sibling in siblings_in(own)}
        living = {sibling: aspects for sibling, aspects in others.items() if not is_removed(aspects)}
        family = Entity({urn: own} | living)
        described[urn] = DatasetFacts(
            urn,
            schema=Entity({urn: own}).schema,
            removed=is_removed(own),
            siblings=tuple(others),
            in_place=_is_altered_in_place(family),
            origins=_origins(family),
            sibling_schemas={key: schema for key in living if (schema := Entity({key: living[key]}).schema)},
            platform=family.warehouse,
        )
    return described


def table_lookup(catalog: Catalog, envs: Collection[str]) -> TableLookup:
    """Finds tables by the last parts of their names. It remembers its answers, so make one for each pass."""
    watched = {env.upper() for env in envs}

    @cache
    def lookup(name: str) -> Mapping[str, Schema]:
        keys = {
            urn: key for urn in catalog.find_datasets(name) if (key := dataset_key(urn)) and key.env.upper() in watched
        }
        found = catalog.aspects(list(keys), ("schemaMetadata", "siblings")) if keys else {}
        tables: dict[str, Schema] = {}
        # Of namesakes on several platforms, the one with a dbt sibling is in the warehouse that dbt reads.
        for urn in sorted(found, key=lambda urn: (platform_of(urn) == DBT, not siblings_in(found[urn]), urn)):
            if schema := Entity({urn: found[urn]}).schema:
                tables.setdefault(keys[urn].name.lower(), schema)
        return tables

    return lookup


def _is_altered_in_place(entity: Entity) -> bool:
    """A dbt source only describes a table that something else loads; dbt builds its other nodes anew."""
    platforms = set(map(platform_of, entity.members))
    subtypes = {subtype.lower() for subtype in entity.strings("subTypes", "typeNames")}
    if platforms & _REBUILT_PLATFORMS or subtypes & _REBUILT_SUBTYPES or any(entity.aspects("viewProperties")):
        return False
    return DBT not in platforms or "source" in subtypes or entity.properties().get("node_type") == "source"


def _origins(entity: Entity) -> dict[str, frozenset[str]]:
    """Lineage between siblings only says that a column is itself."""
    origins: dict[str, frozenset[str]] = {}
    for flow in entity.flows:
        sources = frozenset(field_urn(*source) for source in flow.upstreams if source.parent not in entity.members)
        for target in flow.downstreams if sources else ():
            origins[target.column] = origins.get(target.column, frozenset()) | sources
    return origins
