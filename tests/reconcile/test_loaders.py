"""Loaders' renames and split columns, through the daemon."""

import pytest

from cascade_action.util import clock
from tests.support.company import (
    BEFORE,
    DOUBTFUL,
    KNOWN,
    KNOWN_FILE,
    ORDERS,
    RENAMED,
    STAGING_FILE,
    STAGING_SQL,
    lineage_aspect,
)
from tests.support.moves import PURCHASES, move
from tests.support.schemas import brief

APP = "urn:li:dataset:(urn:li:dataPlatform:mysql,shop.orders,PROD)"
BOTH = f"{BEFORE} customer_id:int"
COALESCED_SQL = STAGING_SQL.replace("user_id", "coalesce(customer_id, user_id) as user_id")


@pytest.fixture
def loaded(company):
    company.add_dataset(APP, BEFORE)
    company.datahub.put(ORDERS, "upstreamLineage", lineage_aspect(ORDERS, APP, "order_id user_id amount"))
    return company


@pytest.mark.parametrize("together", [False, True])
def test_the_copy_may_be_ingested_before_the_application(loaded, together):
    loaded.change(BOTH)
    if not together:
        loaded.settle()
        assert loaded.states() == ["harmless"]
    loaded.change(RENAMED, APP)
    loaded.settle()

    assert (loaded.states(APP), loaded.states()) == (["resolved"], ["proposed"])
    assert loaded.proposed("analytics", STAGING_FILE) == COALESCED_SQL
    assert "shop.orders, which this table is loaded from" in loaded.pull("analytics").body


def test_a_copy_that_loses_the_old_column_at_once_is_repaired_without_a_question(loaded):
    loaded.change(RENAMED, APP)
    loaded.change(BOTH.replace(" user_id:int", ""))
    loaded.settle()

    assert loaded.states() == ["proposed"]
    assert "    customer_id as user_id," in loaded.proposed("analytics", STAGING_FILE)


def test_a_rename_that_is_undone_upstream_is_not_waited_for(loaded):
    for columns, urn in ((RENAMED, APP), (BEFORE, APP), (BOTH, ORDERS)):
        loaded.change(columns, urn)
        loaded.settle()

    assert (loaded.states(APP), loaded.states(), loaded.branches()) == (["cancelled"], ["harmless"], [])


@pytest.mark.parametrize("new", [PURCHASES, ORDERS.replace("orders", "ORDERS")], ids=["moved", "new URN"])
def test_a_loaders_rename_is_remembered_under_the_tables_new_name(loaded, new):
    loaded.settings |= {"moves": {"raw.orders": "raw.purchases"}, "repos": []}
    loaded.change(BOTH)
    loaded.settle()
    loaded.decide("answer", user_id="customer_id")
    loaded.decide("dismiss")
    assert loaded.states() == ["resolved"]
    move(loaded, new, BOTH)
    loaded.settle()
    loaded.change(BOTH.replace(" user_id:int", ""), new)
    loaded.settle()

    assert brief(loaded.incident(new).changes) == "user_id>customer_id(ends)"


def test_a_twin_is_mentioned_pages_nobody_and_can_be_stated(company, webhook):
    company.now = clock.now()  # `status` mentions recent ones
    company.change(f"{BEFORE} net_amount:numeric coupon_code")
    company.settle()
    shown = " ".join(company.run("status").split())
    assert (company.states(), webhook.messages) == (["harmless"], [])
    assert ("--rename amount=net_amount" in shown, "coupon=" in shown) == (True, False)  # nothing reads `coupon`

    company.run("decide", company.incident().id, "--rename", "amount=net_amount")
    company.wait(1)
    assert "coalesce(net_amount, amount) as amount" in company.proposed("analytics", STAGING_FILE)


def test_a_declaration_may_come_after_the_column(company):
    company.change(BOTH)
    company.settle()
    company.restart(renames={"wh.raw.*": {"user_id": "customer_id"}})
    company.sync()
    company.sync()

    assert (company.states(), company.proposed("analytics", STAGING_FILE)) == (["proposed"], COALESCED_SQL)


def test_an_expression_from_a_comment_regenerates_the_draft_and_names_its_author(asking):
    asking.change(BEFORE.replace("amount:numeric", "amount_cents:numeric"))
    asking.settle()
    asking.repos["analytics"].comment(asking.pull("analytics"), "/cascade derive amount=amount_cents / 100.0")
    asking.listen()

    pull = asking.pull("analytics")
    assert (asking.states(), pull.number, pull.draft) == (["proposed"], 1, False)
    assert "amount_cents / 100.0 as amount" in asking.proposed("analytics", STAGING_FILE)
    assert "analyst gave the expression" in pull.body


@pytest.mark.parametrize("is_lineage_late", [False, True])
def test_table_lineage_is_enough_although_its_columns_have_the_new_name(company, is_lineage_late):
    lineage = lineage_aspect(ORDERS, APP, "order_id customer_id status coupon amount")
    company.add_dataset(APP, BEFORE)
    steps = [(RENAMED, APP), (BOTH, ORDERS)]
    for columns, urn in steps if is_lineage_late else reversed(steps):
        if urn == ORDERS:
            company.datahub.put(ORDERS, "upstreamLineage", lineage)
        company.change(columns, urn)
        company.settle()

    assert company.proposed("analytics", STAGING_FILE) == COALESCED_SQL


@pytest.mark.parametrize("is_dismissed", [False, True])
def test_the_old_columns_end_is_news_although_the_first_repair_was_declined(loaded, is_dismissed):
    del loaded.settings["repos"][1]
    loaded.datahub.delete(KNOWN)
    loaded.change(RENAMED, APP)
    loaded.change(BOTH)
    loaded.settle()
    loaded.repos["analytics"].close(loaded.pull("analytics"))
    loaded.decide("dismiss") if is_dismissed else loaded.sync()
    loaded.change(BOTH.replace(" user_id:int", ""))
    loaded.settle()

    assert loaded.states() == ["cancelled", "needs_person" if is_dismissed else "proposed"]


def test_a_copy_that_is_read_keeps_its_own_incident_and_takes_an_answer_from_upstream(loaded):
    for urn in (APP, ORDERS):
        loaded.change(DOUBTFUL, urn)
        loaded.settle()
    assert loaded.states() == ["needs_person"]

    loaded.decide("answer", APP, amount="fee")
    assert "fee as amount" in loaded.proposed("analytics", STAGING_FILE)


def test_a_model_that_tells_the_two_columns_apart_is_a_persons_at_both_steps(loaded):
    apart = "select order_id from {{ source('shop', 'orders') }} where user_id is null and customer_id is not null\n"
    loaded.repos["finance"].remote.commit({KNOWN_FILE: apart})
    loaded.change(RENAMED, APP)
    loaded.change(BOTH)
    loaded.settle()
    loaded.merge("analytics")
    loaded.change(BOTH.replace(" user_id:int", ""))
    loaded.settle()

    assert (loaded.states()[-1], loaded.pulls("finance")) == ("needs_person", [])
