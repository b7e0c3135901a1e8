"""A notebook that creates a table is its builder."""

import pytest

from cascade_action.config.settings import RepoConfig
from tests.repair.shop import notebook
from tests.support.shop import ORDERS

VIEW = "create temp view recent as\nselect id, user_id, amount from wh.raw.orders"
TABLE = "create or replace table wh.analytics.stg as\nselect id, user_id as buyer, amount from recent"
BOOKS = {
    "book.sql": f"-- Databricks notebook source\n{VIEW}\n\n-- COMMAND ----------\n\n{TABLE}\n",
    "book.ipynb": notebook(["import os", f"%%sql\n{VIEW}", f"%%sql\n{TABLE}"]),
}


def with_notebook(shop, path, text):
    config = RepoConfig(name="analytics", url="https://git.example/acme/analytics.git", datasets=["wh.analytics.*"])
    shop.repos["analytics"] = config, {path: text.encode()}
    stg = shop.dataset("analytics.stg", {ORDERS: ""})
    shop.chart("buyers", stg, "buyer")
    shop.chart("money", stg, "amount")
    return shop


@pytest.mark.parametrize(("path", "line"), [("book.sql", 3), ("book.ipynb", 17)])
def test_a_column_is_followed_through_its_views_and_a_repair_shields_the_readers(shop, path, line):
    found = with_notebook(shop, path, BOOKS[path]).assess()

    assert set(found.assets) == {"stg", "buyers"}
    assert found.assets["stg"].reason == f"selects user_id in {path}:{line}"
    assert found.exposed == set()


@pytest.mark.parametrize("path", BOOKS)
def test_a_drop_that_is_left_to_a_person_exposes_the_readers(shop, path):
    assert with_notebook(shop, path, BOOKS[path]).assess("id:int coupon amount:numeric").exposed == {"stg", "buyers"}


def test_a_table_that_may_come_from_python_is_judged_by_lineage(shop):
    book = notebook(['spark.table("wh.raw.orders").createTempView("recent")', f"%%sql\n{TABLE}"])

    assert "stg" in with_notebook(shop, "book.ipynb", book).assess("id:int coupon amount:numeric").exposed
