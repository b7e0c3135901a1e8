"""Reads what the catalog says of which table a dataset is."""

import re
from collections.abc import Collection, Iterator

from cascade_action.catalog.edges import strings_at
from cascade_action.catalog.protocol import Aspects, Catalog
from cascade_action.impact.entity import Entity, is_removed
from cascade_action.model.move import Identity, SeenTable
from cascade_action.model.urns import platform_of

_ASPECTS = ("schemaMetadata", "status", "datasetProperties", "dataPlatformInstance", "deprecation", "upstreamLineage")
_ID_PROPERTIES = {"databricks": "table_id", "delta-lake": "id"}
# A copy has lineage too, so only the statement tells a rename.
_RENAME = re.compile(
    r"(?:\s|--[^\n]*\n)*(?:rename\s+table\s|alter\s+(?:\w+\s+)?(?:table|view)\s+(?:if\s+exists\s+)?"
    r"\S+\s+(?:rename\s+to|set\s+schema)\s)",
    re.IGNORECASE,
)


def seen_tables(catalog: Catalog, urns: Collection[str]) -> dict[str, SeenTable]:
    """Those of these datasets that the catalog has, removed or not."""
    found = catalog.aspects(urns, _ASPECTS) if urns else {}
    edges = {urn: list(_edges_with_queries(aspects)) for urn, aspects in found.items() if not is_removed(aspects)}
    renames = _renames_among(catalog, {query for own in edges.values() for _, query in own})
    return {
        urn: SeenTable(
            urn,
            Entity({urn: aspects}).schema,
            is_removed(aspects),
            identity=identity_in(urn, aspects),
            renamed_from=frozenset(upstream for upstream, query in edges.get(urn, ()) if query in renames),
        )
        for urn, aspects in found.items()
    }


def table_ids(catalog: Catalog, urns: Collection[str]) -> dict[str, str]:
    """Each dataset's table id, which outlasts a rename. Only the platforms that have such ids are asked about."""
    asked = [urn for urn in urns if platform_of(urn) in _ID_PROPERTIES]
    found = catalog.aspects(asked, ("datasetProperties",)) if asked else {}
    return {urn: table_id for urn, aspects in found.items() if (table_id := identity_in(urn, aspects).table_id)}


def identity_aspects(urns: Collection[str]) -> tuple[str, ...]:
    """The aspects that can make a move of these datasets certain."""
    has_ids = any(platform_of(urn) in _ID_PROPERTIES for urn in urns)
    return ("deprecation", "datasetProperties") if has_ids else ("deprecation",)


def identity_in(urn: str, aspects: Aspects) -> Identity:
    def first(name: str, path: str) -> str:
        return next(iter(strings_at(aspects.get(name), path)), "")

    id_property = _ID_PROPERTIES.get(platform_of(urn))
    return Identity(
        instance=first("dataPlatformInstance", "instance").rpartition(",")[2].removesuffix(")"),
        spelling=first("datasetProperties", "name"),
        table_id=first("datasetProperties", f"customProperties.{id_property}") if id_property else "",
        replacement=first("deprecation", "replacement") if aspects.get("deprecation", {}).get("deprecated") else "",
    )


def _edges_with_queries(aspects: Aspects) -> Iterator[tuple[str, str]]:
    for edge in aspects.get("upstreamLineage", {}).get("upstreams") or ():
        yield from zip(strings_at(edge, "dataset"), strings_at(edge, "query"), strict=False)


def _renames_among(catalog: Catalog, queries: Collection[str]) -> set[str]:
    found = catalog.aspects(queries, ("queryProperties",)) if queries else {}
    texts = ((urn, text) for urn, each in found.items() for text in strings_at(each, "queryProperties.statement.value"))
    return {urn for urn, text in texts if _RENAME.match(text)}
