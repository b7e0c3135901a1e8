"""The repair as a pull request on top of the one that was checked.

A run in CI has no journal. `stacked_commits.py` says how it knows a branch for Cascade's own.
"""

from dataclasses import replace

from cascade_action.analysis.formatting import formatted
from cascade_action.check.judge import Judgement
from cascade_action.check.stacked_commits import StackedCommits
from cascade_action.errors import CascadeError
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.model.check import Evidence
from cascade_action.model.incident import Progress, Stage
from cascade_action.model.patch import Patch
from cascade_action.model.pull_request import PullRequest, PullState
from cascade_action.report.check import stacked_wording
from cascade_action.report.repo_rules import with_repo_rules
from cascade_action.util.lazy import cached_property


class Stack:
    def __init__(self, remote: HostedRepo, pull: PullRequest) -> None:
        self._remote = remote
        self._pull = pull
        self._commits = StackedCommits(remote, pull)

    def ensure(self, judgement: Judgement) -> Evidence:
        """Opens or updates the repair, or withdraws one that is no longer needed. A refusal is part of the result."""
        own = _own_repair(judgement.evidence)
        if own is None or not judgement.patch.edits:
            self._withdraw()
            return judgement.evidence
        try:
            return _with(judgement.evidence, self._propose(own, judgement))
        except CascadeError as error:
            reason = f"The repair could not be opened: {error}"
            return _with(judgement.evidence, replace(own, stage=Stage.BLOCKED, reason=reason))

    def observe(self, judgement: Judgement) -> Evidence:
        """Notes a repair that an earlier run opened on this very commit."""
        own, head = _own_repair(judgement.evidence), self._head()
        pull = self._remote.forge.find(self._branch) if own and head else None
        if (
            own
            and head
            and pull
            and pull.state is PullState.OPEN
            and self._remote.checkout.is_ancestor(self._pull.head, head)
        ):
            return _with(judgement.evidence, replace(own, stage=Stage.PROPOSED, pull_request=pull))
        return judgement.evidence

    def _propose(self, own: Progress, judgement: Judgement) -> Progress:
        if self._pull.from_fork:
            return replace(own, reason="A pull request cannot be stacked on a branch of a fork")
        forge, head = self._remote.forge, self._head()
        earlier = forge.find(self._branch)
        if head and not self._commits.is_untouched(head):
            return replace(own, stage=Stage.EDITED, reason=f"Someone pushed to {self._branch}, so it is left alone")
        patch = self._formatted(judgement)
        is_current = head is not None and self._commits.is_current(head, patch, judgement.patch)
        if is_current and earlier and earlier.state is PullState.CLOSED:
            return replace(own, stage=Stage.DECLINED, reason="A person closed this repair, so it is not opened again")
        if not is_current:
            forge.push(self._branch, forge.signed(self._commits.make(patch, judgement.patch)), head)
        wording = stacked_wording(judgement.evidence, self._pull.number or 0, own.findings, patch.draft)
        wording = with_repo_rules(wording, self._remote.config.commit_prefix, patch.unformatted)
        pull = forge.ensure_open(self._branch, self._pull.branch, wording)
        if earlier is None or earlier.state is not PullState.OPEN:
            forge.ensure_labels(pull, self._remote.config.forge.labels)
        return replace(own, stage=Stage.PROPOSED, base=self._pull.head, pull_request=pull)

    def _withdraw(self) -> None:
        head = self._head()
        if head and self._commits.is_untouched(head):
            if (pull := self._remote.forge.find(self._branch)) and pull.state is PullState.OPEN:
                self._remote.forge.ensure_closed(pull)
            self._remote.forge.delete(self._branch, head)

    def _formatted(self, judgement: Judgement) -> Patch:
        """The edited files are laid over the default branch, as nobody has reviewed the pull request's scripts."""
        if not (self._remote.config.format_command and judgement.repo):
            return judgement.patch
        output = self._remote.run_formatter(self._remote.refresh(), judgement.patch.edits)
        return formatted(judgement.patch, output, judgement.repo.snapshot, judgement.repo.changes)

    def _head(self) -> str | None:
        branch = self._branch  # first, as it may fetch
        return self._remote.forge.heads().get(branch)

    @cached_property
    def _branch(self) -> str:
        """Under `branch_prefix`, unless the repair was opened under an earlier one."""
        remote, name = self._remote, f"repair-{self._pull.number}"
        usual = remote.config.branch_prefix + name
        if usual in remote.forge.heads():
            return usual
        taken = {each.branch_prefix + name for each in remote.siblings}
        for branch in (each for each in remote.checkout.remote_branches(f"*{name}") if each not in taken):
            if (pull := remote.forge.find(branch)) and pull.base == self._pull.branch:
                remote.checkout.follow([branch])
                remote.refresh()
                return branch
        return usual


def _own_repair(evidence: Evidence) -> Progress | None:
    return next((repair for repair in evidence.repairs if repair.repo == evidence.repo), None)


def _with(evidence: Evidence, repair: Progress) -> Evidence:
    return replace(evidence, repairs=tuple(repair if each.repo == repair.repo else each for each in evidence.repairs))
