"""What people write on Cascade's pull requests, and on its issue."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Thread:
    """A pull request or an issue. GitLab numbers the two apart."""

    number: int
    is_issue: bool = False


@dataclass(frozen=True)
class Issue:
    number: int
    url: str


@dataclass(frozen=True)
class Comment:
    id: int
    thread: Thread
    author: str  # the login
    author_id: int
    body: str
    url: str
    time: int  # when it was written, by the forge's clock
    edited: bool = False


@dataclass(frozen=True)
class WatchedThread:
    thread: Thread
    incidents: tuple[str, ...]  # that commands on it may be about
    branch: str = ""  # of a pull request
    refused: int = 0  # comments from people who may not give commands
    last_open: int = 0  # about when it, or one of its incidents, was last seen open


@dataclass(frozen=True)
class Reply:
    to: Comment
    body: str


@dataclass(frozen=True)
class CommentLog:
    """How far Cascade has read one repository's comments, what it still has to answer, and its issue there."""

    repo: str
    since: int  # all that was written earlier has been read
    threads: tuple[WatchedThread, ...] = ()
    handled: Mapping[str, int] = field(default_factory=dict)  # the times of the commands since then, by comment id
    unsent: tuple[Reply, ...] = ()
    issue: Issue | None = None
    issue_wording: str = ""  # a digest of what the issue says; empty while it is closed
