import json
from pathlib import Path

import pytest
import yaml

from tests.check.conftest import FINANCE
from tests.support.remotes import Remote

CASES = yaml.safe_load(Path(__file__).with_name("refusals.yml").read_text())["cases"]
RULES = ("dbt_refuses", "needs_full_refresh")


@pytest.mark.parametrize("name", CASES)
def test_what_dbt_refuses(shop, name):
    case = CASES[name]
    shop.files |= case.get("given", {})
    shop.analytics["dialect"] = case.get("dialect", "postgres")
    if "finance" in case:
        shop.config["repos"][1]["url"] = Remote.create(shop.folder / "mesh.git", FINANCE | case["finance"]).url
    evidence = shop.check(case["edits"])
    refused = [f"{each['table']}: {each['detail']}" for each in evidence["breaches"] if each["rule"] in RULES]
    doubted = [gap for gap in evidence["gaps"] if gap.startswith("dbt may refuse")]
    assert evidence["verdict"] == case["verdict"], (evidence["breaches"], evidence["gaps"])
    assert case.get("says", "") in "\n".join(refused or doubted)


def test_files_saved_on_windows_are_judged_alike(shop):
    case = CASES["a column that a version excludes"]
    shop.files |= {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in case["given"].items()}
    [breach] = shop.check(case["edits"])["breaches"]
    assert "its column percent is not in its enforced contract" in breach["detail"]


def test_a_file_that_does_not_parse_is_the_only_refusal(shop):
    breaches = shop.check({"models/sources.yml": ("}]}", "}]")})["breaches"]
    assert [each["table"] for each in breaches if each["rule"] == "dbt_refuses"] == ["models/sources.yml"]


def test_an_excluded_file_may_hold_the_model(shop):
    shop.analytics["exclude"] = ["models/old/**"]
    shop.files["models/old/legacy.sql"] = "select 1 as a"
    assert shop.check({"models/new.sql": "select a from {{ ref('legacy') }}"})["verdict"] == "inconclusive"


def test_manifests_keep_their_contracts(shop):
    for name, extra in (("base", ""), ("head", ", 2 as b")):
        node = {
            "resource_type": "model",
            "name": "m",
            "package_name": "analytics",
            "original_file_path": "models/m.sql",
        }
        node |= {"compiled_code": f"select 1 as a{extra}", "columns": {"a": {"name": "a", "data_type": "int"}}}
        node |= {"config": {"contract": {"enforced": True}}}
        manifest = {"metadata": {"adapter_type": "postgres"}, "nodes": {"model.analytics.m": node}}
        (shop.folder / name).write_text(json.dumps(manifest))
    [breach] = shop.json("--name", "analytics", "--manifests", shop.folder / "base", shop.folder / "head")["breaches"]
    assert "its column b is not in its enforced contract" in breach["detail"]
