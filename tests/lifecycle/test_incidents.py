"""From events and people's decisions to incidents. `A`, `B` and `C` differ in one column's name."""

import pytest

from cascade_action.detect import apply_changes
from cascade_action.errors import CascadeError
from cascade_action.lifecycle.confirmation import UNDONE
from cascade_action.lifecycle.decisions import checked_decision, decide
from cascade_action.lifecycle.folding import fold_catalog
from cascade_action.lifecycle.history import cancelled
from cascade_action.lifecycle.plans import approve
from cascade_action.lifecycle.required_changes import is_undone, required_change
from cascade_action.model.change import Change, Kind
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.incident import Incident
from cascade_action.model.record import HumanDecision, Verb
from tests.lifecycle.stories import (
    ADOPTED,
    CONFIRM,
    EMPTY,
    LAST_A,
    LAST_B,
    REMOVED,
    RETURNED,
    UNKNOWN,
    A,
    B,
    C,
    confirming,
    event,
    summary,
    told,
)
from tests.support.company import ORDERS
from tests.support.schemas import brief, dataset, schema

RENAMED = (A, B, CONFIRM)
MOVED = "id:int x y:date z b:int"  # from `A`, this reads as a drop and an add
IN_DOUBT = (LAST_A, LAST_B, CONFIRM)
WITHOUT_X = A.replace(" x", "")
DECLINED = confirming(declined=True)


def table(rows):
    return pytest.mark.parametrize(("steps", "expected"), rows.values(), ids=rows)


def looking(columns, removed=False):
    return lambda history, time: fold_catalog(history, None if columns is None else schema(columns), removed, time)


def saying(verb, **answers):
    return lambda history, time: decide(history, HumanDecision(history.records[-1].id, verb, answers), time)


def planning(*changes, on=A):
    preview = Incident(
        "preview", ORDERS, 0, 0, schemas=(schema(on), apply_changes(schema(on), changes)), changes=changes
    )
    return lambda history, time: approve(history, preview, time)[0]


def as_dbt_node(table_columns):
    return confirming(
        facts=DatasetFacts(dataset("wh.raw.orders", "dbt"), sibling_schemas={ORDERS: schema(table_columns)})
    )


RETRY, DISMISS, UNDO = map(saying, (Verb.RETRY, Verb.DISMISS, Verb.UNDO))
PLAN = planning(Change(Kind.RENAME, "a", "b"))
WIDER_PLAN = planning(Change(Kind.RENAME, "a", "b"), Change(Kind.DROP, "x"))


@table(
    {
        "a first ingestion": ((A,), []),
        "the same again": ((A, A), []),
        "only the order": ((A, "z y:date x a:int id:int"), []),
        "a change waits": ((A, B), ["new unsettled"]),
        "events fold": ((A, B, C, CONFIRM), ["active a>c"]),
        "there and back": ((A, B, A, CONFIRM), []),
        "an older event": ((*RENAMED, event(C, 1)), ["active a>b"]),
        "an event again": ((*RENAMED, event(B, 2, A)), ["active a>b"]),
        "the past from the event": ((event(B, 1, A), CONFIRM), ["active a>b"]),
        "a restatement has no past": ((event(B, 1, A, "RESTATE"),), []),
        "a lost event": ((A, event(C, 2, B), CONFIRM), ["active a>c"]),
        "news to an active incident": ((*RENAMED, C), ["active a>b unsettled"]),
        "a removal": ((A, REMOVED, CONFIRM), ["active -*"]),
        "a removal and a return": ((A, REMOVED, RETURNED, CONFIRM), []),
        "dropped and made again": ((A, REMOVED, B, CONFIRM), ["active a>b"]),
    }
)
def test_fold(steps, expected):
    assert summary(told(*steps)) == expected


@table(
    {
        "as it was": ((A, looking(A)), []),
        "a change without an event": ((A, looking(B), CONFIRM), ["active a>b"]),
        "the catalog is ahead": ((A, B, looking(C), CONFIRM), ["active a>c"]),
        "the catalog has gone back": ((A, B, looking(A), CONFIRM), []),
        "a removal without an event": ((A, looking(A, removed=True), CONFIRM), ["active -*"]),
        "no answer is no change": ((*RENAMED, looking(None)), ["active a>b"]),
        "nor is it a return": ((A, REMOVED, CONFIRM, looking(None)), ["active -*"]),
    }
)
def test_fold_catalog(steps, expected):
    assert summary(told(*steps)) == expected


def test_an_event_waits_for_quiet_and_a_look_at_the_catalog_does_not():
    heard, seen = told(A, B, C).current, told(A, looking(B)).current
    assert [(each.arrived, each.schedule.due) for each in (heard, seen)] == [(3, None), (None, 2)]


@table(
    {
        "again": ((*RENAMED, C, CONFIRM), ["active a>c"]),
        "again, adopted": ((*RENAMED, C, ADOPTED), ["superseded a>b", "active b>c"]),
        "again, unknown": ((*RENAMED, C, UNKNOWN), ["superseded a>b", "active b>c"]),
        "undone": ((*RENAMED, A, CONFIRM), ["cancelled"]),
        "undone, adopted": ((*RENAMED, A, ADOPTED), ["superseded a>b", "active b>a"]),
        "undone, unknown": ((*RENAMED, A, UNKNOWN), ["superseded a>b", "active b>a"]),
        "a drop undone": ((A, WITHOUT_X, CONFIRM, A, CONFIRM), ["cancelled"]),
        "a drop undone, unknown": ((A, WITHOUT_X, CONFIRM, A, UNKNOWN), ["superseded -x", "active +x"]),
        "away and back, adopted": ((*RENAMED, C, B, ADOPTED), ["active a>b"]),
        "an add undone, unknown": ((A, f"{A} n:json", CONFIRM, A, UNKNOWN), ["superseded +n", "active -n"]),
        "removed": ((*RENAMED, REMOVED, CONFIRM), ["active -*"]),
        "removed, unknown": ((*RENAMED, REMOVED, UNKNOWN), ["superseded a>b", "active -*"]),
        "a removal undone": ((A, REMOVED, CONFIRM, RETURNED, CONFIRM), ["cancelled"]),
        "declined, the same column": ((*RENAMED, C, DECLINED), ["active a>c"]),
        "declined, another": ((*RENAMED, B.replace(" x", ""), DECLINED), ["superseded a>b", "active -x"]),
        "in doubt": (IN_DOUBT, ["active a>b?"]),
        "declared": ((A, MOVED, confirming(declared={"a": "b"})), ["active a>b"]),
        "no columns": ((A, EMPTY, CONFIRM), ["new -a -id -x -y -z held"]),
        "most columns gone": ((A, "id:int", CONFIRM), ["new -a -x -y -z held"]),
        "a fault passes": ((A, EMPTY, CONFIRM, A, CONFIRM), []),
        "a fault hides no rename": ((A, EMPTY, CONFIRM, B, CONFIRM), ["active a>b"]),
        "a fault during an incident": ((*RENAMED, EMPTY, CONFIRM), ["active a>b held"]),
        "four tables gone": ((A, REMOVED, confirming(removals=4)), ["active -*"]),
        "five tables gone": ((A, REMOVED, confirming(removals=5)), ["new -* held"]),
        "and still held alone": ((A, REMOVED, confirming(removals=5), CONFIRM), ["new -* held"]),
        "a dbt node ahead of its table": ((A, B, as_dbt_node(A)), ["new a>b unsettled"]),
        "until it agrees": ((A, B, as_dbt_node(A), as_dbt_node(B)), ["active a>b"]),
        "made again without a past": ((REMOVED, B, CONFIRM), ["new held"]),
    }
)
def test_confirm(steps, expected):
    assert summary(told(*steps)) == expected


@table(
    {
        "approved": ((A, PLAN), ["planned a>b"]),
        "approved twice": ((A, PLAN, PLAN), ["planned a>b"]),
        "it arrives": ((A, PLAN, B, CONFIRM), ["active a>b"]),
        "on a table that no event has shown": ((PLAN, B, CONFIRM), ["active a>b"]),
        "where no rename would be seen": ((A, PLAN, MOVED, CONFIRM), ["active a>b"]),
        "with something else": ((A, PLAN, f"{B} n:json", CONFIRM), ["active a>b +n"]),
        "something else instead": ((A, PLAN, WITHOUT_X, CONFIRM), ["planned a>b", "active -x"]),
        "added, then dropped": ((A, PLAN, f"{A} b:int", MOVED, CONFIRM), ["active a>b"]),
        "in two steps": ((A, WIDER_PLAN, B, B.replace(" x", ""), CONFIRM), ["active a>b -x"]),
        "after a change that was still settling": (
            (A, C, planning(Change(Kind.RENAME, "c", "b"), on=C), B, CONFIRM),
            ["active a>b"],
        ),
        "beside an incident with news": (
            (A, C, CONFIRM, C + " w", planning(Change(Kind.RENAME, "c", "b"), on=C + " w"), B + " w", CONFIRM),
            ["superseded a>c", "active c>b +w"],
        ),
        "half of it": ((A, WIDER_PLAN, B, CONFIRM), ["planned a>b -x", "active a>b"]),
        "a fault is no arrival": ((A, planning(Change(Kind.DROP, "x")), EMPTY), ["planned -x", "new unsettled"]),
        "withdrawn": ((A, PLAN, UNDO, MOVED, CONFIRM), ["cancelled", "active -a +b"]),
        "after another incident": (
            (A, PLAN, WITHOUT_X, CONFIRM, B.replace(" x", ""), CONFIRM),
            ["superseded -x", "active a>b"],
        ),
        "in two confirmed steps": (
            (A, WIDER_PLAN, B, CONFIRM, B.replace(" x", ""), CONFIRM),
            ["superseded a>b", "active a>b -x"],
        ),
        "by way of another name": ((A, PLAN, C, CONFIRM, B, CONFIRM), ["superseded a>c", "active c>b"]),
        "after its column was renamed back": (
            (A, C, CONFIRM, planning(Change(Kind.RENAME, "c", "b"), on=C), A, CONFIRM, B, CONFIRM),
            ["cancelled", "active a>b"],
        ),
    }
)
def test_plans(steps, expected):
    assert summary(told(*steps)) == expected


def test_a_plan_undoes_nothing_until_it_is_carried_out():
    back = Incident("preview", ORDERS, 0, 0, schemas=(schema(B), schema(A)), changes=(Change(Kind.RENAME, "b", "a"),))
    history, _ = approve(told(*RENAMED, B.replace(" x", ""), ADOPTED), back, 9)
    assert brief(required_change(history, history.records[0]).change.changes) == "a>b"


def cancelling_the_undone(history, _):
    for record in history.records:
        history = history.put(cancelled(record, UNDONE)) if is_undone(history, record) else history
    return history


@table(
    {
        "a column's return": ((A, B.replace(" x", ""), CONFIRM, B, ADOPTED, f"{B} n", ADOPTED), "a>b"),
        "a rename that is undone, and made again": (
            (A, B, CONFIRM, C, ADOPTED, B, ADOPTED, cancelling_the_undone, C, CONFIRM),
            "a>c",
        ),
    }
)
def test_an_incident_follows_a_later_change_whose_own_incident_was_cancelled(steps, expected):
    history = told(*steps, cancelling_the_undone)
    assert brief(required_change(history, history.records[0]).change.changes) == expected


def test_a_table_has_one_open_plan():
    with pytest.raises(CascadeError, match="is still open"):
        told(A, PLAN, WIDER_PLAN)


@table(
    {
        "a rename": ((*IN_DOUBT, saying(Verb.ANSWER, a="b"), CONFIRM), ["active a>b"]),
        "a drop": ((*RENAMED, saying(Verb.ANSWER, a=None), CONFIRM), ["active -a +b"]),
        "its reverse is remembered": (
            (A, MOVED, CONFIRM, saying(Verb.ANSWER, a="b"), CONFIRM, A, ADOPTED),
            ["superseded a>b", "active b>a"],
        ),
        "a hold is real": ((A, "id:int", CONFIRM, RETRY, CONFIRM), ["active -a -x -y -z"]),
        "but not the next": ((A, "id:int", CONFIRM, RETRY, EMPTY, CONFIRM), ["new -a -id -x -y -z held"]),
        "a mass removal is real": ((A, REMOVED, confirming(removals=5), RETRY, confirming(removals=5)), ["active -*"]),
        "a hold is a fault": ((A, EMPTY, CONFIRM, DISMISS), ["cancelled"]),
        "that comes again": ((A, EMPTY, CONFIRM, DISMISS, EMPTY), ["cancelled"]),
        "and is no baseline": ((A, EMPTY, CONFIRM, DISMISS, B, CONFIRM), ["cancelled", "active a>b"]),
        "a hold outlasts an undo": ((*RENAMED, A, EMPTY, CONFIRM), ["cancelled", "new -a -id -x -y -z held"]),
        "and hides no rename": ((*RENAMED, A, EMPTY, CONFIRM, C, CONFIRM), ["cancelled", "active a>c"]),
        "during an incident": ((*RENAMED, EMPTY, CONFIRM, DISMISS), ["active a>b"]),
        "undo": ((*RENAMED, UNDO), ["cancelled"]),
        "undo spares what is settling": ((*RENAMED, C, UNDO, CONFIRM), ["cancelled", "active b>c"]),
    }
)
def test_decide(steps, expected):
    assert summary(told(*steps)) == expected


def test_dismissing_a_fault_does_not_dismiss_the_rename_that_came_just_before_it():
    history = told(A, B, EMPTY, CONFIRM, DISMISS, B, looking(B))
    assert history.current, "the rename is forgotten"
    assert summary(CONFIRM(history, 9))[-1] == "active a>b"


@table(
    {
        "dismissed": ((DISMISS,), True),
        "retried": ((DISMISS, RETRY), False),
        "a harmless change follows": ((DISMISS, f"{B} n:json", CONFIRM), True),
        "another column goes": ((DISMISS, B.replace(" x", ""), CONFIRM), False),
    }
)
def test_a_dismissal_covers_only_what_the_person_saw(steps, expected):
    assert told(*RENAMED, *steps).current.dismissed is expected


@pytest.mark.parametrize(
    ("answers", "refusal"),
    [([("x", None)], "x is not among"), ([("a", "c")], "c is not among"), ([("a", "b"), ("A", None)], "named twice")],
)
def test_an_answer_that_does_not_fit_is_refused(answers, refusal):
    with pytest.raises(CascadeError, match=refusal):
        checked_decision(told(*IN_DOUBT).current, Verb.ANSWER, answers)


@table(
    {
        "one incident": (RENAMED, [["a>b"]]),
        "folded, so a branch may still bring in b": ((*RENAMED, C, CONFIRM), [["a>c", "b>c"]]),
        "split": ((*RENAMED, C, ADOPTED), [["a>c"], ["b>c"]]),
        "split, and dropped": ((*RENAMED, B.replace(" b:int", ""), ADOPTED), [["-a"], ["-b"]]),
        "split over another column": ((*RENAMED, B.replace(" x", ""), ADOPTED), [["a>b"], ["-x"]]),
        "undone": ((*RENAMED, A, UNKNOWN), [[], ["b>a"]]),
        "removed": ((*RENAMED, REMOVED, ADOPTED), [["a>b"], ["-*"]]),
    }
)
def test_required_change(steps, expected):
    history = told(*steps)
    assert [
        [brief(part.changes) for part in required_change(history, each).parts] for each in history.records
    ] == expected
    assert [is_undone(history, each) for each in history.records] == [not parts for parts in expected]
