"""Applies DataHub's JSON patches, whose paths name a list's items by key rather than by position."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

from cascade_action.model.schema import Json

# The aspects that are one list of labels: the list's field, and the key of its items.
LABEL_LISTS = {
    "globalTags": ("tags", "tag"),
    "glossaryTerms": ("terms", "urn"),
    "structuredProperties": ("properties", "propertyUrn"),
}

_NESTED_KEY = "\u241f"
_COLUMN_LINEAGE = "fineGrainedLineages"
_STAMP = {"time": 0, "actor": "urn:li:corpuser:__datahub_system"}

# By the name of the list. No keys means a list of strings.
_KEYS: dict[str, Sequence[str]] = {
    "assets": ["destinationUrn"],
    "chartEdges": ["destinationUrn"],
    "charts": [],
    "dashboards": ["destinationUrn"],
    "datasetEdges": ["destinationUrn"],
    "datasets": [],
    "domains": [],
    "editableSchemaFieldInfo": ["fieldPath"],
    "inputDatajobEdges": ["destinationUrn"],
    "inputDatasetEdges": ["destinationUrn"],
    "inputDatasetFields": [],
    "inputEdges": ["destinationUrn"],
    "outputDatasetEdges": ["destinationUrn"],
    "outputDatasetFields": [],
    "owners": ["owner", "type"],
    "siblings": [],
    "upstreams": ["dataset"],
    **{field: [key] for field, key in LABEL_LISTS.values()},
}
_BLANKS: dict[str, Json] = {
    "glossaryTerms": {"terms": [], "auditStamp": _STAMP},
    "siblings": {"siblings": [], "primary": False},
    "upstreamLineage": {"upstreams": []},
}


def pointer(*parts: str) -> str:
    """A JSON pointer: `tags` and `a/b` give `/tags/a~1b`."""
    return "".join("/" + part.replace("~", "~0").replace("/", "~1") for part in parts)


def patched(name: str, value: Json | None, patch: Any) -> Json:
    """A patched copy. The patch is a list of operations, or an envelope that also names the lists' keys."""
    result = copy.deepcopy(_BLANKS.get(name, {}) if value is None else value)
    try:
        enveloped = isinstance(patch, dict)
        keys = _KEYS | patch.get("arrayPrimaryKeys", {}) if enveloped else _KEYS
        for operation in patch["patch"] if enveloped else patch:
            path = [part.replace("~1", "/").replace("~0", "~") for part in operation["path"].split("/")[1:]]
            _Operation(operation, keys).in_record(result, path)
    except (AttributeError, IndexError, KeyError, TypeError):
        raise ValueError(f"the patch does not fit {name}") from None
    return result


class _Operation:
    def __init__(self, operation: Json, keys: Mapping[str, Sequence[str]]) -> None:
        if operation["op"] not in ("add", "replace", "remove"):
            raise ValueError(f"a patch cannot {operation['op']}")
        self._removes = operation["op"] == "remove"
        self._value: Any = None if self._removes else copy.deepcopy(operation["value"])
        self._keys = keys

    def in_record(self, record: Json, path: list[str]) -> None:
        field, *rest = path
        if self._removes and field not in record:
            return
        if not rest and self._removes:
            del record[field]
        elif not rest:
            record[field] = self._value
        elif field == _COLUMN_LINEAGE:
            self._in_column_lineage(record.setdefault(field, []), rest)
        elif field in self._keys:
            self._in_list(record.setdefault(field, []), self._keys[field], rest)
        else:
            self.in_record(record.setdefault(field, copy.deepcopy(_BLANKS.get(field, {}))), rest)

    def _in_list(self, items: list[Any], keys: Sequence[str], path: list[str]) -> None:
        width = len(keys) or 1
        wanted, rest = path[:width], path[width:]
        places = [place for place, item in enumerate(items) if _key_of(item, keys)[: len(wanted)] == wanted]
        if rest:
            if not places and not self._removes:
                places = [len(items)]
                items.append(dict(zip(keys, wanted, strict=True)))
            for place in places:
                self.in_record(items[place], rest)
            return
        for place in reversed(places):
            del items[place]
        if not self._removes:
            items.insert(places[0] if places else len(items), self._value if keys else wanted[0])

    def _in_column_lineage(self, entries: list[Json], path: list[str]) -> None:
        if len(path) != 4:
            raise ValueError("a patch of column lineage names the operation, column, query and upstream column")
        operation, column, query, upstream = path
        named = {"transformOperation": operation, "query": query}
        fitting = [
            entry
            for entry in entries
            if entry.get("downstreams") == [column] and all(entry.get(key, "NONE") == named[key] for key in named)
        ]
        for entry in fitting:
            entry["upstreams"] = [urn for urn in entry.get("upstreams", []) if urn != upstream]
        if self._removes:
            entries[:] = [entry for entry in entries if entry not in fitting or entry["upstreams"]]
        elif fitting:
            fitting[0]["upstreams"].append(upstream)
        else:
            ends = {"upstreamType": "FIELD_SET", "upstreams": [upstream], "downstreamType": "FIELD"}
            given = {key: text for key, text in named.items() if text != "NONE"}
            entries.append(ends | {"downstreams": [column]} | given | self._value)


def _key_of(item: Any, keys: Sequence[str]) -> list[str]:
    if not keys:
        return [item]
    parts = []
    for key in keys:
        part = item
        for field in key.split(_NESTED_KEY):
            part = part.get(field, "") if part else ""
        parts.append(part)
    return parts
