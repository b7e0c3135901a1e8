"""`cascade fix`, on real folders."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from cascade_action.cli import main
from tests.repair import shop
from tests.support.needs import program

RENAME = ("--table", "wh.raw.orders", "--rename", "user_id=customer_id")


@pytest.fixture
def folder(tmp_path):
    files = {"models/a.sql": "select user_id\r\nfrom @orders", "models/b.sql": "select sum(amount) as n from @orders\n"}
    for path, data in shop.project(files).files.items():
        (tmp_path / "project" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "project" / path).write_bytes(data)
    return tmp_path / "project"


@pytest.fixture
def catalog(tmp_path):
    def aspect(name, text):
        fields = [{"fieldPath": column.name, "nativeDataType": column.type} for column in shop.columns(text)]
        urn = f"urn:li:dataset:(urn:li:dataPlatform:postgres,{name},PROD)"
        return {
            "entityType": "dataset",
            "entityUrn": urn,
            "changeType": "UPSERT",
            "aspectName": "schemaMetadata",
            "aspect": {"json": {"fields": fields}},
        }

    path = tmp_path / "catalog.json"
    path.write_text(json.dumps([aspect(name, text) for name, text in shop.TABLES.items()]))
    return path


def fix(*arguments):
    return CliRunner().invoke(main, ["fix", *map(str, arguments)], catch_exceptions=False)


def test_a_warehouse_that_is_not_known_gets_a_report_and_no_edit(folder, catalog):
    catalog.write_text(catalog.read_text().replace("postgres", "teradata"))

    result = fix(folder, *RENAME, "--catalog", catalog, "--json")

    printed = json.loads(result.stdout)
    assert (result.exit_code, printed["diff"]) == (3, "")
    assert [each["path"] for each in printed["manual"]] == ["models/a.sql"]
    assert "`--dialect`" in printed["manual"][0]["reason"]


def test_without_write_it_prints_a_diff_that_git_applies(folder):
    result = fix(folder, *RENAME)

    assert result.exit_code == 0
    assert b"customer_id" not in (folder / "models/a.sql").read_bytes()
    subprocess.run([program("git"), "apply"], input=result.stdout_bytes, cwd=folder, check=True)
    assert (folder / "models/a.sql").read_bytes().startswith(b"select customer_id as user_id\r\nfrom")


def test_write_reports_its_proofs_and_a_second_run_changes_nothing(folder, catalog):
    first, second = (json.loads(fix(folder, *RENAME, "--catalog", catalog, "--write", "--json").stdout) for _ in "12")

    assert (first["changed"], first["manual"]) == (["models/a.sql"], [])
    assert first["proofs"][0]["executed"]["outcome"] == "passed"
    assert (second["changed"], second["manual"]) == ([], [])


def test_a_leftover_exits_with_3(folder):
    result = fix(folder, "--table", "wh.raw.orders", "--drop", "amount", "--json")

    assert result.exit_code == 3
    assert [(each["path"], each["line"]) for each in json.loads(result.stdout)["manual"]] == [("models/b.sql", 1)]


@pytest.mark.parametrize(("new_type", "status"), [("bigint", 0), ("text", 3)])
def test_the_catalog_tells_a_widening(folder, catalog, new_type, status):
    result = fix(folder, "--table", "raw.orders", "--retype", f"amount={new_type}", "--catalog", catalog)

    assert result.exit_code == status
    assert "did you mean" not in result.stderr


def test_a_mistyped_type_gets_the_nearest_names(folder, catalog):
    result = fix(folder, "--table", "raw.orders", "--retype", "amount=bigitn", "--catalog", catalog)

    assert "does not know the type given for amount; did you mean bigint?" in result.stderr
    assert result.exit_code == 3


def test_links_do_not_lead_out_of_the_folder(folder, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "c.sql").write_text("select user_id from wh.raw.orders")
    (folder / "models/c.sql").symlink_to(outside / "c.sql")
    (folder / "models/more").symlink_to(outside)

    assert json.loads(fix(folder, *RENAME, "--write", "--json").stdout)["changed"] == ["models/a.sql"]
    assert (outside / "c.sql").read_text() == "select user_id from wh.raw.orders"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--table", "wh.raw.orders"], 2, "say what changed"),
        (["--table", "wh..orders", "--drop", "a"], 2, "give a name"),
        (["--table", "wh.raw.orders", "--rename", "user_id"], 2, "OLD=NEW"),
        (["--table", "wh.raw.orders", "--rename", "a=a"], 2, "to itself"),
        (["--table", "wh.raw.orders", "--rename", "a=c", "--rename", "b=c"], 2, "new name of two"),
        (["--table", "wh.raw.orders", "--rename", "a=b", "--drop", "a"], 2, "twice"),
        (["--table", "wh.raw.nowhere", "--rename", "a=b", "--rename", "A=c"], 2, "twice"),
        (["--table", "wh.raw.orders", "--rename", "usr_id=buyer"], 1, "has neither"),
        (["--table", "orders", "--drop", "a"], 1, "name one of them"),
    ],
)
def test_a_mistake_is_explained(folder, catalog, arguments, status, words):
    result = fix(folder, *arguments, "--catalog", catalog)

    assert result.exit_code == status
    assert words in result.stderr


def test_it_loads_neither_the_datahub_sdk_nor_a_format_that_it_does_not_need(folder, catalog):
    code = "import sys; from cascade_action.cli import main; main(standalone_mode=False); print(*sys.modules)"

    done = subprocess.run(
        [sys.executable, "-c", code, "fix", folder, *RENAME, "--catalog", catalog],
        capture_output=True,
        text=True,
        check=True,
    )

    assert "sqlglot" in done.stdout.split()
    assert {"cascade_action.repair.python", "cascade_action.repair.lookml"}.isdisjoint(done.stdout.split())
    assert "datahub" not in done.stdout.split()


def test_a_rename_of_letter_case_alone_is_taken_whichever_side_the_catalog_shows(folder, catalog):
    assert fix(folder, "--table", "wh.raw.orders", "--rename", "USER_ID=user_id", "--catalog", catalog).exit_code == 0


def test_a_dropped_column_is_derived_from_the_others(folder, catalog):
    for options in ([], ["--catalog", catalog]):
        result = fix(folder, "--table", "wh.raw.orders", "--derive", "amount=order_id * 2", "--json", *options)

        printed = json.loads(result.stdout)
        assert "+select sum(order_id * 2) as n" in printed["diff"]
        assert [proof["executed"]["outcome"] for proof in printed["proofs"]] == ["passed"]


@pytest.mark.parametrize(
    ("expression", "reason"), [("cents", "not a column"), ("amount + 1", "not a column"), ("(select 1)", "subquery")]
)
def test_an_expression_is_refused_with_the_reason(folder, catalog, expression, reason):
    result = fix(folder, "--table", "wh.raw.orders", "--derive", f"amount={expression}", "--catalog", catalog)

    assert result.exit_code == 1
    assert reason in result.stderr
