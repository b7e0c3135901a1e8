"""A Cube repository beside the company's dbt ones, with the datasets that DataHub's `cube` source gives."""

import pytest

from cascade_action.model.urns import DatasetKey, field_urn
from cascade_action.repair.cube.datasets import only_cube_in
from tests.reconcile.test_lookml import add_looker_dataset as add_dataset
from tests.support.company import DROPPED, ORDERS, RENAMED

CUBE, VIEW = (DatasetKey("cube", name, "PROD").urn for name in ("eu.sales", "eu.overview"))
BUYERS, TOTALS = (f"urn:li:chart:(cube,{name})" for name in ("buyers", "totals"))

FILE = "model/cubes/sales.yml"
SALES = """cubes:
  - name: sales
    sql_table: wh.raw.orders
    dimensions:
      - {name: user_id, sql: user_id}
      - {name: coupon, sql: coupon}
    measures:
      - {name: buyers, sql: "{user_id} || {CUBE.coupon}", type: count_distinct}
      - {name: amount, sql: amount, type: sum}
"""


@pytest.fixture
def cube(company):
    repo = company.repos["cube"] = company.github.create_repo("acme/cube", {FILE: SALES})
    company.settings["repos"].append({"name": "cube", **repo.config()})
    members = {"user_id": "user_id", "coupon": "coupon", "buyers": "", "amount": "amount"}
    add_dataset(company, CUBE, ORDERS, members, type="cube", file_name="cubes/sales.yml")
    add_dataset(company, VIEW, CUBE, {name: name for name in members}, type="view")
    for chart, shown in ((BUYERS, "buyers"), (TOTALS, "amount")):
        company.datahub.put(chart, "chartInfo", {"title": shown, "inputs": [{"string": VIEW}]})
        company.datahub.put(chart, "inputFields", {"fields": [{"schemaFieldUrn": field_urn(VIEW, shown)}]})
    return company


def affected_and_exposed(company):
    incident = company.incident()
    groups = [asset.urn for asset in incident.impact.assets], incident.risk.exposed
    return [{urn for urn in each if "cube" in urn} for each in groups]


def test_a_repaired_cube_shields_its_views_and_charts(cube):
    cube.change(RENAMED)
    cube.settle()

    assert cube.proposed("cube", FILE) == SALES.replace("sql: user_id", "sql: customer_id")
    assert affected_and_exposed(cube) == [{CUBE, VIEW, BUYERS}, set()]

    cube.merge()
    cube.sync()
    assert (cube.states(), affected_and_exposed(cube)[1]) == (["resolved"], set())


def test_a_cube_that_is_left_to_a_person_exposes_what_shows_its_broken_members(cube):
    cube.change(DROPPED)
    cube.settle()

    assert affected_and_exposed(cube) == [{CUBE, VIEW, BUYERS}] * 2


def test_a_namesake_from_another_file_is_not_shielded(cube):
    add_dataset(cube, CUBE, ORDERS, {"user_id": "user_id"}, type="cube", file_name="cubes/us_sales.yml")
    cube.change(RENAMED)
    cube.settle()

    assert CUBE in affected_and_exposed(cube)[1]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (SALES.replace("\n", "\r\n"), "sales"),
        ("cubes:\n# first\n- sql: select 1\n\n  name: 'a'\n  joins:\n  - name: b\nviews:\n- name: c\n", "a"),
        (SALES + "\n  - name: more\n    sql_table: t\n", ""),
        ("cubes:\n  - name: heir\n    extends: sales\n    measures:\n      - name: n\n        sql: x\n", ""),
        ("cubes:\n  - name: sales_{{ env_var('X') }}\n    sql_table: t\n", ""),
    ],
)
def test_only_a_file_with_one_cube_and_its_source_stands_for_a_dataset(text, name):
    assert only_cube_in(text) == name
