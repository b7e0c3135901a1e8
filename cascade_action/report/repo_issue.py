"""A repository's one issue, which lists what needs a person and has no pull request there to say so.

It is edited whenever its text would differ, so it shows no time and no commit, and its order is fixed.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from cascade_action.model.change import Kind
from cascade_action.model.incident import Incident, Progress, Stage, State
from cascade_action.model.passport import passport_urn
from cascade_action.model.patch import Leftover
from cascade_action.model.pull_request import Wording
from cascade_action.model.urns import short_name
from cascade_action.report import assets, markdown, options, tasks, words
from cascade_action.report.options import Channel, Option
from cascade_action.report.pull_request import fitted_wording
from cascade_action.report.quoting import code, link, prose
from cascade_action.report.schema_moves import SchemaMove, one_for_each_move
from cascade_action.report.view import OpenQuestion, doubts, incident_view

TITLE = "Schema changes that need a person"
_CHANNEL = Channel.COMMENT_WITH_ID
_COMMIT = re.compile(r"\b[0-9a-f]{40,64}\b")
_UNFOLDED = 5  # incidents in one entry
_LINES_PER_ROW = 10  # a line of a reply is that much shorter than an entry

_Entry = Callable[[int], str]  # its text, with so many rows to a list


def issue_wording(repo: str, incidents: Sequence[Incident], catalog_url: str | None) -> Wording:
    entries = _entries(repo, incidents, catalog_url)

    def body(rows: int) -> str:
        return markdown.paragraphs(
            "These changes upstream need a person, and no pull request in this repository covers them. "
            "To answer, copy a reply into a comment here.",
            markdown.blocks(entries, lambda entry: entry(rows), rows),
            "---\n<sub>Cascade rewrites this issue as things change, and closes it when nothing is left. "
            "`cascade status` lists every incident.</sub>",
        )

    return fitted_wording(TITLE, body, draft=False)


def issue_closed() -> str:
    return "Nothing here needs a person any more. Cascade opens an issue again when something does.\n"


def _entries(repo: str, incidents: Sequence[Incident], catalog_url: str | None) -> list[_Entry]:
    """Holds, then repairs that cannot go on, then the rest. Incidents that wait for the same reason share an entry."""
    held, stopped, others = defaultdict(list), defaultdict(list), list[Incident]()
    for incident in sorted(incidents, key=lambda each: (short_name(each.dataset), each.id)):
        if incident.state is State.HELD:
            held[incident.reason].append(incident)
            continue
        here = _here(incident, repo)
        if reason := here.reason:
            stopped[_COMMIT.sub("a commit", reason)].append(incident)
        if not reason or _leftovers(here) or _questions(incident, here):
            others.append(incident)
    return [
        *(partial(_hold, reason, group, catalog_url) for reason, group in held.items()),
        *(partial(_stop, reason, group, catalog_url) for reason, group in stopped.items()),
        *_other_entries(repo, others, catalog_url),
    ]


def _other_entries(repo: str, incidents: Sequence[Incident], catalog_url: str | None) -> list[_Entry]:
    """One for each incident, but a single one for tables that all wait for the answer about their schema."""
    asking = [each for each in incidents if _questions(each, _here(each, repo)) and not _leftovers(_here(each, repo))]
    moves = [move for _, move in one_for_each_move(asking) if move]
    asked = {incident.id for move in moves for incident in move.incidents}
    return [
        *(partial(_schema_question, move) for move in moves),
        *(partial(_left, each, _here(each, repo), catalog_url) for each in incidents if each.id not in asked),
    ]


def _here(incident: Incident, repo: str) -> Progress:
    """The incident's progress in this repository."""
    return next((each for each in incident.progress if each.repo == repo), Progress(repo, Stage.CLEAN))


def _schema_question(move: SchemaMove, rows: int) -> str:
    asked = markdown.blocks(doubts(move.incidents), lambda doubt: tasks.question(doubt, _CHANNEL), max(rows, 1))
    return markdown.section(move.clause(code), asked)


def _hold(reason: str, group: Sequence[Incident], catalog_url: str | None, rows: int) -> str:
    return markdown.section(
        f"On hold: {_tables(group)}",
        f"Why: {prose(words.sentence(reason))} This may be a fault of the ingestion, so Cascade proposes nothing yet. "
        "Look at the warehouse to see whether the change is real.",
        _for_group(group, options.for_hold, catalog_url, rows),
    )


def _stop(reason: str, group: Sequence[Incident], catalog_url: str | None, rows: int) -> str:
    return markdown.section(
        f"No pull request for {_tables(group)}",
        f"Why: {prose(words.sentence(reason))} Remove the cause, or fix this repository by hand.",
        _for_group(group, lambda incident: [options.try_again(incident)], catalog_url, rows),
    )


def _for_group(
    group: Sequence[Incident], options_of: Callable[[str], Sequence[Option]], catalog_url: str | None, rows: int
) -> str:
    """The changes, and each reply with a line for every incident."""
    shown = group[: rows * _LINES_PER_ROW]
    each_reply = zip(*(options_of(incident.id) for incident in shown), strict=True)
    replies = [options.for_all(same, _CHANNEL) for same in each_reply]
    if len(group) <= _UNFOLDED:
        return markdown.paragraphs(markdown.bullets(group, partial(_change, catalog_url=catalog_url), rows), *replies)
    listed = markdown.bullets(group, lambda each: f"{code(short_name(each.dataset))}: {code(each.id)}", len(shown))
    rest = "The others appear here once these are answered." if len(shown) < len(group) else ""
    return markdown.paragraphs(
        markdown.folded("The tables and their incidents", listed),
        markdown.folded(f"Replies for {len(shown):,} tables", markdown.paragraphs(*replies, rest)),
    )


def _left(incident: Incident, here: Progress, catalog_url: str | None, rows: int) -> str:
    leftovers, questions = _leftovers(here), _questions(incident, here)
    elsewhere = [] if leftovers or questions else incident_view(incident).tasks
    return markdown.section(
        words.headline(incident, code),
        f"Incident {_passport(incident, catalog_url)}.",
        markdown.blocks(questions, lambda doubt: tasks.question(doubt, _CHANNEL), rows),
        tasks.leftovers(leftovers, rows),
        "Cascade sees the fix once it is on the default branch." if leftovers else "",
        markdown.bullets(elsewhere, lambda task: prose(_COMMIT.sub("a commit", task.text)), rows),
        options.to_copy([options.false_alarm(incident)], _CHANNEL) if leftovers or not questions else "",
    )


def _leftovers(here: Progress) -> Sequence[Leftover]:
    return () if here.stage is Stage.REPAIRED else here.findings.leftovers


def _questions(incident: Incident, here: Progress) -> list[OpenQuestion]:
    """The open questions that no draft in this repository asks."""
    return [doubt for doubt in doubts([incident]) if doubt.change.kind is Kind.DROP or not here.question]


def _tables(group: Sequence[Incident]) -> str:
    return code(short_name(group[0].dataset)) if len(group) == 1 else words.count(len(group), "table")


def _passport(incident: Incident, catalog_url: str | None) -> str:
    return link(code(incident.id), assets.catalog_page(passport_urn(incident.id), catalog_url))


def _change(incident: Incident, catalog_url: str | None) -> str:
    dataset = link(code(short_name(incident.dataset)), assets.catalog_page(incident.dataset, catalog_url))
    changes = words.describe_changes(incident.changes, code, 3, incident.is_planned)
    passport = _passport(incident, catalog_url)
    return f"In {dataset}, {changes if incident.changes else 'the schema changed'} (incident {passport})."
