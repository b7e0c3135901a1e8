"""What Cascade does alike on every forge that has an API, over a few plain calls that each forge supplies.

Each write is preceded by a look, so any step can be repeated after a crash. Cascade knows its comments and its issue
by a hidden marker at their start. Anyone can paste one, so it counts only in text from Cascade's own account.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import ClassVar

from cascade_action.config.settings import RepoConfig
from cascade_action.errors import Refused
from cascade_action.forge.branches import Branches
from cascade_action.forge.text import as_stored, fitted, fitted_line, marker, starts_with_marker, with_draft_marker
from cascade_action.git.checkout import Checkout
from cascade_action.model.comment import Comment, Issue, Thread
from cascade_action.model.pull_request import PullRequest, Wording
from cascade_action.util.clock import SECOND


@dataclass(frozen=True)
class IssueState:
    number: int
    url: str
    author: str
    title: str
    body: str
    is_open: bool


class HostedForge(Branches, ABC):
    _name: ClassVar[str]
    _title_length: ClassVar[int]
    _body_length: ClassVar[int]  # somewhat under the forge's limit, to leave room for the draft marker

    def __init__(self, checkout: Checkout, repo: RepoConfig) -> None:
        super().__init__(checkout)
        self._config = repo
        # Entries of `repos` that share a repository each have their own verdict and their own issue.
        self._check_name = f"cascade/{repo.name}"
        self._issue_marker = marker("issue", repo.name)

    def ensure_comment(self, pull: PullRequest, topic: str, body: str) -> None:
        thread, mark = Thread(self._number(pull)), marker(topic)
        body = self._marked(mark, body)
        if (own := self._own_comment(thread, mark)) is None:
            self._add_comment(thread, body)
        elif as_stored(own.body) != body:
            self._edit_comment(own, body)

    def comments(self, threads: Collection[Thread], since: int) -> list[Comment]:
        since -= since % SECOND  # a forge may give times in whole seconds
        # By the marker and not the account: the token may be a person's, and a check in CI has another account.
        found = [
            comment
            for comment in (self._recent_comments(threads, since) if threads else ())
            if comment.thread in threads and comment.time >= since and not starts_with_marker(comment.body)
        ]
        return sorted(found, key=lambda comment: (comment.time, comment.id))

    def discussion(self, pull: PullRequest, topic: str) -> tuple[str, list[Comment]]:
        own = self._own_comment(thread := Thread(self._number(pull)), marker(topic))
        return as_stored(own.body if own else ""), sorted(
            self._peoples_comments(thread), key=lambda comment: comment.id
        )

    def ensure_reply(self, comment: Comment, body: str) -> None:
        mark = marker("reply", comment.id)
        if self._own_comment(comment.thread, mark) is None:
            self._add_comment(comment.thread, self._marked(mark, body))

    def ensure_issue(self, wording: Wording, number: int | None) -> Issue | None:
        title, body = fitted_line(wording.title, self._title_length), self._marked(self._issue_marker, wording.body)
        issue = self._own_issue(number) or self._earlier_issue()
        if issue is None:
            issue = self._add_issue(title, body)
        elif (issue.title, as_stored(issue.body), issue.is_open) != (title, body, True):
            self._edit_issue(issue, title, body, is_open=True)
        return Issue(issue.number, issue.url)

    def ensure_issue_closed(self, issue: Issue, body: str) -> None:
        own, body = self._own_issue(issue.number), self._marked(self._issue_marker, body)
        if own and (as_stored(own.body), own.is_open) != (body, False):
            self._edit_issue(own, own.title, body, is_open=False)

    @property
    @abstractmethod
    def _login(self) -> str:
        """The account that Cascade acts as."""

    @abstractmethod
    def _comments_on(self, thread: Thread) -> Iterable[Comment]:
        """All of them, the oldest first. One that was edited may not say so."""

    @abstractmethod
    def _peoples_comments(self, thread: Thread) -> Iterable[Comment]:
        """Those without a marker, each saying whether it was edited, which may take further requests."""

    @abstractmethod
    def _recent_comments(self, threads: Collection[Thread], since: int) -> Iterable[Comment]:
        """At least those that were written on these threads at `since` or later, each once."""

    @abstractmethod
    def _add_comment(self, thread: Thread, body: str) -> None: ...

    @abstractmethod
    def _edit_comment(self, comment: Comment, body: str) -> None: ...

    @abstractmethod
    def _issue(self, number: int) -> IssueState | None:
        """None if it was deleted or moved away."""

    @abstractmethod
    def _issues_by(self, login: str) -> Iterable[IssueState]:
        """At least this account's, open or closed. This or `_add_issue` raises `_issues_are_off()` if they are."""

    @abstractmethod
    def _add_issue(self, title: str, body: str) -> IssueState: ...

    @abstractmethod
    def _edit_issue(self, issue: IssueState, title: str, body: str, is_open: bool) -> None: ...

    def _body(self, text: str, length: int) -> str:
        """Text as it is sent in a description or a comment. Every such text passes through here."""
        return fitted(text, length)

    def _pull_wording(self, wording: Wording) -> Wording:
        """The wording as it is sent: cut to fit, and with the draft marker."""
        body = with_draft_marker(self._body(wording.body, self._body_length), wording.draft)
        return Wording(fitted_line(wording.title, self._title_length), body, wording.draft)

    def _number(self, pull: PullRequest) -> int:
        if pull.number is None:
            raise Refused(f"this pull request has no number, so it was not opened on {self._name}")
        return pull.number

    def _issues_are_off(self) -> Refused:
        name = self._config.forge.repository
        return Refused(f"{name} has issues turned off; turn them on in its settings, or set `forge.issue: false`")

    def _url_problems(self, name: str) -> list[str]:
        """For `probe`: whether `url` leads to another repository than the one that the forge now calls `name`."""
        url = self._config.url
        path = re.sub("[/:]+", "/", url.lower().rstrip("/").removesuffix(".git"))
        names = (f"/{name.lower()}", f"/{self._config.forge.repository}".lower())
        if url.startswith("/") or path.endswith(names):
            return []
        return [f"`url` is {url} but `forge.repository` is {name}; make them the same repository"]

    def _marked(self, mark: str, body: str) -> str:
        return f"{mark}\n{self._body(body, self._body_length - len(mark))}".strip()

    def _is_own(self, text: Comment | IssueState, mark: str) -> bool:
        return text.body.startswith(mark) and text.author.lower() == self._login.lower()

    def _own_comment(self, thread: Thread, mark: str) -> Comment | None:
        return next((comment for comment in self._comments_on(thread) if self._is_own(comment, mark)), None)

    def _own_issue(self, number: int | None) -> IssueState | None:
        issue = None if number is None else self._issue(number)
        return issue if issue and self._is_own(issue, self._issue_marker) else None

    def _earlier_issue(self) -> IssueState | None:
        own = (issue for issue in self._issues_by(self._login) if self._is_own(issue, self._issue_marker))
        return max(own, key=lambda issue: (issue.is_open, issue.number), default=None)
