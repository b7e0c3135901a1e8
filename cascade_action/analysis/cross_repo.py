"""Carries a patch's effect across repositories: a model whose columns it changes is a changed table for the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cascade_action.analysis.snapshot import UPSTREAM_REPO
from cascade_action.catalog.protocol import Catalog
from cascade_action.impact import AnalysedRepo, Reader, RepoFile, datasets_of
from cascade_action.model.change import Kind, TableChange
from cascade_action.model.urns import short_name


def merged_outputs(repo: AnalysedRepo, offered: Sequence[TableChange]) -> list[TableChange]:
    """Of the outputs of earlier patches, those that the default branch has, rather than, say, a bridge made by hand.

    The engine no longer reports them once they are merged, yet their readers must still follow.
    """
    merged, files = [], _files_by_table(repo, offered)
    for output in offered:
        gone = {change.column.casefold() for change in output.changes if change.kind in (Kind.RENAME, Kind.DROP)}
        if gone and output.table in files and files[output.table].missing(gone) == gone:
            merged.append(output)
    return merged


def changes_for_others(
    repo: AnalysedRepo, outputs: Sequence[TableChange], catalog: Catalog, envs: Sequence[str]
) -> Iterator[TableChange]:
    """The outputs, under the names that the catalog has for their tables. Of two with one cause, the later counts."""
    files = _files_by_table(repo, outputs)
    latest = {(files[each.table], frozenset(each.causes)): each for each in outputs if each.table in files}
    entities = datasets_of(Reader(catalog), [file for file, _ in latest], envs, platform="")
    for (file, _), output in latest.items():
        causes = (*output.causes, UPSTREAM_REPO + repo.config.name)
        output = replace(output, causes=causes, ids=repo.codebase.models[file.key].table.ids)
        if entity := entities.get(file):
            yield replace(output, table=short_name(entity.urn), platform=entity.warehouse)
        elif "." in output.table or output.ids:  # a bare name alone could as well be another repository's own table
            yield output


def _files_by_table(repo: AnalysedRepo, outputs: Sequence[TableChange]) -> dict[str, RepoFile]:
    keys = (key for output in outputs for key in repo.codebase.builders(output.table))
    return {repo.codebase.models[key].relation: RepoFile(repo, key) for key in keys}
