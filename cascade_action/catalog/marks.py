"""Cascade's tags and structured properties on assets, and the entities that define them."""

from collections.abc import Iterator, Mapping
from functools import partial

from cascade_action.catalog.goals import Goal, Key, created
from cascade_action.catalog.patches import LABEL_LISTS, pointer
from cascade_action.catalog.protocol import Amend, Versioned, Write
from cascade_action.model.passport import Marks, Tag
from cascade_action.model.schema import Json
from cascade_action.model.urns import entity_type

_WITH_PROPERTIES = (
    *("dataset", "chart", "dashboard", "dataFlow", "dataJob", "container", "dataProduct"),
    *("mlFeature", "mlFeatureTable", "mlPrimaryKey", "mlModel", "mlModelGroup"),
)
# A definition that names a type which the server lacks is refused, so the newest types get only tags.
_NEWEST = ("metric", "semanticModel", "api", "application", "aiAgent")
MARKED_TYPES = (*_WITH_PROPERTIES, "assertion", "mlModelDeployment", "notebook", *_NEWEST)

_TAGS = {
    Tag.BREAKING_PENDING: ("#D92D20", "A schema change here breaks assets downstream, and is not repaired yet."),
    Tag.MIGRATED: ("#12B76A", "A breaking schema change here has been repaired downstream."),
    Tag.IMPACTED: ("#F79009", "A schema change upstream affects this asset."),
    Tag.RETRAIN_SUGGESTED: ("#7A5AF8", "A schema change upstream affects this model's inputs."),
}
_PROPERTIES = {
    "passport": ("string", "The URN of the document that records the incident."),
    "state": ("string", "Where the incident stands."),
    "decision": ("string", "PASS, PASS_WITH_REMEDIATION, REVIEW or BLOCK."),
    "risk": ("number", "The risk of the change, from 0 to 100."),
}


def property_urn(name: str) -> str:
    return f"urn:li:structuredProperty:cascade.{name}"


def mark_keys(urn: str) -> list[Key]:
    return [(urn, "globalTags"), (urn, "structuredProperties")]


def mark_goals(urn: str, marks: Marks) -> Iterator[Goal]:
    """The goals for an asset's tags and properties, as far as its type of entity accepts them."""
    if entity_type(urn) in MARKED_TYPES:
        tags = {tag.urn: {"tag": tag.urn} if tag in marks.tags else None for tag in Tag}
        yield Goal((urn, "globalTags"), partial(_amend, urn, "globalTags", tags))
    if entity_type(urn) in _WITH_PROPERTIES:
        values = vars(marks.properties) if marks.properties else {}
        properties = {property_urn(name): _assignment(name, values.get(name)) for name in _PROPERTIES}
        yield Goal((urn, "structuredProperties"), partial(_amend, urn, "structuredProperties", properties))


def definition_goals(marks: Mapping[str, Marks]) -> list[Goal]:
    """The definitions that these marks need. One that exists is left as it is."""
    tags = {tag for urn, mark in marks.items() if entity_type(urn) in MARKED_TYPES for tag in mark.tags}
    goals = [created(tag.urn, "tagProperties", _tag_definition(tag)) for tag in sorted(tags)]
    if any(mark.properties and entity_type(urn) in _WITH_PROPERTIES for urn, mark in marks.items()):
        goals += [created(property_urn(name), "propertyDefinition", _definition(name)) for name in _PROPERTIES]
    return goals


def _amend(urn: str, name: str, wanted: dict[str, Json | None], current: Versioned) -> Write | None:
    field, key = LABEL_LISTS[name]
    present = {entry.get(key): entry for entry in (current.value or {}).get(field, [])}
    operations: list[Json] = []
    for mark, entry in wanted.items():
        if entry is None and mark in present:
            operations.append({"op": "remove", "path": pointer(field, mark)})
        elif entry and not entry.items() <= present.get(mark, {}).items():
            operations.append({"op": "add", "path": pointer(field, mark), "value": entry})
    return Amend(urn, name, operations) if operations else None


def _assignment(name: str, value: str | int | None) -> Json | None:
    if value is None:
        return None
    typed = {"string": str(value)} if isinstance(value, str) else {"double": float(value)}
    return {"propertyUrn": property_urn(name), "values": [typed]}


def _tag_definition(tag: Tag) -> Json:
    colour, description = _TAGS[tag]
    return {"name": tag.value, "description": description, "colorHex": colour}


def _definition(name: str) -> Json:
    kind, description = _PROPERTIES[name]
    return {
        "qualifiedName": f"cascade.{name}",
        "displayName": f"Cascade {name}",
        "description": description,
        "valueType": f"urn:li:dataType:datahub.{kind}",
        "cardinality": "SINGLE",
        "entityTypes": [f"urn:li:entityType:datahub.{entity}" for entity in _WITH_PROPERTIES],
    }
