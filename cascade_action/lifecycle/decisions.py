"""What people say with `cascade decide` and `cascade undo`, or on the forge."""

from collections.abc import Sequence
from dataclasses import replace

from cascade_action.detect.nesting import within_struct
from cascade_action.errors import CascadeError
from cascade_action.lifecycle.confirmation import split
from cascade_action.lifecycle.flaps import is_flapping, with_flap_dismissed
from cascade_action.lifecycle.history import History, cancelled, unconfirmed
from cascade_action.model.change import Kind, move_among
from cascade_action.model.incident import Instruction
from cascade_action.model.move import TABLE, completed_name
from cascade_action.model.record import HumanDecision, IncidentRecord, Phase, Verb
from cascade_action.model.schema import same_names
from cascade_action.model.urns import short_name


def checked_decision(record: IncidentRecord, verb: Verb, answers: Sequence[tuple[str, str | None]]) -> HumanDecision:
    """Refuses at once what a pass could only ignore. Names may be in any letter case."""
    if record.closed:
        raise CascadeError(f"incident {record.id} is {record.closed.state}, so there is nothing to decide")
    if any(old == TABLE for old, _ in answers):
        return HumanDecision(record.id, verb, _checked_with_table(record, answers))
    schemas = (*record.net.schemas, *unconfirmed(record).schemas) or ((),)
    before, after = ([column.name for column in schema] for schema in (schemas[0], schemas[-1]))
    kept = same_names(before, after)
    renamed = {change.column for change in record.net.changes if change.kind is Kind.RENAME}
    gone = [name for name in before if name not in kept or name in renamed]
    checked = {
        _among(old, gone, "went"): new and _among(_in_full(old, new, after), after, "it has now")
        for old, new in answers
    }
    targets = [new for new in checked.values() if new]
    if len(checked) < len(answers) or len(set(targets)) < len(targets):
        raise CascadeError("a column is named twice; give one answer for each")
    return HumanDecision(record.id, verb, checked)


def described(decision: HumanDecision, record: IncidentRecord) -> str:
    """What its author did: "answered that amount became fee"."""
    named = ((old or "the table", new) for old, new in decision.answers.items())
    said = (f"{old} became {new}" if new else f"{old} was dropped" for old, new in named)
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
    record = replace(record, schedule=replace(record.schedule, due=now, failures=0))
    what = described(decision, record)
    note = f"{decision.author or 'a person'} {what}"
    if decision.url:
        told = (*record.instructions, Instruction(now, decision.author, what, decision.url))
        record, note = replace(record, instructions=told), f"{note} ({decision.url})"
    match decision.verb:
        case Verb.ANSWER:
            record = replace(record, net=replace(record.net, answers={**record.net.answers, **decision.answers}))
            # A pull request does not show a hold that came after it, so an answer there does not release one.
            return history.put(_to_confirm(record, vouched_for=not decision.url), note)
        case Verb.RETRY:
            if not is_flapping(record):  # or it only releases the hold, and a refusal stands
                record = replace(record, refused={}, repos=tuple(replace(each, retry=True) for each in record.repos))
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


def _checked_with_table(record: IncidentRecord, answers: Sequence[tuple[str, str | None]]) -> dict[str, str | None]:
    """Answers of which one is about the table itself. Only the pass knows the columns of a table not yet suggested."""
    table, columns = short_name(record.dataset), [answer for answer in answers if answer[0] != TABLE]
    given, *others = (new for old, new in answers if old == TABLE)
    if not unconfirmed(record).removed or record.phase is Phase.PLANNED:
        raise CascadeError(f"{table} is still in the catalog, so it was neither moved nor removed")
    if others or (given is None and columns):
        raise CascadeError("say either where the table moved, once, or that it was removed")
    if given is None:
        return {TABLE: None}
    name, move = completed_name(given, table), move_among(record.net.changes)
    if not all(part.strip() for part in given.split(".")) or name.lower() == table.lower():
        raise CascadeError(f"{given} is no new name for {table}; give one of the form DB.SCHEMA.TABLE")
    if move and move.to and move.to.lower() == name.lower():
        return {TABLE: move.to, **checked_decision(record, Verb.ANSWER, columns).answers}
    before = [column.name for column in (*record.net.own_schemas, ())[0]]
    return {TABLE: name, **{_among(old, before, "it had"): new for old, new in columns}}


def _called_off(record: IncidentRecord, reason: str) -> IncidentRecord:
    """That goes for the views that went with it too."""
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
