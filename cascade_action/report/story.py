"""An incident's whole story as JSON: the keys of `cascade status`, and the evidence behind them."""

from collections.abc import Sequence

from cascade_action.model.impact import AssetRisk
from cascade_action.model.incident import Incident, Moment, Progress
from cascade_action.model.patch import RunResult
from cascade_action.model.schema import Json
from cascade_action.report import words
from cascade_action.report.audit import Audit
from cascade_action.report.data import incident_data
from cascade_action.util.clock import iso_time


def story_data(incident: Incident, timeline: Sequence[Moment], checked: Audit) -> Json:
    return incident_data(incident) | {
        "patches": [_patch(progress) for progress in incident.progress if progress.findings.changed],
        "scores": [_score(risk) for risk in words.by_score(incident.risk.assets if incident.risk else ())],
        "audit": {"seal": checked.seal, "finding": checked.finding, "text": checked.stored and checked.stored.text},
        "timeline": [_moment(moment) for moment in timeline],
    }


def _patch(progress: Progress) -> Json:
    proofs = [
        {
            "path": proof.path,
            "branches": proof.branches,
            "executed": _trial(proof.executed),
            "by_language_model": proof.by_language_model,
        }
        for proof in progress.findings.proofs
    ]
    findings = progress.findings
    return {"repo": progress.repo, "diff": findings.diff, "proofs": proofs, "built": _trial(findings.built)}


def _trial(trial: RunResult) -> Json:
    return {"outcome": trial.outcome, "detail": trial.detail}


def _score(risk: AssetRisk) -> Json:
    terms = [{"label": term.label, "points": term.points} for term in risk.terms]
    return {"urn": risk.urn, "score": risk.score, "shielded": risk.shielded, "terms": terms}


def _moment(moment: Moment) -> Json:
    return {"time": iso_time(moment.time), "text": moment.text}
