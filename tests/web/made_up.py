"""An incident and checks whose names are as long as those of a large company."""

from dataclasses import replace

from cascade_action.model.change import Change, Kind, TableChange
from cascade_action.model.check import (
    Acceptance,
    Accepted,
    Breach,
    ChangedTable,
    Evidence,
    Measurement,
    Metric,
    Rule,
    Run,
    Scope,
)
from cascade_action.model.incident import Progress, Stage, State
from cascade_action.model.patch import Findings, Leftover, Outcome, Proof, RunResult
from tests.support import incidents
from tests.support.schemas import dataset

TABLE = "enterprise_data_warehouse_production.salesforce_replication_eu_west.opportunity_line_item_schedule_history"
PATH = "models/intermediate/revenue_recognition/subscriptions/int_opportunity_line_items__joined_to_contracts.sql"
OLD, NEW = "billing_account_external_identifier", "ultimateParentBillingAccountExternalIdentifierForConsolidation"
RENAME = Change(Kind.RENAME, OLD, NEW, evidence=("it stands in the old column's place",))
LINE = "    coalesce(schedule_history.{}, fallback_accounts.identifier) as account,  -- as finance reports it"
FINDINGS = Findings(
    changed=(PATH,),
    diff=f"--- a/{PATH}\n+++ b/{PATH}\n@@ -1203,2 +1203,2 @@\n select\n-{LINE.format(OLD)}\n+{LINE.format(NEW)}\n",
    proofs=(Proof(PATH, 12, RunResult(Outcome.PASSED, "the same 1,204 rows"), True, reads=f"it names {TABLE}"),),
)


def long_incident():
    chain = [incidents.asset(f"{TABLE}_step_0", (dataset(TABLE),), repo="analytics", reason=f"selects it in {PATH}:9")]
    for step in range(1, 8):
        owners = ("urn:li:corpuser:maria.fernanda.rodriguez@enterprise.example",)
        chain.append(incidents.asset(f"{TABLE}_step_{step}", chain[-1].path, owners=owners))
    findings = replace(
        FINDINGS,
        leftovers=(Leftover(PATH.replace(".sql", ".py"), 1204, f"it names {TABLE} and {OLD}"),),
        built=RunResult(Outcome.FAILED, f"Database Error in model {PATH}\n  permission denied for {TABLE}"),
    )
    pull = replace(incidents.PULL, branch="cascade/analytics-opportunity-line-item-schedule-history-9533cf6e6b")
    reason = "`verify_command` fails on the repair, so the pull request is a draft"
    progress = Progress("analytics", Stage.PROPOSED, "ba5e" * 10, findings, pull, reason)
    facts = {"state": State.NEEDS_PERSON, "reason": f"analytics: {reason}", "progress": (progress,)}
    return incidents.incident(chain, id="long", dataset=dataset(TABLE), changes=(RENAME,), **facts)


def long_check():
    found = long_incident()
    total = Measurement(Metric.SUM, OLD, 1_234_567_890, 123_456_789_000, moved=99, limit=0.05)
    nulls = Measurement(Metric.NULL_RATE, NEW, 0.02, 0.35, moved=0.33, limit=0.01)
    return Evidence(
        "analytics",
        "c" * 40,
        "d" * 40,
        incidents.OPENED,
        tables=(ChangedTable(TABLE, PATH, found.dataset, (RENAME,), (OLD,), found.impact, found.risk),),
        runs=(Run(TABLE, PATH, "is_incremental()", measurements=(total, nulls)),),
        breaches=(
            Breach(Rule.BROKEN_CONSUMER, TABLE, f"{TABLE}_step_0 selects it in {PATH}:9"),
            Breach(Metric.NULL_RATE, TABLE, "the null rate moved", nulls),
        ),
        repairs=(Progress("analytics", Stage.MANUAL, findings=FINDINGS),),
        subject="feature/DATA-12345-consolidate-billing-accounts-under-their-ultimate-parent",
        incidents=(TableChange("wh.raw.orders", (incidents.RENAME,), causes=("a1b2c3d4e5f6",)),),
        accepted=(Accepted(Acceptance(Scope.GAPS, "maria", "I ran it by hand", ""), gaps=(f"{PATH} was not run",)),),
        lapsed=(Acceptance(Scope.BREACHES, "li", "it is meant", ""),),
    )
