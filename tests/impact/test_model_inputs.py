"""The walk from a model to those that refer to it."""

import pytest

from tests.support.shop import ORDERS, RAW

STG = "{{ ref('stg') }}"
EPHEMERAL = "{{ config(materialized='ephemeral') }}\n"


@pytest.mark.parametrize(
    ("stg", "reached"),
    [
        (f"select id, user_id from {RAW}", {"stg", "buyers", "chart"}),
        (f"select id, 0 as user_id from {RAW} where user_id > 0", {"stg", "buyers", "chart", "counted"}),
    ],
)
def test_it_goes_through_an_ephemeral_model(shop, stg, reached):
    shop.repo("analytics", stg=EPHEMERAL + stg, buyers=f"select user_id from {STG}", counted=f"select id from {STG}")
    shop.chart("chart", shop.dataset("analytics.buyers", {ORDERS: "user_id"}), "user_id")
    assert set(shop.assess().assets) == reached


def test_a_reference_needs_no_schema_and_no_catalog(shop):
    shop.repo("analytics", stg=f"select user_id from {RAW}", buyers=f"select user_id from {STG}")
    assert shop.assess().grades == {"stg": "confirmed sql", "buyers": "confirmed sql"}


@pytest.mark.parametrize(("taken", "columns"), [("stg.user_id", ("buyer",)), ("other0.user_id", None)])
def test_of_many_inputs_only_the_affected_one_counts(shop, taken, columns):
    others = {f"other{number}": "select 1 as id, 2 as user_id" for number in range(10)}
    joins = "".join(f" join {{{{ ref('{name}') }}}} as {name} on {name}.id = stg.id" for name in others)
    mart = f"select {taken} as buyer, other1.user_id as seller from {STG} as stg{joins} where other2.user_id > 0"
    shop.repo("analytics", stg=f"select id, user_id from {RAW}", mart=mart, **others)
    asset = shop.assess().assets.get("mart")
    assert (asset and asset.columns) == columns
    assert not (asset and asset.whole)
