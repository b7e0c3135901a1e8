"""`cascade fix`: the repair engine on a folder, with no pipeline, forge or server."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from cascade_action.cli import NEEDS_PERSON
from cascade_action.cli.change_flags import (
    change_flags,
    changes_from,
    contradictions_as_usage_errors,
    derive_flag,
    move_flag,
)
from cascade_action.cli.options import json_option, print_diff, print_json
from cascade_action.config.dialect_names import DIALECTS, OTHER_NAMES
from cascade_action.model.change import Kind, Strategy
from cascade_action.model.patch import Coverage, Outcome, Patch


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--table", required=True, metavar="DB.SCHEMA.TABLE", help="The table that changed.")
@change_flags
@move_flag
@derive_flag
@click.option(
    "--dialect",
    type=click.Choice((*DIALECTS, *OTHER_NAMES), case_sensitive=False),
    metavar="DIALECT",
    help=f"One of {', '.join(DIALECTS)}. Default: the table's platform in the catalog, or else duckdb.",
)
@click.option(
    "--strategy",
    type=click.Choice([each.value for each in Strategy], case_sensitive=False),
    default="bridge",
    show_default=True,
    help="Whether models keep their column names or take the new ones.",
)
@click.option(
    "--catalog",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A DataHub metadata file with the tables' columns, from before or after the change.",
)
@click.option("--database", help="The database of tables that are named without one.")
@click.option("--schema", help="The schema of tables that are named without one.")
@click.option("--write", is_flag=True, help="Change the files, instead of printing a diff.")
@json_option
def fix(folder: Path, table: str, write: bool, as_json: bool, **flags: Any) -> None:
    """Repair a dbt project or a folder of SQL after a table's change.

    Exits with 3 if something is left for a person.

    \b
    Examples:
      cascade fix . --table wh.raw.orders --rename user_id=customer_id
      cascade fix . --table wh.raw.orders --move-to wh.landing.orders
      cascade fix dbt --table wh.raw.orders --drop coupon --catalog catalog.json --write
      cascade fix . --table wh.raw.orders --derive "amount=cents / 100"
    """
    from cascade_action.app.fix import FixRequest, fix_folder
    from cascade_action.app.folder import write_edits
    from cascade_action.plan.changes import type_hint
    from cascade_action.repair import unified_diff

    if not all(part.strip() for part in table.split(".")):
        raise click.BadParameter("give a name such as wh.raw.orders", param_hint="--table")
    asked = changes_from(*map(flags.pop, ("renames", "drops", "retypes", "move_to", "derives")))
    for change in asked:
        # Only a warning, since the warehouse has the type by now, and it may be one of its own.
        if change.kind is Kind.RETYPE and (hint := type_hint(change.to or "")):
            click.echo(f"Cascade does not know the type given for {change.column}; {hint}", err=True)
    with contradictions_as_usage_errors():
        patch, coverage = fix_folder(FixRequest(folder, table, asked, **flags))
    if write:
        write_edits(folder, patch.edits)
    if as_json:
        print_json(
            _as_json(patch) | {"diff": unified_diff(patch.edits), "written": write, "searched": asdict(coverage)}
        )
    else:
        print_diff("" if write else unified_diff(patch.edits))
        click.echo("\n".join(_summary(patch, coverage, table, write)), err=True)
        if patch.proofs and (derived := [change.column for change in asked if change.expression]):
            click.echo(f"The proof takes your expression for {', '.join(derived)} on trust.", err=True)
    if patch.leftovers:
        raise click.exceptions.Exit(NEEDS_PERSON)


def _as_json(patch: Patch) -> dict[str, object]:
    return {
        "changed": [edit.path for edit in patch.edits],
        "manual": [{"path": each.path, "line": each.line, "reason": each.reason} for each in patch.leftovers],
        "proofs": [
            {
                "path": proof.path,
                "bound": not proof.checked,
                "checked": proof.checked,
                "branches": proof.branches,
                "executed": asdict(proof.executed),
                "reads": proof.reads,
            }
            for proof in patch.proofs
        ],
        "readers": [reading.path for reading in patch.readers],
        "outputs": [
            {
                "table": output.table,
                "changes": [{"kind": c.kind, "column": c.column, "to": c.to} for c in output.changes],
            }
            for output in patch.outputs
        ],
    }


def _summary(patch: Patch, coverage: Coverage, table: str, is_written: bool) -> Iterator[str]:
    from cascade_action.report.words import count

    for proof in patch.proofs:
        run = "executed" if proof.executed.outcome is Outcome.PASSED else "not executed"
        branches = "" if proof.branches == 1 else f" in {proof.branches} branches"
        shown = f"syntax checked: {proof.checked}" if proof.checked else f"bound{branches}"
        yield f"{proof.path}: {shown}; {run}" + (f": {proof.executed.detail}" if proof.executed.detail else "")
    yield from dict.fromkeys(proof.after_merge for proof in patch.proofs if proof.after_merge)
    for leftover in patch.leftovers:
        yield f"{leftover.path}:{leftover.line}: needs a person: {leftover.reason}"
    if migrations := dict(coverage.passed_over).get("migration"):
        yield f"Passed over {count(migrations, 'file')} of applied migrations, which are never edited."
    files = count(len(patch.edits), "file")
    if patch.edits:
        yield f"Changed {files}." if is_written else f"Would change {files}. Add --write to do so."
    elif not patch.leftovers:
        yield "Nothing needs to change." if patch.readers else f"No model here reads {table}."
