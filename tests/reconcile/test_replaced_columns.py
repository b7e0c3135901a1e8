"""A drop beside a related addition is a question, and nothing is deleted until it is answered."""

from tests.support.company import COUPONS_FILE, COUPONS_SQL, DROPPED
from tests.support.schemas import brief


def test_the_drop_waits_for_its_answer(company):
    company.repos["analytics"].remote.commit({COUPONS_FILE: COUPONS_SQL})
    company.change(f"{DROPPED} coupon_code")
    company.settle()
    assert brief(company.incident().changes) == "-coupon? +coupon_code"
    assert (company.states(), company.branches()) == (["needs_person"], [])
    assert "replace" in company.passport_text()
    assert "--rename coupon=coupon_code" in company.passport_text()

    company.decide("answer", coupon=None)
    assert company.proposed("analytics", COUPONS_FILE).startswith("select order_id from")
