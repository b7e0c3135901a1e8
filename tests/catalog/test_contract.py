"""What every catalog does. Set CASCADE_TEST_GMS_URL, and CASCADE_TEST_GMS_TOKEN, to run it on a live server too."""

import pytest
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from cascade_action.catalog.patches import pointer
from cascade_action.catalog.protocol import ABSENT, Amend, Edge, Upsert, Versioned
from cascade_action.errors import Conflict
from cascade_action.model.urns import field_urn
from tests.catalog.company import PII, tags
from tests.catalog.conftest import LIVE_URL
from tests.support.schemas import dataset

GOLD = "urn:li:tag:tier/gold~1"


@retry(
    retry=retry_if_exception_type(AssertionError),
    stop=stop_after_delay(60 if LIVE_URL else 0),
    wait=wait_fixed(1),
    reraise=True,
)
def assert_indexed(ask, expected):
    """A live server's indexes lag."""
    assert sorted(ask()) == sorted(expected)


def add_tag(urn, tag, version=None):
    return Amend(urn, "globalTags", [{"op": "add", "path": pointer("tags", tag), "value": {"tag": tag}}], version)


def test_aspects_of_mixed_types_leave_out_what_is_not_there(catalog, company):
    urns = [company.orders, company.feature, company.staging, company.deployment, dataset("no.such.table")]
    found = catalog.aspects(urns, ["globalTags", "mlFeatureProperties", "noSuchAspect"])
    assert {urn: list(aspects) for urn, aspects in found.items()} == {
        company.orders: ["globalTags"],
        company.feature: ["mlFeatureProperties"],
    }
    assert found[company.orders]["globalTags"] == tags(PII)


def test_an_aspect_that_the_type_lacks_gives_nothing(catalog, company):
    assert catalog.aspects([company.deployment], ["structuredProperties"]) == {}


def test_an_entity_has_a_key_if_it_exists(catalog, company):
    assert list(catalog.aspects([company.staging, dataset("no.such.table")], ["datasetKey"])) == [company.staging]


def test_empty_questions(catalog, company):
    assert catalog.aspects([], ["status"]) == catalog.aspects([company.orders], []) == {}
    assert catalog.incoming([], ["Consumes"]) == catalog.incoming([company.orders], []) == []
    assert catalog.versioned([], "status") == {}


def test_edges_of_each_kind(catalog, company):
    expected = [
        Edge(company.staging, "DownstreamOf", company.orders),
        Edge(company.job, "Consumes", company.orders),
        Edge(company.feature, "DerivedFrom", company.orders),
        Edge(company.assertion, "Asserts", company.orders),
        Edge(company.chart, "Consumes", company.staging),
        Edge(company.dashboard, "Contains", company.chart),
        Edge(company.table, "Contains", company.feature),
        Edge(company.model, "Consumes", company.feature),
        Edge(company.model, "TrainedBy", company.job),
        Edge(company.model, "DeployedTo", company.deployment),
    ]
    _, relationships, destinations = map(set, zip(*expected, strict=True))
    assert_indexed(lambda: catalog.incoming(destinations, relationships), expected)
    assert catalog.incoming([company.orders], ["Consumes"]) == [expected[1]]


def test_edges_to_a_column(catalog, company):
    column = field_urn(company.orders, "user_id")
    readers = [company.staging, field_urn(company.staging, "user_id"), field_urn(company.chart, "buyer")]
    expected = [Edge(reader, "DownstreamOf", column) for reader in readers]
    expected += [Edge(company.chart, "consumesField", column), Edge(company.assertion, "Asserts", column)]
    assert_indexed(lambda: catalog.incoming([column], ["DownstreamOf", "consumesField", "Asserts"]), expected)


def test_an_odd_name_has_its_edges_even_from_a_removed_entity(catalog, company):
    expected = [Edge(company.removed, "DownstreamOf", company.odd)]
    assert_indexed(lambda: catalog.incoming([company.odd], ["DownstreamOf"]), expected)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("", "orders staging odd"), ("orders", "orders"), ("RAW.Orders", "orders"), ("aw.orders", ""), ("raw", "")],
)
def test_datasets_are_found_by_the_last_parts_of_their_name(catalog, company, name, expected):
    urns = [getattr(company, word) for word in expected.split()]
    assert_indexed(lambda: [urn for urn in catalog.find_datasets(name) if company.prefix in urn], urns)


def test_patches_keep_what_is_there_and_can_be_repeated(catalog, company):
    for _ in range(2):
        catalog.write([add_tag(company.orders, GOLD), add_tag(company.odd, GOLD)])
    found = catalog.aspects([company.orders, company.odd], ["globalTags"])
    assert found == {company.orders: {"globalTags": tags(PII, GOLD)}, company.odd: {"globalTags": tags(GOLD)}}
    for _ in range(2):
        catalog.write([Amend(company.orders, "globalTags", [{"op": "remove", "path": pointer("tags", GOLD)}])])
    assert catalog.versioned([company.orders], "globalTags")[company.orders].value == tags(PII)


def test_text_is_kept_exactly(catalog, company):
    value = {"description": 'Größe 注文 🚚 \\u00e9 "com.linkedin.pegasus2avro.x": null,\n'}
    catalog.write([Upsert(company.odd, "editableDatasetProperties", value)])
    found = catalog.aspects([company.odd], ["editableDatasetProperties"])
    assert found[company.odd]["editableDatasetProperties"]["description"] == value["description"]


def test_a_conditional_write_needs_the_current_version(catalog, company):
    urn = company.staging
    assert catalog.versioned([urn], "globalTags") == {urn: Versioned(None, ABSENT)}
    catalog.write([Upsert(urn, "globalTags", tags(PII), ABSENT)])
    first = catalog.versioned([urn], "globalTags")[urn].version
    catalog.write([add_tag(urn, GOLD, first)])
    for late in (
        Upsert(urn, "globalTags", tags(), ABSENT),
        Upsert(urn, "globalTags", tags(), first),
        add_tag(urn, "urn:li:tag:late", first),
    ):
        with pytest.raises(Conflict):
            catalog.write([late])
    assert catalog.versioned([urn], "globalTags")[urn].value == tags(PII, GOLD)
