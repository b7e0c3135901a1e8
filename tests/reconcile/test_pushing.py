"""A push voids approvals and reruns CI, so an open pull request gets one only when it needs it."""

from tests.support.company import BRIDGED_SQL, KNOWN_FILE, RENAMED, STAGING_FILE, STAGING_SQL, USERS
from tests.support.github import ALWAYS

UNRELATED = {"README.md": "How to run the models.\n", "models/other.sql": "select 1 as one\n"}


def test_an_unrelated_commit_costs_nothing_unless_the_repository_asks_for_a_rebase(company):
    builds = company.folder / "builds"
    company.settings["repos"][0]["verify_command"] = f"echo built >> {builds}"
    company.settings["repos"][1]["rebase"] = "behind"
    company.change(RENAMED)
    company.settle()
    before = len(company.github.writes), company.datahub.all("documentInfo"), company.incident().updated

    company.repos["analytics"].remote.commit(UNRELATED)
    company.sync()
    assert (len(company.github.writes), company.datahub.all("documentInfo"), company.incident().updated) == before
    assert builds.read_text() == "built\n"

    finance = company.repos["finance"].remote
    base = finance.commit(UNRELATED)
    company.sync()
    assert finance.head(f"{company.pull('finance').branch}~") == base

    company.merge()
    company.sync()
    assert company.states() == ["resolved"]
    assert "customer_id" in finance.read(KNOWN_FILE)


def test_a_pull_request_in_the_merge_queue_gets_no_push(proposed):
    remote, pull = proposed.repos["analytics"].remote, proposed.pull("analytics")
    pull.is_queued, head = True, remote.head(pull.branch)
    remote.commit({"models/later.sql": STAGING_SQL})
    proposed.sync()
    assert remote.head(pull.branch) == head
    assert "merge queue" in proposed.incident().reason

    pull.is_queued = False
    proposed.wait(60)
    assert proposed.proposed("analytics", "models/later.sql") == proposed.proposed("analytics", STAGING_FILE)
    assert proposed.states() == ["proposed"]


def test_an_edit_elsewhere_in_a_patched_file_needs_no_push(proposed):
    remote = proposed.repos["analytics"].remote
    heads = remote.branches()
    remote.commit({STAGING_FILE: f"{STAGING_SQL}where amount > 0\n"})
    proposed.sync()

    assert (remote.branches(), proposed.states()) == (heads, ["proposed"])
    proposed.merge("analytics")
    assert remote.read(STAGING_FILE) == f"{BRIDGED_SQL}where amount > 0\n"


def test_a_queued_pull_request_that_is_only_behind_is_left_as_it_is(company):
    company.settings["repos"][0]["rebase"] = "behind"
    company.change(RENAMED)
    company.settle()
    company.pull("analytics").is_queued = True
    company.repos["analytics"].remote.commit({"README.md": "News.\n"})
    company.sync()

    assert company.states() == ["proposed"]


def test_a_retry_of_another_incident_runs_no_formatter_again(company):
    (needed := company.folder / "needed").touch()
    company.settings["repos"][1]["format_command"] = f"ls {needed} || exit 2; sed -i s/select/SELECT/"
    company.change(RENAMED)
    company.change("", USERS)
    company.settle()
    heads = company.repos["finance"].remote.branches()
    needed.unlink()
    company.decide("retry", USERS)

    assert company.repos["finance"].remote.branches() == heads


def test_a_branch_whose_name_was_refused_gives_way_to_one_with_the_new_prefix(company):
    company.github.fail("POST", "analytics.git/git-receive-pack", 403, times=ALWAYS)
    company.change(RENAMED)
    company.settle()
    company.github.heal()
    company.settings["repos"][0]["branch_prefix"] = "bot/"
    company.restart()
    company.sync()

    assert company.pull("analytics").branch.startswith("bot/")
