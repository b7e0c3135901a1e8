"""The stand-in server's storage and graph index. It shares no code with the embedded catalog, which it checks."""

import copy
from collections import defaultdict
from typing import NamedTuple
from urllib.parse import quote

from tests.support import gms_schemas
from tests.support.gms_schemas import Invalid

_STAMP = {"time": 1, "actor": "urn:li:corpuser:__datahub_system"}
# The aspects that take a plain patch: their list, its key, and the templates of what is inside its items.
_TEMPLATES = {
    "globalTags": ("tags", "tag", ()),
    "glossaryTerms": ("terms", "urn", ()),
    "structuredProperties": ("properties", "propertyUrn", ()),
    "editableSchemaMetadata": ("editableSchemaFieldInfo", "fieldPath", ("globalTags", "glossaryTerms")),
}


class Row(NamedTuple):
    value: dict
    version: int


class Store:
    def __init__(self):
        self.rows = {}  # by (urn, aspect name)
        self._edges = defaultdict(lambda: defaultdict(set))  # destination, then the aspect that holds the edges

    def put(self, urn, name, value):
        old = self.rows.get((urn, name))
        if old and old.value == value:
            return
        self.delete(urn, name)
        self.rows[urn, name] = Row(value, old.version + 1 if old else 1)
        if aspects := gms_schemas.entities().get(gms_schemas.kind(urn)):
            self.rows.setdefault((urn, aspects[0]), Row({}, 1))
        for edge in _edges(urn, name, value):
            self._edges[edge[2]][urn, name].add(edge)

    def delete(self, urn, name):
        if old := self.rows.pop((urn, name), None):
            for edge in _edges(urn, name, old.value):
                self._edges[edge[2]].pop((urn, name), None)

    def incoming(self, urns, types):
        found = {edge for urn in urns for edges in self._edges.get(urn, {}).values() for edge in edges}
        return sorted(edge for edge in found if edge[1] in types)

    def check_properties(self, assignments):
        for assignment in assignments:
            definition = self.rows.get((assignment["propertyUrn"], "propertyDefinition"))
            if not definition:
                raise Invalid(f"Unexpected null value found for {assignment['propertyUrn']} definition")
            member = "double" if definition.value["valueType"].endswith(".number") else "string"
            if any(member not in typed for typed in assignment["values"]):
                raise Invalid(f"Property {assignment['propertyUrn']} takes a {member}")


def _edges(urn, name, value):
    for relationship, destination, _ in gms_schemas.relationships(name, value):
        yield urn, relationship, destination
    for entry in value.get("fineGrainedLineages", ()):
        for column in entry.get("downstreams", ()):
            yield from ((column, "DownstreamOf", upstream) for upstream in entry.get("upstreams", ()))
    for entry in value["fields"] if name == "inputFields" else ():
        if "schemaField" in entry:
            path = "".join(quote(char) if char in ",()" else char for char in entry["schemaField"]["fieldPath"])
            yield f"urn:li:schemaField:({urn},{path})", "DownstreamOf", entry["schemaFieldUrn"]


def patch(name, value, operations):
    """As the server does it: lists become maps by key, the patch is applied, and the maps become lists again."""
    if name == "upstreamLineage" and isinstance(operations, list):
        return _add_lineage(copy.deepcopy(value or {}), operations)
    if name not in _TEMPLATES or not isinstance(operations, list):
        raise Invalid(f"Aspect {name} does not take this patch")
    document = _to_maps(name, copy.deepcopy(value or {}))
    for operation in operations:
        *parents, last = _path(operation)
        if "" in (*parents, last):
            raise Invalid(f"Cannot apply {operation['path']}")
        node = document
        for key in parents:
            node = node.setdefault(key, {})
        if operation["op"] == "remove":
            node.pop(last, None)
        else:
            node[last] = operation["value"]
    return _to_lists(name, document)


def _path(operation):
    return [key.replace("~1", "/").replace("~0", "~") for key in operation["path"].split("/")[1:]]


def _add_lineage(lineage, operations):
    """The patch that dbt's ingestion sends, which only adds."""
    upstreams = {upstream["dataset"]: upstream for upstream in lineage.get("upstreams", ())}
    flows = lineage.get("fineGrainedLineages", [])
    for operation in operations:
        match operation["op"], _path(operation):
            case "add", ["upstreams", dataset]:
                upstreams[dataset] = operation["value"]
            case "add", ["fineGrainedLineages", transform, column, "NONE", upstream]:
                flow = {"upstreamType": "FIELD_SET", "upstreams": [upstream], "transformOperation": transform}
                flow |= {"downstreamType": "FIELD", "downstreams": [column], **operation["value"]}
                flows += [] if flow in flows else [flow]
            case _:
                raise Invalid(f"Cannot apply {operation['path']}")
    return {"upstreams": list(upstreams.values()), "fineGrainedLineages": flows}


def _to_maps(name, record):
    field, key, inner = _TEMPLATES[name]
    record[field] = {item[key]: item for item in record.get(field, ())}
    for item in record[field].values():
        item.update({nested: _to_maps(nested, item[nested]) for nested in inner if nested in item})
    return record


def _to_lists(name, record):
    field, _, inner = _TEMPLATES[name]
    if isinstance(record[field], dict):
        record[field] = list(record[field].values())
    for item in record[field]:
        item.update({nested: _to_lists(nested, item[nested]) for nested in inner if nested in item})
    return {"auditStamp": _STAMP} | record if name == "glossaryTerms" else record
