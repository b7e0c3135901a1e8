"""What every report says of an incident: what needs a person, the repairs and the risk.

It is selected once, here. The pull request, the passport, the terminal, the page, the alert and JSON only format it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from cascade_action.model.change import Change, Kind
from cascade_action.model.impact import Asset
from cascade_action.model.incident import Incident, Progress, Stage
from cascade_action.model.patch import Leftover
from cascade_action.report import assets, words


@dataclass(frozen=True)
class Question:
    """A rename that Cascade suspects and will not act on alone."""

    incident: str
    change: Change


@dataclass(frozen=True)
class Tasks:
    """What needs a person."""

    repositories: Sequence[str] = ()  # why Cascade cannot go on in one: "finance: git cannot reach it"
    questions: Sequence[Question] = ()
    leftovers: Sequence[tuple[str, Sequence[Leftover]]] = ()  # by repository
    merged_early: Sequence[str] = ()  # repositories that follow a planned change before it is made
    unshielded: Sequence[Asset] = ()
    gaps: Sequence[str] = ()


def reasons_for_a_person(incident: Incident) -> list[str]:
    """The tasks that make the state `needs_person`, in brief. It does not read the state, which is derived from it."""
    tasks = _tasks([incident], incident.progress)
    reasons = list(tasks.repositories)
    if incident.impact and (incident.impact.assets or incident.impact.gaps):
        reasons += [f"was {each.change.column} renamed to {each.change.to}?" for each in tasks.questions]
    if places := sum(len(leftovers) for _, leftovers in tasks.leftovers):
        reasons.append(f"Cascade could not repair {words.count(places, 'place')}")
    if tasks.merged_early:
        merged = ", ".join(tasks.merged_early)
        reasons.append(f"the repair is merged in {merged}, but the planned change has not been made yet")
    if tasks.unshielded and not reasons:
        reasons.append(f"no repair shields {words.count(len(tasks.unshielded), 'affected asset')}")
    return [*reasons, *tasks.gaps]


def _tasks(incidents: Sequence[Incident], progress: Sequence[Progress]) -> Tasks:
    unrepaired = [each for each in progress if each.stage is not Stage.REPAIRED]
    planned = any(incident.announced for incident in incidents)
    waiting_for_merge = any(each.stage in (Stage.PROPOSED, Stage.EDITED) for each in progress)
    return Tasks(
        repositories=[f"{each.repo}: {each.reason}" for each in unrepaired if each.reason],
        questions=[
            Question(incident.id, change)
            for incident in incidents
            for change in incident.changes
            if change.kind is Kind.RENAME and not change.certain
        ],
        leftovers=[(each.repo, each.findings.leftovers) for each in unrepaired if each.findings.leftovers],
        merged_early=[each.repo for each in progress if planned and each.stage is Stage.REPAIRED],
        unshielded=assets.unshielded(incidents),
        gaps=() if waiting_for_merge else assets.gaps(incidents),
    )
