"""`cascade plan` from the first word to the resolved incident, against DataHub and GitHub over HTTP."""

import json
import shlex

import pytest
from click.testing import CliRunner

from cascade_action.cli import main
from cascade_action.util import clock
from tests.support.company import (
    BEFORE,
    BRIDGED_SQL,
    FINANCE_TEAM,
    KNOWN,
    ORDERS,
    RENAMED,
    STAGING,
    STAGING_FILE,
    dataset,
    lineage_aspect,
)
from tests.support.language_model import SILENCE
from tests.support.remotes import git

WORDS = "rename user_id to customer_id in orders"
FLAGS = ("--table", "orders", "--rename", "user_id=customer_id")


@pytest.fixture
def cascade(company, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: company.now)
    monkeypatch.chdir(company.folder)

    def cascade(*arguments, status=0, typed=""):
        company.pipeline_file()
        result = CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return cascade


@pytest.fixture
def approved(company, cascade):
    cascade("plan", WORDS, "--yes")
    return company


def untouched(company):
    return not (company.github.writes or company.datahub.count("write") or company.journal.incidents())


def said(result):
    return " ".join(result.output.split())


@pytest.mark.parametrize("typed", ["n\n", "\n", ""], ids=["no", "enter", "no terminal"])
def test_without_approval_there_is_only_a_folder(company, cascade, typed):
    shown = said(cascade("plan", WORDS, "--out", "plan", typed=typed))
    assert untouched(company)
    for part in ("wh.finance.known_orders", "customer_id as user_id", "of 100", "RENAME COLUMN", "Not approved"):
        assert part in shown
    assert {path.name for path in (company.folder / "plan").rglob("[!.]*.*")} == {
        *("README.md", "migration.sql", "rollback.sql", "compatibility_view.sql", "equality_test.sql"),
        *("deprecation.json", "analytics.patch", "finance.patch"),
    }


def test_the_patches_apply(company, cascade):
    cascade("plan", *FLAGS, "--out", "plan")
    clone = company.repos["analytics"].remote.clone(company.folder / "clone")
    git(clone, "apply", company.folder / "plan/patches/analytics.patch")
    assert (clone / STAGING_FILE).read_text() == BRIDGED_SQL


def test_a_table_that_a_repository_builds_is_changed_there(cascade):
    migration = json.loads(cascade("plan", "rename user_id to buyer in stg_orders", "--json").stdout)["migration"]
    assert migration["statements"] == []
    assert f"make the change in {STAGING_FILE} in analytics" in migration["by_hand"][0]


def test_json_never_asks_and_gives_steps_with_owners(company, cascade):
    export = dataset("exports.orders_feed")
    company.add_dataset(export, "user_id:int", ORDERS, "user_id")
    company.datahub.put(export, "ownership", {"owners": [{"owner": "urn:li:corpuser:eve", "type": "TECHNICAL_OWNER"}]})
    plan = json.loads(cascade("plan", *WORDS.split(), "--json", typed="y\n").stdout)
    assert (plan["approved"], plan["incident"], untouched(company)) == (False, None, True)
    assert {STAGING, KNOWN, export} <= {asset["urn"] for asset in plan["impacted"]}

    steps = [(step["text"].split()[0], step["owners"]) for step in plan["steps"]]
    eve = ["urn:li:corpuser:eve"]
    assert steps == [
        *[("Mark", []), ("Review", []), ("Review", [FINANCE_TEAM]), ("Agree", eve), ("Run", []), ("Run", [])],
        *[("Merge", []), ("Merge", [FINANCE_TEAM]), ("Adapt", eve), ("Ingest", []), ("Drop", [])],
    ]


def test_approval_at_the_prompt_opens_drafts_that_say_when_to_merge(company, cascade):
    shown = said(cascade("plan", WORDS, typed="y\n"))
    pull = company.pull("analytics")
    assert (pull.draft, company.pull("finance").draft, company.incident().id in shown) == (True, True, True)
    assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL
    assert "The change has not happened yet" in pull.body
    assert "will be renamed" in pull.body
    assert "was renamed" not in pull.title + pull.body


def test_approving_twice_is_approving_once(approved, cascade):
    writes = approved.github.writes
    plan = json.loads(cascade("plan", *FLAGS, "--yes", "--json").stdout)
    assert (plan["incident"]["id"], approved.github.writes) == (approved.incident().id, writes)
    assert [pull["repo"] for pull in plan["incident"]["pull_requests"]] == ["analytics", "finance"]


def test_another_plan_for_the_table_waits_for_the_first(approved, cascade):
    assert "cascade undo" in said(cascade("plan", "drop coupon from orders", "--yes", status=1))


def test_a_dry_run_writes_nothing_even_when_approved(company, cascade):
    company.settings["mode"] = "dry_run"
    assert "dry run" in said(cascade("plan", WORDS, "--yes"))
    assert (company.github.writes, company.datahub.count("write"), company.states()) == ([], 0, ["planned"])


def test_a_forge_that_fails_after_approval_is_an_error_that_sync_mends(company, cascade):
    company.github.fail("POST", "/pulls$", 403, times=100)
    assert "cascade sync" in said(cascade("plan", WORDS, "--yes", status=1))
    company.github.heal()
    company.sync()
    assert (company.states(), len(company.pulls("analytics"))) == (["proposed"], 1)


def test_the_event_joins_the_plan_and_its_pull_requests(approved):
    planned, number = approved.incident().id, approved.pull("analytics").number
    approved.wait(3600)
    assert approved.states() == ["proposed"]

    approved.change(RENAMED)
    approved.settle()
    (pull,) = approved.pulls("analytics", state=None)
    assert (approved.incident().id, pull.number, pull.state, pull.draft) == (planned, number, "open", False)
    assert "not happened" not in pull.body

    approved.merge()
    approved.sync()
    assert approved.passports() == [("resolved", "VERIFIED")]


@pytest.mark.parametrize("planned", [True, False])
def test_a_plan_makes_a_doubtful_rename_certain(company, cascade, planned):
    if planned:
        cascade("plan", "rename user_id to shopper in orders", "--yes")
    company.change(BEFORE.replace("user_id:int ", "") + " region:int shopper:int")
    company.settle()
    renames = [(each.column, each.to) for each in company.incident().changes if each.to and each.certain]
    assert renames == ([("user_id", "shopper")] if planned else [])
    assert company.states() == ["proposed" if planned else "needs_person"]


def test_merged_before_the_change_it_resolves_when_the_change_arrives(approved):
    approved.merge()
    approved.sync()
    assert approved.incident().state.open

    approved.change(RENAMED)
    approved.settle()
    assert (approved.states(), len(approved.pulls("analytics", state=None))) == (["resolved"], 1)


@pytest.mark.parametrize(
    ("words", "afterwards"),
    [
        ("drop user_id from orders", BEFORE.replace("user_id:int ", "")),
        ("cast user_id to text in orders", BEFORE.replace("user_id:int", "user_id")),
    ],
)
def test_a_drop_or_a_retype_joins_its_plan_too(company, cascade, words, afterwards):
    cascade("plan", words, "--yes")
    planned = company.incident()
    company.change(afterwards)
    company.settle()
    arrived = company.incident()
    assert (arrived.id, arrived.is_planned) == (planned.id, False)
    assert [(each.kind, each.column) for each in arrived.changes] == [(planned.changes[0].kind, "user_id")]


def test_another_change_to_the_table_leaves_the_plan_waiting(approved):
    planned = approved.incident().id
    approved.change(BEFORE + " channel")
    approved.settle()
    assert approved.pull("analytics").draft

    approved.change(RENAMED + " channel")
    approved.settle()
    assert [each.id for each in approved.incidents() if each.state.open] == [planned]
    assert not approved.pull("analytics").draft


@pytest.mark.parametrize(
    "meanwhile",
    [BEFORE.replace("coupon ", ""), BEFORE.replace("user_id:int", "user_id:bigint"), "order_id:int"],
    ids=["a part of it", "another change to its column", "an ingestion fault"],
)
def test_a_plan_waits_for_its_own_change(company, cascade, meanwhile):
    cascade("plan", "drop coupon and rename user_id to customer_id in orders", "--yes")
    for columns in (meanwhile, BEFORE):
        company.change(columns)
        company.settle()
        assert [(pull.state, pull.draft) for pull in company.pulls("analytics", state=None)] == [("open", True)]


def test_a_plan_may_be_carried_out_in_steps(approved):
    planned = approved.incident().id
    for columns in (f"{BEFORE} customer_id:int", RENAMED):
        approved.change(columns)
        approved.settle()
    assert [(each.id, each.state) for each in approved.incidents() if each.state.open] == [(planned, "proposed")]
    assert [(pull.state, pull.draft) for pull in approved.pulls("analytics", state=None)] == [("open", False)]


def test_a_withdrawn_plan_vouches_for_no_rename(approved, cascade):
    cascade("undo", approved.incident().id)
    approved.change(BEFORE.replace("user_id:int", "customer_id:date"))
    approved.settle()
    assert not any(change.kind == "rename" and change.certain for change in approved.incidents()[-1].changes)


def test_the_dbt_source_s_event_is_the_same_change(company, cascade):
    source = dataset("raw.orders", "dbt")
    company.add_dataset(source, BEFORE)
    company.datahub.put(source, "subTypes", {"typeNames": ["Source"]})
    company.datahub.put(source, "upstreamLineage", lineage_aspect(source, ORDERS, "user_id"))
    company.datahub.put(source, "siblings", {"siblings": [ORDERS], "primary": True})
    company.datahub.put(ORDERS, "siblings", {"siblings": [source], "primary": False})
    cascade("plan", WORDS, "--yes")
    for urn in (source, ORDERS):
        company.change(RENAMED, urn)
        company.settle()
    company.wait(600)
    assert [each.dataset for each in company.journal.incidents() if each.state.open] == [ORDERS]
    assert len(company.pulls("analytics", state=None)) == 1


def test_undo_withdraws_a_plan(approved, cascade):
    cascade("undo", approved.incident().id)
    assert (approved.states(), approved.pulls("analytics"), approved.branches()) == (["cancelled"], [], [])
    assert approved.datahub.tags(ORDERS) == {"PII"}

    cascade("plan", WORDS, "--yes")
    assert (sorted(approved.states()), approved.pull("analytics").draft) == (["cancelled", "proposed"], True)


def test_a_folder_is_brought_up_to_date_but_a_person_s_work_stays(company, cascade):
    folder = company.folder / "plan"
    cascade("plan", WORDS, "--out", "plan")
    (folder / "notes.md").write_text("Ask finance.")
    cascade("plan", "drop coupon from orders", "--out", "plan")
    assert ((folder / "notes.md").exists(), (folder / "compatibility_view.sql").exists()) == (True, False)

    (folder / "migration.sql").write_text("-- mine")
    assert "migration.sql" in said(cascade("plan", WORDS, "--out", "plan", "--yes", status=1))
    assert ((folder / "migration.sql").read_text(), untouched(company)) == ("-- mine", True)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ((), 2, "in words, or"),
        ((WORDS, "--drop", "coupon"), 2, "not both"),
        (("--drop", "coupon"), 1, "name the table"),
        (("make orders nicer",), 1, "rename email to contact_email in customers"),
        ((WORDS, "--table", "users"), 1, "but --table names wh.raw.users"),
        ((WORDS, "--out", "cascade.yaml/plan"), 1, "cannot write the plan"),
    ],
)
def test_what_cannot_be_planned_is_explained(company, cascade, arguments, status, message):
    assert message in said(cascade("plan", *arguments, "--yes", status=status))
    assert untouched(company)


FREE_WORDS = "the user of an order should really be called customer_id"
RIGHT_READING = {"changes": [{"kind": "rename", "column": "user_id", "to": "customer_id"}]}


def test_a_model_reads_free_wording_and_a_person_approves_it(company, cascade, model):
    company.settings["language_model"] = model.block
    model.say({"table": "orders"}, RIGHT_READING)
    assert "A language model read your words" in said(cascade("plan", FREE_WORDS, typed="y\n"))
    assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL
    first, second = (request.question for request in model.requests)
    assert (first, "user_id int" in second, "signed_up" in second) == (FREE_WORDS, True, False)


def test_yes_does_not_approve_a_reading_that_nobody_has_seen(company, cascade, model):
    company.settings["language_model"] = model.block
    model.say({"table": "orders"}, RIGHT_READING)
    flags = cascade("plan", FREE_WORDS, "--yes", status=3).stderr.splitlines()[-1]
    assert untouched(company)

    cascade("plan", *shlex.split(flags), "--yes")
    assert (company.proposed("analytics", STAGING_FILE), len(model.requests)) == (BRIDGED_SQL, 2)


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([{"table": "purchases"}], "no table purchases"),
        ([{"table": ["orders"]}], "found no table"),
        ([{"table": "orders"}, {"changes": [{"kind": "drop", "column": "user"}]}], "has no column user"),
        ([{"table": "orders"}, {"changes": [{"kind": "truncate"}]}], "something other than"),
        ([{"table": "orders"}, {"changes": [{"kind": "retype", "column": "status", "to": "int; --"}]}], "not a column"),
        (["Certainly!"], "no JSON object"),
        ([SILENCE], "did not answer"),
    ],
)
def test_a_wrong_reading_falls_back_to_the_common_phrasings(company, cascade, model, answers, message):
    company.settings["language_model"] = model.block | {"timeout_seconds": 0.5 if SILENCE in answers else 30}
    model.say(*answers)
    shown = said(cascade("plan", FREE_WORDS, typed="y\n", status=1))
    assert (message in shown, "say it as one of these" in shown, untouched(company)) == (True, True, True)


def test_a_common_phrasing_needs_no_model(company, cascade, model):
    company.settings["language_model"] = model.block
    cascade("plan", WORDS)
    assert model.requests == []
