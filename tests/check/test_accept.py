"""An intended change has a way through, which holds for that very change."""

import json
import re
from urllib.parse import quote, unquote

import pytest

from cascade_action.lifecycle.command_lines import is_addressed

STAGING = "models/stg_orders.sql"
NO_VOID = {STAGING: ("from source)", "from source where status <> 'void')")}
NO_TEST = {STAGING: ("from source)", "from source where status <> 'test')")}
RENAMED_TOO = {STAGING: ("status, amount from source)", "status as state, amount from source where amount > 3)")}
OWN_FUNCTION = {"models/spend.sql": ("sum(amount)", "our_sum(amount)")}


@pytest.fixture
def repo(shop, github):
    repo = github.create_repo("acme/analytics", shop.files)
    shop.analytics |= repo.config()
    shop.config["mode"] = "apply"
    repo.remote.commit(shop.edited(NO_VOID), branch="filter")
    repo.access |= {"ada": "write", "bo": "read"}
    return repo


@pytest.fixture
def pull(repo):
    return repo.open_pull("filter")


def check(shop, *arguments):
    """Each run is a new job in CI."""
    shop.config["state_dir"] += "-next"
    return shop.json("--name", "analytics", "--pr", 1, *arguments)


def test_a_filter_is_one_breach_and_keys_have_no_sums(shop):
    evidence = shop.check(NO_VOID)
    assert [(each["table"], each["rule"]) for each in evidence["breaches"]] == [("stg_orders", "row_count")]
    measured = [each for run in evidence["runs"] for each in run["measurements"]]
    assert {each["column"] for each in measured if each["metric"] == "sum"} == {"amount", "total"}


def test_a_filter_does_not_hide_a_column_that_changes_beside_it(shop):
    evidence = shop.check({STAGING: ("amount from source)", "amount * 100 as amount from source where status <> 'x')")})
    assert [each["measurement"]["column"] for each in evidence["breaches"]] == ["", "amount"]


def test_the_flag_passes_those_very_breaches_until_they_change(shop, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTOR", "ada")
    *where, _ = arguments = shop.change(NO_VOID)
    assert "--accept REASON" in shop.run("check", *arguments).stdout
    [accepted] = shop.json(*arguments, "--accept", "Void orders never counted")["accepted"]
    assert (accepted["acceptance"]["by"], accepted["acceptance"]["reason"]) == ("ada", "Void orders never counted")
    assert [each["rule"] for each in accepted["breaches"]] == ["row_count"]

    result = shop.run("check", *where, shop.commit({"README.md": "Orders."}))
    assert result.stdout.startswith("PASS  ada accepted this change: Void orders never counted")
    assert shop.json(*where, shop.commit(shop.edited(NO_TEST)))["verdict"] == "fail"


def test_a_broken_consumer_is_never_accepted(shop):
    evidence = shop.check(RENAMED_TOO, "--accept", "Intended", "--accept-gaps", "Looked at")
    assert [each["rule"] for each in evidence["breaches"]] == ["broken_consumer"]


def test_a_full_refresh_can_be_planned_but_a_missing_model_cannot(shop):
    config = "{{ config(materialized='incremental', on_schema_change='fail') }}"
    shop.files["models/log.sql"] = f"{config} select order_id from {{{{ ref('sales') }}}}"
    arguments = shop.change({"models/log.sql": ("order_id", "order_id, amount")})
    assert [each["rule"] for each in shop.json(*arguments)["breaches"]] == ["needs_full_refresh"]
    assert shop.json(*arguments, "--accept", "Refreshed on Monday")["verdict"] == "pass"

    missing = shop.commit({"models/lost.sql": "select 1 as a from {{ ref('gone') }}"})
    breaches = shop.json(*arguments[:-1], missing, "--accept", "Refreshed on Monday")["breaches"]
    assert [each["rule"] for each in breaches] == ["dbt_refuses"]


def test_a_gap_takes_a_word_of_its_own_which_lapses_with_the_code(shop):
    *where, _ = arguments = shop.change(OWN_FUNCTION)
    assert shop.json(*arguments, "--accept", "Intended")["verdict"] == "inconclusive"
    assert shop.json(*arguments, "--accept-gaps", "Built in staging")["accepted"][0]["gaps"]
    assert shop.json(*arguments)["verdict"] == "pass"
    doubled = shop.commit(shop.edited({"models/spend.sql": ("sum(amount)", "our_sum(amount * 2)")}))
    assert shop.json(*where, doubled)["verdict"] == "inconclusive"


def test_the_gap_of_a_migration_that_is_not_read_lapses_with_its_code(shop):
    path = "db/migrate/20240101_tidy.rb"
    code = "class Tidy < ActiveRecord::Migration\n  add_index :orders, :status\nend\n"
    *where, _ = arguments = shop.change({path: code})
    assert shop.json(*arguments, "--accept-gaps", "Only an index")["accepted"]
    assert (
        shop.json(*where, shop.commit({path: code.replace("add_index", "remove_column")}))["verdict"] == "inconclusive"
    )


def test_a_project_file_that_does_not_parse_gets_a_failing_status(shop, repo, pull):
    repo.remote.commit({"dbt_project.yml": "name: [analytics"}, branch="filter")
    assert check(shop, "--stack", "--accept", "Intended")["verdict"] == "fail"
    assert (repo.statuses[-1]["state"], "not valid YAML" in pull.comments[0].body) == ("failure", True)


@pytest.mark.parametrize("reason", [" ", "x" * 301])
def test_a_reason_is_needed(shop, reason):
    result = shop.run("check", "--accept", reason)
    assert (result.exit_code, "give a reason" in result.stderr) == (2, True)


def test_a_comment_passes_what_was_shown_and_lapses_when_that_changes(shop, github, repo, pull):
    check(shop)
    assert "`/cascade accept REASON`" in pull.comments[0].body
    repo.comment(pull, "Fine by me.\n\n/cascade accept void --> @all <b>never</b> counted", "ada")
    assert check(shop)["accepted"][0]["acceptance"]["reason"] == "void --> @all <b>never</b> counted"
    assert (repo.statuses[-1]["state"], "Noted: `ada` accepted" in pull.comments[-1].body) == ("success", True)
    assert "<b>" not in pull.comments[0].body

    writes = github.writes
    assert (check(shop)["verdict"], github.writes) == ("pass", writes)
    repo.remote.commit({"README.md": "Orders."}, branch="filter")
    assert check(shop)["verdict"] == "pass"
    repo.remote.commit(shop.edited(NO_TEST), branch="filter")
    assert check(shop)["verdict"] == "fail"
    assert "What `ada` accepted has changed since" in pull.comments[0].body


def test_a_push_right_after_the_comment_is_not_accepted_with_it(shop, repo, pull):
    check(shop)
    repo.comment(pull, "/cascade accept", "ada")
    repo.remote.commit(shop.edited(NO_TEST), branch="filter")
    assert [check(shop)["verdict"] for _ in range(2)] == ["fail", "fail"]


@pytest.mark.parametrize(
    "take_back", [lambda pull: pull.comments.pop(1), lambda pull: pull.comments[1].edit("/cascade accept all")]
)
def test_a_comment_can_be_taken_back(shop, repo, pull, take_back):
    check(shop)
    repo.comment(pull, "/cascade accept", "ada")
    assert check(shop)["verdict"] == "pass"
    take_back(pull)
    assert check(shop)["verdict"] == "fail"


def test_commands_that_do_not_count(shop, repo, pull):
    repo.comment(pull, "/cascade accept before any check", "ada")
    check(shop)
    notes = json.loads(unquote(re.search(r"cascade:notes:(\S+)", pull.comments[1].body)[1]))
    notes["given"] = [{"scope": "breaches", "by": "ada", "reason": "", "fingerprint": notes["shown"]["breaches"]}]
    forged = f"<!-- cascade:check -->\n<!-- cascade:notes:{quote(json.dumps(notes))} -->"
    for body, author in (("/cascade accept", "bo"), ("> /cascade accept", "ada"), (forged, "bo")):
        repo.comment(pull, body, author)
    assert check(shop)["verdict"] == "fail"
    first, second = (each.body for each in pull.comments if each.body.startswith("<!-- cascade:reply"))
    assert ("nothing that can be accepted" in first, "write access" in second) == (True, True)


def test_the_daemon_leaves_the_checks_commands_alone():
    commands = ("accept", "accept-gaps it builds", "stack", "acceptt", "retry")
    assert [is_addressed(f"/cascade {each}") for each in commands] == [False, False, False, True, True]


def test_a_merge_queue_gets_its_own_status_with_what_was_accepted(shop, repo, pull):
    def queue(ahead):
        base = repo.remote.commit(ahead, branch=(branch := f"gh-readonly-queue/main/pr-1-{len(repo.statuses)}"))
        head = repo.remote.commit(shop.edited(NO_VOID), branch=branch)
        verdict = check(shop, "--queued", base, head)["verdict"]
        assert repo.statuses[-1]["sha"] == head
        return verdict

    check(shop)
    repo.comment(pull, "/cascade accept", "ada")
    check(shop)
    comments = [each.body for each in pull.comments]
    assert (queue({"README.md": "Orders."}), [each.body for each in pull.comments]) == ("pass", comments)
    assert queue({"models/voids.sql": "select count(*) as n from {{ ref('stg_orders') }}"}) == "fail"
    assert "In the merge queue" in pull.comments[-1].body
    assert pull.comments[0].body == comments[0]
