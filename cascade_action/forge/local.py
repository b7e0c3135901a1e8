"""The forge for a plain git remote: real branches, with each pull request's wording kept in `state_dir`."""

import logging
from collections.abc import Collection
from pathlib import Path

from cascade_action.errors import Refused
from cascade_action.forge.branches import Branches
from cascade_action.forge.receipts import Receipts
from cascade_action.git.checkout import Checkout
from cascade_action.model.pull_request import PullRequest, PullState, Wording

logger = logging.getLogger("datahub_actions.cascade")


class LocalForge(Branches):
    """A pull request is open for as long as its branch exists."""

    _state = PullState.OPEN

    def __init__(self, checkout: Checkout, folder: Path, base: str) -> None:
        super().__init__(checkout)
        self._receipts = Receipts(folder)
        self._base = base

    def find(self, branch: str) -> PullRequest | None:
        return self._pull(branch, self._base)

    def get(self, number: int) -> PullRequest:
        raise Refused(f"there is no pull request {number}: only a forge of `type: github` has numbered ones")

    def ensure_open(self, branch: str, base: str, wording: Wording) -> PullRequest:
        pull = self._pull(branch, base)
        if pull is None:
            raise Refused(f"cannot open a pull request for {branch}: there is no such branch")
        self._receipts.ensure_wording(branch, wording)
        return pull

    def ensure_closed(self, pull: PullRequest) -> None:
        logger.debug("%s counts as closed once the branch is deleted", pull.branch)

    def ensure_labels(self, pull: PullRequest, labels: Collection[str]) -> None:
        logger.debug("Labels for %s: %s", pull.branch, ", ".join(labels))

    def ensure_reviewers(self, pull: PullRequest, reviewers: Collection[str]) -> None:
        logger.debug("Reviewers for %s: %s", pull.branch, ", ".join(reviewers))

    def ensure_comment(self, pull: PullRequest, topic: str, body: str) -> None:
        logger.info("Comment for %s (%s): %s", pull.branch, topic, body)

    def ensure_status(self, commit: str, verdict: str, summary: str, details: str) -> None:
        logger.info("Verdict for %s: %s. %s", commit[:12], verdict, summary)

    def probe(self) -> list[str]:
        return self._checkout.probe(self._base)

    def _pull(self, branch: str, base: str) -> PullRequest | None:
        head = self.heads().get(branch)
        if head is None:
            return None
        return PullRequest(branch, self._receipts.path(branch, ".md").as_uri(), self._state, head=head, base=base)
