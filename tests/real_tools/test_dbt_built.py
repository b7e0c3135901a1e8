"""`tests/benchmarks/built` passes Cascade's patch, and fails a wrong patch and a missing one, with real dbt."""

import json
import sys
from pathlib import Path

import duckdb
import pytest

from tests.benchmarks.built.__main__ import trial
from tests.benchmarks.built.project import BuiltProject
from tests.end_to_end.programs import installed

MODEL, SQL = "models/logs/buyers.sql", "select user_id, random() as luck from {{ source('raw', 'orders') }}\n"
FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\nmodels: {+materialized: table}\n",
    "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: wh.duckdb, settings: {threads: 1}}}}\n",
    "models/sources.yml": "sources: [{name: raw, tables: [{name: orders}]}]\n",
    MODEL: SQL,
}
OTHER_ROWS = f"--- a/{MODEL}\n+++ b/{MODEL}\n@@ -1 +1 @@\n-{SQL}+{SQL.replace('user_id', 'id as user_id')}"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    source = tmp_path_factory.mktemp("shop")
    (source / MODEL).parent.mkdir(parents=True)
    for path, text in FILES.items():
        (source / path).write_text(text)
    with duckdb.connect(source / "wh.duckdb") as database:
        database.execute("create schema raw; create table raw.orders as select 1 as id, 2 as user_id, null as note")
    return BuiltProject(source, "wh.duckdb", [installed("dbt", "dbt"), "run"], tmp_path_factory.mktemp("scratch"))


def answering(changed, diff):
    """A command that prints this patch in place of Cascade's."""
    return [sys.executable, "-c", f"print({json.dumps({'changed': changed, 'diff': diff, 'manual': []})!r})"]


def test_empty_columns_are_not_sampled_and_unstable_ones_not_compared(project):
    assert project.filled_columns() == [("wh.raw.orders", "id"), ("wh.raw.orders", "user_id")]
    assert project.unstable == [("wh.main.buyers", "luck")]


@pytest.mark.parametrize(
    ("command", "verdict", "builds"),
    [
        ([Path(sys.executable).with_name("cascade")], "right", True),
        (answering([MODEL], OTHER_ROWS), "wrong", True),
        (answering([], ""), "silent miss", False),
    ],
    ids=["Cascade", "other rows", "no patch"],
)
def test_a_patch_is_judged_by_what_dbt_builds(project, command, verdict, builds):
    found, report = trial(project, command, "wh.raw.orders", "user_id")

    assert (found, not report["dbt"]) == (verdict, builds)
