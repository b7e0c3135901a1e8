"""An outage never changes what is known, and only a repair that stands lowers the risk."""

import pytest

from tests.support.company import (
    BEFORE,
    COUPONS_FILE,
    COUPONS_SQL,
    DROPPED,
    KNOWN,
    ORDERS,
    RENAMED,
    RENAMED_AGAIN,
    SPEND,
    STAGING,
    STAGING_FILE,
    STAGING_SQL,
    TOP_FILE,
)
from tests.support.github import ALWAYS


def lose_analytics(company, merged):
    """Its pull request is merged "before" the outage and seen to be, or "during" it, or "never"."""
    if merged == "before":
        company.merge("analytics")
        company.sync()
    company.cut_off("analytics")
    company.sync()
    if merged == "during":
        company.merge("analytics")


def recover(company):
    company.github.heal()
    company.wait(3600)


@pytest.mark.parametrize("merged", ["before", "during"])
def test_a_rename_that_is_undone_in_an_outage_is_reversed_where_it_was_merged(proposed, merged):
    lose_analytics(proposed, merged)
    proposed.change(BEFORE)
    proposed.settle()
    assert (proposed.states()[-1], proposed.pulls("finance")) == ("blocked", [])
    assert "cascade:breaking-pending" in proposed.datahub.tags(ORDERS)

    recover(proposed)
    assert (proposed.states()[-1], proposed.proposed("analytics", STAGING_FILE)) == ("proposed", STAGING_SQL)


def test_a_rename_that_is_undone_in_an_outage_leaves_nothing_if_it_was_never_merged(proposed):
    lose_analytics(proposed, "never")
    proposed.change(BEFORE)
    proposed.settle()
    recover(proposed)
    assert [state for state in proposed.states() if state.open] == []
    assert (proposed.branches(), proposed.datahub.tags(ORDERS)) == ([], {"PII"})


@pytest.mark.parametrize("merged", ["before", "during", "never"])
def test_a_second_rename_in_an_outage_gets_the_right_repair(proposed, merged):
    lose_analytics(proposed, merged)
    proposed.change(RENAMED_AGAIN)
    proposed.settle()
    recover(proposed)
    assert proposed.proposed("analytics", STAGING_FILE) == STAGING_SQL.replace("user_id", "buyer_id as user_id")


@pytest.mark.parametrize("merged", ["before", "during"])
def test_a_dropped_column_that_returns_in_an_outage_is_pointed_out(company, merged):
    for repo in company.repos.values():
        repo.remote.commit({COUPONS_FILE: COUPONS_SQL})
    company.change(DROPPED)
    company.settle()
    lose_analytics(company, merged)
    company.change(BEFORE)
    company.settle()
    recover(company)
    returned = company.incidents()[-1]
    leftovers = [(each.repo, place.path) for each in returned.progress for place in each.findings.leftovers]
    assert (returned.state, leftovers) == ("needs_person", [("analytics", COUPONS_FILE)])


def test_a_doubtful_second_rename_in_an_outage_can_still_be_answered(company):
    company.change(BEFORE.replace("amount", "total"))
    company.settle()
    company.decide("answer", amount="total")
    lose_analytics(company, "never")
    company.change(BEFORE.replace("amount", "fee"))
    company.settle()
    recover(company)
    company.wait(3600)
    assert any("renamed to fee?" in each.reason for each in company.incidents())


def test_a_column_that_comes_and_goes_in_an_outage_is_taken_out_of_its_readers(company):
    company.cut_off("analytics")
    company.change(f"{BEFORE} note")
    company.settle()
    company.repos["analytics"].remote.commit({COUPONS_FILE: COUPONS_SQL.replace("coupon", "note")})
    company.change(BEFORE)
    company.settle()
    recover(company)
    assert company.states()[-1] == "proposed"
    assert "note" not in company.proposed("analytics", COUPONS_FILE)


def test_a_repair_that_is_merged_because_it_could_not_be_withdrawn_is_reversed(proposed):
    proposed.github.fail("PATCH|POST", "^/repos/acme/analytics/", 502, times=ALWAYS)
    proposed.change(BEFORE)
    proposed.settle()
    proposed.merge("analytics")
    recover(proposed)
    assert proposed.states()[-1] == "proposed"
    assert proposed.proposed("analytics", STAGING_FILE) == STAGING_SQL


def test_an_outage_rewrites_no_pull_request_elsewhere(proposed):
    writes = len(proposed.github.writes)
    lose_analytics(proposed, "never")
    recover(proposed)
    assert (proposed.states(), len(proposed.github.writes)) == (["proposed"], writes)


def test_repaired_assets_stay_untagged_and_shielded_in_an_outage(proposed):
    lose_analytics(proposed, "before")
    assert [proposed.datahub.tags(urn) for urn in (STAGING, SPEND, KNOWN)] == [set(), set(), {"cascade:impacted"}]
    assert proposed.incident().risk.residual == 0

    proposed.merge("finance")
    proposed.sync()
    assert (proposed.states(), proposed.stages()) == (["blocked"], {"analytics": "blocked", "finance": "mended"})
    recover(proposed)
    assert proposed.passports() == [("resolved", "VERIFIED")]


@pytest.mark.parametrize("merged", ["before", "never"])
def test_a_pull_request_that_follows_an_unreachable_repositorys_patch_stays_as_it_is(company, merged):
    company.read_across_repositories()
    company.change(RENAMED)
    company.settle()
    repair = company.proposed("finance", TOP_FILE)
    lose_analytics(company, merged)
    assert (company.proposed("finance", TOP_FILE), company.stages()["finance"]) == (repair, "proposed")
    recover(company)
    assert (company.proposed("finance", TOP_FILE), len(company.pulls("finance", None))) == (repair, 1)


def test_a_repository_that_reads_an_unreachable_one_is_repaired_when_that_returns(company):
    company.read_across_repositories()
    company.cut_off("analytics")
    company.change(RENAMED)
    company.settle()
    assert company.states() == ["blocked"]
    recover(company)
    assert "customer_id as user_id" in company.proposed("finance", TOP_FILE)


def test_a_repository_gets_its_own_repair_while_one_whose_patch_changes_models_is_unreachable(company):
    company.settings["repos"][0]["strategy"] = "propagate"
    company.cut_off("finance")
    company.change(RENAMED)
    company.settle()
    company.github.heal()
    lose_analytics(company, "never")
    assert (company.stages()["finance"], len(company.pulls("finance"))) == ("proposed", 1)


def decline(company):
    company.settle()
    company.repos["analytics"].close(company.pull("analytics"))


def lose_after_proposing(company):
    company.settle()
    company.cut_off("analytics")


def undo_on_the_branch(company):
    company.settle()
    company.repos["analytics"].remote.commit({STAGING_FILE: STAGING_SQL}, branch=company.pull("analytics").branch)


MISHAPS = {
    "declined": decline,
    "failed build": lambda company: company.restart() or company.settings["repos"][0].update(verify_command="false"),
    "build that cannot start": lambda company: (
        company.settings["repos"][0].update(verify_command="no-such-dbt") or company.restart()
    ),
    "undone on its branch": undo_on_the_branch,
    "refused": lambda company: company.github.fail("POST", "analytics/pulls$", 422, times=ALWAYS),
    "unreachable": lambda company: company.cut_off("analytics"),
    "unreachable since": lose_after_proposing,
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_repair_that_does_not_stand_leaves_its_assets_at_risk(company, mishap):
    company.change(RENAMED)
    MISHAPS[mishap](company)
    company.settle()
    company.sync()
    risk = company.incident().risk
    assert (risk.exposed, risk.decision in ("REVIEW", "BLOCK")) == ({STAGING, SPEND}, True)
    assert risk.residual >= max(each.score for each in risk.assets if each.urn == STAGING) > 0


def test_the_risk_falls_again_when_a_declined_repair_is_reopened(proposed):
    pull = proposed.pull("analytics")
    proposed.repos["analytics"].close(pull)
    proposed.wait(300)
    declined = proposed.incident().risk
    pull.state = "open"
    proposed.wait(300)
    assert declined.residual > proposed.incident().risk.residual == 0
