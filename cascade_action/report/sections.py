"""The passages that several reports have in common."""

from collections.abc import Sequence

from cascade_action.model.impact import Risk
from cascade_action.model.incident import Incident, Progress, Stage
from cascade_action.model.patch import Findings, Leftover, Outcome, Proof
from cascade_action.model.urns import short_name
from cascade_action.report import assets, markdown, words
from cascade_action.report.quoting import block, code, prose
from cascade_action.report.schema_moves import schema_moves

PROOF_LEGEND = (
    "_Bound_: the edited model was rendered and resolved against the new schema, and each column that it keeps means "
    "what it meant before. _Executed_: the old and the new SQL were run in DuckDB on generated rows and compared. "
    "Cascade never connects to the warehouse."
)
_EVIDENCE_PER_CHANGE = 10


def change_list(incidents: Sequence[Incident], rows: int) -> str:
    def describe(entry: tuple[str, Sequence[str]]) -> str:
        clause, lines = entry
        evidence = [prose(line) for line in lines[:_EVIDENCE_PER_CHANGE]]
        if len(lines) > _EVIDENCE_PER_CHANGE:
            evidence.append(f"and {len(lines) - _EVIDENCE_PER_CHANGE} more")
        return "\n  - ".join([clause, *evidence])

    moves, rest = schema_moves(incidents)
    entries = [(f"{move.clause(code)}: {move.tables(code, rows)}", move.evidence) for move in moves]
    changes = [(incident, change) for incident in rest for change in incident.changes]
    for incident, change in sorted(changes, key=lambda entry: not entry[1].breaking):
        clause = words.describe_change(change, code, incident.is_planned)
        entries.append((f"{code(short_name(incident.dataset))}: {clause}", change.evidence))
    return markdown.bullets(entries, describe, rows)


def gap_list(incidents: Sequence[Incident], rows: int) -> str:
    gaps = markdown.bullets(assets.gaps(incidents), prose, rows)
    return gaps and markdown.paragraphs("**Evidence is missing, so more may be affected:**", gaps)


def risk_sentence(risk: Risk) -> str:
    return f"{words.risk_scores(risk)}. {code(risk.decision)}: {prose(words.sentence(risk.reason))}"


def searched(progress: Progress, counts: bool = True) -> str:
    """`Searched finance: 9 files parsed as dbt, and 3 other files as text. Passed over: prose (2).`"""
    opening = f"Searched {progress.repo}" + (", with no repair to propose" if progress.stage is Stage.CLEAN else "")
    if (coverage := progress.coverage) is None:
        return f"{opening}."

    def files(number: int, noun: str) -> str:
        return words.count(number, noun) if counts else f"{noun}s"

    parsed = f"{files(coverage.parsed, 'file')} parsed as {words.series(coverage.formats, most=10)}, and "
    how = parsed + files(coverage.as_text, "other file") if coverage.formats else files(coverage.as_text, "file")
    counted = ", ".join(f"{why} ({number:,})" for why, number in sorted(coverage.passed_over))
    passed = counted if counts else "any prose, data, migrations, and binary, vendored or generated files"
    return f"{opening}: {how} as text." + (f" Passed over: {passed}." if passed else "")


def place(leftover: Leftover) -> str:
    return f"{leftover.path}:{leftover.line}" if leftover.line else leftover.path


def leftover_list(leftovers: Sequence[Leftover], rows: int) -> str:
    return markdown.bullets(leftovers, lambda leftover: f"{code(place(leftover))}: {prose(leftover.reason)}", rows)


def least_certain_first(proofs: Sequence[Proof]) -> list[Proof]:
    """The proofs, with those that failed or are least certain first, so that a shortened list keeps them."""

    def order(proof: Proof) -> tuple[bool, bool, bool]:
        outcome = proof.executed.outcome
        return outcome is not Outcome.FAILED, not proof.by_language_model, outcome is Outcome.PASSED

    return sorted(proofs, key=order)


def bound(proof: Proof) -> str:
    if proof.checked:
        return f"no, as it is not SQL; its syntax shows that {proof.checked}"
    return "passed" + (f" in all {proof.branches} Jinja branches" if proof.branches > 1 else "")


def proof_table(findings: Findings, rows: int) -> str:
    def row(proof: Proof) -> tuple[str, ...]:
        author = " **(edited by a language model)**" if proof.by_language_model else ""
        return code(proof.path) + author, bound(proof), prose(words.run_result(proof.executed)), prose(proof.reads)

    return markdown.table(
        ("Model", "Bound", "Executed", "Why it reads the table"), least_certain_first(findings.proofs), row, rows
    )


def build_result(findings: Findings) -> str:
    """The outcome with the end of the build's output, or nothing if there was no output."""
    built = findings.built
    if not built.detail:
        return ""
    if "\n" not in built.detail.strip():
        return f"The repository's own build: {prose(words.run_result(built))}."
    outcome = words.OUTCOMES[built.outcome]
    return markdown.paragraphs(f"The repository's own build: {outcome}.", block(built.detail[-2000:]))


def output_list(findings: Findings, rows: int) -> str:
    outputs = markdown.bullets(
        findings.outputs,
        lambda output: f"{code(output.table)}: {words.describe_changes(output.changes, code, most=3, ahead=True)}",
        rows,
    )
    return outputs and markdown.paragraphs("Once this is merged, these models have other columns:", outputs)
