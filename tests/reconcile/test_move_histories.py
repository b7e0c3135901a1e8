"""What makes a move certain, and what may happen after one."""

import pytest

from cascade_action.model.change import Change, Kind
from cascade_action.model.event import Event
from cascade_action.model.urns import DatasetKey
from tests.support.company import (
    BEFORE,
    DOUBTFUL,
    ORDERS,
    RENAMED,
    STAGING_FILE,
    USERS,
    USERS_BEFORE,
    dataset,
)
from tests.support.moves import PURCHASES, SOURCES_FILE, answer, changes, create, move

SALES = dataset("raw.sales")
DAY = 86_400


@pytest.fixture
def declared(company):
    company.settings["moves"] = {"raw.orders": "raw.purchases"}
    return company


@pytest.fixture
def moved(declared):
    move(declared)
    declared.settle()
    return declared


@pytest.fixture
def catalog_only(company):
    company.settings["repos"] = []
    return company


def move_schema(company, *names):
    for name in names:
        move(company, dataset(f"landing.{name}"), USERS_BEFORE if name == "users" else BEFORE, dataset(f"raw.{name}"))
    company.settle()


def test_a_deprecation_names_a_successor_that_has_long_been_there(catalog_only):
    catalog_only.add_dataset(PURCHASES, BEFORE)
    catalog_only.remove(ORDERS)
    catalog_only.settle()
    assert changes(catalog_only) == ["drop_table"]

    catalog_only.datahub.put(ORDERS, "deprecation", {"deprecated": True, "note": "", "replacement": PURCHASES})
    catalog_only.sync()
    assert changes(catalog_only) == ["move_table wh.raw.purchases"]


@pytest.mark.parametrize(
    ("statement", "doubt"),
    [("ALTER TABLE raw.orders RENAME TO purchases", ""), ("create table purchases as select * from orders", "?")],
)
def test_lineage_is_identity_only_if_its_statement_is_a_rename(catalog_only, statement, doubt):
    query, edge = "urn:li:query:q1", {"dataset": ORDERS, "type": "TRANSFORMED"}
    catalog_only.datahub.put(query, "queryProperties", {"statement": {"value": statement, "language": "SQL"}})
    catalog_only.datahub.put(PURCHASES, "upstreamLineage", {"upstreams": [edge | {"query": query}]})
    move(catalog_only)
    catalog_only.settle()

    assert changes(catalog_only) == [f"move_table wh.raw.purchases{doubt}"]


def test_a_table_id_outlasts_a_hard_delete(catalog_only):
    old, new = dataset("raw.orders", "databricks"), dataset("raw.purchases", "databricks")
    for urn in (old, new):
        catalog_only.datahub.put(urn, "datasetProperties", {"customProperties": {"table_id": "5f1c"}})
    create(catalog_only, old)
    catalog_only.sync()
    create(catalog_only, new)
    catalog_only.datahub.delete(old)
    for aspect in ("schemaMetadata", "datasetKey"):
        catalog_only.deliver(Event(old, aspect, "DELETE", catalog_only.now + 1))
    catalog_only.settle()

    assert changes(catalog_only, old) == ["move_table wh.raw.purchases"]


def test_a_closed_removal_and_a_hold_of_many_become_moves(company):
    names = ["orders", *(f"table_{letter}" for letter in "abcde")]
    for name in names[1:]:
        company.change(f"id {name}_x {name}_y", dataset(f"raw.{name}"))
    for name in names:
        company.remove(dataset(f"raw.{name}"))
    company.settle()
    company.wait(DAY)
    assert {each.state for each in company.journal.incidents()} == {"held", "harmless"}

    for name in names:
        create(company, dataset(f"landing.{name}"), BEFORE if name == "orders" else f"id {name}_x {name}_y")
    company.settle()
    assert [changes(company, dataset(f"raw.{name}")) for name in names] == [
        [f"move_table wh.landing.{name}?"] for name in names
    ]
    assert company.states() == ["needs_person"]


def test_a_name_that_the_catalog_lacks_is_held_and_a_no_leaves_the_removal(catalog_only):
    move(catalog_only)
    catalog_only.settle()
    answer(catalog_only, "--move-to", "wh.raw.orders", exits=1)
    answer(catalog_only, "--move-to", "wh.raw.purchaces")
    assert catalog_only.states() == ["held"]
    assert "no table wh.raw.purchaces" in catalog_only.incident().reason

    answer(catalog_only, "--removed")
    catalog_only.sync()
    assert (catalog_only.states(), changes(catalog_only)) == (["needs_person"], ["drop_table"])
    assert catalog_only.incident().successor == ""


def test_an_answer_may_name_another_table_and_its_columns(company):
    company.add_dataset(SALES, DOUBTFUL)
    move(company)
    company.settle()
    answer(company, "--move-to", "wh.raw.sales", "--rename", "amount=fee")

    assert changes(company) == ["move_table wh.raw.sales", "rename amount fee"]


def test_a_successor_that_lacks_most_columns_is_held_until_it_is_believed(declared):
    move(declared, columns="order_id:int")
    declared.settle()
    assert (declared.states(), declared.branches()) == (["held"], [])

    answer(declared, "--retry")
    assert changes(declared)[:2] == ["move_table wh.raw.purchases", "drop amount"]


def test_a_move_that_is_undone_is_cancelled(moved):
    move(moved, ORDERS, old=PURCHASES)
    moved.settle()

    assert (moved.states(), moved.states(PURCHASES), moved.branches()) == (["cancelled"], ["harmless"], [])


def test_a_move_that_is_undone_after_a_merge_is_reversed_there(moved):
    moved.merge("analytics")
    moved.sync()
    move(moved, ORDERS, old=PURCHASES)
    moved.settle()

    assert (changes(moved, PURCHASES), moved.pulls("finance")) == (["move_table wh.raw.orders"], [])
    assert "purchases" not in moved.proposed("analytics", SOURCES_FILE)


def test_a_second_move_gives_each_repository_the_patch_from_where_it_stands(moved):
    moved.merge("analytics")
    moved.sync()
    moved.restart(moves={"raw.orders": "raw.purchases", "raw.purchases": "raw.sales"})
    move(moved, SALES, old=PURCHASES)
    moved.settle()

    assert all("identifier: sales" in moved.proposed(repo, SOURCES_FILE) for repo in moved.repos)
    assert len(moved.pulls("finance", None)) == 1


def test_two_moves_in_one_run_are_one(catalog_only):
    move(catalog_only)
    move(catalog_only, SALES, old=PURCHASES)
    catalog_only.settle()

    assert changes(catalog_only) == ["move_table wh.raw.sales?"]


def test_the_open_pull_request_follows_the_columns_of_the_successor(moved):
    moved.change(RENAMED, PURCHASES)
    moved.settle()

    assert "customer_id as user_id" in moved.proposed("analytics", STAGING_FILE)
    assert len(moved.pulls("analytics", None)) == 1


def test_an_answer_about_a_column_counts_after_the_move_is_merged(declared):
    move(declared, columns=DOUBTFUL)
    declared.settle()
    declared.merge()
    declared.sync()
    assert declared.states() == ["needs_person"]

    answer(declared, "--rename", "amount=fee")
    assert "fee as amount" in declared.proposed("analytics", STAGING_FILE)


def test_a_table_that_moves_back_and_forth_is_held(declared):
    del declared.settings["repos"][0]
    for _ in range(4):
        for old, new in ((ORDERS, PURCHASES), (PURCHASES, ORDERS)):
            move(declared, new, old=old)
            declared.settle()

    assert declared.states() == ["cancelled", "cancelled", "held"]
    assert len(declared.pulls("finance", None)) == 2


@pytest.mark.parametrize("keeps_its_urn", [False, True])
def test_the_dbt_source_follows_without_an_incident(declared, keeps_its_urn):
    node, new_node = (DatasetKey("dbt", f"wh.raw.{name}", "PROD").urn for name in ("orders", "purchases"))
    create(declared, node)
    for one, other in ((node, ORDERS), (ORDERS, node)):
        declared.datahub.put(one, "siblings", {"siblings": [other], "primary": one == node})
    move(declared)
    declared.settle()
    if keeps_its_urn:  # without its table, it has only the columns that YAML lists
        declared.change(BEFORE.split()[0], node)
        declared.settle()
    declared.merge()
    declared.sync()
    declared.change(BEFORE, node) if keeps_its_urn else move(declared, new_node, old=node)
    declared.settle()

    assert [(each.dataset, each.state) for each in declared.journal.incidents()] == [(ORDERS, "resolved")]


@pytest.mark.parametrize("leaves_view", [False, True])
def test_a_planned_move_arrives_with_its_successor(company, leaves_view):
    company.approve(Change(Kind.MOVE_TABLE, to="wh.raw.purchases"))
    create(company, PURCHASES)
    if leaves_view:
        company.sync()
        assert not company.incident().is_planned
    company.remove(ORDERS)
    company.settle()

    assert (company.states(), company.incident().is_planned) == (["proposed"], False)
    assert (changes(company), len(company.pulls("analytics", None))) == (["move_table wh.raw.purchases"], 1)


def test_a_table_that_joins_a_schema_s_move_waits_for_the_draft_and_one_comment_answers(company, webhook):
    company.settings["questions"] = "pull_request"
    move_schema(company, "orders")
    first = company.pull("analytics")
    move_schema(company, "users")
    assert company.pull("analytics").number == first.number
    assert len(webhook.messages) == 1

    company.repos["analytics"].comment(company.pull("analytics"), "/cascade move wh.landing.orders")
    company.listen()
    assert [company.pull(repo).draft for repo in company.repos] == [False, False]
    assert changes(company, USERS) == ["move_table wh.landing.users"]


def test_another_name_answers_for_one_table_and_a_no_for_the_rest(company):
    company.add_dataset(SALES, BEFORE)
    move_schema(company, "orders", "users")
    answer(company, "--move-to", "wh.raw.sales")
    assert changes(company, USERS) == ["move_table wh.landing.users?"]

    answer(company, "--removed", urn=USERS)
    assert (changes(company), changes(company, USERS)) == (["move_table wh.raw.sales"], ["drop_table"])


def test_a_backup_gets_no_draft(company):
    company.settings["questions"] = "pull_request"
    move(company, dataset("raw.orders_backup"))
    company.settle()

    assert (company.states(), company.branches()) == (["needs_person"], [])


def test_a_column_that_changed_with_the_urn_is_repaired(company):
    new = DatasetKey("postgres", "WH.RAW.ORDERS", "PROD").urn
    move(company, new, RENAMED)
    company.settle()

    assert (company.states(), changes(company, new)) == ([], ["rename user_id customer_id"])
    assert "customer_id as user_id" in company.proposed("analytics", STAGING_FILE)
