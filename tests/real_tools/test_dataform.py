"""Real Dataform compiles the repair cases before and after, and DuckDB runs what it gives."""

import json
import shutil

import duckdb
import pytest
import sqlglot

from tests.end_to_end.programs import Shell, installed
from tests.real_tools import framework_cases as cases

MODEL = "definitions/m.sqlx"
SPECS = cases.runnable("dataform")
COMMON = {path: SPECS[0]["files"][path] for path in ("workflow_settings.yaml", "definitions/orders.sqlx")}


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """Dataform wants its core installed in the project itself, so one folder serves every compilation."""
    folder, modules = tmp_path_factory.mktemp("dataform"), installed("dataform", "").parent / "node_modules"
    shutil.copytree(modules / "@dataform" / "core", folder / "node_modules" / "@dataform" / "core")

    def compile_project(texts):
        for name in ("definitions", "includes"):
            shutil.rmtree(folder / name, ignore_errors=True)
        cases.write(folder, texts | {"package.json": '{"dependencies": {"@dataform/core": "*"}}'})
        return json.loads(Shell(folder, {}).run(modules / ".bin" / "dataform", "compile", "--json").stdout)

    return compile_project


def results(graph, db):
    """Of each table's first build, and of each incremental one on top of that, and of each assertion."""
    found = {}
    for action in graph["tables"]:
        name = action["target"]["name"]
        for key in (key for key in ("query", "incrementalQuery") if key in action):
            sql = for_duckdb(action[key])
            found[name, key] = cases.result(db, sql)
            db.execute(f"create table if not exists wh.marts.{name} as from ({sql}) order by all limit 1")
    for action in graph.get("assertions", ()):
        found[action["target"]["name"], "failures"] = cases.result(db, for_duckdb(action["query"]))[1]
    return found


def for_duckdb(sql):
    return sqlglot.transpile(sql, read="bigquery", write="duckdb")[0]


def can_share_a_project(spec):
    others = {path: text for path, text in spec["files"].items() if path != MODEL and not path.startswith("includes/")}
    return others == COMMON and spec["dialect"] == "bigquery" and spec.keys().isdisjoint(("rename", "move_to"))


def test_the_cases_of_one_model_give_the_same_rows(compiled):
    before, after = {}, {}
    shared = list(filter(can_share_a_project, SPECS))
    for number, spec in enumerate(shared):
        for project, texts in zip((before, after), cases.sides(spec), strict=True):
            project |= {path.replace("/m.", f"/m{number}."): text for path, text in texts.items()}
    original = compiled(before)

    expected = results(original, cases.warehouse())

    assert len(expected) > len(shared) > 8
    assert results(compiled(after), cases.warehouse({})) == expected
    with pytest.raises(duckdb.BinderException):
        results(original, cases.warehouse({}))


@pytest.mark.parametrize("spec", [s for s in SPECS if s.keys() & {"rename", "move_to"}], ids=lambda spec: spec["name"])
def test_a_move_or_an_odd_name_compiles_and_gives_the_same_rows(compiled, spec):
    before, after = cases.sides(spec)

    assert results(compiled(after), cases.warehouse(spec)) == results(compiled(before), cases.warehouse())
