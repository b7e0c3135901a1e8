"""Carries a patch's effect across repositories: a model whose columns it changes is a changed table for the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cascade_action.catalog.protocol import Catalog
from cascade_action.impact import Reader, RepoFile, datasets_of
from cascade_action.model.change import Kind, TableChange
from cascade_action.model.incident import Incident
from cascade_action.model.urns import short_name
from cascade_action.reconcile.survey import FED_BY, Survey


def fed_changes(
    feeders: Sequence[Survey], incidents: Sequence[Incident], catalog: Catalog, envs: Sequence[str]
) -> tuple[TableChange, ...]:
    return tuple(change for survey in feeders for change in _feed(survey, incidents, catalog, envs))


def _feed(
    survey: Survey, incidents: Sequence[Incident], catalog: Catalog, envs: Sequence[str]
) -> Iterator[TableChange]:
    name = survey.remote.name
    proposed = {output.table: output for output in survey.patch.outputs}
    # Once a patch is merged the engine no longer reports its outputs, yet the other repositories must still follow.
    offered = {
        output.table: output
        for incident in incidents
        for progress in incident.progress
        if progress.repo == name
        for output in progress.findings.outputs
    }
    if not (proposed or offered):
        return
    repository = survey.repository
    places = {model.relation: RepoFile(repository, path) for path, model in survey.project.models.items()}
    merged = {table: output for table, output in offered.items() if table in places and _is_made(output, places[table])}
    outputs = {places[table]: output for table, output in (merged | proposed).items() if table in places}
    entities = datasets_of(Reader(catalog), list(outputs), envs, platform="")
    for place, output in outputs.items():
        table = short_name(entities[place].urn) if place in entities else output.table
        if "." in table:  # a bare name could as well be another repository's own model
            yield replace(output, table=table, causes=(*output.causes, FED_BY + name))


def _is_made(output: TableChange, place: RepoFile) -> bool:
    """Whether the default branch has this change, and not, say, a bridge written by hand."""
    gone = {change.column.casefold() for change in output.changes if change.kind in (Kind.RENAME, Kind.DROP)}
    return bool(gone) and place.missing(gone) == gone
