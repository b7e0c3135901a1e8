"""Whether a consumer reads a dataset's affected columns, by the catalog's metadata. None means that it does not."""

import re
from collections.abc import Iterable

from cascade_action.detect.names import words
from cascade_action.impact.entity import Entity, fields_in
from cascade_action.impact.hits import AffectedPart, Hit, by_table, listed, not_ruled_out
from cascade_action.model.impact import Basis, Grade
from cascade_action.model.schema import column_name

_ASSERTED_FIELDS = ("datasetAssertion.fields", "customAssertion.field", "customAssertion.fields")
_ASSERTED_PATHS = (
    "fieldAssertion.fieldValuesAssertion.field.path",
    "fieldAssertion.fieldMetricAssertion.field.path",
    "freshnessAssertion.source.field.path",
    "schemaAssertion.schema.fields.fieldPath",
)
_ASSERTION_LOGIC = ("sqlAssertion.statement", "customAssertion.logic", "datasetAssertion.logic")


def by_metadata(consumer: Entity, parent: Entity, affected: AffectedPart) -> Hit | None:
    match consumer.kind:
        case "chart" | "dashboard":
            return _by_input_fields(consumer, parent, affected)
        case "assertion":
            return _by_assertion(consumer, parent, affected)
        case "mlFeature" | "mlPrimaryKey":
            return _by_feature_name(consumer, parent, affected)
    return _by_column_lineage(consumer, parent, affected)


def as_output(output: Entity, job: Entity, affected: AffectedPart) -> Hit | None:
    """Whether a dataset gets any of the affected columns that a job writes."""
    targets = (field for flow in job.column_lineage for field in flow.downstreams)
    written = {field.column for field in targets if field.parent in output.members}
    if not written:
        return by_table(f"is written by {job.name}; no column lineage is recorded")
    if columns := affected.columns & written:
        reason = f"gets {listed(columns)} from {job.name}"
        return Hit(Grade.CONFIRMED, Basis.COLUMN_LINEAGE, reason, AffectedPart(columns))
    return None


def _by_column_lineage(consumer: Entity, parent: Entity, affected: AffectedPart) -> Hit | None:
    inputs = _columns_of(parent, consumer.strings("dataJobInputOutput", "inputDatasetFields"))
    reads, fed = set(affected.among(inputs)), set()
    for flow in consumer.column_lineage_from(parent):
        upstream = [field.column for field in flow.upstreams if field.parent in parent.members]
        inputs += upstream
        if taken := affected.among(upstream):
            reads |= taken
            fed |= {field.column for field in flow.downstreams}
    if reads:
        passed_on = AffectedPart(frozenset(fed)) if fed else AffectedPart(whole=Grade.CONFIRMED)
        reason = f"takes {listed(reads)} from {parent.name}"
        return Hit(Grade.CONFIRMED, Basis.COLUMN_LINEAGE, reason, passed_on, frozenset(reads))
    if inputs:
        return not_ruled_out(f"selects other columns of {parent.name}, but lineage does not show filters or joins")
    return by_table(f"reads {parent.name}; no column lineage is recorded")


def _by_input_fields(consumer: Entity, parent: Entity, affected: AffectedPart) -> Hit | None:
    shown = _columns_of(parent, consumer.strings("inputFields", "fields.schemaFieldUrn"))
    if not shown:
        return by_table(f"reads {parent.name}; its fields are not recorded")
    return _confirmed("shows", affected.among(shown), parent)


def _by_assertion(consumer: Entity, parent: Entity, affected: AffectedPart) -> Hit | None:
    checked = [field.column for field in fields_in(consumer.strings("assertionInfo", *_ASSERTED_FIELDS))]
    checked += map(column_name, consumer.strings("assertionInfo", *_ASSERTED_PATHS))
    logic = "\n".join(consumer.strings("assertionInfo", *_ASSERTION_LOGIC))
    named = frozenset(name for name in affected.columns if _mentions(logic, name))
    return _confirmed("checks", affected.among(checked), parent) or _possible("names", named, parent)


def _by_feature_name(consumer: Entity, parent: Entity, affected: AffectedPart) -> Hit | None:
    """DataHub has no column lineage for a feature, so its properties and its name are the evidence."""
    columns = {column.name.casefold() for column in parent.schema or ()} | affected.columns
    properties = consumer.properties("mlFeatureProperties") | consumer.properties("mlPrimaryKeyProperties")
    stated = {part.strip().casefold() for value in properties.values() for part in str(value).split(",")} & columns
    if hit := _confirmed("is declared to be built on", affected.among(stated), parent):
        return hit
    if named := _named_after(consumer.name, columns):
        return _possible("is named after", affected.among(named), parent)
    return None if stated else not_ruled_out(f"is built on {parent.name}; its name does not tell on which columns")


def _named_after(feature: str, columns: set[str]) -> set[str]:
    """`avg_order_amount_30d` is named after `order_amount`, and then not after `amount`."""
    if feature.casefold() in columns:
        return {feature.casefold()}
    within = {column for column in columns if words(column) and words(column) <= words(feature)}
    return {column for column in within if not any(words(column) < words(other) for other in within)}


def _mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE))


def _columns_of(parent: Entity, field_urns: Iterable[str]) -> list[str]:
    return [field.column for field in fields_in(field_urns) if field.parent in parent.members]


def _confirmed(verb: str, reads: frozenset[str], parent: Entity) -> Hit | None:
    whole = AffectedPart(whole=Grade.CONFIRMED)
    reason = f"{verb} {listed(reads)} of {parent.name}"
    return Hit(Grade.CONFIRMED, Basis.COLUMN_LINEAGE, reason, whole, reads) if reads else None


def _possible(verb: str, reads: frozenset[str], parent: Entity) -> Hit | None:
    reason = f"{verb} {listed(reads)} of {parent.name}"
    return Hit(Grade.POSSIBLE, Basis.NAME, reason, AffectedPart(whole=Grade.POSSIBLE), reads) if reads else None
