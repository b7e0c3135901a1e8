"""A push voids approvals and reruns CI, so an open pull request gets one only when it needs it."""

from tests.support.company import KNOWN_FILE, RENAMED, STAGING_FILE, STAGING_SQL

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
