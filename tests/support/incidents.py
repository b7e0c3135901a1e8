"""Made-up incidents for the tests of reports and pages: an ordinary one, a huge one, and one with awkward names."""

from contextlib import closing
from dataclasses import replace

from cascade_action.app import wiring
from cascade_action.model.change import Change, Kind, TableChange
from cascade_action.model.impact import Asset, AssetRisk, Basis, Decision, Grade, Impact, Risk, Term
from cascade_action.model.incident import Incident, Moment, Progress, Stage, State
from cascade_action.model.patch import Findings, Leftover, Outcome, Proof, RunResult
from cascade_action.model.pull_request import PullRequest, PullState
from cascade_action.model.record import IncidentRecord, NetChange, Phase, Published, RepoStatus, Standing
from tests.support.schemas import dataset

OPENED = 1_790_000_000_000
RENAME = Change(Kind.RENAME, "user_id", "customer_id", evidence=("same position", "same type"))
DIFF = """--- a/models/stg_orders.sql
+++ b/models/stg_orders.sql
@@ -1,2 +1,2 @@
-select order_id, user_id
+select order_id, customer_id as user_id
 from raw.orders
"""
FINDINGS = Findings(
    changed=("models/stg_orders.sql",),
    diff=DIFF,
    proofs=(Proof("models/stg_orders.sql", executed=RunResult(Outcome.PASSED, "40 rows")),),
)
PULL = PullRequest("cascade/analytics-orders-a1", "https://git.example/pull/7", PullState.OPEN, 7, head="c0ffee" * 6)


ORDERS = dataset("wh.raw.orders")


def asset(name, path, kind="dataset", **more):
    urn = dataset(name) if kind == "dataset" else f"urn:li:{kind}:(looker,{name})"
    usual = {"grade": Grade.CONFIRMED, "basis": Basis.SQL, "reason": "selects user_id", "parents": path[-1:]}
    return Asset(urn, kind, name, (*path, urn), **(usual | {"owners": ("urn:li:corpGroup:analytics",)} | more))


def incident(assets=None, **more):
    if assets is None:
        staging = asset("wh.analytics.stg_orders", (ORDERS,), repo="analytics", file=FINDINGS.changed[0])
        assets = [staging, asset("Sales", staging.path, "dashboard", grade=Grade.POSSIBLE, owners=())]
    terms = (Term("renamed column", 50), Term("sensitive tag", 15), Term("distance", -5))
    scores = tuple(AssetRisk(each.urn, terms, 60, shielded=True) for each in assets)
    usual = Incident(
        id="a1b2c3d4e5f6",
        dataset=ORDERS,
        opened=OPENED,
        updated=OPENED + 60_000,
        state=State.PROPOSED,
        changes=(RENAME,),
        impact=Impact(tuple(assets), owners=("urn:li:corpGroup:shop",)),
        risk=Risk(60, 5, Decision.PASS_WITH_REMEDIATION, "the patch protects every asset", terms, scores),
        progress=(Progress("analytics", Stage.PROPOSED, "ba5e" * 10, FINDINGS, PULL),),
    )
    return replace(usual, **more)


def many_assets(number, root=ORDERS):
    """A tree in which each asset has eight readers, and whose last member is the only dashboard."""
    assets = []
    for index in range(number):
        path = assets[index // 8 - 1].path if index >= 8 else (root,)
        kind = "dashboard" if index == number - 1 else "dataset"
        assets.append(asset(f"wh.marts.model_{index:05}", path, kind, owners=(f"urn:li:corpGroup:team-{index % 12}",)))
    return assets


def named(text):
    """An incident that needs a person, with `text` wherever a foreign name can be."""
    root = dataset(text)
    changes = (Change(Kind.RENAME, text, text, evidence=(text,)), Change(Kind.RENAME, text, text, certain=False))
    findings = Findings(
        changed=(text,),
        diff=f"--- a/x\n+++ b/x\n@@ -1 +1 @@\n-{text}\n+{text}\n",
        leftovers=(Leftover(text, 3, text),),
        proofs=(Proof(text, executed=RunResult(Outcome.NOT_RUN, text)),),
        outputs=(TableChange(text, changes[:1]),),
        built=RunResult(Outcome.FAILED, text),
    )
    reader = asset(f"{text}.reader", (root,), reason=text, owners=(f"urn:li:corpuser:{text}",))
    terms = (Term(text, 1),)
    return incident(
        dataset=root,
        state=State.NEEDS_PERSON,
        reason=text,
        changes=changes,
        impact=Impact((reader,), gaps=(text,)),
        risk=Risk(1, 1, Decision.REVIEW, text, terms, (AssetRisk(reader.urn, terms, 1, shielded=False),)),
        progress=(Progress("analytics", Stage.PROPOSED, "", findings, replace(PULL, url=text), text),),
    )


def journal(config, incidents):
    """Puts incidents into a pipeline's journal, as the worker would."""
    with closing(wiring.open_journal(config)) as opened, opened.claim(wait=True), opened.transaction() as transaction:
        transaction.save_records([record_of(each) for each in incidents])
        transaction.note([(each.id, Moment(each.opened, "the schema changed")) for each in incidents])


def record_of(incident):
    """A record that people see as this incident."""
    shown = Standing(incident.state, incident.reason)
    return IncidentRecord(
        *(incident.id, incident.dataset, incident.opened, incident.updated),
        phase=Phase.PLANNED if incident.is_planned else Phase.ACTIVE,
        closed=None if incident.state.open else shown,
        net=NetChange(incident.schemas, incident.changes, incident.answers, platform=incident.platform),
        impact=incident.impact,
        risk=incident.risk,
        repos=tuple(
            RepoStatus(each.repo, each.stage, each.base, each.findings, each.pull_request, each.reason, each.coverage)
            for each in incident.progress
        ),
        published=incident.writeback and Published(writeback=incident.writeback),
        shown=shown,
    )
