"""Tells loaded copies of the renames upstream, and finds what looks like a loader's rename without any."""

from collections.abc import Iterable
from dataclasses import replace

from cascade_action.analysis import Analysis
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.detect.overlaps import as_loaded, twins
from cascade_action.errors import BadToken, Refused
from cascade_action.impact import RepoFile, describe
from cascade_action.journal import Journal
from cascade_action.lifecycle.loaders import (
    copies,
    has_taken_over,
    is_table_elsewhere,
    renames_to_pass_on,
    with_renames_from,
    with_renames_noticed,
    with_upstream,
)
from cascade_action.model.change import Change, Kind
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.record import IncidentRecord, TrackedDataset
from cascade_action.model.urns import short_name
from cascade_action.reconcile.unit_of_work import UnitOfWork

_BATCH = 500


def tell_copies(record: IncidentRecord, work: UnitOfWork) -> bool:
    """Returns whether an incident of one of them is to be confirmed anew."""
    if not any(change.kind is Kind.RENAME for change in record.net.changes):
        return False
    urns, renames, is_news = [asset.urn for asset in copies(record)], renames_to_pass_on(record), False
    work.load(urns)
    for before in map(work.history, urns):
        if (after := with_upstream(before, record.id, renames, work.now)) is not before:
            work.update(after)
            is_news |= after.records != before.records
    return is_news


def ask_upstream(record: IncidentRecord, facts: DatasetFacts, work: UnitOfWork, catalog: Catalog) -> bool:
    """As `tell_copies`, for an incident that was just confirmed, and from either end of a table lineage.

    The impact does not show a copy whose lineage came late, or whose column lineage has the new name already.
    """
    tables = [facts] if any(change.kind is Kind.ADD or not change.certain for change in record.net.changes) else []
    if renames_to_pass_on(record):
        tables += _tables_below(record, work, catalog)
    is_news = False
    for table in (each for each in tables if each.in_place):
        for upstream in (each for each in table.upstreams if is_table_elsewhere(table.urn, each)):
            before = work.history(table.urn)
            if (after := with_renames_from(before, work.history(upstream), work.now)) is not before:
                work.update(after)
                is_news |= after.records != before.records
    return is_news


def taken_over(record: IncidentRecord, work: UnitOfWork) -> tuple[str, ...]:
    """The copies whose own incidents follow the change from there on."""
    urns = (asset.urn for asset in copies(record)) if renames_to_pass_on(record) else ()
    return tuple(urn for urn in urns if has_taken_over(work.history(urn), record))


def fold_declared(journal: Journal, config: Config, now: int) -> None:
    """`renames:` may have been written after the new column came."""
    urns = [urn for urn in journal.tracked_urns() if config.declared_renames(urn)] if config.renames else []
    for start in range(0, len(urns), _BATCH):
        work, tracked = UnitOfWork(journal, now), journal.tracked(urns[start : start + _BATCH]).values()
        work.load(
            having := [each.urn for each in tracked if _has_any(each, config.declared_renames(each.urn).values())]
        )
        for urn in having:
            work.update(with_renames_noticed(work.history(urn), config.declared_renames(urn), now))
        work.save()


def with_twins(record: IncidentRecord, analysis: Analysis) -> IncidentRecord:
    """Each added column with the one column that it looks like, among those that are read."""
    net, table = record.net, short_name(record.dataset)

    def is_read(column: str) -> bool:
        files = (RepoFile(repo, path) for repo in analysis.repos.values() for path in repo.codebase.readers(table))
        return any(file.read(table, [column.casefold()]).uses for file in files)

    def with_twin(added: Change) -> Change:
        for alike in twins(added, net.changes, net.schemas[0], net.platform):
            if read := list(filter(is_read, alike)):
                return replace(added, to=read[0]) if len(read) == 1 else added
        return added

    if not net.schemas:
        return record
    changes = tuple(with_twin(change) if change.kind is Kind.ADD else change for change in net.changes)
    return replace(record, net=replace(net, changes=changes))


def _tables_below(record: IncidentRecord, work: UnitOfWork, catalog: Catalog) -> Iterable[DatasetFacts]:
    """Waiting brings no privilege, so a refusal does not block the incident. Its impact has the same gap."""
    try:
        below = {edge.source for edge in catalog.incoming([record.dataset], ["DownstreamOf"])}
        return describe(catalog, [urn for urn in sorted(below) if is_table_elsewhere(urn, record.dataset)]).values()
    except BadToken:
        raise
    except Refused as refusal:
        work.note(record.id, f"loaded copies of the table could not be looked for: {refusal}")
        return ()


def _has_any(dataset: TrackedDataset, names: Iterable[str]) -> bool:
    columns = [column.name for column in dataset.schema or ()]
    return any(as_loaded(name, columns) for name in names)
