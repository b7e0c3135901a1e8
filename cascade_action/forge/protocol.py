"""What Cascade needs from a forge. Every write to a repository goes through here, so a dry run swaps one object."""

from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from typing import Protocol

from cascade_action.model.pull_request import PullRequest, Wording

# The times of an account's last writes, which one process at a time may change in place.
WriteLog = Callable[[str], AbstractContextManager[list[float]]]


class Forge(Protocol):
    """Methods raise `Unavailable` or `Refused`. An `ensure_` looks first, and writes nothing that is already so."""

    def heads(self) -> Mapping[str, str]:
        """The `cascade/` branches and their commits, as of the checkout's last refresh and this forge's own writes."""

    def push(self, branch: str, commit: str, expected: str | None) -> None:
        """Raises `Conflict` unless the branch is at `expected`; None means that it must not exist."""

    def delete(self, branch: str, expected: str) -> None:
        """Raises `Conflict` if the branch is at another commit. A branch that is gone already is no error."""

    def find(self, branch: str) -> PullRequest | None:
        """The branch's open pull request, else its newest."""

    def get(self, number: int) -> PullRequest: ...

    def is_queued(self, pull: PullRequest) -> bool:
        """Whether it is in a merge queue, where a push would be refused or would take it out."""

    def ensure_open(self, branch: str, base: str, wording: Wording) -> PullRequest:
        """Opens a pull request for a pushed branch, or brings the wording of the open one up to date."""

    def ensure_closed(self, pull: PullRequest) -> None: ...

    def ensure_labels(self, pull: PullRequest, labels: Collection[str]) -> None: ...

    def ensure_reviewers(self, pull: PullRequest, reviewers: Collection[str]) -> None:
        """Reviewers are logins, or `organisation/team`."""

    def ensure_comment(self, pull: PullRequest, topic: str, body: str) -> None:
        """Keeps one comment of Cascade's on this topic, edited in place."""

    def ensure_status(self, commit: str, verdict: str, summary: str, details: str) -> None:
        """Shows a check's verdict (pass, fail or inconclusive) on a commit."""

    def probe(self) -> list[str]:
        """What would stop a fetch, a push or a pull request, and what to do. Writes nothing, raises nothing."""
