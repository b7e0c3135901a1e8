"""Contracts and quality checks are reported as what they are, and never edited: not even within a dbt project."""

from pathlib import Path

import pytest
import yaml

from cascade_action.model.change import Strategy
from cascade_action.repair import repair
from cascade_action.repair.text_search import FOUND, TextSearch
from cascade_action.repair.witness import Witness
from tests.repair import shop

CASES = yaml.safe_load(Path(__file__).with_name("data_checks.yml").read_text())


def reported(files, change):
    codebase, changes = shop.project(files), [shop.table_change(change)]
    patch = repair(codebase, changes, Strategy.PROPAGATE)
    assert files.keys().isdisjoint({*codebase.owners, *(edit.path for edit in patch.edits)})
    found = Witness(TextSearch(codebase.files, codebase.owners), "", codebase, changes, patch).leftovers()
    return [each for each in found[changes[0]] if each.path == next(iter(files))]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
@pytest.mark.parametrize("change", [{}, {"drop": ["user_id"]}], ids=["rename", "drop"])
def test_a_changed_column(case, change):
    found = reported(case["files"], change)

    assert [each.line for each in found] == ([case["line"]] if "line" in case else [])
    assert all(f"this is {case['kind']} that names it" in each.reason for each in found)


@pytest.mark.parametrize("case", [case for case in CASES if "line" in case], ids=lambda case: case["name"])
@pytest.mark.parametrize("change", [{"drop_table": True}, {"move_to": "wh.raw.purchases"}], ids=["drop", "move"])
def test_a_table_that_is_gone(case, change):
    assert [case["kind"] in each.reason for each in reported(case["files"], change)] == [True]


@pytest.mark.parametrize(
    "text",
    [
        "dataset: raw\ntable: orders\ncolumns: [user_id]\n",
        "cubes:\n  - table: wh.raw.orders\n    dimensions: [user_id]\n",
    ],
    ids=["like a Soda contract", "like Cube"],
)
def test_another_tools_file_is_searched_as_text(text):
    assert [(each.line, FOUND in each.reason) for each in reported({"export.yml": text}, {})] == [(3, True)]
