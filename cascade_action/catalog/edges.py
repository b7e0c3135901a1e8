"""The edges that a server's graph index derives from an aspect, as far as they bear on impact."""

from collections.abc import Iterator
from typing import Any

from cascade_action.catalog.protocol import Edge
from cascade_action.model.schema import Json
from cascade_action.model.urns import field_urn

RELATED_ASSET = "RelatedAsset"

_JOBS = {"trainingJobs": "TrainedBy", "downstreamJobs": "UsedBy"}
_ASSERTED = (
    "datasetAssertion.dataset",
    "datasetAssertion.fields",
    "customAssertion.field",
    "customAssertion.fields",
    *(f"{kind}Assertion.entity" for kind in ("custom", "field", "freshness", "schema", "sql", "volume")),
)

# By aspect: where the destinations are, and the relationship to them.
RELATIONSHIPS: dict[str, dict[str, str]] = {
    "aiAgentDependencies": {"tools": "AgentUsesTool"},
    "apiSignature": {"inputDatasetEdges.destinationUrn": "Consumes", "outputDatasetEdges.destinationUrn": "Produces"},
    "applicationLineage": {"inputEdges.destinationUrn": "Consumes", "outputEdges.destinationUrn": "Produces"},
    "assertionInfo": dict.fromkeys(_ASSERTED, "Asserts"),
    "chartInfo": {"inputs.string": "Consumes", "inputEdges.destinationUrn": "Consumes"},
    "dashboardInfo": {
        "charts": "Contains",
        "chartEdges.destinationUrn": "Contains",
        "datasets": "Consumes",
        "datasetEdges.destinationUrn": "Consumes",
        "dashboards.destinationUrn": "DashboardContainsDashboard",
    },
    "dataJobInputOutput": {
        "inputDatasets": "Consumes",
        "inputDatasetEdges.destinationUrn": "Consumes",
        "inputDatasetFields": "Consumes",
        "outputDatasets": "Produces",
        "outputDatasetEdges.destinationUrn": "Produces",
        "outputDatasetFields": "Produces",
        "inputDatajobs": "DownstreamOf",
        "inputDatajobEdges.destinationUrn": "DownstreamOf",
    },
    "dataProcessInfo": {"inputs": "Consumes", "outputs": "Consumes"},
    "dataProcessInstanceInput": {"inputs": "Consumes", "inputEdges.destinationUrn": "DataProcessInstanceConsumes"},
    "dataProcessInstanceOutput": {"outputs": "Produces", "outputEdges.destinationUrn": "DataProcessInstanceProduces"},
    "documentInfo": {"relatedAssets.asset": RELATED_ASSET},
    "incidentInfo": {"entities": "IncidentOn"},
    "inputFields": {"fields.schemaFieldUrn": "consumesField"},
    "metricInfo": {"semanticModel": "ModeledBy"},
    "metricRelationships": {"derivedFrom.destinationUrn": "DerivedFrom"},
    "metricUpstreams": {"datasetUpstreams.destinationUrn": "Consumes", "fieldUpstreams.destinationUrn": "Consumes"},
    "mlFeatureProperties": {"sources": "DerivedFrom"},
    "mlFeatureTableProperties": {"mlFeatures": "Contains", "mlPrimaryKeys": "KeyedBy"},
    "mlModelGroupProperties": _JOBS,
    "mlModelProperties": _JOBS | {"mlFeatures": "Consumes", "deployments": "DeployedTo", "groups": "MemberOf"},
    "mlPrimaryKeyProperties": {"sources": "DerivedFrom"},
    "siblings": {"siblings": "SiblingOf"},
    "upstreamLineage": {"upstreams.dataset": "DownstreamOf"},
    "upstreamMetrics": {"metrics.destinationUrn": "ConsumesMetric"},
}


def edges_of(urn: str, name: str, value: Json) -> Iterator[Edge]:
    for path, relationship in RELATIONSHIPS.get(name, {}).items():
        for destination in strings_at(value, path):
            yield Edge(urn, relationship, destination)


def column_edges_of(urn: str, name: str, value: Json) -> Iterator[Edge]:
    """The many edges that end at a column, which are derived only when someone asks about one."""
    if name == "upstreamLineage":
        yield from (Edge(urn, "DownstreamOf", column) for column in strings_at(value, "fineGrainedLineages.upstreams"))
    if name in ("upstreamLineage", "dataJobInputOutput"):
        for entry in _values_at(value, "fineGrainedLineages"):
            for column in strings_at(entry, "downstreams"):
                yield from (Edge(column, "DownstreamOf", upstream) for upstream in strings_at(entry, "upstreams"))
    elif name == "inputFields":
        for entry in _values_at(value, "fields"):
            for path in strings_at(entry, "schemaField.fieldPath"):
                column = field_urn(urn, path)
                yield from (Edge(column, "DownstreamOf", upstream) for upstream in strings_at(entry, "schemaFieldUrn"))


def strings_at(value: Any, path: str) -> list[str]:
    """The strings at a dotted path, through any lists on the way."""
    return [found for found in _values_at(value, path) if isinstance(found, str)]


def _values_at(value: Any, path: str) -> list[Any]:
    values = [value]
    for field in path.split("."):
        records, values = values, []
        for record in records:
            if isinstance(record, dict) and field in record:
                child = record[field]
                values += child if isinstance(child, list) else [child]
    return values
