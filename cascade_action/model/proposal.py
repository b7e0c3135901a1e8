"""What the worker remembers of a repository: its branches, and its last failure."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from cascade_action.model.patch import RunResult
from cascade_action.model.pull_request import PullRequest


class ProposalState(StrEnum):
    OPEN = "open"
    EDITED = "edited"  # someone else pushed to the branch
    MERGED = "merged"
    DECLINED = "declined"
    WITHDRAWING = "withdrawing"  # journalled first, so that a half-done closing is not taken for a refusal
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True)
class Proposal:
    """One branch and its pull request, which may repair several incidents."""

    repo: str
    branch: str
    dry_run: bool
    incidents: tuple[str, ...] = ()
    state: ProposalState = ProposalState.OPEN
    head: str | None = None  # the commit that Cascade last pushed
    pushing: str | None = None  # journalled before a push, so that after a crash the commit is known as Cascade's
    repairs: Mapping[str, str] = field(default_factory=dict)  # incident id to a digest of the changes that were pushed
    files: tuple[str, ...] = ()
    built: RunResult = field(default_factory=RunResult)
    pull: PullRequest | None = None
    wording: str = ""  # a digest of what the pull request says
    comment: str = ""  # and of what Cascade last said on a branch that someone else pushed to
    introduced: bool = False  # labels and reviewers were asked for
    finished: bool = False  # nothing is left to watch or tidy
    asks: Mapping[str, str] = field(default_factory=dict)  # of a draft: new names by column, or by a moved table's URN
    rebased: int = 0  # the time of the last request for a rebase that was met

    @property
    def is_live(self) -> bool:
        return self.state in (ProposalState.OPEN, ProposalState.EDITED)


@dataclass(frozen=True)
class Outage:
    """A repository that failed, and when to try it again."""

    repo: str
    reason: str
    failures: int
    until: int
