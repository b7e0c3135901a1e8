"""Whether a consumer takes a dataset's affected columns, by what the catalog says. None means that it does not."""

import re
from collections.abc import Callable, Iterable

from cascade_action.detect.names import words
from cascade_action.impact.entity import Entity, fields_in
from cascade_action.impact.taint import Hit, Taint, by_table, listed, not_ruled_out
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


def by_metadata(consumer: Entity, parent: Entity, taint: Taint) -> Hit | None:
    return _JUDGES.get(consumer.kind, _by_column_lineage)(consumer, parent, taint)


def as_output(output: Entity, job: Entity, taint: Taint) -> Hit | None:
    """A job's affected columns are those that it writes."""
    written = {field.column for flow in job.flows for field in flow.downstreams if field.parent in output.members}
    if not written:
        return by_table(f"is written by {job.name}; no column lineage is recorded")
    if columns := taint.columns & written:
        return Hit(Grade.CONFIRMED, Basis.COLUMN_LINEAGE, f"gets {listed(columns)} from {job.name}", Taint(columns))
    return None


def _by_column_lineage(consumer: Entity, parent: Entity, taint: Taint) -> Hit | None:
    """Datasets and jobs."""
    inputs = _columns_of(parent, consumer.strings("dataJobInputOutput", "inputDatasetFields"))
    reads, fed = set(taint.among(inputs)), set()
    for flow in consumer.flows:
        upstream = [field.column for field in flow.upstreams if field.parent in parent.members]
        inputs += upstream
        if taken := taint.among(upstream):
            reads |= taken
            fed |= {field.column for field in flow.downstreams}
    if reads:
        passed_on = Taint(frozenset(fed)) if fed else Taint(whole=Grade.CONFIRMED)
        reason = f"takes {listed(reads)} from {parent.name}"
        return Hit(Grade.CONFIRMED, Basis.COLUMN_LINEAGE, reason, passed_on, frozenset(reads))
    if inputs:
        return not_ruled_out(f"selects other columns of {parent.name}, but lineage does not show filters or joins")
    return by_table(f"reads {parent.name}; no column lineage is recorded")


def _by_input_fields(consumer: Entity, parent: Entity, taint: Taint) -> Hit | None:
    """Charts and dashboards."""
    shown = _columns_of(parent, consumer.strings("inputFields", "fields.schemaFieldUrn"))
    if not shown:
        return by_table(f"reads {parent.name}; its fields are not recorded")
    return _certainly("shows", taint.among(shown), parent)


def _by_assertion(consumer: Entity, parent: Entity, taint: Taint) -> Hit | None:
    checked = [field.column for field in fields_in(consumer.strings("assertionInfo", *_ASSERTED_FIELDS))]
    checked += map(column_name, consumer.strings("assertionInfo", *_ASSERTED_PATHS))
    logic = "\n".join(consumer.strings("assertionInfo", *_ASSERTION_LOGIC))
    return _certainly("checks", taint.among(checked), parent) or _by_name(
        "names", _mentions(logic, taint.columns), parent
    )


def _by_feature_name(consumer: Entity, parent: Entity, taint: Taint) -> Hit | None:
    """DataHub cannot tie a feature to a column, so only its properties and its name can."""
    columns = {column.name.casefold() for column in parent.schema or ()} | taint.columns
    properties = consumer.properties("mlFeatureProperties") | consumer.properties("mlPrimaryKeyProperties")
    stated = {part.strip().casefold() for value in properties.values() for part in str(value).split(",")} & columns
    if hit := _certainly("is declared to be built on", taint.among(stated), parent):
        return hit
    if named := _named_after(consumer.name, columns):
        return _by_name("is named after", taint.among(named), parent)
    return None if stated else not_ruled_out(f"is built on {parent.name}; its name does not tell on which columns")


def _named_after(feature: str, columns: set[str]) -> set[str]:
    """`avg_order_amount_30d` is named after `order_amount`, and then not after `amount`."""
    if feature.casefold() in columns:
        return {feature.casefold()}
    within = {column for column in columns if words(column) and words(column) <= words(feature)}
    return {column for column in within if not any(words(column) < words(other) for other in within)}


def _mentions(text: str, names: Iterable[str]) -> frozenset[str]:
    return frozenset(name for name in names if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE))


def _columns_of(parent: Entity, field_urns: Iterable[str]) -> list[str]:
    return [field.column for field in fields_in(field_urns) if field.parent in parent.members]


def _certainly(verb: str, reads: frozenset[str], parent: Entity) -> Hit | None:
    reason = f"{verb} {listed(reads)} of {parent.name}"
    return Hit(Grade.CONFIRMED, Basis.COLUMN_LINEAGE, reason, Taint(whole=Grade.CONFIRMED), reads) if reads else None


def _by_name(verb: str, reads: frozenset[str], parent: Entity) -> Hit | None:
    reason = f"{verb} {listed(reads)} of {parent.name}"
    return Hit(Grade.POSSIBLE, Basis.NAME, reason, Taint(whole=Grade.POSSIBLE), reads) if reads else None


_JUDGES: dict[str, Callable[[Entity, Entity, Taint], Hit | None]] = {
    "chart": _by_input_fields,
    "dashboard": _by_input_fields,
    "assertion": _by_assertion,
    "mlFeature": _by_feature_name,
    "mlPrimaryKey": _by_feature_name,
}
