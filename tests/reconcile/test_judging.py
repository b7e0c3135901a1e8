"""Which events are believed, held, questioned or recognised as another's echo."""

import json
from dataclasses import replace

import pytest

from cascade_action.errors import CascadeError
from cascade_action.model.event import Event
from tests.support.company import (
    BEFORE,
    BRIDGED_SQL,
    ORDERS,
    RENAMED,
    RENAMED_AGAIN,
    STAGING,
    STAGING_FILE,
    STAGING_SQL,
    dataset,
    schema_aspect,
)
from tests.support.schemas import brief

DOUBTFUL = BEFORE.replace("amount", "shipping_fee")
DBT_ORDERS = dataset("raw.orders", "dbt")


@pytest.mark.parametrize(
    "steps",
    [[RENAMED, BEFORE], [BEFORE.upper()], [" ".join(reversed(BEFORE.split()))], ["", BEFORE]],
    ids=["there and back", "letter case", "order", "a blink"],
)
def test_no_incident_for(company, steps):
    for columns in steps:
        company.change(columns)
    company.settle()
    assert (company.states(), company.github.writes, company.datahub.writes) == ([], [], [])


@pytest.mark.parametrize("urn", [ORDERS.replace("PROD", "DEV"), dataset("raw.orders__dbt_tmp"), dataset("scratch.x")])
def test_datasets_that_are_not_watched_are_not_journalled(company, urn):
    company.settings["ignore"] = ["wh.scratch.*"]
    company.add_dataset(urn, BEFORE)
    company.change(RENAMED, urn)
    assert company.journal.arrivals(1) == []


def test_an_added_column_is_harmless_and_leaves_no_trace(company):
    company.change(f"{BEFORE} note")
    company.settle()
    assert (company.states(), company.github.writes, company.datahub.writes) == (["harmless"], [], [])


def test_a_first_ingestion_and_a_restatement_are_only_remembered(company):
    company.deliver(Event(ORDERS, "schemaMetadata", "RESTATE", company.now, json.dumps(schema_aspect(BEFORE))))
    company.settle()
    assert company.states() == []
    company.deliver(replace(company.ingest(ORDERS, "schemaMetadata", schema_aspect(RENAMED)), previous=None))
    company.settle()
    assert brief(company.incident().changes) == "user_id>customer_id"


def test_an_older_event_is_ignored(company):
    first = company.ingest(ORDERS, "schemaMetadata", schema_aspect(f"{BEFORE} note"))
    company.change(f"{RENAMED} note")
    company.deliver(first)
    company.settle()
    assert brief(company.incident().changes) == "user_id>customer_id"


def test_the_schema_is_read_again_before_proposing(company):
    company.change(RENAMED)
    company.ingest(ORDERS, "schemaMetadata", schema_aspect(RENAMED_AGAIN))
    company.settle()
    assert "buyer_id as user_id" in company.proposed("analytics", STAGING_FILE)


def test_an_empty_schema_is_held_however_often_it_comes(company):
    for _ in range(2):
        company.change("")
        company.settle()
        company.sync()
    assert (company.passports(), company.datahub.tags(ORDERS)) == ([("held", "VERIFIED")], {"PII"})


@pytest.mark.parametrize(("columns", "state"), [(BEFORE, "cancelled"), (RENAMED, "proposed")])
def test_columns_that_come_back_are_compared_with_the_last_believed(company, columns, state):
    company.change("")
    company.settle()
    company.change(columns)
    company.settle()
    assert company.passports() == [(state, "VERIFIED")]


def test_a_dismissed_fault_is_not_the_next_baseline(company):
    company.change("")
    company.settle()
    company.decide("dismiss")
    company.sync()
    company.change(RENAMED)
    company.settle()
    assert company.states() == ["cancelled", "proposed"]
    assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL


def test_a_dismissed_fault_hides_no_rename_that_came_just_before_it(company):
    company.change(RENAMED)
    company.change("")
    company.settle()
    company.decide("dismiss")
    company.change(RENAMED)
    company.settle()
    assert company.states()[-1] == "proposed"


def test_a_fault_during_an_incident_leaves_its_pull_requests(company):
    company.change(RENAMED)
    company.settle()
    writes = len(company.github.writes)
    for columns, state in (("", "held"), (RENAMED, "proposed")):
        company.change(columns)
        company.settle()
        assert (company.states(), len(company.github.writes)) == ([state], writes)


def test_a_released_hold_is_acted_on(company):
    company.change("order_id:int")
    company.settle()
    assert company.states() == ["held"]
    company.decide("retry")
    assert company.states() == ["needs_person"]
    assert brief(company.incident().changes) == "-amount -coupon -status -user_id"


def test_a_removed_table_needs_a_person_until_it_returns(company):
    company.remove(ORDERS)
    company.settle()
    assert (company.states(), brief(company.incident().changes)) == (["needs_person"], "-*")
    company.remove(ORDERS, removed=False)
    company.settle()
    assert company.passports() == [("cancelled", "VERIFIED")]


def test_a_table_that_is_deleted_and_made_again_is_compared_with_its_past(company):
    company.change(f"{BEFORE} note")
    company.settle()
    company.datahub.delete(ORDERS)
    company.deliver(Event(ORDERS, "datasetKey", "DELETE", company.now))
    company.change(f"{RENAMED} note")
    company.settle()
    assert brief(company.incidents()[-1].changes) == "user_id>customer_id"


@pytest.mark.parametrize("pause", [0, 3600])
def test_a_table_whose_removal_was_heard_first_comes_back_renamed(company, pause):
    company.remove(ORDERS)
    company.wait(pause)
    company.change(RENAMED)
    company.remove(ORDERS, removed=False)
    company.settle()
    assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL


@pytest.mark.parametrize("pause", [0, 3600])
def test_a_table_made_again_without_a_known_past_is_held(company, pause):
    company.datahub.delete(ORDERS)
    company.deliver(Event(ORDERS, "datasetKey", "DELETE", company.now))
    company.wait(pause)
    company.change(RENAMED)
    company.settle()
    assert company.states() == ["held"]
    company.decide("dismiss")
    assert company.states() == ["cancelled"]


def test_the_first_of_two_events_in_one_millisecond_comes_again(company):
    first = company.change(RENAMED)
    company.deliver(replace(company.ingest(ORDERS, "schemaMetadata", schema_aspect(RENAMED_AGAIN)), time=first.time))
    company.deliver(first)
    company.wait(0)
    assert company.journal.tracked([ORDERS])[ORDERS].schema[1].name == "buyer_id"


def test_many_tables_vanishing_at_once_are_held_if_anything_reads_them(company):
    *tables, scratch = [dataset(f"raw.t{number}") for number in range(7)]
    company.repos["finance"].remote.commit({f"models/m{n}.sql": f"select * from wh.raw.t{n}\n" for n in range(6)})
    for urn in (*tables, scratch):
        company.add_dataset(urn, BEFORE)
        company.remove(urn)
    company.settle()
    for urn in tables[:4]:
        company.remove(urn, removed=False)
    company.settle()
    company.sync()
    assert [company.incident(urn).state for urn in tables] == ["cancelled"] * 4 + ["held"] * 2
    assert (company.states(scratch), company.branches(), company.datahub.tags(tables[-1])) == (["harmless"], [], set())


def test_a_doubtful_rename_is_asked_once_and_remembered(company):
    company.change(DOUBTFUL)
    company.settle()
    assert (company.states(), company.branches()) == (["needs_person"], [])
    assert "amount=shipping_fee" in company.passport_text()

    company.decide("answer", AMOUNT="shipping_fee")
    assert "shipping_fee as amount" in company.proposed("analytics", STAGING_FILE)
    company.merge("analytics")
    company.sync()
    company.change(BEFORE)
    company.settle()
    assert company.proposed("analytics", STAGING_FILE) == STAGING_SQL


def test_an_answer_that_does_not_fit_is_refused(company):
    company.change(DOUBTFUL)
    company.settle()
    with pytest.raises(CascadeError, match="status is not among the columns that went: amount"):
        company.decide("answer", status="shipping_fee")


def test_the_twin_of_a_column_added_earlier_is_suggested(company):
    company.change(f"{BEFORE} UserId:int")
    company.settle()
    company.change(f"{BEFORE} UserId:int".replace(" user_id:int", ""))
    company.settle()
    assert (brief(company.incidents()[-1].changes), company.branches()) == ("user_id>UserId?", [])
    company.decide("answer", user_id="UserId")
    assert '"UserId" as user_id' in company.proposed("analytics", STAGING_FILE)


@pytest.fixture
def siblings(company):
    company.add_dataset(DBT_ORDERS, BEFORE)
    company.datahub.put(DBT_ORDERS, "subTypes", {"typeNames": ["Source"]})
    company.datahub.put(DBT_ORDERS, "siblings", {"siblings": [ORDERS], "primary": True})
    company.datahub.put(ORDERS, "siblings", {"siblings": [DBT_ORDERS], "primary": False})
    return company


@pytest.mark.parametrize("pause", [0, 3600])
def test_a_dbt_node_and_its_table_are_one_incident(siblings, pause):
    siblings.change(RENAMED)
    siblings.wait(pause)
    siblings.change(RENAMED, DBT_ORDERS)
    siblings.settle()
    assert (siblings.states(), siblings.states(DBT_ORDERS)) == (["proposed"], [])


@pytest.mark.parametrize("listed", [0, 1, 2])
def test_a_source_whose_table_is_gone_shows_only_its_yaml_and_has_dropped_nothing(siblings, listed):
    siblings.remove(ORDERS)
    siblings.settle()
    siblings.change(" ".join(BEFORE.split()[:listed]), DBT_ORDERS)
    siblings.settle()
    assert (siblings.states(), siblings.states(DBT_ORDERS), siblings.branches()) == (["needs_person"], [], [])


@pytest.mark.parametrize("order", [(DBT_ORDERS, ORDERS), (ORDERS, DBT_ORDERS)], ids=["dbt first", "table first"])
@pytest.mark.parametrize(("columns", "state"), [(RENAMED, "proposed"), ("order_id:int", "held")])
def test_a_dbt_node_and_its_table_hours_apart_are_one_incident(siblings, webhook, order, columns, state):
    for urn in order:
        siblings.change(columns, urn)
        siblings.settle()
        if not siblings.states():
            siblings.wait(5 * 3600)
            assert (siblings.states(DBT_ORDERS), siblings.journal.waiting_since()) == (["settling"], None)
            assert (siblings.passports(), webhook.messages) == ([], [])
    assert (siblings.states(), siblings.states(DBT_ORDERS)) == ([state], [])
    assert (siblings.passports(), len(webhook.messages)) == ([(state, "VERIFIED")], state == "held")


def test_a_dbt_node_is_held_if_its_table_does_not_follow_within_two_days(siblings):
    siblings.change(RENAMED, DBT_ORDERS)
    siblings.settle()
    siblings.wait(47 * 3600)
    assert "waits for the warehouse's ingestion" in siblings.incident(DBT_ORDERS).reason
    siblings.wait(2 * 3600)
    assert (siblings.states(DBT_ORDERS), siblings.branches()) == (["held"], [])
    siblings.change(RENAMED)
    siblings.settle()
    siblings.sync()
    assert (siblings.states(), siblings.states(DBT_ORDERS)) == (["proposed"], ["cancelled"])


def test_a_view_that_follows_the_rename_and_then_the_bridge_is_an_echo(company, view):
    company.change(RENAMED)
    company.change(RENAMED, STAGING)
    company.settle()
    assert company.repos["analytics"].remote.changed(company.pull("analytics").branch) == [STAGING_FILE]
    company.merge()
    company.sync()
    company.change(BEFORE, STAGING)
    company.settle()
    assert (company.states(), company.states(STAGING), company.branches()) == (["resolved"], [], [])


def test_a_column_that_cascades_patch_renamed_is_an_echo_after_the_end(company):
    company.settings["strategy"] = "propagate"
    company.change(RENAMED)
    company.settle()
    company.merge()
    company.sync()
    company.change("order_id:int customer_id:int amount:numeric", STAGING)
    company.settle()
    assert (company.states(), company.states(STAGING)) == (["resolved"], [])


def test_a_models_own_rename_after_a_bridge_is_no_echo(company):
    company.change(RENAMED)
    company.settle()
    company.merge()
    company.sync()
    company.repos["analytics"].remote.commit({STAGING_FILE: STAGING_SQL.replace("user_id", "customer_id")})
    company.change("order_id:int customer_id:int amount:numeric", STAGING)
    company.settle()
    assert len(company.incidents(STAGING)) == 1


@pytest.fixture
def view(company):
    company.repos["analytics"].remote.commit({STAGING_FILE: "select * from {{ source('shop', 'orders') }}\n"})
    company.add_dataset(STAGING, BEFORE, ORDERS, "order_id user_id status coupon amount")
    return company


def test_a_view_that_is_ingested_before_its_table_turns_out_to_be_an_echo(view):
    for urn in (STAGING, ORDERS):
        view.change(RENAMED, urn)
        view.settle()
    assert (view.states(), view.states(STAGING)) == (["proposed"], ["cancelled"])
    assert view.repos["analytics"].remote.changed(view.pull("analytics").branch) == [STAGING_FILE]


def test_a_view_that_is_ingested_after_the_bridge_has_merged_is_an_echo(view):
    view.change(RENAMED)
    view.settle()
    view.merge()
    view.sync()
    view.change(RENAMED, STAGING)
    view.settle()
    assert (view.states(STAGING), view.branches()) == ([], [])


def test_a_harmless_verdict_is_checked_again_when_the_index_has_caught_up(company):
    company.add_dataset(dataset("exports.coupons"), "coupon", ORDERS, "coupon")
    company.datahub.index_is_empty = True
    company.change(BEFORE.replace(" coupon", ""))
    company.settle()
    company.datahub.heal()
    company.wait(601)
    assert company.passports() == [("needs_person", "VERIFIED")]


def test_without_repositories_an_empty_lineage_is_not_harmless(company):
    company.settings["repos"] = []
    company.datahub.index_is_empty = True
    company.change(RENAMED)
    company.settle()
    assert company.states() == ["needs_person"]


@pytest.mark.parametrize("aspect", ["{", "[]", '{"fields": [{}]}', '{"fields": [{"fieldPath": "\\ud800"}]}', None])
def test_a_malformed_event_is_kept_and_blocks_nothing(company, aspect):
    company.settings["repos"] = []
    company.deliver(Event(ORDERS, "schemaMetadata", "UPSERT", company.now, aspect, origin="events.jsonl:12"))
    company.change(RENAMED)
    company.settle()
    assert [reject.origin for reject in company.journal.rejects()] == ["events.jsonl:12"]
    assert brief(company.incident().changes) == "user_id>customer_id"


@pytest.mark.parametrize("how", ["declared", "answered"])
def test_two_stated_renames_that_pass_a_name_on_are_no_loaders_rename(company, how):
    renames = {"order_id": "ticket", "user_id": "order_id"}
    if how == "declared":
        company.settings["renames"] = {"wh.raw.orders": renames}
    company.change("ticket:int order_id:int status coupon amount:numeric")
    company.settle()
    if how == "answered":
        assert (company.states(), company.branches()) == (["needs_person"], [])
        company.decide("answer", **renames)

    assert {each.column: (each.to, each.overlap) for each in company.incident().changes} == {
        old: (new, None) for old, new in renames.items()
    }
    assert "ticket as order_id,\n    order_id as user_id," in company.proposed("analytics", "models/stg_orders.sql")
