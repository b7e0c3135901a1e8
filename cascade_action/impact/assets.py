"""Turns what a walk found into the values that are recorded and reported."""

from collections.abc import Mapping, Sequence

from cascade_action.catalog.edges import strings_at
from cascade_action.impact.consumer_check import ConsumerCheck
from cascade_action.impact.entity import RUN, Entity
from cascade_action.impact.graph import Node
from cascade_action.model.change import TableChange
from cascade_action.model.impact import Asset
from cascade_action.model.schema import column_name


def assets_of(
    reached: Sequence[Node], dataset: str, root: Node, check: ConsumerCheck, queries: Mapping[str, int]
) -> tuple[Asset, ...]:
    """The affected assets, the nearest first. A run of a job is listed only where it leads to a model."""
    parents = {parent for node in reached for parent in node.hits}
    urns = {node: node.entity.urn for node in reached} | {root: dataset}
    listed = (node for node in reached if node.entity.kind != RUN or node in parents)
    assets = (_asset(node, urns, check, queries) for node in listed)
    return tuple(sorted(assets, key=lambda asset: (asset.distance, asset.urn)))


def column_labels(changed: Entity, change: TableChange) -> tuple[str, ...]:
    """The tags and terms of the changed columns, from ingestion and from people."""
    names = {each.column.casefold() for each in change.changes if each.breaking}
    is_whole_table = "" in names  # a dropped or moved table names no column
    labels = set()
    for column in (*(change.before or ()), *(changed.schema or ())):
        if is_whole_table or column.name.casefold() in names:
            labels |= {*column.tags, *column.terms}
    for aspect in changed.aspects("editableSchemaMetadata"):
        for entry in aspect.get("editableSchemaFieldInfo") or ():
            if is_whole_table or column_name(entry.get("fieldPath", "")).casefold() in names:
                labels |= {*strings_at(entry, "globalTags.tags.tag"), *strings_at(entry, "glossaryTerms.terms.urn")}
    return tuple(sorted(labels))


def _asset(node: Node, urns: dict[Node, str], check: ConsumerCheck, queries: Mapping[str, int]) -> Asset:
    entity = node.entity
    hits = {parent: hit for parent, hit in node.hits.items() if not hit.is_inconclusive} or node.hits
    best = max(hits.values(), key=lambda hit: hit.strength)
    known = all(hit.reads is not None for hit in hits.values())
    repository = node.file.repository if node.file else check.repository_of_test(node)
    return Asset(
        urn=entity.urn,
        kind=entity.kind,
        name=node.name,
        path=_path(node, urns),
        grade=best.grade,
        basis=best.basis,
        reason=best.reason,
        parents=tuple(sorted(urns[parent] for parent in hits)),
        columns=tuple(sorted(node.affected.columns)),
        owners=entity.owners,
        siblings=tuple(entity.members)[1:],
        tags=entity.tags,
        repo=repository.config.name if repository else None,
        file=node.file.path if node.file else None,
        in_catalog=node.in_catalog,
        whole=node.affected.whole is not None,
        reads=tuple(sorted({name for hit in hits.values() for name in hit.reads or ()})) if known else None,
        terms=entity.terms,
        queries=max(queries.get(urn, 0) for urn in entity.members),
    )


def _path(node: Node, urns: dict[Node, str]) -> tuple[str, ...]:
    chain = [node]
    while chain[-1].via:
        chain.append(chain[-1].via)
    return tuple(urns[link] for link in reversed(chain))
