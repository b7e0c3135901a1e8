"""Takes one repository through a pass."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from cascade_action.analysis import RepoAnalysis, RepoSnapshot, findings, snapshot_at
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.lifecycle.required_changes import fingerprint, returned_columns, reuses_a_name
from cascade_action.lifecycle.statuses import advance, with_proposals
from cascade_action.model.change import DatasetChange
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.record import IncidentRecord, RepoStatus
from cascade_action.reconcile.proposer import Proposer, observed
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.unit_of_work import UnitOfWork
from cascade_action.repair import TableLookup


class RepoReconciler:
    def __init__(self, repo: HostedRepo, services: Services, work: UnitOfWork, tables: TableLookup) -> None:
        self.name = repo.name
        self._repo, self._services, self._work, self._tables = repo, services, work, tables
        self._commit = ""  # of the default branch, once it is fetched

    @cached_property
    def snapshot(self) -> RepoSnapshot:
        return snapshot_at(self._repo, self._commit, self._services.config, self._tables, self._services.suggest)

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
        statuses = {}
        for incident, change in required.items():
            record, needs = self._work[incident], findings(analysed.patch, incident)
            returned = returned_columns(self._work.history(record.dataset), record, self.name, self.snapshot.files)
            needs = replace(needs, leftovers=(*needs.leftovers, *returned))
            repairs = {incident: fingerprint(change)}
            status = advance(record.status_in(self.name), self._commit, needs, self._proposals_of(record), repairs)
            statuses[incident] = replace(status, coverage=self.snapshot.coverage, error=refusals.get(incident, ""))
        return statuses

    def last_known(self, record: IncidentRecord) -> RepoStatus:
        return with_proposals(record.status_in(self.name), self._proposals_of(record))

    @cached_property
    def _proposer(self) -> Proposer:
        return Proposer(self._repo, self._commit, self._services, self._work)

    def _proposals_of(self, record: IncidentRecord) -> list[Proposal]:
        return [each for each in self._work.proposals_in(self.name) if record.id in each.incidents]
