"""A stacked repair follows the repository's rules, with no journal to remember them by."""

from tests.check.test_pull_requests import check, pull, repo  # noqa: F401 - two are fixtures

FORMATTER = "sed -i -e s/select/SELECT/ -e '$a-- '$$ \"$@\""


def test_the_repair_is_formatted_by_reviewed_code_and_outlasts_other_settings(shop, repo, pull):  # noqa: F811
    shop.analytics |= {"branch_prefix": "bot/", "commit_prefix": "[DATA-1]", "format_command": "sh format.sh"}
    repo.remote.commit({"format.sh": FORMATTER})
    repo.remote.commit({"format.sh": "exit 2"}, branch="rename")
    check(shop, "--stack")
    stacked, head = repo.pulls[1], repo.remote.head("bot/repair-1")
    assert stacked.title.startswith("[DATA-1] Follow")
    assert repo.remote.read("models/spend.sql", head).startswith("SELECT buyer_id as user_id")

    shop.analytics |= {"branch_prefix": "cascade/", "commit_author": "Ada <ada@example.com>"}
    [repair] = check(shop, "--stack")["repairs"]
    assert (repair["stage"], repo.pulls, repo.remote.head(stacked.branch)) == ("proposed", [pull, stacked], head)

    message = repo.remote.git("log", "-1", "--format=%B", head)
    repo.remote.commit({"README.md": "Mine"}, branch=stacked.branch, message=message)
    assert check(shop, "--stack")["repairs"][0]["stage"] == "edited"


def test_a_signed_repair_is_known_for_cascades_own(shop, github, repo, pull):  # noqa: F811
    shop.analytics |= repo.config(app=True)
    check(shop, "--stack")
    head = repo.remote.head("cascade/repair-1")
    assert "gpgsig" in repo.remote.git("cat-file", "commit", head)

    [repair] = check(shop, "--stack")["repairs"]
    assert (repair["stage"], repo.remote.head("cascade/repair-1")) == ("proposed", head)
