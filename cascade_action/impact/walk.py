"""Follows a change downstream, a level at a time, until nothing more is affected or a limit is reached."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cascade_action.catalog.protocol import Catalog
from cascade_action.impact.assets import assets_of, column_labels
from cascade_action.impact.consumer_check import ConsumerCheck
from cascade_action.impact.edges import CONSUMED_THROUGH
from cascade_action.impact.entity import RUN, is_removed
from cascade_action.impact.graph import Graph, Node
from cascade_action.impact.hits import AffectedPart, Hit
from cascade_action.impact.reader import Reader
from cascade_action.impact.repository import AnalysedRepo
from cascade_action.model.change import TableChange
from cascade_action.model.impact import Impact

_READS_PER_ASSET = 5  # neighbours that prove unaffected cost reads too, so they are bounded with the assets


@dataclass(frozen=True)
class Limits:
    max_depth: int = 20
    max_assets: int = 20_000


def assess(
    catalog: Catalog, dataset: str, change: TableChange, repositories: Sequence[AnalysedRepo], limits: Limits
) -> Impact:
    """What is affected while no patch is applied. A doubtful rename counts as the column being gone."""
    reader = Reader(catalog)
    graph = Graph(reader, dataset, change, repositories)
    graph.root.affected = AffectedPart.of(change.changes)
    members = graph.root.entity.members
    siblings = tuple(urn for urn, aspects in members.items() if urn != dataset and not is_removed(aspects))
    if not graph.root.affected:
        return Impact(owners=graph.root.entity.owners, siblings=siblings)
    check = ConsumerCheck(graph, change, repositories)
    walk = _Walk(graph, check, reader, limits)
    walk.run()
    queries = reader.query_counts(urn for node in walk.reached if node.in_catalog for urn in node.entity.members)
    gaps = [*walk.gaps, *_dead_ends(walk.reached), *reader.gaps, *check.contradictions()]
    if not repositories and not graph.root.consumers:
        gaps.append("lineage shows no consumer, but its index may lag and no repository was searched")
    followed = (node.entity.urn for node in check.cleared if not node.hits)
    return Impact(
        assets=assets_of(walk.reached, dataset, graph.root, check, queries),
        gaps=tuple(gaps),
        owners=graph.root.entity.owners,
        lineage_readers=check.lineage_readers,
        labels=column_labels(graph.root.entity, change),
        cleared=tuple(sorted({*graph.removed, *graph.new_datasets, *followed, *graph.root.entity.members} - {dataset})),
        unaffected=tuple(sorted(urn for node in check.models if not node.hits for urn in node.entity.members)),
        siblings=siblings,
    )


def _dead_ends(reached: Sequence[Node]) -> list[str]:
    """A gap for each type of affected asset whose consumers Cascade does not know how to find."""
    unknown = (node for node in reversed(reached) if node.affected and node.entity.kind not in CONSUMED_THROUGH)
    names = {node.entity.kind: node.name for node in unknown}
    return [f"Cascade cannot follow lineage beyond the type {kind}, as at {name}" for kind, name in names.items()]


class _Walk:
    """An asset is visited again only when more of it is found affected, so cycles end."""

    def __init__(self, graph: Graph, check: ConsumerCheck, reader: Reader, limits: Limits) -> None:
        self._graph, self._check, self._reader, self._limits = graph, check, reader, limits
        self.reached: list[Node] = []
        self._counted = 0  # the assets among them; a run is only the way to a model
        self.gaps: dict[str, None] = {}

    def run(self) -> None:
        level = [self._graph.root]
        while level:
            if len(self._reader) > self._limits.max_assets * _READS_PER_ASSET + 2:
                self._note_limit("assets", self._limits.max_assets)
                return
            self._graph.connect([node for node in level if node.consumers is None])
            grown = [node for parent in level for node in self._visit(parent)]
            self._graph.identify(grown)
            # A node that gained a member, such as its sibling, has consumers that were not looked up.
            stale = (node for node in (self._graph.root, *self.reached) if node.affected and node.consumers is None)
            level = list(dict.fromkeys([*grown, *stale]))

    def _visit(self, parent: Node) -> Iterator[Node]:
        """Checks the parent's consumers, and yields those of which more is now affected."""
        for node, found_by in (parent.consumers or {}).items():
            hit = self._check.hit(parent, node, found_by)
            if hit and self._admit(parent, node, hit):
                node.hits[parent] = hit
                before, node.affected = node.affected, node.affected | hit.affected
                if node.affected != before:
                    yield node

    def _admit(self, parent: Node, node: Node, hit: Hit) -> bool:
        """Records the node and its path, unless a limit is reached."""
        if not node.hits:
            if parent.depth >= self._limits.max_depth:
                self._note_limit("depth", self._limits.max_depth)
                return False
            if self._counted >= self._limits.max_assets:
                self._note_limit("assets", self._limits.max_assets)
                return False
            self.reached.append(node)
            self._counted += node.entity.kind != RUN
        if not node.hits or (not node.affected and not hit.is_inconclusive):
            node.via, node.depth = parent, parent.depth + 1
        return True

    def _note_limit(self, limit: str, value: int) -> None:
        self.gaps[f"the walk stopped at max_{limit} = {value}; more lies beyond"] = None
