"""`cascade plan`."""

import shlex
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from cascade_action.cli import NEEDS_PERSON
from cascade_action.cli.change_flags import change_flags, changes_from, contradictions_as_usage_errors, move_flag
from cascade_action.cli.incident_table import print_incidents
from cascade_action.cli.options import config_option, console, json_option, print_json
from cascade_action.cli.progress import narrated
from cascade_action.model.incident import Incident, State

if TYPE_CHECKING:
    from cascade_action.config.pipeline_file import PipelineFile
    from cascade_action.model.plan import Plan

_EXAMPLES = """\b
Examples:
  cascade plan "rename email to contact_email in customers"
  cascade plan "drop fax and pager from customers" --out migrations/customers
  cascade plan "rename table raw.orders to purchases"
  cascade plan --table raw.orders --retype "total=numeric(12, 2)" --yes --json"""


@click.command(epilog=_EXAMPLES)
@click.argument("words", nargs=-1)
@config_option
@click.option("--table", default="", metavar="TABLE", help="The last parts of the table's name, or its URN.")
@change_flags
@move_flag
@click.option("--dialect", metavar="DIALECT", help="Of the migration. Default: from the table's platform.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Default: a folder in state_dir/plans.")
@click.option("--yes", "-y", is_flag=True, help="Approve without asking.")
@json_option
def plan(
    words: tuple[str, ...],
    config_path: Path,
    table: str,
    renames: tuple[str, ...],
    drops: tuple[str, ...],
    retypes: tuple[str, ...],
    move_to: str | None,
    dialect: str | None,
    out: Path | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Plan a migration before the change is made.

    Shows what it would break, and writes the DDL, its rollback, the downstream patches and the order of steps to a
    folder. Once you approve, it opens the pull requests as drafts. It never runs the DDL.
    """
    from cascade_action.app import plans
    from cascade_action.config import pipeline_file
    from cascade_action.plan.planning import Request

    said, flagged = " ".join(words).strip(), bool(renames or drops or retypes or move_to is not None)
    if bool(said) == flagged:
        raise click.UsageError(
            "give the change in words, or with --rename, --drop, --retype or --move-to, but not both"
        )
    request = Request(said, changes_from(renames, drops, retypes, move_to) if flagged else (), table, dialect)
    pipeline = pipeline_file.load(config_path)
    with narrated("Planning"), contradictions_as_usage_errors() if flagged else nullcontext():
        made, folder = plans.write_plan(pipeline, request, out)

    if as_json:
        incident = _approve_for_a_script(made, folder, pipeline, yes)
    else:
        incident = _approve_for_a_person(made, folder, pipeline, yes)
    if yes and incident is None:
        _ask_for_flags(made)
    if incident and incident.state is State.BLOCKED:
        raise click.ClickException(f"the plan is approved, but blocked: {incident.reason}\n`cascade sync` tries again")


def _approve_for_a_script(made: "Plan", folder: Path, pipeline: "PipelineFile", yes: bool) -> Incident | None:
    from cascade_action.report.plan import plan_data

    incident = _propose(made, pipeline) if yes and made.may_be_approved_unseen else None
    print_json(plan_data(made, str(folder), incident))
    return incident


def _approve_for_a_person(made: "Plan", folder: Path, pipeline: "PipelineFile", yes: bool) -> Incident | None:
    from cascade_action.config.settings import Mode
    from cascade_action.report.plan import plan_story

    console().print(plan_story(made))
    click.echo(f"\nThe plan is in {folder}\n")
    if pipeline.config.mode is Mode.DRY_RUN:
        click.echo("The mode is dry_run, so approving is a dry run too: nothing is pushed or written to the catalog.")
    approved = made.may_be_approved_unseen if yes else _confirmed()
    if not approved:
        click.echo("Not approved: nothing was pushed, and nothing was written to the catalog.")
        return None
    incident = _propose(made, pipeline)
    print_incidents([incident])
    click.echo(f"\n`cascade undo {incident.id}` withdraws the plan.")
    return incident


def _confirmed() -> bool:
    try:
        return click.confirm("Approve? This opens the patches as draft pull requests, and marks the catalog.")
    except click.Abort:  # as when there is no terminal to ask
        click.echo()
        return False


def _propose(made: "Plan", pipeline: "PipelineFile") -> Incident:
    from cascade_action.app import plans

    with narrated("Opening the pull requests"):
        return plans.approve_plan(pipeline, made)


def _ask_for_flags(made: "Plan") -> NoReturn:
    flags = ["--table", made.preview.dataset]
    for change in made.preview.changes:
        flags += [f"--{change.kind}", f"{change.column}={change.to}" if change.to else change.column]
    click.echo("--yes does not approve a language model's reading. If it is right, give it as flags:", err=True)
    click.echo(f"  {shlex.join(flags)}", err=True)
    raise SystemExit(NEEDS_PERSON)
