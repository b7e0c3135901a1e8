"""What the contract's tests need of a forge: a new repository, and the hands of the people who work in it."""

from dataclasses import dataclass
from typing import Protocol

from cascade_action.model.comment import Thread

# These accounts exist. Until a test grants it, neither has any access but what commenting takes.
ADA, BO = "ada", "bo"


@dataclass(frozen=True)
class Shown:
    """A pull request or an issue, as a person sees it."""

    title: str  # without a prefix that only marks a draft
    body: str
    is_open: bool
    comments: list[str]  # their bodies, the oldest first
    draft: bool = False
    labels: frozenset[str] = frozenset()
    reviewers: frozenset[str] = frozenset()


class Rig(Protocol):
    config: dict  # `url` and `forge`, for an entry of `repos`; the repository has a commit on main
    bot: str  # the login that the token belongs to

    @property
    def writes(self) -> list[str]:
        """Each attempt so far to change something through the API by Cascade; not the pushes, and not the rig's."""

    def lose_next_reply(self) -> None:
        """The next write through the API is made, but its reply never arrives."""

    def grant(self, login: str, access: str) -> None:
        """`access` is `read` or `write`."""

    def comment(self, thread: Thread, body: str, author: str = ADA) -> int:
        """Returns the comment's id."""

    def edit_comment(self, thread: Thread, id: int, body: str) -> None:
        """As soon after it was written as the forge can tell the two apart."""

    def merge(self, thread: Thread) -> None:
        """Also deletes the branch."""

    def close(self, thread: Thread) -> None: ...

    def set_draft(self, thread: Thread, draft: bool) -> None: ...

    def open_issue(self, title: str, body: str, author: str = ADA) -> Thread: ...

    def delete_issue(self, thread: Thread) -> None: ...

    def turn_off_issues(self) -> None: ...

    def read(self, thread: Thread) -> Shown: ...

    def verdicts(self, commit: str) -> dict[str, bool]:
        """Whether the newest status of each name lets the commit pass."""
