"""The few words that only the page needs. Each label comes with the CSS class that colours it."""

import shlex
from typing import NamedTuple

from cascade_action.model.check import Evidence, Verdict, short_revision
from cascade_action.model.impact import Decision, Risk
from cascade_action.model.incident import Incident, Progress, Stage, State
from cascade_action.model.passport import WritebackPhase
from cascade_action.report import words
from cascade_action.report.audit import Audit, Seal


class Label(NamedTuple):
    text: str
    tone: str


_SEALS = {
    Seal.DIFFERENT: Label("differs from the journal", "warn"),
    Seal.ALTERED: Label("ALTERED", "bad"),
    Seal.MISSING: Label("MISSING", "bad"),
    Seal.UNREADABLE: Label("not checked", "warn"),
    Seal.NOT_WRITTEN: Label("not written", "plain"),
    Seal.DRY_RUN: Label("not written", "plain"),
}


def passport(audit: Audit) -> Label:
    """The passport's badge. It is VERIFIED only for what the catalog holds now, whatever the journal remembers."""
    if audit.seal is Seal.INTACT and audit.stored:
        return Label(audit.stored.phase, "good" if audit.stored.phase == WritebackPhase.VERIFIED else "warn")
    return _SEALS[audit.seal]


def decision(risk: Risk) -> Label:
    tone = {Decision.REVIEW: "warn", Decision.BLOCK: "bad"}.get(risk.decision, "good")
    return Label(words.decision_name(risk.decision), tone)


def stage_in_incident(incident: Incident, progress: Progress) -> Label:
    if incident.state is State.CANCELLED and progress.stage in (Stage.PROPOSED, Stage.EDITED, Stage.MANUAL):
        return Label("repair called off", "plain")
    if incident.dismissed and progress.stage is Stage.MANUAL:
        return Label("dismissed, and not repaired", "warn")
    if incident.state is State.PLANNED and progress.stage is Stage.PROPOSED:
        return Label("repair worked out, and not pushed", "info")
    return _stage(progress)


def stage_in_what_if(progress: Progress) -> Label:
    would = {Stage.PROPOSED: "would get a pull request", Stage.MANUAL: "would need a repair by hand"}
    return Label(would.get(progress.stage, words.STAGES[progress.stage]), progress.stage)


def stage_in_check(progress: Progress) -> Label:
    """How much of the patch Cascade has, since a check gives the stage `manual` to any repair that is not open."""
    if progress.stage is not Stage.MANUAL or not progress.findings.changed:
        return _stage(progress)
    if progress.findings.leftovers:
        return Label("Cascade has part of the patch", "warn")
    return Label("Cascade has the whole patch", "good")


def check_name(evidence: Evidence) -> str:
    return evidence.subject or f"{short_revision(evidence.base)} to {short_revision(evidence.head)}"


def highest_risk(evidence: Evidence) -> Risk | None:
    return max((table.risk for table in evidence.tables), key=lambda risk: risk.original, default=None)


def stack_command(evidence: Evidence) -> str:
    """The command that opens the checked repository's patch; empty if there is none to open."""
    own = [each for each in evidence.repairs if each.repo == evidence.repo and each.stage is Stage.MANUAL]
    if evidence.verdict is Verdict.PASS or not any(each.findings.changed and not each.reason for each in own):
        return ""
    number = evidence.pull_request.rpartition("/")[2]
    return f"cascade check --name {shlex.quote(evidence.repo)} --pr {number if number.isdecimal() else 'N'} --stack"


def _stage(progress: Progress) -> Label:
    return Label(words.STAGES[progress.stage], progress.stage)
