"""`cascade undo`."""

from pathlib import Path

import click

from cascade_action.cli.incident_table import print_incidents
from cascade_action.cli.options import config_option
from cascade_action.cli.progress import narrated


@click.command(epilog="\b\nExample:\n  cascade undo 3f9a")
@click.argument("incident_id", metavar="ID")
@config_option
def undo(incident_id: str, config_path: Path) -> None:
    """Take back Cascade's marks and untouched pull requests.

    The incident is cancelled, and its passport stays as the record. Merged commits, branches that
    someone else pushed to, and other people's tags are left as they are.
    """
    from cascade_action.app import incidents
    from cascade_action.config import pipeline_file

    with narrated("Taking it back"):
        undone = incidents.undo(pipeline_file.load(config_path), incident_id)
    print_incidents([undone])
