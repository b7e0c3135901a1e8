"""Moves removed views into the incidents that they went with, and out again. The rules are in `lifecycle`."""

from collections.abc import Callable, Collection
from dataclasses import replace

from cascade_action.lifecycle import dropped_views as rules
from cascade_action.model.change import DatasetChange
from cascade_action.model.impact import Impact
from cascade_action.model.record import IncidentRecord
from cascade_action.reconcile.unit_of_work import UnitOfWork

Walk = Callable[[DatasetChange], Impact]


def attribute_views(work: UnitOfWork, unsearched: Collection[str]) -> None:
    """The incidents that lack a repository's search wait for it, since none is made for a view once it has moved."""
    at_work = (record for record in work if record.is_due(work.now) or any(each.awaited for each in record.repos))
    related = {urn for record in at_work for urn in rules.related_datasets(record)}
    work.load(related)
    work.load(filter(None, [work.history(urn).dataset.dropped_with for urn in related]))
    records = list(work)
    removed = {record.dataset for record in records if work.history(record.dataset).dataset.removed}
    found = rules.views_by_cause([record for record in records if record.id not in unsearched], removed)
    is_many = rules.is_mass_removal_without(records, found)
    for incident, views in found.items():
        work.update(rules.with_views(work.history(work[incident].dataset), incident, views, is_many, work.now))
        for view in views:
            work.update(rules.without_own_incident(work.history(view.dataset), view.id, work[incident]))


def follow_views(record: IncidentRecord, work: UnitOfWork, walk: Walk | None) -> None:
    """Brings an incident's dropped views up to date. Without `walk`, their readers stay as they were last seen."""
    work.load(view.dataset for view in record.dropped_views)
    gone = [view for view in record.dropped_views if work.history(view.dataset).dataset.removed]
    if not rules.explains_its_views(record):
        for view in gone:
            work.update(rules.with_own_incident(work.history(view.dataset), work.now))
        work.put(replace(record, dropped_views=()))
    elif record.is_open:
        if walk and record.is_due(work.now):
            gone = [rules.refreshed(view, walk(rules.removal_of(view, record))) for view in gone]
        risk = record.risk if tuple(gone) == record.dropped_views else None
        work.put(rules.showing_views(replace(record, dropped_views=tuple(gone), risk=risk)))
