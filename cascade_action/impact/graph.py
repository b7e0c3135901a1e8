"""The assets that a walk has visited, and the consumers of each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto

from cascade_action.catalog.protocol import Edge
from cascade_action.impact.edges import CONSUMED_THROUGH, outputs_of
from cascade_action.impact.entity import RUN, Entity
from cascade_action.impact.hits import AffectedPart, Hit
from cascade_action.impact.mapping import datasets_of, locate
from cascade_action.impact.moved_tables import new_datasets
from cascade_action.impact.reader import Reader
from cascade_action.impact.repository import AnalysedRepo, RepoFile
from cascade_action.impact.runs import training_runs
from cascade_action.model.change import TableChange
from cascade_action.model.urns import dataset_key, entity_type, platform_of
from cascade_action.repair.registry import semantic_type
from cascade_action.util.lazy import cached_property


class FoundBy(Flag):
    """How an asset was found as a consumer of another."""

    LINEAGE = auto()
    TEXT = auto()  # its file may name the other; only reading the SQL tells
    NEW_TABLE = auto()  # lineage leads to it from the dataset that the other has moved to


@dataclass(eq=False)
class Node:
    entity: Entity
    file: RepoFile | None = None
    in_catalog: bool = True
    affected: AffectedPart = field(default_factory=AffectedPart)
    via: "Node | None" = None  # the parent on the shortest path from the change
    depth: int = 0
    hits: "dict[Node, Hit]" = field(default_factory=dict)  # by parent
    consumers: "dict[Node, FoundBy] | None" = None  # None until they are looked up

    @property
    def name(self) -> str:
        return self.entity.name if self.in_catalog or not self.file else self.file.name

    @property
    def is_semantic(self) -> bool:
        """Whether it is a view, an explore or a cube, which no SQL reads by its name."""
        return bool((self.file and self.file.semantic) or semantic_type(self.entity.urn))


class Graph:
    def __init__(self, reader: Reader, dataset: str, change: TableChange, repositories: Sequence[AnalysedRepo]) -> None:
        self._reader, self._repositories, self._table = reader, repositories, change.table
        self._by_urn: dict[str, Node] = {}
        self._by_file: dict[RepoFile, Node] = {}
        self._looked_up: set[RepoFile] = set()
        self._envs = [key.env] if (key := dataset_key(dataset)) else []
        self.removed: set[str] = set()
        changed = reader.changed(dataset)
        self.platform = platform_of(changed.urn)
        self.root = self._node(changed)
        self.new_datasets = new_datasets(reader, dataset, change)

    def connect(self, nodes: Sequence[Node]) -> None:
        """Finds the consumers of a whole level, with one question to the lineage index and one batch of reads."""
        members = {urn: node for node in nodes if node.in_catalog for urn in node.entity.members}
        neighbours: dict[Node, list[str]] = defaultdict(list)
        for edge in self._edges(list(members)):
            neighbours[members[edge.destination]].append(edge.source)
        for node in nodes:
            neighbours[node] = list(filter(self._matters, (*neighbours[node], *outputs_of(node.entity))))
        # Ingestion may have repointed a reader of a moved table whose code still has the old name.
        edges = self._edges(self.new_datasets) if self.root in nodes else ()
        repointed = [edge.source for edge in edges if self._matters(edge.source)]
        wanted = dict.fromkeys(
            urn for urns in (*neighbours.values(), repointed) for urn in urns if urn not in self._by_urn
        )
        found = self._reader.entities(wanted)
        self.removed |= wanted.keys() - found.keys()
        for entity in found.values():
            self._node(entity)
        for node in nodes:
            if node.in_catalog and not node.entity.members.keys() <= members.keys():
                continue  # it has just gained a member, whose consumers are not known yet
            consumers = {self._by_urn[urn]: FoundBy.LINEAGE for urn in neighbours[node] if urn in self._by_urn}
            for urn in filter(self._by_urn.__contains__, repointed) if node is self.root else ():
                consumers.setdefault(self._by_urn[urn], FoundBy.NEW_TABLE)
            for reader in self._readers(node):
                consumers[reader] = consumers.get(reader, FoundBy.TEXT) | FoundBy.TEXT
            node.consumers = {other: how for other, how in consumers.items() if other not in (node, self.root)}

    def identify(self, nodes: Sequence[Node]) -> None:
        """Looks up the datasets of the models that were found in a repository and not by lineage."""
        unknown = {
            node.file: node for node in nodes if node.file and not (node.in_catalog or node.file in self._looked_up)
        }
        self._looked_up |= unknown.keys()
        for file, entity in datasets_of(self._reader, list(unknown), self._envs, self.platform).items():
            self._merge(unknown[file], entity)

    def table_of(self, node: Node, repository: AnalysedRepo | None) -> str:
        """The name of the node's table in this repository's SQL."""
        if node is self.root:
            return self._table
        if node.file and (node.file.repository is repository or not node.in_catalog):
            return node.file.relation
        return node.entity.table

    def _matters(self, urn: str) -> bool:
        """Whether the walk visits it. Runs count only if they train a model: for the rest, their job says it all."""
        if entity_type(urn) == RUN:
            return urn in self._training_runs
        return urn not in self.new_datasets  # a rename is recorded as lineage, but the table does not read itself

    @cached_property
    def _training_runs(self) -> set[str]:
        return training_runs(self._reader)

    def _edges(self, urns: list[str]) -> Iterator[Edge]:
        consumed = {urn: names for urn in urns if (names := CONSUMED_THROUGH.get(entity_type(urn)))}
        relationships = sorted({name for names in consumed.values() for name in names})
        for edge in self._reader.incoming(list(consumed), relationships):
            if edge.relationship in consumed.get(edge.destination, ()) and entity_type(edge.source) != "schemaField":
                yield edge

    def _readers(self, node: Node) -> Iterator[Node]:
        for repository in self._repositories if node.entity.kind == "dataset" and not node.is_semantic else ():
            table = self.table_of(node, repository)
            for path in repository.codebase.naming(table) if table else ():
                file = RepoFile(repository, path)
                if file not in self._by_file:
                    self._by_file[file] = Node(Entity({file.made_up_urn: {}}), file, in_catalog=False)
                yield self._by_file[file]

    def _node(self, entity: Entity) -> Node:
        known = next((self._by_urn[urn] for urn in entity.members if urn in self._by_urn), None)
        file = known.file if known else locate(entity, self._repositories, self.platform)
        other = self._by_file.get(file) if file else None
        if other and other.in_catalog and other.entity.table.lower() != entity.table.lower():
            file = None  # a file builds one table, so this is a namesake in another schema
        node = known or (self._by_file.setdefault(file, Node(entity, file)) if file else Node(entity))
        self._merge(node, entity)
        return node

    def _merge(self, node: Node, entity: Entity) -> None:
        """Adds the entity to the node: the datasets of one model are one asset, even if they are not siblings."""
        if not entity.members.keys() <= node.entity.members.keys():
            node.entity = Entity.of(entity.members | (node.entity.members if node.in_catalog else {}))
            node.in_catalog, node.consumers = True, None
        self._by_urn |= dict.fromkeys(entity.members, node)
