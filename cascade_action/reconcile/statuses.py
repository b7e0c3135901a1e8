"""Keeps each incident's status in each repository in step with the analysis and the proposals."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from cascade_action.analysis import Analysis, RepoAnalysis, by_cause, findings, may_concern, may_reach
from cascade_action.errors import Busy, CascadeError, Failures
from cascade_action.lifecycle.denials import denied_edits
from cascade_action.lifecycle.questions import suggestions, with_question
from cascade_action.lifecycle.refusals import inherited_proposals
from cascade_action.lifecycle.required_changes import fingerprint, pausing_flap, returned_columns, taken_out
from cascade_action.lifecycle.statuses import advance, with_proposals, without_answer
from cascade_action.model.change import DatasetChange
from cascade_action.model.incident import Stage
from cascade_action.model.patch import Findings
from cascade_action.model.proposal import Proposal
from cascade_action.model.record import IncidentRecord, RepoStatus
from cascade_action.reconcile.merge_order import may_follow
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.tasks import Base, Needs, Propose, Proposed, Related
from cascade_action.reconcile.unit_of_work import UnitOfWork
from cascade_action.util.values import updated

_NOTHING = Findings()


class Analysed(NamedTuple):
    changes: Mapping[str, DatasetChange]  # by incident
    analysis: Analysis


class Statuses:
    def __init__(self, services: Services, work: UnitOfWork) -> None:
        self._config, self._work = services.config, work
        self._needs = cache(_needs)

    def put(self, incident: str, status: RepoStatus) -> None:
        self._put_all(incident, (status if each.repo == status.repo else each for each in self._work[incident].repos))

    def retries(self) -> dict[str, tuple[str, ...]]:
        """The incidents that a person asked to try again, by the repositories that have not been told."""
        found: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for record in self._work:
            for status in (status for status in record.repos if status.retry):
                found[status.repo] += (record.id,)
        return dict(found)

    def end_retries(self, repo: str, incidents: Collection[str]) -> None:
        self._work.load(self._work.journal.datasets_of(incidents))
        for incident in (each for each in incidents if each in self._work):
            self.put(incident, replace(self._work[incident].status_in(repo), retry=False))

    def follow_proposals(self) -> None:
        """Takes over what the forges have told, which needs no analysis."""
        for record in self._work:
            self._put_all(record.id, (self._last_known(record, status) for status in record.repos))

    def task(self, name: str, base: Base, certain: Analysed, suggested: Analysed | None) -> Propose:
        needs = self._needs_in(name, certain, are_questions=False)
        guesses = self._needs_in(name, suggested, are_questions=True) if suggested else Needs()
        proposed = {each for own in self._work.proposals_in(name) if not own.finished for each in own.incidents}
        asking = (proposed | guesses.fingerprints.keys()) & suggested.changes.keys() if suggested else set()
        return Propose(
            base,
            needs,
            guesses,
            {each: suggestions(self._work[each]) for each in sorted(asking)},
            tuple(sorted(each for each in proposed if each in certain.changes and each not in needs.fingerprints)),
            tuple(each for each in needs.fingerprints if _is_out_of_sight(self._work[each], name)),
            tuple(sorted(each for each in proposed if each in self._work and self._is_paused(self._work[each]))),
        )

    def follow_questions(self, suggested: Analysed) -> None:
        """Keeps each draft's patch, which counts as the repair once it is merged."""
        for name, analysed in suggested.analysis.repos.items():
            for incident, patch in self._needs(analysed).items():
                if incident in suggested.changes:
                    status = self._work[incident].status_in(name)
                    self.put(incident, with_question(status, self._work.proposals_of(incident, name), patch))

    def advance(
        self,
        analysis: Analysis,
        required: Mapping[str, DatasetChange],
        proposed: Mapping[str, Proposed],
        failures: Failures,
    ) -> None:
        self.follow_proposals()
        for incident, change in required.items():
            record, repairs, statuses = self._work[incident], {incident: fingerprint(change)}, []
            for name in (repo.name for repo in self._config.repos):
                status: RepoStatus | None = None
                if name in analysis.repos and isinstance(failures.get(name), Busy | None):
                    with failures.boundary(name):
                        answer = None if name in failures else proposed.get(name, Proposed())
                        status = self._advanced(record, repairs, analysis.repos[name], answer)
                statuses.append(status or self._unread(record, change, name, failures[name]))
            self._put_all(incident, filter(None, statuses))

    def _is_paused(self, record: IncidentRecord) -> bool:
        return bool(pausing_flap(self._work.history(record.dataset), record))

    def _needs_in(self, name: str, of: Analysed, are_questions: bool) -> Needs:
        if (analysed := of.analysis.repos.get(name)) is None:
            return Needs()
        needs = self._needs(analysed)
        needed = {each: fingerprint(of.changes[each]) for each in of.changes if each in needs and needs[each].changed}
        if are_questions:
            needed = {each: own for each, own in needed.items() if name not in self._work[each].unasked}
        if not needed:
            return Needs()
        follows = tuple(each for each in analysed.changes if not needed.keys().isdisjoint(each.causes))
        related = tuple(self._related(name, needed, are_questions))
        return Needs(replace(analysed.patch, readers=()), needed, follows, related)

    def _related(self, name: str, needed: Collection[str], are_questions: bool) -> Iterator[Related]:
        for other in sorted(self._work.proposals, key=lambda each: (each.repo, each.branch)):
            shared = tuple(each for each in other.incidents if each in needed)
            if shared and other.repo != name and other.pull and other.is_live and bool(other.asks) == are_questions:
                repairs = ((each, _offered(self._work[each].status_in(other.repo), other)) for each in shared)
                following = tuple((each, own) for each, own in repairs if may_follow(own, name))
                yield Related(other.repo, other.pull.url, shared, following)

    def _advanced(
        self, record: IncidentRecord, repairs: Mapping[str, str], analysed: RepoAnalysis, answer: Proposed | None
    ) -> RepoStatus:
        """`answer` is None while the repository is still proposing."""
        name, snapshot = analysed.config.name, analysed.snapshot
        needs = self._needs(analysed).get(record.id, _NOTHING)
        returned = returned_columns(self._work.history(record.dataset), record, name, snapshot.files)
        if to_revert := (*returned, *denied_edits(record, name, snapshot.files)):
            needs = replace(needs, leftovers=needs.leftovers + to_revert)
        last, step = record.status_in(name), advance if answer else without_answer
        status = step(last, snapshot.commit, needs, self._proposals_of(record, name), repairs)
        if answer and status.outcome is Stage.EDITED and not status.reason and record.id in answer.unrepaired:
            status = replace(status, reason="someone else pushed to its branch, which still needs a repair")
        return updated(
            status,
            coverage=analysed.coverage,
            passed_on=tuple(change for change in analysed.passed_on if record.id in change.causes),
            ids=analysed.ids.get(record.incident.table_change.table, ()),
            error=answer.refusals.get(record.id, "") if answer else last.error,
        )

    def _unread(self, record: IncidentRecord, change: DatasetChange, name: str, why: CascadeError) -> RepoStatus | None:
        """None if the incident has no use for the repository."""
        last = self._last_known(record, record.status_in(name))
        has_returned = any(taken_out(self._work.history(record.dataset), record, name))
        if has_returned or last.outcome not in (None, Stage.CLEAN) or may_concern(change, name, self._config):
            return (
                replace(last, awaited=True) if isinstance(why, Busy) else replace(last, awaited=False, error=str(why))
            )
        # Even an added column can make a name ambiguous, which is worth a wait although not a page.
        if isinstance(why, Busy) and last.outcome is None and may_reach(change, name, self._config):
            return replace(last, awaited=True)
        return replace(last, awaited=False, error="") if last.outcome else None

    def _last_known(self, record: IncidentRecord, status: RepoStatus) -> RepoStatus:
        own = self._work.proposals_of(record.id, status.repo)
        if not (own or record.refused or status.question):
            return status
        return with_question(
            with_proposals(status, self._proposals_of(record, status.repo)), own, is_over=not record.is_open
        )

    def _proposals_of(self, record: IncidentRecord, name: str) -> list[Proposal]:
        """Its repairs. A question is none."""
        own = (each for each in self._work.proposals_of(record.id, name) if not each.asks)
        return [*own, *inherited_proposals(record, name)]

    def _put_all(self, incident: str, statuses: Iterable[RepoStatus]) -> None:
        record = self._work[incident]
        if (repos := tuple(statuses)) != record.repos:
            self._work.put(replace(record, repos=repos))


def _is_out_of_sight(record: IncidentRecord, seen_from: str) -> bool:
    return any(each.error and each.outcome is Stage.PROPOSED for each in record.repos if each.repo != seen_from)


def _offered(status: RepoStatus, proposal: Proposal) -> Findings:
    return status.question.findings if proposal.asks and status.question else status.findings


def _needs(analysed: RepoAnalysis) -> dict[str, Findings]:
    return {cause: findings(patch) for cause, patch in by_cause(analysed.patch).items()}
