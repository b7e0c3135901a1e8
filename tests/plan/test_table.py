"""Finding the table in a catalog, and the metadata that deprecates its columns."""

import json

import pytest

from cascade_action.catalog.embedded import EmbeddedCatalog
from cascade_action.config.settings import Config
from cascade_action.errors import CascadeError
from cascade_action.model.change import Change, Kind
from cascade_action.model.urns import DatasetKey, field_urn
from cascade_action.plan.deprecation import deprecations
from cascade_action.plan.table import TableKind, find_table


def urn(name, platform="postgres", env="PROD"):
    return DatasetKey(platform, name, env).urn


def columns(*paths):
    fields = [{"fieldPath": path, "nativeDataType": "text", "type": {"type": {}}} for path in paths]
    return {"schemaMetadata": {"fields": fields}}


def node(table=None, **properties):
    paired = {"siblings": {"siblings": [table], "primary": True}} if table else {}
    return columns("ID", "EMAIL") | {"datasetProperties": {"customProperties": properties}} | paired


def paired_with(name):
    return {"siblings": {"siblings": [urn(name, "dbt")], "primary": False}}


PLAIN = columns("id", "email")
V2_PATH = "[version=2.0].[type=string].email"
CATALOG = {
    urn("wh.raw.customers"): PLAIN | paired_with("wh.raw.customers"),
    urn("wh.raw.customers", "dbt"): node(urn("wh.raw.customers"), node_type="source"),
    urn("wh.raw.customers", env="DEV"): PLAIN,
    urn("wh.raw.leads"): PLAIN,
    urn("wh.raw.leads", "dbt"): node(node_type="source"),
    urn("wh.raw.orders"): PLAIN,
    urn("wh.old.orders"): PLAIN,
    urn("wh.old.orders", "snowflake"): PLAIN,
    urn("wh.raw.gone"): PLAIN | {"status": {"removed": True}},
    urn("wh.raw.bare"): {"status": {"removed": False}},
    urn("wh.raw.scratch", env="DEV"): PLAIN,
    urn("wh.raw.active"): PLAIN | {"subTypes": {"typeNames": ["View"]}},
    urn("wh.raw.events", "databricks"): columns(V2_PATH),
    urn("wh.raw.feed", "dbt"): node(node_type="source", manifest_adapter="redshift"),
    urn("wh.marts.spend"): paired_with("wh.marts.spend"),
    urn("wh.marts.spend", "dbt"): node(urn("wh.marts.spend"), node_type="model", dbt_file_path="models/spend.sql"),
    urn("wh.marts.helper", "dbt"): node(node_type="model", materialization="ephemeral"),
    urn("eu.wh.raw.visits", "snowflake"): PLAIN | {"datasetProperties": {"qualifiedName": "WH.RAW.Visits"}},
}


@pytest.fixture
def find(tmp_path):
    entries = [
        {
            "entityType": "dataset",
            "entityUrn": key,
            "changeType": "UPSERT",
            "aspectName": name,
            "aspect": {"json": value},
        }
        for key, aspects in CATALOG.items()
        for name, value in aspects.items()
    ]
    (tmp_path / "catalog.json").write_text(json.dumps(entries))
    catalog = EmbeddedCatalog(tmp_path / "catalog.json", tmp_path / "state")
    return lambda name: find_table(catalog, Config(), name)


@pytest.mark.parametrize(
    ("name", "found", "platform", "kind"),
    [
        ("CUSTOMERS", urn("wh.raw.customers"), "postgres", TableKind.TABLE),
        (urn("wh.raw.customers", "dbt"), urn("wh.raw.customers"), "postgres", TableKind.TABLE),
        ("leads", urn("wh.raw.leads"), "postgres", TableKind.TABLE),
        ("raw.orders", urn("wh.raw.orders"), "postgres", TableKind.TABLE),
        (urn("wh.old.orders", "snowflake"), urn("wh.old.orders", "snowflake"), "snowflake", TableKind.TABLE),
        ("active", urn("wh.raw.active"), "postgres", TableKind.VIEW),
        ("feed", urn("wh.raw.feed", "dbt"), "redshift", TableKind.TABLE),
        ("spend", urn("wh.marts.spend", "dbt"), "postgres", TableKind.MODEL),
        ("helper", urn("wh.marts.helper", "dbt"), "dbt", TableKind.EPHEMERAL),
    ],
)
def test_a_name_means_one_table(find, name, found, platform, kind):
    table = find(name)
    assert (table.urn, table.platform, table.kind) == (found, platform, kind)


def test_the_warehouse_s_own_spelling_is_kept(find):
    assert find("visits").name == "WH.RAW.Visits"


def test_an_ambiguous_name_lists_candidates_that_can_be_given_back(find):
    with pytest.raises(CascadeError, match="3 tables fit orders") as raised:
        find("orders")
    candidates = [line.strip() for line in str(raised.value).splitlines()[1:]]
    assert candidates == [urn("wh.old.orders"), "wh.raw.orders", urn("wh.old.orders", "snowflake")]
    assert len({find(candidate).urn for candidate in candidates}) == 3


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("", "name the table"),
        ("clients", "no table clients$"),
        ("row.customers", "did you mean wh.raw.customers"),
        ("gone", "no table gone"),
        (urn("wh.raw.gone"), "no columns"),
        (urn("wh.raw.unheard_of"), "no columns"),
        ("bare", "no columns"),
        ("scratch", "keeps Cascade from watching"),
    ],
)
def test_a_name_that_means_no_table_is_refused(find, name, said):
    with pytest.raises(CascadeError, match=said):
        find(name)


def test_datahub_reads_the_deprecations(find, tmp_path):
    from datahub.ingestion.source.file import read_metadata_file

    changes = [Change(Kind.RENAME, "email", "mail"), Change(Kind.DROP, "id")]
    entries = deprecations(find("customers"), changes) + deprecations(find("events"), changes[:1])
    (tmp_path / "deprecation.json").write_text(json.dumps(entries))

    proposals = list(read_metadata_file(tmp_path / "deprecation.json"))
    assert all(proposal.validate() and proposal.aspect.deprecated for proposal in proposals)
    table, dbt, events = urn("wh.raw.customers"), urn("wh.raw.customers", "dbt"), urn("wh.raw.events", "databricks")
    assert {proposal.entityUrn: proposal.aspect.replacement for proposal in proposals} == {
        field_urn(table, "email"): field_urn(table, "mail"),
        field_urn(table, "id"): None,
        field_urn(dbt, "EMAIL"): field_urn(dbt, "mail"),
        field_urn(dbt, "ID"): None,
        field_urn(events, V2_PATH): field_urn(events, V2_PATH.replace("email", "mail")),
    }
    assert proposals[0].aspect.note == "email will be renamed to mail."
