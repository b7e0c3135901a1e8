"""With `questions: pull_request`, a suggested rename is a draft, and merging it is the answer."""

import pytest

from cascade_action.model.change import Kind
from tests.support.company import (
    AMOUNTS_SQL,
    BEFORE,
    DOUBTFUL,
    ORDERS,
    SPEND,
    STAGING,
    STAGING_FILE,
    STAGING_SQL,
    USERS,
    USERS_RENAMED,
)
from tests.support.github import ALWAYS

SUGGESTED_SQL = STAGING_SQL.replace("amount", "fee as amount")


def certainty(company, index=0):
    changes = company.incidents()[index].changes
    return {each.column: (each.to, each.certain) for each in changes if each.kind in (Kind.RENAME, Kind.DROP)}


def test_a_suggested_rename_is_a_draft_in_each_repository_and_counts_for_nothing_yet(asking):
    asking.datahub.put(
        ORDERS,
        "editableSchemaMetadata",
        {"editableSchemaFieldInfo": [{"fieldPath": "amount", "description": "In cents."}]},
    )
    asking.change(DOUBTFUL)
    asking.settle()

    incident, pull = asking.incident(), asking.pull("analytics")
    assert (pull.draft, asking.pull("finance").draft) == (True, True)
    assert pull.title == "Was raw.orders.amount renamed to fee?"
    assert "\n/cascade rename amount=fee\n" in pull.body
    assert asking.proposed("analytics", STAGING_FILE) == SUGGESTED_SQL
    assert incident.state == "needs_person"
    assert incident.risk.residual == incident.risk.original
    assert [each.question.number for each in incident.progress] == [1, 1]
    assert [each.pull_request for each in incident.progress] == [None, None]
    assert "fee" not in str(asking.datahub.get(ORDERS, "editableSchemaMetadata"))


def test_by_default_a_question_opens_nothing(company):
    company.change(DOUBTFUL)
    company.settle()

    assert (company.states(), company.branches()) == (["needs_person"], [])


def test_merging_in_one_repository_answers_for_all_without_a_push(asked):
    head = asked.repos["finance"].remote.head(asked.pull("finance").branch)
    asked.merge("analytics")
    asked.sync()

    pull = asked.pull("finance")
    assert certainty(asked) == {"amount": ("fee", True)}
    assert asked.stages() == {"analytics": "mended", "finance": "proposed"}
    assert (pull.number, pull.draft, pull.title) == (1, False, "Follow the rename of raw.orders.amount to fee")
    assert asked.repos["finance"].remote.head(pull.branch) == head
    assert "answered that amount became fee" in asked.passport_text()

    asked.merge("finance")
    asked.sync()
    assert (asked.states(), asked.branches(), len(asked.incident().instructions)) == (["resolved"], [], 1)


def test_a_draft_that_was_edited_to_say_otherwise_answers_nothing_by_its_merge(asked):
    without = STAGING_SQL.replace("amount", "0 as amount,\n    fee")
    asked.repos["analytics"].remote.commit({STAGING_FILE: without}, asked.pull("analytics").branch)
    asked.merge("analytics")
    asked.sync()
    asked.sync()

    assert certainty(asked) == {"amount": ("fee", False)}
    assert asked.pull("finance").draft
    assert ["no answer" in each.what for each in asked.incident().instructions] == [True]


def test_a_draft_that_was_only_added_to_answers_yes(asked):
    asked.repos["analytics"].remote.commit({"README.md": "Fees.\n"}, asked.pull("analytics").branch)
    asked.merge("analytics")
    asked.sync()

    assert certainty(asked) == {"amount": ("fee", True)}


def test_a_yes_readies_a_draft_that_people_added_to(asked):
    asked.repos["finance"].remote.commit({"README.md": "Fees.\n"}, asked.pull("finance").branch)
    asked.pull("analytics").body += "\n\nA summary by a review bot."
    asked.decide("answer", amount="fee")

    assert [(asked.pull(repo).title[:6], asked.pull(repo).draft) for repo in asked.repos] == [("Follow", False)] * 2


@pytest.mark.parametrize("is_merge_seen_first", [True, False])
def test_a_no_outranks_a_merge_and_leaves_its_patch_to_revert(asked, is_merge_seen_first):
    asked.merge("analytics")
    if is_merge_seen_first:
        asked.sync()
    asked.decide("answer", amount=None)

    (leftover,) = asked.incident().progress[0].findings.leftovers
    assert (certainty(asked), leftover.path, "revert" in leftover.reason) == (
        {"amount": (None, True)},
        STAGING_FILE,
        True,
    )
    assert asked.pulls("finance") == []

    asked.repos["analytics"].remote.commit({STAGING_FILE: STAGING_SQL})
    asked.sync()
    assert "fee" not in asked.proposed("analytics", STAGING_FILE)


def test_a_merge_counts_although_the_table_changed_again_before_cascade_saw_it(asked):
    asked.merge("analytics")
    asked.change(DOUBTFUL.replace("user_id", "customer_id"))
    asked.settle()

    assert [certainty(asked, 0), certainty(asked, 1)] == [{"amount": ("fee", True)}, {"user_id": ("customer_id", True)}]
    assert not asked.pull("finance").draft


def test_closing_is_no_answer_and_it_is_not_asked_again(asked):
    asked.repos["analytics"].close(asked.pull("analytics"))
    asked.sync()
    asked.repos["analytics"].remote.commit({"models/more.sql": AMOUNTS_SQL})
    asked.restart()
    asked.sync()

    assert (asked.states(), asked.pulls("analytics"), asked.pull("finance").draft) == (["needs_person"], [], True)
    assert certainty(asked) == {"amount": ("fee", False)}

    asked.decide("answer", amount="fee")
    assert (asked.states(), asked.pull("analytics").number, asked.pull("analytics").draft) == (["proposed"], 2, False)


def test_a_closed_question_outlasts_a_flap_and_is_asked_again_on_request(asked):
    asked.repos["analytics"].close(asked.pull("analytics"))
    asked.sync()
    for columns in (BEFORE, DOUBTFUL):
        asked.change(columns)
        asked.settle()
    assert (asked.pulls("analytics"), asked.pull("finance").draft) == ([], True)

    asked.decide("retry")

    assert (asked.pull("analytics").number, asked.pull("analytics").draft) == (2, True)


def test_a_no_regenerates_the_draft_or_closes_it(asked):
    asked.decide("answer", amount=None)

    assert asked.pull("analytics").number == 1
    assert "amount" not in asked.proposed("analytics", STAGING_FILE)
    assert "fee" not in asked.proposed("analytics", STAGING_FILE)
    (closed,) = asked.pulls("finance", "closed")  # whose filter only a person can replace
    assert "its question is answered" in closed.comments[-1].body


def test_a_question_shares_no_pull_request_with_a_certain_repair(asking):
    asking.change(DOUBTFUL.replace("user_id", "customer_id"), run_id="nightly")
    asking.change(USERS_RENAMED, USERS, run_id="nightly")
    asking.settle()

    repair, draft = sorted(asking.pulls("analytics"), key=lambda pull: pull.title)
    read = asking.repos["analytics"].remote.read
    assert read(STAGING_FILE, repair.branch) == STAGING_SQL.replace("user_id", "customer_id as user_id")
    assert read(STAGING_FILE, draft.branch) == SUGGESTED_SQL
    assert "email_address" in read("models/stg_users.sql", repair.branch)
    assert "email_address" not in read("models/stg_users.sql", draft.branch)

    asking.decide("answer", amount="fee")
    assert asking.pull("analytics") is repair
    assert read(STAGING_FILE, repair.branch) == SUGGESTED_SQL.replace("user_id", "customer_id as user_id")
    assert "another one has the repair" in draft.comments[-1].body


def test_another_suggestion_is_another_draft(asked):
    asked.change(BEFORE.replace("amount", "total"))
    asked.settle()

    assert [(pull.state, pull.title[-6:]) for pull in asked.pulls("analytics", None)] == [
        ("closed", "o fee?"),
        ("open", "total?"),
    ]


@pytest.mark.parametrize("ending", ["undone", "dismissed"])
def test_a_question_that_no_longer_stands_is_withdrawn(asked, ending):
    asked.change(BEFORE) if ending == "undone" else asked.decide("dismiss")
    asked.settle()

    assert (asked.states(), asked.pulls("analytics"), asked.branches()) == (["cancelled"], [], [])


def test_a_draft_that_is_merged_after_the_change_was_undone_is_reversed(asked):
    asked.github.fail("POST", "analytics/issues/1/comments", 500, times=ALWAYS)  # so it cannot be withdrawn
    asked.change(BEFORE)
    asked.settle()
    asked.merge("analytics")
    asked.github.heal()
    asked.sync()

    assert "fee" not in asked.proposed("analytics", STAGING_FILE)
    assert not asked.pull("analytics").draft


def test_questions_leave_room_for_repairs(asking):
    asking.settings["repos"][0]["max_open_prs"] = 2
    asking.repos["analytics"].remote.commit({"models/cohorts.sql": "select signed_up from wh.raw.users\n"})
    asking.change(DOUBTFUL)
    asking.change("id:int email country joined:date", USERS)
    asking.settle()

    assert (len(asking.pulls("analytics")), asking.states(USERS)) == (1, ["needs_person"])

    asking.decide("answer", amount="fee")
    assert [pull.draft for pull in asking.pulls("analytics")] == [False, True]


def test_under_propagate_the_readers_in_other_repositories_are_asked_too(company):
    company.settings["questions"] = "pull_request"
    company.read_across_repositories()
    spend = "select user_id, amount from {{ ref('stg_orders') }}\n"
    company.repos["analytics"].remote.commit({"models/fct_spend.sql": spend})
    company.repos["finance"].remote.commit(
        {"models/top.sql": "select amount from {{ source('marts', 'fct_spend') }}\n"}
    )
    company.add_dataset(SPEND, "user_id:int amount:numeric", STAGING, "user_id amount")
    company.change(DOUBTFUL)
    company.settle()
    assert "fee as amount" in company.proposed("finance", "models/top.sql")
    assert "acme/analytics/pull/1" in company.pull("finance").body

    company.merge("analytics")
    company.sync()
    company.sync()
    assert (company.pull("finance").number, company.pull("finance").draft) == (1, False)
    assert "fee as amount" in company.proposed("finance", "models/top.sql")
