"""Pairs a dbt node with its warehouse table. A server does this in a hook, so files and events lack it."""

from collections.abc import Callable

from cascade_action.catalog.edges import strings_at
from cascade_action.model.schema import Json
from cascade_action.model.urns import DBT, platform_of

CAUSES = ("upstreamLineage", "subTypes")  # the aspects that can make a pair

Read = Callable[[str, str], Json | None]  # URN and aspect name to value


def missing_siblings(urn: str, read: Read) -> dict[str, Json]:
    """The `siblings` aspects that this dataset's lineage calls for. Like the hook, it leaves existing ones alone."""
    upstreams = strings_at(read(urn, "upstreamLineage"), "upstreams.dataset")
    nodes = [upstream for upstream in upstreams if platform_of(upstream) == DBT]
    if len(nodes) == 1 and platform_of(urn) != DBT:
        node, table = nodes[0], urn
    elif len(upstreams) == 1 and not nodes and platform_of(urn) == DBT and _is_source(read(urn, "subTypes")):
        node, table = urn, upstreams[0]
    else:
        return {}
    if read(node, "siblings") or read(table, "siblings"):
        return {}
    return {node: {"siblings": [table], "primary": True}, table: {"siblings": [node], "primary": False}}


def _is_source(sub_types: Json | None) -> bool:
    return "source" in map(str.lower, strings_at(sub_types, "typeNames"))
