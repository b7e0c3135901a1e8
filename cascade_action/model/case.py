"""The worker's own notes, which the journal keeps between passes. Unlike the other values, a pass updates these."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from cascade_action.model.change import Change
from cascade_action.model.incident import Incident, Progress
from cascade_action.model.patch import RunResult
from cascade_action.model.pull_request import PullRequest
from cascade_action.model.schema import Schema


@dataclass
class Tracked:
    """The last that Cascade heard of a dataset."""

    urn: str
    schema: Schema | None = None
    schema_time: int = 0
    removed: bool = False
    removed_time: int = 0
    dismissed: Schema | None = None  # a schema that a person called an ingestion fault


@dataclass(frozen=True)
class Echo:
    """A downstream schema change that an incident explained."""

    dataset: str
    change: Change


@dataclass
class Case:
    """An incident, with what the worker must remember to carry it on.

    A case is heard (`pending` grows), settles (`heard` is cleared), and is judged: it gets a `hold` or is `accepted`.
    Only an accepted case reaches the repositories. Later events take it round again, still accepted, until it is
    `superseded` or closed. The incident's state is derived from all this, in `reconcile.states`.

    Fields are replaced, never changed in place, so a shallow copy shows whether a case needs saving.
    """

    incident: Incident
    last_event: int
    run_ids: tuple[str, ...] = ()

    # What was heard and is not believed yet.
    heard: int | None = None  # when the newest unsettled event arrived
    pending: tuple[Schema, ...] = ()
    removed: bool = False
    hold: str = ""  # why it looks like an ingestion fault
    released: bool = False  # a person said that it is none
    stale: bool = True  # its changes must be worked out again

    accepted: bool = False  # its changes are believed, so repositories are searched for them
    superseded: bool = False  # later events on the dataset belong to a later incident
    dismissed: bool = False
    cancelled: str = ""  # why
    former_names: dict[str, str] = field(default_factory=dict)  # a name in between, to the column's first name
    echoes: tuple[Echo, ...] = ()
    unverifiable: tuple[str, ...] = ()  # repositories where repaired SQL cannot be told from broken SQL

    due: int | None = None  # when to look again
    failures: int = 0
    second_look: bool = False  # a harmless verdict was checked again, after the lineage index had time
    exposed: tuple[str, ...] = ()  # assets that the repairs do not shield

    # What was written, so that it can be taken back.
    published: bool = False
    marked: tuple[str, ...] = ()
    moved: dict[str, str] = field(default_factory=dict)  # a column to the field path that its metadata was moved to
    alerted: str = ""

    @property
    def id(self) -> str:
        return self.incident.id

    @property
    def dataset(self) -> str:
        return self.incident.dataset

    @property
    def is_open(self) -> bool:
        return self.incident.state.open and not self.cancelled

    def amend(self, **fields: Any) -> None:
        self.incident = replace(self.incident, **fields)

    def progress_in(self, repo: str) -> Progress | None:
        return next((progress for progress in self.incident.progress if progress.repo == repo), None)


class Fate(StrEnum):
    OPEN = "open"
    EDITED = "edited"  # someone else pushed to the branch
    MERGED = "merged"
    DECLINED = "declined"
    WITHDRAWING = "withdrawing"  # journalled first, so that a half-done closing is not taken for a refusal
    WITHDRAWN = "withdrawn"


@dataclass
class Proposal:
    """One branch and its pull request, which may repair several incidents."""

    repo: str
    branch: str
    rehearsal: bool  # made by a dry run
    incidents: list[str] = field(default_factory=list)
    fate: Fate = Fate.OPEN
    head: str | None = None  # the commit that Cascade last pushed
    pushing: str | None = None  # journalled before a push, so that after a crash the commit is known as Cascade's
    repairs: dict[str, str] = field(default_factory=dict)  # incident id to a digest of the changes that were pushed
    files: list[str] = field(default_factory=list)
    built: RunResult = field(default_factory=RunResult)
    pull: PullRequest | None = None
    wording: str = ""  # a digest of what the pull request says
    comment: str = ""  # and of what Cascade last said on a branch that someone else pushed to
    introduced: bool = False  # labels and reviewers were asked for
    finished: bool = False  # nothing is left to watch or tidy


@dataclass
class Outage:
    """A repository that failed, and when to try it again."""

    repo: str
    reason: str
    failures: int
    until: int


class Verb(StrEnum):
    ANSWER = "answer"
    DISMISS = "dismiss"
    RETRY = "retry"
    UNDO = "undo"


@dataclass(frozen=True)
class Instruction:
    """A person's word on an incident, waiting for the next pass."""

    incident: str
    verb: Verb
    answers: dict[str, str | None] = field(default_factory=dict)
