"""A repository that is slow or dead holds up nothing else."""

import threading

import pytest

from cascade_action.reconcile.requester import Patience
from tests.support.company import BEFORE, BRIDGED_SQL, RENAMED, STAGING_FILE, USERS, USERS_RENAMED
from tests.support.waiting import until

USERS_READER = {"models/people.sql": "select email from {{ source('shop', 'users') }}\n"}


def passes_until(company, condition):
    until(lambda: company.wait(0) or condition())


@pytest.fixture
def slow_build(company):
    """The build in analytics waits until this is called."""
    started, finish = company.folder / "started", company.folder / "finish"
    company.settings["repos"][0]["verify_command"] = f"touch {started}; until test -e {finish}; do sleep 0.05; done"
    company.patience = Patience(600, 600, propose=0.3)
    company.change(RENAMED)
    company.settle()
    passes_until(company, lambda: started.exists() and company.stages()["finance"] == "proposed")
    yield finish.touch
    finish.touch()


def test_a_long_build_delays_neither_another_repository_nor_a_later_incident(company, slow_build):
    assert company.stages() == {"analytics": "working", "finance": "proposed"}
    assert company.states() == ["proposed"]
    assert company.incident().risk.residual > 0

    company.repos["finance"].remote.commit(USERS_READER)
    company.change(USERS_RENAMED, USERS)
    company.settle()
    passes_until(company, lambda: len(company.pulls("finance")) == 2)
    assert company.pulls("analytics") == []

    slow_build()
    passes_until(company, lambda: len(company.pulls("analytics")) == 2 and not company.journal.requests.states())
    assert company.passports() == [("proposed", "VERIFIED")] * 2
    assert [(each.risk.residual, each.impact.gaps) for each in company.journal.incidents()] == [(0, ())] * 2
    assert "acme/analytics/pull/1" in company.pulls("finance")[0].body


def test_a_repair_is_not_pushed_if_its_change_was_undone_during_the_build(company, slow_build):
    company.decide("undo")
    slow_build()
    passes_until(company, lambda: not company.journal.requests.states())
    assert (company.states(), company.pulls("analytics", None), company.branches()) == (["cancelled"], [], [])


def test_a_hanging_remote_is_a_gap_until_it_answers_and_no_all_clear(company):
    answer, is_up = company.github.answer, threading.Event()
    company.github.answer = lambda request: ("analytics" in request.path and is_up.wait(60), answer(request))[1]
    company.patience = Patience(fetch=0.3, analyse=600, propose=600)
    company.change(USERS_RENAMED, USERS)  # which only analytics reads
    company.change(RENAMED)
    company.settle()
    passes_until(company, lambda: company.pulls("finance"))
    waiting = company.incident(USERS)
    assert (waiting.state, waiting.reason) == ("settling", "Cascade is still working on analytics")
    assert "analytics was not searched" in company.pull("finance").body

    is_up.set()
    passes_until(company, lambda: company.pulls("analytics") and not company.journal.requests.states())
    assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL
    assert "not searched" not in company.pull("finance").body
    assert company.states() == company.states(USERS) == ["proposed"]


def test_work_ends_although_no_task_is_ever_done_in_time(company):
    company.patience = Patience(0, 0, 0)
    company.change(RENAMED)
    company.now += 61_000
    company.sync()
    assert company.stages() == {"analytics": "proposed", "finance": "proposed"}
    company.merge()
    company.sync()
    assert (company.passports(), company.branches()) == ([("resolved", "VERIFIED")], [])


def test_a_dead_repository_blocks_only_what_may_concern_it(company):
    company.settings["repos"][1]["reads"] = ["wh.raw.orders"]
    company.cut_off("finance")
    company.change(f"{BEFORE} note")
    company.change(USERS_RENAMED, USERS)
    company.settle()
    assert (company.states(), company.states(USERS)) == (["harmless"], ["proposed"])
    assert company.incident(USERS).impact.gaps == ()
    company.change(f"{RENAMED} note")
    company.settle()
    assert company.states() == ["harmless", "blocked"]
