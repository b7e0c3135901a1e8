"""Derives where a repository and an incident stand. Pure."""

from collections.abc import Sequence
from dataclasses import replace

from cascade_action.model.case import Case, Fate, Proposal
from cascade_action.model.change import Kind
from cascade_action.model.impact import Basis
from cascade_action.model.incident import Progress, Stage, State
from cascade_action.model.patch import Findings, Outcome
from cascade_action.model.pull_request import PullState
from cascade_action.report.words import count

_STAGES = {Fate.OPEN: Stage.PROPOSED, Fate.EDITED: Stage.EDITED, Fate.DECLINED: Stage.DECLINED}
_AWAITED = "the planned change has not been made yet"


def advance(earlier: Progress, base: str, needs: Findings, proposal: Proposal | None, current: bool) -> Progress:
    """`current` says whether the proposal was pushed for the change as it now stands."""
    now = Progress(earlier.repo, Stage.MANUAL, base, needs, proposal.pull if proposal else earlier.pull_request)
    if not (needs.changed or needs.leftovers):
        if not (earlier.findings.changed or earlier.findings.leftovers):
            return replace(now, stage=Stage.CLEAN)
        mended_at = earlier.base if earlier.stage is Stage.REPAIRED else base
        return replace(now, stage=Stage.REPAIRED, base=mended_at, findings=earlier.findings)
    if not needs.changed:  # what a merged patch changed downstream stays true while leftovers remain
        return replace(now, findings=replace(needs, outputs=needs.outputs or earlier.findings.outputs))
    if proposal is None:
        return now
    if proposal.fate not in _STAGES:
        return replace(now, reason="its repair was merged, yet the default branch needs it again")
    now = replace(now, stage=_STAGES[proposal.fate], findings=replace(needs, built=proposal.built))
    if proposal.fate is Fate.EDITED and not current:
        return replace(now, reason="someone else pushed to its branch, and the change has moved on since")
    if proposal.fate is Fate.OPEN and proposal.built.outcome is Outcome.FAILED:
        return replace(now, reason="`verify_command` fails on the repair, so the pull request is a draft")
    return now


def state_of(case: Case) -> tuple[State, str]:
    """The state, and the reason for it in words."""
    progress = case.incident.progress
    if case.cancelled:
        return State.CANCELLED, case.cancelled
    if case.hold:
        return State.HELD, case.hold
    if blocked := _at(progress, Stage.BLOCKED):
        return State.BLOCKED, "; ".join(f"{each.repo}: {each.reason}" for each in blocked)
    if (declined := _at(progress, Stage.DECLINED)) and not case.dismissed:
        return State.DECLINED, f"a person closed the pull request in {_names(declined)}"
    offered = _at(progress, Stage.PROPOSED, Stage.EDITED)
    if not case.dismissed and (tasks := _tasks(case, waiting_for_merge=bool(offered))):
        return State.NEEDS_PERSON, "; ".join(tasks)
    if any(each.pull_request and each.pull_request.state is PullState.PLANNED for each in offered):
        return State.PLANNED, ""
    if offered:
        return State.PROPOSED, _AWAITED if case.incident.announced else ""
    if case.incident.announced:
        return State.NEEDS_PERSON, _AWAITED
    return _ending(case)


def _tasks(case: Case, waiting_for_merge: bool) -> list[str]:
    incident = case.incident
    gaps = incident.impact.gaps if incident.impact else ()
    unmended = [each for each in incident.progress if each.stage is not Stage.REPAIRED]
    tasks = [f"{each.repo}: {each.reason}" for each in unmended if each.reason]
    if incident.impact and (incident.impact.assets or gaps):
        doubts = (change for change in incident.changes if change.kind is Kind.RENAME and not change.certain)
        tasks += [f"was {change.column} renamed to {change.to}?" for change in doubts]
    if places := sum(len(each.findings.leftovers) for each in unmended):
        tasks.append(f"Cascade could not repair {count(places, 'place')}")
    if incident.announced and (early := _at(incident.progress, Stage.REPAIRED)):
        tasks.append(f"the repair is merged in {_names(early)}, but {_AWAITED}")
    if case.exposed and not tasks:
        tasks.append(f"no repair shields {count(len(case.exposed), 'affected asset')}")
    return tasks + ([] if waiting_for_merge else list(gaps))


def _ending(case: Case) -> tuple[State, str]:
    incident = case.incident
    mended = _at(incident.progress, Stage.REPAIRED)
    merged = any(each.pull_request and each.pull_request.state is PullState.MERGED for each in incident.progress)
    if case.dismissed:
        unanswered = not all(change.certain for change in incident.changes)
        if (unanswered or _at(incident.progress, Stage.MANUAL, Stage.DECLINED)) and not (mended or merged):
            return State.CANCELLED, "a person dismissed it, and nothing was repaired"
        return State.RESOLVED, "a person dismissed what was left"
    assets = incident.impact.assets if incident.impact else ()
    unknown = sum(asset.basis is Basis.NOT_RULED_OUT for asset in assets)
    doubt = f"; {count(unknown, 'asset')} could not be ruled out" if unknown else ""
    if mended:
        return State.RESOLVED, f"the default branch is mended in {_names(mended)}{doubt}"
    if assets:
        return State.RESOLVED, f"nothing that is known to read the column needs a repair{doubt}"
    return State.HARMLESS, ""


def _at(progress: Sequence[Progress], *stages: Stage) -> list[Progress]:
    return [each for each in progress if each.stage in stages]


def _names(progress: Sequence[Progress]) -> str:
    return ", ".join(each.repo for each in progress)
