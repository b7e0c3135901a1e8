"""What an incident requires of the repositories, given the dataset's other incidents."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import reduce
from itertools import product

from cascade_action.detect import compose, of_columns
from cascade_action.lifecycle.confirmation import UNDONE
from cascade_action.lifecycle.flaps import flapping_columns, is_flapping
from cascade_action.lifecycle.history import History
from cascade_action.model.change import Change, DatasetChange, Kind, Overlap, Reversal, TableChange
from cascade_action.model.incident import State
from cascade_action.model.patch import Leftover
from cascade_action.model.record import IncidentRecord, Phase, Standing
from cascade_action.model.urns import short_name
from cascade_action.util.digest import digest


def required_change(history: History, record: IncidentRecord) -> DatasetChange:
    whole = _carried_through(history, record)
    reversal = _reversal(history, record, whole)
    undoing = set(reversal.changes if reversal else ())
    rest = replace(whole, changes=tuple(change for change in whole.changes if change not in undoing))
    parts = (reversal, rest, _former_names(record, rest), _at_successor(record, rest))
    if record.net.is_move_in_doubt:  # then so is every change to a column, and all that is known is that it is gone
        parts = (None, replace(whole, changes=(Change(Kind.DROP_TABLE),), after=None), None, None)
    return DatasetChange(
        record.dataset,
        whole,
        parts=tuple(part for part in parts if part and part.changes),
        parts_by_repo={status.repo: () for status in record.repos if status.unverifiable},
        offered={status.repo: status.outputs for status in record.repos if status.outputs},
        passed_on={status.repo: status.passed_on for status in record.repos if status.passed_on},
        ids={status.repo: status.ids for status in record.repos if status.ids},
        is_planned=record.phase is Phase.PLANNED,
        gaps=tuple(_waiting_for_answer(history, record)),
        lineage_readers=record.impact.lineage_readers if record.impact else (),
        former_readers=record.impact.readers_by_repo if record.impact else {},
    )


def is_undone(history: History, record: IncidentRecord) -> bool:
    """Whether later incidents have taken back all that a superseded one required."""
    is_superseded = record.phase is Phase.SUPERSEDED
    return is_superseded and not any(change.may_need_edits for change in _carried_through(history, record).changes)


def pausing_flap(history: History, record: IncidentRecord) -> str:
    """The later incident that holds a flap of a superseded one's columns; empty if none does.

    Any repair is wrong at every other turn. The incident stays open, as the flap may end where it is needed.
    """
    if record.phase is not Phase.SUPERSEDED or not record.is_open:
        return ""
    if (later := history.current) is None or not is_flapping(later):
        return ""
    names = {name for each in _carried_through(history, record).changes for name in (each.column, each.to)}
    return "" if names.isdisjoint(flapping_columns(history)) else later.id


def why_over(history: History, record: IncidentRecord) -> str:
    """The reason for cancelling an incident that `is_undone`."""
    ending = (other for other in history.after(record) if any(c.overlap is Overlap.ENDS for c in other.net.changes))
    later = next(ending, None) if any(change.overlap for change in record.net.changes) else None
    return f"the old column has gone, and incident {later.id} has the repair for that" if later else UNDONE


def fingerprint(required: DatasetChange) -> str:
    """A digest of the changes that a patch would be for. Proposals store it, so the recipe never changes."""
    edited = ([c for c in part.changes if c.may_need_edits and c.certain] for part in required.parts)
    return digest(*(digest(*map(_identity, changes)) for changes in edited))


def reuses_a_name(change: TableChange) -> bool:
    """After a swap, repaired SQL still names the old column, so repairing it again would break it."""
    present = {column.name.lower() for column in change.after or ()}
    return any(
        each.kind is Kind.RENAME and not each.overlap and each.column.lower() in present for each in change.changes
    )


def returned_columns(
    history: History, record: IncidentRecord, repo: str, files: Mapping[str, bytes]
) -> Iterator[Leftover]:
    """A merged repair took a dropped column out, and now it is back. Whether it means the same, a person must say."""
    for earlier, column, path in taken_out(history, record, repo):
        if path in files and column.encode() not in files[path].lower():
            reason = f"{column} is back, and was taken out of this file for incident {earlier}; revert that"
            yield Leftover(path, 1, reason, (record.id,))


def taken_out(history: History, record: IncidentRecord, repo: str) -> Iterator[tuple[str, str, str]]:
    """Each earlier incident that dropped a column which this one adds, with the column and a file of its repair."""
    added = {change.column.lower() for change in record.net.changes if change.kind is Kind.ADD}
    for earlier in history.before(record) if added else ():
        dropped = {change.column.lower() for change in earlier.net.changes if change.kind is Kind.DROP}
        yield from product([earlier.id], sorted(added & dropped), earlier.status_in(repo).findings.changed)


def _identity(change: Change) -> tuple[str | None, ...]:
    how = (change.overlap.value if change.overlap else "", change.expression)
    return change.kind.value, change.column, change.to, *filter(None, how)


def _carried_through(history: History, record: IncidentRecord) -> TableChange:
    """A superseded incident is carried through the later ones: SQL that still reads `a` after a -> b -> c needs `c`."""
    own = record.incident.table_change
    if record.phase is not Phase.SUPERSEDED:
        return own
    # A removed table is its own incident's business. Should it return, this one's repairs are needed as they were.
    later = [other for other in history.after(record) if _has_happened(other) and not other.net.is_gone]
    columns = {change.column for change in own.changes}
    net = reduce(compose, (other.net.changes for other in later), own.changes)
    # The end of a loader's rename breaks the build, so it is news, whatever people said to its start.
    ends = {change.column for change in own.changes if change.overlap is Overlap.BEGINS}
    changes = tuple(c for c in net if c.column in columns and not (c.overlap is Overlap.ENDS and c.column in ends))
    # A planned rename may be made in two steps, of which the first looked like a drop.
    renamed = {change.column for change in changes if change.kind is Kind.RENAME}
    changes = tuple(c for c in changes if not (c.kind is Kind.DROP and c.column in renamed))
    return replace(own, changes=changes, before=None, after=[record, *later][-1].incident.table_change.after)


def _has_happened(record: IncidentRecord) -> bool:
    """Also true of one that was cancelled because, with the later incidents, it leaves nothing to edit."""
    is_undone_later = record.phase is Phase.SUPERSEDED and record.closed == Standing(State.CANCELLED, UNDONE)
    return record.is_made or (is_undone_later and not record.net.is_move)


def _waiting_for_answer(history: History, record: IncidentRecord) -> Iterator[str]:
    """After a -> b, a doubt about `b` concerns the readers of `a`, even if nothing reads `b`."""
    changes = record.net.changes
    may_be_renamed = (Kind.DROP,) if any(change.kind is Kind.ADD for change in changes) else ()
    doubted = {change.column for change in changes if not change.certain or change.kind in may_be_renamed}
    for earlier in (each for each in history.before(record) if each.is_open and each.phase is Phase.SUPERSEDED):
        for name in sorted(doubted.intersection(change.to for change in earlier.net.changes)):
            yield f"the repairs for incident {earlier.id} depend on what became of {name}"


def _reversal(history: History, record: IncidentRecord, whole: TableChange) -> Reversal | None:
    """The part of a change that undoes renames of the incident that it superseded."""
    earlier = next((other for other in reversed(history.before(record)) if other.is_confirmed), None)
    if earlier is None or earlier.phase is not Phase.SUPERSEDED:
        return None
    made = {(change.to, change.column) for change in earlier.net.changes if change.kind is Kind.RENAME}
    undoing = tuple(change for change in whole.changes if (change.column, change.to) in made)
    return replace(Reversal(**vars(whole), earlier=earlier.incident.table_change), changes=undoing)


def _at_successor(record: IncidentRecord, whole: TableChange) -> TableChange | None:
    """SQL may have a moved table's new name and still its old columns, as when an answer about one comes later."""
    if not record.net.successor or record.phase is Phase.PLANNED or reuses_a_name(whole):
        return None
    columns = of_columns(whole.changes)
    is_needed = any(change.may_need_edits for change in columns)
    return replace(whole, table=short_name(record.net.successor), changes=columns) if is_needed else None


def _former_names(record: IncidentRecord, whole: TableChange) -> TableChange | None:
    """After a -> b -> c, SQL may yet come to read `b`, as when a branch that someone took over is merged."""
    if not record.net.former_names:
        return None
    latest = {change.column: change for change in whole.changes if change.kind in (Kind.RENAME, Kind.DROP)}
    present = {column.name for column in whole.after or ()}
    former = ((name, latest.get(first)) for name, first in record.net.former_names.items() if name not in present)
    return replace(whole, changes=tuple(replace(each, column=name) for name, each in former if each), before=None)
