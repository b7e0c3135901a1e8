"""A dataset's history in a few words each.

history = told("id a x", "id b x", CONFIRM, "id c x")   # ingestions and verdicts, in order
assert summary(history) == ["active a>b unsettled"]
"""

import json
from dataclasses import replace

from cascade_action.lifecycle.confirmation import Adoption, Circumstances, confirm
from cascade_action.lifecycle.folding import fold
from cascade_action.lifecycle.history import History, unconfirmed
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.event import SCHEMA, STATUS, Event
from cascade_action.model.record import Held, TrackedDataset
from tests.support.company import ORDERS, schema_aspect
from tests.support.schemas import brief

A, B, C = (f"id:int {name}:int x y:date z" for name in "abc")  # one column under three names
LAST_A, LAST_B = "id:int x y:date a:int", "id:int x y:date b:int"  # at the end, a rename is only suggested
EMPTY = ""


def event(columns, time, previous=None, change_type="UPSERT"):
    aspects = (None if each is None else json.dumps(schema_aspect(each)) for each in (columns, previous))
    return Event(ORDERS, SCHEMA, change_type, time, *aspects)


def told(*steps):
    """A step is an event, the columns of an ingestion, or a function of the history and the time."""
    history = History(TrackedDataset(ORDERS))
    for time, step in enumerate(steps, 1):
        if callable(step):
            history = step(history, time)
        else:
            history = fold(history, event(step, time) if isinstance(step, str) else step, time)
    return history


def removal(removed):
    return lambda history, time: fold(
        history, Event(ORDERS, STATUS, "UPSERT", time, json.dumps({"removed": removed})), time
    )


def confirming(**known):
    """The current incident has been quiet for long enough, and is confirmed in these circumstances."""

    def step(history, _):
        record = history.current
        if record.inbox:
            history = history.put(replace(record, inbox=replace(unconfirmed(record), arrived=None)))
        return confirm(history, record.id, Circumstances(**{"facts": DatasetFacts(ORDERS), **known}))

    return step


REMOVED, RETURNED = removal(True), removal(False)
CONFIRM, ADOPTED, UNKNOWN = (confirming(adoption=each) for each in (Adoption.NO, Adoption.YES, Adoption.UNKNOWN))


def summary(history):
    """Each incident's phase or end, its changes, and what is in its inbox."""
    lines = []
    for record in history.records:
        inbox = "held" if isinstance(record.inbox, Held) else "unsettled" if record.inbox else ""
        words = [record.closed.state] if record.closed else [record.phase, brief(record.net.changes), inbox]
        lines.append(" ".join(filter(None, words)))
    return lines
