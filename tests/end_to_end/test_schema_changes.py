"""The main job on real input: from DDL in the warehouse to a merged repair that dbt builds."""

from dataclasses import dataclass

import pytest

from tests.end_to_end.rig import running_rig


@dataclass(frozen=True)
class Change:
    ddl: str
    table: str  # the one that the incident is about
    dbt_error: str
    impacted: set  # tables and dbt tests
    repair: dict  # the pull request's removed and added lines, by path


CHANGES = {
    "renamed column": Change(
        ddl="alter table raw.orders rename column user_id to customer_id",
        table="raw.orders",
        dbt_error='column "user_id" does not exist',
        impacted={
            "analytics.stg_orders",
            "analytics.guest_revenue",
            "analytics.customer_spend",
            "analytics.order_history",
            "source_relationships_shop_orders_user_id__id__source_shop_customers_",
            "not_null_customer_spend_user_id",
            "unique_customer_spend_user_id",
        },
        repair={
            "models/marts/guest_revenue.sql": ["-where user_id is null", "+where customer_id is null"],
            "models/staging/sources.yml": ["-          - name: user_id", "+          - name: customer_id"],
            "models/staging/stg_orders.sql": ["-    user_id,", "+    customer_id as user_id,"],
        },
    ),
}


@pytest.fixture
def rig(tmp_path, postgres):
    with running_rig(tmp_path, postgres.new_database()) as rig:
        yield rig


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_change_breaks_the_build_and_one_pull_request_repairs_it(rig, change):
    build = rig.dbt_build()
    assert build.returncode == 0, build.stdout
    marts = rig.warehouse.marts()
    assert marts
    assert all(marts.values())
    rig.ingest()
    assert rig.removed() == set()
    rig.start_daemon()

    rig.warehouse.execute(change.ddl)
    rig.warehouse.execute("drop table raw.scratch")
    build = rig.dbt_build()
    assert build.returncode == 1, build.stdout
    assert change.dbt_error in build.stdout
    rig.ingest()
    assert "raw.scratch" in rig.removed()
    assert_incidents(rig, change, "proposed")
    assert rig.tagged("cascade:breaking-pending") == {change.table}
    assert rig.tagged("cascade:impacted") == change.impacted
    assert rig.tagged("cascade:migrated") == set()
    (pull,) = rig.repository.pull_requests()
    assert rig.repository.changed_lines(pull) == change.repair

    rig.repository.merge(pull)
    build = rig.dbt_build()
    assert build.returncode == 0, build.stdout
    assert rig.warehouse.marts() == marts
    rig.daemon.until(lambda: ("resolved", "VERIFIED") in rig.passports(), "it saw the merge")

    rig.ingest()
    assert_incidents(rig, change, "resolved")
    assert rig.tagged("cascade:breaking-pending") == rig.tagged("cascade:impacted") == set()
    assert rig.tagged("cascade:migrated") == {change.table}
    assert [each["merged"] for each in rig.repository.pull_requests()] == [True]


def assert_incidents(rig, change, state):
    """The change's incident is in that state, the scratch table's is harmless, and there is no other."""
    assert rig.states() == sorted([(change.table, state), ("raw.scratch", "harmless")])
    assert rig.passports() == sorted([(state, "VERIFIED"), ("harmless", "VERIFIED")])
