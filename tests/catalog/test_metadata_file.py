import json

import pytest
from datahub.emitter.mce_builder import make_tag_urn
from datahub.emitter.mcp import MetadataChangeProposalWrapper
from datahub.ingestion.sink.file import write_metadata_file
from datahub.metadata import schema_classes as sdk
from datahub.specific.dataset import DatasetPatchBuilder

from cascade_action.catalog.metadata_file import SIZE_LIMIT, as_proposal, read_entities
from cascade_action.errors import CascadeError
from cascade_action.model.urns import field_urn
from tests.catalog.company import PII, lineage, schema, tags
from tests.support.schemas import dataset

ORDERS = dataset("wh.raw.größe")
NODE = dataset("wh.raw.größe", "dbt")
OTHER = dataset("wh.raw.other")
ENTRIES = [as_proposal(ORDERS, "schemaMetadata", schema("höhe")), as_proposal(ORDERS, "globalTags", tags(PII))]
ARRAY = json.dumps(ENTRIES, indent=2, ensure_ascii=False)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "metadata.json"


def read(path, entries):
    path.write_text(json.dumps(entries))
    return read_entities(path)


def read_as_the_sink_wrote(path, records):
    write_metadata_file(path, records)
    return read_entities(path)


def test_snapshots_and_proposals_become_what_gms_sends(path):
    column = sdk.SchemaFieldClass("id", sdk.SchemaFieldDataTypeClass(sdk.NumberTypeClass()), "int")
    metadata = sdk.SchemaMetadataClass("t", "urn:li:dataPlatform:postgres", 0, "", sdk.OtherSchemaClass(""), [column])
    feature = "urn:li:mlFeature:(orders,id)"
    records = [
        sdk.MetadataChangeEventClass(sdk.DatasetSnapshotClass(ORDERS, [metadata])),
        sdk.MetadataChangeEventClass(
            sdk.MLFeatureSnapshotClass(feature, [sdk.MLFeaturePropertiesClass(sources=[ORDERS])])
        ),
        MetadataChangeProposalWrapper(entityUrn=OTHER, aspect=metadata),
        MetadataChangeProposalWrapper(entityUrn=NODE, aspect=metadata).make_mcp(),
    ]
    entities = read_as_the_sink_wrote(path, records)
    assert entities[ORDERS] == entities[OTHER] == entities[NODE]
    assert entities[ORDERS]["schemaMetadata"]["fields"][0]["type"] == {"type": {"com.linkedin.schema.NumberType": {}}}
    assert entities[feature]["mlFeatureProperties"]["sources"] == [ORDERS]


def test_the_sdks_patches(path):
    def edge(upstream):
        ends = {"upstreams": [field_urn(upstream, "id")], "downstreams": [field_urn(ORDERS, "id")]}
        return sdk.FineGrainedLineageClass("FIELD_SET", "FIELD", **ends)

    first, second = DatasetPatchBuilder(ORDERS), DatasetPatchBuilder(ORDERS)
    for upstream in (NODE, OTHER, NODE):
        first.add_upstream_lineage(sdk.UpstreamClass(upstream, "COPY")).add_fine_grained_lineage(edge(upstream))
    for name in ("a/b", "gone", "a/b"):
        first.add_tag(sdk.TagAssociationClass(make_tag_urn(name))).add_custom_property(name, "1")
    for owner in ("ana", "bo", "ana"):
        first.add_owner(sdk.OwnerClass(f"urn:li:corpuser:{owner}", "DATAOWNER"))
    first.set_structured_property("tier", "gold").add_term(sdk.GlossaryTermAssociationClass("urn:li:glossaryTerm:x"))
    second.remove_upstream_lineage(OTHER).remove_fine_grained_lineage(edge(OTHER)).remove_owner("urn:li:corpuser:bo")
    second.remove_tag(make_tag_urn("gone")).remove_custom_property("gone").set_structured_property("tier", "iron")

    aspects = read_as_the_sink_wrote(path, [*first.build(), *second.build()])[ORDERS]
    assert [upstream["dataset"] for upstream in aspects["upstreamLineage"]["upstreams"]] == [NODE]
    assert aspects["upstreamLineage"]["fineGrainedLineages"] == [edge(NODE).to_obj()]
    assert aspects["globalTags"] == tags("urn:li:tag:a/b")
    assert aspects["datasetProperties"] == {"customProperties": {"a/b": "1"}}
    assert [owner["owner"] for owner in aspects["ownership"]["owners"]] == ["urn:li:corpuser:ana"]
    assert [each["values"] for each in aspects["structuredProperties"]["properties"]] == [[{"string": "iron"}]]
    assert aspects["glossaryTerms"]["terms"] == [{"urn": "urn:li:glossaryTerm:x"}]


def test_unknown_aspects_are_kept_and_nulls_dropped(path):
    value = {"note": 'say "com.linkedin.pegasus2avro.X": null, please', "gone": None}
    assert read(path, [as_proposal(ORDERS, "custom", value)]) == {ORDERS: {"custom": {"note": value["note"]}}}


def test_later_entries_replace_and_delete(path):
    entries = [
        *ENTRIES,
        as_proposal(ORDERS, "globalTags", tags()),
        as_proposal(ORDERS, "globalTags", tags(PII)) | {"changeType": "CREATE"},
        {"entityUrn": ORDERS, "changeType": "DELETE", "aspectName": "schemaMetadata"},
        as_proposal(OTHER, "globalTags", tags(PII)),
        {"entityUrn": OTHER, "changeType": "DELETE", "aspectName": "datasetKey"},
    ]
    assert read(path, entries) == {ORDERS: {"globalTags": tags()}}


@pytest.mark.parametrize(
    ("aspects", "paired"),
    [
        pytest.param([(ORDERS, "upstreamLineage", lineage(ORDERS, NODE))], True, id="a model's table"),
        pytest.param(
            [(NODE, "upstreamLineage", lineage(NODE, ORDERS)), (NODE, "subTypes", {"typeNames": ["Source"]})],
            True,
            id="a source",
        ),
        pytest.param([(NODE, "upstreamLineage", lineage(NODE, ORDERS))], False, id="a model that reads a table"),
        pytest.param(
            [(ORDERS, "upstreamLineage", {"upstreams": [{"dataset": NODE}, {"dataset": dataset("b", "dbt")}]})],
            False,
            id="two nodes",
        ),
        pytest.param(
            [
                (ORDERS, "upstreamLineage", lineage(ORDERS, NODE)),
                (NODE, "siblings", {"siblings": [OTHER], "primary": False}),
            ],
            False,
            id="already paired",
        ),
    ],
)
def test_siblings_are_derived(path, aspects, paired):
    entities = read(path, [as_proposal(*aspect) for aspect in aspects])
    assert (entities.get(ORDERS, {}).get("siblings") == {"siblings": [NODE], "primary": False}) == paired
    assert (entities.get(NODE, {}).get("siblings") == {"siblings": [ORDERS], "primary": True}) == paired


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(ARRAY.encode("utf-8-sig"), id="byte order mark"),
        pytest.param(ARRAY.replace("\n", "\r\n").encode("utf-16"), id="PowerShell"),
        pytest.param("\n\n".join(map(json.dumps, ENTRIES)).encode(), id="JSON Lines"),
        pytest.param("".join(f" [{json.dumps(entry)}]\n" for entry in ENTRIES).encode(), id="two files joined"),
    ],
)
def test_files_as_people_save_them(path, data):
    path.write_bytes(data)
    assert read_entities(path) == {ORDERS: {"schemaMetadata": schema("höhe"), "globalTags": tags(PII)}}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (7, "expected a JSON object"),
        ({"nodes": {}}, "is this the output of a `file` sink"),
        ({"entityUrn": "orders"}, "'orders' is not a URN"),
        ({"entityUrn": ORDERS}, r"größe,PROD\)\): it has no `aspectName`"),
        (ENTRIES[1] | {"changeType": "MERGE"}, "`changeType` is not one of"),
        (ENTRIES[1] | {"aspect": {"value": "{"}}, "`aspect.value` is not JSON"),
        (ENTRIES[1] | {"aspect": tags()}, "neither `json` nor"),
        (ENTRIES[1] | {"changeType": "PATCH", "aspect": {"json": [{"op": "add"}]}}, "the patch does not fit"),
        (as_proposal(ORDERS, "status", []), "status is not a JSON object"),
        (as_proposal(ORDERS, "schemaMetadata", {"fields": [{"name": "id"}]}), "each with a `fieldPath`"),
        ({"proposedSnapshot": {"Snapshot": {"urn": ORDERS, "aspects": [3]}}}, "under the name of its type"),
    ],
)
def test_a_wrong_entry_is_named(path, entry, message):
    with pytest.raises(CascadeError, match=f"metadata.json: entry 3.*{message}"):
        read(path, [*ENTRIES, entry])


@pytest.mark.parametrize(
    ("text", "message"),
    [(" \n", "is empty"), ('[\n{"entityUrn": ', "metadata.json:2:15: this is not JSON"), ("[" * 100_000, "too deeply")],
    ids=["empty", "cut off", "deep"],
)
def test_a_wrong_file_is_named(path, text, message):
    path.write_text(text)
    with pytest.raises(CascadeError, match=message):
        read_entities(path)


def test_a_file_over_the_limit_is_not_read(path):
    with path.open("wb") as file:
        file.truncate(SIZE_LIMIT + 1)
    with pytest.raises(CascadeError, match="larger than the limit of 256 MB"):
        read_entities(path)
