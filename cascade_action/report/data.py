"""Incidents as JSON. Each key is written out here, because scripts rely on them and fields get renamed."""

from cascade_action.model.change import Change
from cascade_action.model.impact import Asset
from cascade_action.model.incident import Incident, Progress
from cascade_action.model.passport import passport_urn
from cascade_action.model.patch import Coverage
from cascade_action.model.schema import Json
from cascade_action.report.view import Repairs, incident_view
from cascade_action.util.clock import iso_time


def incident_data(incident: Incident) -> Json:
    impact, risk, writeback = incident.impact, incident.risk, incident.writeback
    view = incident_view(incident)
    pulls = [(each.repo, each.pull_request) for each in incident.progress if each.pull_request]
    return {
        "id": incident.id,
        "dataset": incident.dataset,
        "state": incident.state.value,
        "reason": incident.reason,
        "opened": iso_time(incident.opened),
        "updated": iso_time(incident.updated),
        "tasks": [{"kind": each.kind.value, "text": each.text, "commands": list(each.commands)} for each in view.tasks],
        "changes": [change_data(change) for change in incident.changes],
        "impacted": [asset_data(asset) for asset in impact.assets] if impact else [],
        "gaps": list(impact.gaps) if impact else [],
        "risk": risk and {"original": risk.original, "residual": risk.residual, "decision": risk.decision.value},
        "repositories": [_progress_data(each, view.repairs) for each in incident.progress],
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


def change_data(change: Change) -> Json:
    return {
        "kind": change.kind.value,
        "column": change.column,
        "to": change.to,
        "certain": change.certain,
        "breaking": change.breaking,
        "evidence": list(change.evidence),
    }


def asset_data(asset: Asset) -> Json:
    return {
        "urn": asset.urn,
        "owners": list(asset.owners),
        "grade": asset.grade.value,
        "reason": asset.reason,
        "path": list(asset.path),
        "repo": asset.repo,
        "file": asset.file,
    }


def _progress_data(progress: Progress, repairs: Repairs) -> Json:
    findings, coverage = progress.findings, progress.coverage
    return {
        "repo": progress.repo,
        "stage": progress.stage.value,
        "reason": progress.reason,
        "changed": list(findings.changed),
        "manual": [{"path": each.path, "line": each.line, "reason": each.reason} for each in findings.leftovers],
        "searched": _coverage_data(coverage) if coverage and progress in repairs.searched else None,
    }


def _coverage_data(coverage: Coverage) -> Json:
    return {
        "formats": list(coverage.formats),
        "parsed": coverage.parsed,
        "as_text": coverage.as_text,
        "passed_over": dict(coverage.passed_over),
    }
