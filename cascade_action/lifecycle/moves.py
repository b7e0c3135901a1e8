"""A removed table that has a successor: what people have said of it, and what its incident makes of that."""

from dataclasses import replace
from typing import NamedTuple

from cascade_action.detect import suspicion
from cascade_action.lifecycle.folding import shape
from cascade_action.lifecycle.history import History, unconfirmed
from cascade_action.lifecycle.mass_removals import MANY_TABLES, is_mass_removal
from cascade_action.model.change import Change, Kind, move_among
from cascade_action.model.move import TABLE, Pairing, SeenTable
from cascade_action.model.record import IncidentRecord, NetChange, Phase, TrackedDataset
from cascade_action.model.schema import Schema
from cascade_action.model.urns import platform_of, short_name

_ANSWERED = "a person said so"


class StatedMove(NamedTuple):
    name: str | None  # None if a person said that nothing replaces the table
    evidence: tuple[str, ...]
    urn: str = ""  # where it is known
    is_answer: bool = False


def as_seen(dataset: TrackedDataset) -> SeenTable:
    return SeenTable(dataset.urn, dataset.schema, dataset.removed, dataset.presence, dataset.identity)


def last_removal(history: History) -> IncidentRecord | None:
    """The incident of a table that is gone now, whether it is open or not."""
    records = (each for each in reversed(history.records) if each.phase in (Phase.NEW, Phase.ACTIVE))
    record = history.current or next(records, None)
    return record if record and history.dataset.removed and unconfirmed(record).removed else None


def has_moved(history: History) -> bool:
    """Whether a table is gone, and has a successor or a new URN."""
    record = last_removal(history)
    return bool(history.dataset.same_as or (record and record.is_made and record.net.is_move))


def last_columns(history: History) -> Schema | None:
    """A hard delete empties the schema first, so the incident may know more than the dataset."""
    record = last_removal(history)
    earlier = (*record.net.own_schemas, *unconfirmed(record).schemas) if record else ()
    return next(filter(None, (history.dataset.schema, *reversed(earlier))), None)


def stated_move(history: History, old: SeenTable, declared: str | None) -> StatedMove | None:
    """What became of a table by the word of a person or a merged commit, or by what its incident has established."""
    net = record.net if (record := last_removal(history)) else NetChange()
    move, replacement = move_among(net.changes), old.identity.replacement
    if TABLE in net.answers:
        return StatedMove(net.answers[TABLE], (_ANSWERED,), is_answer=True)
    if declared:
        return StatedMove(declared, ("`moves:` in the configuration says so",))
    if replacement and platform_of(replacement) == platform_of(old.urn):
        return StatedMove(short_name(replacement), ("its deprecation names the replacement",), replacement)
    if merged := next((each for each in reversed(net.merged) if each.old == TABLE), None):
        return StatedMove(merged.new, merged.evidence)
    if history.dataset.same_as:
        return StatedMove(short_name(history.dataset.same_as), (), history.dataset.same_as)
    return StatedMove(move.to, move.evidence, net.successor) if move and move.certain else None


def remembered(pairing: Pairing, old: History, new: History) -> Pairing:
    """A suggestion is certain if the table is known to have made this move, or its reverse, before."""
    for history, other, verb in ((old, new, "repeats"), (new, old, "undoes")):
        for record in reversed(history.records):
            move = move_among(record.net.changes)
            is_earlier = record is not last_removal(old) and record.is_confirmed
            if move and move.certain and is_earlier and record.net.successor == other.dataset.urn:
                evidence = (f"it {verb} the move of incident {record.id}",)
                return replace(pairing, certain=True, evidence=evidence, alternatives=(), is_unlikely=False)
    return pairing


def moved_on(first: Pairing, second: Pairing) -> Pairing:
    """Two moves of one table as one."""
    between = () if second.is_same_table else (f"{first.name} has moved on since",)
    return replace(
        second,
        name=first.name if second.is_same_table else second.name,
        certain=first.certain and second.certain,
        evidence=tuple(dict.fromkeys((*first.evidence, *between, *second.evidence))),
        is_same_table=first.is_same_table and second.is_same_table,
        via=(first.successor, *second.via),
    )


def counts(pairing: Pairing, record: IncidentRecord, removals: int) -> bool:
    """An unlikely successor neither explains one of many removals, nor is it worth a closed incident."""
    is_one_of_many = is_mass_removal(record) or (removals >= MANY_TABLES and not record.is_confirmed)
    return not (pairing.is_unlikely and (is_one_of_many or record.closed))


def with_pairing(history: History, record: IncidentRecord, pairing: Pairing | None) -> History:
    """The history with the incident to be confirmed again, and open, if this is news to it."""
    if (record.inbox and record.is_open) or not _is_news(record, pairing):
        return history
    if record.closed and (record.net.is_move or history.dataset.dropped_with):
        return history
    return history.put(replace(record, closed=None, inbox=unconfirmed(record)))


def move_of(record: IncidentRecord, pairing: Pairing) -> Change:
    old, evidence, others = short_name(record.dataset), pairing.evidence, pairing.alternatives
    return Change(Kind.MOVE_TABLE, TABLE, pairing.name, pairing.certain, old, evidence=evidence, alternatives=others)


def with_successor(record: IncidentRecord, own: tuple[Schema, ...], pairing: Pairing) -> tuple[NetChange, str]:
    """The net change with the successor's schemas after the table's `own`, and why it is held, if it is."""
    net, inbox, schema = record.net, unconfirmed(record), pairing.schema
    if not pairing.successor:
        return net, f"the catalog has no table {pairing.name}, to which this one is said to have moved"
    later = net.schemas[len(net.own_schemas) :] if net.successor in (pairing.successor, *pairing.via) else ()
    doubt = ""
    if own and schema:
        fault = suspicion((*own, *later)[-1], schema, net.merged)
        if fault and not later and pairing.certain:  # a later fault is the business of the successor's own incident
            doubt = f"it became {pairing.name}, but {fault}"
            doubt = "" if inbox.vouched_for and inbox.hold == doubt else doubt
        if not (doubt or (fault and later)):
            shapes = list(map(shape, later))
            later = (*later[: shapes.index(shape(schema)) if shape(schema) in shapes else None], schema)
    net = replace(net, schemas=(*own, *later), successor_schemas=len(later))
    return replace(net, successor=pairing.successor, is_unlikely=pairing.is_unlikely), doubt


def _is_news(record: IncidentRecord, pairing: Pairing | None) -> bool:
    net = record.net
    if pairing is None or not pairing.successor:  # a name that the catalog lacks was held when it was given
        return pairing is None and net.is_move
    has_changed = bool(net.schemas and pairing.schema) and shape(net.schemas[-1]) != shape(pairing.schema)
    is_same = (net.successor, net.is_unlikely) == (pairing.successor, pairing.is_unlikely)
    return has_changed or not is_same or move_among(net.changes) != move_of(record, pairing)
