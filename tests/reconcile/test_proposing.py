"""From an event to pull requests and a passport."""

import pytest

from tests.support.company import (
    BEFORE,
    BRIDGED_SQL,
    FINANCE_TEAM,
    KNOWN,
    KNOWN_FILE,
    KNOWN_SQL,
    MODELS,
    ORDERS,
    RENAMED,
    SOURCES,
    SPEND,
    STAGING,
    STAGING_FILE,
    TOP_FILE,
    TOP_SQL,
    USERS,
    USERS_BEFORE,
    USERS_RENAMED,
    dataset,
)


def test_a_rename_is_repaired_in_each_repository_and_recorded(company):
    company.settings["reviewers"] = {FINANCE_TEAM: "acme/finance"}
    company.change(RENAMED)
    company.settle()

    assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL
    assert company.proposed("finance", KNOWN_FILE) == KNOWN_SQL.replace("user_id", "customer_id")
    assert (company.pull("finance").labels, company.pull("finance").teams) == (["cascade"], ["finance"])
    assert "acme/finance/pull/1" in company.pull("analytics").body
    assert "acme/analytics/pull/1" in company.pull("finance").body
    assert company.passports() == [("proposed", "VERIFIED")]
    assert company.datahub.tags(ORDERS) == {"PII", "cascade:breaking-pending"}
    assert [company.datahub.tags(urn) for urn in (STAGING, SPEND, KNOWN)] == [{"cascade:impacted"}] * 3


def test_nothing_happens_until_the_dataset_is_quiet(company):
    company.change(RENAMED)
    company.wait(59)
    assert (company.states(), company.github.requests, company.datahub.requests) == (["settling"], [], [])


def test_a_quiet_dataset_waits_for_a_busy_one_but_not_for_ever(company):
    company.change(RENAMED)
    for number in range(13):
        company.change(f"id:int email country signed_up:date extra_{number}", USERS)
        company.wait(50)
        assert company.states() == (["settling"] if number < 11 else ["proposed"])


def test_looking_again_costs_no_write(company):
    event = company.change(RENAMED)
    company.settle()
    writes = len(company.github.writes), len(company.datahub.writes)

    company.restart()
    company.deliver(event)
    company.wait(3600)
    company.sync()
    assert (len(company.github.writes), len(company.datahub.writes)) == writes


def test_a_dry_run_writes_only_to_its_folder_and_can_then_be_turned_on(company):
    company.settings["mode"] = "dry_run"
    company.change(RENAMED)
    company.settle()
    assert (company.states(), company.github.writes, company.datahub.writes) == (["planned"], [], [])
    (patch,) = (company.folder / "state/planned/analytics").rglob("*.patch")
    assert "+    customer_id as user_id," in patch.read_text()

    company.restart(mode="apply")
    company.sync()
    assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL
    assert company.passports() == [("proposed", "VERIFIED")]


def test_tables_that_settle_together_share_a_pull_request(company):
    company.change(RENAMED)
    company.change(USERS_RENAMED, USERS)
    company.settle()
    remote = company.repos["analytics"].remote
    assert remote.changed(company.pull("analytics").branch) == [STAGING_FILE, "models/stg_users.sql"]


@pytest.mark.parametrize(("run_ids", "pulls"), [(("run-1", "run-1"), 1), (("run-1", "run-2"), 2)])
def test_a_late_table_joins_the_pull_request_of_its_ingestion_run(company, run_ids, pulls):
    company.change(RENAMED, run_id=run_ids[0])
    company.settle()
    company.change(USERS_RENAMED, USERS, run_id=run_ids[1])
    company.settle()
    assert len(company.pulls("analytics")) == pulls


def test_a_later_incident_joins_the_pull_request_on_the_same_file(company):
    joined = (
        "select o.user_id, u.email from {{ source('shop', 'orders') }} o join {{ source('shop', 'users') }} u on true\n"
    )
    company.repos["finance"].remote.commit({KNOWN_FILE: joined})
    company.change(RENAMED)
    company.settle()
    company.change(USERS_RENAMED, USERS)
    company.settle()
    assert "o.customer_id as user_id, u.email_address as email" in company.proposed("finance", KNOWN_FILE)


def test_at_the_limit_a_repair_waits_for_a_free_place(company):
    company.settings["repos"][0]["max_open_prs"] = 1
    company.change(RENAMED)
    company.settle()
    company.change(USERS_RENAMED, USERS)
    company.settle()
    assert company.states(USERS) == ["blocked"]
    assert "max_open_prs" in company.incident(USERS).reason

    company.merge("analytics")
    company.wait(300)
    assert "email_address as email" in company.proposed("analytics", "models/stg_users.sql")


def test_a_burst_is_one_pull_request(company):
    tables = [f"t{number}" for number in range(40)]
    models = {f"models/{table}.sql": f"select user_id from {{{{ source('shop', '{table}') }}}}\n" for table in tables}
    sources = SOURCES + "".join(f"      - name: {table}\n" for table in tables)
    company.repos["analytics"].remote.commit({**models, "models/sources.yml": sources})
    for table in tables:
        company.add_dataset(dataset(f"raw.{table}"), BEFORE)
        company.change(RENAMED, dataset(f"raw.{table}"))
        company.wait(3)
    company.settle()
    assert len(company.repos["analytics"].remote.changed(company.pull("analytics").branch)) == 40
    assert company.passports() == [("proposed", "VERIFIED")] * 40


def test_the_dialect_is_that_of_the_tables_that_the_repository_reads(company):
    company.repos["analytics"].remote.commit({STAGING_FILE: "select * from {{ source('shop', 'orders') }}\n"})
    elsewhere = dataset("app.accounts", "snowflake")
    company.add_dataset(elsewhere, USERS_BEFORE)
    company.change(USERS_RENAMED, elsewhere)
    company.change(RENAMED)
    company.settle()
    assert "order_id, customer_id as user_id, status" in company.proposed("analytics", STAGING_FILE)


@pytest.mark.parametrize(("adapter", "edit"), [("snowflake", "* rename"), ("exasol", None)])
def test_a_dbt_node_without_a_table_is_repaired_in_its_adapters_dialect(company, adapter, edit):
    company.repos["analytics"].remote.commit({STAGING_FILE: "select * from {{ source('shop', 'orders') }}\n"})
    node = dataset("raw.orders", "dbt")
    company.datahub.delete(ORDERS)
    company.add_dataset(node, BEFORE)
    properties = {"node_type": "source", "manifest_adapter": adapter}
    company.datahub.put(node, "datasetProperties", {"customProperties": properties})
    company.change(RENAMED, node)
    company.settle()
    if edit:
        assert edit in company.proposed("analytics", STAGING_FILE)
    else:
        assert (company.states(node), company.branches()) == (["needs_person"], [])


def test_two_projects_may_share_a_repository(company):
    company.settings["parallel_repos"] = 1  # or either pull request may get the first number
    projects = {
        name: {"dbt_project.yml": f"name: {name}\n", "models/sources.yml": SOURCES} | MODELS[name] for name in MODELS
    }
    files = {f"{name}/{path}": text for name, project in projects.items() for path, text in project.items()}
    repo = company.github.create_repo("acme/data", files)
    for entry in company.settings["repos"]:
        entry |= {**repo.config(), "project_dir": entry["name"]}
    company.change(RENAMED)
    company.settle()
    changed = [repo.remote.changed(pull.branch) for pull in repo.pulls]
    assert changed == [[f"analytics/{STAGING_FILE}"], [f"finance/{KNOWN_FILE}"]]


def test_a_reviewer_who_cannot_be_asked_does_not_stop_the_pull_request(company):
    company.settings["reviewers"] = {FINANCE_TEAM: "left-the-company"}
    company.repos["finance"].outsiders.add("left-the-company")
    company.change(RENAMED)
    company.settle()
    assert company.states() == ["proposed"]
    assert any("left-the-company" in moment.text for moment in company.journal.timeline(company.incident().id))


@pytest.mark.parametrize(
    ("command", "state", "draft"),
    [(f"grep -q customer_id {STAGING_FILE}", "proposed", False), ("false", "needs_person", True)],
)
def test_the_verify_command_is_run_on_the_repair(company, command, state, draft):
    company.settings["repos"][0]["verify_command"] = command
    company.change(RENAMED)
    company.settle()
    assert (company.states(), company.pull("analytics").draft) == ([state], draft)


def test_a_consumer_outside_the_repositories_needs_a_person_until_dismissed(company):
    export = dataset("exports.orders_feed")
    company.add_dataset(export, "user_id:int", ORDERS, "user_id")
    company.change(RENAMED)
    company.settle()
    company.merge()
    company.sync()
    assert company.states() == ["needs_person"]
    assert (company.datahub.tags(export), company.datahub.tags(STAGING)) == ({"cascade:impacted"}, set())

    company.decide("dismiss")
    assert (company.states(), company.datahub.tags(export)) == (["resolved"], set())


def test_a_propagated_name_reaches_the_next_repository_with_the_merge_order(company):
    company.read_across_repositories()
    company.change(RENAMED)
    company.settle()
    repaired = TOP_SQL.replace("user_id", "customer_id as user_id")
    assert company.proposed("finance", TOP_FILE) == repaired
    assert "analytics" in company.pull("finance").body.split("Before you merge")[1].splitlines()[0]

    company.merge("analytics")
    company.sync()
    assert (company.states(), company.proposed("finance", TOP_FILE)) == (["proposed"], repaired)
    company.merge("finance")
    company.sync()
    assert company.states() == ["resolved"]
