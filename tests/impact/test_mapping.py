import pytest

from cascade_action.impact import dataset_of, describe, locate_dataset, table_lookup
from cascade_action.model.urns import field_urn
from tests.support.estate import ORDERS, RAW, schema_aspect, table

URL = "https://git.example/acme/analytics/blob/release/2/dbt/models/stg.sql"


def located(estate, urn):
    catalog = estate.catalog()
    place = locate_dataset(catalog, urn, estate.repositories(catalog))
    return place and f"{place.repository.config.name}:{place.path}"


@pytest.mark.parametrize(
    ("name", "properties", "config", "found"),
    [
        pytest.param("analytics.STG", {}, {}, True, id="name"),
        pytest.param("analytics.nick", {}, {}, True, id="alias"),
        pytest.param("analytics.x", {"customProperties": {"dbt_file_path": "models\\stg.sql"}}, {}, True, id="path"),
        pytest.param("analytics.x", {"customProperties": {"dbt_unique_id": "model.analytics.stg"}}, {}, True, id="id"),
        pytest.param("analytics.x", {"externalUrl": URL}, {"project_dir": "dbt"}, True, id="link"),
        pytest.param("other.x", {}, {"files": {"wh.other.x": "./models/stg.sql"}}, True, id="listed"),
        pytest.param("other.stg", {}, {}, False, id="outside the globs"),
        pytest.param("other.stg", {}, {"datasets": []}, True, id="no globs"),
        pytest.param("analytics.x", {"externalUrl": URL.replace("/analytics/", "/b/")}, {}, False, id="other link"),
        pytest.param("analytics.stg", {"customProperties": {"dbt_unique_id": "model.b.stg"}}, {}, False, id="other id"),
        pytest.param("analytics.x", {"customProperties": {"dbt_file_path": "../stg.sql"}}, {}, False, id="outside"),
    ],
)
def test_a_dataset_maps_to_its_file(estate, name, properties, config, found):
    alias = "{{ config(alias='nick') }} " * name.endswith("nick")
    estate.repo("analytics", config, stg=f"{alias}select id from {RAW}")
    urn = estate.dataset(name, datasetProperties=properties)
    assert located(estate, urn) == ("analytics:models/stg.sql" if found else None)


def test_a_model_is_not_the_source_that_it_is_named_after(estate):
    estate.repo("analytics", {"datasets": ["wh.*"]}, orders=f"select user_id from {RAW}")
    mart = estate.dataset("analytics.orders")
    assert (located(estate, ORDERS), located(estate, mart)) == (None, "analytics:models/orders.sql")
    assert [asset.urn for asset in estate.assess().impact.assets] == [mart]


def test_a_file_maps_to_its_dataset(estate):
    estate.repo("analytics", stg="select 1", unbuilt="select 1")
    stg = estate.dataset("analytics.stg", {estate.dataset("analytics.stg", platform="dbt"): ""})
    estate.dataset("sandbox.stg")
    estate.put(stg.replace("PROD", "DEV"), status={"removed": False})
    catalog = estate.catalog()
    (repository,) = estate.repositories(catalog)
    assert dataset_of(catalog, repository, "models/stg.sql", ["PROD"]) == stg
    assert dataset_of(catalog, repository, "models/unbuilt.sql", ["PROD"]) is None


def test_the_warehouses_schema_is_the_authority(estate):
    """datahub-project/datahub#10374"""
    documented = schema_aspect("id")
    source = estate.dataset(
        "raw.orders", {ORDERS: "id"}, "dbt", schemaMetadata=documented, subTypes={"typeNames": ["Source"]}
    )
    catalog = estate.catalog()
    assert {name: len(columns) for name, columns in table_lookup(catalog, ["prod"])("orders").items()} == {
        "wh.raw.orders": 4
    }
    subject = describe(catalog, [source])[source]
    assert (len(subject.schema), len(subject.sibling_schemas[ORDERS]), subject.origins) == (1, 4, {})


def test_describe_tells_rebuilt_tables_from_altered_ones(estate):
    source = estate.dataset("raw.orders", {ORDERS: ""}, "dbt", subTypes={"typeNames": ["Source"]})
    view = estate.dataset("bi.view", {ORDERS: "user_id>Buyer"}, sql="select 1", status={"removed": True})
    built = estate.dataset("mart.users", {estate.dataset("mart.users", platform="dbt"): ""})
    subjects = describe(estate.catalog(), [ORDERS, source, view, built, table("lake.x", "s3"), table("raw.unknown")])
    assert [subject.in_place for subject in subjects.values()] == [True, True, False, False, False, True]
    assert subjects[ORDERS].siblings == (source,)
    assert (subjects[view].removed, subjects[view].origins) == (True, {"buyer": {field_urn(ORDERS, "user_id")}})
    assert subjects[table("raw.unknown")].schema is None
