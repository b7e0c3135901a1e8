"""What a change touches where SQL is at hand, and what the patches then shield."""

from contextlib import closing
from dataclasses import replace

import pytest

from cascade_action.catalog.gms import connect
from cascade_action.impact import union
from cascade_action.model.change import Strategy
from cascade_action.model.urns import field_urn
from tests.support import gms
from tests.support.shop import COLUMNS, ORDERS, RAW, RENAMED, table

NO_USER = "id:int coupon amount:numeric"
STG = "{{ ref('stg') }}"


@pytest.fixture
def staged(shop):
    """raw.orders -> stg -> spend, with a chart on each."""
    shop.repo("analytics", stg=f"select id, user_id, amount from {RAW}", spend=f"select id, amount from {STG}")
    stg = shop.dataset("analytics.stg", {ORDERS: "id user_id amount"})
    shop.chart("buyers", stg, "user_id")
    shop.chart("money", shop.dataset("analytics.spend", {stg: "id amount"}), "amount")
    return shop


def after_merging(shop, finding, after=RENAMED):
    shop.merge(finding)
    now = shop.assess(after)
    assert not any(repository.patch.edits for repository in now.repositories)
    return replace(now, impact=union(finding.impact, now.impact))


def test_sql_decides_and_a_bridge_shields_all_below(staged):
    staged.feature("coupon")
    found = staged.assess()
    assert found.grades == {"stg": "confirmed sql", "buyers": "confirmed column_lineage"}
    stg = found.assets["stg"]
    assert (stg.repo, stg.file, stg.reason) == ("analytics", "models/stg.sql", "selects user_id in models/stg.sql:1")
    assert found.exposed == set()

    mended = after_merging(staged, found)
    assert (set(mended.assets), mended.exposed, mended.impact.gaps) == ({"stg", "buyers"}, set(), ())


def test_a_model_that_was_mended_by_hand_is_not_affected(staged):
    staged.repo("analytics", stg=f"select id, customer_id as user_id, amount from {RAW}")
    assert staged.assess().impact.assets == ()


def test_a_filter_taints_all_below_without_reading_their_sql(staged):
    staged.repo("analytics", stg=f"select id, amount from {RAW} where user_id > 0", spend=f"not SQL {STG} {{% if")
    assert staged.assess().grades == dict.fromkeys(["stg", "spend", "buyers", "money"], "confirmed sql")


@pytest.mark.parametrize("after", [RENAMED, NO_USER])
def test_a_star_carries_the_column(shop, after):
    shop.repo("analytics", stg=f"select * from {RAW}", users=f"select user_id from {STG}", ids=f"select id from {STG}")
    found = shop.assess(after)
    assert set(found.assets) == {"stg", "users"}
    assert found.assets["stg"].reason == "passes user_id on through * in models/stg.sql:1"


def test_readers_that_lineage_does_not_know_are_found(shop):
    """datahub-project/datahub#18623"""
    shop.repo("analytics", stg=f"select id from {RAW} where user_id > 0", unbuilt=f"select id from {STG}")
    shop.repo("finance", books="select id from {{ source('shared', 'stg') }}")
    shop.chart("view", shop.dataset("analytics.stg"))
    shop.dataset("finance.books")
    found = shop.assess()
    assert {name: asset.in_catalog for name, asset in found.assets.items()} == {
        "stg": True,
        "view": True,
        "books": True,
        "unbuilt": False,
    }
    assert found.assets["unbuilt"].path[:2] == (ORDERS, table("analytics.stg"))

    shop.dataset("analytics.unbuilt")
    later = union(found.impact, shop.assess().impact)
    assert [asset.in_catalog for asset in later.assets] == [True] * 4


def test_a_table_that_no_sql_is_seen_to_read_is_a_gap(staged):
    staged.repo("analytics", stg="select user_id from legacy.order_feed")
    (gap,) = staged.assess().impact.gaps
    assert gap.startswith("lineage says that wh.analytics.stg takes a changed column, but no SQL in analytics reads")


def test_a_model_that_cannot_be_read_falls_back_on_lineage_and_stays_exposed(staged):
    staged.repo("analytics", stg=f"select user_id from {RAW} {{% if", spend=f"select id, amount from {STG}")
    found = staged.assess()
    assert found.grades["stg"] == "confirmed column_lineage"
    assert found.grades["money"] == "possible table_lineage"
    assert found.exposed == {"stg", "buyers", "spend", "money"}


def test_a_doubtful_rename_counts_as_gone_and_nothing_shields_it(staged):
    found = staged.assess(COLUMNS.replace("amount", "shipping_fee"))
    assert set(found.assets) == found.exposed == {"stg", "spend", "money"}


def test_consumers_outside_the_repositories_stay_exposed(staged):
    staged.chart("below", staged.dataset("bi.copy", {ORDERS: "user_id"}), "user_id")
    staged.chart("unknown_fields", ORDERS)
    staged.dataset("bi.ids", {ORDERS: "id"})
    staged.feature("loyalty")
    found = staged.assess()
    assert {"ids", "loyalty"} <= set(found.assets)
    assert found.exposed == after_merging(staged, found).exposed == {"copy", "below", "unknown_fields"}


def test_a_consumer_is_cleared_by_evidence_but_not_by_an_erased_edge(staged):
    for name in ("followed", "removed", "erased"):
        staged.chart(name, ORDERS, "user_id")
    staged.dataset("bi.view", {ORDERS: ""}, sql="select user_id from raw.orders")
    found = staged.assess()
    staged.chart("followed", ORDERS, "customer_id")
    staged.chart("erased", ORDERS, "id")
    staged.put("urn:li:chart:(bi,removed)", status={"removed": True})
    staged.dataset("bi.view", {ORDERS: ""}, sql="select customer_id from raw.orders")
    assert after_merging(staged, found).exposed == {"erased"}


@pytest.mark.parametrize(("strategy", "after"), [(Strategy.PROPAGATE, RENAMED), (Strategy.BRIDGE, NO_USER)])
def test_a_column_that_a_model_loses_exposes_its_outside_readers(staged, strategy, after):
    staged.strategy = strategy
    staged.repo("finance", books="select user_id + 1 as next from {{ source('shared', 'stg') }}")
    found = staged.assess(after)
    assert found.exposed == after_merging(staged, found, after).exposed == {"buyers", "books"}


def test_propagation_spares_readers_of_other_columns(staged):
    staged.strategy = Strategy.PROPAGATE
    staged.repo("analytics", stg=f"select id, user_id, amount from {RAW} where user_id > 0")
    staged.chart("amounts", table("analytics.stg"), "amount")
    found = staged.assess()
    assert "amounts" in found.assets
    assert found.exposed == after_merging(staged, found).exposed == {"buyers"}


def test_a_leftover_exposes_the_model_and_all_below(staged):
    staged.repo(
        "analytics", stg=f"select id, amount from {RAW} where user_id > 0", spend=f"select id, amount from {STG}"
    )
    assert staged.assess(NO_USER).exposed == {"stg", "buyers", "spend", "money"}


def test_another_type_travels_through_a_model(staged):
    assert "buyers" in staged.assess(COLUMNS.replace("user_id:int", "user_id:text")).exposed


def test_a_dropped_table_is_over_once_its_readers_have_moved(staged):
    found = staged.assess(None)
    assert found.exposed == {"stg", "buyers", "spend", "money"}
    staged.repo("analytics", stg="select id, user_id, amount from raw.purchases", spend=f"select id, amount from {STG}")
    assert after_merging(staged, found, None).exposed == set()


def test_a_dbt_test_follows_its_repository(staged):
    for name, package in (("ours", "analytics"), ("theirs", "marketing")):
        checked = {"entity": ORDERS, "field": field_urn(ORDERS, "user_id")}
        info = {"customAssertion": checked, "customProperties": {"dbt_unique_id": f"test.{package}.not_null.1f"}}
        staged.put(f"urn:li:assertion:{name}", assertionInfo=info)
    assert staged.assess().exposed == {"theirs"}


def test_the_job_that_runs_dbt_is_no_consumer_of_its_own(staged):
    lineage = {"inputDatasets": [ORDERS], "outputDatasets": [table("analytics.stg"), table("analytics.spend")]}
    staged.put("urn:li:dataJob:(urn:li:dataFlow:(airflow,etl,PROD),dbt_run)", dataJobInputOutput=lineage)
    found = staged.assess()
    assert (set(found.assets), found.exposed) == ({"stg", "buyers", "dbt_run"}, set())


def test_a_part_of_the_change_that_is_undone_exposes_nothing(staged):
    staged.chart("coupons", ORDERS, "coupon")
    found = staged.assess(RENAMED.replace(" coupon", ""))
    assert found.exposed == {"coupons"}
    assert after_merging(staged, found, RENAMED).exposed == set()


def test_a_model_and_its_table_are_one_asset_before_the_server_pairs_them(shop):
    shop.repo("analytics", stg=f"select user_id from {RAW}")
    stg = shop.dataset("analytics.stg", {shop.dataset("analytics.stg", {ORDERS: ""}, "dbt"): "user_id"})
    chart = shop.chart("buyers", stg, "user_id")
    with gms.serve(shop.proposals) as server, closing(connect(server.block)) as catalog:
        found = shop.assess(catalog=catalog)
    assert [asset.path for asset in found.impact.assets] == [(ORDERS, stg), (ORDERS, stg, chart)]


def test_an_edit_to_a_macro_shields_no_user_from_a_change_that_it_was_not_shown(shop):
    shop.strategy = Strategy.PROPAGATE
    shop.repo("analytics", stg=f"select id, user_id from {RAW}")
    shop.dataset("analytics.stg", {ORDERS: "id user_id"})
    shop.repo(
        "finance",
        direct=f"select id from {RAW} where {{{{ is_known(true) }}}}",
        books="select user_id from {{ source('shared', 'stg') }} where {{ is_known(false) }}",
    )
    macro = "{% macro is_known(is_raw) %}{% if is_raw %}user_id{% else %}id{% endif %} > 0{% endmacro %}"
    shop.repos["finance"][1]["macros/is_known.sql"] = macro.encode()
    found = shop.assess()

    assert [edit.path for edit in found.repositories[1].patch.edits] == ["macros/is_known.sql"]
    assert found.exposed == {"books"}
