"""What a moved table, a loader's rename and a derived column reach, and what their repairs shield."""

from dataclasses import replace

import pytest

from cascade_action.impact import Limits, assess, load_rules, score, union
from cascade_action.model.change import Change, Kind, Overlap, TableChange
from cascade_action.report.merge_order import only_drops
from tests.support.schemas import schema
from tests.support.shop import COLUMNS, ORDERS, RAW, Finding, schema_aspect, table

MOVE = Change(Kind.MOVE_TABLE, to="wh.raw.purchases")
LOADED = Change(Kind.RENAME, "user_id", "customer_id", overlap=Overlap.BEGINS)
DERIVED = Change(Kind.DROP, "amount", expression="cents / 100.0")
PURCHASES = table("raw.purchases")


def found(shop, *changes, after=COLUMNS, platform="postgres"):
    change = TableChange("wh.raw.orders", changes, schema(COLUMNS), schema(after), platform, ("incident",))
    catalog = shop.catalog()
    repositories = shop.repositories(catalog, change)
    return Finding(assess(catalog, table("raw.orders", platform), change, repositories, Limits()), change, repositories)


@pytest.fixture
def staged(shop):
    shop.repo("analytics", stg=f"select id, user_id, amount from {RAW}")
    stg = shop.dataset("analytics.stg", {ORDERS: "id user_id amount"})
    shop.chart("buyers", stg, "user_id")
    shop.chart("money", stg, "amount")
    return shop


def test_a_repaired_reader_of_a_moved_table_protects_all_below(staged):
    staged.chart("direct", ORDERS, "id")
    staged.dataset("raw.purchases", {ORDERS: ""})  # as Snowflake's ingestion records a rename
    staged.chart("new", PURCHASES, "id")
    first = found(staged, MOVE)
    assert (set(first.assets), first.exposed) == ({"stg", "buyers", "money", "direct"}, {"direct"})

    staged.merge(first)
    staged.chart("direct", PURCHASES, "id")
    now = found(staged, MOVE)
    assert replace(now, impact=union(first.impact, now.impact)).exposed == set()


def test_a_column_that_goes_with_the_move_still_reaches_its_readers(staged):
    assert found(staged, MOVE, Change(Kind.DROP, "amount"), after="id:int user_id:int coupon").exposed == {"money"}


def test_repointed_lineage_hides_no_reader(staged):
    staged.dataset("analytics.stg", {PURCHASES: "id user_id amount"})
    staged.dataset("bi.view", {PURCHASES: "id"}, "snowflake", sql="select id from wh.raw.orders")
    assert set(found(staged, MOVE).assets) == {"stg", "buyers", "money", "view"}


@pytest.mark.parametrize(
    ("platform", "reads", "certain", "is_affected"),
    [
        ("postgres", "orders", True, False),
        ("postgres", "orders", False, True),
        ("redshift", "orders", True, True),
        ("snowflake", "orders", True, True),
        ("snowflake", "purchases", True, False),
        ("postgres", None, True, True),
    ],
)
def test_whether_a_view_follows_its_table(shop, platform, reads, certain, is_affected):
    orders = shop.put(table("raw.orders", platform), schemaMetadata=schema_aspect(COLUMNS))
    shop.dataset("bi.view", {orders: "id"}, platform, sql=reads and f"select id from wh.raw.{reads}")
    assert bool(found(shop, replace(MOVE, certain=certain), platform=platform).assets) == is_affected


def test_a_view_that_follows_is_affected_if_a_dbt_project_elsewhere_builds_it(shop):
    view = shop.dataset("bi.view", {PURCHASES: "id"}, sql="select id from wh.raw.purchases")
    node = shop.dataset("bi.view", {ORDERS: ""}, "dbt", sql=f"select id from {RAW}", siblings={"siblings": [view]})
    shop.put(view, siblings={"siblings": [node]})
    assert found(shop, MOVE).exposed == {"view"}


def test_a_loaders_rename_reaches_readers_of_the_old_column_that_have_no_bridge(staged):
    views = {"stale": "user_id, customer_id", "bridged": "coalesce(customer_id, user_id) as user_id", "other": "id"}
    for name, columns in views.items():
        staged.dataset(f"bi.{name}", {ORDERS: ""}, sql=f"select {columns} from wh.raw.orders")
    staged.put(ORDERS, schemaMetadata=schema_aspect(f"{COLUMNS} customer_id:int"))
    finding = found(staged, LOADED, after=f"{COLUMNS} customer_id:int")
    assert (set(finding.assets), finding.exposed) == ({"stg", "buyers", "stale"}, {"stale"})


def test_a_derived_column_is_protected_and_merged_like_a_rename(staged):
    after = "id:int user_id:int coupon cents:int"
    assert found(staged, replace(DERIVED, expression=""), after=after).exposed == {"money"}
    finding = found(staged, DERIVED, after=after)
    assert (set(finding.assets), finding.exposed, only_drops([DERIVED])) == ({"stg", "money"}, set(), False)


@pytest.mark.parametrize(
    ("change", "label"),
    [(MOVE, "moved table"), (LOADED, "column that is no longer filled"), (DERIVED, "rebuilt column")],
)
def test_the_risk_names_the_change(shop, change, label):
    shop.chart("direct", ORDERS)
    risk = score(found(shop, change).impact, [change], (), load_rules(None), patched=False)
    assert risk.assets[0].terms[0].label == label
