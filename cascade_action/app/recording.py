"""Reads recorded events: JSON Lines of envelopes, and what people make of them by hand or in PowerShell."""

import json
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from cascade_action.errors import CascadeError
from cascade_action.model.event import KEY, SCHEMA, STATUS
from cascade_action.model.schema import Json
from cascade_action.util.clock import SECOND
from cascade_action.util.files import file_errors
from cascade_action.util.text import MEGABYTE, json_values, read_text

logger = logging.getLogger("datahub_actions.cascade")

MCL = "MetadataChangeLogEvent_v1"
LINE_LIMIT = 32 * MEGABYTE  # twice what DataHub accepts for an aspect
DOCUMENT_LIMIT = 256 * MEGABYTE  # for an array, which has to be read whole; lines are streamed

_COMPRESSED = (b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd")  # gzip, zip and zstd
# An array, or an object that is indented over several lines. A log line such as `[INFO] ...` is neither.
_DOCUMENT = re.compile(r'\s*(\[\s*[{\]]|\{\s*\n\s*")')
_JSON = json.JSONDecoder()
# In another letter case these would be dropped in silence, as names that Cascade has no interest in.
_NAMES = {name.lower(): name for name in (MCL, SCHEMA, STATUS, KEY, "dataset")}
_KEYS = {
    key.lower(): key
    for key in (
        *("event_type", "event", "entityType", "entityUrn", "changeType", "aspectName"),
        *("aspect", "previousAspectValue", "systemMetadata", "created", "value", "contentType"),
    )
}


@dataclass(frozen=True)
class RecordedEntry:
    origin: str  # events.jsonl:12
    text: str
    envelope: Json | None = None
    problem: str = ""  # why there is no envelope


def read_recording(path: Path) -> Iterator[RecordedEntry]:
    """The entries in order. One that cannot be read comes with its problem, and blocks nothing behind it."""
    with file_errors("read", path):
        with path.open("rb") as file:
            head = file.read(4)
        if head.startswith(_COMPRESSED):
            raise CascadeError(f"{path} is compressed; unpack it first")
        encoding = json.detect_encoding(head)
        with path.open(encoding=encoding, errors="surrogateescape" if "utf-8" in encoding else "replace") as lines:
            if not (opening := lines.read(4096)):
                logger.warning("%s is empty", path)
            lines.seek(0)
            yield from _document(path) if _DOCUMENT.match(opening) else _lines(path, lines)


def _lines(path: Path, lines: TextIO) -> Iterator[RecordedEntry]:
    for number, line in enumerate(iter(partial(lines.readline, LINE_LIMIT), ""), 1):
        origin, text = f"{path.name}:{number}", line.strip()
        if len(line) == LINE_LIMIT:
            raise CascadeError(f"{origin}: the line is longer than the limit of {LINE_LIMIT // MEGABYTE} MB")
        if "\0" in text:
            yield RecordedEntry(origin, text, problem="it holds zero bytes, as when UTF-16 is appended to UTF-8")
            continue
        try:
            text.encode()
            yield from (_entry(origin, text, value) for value in json_values(text, _JSON))
        except UnicodeEncodeError:
            yield RecordedEntry(origin, text, problem="this is not UTF-8 text")
        except (ValueError, RecursionError) as error:
            yield RecordedEntry(origin, text, problem=f"this is not valid JSON ({getattr(error, 'msg', error)})")


def _document(path: Path) -> Iterator[RecordedEntry]:
    """The entries of an array, or of indented events one after another, as `jq` prints them."""
    try:
        values = list(json_values(read_text(path, DOCUMENT_LIMIT), _JSON))  # whole, so a broken file replays none
    except json.JSONDecodeError as error:
        raise CascadeError(f"{path.name}:{error.lineno}: this is not valid JSON ({error.msg})") from None
    except (ValueError, RecursionError) as error:
        raise CascadeError(f"{path.name}: this is not valid JSON ({error})") from None
    for number, value in enumerate(values, 1):
        yield _entry(f"{path.name}, event {number}", json.dumps(value), value)


def _entry(origin: str, text: str, value: Any) -> RecordedEntry:
    envelope = _with_usual_keys(value)
    if "entityUrn" in envelope:
        envelope = {"event_type": MCL, "event": envelope}
    if "event_type" not in envelope or not isinstance(envelope.get("event"), dict):
        problem = "this is no event: it has neither `event_type` and `event`, nor `entityUrn`"
        return RecordedEntry(origin, text, problem=problem)
    envelope["event_type"] = _usual_name(envelope["event_type"])
    if envelope["event_type"] == MCL:
        event = envelope["event"] = _as_datahub_sends_it(envelope["event"])
        if event.get("aspect") and not re.fullmatch(r"[\w.-]+", str(event.get("aspectName") or ""), re.ASCII):
            problem = "its `aspectName` is missing, or is no name such as schemaMetadata"
            return RecordedEntry(origin, text, problem=problem)
    return RecordedEntry(origin, text, envelope)


def _as_datahub_sends_it(written: Json) -> Json:
    event = _with_usual_keys(written)
    for key in event.keys() & {"entityType", "aspectName"}:
        event[key] = _usual_name(event[key])
    if isinstance(event.get("changeType"), str):
        event["changeType"] = event["changeType"].strip().upper()
    for block, key in (("created", "time"), ("systemMetadata", "lastObserved")):
        stamp = event.get(block)
        if isinstance(stamp, dict) and isinstance(stamp.get(key), int | float) and 1e9 <= stamp[key] < 1e10:
            stamp[key] = round(stamp[key] * SECOND)  # they are seconds: as milliseconds, this is January 1970
    for key in ("aspect", "previousAspectValue"):
        aspect = _with_usual_keys(event.get(key))
        if (body := aspect.get("value", aspect.get("json"))) is not None:
            event[key] = {"value": _aspect_text(body), "contentType": aspect.get("contentType", "application/json")}
    return event


def _aspect_text(body: Any) -> Any:
    if isinstance(body, str):  # UTF-8 cannot hold half of a surrogate pair, but the aspect's JSON can, as an escape
        return body.encode(errors="backslashreplace").decode()
    return json.dumps(body) if isinstance(body, dict) else body


def _with_usual_keys(value: Any) -> Json:
    written: Json = value if isinstance(value, dict) else {}
    return {_KEYS.get(key.lower(), key): item for key, item in written.items()}


def _usual_name(name: Any) -> Any:
    return _NAMES.get(name.strip().lower(), name) if isinstance(name, str) else name
