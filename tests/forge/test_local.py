"""The two forges that keep their pull requests as files: the local one, and a dry run's."""

import shutil

import pytest

from cascade_action.config.settings import Mode, RepoConfig
from cascade_action.errors import Conflict, Refused
from cascade_action.forge.factory import open_forge
from cascade_action.model.pull_request import PullState, Wording
from tests.forge.helpers import BRANCH, MODEL, WORDING, connect, propose, repair
from tests.support.remotes import git


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state"


@pytest.mark.parametrize(
    ("mode", "pull_state", "kept_in"),
    [(Mode.APPLY, PullState.OPEN, "pull_requests"), (Mode.DRY_RUN, PullState.PLANNED, "planned")],
)
def test_a_pull_request_lasts_as_long_as_its_branch(state, remote, mode, pull_state, kept_in):
    pull = propose(*connect(state, {"url": remote.url}, mode))
    page = state / kept_in / "analytics/analytics/orders.md"
    assert (pull.state, pull.url) == (pull_state, page.as_uri())
    assert page.read_text() == f"# {WORDING.title}\n\n{WORDING.body}\n"

    checkout, forge = connect(state, {"url": remote.url}, mode)
    checkout.refresh("main")
    assert (forge.find(BRANCH), forge.heads()) == (pull, {BRANCH: pull.head})
    forge.ensure_open(BRANCH, "main", Wording("Drop coupon", "", draft=True))
    assert page.read_text().startswith("# Draft: Drop coupon")
    for _ in range(2):
        forge.delete(BRANCH, pull.head)
    assert (forge.find(BRANCH), forge.heads(), remote.branches()) == (None, {}, {})


@pytest.mark.parametrize("mode", Mode)
def test_both_keep_to_the_lease_and_to_their_own_branches(state, remote, mode):
    checkout, forge = connect(state, {"url": remote.url}, mode)
    with pytest.raises(Refused, match="no such branch"):
        forge.ensure_open(BRANCH, "main", WORDING)
    pull, newer = propose(checkout, forge), repair(checkout, "buyer_id")
    with pytest.raises(Conflict):
        forge.push(BRANCH, newer, None)
    with pytest.raises(Conflict):
        forge.delete(BRANCH, newer)
    for branch in ("main", "cascade/../../x"):
        with pytest.raises(Refused):
            forge.push(branch, newer, None)
    forge.push(BRANCH, newer, pull.head)
    assert forge.find(BRANCH).head == newer


def test_a_dry_run_only_reads_github_and_leaves_a_patch_that_applies(tmp_path, state, github, repo):
    checkout, forge = connect(state, repo.config(), Mode.DRY_RUN)
    pull = propose(checkout, forge)
    repo.remote.commit({"a": "1"}, "feature")
    theirs = forge.get(repo.open_pull("feature").number)
    for each in (pull, theirs):
        forge.ensure_labels(each, ["cascade"])
        forge.ensure_reviewers(each, ["ada"])
        forge.ensure_comment(each, "check", "Fails.")
        forge.ensure_status(each.head, "fail", "Fails.", "")
        forge.ensure_closed(each)
    assert (github.writes, repo.remote.branches(), theirs.branch) == ([], {}, "feature")
    clone = repo.remote.clone(tmp_path / "clone")
    git(clone, "am", state / "planned/analytics/analytics/orders.patch")
    assert "customer_id as user_id" in (clone / MODEL).read_text()


def test_a_planned_commit_outlives_the_checkout(state, remote):
    pull = propose(*connect(state, {"url": remote.url}, Mode.DRY_RUN))
    shutil.rmtree(state / "checkouts")
    checkout, forge = connect(state, {"url": remote.url}, Mode.DRY_RUN)
    checkout.refresh("main")
    assert b"customer_id" in checkout.files(forge.heads()[BRANCH])[MODEL]
    assert forge.find(BRANCH) == pull


def test_a_planned_commit_whose_base_was_rewritten_can_be_replaced(state, remote):
    pull = propose(*connect(state, {"url": remote.url}, Mode.DRY_RUN))
    shutil.rmtree(state / "checkouts")
    remote.git("update-ref", "refs/heads/main", remote.git("commit-tree", "-m", "Start again", "main^{tree}").strip())
    checkout, forge = connect(state, {"url": remote.url}, Mode.DRY_RUN)
    base = checkout.refresh("main")
    assert not checkout.is_ancestor(forge.heads()[BRANCH], base)
    forge.push(BRANCH, repair(checkout), pull.head)
    assert checkout.is_ancestor(base, forge.heads()[BRANCH])


def test_a_real_run_knows_nothing_of_a_dry_run(state, remote):
    planned = propose(*connect(state, {"url": remote.url}, Mode.DRY_RUN))
    checkout, forge = connect(state, {"url": remote.url})
    assert forge.find(BRANCH) is None
    assert propose(checkout, forge).head == planned.head == remote.head(BRANCH)


def test_two_projects_may_share_a_url(state, remote):
    for name in ("analytics", "finance"):
        propose(*open_forge(RepoConfig(name=name, url=remote.url), state, Mode.APPLY), branch=f"cascade/{name}/x")
    assert list(remote.branches()) == ["cascade/analytics/x", "cascade/finance/x"]


def test_probe_finds_a_branch_that_is_in_the_way(state, remote):
    _, forge = connect(state, {"url": remote.url})
    assert (forge.probe(), remote.branches()) == ([], {})
    remote.commit({}, "cascade")
    (problem,) = forge.probe()
    assert "has a branch `cascade`" in problem


def test_a_local_forge_has_no_numbers(state, remote):
    with pytest.raises(Refused, match="has no numbered ones"):
        connect(state, {"url": remote.url})[1].get(1)
