"""A language model's patches through the real engine, from an event to the pull request."""

import pytest

from tests.support.company import BEFORE
from tests.support.language_model import SILENCE, edit

FILE = "models/coupons.sql"
# The dropped column's name is nowhere in the text, and its comma is in the same expression, so the engine has no edit.
SQL = "select order_id, {{ 'cou' ~ 'pon, ' }}amount from {{ source('shop', 'orders') }} where amount > 0\n"
COUPON = "{{ 'cou' ~ 'pon, ' }}"
RIGHT = edit(COUPON, "")


@pytest.fixture
def dropped(company, model):
    def dropped(*answers, **block):
        model.say(*answers)
        company.settings["language_model"] = model.block | block
        company.repos["analytics"].remote.commit({FILE: SQL})
        company.change(BEFORE.replace("coupon ", ""))
        company.settle()
        return next(each.findings for each in company.incident().progress if each.repo == "analytics")

    return dropped


def test_a_proved_patch_is_marked_and_stays_as_it_is(company, model, dropped):
    findings = dropped(RIGHT, "On second thoughts, no.")
    assert (company.proposed("analytics", FILE), findings.leftovers) == (SQL.replace(COUPON, ""), ())
    assert f"`{FILE}` **(edited by a language model)**" in company.pull("analytics").body

    writes = company.github.writes
    company.restart()
    company.sync()
    assert (company.github.writes, len(model.requests)) == (writes, 1)


@pytest.mark.parametrize(
    "answer",
    [
        edit(COUPON, "null as coupon, "),
        edit(COUPON, "status as coupon, "),
        edit(f"{COUPON}amount", "amount * 1.0 as amount"),
        edit(f"order_id, {COUPON}amount", "amount, order_id"),
        {"edits": RIGHT["edits"] + edit("> 0", ">= 0")["edits"]},
        edit(COUPON, "{{ "),
    ],
    ids=["null", "another column", "another value", "another order", "another filter", "broken"],
)
def test_a_subtly_wrong_patch_is_dropped_with_the_reason(company, dropped, answer):
    (leftover,) = dropped(answer).leftovers
    assert "the language model's suggestion was dropped, as " in leftover.reason
    assert (company.branches(), company.states()) == ([], ["needs_person"])


@pytest.mark.parametrize("answer", ["{ not JSON", SILENCE], ids=["malformed", "silent"])
def test_without_a_usable_answer_the_result_is_the_deterministic_one(company, model, dropped, caplog, answer):
    findings = dropped(answer, timeout_seconds=0.5 if answer is SILENCE else 30)
    assert (f"{FILE}:1 is left to a person" in caplog.text, len(model.requests)) == (True, 1)

    company.restart(language_model=None)
    risk = company.incident().risk
    company.sync()
    assert (findings in [each.findings for each in company.incident().progress], company.incident().risk) == (
        True,
        risk,
    )
    assert company.states() == ["needs_person"]
