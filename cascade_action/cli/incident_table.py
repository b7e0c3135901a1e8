"""The table of incidents that `status` shows, and that other commands end with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from cascade_action.cli.options import console
from cascade_action.model.incident import Incident, State
from cascade_action.model.urns import short_name

if TYPE_CHECKING:
    from cascade_action.config.settings import Config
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


def print_outcome(config: "Config") -> None:
    from cascade_action.app import incidents
    from cascade_action.config.settings import Mode

    print_incidents(incidents.status(config).incidents)
    if config.mode is Mode.DRY_RUN:
        planned = config.state_dir / "planned"
        result = f"What it would have written is in {planned}" if planned.is_dir() else "It has planned no write."
        click.echo(f"\nThis was a dry run. {result}")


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
