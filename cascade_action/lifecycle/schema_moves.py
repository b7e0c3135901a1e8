"""Tables that seem to have gone from one schema to another under their own names are one question."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from cascade_action.model.change import move_among
from cascade_action.model.move import TABLE
from cascade_action.model.record import HumanDecision, IncidentRecord
from cascade_action.model.urns import dataset_key

Way = tuple[str, ...]  # the platform, the environment, the old schema and the new one


def way_of(record: IncidentRecord) -> Way | None:
    """None unless the table moved under its own name, and has no other candidate."""
    move, key = move_among(record.net.changes), dataset_key(record.dataset)
    if move is None or move.alternatives or key is None:
        return None
    (old, _, name), (new, _, new_name) = key.name.lower().rpartition("."), (move.to or "").lower().rpartition(".")
    return (key.platform, key.env, old, new) if name == new_name else None


def asked_way(record: IncidentRecord) -> Way | None:
    """Its way, while that is a question."""
    is_asked = record.net.is_move_in_doubt and TABLE not in record.net.answers and record.is_made
    return way_of(record) if is_asked and not record.dismissed else None


def answered_way(decision: HumanDecision, record: IncidentRecord) -> Way | None:
    """The way that a decision is a yes or a no to. Any other name is about its own table alone."""
    move = move_among(record.net.changes)
    is_meant = (
        move
        and TABLE in decision.answers
        and (decision.answers[TABLE] or move.to or "").lower() == (move.to or "").lower()
    )
    return asked_way(record) if is_meant else None


def for_the_rest(decision: HumanDecision, way: Way, records: Iterable[IncidentRecord]) -> Iterator[HumanDecision]:
    """The same answer for each other table that waits for it."""
    for record in records:
        if asked_way(record) == way and (move := move_among(record.net.changes)):
            yield replace(decision, incident=record.id, answers={TABLE: decision.answers[TABLE] and move.to})
