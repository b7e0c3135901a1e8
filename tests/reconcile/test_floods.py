"""Many events that are one matter, or none, trouble people once at most."""

import pytest

from cascade_action.lifecycle.flaps import STABLE_AFTER
from tests.support.company import BEFORE, BRIDGED_SQL, DROPPED, ORDERS, RENAMED, STAGING_FILE, dataset

VIEW, REPORT = dataset("raw.coupons"), dataset("exports.report")


def test_a_flap_is_one_alert_and_a_refusal_outlasts_it(company, webhook):
    del company.settings["repos"][0]
    company.add_dataset(VIEW, BEFORE, ORDERS, "user_id")
    company.change(RENAMED)
    company.change(RENAMED, VIEW)
    company.settle()
    company.repos["finance"].close(company.pull("finance"))
    for columns in (BEFORE, RENAMED) * 4:
        company.change(columns)
        company.change(columns, VIEW)
        company.settle()
    assert (company.states(), company.states(VIEW)) == (["cancelled", "cancelled", "held"], [])
    assert sum("back and forth" in message for message in webhook.messages) == 1

    company.wait(STABLE_AFTER // 1000)
    assert (company.states()[2:], company.pulls("finance")) == (["declined"], [])
    company.decide("retry")
    assert len(company.pulls("finance")) == 1


def turns(company, *schemas):
    for columns in schemas:
        company.change(columns)
        company.settle()


@pytest.mark.parametrize("last", [BEFORE, RENAMED], ids=["ends as it began", "ends renamed"])
def test_a_flap_leaves_no_repair_open_although_a_repository_was_out_of_reach(company, webhook, last):
    turns(company, RENAMED, BEFORE, RENAMED)
    company.cut_off("finance")
    turns(company, BEFORE)
    assert company.pulls("analytics") == []
    assert "back and forth" in company.pulls("analytics", None)[-1].comments[0].body
    company.github.heal()
    company.sync()
    turns(company, RENAMED, BEFORE, last)
    paused, held = company.incidents()[1:]
    assert (paused.state, paused.risk, held.state) == ("settling", None, "held")
    assert held.id in paused.reason
    assert (company.branches(), len(company.pulls("analytics", None))) == ([], 2)
    assert sum("back and forth" in message for message in webhook.messages) == 1

    company.wait(STABLE_AFTER // 1000)
    if last == RENAMED:
        assert (company.states()[1], company.proposed("analytics", STAGING_FILE)) == ("proposed", BRIDGED_SQL)
    else:
        assert (company.states()[1], company.branches()) == ("cancelled", [])


def test_a_flap_leaves_no_repair_open_although_another_was_merged(company):
    turns(company, RENAMED, BEFORE, RENAMED)
    company.merge("finance")
    turns(company, BEFORE)
    assert (company.states()[1:], company.pulls("analytics")) == (["settling", "held"], [])

    company.wait(STABLE_AFTER // 1000)
    assert (company.pulls("analytics"), len(company.pulls("finance"))) == ([], 1)


def test_a_refusal_outlasts_a_flap_that_pauses_its_incident(company):
    turns(company, RENAMED, BEFORE, RENAMED)
    company.merge("finance")
    company.repos["analytics"].close(company.pull("analytics"))
    turns(company, BEFORE, RENAMED)
    company.wait(STABLE_AFTER // 1000)
    assert (company.states()[1], company.pulls("analytics")) == ("declined", [])


def test_a_rename_that_is_undone_during_another_columns_flap_loses_its_repair(company):
    turns(company, RENAMED, *(RENAMED.replace(" coupon", ""), RENAMED) * 3)
    assert company.states() == ["held"]
    turns(company, BEFORE)
    assert (company.states(), company.branches()) == (["cancelled"], [])


def test_a_view_belongs_to_the_drop_that_took_it_until_that_is_undone(company):
    del company.settings["repos"][0]
    company.add_dataset(VIEW, "coupon", ORDERS, "coupon")
    company.add_dataset(REPORT, "coupon", VIEW, "coupon")
    company.repos["finance"].remote.commit({"export.py": "TABLE = 'wh.raw.coupons'\n"})
    late = company.ingest(VIEW, "status", {"removed": True})
    company.change(DROPPED)
    company.settle()
    company.deliver(late)
    company.settle()
    company.sync()
    incident = company.incident()
    names = {asset.name: asset.urn in incident.risk.exposed for asset in incident.impact.assets}
    assert (incident.state, company.states(VIEW)) == ("needs_person", [])
    assert {name: names[name] for name in ("wh.raw.coupons", "wh.exports.report", "export.py")} == {
        "wh.raw.coupons": False,
        "wh.exports.report": True,
        "export.py": True,
    }

    company.change(BEFORE)
    company.settle()
    company.wait(1)
    assert (company.states(), company.states(VIEW)) == (["cancelled"], ["needs_person"])
