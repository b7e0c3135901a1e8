"""The JSON that the journal stores, apart from the values that the code works with.

No other key is allowed, so a renamed field fails loudly. Only a key that older rows lack has a default.
Any other change here needs a migration. An alias is a stored key whose field has another name.
"""

import json
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from cascade_action.model.comment import CommentLog
from cascade_action.model.proposal import Outage, Proposal
from cascade_action.model.record import HumanDecision, IncidentRecord, RepoStatus, TrackedDataset
from cascade_action.model.schema import storable

Value = TypeVar("Value")


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", from_attributes=True, populate_by_name=True, defer_build=True)


class _Column(_Stored):
    name: str
    type: str
    nullable: bool
    key: bool
    description: str
    field_path: str
    tags: list[str]
    terms: list[str]
    partition: bool = False
    native_type: str = ""
    foreign_key: str = ""


class _Change(_Stored):
    kind: str
    column: str
    to: str | None
    certain: bool
    was: str | None
    retyping: str | None
    evidence: list[str]
    type: str
    flat: bool = False
    overlap: str | None = None
    expression: str = ""
    alternatives: list[str] = []


class _TableChange(_Stored):
    table: str
    changes: list[_Change]
    before: list[_Column] | None
    after: list[_Column] | None
    platform: str
    causes: list[str]
    ids: list[str] = []


class _Asset(_Stored):
    urn: str
    kind: str
    name: str
    path: list[str]
    grade: str
    basis: str
    reason: str
    parents: list[str]
    columns: list[str]
    owners: list[str]
    siblings: list[str]
    tags: list[str]
    repo: str | None
    file: str | None
    in_catalog: bool
    whole: bool
    reads: list[str] | None
    terms: list[str]
    queries: int


class _LineageReader(_Stored):
    repo: str
    path: str
    column: str
    name: str


class _Impact(_Stored):
    assets: list[_Asset]
    lineage_readers: list[_LineageReader] = []
    gaps: list[str]
    owners: list[str]
    labels: list[str]
    cleared: list[str]
    unaffected: list[str]
    siblings: list[str] = []


class _Term(_Stored):
    label: str
    points: int


class _AssetRisk(_Stored):
    urn: str
    terms: list[_Term]
    score: int
    shielded: bool


class _Risk(_Stored):
    original: int
    residual: int
    decision: str
    reason: str
    terms: list[_Term]
    assets: list[_AssetRisk]


class _RunResult(_Stored):
    outcome: str
    detail: str


class _Leftover(_Stored):
    path: str
    line: int
    reason: str
    causes: list[str]


class _Proof(_Stored):
    path: str
    branches: int
    executed: _RunResult
    by_language_model: bool
    causes: list[str]
    reads: str = ""
    checked: str = ""
    after_merge: str = ""


class _Findings(_Stored):
    changed: list[str]
    diff: str
    leftovers: list[_Leftover]
    proofs: list[_Proof]
    outputs: list[_TableChange]
    built: _RunResult


class _Coverage(_Stored):
    formats: list[str]
    parsed: int
    as_text: int
    passed_over: list[tuple[str, int]]


class _PullRequest(_Stored):
    branch: str
    url: str
    state: str
    number: int | None
    head: str
    base: str
    from_fork: bool


class _Standing(_Stored):
    state: str
    reason: str


class _Unsettled(_Stored):
    arrived: int | None
    schemas: list[list[_Column]]
    removed: bool
    vouched_for: bool
    hold: str
    waits_for: str = ""


class _Held(_Stored):
    reason: str
    schemas: list[list[_Column]]
    removed: bool


class _GivenExpression(_Stored):
    text: str
    author: str


class _MergedFate(_Stored):
    old: str
    new: str | None
    evidence: list[str]


class _NetChange(_Stored):
    schemas: list[list[_Column]]
    changes: list[_Change]
    answers: dict[str, str | None]
    expressions: dict[str, _GivenExpression] = {}
    former_names: dict[str, str]
    platform: str
    last_event: int
    run_ids: list[str]
    successor: str = ""
    successor_schemas: int = 0
    is_unlikely: bool = False
    merged: list[_MergedFate] = []


class _DerivedChange(_Stored):
    dataset: str
    change: _Change


class _ViewFacts(_Stored):
    upstreams: list[str]
    names: list[str]
    is_certain: bool


class _DroppedView(_Stored):
    dataset: str
    impact: _Impact


class _Writeback(_Stored):
    phase: str
    problems: list[str]
    retry_after: float | None


class _Published(_Stored):
    marked: list[str]
    moved: dict[str, str]
    writeback: _Writeback | None


class _Schedule(_Stored):
    due: int | None
    failures: int
    rechecked: bool


class _Instruction(_Stored):
    time: int
    author: str
    what: str
    url: str


class _IncidentRecord(_Stored):
    """Without its statuses, which have rows of their own."""

    id: str
    dataset: str
    opened: int
    updated: int
    phase: str
    closed: _Standing | None
    inbox: _Unsettled | _Held | None
    net: _NetChange
    dismissed: bool
    impact: _Impact | None
    risk: _Risk | None
    derived: list[_DerivedChange]
    error: str
    published: _Published | None
    alerted: str
    schedule: _Schedule
    shown: _Standing
    may_be_old: bool = False
    refused: dict[str, _PullRequest | None] = {}
    view: _ViewFacts | None = None
    dropped_views: list[_DroppedView] = []
    instructions: list[_Instruction] = []
    copies: list[str] = []
    unasked: list[str] = []
    rebases: dict[str, int] = {}
    merges_awaited: int = 0


class _Question(_Stored):
    pull: _PullRequest
    findings: _Findings
    is_declined: bool


class _RepoStatus(_Stored):
    repo: str
    outcome: str | None
    commit: str
    findings: _Findings
    pull_request: _PullRequest | None
    reason: str
    coverage: _Coverage | None
    fingerprint: str
    passed_on: list[_TableChange]
    adopted: bool
    unverifiable: bool
    error: str
    ids: list[str] = []
    awaited: bool = False
    retry: bool = False
    question: _Question | None = None
    denied: list[tuple[str, str]] = []


class _Proposal(_Stored):
    repo: str
    branch: str
    dry_run: bool = Field(alias="rehearsal")
    incidents: list[str]
    state: str = Field(alias="fate")
    head: str | None
    pushing: str | None
    repairs: dict[str, str]
    files: list[str]
    built: _RunResult
    pull: _PullRequest | None
    wording: str
    comment: str
    introduced: bool
    finished: bool
    asks: dict[str, str] = {}
    rebased: int = 0


class _ColumnActivity(_Stored):
    type: str | None
    changes: int
    time: int
    dismissed: bool


class _Presence(_Stored):
    came: int = 0
    run_id: str = ""
    went: int = 0


class _Identity(_Stored):
    instance: str = ""
    spelling: str = ""
    table_id: str = ""
    replacement: str = ""


class _UpstreamRename(_Stored):
    old: str
    new: str
    table: str
    incident: str
    evidence: list[str] = []


class _TrackedDataset(_Stored):
    urn: str
    columns: list[_Column] | None = Field(alias="schema")
    schema_time: int
    removed: bool
    removed_time: int
    dismissed: list[_Column] | None
    seen_alive: bool = True  # so that no removal is lost where it is not known
    activity: dict[str, _ColumnActivity] = {}
    dropped_with: str = ""
    presence: _Presence = Field(default_factory=_Presence)
    identity: _Identity = Field(default_factory=_Identity)
    same_as: str = ""
    upstream: list[_UpstreamRename] = []
    overlaps: dict[str, str] = {}


class _Outage(_Stored):
    repo: str
    reason: str
    failures: int
    until: int


class _HumanDecision(_Stored):
    incident: str
    verb: str
    answers: dict[str, str | None]
    author: str = ""
    url: str = ""
    branch: str = ""
    expressions: dict[str, str] = {}


class _Thread(_Stored):
    number: int
    is_issue: bool


class _WatchedThread(_Stored):
    thread: _Thread
    incidents: list[str]
    branch: str
    refused: int
    last_open: int


class _Comment(_Stored):
    id: int
    thread: _Thread
    author: str
    author_id: int
    body: str
    url: str
    time: int
    edited: bool


class _Reply(_Stored):
    to: _Comment
    body: str


class _Issue(_Stored):
    number: int
    url: str


class _CommentLog(_Stored):
    repo: str
    since: int
    threads: list[_WatchedThread]
    handled: dict[str, int]
    unsent: list[_Reply]
    issue: _Issue | None
    issue_wording: str


SHAPES: dict[type, type[_Stored]] = {
    IncidentRecord: _IncidentRecord,
    RepoStatus: _RepoStatus,
    Proposal: _Proposal,
    TrackedDataset: _TrackedDataset,
    Outage: _Outage,
    HumanDecision: _HumanDecision,
    CommentLog: _CommentLog,
}


def dump(value: object) -> str:
    stored = SHAPES[type(value)].model_validate(value).model_dump(by_alias=True)
    return storable(json.dumps(stored, ensure_ascii=False, separators=(",", ":")))


def load(kind: type[Value], body: str) -> Value:
    fields = SHAPES[kind].model_validate_json(body).model_dump(by_alias=kind is TrackedDataset)
    return cast(Value, _adapter(cast(Any, kind)).validate_python(fields))


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
