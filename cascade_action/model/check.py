"""What `cascade check` finds out about a change that is not merged yet. None of it holds a row of data."""

from dataclasses import dataclass
from enum import StrEnum

from cascade_action.model.change import Change, TableChange
from cascade_action.model.impact import Impact, Risk
from cascade_action.model.incident import Progress

LONGEST_REASON = 300  # characters, of an acceptance


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"


class RowSource(StrEnum):
    SEEDS = "seeds"
    SAMPLES = "samples"
    GENERATED = "generated rows"


class Metric(StrEnum):
    ROW_COUNT = "row_count"
    NULL_RATE = "null_rate"
    SUM = "sum"
    DISTRIBUTION = "distribution"
    PAIRING = "pairing"  # each column holds the same values, but in other rows


@dataclass(frozen=True)
class Measurement:
    metric: Metric
    column: str  # its name before the change; empty for a metric of the whole model
    before: float | None  # None where only the distance has a meaning, or where the figure would show a row
    after: float | None
    moved: float  # a share, like the limit
    limit: float

    @property
    def breached(self) -> bool:
        return self.moved > self.limit


@dataclass(frozen=True)
class Run:
    """One model, executed as it was and as it will be."""

    table: str
    path: str
    branch: str = ""  # the Jinja conditions, where they are not the defaults
    rows_from: tuple[RowSource, ...] = ()
    measurements: tuple[Measurement, ...] = ()
    not_run: str = ""  # why there are no measurements


@dataclass(frozen=True)
class ChangedTable:
    """A table whose columns or values change, with the consumers that the change itself does not repair."""

    table: str
    path: str
    dataset: str | None  # None if the catalog does not have it
    changes: tuple[Change, ...]
    other_values: tuple[str, ...]  # the columns whose measurements breach a limit
    impact: Impact
    risk: Risk


class Rule(StrEnum):
    """Why a check fails, beside a metric that is over its limit."""

    BROKEN_CONSUMER = "broken_consumer"
    BROKEN_MODEL = "broken_model"
    DBT_REFUSES = "dbt_refuses"
    NEEDS_FULL_REFRESH = "needs_full_refresh"  # dbt refuses to go on with a table that it keeps
    REPAIR_REQUIRED = "repair_required"


@dataclass(frozen=True)
class Breach:
    rule: Rule | Metric
    table: str
    detail: str  # in words
    measurement: Measurement | None = None


class Scope(StrEnum):
    """What a person can accept. A broken consumer or model is neither."""

    BREACHES = "breaches"  # those that `Evidence.acceptable` gives
    GAPS = "gaps"


@dataclass(frozen=True)
class Acceptance:
    """A person's word that a change may merge as it is."""

    scope: Scope
    by: str
    reason: str  # empty if their comment gave none
    fingerprint: str  # of what they accepted; it lapses when that changes
    url: str = ""  # of their comment


@dataclass(frozen=True)
class Accepted:
    """What an acceptance took out of a check's breaches or gaps."""

    acceptance: Acceptance
    breaches: tuple[Breach, ...] = ()
    gaps: tuple[str, ...] = ()


@dataclass(frozen=True)
class Evidence:
    repo: str
    base: str  # a commit, or `sha256:` and the digest of a manifest
    head: str  # the same, or the digest of a diff
    checked: int  # milliseconds since the epoch
    tables: tuple[ChangedTable, ...] = ()
    runs: tuple[Run, ...] = ()
    breaches: tuple[Breach, ...] = ()
    gaps: tuple[str, ...] = ()  # what could not be run or read, in words
    repairs: tuple[Progress, ...] = ()  # what Cascade can repair, in each repository that needs it
    searched: tuple[Progress, ...] = ()  # the other repositories: clean, or out of reach
    pull_request: str = ""  # the URL of the one that was checked
    subject: str = ""  # the branch that was checked, or else the first line of its commit's message
    incidents: tuple[TableChange, ...] = ()  # that the base has not followed, so that it ran on the earlier tables
    accepted: tuple[Accepted, ...] = ()
    lapsed: tuple[Acceptance, ...] = ()  # of other breaches or gaps than there are now
    named_files: tuple[str, ...] = ()  # the project's files that its sentences name, by their paths from `project_dir`

    @property
    def acceptable(self) -> tuple[Breach, ...]:
        """The breaches that an intended change has: other values, the risk of those, and a need for a full refresh."""
        breaking = {each.table for each in self.tables if any(change.breaking for change in each.changes)}
        return tuple(
            each
            for each in self.breaches
            if each.measurement
            or each.rule is Rule.NEEDS_FULL_REFRESH
            or (each.rule is Rule.REPAIR_REQUIRED and each.table not in breaking)
        )

    @property
    def verdict(self) -> Verdict:
        if self.breaches:
            return Verdict.FAIL
        return Verdict.INCONCLUSIVE if self.gaps else Verdict.PASS


def short_revision(revision: str) -> str:
    return revision.removeprefix("sha256:")[:12]
