import json
import random
from pathlib import Path

import pytest

from cascade_action.app.recording import read_recording
from cascade_action.util import clock
from tests.onboarding.pipelines import ORDERS, cascade, safe, save
from tests.support import kafka, loopback

NOW = clock.now()


def event(label, hours_ago=0, aspect_name="schemaMetadata"):
    made = kafka.mcl(ORDERS, aspect_name, {"label": label})
    made["created"]["time"] = NOW - hours_ago * clock.HOUR
    return made


def labels():
    events = (entry.envelope["event"] for entry in read_recording(Path("events.jsonl")))
    return [json.loads(each["aspect"]["value"])["label"] for each in events]


@pytest.fixture(autouse=True)
def pipeline(rig, empty_folder):
    save(safe(rig.source()))


def test_it_saves_events_since_a_time_in_order_across_partitions(rig):
    for label, hours_ago, partition in [("old", 30, 0), ("größe 顧客", 3, 0), ("last", 1, 0), ("first", 4, 2)]:
        rig.produce(event(label, hours_ago), partition)
    rig.produce(event("removed", 2, "status"), 3)
    rig.produce(event("tags", 2, "globalTags"), 3)
    result = cascade("record", "--since", "1d")
    assert "Saved 4 events" in result.stdout
    assert labels() == ["first", "größe 顧客", "removed", "last"]


def test_a_datasets_events_keep_their_order_whatever_their_clocks_say(rig):
    rig.produce(event("one", 1))
    rig.produce(event("two", 2, "upstreamLineage"))
    cascade("record", "--all-aspects")
    assert labels() == ["one", "two"]


def test_it_moves_no_offset_even_of_a_group_that_the_source_names(rig):
    save(safe(rig.source({"group.id": "daemon", "enable.auto.commit": True})))
    rig.produce(event("one"))
    cascade("record")
    assert labels() == ["one"]
    assert [rig.committed(group) for group in ("daemon", "cascade", "cascade-record")] == [{}, {}, {}]


def test_unreadable_messages_are_named_and_block_nothing(rig):
    whole = kafka.encode(event("xx"))[1]
    for value in (b"not avro at all", None, b"\0\0\0\0\7abc", whole[:40], whole.replace(b'"xx"', b'"\xff\xff"')):
        rig.produce_raw(value, partition=1)
    rig.produce(event("one"), 1)
    result = cascade("record")
    assert labels() == ["one"]
    assert all(f"partition 1, offset {offset}" in result.stderr for offset in range(5))


def test_a_registry_that_is_down_fails_it_rather_than_skip_events(rig):
    source = rig.source()
    source["config"]["connection"]["schema_registry_config"] = {"max.retries": 0}
    save(safe(source))
    rig.produce(event("one"))
    rig.registry.up = False
    result = cascade("record")
    assert (result.exit_code, "schema_registry_url" in result.stderr) == (1, True)
    assert not Path("events.jsonl").exists()


def test_it_says_when_kafka_has_discarded_part_of_the_time_asked_for(rig):
    noise = random.Random(0)
    for _ in range(16):  # more than the mock broker keeps
        rig.produce(event(noise.randbytes(400_000).hex(), aspect_name="globalTags"), 0)
    assert "Kafka has discarded old events" in cascade("record").stderr


def test_it_overwrites_nothing_and_leaves_no_empty_file(rig):
    assert "was not written" in cascade("record").stdout
    Path("events.jsonl").open("x").close()
    rig.produce(event("one"))
    assert "exists already" in cascade("record").stderr
    assert "cannot write" in cascade("record", "missing/events.jsonl").stderr
    assert labels() == []


def test_a_broker_that_is_down_is_named(rig):
    source = rig.source()
    with loopback.dead_address() as address:
        source["config"]["connection"]["bootstrap"] = address
        save(safe(source))
        result = cascade("record", "--timeout", "0.3")
    assert result.exit_code == 1
    assert all(words in result.stderr for words in (address, "Connection refused", "check `bootstrap`"))


@pytest.mark.parametrize("since", ["last month", "01/02/2026", "2999-01-01"])
def test_a_time_that_is_unclear_or_to_come_is_wrong_usage(since):
    assert cascade("record", "--since", since).exit_code == 2


def test_only_kafka_can_be_recorded():
    save(safe({"type": "cascade_replay", "config": {"path": "old.jsonl"}}))
    assert "only a `kafka` source" in cascade("record").stderr
