"""The words for a moved table, a loader's rename, a derived column and a twin."""

from dataclasses import replace

import pytest

from cascade_action import report
from cascade_action.cli.incident_table import print_incidents
from cascade_action.model.change import Change, Kind, Overlap
from cascade_action.model.incident import State
from cascade_action.report.commit import subject
from cascade_action.report.data import incident_data
from cascade_action.report.view import twins
from tests.report.test_questions import COMMENTS, ID, issue, numbered, question, replies
from tests.support.incidents import FINDINGS, RENAME, incident
from tests.support.schemas import dataset

MOVE = Change(Kind.MOVE_TABLE, to="wh.raw.purchases", evidence=("it has the same columns",))
BEGINS, ENDS = (replace(RENAME, overlap=overlap) for overlap in Overlap)
DERIVED = Change(Kind.DROP, "name", expression="given || ' ' || family", evidence=("ann gave the expression",))


def pull(*incidents):
    return report.pull_request_wording("analytics", incidents, FINDINGS, COMMENTS)


def whole_schema(certain, **more):
    move = replace(MOVE, certain=certain)
    return [
        replace(one, changes=(replace(move, to=f"wh.landing.t{n}"),)) for n, one in enumerate(numbered(300, **more))
    ]


@pytest.mark.parametrize(
    ("change", "title", "said"),
    [
        (MOVE, "Follow the rename of raw.orders to purchases", ["moved to `wh.raw.purchases`", "the same columns"]),
        (replace(MOVE, to="wh.landing.orders"), "Follow the move of raw.orders to landing.orders", []),
        (
            BEGINS,
            "Read customer_id beside raw.orders.user_id, now unfilled",
            ["build is green", "`coalesce(customer_id, user_id) as user_id`", "History may live only in `user_id`"],
        ),
        (
            ENDS,
            "Finish the rename of raw.orders.user_id to customer_id",
            ["never backfilled into `customer_id` are NULL"],
        ),
        (
            DERIVED,
            "Rebuild the dropped column raw.orders.name",
            [f"```sql\n{DERIVED.expression}", "ann gave", "on trust"],
        ),
    ],
)
def test_the_pull_request_and_its_commit(change, title, said):
    changed = incident(changes=(change,))
    wording = pull(changed)
    assert wording.title == report.commit_message([changed], FINDINGS).splitlines()[0] == title
    assert [part for part in said if part not in wording.body] == []
    assert "stop carrying" not in wording.body


def test_the_question_offers_each_candidate():
    move = replace(MOVE, certain=False, alternatives=("wh.raw.sales",), evidence=("but it is named like a copy",))
    asked = incident(state=State.NEEDS_PERSON, changes=(move,))
    wording = question(asked)
    assert wording.title == "Was raw.orders renamed to purchases?"
    assert replies(wording) == ["/cascade move wh.raw.purchases", "/cascade move wh.raw.sales", "/cascade removed"]
    assert "**Against:** it is named like a copy" in wording.body
    assert "answers yes, for `wh.raw.purchases`" in wording.body
    assert incident_data(asked)["tasks"][0]["commands"][0].startswith(f"cascade decide {ID} --move-to wh.raw.purchases")


def test_a_whole_schema_is_one_question_everywhere(capsys):
    asked = whole_schema(certain=False, state=State.NEEDS_PERSON, progress=())
    answers = [f"/cascade move wh.landing.t0 {asked[0].id}", f"/cascade removed {asked[0].id}"]
    assert question(*asked).title == "Were 300 tables of wh.raw moved to wh.landing?"
    assert replies(question(*asked)) == replies(issue(*asked)) == answers
    assert report.alerts(asked, None, 5).count("*Cascade") == 1
    print_incidents(asked)
    assert capsys.readouterr().out.count("needs_person") == 1


def test_a_whole_schema_is_one_change():
    moved = whole_schema(certain=True)
    assert subject(moved) == "Follow the move of 300 tables from raw to landing"
    assert pull(*moved).body.count("it has the same columns") == 1


def test_json_has_the_new_keys_only_where_they_are_set():
    changes = (RENAME, BEGINS, DERIVED, replace(MOVE, alternatives=("wh.raw.sales",)))
    plain, *others = incident_data(incident(changes=changes))["changes"]
    assert [each.keys() - plain.keys() for each in others] == [{"overlap"}, {"expression"}, {"alternatives"}]


def test_a_twin_is_mentioned_and_asks_nothing():
    added = incident(state=State.HARMLESS, changes=(Change(Kind.ADD, "customer_id", "user_id"),))
    assert twins(added)[0].command.startswith(f"cascade decide {ID} --rename user_id=customer_id")
    assert incident_data(added)["tasks"] == []


@pytest.mark.parametrize("certain", [True, False])
def test_the_passport_is_related_to_a_certain_successor(certain):
    moved = incident(changes=(replace(MOVE, certain=certain),), successor=dataset("wh.raw.purchases"))
    assert (moved.successor in report.passport(moved, None).related) == certain
