"""All configured repositories during one pass. One that fails is set aside with its reason, and the rest go on."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.errors import Unavailable
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.impact import AnalysedRepo, table_lookup
from cascade_action.model.case import Case, Fate, Outage, Proposal
from cascade_action.model.change import Change, TableChange
from cascade_action.model.incident import Progress, Stage
from cascade_action.reconcile import schedule
from cascade_action.reconcile.demands import (
    demand,
    former_names,
    returned_columns,
    reuses_a_name,
    reversal,
    table_change,
)
from cascade_action.reconcile.docket import Docket
from cascade_action.reconcile.failures import explain
from cascade_action.reconcile.fates import observe
from cascade_action.reconcile.feeding import fed_changes
from cascade_action.reconcile.proposals import LIVE, Proposer
from cascade_action.reconcile.states import advance
from cascade_action.reconcile.survey import Survey, findings
from cascade_action.repair import Suggest

logger = logging.getLogger("datahub_actions.cascade")

_UNVERIFIABLE = "the change reuses a column's name, so Cascade cannot tell whether the files edited since follow it"


class Estate:
    def __init__(
        self, docket: Docket, config: Config, catalog: Catalog, proposals: list[Proposal], suggest: Suggest | None
    ) -> None:
        self._docket = docket
        self._config = config
        self._catalog = catalog
        self._proposals = proposals
        self._suggest = suggest
        self._outages = docket.journal.outages()
        self._surveys: dict[str, Survey] = {}
        self._down: dict[str, str] = {}  # repository to reason

    @property
    def repositories(self) -> list[AnalysedRepo]:
        return [survey.repository for survey in self._surveys.values()]

    @property
    def is_whole(self) -> bool:
        return not self._down

    def look_at(self, remotes: Sequence[HostedRepo], ignore_back_off: bool) -> None:
        """Fetches each repository, and learns what became of its proposals."""
        tables = table_lookup(self._catalog, self._config.envs)
        for remote in remotes:
            outage = self._outages.get(remote.name)
            if outage and outage.until > self._docket.now and not ignore_back_off:
                self._down[remote.name] = outage.reason
                continue
            with self._setting_aside(remote.name):
                self._surveys[remote.name] = Survey(remote, self._observe(remote), tables, self._suggest)

    def is_read(self, case: Case, changes: Sequence[Change]) -> bool:
        """Whether a default branch has taken up the new names that these change. One out of sight may have."""
        certain = [replace(change, certain=True) for change in changes]
        for name, survey in list(self._surveys.items()):
            with self._setting_aside(name):
                patch = survey.repair([table_change(case.incident, certain)])
                needy = {edit.path for edit in patch.edits} | {leftover.path for leftover in patch.leftovers}
                if needy - survey.untouched_by(table_change(case.incident)):
                    return True
        return any(each.head and each.repo in self._down for each in self._proposals if case.id in each.incidents)

    def fates(self, case: Case) -> set[Fate]:
        return {each.fate for each in self._proposals if case.id in each.incidents}

    def survey(self, cases: Sequence[Case]) -> None:
        """Works out each repository's patch. A patch that changes a model's columns is a change for the others."""
        incidents, own = [case.incident for case in cases], {}
        for name, survey in list(self._surveys.items()):
            with self._setting_aside(name):
                followed = (case for case in cases if not self._is_unverifiable(case, survey))
                own[name] = tuple(
                    change for case in followed for change in self._demands(case, survey) if change.changes
                )
                survey.follow(own[name])
        for _ in self._config.repos[1:]:  # a name passes through each repository at most once
            for name, survey in list(self._surveys.items()):
                with self._setting_aside(name):
                    others = [other for other in self._surveys.values() if other is not survey]
                    survey.follow(own[name] + fed_changes(others, incidents, self._catalog, self._config.envs))

    def has_moved(self, case: Case) -> bool:
        """Whether a default branch is no longer the one that the case was assessed on."""
        earlier = {each.repo: each for each in case.incident.progress}
        return any(
            name not in earlier or (earlier[name].base != survey.base and earlier[name].stage is not Stage.REPAIRED)
            for name, survey in self._surveys.items()
        )

    def repairs(self, case: Case) -> bool:
        return any(case.id in edit.causes for survey in self._surveys.values() for edit in survey.patch.edits)

    def is_untidy(self, case: Case) -> bool:
        """Whether a branch of a closed case is still to be withdrawn."""
        unfinished = (each for each in self._proposals if not each.finished and case.id in each.incidents)
        return any(each.repo in self._down or each.fate is Fate.WITHDRAWING for each in unfinished)

    def propose(self, cases: Sequence[Case]) -> None:
        proposers: dict[str, Proposer] = {}
        for name, survey in list(self._surveys.items()):
            with self._setting_aside(name):
                proposers[name] = Proposer(self._docket, self._config, survey, self._proposals)
                proposers[name].propose(cases)
        for name in list(self._surveys)[:-1]:  # the last one knew all its sisters
            with self._setting_aside(name):
                proposers[name].refresh(cases)
        for case in cases:
            progress = (self._progress(case, repo.name, proposers.get(repo.name)) for repo in self._config.repos)
            case.amend(progress=tuple(progress))
        for case in self._docket:
            case.amend(progress=tuple(self._with_pull_request(case, each) for each in case.incident.progress))
        with self._docket.journal.transaction() as transaction:
            for name in self._outages.keys() - self._down.keys():
                transaction.end_outage(name)

    def _observe(self, remote: HostedRepo) -> str:
        base = remote.refresh()
        proposals = [proposal for proposal in self._proposals if proposal.repo == remote.name]
        unmerged = [proposal for proposal in proposals if proposal.fate is not Fate.MERGED]
        for proposal in proposals:
            observe(proposal, remote, base)
        # The forge may know of a merge that came just after the fetch.
        return remote.refresh() if any(proposal.fate is Fate.MERGED for proposal in unmerged) else base

    def _demands(self, case: Case, survey: Survey) -> Iterator[TableChange]:
        whole = demand(case, self._docket)
        if undone := reversal(case, self._docket):
            earlier, undoing = undone
            survey.spare(undoing, survey.untouched_by(earlier))
            yield undoing
            whole = replace(whole, changes=tuple(each for each in whole.changes if each not in undoing.changes))
        yield whole
        yield former_names(case, whole)

    def _is_unverifiable(self, case: Case, survey: Survey) -> bool:
        name, earlier = survey.remote.name, case.progress_in(survey.remote.name)
        watched = name not in case.unverifiable and reuses_a_name(demand(case, self._docket))
        if watched and earlier and earlier.findings.changed and earlier.base != survey.base:
            touched = survey.remote.checkout.changed_paths(earlier.base, survey.base)
            if not set(touched).isdisjoint(map(survey.remote.from_root, earlier.findings.changed)):
                case.unverifiable += (name,)
        return name in case.unverifiable

    def _progress(self, case: Case, repo: str, proposer: Proposer | None) -> Progress:
        earlier = case.progress_in(repo) or Progress(repo, Stage.CLEAN)
        if proposer is None or repo in self._down:
            return replace(earlier, stage=Stage.BLOCKED, reason=self._down[repo])
        survey, proposal = self._surveys[repo], self._proposal(case, repo)
        merged = proposal is not None and proposal.fate is Fate.MERGED
        if repo in case.unverifiable and not merged and earlier.stage is not Stage.REPAIRED:
            return replace(earlier, stage=Stage.MANUAL, reason=_UNVERIFIABLE)
        current = proposal is not None and proposer.is_current(proposal, case)
        needs = findings(survey.patch, case.id)
        returned = returned_columns(case, self._docket, repo, survey.project.files)
        progress = advance(
            earlier, survey.base, replace(needs, leftovers=(*needs.leftovers, *returned)), proposal, current
        )
        if reason := proposer.blocked.get(case.id):
            return replace(progress, stage=Stage.BLOCKED, reason=reason)
        return progress

    def _with_pull_request(self, case: Case, progress: Progress) -> Progress:
        proposal = self._proposal(case, progress.repo)
        return replace(progress, pull_request=proposal.pull) if proposal and proposal.pull else progress

    def _proposal(self, case: Case, repo: str) -> Proposal | None:
        """The one that speaks for the case: a live one, else a refused one, else any."""
        proposals = [each for each in self._proposals if each.repo == repo and case.id in each.incidents]
        return max(proposals, key=lambda each: (each.fate in LIVE, each.fate is Fate.DECLINED), default=None)

    @contextmanager
    def _setting_aside(self, repo: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # noqa: BLE001 (it is shown as the reason)
            failure = explain(error)
            failures = self._outages[repo].failures + 1 if repo in self._outages else 1
            asked = failure.retry_after if isinstance(failure, Unavailable) else None
            logger.warning("Repository %s is blocked: %s", repo, failure)
            self._down[repo] = str(failure)
            self._surveys.pop(repo, None)
            with self._docket.journal.transaction() as transaction:
                transaction.save_outage(
                    Outage(repo, str(failure), failures, schedule.back_off(self._docket.now, failures, asked))
                )
