"""The witnesses of `tests/benchmarks/trials` pass a right patch and fail wrong ones, with dbt's own compiler."""

import os
import sys
from pathlib import Path

import pytest

from tests.benchmarks.trials import compiler
from tests.benchmarks.trials.__main__ import main
from tests.benchmarks.trials.judge import Judge
from tests.benchmarks.trials.manifest import Manifest
from tests.benchmarks.trials.project import Project
from tests.benchmarks.trials.terms import Fault
from tests.end_to_end.programs import Shell, installed

SOURCES, ORDERS, JOINED = "models/sources.yml", "models/orders.sql", "models/joined.sql"
STAR, USERS, MACRO = "models/star.sql", "models/users.sql", "macros/buyers.sql"
FILES = {
    "dbt_project.yml": """
name: shop
profile: shop
models: {+meta: {made: "{{ env_var('PATH') }} {{ run_started_at.strftime('%Y') }}"}}
""",
    "dbt_packages/tools/dbt_project.yml": "name: tools",
    "dbt_packages/tools/macros/one.sql": "{% macro default__one() %}1{% endmacro %}",
    "profiles.yml": """
shop:
  target: dev
  outputs:
    dev: {type: postgres, host: 127.0.0.1, port: 0, user: nobody, password: none, dbname: wh, schema: marts}
""",
    SOURCES: """
sources:
  - name: raw
    tables:
      - {name: orders, description: Orders, columns: [{name: user_id, data_tests: [not_null]}]}
      - {name: users, columns: [{name: user_id}]}
""",
    ORDERS: """{{ config(materialized='incremental') }}
select user_id, {{ adapter.dispatch('one', 'tools')() }} as one from {{ source('raw', 'orders') }}
{% if is_incremental() %}where user_id > 0{% endif %}""",
    JOINED: """with o as (select * from {{ source('raw', 'orders') }})
select o.id from o join {{ source('raw', 'users') }} u on o.user_id = u.user_id""",
    STAR: "select * from {{ source('raw', 'orders') }}",
    USERS: "select user_id from {{ source('raw', 'users') }}",
    "models/buyers.sql": "{{ buyers() }}",
    MACRO: "{% macro buyers() %}select count(user_id) as n from raw.orders{% endmacro %}",
}


def edit(path, *replacements, start=FILES):
    text = start[path]
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return {path: text}


RIGHT = (
    edit(SOURCES, ("user_id, data_tests", "user_id_v2, data_tests"))
    | edit(ORDERS, ("select user_id", "select user_id_v2 as user_id"), ("where user_id", "where user_id_v2"))
    | edit(JOINED, ("o.user_id", "o.user_id_v2"))
    | edit(MACRO, ("user_id", "user_id_v2"))
)


def spoiled(path, old, new):
    return edit(path, (old, new), start=FILES | RIGHT)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    for path, text in FILES.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    Shell(folder, {}).run(installed("dbt", "dbt"), "parse")
    path = folder / "target/manifest.json"
    manifest = Manifest(path, folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DBT_PROFILES_DIR", str(folder))
        with compiler.started(installed("dbt", "python"), folder, path, manifest, folder / "logs/process.log") as dbt:
            yield Project(folder, "postgres", manifest, dbt)


def faults(project, edited, reported=(STAR,)):
    rename = project.rename(project.manifest.tables()[0], "user_id")
    return {(each.fault, each.path) for each in Judge(project, rename, edited, set(reported)).findings()}


def test_a_right_patch_passes(project):
    wrapped = edit(
        JOINED,
        ("from {{ source('raw', 'orders') }}", "from (select *, user_id_v2 as user_id from wh.raw.orders) orders"),
    )
    assert faults(project, RIGHT) == faults(project, RIGHT | wrapped) == set()


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        pytest.param(USERS, "user_id", "user_id_v2 as user_id", id="no reader"),
        pytest.param(JOINED, "u.user_id", "u.user_id_v2", id="another table's column"),
        pytest.param(ORDERS, " as user_id", "", id="a lost output"),
        pytest.param(ORDERS, "where user_id_v2", "where user_id", id="a branch that is left"),
        pytest.param(ORDERS, "{% endif %}", "", id="broken Jinja"),
        pytest.param(ORDERS, "as one", "as one (", id="broken SQL"),
        pytest.param(SOURCES, "{name: user_id}", "{name: user_id_v2}", id="another table's entry"),
        pytest.param(SOURCES, "[not_null]", "[]", id="a lost test"),
    ],
)
def test_a_wrong_patch_fails(project, path, old, new):
    assert faults(project, RIGHT | spoiled(path, old, new)) == {(Fault.WRONG, path)}


@pytest.mark.parametrize(
    ("left", "named"), [(ORDERS, ORDERS), (JOINED, JOINED), (SOURCES, SOURCES), (MACRO, "models/buyers.sql")]
)
def test_a_reader_that_is_neither_edited_nor_reported_is_missed(project, left, named):
    edited = {path: text for path, text in RIGHT.items() if path != left}
    assert faults(project, edited) == {(Fault.MISSED, named)}
    assert faults(project, edited, [STAR, left]) == set()


def test_a_star_that_passes_the_new_name_on_is_missed(project):
    assert faults(project, RIGHT, []) == {(Fault.MISSED, STAR)}


def test_what_no_witness_can_judge_is_listed(project):
    edited = RIGHT | spoiled(ORDERS, " as one", " + 1 as one") | {"load.py": ""}
    assert faults(project, edited) == {(Fault.UNJUDGED, ORDERS), (Fault.UNJUDGED, "load.py")}


def test_trials_of_cascade_keep_their_diffs_and_give_totals(project, tmp_path, capsys):
    arguments = [project.folder, project.folder / "target/manifest.json", "--dialect", "postgres", "--out", tmp_path]
    arguments += ["--dbt-python", installed("dbt", "python"), "--command", Path(sys.executable).with_name("cascade")]
    assert main([*map(os.fspath, arguments), "--trials", "1"]) == 0
    assert "0 wrong, 0 silent miss, 0 crashed, 0 to read" in capsys.readouterr().out
    assert ["_v2" in path.read_text() for path in tmp_path.glob("*.diff")] == [True]
