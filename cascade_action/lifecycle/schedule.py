"""When work is due: settling, the regular look at open incidents, and back-off after a failure."""

from dataclasses import replace

from cascade_action.config.settings import Config
from cascade_action.model.incident import State
from cascade_action.model.passport import WritebackPhase
from cascade_action.model.record import IncidentRecord, Schedule
from cascade_action.util.clock import HOUR, MINUTE, SECOND

WAIT_FOR_MERGES = 2 * MINUTE  # for a busy repository, before a person is asked what it may know
_SECOND_LOOK = 10 * MINUTE  # by then the lineage index has caught up with the event
_PATIENCE = 10  # times `settle_seconds`: the longest that a quiet dataset waits for the others
_FIRST_RETRY = 30 * SECOND
_LULL = SECOND // 10
_LONGEST_BURST = 30 * SECOND

Arrivals = tuple[int, int] | None  # when the oldest and the newest of some waiting events arrived


def settle_time(config: Config) -> int:
    return round(config.settle_seconds * SECOND)


def in_burst(unfolded: Arrivals, now: int, config: Config) -> bool:
    """While a burst comes in, the worker leaves the interpreter to it for a while. Nothing could settle anyway."""
    if unfolded is None:
        return False
    oldest, newest = unfolded
    return now - newest < _LULL and now - oldest < min(settle_time(config), _LONGEST_BURST)


def has_settled(unsettled: Arrivals, now: int, config: Config) -> bool:
    """An ingestion run changes tables one after another. Waiting for all to be quiet gives one pull request."""
    if unsettled is None:
        return False
    (oldest, newest), settle = unsettled, settle_time(config)
    return now >= min(newest + settle, oldest + _PATIENCE * settle)


def due_at(record: IncidentRecord, time: int) -> IncidentRecord:
    return replace(record, schedule=replace(record.schedule, due=time))


def next_due(record: IncidentRecord, now: int, config: Config, untidy: bool, retry_after: float | None) -> Schedule:
    """The schedule after a pass. `untidy` says that a branch of the incident is still to be withdrawn."""
    last, state, writeback = record.schedule, record.shown.state, record.incident.writeback
    unwritten = writeback is not None and writeback.phase is WritebackPhase.PENDING
    if state is State.BLOCKED or unwritten or (untidy and not state.open):
        due = back_off(now, last.failures + 1, retry_after or (writeback.retry_after if writeback else None))
        return Schedule(due, last.failures + 1, last.rechecked)
    if state is State.HARMLESS and record.published and not last.rechecked:
        return Schedule(now + _SECOND_LOOK, rechecked=True)
    period = max(round(config.sync_seconds * SECOND), 1)
    tick = (now // period + 1) * period  # shared, so that open incidents are looked at together
    if record.merges_awaited and now < record.merges_awaited + WAIT_FOR_MERGES:
        tick = min(tick, record.merges_awaited + WAIT_FOR_MERGES)
    return Schedule(tick if state.open else None, rechecked=last.rechecked)


def back_off(now: int, failures: int, retry_after: float | None = None) -> int:
    wait = min(_FIRST_RETRY * 2 ** min(failures - 1, 10), HOUR)
    return now + max(int(wait), round((retry_after or 0) * SECOND))
