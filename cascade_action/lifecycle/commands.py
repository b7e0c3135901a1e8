"""Turns the commands of one comment into decisions, or refuses them all with the reason."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cascade_action.errors import CascadeError, Failures
from cascade_action.lifecycle.decisions import checked_decision
from cascade_action.lifecycle.schema_moves import answered_way
from cascade_action.model.comment import Comment
from cascade_action.model.move import TABLE
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.record import HumanDecision, IncidentRecord, Verb
from cascade_action.util.groups import grouped

_FORMS = {
    "rename": (Verb.ANSWER, "rename OLD=NEW"),
    "drop": (Verb.ANSWER, "drop COLUMN"),
    "move": (Verb.ANSWER, "move DB.SCHEMA.TABLE"),
    "removed": (Verb.ANSWER, "removed"),
    "derive": (Verb.ANSWER, "derive OLD=EXPRESSION"),
    "dismiss": (Verb.DISMISS, "dismiss"),
    "retry": (Verb.RETRY, "retry"),
    "rebase": (Verb.REBASE, "rebase"),
}
_BARE_EXPRESSION = re.compile(r"/cascade\s+derive\s+(?P<old>[\w.]+)\s*=(?P<sql>.+)", re.IGNORECASE)
_MOST_COMMANDS = 500  # as many as the issue offers for a hold of many tables
_SHOWN = 5  # of the incidents that a command may mean


class _Command(NamedTuple):
    verb: Verb
    answers: tuple[tuple[str, str | None], ...]
    incident: str  # the start of its id; empty if it was not given
    expressions: tuple[tuple[str, str], ...] = ()


def decisions_in(
    comment: Comment, lines: Sequence[str], records: Sequence[IncidentRecord], proposal: Proposal | None
) -> list[HumanDecision]:
    """`records` are the incidents of the comment's thread, and `proposal` is its branch, unless that is finished."""
    if len(lines) > _MOST_COMMANDS:
        raise CascadeError(f"a comment may hold {_MOST_COMMANDS} commands, and this one has {len(lines)}")
    commands = [_parsed(line, records) for line in lines]
    branch = _branch_to_rebase(proposal) if any(command.verb is Verb.REBASE for command in commands) else ""
    meant = grouped(
        ((record.id, command.verb), command)
        for command in commands
        for record in _meant(command, records, comment.thread.is_issue)
    )
    by_id = {record.id: record for record in records}
    checked = (
        checked_decision(
            by_id[incident],
            verb,
            [one for each in own for one in each.answers],
            [one for each in own for one in each.expressions],
        )
        for (incident, verb), own in meant.items()
    )
    return [
        replace(each, author=comment.author, url=comment.url, branch=branch if each.verb is Verb.REBASE else "")
        for each in checked
    ]


def _parsed(line: str, records: Sequence[IncidentRecord]) -> _Command:
    if typed := _BARE_EXPRESSION.fullmatch(line):  # as in SQL, with quotes that a shell would take out
        sql, _, last = typed["sql"].rpartition(" ")
        has_id = any(record.id == last for record in records)
        return _Command(Verb.ANSWER, (), last if has_id else "", ((typed["old"], sql if has_id else typed["sql"]),))
    try:
        name, *words = shlex.split(line)[1:] or [""]
    except ValueError:
        raise CascadeError(f"{line} has a quote that is not closed") from None
    if name.lower() not in _FORMS:
        raise CascadeError(f"{line} is no command; there are {', '.join(form for _, form in _FORMS.values())}")
    verb, form = _FORMS[name.lower()]
    if name.lower() in ("move", "removed"):
        return _about_table(line, form, words)
    old, equals, new = words.pop(0).partition("=") if verb is Verb.ANSWER and words else ("", "", "")
    answers = {"rename": ((old, new),), "drop": ((old + equals + new, None),)}.get(name.lower(), ())
    expressions = ((old, new),) if name.lower() == "derive" else ()
    if (
        len(words) > (verb is not Verb.REBASE)
        or any("" in answer for answer in (*answers, *expressions))
        or "" in words
    ):
        with_id = "" if verb is Verb.REBASE else ", and after it at most an incident's id"
        raise CascadeError(f"{line} is not of the form /cascade {form}{with_id}")
    return _Command(verb, answers, "".join(words).lower(), expressions)


def _about_table(line: str, form: str, words: Sequence[str]) -> _Command:
    named = len(form.split()) - 1
    if len(words) not in (named, named + 1) or "" in words:
        raise CascadeError(f"{line} is not of the form /cascade {form}, and after it at most an incident's id")
    return _Command(Verb.ANSWER, ((TABLE, words[0] if named else None),), "".join(words[named:]).lower())


def _meant(command: _Command, records: Sequence[IncidentRecord], is_issue: bool) -> Sequence[IncidentRecord]:
    """The incidents that a command is about. Only trying again is harmless enough to mean several."""
    if is_issue and not command.incident:  # whose list may have changed since its reader saw it
        raise CascadeError("on this issue, end the command with the incident's id")
    if not (named := [record for record in records if record.id.startswith(command.incident)]):
        raise CascadeError(f"this thread is about no incident with the id {command.incident or 'that it had'}")
    fitting, ways, refusals = [], {}, Failures()
    for record in named:
        with refusals.boundary(record.id):
            decision = checked_decision(record, command.verb, command.answers, command.expressions)
            if way := answered_way(decision, record):
                ways[record.id] = way
            fitting.append(record)
    if not fitting:
        raise refusals[named[0].id]
    is_yes = any(new for _, new in command.answers)
    if len(set(ways.values())) == 1 and (is_yes or len(ways) == len(fitting)):  # one table answers for its schema
        return [record for record in fitting if record.id in ways][:1]
    if len(fitting) > 1 and (command.incident or command.verb not in (Verb.RETRY, Verb.REBASE)):
        ids = ", ".join(record.id for record in fitting[:_SHOWN])
        raise CascadeError(f"that fits several incidents, so end the command with the id of one, such as {ids}")
    return fitting


def _branch_to_rebase(proposal: Proposal | None) -> str:
    if proposal is None or not proposal.is_live:
        raise CascadeError("only an open pull request can be rebased")
    if proposal.state is ProposalState.EDITED:
        raise CascadeError("someone else has pushed to this branch, and a rebase would overwrite that work")
    return proposal.branch
