"""The repair of a model that an incident has broken is judged against the table as it was."""

import json

import pytest

from tests.support.company import (
    BEFORE,
    BRIDGED_SQL,
    DOUBTFUL,
    DROPPED,
    ORDERS,
    RENAMED,
    SOURCES,
    STAGING_FILE,
    STAGING_SQL,
)
from tests.support.moves import SOURCES_FILE, answer, move

STAR_SQL = "select * from {{ source('shop', 'orders') }}\n"
SPEND_FILE = "models/fct_spend.sql"
SPEND_SQL = "select customer_id as user_id, sum(amount) as spend from {{ ref('stg_orders') }} group by 1\n"


@pytest.fixture
def company(company):
    del company.settings["repos"][1]
    company.datahub.delete("urn:li:dataset:(urn:li:dataPlatform:postgres,wh.finance.known_orders,PROD)")
    return company


def checked(company, pull, verdict, in_ci=True):
    """In CI there is no journal, and so only the passport tells of the incident."""
    settings = company.settings
    company.settings = settings | {"state_dir": str(company.folder / "ci")} if in_ci else settings
    evidence = json.loads(company.run("check", "--pr", str(pull.number), "--json", exits=3 * (verdict != "pass")))
    company.settings = settings
    assert evidence["verdict"] == verdict, (evidence["breaches"], evidence["gaps"])
    return evidence


def by_hand(company, files):
    repo = company.repos["analytics"]
    repo.remote.commit(files, branch=(branch := f"by-hand-{len(repo.pulls)}"))
    return repo.open_pull(branch)


def renamed(company):
    company.change(RENAMED)


def suggested(company):
    company.settings["questions"] = "pull_request"
    company.change(DOUBTFUL)


def dropped(company):
    company.repos["analytics"].remote.commit({STAGING_FILE: STAGING_SQL.replace("user_id,", "user_id, coupon,")})
    company.change(DROPPED)


def derived(company):
    company.change(BEFORE.replace("amount:numeric", "amount_cents:int"))
    company.settle()
    answer(company, "--derive", "amount=amount_cents / 100.0")


def derived_with_a_bound(company):
    company.change(BEFORE.replace("amount:numeric", "amount_cents:int"))
    company.settle()
    answer(company, "--derive", "amount=greatest(amount_cents, 0) / 100.0")


def loaded(company):
    company.change(f"{BEFORE} customer_id:int")
    company.settle()
    answer(company, "--rename", "user_id=customer_id")


def moved(company):
    company.settings["moves"] = {"wh.raw.orders": "wh.raw.purchases"}
    move(company, columns=RENAMED)


@pytest.mark.parametrize(
    ("happen", "path", "right", "wrong", "verdict"),
    [
        (renamed, STAGING_FILE, "customer_id as", "order_id as", "fail"),
        (suggested, STAGING_FILE, "fee as", "order_id as", "fail"),
        (dropped, STAGING_FILE, "amount", "amount * 2 as amount", "fail"),
        (derived, STAGING_FILE, "amount_cents / 100.0", "amount_cents", "fail"),
        (derived_with_a_bound, STAGING_FILE, "amount_cents, 0", "amount_cents, 5", "inconclusive"),
        (loaded, STAGING_FILE, "coalesce(customer_id, user_id)", "customer_id", "fail"),
        (moved, SOURCES_FILE, "identifier: purchases", "identifier: sales", "inconclusive"),
    ],
)
def test_cascades_own_repair_passes_and_a_wrong_one_does_not(company, happen, path, right, wrong, verdict):
    happen(company)
    company.settle()
    pull, repo = company.pull("analytics"), company.repos["analytics"]
    evidence = checked(company, pull, "pass")
    assert [each["causes"] for each in evidence["incidents"]] == [[company.incidents()[-1].id]]
    assert f"as it was before incident {company.incidents()[-1].id}" in pull.comments[-1].body

    patched = repo.remote.read(path, pull.branch)
    assert right in patched
    repo.remote.commit({path: patched.replace(right, wrong)}, branch=pull.branch)
    checked(company, pull, verdict)


def test_the_journal_is_enough_where_no_passport_was_written(company):
    company.settings["mode"] = "dry_run"
    company.change(RENAMED)
    company.settle()
    pull = by_hand(company, {STAGING_FILE: BRIDGED_SQL})
    checked(company, pull, "inconclusive")
    checked(company, pull, "pass", in_ci=False)


def test_a_repair_below_a_star_and_one_of_the_star_itself(company):
    company.repos["analytics"].remote.commit({STAGING_FILE: STAR_SQL})
    company.change(RENAMED)
    company.settle()
    checked(company, company.pull("analytics"), "pass")
    checked(company, by_hand(company, {SPEND_FILE: SPEND_SQL}), "pass")
    checked(company, by_hand(company, {SPEND_FILE: SPEND_SQL.replace("customer_id", "order_id")}), "fail")


def test_a_model_that_is_half_repaired_or_repaired_already_is_compared_as_it_stands(company):
    company.settings["renames"] = {"wh.raw.orders": {"user_id": "customer_id", "amount": "fee"}}
    company.change(RENAMED.replace("amount", "fee"))
    company.settle()
    done = "select customer_id, fee from {{ source('shop', 'orders') }}\n"
    company.repos["analytics"].remote.commit({STAGING_FILE: BRIDGED_SQL, "models/done.sql": done})
    rest = {STAGING_FILE: BRIDGED_SQL.replace("amount", "fee as amount"), "models/done.sql": f"{done}where true\n"}
    checked(company, by_hand(company, rest), "pass")


def test_a_repair_that_passes_the_new_name_on_is_compared_too(company):
    company.settings["strategy"] = "propagate"
    renamed(company)
    company.settle()
    checked(company, company.pull("analytics"), "pass")
    wrong = STAGING_SQL.replace("user_id", "order_id as customer_id")
    checked(company, by_hand(company, {STAGING_FILE: wrong, SPEND_FILE: SPEND_SQL.replace(" as user_id", "")}), "fail")


def test_a_repair_that_forgets_a_filter_fails(company):
    company.repos["analytics"].remote.commit({STAGING_FILE: f"{STAGING_SQL}where user_id > 0\n"})
    renamed(company)
    company.settle()
    checked(company, by_hand(company, {STAGING_FILE: f"{BRIDGED_SQL}where user_id > 0\n"}), "fail")


@pytest.mark.parametrize(
    ("retype", "broken", "right", "wrong"),
    [
        (("amount:numeric", "amount"), "amount * 2", "amount::numeric * 2", "amount::numeric * 3"),
        (("status", "status:int"), "lower(status)", "lower(status::text)", "lower(order_id::text)"),
    ],
)
def test_a_cast_repairs_a_column_of_another_type(company, retype, broken, right, wrong):
    def model(value):
        return {"models/cast.sql": STAR_SQL.replace("*", f"{value} as value")}

    company.repos["analytics"].remote.commit(model(broken))
    company.change(BEFORE.replace(*retype))
    company.settle()
    checked(company, by_hand(company, model(right)), "pass")
    checked(company, by_hand(company, model(wrong)), "fail")


def test_a_table_that_has_changed_twice(company):
    company.change(RENAMED)
    company.settle()
    company.change(RENAMED.replace("customer_id", "buyer_id"))
    company.settle()
    checked(company, by_hand(company, {STAGING_FILE: BRIDGED_SQL.replace("customer_id", "buyer_id")}), "pass")
    checked(company, by_hand(company, {STAGING_FILE: BRIDGED_SQL}), "fail")


def test_an_edit_that_leaves_a_model_on_the_old_name_of_its_table_is_no_pass(company):
    moved(company)
    company.settle()
    evidence = checked(company, by_hand(company, {STAGING_FILE: BRIDGED_SQL, SOURCES_FILE: SOURCES}), "inconclusive")
    assert "which is now wh.raw.purchases" in evidence["gaps"][0]


def test_a_damaged_passport_is_left_out(company, caplog):
    company.change(RENAMED)
    company.settle()
    [(urn, document)] = company.datahub.all("documentInfo").items()
    assert json.loads(document["customProperties"]["change"])["changes"] == [
        {"kind": "rename", "column": "user_id", "to": "customer_id"}
    ]
    company.datahub.put(urn, "documentInfo", document | {"customProperties": {"change": "{", "state": "proposed"}})
    checked(company, company.pull("analytics"), "inconclusive")
    assert "is damaged" in caplog.text
    assert company.incident(ORDERS).state == "proposed"
