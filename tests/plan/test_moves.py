"""Plans that rename a table or move it."""

import json
import re

import pytest

from cascade_action.errors import CascadeError
from cascade_action.model.schema import Column
from cascade_action.model.urns import DatasetKey
from cascade_action.plan.changes import valid_changes
from cascade_action.plan.migration import migration
from cascade_action.plan.table import PlanTable
from cascade_action.plan.warehouses import WAREHOUSES
from cascade_action.plan.wording import read_wording
from tests.plan.test_command import cascade  # noqa: F401
from tests.plan.test_execution import database  # noqa: F401
from tests.support.company import ORDERS, dataset

RENAME, MOVE, FAR = "rename table orders to sales", "move orders to schema landing", "move orders to database dw"


def planned(words, dialect="postgres", name="wh.raw.orders", instance=""):
    table = PlanTable(DatasetKey(dialect, instance + name.lower(), "PROD").urn, name, dialect, (Column("id", "int"),))
    changes = valid_changes(read_wording(words).changes, table, WAREHOUSES[dialect])
    return changes, migration(table, changes, WAREHOUSES[dialect])


@pytest.mark.parametrize(
    ("words", "to"),
    [
        ("Rename table raw.orders to Purchases.", "wh.raw.purchases"),
        ('rename the orders table to landing."Sales"', "wh.landing.Sales"),
        ("move raw.orders to the landing schema", "wh.landing.orders"),
        ("move the table orders into landing.purchases", "wh.landing.purchases"),
        ("alter table orders rename to purchases", "wh.raw.purchases"),
        ("alter table orders set schema landing", "wh.landing.orders"),
        (FAR, "dw.raw.orders"),
    ],
)
def test_words_for_a_move(words, to):
    assert read_wording(words).table.endswith("orders")
    assert [(change.kind, change.to) for change in planned(words)[0]] == [("move_table", to)]


def test_a_bare_name_could_be_a_table_or_a_schema():
    assert read_wording("move orders to landing") is None


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rename table orders to RAW.Orders", "has that name already"),
        ("rename table orders to a.b.c.d", "as many parts"),
        ('rename table orders to "a.b"', "plainer name"),
        (f"rename table orders to {'x' * 64}", "too long"),
        (f"{RENAME} and move it to schema landing", "whole new name once"),
    ],
)
def test_a_bad_name_is_refused(words, message):
    with pytest.raises(CascadeError, match=message):
        planned(words)


@pytest.mark.parametrize(
    ("dialect", "words", "statement"),
    [
        ("snowflake", FAR, "ALTER TABLE wh.raw.orders RENAME TO dw.raw.orders"),
        ("databricks", MOVE, "ALTER TABLE wh.raw.orders RENAME TO wh.landing.orders"),
        ("bigquery", RENAME, "ALTER TABLE wh.raw.orders RENAME TO sales"),
        ("mysql", MOVE, "RENAME TABLE raw.orders TO landing.orders"),
        ("sqlserver", RENAME, "EXEC sp_rename N'raw.orders', N'sales'"),
        ("sqlserver", MOVE, "ALTER SCHEMA landing TRANSFER raw.orders"),
        ("synapse", RENAME, "RENAME OBJECT raw.orders TO sales"),
    ],
)
def test_the_statement_of_each_warehouse(dialect, words, statement):
    (written,) = planned(words, dialect)[1].forward.statements
    assert re.sub(r'["`\[\]]', "", written).lower() == statement.lower()


@pytest.mark.parametrize(
    ("dialect", "words"),
    [*((name, MOVE) for name in ("bigquery", "duckdb", "oracle", "redshift")), ("postgres", FAR), ("athena", RENAME)],
)
def test_a_warehouse_that_cannot_says_so(dialect, words):
    made = planned(words, dialect)[1]
    assert made.forward.statements == made.rollback.statements[1:] == ()
    assert WAREHOUSES[dialect].title in made.forward.by_hand[0]
    assert (made.bridge is None) == (words == FAR)


def test_a_platform_instance_is_in_the_catalogs_name_alone():
    (move,), made = planned(RENAME, "snowflake", "WH.STAGE1.ORDERS", instance="eu.")
    assert move.to == "eu.wh.stage1.sales"
    assert made.forward.statements == ("ALTER TABLE WH.STAGE1.ORDERS RENAME TO WH.STAGE1.sales",)


def test_a_move_is_made_bridged_tested_and_taken_back(database):  # noqa: F811
    before, schema = database.contents(), "landing" if database.dialect == "postgres" else "raw"
    database.run("create schema landing")
    files, view = database.plan(f'rename the table to {schema}."Our people" and rename email to contact')

    database.run(files["migration.sql"])
    assert database.contents(f'{schema}."Our people"')[1][0] == "contact"
    database.run(files["compatibility_view.sql"])
    assert database.contents() == database.contents(view) == before
    assert database.run(files["equality_test.sql"]) == []

    database.run(files["rollback.sql"])
    assert (database.contents(), database.views()) == (before, [])


def test_an_approved_move_is_a_planned_incident_with_its_patch(company, cascade):  # noqa: F811
    flags = "--table", "orders", "--move-to", "purchases", "--out", "plan"
    made = json.loads(cascade("plan", *flags, "--yes", "--json").stdout)
    assert [(each["kind"], each["to"]) for each in made["incident"]["changes"]] == [("move_table", "wh.raw.purchases")]
    assert (made["incident"]["state"], made["compatibility_view"]) == ("proposed", '"raw".orders')
    assert "identifier: purchases" in (company.folder / "plan/patches/analytics.patch").read_text()
    entry = json.loads((company.folder / "plan/deprecation.json").read_text())[0]
    assert (entry["entityUrn"], entry["aspect"]["json"]["replacement"]) == (ORDERS, dataset("raw.purchases"))


def test_a_name_that_is_taken_is_refused(cascade):  # noqa: F811
    assert "already has a table" in cascade("plan", "move raw.orders to analytics.stg_orders", status=1).output
