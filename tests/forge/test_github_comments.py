"""What polling for comments costs on GitHub, and what it tells. The rest is in test_contract.py."""

import pytest

from cascade_action.errors import Refused, Unavailable
from cascade_action.model.comment import Thread
from cascade_action.util.clock import HOUR, SECOND, now
from tests.forge.helpers import WORDING, connect

THREADS = [Thread(1, is_issue=True), Thread(2, is_issue=True)]


@pytest.fixture
def forge(tmp_path, repo):
    return connect(tmp_path / "state", repo.config())[1]


@pytest.fixture
def issue(repo):
    return repo.open_issue("Waiting")


def bodies(forge, since=0):
    return [comment.body for comment in forge.comments(THREADS, since)]


def test_a_poll_in_which_nothing_happened_is_one_free_request(github, repo, forge, issue):
    start = now() - HOUR
    repo.comment(issue, "First.")
    repo.comment(repo.open_issue("Other"), "Second.")
    assert bodies(forge, start) == bodies(forge, start) == ["First.", "Second."]
    github.requests.clear()
    for step in range(3):
        assert bodies(forge, start + 30 * step * SECOND) == ["First.", "Second."]
    assert [request.status for request in github.requests] == [304] * 3


def test_a_busy_repository_is_read_once_and_then_only_what_is_new(github, repo, forge, issue):
    github.page_size = 5
    for age in range(12, 0, -1):
        repo.comment(issue, f"{age} hours ago").created -= 3600 * age
    assert len(bodies(forge)) == 12
    github.requests.clear()
    repo.comment(issue, "New.")
    assert bodies(forge)[-2:] == ["1 hours ago", "New."]
    assert [request.path.rpartition("/")[2] for request in github.requests] == ["comments", "graphql"]

    assert bodies(forge, now() - 90 * 60 * SECOND) == ["1 hours ago", "New."]
    assert len(bodies(forge)) == 13


def test_a_comment_that_is_listed_late_is_found_and_a_deleted_one_is_gone(repo, forge, issue):
    repo.comment(issue, "Mistyped.")
    assert bodies(forge) == ["Mistyped."]
    repo.comment(issue, "Late.").created -= 20
    assert bodies(forge) == ["Late.", "Mistyped."]
    del issue.comments[0]
    assert bodies(forge) == ["Late."]


def test_a_comment_counts_from_the_start_of_its_second(repo, forge, issue):
    second = repo.comment(issue, "Now.").created * SECOND
    assert (bodies(forge, second + 999), bodies(forge, second + SECOND)) == (["Now."], [])


def test_an_old_comment_that_is_edited_is_not_new(repo, forge, issue):
    old = repo.comment(issue, "Old.")
    old.created -= 7200
    old.edit("/cascade dismiss", seconds_later=7200)
    assert bodies(forge, now() - HOUR) == []
    assert [comment.edited for comment in forge.comments(THREADS, 0)] == [True]


def test_an_outage_does_not_pass_an_edited_comment_off_as_untouched(github, repo, forge, issue):
    repo.comment(issue, "Hello.").edit("/cascade dismiss")
    github.fail("POST", "/graphql$", 502)
    with pytest.raises(Unavailable):
        forge.comments(THREADS, 0)
    assert [comment.edited for comment in forge.comments(THREADS, 0)] == [True]


def test_access_that_github_will_not_tell_is_not_a_no(github, repo, forge, issue):
    repo.comment(issue, "Hello.", "dependabot[bot]")
    (comment,) = forge.comments(THREADS, 0)
    assert not forge.may_write(comment)
    github.fail("GET", "/permission$", 403, message="Must have push access to view collaborator permission.")
    with pytest.raises(Refused, match="Must have push access"):
        forge.may_write(comment)


def test_an_app_finds_its_issue_again_and_is_told_what_it_lacks(tmp_path, github, repo):
    def forge():
        return connect(tmp_path, repo.config(app=True), issue=True)[1]

    assert forge().ensure_issue(WORDING, None) == forge().ensure_issue(WORDING, None)
    github.app.permissions["issues"] = "read"
    assert ["`Issues: Read and write`" in problem for problem in forge().probe()] == [True]
    token = github.create_token("ada", issues=None)
    assert "it needs issues=read" in connect(tmp_path, repo.config(), token=token, issue=True)[1].probe()[0]


def test_an_issue_that_was_transferred_is_left_where_it_went(tmp_path, github, repo, forge):
    other = github.create_repo("Acme/other", {"a.sql": "select 1"})
    connect(tmp_path / "other", other.config())[1].ensure_issue(WORDING, None)
    github.fail("GET", "/DBT/issues/1$", 301, headers={"Location": f"{github.api_url}/repos/Acme/other/issues/1"})
    assert forge.ensure_issue(WORDING, 1).url.endswith("/Acme/DBT/issues/1")
    assert (len(repo.issues), len(other.issues)) == (1, 1)
