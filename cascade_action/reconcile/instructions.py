"""Carries out what people said with `cascade decide` and `cascade undo`."""

from collections.abc import Sequence

from cascade_action.errors import CascadeError
from cascade_action.model.case import Case, Fate, Instruction, Proposal, Verb
from cascade_action.model.change import Kind
from cascade_action.model.incident import State
from cascade_action.model.schema import same_names
from cascade_action.reconcile.docket import Docket


def checked_instruction(case: Case, verb: Verb, answers: Sequence[tuple[str, str | None]]) -> Instruction:
    """Refuses at once what a pass could only ignore. Names may be in any letter case."""
    incident = case.incident
    if not incident.state.open:
        raise CascadeError(f"incident {incident.id} is {incident.state}, so there is nothing to decide")
    schemas = (*incident.schemas, *case.pending) or ((),)
    before, after = ([column.name for column in schema] for schema in (schemas[0], schemas[-1]))
    kept = same_names(before, after)
    renamed = {change.column for change in incident.changes if change.kind is Kind.RENAME}
    gone = [name for name in before if name not in kept or name in renamed]
    checked = {_among(old, gone, "went"): new and _among(new, after, "it has now") for old, new in answers}
    targets = [new for new in checked.values() if new]
    if len(checked) < len(answers) or len(set(targets)) < len(targets):
        raise CascadeError("a column is named twice; give one answer for each")
    return Instruction(incident.id, verb, checked)


def _among(name: str, columns: Sequence[str], which: str) -> str:
    if spelling := same_names([name], columns).get(name):
        return spelling
    raise CascadeError(f"{name} is not among the columns that {which}: {', '.join(columns) or 'there are none'}")


def follow_instructions(docket: Docket, proposals: Sequence[Proposal]) -> None:
    journal = docket.journal
    if not (instructions := journal.instructions()):
        return
    docket.take(journal.cases({instruction.incident for instruction in instructions.values()}))
    for instruction in instructions.values():
        if case := docket.get(instruction.incident):
            _follow(docket, case, instruction, proposals)
            case.due, case.failures = docket.now, 0
    with journal.transaction() as transaction:
        docket.save_in(transaction)
        for proposal in proposals:
            transaction.save_proposal(proposal)
        for repo in journal.outages():
            transaction.end_outage(repo)
        transaction.forget_instructions(instructions)


def _follow(docket: Docket, case: Case, instruction: Instruction, proposals: Sequence[Proposal]) -> None:
    match instruction.verb:
        case Verb.ANSWER:
            said = (f"{old} became {new}" if new else f"{old} was dropped" for old, new in instruction.answers.items())
            docket.note(case, f"a person answered that {' and '.join(said)}")
            case.amend(answers={**case.incident.answers, **instruction.answers})
            case.stale = case.released = True
        case Verb.RETRY:
            docket.note(case, "a person asked to try again")
            case.released = bool(case.hold)
            case.stale, case.dismissed = True, False
            for proposal in proposals:
                if proposal.fate in (Fate.DECLINED, Fate.MERGED) and case.id in proposal.incidents:
                    proposal.incidents.remove(case.id)
        case Verb.DISMISS if case.incident.state is State.HELD:
            docket.note(case, "a person dismissed the hold")
            _disbelieve(docket, case)
        case Verb.DISMISS:
            docket.note(case, "a person dismissed what was left")
            case.dismissed = True
        case Verb.UNDO:
            case.cancelled = "a person took it back with `cascade undo`"


def _disbelieve(docket: Docket, case: Case) -> None:
    """The next event is compared with the last schema that was believed."""
    if case.pending and case.incident.schemas:
        tracked = docket.tracked(case.dataset)
        tracked.schema, tracked.dismissed = case.incident.schemas[-1], case.pending[-1]
    case.pending, case.removed, case.hold = (), False, ""
    if not (case.accepted and case.incident.schemas):
        case.cancelled = "a person dismissed it as an ingestion fault"
