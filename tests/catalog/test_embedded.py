"""What the embedded catalog does beyond the contract: events, a changing file, and its store."""

import json
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from cascade_action.catalog import edges
from cascade_action.catalog.embedded import EmbeddedCatalog
from cascade_action.catalog.metadata_file import as_proposal
from cascade_action.catalog.protocol import ABSENT, Edge, Upsert
from cascade_action.errors import CascadeError, Conflict, Refused, Unavailable
from cascade_action.model.event import Event
from cascade_action.model.passport import Tag
from tests.catalog.company import PII, field, lineage, schema, tags
from tests.catalog.reading import ensure, tags_of, value_of
from tests.support import gms_schemas
from tests.support.schemas import dataset

GOLD = "urn:li:tag:gold"


def upsert(urn, name, value, time=10):
    return Event(urn, name, "UPSERT", time, json.dumps(value))


def ingest(catalog_file, *aspect):
    catalog_file.write_text(json.dumps([*json.loads(catalog_file.read_text()), as_proposal(*aspect)]))


@pytest.fixture
def other(catalog_file, tmp_path):
    """The same catalog, as another process or a later run sees it."""
    with closing(EmbeddedCatalog(catalog_file, tmp_path / "state")) as catalog:
        yield catalog


def test_events_and_writes_last_and_leave_the_file_alone(embedded, other, company, catalog_file):
    before = catalog_file.read_bytes()
    embedded.apply(upsert(company.orders, "schemaMetadata", schema("id")))
    ensure(embedded, company.record())
    assert value_of(other, company.orders, "schemaMetadata") == schema("id")
    assert Tag.IMPACTED.urn in tags_of(other, company.staging)
    assert catalog_file.read_bytes() == before


def test_a_dataset_that_only_an_event_knows_is_found(embedded, company):
    embedded.apply(upsert(new := dataset("wh.new.Orders"), "schemaMetadata", schema("id")))
    assert embedded.find_datasets("orders") == [new, company.orders]


def test_an_older_event_is_ignored(embedded, company):
    for name, time in [("a", 10), ("c", 30), ("d", 30), ("b", 20)]:
        embedded.apply(upsert(company.orders, "schemaMetadata", schema(name), time))
    assert value_of(embedded, company.orders, "schemaMetadata") == schema("d")


def test_a_redelivered_event_does_not_wipe_a_later_write(embedded, company):
    wipe = upsert(company.orders, "globalTags", tags())
    embedded.apply(wipe)
    ensure(embedded, company.record())
    embedded.apply(wipe)
    assert tags_of(embedded, company.orders) == {Tag.BREAKING_PENDING.urn}


def test_edges_and_siblings_follow_events(embedded, company):
    node = dataset("wh.analytics.stg_orders", "dbt")
    embedded.apply(upsert(company.staging, "upstreamLineage", lineage(company.staging, node)))
    assert embedded.incoming([company.orders, node], ["DownstreamOf"]) == [Edge(company.staging, "DownstreamOf", node)]
    assert value_of(embedded, node, "siblings") == {"siblings": [company.staging], "primary": True}
    embedded.apply(Event(company.staging, "upstreamLineage", "DELETE", 20))
    assert embedded.incoming([company.orders, node], ["DownstreamOf"]) == []
    assert value_of(embedded, company.staging, "upstreamLineage") is None


def test_deleting_the_key_deletes_the_entity_until_it_is_ingested_again(embedded, company):
    urn, names = company.orders, ["datasetKey", "globalTags", "schemaMetadata", "status", "structuredProperties"]
    ensure(embedded, company.record())
    embedded.apply(deletion := Event(urn, "datasetKey", "DELETE", 20))
    embedded.apply(upsert(urn, "status", {"removed": False}, time=10))
    assert (embedded.aspects([urn], names), embedded.find_datasets("raw.orders")) == ({}, [])

    embedded.apply(upsert(urn, "schemaMetadata", schema("id"), time=30))
    embedded.apply(deletion)
    assert embedded.aspects([urn], names) == {urn: {"datasetKey": {}, "schemaMetadata": schema("id")}}
    assert embedded.find_datasets("raw.orders") == [urn]


@pytest.mark.parametrize("aspect", [None, "{", "[]", '{"fields": 3}'])
def test_a_malformed_event_is_refused_and_changes_nothing(embedded, company, aspect):
    with pytest.raises(Refused, match="is malformed"):
        embedded.apply(Event(company.orders, "schemaMetadata", "UPSERT", 10, aspect))
    assert value_of(embedded, company.orders, "schemaMetadata") == schema("order_id", "customer_id")


def test_half_an_emoji_in_a_description_is_kept(embedded, company, catalog_file):
    cut = schema(field("id", description="cut \ud83d"))
    ingest(catalog_file, company.staging, "schemaMetadata", cut)
    embedded.apply(upsert(company.orders, "schemaMetadata", cut))
    assert [value_of(embedded, urn, "schemaMetadata") for urn in (company.orders, company.staging)] == [cut, cut]


def test_half_an_emoji_in_a_name_is_refused_and_changes_nothing(embedded, company):
    before = value_of(embedded, company.staging, "upstreamLineage")
    with pytest.raises(Refused, match="half of a surrogate pair"):
        embedded.apply(upsert(company.staging, "upstreamLineage", lineage(company.staging, company.orders, "\ud83d")))
    assert value_of(embedded, company.staging, "upstreamLineage") == before


def test_a_value_that_changes_in_the_file_wins_for_good(embedded, company, catalog_file):
    original, event = catalog_file.read_text(), upsert(company.orders, "globalTags", tags())
    embedded.apply(event)
    ensure(embedded, company.record())
    ingest(catalog_file, company.orders, "globalTags", tags(GOLD))
    embedded.apply(event)
    assert tags_of(embedded, company.orders) == {GOLD}
    assert tags_of(embedded, company.staging) == {Tag.IMPACTED.urn}
    catalog_file.write_text(original)
    assert tags_of(embedded, company.orders) == {PII}


def test_a_half_written_file_blocks_reads_but_loses_no_event(embedded, company, catalog_file):
    whole = catalog_file.read_text()
    catalog_file.write_text(whole[:100])
    embedded.apply(upsert(company.orders, "globalTags", tags(GOLD)))
    with pytest.raises(Unavailable, match="this is not JSON"):
        embedded.find_datasets("")
    catalog_file.write_text(whole)
    assert tags_of(embedded, company.orders) == {GOLD}
    ingest(catalog_file, company.orders, "globalTags", tags())
    assert tags_of(embedded, company.orders) == set()


def test_export_gives_written_aspects_whole_and_as_they_stand(embedded, other, company, tmp_path):
    assert other.export() == []
    assert not (tmp_path / "state").exists()
    embedded.apply(upsert(company.orders, "schemaMetadata", schema("id")))
    ensure(embedded, company.record())
    embedded.apply(upsert(company.staging, "globalTags", tags(GOLD)))
    embedded.apply(Event(company.chart, "globalTags", "DELETE", 10))

    exported = {(entry["entityUrn"], entry["aspectName"]): entry["aspect"]["json"] for entry in other.export()}
    assert list(exported) == sorted(exported)
    assert exported[company.orders, "globalTags"] == tags(PII, Tag.BREAKING_PENDING.urn)
    assert exported[company.staging, "globalTags"] == tags(GOLD)
    assert not {(company.orders, "schemaMetadata"), (company.chart, "globalTags")} & exported.keys()
    for slot, value in exported.items():
        gms_schemas.validate(*slot, value)


def test_a_batch_with_a_conflict_writes_nothing(embedded, company):
    with pytest.raises(Conflict):
        embedded.write([Upsert(urn, "globalTags", tags(GOLD), ABSENT) for urn in (company.staging, company.orders)])
    assert embedded.export() == []


def test_events_arrive_while_records_are_written(embedded, other, company):
    def listen(catalog, urn):
        for time in range(200):
            catalog.apply(upsert(urn, "schemaMetadata", schema(f"c{time}"), time))

    with ThreadPoolExecutor() as pool:
        listeners = [pool.submit(listen, embedded, company.orders), pool.submit(listen, other, company.odd)]
        for state in ("proposed", "declined", "resolved"):
            ensure(embedded, replace(company.record(), passport=company.passport(state)))
    assert [listener.result() for listener in listeners] == [None, None]
    assert [value_of(other, urn, "schemaMetadata") for urn in (company.orders, company.odd)] == [schema("c199")] * 2


WRITES_FOR_EVER = """
import itertools, sys
from pathlib import Path
from cascade_action.catalog.embedded import EmbeddedCatalog
from cascade_action.catalog.protocol import Upsert
catalog = EmbeddedCatalog(Path(sys.argv[1]), Path(sys.argv[2]))
for count in itertools.count():
    catalog.write([Upsert(f"urn:li:tag:t{n}", "tagProperties", {"name": str(count)}) for n in range(50)])
    print(count, flush=True)
"""


def test_a_kill_keeps_each_finished_write_and_no_half_of_one(embedded, catalog_file, tmp_path):
    call = [sys.executable, "-c", WRITES_FOR_EVER, catalog_file, tmp_path / "state"]
    with subprocess.Popen(call, stdout=subprocess.PIPE) as process:
        try:
            finished = [int(process.stdout.readline()) for _ in range(5)]
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL
    [count] = {entry["aspect"]["json"]["name"] for entry in embedded.export()}
    assert int(count) >= finished[-1]


def test_a_store_that_cannot_be_used_is_named(embedded, tmp_path):
    store = tmp_path / "state" / "catalog.sqlite"
    store.parent.mkdir()
    with closing(sqlite3.connect(store)) as connection:
        connection.execute("pragma user_version = 99")
    with pytest.raises(CascadeError, match="written by a newer Cascade"):
        embedded.export()
    store.write_text("not a database" * 20)
    with pytest.raises(Unavailable, match=r"cannot use .*catalog\.sqlite"):
        embedded.export()


@pytest.mark.parametrize("name", edges.RELATIONSHIPS)
def test_the_table_of_edges_is_what_datahubs_schemas_say(name):
    known = edges.RELATIONSHIPS[name]
    annotated = {
        ".".join(part for part in path if part != "*"): found["name"] for path, found in gms_schemas.annotations(name)
    }
    annotated.pop("fineGrainedLineages.upstreams", None)  # among the column edges
    assert known == {path: kind for path, kind in annotated.items() if kind in known.values()}
