"""A plan as files, for the terminal, and as JSON."""

import json
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from cascade_action.model.change import move_among
from cascade_action.model.incident import Incident, Progress
from cascade_action.model.plan import Migration, Plan, PlanFile, Script, Step, patch_file
from cascade_action.model.schema import Json
from cascade_action.model.urns import short_name
from cascade_action.report import assets, markdown, sections, summary, terminal, words
from cascade_action.report.data import incident_data
from cascade_action.report.quoting import block, code, prose, slug, visible
from cascade_action.report.view import incident_view

_ROWS = 200
_SHOWN = 25
_COMMENT_WIDTH = 100
_READ_BY_MODEL = "A language model read your words this way. Check that it is what you mean."
_FROM_THE_INCIDENT = ("dataset", "tasks", "changes", "impacted", "gaps", "risk", "repositories")


def folder_name(plan: Plan) -> str:
    return f"{slug(short_name(plan.preview.dataset), 60) or 'plan'}-{plan.preview.id[:8]}"


def plan_files(plan: Plan, catalog_url: str | None) -> dict[str, str]:
    """The text of each file, by its path within the plan's folder."""
    files = {PlanFile.OVERVIEW.value: _overview(plan, catalog_url)} | _scripts(plan)
    if plan.deprecations:
        files[PlanFile.DEPRECATION] = json.dumps(plan.deprecations, indent=2) + "\n"
    return files | {patch_file(each.repo): each.findings.diff for each in plan.preview.progress if each.findings.diff}


def plan_data(plan: Plan, folder: str, incident: Incident | None) -> Json:
    """The plan as JSON. `incident` is the one that its approval opened, if it was approved."""
    migration, previewed = plan.migration, incident_data(plan.preview)
    return {key: previewed[key] for key in _FROM_THE_INCIDENT} | {
        "read_by_language_model": plan.by_language_model,
        "dialect": migration.dialect,
        "migration": _script_data(migration.forward),
        "rollback": _script_data(migration.rollback) | {"losses": list(migration.losses)},
        "compatibility_view": migration.bridge and migration.bridge.name,
        "dependent_views": list(migration.views),
        "steps": [{"text": step.text, "owners": list(step.owners)} for step in plan.steps],
        "folder": folder,
        "approved": incident is not None,
        "incident": incident and incident_data(incident),
    }


def plan_story(plan: Plan) -> RenderableType:
    preview = plan.preview
    doubt = [_READ_BY_MODEL] if plan.by_language_model else []
    return Group(
        Text(visible(words.headline(preview)), "bold"),
        terminal.part("What will change", (*_lines(_clauses(plan)), *_lines(doubt, "yellow"))),
        terminal.part("What it reaches", _reached(plan)),
        terminal.part("The repair", terminal.repairs(preview)),
        terminal.part("Needs a person", _lines((task.text for task in incident_view(preview).tasks), "yellow")),
        terminal.part("Risk", terminal.risk(preview)),
        terminal.part("The migration", _shown(plan.migration.forward)),
        terminal.part("The rollback", (*_shown(plan.migration.rollback), *_lines(_losses(plan.migration), "red"))),
        terminal.part("Steps", [terminal.grid((f"{n}.", _owned(step)) for n, step in enumerate(plan.steps, 1))]),
    )


def _reached(plan: Plan) -> Iterator[RenderableType]:
    impact = plan.preview.impact
    if not plan.migration.views or (impact and (impact.assets or impact.gaps)):
        yield from terminal.impact(plan.preview, _SHOWN)
    yield from _lines((f"The view {name} has to be dropped and made again." for name in plan.migration.views), "yellow")


def _scripts(plan: Plan) -> dict[str, str]:
    migration = plan.migration
    change = f"{words.headline(plan.preview)}."
    scripts: dict[str, str] = {
        PlanFile.MIGRATION: _sql(migration.forward, change),
        PlanFile.ROLLBACK: _sql(migration.rollback, f"Takes back this change. {change}", *_losses(migration)),
    }
    if bridge := migration.bridge:
        names = "name" if move_among(plan.preview.changes) else "column names"
        scripts[PlanFile.VIEW] = _sql(bridge.view, f"The table under its old {names}. Run it after the change.")
        scripts[PlanFile.TEST] = _sql(bridge.test, "Passes with no rows: the view then holds just the table's rows.")
    return scripts


def _sql(script: Script, *opening: str) -> str:
    remarks = (*opening, *_by_hand(script), *script.cautions)
    lines = (line for remark in remarks for line in textwrap.wrap(visible(remark), _COMMENT_WIDTH))
    comments = "\n".join(f"-- {line}" for line in lines)
    return markdown.paragraphs(comments, _statements(script)) + "\n"


def _statements(script: Script) -> str:
    return "\n".join(f"{statement};" for statement in script.statements)


def _by_hand(script: Script) -> list[str]:
    return [f"BY HAND: {task}" for task in script.by_hand]


def _losses(migration: Migration) -> list[str]:
    return [f"CANNOT BRING DATA BACK: {loss}" for loss in migration.losses]


def _clauses(plan: Plan) -> list[str]:
    return [words.describe_change(change, ahead=True) for change in plan.preview.changes]


def _owned(step: Step) -> str:
    return f"{step.text} ({words.owner_names(step.owners, most=10)})"


def _shown(script: Script) -> Iterator[RenderableType]:
    yield from _lines(_statements(script).splitlines(), "cyan")
    yield from _lines(_by_hand(script), "yellow")
    yield from _lines(script.cautions, "dim")


def _lines(lines: Iterable[str], style: str = "") -> list[Text]:
    return [Text(visible(line), style) for line in lines]


def _script_data(script: Script) -> Json:
    return {"statements": list(script.statements), "by_hand": list(script.by_hand), "cautions": list(script.cautions)}


def _overview(plan: Plan, catalog_url: str | None) -> str:
    preview, migration = plan.preview, plan.migration
    view = incident_view(preview)
    table = assets.asset_table(view.affected, catalog_url, _ROWS)
    steps = (f"{number}. {prose(_owned(step))}" for number, step in enumerate(plan.steps, 1))
    text = markdown.paragraphs(
        f"# {words.headline(preview, code)}",
        markdown.bullets(_clauses(plan), prose, _ROWS) if len(preview.changes) > 1 else "",
        f"**Will break:** {summary.what_is_broken([preview], view.affected)}",
        f"**Risk:** {sections.risk_sentence(preview.risk)}" if preview.risk else "",
        markdown.section("Steps", "\n".join(steps)),
        markdown.section("The migration", *_described(migration.forward)),
        markdown.section("The rollback", *_described(migration.rollback, _losses(migration))),
        markdown.section("Affected assets", table, sections.gap_list([preview], _ROWS)),
        *map(_repair, view.repairs.needed),
        markdown.section("Search", *(prose(sections.searched(each)) for each in view.repairs.searched)),
    )
    return text + "\n"


def _described(script: Script, losses: Sequence[str] = ()) -> tuple[str, str]:
    remarks = markdown.bullets([*losses, *_by_hand(script), *script.cautions], prose, _ROWS)
    return block(_statements(script), "sql") if script.statements else "", remarks


def _repair(progress: Progress) -> str:
    findings = progress.findings
    return markdown.section(
        f"The repair in {code(progress.repo)}",
        prose(f"{words.STAGES[progress.stage].capitalize()}: {progress.reason}") if progress.reason else "",
        f"{code(patch_file(progress.repo))} is for commit {code(progress.base)}." if findings.diff else "",
        sections.proof_table(findings, _ROWS),
        sections.output_list(findings, _ROWS),
        sections.leftover_list(findings.leftovers, _ROWS),
    )
