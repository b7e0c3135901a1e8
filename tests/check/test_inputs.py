"""The ways to name a change, and what comes out."""

import json

import pytest

from cascade_action.check import evidence as evidence_files
from cascade_action.check.csv_tables import load_csv, read_csv, read_sample
from cascade_action.check.measure import describe
from cascade_action.errors import CascadeError
from cascade_action.sql.execution.sandbox import sandbox
from tests.support.remotes import git, write_files

LOST_DIVISION = {"models/discounts.sql": ("{{ share('percent') }}", "percent")}


def test_the_terminal_shows_the_measurements_side_by_side(shop):
    result = shop.run("check", *shop.change(LOST_DIVISION))
    assert result.output.startswith("FAIL")
    assert ["discounts", "rate", "sum", "0.35", "35", "9,900%", "5%"] in map(str.split, result.output.splitlines())


def test_evidence_is_saved_with_both_commits_and_read_back(shop):
    arguments = shop.change(LOST_DIVISION)
    printed = shop.json(*arguments, "--evidence", shop.folder / "out/evidence.json")
    assert (printed["version"], printed["base"], printed["head"]) == (1, arguments[3], arguments[5])
    assert json.loads((shop.folder / "out/evidence.json").read_text()) == printed
    write_files(shop.folder / "state/checks", {"damaged.json": "{", "newer.json": '{"version": 2}'})
    [saved] = evidence_files.read_all(shop.folder / "state")
    assert json.loads(json.dumps(evidence_files.to_json(saved))) == printed


def test_what_the_base_gained_since_is_not_part_of_the_change(shop):
    checkout = shop.folder / "analytics"
    start = shop.commit(shop.files)
    shop.commit(shop.edited(LOST_DIVISION))
    git(checkout, "checkout", "-q", "-b", "docs", start)
    shop.commit({"README.md": "Hello"})
    evidence = shop.json("--repo", checkout)
    assert (evidence["verdict"], evidence["base"]) == ("pass", start)


def test_a_diff(shop):
    checkout = shop.folder / "analytics"
    shop.commit(shop.files)
    write_files(checkout, shop.edited(LOST_DIVISION))
    write_files(shop.folder, {"change.patch": git(checkout, "diff")})
    evidence = shop.json("--repo", checkout, "--diff", shop.folder / "change.patch")
    assert evidence["verdict"] == "fail"
    assert evidence["head"].startswith("sha256:")


def manifest(schema, total):
    models = {
        "stg_orders": "select order_id, user_id, status, amount, '{{' as odd from wh.raw.orders",
        "spend": f'select user_id, {total} from "wh"."{schema}"."stg_orders" group by 1',
    }
    nodes = {
        f"model.analytics.{name}": {
            "resource_type": "model",
            "name": name,
            "alias": name,
            "package_name": "analytics",
            "original_file_path": f"models/{name}.sql",
            "relation_name": f'"wh"."{schema}"."{name}"',
            "compiled_code": sql if total else None,
        }
        for name, sql in models.items()
    }
    return json.dumps({"metadata": {"project_name": "analytics", "adapter_type": "postgres"}, "nodes": nodes})


def with_manifests(shop, head):
    write_files(shop.folder, {"base.json": manifest("analytics", "sum(amount) as total"), "head.json": head})
    return "--name", "analytics", "--manifests", shop.folder / "base.json", shop.folder / "head.json"


@pytest.mark.parametrize(
    ("total", "verdict", "runs"),
    [("sum(amount) as total", "pass", 0), ("sum(amount + 0) as total", "pass", 1), ("max(amount) as total", "fail", 1)],
)
def test_two_manifests_compiled_for_different_targets(shop, total, verdict, runs):
    evidence = shop.json(*with_manifests(shop, manifest("ci_42", total)))
    assert (evidence["verdict"], len(evidence["runs"])) == (verdict, runs)


@pytest.mark.parametrize(
    ("head", "error"), [(manifest("ci", ""), "dbt compile"), ("[1]", "not a dbt manifest")], ids=str.__len__
)
def test_a_manifest_that_will_not_do(shop, head, error):
    result = shop.run("check", *with_manifests(shop, head))
    assert result.exit_code == 1
    assert error in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "error"),
    [
        (["--stack"], 2, "--stack needs --pr"),
        (["--head", "HEAD", "--diff", __file__], 2, "only one of"),
        (["--head", "nowhere"], 1, "no commit or branch 'nowhere'"),
        (["--name", "sales"], 1, "one of analytics, finance"),
        (["--pr", "3"], 1, "has no numbered ones"),
    ],
)
def test_wrong_usage(shop, arguments, status, error):
    shop.commit(shop.files)
    result = shop.run("check", "--repo", shop.folder / "analytics", *arguments)
    assert result.exit_code == status
    assert error in result.stderr


def test_a_checkout_is_known_by_its_remote_in_any_spelling(shop):
    shop.analytics["url"] = "https://git.example.invalid/Acme/Analytics"
    arguments = shop.change({"README.md": "Hello"})
    assert "match no configured repository" in shop.run("check", *arguments).stderr
    git(shop.folder / "analytics", "remote", "add", "origin", "git@git.example.invalid:acme/analytics.git")
    assert shop.json(*arguments)["repo"] == "analytics"


def test_a_seed_is_typed_by_its_values_unless_it_declares_a_type():
    text = '\ufeffID,price,ok,day,at,zip,note\r\n1,1.5,TRUE,2024-01-31,2024-01-31 10:00,012,"a,\nb"\r\n2,,false\r\n\r\n'
    with sandbox() as box:
        load_csv(box, "t", read_csv(text.encode(), "t.csv", ",", {"ZIP": "varchar(5)"}), "postgres")
        types = describe(box, "t").types
        assert list(types.values()) == ["BIGINT", "DOUBLE", "BOOLEAN", "DATE", "TIMESTAMP", "VARCHAR", "VARCHAR"]
        assert box.run("select id, price, zip, note from t").values == [
            (1, 1.5, "012", "a,\nb"),
            (2, None, None, None),
        ]


@pytest.mark.parametrize(("text", "line"), [("", 1), ("a,a\n1,2", 1), ("a,b\n1,2\n1,2,3", 3), ('a\n"open', 2)])
def test_a_bad_csv_file_is_refused_with_its_line(text, line):
    with pytest.raises(CascadeError, match=f"t.csv:{line}: "):
        read_csv(text.encode(), "t.csv", ",", {})


def test_a_seed_is_typed_as_dbt_types_it_where_duckdb_would_guess_otherwise():
    text = b"month,active,sex,day\n01,yes,f,01/02/2024\n12,no,f,03/04/2024\n"
    with sandbox() as box:
        load_csv(box, "t", read_csv(text, "t.csv", ",", {}), "postgres")
        assert box.run("from t").values == [(1, "yes", "f", "01/02/2024"), (12, "no", "f", "03/04/2024")]


@pytest.mark.parametrize("delimiter", [";", "\t", "|"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_samples_delimiter_is_found(tmp_path, delimiter, ending):
    text = "\nid;price, net;note\n1;2,5;a,b,c\n".replace(";", delimiter).replace("\n", ending)
    (tmp_path / "t.csv").write_bytes(text.encode("utf-16"))
    assert read_sample(tmp_path / "t.csv", {}).columns == {"id": ["1"], "price, net": ["2,5"], "note": ["a,b,c"]}


@pytest.mark.parametrize(("text", "line"), [("", 1), ("a,b\n1,2\n1,2,3", 3), ('"a\n', 1)])
def test_a_bad_sample_is_refused_with_its_line(tmp_path, text, line):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(CascadeError, match=f"t.csv:{line}: "):
        read_sample(tmp_path / "t.csv", {})


def test_a_space_after_the_delimiter_is_part_only_of_text():
    with sandbox() as box:
        load_csv(box, "t", read_csv(b"id, paid, note\n1, true, x\n", "t.csv", ",", {}), "postgres")
        assert box.run("select id, paid, note from t").values == [(1, True, " x")]


def test_a_spreadsheets_padding_is_not_data():
    assert read_csv(b"a,b,\n1,,\n , ,\n2,x,\n", "t.csv", ",", {}).columns == {"a": ["1", "2"], "b": [None, "x"]}


def test_a_sample_has_to_fit_the_catalogs_types(shop):
    write_files(shop.folder, {"orders.csv": "order_id;user_id;status;amount\n1;1;paid;5\n2;1;paid;1250,5\n"})
    shop.config["check"] = {"samples": {"orders": str(shop.folder / "orders.csv")}}
    result = shop.run("check", *shop.change({"models/spend.sql": ("sum", "max")}))
    assert result.exit_code == 1
    assert "orders.csv: amount in data row 2 is not of type numeric" in result.stderr
