"""What the worker remembers of a dataset and its incidents. `lifecycle` makes each new value from the last."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from cascade_action.model.change import Change, Kind, TableChange, move_among
from cascade_action.model.dataset import ViewFacts
from cascade_action.model.impact import Impact, Risk
from cascade_action.model.incident import Incident, Instruction, MadeChange, Progress, Stage, State
from cascade_action.model.merges import MergedFate
from cascade_action.model.move import Identity, Presence
from cascade_action.model.passport import Writeback
from cascade_action.model.patch import Coverage, Findings
from cascade_action.model.pull_request import PullRequest, PullState
from cascade_action.model.schema import Schema


@dataclass(frozen=True)
class ColumnActivity:
    """How often a column has changed since it was last stable."""

    type: str | None  # as it is now; None while it is gone
    changes: int
    time: int  # of the last
    dismissed: bool = False  # a person called its flapping an ingestion fault


@dataclass(frozen=True)
class UpstreamRename:
    """A certain rename in a table that this one may be loaded from, as it is spelled there."""

    old: str
    new: str
    table: str
    incident: str  # that table's; or this one's, if it is known from a merged commit
    evidence: tuple[str, ...] = ()  # which commits


@dataclass(frozen=True)
class TrackedDataset:
    """The latest schema and status that Cascade has seen of a dataset, with the times of their events."""

    urn: str
    schema: Schema | None = None
    schema_time: int = 0
    removed: bool = False
    removed_time: int = 0
    dismissed: Schema | None = None  # a schema that a person called an ingestion fault
    seen_alive: bool = False  # at some time; a restatement of its schema does not show that
    activity: Mapping[str, ColumnActivity] = field(default_factory=dict)  # by column; "" is the table itself
    dropped_with: str = ""  # for a view, the dataset whose incident last took over its removal
    presence: Presence = field(default_factory=Presence)
    identity: Identity = field(default_factory=Identity)  # as the catalog last gave it, since a hard delete erases it
    same_as: str = ""  # the URN that the table has had since this one was removed
    upstream: tuple[UpstreamRename, ...] = ()
    overlaps: Mapping[str, str] = field(default_factory=dict)  # a loader's renames that began before the table moved


class Phase(StrEnum):
    NEW = "new"  # not confirmed yet, so no repository is touched
    PLANNED = "planned"  # approved with `cascade plan`, and not yet made in the warehouse
    ACTIVE = "active"  # confirmed; later events fold into it
    SUPERSEDED = "superseded"  # confirmed; later events belong to a later incident


@dataclass(frozen=True)
class Unsettled:
    """What events have reported and Cascade has not confirmed."""

    arrived: int | None  # of the newest event; None once the dataset has been quiet for long enough
    schemas: tuple[Schema, ...] = ()
    removed: bool = False
    vouched_for: bool = False  # a person said that it is no ingestion fault
    hold: str = ""  # an earlier hold, which stands until this is confirmed
    waits_for: str = ""  # why it is not confirmed although the dataset is quiet


@dataclass(frozen=True)
class Held:
    """What events have reported, and looks like an ingestion fault."""

    reason: str
    schemas: tuple[Schema, ...] = ()
    removed: bool = False


@dataclass(frozen=True)
class GivenExpression:
    """How a person said that a dropped column is rebuilt."""

    text: str
    author: str


@dataclass(frozen=True)
class NetChange:
    """What happened to the table, from before the incident until now."""

    schemas: tuple[Schema, ...] = ()  # each one that was confirmed, the oldest first
    changes: tuple[Change, ...] = ()
    answers: Mapping[str, str | None] = field(default_factory=dict)  # old name to new name, or None for a drop
    expressions: Mapping[str, GivenExpression] = field(default_factory=dict, kw_only=True)  # by dropped column
    former_names: Mapping[str, str] = field(default_factory=dict)  # after a -> b -> c: {"b": "a"}
    platform: str = ""
    last_event: int = 0
    run_ids: tuple[str, ...] = ()  # of the ingestion runs that reported it
    successor: str = ""  # the URN of the dataset that a moved table became, or is suggested to have become
    successor_schemas: int = 0  # how many of the schemas, at the end, are that dataset's
    is_unlikely: bool = False  # the suggested move is too doubtful for a draft
    merged: tuple[MergedFate, ...] = ()  # what the repositories' merged commits have shown

    @property
    def is_removal(self) -> bool:
        return any(change.kind is Kind.DROP_TABLE for change in self.changes)

    @property
    def is_move(self) -> bool:
        return move_among(self.changes) is not None

    @property
    def is_move_in_doubt(self) -> bool:
        return any(change.kind is Kind.MOVE_TABLE and not change.certain for change in self.changes)

    @property
    def is_gone(self) -> bool:
        """Whether nothing is left under the table's name."""
        return self.is_removal or self.is_move

    @property
    def own_schemas(self) -> tuple[Schema, ...]:
        return self.schemas[: len(self.schemas) - self.successor_schemas]


@dataclass(frozen=True)
class DerivedChange:
    """A downstream schema change that an incident explained, as when a `select *` view follows a rename."""

    dataset: str
    change: Change


@dataclass(frozen=True)
class DroppedView:
    """A view that went with an incident's table or column, and is still gone."""

    dataset: str
    impact: Impact  # of its own removal


@dataclass(frozen=True)
class Question:
    """The draft that asks about an incident's suggested renames in one repository, with the suggested patch."""

    pull: PullRequest
    findings: Findings
    is_declined: bool = False  # a person closed it


@dataclass(frozen=True)
class RepoStatus:
    """Where one repository stands with one incident. A failure sets `error` and changes nothing else."""

    repo: str
    outcome: Stage | None = None  # the last known, and never BLOCKED; None until it has been analysed
    commit: str = ""  # that was analysed
    findings: Findings = field(default_factory=Findings)  # once repaired, the last repair that was offered
    pull_request: PullRequest | None = None
    reason: str = ""  # why it needs a person
    coverage: Coverage | None = None
    fingerprint: str = ""  # of the changes that it was analysed for; empty if not known
    passed_on: tuple[TableChange, ...] = ()  # what its repair changes for other repositories, in the catalog's names
    ids: tuple[str, ...] = ()  # of its model that builds the changed table, by which other repositories `ref` that
    adopted: bool = False  # its default branch has taken up the change at some time
    unverifiable: bool = False  # its repaired SQL cannot be told from broken SQL
    error: str = ""
    awaited: bool = False  # the last pass went on without it, as it took long
    retry: bool = False  # a person asked to try again, and its worker has not been told yet
    question: Question | None = None
    denied: tuple[tuple[str, str], ...] = ()  # each merged file with a new name in it that a person has since denied

    @property
    def progress(self) -> Progress:
        stage = Stage.BLOCKED if self.error else self.outcome or (Stage.WORKING if self.awaited else Stage.BLOCKED)
        reason = self.error or self.reason
        draft = self.question.pull if self.question else None
        asking = draft if draft and draft.state in (PullState.OPEN, PullState.PLANNED) else None
        return Progress(self.repo, stage, self.commit, self.findings, self.pull_request, reason, self.coverage, asking)

    @property
    def outputs(self) -> tuple[TableChange, ...]:
        """The changes to its own models that the patches offered so far make. A draft counts once it is merged."""
        if self.question and self.question.pull.state is PullState.MERGED:
            return tuple(dict.fromkeys((*self.findings.outputs, *self.question.findings.outputs)))
        return self.findings.outputs


@dataclass(frozen=True)
class Published:
    """What Cascade has written to the catalog, or was about to, so that it can be taken back."""

    marked: tuple[str, ...] = ()  # URNs
    moved: Mapping[str, str] = field(default_factory=dict)  # a column to the field path that got its metadata
    writeback: Writeback | None = None


@dataclass(frozen=True)
class Schedule:
    due: int | None = None  # when to look again
    failures: int = 0  # in a row
    rechecked: bool = False  # a harmless verdict has had its second look


@dataclass(frozen=True)
class Standing:
    state: State = State.SETTLING
    reason: str = ""


@dataclass(frozen=True)
class IncidentRecord:
    id: str
    dataset: str
    opened: int
    updated: int
    phase: Phase = Phase.NEW
    closed: Standing | None = None  # how it ended; it keeps the phase that it had then
    inbox: Unsettled | Held | None = None
    net: NetChange = field(default_factory=NetChange)
    dismissed: bool = False  # a person said that what is left needs nothing
    impact: Impact | None = None
    risk: Risk | None = None  # None until the change, as it now stands, has been assessed
    derived: tuple[DerivedChange, ...] = ()
    repos: tuple[RepoStatus, ...] = ()
    error: str = ""  # why the last try at it failed
    published: Published | None = None
    alerted: str = ""  # a digest of the last alert
    schedule: Schedule = Schedule()
    shown: Standing = Standing()  # the last result of `lifecycle.state_of`
    may_be_old: bool = False  # it is of a removal that may date from before Cascade's first start
    refused: Mapping[str, PullRequest | None] = field(default_factory=dict)  # by repository, for the same change before
    view: ViewFacts | None = None  # it is of the removal of what may be a view
    dropped_views: tuple[DroppedView, ...] = ()
    instructions: tuple[Instruction, ...] = ()
    copies: tuple[str, ...] = ()  # the loaded tables whose own incidents follow its renames from there on
    unasked: tuple[str, ...] = ()  # the repositories in which a person closed the draft of the same question before
    rebases: Mapping[str, int] = field(default_factory=dict)  # when a person last asked for one, by branch
    merges_awaited: int = 0  # since when a repository has been too busy to say what was merged

    @property
    def is_open(self) -> bool:
        return self.closed is None

    @property
    def is_cancelled(self) -> bool:
        return self.closed is not None and self.closed.state is State.CANCELLED

    @property
    def is_confirmed(self) -> bool:
        return self.phase is not Phase.NEW

    @property
    def is_made(self) -> bool:
        """Whether its change is known to have happened in the warehouse, and still to stand."""
        return self.phase in (Phase.ACTIVE, Phase.SUPERSEDED) and not self.is_cancelled

    @property
    def hold(self) -> str:
        """Why it looks like an ingestion fault; empty if it does not."""
        return self.inbox.reason if isinstance(self.inbox, Held) else self.inbox.hold if self.inbox else ""

    @property
    def arrived(self) -> int | None:
        """When its newest event arrived, while it waits for the dataset to be quiet."""
        return self.inbox.arrived if isinstance(self.inbox, Unsettled) else None

    @cached_property
    def incident(self) -> Incident:
        """As people see it."""
        return Incident(
            self.id,
            self.dataset,
            self.opened,
            self.updated,
            self.shown.state,
            self.shown.reason,
            schemas=self.net.schemas,
            changes=self.net.changes,
            answers=self.net.answers,
            impact=self.impact,
            risk=self.risk,
            progress=tuple(status.progress for status in self.repos),
            writeback=self.published.writeback if self.published else None,
            platform=self.net.platform,
            is_planned=self.phase is Phase.PLANNED,
            dismissed=self.dismissed,
            instructions=self.instructions,
            successor=self.net.successor,
        )

    @property
    def made_change(self) -> MadeChange | None:
        change = replace(self.incident.table_change, before=None, after=None)
        return MadeChange(self.id, self.opened, self.is_open, change) if self.is_made and change.changes else None

    def is_due(self, now: int) -> bool:
        return self.schedule.due is not None and self.schedule.due <= now

    def status_in(self, repo: str) -> RepoStatus:
        return next((status for status in self.repos if status.repo == repo), RepoStatus(repo))


class Verb(StrEnum):
    ANSWER = "answer"
    DISMISS = "dismiss"
    RETRY = "retry"
    UNDO = "undo"
    REBASE = "rebase"


@dataclass(frozen=True)
class HumanDecision:
    """What a person said about an incident, waiting for the next pass."""

    incident: str
    verb: Verb
    answers: Mapping[str, str | None] = field(default_factory=dict)
    author: str = ""  # the login of who wrote the comment, or gave an expression
    url: str = ""  # of the comment, or of the draft that was merged; empty on the command line
    branch: str = ""  # to rebase
    expressions: Mapping[str, str] = field(default_factory=dict)  # for some of the columns that it says were dropped
