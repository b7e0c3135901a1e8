"""The stand-in cannot share a mistake with the client, because GitHub's own description judges both."""

import pytest
import requests

from tests.forge.conftest import FILES
from tests.support import github_routes
from tests.support.github import running_github
from tests.support.github_description import description

ISSUES = "/repos/acme/dbt/issues"


def send(folder, method, path, **parts):
    with running_github(folder) as github:
        github.create_repo("acme/dbt", FILES)
        headers = {"Authorization": f"token {github.token}"}
        return requests.request(method, github.api_url + path, headers=headers, timeout=30, **parts)


@pytest.mark.parametrize(
    ("method", "path", "parts", "fault"),
    [
        ("GET", "/repos/acme/dbt/merge_requests", {}, "merge_requests is not described"),
        ("GET", ISSUES, {"params": {"created_by": "ada"}}, "the parameter created_by is not described"),
        ("GET", ISSUES, {"params": {"state": "opened"}}, "'opened' is not one of"),
        ("POST", ISSUES, {"json": {"title": "A", "description": "B"}}, "body.description is not described"),
        ("POST", ISSUES, {"json": {"title": "A", "labels": "one"}}, "body.labels: 'one' is not of type 'array'"),
    ],
)
def test_a_wrong_request_fails_the_test(tmp_path, method, path, parts, fault):
    with pytest.raises(AssertionError, match=fault):
        send(tmp_path, method, path, **parts)


@pytest.mark.parametrize(
    ("user", "fault"),
    [({"login": "ada", "id": "7"}, "'7' is not of type 'integer'"), ({"username": "ada"}, "username is not described")],
)
def test_a_wrong_reply_fails_the_test(tmp_path, monkeypatch, user, fault):
    monkeypatch.setattr(github_routes, "_user", lambda _login: user)
    with pytest.raises(AssertionError, match=f"the reply 201 to POST .*{fault}"):
        send(tmp_path, "POST", ISSUES, json={"title": "A"})


def test_a_reply_has_every_required_field_and_a_described_status(tmp_path):
    reply, operation = send(tmp_path, "POST", ISSUES, json={"title": "A"}).json(), description().find("POST", ISSUES)
    assert operation.reply_faults(201, reply) == []
    assert "status is not described" in operation.reply_faults(200, reply)[0]
    del reply["locked"]
    assert "'locked' is a required property" in operation.reply_faults(201, reply)[0]
