"""A loader's rename and a derived column, from the statement to the incident's changes."""

from dataclasses import replace

import pytest

from cascade_action.errors import CascadeError
from cascade_action.lifecycle.decisions import checked_decision, decide
from cascade_action.lifecycle.loaders import with_renames_noticed, with_upstream
from cascade_action.lifecycle.required_changes import fingerprint, required_change
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.incident import State
from cascade_action.model.record import Standing, UpstreamRename, Verb
from tests.lifecycle.stories import ADOPTED, CONFIRM, confirming, summary, told
from tests.support.company import ORDERS
from tests.support.schemas import brief

OLD, BOTH, NEW = "id:int a:int x", "id:int a:int x b:int", "id:int x b:int"
DECLARED = confirming(declared={"a": "b"})
IN_POSTGRES = confirming(facts=DatasetFacts(ORDERS, platform="postgres"))


def upstream(**renames):
    known = [UpstreamRename(old, new, "app.public.orders", "upstream") for old, new in renames.items()]
    return lambda history, time: with_upstream(history, "upstream", known, time)


def harmless(history, _):
    return history.put(replace(history.current, closed=Standing(State.HARMLESS)))


def answer(incident=-1, derive=(), **answers):
    def step(history, time):
        decision = checked_decision(history.records[incident], Verb.ANSWER, list(answers.items()), derive)
        return decide(history, replace(decision, author="ada"), time)

    return step


def declared_later(history, time):
    return with_renames_noticed(history, {"a": "b"}, time)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((OLD, BOTH, CONFIRM), ["active +b"]),
        ((OLD, upstream(a="b")), []),
        ((OLD, upstream(a="b"), BOTH, CONFIRM), ["active a>b(begins)"]),
        ((OLD, upstream(A="B"), BOTH, CONFIRM), ["active a>b(begins)"]),
        ((OLD, upstream(a="b"), upstream(), BOTH, CONFIRM), ["active +b"]),
        ((OLD, BOTH, DECLARED), ["active a>b(begins)"]),
        ((BOTH, f"{BOTH} z", DECLARED), ["active +z"]),  # it always had both
        # The statement comes after the column.
        ((OLD, BOTH, CONFIRM, harmless, upstream(a="b"), CONFIRM), ["active a>b(begins)"]),
        ((OLD, BOTH, CONFIRM, harmless, answer(a="b"), CONFIRM), ["active a>b(begins)"]),
        ((OLD, BOTH, CONFIRM, harmless, declared_later, DECLARED), ["active a>b(begins)"]),
        ((OLD, BOTH, CONFIRM, answer(a="b"), ADOPTED), ["active a>b(begins)"]),
        (
            (OLD, BOTH, CONFIRM, harmless, f"{BOTH} z", CONFIRM, harmless, answer(0, a="b"), CONFIRM),
            ["harmless", "active a>b(begins) +z"],
        ),
        # It is taken back.
        ((OLD, BOTH, DECLARED, answer(a=None), DECLARED, declared_later), ["cancelled"]),
        ((OLD, BOTH, DECLARED, OLD, DECLARED), ["cancelled"]),
        ((OLD, BOTH, CONFIRM, answer(a="b"), CONFIRM, OLD, ADOPTED), ["superseded a>b(begins)", "active -b"]),
        # The old column goes.
        ((OLD, upstream(a="b"), BOTH, CONFIRM, NEW, CONFIRM), ["active a>b"]),
        ((OLD, upstream(a="b"), NEW, CONFIRM), ["active a>b"]),
        ((OLD, "id:int x b", CONFIRM, upstream(a="b"), CONFIRM), ["active a>b a:text"]),
        ((OLD, BOTH, DECLARED, NEW, ADOPTED), ["superseded a>b(begins)", "active a>b(ends)"]),
        ((OLD, BOTH, DECLARED, "id:int c:int x b:int", ADOPTED), ["superseded a>b(begins)", "active a>c"]),
        # It is not said twice, and a second rename builds on the first.
        ((OLD, upstream(a="b"), BOTH, CONFIRM, f"{BOTH} z", ADOPTED), ["superseded a>b(begins)", "active +z"]),
        (
            (OLD, upstream(a="b"), BOTH, CONFIRM, upstream(a="c", b="c"), f"{BOTH} c:int", CONFIRM),
            ["superseded a>b(begins)", "active b>c(begins)"],
        ),
        ((OLD, upstream(a="c", b="c"), f"{BOTH} c:int", CONFIRM), ["active a>c(begins)? +b"]),
    ],
)
def test_a_loaders_rename(steps, expected):
    assert summary(told(*steps)) == expected


@pytest.mark.parametrize(
    ("later", "required"),
    [
        (NEW, ""),  # which is the later incident's
        (OLD, ""),
        (f"{BOTH} z", "a>b(begins)"),
        ("id:int a:int x c:int", "a>c(begins)"),
        ("id:int c:int x b:int", "a>b(begins)"),
    ],
)
def test_a_repository_that_has_not_merged_yet_gets_the_repair_for_the_table_as_it_is(later, required):
    history = told(f"{OLD} y", f"{BOTH} y", DECLARED, f"{later} y", ADOPTED)

    assert brief(required_change(history, history.records[0]).change.changes) == required


def test_each_way_to_rebuild_a_column_is_another_repair():
    split = "id:int name", "id:int given family", IN_POSTGRES
    ways = [answer(name=None), answer(derive=[("name", "given")]), answer(derive=[("name", "family")])]
    histories = [told(*split, way, IN_POSTGRES) for way in ways]

    assert len({fingerprint(required_change(each, each.current)) for each in histories}) == 3


FULL, SPLIT = "id:int full_name x", "id:int x first_name last_name"
DERIVE = answer(derive=[("FULL_NAME", "first_name || last_name")])


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((), "-full_name? +first_name +last_name"),
        ((DERIVE, IN_POSTGRES), "-full_name(first_name || last_name) +first_name +last_name"),
        ((DERIVE, IN_POSTGRES, answer(full_name=None), IN_POSTGRES), "-full_name +first_name +last_name"),
        ((DERIVE, IN_POSTGRES, "id:int x first_name", IN_POSTGRES), "-full_name? +first_name"),
    ],
)
def test_a_split_asks_before_it_deletes_and_an_expression_answers(steps, expected):
    assert summary(told(FULL, SPLIT, IN_POSTGRES, *steps)) == [f"active {expected}"]


def test_an_expression_stands_with_its_author():
    history = told(FULL, SPLIT, IN_POSTGRES, DERIVE, IN_POSTGRES)

    assert history.current.net.changes[0].evidence == ("ada gave the expression",)


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (answer(a="x"), "is harmless"),
        (answer(a=None), "is harmless"),
        (answer(nope="b"), "not among the columns that it had"),
        (answer(derive=[("a", "b")]), "is harmless"),
    ],
)
def test_a_closed_incident_takes_only_a_rename_to_its_new_column(step, reason):
    with pytest.raises(CascadeError, match=reason):
        told(OLD, BOTH, CONFIRM, harmless, step)
