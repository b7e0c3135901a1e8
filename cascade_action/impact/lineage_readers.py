"""The catalog's column lineage as a witness: the files that it says read a changed column, and the engine does not."""

from collections.abc import Iterable, Iterator, Sequence

from cascade_action.catalog.protocol import Catalog
from cascade_action.impact.edges import outputs_of
from cascade_action.impact.entity import Entity
from cascade_action.impact.graph import Graph, Node
from cascade_action.impact.hits import AffectedPart
from cascade_action.impact.mapping import locate
from cascade_action.impact.metadata_check import by_metadata
from cascade_action.impact.reader import Reader
from cascade_action.impact.repository import AnalysedRepo, RepoFile
from cascade_action.model.change import TableChange
from cascade_action.model.impact import Basis, LineageReader
from cascade_action.model.patch import Leftover
from cascade_action.repair.unseen_reads import unseen_read


def ask_lineage(
    catalog: Catalog, dataset: str, change: TableChange, repositories: Sequence[AnalysedRepo]
) -> tuple[LineageReader, ...]:
    """`lineage_readers` without a walk."""
    graph = Graph(Reader(catalog), dataset, change, repositories)
    graph.root.affected = AffectedPart.of(change.changes)
    if graph.root.affected.columns:
        graph.connect([graph.root])
    return lineage_readers(graph, change, repositories)


def lineage_readers(
    graph: Graph, change: TableChange, repositories: Sequence[AnalysedRepo]
) -> tuple[LineageReader, ...]:
    """The files that take a changed column by lineage, although the repair engine does not see them read it.

    A consumer that maps to no file is left to the walk, as an exposed asset.
    """
    found = []
    for node in graph.root.consumers or ():
        hit = by_metadata(node.entity, graph.root.entity, graph.root.affected)
        for column in sorted(hit.reads or ()) if hit and hit.basis is Basis.COLUMN_LINEAGE else ():
            for files in _candidate_files(graph, node, column, repositories):
                if all(_line_in(file, change, column) for file in files):
                    found += [
                        LineageReader(file.repository.config.name, file.path, column, node.name) for file in files
                    ]
    return tuple(found)


def lineage_leftovers(repo: AnalysedRepo, change: TableChange, readers: Iterable[LineageReader]) -> Iterator[Leftover]:
    """A leftover for each of these readers in the repository that is neither repaired nor reported yet."""
    for reader in {(each.path, each.column): each for each in readers if each.repo == repo.config.name}.values():
        file = RepoFile(repo, reader.path)
        if not file.has_leftovers(change) and (line := _line_in(file, change, reader.column)):
            reason = (
                f"the catalog's lineage says that {reader.name} takes {reader.column} from {change.table}, but Cascade "
                "does not see this file read that table; repair it by hand, or dismiss this if the lineage is stale"
            )
            yield Leftover(reader.path, line, reason, change.causes)


def _candidate_files(
    graph: Graph, node: Node, column: str, repositories: Sequence[AnalysedRepo]
) -> list[list[RepoFile]]:
    """Groups of files. In each, some file must read the column if the node's lineage is right."""
    if node.entity.kind != "dataJob":
        return [[node.file]] if node.file else []
    table, affected = graph.root.entity.members, AffectedPart(frozenset([column]))
    flows = node.entity.column_lineage
    taking = (flow for flow in flows if affected.among(each.column for each in flow.upstreams if each.parent in table))
    fed = dict.fromkeys(field.parent for flow in taking for field in flow.downstreams)
    groups = [[urn] for urn in fed] or [outputs_of(node.entity)]
    located = ([locate(Entity({urn: {}}), repositories, graph.platform) for urn in group] for group in groups)
    return [list(filter(None, files)) for files in located if all(files)]


def _line_in(file: RepoFile, change: TableChange, column: str) -> int | None:
    changed = next((each for each in change.changes if each.breaking and each.column.casefold() == column), None)
    former = file.repository.former_readers.get(change.table, ())
    if changed is None or not file.exists or file.key in former or file.path in former:
        return None
    if file.reading_for(change):
        return None
    return unseen_read(file.repository.codebase, file.key, change, changed)
