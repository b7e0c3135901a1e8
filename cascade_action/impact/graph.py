"""The assets that a walk has met, and what each of them is read by."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto

from cascade_action.catalog.protocol import Edge
from cascade_action.impact.entity import Entity
from cascade_action.impact.mapping import datasets_of, locate
from cascade_action.impact.reader import Reader
from cascade_action.impact.repository import AnalysedRepo, RepoFile
from cascade_action.impact.taint import Hit, Taint
from cascade_action.model.urns import dataset_key, entity_type, platform_of

RUN = "dataProcessInstance"

# By an entity's type, the edges that lead to it from its consumers. Between jobs, DownstreamOf is only a schedule.
_CONSUMED_THROUGH = {
    "dataset": {"DownstreamOf", "Consumes", "DataProcessInstanceConsumes", "DerivedFrom", "Asserts"},
    "chart": {"Contains"},
    "dashboard": {"DashboardContainsDashboard"},
    "dataJob": {"TrainedBy"},
    RUN: {"TrainedBy"},
    "mlFeature": {"Consumes", "Contains"},
    "mlPrimaryKey": {"KeyedBy"},
}
# Consumers that an entity's own aspects name.
_OUTPUTS = {
    "dataJobInputOutput": ("outputDatasets", "outputDatasetEdges.destinationUrn"),
    "mlModelProperties": ("deployments", "downstreamJobs"),
}


class Tie(Flag):
    """What suggests that one asset reads another."""

    LINEAGE = auto()
    TEXT = auto()  # its file may name the other; only reading the SQL tells


@dataclass(eq=False)
class Node:
    entity: Entity
    place: RepoFile | None = None
    in_catalog: bool = True
    taint: Taint = field(default_factory=Taint)
    via: "Node | None" = None  # the parent on the shortest path from the change
    depth: int = 0
    hits: "dict[Node, Hit]" = field(default_factory=dict)  # by parent
    consumers: "dict[Node, Tie] | None" = None  # None until they are looked up

    @property
    def name(self) -> str:
        return self.entity.name if self.in_catalog or not self.place else self.place.name


class Graph:
    def __init__(self, reader: Reader, dataset: str, table: str, repositories: Sequence[AnalysedRepo]) -> None:
        self._reader, self._repositories, self._table = reader, repositories, table
        self._by_urn: dict[str, Node] = {}
        self._by_place: dict[RepoFile, Node] = {}
        self._sought: set[RepoFile] = set()
        self._envs = [key.env] if (key := dataset_key(dataset)) else []
        self.removed: set[str] = set()
        changed = reader.changed(dataset)
        self.platform = platform_of(changed.urn)
        self.root = self._node(changed)

    def connect(self, nodes: Sequence[Node]) -> None:
        """Finds the consumers of a whole level, with one question to the lineage index and one batch of reads."""
        members = {urn: node for node in nodes if node.in_catalog for urn in node.entity.members}
        neighbours: dict[Node, list[str]] = defaultdict(list)
        for edge in self._edges(list(members)):
            neighbours[members[edge.destination]].append(edge.source)
        for node in nodes:
            neighbours[node] += outputs_of(node.entity)
        wanted = dict.fromkeys(urn for urns in neighbours.values() for urn in urns if urn not in self._by_urn)
        found = self._reader.entities(wanted)
        self.removed |= wanted.keys() - found.keys()
        for entity in found.values():
            self._node(entity)
        for node in nodes:
            if node.in_catalog and not node.entity.members.keys() <= members.keys():
                continue  # it has just gained a member, whose consumers are not known yet
            consumers = {self._by_urn[urn]: Tie.LINEAGE for urn in neighbours[node] if urn in self._by_urn}
            for reader in self._readers(node):
                consumers[reader] = consumers.get(reader, Tie.TEXT) | Tie.TEXT
            node.consumers = {other: tie for other, tie in consumers.items() if other not in (node, self.root)}

    def identify(self, nodes: Sequence[Node]) -> None:
        """Looks for the datasets of models that only their repositories led to."""
        unknown = {
            node.place: node for node in nodes if node.place and not (node.in_catalog or node.place in self._sought)
        }
        self._sought |= unknown.keys()
        for place, entity in datasets_of(self._reader, list(unknown), self._envs, self.platform).items():
            self._adopt(unknown[place], entity)

    def table_of(self, node: Node, repository: AnalysedRepo | None) -> str:
        """What this repository's SQL would call it."""
        if node is self.root:
            return self._table
        if node.place and (node.place.repository is repository or not node.in_catalog):
            return node.place.relation
        return node.entity.table

    def _edges(self, urns: list[str]) -> Iterator[Edge]:
        consumed = {urn: _CONSUMED_THROUGH[kind] for urn in urns if (kind := entity_type(urn)) in _CONSUMED_THROUGH}
        relationships = sorted({name for names in consumed.values() for name in names})
        for edge in self._reader.incoming(list(consumed), relationships):
            if edge.relationship in consumed.get(edge.destination, ()) and entity_type(edge.source) != "schemaField":
                yield edge

    def _readers(self, node: Node) -> Iterator[Node]:
        for repository in self._repositories if node.entity.kind == "dataset" else ():
            table = self.table_of(node, repository)
            for path in repository.project.naming(table) if table else ():
                place = RepoFile(repository, path)
                if place not in self._by_place:
                    self._by_place[place] = Node(Entity({place.made_up_urn: {}}), place, in_catalog=False)
                yield self._by_place[place]

    def _node(self, entity: Entity) -> Node:
        known = next((self._by_urn[urn] for urn in entity.members if urn in self._by_urn), None)
        place = known.place if known else locate(entity, self._repositories, self.platform)
        rival = self._by_place.get(place) if place else None
        if rival and rival.in_catalog and rival.entity.table.lower() != entity.table.lower():
            place = None  # a file builds one table, so this is a namesake in another schema
        node = known or (self._by_place.setdefault(place, Node(entity, place)) if place else Node(entity))
        self._adopt(node, entity)
        return node

    def _adopt(self, node: Node, entity: Entity) -> None:
        """Datasets that one model builds are one asset, even where the catalog has not paired them."""
        if not entity.members.keys() <= node.entity.members.keys():
            node.entity = Entity.of(entity.members | (node.entity.members if node.in_catalog else {}))
            node.in_catalog, node.consumers = True, None
        self._by_urn |= dict.fromkeys(entity.members, node)


def outputs_of(entity: Entity) -> list[str]:
    """A run counts only as a way to a model; the datasets that it writes are its job's to report."""
    produced = entity.strings("dataProcessInstanceOutput", "outputs", "outputEdges.destinationUrn")
    named = [urn for aspect, paths in _OUTPUTS.items() for urn in entity.strings(aspect, *paths)]
    return named + [urn for urn in produced if entity_type(urn) == "mlModel"]
