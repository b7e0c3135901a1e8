"""Keeps one repository's branches and pull requests in step with what its default branch needs.

Intent is journalled before each effect, so that after a crash the forge's state can be told from a person's doing.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from cascade_action import report
from cascade_action.errors import Conflict, Interrupted, Refused
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.git.build import verify
from cascade_action.impact.code_owners import CodeOwners
from cascade_action.lifecycle.proposals import (
    Action,
    Wanted,
    may_stay,
    next_action,
    observe,
    own_head,
)
from cascade_action.lifecycle.questions import is_answered, still_asks
from cascade_action.model.patch import Patch
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.pull_request import PullState, Wording
from cascade_action.model.record import IncidentRecord
from cascade_action.reconcile.placement import Placement
from cascade_action.reconcile.proposal_content import Content
from cascade_action.reconcile.repo_work import RepoWork
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.tasks import Needs, Propose
from cascade_action.util import metrics
from cascade_action.util.clock import SECOND
from cascade_action.util.digest import digest

_LEFT_BY_PEOPLE = (ProposalState.EDITED, ProposalState.DECLINED, ProposalState.MERGED)


def observed(proposal: Proposal, repo: HostedRepo, base: str | None) -> Proposal:
    """The proposal as people, or a crash, have left it. `base` is the default branch; None if it has not moved."""
    if proposal.state in (ProposalState.MERGED, ProposalState.WITHDRAWN):
        return proposal
    head, pull = repo.forge.heads().get(proposal.branch), repo.forge.find(proposal.branch)
    own, is_in_base = own_head(proposal, head), False
    if own and base and repo.checkout.has(own):
        # With no forge to tell of a squash, it shows as the same files.
        is_squashed = repo.config.forge.type == "local" and not repo.has_changed(proposal.files, own, base)
        is_in_base = is_squashed or repo.checkout.is_ancestor(own, base)
    return observe(proposal, head, pull, is_in_base)


class Proposer:
    def __init__(
        self,
        repo: HostedRepo,
        task: Propose,
        patch_for: Callable[[Needs, Collection[str]], Patch],
        services: Services,
        work: RepoWork,
    ) -> None:
        self._repo, self._forge, self._base = repo, repo.forge, task.base.commit
        self._task, self._patch_for = task, patch_for
        self._services, self._config, self._work, self._records = services, services.config, work, work.records
        self._commits: dict[tuple[str, ...], str] = {}  # by their branches and the incidents that they repair
        self._refusals = dict(task.refusals)
        self._placement = Placement(repo.config, task, services, work)
        self._analysed = {*task.needed, *task.unneeded}

    def run(self) -> Mapping[str, str]:
        """Returns why the forge or a limit refused some incidents their repair. An outage is raised."""
        placement = self._placement
        placement.reuse_answered_drafts()
        # First those that are over, which makes room under `max_open_prs`.
        for proposal in self._work.unfinished:
            if not (proposal.is_live and self._fingerprints(proposal)):
                self._reconcile(proposal)
        self._refusals |= placement.place_repairs()
        placement.place_questions()
        for proposal in self._work.unfinished:
            if proposal.is_live:
                self._reconcile(proposal)
        return self._refusals

    def _reconcile(self, proposal: Proposal) -> None:
        # An open incident that could not be looked at must not lose its repair, nor a paused one what people did.
        known = self._analysed if proposal.state in _LEFT_BY_PEOPLE else self._analysed.union(self._task.paused)
        absent = (self._records[each] for each in (self._records.keys() & proposal.incidents) - known)
        if any(record.is_open for record in absent) or self._refusals.keys() & proposal.incidents:
            return
        own, needs = self._fingerprints(proposal), self._task.needs_of(proposal)
        patch = self._patch_for(needs, own.keys()) if own and proposal.is_live else Patch()
        try:
            self._carry_out(proposal, Content([self._records[each] for each in own], patch, own, proposal.asks, needs))
        except (Refused, Conflict) as error:
            self._refusals |= dict.fromkeys(proposal.incidents, str(error))

    def _fingerprints(self, proposal: Proposal) -> dict[str, str]:
        """Of the incidents that still need it. A closed draft is kept while its question could be asked again."""
        if proposal.head is None and not proposal.branch.startswith(self._repo.config.branch_prefix):
            return {}  # its name may be why it was refused, so another takes its place
        needed = self._task.needs_of(proposal).fingerprints
        if not proposal.asks:
            return {each: needed[each] for each in proposal.incidents if each in needed}
        asking = (each for each in proposal.incidents if still_asks(proposal, self._placement.asked.get(each, {})))
        return {each: needed.get(each, "") for each in asking if each in needed or not proposal.is_live}

    def _carry_out(self, proposal: Proposal, content: Content) -> None:
        first_head, words = proposal.head, cache(partial(content.wording, self._repo.config, self._config))
        # While a related pull request is out of reach the risk is higher. That is no news for this one's reviewers.
        reword = self._task.reword and content.fingerprints.keys().isdisjoint(self._task.out_of_sight)
        while not proposal.finished:
            is_needed = proposal.is_live and bool(content.members)
            is_worded = is_needed and (reword or not proposal.pull or proposal.head != first_head)
            wording = words(proposal.built) if is_worded else None
            comment = self._comment(proposal, content) if proposal.state is ProposalState.EDITED else ""
            commit = self._commit(proposal, content) if is_needed and proposal.state is ProposalState.OPEN else None
            wanted = Wanted(
                content.fingerprints, commit, digest(wording) if wording else proposal.wording, digest(comment)
            )
            head = None if proposal.is_live else self._forge.heads().get(proposal.branch)
            match next_action(proposal, head, wanted):
                case None:
                    if proposal.rebased < (asked := _rebase_asked(proposal, content)):
                        self._save(replace(proposal, rebased=asked))
                    return
                case Action.PUSH if commit:
                    proposal = self._push(proposal, commit, content)
                case Action.BUILD if commit:
                    proposal = self._build(proposal, commit)
                case Action.DESCRIBE if wording:
                    proposal = self._describe(proposal, wording, content.members)
                case Action.INTRODUCE:
                    proposal = self._introduce(proposal, content.members)
                case Action.COMMENT if proposal.pull:
                    self._forge.ensure_comment(proposal.pull, "left-alone", comment)
                    proposal = replace(proposal, comment=wanted.comment)
                case Action.WITHDRAW:
                    proposal = self._withdraw(self._save(replace(proposal, state=ProposalState.WITHDRAWING)))
                case Action.DELETE_BRANCH if proposal.head:
                    self._forge.delete(proposal.branch, expected=proposal.head)
                case Action.FINISH:
                    proposal = replace(proposal, finished=True)
                case action:
                    raise AssertionError(f"{action} cannot be done for {proposal}")
            self._save(proposal)

    def _commit(self, proposal: Proposal, content: Content) -> str:
        """The commit that the branch should be at."""
        key = (proposal.branch, *content.fingerprints)
        if key not in self._commits:
            self._commits[key] = self._kept_commit(proposal, content) or self._new_commit(content)
        return self._commits[key]

    def _kept_commit(self, proposal: Proposal, content: Content) -> str | None:
        """The one that is there, if it makes these very edits and merges cleanly. A push would void its approvals."""
        head = proposal.head
        if head is None or not may_stay(proposal, content.fingerprints):
            return None
        if not self._repo.merges_into(head, self._base, content.patch.edits):
            return None
        keeps_up = self._repo.config.rebase == "behind" or proposal.rebased < _rebase_asked(proposal, content)
        if keeps_up and self._repo.checkout.parent(head) != self._base:
            # A merge queue tries it on the newest commit anyway.
            return head if proposal.pull and self._forge.is_queued(proposal.pull) else None
        return head

    def _new_commit(self, content: Content) -> str:
        time = max(record.opened for record in content.members)  # not the clock: the same repair is the same commit
        return self._repo.commit(self._base, content.patch.edits, content.commit_message, time)

    def _comment(self, proposal: Proposal, content: Content) -> str:
        if content.members:
            return report.comment_left_alone([record.incident for record in content.members])
        return report.comment_not_needed(self._why_not_needed(proposal))

    def _why_not_needed(self, proposal: Proposal) -> str:
        if not set(proposal.incidents).isdisjoint(self._task.paused):
            return "the table keeps changing back and forth"
        records = (self._records[incident] for incident in proposal.incidents if incident in self._records)
        reasons = (record.closed.reason for record in records if record.closed and record.is_cancelled)
        return next(reasons, self._why_not_asked(proposal) or "the default branch no longer needs it")

    def _why_not_asked(self, proposal: Proposal) -> str:
        """Empty unless it is a question that no longer stands."""
        if not proposal.asks or any(self._placement.asked.get(each) == proposal.asks for each in proposal.incidents):
            return ""
        records = [self._records[each] for each in proposal.incidents if each in self._records]
        if not any(is_answered(proposal, record) for record in records):
            return "its question no longer stands"
        is_repaired = self._task.certain.fingerprints.keys() & proposal.incidents
        return f"its question is answered, and {'another one has the repair' if is_repaired else 'no edit is due here'}"

    def _push(self, proposal: Proposal, commit: str, content: Content) -> Proposal:
        self._check_pushable(proposal)
        if self._repo.config.verify_command and commit != proposal.pushing:
            proposal = self._build(proposal, commit)
            self._check_pushable(proposal)
        if commit != proposal.pushing:
            commit = self._commits[proposal.branch, *content.fingerprints] = self._forge.signed(commit)
        files = tuple(edit.path for edit in content.patch.edits)
        proposal = self._save(replace(proposal, pushing=commit, files=files, repairs=content.fingerprints))
        if proposal.head is None:
            proposal = observed(proposal, self._repo, self._base)  # the branch may outlive a journal that was lost
        if proposal.state is not ProposalState.OPEN or not proposal.pushing:
            return proposal
        self._forge.push(proposal.branch, commit, expected=proposal.head)
        self._work.note(content.fingerprints, f"pushed {commit[:10]} to {proposal.branch} in {proposal.repo}")
        return replace(proposal, head=commit, pushing=None, pull=proposal.pull and replace(proposal.pull, head=commit))

    def _build(self, proposal: Proposal, commit: str) -> Proposal:
        built = verify(self._repo.checkout, commit, self._repo.config)
        if self._work.is_outdated():
            raise Interrupted("an incident changed while its repair was built")
        return replace(proposal, built=built)

    def _check_open(self, proposal: Proposal) -> None:
        """It was last observed before a build or an analysis. Going on would open a closed pull request anew."""
        if proposal.pull and (pull := self._forge.find(proposal.branch)) and pull.state is not proposal.pull.state:
            raise Interrupted(f"{pull.url} is {pull.state} now")

    def _check_pushable(self, proposal: Proposal) -> None:
        self._check_open(proposal)
        if proposal.pull and self._forge.is_queued(proposal.pull):
            raise Conflict(f"{proposal.pull.url} needs an update, which waits while it is in the merge queue")

    def _describe(self, proposal: Proposal, wording: Wording, members: Sequence[IncidentRecord]) -> Proposal:
        self._check_open(proposal)
        pull = self._forge.ensure_open(proposal.branch, self._repo.config.branch, wording)
        for record in members if proposal.pull is None or not proposal.wording else ():
            self._work.note([record.id], f"opened {pull.url}")
            metrics.EVENT_TO_PULL_REQUEST.observe(max(self._work.now - record.opened, 0) / SECOND)
        return replace(proposal, pull=pull, wording=digest(wording))

    def _introduce(self, proposal: Proposal, members: Sequence[IncidentRecord]) -> Proposal:
        """Labels and reviewers are a courtesy: a refusal is noted, and the pull request stands."""
        assert proposal.pull is not None
        assets = [asset for record in members if record.impact for asset in record.impact.assets]
        code_owners = CodeOwners(self._repo.checkout.files(self._base), self._repo.config)
        reviewers = code_owners.reviewers(assets, proposal.files, self._config.reviewers)
        labels = self._repo.config.forge.labels
        for ensure, names in ((self._forge.ensure_labels, labels), (self._forge.ensure_reviewers, reviewers)):
            try:
                if names:
                    ensure(proposal.pull, names)
            except Refused as error:
                self._work.note(proposal.incidents, f"could not add {', '.join(names)} to {proposal.pull.url}: {error}")
        return replace(proposal, introduced=True)

    def _withdraw(self, proposal: Proposal) -> Proposal:
        """Closes and deletes only what nobody else has pushed to."""
        pull, head = self._forge.find(proposal.branch), self._forge.heads().get(proposal.branch)
        own, reason = own_head(proposal, head), self._why_not_needed(proposal)
        if pull and pull.state is PullState.MERGED:
            raise Conflict(f"{pull.url} was merged just now")
        if pull and pull.state is PullState.OPEN and head == own:
            self._forge.ensure_comment(pull, "closed", report.comment_closed(reason))
            self._forge.ensure_closed(pull)
        if head and head == own:
            self._forge.delete(proposal.branch, expected=head)
        if (pull := pull or proposal.pull) and head in (None, own):
            pull = replace(pull, state=PullState.CLOSED)
        self._work.note(proposal.incidents, f"withdrew {proposal.branch} in {proposal.repo}: {reason}")
        return replace(proposal, state=ProposalState.WITHDRAWN, head=own, pull=pull)

    def _save(self, proposal: Proposal) -> Proposal:
        self._work.save(proposal)
        return proposal


def _rebase_asked(proposal: Proposal, content: Content) -> int:
    return max((record.rebases.get(proposal.branch, 0) for record in content.members), default=0)
