"""`cascade status`, and the table that other commands end with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cascade_action.cli.options import config_option, console, json_option, print_json
from cascade_action.model.incident import Incident, State
from cascade_action.model.urns import short_name
from cascade_action.util import clock

if TYPE_CHECKING:
    from cascade_action.app.incidents import JournalStatus
    from cascade_action.report.schema_moves import SchemaMove

_COLOURS = {
    State.NEEDS_PERSON: "bold red",
    State.HELD: "bold yellow",
    State.BLOCKED: "red",
    State.DECLINED: "yellow",
    State.PROPOSED: "cyan",
    State.PLANNED: "cyan",
    State.SETTLING: "",
    State.RESOLVED: "green",
    State.CANCELLED: "dim",
    State.HARMLESS: "dim",
}  # in the order of the table: what needs a person comes first
_CLOSED_SHOWN = 3  # so that what has just ended can be seen to have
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


def print_incidents(incidents: Sequence[Incident], everything: bool = False) -> None:
    """The open incidents, then the latest closed ones. Without `everything`, the others are only counted."""
    from rich.table import Column, Table
    from rich.text import Text

    from cascade_action.report.schema_moves import one_for_each_move
    from cascade_action.report.words import count, describe_changes

    if not incidents:
        console().print("No incidents.")
        return
    columns = [Column(name, no_wrap=True, min_width=12) for name in ("incident", "state")]
    table = Table(*columns, Column("dataset and change", overflow="fold"), box=None, pad_edge=False)
    still_open = sorted((each for each in incidents if each.state.open), key=_urgency)
    closed = sorted((each for each in incidents if not each.state.open), key=lambda each: -each.updated)
    if everything:
        rows: list[tuple[Incident, SchemaMove | None]] = [(each, None) for each in (*still_open, *closed)]
    else:
        rows = [*one_for_each_move(still_open), *one_for_each_move(closed)[:_CLOSED_SHOWN]]
    shown = {each.id for incident, move in rows for each in (move.incidents if move else [incident])}
    for incident, move in rows:
        story = Text(move.clause() if move else short_name(incident.dataset), "bold")
        if move:
            story.append(f"\n{move.tables()}", "not bold")
        elif incident.changes:
            story.append(f"\n{describe_changes(incident.changes, most=3, ahead=incident.is_planned)}", "not bold")
        # The reason of each table in a move would only ask its question again.
        told = (
            [replace(each, reason=each.reason if move.certain else "") for each in move.incidents]
            if move
            else [incident]
        )
        details = dict.fromkeys(line for each in told for line in _details(each))
        story.append("".join(f"\n{line}" for line in details), "not bold dim")
        table.add_row(incident.id, Text(incident.state, _COLOURS[incident.state]), story)
    console().print(table)
    if folded := Counter(incident.state for incident in closed if incident.id not in shown):
        states = ", ".join(f"{number:,} {state}" for state, number in folded.most_common())
        more = count(folded.total(), "more closed incident")
        console().print(f"\n{more} ({states}); `cascade status --all` lists them.", style="dim")


def _urgency(incident: Incident) -> tuple[int, int]:
    return list(_COLOURS).index(incident.state), -incident.updated


def _details(incident: Incident) -> list[str]:
    from cascade_action.report.words import pull_address

    lines = [incident.reason] if incident.reason else []
    pulls = [(each.repo, each.pull_request) for each in incident.progress if each.pull_request]
    lines += [f"{repo}: {pull_address(pull)} ({pull.state})" for repo, pull in pulls]
    lines += [f"{each.repo}: {pull_address(each.question)} (question)" for each in incident.progress if each.question]
    if incident.writeback and incident.writeback.problems:
        lines.append(f"the passport is {incident.writeback.phase}: {'; '.join(incident.writeback.problems)}")
    return lines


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
