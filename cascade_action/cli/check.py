"""`cascade check`: judges a change before it merges."""

from pathlib import Path
from typing import Any

import click

from cascade_action.cli import NEEDS_PERSON
from cascade_action.cli.options import config_option, console, json_option, print_json
from cascade_action.cli.progress import steps_shown
from cascade_action.model.check import LONGEST_REASON, Evidence

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}


def _reason(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text is not None and not 0 < len(text.strip()) <= LONGEST_REASON:
        raise click.BadParameter(f"give a reason of at most {LONGEST_REASON} characters")
    return text and " ".join(text.split())


@click.command()
@config_option
@click.option(
    "--repo",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="A checkout of a configured repository. Default: the current folder.",
)
@click.option("--name", help="The repository's name in the pipeline, if its remotes do not tell.")
@click.option("--base", metavar="REV", help="Default: the repository's configured branch; with --diff, HEAD.")
@click.option("--head", metavar="REV", help="Default: HEAD.")
@click.option("--diff", type=_FILE, help="Judge this output of `git diff`, applied to the base.")
@click.option("--manifests", type=_FILE, nargs=2, metavar="BASE HEAD", help="Judge two compiled dbt manifests.")
@click.option("--pr", type=click.IntRange(1), metavar="N", help="Judge a pull request; in apply mode, report on it.")
@click.option("--queued", nargs=2, metavar="BASE HEAD", help="Judge the commits that a merge queue made for --pr.")
@click.option("--accept", metavar="REASON", callback=_reason, help="Pass intended values, or a planned full refresh.")
@click.option("--accept-gaps", metavar="REASON", callback=_reason, help="Pass what could not be checked.")
@click.option("--stack", is_flag=True, help="Open the repair as a pull request on top of --pr.")
@click.option("--require-repair", is_flag=True, help="Fail a high risk that no open repair brings down.")
@click.option("--passport", is_flag=True, help="Also record the check in the catalog.")
@click.option(
    "--evidence", "evidence_file", type=click.Path(dir_okay=False, path_type=Path), help="Also save the JSON here."
)
@json_option
def check(config_path: Path, as_json: bool, **options: Any) -> None:
    """Judge a change before it merges: pass, fail or inconclusive.

    Finds the columns that it changes and who reads them, and runs the models that it reaches in DuckDB,
    before and after. Exits with 3 unless the verdict is pass.

    \b
    Examples:
      cascade check --base main --head HEAD
      cascade check --diff change.patch --json
      cascade check --manifests prod/manifest.json target/manifest.json
      cascade check --pr 42 --stack
      cascade check --accept "Void orders no longer count"
    """
    _refuse_clashes(**options)

    from cascade_action.app.check import Check, CheckRequest
    from cascade_action.check.evidence import to_json
    from cascade_action.config import pipeline_file

    pipeline = pipeline_file.load(config_path)
    run = Check(pipeline, CheckRequest(**options))
    with steps_shown() as say:
        evidence, saved = run.judge(say)
    if as_json:
        print_json(to_json(evidence))
    else:
        _show(run.as_shown(evidence), saved)
    if urn := run.publish(evidence):
        click.echo(f"Passport: {urn}", err=True)
    if (options["pr"] or options["passport"]) and pipeline.config.mode != "apply":
        click.echo("This is a dry run: nothing was posted, pushed or written to the catalog.", err=True)
    if evidence.verdict != "pass":
        raise SystemExit(NEEDS_PERSON)


def _refuse_clashes(base: object, head: object, diff: object, manifests: object, pr: object, **others: object) -> None:
    if sum(map(bool, (head, diff, manifests))) > 1:
        raise click.UsageError("give only one of --head, --diff and --manifests")
    if manifests and base:
        raise click.UsageError("--manifests takes the base as its first file; leave out --base")
    if pr and (diff or manifests):
        raise click.UsageError("--pr judges the pull request's own commits; leave out --diff and --manifests")
    if others["queued"] and (not pr or base or head or others["stack"]):
        raise click.UsageError("--queued needs --pr, and goes with none of --base, --head and --stack")
    if others["stack"] and not pr:
        raise click.UsageError("--stack needs --pr, the pull request to stack the repair on")


def _show(evidence: Evidence, saved: Path) -> None:
    from rich.table import Table
    from rich.text import Text

    from cascade_action.report import check as wording
    from cascade_action.report import measurements
    from cascade_action.report.quoting import name, visible

    out = console()
    verdict = evidence.verdict.upper(), f"bold {_COLOURS[evidence.verdict]}"
    out.print(Text.assemble(verdict, f"  {wording.summary(evidence)}"), soft_wrap=True)
    for title, lines in wording.outline(evidence).items():
        if lines:
            out.print(Text(f"\n{title}", "bold"))
            out.print("\n".join(f"  {visible(line)}" for line in lines), soft_wrap=True)
    if moved := measurements.moved(evidence):
        table = Table(*measurements.MEASUREMENT_HEADINGS, box=None, padding=(0, 0, 0, 2))
        for column in table.columns:
            column.overflow = "fold"
        for run, each in moved:
            cells = measurements.run_name(run), name(each.column), *measurements.figures(each)
            table.add_row(*cells, style="red" if each.breached else None)
        out.print(Text("\nBefore and after", "bold"), table)
    out.print(f"\nEvidence: {saved}", soft_wrap=True)
