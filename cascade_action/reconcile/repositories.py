"""Takes all repositories through a pass, side by side. One that fails or takes long is set aside."""

import logging
from collections.abc import Callable, Collection, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import TypeVar
from uuid import uuid4

from cascade_action.analysis import Analysis, RepoChanges, RepoRepair, analyse
from cascade_action.analysis.cache import StoredRepair
from cascade_action.catalog.answers import RecordingCatalog
from cascade_action.errors import Busy, CascadeError, Failures, Unavailable
from cascade_action.journal import Keys, key_of
from cascade_action.lifecycle.confirmation import Adoption
from cascade_action.lifecycle.history import unconfirmed
from cascade_action.lifecycle.required_changes import reuses_a_name
from cascade_action.lifecycle.schedule import back_off
from cascade_action.model.change import DatasetChange
from cascade_action.model.merges import MergeQuery
from cascade_action.model.proposal import Outage, Proposal
from cascade_action.model.record import IncidentRecord, Unsettled
from cascade_action.reconcile.merge_reading import last_read
from cascade_action.reconcile.merges import MergeAnswers
from cascade_action.reconcile.repairs import CachedRepairs
from cascade_action.reconcile.repo_issues import plan_issue
from cascade_action.reconcile.repository import last_fetched, last_proposed
from cascade_action.reconcile.requester import Requester
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.statuses import Analysed, Statuses
from cascade_action.reconcile.tasks import (
    Analyse,
    Ending,
    Fetch,
    Propose,
    Proposed,
    ReadMerges,
    Response,
    Task,
    record_key,
)
from cascade_action.reconcile.unit_of_work import UnitOfWork

logger = logging.getLogger("datahub_actions.cascade")

T = TypeVar("T")

_BUSY = Busy("Cascade is still working on it")


class Repositories:
    def __init__(self, services: Services, work: UnitOfWork, requester: Requester, everything: bool) -> None:
        """With `everything`, no repository waits for its back-off."""
        self._services, self._work, self._requester = services, work, requester
        self.catalog = RecordingCatalog(services.catalog)
        self._repos = {repo.name: repo for repo in services.repos}
        self._statuses = Statuses(services, work)
        self._keys, self._record_keys = Keys(), Keys(record_key)
        self._outages = services.journal.outages()
        late, running = requester.collect()
        # One that has answered is in the middle of a try, such as `sync` starts before its time.
        untried = (name for name in self._repos if name not in late or late[name].ending is Ending.FAILED)
        waiting = (self._outages[name] for name in untried if name in self._outages and not everything)
        self._backing_off = {each.repo: CascadeError(each.reason) for each in waiting if each.until > work.now}
        self._failures = Failures(self._backing_off | dict.fromkeys(running & self._repos.keys(), _BUSY))
        self._late = {name: response for name, response in late.items() if name in self._repos}
        self._take_in(
            {name: replace(each, error="") for name, each in self._late.items()} if everything else self._late
        )
        self._everything, self._is_due = everything, True
        self._repairs: dict[str, CachedRepairs] = {}
        self._used: dict[str, str] = {}  # which repair of each repository the last analysis took
        self._suggested: Analysed | None = None
        self._proposed: dict[str, Proposed] = {}

    @property
    def busy(self) -> set[str]:
        """Those that the pass went on without. Their responses call for another."""
        return {name for name, error in self._failures.items() if isinstance(error, Busy)}

    @property
    def basis(self) -> str:
        """A digest of what the last analysis knew of the repositories."""
        return key_of(self._services.repairs.version, *(self._used[name] for name in sorted(self._used)))

    def fetch(self) -> None:
        """A pass for which no incident is due only follows up late responses, and fetches no more than it must.

        Otherwise two slow remotes would never be fresh in the same pass.
        """
        due = [record for record in self._work if record.is_due(self._work.now)]
        self._is_due = self._everything or bool(due)
        epoch = self._epoch(is_new=self._everything or any(isinstance(record.inbox, Unsettled) for record in due))
        retries = self._statuses.retries()
        stale = self._each(lambda name: name in retries or not self._is_fresh(name, epoch))
        # Going on without a repository would split such an incident for good, as that one may have merged its repair.
        with self._requester.unhurried() if any(map(_has_changed_again, due)) else nullcontext():
            self._ask({name: Fetch(epoch, retries.get(name, ())) for name in stale if stale[name]})
        self._repairs = self._each(self._open)
        self._statuses.follow_proposals()

    def adoption(self, record: IncidentRecord) -> Adoption:
        """Whether a default branch has taken up the change. It reads files only if the table changed again."""
        if any(status.adopted for status in record.repos):
            return Adoption.YES
        if not _has_changed_again(record):
            return Adoption.NO
        reading = self._each(lambda name: self._repairs[name].snapshot.reads_new_names(record.incident.table_change))
        return Adoption.UNKNOWN if self._failures or any(reading.values()) else Adoption.NO

    def read_merges(self, queries: tuple[MergeQuery, ...]) -> MergeAnswers:
        tasks = self._each(lambda name: ReadMerges(self._repairs[name].base, queries))
        read = self._each(last := partial(last_read, services=self._services))
        read |= self._each(last, self._ask({name: tasks[name] for name in read if not read[name].answers(tasks[name])}))
        current = [each for name, each in read.items() if each.answers(tasks[name])]
        return MergeAnswers(current, [self._repos[name].config for name in self.busy])

    def mark_unverifiable(self, required: Mapping[str, DatasetChange]) -> None:
        """After a swap of names, a file that was edited since its repair was offered may or may not have it."""
        for incident in (incident for incident, each in required.items() if reuses_a_name(each.change)):
            self._each(partial(self._mark_if_edited, incident))

    def analyse(self, required: Mapping[str, DatasetChange]) -> Analysis:
        analysis = self._analyse(required)
        self._used = {name: self._used[name] for name in analysis.repos}
        return analysis

    def analyse_suggested(self, suggested: Mapping[str, DatasetChange]) -> None:
        """Makes the patches for the questions, apart from the repairs: no impact or risk may build on a guess."""
        used = dict(self._used)
        self._suggested = Analysed(suggested, self._analyse(suggested)) if suggested else None
        self._used = used

    def took_up(self, draft: Proposal) -> bool | None:
        """Whether a draft was merged with its own edits, although someone may have pushed to it. None if not known."""
        if draft.head is None or (draft.pull and draft.pull.number and draft.pull.head == draft.head):
            return draft.head is not None
        head, names = draft.head, self._repairs.keys() & {draft.repo}
        found = self._each(lambda name: self._repos[name].has_lines_of(head, self._repairs[name].base.commit), names)
        return found.get(draft.repo)

    def plan_issues(self) -> None:
        """An issue stays as it is while its repository is out of reach."""
        if repos := {name: repo.config for name, repo in self._repos.items() if repo.config.forge.issue}:
            records = [record for record in self._work if record.is_open]
            self._each(lambda name: plan_issue(repos[name], self._repairs[name], records, self._services), repos)

    def propose(self, analysis: Analysis, required: Mapping[str, DatasetChange], reword: bool) -> None:
        """Brings the pull requests in step with the analysis, and the incidents' statuses in step with both."""
        self._work.save()  # an incident is journalled before its branch
        known = dict(self._proposed), dict(self._failures)
        tasks = self._each(lambda name: self._task(name, analysis, required, reword))
        asked = {name: task for name, task in tasks.items() if task}
        for name, response in self._ask(asked).items():
            self._proposed[name] = response.proposed or Proposed()
        if asked or not reword or known != (self._proposed, self._failures):  # or they are as the first round left them
            self._statuses.advance(analysis, required, self._proposed, self._failures)
            if self._suggested:
                self._statuses.follow_questions(self._suggested)

    def finish(self) -> None:
        """Saves the outages, and forgets the responses that the pass has dealt with."""
        with self._work.saving() as transaction:
            transaction.forget_responses(but_of=self.busy)
            transaction.end_outages(self._outages.keys() - self._failures.keys())
            for name in self._failures.keys() - self._backing_off.keys() - self.busy:
                error, count = self._failures[name], self._outages[name].failures + 1 if name in self._outages else 1
                logger.warning("Repository %s is blocked: %s", name, error)
                until = back_off(self._work.now, count, error.retry_after if isinstance(error, Unavailable) else None)
                transaction.save_outage(Outage(name, str(error), count, until))

    def _analyse(self, changes: Mapping[str, DatasetChange]) -> Analysis:
        snapshots = list(self._each(lambda name: self._repairs[name].snapshot).values()) if changes else []
        config = self._services.config
        analysis = analyse(list(changes.values()), snapshots, self.catalog, config, self._failures, self._repair_all)
        self._failures |= analysis.failures
        return analysis

    def _epoch(self, is_new: bool) -> str:
        cache, version = self._services.journal.cache, self._services.repairs.version
        if is_new or (epoch := cache.get(str, "epoch", version)) is None:
            cache.put("epoch", version, epoch := uuid4().hex)
        return epoch

    def _is_fresh(self, name: str, epoch: str) -> bool:
        late = self._late.get(name)
        if not (late.ending is Ending.DONE if late else not self._is_due and name not in self._outages):
            return False
        last = last_fetched(name, self._services)
        return last is not None and last.epoch == epoch and self._repos[name].checkout.holds(last.base.commit)

    def _open(self, name: str) -> CachedRepairs:
        if (last := last_fetched(name, self._services)) is None:
            raise CascadeError("a process with other settings, or of another release, is working on it")
        return CachedRepairs(self._repos[name], last.base, self._services, self.catalog, self._keys)

    def _mark_if_edited(self, incident: str, name: str) -> None:
        status, commit = self._work[incident].status_in(name), self._repairs[name].base.commit
        is_watched = status.findings.changed and not status.unverifiable
        if is_watched and self._repos[name].has_changed(status.findings.changed, status.commit, commit):
            self._statuses.put(incident, replace(status, unverifiable=True))

    def _repair_all(self, changes: Mapping[str, RepoChanges], failures: Failures) -> dict[str, RepoRepair]:
        found = self._each(lambda name: self._repairs[name].current(changes[name], self._since(name)), changes)
        missing = {name: Analyse(self._repairs[name].base, changes[name]) for name in found if not found[name]}
        found |= self._each(lambda name: self._just_made(name, changes[name]), self._ask(missing, self._repairs))
        failures |= self._failures
        repairs = {name: stored for name, stored in found.items() if stored and name not in failures}
        self._used |= {name: f"{name} {stored.key} {stored.made}" for name, stored in repairs.items()}
        return {name: stored.repair for name, stored in repairs.items()}

    def _just_made(self, name: str, changes: RepoChanges) -> StoredRepair:
        if (stored := self._repairs[name].stored(changes)) is None:
            raise CascadeError("its analysis went missing from the journal")
        # Another replica's answers become this pass's too, since what the pass makes of the repair depends on them.
        self.catalog.has_failed |= not self.catalog.still_gives(stored.answers)
        return stored

    def _since(self, name: str) -> int:
        """From when on a result serves that might be better on another try."""
        return self._work.now if self._everything or (self._is_due and name not in self._late) else 0

    def _task(
        self, name: str, analysis: Analysis, required: Mapping[str, DatasetChange], reword: bool
    ) -> Propose | None:
        """None if it has nothing to do that it has not done."""
        task = self._statuses.task(name, self._repairs[name].base, Analysed(required, analysis), self._suggested)
        proposals = [each for each in self._work.proposals_in(name) if not each.finished]
        if not (task.needed or proposals):
            return None
        records = (self._record_keys.of(self._work[each]) for each in task.incidents(proposals) if each in self._work)
        last = last_proposed(name, task.key(proposals, records, self._keys), self._services)
        if last and (last.reworded or not reword) and (not last.refusals or last.time >= self._since(name)):
            self._proposed[name] = last
            return None
        return replace(task, reword=reword, refusals=self._proposed.get(name, Proposed()).refusals)

    def _ask(self, tasks: Mapping[str, Task], lent: Mapping[str, CachedRepairs] = {}) -> dict[str, Response]:
        """The responses of those that did their task in time."""
        responses = self._requester.ask(tasks, self._work.now, lent)
        self._failures |= dict.fromkeys(tasks.keys() - responses.keys(), _BUSY)
        if tasks:
            self._take_in(responses)
        self._failures |= {name: _BUSY for name, each in responses.items() if each.ending is Ending.INTERRUPTED}
        return {name: response for name, response in responses.items() if name not in self._failures}

    def _take_in(self, responses: Mapping[str, Response]) -> None:
        finished = [proposal for response in responses.values() for proposal in response.finished]
        self._work.know_proposals([*finished, *self._services.journal.proposals(self._services.dry_run)])
        for name, response in responses.items():
            self._statuses.end_retries(name, response.retried)
            if response.error:
                self._failures[name] = Unavailable(response.error, response.retry_after)

    def _each(self, step: Callable[[str], T], names: Collection[str] | None = None) -> dict[str, T]:
        """The step's result in each repository that has not failed, and does not fail now."""
        results = {}
        for name in (name for name in (self._repos if names is None else names) if name not in self._failures):
            with self._failures.boundary(name):
                results[name] = step(name)
        return results


def _has_changed_again(record: IncidentRecord) -> bool:
    return record.is_confirmed and bool(unconfirmed(record).schemas or unconfirmed(record).removed)
