"""Real pull requests, of every kind of change, as their reviewers read them."""

import re

import pytest

from cascade_action.model.change import Change, Kind
from cascade_action.model.urns import field_urn
from tests.support.company import (
    BEFORE,
    COUPONS_FILE,
    COUPONS_SQL,
    DROPPED,
    KNOWN_FILE,
    ORDERS,
    RENAMED,
    SOURCES,
    SPEND,
    STAGING_FILE,
    TOP_FILE,
    USERS,
    USERS_RENAMED,
)

SOURCE = "{{ source('shop', 'orders') }}"
TYPED = SOURCES.replace("orders\n", "orders\n        columns: [{name: user_id, data_type: int, tests: [not_null]}]\n")
GENERATED = "source_not_null_shop_orders_user_id"
SPEND_FILE = "models/fct_spend.sql"


def commit(company, files):
    company.repos["analytics"].remote.commit(files)


def propagated(company):
    company.read_across_repositories()
    company.change(RENAMED)


def with_tests_and_an_exposure(company):
    commit(company, {"models/sources.yml": TYPED, "tests/a.sql": f"select * from {SOURCE} where user_id < 0\n"})
    checked = {"dataset": ORDERS, "fields": [field_urn(ORDERS, "user_id")], "nativeType": GENERATED}
    test = {"customProperties": {"dbt_unique_id": f"test.analytics.{GENERATED}.3f"}, "datasetAssertion": checked}
    company.datahub.put("urn:li:assertion:3f", "assertionInfo", test)
    company.datahub.put("urn:li:dashboard:(dbt,weekly)", "dashboardInfo", {"datasets": [SPEND, ORDERS]})
    company.change(RENAMED)
    company.settle()
    assert company.incident().risk.decision == "BLOCK"


def dropped(company):
    commit(company, {COUPONS_FILE: COUPONS_SQL, "models/promo.sql": f"select 1 as a from {SOURCE} where coupon = ''\n"})
    company.change(DROPPED)


def retyped(new_type):
    def change(company):
        commit(company, {"models/sources.yml": TYPED})
        company.change(BEFORE.replace("user_id:int", f"user_id:{new_type}"))

    return change


def in_two_tables(company):
    company.change(RENAMED)
    company.change(USERS_RENAMED, USERS)


def failing_build(company):
    company.settings["repos"][0]["verify_command"] = "echo 'Database Error'; exit 1"
    company.change(RENAMED)


# What happens, and the files that each repository's pull request names as broken.
KINDS = {
    "two repositories in order": (propagated, {"analytics": [STAGING_FILE], "finance": [TOP_FILE]}),
    "tests": (with_tests_and_an_exposure, {"analytics": [STAGING_FILE, "tests/a.sql"], "finance": [KNOWN_FILE]}),
    "drop with a leftover": (dropped, {"analytics": [COUPONS_FILE, "models/promo.sql"]}),
    "widening": (retyped("bigint"), {"analytics": []}),
    "other type": (retyped("text"), {"analytics": [SPEND_FILE]}),
    "two tables": (in_two_tables, {"analytics": ["models/stg_users.sql", STAGING_FILE], "finance": [KNOWN_FILE]}),
    "planned": (
        lambda company: company.approve(Change(Kind.RENAME, "user_id", "customer_id")),
        {"analytics": [STAGING_FILE], "finance": [KNOWN_FILE]},
    ),
    "failed build": (failing_build, {"analytics": [STAGING_FILE], "finance": [KNOWN_FILE]}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_pull_request_is_about_its_own_repository(company, kind):
    happen, broken = KINDS[kind]
    happen(company)
    company.settle()
    assert {repo for repo in company.repos if company.pulls(repo)} == broken.keys()
    for repo, files in broken.items():
        body = company.pull(repo).body
        first_screen = body.partition("\n\n")[0]
        assert re.findall(r"`(\S+\.sql)`", first_screen.splitlines()[1]) == files
        assert all(company.repos[repo].remote.read(path) for path in re.findall(r"`(\S+\.sql)`", first_screen))
        assert not re.search(rf"{GENERATED}|no owner", first_screen)
        assert not re.search(r"BLOCK|all 2 |shield|\bmend|\b0 of 100 before", body)
        assert not re.search(r"^### .*\n\n(###|---|\*\*Risk)", body, re.MULTILINE)
        assert ("Needs a person\n" in body) == ("could not repair" in first_screen)
