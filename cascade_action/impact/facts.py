"""Reads what the catalog says of datasets now."""

from collections.abc import Collection

from cascade_action.catalog.protocol import Catalog
from cascade_action.impact.entity import Entity, is_removed, siblings_in
from cascade_action.impact.views import view_facts
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.urns import DBT, dataset_key, field_urn, platform_of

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


def describe(catalog: Catalog, urns: Collection[str]) -> dict[str, DatasetFacts]:
    """The facts of every URN, whether the catalog knows it or not."""
    found = catalog.aspects(urns, _ASPECTS) if urns else {}
    siblings = {urn: siblings_in(found[urn]) if urn in found else _former_siblings(catalog, urn) for urn in urns}
    if unread := {sibling for each in siblings.values() for sibling in each} - set(urns):
        found = found | catalog.aspects(sorted(unread), _ASPECTS)
    described = {}
    for urn in urns:
        own = found.get(urn, {})
        others = {sibling: found.get(sibling, {}) for sibling in siblings[urn]}
        present = {sibling: aspects for sibling, aspects in others.items() if not is_removed(aspects)}
        entity = Entity({urn: own} | present)
        described[urn] = DatasetFacts(
            urn,
            schema=Entity({urn: own}).schema,
            removed=is_removed(own),
            siblings=tuple(others),
            in_place=_is_altered_in_place(entity),
            origins=_origins(entity),
            sibling_schemas={key: schema for key in present if (schema := Entity({key: present[key]}).schema)},
            platform=entity.warehouse,
            upstreams=tuple(entity.strings("upstreamLineage", "upstreams.dataset")),
            view=view_facts(Entity({urn: own})) if is_removed(own) or not own else None,
        )
    return described


def _former_siblings(catalog: Catalog, urn: str) -> list[str]:
    """The tables with a deleted dbt node's name. A hard delete takes the node's `siblings` with it."""
    node = dataset_key(urn)
    if node is None or node.platform != DBT:
        return []
    keys = {found: key for found in catalog.find_datasets(node.name) if (key := dataset_key(found))}
    same = (found for found, key in keys.items() if (key.name.lower(), key.env) == (node.name.lower(), node.env))
    return [found for found in same if platform_of(found) != DBT]


def _is_altered_in_place(entity: Entity) -> bool:
    platforms = set(map(platform_of, entity.members))
    subtypes = {subtype.lower() for subtype in entity.strings("subTypes", "typeNames")}
    if platforms & _REBUILT_PLATFORMS or subtypes & _REBUILT_SUBTYPES or any(entity.aspects("viewProperties")):
        return False
    return DBT not in platforms or not _is_built_by_dbt(entity)


def _is_built_by_dbt(entity: Entity) -> bool:
    """Whether its dbt node is anything but a source. For a node of no stated kind, lineage tells."""
    nodes = Entity({urn: aspects for urn, aspects in entity.members.items() if platform_of(urn) == DBT})
    kinds = {
        kind.lower() for kind in (*nodes.strings("subTypes", "typeNames"), nodes.properties().get("node_type", ""))
    }
    if kinds := kinds - {""}:
        return "source" not in kinds
    upstreams = entity.strings("upstreamLineage", "upstreams.dataset")
    return nodes.members.keys() == entity.members.keys() or DBT in map(platform_of, upstreams)


def _origins(entity: Entity) -> dict[str, frozenset[str]]:
    """The upstream columns of each column, by URN. Lineage between siblings is left out: it is the same column."""
    origins: dict[str, frozenset[str]] = {}
    for flow in entity.column_lineage:
        sources = frozenset(field_urn(*source) for source in flow.upstreams if source.parent not in entity.members)
        for target in flow.downstreams if sources else ():
            origins[target.column] = origins.get(target.column, frozenset()) | sources
    return origins
