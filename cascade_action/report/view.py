"""What the reports say of an incident: what needs a person, the repairs and the risk.

It is selected once, here. The passport, the terminal, the page, the alert and JSON only format it.
A pull request shows the part that concerns its repository, which `scope` selects.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TypeVar

from cascade_action.model.change import Change, Kind
from cascade_action.model.impact import Asset, AssetRisk, LineageReader, Risk
from cascade_action.model.incident import Incident, Progress, Stage, State
from cascade_action.model.patch import Findings, Leftover
from cascade_action.model.pull_request import PullRequest
from cascade_action.model.urns import short_name
from cascade_action.report import assets, next_steps, options, sections, words
from cascade_action.report.merge_order import only_drops
from cascade_action.report.next_steps import NextStep
from cascade_action.report.options import Option
from cascade_action.report.schema_moves import SchemaMove, schema_moves

T = TypeVar("T")


class TaskKind(StrEnum):
    HOLD = "hold"  # the change looks like an ingestion fault
    BLOCKED = "blocked"  # Cascade cannot go on, and no repository is the cause
    REPOSITORY = "repository"  # Cascade cannot go on in one
    DECLINED = "declined"  # a person closed a repository's pull request
    QUESTION = "question"  # a rename, a move or a replacement that Cascade suspects and will not act on alone
    LEFTOVER = "leftover"
    MERGED_EARLY = "merged_early"  # a repair was merged before its planned change was made
    UNPROTECTED = "unshielded"  # one task for all the assets that the change still reaches
    GAP = "gap"


@dataclass(frozen=True)
class Task:
    """One thing that needs a person."""

    kind: TaskKind
    text: str
    about: Sequence[Change | Leftover | Asset | str] = ()  # a string is a gap
    options: Sequence[Option] = ()
    drafts: Mapping[str, PullRequest] = field(default_factory=dict)  # that ask its question, by repository
    advice: str = ""  # what to do, where the text leaves that open

    def with_step(self, step: NextStep) -> "Task":
        return replace(self, advice=step.advice, options=step.options)

    @property
    def said(self) -> str:
        """The text with its advice."""
        return f"{words.sentence(self.text)} {self.advice}" if self.advice else self.text

    @property
    def commands(self) -> list[str]:
        """The possible answers, ready for a shell."""
        return [option.command for option in self.options]


@dataclass(frozen=True)
class OpenQuestion:
    """A rename, a move or a replacement that Cascade suspects."""

    incident: Incident
    change: Change
    schema_move: SchemaMove | None = None  # of which this is the first table

    @property
    def subject(self) -> str:
        """The name of what is gone."""
        return self.schema_move.old if self.schema_move else self.change.column or short_name(self.incident.dataset)

    @property
    def options(self) -> Sequence[Option]:
        return (options.for_schema_move if self.schema_move else options.for_doubt)(self.incident.id, self.change)


@dataclass(frozen=True)
class Twin:
    """An added column that looks like an existing one under a new name. It is mentioned, and asks for nothing."""

    text: str
    command: str


@dataclass(frozen=True)
class Repairs:
    needed: Sequence[Progress]  # every repository that is not known to be clean
    searched: Sequence[Progress]  # never a blocked one, whose coverage is that of an earlier search


@dataclass(frozen=True)
class IncidentView:
    affected: Sequence[Asset]
    tasks: Sequence[Task]
    repairs: Repairs
    risk: Risk | None

    @property
    def scores(self) -> list[tuple[str, AssetRisk]]:
        """Each asset's name and risk, the highest first."""
        names = {asset.urn: asset.name for asset in self.affected}
        risks = sorted(self.risk.assets if self.risk else (), key=lambda risk: (-risk.score, risk.urn))
        return [(names.get(risk.urn) or short_name(risk.urn), risk) for risk in risks]


def incident_view(incident: Incident) -> IncidentView:
    tasks = list(_tasks(incident)) if incident.state.open else []
    if incident.dismissed:  # which answers all but a repository that Cascade cannot go on in
        tasks = [task for task in tasks if task.kind is TaskKind.REPOSITORY]
    if incident.state is State.HELD:
        answers = options.for_hold(incident.id)
        tasks.insert(0, Task(TaskKind.HOLD, "Is the change real, or an ingestion fault?", options=answers))
    if incident.state is State.BLOCKED and not any(each.stage is Stage.BLOCKED for each in incident.progress):
        tasks.insert(0, Task(TaskKind.BLOCKED, incident.reason).with_step(next_steps.when_blocked(incident)))
    # A dismissal is of all that is left, so it is offered only once nothing else is.
    if tasks and all(task.kind in (TaskKind.UNPROTECTED, TaskKind.GAP) for task in tasks):
        is_gap = tasks[-1].kind is TaskKind.GAP
        step = next_steps.when_evidence_is_missing if is_gap else next_steps.when_unprotected
        tasks[-1] = tasks[-1].with_step(step(incident))
    if incident.is_planned and incident.state is State.PLANNED:  # it may be a preview, which no command knows
        tasks = [task.with_step(NextStep("")) for task in tasks]
    return IncidentView(assets.affected([incident]), tasks, repairs_of(incident.progress), incident.risk)


def dismissals(repo: str, incidents: Sequence[Incident], findings: Findings) -> list[Option]:
    """A command to dismiss each incident that may have raised a false alarm in this repository."""
    leftovers = _leftovers(incidents, [Progress(repo, Stage.PROPOSED, findings=findings)])
    return [option for task in leftovers for option in task.options]


def repairs_of(progress: Sequence[Progress]) -> Repairs:
    reached = [each for each in progress if each.stage not in (Stage.BLOCKED, Stage.WORKING)]
    return Repairs(
        needed=[each for each in progress if each.stage is not Stage.CLEAN],
        searched=[each for each in reached if each.coverage or each.stage is Stage.CLEAN],
    )


def reasons_for_a_person(incident: Incident) -> list[str]:
    """The tasks that make the state `needs_person`, in brief. It does not read the state, which is derived from it."""
    tasks = list(_tasks(incident))
    reasons = [task.text for task in tasks if task.kind is TaskKind.REPOSITORY]
    if incident.impact and (incident.impact.assets or incident.impact.gaps):
        reasons += map(_asked, subjects(tasks, Change))
    if leftovers := subjects(tasks, Leftover):
        reasons.append(f"Cascade could not repair {words.count(len(leftovers), 'place')}")
    reasons += [task.text for task in tasks if task.kind is TaskKind.MERGED_EARLY]
    if not reasons and (unprotected := subjects(tasks, Asset)):
        reasons.append(f"no repair protects {words.count(len(unprotected), 'affected asset')}")
    return reasons + subjects(tasks, str)


def doubts(incidents: Sequence[Incident]) -> list[OpenQuestion]:
    moves, rest = schema_moves(incidents)
    asked = [OpenQuestion(move.incidents[0], replace(move.moves[0], evidence=move.evidence), move) for move in moves]
    asked += (OpenQuestion(incident, change) for incident in rest for change in incident.changes)
    kinds = (Kind.RENAME, Kind.DROP, Kind.MOVE_TABLE)
    return [each for each in asked if each.change.kind in kinds and not each.change.certain]


def twins(incident: Incident) -> list[Twin]:
    if incident.dismissed or incident.state is State.CANCELLED:
        return []
    return [
        Twin(
            f"{added.column} looks like a twin of {added.to}. If a loader renamed that, it is no longer filled.",
            options.for_twin(incident.id, added).command,
        )
        for added in incident.changes
        if added.kind is Kind.ADD and added.to
    ]


def subjects(tasks: Sequence[Task], kind: type[T]) -> list[T]:
    """What the tasks are about: `subjects(tasks, Asset)` is the unprotected assets."""
    return [subject for task in tasks for subject in task.about if isinstance(subject, kind)]


def _tasks(incident: Incident) -> Iterator[Task]:
    progress = incident.progress
    unrepaired = [each for each in progress if each.stage is not Stage.REPAIRED]
    yield from (_stopped(incident, each) for each in unrepaired if each.reason or each.stage is Stage.DECLINED)
    yield from map(_question, doubts([incident]))
    yield from _leftovers([incident], unrepaired)
    merged = ", ".join(each.repo for each in progress if each.stage is Stage.REPAIRED)
    if merged and incident.is_planned and not only_drops(incident.changes):
        early = f"the repair is merged in {merged}, but the planned change has not been made yet"
        yield Task(TaskKind.MERGED_EARLY, early)
    if any(each.stage is Stage.WORKING for each in progress):
        return  # what stays exposed or unknown shows only once it is done
    reached = set(incident.risk.exposed if incident.risk else ())
    # A file that the text search found is a leftover, and one task is enough for it.
    left = {(each.repo, leftover.path) for each in unrepaired for leftover in each.findings.leftovers}
    reached -= {asset.urn for asset in _found_by_search(incident) if (asset.repo, asset.file) in left}
    if unprotected := [asset for asset in assets.affected([incident]) if asset.urn in reached]:
        owners = words.owner_names(assets.owners(unprotected), most=10)
        names = words.series([asset.name for asset in unprotected], most=5)
        text = f"No repair protects {words.count_by_kind(unprotected)} ({owners}): {names}"
        yield Task(TaskKind.UNPROTECTED, text, unprotected)
    # While a pull request is open, the next step is its review, and it names the gaps.
    if not any(each.stage in (Stage.PROPOSED, Stage.EDITED) for each in progress):
        yield from (Task(TaskKind.GAP, f"Evidence is missing: {gap}", [gap]) for gap in assets.gaps([incident]))


def _stopped(incident: Incident, progress: Progress) -> Task:
    kind = TaskKind.REPOSITORY if progress.reason else TaskKind.DECLINED
    text = f"{progress.repo}: {progress.reason or 'a person closed the pull request'}"
    return Task(kind, text).with_step(next_steps.in_repository(incident, progress))


def _leftovers(incidents: Sequence[Incident], progress: Sequence[Progress]) -> Iterator[Task]:
    """The text search and lineage can be wrong, so their first leftover in an incident has the command to dismiss."""
    # A planned change may be only a preview, which `cascade decide` does not know.
    files = {
        (asset.repo, asset.file): one for one in incidents if not one.is_planned for asset in _found_by_search(one)
    }
    files |= {(each.repo, each.path): one for one in incidents if not one.is_planned for each in _found_by_lineage(one)}
    offered = set()
    for each in progress:
        for leftover in each.findings.leftovers:
            task = Task(TaskKind.LEFTOVER, f"{each.repo}, {sections.place(leftover)}: {leftover.reason}", [leftover])
            if (incident := files.get((each.repo, leftover.path))) and incident.id not in offered:
                offered.add(incident.id)
                task = replace(task, options=[options.false_alarm(incident)])
            yield task


def _found_by_search(incident: Incident) -> list[Asset]:
    return [asset for asset in incident.impact.assets if asset.kind == words.FILE] if incident.impact else []


def _found_by_lineage(incident: Incident) -> Sequence[LineageReader]:
    return incident.impact.lineage_readers if incident.impact else ()


def _question(doubt: OpenQuestion) -> Task:
    change = doubt.change
    if change.kind is Kind.DROP:
        text = f"Does {change.to} replace {change.column}, which was dropped?"
        return Task(TaskKind.QUESTION, text, [change], doubt.options)
    drafts = {each.repo: each.question for each in doubt.incident.progress if each.question}
    return Task(TaskKind.QUESTION, "W" + _asked(change)[1:], [change], doubt.options, drafts)


def _asked(change: Change) -> str:
    if change.kind is Kind.MOVE_TABLE:
        return f"was the table moved to {words.series(words.candidates(change), last='or')}?"
    return f"was {change.column} renamed to {change.to}?"
