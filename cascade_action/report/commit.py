"""A repair's branch name and commit message."""

import re
import textwrap
from collections.abc import Sequence

from cascade_action.model.change import Change, Kind
from cascade_action.model.incident import Incident
from cascade_action.model.patch import Findings
from cascade_action.model.pull_request import BRANCH_PREFIX
from cascade_action.model.urns import short_name
from cascade_action.report import quoting, summary
from cascade_action.report.quoting import name, slug

_WIDTH = 72
_CONVENTIONAL = re.compile(r"[a-z]+(\(.+\))?!?:")  # such as `fix(dbt):`, after which linters want lower case


def branch_name(repo: str, incidents: Sequence[Incident], prefix: str = BRANCH_PREFIX) -> str:
    """`cascade/analytics-orders-3f9a…`. It names no column, since later events may change those."""
    first = incidents[0]
    table = short_name(first.dataset).rpartition(".")[2]
    return prefix + "-".join(filter(None, (slug(repo, 40), slug(table, 40), slug(first.id, 64))))


def subject(incidents: Sequence[Incident]) -> str:
    if len(incidents) > 1:
        return f"Follow schema changes in {len(incidents):,} tables"
    changes = summary.actionable(incidents)
    table = name(".".join(short_name(incidents[0].dataset).split(".")[-2:]))
    return _single(changes[0], table) if len(changes) == 1 else f"Follow schema changes in {table}"


def commit_message(incidents: Sequence[Incident], findings: Findings) -> str:
    story = (
        f"{summary.what_changed(incidents, name)} {summary.what_it_does(incidents, findings, name)}",
        summary.how_far_proved(findings),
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


def _single(change: Change, table: str) -> str:
    column = f"{table}.{name(change.column)}"
    match change.kind:
        case Kind.RENAME:
            return f"Follow the rename of {column} to {name(change.to or '')}"
        case Kind.DROP:
            return f"Stop reading the dropped column {column}"
        case Kind.RETYPE:
            return f"Follow the new type of {column}"
        case _:
            return f"Follow the removal of {table}"
