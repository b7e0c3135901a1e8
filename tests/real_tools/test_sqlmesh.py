"""Real SQLMesh runs the unit tests of each repair case, plans it and builds it on DuckDB, before and after."""

import json
from pathlib import Path

import pytest

from tests.end_to_end.programs import Shell, installed
from tests.real_tools import framework_cases as cases

DRIVER = Path(__file__).parent / "drivers" / "sqlmesh_plans.py"
# These have no model that reads the table, or one that SQLMesh cannot build from nothing.
PASSED_OVER = ("a swap is noted", "audits that read the table", "a model reads its own last build", "propagate stops")
SPECS = [
    spec
    for spec in cases.runnable("sqlmesh")
    if "dialect" not in spec and not any(name in spec["name"] for name in PASSED_OVER)
]


def outcomes(folders):
    shell = Shell(folders[0], {"SQLMESH__DISABLE_ANONYMIZED_ANALYTICS": "true", "MAX_FORK_WORKERS": "1"})
    return json.loads(shell.run(installed("sqlmesh", "python"), DRIVER, *folders).stdout.splitlines()[-1])


def project(folder, texts, changed_by=None):
    cases.write(folder / "project", texts)
    cases.warehouse(changed_by, folder / "wh.duckdb").close()
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """In one process, as SQLMesh is slow to start."""
    folders = []
    for spec in SPECS:
        before, after = cases.sides(spec)
        folders += [project(tmp_path_factory.mktemp("mesh"), *each) for each in ((before, None), (after, spec))]
    found = outcomes(folders)
    return {spec["name"]: pair for spec, pair in zip(SPECS, zip(found[::2], found[1::2], strict=True), strict=True)}


@pytest.mark.parametrize("name", [spec["name"] for spec in SPECS])
def test_the_patched_project_builds_the_same_rows(built, name):
    before, after = built[name]

    assert before.get("rows"), before
    assert after.get("rows") == before["rows"], after


def test_the_plan_fails_unrepaired_and_backfills_unless_it_is_forward_only(tmp_path):
    below = "MODEL (name marts.below, kind FULL);\nselect count(user_id) as n from marts.buyers"
    before, after = (each | {"models/below.sql": below} for each in cases.sides(SPECS[0]))
    folders = [project(tmp_path / "unrepaired", before, SPECS[0])]
    for name, marks in (("patched", {}), ("forward", {"forward_only": ""})):
        folders.append(project(tmp_path / name, after))
        cases.write(tmp_path / name / "before", before)
        cases.write(tmp_path / name, marks | {"alter.sql": "alter table raw.orders rename user_id to customer_id"})

    unrepaired, patched, forward = outcomes(folders)

    assert "error" in unrepaired
    assert {"wh.marts.buyers", "wh.marts.below"} <= set(patched["backfilled"])
    assert "wh.marts.buyers" not in forward["backfilled"]
    assert forward["rows"] == patched["rows"]
