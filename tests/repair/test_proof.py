"""The prover by itself, and the two ways in which a proved edit can still be refused or replaced."""

from pathlib import Path

import pytest
import yaml

from cascade_action.model.patch import Outcome, RunResult
from cascade_action.sql import model_repair
from tests.repair import shop

WRONG = yaml.safe_load((Path(__file__).parent / "wrong_patches.yml").read_text())
STUCK = "select address['city'] as c from @orders"
NESTED = {"wh.raw.orders": "order_id:int address:struct address.city:text"}


@pytest.mark.parametrize("spec", WRONG, ids=lambda spec: spec["name"])
def test_a_wrong_patch_is_refused(spec):
    options = {key: spec[key] for key in ("dialect", "tables") if key in spec}

    assert spec["reason"] in shop.objection(spec["sql"], spec["patch"], spec, **options)


@pytest.mark.parametrize(
    "patch",
    [
        "SELECT o.customer_id AS user_id, (name) FROM @orders o INNER JOIN @users u ON (u.user_id = o.customer_id)",
        "with o as (select customer_id user_id from @orders) select user_id, name from o join @users using (user_id)",
    ],
)
def test_a_right_patch_need_not_be_the_editors(patch):
    assert shop.objection("select user_id, name from @orders join @users using (user_id)", patch) == ""


def test_a_proof_counts_its_branches_and_is_executed():
    patch = shop.repaired("select user_id from @orders {% if var('a', false) %} where amount > 1 {% endif %}")

    (proof,) = patch.proofs
    assert (proof.path, proof.branches, proof.executed.outcome) == (shop.MODEL, 2, Outcome.PASSED)


def test_an_edit_that_fails_when_it_is_run_is_withdrawn(monkeypatch):
    monkeypatch.setattr(model_repair, "executed", lambda *_: RunResult(Outcome.FAILED, "it gives 2 rows instead of 3"))

    patch = shop.repaired("select user_id from @orders")

    assert not patch.edits
    assert "it gives 2 rows instead of 3" in patch.leftovers[0].reason


def suggested(answer):
    asked = []

    def suggest(path, text, leftover):
        asked.append((path, text, leftover.line))
        return answer and shop.expanded(answer)

    change = shop.table_change({"rename": {"address.city": "address.town"}})
    patch = shop.repair(shop.project(STUCK, tables=NESTED), [change], shop.Strategy.BRIDGE, suggest)
    assert asked == [(shop.MODEL, shop.expanded(STUCK), 1)]
    return patch


def test_a_language_models_suggestion_ships_only_with_a_proof():
    patch = suggested("select address['town'] as c from @orders")

    assert shop.texts(patch) == {shop.MODEL: shop.expanded("select address['town'] as c from @orders")}
    assert patch.proofs[0].by_language_model
    assert not patch.leftovers


def test_a_wrong_suggestion_is_dropped_with_its_reason():
    patch = suggested("select null as c from @orders")

    assert not patch.edits
    assert patch.leftovers[0].reason.endswith("suggestion was dropped, as its column c would hold something else")


def test_no_suggestion_leaves_the_leftover_as_it_was():
    assert "language model" not in suggested(None).leftovers[0].reason


def test_a_language_model_is_told_what_changed():
    told = []
    change = shop.table_change({"rename": {"address.city": "address.town"}})

    shop.repair(shop.project(STUCK, tables=NESTED), [change], shop.Strategy.BRIDGE, lambda *asked: told.append(asked))

    assert told[0][2].reason.endswith("What changed: wh.raw.orders.address.city was renamed to address.town")
