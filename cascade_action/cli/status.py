"""`cascade status`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cascade_action.cli.incident_table import print_incidents
from cascade_action.cli.options import config_option, console, json_option, print_json
from cascade_action.model.incident import Incident
from cascade_action.model.urns import short_name
from cascade_action.util import clock

if TYPE_CHECKING:
    from cascade_action.app.incidents import JournalStatus

_TWINS_SHOWN_FOR = 30 * clock.DAY
_SILENT_AFTER = 2 * clock.MINUTE
_EXAMPLES = """\b
Examples:
  cascade status
  cascade status --all
  cascade status --json | jq '.[] | select(.state == "held")'"""


@click.command(epilog=_EXAMPLES)
@config_option
@json_option
@click.option("--all", "everything", is_flag=True, help="List every closed incident too, as --json always does.")
def status(config_path: Path, as_json: bool, everything: bool) -> None:
    """List the open incidents and the latest closed ones, and show whether the daemon is alive."""
    from cascade_action.app import incidents
    from cascade_action.config import pipeline_file
    from cascade_action.report.data import incident_data

    found = incidents.status(pipeline_file.load(config_path).config)
    if as_json:
        print_json([incident_data(incident) for incident in found.incidents])
    else:
        print_incidents(found.incidents, everything)
        _print_twins(found.incidents)
        _print_health(found)


def _print_twins(incidents: Sequence[Incident]) -> None:
    from cascade_action.report.terminal import WORTH_A_LOOK, unwrapped
    from cascade_action.report.view import twins

    recent = (each for each in incidents if each.state.open or clock.now() - each.updated < _TWINS_SHOWN_FOR)
    found = [(short_name(incident.dataset), twin) for incident in recent for twin in twins(incident)]
    if lines := [line for table, twin in found for line in (f"{table}: {twin.text}", twin.command)]:
        console().print(unwrapped(WORTH_A_LOOK, lines), crop=False)


def _print_health(found: "JournalStatus") -> None:
    beat = found.heartbeat
    if beat is None:
        console().print("\nNo daemon has run with this journal.", style="dim")
    elif (age := clock.now() - beat) < _SILENT_AFTER:
        console().print(f"\nThe daemon's last heartbeat was {age // clock.SECOND} s ago.", style="dim")
    else:
        console().print(f"\nThe daemon's last heartbeat was {age // clock.MINUTE:,} minutes ago.", style="red")
    if rejects := found.rejects:
        newest = rejects[-1]
        console().print(
            f"Unreadable events kept: {len(rejects)}. Newest: {newest.origin}: {newest.reason}", style="yellow"
        )
