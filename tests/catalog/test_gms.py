"""The server's catalog when the server is large, old, slow or failing."""

import time

import pytest
from prometheus_client import REGISTRY

from cascade_action.catalog.gms import connect
from cascade_action.catalog.protocol import Edge, Upsert
from cascade_action.errors import BadToken, CascadeError, Refused, Unavailable
from tests.catalog.company import PII, lineage, tags
from tests.support import gms
from tests.support.schemas import dataset


def test_a_wide_level_takes_few_requests_and_each_is_counted(server, remote, company):
    urns = [dataset(f"wh.analytics.m{number}") for number in range(1000)]
    for urn in urns:
        server.put(urn, "upstreamLineage", lineage(urn, company.staging))
    before = REGISTRY.get_sample_value("cascade_api_calls_total", {"service": "datahub"}) or 0
    assert len(remote.incoming([company.staging, *urns[1:]], ["DownstreamOf"])) == 1000
    assert len(remote.aspects(urns, ["upstreamLineage", "status"])) == 1000
    assert [server.count(route) for route in ("config", "scroll", "batchGet")] == [1, 1, 4]
    assert REGISTRY.get_sample_value("cascade_api_calls_total", {"service": "datahub"}) == before + 6


@pytest.mark.parametrize(("version", "scrolls"), [("v1.5.0", 0), ("head", 1)])
def test_a_server_without_the_scroll(server, remote, company, version, scrolls):
    server.version = version
    assert remote.version() == version
    assert remote.incoming([company.orders], ["DownstreamOf"]) == [
        Edge(company.staging, "DownstreamOf", company.orders)
    ]
    assert server.count("scroll") == scrolls


def test_names_looked_up_together_share_a_listing(server, remote, company):
    assert [remote.find_datasets(name) for name in ("orders", "stg_orders")] == [[company.orders], [company.staging]]
    assert server.count("list") == 1


def test_a_token_provider_that_fails(server, tmp_path):
    with pytest.raises(CascadeError, match="its type is unknown"):
        connect({"server": server.url, "auth": {"type": "no_such_type"}})
    auth = {"type": "k8s_oidc", "config": {"token_file": str(tmp_path / "missing")}}
    with pytest.raises(BadToken, match="gave no token"):
        connect({"server": server.url, "auth": auth}).version()


def test_large_writes_are_split(server, remote):
    value = {"description": "x" * 2_000_000}
    remote.write([Upsert(dataset(f"t{number}"), "editableDatasetProperties", value) for number in range(3)])
    remote.write([Upsert(dataset(f"t{number}"), "status", {"removed": False}) for number in range(201)])
    assert [len(request.body["proposals"]) for request in server.requests if request.route == "write"] == [2, 1, 200, 1]


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_passing_fault_is_retried(server, remote, company, status):
    server.fail("batchGet", status, times=1)
    assert remote.aspects([company.orders], ["globalTags"]) == {company.orders: {"globalTags": tags(PII)}}


@pytest.mark.parametrize(
    ("status", "error", "requests"),
    [
        (401, BadToken, 1),
        (403, Refused, 1),
        (404, Refused, 1),
        (422, Refused, 1),
        (429, Unavailable, 3),
        (502, Unavailable, 3),
    ],
)
def test_a_lasting_fault_is_named_and_not_retried_for_long(server, remote, company, status, error, requests):
    server.fail("write", status)
    with pytest.raises(error, match=f"answered {status}"):
        remote.write([Upsert(company.orders, "status", {"removed": False})])
    assert server.count("write") == requests


def test_a_short_wait_is_kept_and_a_long_one_passed_on(server, remote):
    server.fail("config", 429, times=1, retry_after=1)
    server.fail("list", 429, retry_after=120)
    started = time.monotonic()
    remote.version()
    assert time.monotonic() - started >= 1
    with pytest.raises(Unavailable) as raised:
        remote.find_datasets("")
    assert (raised.value.retry_after, server.count("list")) == (120, 1)


def test_a_failed_page_is_not_a_short_answer(server, remote, company):
    server.page_size = 1
    server.fail("scroll", 503, skip=1, retry_after=60)
    with pytest.raises(Unavailable):
        remote.incoming([company.orders], ["DownstreamOf", "Consumes"])


def test_a_server_that_does_not_answer(server):
    server.hang("*")
    with pytest.raises(Unavailable, match="did not answer in time"):
        connect(server.block | {"timeout_sec": 0.05}).version()


def test_an_invalid_value_is_refused_with_the_reason(remote, company):
    with pytest.raises(Refused, match="tags: field is required"):
        remote.write([Upsert(company.orders, "globalTags", {})])


def test_an_answer_of_another_shape(server, remote):
    server.version = 7
    with pytest.raises(Unavailable, match="does not answer as GMS does"):
        remote.version()


def test_errors_hold_no_secret(server, company):
    def echo():
        raise gms.Failure(400, f"Bad header: Bearer {gms.TOKEN}")

    server.before("config", echo)
    server.lose_reply("config", times=gms.FOREVER)
    with_password = {"server": server.url.replace("//", "//cascade:hunter2@")}
    for block in (server.block, with_password, server.block | {"token": f"{gms.TOKEN}\nmore"}):
        with pytest.raises(CascadeError) as raised:
            connect(block).version()
        assert gms.TOKEN not in str(raised.value)
        assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({}, "datahub.server: Field required"),
        ({"server": ""}, "give the URL"),
        ({"server": "http://127.0.0.1", "token": ["s3cret"]}, "datahub.token: Input should be a valid string$"),
    ],
)
def test_a_wrong_block_names_its_key(block, message):
    with pytest.raises(CascadeError, match=message):
        connect(block)
