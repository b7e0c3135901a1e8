"""The passages that a pull request and a passport have in common."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from cascade_action.model.change import Change, Kind
from cascade_action.model.impact import Asset, Risk
from cascade_action.model.incident import Incident, Progress, Stage
from cascade_action.model.patch import Findings, Leftover, Outcome, Proof
from cascade_action.model.urns import short_name
from cascade_action.report import assets, markdown, words
from cascade_action.report.quoting import block, code, prose, visible

_EVIDENCE_PER_CHANGE = 10
_UNSHIELDED = 20


class Question(NamedTuple):
    """A rename that Cascade suspects and will not act on alone."""

    incident: str
    change: Change

    @property
    def if_renamed(self) -> str:
        return decide_command(self.incident, "--rename", f"{self.change.column}={self.change.to}")

    @property
    def answers(self) -> list[str]:
        if_dropped = decide_command(self.incident, "--drop", self.change.column)
        return [f"{self.if_renamed}  # it was renamed", f"{if_dropped}  # it is gone"]


def decide_command(incident: str, *arguments: str) -> str:
    return visible(shlex.join(["cascade", "decide", incident, *arguments]))


def hold_commands(incident: Incident) -> list[str]:
    return [
        f"{decide_command(incident.id, '--retry')}  # the change is real",
        f"{decide_command(incident.id, '--dismiss')}  # it is a fault",
    ]


def unfinished(incident: Incident) -> list[Progress]:
    """The repositories with places that still wait for a person."""
    return [entry for entry in incident.progress if entry.findings.leftovers and entry.stage is not Stage.REPAIRED]


def questions(incidents: Sequence[Incident]) -> list[Question]:
    return [
        Question(incident.id, change)
        for incident in incidents
        for change in incident.changes
        if change.kind is Kind.RENAME and not change.certain
    ]


def question_list(asked: Sequence[Question], rows: int) -> str:
    def ask(question: Question) -> str:
        change = question.change
        return markdown.paragraphs(
            f"Was {code(change.column)} renamed? Cascade suggests {code(change.to or '')} but cannot be sure.",
            block("\n".join(question.answers), "sh"),
        )

    return markdown.paragraphs(*map(ask, asked[:rows]), markdown.left_out(asked, rows))


def change_list(incidents: Sequence[Incident], rows: int) -> str:
    def describe(entry: tuple[Incident, Change]) -> str:
        incident, change = entry
        clause = words.describe_change(change, code, incident.announced)
        evidence = [prose(line) for line in change.evidence[:_EVIDENCE_PER_CHANGE]]
        if len(change.evidence) > _EVIDENCE_PER_CHANGE:
            evidence.append(f"and {len(change.evidence) - _EVIDENCE_PER_CHANGE} more")
        return "\n  - ".join([f"{code(short_name(incident.dataset))}: {clause}", *evidence])

    changes = [(incident, change) for incident in incidents for change in incident.changes]
    return markdown.bullets(sorted(changes, key=lambda entry: not entry[1].breaking), describe, rows)


def gap_list(incidents: Sequence[Incident], rows: int) -> str:
    gaps = markdown.bullets(assets.gaps(incidents), prose, rows)
    return gaps and markdown.paragraphs("**Evidence is missing, so more may be affected:**", gaps)


def risk_sentence(risk: Risk) -> str:
    scores = f"{risk.original} of 100 before the repair, {risk.residual} after it"
    return f"{scores}. {code(risk.decision)}: {prose(words.sentence(risk.reason))}"


def unshielded_list(incidents: Sequence[Incident], rows: int) -> str:
    def describe(asset: Asset) -> str:
        return f"{code(asset.name)}, {prose(words.kind_name(asset.kind))} ({words.owner_names(asset.owners, prose)})"

    listed = markdown.bullets(assets.unshielded(incidents), describe, min(rows, _UNSHIELDED))
    return listed and markdown.paragraphs("No repair shields these assets, so their owners need to know:", listed)


def place(leftover: Leftover) -> str:
    return f"{leftover.path}:{leftover.line}" if leftover.line else leftover.path


def leftover_lines(incident: Incident) -> list[str]:
    """In plain text, for all repositories."""
    return [
        f"{progress.repo}, {place(leftover)}: {leftover.reason}"
        for progress in unfinished(incident)
        for leftover in progress.findings.leftovers
    ]


def leftover_list(leftovers: Sequence[Leftover], rows: int) -> str:
    return markdown.bullets(leftovers, lambda leftover: f"{code(place(leftover))}: {prose(leftover.reason)}", rows)


def by_doubt(proofs: Sequence[Proof]) -> list[Proof]:
    """Those that deserve a reviewer's time first, so that a cut list keeps them."""

    def order(proof: Proof) -> tuple[bool, bool, bool]:
        outcome = proof.executed.outcome
        return outcome is not Outcome.FAILED, not proof.by_language_model, outcome is Outcome.PASSED

    return sorted(proofs, key=order)


def bound(proof: Proof) -> str:
    return "passed" + (f" in all {proof.branches} Jinja branches" if proof.branches > 1 else "")


def proof_table(findings: Findings, rows: int) -> str:
    def row(proof: Proof) -> tuple[str, ...]:
        author = " **(edited by a language model)**" if proof.by_language_model else ""
        return code(proof.path) + author, bound(proof), prose(words.trial(proof.executed))

    return markdown.table(("Model", "Bound", "Executed"), by_doubt(findings.proofs), row, rows)


def build_result(findings: Findings) -> str:
    """The end of the build's output, where it has more than a line to say."""
    built = findings.built
    if "\n" not in built.detail.strip():
        return f"The repository's own build: {prose(words.trial(built))}."
    outcome = words.OUTCOMES[built.outcome]
    return markdown.paragraphs(f"The repository's own build: {outcome}.", block(built.detail[-2000:]))


def output_list(findings: Findings, rows: int) -> str:
    outputs = markdown.bullets(
        findings.outputs,
        lambda output: f"{code(output.table)}: {words.describe_changes(output.changes, code, most=3, ahead=True)}",
        rows,
    )
    return outputs and markdown.paragraphs("Once this is merged, these models have other columns:", outputs)


PROOF_LEGEND = (
    "_Bound_: the edited model was rendered and resolved against the new schema, and each column that it keeps means "
    "what it meant before. _Executed_: the old and the new SQL were run in DuckDB on generated rows and compared. "
    "Cascade never connects to the warehouse."
)
