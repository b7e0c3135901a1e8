"""`cascade replay`."""

from pathlib import Path

import click

from cascade_action.cli.incident_table import print_outcome
from cascade_action.cli.options import config_option
from cascade_action.cli.progress import narrated
from cascade_action.errors import CascadeError


@click.command(epilog="\b\nExamples:\n  cascade replay events.jsonl\n  cascade replay failed_events.log -c prod.yaml")
@click.argument("events", type=click.Path(path_type=Path))
@config_option
def replay(events: Path, config_path: Path) -> None:
    """Run recorded events through the pipeline.

    They settle by their own timestamps, and the command ends when nothing is left to do.
    """
    from cascade_action.app import runs
    from cascade_action.config import pipeline_file

    pipeline = pipeline_file.load(config_path)
    if not events.is_file():
        raise CascadeError(f"{events} is not a file; `cascade record` makes a recording")
    with narrated("Replaying"):
        runs.replay(pipeline, events)
    print_outcome(pipeline.config)
