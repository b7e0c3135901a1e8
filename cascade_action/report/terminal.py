"""An incident for the terminal, as things that rich can print. Only the commands that print import this."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from cascade_action.model.impact import Asset, Grade
from cascade_action.model.incident import Incident, Instruction, Moment, Progress, State
from cascade_action.model.patch import Outcome
from cascade_action.model.urns import short_name
from cascade_action.report import assets, diffs, sections, words
from cascade_action.report.audit import Audit, Seal
from cascade_action.report.quoting import visible, visible_lines
from cascade_action.report.standing import state_sentence
from cascade_action.report.view import IncidentView, Task, incident_view, repairs_of, twins

WORTH_A_LOOK = "Worth a look"
_STATE_STYLES = {State.RESOLVED: "green", State.HARMLESS: "green", State.PROPOSED: "cyan", State.PLANNED: "cyan"}
_DIFF_LINES = {"added": ("+", "green"), "removed": ("-", "red")}


def story(incident: Incident, timeline: Sequence[Moment], checked: Audit, rows: int | None) -> RenderableType:
    """All that `cascade explain` prints. `rows` bounds the lists of assets; None shows them all."""
    view = incident_view(incident)
    return Group(
        summary_line(incident),
        _line(f"{state_sentence(incident)} Incident {incident.id}."),
        _tasks(view.tasks),
        part("Decisions", map(_instruction, incident.instructions)),
        part("What changed", changes(incident)),
        _twins(incident),
        part("What it reaches", impact(incident, rows)),
        part("The repair", repairs(incident)),
        part("Risk", (*risk(incident), *_arithmetic(view, rows))),
        part("Passport", passport(incident, checked)),
        part("Timeline", [grid((words.moment(moment.time), moment.text) for moment in timeline)] if timeline else []),
    )


def part(title: str, contents: Iterable[RenderableType]) -> RenderableType:
    """The contents, indented under a title; nothing if there are none."""
    listed = list(contents)
    return Group("", _line(title, "bold"), Padding(Group(*listed), (0, 0, 0, 2), expand=False)) if listed else Group()


def grid(rows: Iterable[tuple[str, str]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*map(_line, row))
    return table


def summary_line(incident: Incident) -> RenderableType:
    state = Text(words.state_name(incident.state), f"bold {_STATE_STYLES.get(incident.state, 'yellow')}")
    return Text.assemble(state, "  ", _line(words.headline(incident)))


def _tasks(tasks: Sequence[Task]) -> RenderableType:
    lines = [line for task in tasks for line in (task.said, *_drafts(task), *task.commands)]
    return unwrapped("Needs a person", lines, "yellow")


def _twins(incident: Incident) -> RenderableType:
    return unwrapped(WORTH_A_LOOK, [line for twin in twins(incident) for line in (twin.text, twin.command)])


def unwrapped(title: str, lines: Sequence[str], style: str = "") -> RenderableType:
    """As `part`, for lines with a command, which has to be copied whole."""
    shown = (Text(f"  {visible(line)}", style, no_wrap=True, overflow="ignore") for line in lines)
    return Group("", _line(title, "bold"), *shown) if lines else Group()


def _drafts(task: Task) -> Iterator[str]:
    return (f"Asked in {repo}: {words.pull_address(pull)}" for repo, pull in task.drafts.items())


def _instruction(instruction: Instruction) -> RenderableType:
    said = f"{words.moment(instruction.time)}  {words.who(instruction)} {instruction.what}"
    return Group(_line(said), _line(instruction.url, "dim"))


def changes(incident: Incident) -> Iterator[RenderableType]:
    for change in words.breaking_first(incident.changes):
        yield _line(words.describe_change(change, ahead=incident.is_planned))
        yield from (_line(f"  {evidence}", "dim") for evidence in change.evidence)


def impact(incident: Incident, rows: int | None) -> Iterator[RenderableType]:
    if incident.impact is None:
        return
    affected = assets.affected([incident])
    nearest = sorted(affected, key=lambda asset: asset.distance)[:rows]
    tree = Tree(_line(short_name(incident.dataset), "bold"), guide_style="dim")
    branches = defaultdict(lambda: tree, {incident.dataset: tree})
    for asset in nearest:
        branches[asset.urn] = branches[next(iter(assets.parents(asset)), "")].add(_asset(asset))
    yield tree if affected else _line("No affected asset was found.")
    yield from _left_out(len(affected) - len(nearest))
    yield from (_line(f"Evidence is missing: {gap}", "yellow") for gap in incident.impact.gaps)


def repairs(incident: Incident) -> Iterator[RenderableType]:
    found = repairs_of(incident.progress)
    yield from (_line(sections.searched(progress), "dim") for progress in found.searched)
    for number, progress in enumerate(found.needed):
        if number or found.searched:
            yield ""
        yield from _repair(progress)


def risk(incident: Incident) -> Iterator[RenderableType]:
    if found := incident.risk:
        yield _line(f"{words.risk_scores(found)}.")
        yield Text.assemble((found.decision, "bold"), ": ", _line(words.sentence(found.reason)))


def _arithmetic(view: IncidentView, rows: int | None) -> Iterator[RenderableType]:
    if view.risk and (scores := view.scores):
        yield _line(f"{view.risk.original} = {words.arithmetic(view.risk.terms)}", "dim")
        for name, score in scores[:rows]:
            yield _line(f"{score.score:>3}  {name}{' (protected by the repair)' if score.shielded else ''}")
            yield Padding(_line(words.arithmetic(score.terms), "dim"), (0, 0, 0, 5), expand=False)
        yield from _left_out(len(scores) - len(scores[:rows]))


def passport(incident: Incident, checked: Audit) -> Iterator[RenderableType]:
    if stored := checked.stored:
        yield grid([("Title", stored.title), ("Write-back", stored.phase), ("Seal", stored.seal)])
    yield _line(checked.finding, "bold red" if checked.alarming else "green" if checked.seal is Seal.INTACT else "")
    yield from (_line(problem, "yellow") for problem in (incident.writeback.problems if incident.writeback else ()))


def _repair(progress: Progress) -> Iterator[RenderableType]:
    findings, pull = progress.findings, progress.pull_request
    reason = f" ({progress.reason})" if progress.reason else ""
    yield Text.assemble(_line(progress.repo, "bold"), _line(f": {words.STAGES[progress.stage]}{reason}"))
    if pull:
        yield _line(f"{words.pull_address(pull)} ({pull.state})", "dim")
    for file in diffs.read_diff(findings.diff):
        yield _line(file.path, "underline")
        for line in file.lines:
            sign, style = _DIFF_LINES.get(line.kind, (" ", ""))
            yield Text(f"{line.number or '':>4} {sign}{visible_lines(line.text)}", style)
    for proof in sections.least_certain_first(findings.proofs):
        author = ", edited by a language model" if proof.by_language_model else ""
        yield _line(f"Proof of {proof.path}{author}", "bold")
        said = f"  Bound: {sections.bound(proof)}. Executed: {words.run_result(proof.executed)}."
        yield _line(said, "red" if proof.executed.outcome is Outcome.FAILED else "")
        if proof.reads:
            yield _line(f"  Why it reads the table: {proof.reads}.")
    if findings.changed:
        built = visible_lines(f"The repository's own build: {words.run_result(findings.built)}.")
        yield Text(built, "red" if findings.built.outcome is Outcome.FAILED else "dim")


def _asset(asset: Asset) -> Text:
    doubt = ", possible" if asset.grade is Grade.POSSIBLE else ""
    facts = _line(f"  {words.kind_of(asset)}{doubt} · {words.owner_names(asset.owners)}", "cyan")
    return Text.assemble(_line(asset.name), facts, "\n", _line(asset.reason, "dim"))


def _left_out(number: int) -> Iterator[RenderableType]:
    if number:
        yield _line(f"and {number:,} more; --all lists them", "dim")


def _line(text: str, style: str = "") -> Text:
    return Text(visible(text), style)
