"""What each case asks of the repositories, in the repair engine's terms."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product

from cascade_action.detect import compose
from cascade_action.model.case import Case
from cascade_action.model.change import Change, Kind, TableChange
from cascade_action.model.incident import Incident
from cascade_action.model.patch import Leftover
from cascade_action.model.urns import DatasetKey, dataset_key
from cascade_action.reconcile.docket import Docket, digest


def table_change(incident: Incident, changes: Sequence[Change] | None = None) -> TableChange:
    key = dataset_key(incident.dataset) or DatasetKey("", incident.dataset, "")
    before, after = (incident.schemas[0] or None, incident.schemas[-1] or None) if incident.schemas else (None, None)
    if changes is not None:
        before = None  # these are not the incident's own changes, so its first schema does not precede them
    changes = tuple(changes or incident.changes)
    return TableChange(key.name, changes, before, after, incident.platform or key.platform, (incident.id,))


def demand(case: Case, docket: Docket) -> TableChange:
    """A superseded case is carried through the later ones: SQL that still reads `a` after a->b->c needs `c`."""
    if not case.superseded:
        return table_change(case.incident)
    history = docket.history(case.dataset)
    later = [other.incident for other in history[history.index(case) + 1 :] if other.accepted and not other.cancelled]
    # A removed table is its own incident's business. Should it return, this one's repairs are needed as they were.
    later = [incident for incident in later if all(change.kind is not Kind.DROP_TABLE for change in incident.changes)]
    own = {change.column for change in case.incident.changes}
    net = reduce(compose, (incident.changes for incident in later), case.incident.changes)
    changes = tuple(change for change in net if change.column in own)
    newest = later[-1] if later else case.incident
    return replace(table_change(case.incident), changes=changes, before=None, after=table_change(newest).after)


def former_names(case: Case, whole: TableChange) -> TableChange:
    """After a->b->c, SQL may yet come to read `b`, as when a branch that someone took over is merged."""
    fates = {change.column: change for change in whole.changes if change.kind in (Kind.RENAME, Kind.DROP)}
    present = {column.name for column in whole.after or ()}
    former = ((name, fates.get(first)) for name, first in case.former_names.items() if name not in present)
    return replace(whole, changes=tuple(replace(fate, column=name) for name, fate in former if fate), before=None)


def returned_columns(case: Case, docket: Docket, repo: str, files: Mapping[str, bytes]) -> Iterator[Leftover]:
    """A merged repair took a dropped column out, and now it is back. Whether it means the same, a person must say."""
    added = {change.column.lower() for change in case.incident.changes if change.kind is Kind.ADD}
    history = docket.history(case.dataset) if added else [case]
    for earlier in history[: history.index(case)]:
        progress = earlier.progress_in(repo)
        dropped = {change.column.lower() for change in earlier.incident.changes if change.kind is Kind.DROP}
        for column, path in product(sorted(added & dropped), progress.findings.changed if progress else ()):
            if path in files and column.encode() not in files[path].lower():
                reason = f"{column} is back, and was taken out of this file for incident {earlier.id}; revert that"
                yield Leftover(path, 1, reason, (case.id,))


def reversal(case: Case, docket: Docket) -> tuple[TableChange, TableChange] | None:
    """Where a case undoes renames of the one that it superseded: that earlier change, and the part that undoes it."""
    history = docket.history(case.dataset)
    earlier = next((each for each in reversed(history[: history.index(case)]) if each.accepted), None)
    if earlier is None or not earlier.superseded:
        return None
    made = {(change.to, change.column) for change in earlier.incident.changes if change.kind is Kind.RENAME}
    whole = demand(case, docket)
    undoing = tuple(change for change in whole.changes if (change.column, change.to) in made)
    return (table_change(earlier.incident), replace(whole, changes=undoing)) if undoing else None


def reuses_a_name(change: TableChange) -> bool:
    """After a swap, repaired SQL still names the old column, so repairing it again would break it."""
    present = {column.name.lower() for column in change.after or ()}
    return any(each.kind is Kind.RENAME and each.column.lower() in present for each in change.changes)


def fingerprint(change: TableChange) -> str:
    return digest(*((c.kind.value, c.column, c.to) for c in change.changes if c.may_need_edits and c.certain))
