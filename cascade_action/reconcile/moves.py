"""Brings the incidents of removed tables in step with their successors. The rules are in `lifecycle`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from cascade_action.detect.successors import WINDOW
from cascade_action.lifecycle import moves as rules
from cascade_action.lifecycle.confirmation import count_removals
from cascade_action.lifecycle.dbt_nodes import without_followed_move
from cascade_action.lifecycle.decisions import decide
from cascade_action.lifecycle.loaders import with_renames_inherited
from cascade_action.lifecycle.new_urns import handed_over
from cascade_action.lifecycle.plans import awaits_its_view, with_successor_seen
from cascade_action.lifecycle.schedule import due_at
from cascade_action.lifecycle.schema_moves import Way, asked_way, for_the_rest
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.incident import State
from cascade_action.model.move import Pairing
from cascade_action.model.record import HumanDecision, IncidentRecord
from cascade_action.model.urns import DBT, platform_of
from cascade_action.reconcile.successors import SuccessorSearch
from cascade_action.reconcile.unit_of_work import UnitOfWork


def wake_predecessors(work: UnitOfWork) -> None:
    """An open move is due when its successor has news, which its repair has to follow."""
    changed = {record.dataset for record in work if record.inbox and record.is_due(work.now)}
    for record in work:
        if record.is_open and record.net.successor in changed and record.arrived is None:
            work.put(due_at(record, work.now))


def due_removals(work: UnitOfWork) -> list[str]:
    """The incidents of tables that are gone, whose successors are to be looked for now."""
    due = (each for each in work if each.is_due(work.now) and each.arrived is None and not each.error)
    last = (each for each in due if each is rules.last_removal(work.history(each.dataset)))
    return [
        each.id for each in last if each.is_open or not (each.net.is_move or work.history(each.dataset).dataset.same_as)
    ]


def take_pairings(
    work: UnitOfWork, incidents: Sequence[str], found: Mapping[str, Pairing], facts: Mapping[str, DatasetFacts]
) -> dict[str, Pairing]:
    """Hands over what only has a new URN, and returns the moves that count, by incident."""
    work.load(each.successor for each in found.values() if each.is_same_table)
    moves = {}
    for record in [work[incident] for incident in incidents]:
        pairing, urn = found.get(record.dataset), record.dataset
        if pairing and pairing.is_same_table:
            for history in handed_over(work.history(urn), work.history(pairing.successor), record, pairing.schema):
                work.update(history)
        elif pairing and not (platform_of(urn) == DBT and urn in facts and facts[urn].siblings):  # its table speaks
            moves[record.id] = pairing
    left = [work[each] for each in incidents if each in work and work.history(work[each].dataset).dataset.removed]
    removals = count_removals(each for each in left if each.id not in moves or moves[each.id].is_unlikely)
    moves = {incident: each for incident, each in moves.items() if rules.counts(each, work[incident], removals)}
    for record in left:
        work.update(rules.with_pairing(work.history(record.dataset), record, moves.get(record.id)))
    return moves


def drop_following_nodes(work: UnitOfWork, facts: Mapping[str, DatasetFacts]) -> None:
    for record in [each for each in work if each.is_open and each.dataset in facts and each.arrived is None]:
        history = without_followed_move(record, facts[record.dataset], work.history)
        if history is not work.history(record.dataset):
            work.update(history)


def hand_on_loaders_renames(work: UnitOfWork, dataset: str) -> None:
    """Tells the table that this one has certainly become of the loader's renames in it."""
    record = rules.last_removal(history := work.history(dataset))
    if record and record.is_made and record.net.is_move and record.net.successor and not record.net.is_move_in_doubt:
        work.update(with_renames_inherited(work.history(record.net.successor), history))


def follow_planned_moves(work: UnitOfWork, search: SuccessorSearch, incidents: Collection[str]) -> None:
    """A plan leaves a view under the old name, so only its successor shows that it was made, or rolled back."""
    tables = search.read({work[incident].net.successor for incident in incidents})
    for record in (work[incident] for incident in incidents):
        work.update(with_successor_seen(work.history(record.dataset), record, tables.get(record.net.successor)))


def due_plans(work: UnitOfWork) -> list[str]:
    return [record.id for record in work if record.is_due(work.now) and awaits_its_view(record)]


def answer_for_schema(work: UnitOfWork, decision: HumanDecision, way: Way) -> None:
    """Gives the other tables of a schema's move the same answer; a yes also to those that nothing reads."""
    is_yes, journal = any(decision.answers.values()), work.journal
    work.load(journal.datasets_at_work())
    work.load(journal.datasets_in(State.HARMLESS, State.RESOLVED, since=work.now - WINDOW) if is_yes else ())
    waiting = (each for each in work if asked_way(each) and each is rules.last_removal(work.history(each.dataset)))
    for answer in list(for_the_rest(decision, way, (each for each in waiting if each.is_open or is_yes))):
        record = replace(work[answer.incident], closed=None)
        work.update(decide(work.history(record.dataset).put(record), answer, work.now))


def reverse_late_move(work: UnitOfWork, record: IncidentRecord) -> None:
    """A repair was merged although the table had moved back. The incident of that return now has a reader."""
    back = rules.last_removal(work.history(record.net.successor))
    if back and back.closed and not back.is_cancelled:
        note = f"the repair for incident {record.id} was merged all the same"
        work.put(due_at(replace(back, closed=None), work.now), note)
