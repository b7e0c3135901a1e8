"""Holds a schema that keeps going back and forth, so that it is one incident and not one for each turn.

Changes are counted by column, so news of any other column is still acted on, and does not prolong the hold.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from cascade_action.lifecycle.history import History, unconfirmed
from cascade_action.lifecycle.readers import has_readers
from cascade_action.model.change import Change, Kind
from cascade_action.model.impact import Impact
from cascade_action.model.record import ColumnActivity, DerivedChange, Held, IncidentRecord
from cascade_action.model.schema import Schema
from cascade_action.util.clock import DAY

STABLE_AFTER = 2 * DAY  # longer than the time between two nightly ingestions
_FLAPPING_FROM = 4  # changes of one column: the first, and three returns
_TABLE = ""  # the column of a removed table's `Change`
_HOLD = f"it keeps changing back and forth, so Cascade waits until it has been stable for {STABLE_AFTER // DAY} days"
_DISMISSED_HOLD = f"{_HOLD}; a person dismissed this before"

_Types = Mapping[str, str]  # by column


def is_flapping(record: IncidentRecord) -> bool:
    return record.hold in (_HOLD, _DISMISSED_HOLD)


def is_dismissed_flap(record: IncidentRecord) -> bool:
    """Whether it holds a flap that people already know of."""
    return record.hold == _DISMISSED_HOLD


def flapping_columns(history: History) -> dict[str, ColumnActivity]:
    return {name: each for name, each in history.dataset.activity.items() if each.changes >= _FLAPPING_FROM}


def with_activity(history: History, record: IncidentRecord, now: int) -> History:
    """The history once the schema that the record's inbox has settled on is counted."""
    dataset, schemas = history.dataset, record.net.own_schemas or ((),)
    confirmed = _types(schemas[-1], record.net.is_gone) if record.is_confirmed else _types(schemas[0], False)
    activity = {name: each for name, each in dataset.activity.items() if now - each.time < STABLE_AFTER}
    if not record.hold:  # a table's return opens no incident if its removal is closed, so it is counted here
        activity = _counted(activity, confirmed, confirmed, now)
    activity = _counted(activity, confirmed, _types(dataset.schema or (), dataset.removed), now)
    is_answered = is_flapping(record) and unconfirmed(record).vouched_for
    return replace(history, dataset=replace(dataset, activity={} if is_answered else activity))


def held_as_flap(history: History, record: IncidentRecord, changes: Sequence[Change]) -> IncidentRecord | None:
    """The record on hold, if its inbox, which brings it to `changes`, is one more turn of a flap."""
    inbox, flapping = unconfirmed(record), flapping_columns(history)
    confirmed = breaks(record.net.changes) if record.is_confirmed else set()
    if not (inbox.removed or confirmed <= breaks(changes)):
        return None  # or the repair of what is undone would stay open
    new = breaks(changes) - confirmed
    columns = {name for _, old, new_name in new for name in (old, new_name) if name is not None}
    is_announced = any(old in record.net.answers for _, old, _ in new)  # as by a plan
    if inbox.vouched_for or is_announced or not flapping or not columns <= flapping.keys():
        return None
    if not (is_flapping(record) or (columns and _has_mattered(history, record, columns))):
        return None
    if new and not record.is_confirmed:  # while the table is as it was, people still see what comes and goes
        record = replace(record, net=replace(record.net, changes=tuple(changes)), impact=_last_impact(history, new))
    reason = _DISMISSED_HOLD if all(each.dismissed for each in flapping.values()) else _HOLD
    return replace(record, derived=_not_undone(record.derived), inbox=Held(reason, inbox.schemas[-1:], inbox.removed))


def with_flap_dismissed(history: History) -> History:
    """Should it go on, it is held again without an alert."""
    activity = history.dataset.activity.items()
    dismissed = {name: replace(each, dismissed=each.changes >= _FLAPPING_FROM) for name, each in activity}
    return replace(history, dataset=replace(history.dataset, activity=dismissed))


def breaks(changes: Sequence[Change]) -> set[tuple[Kind, str, str | None]]:
    """The kind, the column and any new name of each change that may need edits."""
    relevant = (change for change in changes if change.may_need_edits)
    return {(each.kind, each.column, each.to if each.kind is Kind.RENAME else None) for each in relevant}


def _has_mattered(history: History, record: IncidentRecord, columns: set[str]) -> bool:
    """What nothing reads may come and go as it likes: each turn is harmless, where a hold would need a person."""
    earlier = (other for other in history.records if other.published and other.id != record.id)
    alike = (other for other in earlier if any(change.column in columns for change in other.net.changes))
    return record.is_confirmed or any(not each.impact or each.impact.gaps or has_readers(each) for each in alike)


def _last_impact(history: History, repeated: set[tuple[Kind, str, str | None]]) -> Impact | None:
    """A hold is not analysed. An earlier turn tells what it reaches, such as the views that will flap with it."""
    same = (each for each in reversed(history.records) if each.is_confirmed and breaks(each.net.changes) == repeated)
    return next((each.impact for each in same), None)


def _not_undone(derived: Sequence[DerivedChange]) -> tuple[DerivedChange, ...]:
    """An incident explains each downstream change once, so those of a view that went there and back are forgotten."""
    standing: dict[tuple[str, frozenset[str | None]], DerivedChange] = {}
    for each in (each for each in derived if each.change.kind is not Kind.DROP):  # whose return is never recorded
        change = each.change
        key = each.dataset, frozenset((change.column, change.to if change.kind is Kind.RENAME else None))
        if standing.pop(key, None) is None:
            standing[key] = each
    return tuple(standing.values())


def _types(schema: Schema, removed: bool) -> _Types:
    return {column.name: column.type for column in schema} | ({} if removed else {_TABLE: "table"})


def _counted(
    activity: Mapping[str, ColumnActivity], before: _Types, after: _Types, now: int
) -> dict[str, ColumnActivity]:
    """`before` is for the columns that have not changed lately."""
    counted = dict(activity)
    for name in {**before, **after, **activity}:
        last = activity.get(name)
        if (last.type if last else before.get(name)) != after.get(name):
            changes, dismissed = (last.changes, last.dismissed) if last else (0, False)
            counted[name] = ColumnActivity(after.get(name), changes + 1, now, dismissed)
    return counted
