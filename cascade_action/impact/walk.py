"""Follows a change downstream, a level at a time, until nothing more is affected or a limit is reached."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cascade_action.catalog.protocol import Catalog
from cascade_action.impact.assets import assets_of, column_labels
from cascade_action.impact.graph import Graph, Node, Tie
from cascade_action.impact.reach import Reach
from cascade_action.impact.reader import Reader
from cascade_action.impact.repository import AnalysedRepo
from cascade_action.impact.taint import Hit, Taint
from cascade_action.model.change import TableChange
from cascade_action.model.impact import Impact

_LOOKS_PER_ASSET = 5  # neighbours that prove unaffected cost reads too, so they are bounded with the assets


@dataclass(frozen=True)
class Limits:
    max_depth: int = 20
    max_assets: int = 20_000


def assess(
    catalog: Catalog, dataset: str, change: TableChange, repositories: Sequence[AnalysedRepo], limits: Limits
) -> Impact:
    """What is affected while no patch is applied. A doubtful rename counts as the column being gone."""
    reader = Reader(catalog)
    graph = Graph(reader, dataset, change.table, repositories)
    graph.root.taint = Taint.of(change.changes)
    if not graph.root.taint:
        return Impact(owners=graph.root.entity.owners)
    reach = Reach(graph, change, repositories)
    walk = _Walk(graph, reach, reader, limits)
    walk.run()
    gaps = [*walk.cuts, *reader.gaps, *reach.contradictions()]
    if not repositories and not graph.root.consumers:
        gaps.append("lineage shows no consumer, but its index may lag and no repository is configured to search")
    followed = (node.entity.urn for node in reach.cleared if not node.hits)
    return Impact(
        assets=assets_of(walk.affected, dataset, graph.root, reach),
        gaps=tuple(gaps),
        owners=graph.root.entity.owners,
        labels=column_labels(graph.root.entity, change),
        cleared=tuple(sorted({*graph.removed, *followed, *graph.root.entity.members} - {dataset})),
        unaffected=tuple(sorted(urn for node in reach.models if not node.hits for urn in node.entity.members)),
    )


class _Walk:
    """An asset is visited again only when more of it is found affected, so cycles end."""

    def __init__(self, graph: Graph, reach: Reach, reader: Reader, limits: Limits) -> None:
        self._graph, self._reach, self._reader, self._limits = graph, reach, reader, limits
        self.affected: list[Node] = []
        self.cuts: dict[str, None] = {}

    def run(self) -> None:
        level = [self._graph.root]
        while level:
            if len(self._reader) > self._limits.max_assets * _LOOKS_PER_ASSET + 2:
                self._cut("assets", self._limits.max_assets)
                return
            self._graph.connect([node for node in level if node.consumers is None])
            grown = [node for parent in level for node in self._spread(parent)]
            self._graph.identify(grown)
            # A node that gained a member, such as its sibling, has consumers that were not looked up.
            stale = (node for node in (self._graph.root, *self.affected) if node.taint and node.consumers is None)
            level = list(dict.fromkeys([*grown, *stale]))

    def _spread(self, parent: Node) -> Iterator[Node]:
        """The consumers that now have more to pass on."""
        consumers: dict[Node, Tie] = parent.consumers or {}
        for node, tie in consumers.items():
            hit = self._reach.judge(parent, node, tie)
            if hit and self._admit(parent, node, hit):
                node.hits[parent] = hit
                before, node.taint = node.taint, node.taint | hit.taint
                if node.taint != before:
                    yield node

    def _admit(self, parent: Node, node: Node, hit: Hit) -> bool:
        if not node.hits:
            if parent.depth >= self._limits.max_depth:
                self._cut("depth", self._limits.max_depth)
                return False
            if len(self.affected) >= self._limits.max_assets:
                self._cut("assets", self._limits.max_assets)
                return False
            self.affected.append(node)
        if not node.hits or (not node.taint and not hit.faint):
            node.via, node.depth = parent, parent.depth + 1
        return True

    def _cut(self, limit: str, value: int) -> None:
        self.cuts[f"the walk stopped at max_{limit} = {value}; more lies beyond"] = None
