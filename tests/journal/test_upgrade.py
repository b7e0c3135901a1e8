"""A pass over what the first release left behind finishes its work, and repeats none of it."""

import re
from copy import deepcopy

import pytest

from tests.support.company import dataset
from tests.support.released import HISTORIES, released_company, stored_bodies

STORED = [case["incident"] for case in stored_bodies(HISTORIES / "journal.sql", "cases")]
# The tables whose state the first pass changes.
MOVES_ON = {
    "answer_waiting": "proposed",
    "blocked_merged": "proposed",
    "blocked_open": "proposed",
    "pushing": "proposed",
    "withdrawing": "cancelled",
}


@pytest.fixture
def company(tmp_path):
    with released_company(tmp_path) as company:
        yield company


def table(name):
    return dataset(f"raw.{name}")


def branch(company, name, repo="analytics"):
    return f"cascade/{repo}-{name.replace('_', '-')}-{company.incident(table(name)).id}"


def heads(company):
    return {(name, *each) for name, repo in company.repos.items() for each in repo.remote.branches("").items()}


def pulls(company):
    return {pull.branch: deepcopy(pull) for repo in company.repos for pull in company.pulls(repo, None)}


def test_the_restored_commits_are_those_that_the_journal_names(company):
    pushed = [each for each in stored_bodies(HISTORIES / "journal.sql", "proposals") if each["fate"] == "open"]
    expected = {
        (each["repo"], each["branch"], each["head"]) for each in pushed if each["head"] and not each["rehearsal"]
    }
    assert len(expected) == 11
    assert expected <= heads(company)


def test_incidents_keep_their_ids_and_states(company):
    stored = {each["id"]: each["state"] for each in STORED}
    assert {each.id: each.state for each in company.journal.incidents()} == stored

    company.sync()
    moved = {company.incident(table(name)).id: state for name, state in MOVES_ON.items()}
    assert {each.id: each.state for each in company.journal.incidents()} == stored | moved


def test_only_unfinished_work_is_written(company):
    heads_before, pulls_before = heads(company), pulls(company)
    company.sync()
    withdrawn = branch(company, "withdrawing")
    new = {branch(company, "pushing"): "analytics", branch(company, "answer_waiting", "finance"): "finance"}
    assert {name for _, name, _ in heads_before - heads(company)} == {withdrawn}
    assert {name for _, name, _ in heads(company) - heads_before} == new.keys()
    # The descriptions are worded anew, once. The release said that a repair whose build fails lowers the risk.
    assert "Still unprotected" in pulls(company)[branch(company, "failed_build", "finance")].body
    reworded = [pull for name, pull in pulls(company).items() if name not in new and pull != pulls_before[name]]
    for pull in reworded:
        assert pull.state == "open"
        pulls_before[pull.branch].body = pull.body
    assert {name: pull for name, pull in pulls(company).items() if name not in new} == pulls_before

    # A write that changes nothing shows only among the requests.
    expected = ["POST /acme/analytics.git/git-receive-pack"]  # the deletion
    expected += [f"PATCH /repos/acme/{re.split('[/-]', pull.branch)[1]}/pulls/{pull.number}" for pull in reworded]
    for name, repo in new.items():
        labels = f"POST /repos/acme/{repo}/issues/{pulls(company)[name].number}/labels"
        expected += [f"POST /acme/{repo}.git/git-receive-pack", f"POST /repos/acme/{repo}/pulls", labels]
    writes = company.github.writes
    assert sorted(writes) == sorted(expected)
    company.sync()
    assert company.github.writes == writes


def test_work_that_was_cut_short_is_finished(company):
    (commit,) = (each["pushing"] for each in stored_bodies(HISTORIES / "journal.sql", "proposals") if each["pushing"])
    company.sync()
    withdrawn = pulls(company)[branch(company, "withdrawing")]
    assert (withdrawn.state, len(withdrawn.comments), withdrawn.branch in company.branches()) == ("closed", 1, False)
    assert pulls(company)[branch(company, "pushing")].head == commit
    assert company.incident(table("answer_waiting")).answers == {"amount": "shipping_fee"}

    company.settle()
    assert company.states(table("settling")) == ["proposed"]


def test_a_merge_that_an_outage_hid_is_known_again(company):
    company.sync()
    progress = company.incident(table("blocked_merged")).progress
    assert [(each.stage, each.pull_request.state) for each in progress] == [("proposed", "open"), ("mended", "merged")]
