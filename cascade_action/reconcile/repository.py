"""Carries out one task in one repository. Its caller holds the repository's claim."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache, partial

from cascade_action.analysis import RepoChanges, by_cause, is_only_for
from cascade_action.catalog.answers import RecordingCatalog
from cascade_action.errors import Failures, Interrupted, Unavailable
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.journal import Keys
from cascade_action.lifecycle.proposals import retried
from cascade_action.model.patch import Patch
from cascade_action.model.proposal import ProposalState
from cascade_action.reconcile.formatting import CachedFormatting
from cascade_action.reconcile.merge_reading import read_merges
from cascade_action.reconcile.proposer import Proposer, observed
from cascade_action.reconcile.repairs import CachedRepairs
from cascade_action.reconcile.repo_work import RepoWork
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.tasks import (
    Analyse,
    Base,
    Ending,
    Fetch,
    Fetched,
    Needs,
    Propose,
    Proposed,
    ReadMerges,
    Response,
    TaskRequest,
    record_key,
)


def last_fetched(repo: str, services: Services) -> Fetched | None:
    return services.journal.cache.get(Fetched, f"fetched from {repo}", services.repairs.version)


def last_proposed(repo: str, key: str, services: Services) -> Proposed | None:
    return services.journal.cache.get(Proposed, f"proposed in {repo}", services.repairs.version + key)


class RepoReconciler:
    def __init__(self, repo: HostedRepo, services: Services, request: TaskRequest) -> None:
        self._repo, self._services, self._task = repo, services, request.task
        self._work = RepoWork(repo.name, services, request.now)
        self._formatting = CachedFormatting(repo, services, self._work)
        repo.checkout.follow(each.branch for each in self._work.proposals)
        self._repairs_at = cache(
            partial(CachedRepairs, repo, services=services, catalog=RecordingCatalog(services.catalog), keys=Keys())
        )

    def run(self, lent: CachedRepairs | None) -> Response:
        """`lent` is the pass's own view of the repository, so that the project is read once for both."""
        failures, response = Failures(), Response(Ending.DONE)
        with failures.boundary(self._repo.name):
            match self._task:
                case Fetch() as task:
                    self._fetch(task)
                    response = replace(response, retried=task.retried)
                case Analyse() as task:
                    if lent is None:
                        self._ensure_fetched(task.base)
                    (lent or self._repairs_at(task.base)).make(task.changes, self._work.now)
                case ReadMerges() as task:
                    self._ensure_fetched(task.base)
                    read_merges(self._repo, task, self._services, self._work)
                case Propose() as task:
                    response = replace(response, proposed=self._propose(task))
        if isinstance(error := failures.get(self._repo.name), Interrupted):
            response = Response(Ending.INTERRUPTED)
        elif error:
            wait = error.retry_after if isinstance(error, Unavailable) else None
            response = Response(Ending.FAILED, error=str(error), retry_after=wait)
        return replace(response, finished=tuple(each for each in self._work.proposals if each.finished))

    def _ensure_fetched(self, base: Base) -> None:
        """Another replica may have fetched it."""
        if not self._repo.checkout.has(base.commit):
            self._repo.refresh()

    def _fetch(self, task: Fetch) -> None:
        repo, work, last = self._repo, self._work, last_fetched(self._repo.name, self._services)
        for incident in task.retried:
            work.save(*(retried(proposal, incident) for proposal in work.proposals))
        if task.retried and self._formatting.forget_failures():
            self._services.journal.cache.forget(f"proposed in {repo.name}")
        commit = repo.refresh()
        moved_to = None if last and last.base.commit == commit else commit
        seen = [observed(each, repo, moved_to) for each in work.proposals if each.state is not ProposalState.MERGED]
        # The forge may know of a merge that came just after the fetch.
        if any(each.state is ProposalState.MERGED for each in seen) and (merged := repo.refresh()) != commit:
            commit, seen = merged, [observed(each, repo, merged) for each in seen]
        work.save(*seen)
        base = last.base if last and last.base.commit == commit else Base(commit, repo.checkout.tree(commit))
        if (fetched := Fetched(base, task.epoch)) != last:
            self._services.journal.cache.put(f"fetched from {repo.name}", self._services.repairs.version, fetched)

    def _propose(self, task: Propose) -> Proposed:
        services, work = self._services, self._work
        if services.config.journal_url:  # another replica may have fetched or pushed last
            self._repo.refresh()
        work.load(task.incidents(work.proposals))
        if not work.records.keys() >= task.needed:
            raise Interrupted("an incident is gone")
        refusals = Proposer(self._repo, task, partial(self._patch_for, task), services, work).run()
        proposed = Proposed(work.now, task.reword, refusals, tuple(self._unrepaired(task)))
        incidents = task.incidents(work.unfinished)
        key = task.key(
            work.proposals, (record_key(work.records[each]) for each in incidents if each in work.records), Keys()
        )
        services.journal.cache.put(f"proposed in {self._repo.name}", services.repairs.version + key, proposed)
        return proposed

    def _patch_for(self, task: Propose, needs: Needs, incidents: Collection[str]) -> Patch:
        """The patch for these incidents alone."""
        if is_only_for(needs.patch, incidents):
            return self._formatting.formatted(needs.patch, task.base, needs.follows)
        changes = RepoChanges(tuple(change for change in needs.follows if not set(change.causes).isdisjoint(incidents)))
        patch = self._repairs_at(task.base).repair(changes, self._work.now).patch
        return self._formatting.formatted(patch, task.base, changes.follows)

    def _unrepaired(self, task: Propose) -> Iterator[str]:
        for proposal in (each for each in self._work.proposals if each.state is ProposalState.EDITED and not each.asks):
            own = [incident for incident in proposal.incidents if incident in task.certain.fingerprints]
            if own and (head := self._repo.forge.heads().get(proposal.branch)):
                branch = self._repairs_at(Base(head, self._repo.checkout.tree(head)))
                needs = by_cause(branch.repair(RepoChanges(task.certain.follows), self._work.now).patch)
                yield from (incident for incident in own if needs.get(incident, Patch()).edits)
