import gzip
import json

import pytest

from cascade_action.app import recording
from cascade_action.app.recording import MCL, read_recording
from cascade_action.errors import CascadeError


def event(column):
    return {
        "entityType": "dataset",
        "entityUrn": "urn:li:dataset:(urn:li:dataPlatform:snowflake,wh.raw.größen,PROD)",
        "changeType": "UPSERT",
        "aspectName": "schemaMetadata",
        "created": {"time": 1_790_000_000_000, "actor": "urn:li:corpuser:ingestion"},
        "aspect": {"value": json.dumps({"fields": [{"fieldPath": column}]}), "contentType": "application/json"},
    }


def lines(values, ending="\n"):
    return "".join(json.dumps(value, ensure_ascii=False) + ending for value in values)


EVENTS = [event("user_id"), event("顧客")]
ENVELOPES = [{"event_type": MCL, "event": each} for each in EVENTS]
CLEAN = lines(ENVELOPES)
OTHER_CASE = {"entityType": "Dataset", "changeType": "upsert", "aspectName": "SchemaMetadata"}

SAVED = {
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "PowerShell": lines(ENVELOPES, "\r\n").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "carriage returns": lines(ENVELOPES, "\r"),
    "blank lines": "\n" + lines(ENVELOPES, " \n\t\n"),
    "no last newline": CLEAN.rstrip(),
    "two files joined": b"".join(lines([each]).encode("utf-8-sig") for each in ENVELOPES),
    "joined without a newline": lines(ENVELOPES, ""),
    "commas after lines": lines(ENVELOPES, ",\n"),
    "array": json.dumps(ENVELOPES),
    "ConvertTo-Json": json.dumps(ENVELOPES, indent=4).replace("\n", "\r\n").encode("utf-16"),
    "jq": "\n".join(json.dumps(each, indent=2) for each in ENVELOPES),
    "bare events": lines(EVENTS),
    "aspects as objects": lines(each | {"aspect": {"value": json.loads(each["aspect"]["value"])}} for each in EVENTS),
    "times in seconds": lines(each | {"created": each["created"] | {"time": 1_790_000_000}} for each in EVENTS),
    "no content type": lines(each | {"aspect": {"value": each["aspect"]["value"]}} for each in EVENTS),
    "names in another case": lines({"event_type": MCL.lower(), "event": each | OTHER_CASE} for each in EVENTS),
    "keys in another case": lines({key.upper(): value for key, value in each.items()} for each in EVENTS),
}


@pytest.fixture
def read(tmp_path):
    def saved_and_read(content):
        path = tmp_path / "événements de mars.jsonl"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_recording(path))

    return saved_and_read


@pytest.mark.parametrize("form", SAVED)
def test_it_reads_the_same_events_however_they_were_saved(read, form):
    assert [entry.envelope for entry in read(SAVED[form])] == ENVELOPES


def test_half_an_emoji_in_an_aspect_becomes_an_escape(read):
    aspect = {"fields": [{"fieldPath": "größe", "description": "cut \ud83d"}]}
    [entry] = read(json.dumps(event("id") | {"aspect": {"value": json.dumps(aspect, ensure_ascii=False)}}))
    assert json.loads(entry.envelope["event"]["aspect"]["value"].encode()) == aspect


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (CLEAN[:50].encode(), "not valid JSON"),
        (b"[2026-12-01 09:00:00] INFO started", "not valid JSON"),
        (b"{", "not valid JSON"),
        (b'{"a":' * 100_000, "not valid JSON"),
        (b'{"name": "orders"}', "no event"),
        (b"null", "no event"),
        (json.dumps(EVENTS[0] | {"aspectName": None}).encode(), "`aspectName`"),
        (json.dumps(EVENTS[0] | {"aspectName": "**schemaMetadata**"}).encode(), "`aspectName`"),
        ('{"entityUrn": "größe"}'.encode("cp1252"), "not UTF-8"),
        (b"    " + "{}".encode("utf-16-le"), "UTF-16"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_is_named_and_blocks_nothing(read, line, problem):
    bad, *rest = read(line + b"\n" + CLEAN.encode())
    assert (bad.origin, bad.envelope) == ("événements de mars.jsonl:1", None)
    assert problem in bad.problem
    assert [entry.envelope for entry in rest] == ENVELOPES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(CLEAN.encode(), mtime=0), "is compressed"),
        (json.dumps(ENVELOPES, indent=2).replace('"UPSERT"', "UPSERT"), r"mars.jsonl:7: this is not valid JSON"),
        ('[{"a":' * 100_000, "not valid JSON"),
    ],
    ids=["gzip", "broken array", "deep array"],
)
def test_a_file_that_cannot_be_read_in_part_is_refused(read, content, message):
    with pytest.raises(CascadeError, match=message):
        read(content)


def test_an_empty_file_is_pointed_out(read, caplog):
    assert read("") == []
    assert "mars.jsonl is empty" in caplog.text


def test_oversized_input_is_refused_at_its_limit(read, tmp_path):
    with pytest.raises(CascadeError, match=r":3: the line is longer than the limit of 32 MB"):
        read(CLEAN + "x" * recording.LINE_LIMIT)
    with (tmp_path / "array.json").open("w") as file:
        file.write("[{")
        file.truncate(recording.DOCUMENT_LIMIT + 1)
    with pytest.raises(CascadeError, match="limit of 256 MB"):
        list(read_recording(tmp_path / "array.json"))
