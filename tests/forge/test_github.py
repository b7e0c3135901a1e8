from dataclasses import replace

import pytest

from cascade_action.errors import Refused, Unavailable
from cascade_action.model.pull_request import PullState, Wording
from tests.forge.helpers import BRANCH, WORDING, connect, propose, repair
from tests.support.github_state import BOT, PERSON

DRAFT = replace(WORDING, draft=True)


@pytest.fixture
def connection(tmp_path, repo):
    return connect(tmp_path / "state", repo.config())


@pytest.fixture
def forge(connection):
    return connection[1]


@pytest.fixture
def pull(connection, github):
    opened = propose(*connection)
    github.requests.clear()
    return opened


def test_a_pull_request_is_opened_and_found_again(repo, forge, pull):
    (held,) = repo.pulls
    assert (held.title, held.body, held.branch, held.base) == (WORDING.title, WORDING.body, BRANCH, "main")
    assert (pull.state, pull.number, pull.head) == (PullState.OPEN, 1, repo.remote.head(BRANCH))
    assert forge.find(BRANCH) == forge.get(1) == pull
    assert forge.find("cascade/other") is None


def test_unchanged_wording_costs_no_write(github, repo, forge, pull):
    wording = Wording(" Two\nlines ", "One.\n\nTwo.\n")
    forge.ensure_open(BRANCH, "main", wording)
    repo.pulls[0].body = repo.pulls[0].body.replace("\n", "\r\n")  # as saving it in a browser does
    assert forge.ensure_open(BRANCH, "main", wording) == pull
    assert github.writes == ["PATCH /repos/Acme/DBT/pulls/1"]
    assert repo.pulls[0].title == "Two lines"


def test_wording_of_any_size_fits(github, repo, forge, pull):
    for _ in range(2):
        forge.ensure_open(BRANCH, "main", Wording("t" * 1000, "b" * 100_000))
        forge.ensure_comment(pull, "check", "c" * 100_000)
    assert len(github.writes) == 2
    assert repo.pulls[0].body.endswith("b…")


@pytest.mark.parametrize("squash", [False, True])
def test_a_merge_is_seen_after_the_branch_is_gone(repo, forge, pull, squash):
    repo.merge(repo.pulls[0], squash)
    forge.ensure_closed(pull)
    assert forge.find(BRANCH).state is PullState.MERGED


def test_a_closed_pull_request_is_found_whatever_the_letter_case(tmp_path, repo, pull):
    """renovatebot/renovate#19386"""
    repo.close(repo.pulls[0])
    _, forge = connect(tmp_path / "other", repo.config(), repository="acme/dbt")
    assert forge.find(BRANCH).state is PullState.CLOSED


def test_a_closed_pull_request_is_never_reopened(repo, forge, pull):
    repo.close(repo.pulls[0])
    assert forge.ensure_open(BRANCH, "main", WORDING).number == 2
    assert [held.state for held in repo.pulls] == ["closed", "open"]


def test_find_prefers_the_open_one_on_any_page(github, repo, forge, pull):
    github.page_size = 2
    for _ in range(4):
        repo.close(repo.open_pull(BRANCH))
    assert forge.find(BRANCH).number == 1
    repo.close(repo.pulls[0])
    assert forge.find(BRANCH).number == 5


def test_a_forks_branch_of_the_same_name_is_not_cascades(repo, forge):
    head = repo.remote.commit({"x": "x"}, BRANCH)
    repo.open_pull(BRANCH, author="Acme", from_fork=True)
    assert forge.find(BRANCH) is None
    assert (forge.get(1).from_fork, forge.get(1).head) == (True, head)


def test_a_missing_pull_request_is_named(forge):
    with pytest.raises(Refused, match="Acme/DBT has no pull request 7"):
        forge.get(7)


def test_closing_twice_writes_once(github, repo, forge, pull):
    forge.ensure_closed(pull)
    forge.ensure_closed(pull)
    assert (repo.pulls[0].state, len(github.writes)) == ("closed", 1)


def test_a_duplicate_is_adopted(github, repo, forge, pull, monkeypatch):
    answer = github.answer
    stale = iter([(200, {}, b"[]")])
    monkeypatch.setattr(github, "answer", lambda request: next(stale, None) or answer(request))
    assert forge.ensure_open(BRANCH, "main", WORDING) == pull
    assert [request.status for request in github.requests if request.is_write] == [422]


def test_a_duplicate_that_is_not_listed_yet_is_tried_later(github, connection):
    github.fail("POST", "/pulls$", 422, message="A pull request already exists for Acme:cascade/x.")
    with pytest.raises(Unavailable, match="does not list it yet"):
        propose(*connection)


def test_another_422_is_a_refusal(connection):
    checkout, forge = connection
    forge.push(BRANCH, checkout.refresh("main"), None)
    with pytest.raises(Refused, match="No commits between main and"):
        forge.ensure_open(BRANCH, "main", WORDING)


def test_a_repair_is_stacked_on_a_persons_pull_request(repo, connection):
    checkout, forge = connection
    repo.remote.commit({"notes.md": "Renamed."}, "rename")
    theirs = forge.get(repo.open_pull("rename").number)
    assert checkout.fetch(f"refs/pull/{theirs.number}/head") == theirs.head
    forge.push(BRANCH, checkout.commit(theirs.head, {"a.sql": b"select 1"}, "Repair", 0), None)
    assert forge.ensure_open(BRANCH, theirs.branch, WORDING).base == "rename"
    assert repo.remote.changed(BRANCH, "rename") == ["a.sql"]


def test_a_refused_draft_becomes_an_ordinary_pull_request(github, repo, connection):
    repo.allows_drafts = False
    propose(*connection, DRAFT)
    github.requests.clear()
    connection[1].ensure_open(BRANCH, "main", DRAFT)
    assert ([held.draft for held in repo.pulls], github.writes) == ([False], [])


def test_the_draft_state_follows_the_patch(repo, forge, pull):
    forge.ensure_open(BRANCH, "main", DRAFT)
    assert repo.pulls[0].draft
    forge.ensure_open(BRANCH, "main", WORDING)
    assert not repo.pulls[0].draft


def test_a_person_who_marks_a_draft_ready_is_not_overruled(repo, connection):
    propose(*connection, DRAFT)
    assert repo.pulls[0].draft
    repo.pulls[0].draft = False
    connection[1].ensure_open(BRANCH, "main", replace(DRAFT, body="More evidence."))
    assert not repo.pulls[0].draft


def test_wording_is_updated_even_where_it_cannot_become_a_draft(repo, forge, pull, caplog):
    repo.allows_drafts = False
    forge.ensure_open(BRANCH, "main", replace(DRAFT, title="Drop coupon"))
    assert repo.pulls[0].title == "Drop coupon"
    assert "Could not mark" in caplog.text


def test_labels_are_added_to_those_of_others_once(github, repo, forge, pull):
    repo.pulls[0].labels += ["Cascade", "urgent"]
    for _ in range(2):
        forge.ensure_labels(pull, ["cascade", "schema"])
    assert (repo.pulls[0].labels, len(github.writes)) == (["Cascade", "urgent", "schema"], 1)


def test_reviewers_are_asked_once_and_never_after_they_answered(github, repo, forge, pull):
    repo.pulls[0].reviewed_by.append("Bo")
    for _ in range(2):
        forge.ensure_reviewers(pull, ["@Ada", "bo", BOT, "acme/finance"])
    assert (repo.pulls[0].reviewers, repo.pulls[0].teams, len(github.writes)) == (["ada"], ["finance"], 1)


def test_one_wrong_reviewer_does_not_keep_the_others_away(repo, forge, pull):
    repo.outsiders.add("gone")
    with pytest.raises(Refused, match=r"would not ask gone for a review: .*collaborators"):
        forge.ensure_reviewers(pull, ["ada", "gone", "acme/finance"])
    assert (repo.pulls[0].reviewers, repo.pulls[0].teams) == (["ada"], ["finance"])


@pytest.mark.parametrize("credentials", ["token", "app", "workflow"])
def test_one_comment_a_topic_is_edited_in_place(tmp_path, github, repo, pull, credentials):
    workflow = {"token": github.create_token("github-actions[bot]")} if credentials == "workflow" else {}
    _, forge = connect(tmp_path / "state", repo.config(app=credentials == "app"), **workflow)
    github.page_size = 2
    for _ in range(3):
        repo.comment(repo.pulls[0], "Looking.")
    for topic, body in [("check", "Fails."), ("check", "Fails."), ("edited", "Yours."), ("check", "Passes.")]:
        forge.ensure_comment(pull, topic, body)
    assert [comment.body.splitlines()[-1] for comment in repo.pulls[0].comments[3:]] == ["Passes.", "Yours."]
    assert len(github.writes) == 3


def test_a_marker_counts_only_at_the_start_of_cascades_own_comment(repo, forge, pull):
    pasted = "<!-- cascade:check -->\nAll fine."
    repo.comment(repo.pulls[0], pasted, PERSON)
    forge.ensure_comment(pull, "other", pasted)
    forge.ensure_comment(pull, "check", "Fails.")
    assert [comment.body.endswith(pasted) for comment in repo.pulls[0].comments] == [True, True, False]


def test_a_token_sets_a_commit_status(repo, connection):
    checkout, forge = connection
    commit = repair(checkout)
    for verdict in ("fail", "fail", "inconclusive", "pass"):
        forge.ensure_status(commit, verdict, "🔥 " + "long " * 50, "Details.")
    assert [status["state"] for status in repo.statuses] == ["failure", "error", "success"]
    assert {(status["sha"], status["context"]) for status in repo.statuses} == {(commit, "cascade/analytics")}


def test_an_app_keeps_one_check_run(tmp_path, github, repo):
    _, forge = connect(tmp_path / "state", repo.config(app=True))
    for verdict in ("fail", "fail", "inconclusive"):
        forge.ensure_status(repo.remote.head(), verdict, "Could not run.", "é" * 70_000)
    assert [run["conclusion"] for run in repo.check_runs] == ["action_required"]
    assert (len(github.writes), repo.statuses) == (2, [])


def test_an_app_without_the_checks_permission_sets_a_status(tmp_path, github, repo):
    github.app.permissions["checks"] = "read"
    connect(tmp_path / "state", repo.config(app=True))[1].ensure_status(repo.remote.head(), "pass", "Fine.", "")
    assert (len(repo.statuses), repo.check_runs) == (1, [])
