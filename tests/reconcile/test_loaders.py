"""Loaders' renames and split columns, through the daemon."""

import pytest

from tests.support.company import BEFORE, ORDERS, RENAMED, STAGING_FILE, STAGING_SQL, lineage_aspect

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


def test_a_twin_is_mentioned_pages_nobody_and_can_be_stated(company, webhook):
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
