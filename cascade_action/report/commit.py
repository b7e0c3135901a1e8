"""A repair's branch name and commit message."""

import re
import textwrap
from collections.abc import Sequence

from cascade_action.model.change import Change, Kind, Overlap
from cascade_action.model.incident import Incident
from cascade_action.model.patch import Findings
from cascade_action.model.pull_request import BRANCH_PREFIX
from cascade_action.model.urns import short_name
from cascade_action.report import quoting, summary, words
from cascade_action.report.quoting import name, slug
from cascade_action.report.schema_moves import schema_moves

_WIDTH = 72
_CONVENTIONAL = re.compile(r"[a-z]+(\(.+\))?!?:")  # such as `fix(dbt):`, after which linters want lower case


def branch_name(repo: str, incidents: Sequence[Incident], prefix: str = BRANCH_PREFIX) -> str:
    """`cascade/analytics-orders-3f9a…`. It names no column, since later events may change those."""
    first = incidents[0]
    table = short_name(first.dataset).rpartition(".")[2]
    return prefix + "-".join(filter(None, (slug(repo, 40), slug(table, 40), slug(first.id, 64))))


def subject(incidents: Sequence[Incident]) -> str:
    moves, rest = schema_moves(incidents)
    if len(moves) == 1 and not summary.actionable(rest):
        old, new = map(name, words.differing_parts(moves[0].old, moves[0].new))
        return f"Follow the move of {len(moves[0].incidents):,} tables from {old} to {new}"
    if len(incidents) > 1:
        return f"Follow schema changes in {len(incidents):,} tables"
    changes = summary.actionable(incidents)
    dataset = incidents[0].dataset
    return (
        _single(changes[0], dataset) if len(changes) == 1 else f"Follow schema changes in {words.table_name(dataset)}"
    )


def commit_message(incidents: Sequence[Incident], findings: Findings) -> str:
    story = (
        f"{summary.what_changed(incidents, name)} {summary.what_it_does(incidents, findings, name)}",
        summary.how_far_proved(findings, two="all 2"),  # as released, so that the same repair is the same commit
    )
    wrapped = [textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False) for text in story]
    trailers = "\n".join(f"Cascade-Incident: {name(incident.id)}" for incident in incidents)
    return quoting.inert("\n\n".join([quoting.clip(subject(incidents), _WIDTH), *wrapped, trailers])) + "\n"


def prefixed(prefix: str, title: str) -> str:
    """`fix: follow the rename…`, or `[DATA-1] Follow the rename…`."""
    if _CONVENTIONAL.fullmatch(prefix) and title.partition(" ")[0].istitle():
        title = title[0].lower() + title[1:]
    return f"{prefix} {title}" if prefix else title


def prefixed_message(prefix: str, message: str) -> str:
    first, newline, rest = message.partition("\n")
    return quoting.clip(prefixed(prefix, first), _WIDTH) + newline + rest if prefix else message


def _single(change: Change, dataset: str) -> str:
    table = words.table_name(dataset)
    column = f"{table}.{name(change.column)}"
    match change.kind:
        case Kind.MOVE_TABLE:
            old, new = words.move_names(dataset, change)
            noun = "rename" if words.is_renamed(dataset, change) else "move"
            return f"Follow the {noun} of {old} to {new}"
        case Kind.RENAME if change.overlap is Overlap.BEGINS:
            return f"Read {name(change.to or '')} beside {column}, now unfilled"
        case Kind.RENAME if change.overlap is Overlap.ENDS:
            return f"Finish the rename of {column} to {name(change.to or '')}"
        case Kind.DROP if change.expression:
            return f"Rebuild the dropped column {column}"
        case Kind.RENAME:
            return f"Follow the rename of {column} to {name(change.to or '')}"
        case Kind.DROP:
            return f"Stop reading the dropped column {column}"
        case Kind.RETYPE:
            return f"Follow the new type of {column}"
        case _:
            return f"Follow the removal of {table}"
