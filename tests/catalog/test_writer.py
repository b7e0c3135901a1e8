"""Records, on every catalog."""

from dataclasses import replace

from cascade_action.catalog.documents import read_passport
from cascade_action.catalog.marks import property_urn
from cascade_action.catalog.protocol import Upsert
from cascade_action.catalog.writer import ensure_records
from cascade_action.model.passport import CatalogRecord, Marks, StoredPassport, Tag, WritebackPhase, passport_urn
from tests.catalog.company import PII, STAMP
from tests.catalog.reading import ensure, properties_of, tags_of, value_of
from tests.support.schemas import dataset


def test_a_record_is_written_and_verified(catalog, company):
    passport = company.passport()
    assert read_passport(catalog, passport.incident) is None
    ensure(catalog, company.record())

    stored = StoredPassport(passport.title, passport.text, "proposed", WritebackPhase.VERIFIED, "5ea1")
    assert read_passport(catalog, passport.incident) == stored
    document = value_of(catalog, passport_urn(passport.incident), "documentInfo")
    expected = {"incident": passport.incident, "state": "proposed", "writeback": "VERIFIED", "seal": "5ea1"}
    assert document["customProperties"] == expected
    assert [entry["asset"] for entry in document["relatedAssets"]] == [company.orders, company.staging, company.model]
    assert tags_of(catalog, company.orders) == {PII, Tag.BREAKING_PENDING.urn}
    assert tags_of(catalog, company.model) == {Tag.IMPACTED.urn, Tag.RETRAIN_SUGGESTED.urn}
    assert properties_of(catalog, company.chart) == {
        "cascade.passport": passport_urn(passport.incident),
        "cascade.state": "proposed",
        "cascade.decision": "REVIEW",
        "cascade.risk": 55,
    }
    assert value_of(catalog, Tag.IMPACTED.urn, "tagProperties")["name"] == "cascade:impacted"
    assert value_of(catalog, property_urn("risk"), "propertyDefinition")["valueType"].endswith(".number")


def test_each_type_gets_only_what_it_accepts(catalog, company):
    ensure(catalog, company.record())
    for urn in (company.deployment, company.assertion):
        assert (tags_of(catalog, urn), properties_of(catalog, urn)) == ({Tag.IMPACTED.urn}, {})


def test_marks_that_are_not_listed_come_off(catalog, company):
    ensure(catalog, company.record())
    marks = {company.orders: Marks(frozenset({Tag.MIGRATED})), company.staging: Marks()}
    ensure(catalog, CatalogRecord(company.passport("resolved", updated=3000), marks))
    assert tags_of(catalog, company.orders) == {PII, Tag.MIGRATED.urn}
    assert (tags_of(catalog, company.staging), properties_of(catalog, company.staging)) == (set(), {})


def test_an_update_keeps_the_creation_time_and_what_people_added(catalog, company):
    ensure(catalog, company.record())
    urn = passport_urn(company.prefix)
    document = value_of(catalog, urn, "documentInfo")
    edits = {"customProperties": document["customProperties"] | {"ticket": "DATA-7"}}
    edits["relatedAssets"] = [*document["relatedAssets"], {"asset": company.dashboard}]
    catalog.write([Upsert(urn, "documentInfo", document | edits)])

    ensure(catalog, CatalogRecord(replace(company.passport("resolved", updated=3000), created=2500)))
    document = value_of(catalog, urn, "documentInfo")
    assert (document["created"]["time"], document["lastModified"]["time"]) == (1000, 3000)
    assert (document["customProperties"]["state"], document["customProperties"]["ticket"]) == ("resolved", "DATA-7")
    assert {"asset": company.dashboard} in document["relatedAssets"]


def test_what_an_ingestion_wiped_is_put_back(catalog, company):
    """datahub-project/datahub#17450"""
    ensure(catalog, company.record())
    before = properties_of(catalog, company.orders)
    catalog.write([Upsert(company.orders, "structuredProperties", {"properties": []})])
    catalog.write([Upsert(company.orders, "globalTags", {"tags": []})])
    ensure(catalog, company.record())
    assert properties_of(catalog, company.orders) == before != {}
    assert tags_of(catalog, company.orders) == {Tag.BREAKING_PENDING.urn}


def test_a_mark_does_not_create_its_asset(catalog, company):
    deleted = dataset(f"{company.prefix}.raw.deleted")
    ensure(catalog, CatalogRecord(company.passport(), {deleted: company.record().marks[company.orders]}))
    assert catalog.aspects([deleted], ["datasetKey", "globalTags", "structuredProperties"]) == {}


def test_the_alarm_is_raised_resolved_and_raised_again(catalog, company):
    urn = f"urn:li:incident:cascade-{company.prefix}"
    for alarm, expected in [(None, None), (False, None), (True, "ACTIVE"), (False, "RESOLVED"), (True, "ACTIVE")]:
        ensure(catalog, company.record(alarm=alarm))
        incident = value_of(catalog, urn, "incidentInfo")
        assert (incident and incident["status"]["state"]) == expected
    assert (incident["type"], incident["entities"]) == ("DATA_SCHEMA", [company.orders])


def test_an_alarm_that_a_person_resolved_stays_resolved(catalog, company):
    urn, status = f"urn:li:incident:cascade-{company.prefix}", {"state": "RESOLVED", "lastUpdated": STAMP}
    ensure(catalog, company.record(alarm=True))
    catalog.write([Upsert(urn, "incidentInfo", value_of(catalog, urn, "incidentInfo") | {"status": status})])
    ensure(catalog, company.record(alarm=True))
    assert value_of(catalog, urn, "incidentInfo")["status"] == status


def test_no_records(catalog):
    assert ensure_records(catalog, []) == {}
