"""Derives an incident's state from its record."""

from collections.abc import Sequence
from dataclasses import replace

from cascade_action.lifecycle.history import unconfirmed
from cascade_action.lifecycle.mass_removals import awaits_search, released_if_unread
from cascade_action.lifecycle.readers import has_readers
from cascade_action.model.impact import Basis
from cascade_action.model.incident import Incident, Progress, Stage, State
from cascade_action.model.pull_request import PullState
from cascade_action.model.record import IncidentRecord, Phase, Standing
from cascade_action.model.urns import short_name
from cascade_action.report.view import reasons_for_a_person
from cascade_action.report.words import count, series

_AWAITED = "the planned change has not been made yet"


def conclude(record: IncidentRecord, flap: str = "") -> IncidentRecord:
    """The record showing its present state, and closed if that state is an end. `flap` is one that pauses it."""
    record = released_if_unread(record)
    standing = Standing(State.SETTLING, f"it waits for the flap in incident {flap}") if flap else state_of(record)
    closed = None if standing.state.open else standing
    is_same = (standing, closed) == (record.shown, record.closed)
    return record if is_same else replace(record, shown=standing, closed=closed)


def state_of(record: IncidentRecord) -> Standing:
    if record.closed:
        return record.closed
    if record.error:
        return Standing(State.BLOCKED, record.error)
    if awaits_search(record):
        return _blocked([status.progress for status in record.repos if status.error]) or Standing(State.SETTLING)
    if record.hold:
        return Standing(State.HELD, record.hold)
    if not record.is_confirmed or record.risk is None:
        return Standing(State.SETTLING, unconfirmed(record).waits_for)
    if waiting := _waiting(record):
        return waiting
    if awaited := [status.repo for status in record.repos if status.awaited]:
        return Standing(State.SETTLING, f"Cascade is still working on {', '.join(awaited)}")
    # Closing now would lose the events that are still in its inbox.
    return Standing(State.SETTLING) if record.inbox else _ending(record)


def _waiting(record: IncidentRecord) -> Standing | None:
    """What the incident waits for in the repositories, or from a person; None if for nothing."""
    progress, is_planned = record.incident.progress, record.phase is Phase.PLANNED
    if blocked := _blocked(progress):
        return blocked
    if (declined := _at(progress, Stage.DECLINED)) and not record.dismissed:
        return Standing(State.DECLINED, f"a person closed the pull request in {_names(declined)}")
    is_awaited = any(status.awaited for status in record.repos)
    if is_awaited and record.shown.state is State.NEEDS_PERSON and not _at(progress, Stage.WORKING):
        return record.shown  # or each slow fetch would alert again
    incident = _without_doubts(record.incident) if is_awaited else record.incident
    if not record.dismissed and (reasons := reasons_for_a_person(incident)):
        return Standing(State.NEEDS_PERSON, "; ".join(reasons))
    offered = _at(progress, Stage.PROPOSED, Stage.EDITED)
    if any(each.pull_request and each.pull_request.state is PullState.PLANNED for each in offered):
        return Standing(State.PLANNED)
    if offered:
        return Standing(State.PROPOSED, _AWAITED if is_planned else "")
    return Standing(State.NEEDS_PERSON, _AWAITED) if is_planned and not _at(progress, Stage.WORKING) else None


def _without_doubts(incident: Incident) -> Incident:
    """Without the gaps and the exposed assets, which a repository that is still at work may clear."""
    return replace(incident, impact=incident.impact and replace(incident.impact, gaps=()), risk=None)


def _blocked(progress: Sequence[Progress]) -> Standing | None:
    reasons = [f"{each.repo}: {each.reason}" for each in _at(progress, Stage.BLOCKED)]
    return Standing(State.BLOCKED, "; ".join(reasons)) if reasons else None


def _ending(record: IncidentRecord) -> Standing:
    incident = record.incident
    repaired = _at(incident.progress, Stage.REPAIRED)
    merged = any(each.pull_request and each.pull_request.state is PullState.MERGED for each in incident.progress)
    if incident.dismissed:
        unanswered = not all(change.certain for change in incident.changes)
        if (unanswered or _at(incident.progress, Stage.MANUAL, Stage.DECLINED)) and not (repaired or merged):
            return Standing(State.CANCELLED, "a person dismissed it, and nothing was repaired")
        return Standing(State.RESOLVED, "a person dismissed what was left")
    assets = incident.impact.assets if incident.impact else ()
    unknown = sum(asset.basis is Basis.NOT_RULED_OUT for asset in assets)
    doubt = f"; {count(unknown, 'asset')} could not be ruled out" if unknown else ""
    if repaired:
        return Standing(State.RESOLVED, f"the default branch is repaired in {_names(repaired)}{doubt}")
    if gone := [short_name(view.dataset) for view in record.dropped_views]:
        unread = f"{series(gone)} went with it, and nothing is known to read {'them' if gone[1:] else 'that'}{doubt}"
        return Standing(State.RESOLVED if has_readers(record) or not record.net.is_removal else State.HARMLESS, unread)
    if loaded := [short_name(urn) for urn in record.copies]:
        return Standing(State.RESOLVED, f"the rename has reached {series(loaded)}, and is followed from there{doubt}")
    if assets:
        return Standing(State.RESOLVED, f"nothing that is known to read the column needs a repair{doubt}")
    return Standing(State.HARMLESS)


def _at(progress: Sequence[Progress], *stages: Stage) -> list[Progress]:
    return [each for each in progress if each.stage in stages]


def _names(progress: Sequence[Progress]) -> str:
    return ", ".join(each.repo for each in progress)
