"""The JSON of `cascade explain`: the keys of `cascade status`, and the evidence behind them."""

from collections.abc import Sequence

from cascade_action.model.impact import AssetRisk
from cascade_action.model.incident import Incident, Moment, Progress
from cascade_action.model.patch import RunResult
from cascade_action.model.schema import Json
from cascade_action.report.audit import Audit
from cascade_action.report.data import incident_data
from cascade_action.report.view import incident_view
from cascade_action.util.clock import iso_time


def story_data(incident: Incident, timeline: Sequence[Moment], checked: Audit) -> Json:
    return incident_data(incident) | {
        "patches": [_patch(progress) for progress in incident.progress if progress.findings.changed],
        "scores": [_score(risk) for _, risk in incident_view(incident).scores],
        "audit": {"seal": checked.seal, "finding": checked.finding, "text": checked.stored and checked.stored.text},
        "timeline": [{"time": iso_time(moment.time), "text": moment.text} for moment in timeline],
    }


def _patch(progress: Progress) -> Json:
    proofs = [
        {
            "path": proof.path,
            "branches": proof.branches,
            "executed": _run(proof.executed),
            "by_language_model": proof.by_language_model,
        }
        for proof in progress.findings.proofs
    ]
    findings = progress.findings
    return {"repo": progress.repo, "diff": findings.diff, "proofs": proofs, "built": _run(findings.built)}


def _run(result: RunResult) -> Json:
    return {"outcome": result.outcome, "detail": result.detail}


def _score(risk: AssetRisk) -> Json:
    terms = [{"label": term.label, "points": term.points} for term in risk.terms]
    return {"urn": risk.urn, "score": risk.score, "shielded": risk.shielded, "terms": terms}
