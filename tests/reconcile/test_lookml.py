"""A Looker repository beside the company's dbt ones, with its views, explores and dashboard in DataHub."""

import pytest

from cascade_action.model.urns import DatasetKey, field_urn
from tests.analysis import test_ways_in as ways_in
from tests.support.company import BEFORE, DROPPED, ORDERS, RENAMED, SPEND, dataset, schema_aspect

VIEW, OTHER_VIEW, EXPLORE = (
    DatasetKey("looker", name, "PROD").urn for name in ("bi.view.orders", "bi.view.fees", "shop.explore.orders")
)
BUYERS, TOTALS = (f"urn:li:chart:(looker,{name})" for name in ("buyers", "totals"))
DASHBOARD = "urn:li:dashboard:(looker,sales)"
LOOKER = {VIEW, EXPLORE, BUYERS, DASHBOARD}

FILE = "views/shop.view.lkml"
VIEWS = """view: orders {
  sql_table_name: wh.raw.orders ;;
  dimension: buyer { sql: ${TABLE}.user_id ;; }
  dimension: coupon {}
  measure: buyers { type: count_distinct sql: ${buyer} ;; }
  measure: total { type: sum sql: ${TABLE}.amount ;; }
}

view: fees {
  sql_table_name: wh.raw.orders ;;
  dimension: amount {}
}
"""
MODEL_FILE = "shop.model.lkml"
MODEL = 'include: "/views/*.view"\nexplore: orders {}\n'


def add_looker_dataset(company, urn, upstream, sources, **properties):
    """`sources` gives each field's column in the upstream dataset, where DataHub's ingestion finds one."""
    flows = [
        {"upstreams": [field_urn(upstream, column)], "downstreams": [field_urn(urn, field)]}
        for field, column in sources.items()
        if column
    ]
    name = urn.split(",")[1].rpartition(".")[2]
    company.datahub.put(urn, "schemaMetadata", schema_aspect(" ".join(sources)))
    company.datahub.put(urn, "datasetProperties", {"name": name, "customProperties": properties})
    lineage = {"upstreams": [{"dataset": upstream, "type": "VIEW"}], "fineGrainedLineages": flows}
    company.datahub.put(urn, "upstreamLineage", lineage)


@pytest.fixture
def looker(company):
    repo = company.repos["looker"] = company.github.create_repo("acme/looker", {FILE: VIEWS, MODEL_FILE: MODEL})
    company.settings["repos"].append({"name": "looker", **repo.config()})
    fields = {"buyer": "user_id", "coupon": "coupon", "buyers": "", "total": "amount"}
    add_looker_dataset(company, VIEW, ORDERS, fields, **{"looker.file.path": FILE})
    add_looker_dataset(company, OTHER_VIEW, ORDERS, {"amount": "amount"}, **{"looker.file.path": FILE})
    explore = {"looker.explore.name": "orders", "looker.explore.file": MODEL_FILE}
    add_looker_dataset(company, EXPLORE, VIEW, {f"orders.{name}": name for name in fields}, **explore)
    for chart, shown in ((BUYERS, ["buyers", "coupon"]), (TOTALS, ["total"])):
        company.datahub.put(chart, "chartInfo", {"title": shown[0], "inputs": [{"string": EXPLORE}]})
        inputs = [{"schemaFieldUrn": field_urn(EXPLORE, f"orders.{name}")} for name in shown]
        company.datahub.put(chart, "inputFields", {"fields": inputs})
    company.datahub.put(DASHBOARD, "dashboardInfo", {"title": "Sales", "charts": [BUYERS, TOTALS]})
    return company


def affected(company):
    return {asset.urn for asset in company.incident().impact.assets if "looker" in asset.urn}


def exposed(company):
    return {urn for urn in company.incident().risk.exposed if "looker" in urn}


def commit(company, files):
    company.repos["looker"].remote.commit(files)


def test_a_repaired_view_shields_its_explore_and_dashboard(looker):
    looker.change(RENAMED)
    looker.settle()

    assert looker.proposed("looker", FILE) == VIEWS.replace("user_id", "customer_id")
    assert (affected(looker), exposed(looker)) == (LOOKER, set())
    assert [(each.repo, each.file) for each in looker.incident().impact.assets if each.urn == VIEW] == [
        ("looker", FILE)
    ]

    looker.merge()
    looker.sync()
    assert (looker.states(), exposed(looker)) == (["resolved"], set())


def test_the_ways_in_agree_on_a_view(looker):
    previews = [way(looker, ways_in.RENAME) for way in (ways_in.by_plan, ways_in.by_what_if)]
    (checked,) = ways_in.by_check(looker, ways_in.RENAME).tables
    fixed = ways_in.by_fix(looker, "looker", "wh.raw.orders", "--rename", "user_id=customer_id")
    incident = ways_in.by_the_daemon(looker, RENAMED)

    assert "+  dimension: buyer { sql: ${TABLE}.customer_id ;; }" in fixed[0]
    assert [ways_in.repairs(each.progress)["looker"] for each in (*previews, incident)] == [fixed] * 3
    assert [ways_in.reach(each)[0] for each in (*previews, checked)] == [ways_in.reach(incident)[0]] * 3


def test_a_view_follows_a_moved_table(looker):
    looker.settings["moves"] = {"wh.raw.orders": "wh.raw.purchases"}
    looker.change(BEFORE, dataset("raw.purchases"))
    looker.remove(ORDERS)
    looker.settle()

    assert looker.proposed("looker", FILE) == VIEWS.replace("raw.orders", "raw.purchases")
    assert (affected(looker), exposed(looker)) == (LOOKER | {OTHER_VIEW, TOTALS}, set())


def test_without_its_repository_a_view_and_what_shows_it_are_exposed(looker):
    looker.settings["repos"].pop()
    looker.change(DROPPED)
    looker.settle()

    assert exposed(looker) == LOOKER


def test_a_declined_repair_shields_nothing(looker):
    looker.change(RENAMED)
    looker.settle()
    looker.repos["looker"].close(looker.pull("looker"))
    looker.sync()

    assert exposed(looker) == LOOKER


def test_a_field_whose_column_was_dropped_is_left_to_a_person(looker):
    looker.change(DROPPED)
    looker.settle()

    assert (looker.pulls("looker"), exposed(looker)) == ([], LOOKER)
    assert f"{FILE}:4" in looker.passport_text()


def test_a_fix_by_hand_withdraws_the_pull_request(looker):
    looker.change(RENAMED)
    looker.settle()
    commit(looker, {FILE: VIEWS.replace("${TABLE}.user_id", 'orders."customer_id"')})
    looker.merge("analytics", "finance")
    looker.sync()

    assert (looker.pulls("looker"), looker.states(), exposed(looker)) == ([], ["resolved"], set())


def test_a_fix_by_hand_that_renames_a_field_leaves_its_charts_exposed(looker):
    looker.change(RENAMED)
    looker.settle()
    commit(looker, {FILE: VIEWS.replace("user_id", "customer_id").replace("buyer", "customer")})
    looker.sync()

    assert exposed(looker) == LOOKER - {VIEW}


def test_a_column_in_an_explores_own_sql_reaches_all_its_charts(looker):
    model = MODEL.replace("{}", "{ sql_always_where: orders.user_id > 0 ;; }")
    commit(looker, {MODEL_FILE: model})
    looker.change(RENAMED)
    looker.settle()

    assert looker.proposed("looker", MODEL_FILE) == model.replace("user_id", "customer_id")
    assert (affected(looker), exposed(looker)) == (LOOKER | {TOTALS}, set())


def test_a_derived_table_reaches_all_the_charts_of_its_view(looker):
    query = "derived_table: { sql: select user_id, coupon, amount from wh.raw.orders ;; }"
    commit(looker, {FILE: VIEWS.replace("sql_table_name: wh.raw.orders ;;", query, 1)})
    looker.change(RENAMED)
    looker.settle()

    assert "select customer_id as user_id, coupon" in looker.proposed("looker", FILE)
    assert (affected(looker), exposed(looker)) == (LOOKER | {TOTALS}, set())


@pytest.fixture
def on_a_mart(looker):
    """The view reads a model of the analytics repository."""
    commit(looker, {FILE: VIEWS.replace("wh.raw.orders", "wh.analytics.fct_spend", 1)})
    fields = {"buyer": "user_id", "coupon": "", "buyers": "", "total": ""}
    add_looker_dataset(looker, VIEW, SPEND, fields, **{"looker.file.path": FILE})
    return looker


def test_a_bridge_in_dbt_spares_the_view_behind_it(on_a_mart):
    on_a_mart.change(RENAMED)
    on_a_mart.settle()

    assert (on_a_mart.pulls("looker"), exposed(on_a_mart)) == ([], set())
    assert affected(on_a_mart) == LOOKER | {TOTALS}  # the model groups by the column


def test_a_view_follows_a_dbt_model_of_another_repository_after_it(on_a_mart):
    company = on_a_mart
    company.settings["repos"][0]["strategy"] = "propagate"
    company.change(RENAMED)
    company.settle()

    repaired = company.proposed("looker", FILE)
    assert "${TABLE}.customer_id" in repaired
    assert "Merge the repair in [`analytics`]" in company.pull("looker").body.split("Before you merge")[1]
    assert exposed(company) == set()

    company.merge("analytics", "finance")
    company.sync()
    assert (company.states(), company.proposed("looker", FILE)) == (["proposed"], repaired)
    company.merge("looker")
    company.sync()
    assert company.states() == ["resolved"]


def test_a_view_follows_a_dbt_model_by_an_edit_to_its_parent(on_a_mart):
    company, field = on_a_mart, "dimension: buyer { sql: ${TABLE}.user_id ;; }"
    child = VIEWS.replace("wh.raw.orders", "wh.analytics.fct_spend", 1).replace(field, "extends: [base]")
    commit(company, {FILE: child, "views/base.view.lkml": f"view: base {{ extension: required {field} }}"})
    company.settings["repos"][0]["strategy"] = "propagate"
    company.change(RENAMED)
    company.settle()

    assert "${TABLE}.customer_id" in company.proposed("looker", "views/base.view.lkml")
    assert exposed(company) == set()
