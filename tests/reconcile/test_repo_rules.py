"""A repository's own author, prefixes, formatter and code owners."""

import pytest

from cascade_action.config.pipeline_file import parse_config
from cascade_action.errors import CascadeError
from tests.support.company import BRIDGED_SQL, KNOWN, RENAMED, STAGING, STAGING_FILE


@pytest.fixture
def analytics(company):
    del company.settings["repos"][1]
    return company.settings["repos"][0]


def test_commits_follow_the_settings_and_a_new_prefix_keeps_the_open_pull_request(company, analytics):
    analytics |= {"branch_prefix": "bot/sql-", "commit_prefix": "fix(dbt): ", "commit_author": "Zoë <zoe@example.com>"}
    remote = company.repos["analytics"].remote
    company.change(RENAMED)
    company.settle()
    pull = company.pull("analytics")
    head = remote.head(pull.branch)
    assert pull.branch.startswith("bot/sql-analytics-orders-")
    assert pull.title.startswith("fix(dbt): follow the rename")
    assert remote.git("log", "-1", "--format=%an %ce %s", head).strip() == f"Zoë zoe@example.com {pull.title}"

    del analytics["branch_prefix"], analytics["commit_author"]
    company.restart(state_dir=company.settings["state_dir"])
    (company.folder / "state/checkouts/analytics.git/cascade-url").unlink()
    company.sync()
    assert (company.pulls("analytics", None), remote.head(pull.branch)) == ([pull], head)
    assert company.states() == ["proposed"]

    company.merge("analytics")
    company.sync()
    assert remote.branches("") == {"main": remote.head()}


def test_a_formatter_runs_once_and_one_that_failed_again_on_request(company, analytics):
    runs, installed = company.folder / "runs", company.folder / "installed"
    analytics["format_command"] = f"echo >> {runs}; ls {installed} || exit 2; sed -i -e s/select/SELECT/ -e '$a-- '$$"
    company.change(RENAMED)
    company.settle()
    assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL
    assert "`format_command` failed" in company.pull("analytics").body

    installed.touch()
    company.decide("retry")
    assert company.proposed("analytics", STAGING_FILE).startswith(BRIDGED_SQL.replace("select", "SELECT") + "-- ")
    assert "format_command" not in company.pull("analytics").body

    writes, remote = company.github.writes, company.repos["analytics"].remote
    heads = remote.branches()
    remote.commit({"README.md": "More"})
    company.restart(max_depth=19)
    company.sync()
    assert (runs.read_text(), remote.branches(), company.github.writes) == ("\n\n", heads, writes)


def test_an_unproved_format_is_told_and_code_owners_stand_in_for_the_catalog(company):
    company.settings["repos"][0]["format_command"] = "sed -i 's/ as user_id//'"
    for repo in company.repos.values():
        repo.remote.commit({".github/CODEOWNERS": "/models/ @acme/data data@example.com\n"})
    company.change(RENAMED)
    company.settle()
    assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL
    assert f"`{STAGING_FILE}`: its column user" in company.pull("analytics").body

    owners = {asset.urn: asset.owners for asset in company.incident().impact.assets}
    assert (owners[STAGING], owners[KNOWN]) == (("@acme/data", "data@example.com"), ("urn:li:corpGroup:finance",))
    assert [company.pull(repo).teams for repo in company.repos] == [["data"], []]
    assert company.pull("analytics").reviewers == []


@pytest.mark.parametrize(
    ("key", "values"),
    [
        (
            "branch_prefix",
            ["", "/", "bot", "main/", "main/bot/", "-a/", "a b/", "a/../", "a.lock/", "refs/heads/", "*/"],
        ),
        ("commit_author", ["", "Ada", "<a@b.c>", "Ada <ada>", "A\nB <a@b.c>", "A <a@b.c> 0 +0000"]),
        ("format_command", [" ", "sqlfluff fix;\n"]),
        ("commit_prefix", ["a\nb", "a" * 41]),
    ],
)
def test_a_setting_that_cannot_work_is_refused(key, values):
    for value in values:
        with pytest.raises(CascadeError, match=key):
            parse_config({"repos": [{"name": "a", "url": "a.git", key: value}]})
