"""A change that `cascade plan` announced: its approval, and its arrival in the catalog."""

from collections.abc import Iterable
from dataclasses import replace

from cascade_action.detect import retyping, suspicion
from cascade_action.errors import CascadeError
from cascade_action.lifecycle.history import History, cancelled, unconfirmed
from cascade_action.lifecycle.schedule import due_at
from cascade_action.model.change import Change, Kind, move_among
from cascade_action.model.incident import Incident
from cascade_action.model.move import SeenTable
from cascade_action.model.record import IncidentRecord, NetChange, Phase, Standing
from cascade_action.model.schema import Schema
from cascade_action.model.urns import dataset_key


def approve(history: History, preview: Incident, now: int) -> tuple[History, str]:
    """The history with a previewed change as a planned incident, and that incident's id."""
    if plan := _open_plan(history):
        if plan.net.changes != preview.changes:
            raise CascadeError(f"plan {plan.id} for this table is still open; `cascade undo {plan.id}` withdraws it")
        return history, plan.id
    before = preview.schemas[0]
    history = replace(history, dataset=replace(history.dataset, schema=history.dataset.schema or before))
    # As answers, they make the change certain when it arrives.
    stated = (Kind.RENAME, Kind.DROP, Kind.MOVE_TABLE)
    answers = {each.column: each.to for each in preview.changes if each.kind in stated}
    net = NetChange(preview.schemas, preview.changes, answers, platform=preview.platform, last_event=now)
    if (move := move_among(preview.changes)) and (key := dataset_key(preview.dataset)):
        successor = preview.successor or key._replace(name=move.to or "").urn
        net = replace(net, successor=successor, successor_schemas=len(preview.schemas) - 1)
    plan = replace(history.new_record(now, before), phase=Phase.PLANNED, net=net)
    return history.put(due_at(plan, now), "a person approved the plan"), plan.id


def with_plan_arrived(history: History, before: Schema, schema: Schema) -> History:
    """If the step from `before` to `schema` completes a plan, that plan becomes the dataset's current incident."""
    plan = _open_plan(history)
    if plan is None or plan.net.is_move or not all(_shows(schema, change) for change in plan.net.changes):
        return history
    if suspicion(plan.net.schemas[-1], schema):
        return history
    return _arrived(history, plan, before)


def with_move_arrived(history: History) -> History:
    """The history of a table that has just gone. If it was planned to move, that plan is its current incident."""
    plan = next(filter(awaits_its_view, history.records), None)
    return _arrived(history, plan, history.dataset.schema or plan.net.schemas[0]) if plan else history


def awaits_its_view(record: IncidentRecord) -> bool:
    """Whether it is a planned move whose old name still answers, as the table or as the view that the plan leaves."""
    return record.is_open and record.net.is_move and record.phase in (Phase.PLANNED, Phase.SUPERSEDED)


def with_successor_seen(history: History, plan: IncidentRecord, successor: SeenTable | None) -> History:
    """A planned move is made once its new table is there, and rolled back once that has gone again."""
    is_there = successor is not None and bool(successor.schema) and not successor.removed
    if plan.phase is Phase.PLANNED and is_there:  # what becomes of the view is a later incident
        return history.put(replace(plan, phase=Phase.SUPERSEDED, risk=None), "the planned change has arrived")
    is_undone = plan.phase is Phase.SUPERSEDED and successor is not None and successor.removed
    return history.put(cancelled(plan, "the planned move was rolled back")) if is_undone else history


def _arrived(history: History, plan: IncidentRecord, before: Schema) -> History:
    inbox, earlier = None, history.current
    if earlier and earlier.inbox:  # what is unconfirmed, such as the plan's own first steps, goes to the plan
        confirmed = earlier.net.schemas[-1:] if earlier.is_confirmed else earlier.net.schemas[:1]
        before, inbox = (*confirmed, before)[0], replace(unconfirmed(earlier), hold="")
    if earlier and earlier.is_confirmed:
        history = history.put(replace(earlier, phase=Phase.SUPERSEDED, inbox=None))
    elif earlier:
        history = history.discard(due_at(earlier, plan.opened), f"it is part of the planned change {plan.id}")
    made = (change for record in history.after(plan) if record.is_made for change in record.net.changes)
    first = _starting_schema(plan, before, made)
    net = replace(plan.net, schemas=(first,), successor_schemas=0)
    phase = Phase.NEW if plan.phase is Phase.PLANNED else Phase.ACTIVE
    arrived = replace(plan, phase=phase, inbox=inbox, net=net, shown=Standing())
    # Last, since the incidents that came while it waited must follow it, and whatever else folds into it.
    return history.put_last(arrived, "the planned change has arrived")


def _starting_schema(plan: IncidentRecord, before: Schema, made: Iterable[Change]) -> Schema:
    """`before`, with the plan's own columns as they were at first, since it may have been carried out in steps.

    `made` are the changes of the incidents since its approval, among which are any such steps.
    """
    own = {change.column.lower() for change in plan.net.changes}
    own |= {change.to.lower() for change in plan.net.changes if change.kind is Kind.RENAME and change.to}
    first = {column.name: column for column in plan.net.schemas[0] if column.name.lower() in own}
    taken = {each.column for each in made if each.kind is Kind.DROP or (each.to or "").lower() in own}
    if not first.keys() <= taken | {column.name for column in before}:
        return before  # the plan starts from a later schema, or one of its columns has gone another way
    others = {column.name: column for column in before if column.name in first or column.name.lower() not in own}
    return tuple((others | first).values())


def _open_plan(history: History) -> IncidentRecord | None:
    return next((record for record in history.records if record.phase is Phase.PLANNED and record.is_open), None)


def _shows(schema: Schema, change: Change) -> bool:
    types = {column.name.lower(): column.type for column in schema}
    old, new = change.column.lower(), (change.to or "").lower()
    if change.kind is Kind.RETYPE:
        return old not in types or retyping(change.was or "", types[old]) is not None
    return old not in types and (change.kind is not Kind.RENAME or new in types)
