"""What follows a renamed column."""

from dataclasses import replace

import pytest

from cascade_action.catalog.protocol import Upsert
from cascade_action.model.passport import CatalogRecord, ColumnMove
from cascade_action.model.urns import field_urn
from tests.catalog.company import PII, STAMP, field, lineage, schema, tags
from tests.catalog.reading import attempt, ensure, tags_of, value_of

EDITS = "editableSchemaMetadata"
GOLD = "urn:li:tag:gold"
TERM = "urn:li:glossaryTerm:Customer"
TERMS = {"terms": [{"urn": TERM}], "auditStamp": STAMP}
LINK = "https://git.example/acme/analytics/pull/7"
NOTE = f"Renamed from `user_id`. See <{LINK}>."
DOCUMENTED = {"description": "The buyer.", "globalTags": tags(PII), "glossaryTerms": TERMS}


def edits(**entries):
    return {"editableSchemaFieldInfo": [{"fieldPath": path, **entry} for path, entry in entries.items()]}


class Table:
    def __init__(self, catalog, company):
        self.catalog, self.company, self.urn = catalog, company, company.orders

    def edit(self, **entries):
        self.catalog.write([Upsert(self.urn, EDITS, edits(**entries))])

    def ingest(self, *fields):
        self.catalog.write([Upsert(self.urn, "schemaMetadata", schema(*fields))])

    def record(self, old="user_id", new="customer_id", **more):
        return CatalogRecord(
            self.company.passport(), moves=(ColumnMove(self.urn, old, new, **{"links": (LINK,)} | more),)
        )

    def rename(self, *names, **more):
        ensure(self.catalog, self.record(*names, **more))

    def columns(self):
        """By path: the description, then each tag and term."""
        return {
            entry["fieldPath"]: [
                entry.get("description"),
                *(label["tag"] for label in entry.get("globalTags", tags())["tags"]),
                *(label["urn"] for label in entry.get("glossaryTerms", {"terms": []})["terms"]),
            ]
            for entry in (value_of(self.catalog, self.urn, EDITS) or edits())["editableSchemaFieldInfo"]
        }


@pytest.fixture
def table(catalog, company):
    return Table(catalog, company)


def test_documentation_moves_with_a_link(table):
    table.edit(order_id={"description": "The key."}, user_id=DOCUMENTED)
    for _ in range(2):
        table.rename()
        assert table.columns() == {"order_id": ["The key."], "customer_id": [f"The buyer.\n\n{NOTE}", PII, TERM]}


def test_what_was_ingested_with_the_old_column_is_not_lost(table):
    table.rename(description="The buyer.", tags=(PII,), terms=(TERM,))
    assert table.columns() == {"customer_id": [f"The buyer.\n\n{NOTE}", PII, TERM]}


def test_what_was_ingested_with_the_new_column_is_not_covered_or_doubled(table):
    table.ingest(field("customer_id", description="The customer.", globalTags=tags(PII)))
    table.rename(description="The buyer.", tags=(PII, GOLD))
    assert table.columns() == {"customer_id": [None, GOLD]}


def test_an_undocumented_column_gets_nothing(table):
    table.rename()
    assert value_of(table.catalog, table.urn, EDITS) is None


def test_what_a_person_put_on_the_new_column_stays(table):
    table.edit(user_id=DOCUMENTED, customer_id={"description": "Mine.", "globalTags": tags(GOLD)})
    table.rename()
    assert table.columns() == {"customer_id": ["Mine.", GOLD, PII, TERM], "user_id": ["The buyer."]}


def test_what_a_person_takes_off_stays_off(table):
    table.rename(description="The buyer.", tags=(PII,))
    table.edit()
    table.rename(description="The buyer.", tags=(PII,))
    assert table.columns() == {}


def test_a_pull_request_that_opens_later_is_linked(table):
    table.rename(tags=(PII,), links=())
    assert table.columns() == {"customer_id": ["Renamed from `user_id`.", PII]}
    table.rename(tags=(PII,))
    assert table.columns() == {"customer_id": [NOTE, PII]}


def test_undone_and_done_again(table):
    table.edit(user_id=DOCUMENTED)
    for _ in range(2):
        table.ingest("customer_id")
        table.rename()
        assert table.columns() == {"customer_id": [f"The buyer.\n\n{NOTE}", PII, TERM]}
        table.ingest("user_id")
        table.rename("customer_id", "user_id")
        assert table.columns() == {"user_id": ["The buyer.", PII, TERM]}


def test_a_second_rename_in_one_incident_finds_what_the_first_moved(table):
    table.edit(user_id=DOCUMENTED)
    table.rename()
    table.ingest("buyer_id")
    table.rename("user_id", "buyer_id")
    assert table.columns() == {"buyer_id": [f"The buyer.\n\n{NOTE}", PII, TERM]}


def test_a_column_that_still_exists_keeps_its_own(table):
    table.ingest("user_id", "customer_id")
    table.edit(user_id={"globalTags": tags(PII)})
    table.rename()
    assert table.columns() == {"user_id": [None, PII], "customer_id": [NOTE, PII]}


def test_v2_paths_and_odd_names(table):
    old, new = (f"[version=2.0].[type=long].{name}" for name in ("user_id", "größe/~cm"))
    table.edit(user_id={"globalTags": tags(PII)})
    table.rename(old, new)
    assert table.columns() == {new: [NOTE, PII]}


def test_two_renames_on_one_table(table):
    table.edit(a={"globalTags": tags(PII)}, b={"globalTags": tags(GOLD)})
    moves = (ColumnMove(table.urn, "a", "x"), ColumnMove(table.urn, "b", "y"))
    ensure(table.catalog, replace(table.record(), moves=moves))
    assert {path: labels for path, (_, *labels) in table.columns().items()} == {"x": [PII], "y": [GOLD]}


def test_the_column_entitys_own_aspects_are_copied_once(table, catalog):
    old, new = (field_urn(table.urn, name) for name in ("user_id", "customer_id"))
    documentation = {"documentations": [{"documentation": "The buyer."}]}
    catalog.write([Upsert(old, "globalTags", tags(PII)), Upsert(old, "documentation", documentation)])
    catalog.write([Upsert(new, "globalTags", tags(GOLD))])
    table.rename()
    assert (tags_of(catalog, new), value_of(catalog, new, "documentation")) == ({PII, GOLD}, documentation)
    catalog.write([Upsert(new, "globalTags", tags(GOLD))])
    table.rename()
    assert tags_of(catalog, new) == {GOLD}


def test_readers_lineage_is_repointed(table, catalog, company):
    before = lineage(company.staging, company.orders, "order_id", "USER_ID")
    before["fineGrainedLineages"][1]["upstreams"].append(elsewhere := field_urn(company.odd, "user_id"))
    catalog.write([Upsert(company.staging, "upstreamLineage", before)])
    table.rename(readers=(company.staging, company.odd))
    first, second = value_of(catalog, company.staging, "upstreamLineage")["fineGrainedLineages"]
    assert first == before["fineGrainedLineages"][0]
    assert second["upstreams"] == [field_urn(company.orders, "customer_id"), elsewhere]
    assert second["downstreams"] == [field_urn(company.staging, "USER_ID")]
    assert value_of(catalog, company.odd, "upstreamLineage") is None


def test_a_description_saved_during_the_move_survives(server, remote, company):
    table = Table(remote, company)
    table.edit(user_id=DOCUMENTED)
    saved = edits(user_id=DOCUMENTED, customer_id={"description": "Mine."})
    server.before("write", lambda: server.put(table.urn, EDITS, saved), skip=1)
    table.rename()
    assert table.columns()["customer_id"] == ["Mine.", PII, TERM]


def test_lineage_ingested_during_the_repointing_survives(server, remote, company):
    ingested = lineage(company.staging, company.orders, "user_id", "amount")
    server.before("write", lambda: server.put(company.staging, "upstreamLineage", ingested), skip=1)
    Table(remote, company).rename(readers=(company.staging,))
    entries = server.get(company.staging, "upstreamLineage")["fineGrainedLineages"]
    assert [entry["upstreams"] for entry in entries] == [
        [field_urn(company.orders, name)] for name in ("customer_id", "amount")
    ]


def test_a_refused_move_is_made_later(server, remote, company):
    table = Table(remote, company)
    server.unwritable.add(table.urn)
    assert "column documentation of" in attempt(remote, table.record(tags=(PII,))).problems[0]
    server.heal()
    table.rename(tags=(PII,))
    assert table.columns() == {"customer_id": [NOTE, PII]}


def test_without_a_passport_to_remember_it_a_removed_tag_still_stays_off(server, remote, company):
    server.version, table = "v1.3.0", Table(remote, company)
    attempt(remote, table.record(tags=(PII,)))
    assert table.columns() == {"customer_id": [NOTE, PII]}
    table.edit(customer_id={"description": "", "globalTags": tags()})
    attempt(remote, table.record(tags=(PII,)))
    assert table.columns() == {"customer_id": [""]}
