"""An incident: one dataset's net change, and how far each repository is with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from cascade_action.model.change import Change, TableChange
from cascade_action.model.impact import Impact, Risk
from cascade_action.model.passport import Writeback
from cascade_action.model.patch import Coverage, Findings
from cascade_action.model.pull_request import PullRequest
from cascade_action.model.schema import Schema
from cascade_action.model.urns import platform_of, short_name


class State(StrEnum):
    SETTLING = "settling"
    HELD = "held"
    BLOCKED = "blocked"
    HARMLESS = "harmless"
    PLANNED = "planned"
    NEEDS_PERSON = "needs_person"
    PROPOSED = "proposed"
    RESOLVED = "resolved"
    DECLINED = "declined"
    CANCELLED = "cancelled"

    @property
    def open(self) -> bool:
        return self not in (State.HARMLESS, State.RESOLVED, State.CANCELLED)


class Stage(StrEnum):
    """Where one repository stands with one incident."""

    CLEAN = "clean"  # it never needed anything
    PROPOSED = "proposed"  # a pull request is open; leftovers may remain
    EDITED = "edited"  # someone else pushed to that pull request, so Cascade leaves it alone
    MANUAL = "manual"  # it is broken and Cascade has no edit to offer
    DECLINED = "declined"
    REPAIRED = "mended"  # it was broken, and its default branch now analyses clean
    BLOCKED = "blocked"
    WORKING = "working"  # Cascade is still fetching or searching it, or building its repair


@dataclass(frozen=True)
class Progress:
    repo: str
    stage: Stage
    base: str = ""  # the commit that was analysed
    findings: Findings = field(default_factory=Findings)  # once repaired, the last repair that was offered
    pull_request: PullRequest | None = None
    reason: str = ""
    coverage: Coverage | None = None  # None until the repository has been searched
    question: PullRequest | None = None  # the draft that asks about its suggested renames, while that is open


@dataclass(frozen=True)
class Instruction:
    """A decision that came from the forge, with its author."""

    time: int
    author: str  # a login; empty for a merge, whose author the forge has on record
    what: str  # "answered that amount became fee"
    url: str  # of the comment or the pull request


@dataclass(frozen=True)
class Incident:
    id: str
    dataset: str
    opened: int  # the time of its first event
    updated: int  # when it last changed in a way that people can see
    state: State = State.SETTLING
    reason: str = ""
    schemas: tuple[Schema, ...] = ()  # each schema believed, from the one before the incident to the newest
    changes: tuple[Change, ...] = ()
    answers: Mapping[str, str | None] = field(default_factory=dict)  # old name to new name, or None for a drop
    impact: Impact | None = None
    risk: Risk | None = None
    progress: tuple[Progress, ...] = ()
    writeback: Writeback | None = None
    platform: str = ""  # the warehouse that holds the dataset
    is_planned: bool = False  # approved with `cascade plan`, and not yet made in the warehouse
    dismissed: bool = False  # a person said that what is left needs nothing
    instructions: tuple[Instruction, ...] = ()
    successor: str = ""  # the URN of the dataset that a moved table became, or is suggested to have become

    @property
    def table_change(self) -> TableChange:
        """Its change, labelled with its id."""
        before, after = (self.schemas[0] or None, self.schemas[-1] or None) if self.schemas else (None, None)
        platform = self.platform or platform_of(self.dataset)
        return TableChange(short_name(self.dataset), self.changes, before, after, platform, (self.id,))


@dataclass(frozen=True)
class MadeChange:
    """What an incident says has happened to a table, for those who judge a further change."""

    incident: str
    opened: int
    is_open: bool
    change: TableChange  # without schemas


@dataclass(frozen=True)
class Moment:
    """One line of an incident's timeline."""

    time: int
    text: str
