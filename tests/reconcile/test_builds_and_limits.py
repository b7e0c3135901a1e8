"""Builds that are run again or cut short, a dry run's limits, and the comparison for lost events."""

import pytest

from cascade_action.catalog.gms import connect
from cascade_action.errors import Stopping
from cascade_action.git.process import BUILDS
from cascade_action.reconcile.inbox import fold_drift
from tests.support.company import BEFORE, KNOWN, ORDERS, RENAMED, USERS, USERS_BEFORE, USERS_RENAMED, schema_aspect


@pytest.fixture
def analytics(company):
    del company.settings["repos"][1]
    company.datahub.delete(KNOWN)
    return company.settings["repos"][0]


def test_a_build_is_not_failed_by_a_shutdown_and_runs_again_on_a_retry(company, analytics):
    analytics["verify_command"] = f"echo >> {company.folder}/runs; test -e {company.folder}/warehouse_is_up"
    company.change(RENAMED)
    BUILDS.stop()
    with pytest.raises(Stopping):
        company.settle()
    BUILDS.resume()
    assert (company.states(), company.branches(), company.journal.outages()) == (["settling"], [], {})

    company.wait(1)
    assert (company.states(), company.pull("analytics").draft) == (["needs_person"], True)
    (company.folder / "warehouse_is_up").touch()
    company.decide("retry")
    assert (company.states(), company.pull("analytics").draft) == (["proposed"], False)
    assert (company.folder / "runs").read_text() == "\n\n"


def test_a_dry_run_plans_beyond_max_open_prs(company, analytics):
    company.settings["mode"], analytics["max_open_prs"] = "dry_run", 1
    for columns, urn in ((RENAMED, ORDERS), (USERS_RENAMED, USERS)):
        company.change(columns, urn)
        company.settle()
    assert company.states() + company.states(USERS) == ["planned", "planned"]


@pytest.mark.parametrize("is_down", [False, True])
def test_only_an_outage_ends_the_comparison_for_lost_events(company, caplog, is_down):
    company.change(BEFORE)
    company.change(USERS_BEFORE, USERS)
    company.wait(0)
    company.ingest(USERS, "schemaMetadata", schema_aspect(USERS_RENAMED))
    if not is_down:
        company.datahub.unreadable.add(ORDERS)
    catalog = connect(company.datahub.block | ({"token": "an-expired-0ne"} if is_down else {}))
    fold_drift(company.journal, catalog, company.now, lambda _: True)
    assert company.states(USERS) == ([] if is_down else ["settling"])
    assert ("the tracked schemas" if is_down else ORDERS) in caplog.text
    assert f"answered {401 if is_down else 403}" in caplog.text
