"""What only Gitea does, against the real server. The rest is in test_contract.py."""

import pytest

from cascade_action.config.settings import ForgeConfig
from cascade_action.errors import Refused, Unavailable
from cascade_action.forge.gitea.api import GiteaApi
from cascade_action.model.comment import Thread
from cascade_action.model.pull_request import PullState, Wording
from tests.forge.helpers import BRANCH, MODEL, WORDING, connect, propose, repair
from tests.forge.rigs import gitea as gitea_rig
from tests.forge.rigs.rig import ADA, BO


@pytest.fixture
def rig(request, tmp_path):
    yield from gitea_rig.rig(request, tmp_path)


def add_team(rig, name, code, *members):
    units = {"repo.code": code, "repo.pulls": "write"}
    team = rig.send("POST", "/orgs/Acme/teams", name=name, permission="read", units_map=units)["id"]
    rig.send("PUT", f"/teams/{team}/repos/{rig.name}")
    for login in members:
        rig.send("PUT", f"/teams/{team}/members/{login}")
    return team


def test_a_pipeline_with_type_github_still_works(tmp_path, rig):
    config = rig.config | {"forge": rig.config["forge"] | {"type": "github"}}
    checkout, forge = connect(tmp_path / "first", config)
    assert forge.probe() == []

    other = propose(checkout, forge, branch="cascade/other")
    pull = propose(checkout, forge)
    assert (pull.state, pull.number, pull.head) == (PullState.OPEN, 2, repair(checkout))

    checkout, forge = connect(tmp_path / "second", config)
    assert forge.find(BRANCH) == forge.ensure_open(BRANCH, "main", WORDING) == pull
    assert forge.ensure_open(BRANCH, "main", Wording("Bridge again", "Newer.")) == pull
    for body in ("Fails.", "Passes."):
        forge.ensure_comment(pull, "check", body)
    forge.ensure_status(pull.head, "pass", "Passes.", "")
    assert rig.send("GET", "pulls/2")["title"] == "Bridge again"
    assert [c["body"].split()[-1] for c in rig.send("GET", "issues/2/comments")] == ["Passes."]

    rig.comment(Thread(pull.number), "/cascade retry")
    assert [(each.body, forge.may_write(each)) for each in forge.comments([Thread(2)], 0)] == [
        ("/cascade retry", False)
    ]

    forge.ensure_closed(other)
    forge.delete(other.branch, other.head)
    rig.merge(Thread(pull.number))
    assert (forge.find(other.branch).state, forge.find(BRANCH).state) == (PullState.CLOSED, PullState.MERGED)
    assert b"customer_id" in checkout.files(checkout.refresh("main"))[MODEL]
    assert forge.heads() == {}


def test_an_organisations_labels_and_teams_are_used(tmp_path, rig):
    checkout, forge = connect(tmp_path, rig.config)
    rig.send("POST", "/orgs/Acme/labels", name="Schema", color="#ffffff")
    for name in ("a", "b", "Urgent"):
        rig.send("POST", "labels", name=name, color="#ffffff")
    add_team(rig, "Finance", "read")
    pull = propose(checkout, forge)
    for _ in range(2):
        forge.ensure_labels(pull, ["schema", "urgent", "new", "NEW"])
        forge.ensure_reviewers(pull, ["acme/finance"])
    assert (rig.read(Thread(1)).labels, len(rig.writes)) == ({"Schema", "Urgent", "NEW"}, 4)

    with pytest.raises(Refused, match="would not ask acme/gone for a review"):
        forge.ensure_reviewers(pull, ["acme/gone", ADA])
    assert rig.read(Thread(1)).reviewers == {ADA}

    # As one that Cascade's former account opened, in a repository that has had another name since.
    rig.close(Thread(1))
    rig.send("POST", "branches", new_branch_name="cascade/old", old_ref_name=BRANCH)
    rig.close(Thread(rig.send("POST", "pulls", head="cascade/old", base="main", title="Old")["number"]))
    rig.send("PATCH", "", name="renamed")
    assert connect(tmp_path, rig.config)[1].find("cascade/old").state is PullState.CLOSED


def test_write_access_through_a_team_counts_where_gitea_tells(tmp_path, rig):
    _, forge = connect(tmp_path, rig.config)
    thread = rig.open_issue("Question", "")
    for author in (ADA, BO):
        rig.comment(thread, "Yes.", author)
    by_ada, by_bo = forge.comments([thread], 0)
    for team in (add_team(rig, "Readers", "read", BO), add_team(rig, "Writers", "write", ADA)):
        with pytest.raises(Refused, match=r"whether ada may write.*`forge\.allowed_users`"):
            forge.may_write(by_ada)
        rig.send("PUT", f"/teams/{team}/members/{rig.bot}")
    assert (forge.may_write(by_ada), forge.may_write(by_bo)) == (True, False)

    rig.grant(rig.bot, "write")
    assert forge.may_write(by_ada)
    with pytest.raises(Refused, match="whether bo may write"):
        forge.may_write(by_bo)


def test_faults_are_named_and_no_write_is_sent_twice(tmp_path, rig):
    _, forge = connect(tmp_path, rig.config)
    for status, headers, error, words in [
        (502, {}, Unavailable, "502"),
        (301, {"Location": "/api/v1/version"}, Refused, "check `forge.repository`"),
        (429, {"Retry-After": "90"}, Unavailable, "Gitea's rate limit"),
    ]:
        rig.relay.requests.clear()
        rig.relay.answer = status, headers
        with pytest.raises(error, match=words):
            forge.ensure_issue(WORDING, None)
        assert len(rig.writes) == 1
    with pytest.raises(Unavailable, match="rate limit"):
        forge.find(BRANCH)
    assert rig.relay.requests[-1] == rig.writes[0]


def test_probe_names_what_the_account_or_the_repository_lacks(tmp_path, rig):
    _, forge = connect(tmp_path, rig.config)
    rig.grant(rig.bot, "read")
    assert "give that account write access" in forge.probe()[0]
    rig.send("PATCH", "", has_pull_requests=False)
    assert forge.probe() == [f"{rig.name} has pull requests turned off; turn them on in its settings"]


def test_a_server_that_does_not_answer_times_out(github):
    github.stall("GET", "/user")
    config = ForgeConfig(type="gitea", repository="acme/dbt", token=github.token, api_url=github.api_url)
    with pytest.raises(Unavailable, match="it timed out"):
        GiteaApi(config, timeout_seconds=1).get("/user", object)
