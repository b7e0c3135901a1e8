"""Paths with `../` in dbt_project.yml: in `fix`, the daemon and `check`."""

import json

import pytest
from click.testing import CliRunner

from cascade_action.analysis import RepoSnapshot
from cascade_action.cli import main
from cascade_action.config.settings import Config, RepoConfig
from tests.repair import shop
from tests.support.company import RENAMED
from tests.support.remotes import write_files

PROJECT = "{name: sub, model-paths: [models, ../shared], macro-paths: [../macros]}"
FILES = {
    "sub/dbt_project.yml": PROJECT,
    "sub/packages.yml": "packages: [{local: ../core}]",
    "sub/models/own.sql": shop.expanded("select user_id from @orders"),
    "sub/models/known.sql": shop.expanded("select order_id from @orders where {{ known() }}"),
    "shared/sources.yml": shop.PROJECT["models/sources.yml"],
    "shared/common.sql": shop.expanded("-- For all projects.\nselect user_id from @orders"),
    "macros/known.sql": "{% macro known() %}user_id > 0{% endmacro %}",
    "core/dbt_project.yml": "name: core",
    "core/models/packaged.sql": "select user_id from wh.raw.orders",
}
INSIDE = ["models/known.sql", "models/own.sql"]
OUTSIDE = ["../core/models/packaged.sql", "../macros/known.sql", "../shared/common.sql"]


def fix(folder):
    arguments = ["fix", str(folder), "--table", "wh.raw.orders", "--rename", "user_id=customer_id", "--write", "--json"]
    report = json.loads(CliRunner().invoke(main, arguments, catch_exceptions=False).stdout)
    return report["changed"], {each["path"]: each for each in report["manual"]}


def patch_of(files, **settings):
    repo = RepoConfig(name="sub", url=".", project_dir="sub", dialect="duckdb", **settings)
    encoded = {path: text.encode() for path, text in files.items()}
    return RepoSnapshot(repo, "", encoded, Config(), shop.lookup()).repair([shop.table_change({})])


def test_fix_reads_outside_its_folder_and_reports_what_it_may_not_write(tmp_path):
    write_files(tmp_path, FILES)

    changed, manual = fix(tmp_path / "sub")

    assert (changed, sorted(manual)) == (["models/own.sql"], OUTSIDE)
    assert manual["../shared/common.sql"]["line"] == 2
    assert "customer_id as user_id" in manual["../shared/common.sql"]["reason"]
    assert all((tmp_path / "sub" / path).read_text() == FILES[path.removeprefix("../")] for path in OUTSIDE)
    assert fix(tmp_path) == ([path.removeprefix("../") for path in OUTSIDE], {})


@pytest.mark.parametrize("way_out", ["past the checkout", "through a link"])
def test_fix_follows_no_path_out_of_the_checkout(tmp_path, way_out):
    path = "../elsewhere" if way_out == "past the checkout" else "link"
    files = {"repo/.git/HEAD": "", "elsewhere/a.sql": "select user_id from wh.raw.orders"}
    write_files(tmp_path, files | {"repo/sub/dbt_project.yml": f"model-paths: [../{path}]"})
    (tmp_path / "repo/link").symlink_to(tmp_path / "elsewhere")

    assert fix(tmp_path / "repo/sub") == ([], {})


def test_fix_searches_hidden_folders_but_not_those_of_tools(tmp_path):
    paths = (".github/workflows/export.yml", ".git/hooks/export.py", ".env3/bin/export.py", "py/bin/export.py")
    readers = dict.fromkeys(paths, "run: psql -c 'select user_id from wh.raw.orders'")
    write_files(tmp_path, readers | {".env3/pyvenv.cfg": "", "py/conda-meta/history": ""})

    assert list(fix(tmp_path)[1]) == [".github/workflows/export.yml"]


def test_fix_knows_migrations_by_the_name_of_its_own_folder(tmp_path):
    view = "create view v as select user_id from wh.raw.orders"
    write_files(tmp_path, {"migrations/0001_view.sql": view})

    changed, manual = fix(tmp_path / "migrations")

    assert (changed, list(manual)) == ([], ["../migrations/0001_view.sql"])


def test_only_named_paths_are_edited_and_excluded_ones_never():
    patch = patch_of(FILES | {"adhoc/a.sql": "select user_id from wh.raw.orders"}, exclude=["core/models/**"])

    assert [edit.path for edit in patch.edits] == [*OUTSIDE[1:], "models/own.sql"]
    assert [each.path for each in patch.leftovers] == ["../adhoc/a.sql"]


def test_code_that_a_project_outside_uses_too_is_not_edited():
    patch = patch_of(FILES | {"other/dbt_project.yml": PROJECT, "other/packages.yml": FILES["sub/packages.yml"]})

    assert [edit.path for edit in patch.edits] == INSIDE
    refused = [
        each.path for each in patch.leftovers if "the project of ../other/dbt_project.yml uses it too" in each.reason
    ]
    assert refused == ["../core/models/packaged.sql", "../shared/common.sql"]


def test_the_daemon_commits_and_builds_edits_outside_project_dir(company):
    repo = company.repos["analytics"] = company.github.create_repo("acme/data", FILES)
    build = "grep -q customer_id ../shared/common.sql"
    company.settings["repos"] = [{"name": "analytics", "project_dir": "sub", "verify_command": build, **repo.config()}]

    company.change(RENAMED)
    company.settle()

    assert "customer_id as user_id" in company.proposed("analytics", "shared/common.sql")
    assert company.incident().progress[0].findings.built.outcome == "passed"


def test_a_path_may_take_a_long_way_round():
    files = {
        "a/sub/dbt_project.yml": "model-paths: [../../a/shared]",
        "a/shared/m.sql": FILES["core/models/packaged.sql"],
    }
    repo = RepoConfig(name="sub", url=".", project_dir="a/sub", dialect="duckdb")
    encoded = {path: text.encode() for path, text in files.items()}

    patch = RepoSnapshot(repo, "", encoded, Config(), shop.lookup()).repair([shop.table_change({})])

    assert ([edit.path for edit in patch.edits], patch.leftovers) == (["../../a/shared/m.sql"], ())
