"""Decides what a settled incident's schemas mean: a change to confirm, an ingestion fault to hold, or nothing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import reduce

from cascade_action.detect import (
    Hints,
    Precedents,
    apply_changes,
    compose,
    invert,
    samples_around,
    suspicion,
)
from cascade_action.lifecycle.dbt_nodes import GONE_ALONE, disagreement, waiting_for_table
from cascade_action.lifecycle.expressions import with_expressions
from cascade_action.lifecycle.flaps import held_as_flap, is_flapping, with_activity
from cascade_action.lifecycle.folding import shape
from cascade_action.lifecycle.history import History, cancelled, unconfirmed
from cascade_action.lifecycle.loaders import loaded_changes
from cascade_action.lifecycle.mass_removals import mass_removal_doubt
from cascade_action.lifecycle.moves import move_of, with_successor
from cascade_action.lifecycle.refusals import earlier_closed_drafts, earlier_refusals
from cascade_action.model.change import Change, Kind, Overlap, move_among
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.incident import State
from cascade_action.model.move import Pairing
from cascade_action.model.record import Held, IncidentRecord, NetChange, Phase, Schedule, Standing
from cascade_action.model.schema import Json, Schema
from cascade_action.model.urns import short_name
from cascade_action.report.words import describe_changes
from cascade_action.util.clock import DAY

UNDONE = "the upstream change was undone"
_COPY_WINDOW = 90 * DAY  # a column that was added this recently may be the copy that replaces a dropped one
_REMOVAL = Change(Kind.DROP_TABLE, evidence=("the catalog marks the table as removed",))
_NO_PAST = "the table was deleted and made again, and Cascade never saw the columns that it had"


class Adoption(Enum):
    """Whether any default branch has taken up an incident's change."""

    NO = auto()
    UNKNOWN = auto()  # a repository is out of reach, or reads a new name although no repair was seen to merge
    YES = auto()


@dataclass(frozen=True)
class Circumstances:
    """What is known of an incident beside its events."""

    facts: DatasetFacts
    declared: Mapping[str, str] = field(default_factory=dict)  # renames, from the configuration
    adoption: Adoption = Adoption.NO
    declined: bool = False  # a person closed a pull request for it
    removals: int = 0  # of tables, in this pass
    precedents: Precedents = field(default_factory=Precedents)
    profiles: Sequence[Json] = ()  # the dataset's, the newest first
    now: int = 0
    pairing: Pairing | None = None  # what the table became, if it is removed and has a successor


def count_removals(records: Iterable[IncidentRecord]) -> int:
    return sum(map(_is_unconfirmed_removal, records))


def apparent_changes(history: History, incident: str, known: Circumstances) -> tuple[Change, ...]:
    """The changes in the credible schemas of an incident, before it is confirmed."""
    record = history[incident]
    if record.phase is Phase.PLANNED or unconfirmed(record).removed:
        return ()
    return _net_changes(history, record, _weighed(record)[0], known)


def may_hide_rename(changes: Sequence[Change]) -> bool:
    """Whether more evidence could show a rename where these have a question, or a drop beside an addition."""
    return {Kind.DROP, Kind.ADD} <= {change.kind for change in changes} or not all(each.certain for each in changes)


def confirm(history: History, incident: str, known: Circumstances) -> History:
    """The history once an incident's inbox is confirmed, held, or found to undo the change."""
    record = history[incident]
    if record.inbox is None or record.phase is Phase.PLANNED:
        return history
    if record.may_be_old and known.facts.warehouse_sibling:
        return history.discard(record, GONE_ALONE)
    history = with_activity(history, record, known.now)
    if record.is_confirmed and _must_split(history, record, known):
        history, record = split(history, record)
        history = _with_answers(history, incident, known)
    inbox, (schemas, doubt) = unconfirmed(record), _weighed(record)
    if inbox.removed and known.pairing:
        return _confirm_move(history, record, schemas, known.pairing, known)
    changes = (_REMOVAL,) if inbox.removed else _net_changes(history, record, schemas, known)
    if inbox.removed:
        doubt = "" if inbox.vouched_for or is_flapping(record) else inbox.hold
        if not doubt and _is_unconfirmed_removal(record):
            doubt = mass_removal_doubt(known.removals)
    if not (doubt or inbox.vouched_for or record.is_confirmed):
        doubt = disagreement(changes, known.facts)
    doubted = tuple(schema for schema in inbox.schemas[-1:] if shape(schema) not in map(shape, schemas[-1:]))
    # What is held is not acted on, but people must see it.
    reported = _net_changes(history, record, schemas + doubted, known) if doubted and not inbox.removed else changes
    view = known.facts.view if inbox.removed else None
    record = replace(record, net=replace(record.net, platform=known.facts.platform), view=view)
    if doubt and (waiting := waiting_for_table(record, known.facts, known.now)):
        return history.put(replace(waiting, net=replace(record.net, changes=reported)))
    if flapping := held_as_flap(history, record, reported):
        return history.put(flapping)
    net = replace(record.net, schemas=schemas, successor_schemas=0, is_unlikely=False)
    record = replace(record, net=net, inbox=Held(doubt, doubted, inbox.removed) if doubt else None)
    if not doubt or (record.is_confirmed and schemas):
        return _with_hold_kept(_accept(history, record, changes), record, known)
    return history.put(replace(record, net=replace(net, changes=reported)))


def split(history: History, record: IncidentRecord) -> tuple[History, IncidentRecord]:
    """Supersedes an incident, and returns the new one that takes over its inbox."""
    later = history.new_record(record.net.last_event, record.net.schemas[-1])
    net, inbox = (
        replace(later.net, run_ids=record.net.run_ids, merged=record.net.merged),
        replace(unconfirmed(record), hold=""),
    )
    later = replace(later, net=net, inbox=inbox, schedule=Schedule(record.schedule.due))
    note = f"the table changed again, which is incident {later.id}"
    return history.put(replace(record, phase=Phase.SUPERSEDED, inbox=None), note).put(later), later


def after_late_merge(history: History, incident: str, now: int) -> History:
    """A repair was merged although its change was undone, before it could be withdrawn. A new incident reverses it."""
    record = history[incident]
    if record.closed != Standing(State.CANCELLED, UNDONE) or record.phase is not Phase.ACTIVE or record.net.is_move:
        return history
    made = [other for other in history.after(record) if other.is_made]
    undoing = invert(record.net.changes)
    columns = {change.column for change in undoing}
    changes = tuple(c for c in reduce(compose, (other.net.changes for other in made), undoing) if c.column in columns)
    if not changes:
        return history
    schemas = apply_changes(record.net.schemas[0], record.net.changes), history.dataset.schema or ()
    later = replace(
        history.new_record(now, None),
        phase=Phase.SUPERSEDED if history.current else Phase.ACTIVE,
        net=NetChange(schemas, changes, platform=record.net.platform, last_event=now),
        schedule=Schedule(now),
    )
    note = f"its repair was merged all the same, so incident {later.id} takes it back"
    return history.put(replace(record, phase=Phase.SUPERSEDED), note).put(later)


def _confirm_move(
    history: History, record: IncidentRecord, own: tuple[Schema, ...], pairing: Pairing, known: Circumstances
) -> History:
    """The successor's columns are compared with the table's as if they had changed in place."""
    inbox, (net, doubt) = unconfirmed(record), with_successor(record, own, pairing)
    record = replace(record, net=replace(record.net, platform=known.facts.platform), view=None)
    net = replace(net, platform=known.facts.platform)
    if doubt:
        changes = record.net.changes if record.is_confirmed else (_REMOVAL,)
        return history.put(
            replace(record, net=replace(record.net, changes=changes), inbox=Held(doubt, inbox.schemas, True))
        )
    changes = (move_of(record, pairing), *_net_changes(history, record, net.schemas, known))
    if flapping := held_as_flap(history, record, changes):
        return history.put(flapping)
    dismissed = record.dismissed and record.net.is_move
    return _accept(history, replace(record, net=net, inbox=None, dismissed=dismissed), changes)


def _accept(history: History, record: IncidentRecord, changes: tuple[Change, ...]) -> History:
    earlier, was, now = record.net.changes, _columns(record.net.changes), _columns(changes)
    if (not changes or (was and not now)) and (record.is_confirmed or record.published):
        return history.put(
            cancelled(record, UNDONE if record.is_confirmed else "the catalog shows the table as it was")
        )
    if not changes:
        return history.discard(record, UNDONE)
    if changes == earlier and record.is_confirmed:
        return history.put(record)
    former_names = {**record.net.former_names, **(_old_names(earlier) if record.is_confirmed else {})}
    # The record's impact may be that of another change, or of an earlier turn of a flap.
    is_own_impact = was <= now and (record.is_confirmed or record.risk is not None)
    successor = record.net.successor if move_among(changes) else ""
    is_first = not (record.is_confirmed or record.repos)
    accepted = replace(
        record,
        phase=record.phase if record.is_confirmed else Phase.ACTIVE,
        net=replace(record.net, changes=changes, former_names=former_names, successor=successor),
        dismissed=record.dismissed and now <= was,
        impact=record.impact if is_own_impact else None,
        risk=None,
        refused=earlier_refusals(history, record, changes) if is_first else record.refused,
        unasked=earlier_closed_drafts(history, record, changes) if is_first else record.unasked,
    )
    return history.put(accepted, f"{short_name(record.dataset)}: {describe_changes(changes, most=20)}")


def _with_hold_kept(history: History, record: IncidentRecord, known: Circumstances) -> History:
    """If the credible schemas have undone the incident, a new one holds the doubtful schema that came after them."""
    if record.inbox is None or history[record.id].is_open:
        return history
    later = history.new_record(record.net.last_event, record.net.schemas[-1])
    changes = _net_changes(history, later, (*later.net.schemas, *record.inbox.schemas), known)
    net = replace(later.net, changes=changes, platform=record.net.platform)
    later = replace(later, net=net, inbox=record.inbox, schedule=Schedule(record.schedule.due))
    return history.put(replace(history[record.id], inbox=None)).put(later)


def _with_answers(history: History, incident: str, known: Circumstances) -> History:
    """An answer may have come together with the event that supersedes its incident."""
    record = history[incident]
    stated = {*record.net.answers, *(each.old for each in record.net.merged)}
    if not any(change.column in stated and not change.certain for change in record.net.changes):
        return history
    return _accept(history, record, _net_changes(history, record, record.net.schemas, known))


def _must_split(history: History, record: IncidentRecord, known: Circumstances) -> bool:
    """Events fold into an incident only while it is certain that no repository has taken up the change as it stood."""
    if record.net.is_gone:
        return False
    if unconfirmed(record).removed:
        return known.adoption is not Adoption.NO
    step = _net_changes(history, record, (*record.net.schemas[-1:], *_weighed(record)[0][-1:]), known)
    had = {column.name for schema in record.net.schemas[-1:] for column in schema}
    step = tuple(change for change in step if not (change.overlap is Overlap.BEGINS and change.to in had))
    # The rows of a column that a loader renames twice lie in three columns, which takes one repair upon another.
    is_renamed_again = any(change.overlap and change.column in _old_names(record.net.changes) for change in step)
    if not step or known.adoption is Adoption.YES or is_renamed_again:
        return bool(step)
    new_names = _old_names(record.net.changes).keys()
    if (known.declined or record.refused) and _columns(step) - new_names:
        return True  # a refusal covers the columns that it was about, and no others
    own = {change.column for change in record.net.changes} | new_names
    again = (change for change in step if change.column in own and change.kind is not Kind.NULLABILITY)
    return known.adoption is Adoption.UNKNOWN and any(again)


def _net_changes(
    history: History, record: IncidentRecord, schemas: Sequence[Schema], known: Circumstances
) -> tuple[Change, ...]:
    if len(schemas) < 2:
        return ()
    others = (other for other in history.records if other.id != record.id and other.is_confirmed)
    past = [other for other in others if not (other.phase is Phase.PLANNED and other.is_cancelled)]
    recent = (change for other in past if other.opened > record.opened - _COPY_WINDOW for change in other.net.changes)
    answered = {old: new for other in past for old, new in other.net.answers.items() if old and new}
    gone = {column.name for column in schemas[0]} - {column.name for column in schemas[-1]}
    samples_before, samples_after = samples_around(known.profiles, gone)
    hints = Hints(
        in_place=known.facts.in_place,
        declared=known.declared,
        # An answer is remembered, and so is its reverse.
        answers={**{new: old for old, new in answered.items()}, **answered, **record.net.answers},
        merged=record.net.merged,
        origins_before=known.facts.origins,
        origins_after=known.facts.origins,
        added_earlier={change.column for change in recent if change.kind is Kind.ADD},
        platform=known.facts.platform,
        precedents=known.precedents,
        samples_before=samples_before,
        samples_after=samples_after,
        established=_established(record),
    )
    changes = loaded_changes(history, record, schemas, hints)
    return with_expressions(changes, record.net.expressions, schemas[-1], known.facts.platform)


def _established(record: IncidentRecord) -> dict[tuple[str, str], tuple[str, ...]]:
    """The evidence of each certain rename, by its old name and each name that the column has had since."""
    certain = [change for change in record.net.changes if change.kind is Kind.RENAME and change.certain]
    evidence = {change.column: change.evidence for change in certain}
    names = {**record.net.former_names, **_old_names(certain)}
    return {(old, new): evidence[old] for new, old in names.items() if old in evidence}


def _weighed(record: IncidentRecord) -> tuple[tuple[Schema, ...], str]:
    """The record's schemas with the credible ones of its inbox, and the doubt about the newest."""
    inbox, believed, doubt = unconfirmed(record), list(record.net.own_schemas), None
    for position, schema in enumerate(inbox.schemas, 1):
        vouched_for = inbox.vouched_for and position == len(inbox.schemas)
        doubt = None if vouched_for else suspicion(believed[-1], schema, record.net.merged) if believed else _NO_PAST
        if not doubt:
            shapes = [shape(known) for known in believed]
            # Coming back to an earlier schema undoes every step since.
            del believed[shapes.index(shape(schema)) if shape(schema) in shapes else len(believed) :]
            believed.append(schema)
    return tuple(believed), doubt or ""


def _is_unconfirmed_removal(record: IncidentRecord) -> bool:
    inbox = unconfirmed(record)
    return inbox.removed and not (record.is_confirmed or inbox.vouched_for or record.may_be_old)


def _old_names(changes: Sequence[Change]) -> dict[str, str]:
    """Each renamed column's old name by its new one: {"customer_id": "user_id"}."""
    return {change.to: change.column for change in changes if change.kind is Kind.RENAME and change.to}


def _columns(changes: Sequence[Change]) -> set[str]:
    return {change.column for change in changes if change.may_need_edits}
