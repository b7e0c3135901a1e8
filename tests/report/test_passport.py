import hashlib
import shlex
from dataclasses import replace

import pytest

from cascade_action import report
from cascade_action.model.incident import Incident, State
from cascade_action.model.passport import Writeback, WritebackPhase
from cascade_action.report.document import TEXT_LIMIT
from tests.support.incidents import OPENED, ORDERS, PULL, RENAME, incident, many_assets


def test_it_holds_the_whole_record():
    passport = report.passport(incident(), None)
    assert passport.title == "[proposed] wh.raw.orders: user_id was renamed to customer_id"
    assert passport.related[0] == ORDERS
    assert len(passport.related) == 3
    arithmetic = "| `Sales` | 60 | 50 (renamed column) + 15 (sensitive tag) - 5 (distance) | yes |"
    for part in (
        "same position",
        "(analytics)",
        "60 of 100 before the repair, 5 after",
        arithmetic,
        PULL.url,
        PULL.head,
    ):
        assert part in passport.text


@pytest.mark.parametrize("state", State)
def test_an_incident_without_impact_has_one_too(state):
    passport = report.passport(Incident("a1", ORDERS, OPENED, OPENED, state), None)
    assert passport.title.startswith(f"[{state}] ")
    assert "The impact has not been worked out" in passport.text
    assert report.seal_holds(passport.text, passport.seal)


def test_a_question_comes_with_a_command_that_a_shell_reads_back():
    doubt = replace(RENAME, column="user's id", certain=False)
    text = report.passport(incident(state=State.NEEDS_PERSON, changes=(doubt,)), None).text
    commands = [shlex.split(line, comments=True) for line in text.splitlines() if line.startswith("cascade decide")]
    assert commands == [
        ["cascade", "decide", "a1b2c3d4e5f6", "--rename", "user's id=customer_id"],
        ["cascade", "decide", "a1b2c3d4e5f6", "--drop", "user's id"],
    ]


def test_writing_it_back_does_not_change_it():
    assert report.passport(incident(writeback=Writeback(WritebackPhase.VERIFIED)), None) == report.passport(
        incident(), None
    )


def test_it_is_bounded_and_says_what_it_left_out():
    text = report.passport(incident(many_assets(10_000)), "https://hub.example").text
    assert len(text.encode()) < TEXT_LIMIT + 100
    assert text.count("of 10,000 in all") == 2


@pytest.mark.parametrize(
    "alter",
    [
        lambda text: text.replace("60 of 100", "6 of 100"),
        lambda text: text + "Approved.\n",
        lambda text: "Approved.\n" + text,
        lambda text: text.rsplit("\n", 2)[0],
        lambda text: "",
    ],
)
def test_any_edit_breaks_the_seal(alter):
    passport = report.passport(incident(), None)
    assert not report.seal_holds(alter(passport.text), passport.seal)


def test_other_line_endings_do_not():
    passport = report.passport(incident(), None)
    assert report.seal_holds(passport.text.replace("\n", "\r\n"), passport.seal)


def test_the_seal_of_another_releases_wording_holds():
    seal = hashlib.sha256(b"Any words\n\nat all.").hexdigest()
    assert report.seal_holds(f"Any words\n\nat all.\n\n`sha256:{seal}`\n", seal)
