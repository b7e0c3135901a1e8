import socket
import time
from urllib.parse import urlsplit

import pytest
from prometheus_client import REGISTRY

from cascade_action.config.settings import ForgeConfig
from cascade_action.errors import Refused, Unavailable
from cascade_action.forge.github.api import API_VERSION, LIMITS, GitHubApi
from cascade_action.forge.limits import RateAllowance
from tests.forge.helpers import BRANCH, WORDING, connect, propose, repair
from tests.support.github import ALWAYS


@pytest.fixture
def connection(tmp_path, repo):
    return connect(tmp_path / "state", repo.config())


def calls_counted():
    return REGISTRY.get_sample_value("cascade_api_calls_total", {"service": "github"}) or 0


def api_requests(github):
    return [request for request in github.requests if not request.is_git]


@pytest.mark.parametrize(
    ("status", "error", "words"),
    [
        (401, Refused, "wrong or has expired"),
        (403, Refused, "lacks a permission"),
        (404, Refused, "check `forge.repository`"),
        (307, Refused, "check `forge.repository`"),
        (422, Refused, "Injected fault"),
        (429, Unavailable, "rate limit"),
        (500, Unavailable, "500"),
        (502, Unavailable, "502"),
    ],
)
def test_a_failed_write_is_sent_once(github, connection, status, error, words):
    github.fail("POST", "/pulls$", status, times=ALWAYS)
    with pytest.raises(error, match=words):
        propose(*connection)
    assert github.writes.count("POST /repos/Acme/DBT/pulls") == 1


@pytest.mark.parametrize(
    "path", ["receive-pack", "/pulls", "/labels", "/requested_reviewers", "/comments", "/statuses/.*"]
)
def test_a_write_whose_reply_is_lost_is_not_repeated(github, repo, connection, path):
    def everything(checkout, forge):
        pull = propose(checkout, forge)
        forge.ensure_labels(pull, ["cascade"])
        forge.ensure_reviewers(pull, ["ada"])
        forge.ensure_comment(pull, "edited", "Yours now.")
        forge.ensure_status(pull.head, "pass", "Fine.", "")

    github.lose_reply("POST", f"{path}$")
    with pytest.raises(Unavailable):
        everything(*connection)
    everything(*connection)
    assert len(github.writes) == len(set(github.writes)) == 6
    assert (len(repo.pulls), len(repo.pulls[0].comments), len(repo.statuses)) == (1, 1, 1)


@pytest.mark.parametrize(
    ("status", "error"), [(401, Refused), (403, Refused), (404, Refused), (429, Unavailable), (503, Unavailable)]
)
def test_git_over_http_fails_in_the_same_terms(github, connection, status, error):
    checkout, forge = connection
    commit = repair(checkout)
    github.fail("", r"\.git/", status, times=ALWAYS)
    with pytest.raises(error, match="cannot read"):
        checkout.refresh("main")
    with pytest.raises(error, match="cannot push to"):
        forge.push(BRANCH, commit, None)


def test_a_server_that_does_not_answer_times_out(github, repo):
    github.stall("GET", "/repos/")
    with pytest.raises(Unavailable, match="it timed out"):
        GitHubApi(ForgeConfig(**repo.config()["forge"]), timeout_seconds=1).get("/repos/acme/dbt", object)


def test_a_reply_that_is_not_githubs_is_not_an_empty_list(github, connection):
    github.fail("GET", "/pulls$", 200)
    with pytest.raises(Unavailable, match="is not GitHub's"):
        connection[1].find(BRANCH)


def test_each_request_is_counted_and_names_the_api_version(github, connection):
    before = calls_counted()
    propose(*connection)
    assert calls_counted() - before == len(api_requests(github)) == 3
    assert {request.headers["x-github-api-version"] for request in api_requests(github)} == {API_VERSION}


def test_a_rate_limit_stops_every_repository_that_shares_the_token(tmp_path, github, connection):
    other = github.create_repo("Acme/finance", {"a.sql": "select 1"})
    github.throttle(120)
    for forge in (connection[1], connect(tmp_path / "other", other.config())[1]):
        with pytest.raises(Unavailable) as raised:
            forge.find(BRANCH)
        assert 100 < raised.value.retry_after <= 120
    assert len(github.requests) == 1
    assert connect(tmp_path / "other", other.config(), token=github.create_token("ada"))[1].find(BRANCH) is None


def test_no_request_follows_the_last_of_the_quota(github, connection):
    github.reply_headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 900)}
    with pytest.raises(Unavailable) as raised:
        connection[1].find(BRANCH)
    assert (len(github.requests), raised.value.retry_after) == (1, pytest.approx(900, abs=30))


def test_a_burst_of_writes_is_held_back_but_reads_go_on(github, connection):
    pull, forge = propose(*connection), connection[1]
    with pytest.raises(Unavailable, match="limit on creating content"):  # noqa: PT012
        for number in range(81):
            forge.ensure_comment(pull, "count", str(number))
    assert forge.ensure_open(BRANCH, "main", WORDING) == pull


def test_writes_keep_to_both_limits_at_every_moment():
    now, written = 1e9, []
    allowance = RateAllowance(LIMITS, lambda: now)
    while len(written) < 1200:
        try:
            allowance.spend(is_write=True)
            written.append(now)
        except Unavailable as wait:
            now += wait.retry_after
    for most, seconds in [(80, 60), (500, 3600)]:
        assert all(later - earlier >= seconds for earlier, later in zip(written, written[most:], strict=False))
    assert now - 1e9 < 3 * 3600


def test_a_limit_that_names_no_time_is_waited_out_for_longer_each_time():
    now, pauses = 0, []
    allowance = RateAllowance(LIMITS, lambda: now)
    for status in (403, 429, 403, 200, 403):
        allowance.spend(is_write=False)
        try:
            allowance.observe(status, {}, "You have exceeded a secondary rate limit")
        except Unavailable as wait:
            pauses.append(wait.retry_after)
            now += wait.retry_after
    assert pauses == [60, 120, 240, 60]


@pytest.mark.parametrize(
    "rest", ["Content-Length: 9\r\n\r\n", "Content-Length: 9\r\n\r\n{", "Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n"]
)
def test_the_stand_in_drops_a_request_that_a_killed_client_left_unfinished(github, rest):
    url = urlsplit(github.api_url)
    with socket.create_connection((url.hostname, url.port)) as client:
        client.sendall(f"POST {url.path}/repos/acme/analytics/pulls HTTP/1.1\r\n{rest}".encode())
        client.shutdown(socket.SHUT_WR)
        assert client.recv(1) == b""
    assert github.requests == []
