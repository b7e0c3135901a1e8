"""Has the repositories say what was merged, for the incidents that are in doubt. The rules are in `lifecycle`."""

import heapq
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from cascade_action.config.settings import RepoConfig, matches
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
    busy: Collection[RepoConfig]  # those that will answer later. One that has failed is in neither.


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
) -> set[str]:
    """Returns the incidents that have learnt something."""
    queries: list[MergeQuery] = []
    for incident, uncertainty in incidents.items():
        with failures.blocking(incident):
            queries += uncertainty.queries()
    read, busy = ask(tuple(queries)) if queries else MergeAnswers((), ())
    informed = set()
    for query in queries:
        key, before = key_of(query), work.history(work[query.incident].dataset)
        merges = list(heapq.merge(*(each.found[key] for each in read), key=lambda each: each.time))
        with failures.blocking(query.incident):
            if merges and (after := incidents[query.incident].answered(before, query, merges, work.now)) is not before:
                work.update(after)
                informed.add(query.incident)
    builders, asking = _busy_builders(queries, work, facts, busy), {query.incident for query in queries}
    for record in [work[each] for each in incidents]:
        own = builders.get(record.dataset, set())
        if (is_unread := bool(own or (busy and record.id in asking))) or record.merges_awaited:
            work.put(with_wait(record, is_unread, own, work.now))
    return informed


def _busy_builders(
    queries: Sequence[MergeQuery], work: UnitOfWork, facts: Mapping[str, DatasetFacts], busy: Collection[RepoConfig]
) -> dict[str, set[str]]:
    """For each dataset that would ask a person, the busy repositories that may define it or a table that it reads.

    A dbt node waits with its table, or it would become an incident of its own meanwhile.
    """
    found: dict[str, set[str]] = {}
    for own in (facts[each.dataset] for each in queries if busy and each.dataset == work[each.incident].dataset):
        urns = (own.urn, *own.siblings, *own.upstreams)
        names = {repo.name for repo in busy if not repo.datasets or any(matches(urn, repo.datasets) for urn in urns)}
        found |= dict.fromkeys((own.urn, *own.siblings), names)
    return found
