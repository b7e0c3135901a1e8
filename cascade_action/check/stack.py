"""The repair as a pull request on top of the one that was checked.

A run in CI has no journal. It knows a branch for Cascade's own by making its commit again: the same
parent, files and time give the same id only if nobody has amended it or pushed on top.
"""

from dataclasses import replace
from email import message_from_bytes
from email.utils import parsedate_to_datetime

from cascade_action.check.judge import Judgement
from cascade_action.errors import CascadeError
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.model.check import Evidence
from cascade_action.model.incident import Progress, Stage
from cascade_action.model.patch import Patch
from cascade_action.model.pull_request import BRANCH_PREFIX, PullRequest, PullState
from cascade_action.report.check import stacked_wording
from cascade_action.util import clock


class Stack:
    def __init__(self, remote: HostedRepo, pull: PullRequest) -> None:
        self._remote = remote
        self._pull = pull
        self._branch = f"{BRANCH_PREFIX}repair-{pull.number}"
        self._message = f"Repair what pull request {pull.number} would break"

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
        forge, head, patch = self._remote.forge, self._head(), judgement.patch
        earlier = forge.find(self._branch)
        if head and not self._is_untouched(head):
            return replace(own, stage=Stage.EDITED, reason=f"Someone pushed to {self._branch}, so it is left alone")
        is_current = bool(head) and head == self._commit(patch, self._time_of(head or ""))
        if is_current and earlier and earlier.state is PullState.CLOSED:
            return replace(own, stage=Stage.DECLINED, reason="A person closed this repair, so it is not opened again")
        if not is_current:
            forge.push(self._branch, self._commit(patch, clock.now()), head)
        wording = stacked_wording(judgement.evidence, self._pull.number or 0, own.findings, patch.draft)
        pull = forge.ensure_open(self._branch, self._pull.branch, wording)
        if earlier is None or earlier.state is not PullState.OPEN:
            forge.ensure_labels(pull, self._remote.config.forge.labels)
        return replace(own, stage=Stage.PROPOSED, base=self._pull.head, pull_request=pull)

    def _withdraw(self) -> None:
        head = self._head()
        if head and self._is_untouched(head):
            if (pull := self._remote.forge.find(self._branch)) and pull.state is PullState.OPEN:
                self._remote.forge.ensure_closed(pull)
            self._remote.forge.delete(self._branch, head)

    def _head(self) -> str | None:
        return self._remote.forge.heads().get(self._branch)

    def _commit(self, patch: Patch, time: int) -> str:
        return self._remote.commit(self._pull.head, patch.edits, self._message, time)

    def _is_untouched(self, head: str) -> bool:
        checkout = self._remote.checkout
        if not checkout.has(f"{head}~") or checkout.has(f"{head}^2"):
            return False
        files, changed = checkout.files(head), checkout.changed_paths(f"{head}~", head)
        if not changed or not all(path in files for path in changed):
            return False
        return head == checkout.commit(
            f"{head}~", {path: files[path] for path in changed}, self._message, self._time_of(head)
        )

    def _time_of(self, commit: str) -> int:
        date = message_from_bytes(self._remote.checkout.patch(commit))["Date"]
        return int(parsedate_to_datetime(date).timestamp()) * clock.SECOND


def _own_repair(evidence: Evidence) -> Progress | None:
    return next((repair for repair in evidence.repairs if repair.repo == evidence.repo), None)


def _with(evidence: Evidence, repair: Progress) -> Evidence:
    return replace(evidence, repairs=tuple(repair if each.repo == repair.repo else each for each in evidence.repairs))
