"""Reads DataHub metadata files, as the `file` sink writes them, into what a server would hold after ingesting them."""

import json
from pathlib import Path
from typing import Any

from cascade_action.catalog.aspects import checked, decoder_for, key_aspect, parse
from cascade_action.catalog.patches import patched
from cascade_action.catalog.protocol import Aspects
from cascade_action.catalog.siblings import missing_siblings
from cascade_action.errors import CascadeError
from cascade_action.model.schema import Json
from cascade_action.model.urns import entity_type
from cascade_action.util.garbage import collector_paused
from cascade_action.util.text import MEGABYTE, json_values, read_text

SIZE_LIMIT = 256 * MEGABYTE

Entities = dict[str, Aspects]  # by URN

_CHANGE_TYPES = ("UPSERT", "UPDATE", "RESTATE", "CREATE", "CREATE_ENTITY", "PATCH", "DELETE")


def read_entities(path: Path) -> Entities:
    entities: Entities = {}
    with collector_paused():
        for number, entry in enumerate(read_entries(path), 1):
            try:
                _ingest(entities, entry)
            except (ValueError, RecursionError) as error:
                raise CascadeError(f"{path}: entry {number}{_label(entry)}: {error}") from None
        for urn in list(entities):
            pair = missing_siblings(urn, lambda urn, name: entities.get(urn, {}).get(name))
            for member, siblings in pair.items():
                entities.setdefault(member, {})["siblings"] = siblings
    return entities


def read_entries(path: Path) -> list[Any]:
    """The entries of a JSON array, or of a file that has them one after another, as in JSON Lines."""
    text = read_text(path, SIZE_LIMIT)
    if not text or text.isspace():
        raise CascadeError(f"{path} is empty; a metadata file without entries holds []")
    try:
        return list(json_values(text, decoder_for(text)))
    except json.JSONDecodeError as error:
        raise CascadeError(f"{path}:{error.lineno}:{error.colno}: this is not JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise CascadeError(f"{path}: a value is too long or nested too deeply to be metadata") from None


def as_proposal(urn: str, name: str, value: Json) -> Json:
    return {
        "entityType": entity_type(urn),
        "entityUrn": urn,
        "changeType": "UPSERT",
        "aspectName": name,
        "aspect": {"json": value},
    }


def _ingest(entities: Entities, entry: Any) -> None:
    if not isinstance(entry, dict):
        raise ValueError("expected a JSON object")
    if "proposedSnapshot" in entry:
        _ingest_snapshot(entities, _union_member(entry["proposedSnapshot"])[1])
    elif "entityUrn" in entry:
        _ingest_proposal(entities, entry)
    elif "bucket" not in entry:  # old files hold usage counts, which no entity owns
        raise ValueError("it has neither `entityUrn` nor `proposedSnapshot`; is this the output of a `file` sink?")


def _ingest_snapshot(entities: Entities, snapshot: Json) -> None:
    aspects = entities.setdefault(_urn(snapshot.get("urn")), {})
    if not isinstance(snapshot.get("aspects"), list):
        raise ValueError("the snapshot has no list of `aspects`")
    for member in snapshot["aspects"]:
        record, value = _union_member(member)
        name = _aspect_name(record.rpartition(".")[2])
        aspects[name] = checked(name, value)


def _ingest_proposal(entities: Entities, proposal: Json) -> None:
    urn, name = _urn(proposal["entityUrn"]), proposal.get("aspectName")
    change = str(proposal.get("changeType", "UPSERT")).strip().upper()
    if change not in _CHANGE_TYPES:
        raise ValueError(f"`changeType` is not one of {', '.join(_CHANGE_TYPES)}")
    if change == "DELETE" and name in (None, key_aspect(urn)):
        entities.pop(urn, None)
        return
    if not isinstance(name, str):
        raise ValueError("it has no `aspectName`")
    if change == "DELETE":
        entities.get(urn, {}).pop(name, None)
        return
    aspects, value = entities.setdefault(urn, {}), _payload(proposal.get("aspect"))
    if change == "PATCH":
        aspects[name] = checked(name, patched(name, aspects.get(name), value))
    elif not (change.startswith("CREATE") and name in aspects):
        aspects[name] = checked(name, value)


def _payload(aspect: Any) -> Any:
    match aspect:
        case {"json": value}:
            return value
        case {"value": str(text)}:
            try:
                return parse(text)
            except json.JSONDecodeError as error:
                raise ValueError(f"`aspect.value` is not JSON: {error}") from None
    raise ValueError("its `aspect` has neither `json` nor a string in `value`")


def _union_member(union: Any) -> tuple[str, Json]:
    match list(union.items()) if isinstance(union, dict) else None:
        case [(record, dict(value))]:
            return record, value
    raise ValueError("a snapshot and each of its aspects is an object under the name of its type")


def _aspect_name(record: str) -> str:
    """`MLModelProperties` gives `mlModelProperties`. The few model-card aspects with other names are never read."""
    return "ml" + record[2:] if record.startswith("ML") else record[:1].lower() + record[1:]


def _urn(urn: Any) -> str:
    if not (isinstance(urn, str) and urn.startswith("urn:li:") and entity_type(urn)):
        raise ValueError(f"{urn!r:.80} is not a URN")
    return urn


def _label(entry: Any) -> str:
    urn = entry.get("entityUrn") if isinstance(entry, dict) else None
    return f" ({urn!s:.200})" if urn else ""
