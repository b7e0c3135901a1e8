"""Takes one repository through a pass."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, cached_property, partial

from cascade_action.analysis import RepoAnalysis, RepoSnapshot, findings
from cascade_action.analysis.fetching import snapshot_at
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.lifecycle.refusals import inherited_proposals
from cascade_action.lifecycle.required_changes import fingerprint, returned_columns, reuses_a_name
from cascade_action.lifecycle.statuses import advance, with_proposals
from cascade_action.model.change import DatasetChange
from cascade_action.model.incident import Stage
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.record import IncidentRecord, RepoStatus
from cascade_action.reconcile.proposer import Proposer, observed
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.unit_of_work import UnitOfWork
from cascade_action.repair import TableLookup


class RepoReconciler:
    def __init__(self, repo: HostedRepo, services: Services, work: UnitOfWork, tables: TableLookup) -> None:
        self.name = repo.name
        self._repo, self._services, self._work = repo, services, work
        self._snapshot_at = cache(
            partial(snapshot_at, repo, config=services.config, tables=tables, suggest=services.suggest)
        )
        self._commit = ""  # of the default branch, once it is fetched

    @property
    def snapshot(self) -> RepoSnapshot:
        return self._snapshot_at(self._commit)

    def fetch(self) -> None:
        """Fetches the default branch, and learns what became of the proposals."""
        self._commit = self._repo.refresh()
        unmerged = (each for each in self._work.proposals_in(self.name) if each.state is not ProposalState.MERGED)
        seen = [observed(proposal, self._repo, self._commit) for proposal in unmerged]
        for proposal in seen:
            self._work.put_proposal(proposal)
        if any(proposal.state is ProposalState.MERGED for proposal in seen):
            self._commit = self._repo.refresh()  # the forge may know of a merge that came just after the fetch

    def mark_unverifiable(self, required: Mapping[str, DatasetChange]) -> None:
        """After a swap of names, a file that was edited since its repair was offered may or may not have it."""
        for record in (self._work[incident] for incident, each in required.items() if reuses_a_name(each.change)):
            status = record.status_in(self.name)
            is_watched = status.findings.changed and not status.unverifiable
            if is_watched and self._repo.has_changed(status.findings.changed, status.commit, self._commit):
                repos = tuple(replace(each, unverifiable=True) if each is status else each for each in record.repos)
                self._work.put(replace(record, repos=repos))

    def propose(
        self, analysed: RepoAnalysis | None, required: Mapping[str, DatasetChange], reword: bool
    ) -> dict[str, RepoStatus]:
        """Brings the pull requests in step with the analysis, and returns each incident's status."""
        refusals = self._proposer.run(analysed, required, reword)
        if analysed is None:  # as nothing was required
            return {}
        statuses = {key: self._status(self._work[key], change, analysed) for key, change in required.items()}
        return {key: replace(status, error=refusals.get(key, "")) for key, status in statuses.items()}

    def last_known(self, record: IncidentRecord) -> RepoStatus:
        return with_proposals(record.status_in(self.name), self._proposals_of(record))

    @cached_property
    def _proposer(self) -> Proposer:
        return Proposer(self._repo, self._commit, self._services, self._work)

    def _status(self, record: IncidentRecord, required: DatasetChange, analysed: RepoAnalysis) -> RepoStatus:
        needs = findings(analysed.patch, record.id)
        returned = returned_columns(self._work.history(record.dataset), record, self.name, self.snapshot.files)
        needs = replace(needs, leftovers=(*needs.leftovers, *returned))
        proposals, repairs = self._proposals_of(record), {record.id: fingerprint(required)}
        status = advance(record.status_in(self.name), self._commit, needs, proposals, repairs)
        if status.outcome is Stage.EDITED and not status.reason:
            branch = next(each.branch for each in proposals if each.state is ProposalState.EDITED)
            patch = self._snapshot_at(self._repo.forge.heads()[branch]).repair(analysed.changes)
            if findings(patch, record.id).changed:
                status = replace(status, reason="someone else pushed to its branch, which still needs a repair")
        passed_on = tuple(change for change in analysed.passed_on if record.id in change.causes)
        return replace(status, coverage=self.snapshot.coverage, passed_on=passed_on)

    def _proposals_of(self, record: IncidentRecord) -> list[Proposal]:
        own = [each for each in self._work.proposals_in(self.name) if record.id in each.incidents]
        return own + inherited_proposals(record, self.name)
