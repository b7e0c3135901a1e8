"""A real Airflow renders the cases' templates before and after Cascade's patch, and DuckDB runs what it gives."""

import json
from pathlib import Path

import duckdb
import pytest

from cascade_action.repair import repair
from tests.end_to_end.programs import Shell, installed
from tests.repair import shop

SPECS = {spec["name"]: spec for spec in shop.case_specs() if spec.get("rendered")}
WAREHOUSE = """
attach ':memory:' as wh; use wh; create schema raw; create schema legacy;
create table raw.orders as from (values
    (1, 10, 'paid', 30, timestamp '2026-01-03'), (2, null, 'open', 20, timestamp '2026-01-04'),
    (3, 11, 'paid', 5, timestamp '2026-01-01')) as t (order_id, user_id, status, amount, ordered_at);
create table legacy.orders as select 7 as order_id, 70 as user_id, 9 as amount;
"""
RENAME = "alter table raw.orders rename column user_id to customer_id"
MOVE = "alter table raw.orders rename to purchases"
CHANGES = {name: MOVE if "move_to" in spec else RENAME for name, spec in SPECS.items()}


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    """The statements of each case, by its name and side. Airflow is slow to start, so it does so once."""
    python, root, dags = installed("airflow", "python"), tmp_path_factory.mktemp("airflow"), {}
    for number, (name, spec) in enumerate(SPECS.items()):
        case = shop.Case(spec)
        original = {path: shop.expanded(text) for path, text in spec["files"].items()}
        patched = original | shop.texts(repair(case.project, case.changes, case.strategy))
        for side, files in (("before", original), ("after", patched)):
            paths = {root / f"{number}_{side}" / path: text for path, text in files.items()}
            dags[name, side] = [str(path) for path in paths if path.suffix == ".py"]
            for path, text in paths.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
    script, paths = Path(__file__).with_name("airflow_render.py"), [path for each in dags.values() for path in each]
    found = json.loads(Shell(root, {}).run(python, script, *paths).stdout.splitlines()[-1])
    return {key: [sql for path in paths for sql in found[path]] for key, paths in dags.items()}


def results(statements, change=""):
    with duckdb.connect() as database:
        database.execute(WAREHOUSE + change)
        cursors = map(database.execute, statements)
        return [([column[0] for column in each.description], sorted(map(repr, each.fetchall()))) for each in cursors]


@pytest.mark.parametrize("name", SPECS)
def test_the_patched_tasks_give_the_same_columns_and_rows(rendered, name):
    before = results(rendered[name, "before"])

    assert before[-1][1]
    assert results(rendered[name, "after"], CHANGES[name]) == before


@pytest.mark.parametrize("name", SPECS)
def test_without_the_patch_they_do_not(rendered, name):
    try:
        after = results(rendered[name, "before"], CHANGES[name])
    except (duckdb.BinderException, duckdb.CatalogException):
        after = None

    assert after != results(rendered[name, "before"])
