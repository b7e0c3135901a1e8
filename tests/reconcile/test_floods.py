"""Many events that are one matter, or none, trouble people once at most."""

from cascade_action.lifecycle.flaps import STABLE_AFTER
from tests.support.company import BEFORE, DROPPED, ORDERS, RENAMED, dataset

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
