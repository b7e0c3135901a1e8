"""What becomes of an incident after its pull requests are open."""

import shutil

import pytest

from cascade_action.model.change import Change, Kind
from cascade_action.model.record import HumanDecision, Verb
from tests.support.company import (
    BEFORE,
    BRIDGED_SQL,
    KNOWN,
    KNOWN_FILE,
    KNOWN_SQL,
    ORDERS,
    RENAMED,
    RENAMED_AGAIN,
    STAGING,
    STAGING_FILE,
    STAGING_SQL,
    USERS,
    USERS_BEFORE,
    USERS_RENAMED,
    schema_aspect,
)


@pytest.mark.parametrize("how", [{}, {"squash": True}, {"delete_branch": False}], ids=str)
def test_merging_resolves_on_the_timer(proposed, how):
    proposed.merge("analytics", **how)
    proposed.wait(300)
    assert proposed.states() == ["proposed"]
    assert (proposed.datahub.tags(STAGING), proposed.datahub.tags(KNOWN)) == (set(), {"cascade:impacted"})

    proposed.merge("finance", **how)
    proposed.wait(300)
    assert proposed.passports() == [("resolved", "VERIFIED")]
    assert (proposed.datahub.tags(ORDERS), proposed.branches()) == ({"PII", "cascade:migrated"}, [])
    assert [each.pull_request.state for each in proposed.incident().progress] == ["merged", "merged"]


@pytest.mark.parametrize("when", ["before the pass", "during the pass"])
def test_an_event_that_arrives_as_the_last_repair_merges_is_not_lost(proposed, when):
    proposed.merge()
    proposed.now += 300_000
    if when == "before the pass":
        proposed.change(RENAMED_AGAIN)
    else:
        event = proposed.ingest(ORDERS, "schemaMetadata", schema_aspect(RENAMED_AGAIN))
        proposed.datahub.put(ORDERS, "schemaMetadata", schema_aspect(RENAMED))
        proposed.datahub.before("write", lambda: proposed.deliver(event))
    proposed.wait(1)
    proposed.datahub.put(ORDERS, "schemaMetadata", schema_aspect(RENAMED_AGAIN))
    proposed.settle()
    assert proposed.states() == ["resolved", "proposed"]
    assert "buyer_id as user_id" in proposed.proposed("analytics", STAGING_FILE)


def test_a_fix_by_hand_closes_the_pull_request(proposed):
    proposed.repos["analytics"].remote.commit({STAGING_FILE: BRIDGED_SQL})
    proposed.sync()
    (pull,) = proposed.pulls("analytics", "closed")
    assert "no longer needs it" in pull.comments[0].body
    assert (proposed.states(), len(proposed.branches())) == (["proposed"], 1)


def test_a_refusal_stands_until_a_person_says_retry(proposed):
    proposed.repos["analytics"].close(proposed.pull("analytics"))
    proposed.sync()
    proposed.repos["analytics"].remote.commit({"README.md": "The base moves on.\n"})
    proposed.wait(3600)
    assert (proposed.states(), proposed.pulls("analytics")) == (["declined"], [])
    assert "cascade:breaking-pending" in proposed.datahub.tags(ORDERS)

    proposed.decide("retry")
    assert (proposed.states(), proposed.proposed("analytics", STAGING_FILE)) == (["proposed"], BRIDGED_SQL)


def test_a_refused_pull_request_may_be_reopened_or_overtaken(proposed):
    pull = proposed.pull("analytics")
    proposed.repos["analytics"].close(pull)
    proposed.repos["finance"].close(proposed.pull("finance"))
    proposed.sync()
    pull.state = "open"
    proposed.repos["finance"].remote.commit({KNOWN_FILE: KNOWN_SQL.replace("user_id", "customer_id")})
    proposed.sync()
    assert proposed.states() == ["proposed"]


def test_a_moved_base_regenerates_the_same_pull_request(proposed):
    remote = proposed.repos["analytics"].remote
    base = remote.commit({STAGING_FILE: STAGING_SQL.replace("amount", "amount,\n    status")})
    proposed.sync()
    (pull,) = proposed.pulls("analytics", None)
    assert remote.head(f"{pull.branch}~") == base
    assert proposed.proposed("analytics", STAGING_FILE) == BRIDGED_SQL.replace("amount", "amount,\n    status")


def test_a_second_rename_folds_into_the_same_incident(proposed):
    proposed.change(RENAMED_AGAIN)
    proposed.settle()
    assert [(change.column, change.to) for change in proposed.incident().changes] == [("user_id", "buyer_id")]
    assert len(proposed.pulls("analytics", None)) == 1
    assert "buyer_id as user_id" in proposed.proposed("analytics", STAGING_FILE)


def test_a_rename_that_turns_into_a_question_has_mended_nothing(proposed):
    proposed.change("order_id:int status coupon amount:numeric buyer_id:int")
    proposed.settle()
    assert proposed.incident().reason == "was user_id renamed to buyer_id?"
    assert "mended" not in proposed.stages().values()


def test_a_doubtful_second_rename_after_one_merge_leaves_the_other_repository_unmended(company):
    company.change(BEFORE.replace("amount", "total"))
    company.repos["finance"].remote.commit({KNOWN_FILE: KNOWN_SQL.replace("user_id", "amount")})
    company.settle()
    company.decide("answer", amount="total")
    company.merge("analytics")
    company.change(BEFORE.replace("amount", "fee"))
    company.settle()
    assert [each.stage == "mended" for each in company.incidents()[0].progress] == [True, False]


@pytest.mark.parametrize("name", ["user_id", "buyer_id"])
def test_a_plan_that_is_not_carried_out_leaves_the_repair_of_what_has_happened(proposed, name):
    pull = proposed.pull("finance")
    proposed.approve(Change(Kind.RENAME, "customer_id", name))
    assert (proposed.states()[0], pull.state, pull.draft) == ("proposed", "open", False)
    assert "customer_id" in proposed.repos["finance"].remote.read(KNOWN_FILE, pull.branch)


@pytest.mark.parametrize("name", ["buyer_id", "user_id"])
def test_a_rename_that_came_while_a_plan_waited_follows_the_table_after_that(company, name):
    company.approve(Change(Kind.RENAME, "amount", "total"))
    planned = RENAMED.replace("amount", "total")
    for columns in (RENAMED, planned, planned.replace("customer_id", name)):
        company.change(columns)
        company.settle()
    repairs = [company.repos["finance"].remote.read(KNOWN_FILE, pull.branch) for pull in company.pulls("finance")]
    assert repairs == ([KNOWN_SQL.replace("user_id", name)] if name != "user_id" else [])


def test_a_planned_rename_that_is_made_as_a_drop_and_then_an_addition_is_repaired_as_a_rename(company):
    company.approve(Change(Kind.RENAME, "user_id", "customer_id"))
    for columns in (BEFORE.replace("user_id:int ", ""), RENAMED):
        company.change(columns)
        company.settle()
    assert (company.proposed("analytics", STAGING_FILE), company.pull("analytics").draft) == (BRIDGED_SQL, False)
    assert "needs_person" not in company.states()


def test_a_pull_request_is_reworded_at_once_when_a_related_one_merges(proposed):
    proposed.merge("analytics")
    proposed.sync()
    writes = len(proposed.github.writes)
    proposed.sync()
    assert "acme/analytics/pull/1" not in proposed.pull("finance").body
    assert len(proposed.github.writes) == writes


def test_a_second_rename_after_one_merge_is_right_in_both_repositories(proposed):
    proposed.merge("analytics")
    proposed.change(RENAMED_AGAIN)
    proposed.settle()
    assert proposed.proposed("analytics", STAGING_FILE) == STAGING_SQL.replace("user_id", "buyer_id as user_id")
    assert proposed.proposed("finance", KNOWN_FILE) == KNOWN_SQL.replace("user_id", "buyer_id")

    proposed.merge()
    proposed.sync()
    assert proposed.states() == ["resolved", "resolved"]


def test_a_branch_that_someone_pushed_to_is_left_with_one_comment(proposed):
    remote, pull = proposed.repos["analytics"].remote, proposed.pull("analytics")
    remote.commit({"notes.md": "Checked.\n"}, branch=pull.branch)
    head = remote.commit({"notes.md": "Formatted.\n"}, branch=pull.branch)
    proposed.change(RENAMED_AGAIN)
    proposed.settle()
    proposed.sync()
    assert (remote.head(pull.branch), len(pull.comments), proposed.states()) == (head, 1, ["needs_person"])

    proposed.change(BEFORE)
    proposed.settle()
    assert (remote.head(pull.branch), len(pull.comments), pull.state) == (head, 1, "open")
    assert proposed.states() == ["cancelled"]


def test_merging_a_branch_that_was_left_behind_does_not_resolve(proposed):
    proposed.repos["analytics"].remote.commit({"notes.md": "Checked.\n"}, branch=proposed.pull("analytics").branch)
    proposed.change(RENAMED_AGAIN)
    proposed.settle()
    proposed.merge()
    proposed.sync()
    assert proposed.states() == ["proposed"]
    assert "buyer_id as user_id" in proposed.proposed("analytics", STAGING_FILE)


def test_a_table_that_goes_and_returns_leaves_a_half_merged_repair_as_it_was(proposed):
    proposed.merge("analytics")
    for removed in (True, False):
        proposed.remove(ORDERS, removed)
        proposed.settle()
    assert (proposed.states(), len(proposed.pulls("finance", None))) == (["proposed", "cancelled"], 1)


def test_a_refusal_covers_its_own_column_only(proposed):
    proposed.repos["analytics"].close(proposed.pull("analytics"))
    proposed.change(RENAMED_AGAIN)
    proposed.settle()
    assert (proposed.states(), proposed.pulls("analytics")) == (["declined"], [])
    proposed.change(RENAMED_AGAIN.replace("order_id", "order_key"))
    proposed.settle()
    assert "order_key as order_id" in proposed.proposed("analytics", STAGING_FILE)


def test_a_dropped_column_that_returns_after_the_merge_is_pointed_out(company):
    company.repos["analytics"].remote.commit({STAGING_FILE: STAGING_SQL.replace("amount", "coupon,\n    amount")})
    company.change(BEFORE.replace(" coupon", ""))
    company.settle()
    company.merge("analytics")
    company.change(BEFORE)
    company.settle()
    returned = company.incidents()[-1]
    assert (returned.state, returned.progress[0].findings.leftovers[0].path) == ("needs_person", STAGING_FILE)


def test_on_the_local_forge_a_squash_is_a_merge(company):
    remote = company.repos["analytics"].remote
    company.settings["repos"][0] |= {"url": remote.url, "forge": {"type": "local"}}
    company.change(RENAMED)
    company.settle()
    (branch,) = remote.branches()
    remote.squash(branch)
    remote.delete(branch)
    company.sync()
    assert company.incident().progress[0].pull_request.state == "merged"


def test_undoing_the_change_takes_everything_back(proposed):
    proposed.change(BEFORE)
    proposed.settle()
    assert (proposed.passports(), proposed.branches()) == ([("cancelled", "VERIFIED")], [])
    assert (proposed.datahub.tags(ORDERS), proposed.datahub.tags(STAGING)) == ({"PII"}, set())
    assert "undone" in proposed.pulls("finance", "closed")[0].comments[0].body


def test_undoing_one_of_two_tables_shrinks_the_shared_pull_request(company):
    company.change(RENAMED)
    company.change(USERS_RENAMED, USERS)
    company.settle()
    company.change(USERS_BEFORE, USERS)
    company.settle()
    assert company.repos["analytics"].remote.changed(company.pull("analytics").branch) == [STAGING_FILE]


@pytest.mark.parametrize("merged", [("analytics",), ("analytics", "finance")], ids=["one merged", "resolved"])
def test_undoing_a_merged_change_proposes_the_reverse(proposed, merged):
    proposed.merge(*merged)
    proposed.sync()
    proposed.change(BEFORE)
    proposed.settle()
    assert proposed.proposed("analytics", STAGING_FILE) == STAGING_SQL
    assert len(proposed.pulls("finance")) == len(merged) - 1
    assert proposed.states() == ["cancelled" if len(merged) == 1 else "resolved", "proposed"]


@pytest.mark.parametrize("merged", [[], ["finance"]], ids=str)
def test_a_star_that_never_followed_the_rename_is_not_bridged_back(company, merged):
    company.repos["analytics"].remote.commit({STAGING_FILE: "select * from {{ source('shop', 'orders') }}\n"})
    company.change(RENAMED)
    company.settle()
    for repo in merged:
        company.merge(repo)
    company.change(BEFORE)
    company.settle()
    assert company.states() == ["cancelled"] + ["proposed"] * len(merged)
    assert (company.pulls("analytics"), len(company.pulls("finance"))) == ([], len(merged))


def test_a_reverted_merge_is_not_proposed_in_a_loop(proposed):
    proposed.merge("analytics")
    proposed.repos["analytics"].remote.commit({STAGING_FILE: STAGING_SQL})
    proposed.sync()
    proposed.sync()
    assert (proposed.states(), proposed.pulls("analytics")) == (["needs_person"], [])


def test_a_reader_written_after_the_merge_gets_its_own_repair(proposed):
    proposed.merge("analytics")
    proposed.repos["analytics"].remote.commit({"models/late.sql": KNOWN_SQL})
    proposed.sync()
    assert proposed.repos["analytics"].remote.changed(proposed.pull("analytics").branch) == ["models/late.sql"]


def test_a_name_that_is_passed_on_is_never_repaired_twice(company):
    company.settings["renames"] = {"wh.raw.orders": {"user_id": "customer_id", "order_id": "user_id"}}
    company.change(RENAMED)
    company.change(RENAMED.replace("order_id", "user_id"))
    company.settle()
    company.decide("answer", order_id="user_id")
    repaired = company.proposed("analytics", STAGING_FILE)
    assert "user_id as order_id" in repaired

    company.repos["analytics"].remote.commit({STAGING_FILE: repaired})
    company.sync()
    assert (company.states(), company.pulls("analytics")) == (["needs_person"], [])


def test_marks_that_an_ingestion_wiped_are_put_back(proposed):
    proposed.datahub.put(ORDERS, "globalTags", {"tags": [{"tag": "urn:li:tag:Tier1"}]})
    proposed.datahub.delete(ORDERS, "structuredProperties")
    writes = len(proposed.github.writes)
    proposed.wait(300)
    assert proposed.datahub.tags(ORDERS) == {"Tier1", "cascade:breaking-pending"}
    assert proposed.datahub.get(ORDERS, "structuredProperties")["properties"]
    assert len(proposed.github.writes) == writes


def test_sync_finds_a_change_whose_event_was_lost(company):
    company.change(f"{BEFORE} note")
    company.settle()
    company.ingest(ORDERS, "schemaMetadata", schema_aspect(f"{RENAMED} note"))
    company.sync()
    assert company.states() == ["harmless", "proposed"]


def test_a_columns_tags_follow_it_there_and_back(company):
    def tagged():
        fields = company.datahub.get(ORDERS, "editableSchemaMetadata")["editableSchemaFieldInfo"]
        return [field["fieldPath"] for field in fields if field.get("globalTags", {}).get("tags")]

    field = {"fieldPath": "user_id", "globalTags": {"tags": [{"tag": "urn:li:tag:PII"}]}}
    company.datahub.put(ORDERS, "editableSchemaMetadata", {"editableSchemaFieldInfo": [field]})
    for columns, name in ((RENAMED, "customer_id"), (RENAMED_AGAIN, "buyer_id"), (BEFORE, "user_id")):
        company.change(columns)
        company.settle()
        assert name in tagged()


def test_undo_takes_back_marks_and_untouched_pull_requests(proposed):
    edited = proposed.pull("finance")
    proposed.repos["finance"].remote.commit({"notes.md": "Checked.\n"}, branch=edited.branch)
    proposed.journal.add_decision(HumanDecision(proposed.incident().id, Verb.UNDO))
    proposed.sync()
    proposed.sync()
    assert (proposed.states(), proposed.branches()) == (["cancelled"], [edited.branch])
    assert proposed.datahub.tags(ORDERS) == {"PII"}


@pytest.mark.parametrize("closed", [False, True])
def test_a_lost_journal_repeats_no_pull_request(company, closed):
    event = company.change(RENAMED)
    company.settle()
    if closed:
        company.repos["analytics"].close(company.pull("analytics"))
    company.restart()
    shutil.rmtree(company.folder / "state")
    company.deliver(event)
    company.settle()
    assert [len(repo.pulls) for repo in company.repos.values()] == [1, 1]
    assert company.passports() == [("declined" if closed else "proposed", "VERIFIED")]


def test_closed_incidents_are_forgotten_in_time_and_open_ones_never(proposed):
    proposed.change(f"{USERS_BEFORE} note", USERS)
    proposed.settle()
    proposed.now += 400 * 24 * 3600 * 1000
    proposed.sync()
    assert (proposed.states(), proposed.states(USERS)) == (["proposed"], [])


def test_a_name_that_came_back_as_a_new_column_and_goes_again_is_a_new_incident(proposed):
    proposed.merge("finance")
    proposed.change(BEFORE.replace(" user_id:int", "") + " user_id:int")  # which reads as a drop and an add
    proposed.settle()
    proposed.change(RENAMED)
    proposed.settle()
    assert proposed.states()[-1] == "needs_person"
    assert STAGING in {asset.urn for asset in proposed.incidents()[-1].impact.assets}


def test_the_passport_names_the_commit_that_was_just_pushed(proposed):
    proposed.repos["analytics"].remote.commit({"README.md": "Models.\n"})
    proposed.sync()
    assert proposed.repos["analytics"].remote.head(proposed.pull("analytics").branch) in proposed.passport_text()
