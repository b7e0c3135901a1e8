"""`cascade doctor`."""

from collections import Counter
from pathlib import Path

import click

from cascade_action.cli.options import config_option, console, json_option, print_json
from cascade_action.onboarding.diagnosis import Diagnosis, Health

_COLOURS = {Health.OK: "green", Health.UNKNOWN: "dim", Health.WARNING: "yellow", Health.FAILED: "bold red"}


@click.command(
    epilog="\b\nExamples:\n  cascade doctor\n  cascade doctor --json | jq '.[] | select(.outcome != \"ok\")'"
)
@config_option
@click.option("--timeout", type=click.FloatRange(0.1, 3600), default=10, show_default=True, help="Seconds for Kafka.")
@json_option
def doctor(config_path: Path, timeout: float, as_json: bool) -> None:
    """Examine the set-up, and say how to fix it.

    It tries the pipeline file, Kafka, the journal, the catalog and each repository, and writes
    nothing to Kafka, the catalog or a repository. It exits with 1 if anything failed.
    """
    from cascade_action.onboarding.examination import examine

    findings = []
    for step, finding in examine(config_path, timeout):
        findings.append((step, finding))
        if not as_json:
            _print_finding(step, finding)  # at once, as the next step may take a while
    tally = Counter(finding.outcome for _, finding in findings)
    if as_json:
        print_json([{"check": step, "outcome": each.outcome, "message": each.message} for step, each in findings])
    else:
        console().print("\n" + ", ".join(f"{tally[outcome]} {outcome}" for outcome in Health if tally[outcome]))
    if tally[Health.FAILED]:
        raise SystemExit(1)


def _print_finding(step: str, finding: Diagnosis) -> None:
    from rich.table import Column, Table
    from rich.text import Text

    row = Table.grid(Column(width=8), Column(width=16, overflow="fold"), Column(overflow="fold"))
    row.add_row(Text(finding.outcome, _COLOURS[finding.outcome]), Text(step, "bold"), finding.message)
    console().print(row)
