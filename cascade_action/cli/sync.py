"""`cascade sync`."""

from pathlib import Path

import click

from cascade_action.cli.incident_table import print_outcome
from cascade_action.cli.options import config_option
from cascade_action.cli.progress import narrated


@click.command(epilog="\b\nExample:\n  cascade sync -c cascade.yaml")
@config_option
def sync(config_path: Path) -> None:
    """Reconcile once, without events.

    Notices merges, closed pull requests, answers, wiped tags, and schema changes whose events were lost.
    """
    from cascade_action.app import runs
    from cascade_action.config import pipeline_file

    pipeline = pipeline_file.load(config_path)
    with narrated("Reconciling"):
        runs.sync(pipeline)
    print_outcome(pipeline.config)
