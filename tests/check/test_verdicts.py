import json
from pathlib import Path

import pytest
import yaml

from tests.support.company import dataset

CASES = {
    name: case
    for file in ("verdicts.yml", "reach.yml", "unshown.yml")
    for name, case in yaml.safe_load(Path(__file__).with_name(file).read_text()).items()
}
LOST_DIVISION = {"models/discounts.sql": ("{{ share('percent') }}", "percent")}
RENAMED_STATUS = {"models/stg_orders.sql": ("status,", "status as state,")}


def reasons(evidence):
    return "\n".join([*(f"{each['table']}: {each['detail']}" for each in evidence["breaches"]), *evidence["gaps"]])


def changes(evidence):
    described = ((c["table"], c["kind"] + "?" * (not c["certain"]), c["column"], c["to"]) for c in evidence["changes"])
    return [" ".join(filter(None, words)) for words in described]


@pytest.mark.parametrize("name", CASES)
def test_verdict(shop, name):
    case = CASES[name]
    shop.files = case.get("files", shop.files) | case.get("given", {})
    shop.config["check"] = case.get("thresholds", {})
    evidence = shop.check(case["edits"])
    assert evidence["verdict"] == case["verdict"], reasons(evidence)
    assert case.get("says", "") in reasons(evidence)
    if "changes" in case:
        assert changes(evidence) == case["changes"]
    if "ran" in case:
        assert [f"{run['table']} on {' and '.join(run['rows_from'])}" for run in evidence["runs"]] == case["ran"]


def test_impact_names_owners_and_risk_in_another_repository(shop):
    evidence = shop.check(RENAMED_STATUS)
    [table] = evidence["tables"]
    assert table["dataset"] == dataset("analytics.stg_orders")
    assert [(asset["repo"], asset["owners"]) for asset in table["impact"]["assets"]] == [
        ("finance", ["urn:li:corpGroup:finance"])
    ]
    assert table["risk"]["original"] > table["risk"]["residual"] == 0
    assert "where state = 'paid'" in evidence["repairs"][0]["findings"]["diff"]


def test_the_first_line_names_the_cause_and_only_a_way_through_is_offered(shop):
    edit = ("status, amount from source)", "status as state, amount from source where amount > 3)")
    output = shop.run("check", *shop.change({"models/stg_orders.sql": edit})).stdout
    assert output.startswith("FAIL  stg_orders: status was renamed to state, but wh.finance.paid filters")
    assert "--accept" not in output


def test_the_terminal_lists_only_the_first_of_many_affected_assets(shop):
    source = {"inputEdges": [{"destinationUrn": dataset("analytics.revenue")}]}
    for number in range(20):
        shop.put(f"urn:li:chart:(looker,c{number})", "chartInfo", {"title": f"Chart {number}", **source})
    output = shop.run("check", *shop.change({"models/revenue.sql": ("as net", "as income")})).stdout
    assert "and 5 more, in the evidence" in output


def test_a_ref_to_nothing_is_reported_alone(shop):
    evidence = shop.check({"models/revenue.sql": ("discounts", "discount")})
    assert ([each["rule"] for each in evidence["breaches"]], evidence["gaps"]) == (["dbt_refuses"], [])


def test_other_values_are_followed_to_their_consumers(shop):
    [discounts] = shop.check(LOST_DIVISION)["tables"]
    assert discounts["other_values"] == ["rate"]
    assert [asset["file"] for asset in discounts["impact"]["assets"]] == ["models/revenue.sql"]


def test_a_repository_that_cannot_be_read_is_never_a_pass(shop):
    shop.config["repos"][1]["url"] = str(shop.folder / "gone.git")
    shop.aspects = [aspect for aspect in shop.aspects if aspect["aspectName"] != "upstreamLineage"]
    evidence = shop.check(RENAMED_STATUS)
    assert evidence["verdict"] == "inconclusive"
    assert "finance was not searched" in reasons(evidence)


def test_a_high_risk_that_is_only_possible_fails_if_a_repair_is_required(shop):
    chart = "urn:li:chart:(looker,income)"
    shop.put(chart, "chartInfo", {"title": "Income", "inputEdges": [{"destinationUrn": dataset("analytics.revenue")}]})
    (shop.folder / "rules.yml").write_text("decision: {review_from: 5, block_from: 10}")
    shop.config["risk_rules"] = str(shop.folder / "rules.yml")
    arguments = shop.change({"models/revenue.sql": ("as net", "as income")})
    assert shop.json(*arguments)["verdict"] == "inconclusive"
    assert [each["rule"] for each in shop.json(*arguments, "--require-repair")["breaches"]] == ["repair_required"]


@pytest.mark.parametrize(
    ("edit", "verdict"),
    [(("amount from", "amount * 2 as amount from"), "fail"), (("status,", "status::int as status,"), "inconclusive")],
)
def test_samples_are_used_and_none_of_their_values_is_reported(shop, edit, verdict):
    sample = shop.folder / "orders.csv"
    sample.write_text("order_id;user_id;status;coupon;amount\n1;7;secret-status;;81234.5\n", encoding="utf-16")
    shop.config["check"] = {"samples": {"raw.orders": str(sample)}}
    evidence = shop.check({"models/stg_orders.sql": edit})
    assert evidence["verdict"] == verdict
    assert evidence["runs"][0]["rows_from"] == ["samples"] * (verdict == "fail")
    assert "secret" not in json.dumps(evidence)
    assert "81234" not in json.dumps(evidence)


def test_a_folder_of_plain_sql(shop):
    shop.analytics["project_dir"] = "views"
    view = "create view analytics.spend as select user_id, sum(amount) as total from wh.raw.orders group by 1;"
    shop.files = {"views/spend.sql": view, "views/top.sql": "create view top as select max(total) from analytics.spend"}
    base = shop.commit(shop.files)

    def verdict(*edit):
        shop.commit(shop.edited({"views/spend.sql": edit}))
        return shop.json("--repo", shop.folder / "analytics", "--base", base)["verdict"]

    assert verdict("group by 1", "group by user_id") == "pass"
    assert verdict("sum(", "max(") == "fail"
    assert verdict("as total", "as spent") == "fail"
