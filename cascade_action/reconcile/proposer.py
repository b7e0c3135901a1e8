"""Keeps one repository's branches and pull requests in step with what its default branch needs.

Intent is journalled before each effect, so that after a crash the forge's state can be told from a person's doing.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count

from cascade_action import report
from cascade_action.analysis import by_cause, findings
from cascade_action.errors import Conflict, Interrupted, Refused
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.git.build import verify
from cascade_action.impact.code_owners import CodeOwners
from cascade_action.lifecycle.proposals import (
    Action,
    Wanted,
    can_join,
    covers,
    may_stay,
    next_action,
    observe,
    own_head,
)
from cascade_action.lifecycle.refusals import inherited_proposals
from cascade_action.model.patch import Findings, Outcome, Patch, RunResult
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.pull_request import PullState, Wording
from cascade_action.model.record import IncidentRecord, Phase
from cascade_action.reconcile.merge_order import is_too_early, merge_order
from cascade_action.reconcile.repo_work import RepoWork
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.tasks import Propose
from cascade_action.report.repo_rules import with_repo_rules
from cascade_action.util import metrics
from cascade_action.util.clock import SECOND
from cascade_action.util.digest import digest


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


@dataclass(frozen=True)
class _Repair:
    """What one proposal is to carry."""

    members: Sequence[IncidentRecord]  # those of its incidents that need edits here
    patch: Patch
    fingerprints: Mapping[str, str]


class Proposer:
    def __init__(
        self,
        repo: HostedRepo,
        task: Propose,
        patch_for: Callable[[Collection[str]], Patch],
        services: Services,
        work: RepoWork,
    ) -> None:
        self._repo, self._forge, self._base = repo, repo.forge, task.base.commit
        self._task, self._patch_for = task, patch_for
        self._services, self._config, self._work, self._records = services, services.config, work, work.records
        self._commits: dict[tuple[str, ...], str] = {}  # by their branches and the incidents that they repair
        self._refusals = dict(task.refusals)

    def run(self) -> Mapping[str, str]:
        """Returns why the forge or a limit refused some incidents their repair. An outage is raised."""
        needed, analysed = self._task.needed, {*self._task.needed, *self._task.unneeded}
        files = {cause: {edit.path for edit in own.edits} for cause, own in by_cause(self._task.patch).items()}

        def reconcile(proposal: Proposal) -> None:
            # An open incident that could not be looked at must not lose its repair.
            absent = (self._records[each] for each in self._records.keys() & proposal.incidents if each not in analysed)
            if any(record.is_open for record in absent) or self._refusals.keys() & proposal.incidents:
                return
            own = {each: needed[each] for each in proposal.incidents if each in needed}
            patch = self._patch_for(own.keys()) if own and proposal.is_live else Patch()
            try:
                self._carry_out(proposal, _Repair([self._records[each] for each in own], patch, own))
            except (Refused, Conflict) as error:
                self._refusals |= dict.fromkeys(proposal.incidents, str(error))

        # First those that are over, which makes room under `max_open_prs`.
        for proposal in self._unfinished():
            if not (proposal.is_live and needed.keys() & proposal.incidents):
                reconcile(proposal)
        known = self._unfinished()
        known += (each for incident in needed for each in inherited_proposals(self._records[incident], self._repo.name))
        new = [
            self._records[each] for each in needed if not any(covers(p, each, needed[each], files[each]) for p in known)
        ]
        for is_planned in (False, True):  # apart, since a plan's pull request cannot be merged yet
            if group := [record for record in new if (record.phase is Phase.PLANNED) == is_planned]:
                self._place(group, {path for record in group for path in files[record.id]}, needed)
        for proposal in self._unfinished():
            if proposal.is_live:
                reconcile(proposal)
        return self._refusals

    def _unfinished(self) -> list[Proposal]:
        return [each for each in self._work.proposals if not each.finished]

    def _place(self, records: Sequence[IncidentRecord], files: set[str], needed: Mapping[str, str]) -> None:
        """Incidents that are ready together share a pull request, since one model may need all their repairs."""
        live, limit = [each for each in self._unfinished() if each.is_live], self._repo.config.max_open_prs
        members = ((each, [self._records[one] for one in each.incidents if one in needed]) for each in live)
        proposal = next((each for each, own in members if can_join(each, own, records, files)), None)
        if proposal is None and len(live) >= limit and not self._services.dry_run:
            reason = f"it has {len(live)} of Cascade's pull requests open, and `max_open_prs` is {limit}"
            self._refusals |= {record.id: reason for record in records}
            return
        if proposal is None:
            name = report.branch_name(
                self._repo.name, [record.incident for record in records], self._repo.config.branch_prefix
            )
            used = self._services.journal.branches_used(self._repo.name, self._services.dry_run)
            branch = next(each for n in count(1) if (each := name if n == 1 else f"{name}-{n}") not in used)
            proposal = Proposal(self._repo.name, branch, self._services.dry_run)
        self._save(replace(proposal, incidents=(*proposal.incidents, *(record.id for record in records))))

    def _carry_out(self, proposal: Proposal, repair: _Repair) -> None:
        first_head, words = proposal.head, cache(partial(self._wording, repair))
        # While a related pull request is out of reach the risk is higher. That is no news for this one's reviewers.
        reword = self._task.reword and repair.fingerprints.keys().isdisjoint(self._task.out_of_sight)
        while not proposal.finished:
            is_needed = proposal.is_live and bool(repair.members)
            is_worded = is_needed and (reword or not proposal.pull or proposal.head != first_head)
            wording = words(proposal.built) if is_worded else None
            comment = self._comment(proposal, repair) if proposal.state is ProposalState.EDITED else ""
            commit = self._commit(proposal, repair) if is_needed and proposal.state is ProposalState.OPEN else None
            wanted = Wanted(
                repair.fingerprints, commit, digest(wording) if wording else proposal.wording, digest(comment)
            )
            head = None if proposal.is_live else self._forge.heads().get(proposal.branch)
            match next_action(proposal, head, wanted):
                case None:
                    return
                case Action.PUSH if commit:
                    proposal = self._push(proposal, commit, repair)
                case Action.BUILD if commit:
                    proposal = self._build(proposal, commit)
                case Action.DESCRIBE if wording:
                    proposal = self._describe(proposal, wording, repair.members)
                case Action.INTRODUCE:
                    proposal = self._introduce(proposal, repair.members)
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

    def _commit(self, proposal: Proposal, repair: _Repair) -> str:
        """The commit that the branch should be at."""
        key = (proposal.branch, *repair.fingerprints)
        if key not in self._commits:
            self._commits[key] = self._kept_commit(proposal, repair) or self._commit_on(self._base, repair)
        return self._commits[key]

    def _kept_commit(self, proposal: Proposal, repair: _Repair) -> str | None:
        """The one that is there, if it makes these very edits and merges cleanly. A push would void its approvals."""
        checkout, head = self._repo.checkout, proposal.head
        parent = checkout.parent(head) if head and may_stay(proposal, repair.fingerprints) else None
        if head is None or parent is None:
            return None
        if parent != self._base and (
            self._repo.config.rebase == "behind"
            or not checkout.is_ancestor(parent, self._base)
            or self._repo.has_changed((edit.path for edit in repair.patch.edits), parent, self._base)
        ):
            return None
        return head if checkout.tree(self._commit_on(parent, repair)) == checkout.tree(head) else None

    def _commit_on(self, parent: str, repair: _Repair) -> str:
        message = report.commit_message([record.incident for record in repair.members], findings(repair.patch))
        time = max(record.opened for record in repair.members)  # not the clock: the same repair is the same commit
        return self._repo.commit(parent, repair.patch.edits, message, time)

    def _wording(self, repair: _Repair, built: RunResult) -> Wording:
        related, following = {}, defaultdict[str, list[Findings]](list)
        for other in (each for each in self._task.related if repair.fingerprints.keys() & each.incidents):
            related[other.repo] = other.url
            following[other.repo] += (own for incident, own in other.following if incident in repair.fingerprints)
        after, before = merge_order(self._repo.name, repair.patch, self._task.follows, following)
        is_early = is_too_early(repair.patch, repair.members)
        context = report.Context(
            strategy=self._repo.config.strategy or self._config.strategy,
            draft=repair.patch.draft or is_early or built.outcome is Outcome.FAILED,
            catalog_url=self._config.catalog_url,
            related=tuple(sorted(related.items())),
            merge_after=after,
            merge_before=before,
        )
        found = replace(findings(repair.patch), built=built)
        wording = report.pull_request_wording(
            self._repo.name, [each.incident for each in repair.members], found, context
        )
        return with_repo_rules(wording, self._repo.config.commit_prefix, repair.patch.unformatted)

    def _comment(self, proposal: Proposal, repair: _Repair) -> str:
        if repair.members:
            return report.comment_left_alone([record.incident for record in repair.members])
        return report.comment_not_needed(self._why_not_needed(proposal))

    def _why_not_needed(self, proposal: Proposal) -> str:
        records = (self._records[incident] for incident in proposal.incidents if incident in self._records)
        reasons = (record.closed.reason for record in records if record.closed and record.is_cancelled)
        return next(reasons, "the default branch no longer needs it")

    def _push(self, proposal: Proposal, commit: str, repair: _Repair) -> Proposal:
        self._check_pushable(proposal)
        if self._repo.config.verify_command and commit != proposal.pushing:
            proposal = self._build(proposal, commit)
            self._check_pushable(proposal)
        files = tuple(edit.path for edit in repair.patch.edits)
        proposal = self._save(replace(proposal, pushing=commit, files=files, repairs=repair.fingerprints))
        if proposal.head is None:
            proposal = observed(proposal, self._repo, self._base)  # the branch may outlive a journal that was lost
        if proposal.state is not ProposalState.OPEN or not proposal.pushing:
            return proposal
        self._forge.push(proposal.branch, commit, expected=proposal.head)
        self._work.note(repair.fingerprints, f"pushed {commit[:10]} to {proposal.branch} in {proposal.repo}")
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
