"""From a pull request through `check` in CI, its merge and the event, to the repair in another repository."""

import json

import pytest

from tests.support.company import (
    BEFORE,
    DOUBTFUL,
    KNOWN_FILE,
    MARTS,
    ORDERS,
    SOURCES,
    STAGING,
    STAGING_FILE,
    STAGING_SQL,
    dataset,
)
from tests.support.merges import APP, add_application, load_orders_from_application, merge, open_pull
from tests.support.schemas import brief

ALEMBIC = """from alembic import op

revision, down_revision = "b2", "a1"


def upgrade():
    op.alter_column("orders", "amount", new_column_name="fee", schema="raw")


def downgrade():
    op.alter_column("orders", "fee", new_column_name="amount", schema="raw")
"""
MIGRATIONS = {
    "Alembic": {"migrations/versions/b2_fee.py": ALEMBIC},
    "SQL": {"db/V2__fee.sql": "alter table raw.orders rename column amount to fee;\n"},
}
STAGED = "order_id:int user_id:int amount:numeric"


@pytest.fixture
def company(company):
    company.settings["questions"] = "pull_request"
    return company


def checked_in_ci(company, repo, pull):
    """The changes that `check` finds, with a `state_dir` that the daemon never sees."""
    settings = company.settings
    company.settings = settings | {"state_dir": str(company.folder / "ci")}
    evidence = json.loads(company.run("check", "--name", repo, "--pr", str(pull.number), "--json", exits=3))
    company.settings = settings
    assert evidence["verdict"] == "fail"
    return {
        (each["table"].rpartition(".")[2], each["column"], each["to"])
        for each in evidence["changes"]
        if each["certain"]
    }


def assert_repaired_unasked(company, webhook, repo, path, sql):
    [pull] = company.pulls(repo, state=None)
    assert (pull.draft, company.proposed(repo, path), webhook.messages) == (False, sql, [])


@pytest.mark.parametrize("files", MIGRATIONS.values(), ids=MIGRATIONS)
def test_a_migration_in_an_applications_repository(company, webhook, files):
    app = add_application(company)
    pull = open_pull(app, files)
    assert checked_in_ci(company, "app", pull) == {("orders", "amount", "fee")}
    commit = merge(app, pull)
    company.change(DOUBTFUL)
    company.settle()

    assert (company.states(), brief(company.incident().changes)) == (["proposed"], "amount>fee")
    assert_repaired_unasked(company, webhook, "analytics", STAGING_FILE, STAGING_SQL.replace("amount", "fee as amount"))
    assert f"in app (pull request 1, commit {commit[:12]}) renames amount to fee" in company.pull("analytics").body


def test_without_the_merge_the_two_column_lists_leave_a_question(company, webhook):
    open_pull(add_application(company), MIGRATIONS["SQL"])
    company.change(DOUBTFUL)
    company.settle()

    assert (company.states(), brief(company.incident().changes)) == (["needs_person"], "amount>fee?")
    assert (company.pull("analytics").draft, len(webhook.messages)) == (True, 1)


@pytest.mark.parametrize(("read", "is_merged"), [("stg_orders", True), ("wide", True), ("stg_orders", False)])
def test_a_dbt_model_whose_reader_is_in_another_project(company, webhook, read, is_merged):
    analytics, wide = company.repos["analytics"], dataset("analytics.wide")
    analytics.remote.commit(
        {"models/wide.sql": "select * from {{ ref('stg_orders') }}\n", "models/fct_spend.sql": None}
    )
    company.datahub.delete(dataset("analytics.fct_spend"))
    company.add_dataset(wide, STAGED, STAGING, "order_id user_id amount")
    reader = "select order_id from {{ source('marts', 'MODEL') }} where amount > 0\n".replace("MODEL", read)
    sources = SOURCES + MARTS.replace("fct_spend", read)
    company.repos["finance"].remote.commit({"models/sources.yml": sources, KNOWN_FILE: reader})
    pull = open_pull(analytics, {STAGING_FILE: STAGING_SQL.replace("amount", "amount as fee")})
    if is_merged:
        assert checked_in_ci(company, "analytics", pull) == {("stg_orders", "amount", "fee"), ("wide", "amount", "fee")}
        merge(analytics, pull, "squash")
    company.change(STAGED.replace("amount", "fee"), urn := dataset(f"analytics.{read}"))
    company.settle()

    assert brief(company.incident(urn).changes) == ("amount>fee" if is_merged else "amount>fee?")
    if is_merged:
        assert_repaired_unasked(company, webhook, "finance", KNOWN_FILE, reader.replace("amount", "fee"))


@pytest.mark.parametrize(
    ("columns", "changes", "control", "selected"),
    [
        pytest.param(f"{BEFORE} fee:numeric", "amount>fee(begins)", "+fee", "coalesce(fee, amount)", id="both columns"),
        pytest.param(DOUBTFUL, "amount>fee", "amount>fee?", "fee", id="only the new one"),
    ],
)
@pytest.mark.parametrize("is_merged", [True, False], ids=["merged", "control"])
def test_through_a_loader(company, webhook, is_merged, columns, changes, control, selected):
    app = add_application(company)
    load_orders_from_application(company)
    pull = open_pull(app, {"db/V2__fee.sql": "alter table orders rename column amount to fee;\n"})
    if is_merged:
        assert ("orders", "amount", "fee") in checked_in_ci(company, "app", pull)
        merge(app, pull)
    company.change(columns)  # the copy is ingested before the application's database
    company.settle()

    assert brief(company.incident().changes) == (changes if is_merged else control)
    if is_merged:
        company.change(DOUBTFUL, APP)
        company.settle()
        assert (company.states(APP), company.states(ORDERS)) == (["resolved"], ["proposed"])
        repaired = STAGING_SQL.replace("amount", f"{selected} as amount")
        assert_repaired_unasked(company, webhook, "analytics", STAGING_FILE, repaired)
