"""What Cascade needs from a forge. Every write to a repository goes through here, so a dry run swaps one object."""

from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from typing import Protocol

from cascade_action.model.comment import Comment, Issue, Thread
from cascade_action.model.pull_request import PullRequest, Wording

# The times of an account's last writes, which one process at a time may change in place.
WriteLog = Callable[[str], AbstractContextManager[list[float]]]


class Forge(Protocol):
    """Methods raise `Unavailable` or `Refused`. An `ensure_` looks first, and writes nothing that is already so."""

    def heads(self) -> Mapping[str, str]:
        """The `cascade/` branches and their commits, as of the checkout's last refresh and this forge's own writes."""

    def signed(self, commit: str) -> str:
        """A commit with the same parent, tree and message that the forge has signed; this one, if it signs none."""

    def push(self, branch: str, commit: str, expected: str | None) -> None:
        """Raises `Conflict` unless the branch is at `expected`; None means that it must not exist."""

    def delete(self, branch: str, expected: str) -> None:
        """Raises `Conflict` if the branch is at another commit. A branch that is gone already is no error."""

    def find(self, branch: str) -> PullRequest | None:
        """The branch's open pull request, else its newest."""

    def get(self, number: int) -> PullRequest: ...

    def head_ref(self, number: int) -> str:
        """The ref from which git can fetch a pull request's head, also that of a fork."""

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

    def comments(self, threads: Collection[Thread], since: int) -> list[Comment]:
        """What people have written on these threads at `since` or later, the oldest first. None is Cascade's own.

        It is polled, so it takes as few requests as the forge allows.
        """

    def discussion(self, pull: PullRequest, topic: str) -> tuple[str, list[Comment]]:
        """Cascade's own comment on this topic, which may be empty, and all that people have written there."""

    def may_write(self, comment: Comment) -> bool:
        """Whether its author has write access to the repository. Raises `Refused` if the forge will not say."""

    def ensure_reply(self, comment: Comment, body: str) -> None:
        """Answers on the comment's thread, unless Cascade has answered it already."""

    def ensure_issue(self, wording: Wording, number: int | None) -> Issue | None:
        """Keeps Cascade's one issue for this entry of `repos` open, with these words. None if the forge has no issues.

        `number` is the one that it last had. Without it, or if that was deleted, an earlier one is looked for first.
        """

    def ensure_issue_closed(self, issue: Issue, body: str) -> None: ...

    def ensure_status(self, commit: str, verdict: str, summary: str, details: str) -> None:
        """Shows a check's verdict (pass, fail or inconclusive) on a commit."""

    def probe(self) -> list[str]:
        """What would stop a fetch, a push or a pull request, and what to do. Writes nothing, raises nothing."""
