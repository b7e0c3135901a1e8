"""Folds journalled events, and differences found in the catalog, into cases. No network work, and no judgement."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict

from cascade_action.catalog.protocol import Catalog
from cascade_action.detect import retyping, suspicion
from cascade_action.errors import CascadeError
from cascade_action.journal import Journal, Reject
from cascade_action.model.case import Case
from cascade_action.model.change import Change, Kind
from cascade_action.model.event import SCHEMA, STATUS, Event
from cascade_action.model.incident import State
from cascade_action.model.schema import Schema, read_schema
from cascade_action.reconcile.docket import Docket
from cascade_action.reconcile.intake import reject

logger = logging.getLogger("datahub_actions.cascade")

_BATCH = 500
_PENDING_KEPT = 20  # of a dataset that never stops changing; the net change stays the same
_RUNS_KEPT = 20
_NO_RUN = ("", "no-run-id-provided")


def shape(schema: Schema | None) -> frozenset[tuple[str, str, bool]] | None:
    """What must differ for there to be a change at all. Order and descriptions are only evidence."""
    return None if schema is None else frozenset((column.name, column.type, column.nullable) for column in schema)


def hear_events(journal: Journal, now: int) -> None:
    while arrivals := journal.arrivals(_BATCH):
        docket = Docket(journal, now)
        docket.recall(arrival.event.urn for arrival in arrivals)
        for _, arrived, event in arrivals:
            try:
                _hear(docket, event, arrived)
            except CascadeError as error:
                reject(journal, Reject(now, event.origin, str(error), json.dumps(asdict(event))))
        with journal.transaction() as transaction:
            docket.save_in(transaction)
            transaction.forget_arrivals([arrival.id for arrival in arrivals])
        if len(arrivals) < _BATCH or arrivals[-1].time > now:
            return  # or a steady stream would keep the rest of the pass waiting


def hear_drift(journal: Journal, catalog: Catalog, now: int, watches: Callable[[str], bool]) -> None:
    """Compares every tracked schema with the catalog's, because a source can skip events."""
    urns = list(filter(watches, journal.tracked_urns()))
    for start in range(0, len(urns), _BATCH):
        docket = Docket(journal, now)
        current = catalog.aspects(urns[start : start + _BATCH], (SCHEMA, STATUS))
        docket.recall(current)
        for urn, aspects in current.items():
            if any(case.heard is not None for case in docket.history(urn)):
                continue  # it is read again when it has settled
            try:
                schema = read_schema(aspects[SCHEMA]) if SCHEMA in aspects else None
            except CascadeError as error:
                logger.warning("The schema of %s in the catalog cannot be read: %s", urn, error)
                continue
            if case := see(docket, urn, schema, removed=bool(aspects.get(STATUS, {}).get("removed"))):
                docket.note(case, "the catalog differs from the last event")
                case.due = now
        docket.save()


def see(docket: Docket, dataset: str, schema: Schema | None, removed: bool) -> Case | None:
    """Takes in what the catalog shows now. Returns the case that this is news to, if any."""
    found = _see_schema(docket, dataset, docket.now, schema) if schema is not None else None
    if removed or schema is not None:  # a dataset without either may be hard-deleted, and is left as it was heard
        found = _see_removal(docket, dataset, docket.now, removed) or found
    return found


def _hear(docket: Docket, event: Event, arrived: int) -> None:
    case = _hear_schema(docket, event) if event.aspect_name == SCHEMA else _hear_removal(docket, event)
    if case:
        case.heard = arrived
        if event.run_id not in (*_NO_RUN, *case.run_ids):
            case.run_ids = (*case.run_ids, event.run_id)[-_RUNS_KEPT:]


def _hear_schema(docket: Docket, event: Event) -> Case | None:
    tracked = docket.tracked(event.urn)
    if event.time < tracked.schema_time:
        return None
    schema, case = event.schema(), None
    differs = tracked.schema is None or shape(schema) != shape(tracked.schema)
    previous = event.previous_schema() if differs else None
    if event.time == tracked.schema_time and previous is not None and shape(previous) != shape(tracked.schema):
        return None  # of two events in one millisecond, the first has come again
    tracked.schema_time = event.time
    if schema and event.previous is None and event.is_news:  # a table that was made again has no past
        case = _hear_removal_state(docket, event, removed=False)
        if case and tracked.schema is None:
            tracked.schema, case.pending = schema, (schema,)
    if previous is not None:
        # If it is not the one journalled, an event was lost; the step in between is better evidence than the leap.
        case = _see_schema(docket, event.urn, event.time, previous) or case
    return _see_schema(docket, event.urn, event.time, schema) or case


def _hear_removal(docket: Docket, event: Event) -> Case | None:
    tracked, removed = docket.tracked(event.urn), event.removed()
    if removed and tracked.schema is None and (event.was_removed() or not event.is_news):
        tracked.removed = True  # it went before Cascade was there to hear it
    return _hear_removal_state(docket, event, removed)


def _hear_removal_state(docket: Docket, event: Event, removed: bool) -> Case | None:
    tracked = docket.tracked(event.urn)
    if event.time < tracked.removed_time:
        return None
    tracked.removed_time = event.time
    return _see_removal(docket, event.urn, event.time, removed)


def _see_schema(docket: Docket, dataset: str, time: int, schema: Schema) -> Case | None:
    tracked = docket.tracked(dataset)
    before = tracked.schema
    if tracked.dismissed is not None and shape(schema) == shape(tracked.dismissed):
        return None
    tracked.schema, tracked.dismissed = schema, None
    if before is None and (removal := _listening(docket, dataset)):
        removal.amend(schemas=(schema,))  # it was opened without knowing the columns
    if before is None or shape(before) == shape(schema):
        return None
    case = (
        _announced(docket, dataset, before, schema) or _listening(docket, dataset) or docket.open(dataset, time, before)
    )
    case.pending = (*case.pending, schema)[-_PENDING_KEPT:]
    return _stirred(case, time)


def _see_removal(docket: Docket, dataset: str, time: int, removed: bool) -> Case | None:
    tracked = docket.tracked(dataset)
    if tracked.removed == removed:
        return None
    tracked.removed = removed
    case = _listening(docket, dataset)
    if case is None and not removed:
        return None
    case = case or docket.open(dataset, time, tracked.schema)
    case.removed, case.hold = removed, ""
    return _stirred(case, time)


def _stirred(case: Case, time: int) -> Case:
    case.last_event = max(case.last_event, time)
    case.stale, case.released = True, False
    return case


def _listening(docket: Docket, dataset: str) -> Case | None:
    """The case that new events on this dataset fold into."""
    cases = reversed(docket.history(dataset))
    return next((case for case in cases if case.is_open and not (case.superseded or case.incident.announced)), None)


def _announced(docket: Docket, dataset: str, before: Schema, schema: Schema) -> Case | None:
    """The approved plan that this schema completes, now turned into an ordinary case."""
    plans = (case for case in docket.history(dataset) if case.incident.announced and case.is_open)
    case = next((case for case in plans if all(_shows(schema, change) for change in case.incident.changes)), None)
    if case is None or suspicion(case.incident.schemas[-1], schema):
        return None
    docket.note(case, "the planned change has arrived")
    if earlier := _listening(docket, dataset):
        earlier.superseded = True
    # The plan may have been carried out in steps, so its own columns are compared with how they were at first.
    changes = case.incident.changes
    own = {change.column.lower() for change in changes}
    own |= {change.to.lower() for change in changes if change.kind is Kind.RENAME and change.to}
    first = {column.name: column for column in case.incident.schemas[0] if column.name.lower() in own}
    others = {column.name: column for column in before if column.name in first or column.name.lower() not in own}
    case.amend(announced=False, schemas=(tuple((others | first).values()),), state=State.SETTLING)
    case.accepted = False
    return case


def _shows(schema: Schema, change: Change) -> bool:
    types = {column.name.lower(): column.type for column in schema}
    old, new = change.column.lower(), (change.to or "").lower()
    if change.kind is Kind.RETYPE:
        return old not in types or retyping(change.was or "", types[old]) is not None
    return old not in types and (change.kind is not Kind.RENAME or new in types)
