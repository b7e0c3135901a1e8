"""A schema that goes back and forth, and a refusal that outlasts it."""

from dataclasses import replace

import pytest

from cascade_action.lifecycle.flaps import STABLE_AFTER, is_dismissed_flap
from cascade_action.lifecycle.states import state_of
from cascade_action.model.impact import Impact
from cascade_action.model.incident import Stage, State
from cascade_action.model.record import Published, RepoStatus
from cascade_action.util.clock import DAY
from tests.lifecycle.stories import (
    ADOPTED,
    CONFIRM,
    EMPTY,
    REMOVED,
    RETURNED,
    A,
    B,
    C,
    confirming,
    event,
    summary,
    told,
)
from tests.lifecycle.test_incidents import DISMISS, PLAN, RETRY, WITHOUT_X, table

STABLE = confirming(now=STABLE_AFTER)


def found(outcome):
    """The current incident is analysed, unless it is held, and published."""

    def step(history, _):
        if (record := history.current) is None:
            return history
        if record.is_confirmed:
            record = replace(record, impact=Impact(), repos=(RepoStatus("analytics", outcome),))
        return history.put(replace(record, published=Published()))

    return step


def turns(*states, confirm=CONFIRM, outcome=Stage.PROPOSED):
    return tuple(step for state in states for step in (state, confirm, found(outcome)))


TWICE = ["cancelled", "cancelled"]
FLAPPING = (A, *turns(B, A, B, A, B))


@table(
    {
        "made again": ((A, *turns(B, A, B)), ["cancelled", "active a>b"]),
        "a rename": (FLAPPING, [*TWICE, "new a>b held"]),
        "while it is back": ((*FLAPPING, *turns(A)), [*TWICE, "new a>b held"]),
        "and on": ((*FLAPPING, *turns(A, B) * 8), [*TWICE, "new a>b held"]),
        "a drop": ((A, *turns(WITHOUT_X, A) * 5), [*TWICE, "new -x held"]),
        "a table": ((A, *turns(REMOVED, RETURNED) * 5), [*TWICE, "new -* held"]),
        "a fault": ((A, *turns(EMPTY, A) * 5), [*TWICE, "new -a -id -x -y -z held"]),
        "within an incident": ((A, *turns(B), *turns(B.replace(" x", ""), B) * 5), ["active a>b held"]),
        "a table within an incident": ((A, *turns(B), *turns(REMOVED, RETURNED) * 5), ["active a>b held"]),
        "merged each time": (
            (A, *turns(B, A, B, A, B, A, confirm=ADOPTED)),
            ["superseded a>b", "superseded b>a", "superseded a>b", "new b>a held"],
        ),
        "nothing reads it": ((A, *turns(B, A, B, A, B, outcome=Stage.CLEAN)), [*TWICE, "active a>b"]),
        "within one wait for quiet": ((A, B, A, B, A, *turns(B)), ["active a>b"]),
        "after a long rest": ((A, *turns(B, A, B, A), B, STABLE), [*TWICE, "active a>b"]),
        "as a plan says": ((A, *turns(B, A, B, A), PLAN, B, CONFIRM), [*TWICE, "active a>b"]),
    }
)
def test_a_flap_is_held_from_its_third_return(steps, expected):
    assert summary(told(*steps)) == expected


@table(
    {
        "not yet": ((confirming(now=STABLE_AFTER - 1),), "new a>b held"),
        "stable and changed": ((STABLE,), "active a>b"),
        "stable as it was": ((*turns(A), STABLE), "cancelled"),
        "each turn starts the wait again": ((A, confirming(now=DAY), STABLE), "new a>b held"),
        "an added column does not": ((f"{B} n:json", confirming(now=DAY), STABLE), "active a>b +n"),
        "a name that is new": (turns(C), "active a>c"),
        "a break in another column": (turns(B.replace(" z", "")), "active a>b -z"),
        "a removal": (turns(REMOVED), "active -*"),
        "it is real": ((RETRY, CONFIRM), "active a>b"),
        "it is a fault": ((DISMISS,), "cancelled"),
    }
)
def test_how_the_hold_ends(steps, expected):
    assert summary(told(*FLAPPING, *steps)) == [*TWICE, expected]


def test_a_dismissed_flap_that_goes_on_is_no_news_until_it_is_stable():
    steps = (*FLAPPING, DISMISS, A, *turns(B))
    assert is_dismissed_flap(told(*steps).current)
    assert summary(told(*steps, STABLE))[-1] == "active a>b"


def test_a_flapping_table_stays_held_while_its_next_event_settles():
    history = told(A, *turns(REMOVED, RETURNED, REMOVED, RETURNED, REMOVED), RETURNED)
    assert state_of(history.current).state is State.HELD


@pytest.mark.parametrize(
    ("steps", "refused"),
    [
        ((B, CONFIRM), True),
        ((*turns(B, A, B, A, B, outcome=None), STABLE), True),
        ((*turns(B, A, B, A, B, outcome=Stage.DECLINED), RETRY, CONFIRM), True),
        ((B, CONFIRM, RETRY), False),
        ((C, CONFIRM), False),
        ((B.replace(" z", ""), CONFIRM), False),
        ((event(B, 31 * DAY), CONFIRM), False),
    ],
)
def test_a_refusal_covers_the_same_change_when_it_comes_again(steps, refused):
    history = told(A, *turns(B, outcome=Stage.DECLINED), A, CONFIRM, *steps)
    assert list(history.current.refused) == ["analytics"] * refused
