"""What fails around Cascade is shown, retried, and holds up nothing else."""

import resource
import shutil
from contextlib import contextmanager

import pytest

from cascade_action.errors import CascadeError
from tests.support.company import (
    BEFORE,
    BRIDGED_SQL,
    ORDERS,
    RENAMED,
    STAGING_FILE,
    USERS,
    USERS_RENAMED,
    dataset,
    reconciler_for,
)
from tests.support.github import ALWAYS


def assert_proposed(company):
    assert [len(repo.pulls) for repo in company.repos.values()] == [1, 1]
    assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL
    assert company.passports() == [("proposed", "VERIFIED")]


def assert_recovers(company):
    company.datahub.heal()
    company.github.heal()
    company.restart()
    company.wait(3600)
    assert_proposed(company)


@pytest.mark.parametrize("status", [401, 403, 429, 503])
@pytest.mark.parametrize("route", ["batchGet", "scroll"])
def test_a_catalog_that_cannot_be_read_blocks_and_never_says_harmless(company, route, status):
    company.change(RENAMED)
    company.datahub.fail(route, status, retry_after=600)
    company.settle()
    if (route, status) == ("scroll", 403):  # waiting brings no privilege, so the repairs go ahead without lineage
        assert (company.states(), company.incident().risk.decision) == (["proposed"], "REVIEW")
        assert company.incident().impact.gaps
    else:
        assert (company.states(), company.github.writes) == (["blocked"], [])
    assert_recovers(company)


@pytest.mark.parametrize("status", [401, 403, 422, 429, 500])
def test_a_catalog_that_cannot_be_written_leaves_the_passport_pending(company, status):
    company.change(RENAMED)
    company.datahub.fail("write", status, skip=1, retry_after=600)
    company.settle()
    assert company.passports() == [("proposed", "PENDING")]
    assert company.incident().writeback.problems
    assert_recovers(company)


def test_a_catalog_that_loses_replies_and_lags_is_written_all_the_same(company):
    company.change(RENAMED)
    lost = []
    company.datahub.after("write", lambda: lost.append(company.datahub.requests[-1].body), times=2)
    company.datahub.lose_reply(times=2)
    company.datahub.read_lag = 1
    company.settle()
    assert company.datahub.count("write") > len(lost) == 2
    assert_proposed(company)


def test_a_catalog_that_never_answers_blocks_after_its_timeout(company):
    company.reconciler = reconciler_for(company.settings, company.datahub.block | {"timeout_sec": 0.3})
    company.change(RENAMED)
    company.datahub.hang("batchGet")
    company.settle()
    assert company.states() == ["blocked"]
    assert_recovers(company)


def test_one_unreadable_dataset_blocks_no_other(company):
    company.change(RENAMED)
    company.change(USERS_RENAMED, USERS)
    company.datahub.unreadable.add(USERS)
    company.settle()
    assert (company.states(), company.states(USERS)) == (["proposed"], ["blocked"])


@pytest.mark.parametrize("status", [401, 403, 422, 502])
def test_a_forge_that_fails_blocks_only_its_repository(company, status):
    company.change(RENAMED)
    company.github.fail("POST", "analytics/pulls$", status, times=ALWAYS)
    company.settle()
    assert company.states() == ["blocked"]
    assert company.incident().reason.startswith("analytics: ")
    assert len(company.pulls("finance")) == 1
    assert_recovers(company)


def test_a_rate_limit_belongs_to_the_token_and_so_blocks_every_repository(company):
    company.settings["parallel_repos"] = 1  # or the second might be done before the first meets the limit
    company.change(RENAMED)
    company.github.fail("POST", "analytics/pulls$", 429, times=ALWAYS)
    company.settle()
    assert company.stages() == {"analytics": "blocked", "finance": "blocked"}
    assert company.github.requests[-1].status == 429


@pytest.mark.parametrize("path", ["/pulls$", "git-receive-pack$", "/labels$"])
def test_a_write_whose_reply_was_lost_is_not_repeated(company, path):
    company.change(RENAMED)
    company.github.lose_reply("POST", path)
    company.settle()
    (lost,) = (request for request in company.github.requests if request.status is None)
    assert_recovers(company)
    assert company.github.writes.count(f"POST {lost.path}") == 1


def test_the_pauses_between_tries_grow(company):
    company.change(RENAMED)
    company.github.fail("GET", "analytics.git/", 500, times=ALWAYS)
    company.wait(30)
    tries = []
    for tick in range(1, 20):
        before = sum("analytics" in request.path for request in company.github.requests)
        company.wait(31)
        tries += [tick] * (sum("analytics" in request.path for request in company.github.requests) > before)
    assert tries == [1, 2, 4, 8, 16]


def test_a_pull_request_is_not_closed_because_its_repository_could_not_be_read(company):
    company.change(RENAMED)
    company.settle()
    company.github.fail("GET", "analytics.git/", 500, times=ALWAYS)
    company.sync()
    assert company.passports() == [("blocked", "VERIFIED")]
    assert_recovers(company)


@pytest.mark.parametrize("down_at_first", [True, False])
def test_what_was_guessed_while_a_repository_was_down_does_not_outlast_it(company, down_at_first):
    totals = dataset("finance.totals")
    company.add_dataset(totals, "total", ORDERS)
    company.repos["finance"].remote.commit(
        {"models/totals.sql": "select sum(amount) from {{ source('shop', 'orders') }}"}
    )
    company.change(RENAMED)
    if not down_at_first:
        company.settle()
    company.github.fail("GET", "finance.git/", 500, times=ALWAYS)
    company.wait(400)
    assert_recovers(company)
    company.merge()
    company.sync()
    assert (company.states(), company.datahub.tags(totals)) == (["resolved"], set())


def test_a_cancellation_waits_for_the_forge_to_return(company):
    company.change(RENAMED)
    company.settle()
    company.github.fail("PATCH", "analytics/pulls/1$", 502, times=ALWAYS)
    company.change(BEFORE)
    company.settle()
    company.github.heal()
    company.wait(3600)
    assert (company.states(), company.branches(), company.pulls("analytics")) == (["cancelled"], [], [])


def test_a_corrupt_checkout_is_made_again(company):
    company.change(RENAMED)
    company.settle()
    objects = company.folder / "state/checkouts/analytics.git/objects"
    shutil.rmtree(objects)
    assert_recovers(company)
    assert objects.is_dir()


@contextmanager
def full_disk():
    """No file may grow, for this process and the programs that it starts."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_on_a_full_disk_no_event_is_acknowledged_and_no_work_is_lost(company):
    event = company.change(RENAMED)
    with full_disk():
        with pytest.raises(CascadeError, match="the journal cannot be used"):
            company.deliver(event)
        with pytest.raises(CascadeError, match="the journal cannot be used"):
            company.settle()
    assert_recovers(company)


def test_the_webhook_hears_once_when_a_person_is_needed(company, webhook):
    company.change(USERS_RENAMED, USERS)
    company.change("", ORDERS)
    company.settle()
    company.sync()
    (message,) = webhook.messages
    assert company.incident().id in message
    assert company.incident(USERS).id not in message


def test_an_alert_that_failed_is_sent_again_and_its_url_stays_secret(company, webhook, caplog):
    webhook.status = 500
    company.change("")
    company.settle()
    webhook.status = 200
    company.sync()
    company.sync()
    assert len(webhook.messages) == 2
    assert "secret-path" not in caplog.text
