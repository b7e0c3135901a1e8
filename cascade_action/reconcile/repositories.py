"""Takes the repositories through a pass. One that fails is set aside with its reason, and the others go on."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace

from cascade_action.analysis import Analysis, RepoSnapshot, Resolver, analyse, findings, snapshot_at
from cascade_action.errors import CascadeError, Failures, Unavailable
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.lifecycle.confirmation import Adoption
from cascade_action.lifecycle.history import unconfirmed
from cascade_action.lifecycle.required_changes import fingerprint, returned_columns, reuses_a_name
from cascade_action.lifecycle.schedule import back_off
from cascade_action.lifecycle.statuses import advance, with_proposals
from cascade_action.model.change import DatasetChange
from cascade_action.model.proposal import Outage, Proposal, ProposalState
from cascade_action.model.record import IncidentRecord, RepoStatus
from cascade_action.reconcile.proposer import Proposer, observed
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.unit_of_work import UnitOfWork

logger = logging.getLogger("datahub_actions.cascade")


class RepoReconciler:
    def __init__(self, services: Services, work: UnitOfWork) -> None:
        self._services, self._work = services, work
        self._resolver = Resolver(services.catalog, services.config)
        self._outages = services.journal.outages()
        self._failures = Failures()
        self._backing_off: set[str] = set()
        self._commits: dict[str, str] = {}  # of the default branches
        self._snapshots: dict[str, RepoSnapshot] = {}
        self._proposers: dict[str, Proposer] = {}

    def fetch(self, ignore_back_off: bool) -> None:
        """Fetches each repository, and learns what became of its proposals."""
        for name, outage in self._outages.items():
            if outage.until > self._work.now and not ignore_back_off:
                self._backing_off.add(name)
        self._backing_off &= {repo.name for repo in self._services.repos}
        self._failures |= {name: CascadeError(self._outages[name].reason) for name in sorted(self._backing_off)}
        for repo in self._reachable():
            with self._failures.boundary(repo.name):
                commit = repo.refresh()
                unmerged = [
                    p for p in self._work.proposals if p.repo == repo.name and p.state is not ProposalState.MERGED
                ]
                seen = [observed(proposal, repo, commit) for proposal in unmerged]
                for proposal in seen:
                    self._work.put_proposal(proposal)
                # The forge may know of a merge that came just after the fetch.
                is_merged = any(proposal.state is ProposalState.MERGED for proposal in seen)
                self._commits[repo.name] = repo.refresh() if is_merged else commit

    def adoption(self, record: IncidentRecord) -> Adoption:
        """Whether a default branch has taken up the incident's change. It looks only if the table changed again."""
        if any(self._last_known(record, repo.name).adopted for repo in self._services.repos):
            return Adoption.YES
        if not (record.is_confirmed and (unconfirmed(record).schemas or unconfirmed(record).removed)):
            return Adoption.NO
        for repo in self._reachable():
            with self._failures.boundary(repo.name):
                if self._snapshot(repo).reads_new_names(record.incident.table_change):
                    return Adoption.UNKNOWN
        return Adoption.UNKNOWN if self._failures else Adoption.NO

    def analyse(self, required: Mapping[str, DatasetChange]) -> Analysis:
        snapshots, changes = [], dict(required)
        for repo in self._reachable():
            with self._failures.boundary(repo.name):
                snapshots += [self._snapshot(repo)] if required else []
                for incident, change in changes.items():
                    if self._mark_if_unverifiable(self._work[incident], change, repo):
                        changes[incident] = replace(change, parts_by_repo={**change.parts_by_repo, repo.name: ()})
        snapshots = [each for each in snapshots if each.repo.name not in self._failures]
        services = self._services
        analysis = analyse(list(changes.values()), snapshots, services.catalog, services.config, self._failures)
        self._failures |= analysis.failures
        return analysis

    def propose(self, analysis: Analysis, required: Mapping[str, DatasetChange], reword: bool) -> None:
        """Brings the pull requests in step with the analysis, and the incidents' statuses in step with both."""
        work = self._work
        work.save()  # an incident is journalled before its branch
        # While a repository whose patch changed some tables is out of reach, what their readers need is not known.
        known = {
            each: change for each, change in required.items() if change.offered.keys().isdisjoint(analysis.failures)
        }
        statuses: dict[tuple[str, str], RepoStatus] = {}
        for repo in self._reachable():
            with self._failures.boundary(repo.name):
                if repo.name not in self._proposers:
                    self._proposers[repo.name] = Proposer(repo, self._commits[repo.name], self._services, work)
                refusals = self._proposers[repo.name].run(analysis.repos.get(repo.name), known, reword)
                for incident, change in known.items():
                    status = self._advanced(work[incident], change, analysis, repo.name)
                    statuses[incident, repo.name] = replace(status, error=refusals.get(incident, ""))
        for record in work:
            repos = tuple(self._last_known(record, status.repo) for status in record.repos)
            if record.id in required:
                repos = tuple(
                    replace(self._last_known(record, repo.name), error=str(self._failures[repo.name]))
                    if repo.name in self._failures
                    else statuses.get((record.id, repo.name)) or self._last_known(record, repo.name)
                    for repo in self._services.repos
                )
            if repos != record.repos:
                work.put(replace(record, repos=repos))

    def save_outages(self) -> None:
        with self._work.saving() as transaction:
            transaction.end_outages(self._outages.keys() - self._failures.keys())
            for name in self._failures.keys() - self._backing_off:
                error, count = self._failures[name], self._outages[name].failures + 1 if name in self._outages else 1
                logger.warning("Repository %s is blocked: %s", name, error)
                until = back_off(self._work.now, count, error.retry_after if isinstance(error, Unavailable) else None)
                transaction.save_outage(Outage(name, str(error), count, until))

    def _reachable(self) -> Iterator[HostedRepo]:
        return (repo for repo in self._services.repos if repo.name not in self._failures)

    def _snapshot(self, repo: HostedRepo) -> RepoSnapshot:
        if repo.name not in self._snapshots:
            config, tables, suggest = self._services.config, self._resolver.columns, self._services.suggest
            self._snapshots[repo.name] = snapshot_at(repo, self._commits[repo.name], config, tables, suggest)
        return self._snapshots[repo.name]

    def _proposals_of(self, record: IncidentRecord, repo: str) -> list[Proposal]:
        return [each for each in self._work.proposals if each.repo == repo and record.id in each.incidents]

    def _last_known(self, record: IncidentRecord, repo: str) -> RepoStatus:
        return with_proposals(record.status_in(repo), self._proposals_of(record, repo))

    def _advanced(self, record: IncidentRecord, change: DatasetChange, analysis: Analysis, name: str) -> RepoStatus:
        snapshot, needs = analysis.repos[name].snapshot, findings(analysis.repos[name].patch, record.id)
        returned = returned_columns(self._work.history(record.dataset), record, name, snapshot.files)
        needs = replace(needs, leftovers=(*needs.leftovers, *returned))
        last, proposals = replace(record.status_in(name), coverage=snapshot.coverage), self._proposals_of(record, name)
        return advance(last, snapshot.commit, needs, proposals, {record.id: fingerprint(change)})

    def _mark_if_unverifiable(self, record: IncidentRecord, change: DatasetChange, repo: HostedRepo) -> bool:
        """After a swap of names, a file that was edited since its repair was offered may or may not have it."""
        status, commit = record.status_in(repo.name), self._commits[repo.name]
        is_watched = reuses_a_name(change.change) and status.findings.changed and status.commit != commit
        if status.unverifiable or not (is_watched and repo.has_changed(status.findings.changed, status.commit, commit)):
            return False
        repos = tuple(replace(each, unverifiable=True) if each is status else each for each in record.repos)
        self._work.put(replace(record, repos=repos))
        return True
