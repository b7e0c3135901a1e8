"""Which incidents go on a repository's issue: those that need a person there, and have no pull request to say so."""

from collections.abc import Collection
from dataclasses import replace

from cascade_action.lifecycle.flaps import is_dismissed_flap
from cascade_action.model.incident import Incident, Stage, State
from cascade_action.model.record import IncidentRecord


def is_held(record: IncidentRecord) -> bool:
    return record.shown.state is State.HELD and not is_dismissed_flap(record)


def belongs_on_issue(record: IncidentRecord, repo: str, named_holds: Collection[str]) -> bool:
    """`named_holds` are the held incidents whose table the repository names or builds. A hold has no analysis yet."""
    status = record.status_in(repo)
    if record.shown.state is State.HELD:
        return is_held(record) and (record.id in named_holds or status.outcome not in (None, Stage.CLEAN))
    if record.is_open and status.error and status.outcome is Stage.PROPOSED and status.pull_request is None:
        return True  # the forge refused it
    if not record.is_open or record.dismissed or status.outcome in (Stage.PROPOSED, Stage.EDITED, Stage.DECLINED):
        return False
    if status.outcome is Stage.MANUAL:  # all that a suggested move leaves is in its draft
        return not (record.net.is_move_in_doubt and status.question)
    # A draft that was closed is not to be asked again, here or anywhere.
    has_question = (
        status.question is None
        and repo not in record.unasked
        and not all(change.certain for change in record.net.changes)
    )
    return has_question and any(asset.repo == repo for asset in (record.impact.assets if record.impact else ()))


def as_listed(record: IncidentRecord, repo: str) -> Incident:
    """The incident with its draft here, also one that was closed, so that the issue does not ask again."""
    incident, question = record.incident, record.status_in(repo).question
    drafted = (
        replace(each, question=question.pull) if question and each.repo == repo else each for each in incident.progress
    )
    return replace(incident, progress=tuple(drafted))
