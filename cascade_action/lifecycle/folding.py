"""Folds events, and what the catalog shows, into a dataset's incidents. Whether to believe them is decided later."""

from dataclasses import replace

from cascade_action.detect import comparable
from cascade_action.lifecycle.flaps import is_flapping
from cascade_action.lifecycle.history import History, unconfirmed
from cascade_action.lifecycle.plans import with_move_arrived, with_plan_arrived
from cascade_action.lifecycle.schedule import due_at
from cascade_action.model.event import KEY, SCHEMA, Event
from cascade_action.model.move import Presence
from cascade_action.model.record import IncidentRecord
from cascade_action.model.schema import Schema

_SCHEMAS_KEPT = 20  # of a dataset that never stops changing; the net change stays the same
_RUNS_KEPT = 20
_NO_RUN = ("", "no-run-id-provided")


def shape(schema: Schema | None) -> frozenset[tuple[str, str, bool]] | None:
    """What must differ for there to be a change at all. Order and descriptions are only evidence."""
    return None if schema is None else frozenset((column.name, column.type, column.nullable) for column in schema)


def fold(history: History, event: Event, arrived: int) -> History:
    """The history after an event. An incident that it is news to waits for quiet again."""
    folded = _fold_schema(history, event) if event.aspect_name == SCHEMA else _fold_status(history, event)
    folded = _with_arrival(folded, history, event)
    record = folded.current
    if record is None or record.inbox is None or record is history.current:
        return folded
    net = record.net
    if event.run_id not in (*_NO_RUN, *net.run_ids):
        net = replace(net, run_ids=(*net.run_ids, event.run_id)[-_RUNS_KEPT:])
    return folded.put(replace(record, net=net, inbox=replace(unconfirmed(record), arrived=arrived)))


def fold_catalog(history: History, schema: Schema | None, removed: bool, now: int, note: str = "") -> History:
    """The history after a look at the catalog. An incident that it is news to is due at once, and gets the note."""
    folded = history if schema is None else _with_schema(history, now, schema)
    if removed or schema is not None:  # a dataset without either may be hard-deleted, and is left as it was
        folded = _with_status(folded, now, removed, is_dated=False)
    record = folded.current
    return folded if record is None or record is history.current else folded.put(due_at(record, now), note)


def _with_arrival(history: History, before: History, event: Event) -> History:
    """Notes when a table is new, or back, since it may be one that went elsewhere."""
    was, now = before.dataset, history.dataset
    is_new = was.schema is None and now.schema and event.previous is None and event.is_news
    if now.removed or not (is_new or was.removed or (event.was_removed() and not was.seen_alive)):
        return history
    presence = Presence(event.time, "" if event.run_id in _NO_RUN else event.run_id)
    return replace(history, dataset=replace(now, presence=presence))


def _fold_schema(history: History, event: Event) -> History:
    known = history.dataset
    if event.time < known.schema_time:
        return history
    schema = event.schema()
    previous = event.previous_schema() if shape(schema) != shape(known.schema) else None
    if event.time == known.schema_time and previous is not None and shape(previous) != shape(known.schema):
        return history  # of two events in one millisecond, the first has come again
    history = replace(
        history, dataset=replace(known, schema_time=event.time, seen_alive=known.seen_alive or event.is_news)
    )
    if schema and event.previous is None and event.is_news:  # a table that was made again has no past
        history = _with_status_at(history, event.time, removed=False)
        record = history.current
        if record and known.schema is None and known.removed and not history.dataset.removed:
            history = replace(history, dataset=replace(history.dataset, schema=schema))
            history = history.put(replace(record, inbox=replace(unconfirmed(record), schemas=(schema,))))
    if previous is not None:
        # If it is not the one journalled, an event was lost; the step in between is better evidence than the leap.
        history = _with_schema(history, event.time, previous)
    return _with_schema(history, event.time, schema)


def _fold_status(history: History, event: Event) -> History:
    removed = event.removed()
    if removed and not history.dataset.seen_alive and (event.was_removed() or not event.is_news):
        history = replace(history, dataset=replace(history.dataset, removed=True))  # it went before Cascade came
    return _with_status_at(history, event.time, removed, is_dated=event.aspect_name != KEY)


def _with_status_at(history: History, time: int, removed: bool, is_dated: bool = True) -> History:
    if time < history.dataset.removed_time:
        return history
    return _with_status(replace(history, dataset=replace(history.dataset, removed_time=time)), time, removed, is_dated)


def _with_schema(history: History, time: int, schema: Schema) -> History:
    known = history.dataset
    if known.dismissed is not None and _is_same(known.dismissed, schema):
        return history
    history = replace(history, dataset=replace(known, schema=schema, dismissed=None))
    if known.schema is None:
        removal = history.current  # which was opened without knowing the columns
        return history.put(replace(removal, net=replace(removal.net, schemas=(schema,)))) if removal else history
    if _is_same(known.schema, schema):
        return history
    history = with_plan_arrived(history, known.schema, schema)
    record = _with_news(history.current or history.new_record(time, known.schema), time)
    inbox = unconfirmed(record)
    return history.put(replace(record, inbox=replace(inbox, schemas=(*inbox.schemas, schema)[-_SCHEMAS_KEPT:])))


def _is_same(earlier: Schema, later: Schema) -> bool:
    """Whether they differ at most in how they were read."""
    return shape(earlier) == shape(later) or len(set(map(shape, comparable((earlier, later))))) == 1


def _with_status(history: History, time: int, removed: bool, is_dated: bool) -> History:
    """A soft delete is dated. A hard delete or a look at the catalog does not tell since when the table is gone."""
    known = history.dataset
    history = replace(history, dataset=replace(known, removed=removed, seen_alive=known.seen_alive or not removed))
    if known.removed == removed:
        return history
    presence = replace(known.presence, went=time) if removed else Presence(time)
    history = replace(history, dataset=replace(history.dataset, presence=presence, same_as=""))
    history = with_move_arrived(history) if removed else history
    if history.current is None and not removed:
        return history
    record = _with_news(history.current or history.new_record(time, known.schema), time)
    record = replace(record, may_be_old=removed and not (is_dated or known.seen_alive))
    hold = record.hold if is_flapping(record) else ""
    return history.put(replace(record, inbox=replace(unconfirmed(record), removed=removed, hold=hold)))


def _with_news(record: IncidentRecord, time: int) -> IncidentRecord:
    """A person vouched only for what had come before."""
    net = replace(record.net, last_event=max(record.net.last_event, time))
    return replace(record, net=net, inbox=replace(unconfirmed(record), vouched_for=False))
