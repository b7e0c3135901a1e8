"""The draft pull request that asks whether columns were renamed."""

from collections.abc import Sequence
from dataclasses import replace

from cascade_action.model.change import Kind
from cascade_action.model.incident import Incident
from cascade_action.model.patch import Findings
from cascade_action.model.pull_request import Wording
from cascade_action.report import markdown, pull_request, tasks, words
from cascade_action.report.pull_request import Context
from cascade_action.report.quoting import name
from cascade_action.report.view import Doubt, doubts


def question_wording(repo: str, incidents: Sequence[Incident], findings: Findings, context: Context) -> Wording:
    """`findings` is the patch that the repository needs if every suggested rename is true."""
    asked = [doubt for doubt in doubts(incidents) if doubt.change.kind is Kind.RENAME]
    unpatched = [doubt for doubt in doubts(incidents) if doubt.change.kind is Kind.DROP]
    supposed = [_if_true(incident) for incident in incidents]
    channel = context.channel(incidents)

    def body(rows: int) -> str:
        return markdown.paragraphs(
            markdown.blocks(asked, lambda doubt: tasks.question(doubt, channel), max(rows, 1)),
            _other_ways_to_answer(asked),
            markdown.section("If the answer is yes", _suggested_repair(repo, supposed, findings)),
            pull_request.patch_section(supposed, findings, context, rows),
            markdown.section(
                "Needs a person",
                tasks.leftovers(findings.leftovers, rows),
                "Merging this does not answer the following, and no patch is drafted for it." if unpatched else "",
                markdown.blocks(unpatched, lambda doubt: tasks.question(doubt, channel), rows),
            ),
            pull_request.links_section(incidents, context, rows),
            pull_request.footer(incidents),
        )

    return pull_request.fitted_wording(_title(asked), body, draft=True)


def _if_true(incident: Incident) -> Incident:
    """With only the suggested renames, as certain ones. Another pull request repairs its other changes."""
    suggested = (change for change in incident.changes if change.kind is Kind.RENAME and not change.certain)
    return replace(incident, changes=tuple(replace(change, certain=True) for change in suggested))


def _title(asked: Sequence[Doubt]) -> str:
    tables = list(dict.fromkeys(doubt.incident.dataset for doubt in asked))
    if len(tables) != 1:
        return f"Were {len(asked):,} columns of {len(tables):,} tables renamed?"
    table, first = words.table_name(tables[0]), asked[0].change
    if len(asked) > 1:
        return f"Were {len(asked):,} columns of {table} renamed?"
    return f"Was {table}.{name(first.column)} renamed to {name(first.to or '')}?"


def _other_ways_to_answer(asked: Sequence[Doubt]) -> str:
    every = " to every question above" if len(asked) > 1 else ""
    return (
        f"**Merging this answers yes**{every}, for all repositories; so does merging the same question in another one. "
        "Closing it is no answer, and Cascade does not ask again. "
        "If a column became another than the one suggested, put that name after the `=`."
    )


def _suggested_repair(repo: str, supposed: Sequence[Incident], findings: Findings) -> str:
    return markdown.paragraphs(
        pull_request.repair_lines(repo, supposed, findings),
        "The proof holds only if the answer is yes. It takes the new column to hold the old one's values, and cannot "
        "check that. If it does not, this patch runs and gives wrong results.",
    )
