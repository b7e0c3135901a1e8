"""An incident in brief: what changed, what is broken, what the patch does, and how far it is proved.

Commits hold these sentences, and an upgrade must not change the bytes of a commit.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from cascade_action.model.change import Change, Kind, Overlap
from cascade_action.model.impact import Asset, Grade
from cascade_action.model.incident import Incident
from cascade_action.model.patch import Findings, Outcome
from cascade_action.model.urns import short_name
from cascade_action.report import assets
from cascade_action.report.quoting import code, prose
from cascade_action.report.schema_moves import schema_moves
from cascade_action.report.words import Quote, count, count_by_kind, describe_changes, owner_names, series

_BUILDS = {
    Outcome.PASSED: "Built: the repository's own build passes.",
    Outcome.FAILED: "Built: the repository's own build FAILED.",
    Outcome.NOT_RUN: "Not built with the repository's own tools.",
}


def actionable(incidents: Sequence[Incident]) -> list[Change]:
    """The changes that a patch can be for."""
    return [change for incident in incidents for change in incident.changes if change.certain and change.may_need_edits]


def what_changed(incidents: Sequence[Incident], quote: Quote = code) -> str:
    moves, rest = schema_moves(incidents)
    told = [f"{move.clause(quote)}: {move.tables(quote)}." for move in moves]
    return " ".join([*told, _changed_tables(rest, quote)] if rest else told)


def _changed_tables(incidents: Sequence[Incident], quote: Quote) -> str:
    first = incidents[0]
    clause = (
        f"{quote(short_name(first.dataset))}, {describe_changes(first.changes, quote, most=3, ahead=first.is_planned)}"
    )
    if len(incidents) == 1:
        return f"In {clause}."
    others = [short_name(incident.dataset) for incident in incidents[1:]]
    return f"In {clause}. Also changed: {series(others, quote=quote)}."


def what_is_broken(incidents: Sequence[Incident], affected: Sequence[Asset]) -> str:
    if all(incident.impact is None for incident in incidents):
        return "The impact has not been worked out."
    confirmed = [asset for asset in affected if asset.grade is Grade.CONFIRMED]
    direct = [asset for asset in confirmed if asset.distance == 1] or confirmed[:1]
    named = {asset.urn for asset in direct}
    below = [asset for asset in confirmed if asset.urn not in named]
    possible = [asset for asset in affected if asset.grade is Grade.POSSIBLE]
    owned = [f"{code(asset.name)} ({owner_names(asset.owners, prose)})" for asset in direct]
    parts = [f"{series(owned)}." if direct else "Nothing is known to be broken."]
    if below:
        parts.append(f"Downstream: {count_by_kind(below)}.")
    if possible:
        parts.append(f"Possibly affected: {count_by_kind(possible)}.")
    if assets.gaps(incidents):
        parts.append("Some evidence is missing, so there may be more.")
    return " ".join(parts)


def what_it_edits(incidents: Sequence[Incident], findings: Findings, quote: Quote = code) -> str:
    files = (
        series(findings.changed, quote=quote) if len(findings.changed) <= 2 else count(len(findings.changed), "file")
    )
    return f"Edits {files or 'no file'} to {_purpose(actionable(incidents), quote)}."


def what_it_does(incidents: Sequence[Incident], findings: Findings, quote: Quote = code) -> str:
    edits = what_it_edits(incidents, findings, quote)
    if findings.outputs:
        tables = series([output.table for output in findings.outputs], quote=quote)
        return f"{edits} The output columns change in {tables}."
    return f"{edits} Each edited model keeps its output columns, in order." if findings.proofs else edits


def how_far_proved(findings: Findings, two: str = "both") -> str:
    """Whether the patch was bound, executed and built, in plain text. `two` is the word for two models."""
    proofs = tuple(proof for proof in findings.proofs if not proof.checked)
    of_sql = replace(findings, proofs=proofs)
    parts = [_bound(of_sql, two), _executed(of_sql)] if proofs else ["No model was bound or executed."]
    if checked := len(findings.proofs) - len(proofs):
        parts.append(f"Only the syntax was checked of {count(checked, 'edit')} to Python that reads the table by name.")
    parts.append(_BUILDS[findings.built.outcome])
    if guessed := sum(proof.by_language_model for proof in proofs):
        parts.append(f"A language model wrote the edit to {count(guessed, 'model')}.")
    return " ".join(parts)


def _bound(findings: Findings, two: str) -> str:
    total = len(findings.proofs)
    subject = {1: "the model keeps its", 2: f"{two} models keep their"}.get(total, f"all {total:,} models keep their")
    removes = any(change.kind is Kind.DROP for output in findings.outputs for change in output.changes)
    return f"Bound: {subject} meaning on the new schema{', but for the columns that are removed' if removes else ''}."


def _executed(findings: Findings) -> str:
    outcomes = Counter(proof.executed.outcome for proof in findings.proofs)
    total = len(findings.proofs)
    if outcomes[Outcome.NOT_RUN] == total:
        return "Not executed."
    if outcomes[Outcome.PASSED] == total:
        return "Executed: same results in DuckDB, on generated rows."
    labels = {Outcome.FAILED: "FAILED", Outcome.PASSED: "gave the same results", Outcome.NOT_RUN: "did not run"}
    tally = [f"{outcomes[outcome]:,} {label}" for outcome, label in labels.items() if outcomes[outcome]]
    return f"Executed in DuckDB, on generated rows: {series(tally)}."


def _purpose(changes: Sequence[Change], quote: Quote) -> str:
    loaded = list(dict.fromkeys((c.column, c.to or "") for c in changes if c.overlap is Overlap.BEGINS))
    in_place = (c for c in changes if c.kind is Kind.RENAME and c.overlap is not Overlap.BEGINS)
    renames = list(dict.fromkeys((c.column, c.to or "") for c in in_place))
    drops = list(dict.fromkeys(c.column for c in changes if c.kind is Kind.DROP and not c.expression))
    derived = list(dict.fromkeys(c.column for c in changes if c.expression))
    moves = list(dict.fromkeys(c.to or "" for c in changes if c.kind is Kind.MOVE_TABLE))
    retypes = list(dict.fromkeys(c.column for c in changes if c.kind is Kind.RETYPE))
    aims = []
    if len(renames) == 1:
        aims.append(f"read {quote(renames[0][1])} in place of {quote(renames[0][0])}")
    elif renames:
        aims.append(f"read {len(renames):,} renamed columns by their new names")
    if len(loaded) == 1:
        aims.append(f"read {quote(loaded[0][1])}, and {quote(loaded[0][0])} where that is NULL")
    elif loaded:
        aims.append(f"read {len(loaded):,} renamed columns by both their names")
    if derived:
        aims.append(f"rebuild {series(derived, quote=quote)} from the present columns")
    if moves:
        aims.append(f"read {len(moves):,} tables by their new names" if moves[1:] else f"read {quote(moves[0])}")
    if drops:
        aims.append(f"stop carrying {series(drops, quote=quote)}")
    if retypes:
        aims.append(f"follow the new type of {series(retypes, quote=quote)}")
    # With several aims, the findings do not say which of them the edits serve.
    return aims[0] if len(aims) == 1 else "follow the new schema"
