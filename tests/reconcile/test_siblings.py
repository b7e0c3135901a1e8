"""A table with a dbt node, on which DataHub's pages save what people write."""

import pytest

from cascade_action.model.passport import passport_urn
from tests.catalog.company import PII, tags
from tests.support.company import BEFORE, ORDERS, RENAMED, STAGING, dataset

NODE, STAGING_NODE = dataset("raw.orders", "dbt"), dataset("analytics.stg_orders", "dbt")
DOCUMENTED = {"fieldPath": "user_id", "description": "The buyer.", "globalTags": tags(PII)}


@pytest.fixture
def paired(company):
    company.add_dataset(NODE, BEFORE)
    company.datahub.put(NODE, "subTypes", {"typeNames": ["Source"]})
    company.datahub.put(NODE, "editableSchemaMetadata", {"editableSchemaFieldInfo": [DOCUMENTED]})
    for node, table in ((NODE, ORDERS), (STAGING_NODE, STAGING)):
        company.datahub.put(node, "siblings", {"siblings": [table], "primary": True})
        company.datahub.put(table, "siblings", {"siblings": [node], "primary": False})
    return company


def entries(company):
    return company.datahub.get(NODE, "editableSchemaMetadata")["editableSchemaFieldInfo"]


def test_the_old_entry_goes_when_dbt_follows_even_after_the_incident_is_resolved(paired):
    paired.change(RENAMED)
    paired.settle()
    paired.merge()
    paired.sync()
    old, new = entries(paired)
    assert (paired.states(), old) == (["resolved"], DOCUMENTED)
    assert (new["fieldPath"], new["globalTags"]) == ("customer_id", tags(PII))
    related = paired.datahub.get(passport_urn(paired.incident().id), "documentInfo")["relatedAssets"]
    assert {NODE, STAGING_NODE} <= {each["asset"] for each in related}

    paired.change(RENAMED, NODE)
    paired.settle()
    assert (entries(paired), paired.passports()) == ([new], [("resolved", "VERIFIED")])


def test_when_dbt_comes_first_the_note_still_links_the_pull_request(paired):
    for urn in (NODE, ORDERS):
        paired.change(RENAMED, urn)
        paired.settle()
    paired.sync()
    [entry] = entries(paired)
    assert paired.states(NODE) == []
    assert paired.incident().progress[0].pull_request.url in entry["description"]


@pytest.mark.parametrize("ingested", [[ORDERS], [ORDERS, NODE]], ids=["dbt never followed", "dbt followed"])
def test_undoing_the_rename_leaves_the_node_as_it_was(paired, ingested):
    for columns in (RENAMED, BEFORE):
        for urn in ingested:
            paired.change(columns, urn)
            paired.settle()
    assert entries(paired) == [DOCUMENTED]
