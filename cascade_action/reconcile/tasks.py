"""What a pass asks of a repository's worker, and what it hears back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from cascade_action.analysis.repo_repair import AnyChange, RepoChanges
from cascade_action.journal import Keys, key_of
from cascade_action.model.merges import MergedChange, MergeQuery
from cascade_action.model.patch import Findings, Patch
from cascade_action.model.proposal import Proposal
from cascade_action.model.record import IncidentRecord, Schedule, Standing


@dataclass(frozen=True)
class Base:
    """The default branch, as it was when the proposals were last observed."""

    commit: str
    tree: str


@dataclass(frozen=True)
class Fetched:
    base: Base
    epoch: str


@dataclass(frozen=True)
class Fetch:
    """Fetch, and learn what became of the proposals. `Fetched` goes to the cache."""

    epoch: str  # changes with each new schema change, which must not be judged on an earlier fetch
    retried: tuple[str, ...]  # the incidents that a person asked to try again


@dataclass(frozen=True)
class Analyse:
    """Make the repair, which goes to the cache."""

    base: Base
    changes: RepoChanges


@dataclass(frozen=True)
class ReadMerges:
    """Find what the default branch's merged commits did to some tables. `MergesRead` goes to the cache."""

    base: Base
    queries: tuple[MergeQuery, ...]


@dataclass(frozen=True)
class MergesRead:
    commit: str = ""
    names: tuple[str, ...] = ()  # a later commit that has none of these changes no answer
    found: Mapping[str, tuple[MergedChange, ...]] = field(default_factory=dict)  # by the query's key

    def answers(self, task: ReadMerges) -> bool:
        return self.commit == task.base.commit and all(key_of(query) in self.found for query in task.queries)


class Related(NamedTuple):
    """A live pull request in another repository."""

    repo: str
    url: str
    incidents: tuple[str, ...]  # that it shares with this one
    following: tuple[tuple[str, Findings], ...]  # its repair of each that may follow this repository's outputs


@dataclass(frozen=True)
class Needs:
    """A patch, and the incidents that it is for."""

    patch: Patch = field(default_factory=Patch)
    fingerprints: Mapping[str, str] = field(default_factory=dict)  # of each incident that needs edits here
    follows: tuple[AnyChange, ...] = ()  # the changes of those, also from other repositories' patches
    related: tuple[Related, ...] = ()

    def key(self, keys: Keys) -> str:
        return key_of(replace(self, follows=()), tuple(map(keys.of, self.follows)))


@dataclass(frozen=True)
class Propose:
    """Bring the branches and pull requests in step with what is needed."""

    base: Base
    certain: Needs
    suggested: Needs  # if the suggested renames are true
    asked: Mapping[str, Mapping[str, str]]  # those renames, by incident; also where they need no edit here just now
    unneeded: tuple[str, ...]  # the incidents of its proposals that were analysed, and need none
    out_of_sight: tuple[str, ...]  # the incidents that have a pull request in a repository that is out of reach
    paused: tuple[str, ...] = ()  # the incidents of its proposals that wait for a flap to end
    reword: bool = False  # without it, a pull request whose commit stays also keeps its words
    refusals: Mapping[str, str] = field(default_factory=dict)  # earlier in the pass, and not to be tried again in it

    @property
    def needed(self) -> set[str]:
        """The incidents that need edits here, or would after a yes."""
        return {*self.certain.fingerprints, *self.suggested.fingerprints}

    def incidents(self, proposals: Iterable[Proposal]) -> list[str]:
        """Those that it deals with, given the repository's proposals."""
        return sorted({*self.needed, *(incident for proposal in proposals for incident in proposal.incidents)})

    def needs_of(self, proposal: Proposal) -> Needs:
        return self.suggested if proposal.asks else self.certain

    def key(self, proposals: Iterable[Proposal], records: Iterable[str], keys: Keys) -> str:
        """A digest of all that the pull requests are made from. `records` are each incident's `record_key`."""
        unfinished = sorted((each for each in proposals if not each.finished), key=lambda each: each.branch)
        needs = (each.key(keys) for each in (self.certain, self.suggested))
        rest = replace(self, certain=Needs(), suggested=Needs(), reword=False, refusals={})
        return key_of(rest, *needs, *unfinished, *records)


def record_key(record: IncidentRecord) -> str:
    """A digest of what a pull request takes from an incident."""
    bare = replace(record, updated=0, inbox=None, repos=(), published=None, alerted="", merges_awaited=0)
    return key_of(replace(bare, schedule=Schedule(), shown=Standing()))


@dataclass(frozen=True)
class Proposed:
    """What came of a `Propose`. It is cached under the task's key."""

    time: int = 0
    reworded: bool = True
    refusals: Mapping[str, str] = field(default_factory=dict)  # why the forge or a limit denies an incident its repair
    unrepaired: tuple[str, ...] = ()  # the incidents whose branch someone else pushed to, and that still needs a repair


Task = Propose | Analyse | ReadMerges | Fetch


@dataclass(frozen=True)
class TaskRequest:
    now: int
    task: Task


class Ending(StrEnum):
    DONE = "done"
    FAILED = "failed"
    INTERRUPTED = "interrupted"  # what it was to build on has changed, or its process died


@dataclass(frozen=True)
class Response:
    ending: Ending
    retried: tuple[str, ...] = ()
    proposed: Proposed | None = None
    finished: tuple[Proposal, ...] = ()  # which the journal no longer lists
    error: str = ""
    retry_after: float | None = None
    seconds: float = 0  # that the task took
