"""What an incident's state means, in a sentence that agrees with each of its repositories."""

from cascade_action.model.incident import Incident, Progress, Stage, State
from cascade_action.report.words import sentence, series

_STATES = {
    State.SETTLING: "Cascade is waiting for the table to be quiet.",
    State.HELD: "This looks like an ingestion fault, so nothing is proposed until a person or a later event decides.",
    State.BLOCKED: "Cascade cannot go on for now, and will try again.",
    State.HARMLESS: "Nothing is affected.",
    State.PLANNED: "This is a dry run: the repair is worked out, and nothing was pushed or written.",
    State.NEEDS_PERSON: "Part of this needs a person.",
    State.PROPOSED: "A pull request is open for every broken model. Nothing is repaired until they merge.",
    State.RESOLVED: "Nothing that Cascade knows of is still broken by this change.",
    State.DECLINED: "A person closed the pull request. It is not proposed again unless someone asks.",
    State.CANCELLED: "Cascade does nothing more about this.",
}


def state_sentence(incident: Incident) -> str:
    """What the incident's state means, and the reason for it."""
    if incident.dismissed and incident.state is State.RESOLVED:
        return _dismissal(incident)
    if incident.reason and incident.state is State.SETTLING:  # the table is quiet, and it waits for something else
        return sentence(incident.reason)
    said = [_proposed(incident) if incident.state is State.PROPOSED else _STATES[incident.state]]
    if incident.reason:
        said.append(f"Why: {sentence(incident.reason)}")
    if incident.dismissed and incident.state.open:
        said.append(_dismissal(incident))
    return " ".join(said)


def _proposed(incident: Incident) -> str:
    working, repaired = _repos(incident, Stage.WORKING), _repos(incident, Stage.REPAIRED)
    has_gaps = incident.impact and incident.impact.gaps
    if not (incident.dismissed or working or repaired or has_gaps):
        return _STATES[State.PROPOSED]
    said = [f"A pull request is open in {_repos(incident, Stage.PROPOSED, Stage.EDITED)}."]
    if repaired:
        said.append(f"The default branch is repaired in {repaired}.")
    if working:
        said.append(f"Cascade is still working on {working}.")
    if has_gaps:
        said.append("Some evidence is missing, so more may be broken.")
    return " ".join(said)


def _dismissal(incident: Incident) -> str:
    left = [each.repo for each in incident.progress if _is_left_unrepaired(each)]
    outcome = f", so code in {series(left)} stays unrepaired" if left else ", and Cascade does not repair that"
    return f"A person dismissed what was left{outcome}."


def _is_left_unrepaired(progress: Progress) -> bool:
    has_leftovers = progress.stage is not Stage.REPAIRED and bool(progress.findings.leftovers)
    return has_leftovers or progress.stage in (Stage.MANUAL, Stage.DECLINED)


def _repos(incident: Incident, *stages: Stage) -> str:
    return series([each.repo for each in incident.progress if each.stage in stages])
