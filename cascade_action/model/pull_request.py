"""A pull request as Cascade wants it, and as a forge reports it."""

from dataclasses import dataclass
from enum import StrEnum

# The defaults of `branch_prefix` and `commit_author`.
BRANCH_PREFIX = "cascade/"
COMMIT_AUTHOR = "Cascade <cascade@cascade.invalid>"


class PullState(StrEnum):
    OPEN = "open"
    MERGED = "merged"
    CLOSED = "closed"
    PLANNED = "planned"  # exists only in a dry run's folder


@dataclass(frozen=True)
class PullRequest:
    branch: str
    url: str
    state: PullState
    number: int | None = None  # the local forge has none
    head: str = ""  # the commit at its tip
    base: str = ""  # the branch that it merges into
    from_fork: bool = False


@dataclass(frozen=True)
class Wording:
    title: str
    body: str
    draft: bool = False
