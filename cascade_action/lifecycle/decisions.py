"""What people say with `cascade decide` and `cascade undo`, or on the forge."""

from collections.abc import Sequence
from dataclasses import replace

from cascade_action.detect.nesting import within_struct
from cascade_action.errors import CascadeError
from cascade_action.lifecycle.confirmation import split
from cascade_action.lifecycle.denials import believed_names, with_denials
from cascade_action.lifecycle.expressions import checked_text
from cascade_action.lifecycle.flaps import is_flapping, with_flap_dismissed
from cascade_action.lifecycle.history import History, cancelled, unconfirmed
from cascade_action.lifecycle.loaders import incident_for
from cascade_action.model.change import Kind, move_among
from cascade_action.model.incident import Instruction
from cascade_action.model.move import TABLE, completed_name
from cascade_action.model.record import GivenExpression, HumanDecision, IncidentRecord, NetChange, Phase, Verb
from cascade_action.model.schema import same_names
from cascade_action.model.urns import short_name


def checked_decision(
    record: IncidentRecord,
    verb: Verb,
    answers: Sequence[tuple[str, str | None]],
    expressions: Sequence[tuple[str, str]] = (),
) -> HumanDecision:
    """Refuses at once what a pass could only ignore. Names may be in any letter case."""
    if record.is_open and any(old == TABLE for old, _ in answers):
        return _checked_with_table(record, answers, expressions)
    answers = [*answers, *((old, None) for old, _ in expressions)]
    added = [change.column for change in record.net.changes if change.kind is Kind.ADD]
    # A loader's rename looks like a harmless addition, so it may be stated when the incident is over.
    beside = [old for old, new in answers if new and record.is_made and same_names([new], added)]
    if record.closed and not (answers and len(beside) == len(answers)):
        raise CascadeError(f"incident {record.id} is {record.closed.state}, so there is nothing to decide")
    schemas = (*record.net.schemas, *unconfirmed(record).schemas) or ((),)
    before, after = ([column.name for column in schema] for schema in (schemas[0], schemas[-1]))
    kept = same_names(before, after)
    renamed = {change.column for change in record.net.changes if change.kind is Kind.RENAME}
    gone = [name for name in before if name not in kept or name in renamed]
    checked = {
        _among(old, *((before, "it had") if old in beside else (gone, "went"))): new
        and _among(_in_full(old, new, after), after, "it has now")
        for old, new in answers
    }
    targets = [new for new in checked.values() if new]
    if len(checked) < len(answers) or len(set(targets)) < len(targets):
        raise CascadeError("a column is named twice; give one answer for each")
    derived = {
        _among(old, gone, "went"): checked_text(text, schemas[-1], record.incident.table_change.platform)
        for old, text in expressions
    }
    if present := [old for old in derived if old in kept]:
        raise CascadeError(f"the table still has {present[0]}, so there is nothing to derive")
    return HumanDecision(record.id, verb, checked, expressions=derived)


def described(decision: HumanDecision, record: IncidentRecord) -> str:
    """What its author did: "answered that amount became fee"."""
    fates = {old: f"became {new}" if new else "was dropped" for old, new in decision.answers.items()}
    fates |= {old: f"is now {expression}" for old, expression in decision.expressions.items()}
    said = (f"{old or 'the table'} {fate}" for old, fate in fates.items())
    return {
        Verb.ANSWER: f"answered that {' and '.join(said)}",
        Verb.RETRY: "asked to try again",
        Verb.DISMISS: "dismissed the hold" if record.hold else "dismissed what was left",
        Verb.REBASE: f"asked to rebase {decision.branch}",
        Verb.UNDO: "took it back with `cascade undo`",
    }[decision.verb]


def decide(history: History, decision: HumanDecision, now: int) -> History:
    """The history after a decision. Its incident is due at once."""
    record = history[decision.incident]
    if record.closed and record.is_made and decision.answers and all(decision.answers.values()):
        history, record = incident_for(history, decision.answers.values(), now)
    record = replace(record, schedule=replace(record.schedule, due=now, failures=0))
    what = described(decision, record)
    note = f"{decision.author or 'a person'} {what}"
    if decision.url:
        told = (*record.instructions, Instruction(now, decision.author, what, decision.url))
        record, note = replace(record, instructions=told), f"{note} ({decision.url})"
    match decision.verb:
        case Verb.ANSWER:
            record = with_denials(record, believed_names(record), decision.answers)
            record = replace(record, net=_answered(record.net, decision))
            # A pull request does not show a hold that came after it, so an answer there does not release one.
            return history.put(_to_confirm(record, not decision.url or unconfirmed(record).vouched_for), note)
        case Verb.RETRY:
            if not is_flapping(record):  # or it only releases the hold, and a refusal stands
                repos = tuple(replace(each, retry=True) for each in record.repos)
                record = replace(record, refused={}, unasked=(), repos=repos)
            return history.put(_to_confirm(replace(record, dismissed=False), vouched_for=bool(record.hold)), note)
        case Verb.DISMISS if record.hold:
            return _dismiss_hold(with_flap_dismissed(history) if is_flapping(record) else history, record, note)
        case Verb.DISMISS:
            return history.put(replace(record, dismissed=True), note)
        case Verb.REBASE:
            return history.put(replace(record, rebases={**record.rebases, decision.branch: now}), note)
        case Verb.UNDO:
            if record.phase is Phase.ACTIVE and record.arrived is not None and not record.net.is_gone:
                history = split(history, record)[0]  # the person has not seen what is still settling
                record = history[record.id]
            return history.put(_called_off(record, note))


def _checked_with_table(
    record: IncidentRecord, answers: Sequence[tuple[str, str | None]], expressions: Sequence[tuple[str, str]]
) -> HumanDecision:
    """Answers of which one is about the table itself. Only the pass knows the columns of a table not yet suggested."""
    table, columns = short_name(record.dataset), [answer for answer in answers if answer[0] != TABLE]
    given, *others = (new for old, new in answers if old == TABLE)
    if not unconfirmed(record).removed or record.phase is Phase.PLANNED:
        raise CascadeError(f"{table} is still in the catalog, so it was neither moved nor removed")
    if others or (given is None and (columns or expressions)):
        raise CascadeError("say either where the table moved, once, or that it was removed")
    if given is None:
        return HumanDecision(record.id, Verb.ANSWER, {TABLE: None})
    name, move = completed_name(given, table), move_among(record.net.changes)
    if not all(part.strip() for part in given.split(".")) or name.lower() == table.lower():
        raise CascadeError(f"{given} is no new name for {table}; give one of the form DB.SCHEMA.TABLE")
    if move and move.to and move.to.lower() == name.lower():
        decision = checked_decision(record, Verb.ANSWER, columns, expressions)
        return replace(decision, answers={TABLE: move.to, **decision.answers})
    if expressions:
        raise CascadeError(f"an expression is checked against the columns of {name}, so give the move first")
    before = [column.name for column in (*record.net.own_schemas, ())[0]]
    checked = {_among(old, before, "it had"): new for old, new in columns}
    return HumanDecision(record.id, Verb.ANSWER, {TABLE: name, **checked})


def _answered(net: NetChange, decision: HumanDecision) -> NetChange:
    expressions = {old: each for old, each in net.expressions.items() if old not in decision.answers}
    author = decision.author or "a person"
    expressions |= {old: GivenExpression(text, author) for old, text in decision.expressions.items()}
    return replace(net, answers={**net.answers, **decision.answers}, expressions=expressions)


def _called_off(record: IncidentRecord, reason: str) -> IncidentRecord:
    """The record cancelled, together with the views that were dropped with it."""
    return cancelled(replace(record, dropped_views=()), reason)


def _to_confirm(record: IncidentRecord, vouched_for: bool) -> IncidentRecord:
    if record.phase is Phase.PLANNED or record.closed:
        return record
    return replace(record, inbox=replace(unconfirmed(record), vouched_for=vouched_for))


def _dismiss_hold(history: History, record: IncidentRecord, note: str) -> History:
    """The next event is compared with the last schema that was confirmed."""
    doubted, confirmed = unconfirmed(record).schemas, record.net.schemas
    if doubted and confirmed:
        history = replace(history, dataset=replace(history.dataset, schema=confirmed[-1], dismissed=doubted[-1]))
    record = replace(record, inbox=None)
    if doubted and len(confirmed) > 1 and not record.is_confirmed:  # a credible change came before the fault
        record = _to_confirm(record, vouched_for=False)
    elif not (record.is_confirmed and confirmed):
        record = _called_off(record, "a person dismissed it as an ingestion fault")
    return history.put(record, note)


def _in_full(old: str, new: str, columns: Sequence[str]) -> str:
    field = within_struct(old, new)
    return field if same_names([field], columns) else new


def _among(name: str, columns: Sequence[str], which: str) -> str:
    if spelling := same_names([name], columns).get(name):
        return spelling
    raise CascadeError(f"{name} is not among the columns that {which}: {', '.join(columns) or 'there are none'}")
