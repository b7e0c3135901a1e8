"""Commands in comments, and the issue for what has no pull request."""

import pytest

from tests.support.company import (
    BEFORE,
    DOUBTFUL,
    DROPPED,
    KNOWN_FILE,
    ORDERS,
    RENAMED,
    STAGING_FILE,
    USERS,
)
from tests.support.github import ALWAYS
from tests.support.github_state import BOT, PERSON

YES = "/cascade rename amount=fee"


def say(company, body, author=PERSON, repo="analytics", on=None):
    return company.repos[repo].comment(on or company.repos[repo].pulls[0], body, author)


def replies(thread):
    return [each.body.partition("\n")[2] for each in thread.comments if each.body.startswith("<!-- cascade:reply")]


def timeline(company):
    return [moment.text for moment in company.journal.timeline(company.incident().id)]


def test_a_yes_makes_every_draft_ready_and_stands_with_its_author_once(asked):
    say(asked, f"It is the same column.\n{YES}")
    asked.listen()
    asked.restart()
    asked.listen()
    asked.sync()

    assert asked.states() == ["proposed"]
    assert [(asked.pull(repo).number, asked.pull(repo).draft) for repo in asked.repos] == [(1, False), (1, False)]
    assert replies(asked.pull("analytics")) == ["Noted: `analyst` answered that amount became fee."]
    assert sum(line.startswith("analyst answered that amount became fee (http") for line in timeline(asked)) == 1
    assert "answered that amount became fee" in asked.passport_text()
    assert "analyst" in asked.passport_text()


def test_what_does_not_count_changes_nothing_and_a_command_is_told_why(asked):
    asked.repos["analytics"].access["visitor"] = "read"
    say(asked, YES, "visitor")
    say(asked, YES, "stranger")
    say(asked, "Looks fine").edit(YES, seconds_later=2)
    say(asked, "/cascade rename amount=@everyone")
    say(asked, f"> {YES}\n\n```\n{YES}\n```")
    asked.listen()
    asked.listen()

    visitor, stranger, edited, mistyped = replies(asked.pull("analytics"))
    assert (asked.states(), asked.incident().instructions) == (["needs_person"], ())
    assert ("write access" in visitor, "write access" in stranger, "edited" in edited) == (True, True, True)
    assert ("not among the columns" in mistyped, "@everyone" in mistyped) == (True, False)


@pytest.mark.parametrize("author", ["Visitor", BOT])
def test_a_listed_person_counts_and_so_does_the_owner_of_the_token(asking, author):
    asking.settings["repos"][0]["forge"]["allowed_users"] = ["@visitor"]
    asking.change(DOUBTFUL)
    asking.settle()
    say(asking, YES, author)
    asking.listen()

    assert [each.author for each in asking.incident().instructions] == [author]


def test_strangers_cannot_use_up_the_allowance_for_writes(asked):
    for number in range(12):
        say(asked, YES, f"stranger{number}")
    say(asked, YES)
    asked.listen()

    assert (len(replies(asked.pull("analytics"))), asked.states()) == (11, ["proposed"])


@pytest.mark.parametrize(("method", "path"), [("GET", "issues/comments"), ("GET", "permission"), ("POST", "comments")])
def test_an_outage_at_any_step_loses_and_repeats_nothing(asked, method, path, caplog):
    say(asked, YES)
    asked.github.fail(method, path, 502, times=ALWAYS)
    asked.listen()
    asked.listen()
    assert replies(asked.pull("analytics")) == []
    assert sum("in analytics have to wait" in line for line in caplog.messages) == 1

    asked.github.heal()
    asked.restart()
    asked.listen()
    assert (asked.states(), len(asked.incident().instructions)) == (["proposed"], 1)
    assert len(replies(asked.pull("analytics"))) == 1


def test_a_reply_whose_answer_is_lost_is_not_sent_twice(asked):
    say(asked, YES)
    asked.github.lose_reply("POST", "issues/1/comments")
    asked.listen()
    asked.listen()

    assert [each.status for each in asked.github.requests if each.method == "POST" and "comments" in each.path] == [
        None
    ]
    assert len(replies(asked.pull("analytics"))) == 1


def test_a_poll_without_news_is_one_free_request_and_none_without_a_pull_request(company):
    company.listen()
    assert company.github.requests == []

    company.change(BEFORE.replace("user_id", "customer_id"))
    company.settle()
    company.listen()
    company.github.requests.clear()
    company.listen()
    assert [each.status for each in company.github.requests] == [304, 304]


def test_rebase_pushes_once_and_only_where_it_was_asked(proposed):
    def is_behind(repo):
        remote = proposed.repos[repo].remote
        return remote.head(f"{proposed.pull(repo).branch}~") != remote.head()

    for repo in proposed.repos.values():
        repo.remote.commit({"README.md": "One.\n"})
    say(proposed, "/cascade rebase")
    proposed.listen()
    assert (is_behind("analytics"), is_behind("finance")) == (False, True)

    proposed.repos["analytics"].remote.commit({"README.md": "Two.\n"})
    proposed.sync()
    assert is_behind("analytics")


def test_retry_on_a_closed_pull_request_proposes_it_again(proposed):
    proposed.repos["analytics"].close(proposed.pull("analytics"))
    proposed.sync()
    say(proposed, "/cascade retry")
    proposed.sync()

    assert (proposed.states(), proposed.pull("analytics").number) == (["proposed"], 2)


def test_an_answer_on_the_forge_releases_no_hold(asked):
    asked.change("order_id:int")
    asked.settle()
    say(asked, "/cascade drop amount")
    asked.listen()

    assert (asked.states(), len(asked.incident().instructions)) == (["held"], 1)

    say(asked, "/cascade retry\n/cascade drop amount")
    asked.listen()
    assert asked.states() != ["held"]


def test_a_command_that_comes_too_late_is_told_so(asked):
    asked.listen()
    asked.merge()
    asked.sync()
    asked.listen()
    say(asked, "/cascade drop amount")
    asked.listen()

    assert ["is resolved" in reply for reply in replies(asked.repos["analytics"].pulls[0])] == [True]


def test_a_dry_run_reads_no_comment(proposed):
    proposed.restart(mode="dry_run")
    say(proposed, "/cascade dismiss")
    proposed.sync()

    assert replies(proposed.pull("analytics")) == []


@pytest.fixture
def with_issues(company):
    for repo in company.settings["repos"]:
        repo["forge"]["issue"] = True
    return company


def test_a_leftover_is_on_the_issue_until_it_is_fixed(with_issues):
    company, finance = with_issues, with_issues.repos["finance"]
    finance.remote.commit({KNOWN_FILE: "select order_id from wh.raw.orders where coupon is null\n"})
    company.change(DROPPED)
    company.settle()
    company.listen()
    (issue,) = finance.issues
    assert (f"{KNOWN_FILE}:1" in issue.body, company.repos["analytics"].issues) == (True, [])

    finance.remote.commit({"README.md": "Unrelated.\n"})
    company.github.requests.clear()
    company.sync()
    assert company.github.writes == []

    finance.remote.commit({KNOWN_FILE: "select order_id from wh.raw.orders\n"})
    company.sync()
    assert (company.states(), issue.state) == (["resolved"], "closed")

    company.remove(ORDERS)
    company.settle()
    company.listen()
    assert (finance.issues, issue.state) == ([issue], "open")


def test_a_hold_is_on_the_issue_of_those_that_name_the_table_and_is_answered_there(with_issues):
    company, analytics = with_issues, with_issues.repos["analytics"]
    company.repos["finance"].remote.commit({"models/sources.yml": None, KNOWN_FILE: "select 1\n"})
    company.change("", USERS)
    company.settle()
    company.listen()
    (issue,) = analytics.issues
    command = f"/cascade dismiss {company.incident(USERS).id}"
    assert (company.states(USERS), command in issue.body, company.repos["finance"].issues) == (["held"], True, [])

    say(company, command, on=issue)
    company.listen()
    assert (company.states(USERS), issue.state) == (["cancelled"], "closed")
    assert replies(issue) == ["Noted: `analyst` dismissed the hold."]


def test_a_question_without_a_draft_is_on_the_issue(with_issues):
    with_issues.change(DOUBTFUL)
    with_issues.settle()
    with_issues.listen()
    (issue,) = with_issues.repos["analytics"].issues

    say(with_issues, f"{YES} {with_issues.incident().id}", on=issue)
    with_issues.listen()
    assert (issue.state, "fee as amount" in with_issues.proposed("analytics", STAGING_FILE)) == ("closed", True)


def test_what_a_pull_request_carries_or_a_person_closed_is_not_on_the_issue(with_issues, asked):
    asked.listen()
    asked.repos["analytics"].close(asked.pull("analytics"))
    asked.sync()

    assert [repo.issues for repo in asked.repos.values()] == [[], []]


def test_a_repair_that_the_forge_refuses_is_on_the_issue(with_issues):
    with_issues.github.fail("POST", "analytics/pulls", 403, times=ALWAYS)
    with_issues.change(RENAMED)
    with_issues.settle()
    with_issues.listen()

    assert ["No pull request for" in issue.body for issue in with_issues.repos["analytics"].issues] == [True]


def test_issues_that_are_turned_off_stop_nothing_else(with_issues, caplog):
    with_issues.repos["analytics"].has_issues = False
    with_issues.change(DOUBTFUL)
    with_issues.settle()
    with_issues.sync()

    assert with_issues.states() == ["needs_person"]
    assert "has issues turned off" in caplog.text
