"""What people write on Cascade's pull requests, and on its issue."""

from dataclasses import dataclass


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
