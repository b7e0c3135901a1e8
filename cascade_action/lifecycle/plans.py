"""A change that `cascade plan` announced: its approval, and its arrival in the catalog."""

from collections.abc import Sequence
from dataclasses import replace

from cascade_action.detect import retyping, suspicion
from cascade_action.errors import CascadeError
from cascade_action.lifecycle.history import History, unconfirmed
from cascade_action.lifecycle.schedule import due_at
from cascade_action.model.change import Change, Kind
from cascade_action.model.incident import Incident
from cascade_action.model.record import IncidentRecord, NetChange, Phase, Standing
from cascade_action.model.schema import Schema


def approve(history: History, preview: Incident, now: int) -> tuple[History, str]:
    """The history with a previewed change as a planned incident, and that incident's id."""
    if plan := _open_plan(history):
        if plan.net.changes != preview.changes:
            raise CascadeError(f"plan {plan.id} for this table is still open; `cascade undo {plan.id}` withdraws it")
        return history, plan.id
    before = preview.schemas[0]
    history = replace(history, dataset=replace(history.dataset, schema=history.dataset.schema or before))
    # As answers, they make the change certain when it arrives.
    answers = {each.column: each.to for each in preview.changes if each.kind in (Kind.RENAME, Kind.DROP)}
    net = NetChange(preview.schemas, preview.changes, answers, platform=preview.platform, last_event=now)
    plan = replace(history.new_record(now, before), phase=Phase.PLANNED, net=net)
    return history.put(due_at(plan, now), "a person approved the plan"), plan.id


def with_plan_arrived(history: History, before: Schema, schema: Schema) -> History:
    """If the step from `before` to `schema` completes a plan, that plan becomes the dataset's current incident."""
    plan = _open_plan(history)
    if plan is None or not all(_shows(schema, change) for change in plan.net.changes):
        return history
    if suspicion(plan.net.schemas[-1], schema):
        return history
    inbox, earlier = None, history.current
    if earlier and earlier.inbox:  # what is unconfirmed, such as the plan's own first steps, goes to the plan
        confirmed = earlier.net.schemas[-1:] if earlier.is_confirmed else earlier.net.schemas[:1]
        before, inbox = (*confirmed, before)[0], replace(unconfirmed(earlier), hold="")
    if earlier and earlier.is_confirmed:
        history = history.put(replace(earlier, phase=Phase.SUPERSEDED, inbox=None))
    elif earlier:
        history = history.discard(due_at(earlier, plan.opened), f"it is part of the planned change {plan.id}")
    net = replace(plan.net, schemas=(_starting_schema(plan, before, inbox.schemas if inbox else ()),))
    arrived = replace(plan, phase=Phase.NEW, inbox=inbox, net=net, shown=Standing())
    return history.put(arrived, "the planned change has arrived")


def _starting_schema(plan: IncidentRecord, before: Schema, since: Sequence[Schema]) -> Schema:
    """`before`, with the plan's own columns as they were at first, since it may have been carried out in steps."""
    own = {change.column.lower() for change in plan.net.changes}
    own |= {change.to.lower() for change in plan.net.changes if change.kind is Kind.RENAME and change.to}
    first = {column.name: column for column in plan.net.schemas[0] if column.name.lower() in own}
    came = {column.name for schema in since for column in schema} - {column.name for column in before}
    if not came.isdisjoint(first):  # the plan starts from a later schema, so no step of it is in `before`
        return before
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
