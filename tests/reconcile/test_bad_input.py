"""No single repository, dataset or event stops the worker."""

import json

import pytest

from cascade_action.model.change import Change, Kind
from tests.support.company import (
    BEFORE,
    BRIDGED_SQL,
    ORDERS,
    RENAMED,
    STAGING,
    STAGING_FILE,
    USERS,
    USERS_RENAMED,
    dataset,
    schema_aspect,
)

HALF_AN_EMOJI = "Sales \ud83d"  # as when a text is cut to a length in UTF-16
CHART = "urn:li:chart:(looker,sales)"


@pytest.fixture(params=["project_dir", "dbt_project.yml"])
def fault(request, company):
    """Makes analytics unreadable, and returns what the reason must name."""
    if request.param == "project_dir":
        company.settings["repos"][0]["project_dir"] = "moved"
    else:
        company.repos["analytics"].remote.commit({"dbt_project.yml": "name: [analytics\n"})
    return request.param


def test_an_unreadable_project_leaves_a_held_incident_held_and_blocks_only_its_own_repair(company, fault):
    company.change("", USERS)
    company.settle()
    company.restart()
    company.sync()
    assert company.passports() == [("held", "VERIFIED")]

    company.change(RENAMED)
    company.settle()
    assert (company.states(), company.states(USERS)) == (["blocked"], ["held"])
    assert company.stages() == {"analytics": "blocked", "finance": "proposed"}
    assert fault in company.incident().reason


def test_a_project_that_becomes_unreadable_keeps_its_pull_request(proposed):
    remote = proposed.repos["analytics"].remote
    remote.commit({"dbt_project.yml": "name: [analytics\n"})
    proposed.sync()
    assert (proposed.stages()["analytics"], len(proposed.pulls("analytics"))) == ("blocked", 1)
    remote.commit({"dbt_project.yml": "name: analytics\n"})
    proposed.sync()
    assert (proposed.states(), len(proposed.pulls("analytics", None))) == (["proposed"], 1)


def described(columns):
    aspect = schema_aspect(columns)
    aspect["fields"][1]["description"] = HALF_AN_EMOJI
    return aspect


def assert_repaired_and_told(company, state):
    company.settle()
    assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL
    assert company.passports() == [(state, "VERIFIED")]
    (shown,) = json.loads(company.run("status", "--json"))
    assert shown["id"] in company.run("status")
    assert "The seal holds" in company.run("explain", shown["id"])
    assert company.journal.rejects() == []


def test_a_lone_surrogate_in_a_description_that_is_read_from_the_catalog(company):
    company.change(RENAMED)
    company.datahub.put(ORDERS, "schemaMetadata", described(RENAMED))
    company.datahub.put(STAGING, "schemaMetadata", described("order_id:int user_id:int amount:numeric"))
    assert_repaired_and_told(company, "proposed")


def test_a_lone_surrogate_in_a_description_in_an_event(company):
    company.datahub.put(ORDERS, "schemaMetadata", described(BEFORE))
    company.deliver(company.ingest(ORDERS, "schemaMetadata", described(RENAMED)))
    assert_repaired_and_told(company, "proposed")


@pytest.mark.parametrize(
    ("aspect", "value"),
    [
        ("chartInfo", {"title": HALF_AN_EMOJI, "inputs": [{"string": ORDERS}]}),
        ("ownership", {"owners": [{"owner": f"urn:li:corpuser:{HALF_AN_EMOJI}", "type": "TECHNICAL_OWNER"}]}),
        ("globalTags", {"tags": [{"tag": f"urn:li:tag:PII {HALF_AN_EMOJI}"}]}),
    ],
    ids=["title", "owner", "tag"],
)
def test_a_lone_surrogate_on_an_affected_asset(company, aspect, value):
    company.datahub.put(CHART, "chartInfo", {"title": "Sales", "inputs": [{"string": ORDERS}]})
    company.datahub.put(CHART, aspect, value)
    company.change(RENAMED)
    assert_repaired_and_told(company, "needs_person")
    assert "Sales" in company.passport_text()
    assert "cascade:impacted" in company.datahub.tags(CHART)


@pytest.mark.parametrize("relation", ["sibling", "reader"])
def test_a_urn_that_cannot_be_stored_stops_nothing(company, relation):
    odd = dataset(f"raw.{HALF_AN_EMOJI}", "dbt")
    if relation == "sibling":
        company.datahub.put(ORDERS, "siblings", {"siblings": [odd], "primary": False})
    else:
        company.datahub.put(odd, "upstreamLineage", {"upstreams": [{"dataset": ORDERS, "type": "TRANSFORMED"}]})
    company.change(RENAMED)
    company.change(USERS_RENAMED, USERS)
    company.settle()
    company.sync()
    assert company.states(USERS) == ["proposed"]


def test_a_plan_that_the_catalog_shows_before_its_event_takes_over_what_was_settling(company):
    company.approve(Change(Kind.RENAME, "user_id", "customer_id"))
    company.change(f"{BEFORE} note")
    company.ingest(ORDERS, "schemaMetadata", schema_aspect(f"{RENAMED} note"))
    company.settle()
    company.wait(1)
    assert [(change.kind, change.column) for change in company.incident().changes] == [
        ("rename", "user_id"),
        ("add", "note"),
    ]
    assert (company.states(), company.pull("analytics").draft) == (["proposed"], False)
