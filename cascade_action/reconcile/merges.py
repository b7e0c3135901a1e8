"""Has the repositories say what was merged, for the incidents that are in doubt. The rules are in `lifecycle`."""

from collections.abc import Callable, Collection, Mapping
from heapq import merge as in_order
from typing import NamedTuple

from cascade_action.journal import key_of
from cascade_action.lifecycle.merges import Uncertainty, with_wait
from cascade_action.lifecycle.schedule import due_at
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.merges import MergeQuery
from cascade_action.reconcile.incident_failures import IncidentFailures
from cascade_action.reconcile.tasks import MergesRead
from cascade_action.reconcile.unit_of_work import UnitOfWork


class MergeAnswers(NamedTuple):
    read: Collection[MergesRead]
    busy: Collection[str]  # the repositories that will answer later. One that has failed is in neither.


AskRepos = Callable[[tuple[MergeQuery, ...]], MergeAnswers]


def wake_waiting(work: UnitOfWork) -> None:
    """Any pass may be the one that a slow repository's response has started."""
    for record in work:
        if record.merges_awaited and record.is_open and record.arrived is None:
            work.put(due_at(record, work.now))


def settle_by_merges(
    work: UnitOfWork,
    incidents: Mapping[str, Uncertainty],
    facts: Mapping[str, DatasetFacts],
    ask: AskRepos,
    failures: IncidentFailures,
) -> list[str]:
    """Returns the incidents that have learnt something."""
    queries: list[MergeQuery] = []
    for incident, uncertainty in incidents.items():
        with failures.blocking(incident):
            queries += uncertainty.queries()
    read, busy = ask(tuple(queries)) if queries else MergeAnswers((), ())
    informed = [each.incident for each in queries if read and _take(work, incidents, each, read, failures)]
    asking = {each.dataset for each in queries if each.dataset == work[each.incident].dataset}
    # A dbt node waits with its table, or it would become an incident of its own meanwhile.
    waiting = {*asking, *(sibling for urn in asking for sibling in facts[urn].siblings)}
    looking = {each.incident for each in queries}
    for record in [work[each] for each in incidents]:
        unread = busy if record.id in looking or record.dataset in waiting else ()
        if unread or record.merges_awaited:
            work.put(with_wait(record, unread, record.dataset in waiting, work.now))
    return list(dict.fromkeys(informed))


def _take(
    work: UnitOfWork,
    incidents: Mapping[str, Uncertainty],
    query: MergeQuery,
    read: Collection[MergesRead],
    failures: IncidentFailures,
) -> bool:
    key, before = key_of(query), work.history(work[query.incident].dataset)
    merges = list(in_order(*(each.found[key] for each in read), key=lambda each: each.time))
    with failures.blocking(query.incident):
        if merges and (after := incidents[query.incident].answered(before, query, merges, work.now)) is not before:
            work.update(after)
            return True
    return False
