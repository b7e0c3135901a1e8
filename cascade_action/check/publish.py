"""A check of a pull request: where its commits come from, and where its verdict goes."""

import re
from dataclasses import replace

from cascade_action.catalog.protocol import Catalog
from cascade_action.catalog.writer import ensure_records
from cascade_action.check.acceptance import Fingerprints
from cascade_action.check.candidate import Candidate, from_commits
from cascade_action.check.thread import CheckThread
from cascade_action.errors import CascadeError, Refused
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.impact import Rules
from cascade_action.model.check import Breach, Evidence, Rule, Verdict
from cascade_action.model.passport import CatalogRecord, WritebackPhase, passport_urn
from cascade_action.model.pull_request import PullRequest, PullState
from cascade_action.report import check as wording

_STACKED = re.compile(r"repair-(\d+)$")
_QUEUE_TOPIC = "queue"


def from_pull_request(remote: HostedRepo, number: int, queued: tuple[str, str] | None) -> tuple[Candidate, PullRequest]:
    """`queued` are the base and head that a merge queue has made for it, which take the place of its own."""
    pull = remote.forge.get(number)
    if pull.state is not PullState.OPEN:
        raise CascadeError(f"pull request {number} is {pull.state}")
    if queued:
        base, head = queued[0], remote.checkout.fetch(queued[1])
    else:
        base = remote.checkout.refresh(_target(remote, pull))
        head = remote.checkout.fetch(remote.forge.head_ref(number))
    # The verdict belongs to the commit that was fetched, even if another has been pushed since.
    return from_commits(remote.config, remote.checkout, base, head), replace(pull, head=head)


def _target(remote: HostedRepo, pull: PullRequest) -> str:
    """A stacked repair starts from a branch that is broken, so it is judged together with what it repairs."""
    stacked = _STACKED.search(pull.branch) if remote.checkout.is_own(pull.branch) else None
    below = remote.forge.get(int(stacked[1])) if stacked else None
    return below.base if below and below.branch == pull.base else pull.base


def requiring_repair(evidence: Evidence, rules: Rules) -> Evidence:
    """A high risk fails, confirmed or not, unless an open repair brings it down."""
    is_open = any(repair.pull_request for repair in evidence.repairs)
    risks = {table.table: table.risk.residual if is_open else table.risk.original for table in evidence.tables}
    breaches = [
        Breach(Rule.REPAIR_REQUIRED, table, f"the risk is {risk} of 100, and no open repair brings it down")
        for table, risk in risks.items()
        if risk >= rules.decision.block_from
    ]
    return replace(evidence, breaches=(*evidence.breaches, *breaches))


def ensure_verdict_shown(
    remote: HostedRepo, thread: CheckThread, evidence: Evidence, shown: Fingerprints, catalog_url: str | None
) -> None:
    """The status goes first, as it is what holds a merge back. If it is refused, people still get the comment."""
    comment = wording.comment(evidence, catalog_url)
    try:
        remote.forge.ensure_status(evidence.head, evidence.verdict, wording.summary(evidence), comment)
    except Refused:
        thread.ensure_comment(comment, shown)
        raise
    thread.ensure_comment(comment, shown)


def ensure_queue_told(remote: HostedRepo, pull: PullRequest, evidence: Evidence, catalog_url: str | None) -> None:
    """The pull request hears of it only if it is thrown out, and keeps the comment on its own commit."""
    comment = wording.comment(evidence, catalog_url)
    remote.forge.ensure_status(evidence.head, evidence.verdict, wording.summary(evidence), comment)
    if evidence.verdict is not Verdict.PASS:
        remote.forge.ensure_comment(pull, _QUEUE_TOPIC, f"{wording.IN_QUEUE}\n\n{comment}")


def ensure_passport(catalog: Catalog, evidence: Evidence, catalog_url: str | None) -> str:
    """Gives its URN. It tags nothing, since nothing has broken yet."""
    passport = wording.passport(evidence, catalog_url)
    writeback = ensure_records(catalog, [CatalogRecord(passport)])[passport.incident]
    if writeback.phase is not WritebackPhase.VERIFIED:
        raise CascadeError(f"the passport could not be written: {'; '.join(writeback.problems)}")
    return passport_urn(passport.incident)
