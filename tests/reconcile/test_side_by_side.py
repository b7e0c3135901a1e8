"""A repository that is slow or dead holds up nothing else."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from cascade_action.reconcile.patience import Patience
from tests.support.company import (
    BEFORE,
    BRIDGED_SQL,
    RENAMED,
    SPEND,
    STAGING_FILE,
    STAGING_SQL,
    TOP_FILE,
    USERS,
    USERS_RENAMED,
    dataset,
)
from tests.support.github import ALWAYS
from tests.support.waiting import until

SCRATCH = dataset("raw.scratch")
USERS_READER = {"models/people.sql": "select email from {{ source('shop', 'users') }}\n"}


def passes_until(company, condition):
    until(lambda: company.wait(0) or condition())


def finish_all(company):
    passes_until(company, lambda: not company.journal.requests.states())


def hurried(company, fetch=600, analyse=600, propose=600, in_a_hurry=600):
    company.patience = Patience(fetch, analyse, propose, in_a_hurry)
    company.restart()


@contextmanager
def hanging(company, path, method=None):
    """Within this, GitHub does not answer the requests that have this in their path."""
    answer, is_up, has_hung = company.github.answer, threading.Event(), threading.Event()

    def slowly(request):
        if path in request.path and method in (None, request.method):
            has_hung.set()
            is_up.wait(60)
        return answer(request)

    company.github.answer = slowly
    try:
        yield
        assert has_hung.wait(30), f"No request for {path} came"
    finally:
        is_up.set()
        company.github.answer = answer


@pytest.fixture
def slow_build(company):
    """The build in analytics waits until this is called."""
    started, finish = company.folder / "started", company.folder / "finish"
    company.settings["repos"][0]["verify_command"] = f"touch {started}; until test -e {finish}; do sleep 0.05; done"
    hurried(company, propose=0.3)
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
    finish_all(company)
    assert (company.states(), company.pulls("analytics", None), company.branches()) == (["cancelled"], [], [])


def test_a_hanging_remote_is_a_gap_until_it_answers_and_no_all_clear(company):
    hurried(company, fetch=0.3)
    with hanging(company, "acme/analytics"):
        company.change(USERS_RENAMED, USERS)  # which only analytics reads
        company.change(RENAMED)
        company.settle()
        passes_until(company, lambda: company.pulls("finance"))
        waiting = company.incident(USERS)
        assert (waiting.state, waiting.reason) == ("settling", "Cascade is still working on analytics")
        assert "analytics was not searched" in company.pull("finance").body
    finish_all(company)
    assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL
    assert "not searched" not in company.pull("finance").body
    assert company.states() == company.states(USERS) == ["proposed"]


def test_a_new_change_does_not_wait_out_a_hanging_remote(company):
    hurried(company, in_a_hurry=0.2)
    with hanging(company, "acme/analytics"):
        company.change(RENAMED)
        company.settle()
        passes_until(company, lambda: company.pulls("finance"))
        assert company.stages()["analytics"] == "working"
    finish_all(company)
    assert company.stages() == {"analytics": "proposed", "finance": "proposed"}


def test_a_hanging_remote_gives_up_its_place(company):
    company.settings["parallel_repos"] = 1
    hurried(company, fetch=0.3, in_a_hurry=0.1)
    with hanging(company, "acme/analytics"):
        company.change(RENAMED)
        company.settle()
        passes_until(company, lambda: company.pulls("finance"))
        assert company.stages()["analytics"] == "working"
    finish_all(company)
    assert company.stages() == {"analytics": "proposed", "finance": "proposed"}


def test_a_slow_remote_does_not_split_an_incident_whose_table_changes_again(proposed):
    hurried(proposed, in_a_hurry=0)
    proposed.change(BEFORE)
    with ThreadPoolExecutor() as pool, hanging(proposed, "acme/analytics"):
        settled = pool.submit(proposed.settle)
        with pytest.raises(TimeoutError):
            settled.result(1)
    assert (proposed.states(), proposed.branches()) == (["cancelled"], [])


def test_a_decision_does_not_wait_out_a_hanging_remote(proposed):
    hurried(proposed, in_a_hurry=0.2)
    with hanging(proposed, "acme/analytics"):
        proposed.decide("undo")
        passes_until(proposed, lambda: not proposed.pulls("finance"))
        assert proposed.pulls("analytics")
    finish_all(proposed)
    assert proposed.branches() == []


def test_a_pass_waits_for_a_build_only_until_another_change_has_settled(company):
    started, finish = company.folder / "started", company.folder / "finish"
    company.settings["repos"][0]["verify_command"] = f"touch {started}; until test -e {finish}; do sleep 0.05; done"
    company.repos["finance"].remote.commit(USERS_READER)
    hurried(company, in_a_hurry=0.2)
    company.change(RENAMED)
    with ThreadPoolExecutor() as pool:
        passes = pool.submit(lambda: company.settle() or passes_until(company, started.exists))
        try:
            until(lambda: started.exists() and company.pulls("finance"))
            company.change(USERS_RENAMED, USERS)
            passes.result(60)
            company.settle()
            passes_until(company, lambda: len(company.pulls("finance")) == 2)
        finally:
            finish.touch()
    finish_all(company)
    assert company.passports() == [("proposed", "VERIFIED")] * 2


def test_a_routine_pass_waits_for_a_slow_remote_and_so_reports_no_gap(proposed):
    hurried(proposed, in_a_hurry=0)
    with ThreadPoolExecutor() as pool, hanging(proposed, "acme/analytics"):
        routine = pool.submit(proposed.wait, 300)
        with pytest.raises(TimeoutError):
            routine.result(1)
    assert proposed.stages() == {"analytics": "proposed", "finance": "proposed"}


def test_work_ends_although_no_task_is_ever_done_in_time(company):
    company.cut_off("finance")
    company.change(RENAMED)
    company.settle()
    company.github.heal()
    hurried(company, 0, 0, 0)
    company.sync()
    assert company.stages() == {"analytics": "proposed", "finance": "proposed"}
    company.merge()
    company.sync()
    assert (company.passports(), company.branches()) == ([("resolved", "VERIFIED")], [])


def test_nobody_is_paged_over_a_gap_that_is_only_slow_work(company, webhook):
    company.add_dataset(SCRATCH, "id:int spend:numeric")
    hurried(company, fetch=0.3)
    with hanging(company, "acme/analytics"):
        company.change("id:int total_spend:numeric", SCRATCH)
        company.settle()
        passes_until(company, lambda: company.incident(SCRATCH).progress[1].stage == "clean")
    until(lambda: company.journal.requests.states()["analytics"].answered)
    with hanging(company, "acme/finance"):
        company.wait(300)
        assert company.states(SCRATCH) == ["settling"]
    finish_all(company)
    assert (company.states(SCRATCH), webhook.messages) == (["harmless"], [])


def test_a_failure_that_takes_its_time_still_ends_in_an_alert(company, webhook):
    hurried(company, propose=0.2)
    company.github.fail("POST", "analytics/pulls", 500, times=ALWAYS)
    company.change(RENAMED)
    for _ in range(6):
        with hanging(company, "analytics/pulls", "POST"):
            company.wait(3700)
        finish_all(company)
    assert (company.states(), len(webhook.messages)) == (["blocked"], 1)


def test_a_new_change_is_not_judged_on_the_fetch_of_a_slow_task_before_it(company, slow_build):
    company.add_dataset(SCRATCH, "id:int note")
    company.repos["analytics"].remote.commit({"models/notes.sql": "select id, note from wh.raw.scratch\n"})
    company.change("id:int", SCRATCH)
    company.settle()
    slow_build()
    finish_all(company)
    assert company.incident(SCRATCH).progress[0].findings.changed == ("models/notes.sql",)


def test_a_ref_to_a_slow_repository_keeps_its_repair(company):
    aliased = SPEND.replace("fct_spend", "spending")
    company.add_dataset(aliased, "user_id:int spend:numeric")
    model = "{{ config(alias='spending') }} select 1 as buyer_id, 2 as spend\n"
    company.repos["analytics"].remote.commit({"models/fct_spend.sql": model})
    company.repos["finance"].remote.commit({TOP_FILE: "select user_id from {{ ref('analytics', 'fct_spend') }}\n"})
    company.settings["renames"] = {"*.spending": {"user_id": "buyer_id"}}
    company.change("buyer_id:int spend:numeric", aliased)
    company.settle()
    hurried(company, fetch=0.3)
    with hanging(company, "acme/analytics"):
        company.wait(300)
        passes_until(company, lambda: list(company.journal.requests.states()) == ["analytics"])
    finish_all(company)
    assert [pull.state for pull in company.pulls("finance", None)] == ["open"]


def test_a_pull_request_is_withdrawn_after_a_hang_that_ends_in_an_outage(proposed):
    hurried(proposed, fetch=0.3)
    with hanging(proposed, "acme/analytics"):
        proposed.decide("undo")
        proposed.cut_off("analytics")
    finish_all(proposed)
    proposed.github.heal()
    proposed.wait(3600)
    finish_all(proposed)
    assert proposed.branches() == []


def test_a_pull_request_that_is_closed_during_its_rebuild_stays_closed(company, slow_build):
    slow_build()
    finish_all(company)
    for name in ("started", "finish"):
        (company.folder / name).unlink()
    company.repos["analytics"].remote.commit({"models/later.sql": STAGING_SQL})
    company.wait(300)
    passes_until(company, (company.folder / "started").exists)
    company.repos["analytics"].close(company.pull("analytics"))
    slow_build()
    finish_all(company)
    assert ([pull.state for pull in company.pulls("analytics", None)], company.states()) == (["closed"], ["declined"])


def test_a_slow_look_at_a_branch_that_was_taken_over_forgets_nothing(proposed, webhook):
    remote = proposed.repos["analytics"].remote
    remote.commit({STAGING_FILE: f"{STAGING_SQL}-- mine\n"}, branch=proposed.pull("analytics").branch)
    hurried(proposed, propose=0)
    for number in range(2):
        remote.commit({"README.md": str(number)})
        proposed.sync()
    assert (proposed.states(), len(webhook.messages)) == (["needs_person"], 1)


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
