"""Kills a real process before and after each of its writes to GitHub and DataHub, and restarts it."""

import itertools
import multiprocessing
import os
import signal

import pytest

from tests.support.company import (
    BEFORE,
    BRIDGED_SQL,
    ORDERS,
    RENAMED,
    STAGING,
    STAGING_FILE,
    running_company,
    sync_once,
)

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    ["tests.support.company", "cascade_action.forge.github.forge", "cascade_action.sql.execution"]
)


class Killer:
    """Counts the moments just before and just after each write, and kills the process at one of them."""

    def __init__(self, company, moment):
        self.process, self._moments_left = None, moment
        company.datahub.before("write", lambda: self._pass(may_cancel=True), times=float("inf"))
        company.datahub.after("write", self._pass, times=float("inf"))
        answer = company.github.answer

        def watched(request):
            if request.is_write and self._pass():
                return None
            reply = answer(request)
            if request.is_write:
                self._pass()
            return reply

        company.github.answer = watched

    def _pass(self, may_cancel=False):
        self._moments_left -= 1
        if self._moments_left != -1:
            return False
        os.kill(self.process.pid, signal.SIGKILL)
        if may_cancel:
            raise ConnectionAbortedError
        return True


def killed_at(company, moment):
    """Returns False if the work was done before that moment came."""
    company.restart()
    company.now += 61_000
    killer = Killer(company, moment)
    killer.process = PROCESSES.Process(target=sync_once, args=(company.settings, company.datahub.block, company.now))
    killer.process.start()
    killer.process.join(60)
    assert killer.process.exitcode in (0, -signal.SIGKILL)
    company.datahub.heal(must_have_fired=False)  # these only count moments; the exit code shows the kill
    return killer.process.exitcode != 0


def propose(company):
    company.change(RENAMED)


def assert_proposed(company):
    assert [[(pull.state, pull.labels) for pull in repo.pulls] for repo in company.repos.values()] == [
        [("open", ["cascade"])]
    ] * 2
    assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL
    assert "acme/finance/pull/1" in company.pull("analytics").body
    assert company.passports() == [("proposed", "VERIFIED")]
    assert company.datahub.tags(STAGING) == {"cascade:impacted"}


def regenerate(company):
    company.settings["repos"][0]["rebase"] = "behind"
    company.change(RENAMED)
    company.settle()
    company.repos["analytics"].remote.commit({"README.md": "The base moves on.\n"})


def assert_regenerated(company):
    assert_proposed(company)
    remote = company.repos["analytics"].remote
    assert remote.head(f"{company.pull('analytics').branch}~") == remote.head()
    assert [each.stage for each in company.incident().progress] == ["proposed", "proposed"]


def cancel(company):
    company.change(RENAMED)
    company.settle()
    company.change(BEFORE)


def assert_cancelled(company):
    (pull,) = company.pulls("analytics", None)
    assert (pull.state, len(pull.comments), company.branches()) == ("closed", 1, [])
    assert company.passports() == [("cancelled", "VERIFIED")]
    assert (company.datahub.tags(ORDERS), company.datahub.tags(STAGING)) == ({"PII"}, set())


@pytest.mark.parametrize(
    ("prepare", "check"), [(propose, assert_proposed), (regenerate, assert_regenerated), (cancel, assert_cancelled)]
)
def test_killed_at_every_step(tmp_path, prepare, check):
    for moment in itertools.count():
        with running_company(tmp_path / str(moment)) as company:
            prepare(company)
            killed = killed_at(company, moment)
            if killed:
                company.wait(300)
            check(company)
        if not killed:
            break
    assert moment >= 6
