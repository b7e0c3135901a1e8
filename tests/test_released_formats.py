"""What a release has stored opens in every later one. The first release made these fixtures; never rewrite them."""

import json
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest

from cascade_action.catalog.columns import Moves
from cascade_action.catalog.documents import custom_properties, read_passport
from cascade_action.catalog.embedded import EmbeddedCatalog
from cascade_action.catalog.protocol import Edge
from cascade_action.check import evidence as evidence_files
from cascade_action.model.event import Event
from cascade_action.model.passport import ColumnMove, Tag, passport_urn
from cascade_action.report import seal_holds

FIXTURES = Path(__file__).parents[1] / "fixtures"
INCIDENT = "7c3aeebf4b"
ORDERS = "urn:li:dataset:(urn:li:dataPlatform:postgres,wh.raw.orders,PROD)"
SEAL = "bc53e5c43d5521e5b1793ca6e8067b16236e13aea8466af8283994d03bf284a1"


def fields(value, path=()):
    """Each value in a JSON document by its path, with the length of each list."""
    if isinstance(value, dict):
        return {place: leaf for key, item in value.items() for place, leaf in fields(item, (*path, key)).items()}
    if isinstance(value, list | tuple):
        return {(*path, "length"): len(value)} | fields(dict(enumerate(value)), path)
    return {path: value}


def test_evidence_in_the_first_format_opens_whole():
    path = FIXTURES / "evidence-0001.json"
    evidence, stored = evidence_files.read(path), fields(json.loads(path.read_text()))
    loaded = fields(evidence_files.to_json(evidence))
    assert {place: loaded[place] for place in stored} == stored  # a later release may only add fields
    assert [len(each) for each in (evidence.tables, evidence.runs, evidence.breaches, evidence.repairs)] == [2, 2, 3, 1]


@pytest.fixture
def rows(tmp_path):
    with closing(sqlite3.connect(tmp_path / "catalog.sqlite")) as connection:
        connection.executescript((FIXTURES / "catalog-0001.sql").read_text())
        return connection.execute("select urn, name, written, value from aspects order by urn, name").fetchall()


@pytest.fixture
def catalog(rows, tmp_path):
    with closing(EmbeddedCatalog(FIXTURES / "catalog-0001.json", tmp_path)) as catalog:
        yield catalog


def test_a_catalog_in_the_first_format_opens_whole(catalog, rows):
    assert len(rows) == 13
    for urn, name, _, value in rows:
        assert catalog.aspects([urn], [name]) == {urn: {name: json.loads(value)}}
    exported = [(entry["entityUrn"], entry["aspectName"]) for entry in catalog.export()]
    assert exported == [(urn, name) for urn, name, written, _ in rows if written]
    tags = catalog.aspects([ORDERS], ["globalTags"])[ORDERS]["globalTags"]["tags"]
    assert tags == [{"tag": "urn:li:tag:gold"}, {"tag": Tag.BREAKING_PENDING.urn}]
    incident = f"urn:li:incident:cascade-{INCIDENT}"
    assert catalog.incoming([ORDERS], ["IncidentOn"]) == [Edge(incident, "IncidentOn", ORDERS)]


def test_its_events_still_outrank_older_ones(catalog):
    before = catalog.aspects([ORDERS], ["schemaMetadata"])
    catalog.apply(Event(ORDERS, "schemaMetadata", "UPSERT", 1_790_000_000_999, '{"fields": []}'))
    assert catalog.aspects([ORDERS], ["schemaMetadata"]) == before


def test_its_passport_is_read_whole_and_its_seal_holds(catalog):
    stored = read_passport(catalog, INCIDENT)
    assert seal_holds(stored.text, stored.seal)
    assert asdict(stored) == {
        "title": "[needs_person] wh.raw.orders: user_id was renamed to customer_id",
        "text": stored.text,  # which the seal pins
        "state": "needs_person",
        "phase": "VERIFIED",
        "seal": SEAL,
    }


def test_the_documentation_that_its_passport_lists_as_moved_is_not_moved_again(catalog):
    urn = passport_urn(INCIDENT)
    properties = custom_properties(catalog.aspects([urn], ["documentInfo"])[urn]["documentInfo"])
    [transfer] = Moves([ColumnMove(ORDERS, "user_id", "customer_id")], properties).transfers(remembered=True)
    assert transfer.sources == ()
