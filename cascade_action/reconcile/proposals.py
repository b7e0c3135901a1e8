"""Keeps one repository's branches and pull requests in step with what its default branch needs.

Intent is journalled before each effect, so that after a crash the forge's state can be told from a person's doing.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from cascade_action import report
from cascade_action.config.settings import Config, Mode
from cascade_action.errors import Conflict, Refused
from cascade_action.git.build import verify
from cascade_action.model.case import Case, Fate, Proposal
from cascade_action.model.patch import Findings, Outcome, Patch
from cascade_action.model.pull_request import PullState
from cascade_action.reconcile.demands import fingerprint
from cascade_action.reconcile.docket import Docket, digest
from cascade_action.reconcile.fates import observe
from cascade_action.reconcile.survey import FED_BY, Survey, findings
from cascade_action.util import metrics
from cascade_action.util.clock import SECOND

LIVE = (Fate.OPEN, Fate.EDITED)


class Proposer:
    def __init__(self, docket: Docket, config: Config, survey: Survey, proposals: list[Proposal]) -> None:
        self._docket = docket
        self._config = config
        self._survey = survey
        self._remote = survey.remote
        self._forge = survey.remote.forge
        self._everywhere = proposals  # of all repositories
        self._needed = {cause for edit in survey.patch.edits for cause in edit.causes}
        self._pushed: set[str] = set()  # branches that are known to be up to date
        self.blocked: dict[str, str] = {}  # incident id to reason

    @property
    def proposals(self) -> list[Proposal]:
        return [each for each in self._everywhere if each.repo == self._remote.name]

    def propose(self, cases: Sequence[Case]) -> None:
        """`cases` are all those that the survey covers."""
        working = {case.id: case for case in cases}
        for proposal in self.proposals:
            if proposal.fate not in LIVE or not self._members(proposal, working):
                self._attempt(self._retire, proposal, working)
        self._place([case for case in cases if case.id in self._needed and not self._is_placed(case)], working)
        self.refresh(cases)

    def refresh(self, cases: Sequence[Case]) -> None:
        """Also run once every repository has proposed, so that sister pull requests can name each other."""
        working = {case.id: case for case in cases}
        for proposal in self.proposals:
            if proposal.fate in LIVE and self._members(proposal, working) and not proposal.finished:
                self._attempt(self._ensure, proposal, working)

    def is_current(self, proposal: Proposal, case: Case) -> bool:
        return proposal.repairs.get(case.id) == self._fingerprint(case)

    def _attempt(
        self, step: Callable[[Proposal, Mapping[str, Case]], None], proposal: Proposal, working: Mapping[str, Case]
    ) -> None:
        """A refusal concerns one proposal. An outage concerns the repository, and is raised."""
        if self._waits(proposal, working) or not self.blocked.keys().isdisjoint(proposal.incidents):
            return
        try:
            step(proposal, working)
        except (Refused, Conflict) as error:
            self.blocked |= dict.fromkeys(proposal.incidents, str(error))

    def _waits(self, proposal: Proposal, working: Mapping[str, Case]) -> bool:
        """For an incident that is open but could not be looked at: its repair must not be taken out."""
        others = (self._docket.get(incident) for incident in proposal.incidents if incident not in working)
        return any(case and case.is_open for case in others)

    def _members(self, proposal: Proposal, working: Mapping[str, Case]) -> list[Case]:
        return [working[each] for each in proposal.incidents if each in working and each in self._needed]

    def _is_placed(self, case: Case) -> bool:
        for proposal in (each for each in self.proposals if case.id in each.incidents and not each.finished):
            if proposal.fate in (*LIVE, Fate.DECLINED, Fate.WITHDRAWING):
                return True
            # Merged and still broken, as after a revert. Proposing the same again would be a loop.
            still = set(findings(self._survey.patch, case.id).changed) & set(proposal.files)
            if proposal.fate is Fate.MERGED and still and self.is_current(proposal, case):
                return True
        return False

    def _place(self, cases: Sequence[Case], working: Mapping[str, Case]) -> None:
        """Incidents that are ready together share a pull request, since one model may need all their repairs."""
        if not cases:
            return
        live = [each for each in self.proposals if each.fate in LIVE and not each.finished]
        proposal = next((each for each in live if self._can_join(each, cases, working)), None)
        limit = self._remote.config.max_open_prs
        if proposal is None and len(live) >= limit:
            reason = f"it has {len(live)} of Cascade's pull requests open, and `max_open_prs` is {limit}"
            self.blocked |= {case.id: reason for case in cases}
            return
        if proposal is None:
            proposal = Proposal(self._remote.name, self._new_branch(cases), self._config.mode is Mode.DRY_RUN)
            self._everywhere.append(proposal)
        proposal.incidents += [case.id for case in cases]
        self._save(proposal)

    def _can_join(self, proposal: Proposal, cases: Sequence[Case], working: Mapping[str, Case]) -> bool:
        ids, runs = {case.id for case in cases}, {run for case in cases for run in case.run_ids}
        files = {edit.path for edit in self._survey.patch.edits if ids.intersection(edit.causes)}
        same_run = any(runs.intersection(member.run_ids) for member in self._members(proposal, working))
        return proposal.fate is Fate.OPEN and (
            same_run or proposal.head is None or not files.isdisjoint(proposal.files)
        )

    def _new_branch(self, cases: Sequence[Case]) -> str:
        name = report.branch_name(self._remote.name, [case.incident for case in cases])
        used = self._docket.journal.branches_used(self._remote.name, self._config.mode is Mode.DRY_RUN)
        return next(each for n in count(1) if (each := name if n == 1 else f"{name}-{n}") not in used)

    def _ensure(self, proposal: Proposal, working: Mapping[str, Case]) -> None:
        members = self._members(proposal, working)
        patch = self._survey.patch_for({case.id for case in members})
        if proposal.fate is Fate.OPEN and proposal.branch not in self._pushed:
            self._ensure_pushed(proposal, members, patch)
            self._pushed.add(proposal.branch)
        if proposal.fate is Fate.OPEN or (proposal.fate is Fate.EDITED and proposal.pull is None):
            self._ensure_described(proposal, members, patch)
        if proposal.fate is Fate.EDITED and proposal.pull and not all(self.is_current(proposal, m) for m in members):
            self._comment(proposal, "left-alone", report.comment_left_alone([case.incident for case in members]))
        if proposal.fate is Fate.OPEN and not proposal.introduced:
            self._introduce(proposal, members)

    def _ensure_pushed(self, proposal: Proposal, members: Sequence[Case], patch: Patch) -> None:
        message = report.commit_message([case.incident for case in members], findings(patch))
        time = max(case.incident.opened for case in members)  # not the clock: the same repair is the same commit
        commit = self._remote.commit(self._survey.base, patch.edits, message, time)
        if commit == proposal.head:
            return
        if self._remote.config.verify_command and commit != proposal.pushing:
            proposal.built = verify(self._remote.checkout, commit, self._remote.config)
        proposal.pushing, proposal.files = commit, [edit.path for edit in patch.edits]
        proposal.repairs = {case.id: self._fingerprint(case) for case in members}
        self._save(proposal)
        if proposal.head is None:
            observe(proposal, self._remote, self._survey.base)  # the branch may outlive a journal that was lost
        if proposal.fate is Fate.OPEN and proposal.pushing:
            self._forge.push(proposal.branch, commit, expected=proposal.head)
            proposal.head, proposal.pushing = commit, None
            self._tell(members, f"pushed {commit[:10]} to {proposal.branch} in {proposal.repo}")
        self._save(proposal)

    def _ensure_described(self, proposal: Proposal, members: Sequence[Case], patch: Patch) -> None:
        found = replace(findings(patch), built=proposal.built)
        context = self._context(proposal, members, patch, found)
        wording = report.pull_request_wording(proposal.repo, [case.incident for case in members], found, context)
        if proposal.pull and proposal.wording == digest(wording):
            return
        is_new = proposal.pull is None or not proposal.wording
        proposal.pull = self._forge.ensure_open(proposal.branch, self._remote.config.branch, wording)
        proposal.wording = digest(wording)
        if is_new:
            self._tell(members, f"opened {proposal.pull.url}")
            for case in members:
                metrics.EVENT_TO_PULL_REQUEST.observe(max(self._docket.now - case.incident.opened, 0) / SECOND)
        self._save(proposal)

    def _context(self, proposal: Proposal, members: Sequence[Case], patch: Patch, found: Findings) -> report.Context:
        ids = {case.id for case in members}
        related = {
            other.repo: other.pull.url
            for other in self._everywhere
            if other.repo != proposal.repo and other.pull and other.fate in (*LIVE, Fate.MERGED)
            if ids.intersection(other.incidents)
        }
        feeders = {cause for edit in patch.edits for cause in edit.causes if cause.startswith(FED_BY)}
        early = any(case.incident.announced for case in members)
        return report.Context(
            strategy=self._remote.strategy,
            draft=patch.draft or early or found.built.outcome is Outcome.FAILED,
            catalog_url=self._config.catalog_url,
            related=tuple(sorted(related.items())),
            merge_after=tuple(sorted(cause.removeprefix(FED_BY) for cause in feeders)),
        )

    def _introduce(self, proposal: Proposal, members: Sequence[Case]) -> None:
        """Labels and reviewers are a courtesy: a refusal is noted, and the pull request stands."""
        assert proposal.pull is not None
        assets = [asset for case in members if case.incident.impact for asset in case.incident.impact.assets]
        owners = {owner for asset in assets if asset.repo == proposal.repo for owner in asset.owners}
        reviewers = sorted({self._config.reviewers[owner] for owner in owners & self._config.reviewers.keys()})
        labels = self._remote.config.forge.labels
        for ensure, names in ((self._forge.ensure_labels, labels), (self._forge.ensure_reviewers, reviewers)):
            try:
                if names:
                    ensure(proposal.pull, names)
            except Refused as error:
                self._tell(members, f"could not add {', '.join(names)} to {proposal.pull.url}: {error}")
        proposal.introduced = True
        self._save(proposal)

    def _retire(self, proposal: Proposal, working: Mapping[str, Case]) -> None:
        """Tidies up after a proposal that is over, or that nothing needs any more."""
        cases = [case for incident in proposal.incidents if (case := self._docket.get(incident))]
        reason = next((case.cancelled for case in cases if case.cancelled), "the default branch no longer needs it")
        if proposal.fate is Fate.OPEN:
            proposal.fate = Fate.WITHDRAWING
            self._save(proposal)
        if proposal.fate is Fate.WITHDRAWING:
            self._withdraw(proposal, reason)
            self._tell(cases, f"withdrew {proposal.branch} in {proposal.repo}: {reason}")
        elif proposal.fate is Fate.EDITED and proposal.pull:
            self._comment(proposal, "left-alone", report.comment_not_needed(reason))
        # A refusal or a merge is remembered while its incidents need repairs, and a refused branch may be reopened.
        proposal.finished = proposal.fate is Fate.WITHDRAWN or not self._members(proposal, working)
        untouched = proposal.head is not None and self._forge.heads().get(proposal.branch) == proposal.head
        if untouched and proposal.head and (proposal.finished or proposal.fate is Fate.MERGED):
            self._forge.delete(proposal.branch, expected=proposal.head)
        self._save(proposal)

    def _withdraw(self, proposal: Proposal, reason: str) -> None:
        pull = self._forge.find(proposal.branch)
        head = self._forge.heads().get(proposal.branch)
        if head and head == proposal.pushing:
            proposal.head = head
        if pull and pull.state is PullState.OPEN and head == proposal.head:
            self._forge.ensure_comment(pull, "closed", report.comment_closed(reason))
            self._forge.ensure_closed(pull)
        if head and head == proposal.head:
            self._forge.delete(proposal.branch, expected=head)
        if known := pull or proposal.pull:
            proposal.pull = replace(known, state=PullState.CLOSED) if head in (None, proposal.head) else known
        proposal.fate = Fate.WITHDRAWN

    def _comment(self, proposal: Proposal, topic: str, body: str) -> None:
        if proposal.pull and proposal.comment != digest(body):
            self._forge.ensure_comment(proposal.pull, topic, body)
            proposal.comment = digest(body)
            self._save(proposal)

    def _fingerprint(self, case: Case) -> str:
        return digest(*(fingerprint(change) for change in self._survey.changes if change.causes == (case.id,)))

    def _tell(self, cases: Sequence[Case], text: str) -> None:
        for case in cases:
            self._docket.note(case, text, is_write=True)

    def _save(self, proposal: Proposal) -> None:
        with self._docket.journal.transaction() as transaction:
            self._docket.save_in(transaction)
            transaction.save_proposal(proposal)
