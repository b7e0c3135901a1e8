"""Incidents as JSON. Each key is written out here, because scripts rely on them and fields get renamed."""

from collections.abc import Collection, Sequence

from cascade_action.model.change import Change
from cascade_action.model.impact import Asset, AssetRisk
from cascade_action.model.incident import Incident, Moment, Progress
from cascade_action.model.passport import passport_urn
from cascade_action.model.patch import Coverage, RunResult
from cascade_action.model.schema import Json
from cascade_action.report.audit import Audit
from cascade_action.report.view import Task, incident_view
from cascade_action.util.clock import iso_time


def incident_data(incident: Incident) -> Json:
    impact, risk, writeback = incident.impact, incident.risk, incident.writeback
    view = incident_view(incident)
    searched = {each.repo for each in view.repairs.searched}
    pulls = [(each.repo, each.pull_request) for each in incident.progress if each.pull_request]
    return {
        "id": incident.id,
        "dataset": incident.dataset,
        "state": incident.state.value,
        "reason": incident.reason,
        "opened": iso_time(incident.opened),
        "updated": iso_time(incident.updated),
        "tasks": [_task(task) for task in view.tasks],
        "changes": [_change(change) for change in incident.changes],
        "impacted": [_asset(asset) for asset in impact.assets] if impact else [],
        "gaps": list(impact.gaps) if impact else [],
        "risk": risk and {"original": risk.original, "residual": risk.residual, "decision": risk.decision.value},
        "repositories": [_progress(each, searched) for each in incident.progress],
        "pull_requests": [
            {"repo": repo, "branch": pull.branch, "url": pull.url, "state": pull.state.value} for repo, pull in pulls
        ],
        "passport": writeback
        and {
            "urn": passport_urn(incident.id),
            "writeback": writeback.phase.value,
            "problems": list(writeback.problems),
        },
    }


def story_data(incident: Incident, timeline: Sequence[Moment], checked: Audit) -> Json:
    """For `cascade explain`: the keys of `cascade status`, and the evidence behind them."""
    return incident_data(incident) | {
        "patches": [_patch(progress) for progress in incident.progress if progress.findings.changed],
        "scores": [_score(risk) for _, risk in incident_view(incident).scores],
        "audit": {"seal": checked.seal, "finding": checked.finding, "text": checked.stored and checked.stored.text},
        "instructions": [
            {"time": iso_time(each.time), "author": each.author or None, "what": each.what, "url": each.url}
            for each in incident.instructions
        ],
        "timeline": [{"time": iso_time(moment.time), "text": moment.text} for moment in timeline],
    }


def _task(task: Task) -> Json:
    return {"kind": task.kind.value, "text": task.text, "advice": task.advice, "commands": task.commands}


def _change(change: Change) -> Json:
    where_set = {
        "overlap": change.overlap and change.overlap.value,
        "expression": change.expression,
        "alternatives": list(change.alternatives),
    }
    return {
        "kind": change.kind.value,
        "column": change.column,
        "to": change.to,
        "certain": change.certain,
        "breaking": change.breaking,
        "evidence": list(change.evidence),
    } | {key: value for key, value in where_set.items() if value}


def _asset(asset: Asset) -> Json:
    return {
        "urn": asset.urn,
        "owners": list(asset.owners),
        "grade": asset.grade.value,
        "reason": asset.reason,
        "path": list(asset.path),
        "repo": asset.repo,
        "file": asset.file,
    }


def _progress(progress: Progress, searched: Collection[str]) -> Json:
    findings, coverage, question = progress.findings, progress.coverage, progress.question
    return {
        "repo": progress.repo,
        "stage": progress.stage.value,
        "reason": progress.reason,
        "changed": list(findings.changed),
        "manual": [{"path": each.path, "line": each.line, "reason": each.reason} for each in findings.leftovers],
        "question": question and {"branch": question.branch, "url": question.url},
        "searched": _coverage(coverage) if coverage and progress.repo in searched else None,
    }


def _coverage(coverage: Coverage) -> Json:
    return {
        "formats": list(coverage.formats),
        "parsed": coverage.parsed,
        "as_text": coverage.as_text,
        "passed_over": dict(coverage.passed_over),
    }


def _patch(progress: Progress) -> Json:
    proofs = [
        {
            "path": proof.path,
            "branches": proof.branches,
            "executed": _run(proof.executed),
            "by_language_model": proof.by_language_model,
            "reads": proof.reads,
            "checked": proof.checked,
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
