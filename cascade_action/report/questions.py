"""The draft pull request that asks whether columns were renamed, or tables moved."""

from collections.abc import Sequence
from dataclasses import replace

from cascade_action.model.change import Kind, move_among
from cascade_action.model.incident import Incident
from cascade_action.model.patch import Findings
from cascade_action.model.pull_request import Wording
from cascade_action.report import markdown, opening, pull_request, tasks, words
from cascade_action.report.context import Context
from cascade_action.report.quoting import code, name
from cascade_action.report.scope import RepoScope
from cascade_action.report.view import OpenQuestion, doubts

_PROVISO = (
    "**The proof holds only if the answer is yes.** It assumes that the new {} holds the old one's values. "
    "If it does not, the patched models run and give wrong results."
)


def question_wording(repo: str, incidents: Sequence[Incident], findings: Findings, context: Context) -> Wording:
    """`findings` is the patch that the repository needs if every suggested rename and move is true."""
    questions = doubts(incidents)
    # A move is asked about first and alone.
    asked = _moves(questions) or [doubt for doubt in questions if doubt.change.kind is Kind.RENAME]
    unpatched = [doubt for doubt in questions if doubt not in asked]
    supposed = [_if_true(incident) for incident in incidents]
    channel = context.channel(incidents)
    repair = opening.of_suggestion(RepoScope(repo, supposed, findings), context)

    def body(rows: int) -> str:
        asking = markdown.blocks(asked, lambda doubt: tasks.question(doubt, channel), max(rows, 1))
        return markdown.paragraphs(
            # Below a long list, nobody would see what a merge means.
            *((_merging(asked), asking) if asked[1:] else (asking, _merging(asked))),
            markdown.section("The suggested repair", repair, _PROVISO.format("table" if _moves(asked) else "column")),
            pull_request.patch_section(supposed, findings, context, rows),
            markdown.section(
                "Needs a person",
                tasks.leftovers(findings.leftovers, rows),
                "Merging this does not answer the following, and no patch is drafted for it." if unpatched else "",
                markdown.blocks(unpatched, lambda doubt: tasks.question(doubt, channel), rows),
            ),
            pull_request.links_section(incidents, context, rows),
            pull_request.footer(incidents, context),
        )

    return pull_request.fitted_wording(_title(asked), body, draft=True)


def _if_true(incident: Incident) -> Incident:
    """With only the suggestions, as certain ones. Another pull request repairs its other changes."""
    move = move_among(incident.changes)
    if move and not move.certain:  # for which the certain changes to its columns have waited
        return replace(
            incident, changes=(replace(move, certain=True), *(one for one in incident.changes if one.certain))
        )
    suggested = (change for change in incident.changes if change.kind is Kind.RENAME and not change.certain)
    return replace(incident, changes=tuple(replace(change, certain=True) for change in suggested))


def _moves(asked: Sequence[OpenQuestion]) -> list[OpenQuestion]:
    return [doubt for doubt in asked if doubt.change.kind is Kind.MOVE_TABLE]


def _title_of_moves(moves: Sequence[OpenQuestion]) -> str:
    if moves[1:]:
        tables = sum(len(each.schema_move.incidents) if each.schema_move else 1 for each in moves)
        return f"Were {tables:,} tables moved?"
    (only,) = moves
    if only.schema_move:
        return only.schema_move.question()
    old, new = words.move_names(only.incident.dataset, only.change)
    return f"Was {old} {'renamed' if words.is_renamed(only.incident.dataset, only.change) else 'moved'} to {new}?"


def _title(asked: Sequence[OpenQuestion]) -> str:
    if moves := _moves(asked):
        return _title_of_moves(moves)
    tables = list(dict.fromkeys(doubt.incident.dataset for doubt in asked))
    if len(tables) != 1:
        return f"Were {len(asked):,} columns of {len(tables):,} tables renamed?"
    table, first = words.table_name(tables[0]), asked[0].change
    if len(asked) > 1:
        return f"Were {len(asked):,} columns of {table} renamed?"
    return f"Was {table}.{name(first.column)} renamed to {name(first.to or '')}?"


def _merging(asked: Sequence[OpenQuestion]) -> str:
    every = " to every question below" if asked[1:] else ""
    if several := [doubt.change.to or "" for doubt in asked if doubt.change.alternatives]:
        every += f", for {words.series(several, quote=code)}"
    return (
        f"**Merging this answers yes{every}.** A merge in any one repository answers for every repository. "
        "Closing it is no answer, and Cascade does not ask again. "
        f"If the new name is a different one, put that {'in the reply' if _moves(asked) else 'after the `=`'}."
    )
