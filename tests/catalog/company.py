"""A small graph with one entity of each kind, valid on a real server."""

from cascade_action.catalog.metadata_file import as_proposal
from cascade_action.model.passport import CatalogRecord, Marks, Passport, Properties, Tag, passport_urn
from cascade_action.model.urns import field_urn
from tests.support.schemas import dataset

STAMP = {"time": 0, "actor": "urn:li:corpuser:unknown"}
PII = "urn:li:tag:PII"


def tags(*urns):
    return {"tags": [{"tag": urn} for urn in urns]}


def field(path, **more):
    return {
        "fieldPath": path,
        "nativeDataType": "text",
        "type": {"type": {"com.linkedin.schema.StringType": {}}},
    } | more


def schema(*fields):
    return {
        "schemaName": "table",
        "platform": "urn:li:dataPlatform:postgres",
        "version": 0,
        "hash": "",
        "platformSchema": {"com.linkedin.schema.OtherSchema": {"rawSchema": ""}},
        "fields": [field(each) if isinstance(each, str) else each for each in fields],
    }


def lineage(urn, upstream, *columns):
    ends = {"upstreamType": "FIELD_SET", "downstreamType": "FIELD"}
    return {
        "upstreams": [{"auditStamp": STAMP, "dataset": upstream, "type": "TRANSFORMED"}],
        "fineGrainedLineages": [
            ends | {"upstreams": [field_urn(upstream, name)], "downstreams": [field_urn(urn, name)]} for name in columns
        ],
    }


class Company:
    """Its names hold `prefix`, so that runs against one live server stay apart."""

    def __init__(self, prefix="wh"):
        self.prefix = prefix
        self.orders = dataset(f"{prefix}.raw.orders")
        self.staging = dataset(f"{prefix}.analytics.stg_orders")
        self.odd = dataset(f"{prefix}.raw.a+b (größe) 100%")
        self.removed = dataset(f"{prefix}.old.orders")
        self.chart = f"urn:li:chart:(looker,{prefix})"
        self.dashboard = f"urn:li:dashboard:(looker,{prefix})"
        self.job = f"urn:li:dataJob:(urn:li:dataFlow:(airflow,{prefix},PROD),train)"
        self.feature = f"urn:li:mlFeature:({prefix},coupon)"
        self.table = f"urn:li:mlFeatureTable:(urn:li:dataPlatform:feast,{prefix})"
        self.model = f"urn:li:mlModel:(urn:li:dataPlatform:mlflow,{prefix},PROD)"
        self.deployment = f"urn:li:mlModelDeployment:(urn:li:dataPlatform:sagemaker,{prefix},PROD)"
        self.assertion = f"urn:li:assertion:{prefix}"

    def aspects(self):
        info = {"title": "Sales", "description": "", "lastModified": {"created": STAMP, "lastModified": STAMP}}
        user_id = field_urn(self.orders, "user_id")
        asserted = {"dataset": self.orders, "scope": "DATASET_COLUMN", "fields": [user_id], "operator": "NOT_NULL"}
        trained = {"mlFeatures": [self.feature], "deployments": [self.deployment], "trainingJobs": [self.job]}
        return [
            (self.orders, "schemaMetadata", schema("order_id", "customer_id")),
            (self.orders, "globalTags", tags(PII)),
            (self.staging, "upstreamLineage", lineage(self.staging, self.orders, "user_id")),
            (self.odd, "status", {"removed": False}),
            (self.removed, "status", {"removed": True}),
            (self.removed, "upstreamLineage", lineage(self.removed, self.odd)),
            (self.chart, "chartInfo", info | {"inputs": [{"string": self.staging}]}),
            (self.chart, "inputFields", {"fields": [{"schemaFieldUrn": user_id, "schemaField": field("buyer")}]}),
            (self.dashboard, "dashboardInfo", info | {"chartEdges": [{"destinationUrn": self.chart}]}),
            (self.job, "dataJobInputOutput", {"inputDatasets": [self.orders], "outputDatasets": []}),
            (self.feature, "mlFeatureProperties", {"sources": [self.orders]}),
            (self.table, "mlFeatureTableProperties", {"mlFeatures": [self.feature]}),
            (self.model, "mlModelProperties", trained),
            (self.deployment, "mlModelDeploymentProperties", {"description": "Serves scores."}),
            (self.assertion, "assertionInfo", {"type": "DATASET", "datasetAssertion": asserted}),
        ]

    def proposals(self):
        return [as_proposal(*aspect) for aspect in self.aspects()]

    def passport(self, state="proposed", updated=2000):
        related = (self.staging, self.model, self.deployment, self.assertion, field_urn(self.orders, "user_id"))
        text = "# Größe 🚚\n`user_id` is now `customer_id`."
        return Passport(self.prefix, self.orders, state, f"[{state}] orders", text, "5ea1", 1000, updated, related)

    def record(self, **more):
        properties = Properties(passport_urn(self.prefix), "proposed", "REVIEW", 55)
        impacted = Marks(frozenset({Tag.IMPACTED}), properties)
        marks = dict.fromkeys((self.staging, self.chart, self.deployment, self.assertion), impacted)
        marks[self.orders] = Marks(frozenset({Tag.BREAKING_PENDING}), properties)
        marks[self.model] = Marks(frozenset({Tag.IMPACTED, Tag.RETRAIN_SUGGESTED}), properties)
        return CatalogRecord(self.passport(), marks, **more)
