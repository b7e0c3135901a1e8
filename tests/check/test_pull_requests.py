"""The comment, the status, the stacked repair and the passport, against a stand-in for GitHub."""

import json

import pytest

from tests.support.remotes import git

RENAME = {"models/stg_orders.sql": ("user_id,", "user_id as buyer_id,")}
STACKED = "cascade/repair-1"


@pytest.fixture
def repo(shop, github):
    repo = github.create_repo("acme/analytics", shop.files)
    shop.analytics |= repo.config()
    shop.config["mode"] = "apply"
    repo.remote.commit(shop.edited(RENAME), branch="rename")
    return repo


@pytest.fixture
def pull(repo):
    return repo.open_pull("rename")


def check(shop, *arguments):
    return shop.json("--name", "analytics", "--pr", 1, *arguments)


def test_one_comment_is_edited_in_place_and_each_commit_gets_a_status(shop, github, repo, pull):
    first = check(shop)["head"]
    [comment] = pull.comments
    assert "## Cascade: fail" in comment.body
    assert "`user_id` was renamed to `buyer_id`" in comment.body
    assert "/cascade stack" in comment.body
    writes = github.writes
    check(shop)
    assert github.writes == writes

    second = repo.remote.commit(shop.edited({"models/spend.sql": ("user_id", "buyer_id as user_id")}), branch="rename")
    check(shop)
    [comment] = pull.comments
    assert "## Cascade: pass" in comment.body
    assert [(status["sha"], status["state"]) for status in repo.statuses] == [(first, "failure"), (second, "success")]
    assert repo.remote.branches() == {}


def test_an_app_gets_a_check_run(shop, repo, pull):
    shop.analytics |= repo.config(app=True)
    check(shop)
    assert [run["conclusion"] for run in repo.check_runs] == ["failure"]


def test_a_stacked_repair_turns_the_verdict_once_it_is_merged(shop, github, repo, pull):
    assert check(shop, "--stack")["verdict"] == "fail"
    stacked = repo.pulls[1]
    assert (stacked.branch, stacked.base, stacked.labels) == (STACKED, "rename", ["cascade"])
    assert repo.remote.head(f"{STACKED}~") == pull.head
    assert repo.remote.changed(STACKED, base="rename") == ["models/spend.sql"]
    assert "buyer_id as user_id" in repo.remote.read("models/spend.sql", STACKED)
    assert "/pull/2" in pull.comments[0].body

    writes = github.writes
    shop.config["state_dir"] += "-of-the-next-job"
    check(shop, "--stack")
    check(shop)
    assert github.writes == writes

    assert shop.json("--name", "analytics", "--pr", stacked.number)["verdict"] == "pass"
    repo.merge(stacked)
    assert check(shop)["verdict"] == "pass"


def test_the_repair_follows_the_pull_request_and_is_withdrawn_when_not_needed(shop, repo, pull):
    check(shop, "--stack")
    head = repo.remote.commit({"README.md": "More"}, branch="rename")
    check(shop, "--stack")
    assert repo.remote.head(f"{STACKED}~") == head
    repo.remote.commit({"models/stg_orders.sql": shop.files["models/stg_orders.sql"]}, branch="rename")
    check(shop, "--stack")
    assert [each.state for each in repo.pulls] == ["open", "closed"]
    assert repo.remote.branches() == {}


@pytest.mark.parametrize("manner", [["--allow-empty", "-m", "Looks right"], ["--amend", "--no-edit"]])
def test_a_persons_commit_on_the_repair_survives(shop, repo, pull, manner):
    check(shop, "--stack")
    clone = repo.remote.clone(shop.folder / "clone")
    git(clone, "checkout", "-q", STACKED)
    git(clone, "commit", "-q", *manner)
    git(clone, "push", "-q", "--force")
    theirs = repo.remote.head(STACKED)
    repo.remote.commit({"README.md": "More"}, branch="rename")
    assert check(shop, "--stack")["repairs"][0]["stage"] == "edited"
    assert repo.remote.head(STACKED) == theirs


def test_a_repair_that_a_person_closed_stays_closed(shop, repo, pull):
    check(shop, "--stack")
    repo.close(repo.pulls[1])
    assert check(shop, "--stack")["repairs"][0]["stage"] == "declined"
    assert len(repo.pulls) == 2


def test_an_open_repair_meets_the_requirement_for_one(shop, repo, pull):
    (shop.folder / "rules.yml").write_text("decision: {review_from: 5, block_from: 10}")
    shop.config["risk_rules"] = str(shop.folder / "rules.yml")

    def rules(*arguments):
        return [breach["rule"] for breach in check(shop, "--require-repair", *arguments)["breaches"]]

    assert rules() == ["broken_consumer", "repair_required"]
    assert rules("--stack") == ["broken_consumer"]


def test_a_refused_repair_is_said_and_the_verdict_still_posted(shop, github, repo, pull):
    github.fail("POST", "/pulls$", 403, message="GitHub Actions is not permitted to create pull requests")
    check(shop, "--stack")
    assert "could not be opened" in pull.comments[0].body
    check(shop, "--stack")
    assert repo.pulls[1].labels == ["cascade"]


def test_a_fork_is_judged_and_nothing_is_stacked_on_it(shop, repo):
    pull = repo.open_pull("rename", from_fork=True)
    assert check(shop, "--stack")["verdict"] == "fail"
    assert "fork" in pull.comments[0].body
    assert repo.remote.branches() == {}


def test_a_verdict_on_another_commit_is_not_posted(shop, github, repo, pull):
    clone = repo.remote.clone(shop.folder / "clone")
    result = shop.run("check", "--name", "analytics", "--repo", clone, "--head", "main", "--pr", 1)
    assert result.exit_code == 1
    assert f"is at {pull.head[:12]}" in result.stderr
    assert github.writes == []


def test_a_dry_run_writes_nothing(shop, github, repo, pull):
    shop.config["mode"] = "dry_run"
    check(shop, "--stack", "--passport")
    assert github.writes == []
    assert json.loads(shop.run("export").stdout) == []


def test_a_passport_is_written_only_on_request(shop, repo, pull):
    check(shop)
    assert json.loads(shop.run("export").stdout) == []
    check(shop, "--passport")
    written = {each["aspectName"]: each["aspect"]["json"] for each in json.loads(shop.run("export").stdout)}
    properties = written["documentInfo"]["customProperties"]
    assert (properties["state"], properties["writeback"]) == ("fail", "VERIFIED")
    assert pull.head in written["documentInfo"]["contents"]["text"]
    assert "globalTags" not in written
