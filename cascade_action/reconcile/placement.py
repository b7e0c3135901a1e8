"""Gives each incident that needs edits in a repository its proposal: one that is there already, or a new one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from cascade_action import report
from cascade_action.analysis import by_cause
from cascade_action.config.settings import RepoConfig
from cascade_action.lifecycle.proposals import ANSWERED, can_join, covers
from cascade_action.lifecycle.questions import by_question, is_answered, still_asks
from cascade_action.lifecycle.refusals import inherited_proposals
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.record import IncidentRecord, Phase
from cascade_action.reconcile.repo_work import RepoWork
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.tasks import Propose
from cascade_action.util.lazy import cached_property

_STANDING = (ProposalState.OPEN, ProposalState.EDITED, ProposalState.DECLINED)


class Placement:
    """It writes only to the journal."""

    def __init__(self, repo: RepoConfig, task: Propose, services: Services, work: RepoWork) -> None:
        self._repo, self._task, self._services, self._work = repo, task, services, work
        self._needed = task.certain.fingerprints
        self._files = {cause: {edit.path for edit in own.edits} for cause, own in by_cause(task.certain.patch).items()}

    @cached_property
    def asked(self) -> dict[str, Mapping[str, str]]:
        """What each incident's draft here asks. That of a schema's move has all its tables that need an edit."""
        task, asked = self._task, dict(self._task.asked)
        for records in by_question(self._work.records[each] for each in task.suggested.fingerprints):
            together = {old: new for record in records for old, new in task.asked[record.id].items()}
            # Tables that join later wait for the draft's answer, or a slow migration would open one for each.
            drafts = (each for each in self._work.unfinished if records[1:] and each.asks and each.state in _STANDING)
            earlier = (each.asks for each in drafts if each.asks.items() <= together.items())
            asked |= dict.fromkeys((record.id for record in records), next(earlier, together))
        return asked

    def reuse_answered_drafts(self) -> None:
        """A question that has its answer becomes the repair, unless the incident has one here already.

        One that someone pushed to cannot get another patch, so only a yes will do for it.
        """
        for draft in (each for each in self._live() if each.asks):
            own = [record for record in self._without_repair() if record.id in draft.incidents]
            fits = draft.state is ProposalState.OPEN or draft.repairs.items() <= self._needed.items()
            if fits and any(is_answered(draft, record) for record in own):
                self._work.save(replace(draft, asks={}, wording=draft.wording and ANSWERED))

    def place_repairs(self) -> dict[str, str]:
        """Returns why some incidents have to wait."""
        new, refusals = self._without_repair(), dict[str, str]()
        for is_planned in (False, True):  # apart, since a plan's pull request cannot be merged yet
            if group := [record for record in new if (record.phase is Phase.PLANNED) == is_planned]:
                refusals |= self._place(group)
        return refusals

    def place_questions(self) -> None:
        """Each has a draft of its own, since merging answers all of it. They leave half the room to repairs."""
        for records in by_question(self._work.records[each] for each in self._task.suggested.fingerprints):
            asked = self.asked[records[0].id]
            own = (each for each in self._work.unfinished if any(record.id in each.incidents for record in records))
            drafts = sum(bool(each.asks) for each in self._live())
            has_room = self._services.dry_run or (not self._is_full() and drafts < max(1, self._repo.max_open_prs // 2))
            if has_room and not any(still_asks(each, asked) for each in own):
                self._work.save(self._new(records, asked))

    def _live(self) -> list[Proposal]:
        return [each for each in self._work.unfinished if each.is_live]

    def _is_full(self) -> bool:
        return len(self._live()) >= self._repo.max_open_prs and not self._services.dry_run

    def _without_repair(self) -> list[IncidentRecord]:
        records = [self._work.records[each] for each in self._needed]
        known = [each for each in self._work.unfinished if not each.asks]
        known += (each for record in records for each in inherited_proposals(record, self._repo.name))
        return [
            record
            for record in records
            if not any(covers(each, record.id, self._needed[record.id], self._files[record.id]) for each in known)
        ]

    def _place(self, records: Sequence[IncidentRecord]) -> dict[str, str]:
        """Incidents that are ready together share a pull request, since one model may need all their repairs."""
        files = {path for record in records for path in self._files[record.id]}
        for proposal in (each for each in self._live() if not each.asks):
            members = [self._work.records[each] for each in proposal.incidents if each in self._needed]
            if can_join(proposal, members, records, files):
                self._work.save(replace(proposal, incidents=(*proposal.incidents, *(each.id for each in records))))
                return {}
        if self._is_full():
            limit = self._repo.max_open_prs
            reason = f"it has {len(self._live())} of Cascade's pull requests open, and `max_open_prs` is {limit}"
            return {record.id: reason for record in records}
        self._work.save(self._new(records))
        return {}

    def _new(self, records: Sequence[IncidentRecord], asks: Mapping[str, str] = {}) -> Proposal:
        repo, dry_run = self._repo, self._services.dry_run
        name = report.branch_name(repo.name, [record.incident for record in records], repo.branch_prefix)
        used = self._services.journal.branches_used(repo.name, dry_run)
        branch = next(each for n in count(1) if (each := name if n == 1 else f"{name}-{n}") not in used)
        return Proposal(repo.name, branch, dry_run, tuple(record.id for record in records), asks=asks)
