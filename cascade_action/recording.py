"""Reads recorded events: JSON Lines of envelopes, and what people make of them by hand or in PowerShell."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cascade_action.errors import CascadeError
from cascade_action.model.schema import Json
from cascade_action.text import MEGABYTE, encoding_of, read_text

MCL = "MetadataChangeLogEvent_v1"
LINE_LIMIT = 32 * MEGABYTE  # twice what DataHub accepts for an aspect
DOCUMENT_LIMIT = 256 * MEGABYTE  # for an array, which has to be read whole; lines are streamed


@dataclass(frozen=True)
class Entry:
    origin: str  # events.jsonl:12
    text: str
    envelope: Json | None = None
    problem: str = ""  # why there is no envelope


def read_recording(path: Path) -> Iterator[Entry]:
    """An entry that cannot be read is yielded with its problem, and blocks nothing behind it."""
    try:
        with path.open("rb") as file:
            encoding = encoding_of(file.read(4))
            file.seek(len(encoding.mark))
            errors = "surrogateescape" if encoding.codec == "utf-8" else "replace"
            lines = io.TextIOWrapper(file, encoding.codec, errors)
            start = lines.tell()
            opening = lines.read(4096).lstrip()
            lines.seek(start)
            if opening.startswith("[") or opening.partition("\n")[0].strip() == "{":
                yield from _document(path)
            else:
                yield from _lines(path, lines)
    except OSError as error:
        raise CascadeError(f"cannot read {path}: {error.strerror}") from None


def _lines(path: Path, lines: io.TextIOWrapper) -> Iterator[Entry]:
    for number, line in enumerate(iter(partial(lines.readline, LINE_LIMIT), ""), 1):
        origin, text = f"{path.name}:{number}", line.strip().removeprefix("\ufeff")
        if len(line) == LINE_LIMIT:
            raise CascadeError(f"{origin}: the line is longer than the limit of {LINE_LIMIT // MEGABYTE} MB")
        if not text:
            continue
        try:
            text.encode()
            yield _entry(origin, text, json.loads(text))
        except UnicodeEncodeError:
            yield Entry(origin, text, problem="this is not UTF-8 text")
        except (ValueError, RecursionError) as error:
            yield Entry(origin, text, problem=f"this is not valid JSON ({getattr(error, 'msg', error)})")


def _document(path: Path) -> Iterator[Entry]:
    """An array, or indented events one after another, as `jq` prints them."""
    text, position, number = read_text(path, DOCUMENT_LIMIT).rstrip(), 0, 0
    while position < len(text):
        while text[position].isspace():
            position += 1
        try:
            value, position = json.JSONDecoder().raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise CascadeError(f"{path.name}:{error.lineno}: this is not valid JSON ({error.msg})") from None
        except RecursionError:
            raise CascadeError(f"{path.name}: the JSON is nested too deeply") from None
        for item in value if isinstance(value, list) else [value]:
            number += 1
            yield _entry(f"{path.name}, event {number}", json.dumps(item), item)


def _entry(origin: str, text: str, value: Any) -> Entry:
    if isinstance(value, dict) and "entityUrn" in value:
        value = {"event_type": MCL, "event": value}
    if not (isinstance(value, dict) and "event_type" in value and isinstance(value.get("event"), dict)):
        return Entry(origin, text, problem="this is no event: it has neither `event_type` and `event`, nor `entityUrn`")
    for key in ("aspect", "previousAspectValue"):
        aspect = value["event"].get(key)
        if isinstance(aspect, dict) and isinstance(body := aspect.get("value", aspect.get("json")), dict):
            value["event"][key] = {"value": json.dumps(body), "contentType": "application/json"}
    return Entry(origin, text, value)
