"""Cube's own compiler makes SQL for every member of each repair case, before and after, and DuckDB runs it."""

import json
from pathlib import Path

import pytest
import yaml

from tests.end_to_end.programs import Shell, installed
from tests.real_tools import framework_cases as cases

DRIVER = Path(__file__).parent / "drivers" / "cube_queries.js"
SPECS = [spec for spec in cases.runnable("cube") if "users.js" not in spec["files"]]
_REQUIRED = {"dimensions": {"type": "string"}, "measures": {"type": "count"}, "joins": {"relationship": "many_to_one"}}


def completed(text):
    """With the settings that Cube requires, which the cases leave out."""
    cubes = json.loads(json.dumps(yaml.safe_load(text)["cubes"]))
    for cube in cubes:
        cube.pop("pre_aggregations", None)
        cube.setdefault("dimensions", []).append({"name": "key", "sql": "1", "primary_key": True})
        cube.setdefault("measures", []).append({"name": "rows"})
        cube |= {kind: [given | each for each in cube.get(kind, ())] for kind, given in _REQUIRED.items()}
    return yaml.safe_dump({"cubes": cubes})


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cube")
    projects = [{path: completed(text) for path, text in side.items()} for spec in SPECS for side in cases.sides(spec)]
    cases.write(folder, {"projects.json": json.dumps(projects)})
    variables = dict.fromkeys(
        ("CUBEJS_TESSERACT_SQL_PLANNER", "CUBEJS_TRANSPILATION_NATIVE", "CUBEJS_TELEMETRY"), "false"
    )
    variables |= {"NODE_PATH": str(installed("cube", "").parent / "node_modules")}
    variables |= {"CUBEJS_TRANSPILATION_WORKER_THREADS_COUNT": "1"}
    found = json.loads(Shell(folder, variables).run("node", DRIVER, "projects.json").stdout.splitlines()[-1])
    return {spec["name"]: pair for spec, pair in zip(SPECS, zip(found[::2], found[1::2], strict=True), strict=True)}


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec["name"])
def test_every_member_gives_the_same_rows(compiled, spec):
    before, after = compiled[spec["name"]]
    old, new = cases.warehouse(), cases.warehouse(spec)

    assert "error" not in before | after
    assert before
    assert {key: cases.result(new, sql) for key, sql in after.items()} == {
        key: cases.result(old, sql) for key, sql in before.items()
    }
