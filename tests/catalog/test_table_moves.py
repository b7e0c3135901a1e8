"""A moved table's documentation and owners on its new dataset."""

from dataclasses import replace

import pytest

from cascade_action.catalog.protocol import Upsert
from cascade_action.model.passport import CatalogRecord, TableMove, Tag, WritebackPhase
from cascade_action.model.schema import Column
from cascade_action.model.urns import entity_type, field_urn
from tests.catalog.company import PII, STAMP, field, schema, tags
from tests.catalog.reading import attempt, ensure, tags_of, value_of
from tests.catalog.test_columns import EDITS, TERM, Table, edits
from tests.support.gms_policies import closed_to_an_editor
from tests.support.schemas import dataset

GOLD = "urn:li:tag:gold"
WRITTEN = "editableDatasetProperties"
TERMS = {"terms": [{"urn": TERM}], "auditStamp": STAMP}
COLUMNS = ((Column("order_id", description="The key."), "order_id"), (Column("user_id"), "customer_id"))


def owners(**roles):
    return {"owners": [{"owner": f"urn:li:corpuser:{name}", "type": role} for name, role in roles.items()]}


class Move:
    def __init__(self, catalog, company):
        self.catalog, self.company = catalog, company
        self.old, self.new = company.orders, dataset(f"{company.prefix}.raw.purchases")
        self.node = self.old.replace(":postgres,", ":dbt,")

    def put(self, urn, **aspects):
        self.catalog.write([Upsert(urn, name, value) for name, value in aspects.items()])

    def ingest(self, *fields, **aspects):
        self.put(self.new, schemaMetadata=schema(*fields or ("order_id", "customer_id")), **aspects)

    def record(self, columns=COLUMNS, **more):
        move = TableMove(self.old, self.new, columns, (self.node,))
        return CatalogRecord(self.company.passport(), table_move=move, **more)

    def follow(self, *arguments, **more):
        ensure(self.catalog, self.record(*arguments, **more))

    def value(self, name):
        return value_of(self.catalog, self.new, name)

    def columns(self):
        table = Table(self.catalog, self.company)
        table.urn = self.new
        return table.columns()


@pytest.fixture
def move(remote, company):
    return Move(remote, company)


def test_all_of_it_follows_once_and_overwrites_nothing(catalog, company):
    move = Move(catalog, company)
    move.put(
        move.old,
        status={"removed": True},
        globalTags=tags(PII, Tag.BREAKING_PENDING.urn),
        glossaryTerms=TERMS,
        ownership=owners(ann="TECHNICAL_OWNER", bo="TECHNICAL_OWNER"),
        editableDatasetProperties={"description": "One row an order."},
        editableSchemaMetadata=edits(user_id={"description": "The buyer.", "globalTags": tags(PII)}),
    )
    move.ingest(globalTags=tags(GOLD), ownership=owners(bo="BUSINESS_OWNER"))
    move.follow()
    assert tags_of(catalog, move.new) == {GOLD, PII}
    assert move.value("glossaryTerms")["terms"] == TERMS["terms"]
    assert move.value("ownership")["owners"] == owners(bo="BUSINESS_OWNER", ann="TECHNICAL_OWNER")["owners"]
    assert move.value(WRITTEN)["description"] == "One row an order."
    assert move.columns() == {"order_id": ["The key."], "customer_id": ["The buyer.", PII]}

    move.put(move.new, globalTags=tags(), editableSchemaMetadata=edits(), editableDatasetProperties={})
    move.follow()
    assert (tags_of(catalog, move.new), move.columns(), move.value(WRITTEN).get("description")) == (set(), {}, None)


def test_it_waits_for_the_new_dataset(move, server):
    move.follow()
    assert move.value("globalTags") is None
    move.ingest(status={"removed": True})
    move.follow()
    assert move.value("globalTags") is None
    move.ingest(status={"removed": False})
    move.follow()
    assert tags_of(move.catalog, move.new) == {PII}
    server.writes.clear()
    move.follow()
    assert not server.writes


@pytest.mark.parametrize(
    ("written", "was", "now", "expected"),
    [("", "Old", "", "Old"), ("", "Old", "Old", None), ("Mine", "Old", "Old", "Mine"), ("Mine", "Old", "New", None)],
)
def test_a_description_hides_no_new_one(move, written, was, now, expected):
    move.put(move.old, datasetProperties={"description": was}, editableDatasetProperties={"description": written})
    move.put(move.old, editableSchemaMetadata=edits(id={"description": written}))
    move.ingest(field("id", description=now), datasetProperties={"description": now})
    move.follow(((Column("id", description=was), "id"),))
    assert (move.value(WRITTEN) or {}).get("description") == move.columns().get("id", [None])[0] == expected


def test_an_editor_brings_what_is_on_the_dbt_node_and_on_the_column_itself(move, server):
    move.put(
        move.node, globalTags=tags(GOLD, "urn:li:tag:dbt:daily"), **{EDITS: edits(USER_ID={"description": "Who."})}
    )
    move.put(field_urn(move.old, "user_id"), glossaryTerms=TERMS)
    move.ingest()
    server.writes.clear()
    move.follow()
    assert {entity_type(urn) for urn, _, _ in server.writes}.isdisjoint(closed_to_an_editor())
    assert (tags_of(move.catalog, move.new), move.columns()["customer_id"]) == ({PII, GOLD}, ["Who.", TERM])


def test_a_rename_that_becomes_certain_later_follows_then(move):
    move.put(move.old, editableSchemaMetadata=edits(user_id={"description": "The buyer."}))
    move.ingest()
    move.follow(COLUMNS[:1])
    move.put(move.new, editableSchemaMetadata=edits())
    move.follow()
    assert move.columns() == {"customer_id": ["The buyer."]}


def test_after_a_hard_delete_the_ingested_columns_follow_and_the_alarm_is_on_the_new_dataset(move, server):
    move.old = dataset("wh.raw.deleted")
    move.ingest()
    ensure(move.catalog, replace(move.record(alarm=True), passport=replace(move.company.passport(), dataset=move.old)))
    assert move.columns() == {"order_id": ["The key."]}
    assert [alarm["entities"] for alarm in server.all("incidentInfo").values()] == [[move.new]]
    assert move.catalog.aspects([move.old], ["datasetKey"]) == {}


@pytest.mark.parametrize(("privilege", "side"), [("unreadable", "old"), ("unwritable", "new")])
def test_a_refusal_is_told_and_made_good_later(move, server, privilege, side):
    move.ingest()
    getattr(server, privilege).add(getattr(move, side))
    assert attempt(move.catalog, move.record()).phase is WritebackPhase.PENDING
    server.heal()
    move.follow()
    assert tags_of(move.catalog, move.new) == {PII}
