"""Follows a name through the commits that were merged. They only explain a change that the catalog shows."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from cascade_action.model.change import Change, Kind
from cascade_action.model.merges import MergedChange, MergedFate


def merged_renames(
    merges: Sequence[MergedChange],
    olds: Collection[str],
    before: Collection[str],
    after: Collection[str],
    folded: Callable[[str], str] = str.casefold,
) -> Iterator[MergedFate]:
    """Those of `olds` that the merges, the oldest first, certainly renamed to a name that only `after` has.

    After `a` to `b` and then `b` to `c`, `a` became `c`; or `b`, if the second has not reached the table yet.
    """
    had = set(map(folded, before))
    came = {folded(name): name for name in after if folded(name) not in had}
    steps = [_Step(merge, folded) for merge in merges]
    for old in olds:
        if found := _followed(folded(old), steps, had, came):
            yield MergedFate(old, came[found[0]], found[1])


def merged_drops(merges: Sequence[MergedChange], changes: Sequence[Change]) -> Iterator[MergedFate]:
    """Of the columns that seem to be renamed or replaced, those that one commit dropped while it added the other."""
    steps = [_Step(merge, str.casefold) for merge in reversed(merges)]
    for change in (each for each in changes if each.kind in (Kind.RENAME, Kind.DROP) and not each.overlap):
        old, new = change.column.casefold(), (change.to or "").casefold()
        last = next((step for step in steps if old in step.went), None)
        if last and (drop := last.went[old]).kind is Kind.DROP and drop.certain and new in last.added:
            yield MergedFate(change.column, None, (f"{last.source} drops it, and adds {change.to} as a new column",))


def as_column_renames(merges: Sequence[MergedChange]) -> list[MergedChange]:
    """Only the moves, so that a table's name can be followed as a column's is."""

    def renames(merge: MergedChange) -> tuple[Change, ...]:
        moves = (each for each in merge.changes if each.kind is Kind.MOVE_TABLE)
        return tuple(replace(each, kind=Kind.RENAME, column=each.was or "") for each in moves)

    return [replace(merge, changes=renames(merge), rewritten=()) for merge in merges]


class _Step:
    """One merge, by folded names."""

    def __init__(self, merge: MergedChange, folded: Callable[[str], str]) -> None:
        self.source = merge.source
        self.went = {folded(each.column): each for each in merge.changes if each.kind in (Kind.RENAME, Kind.DROP)}
        renames = {old: each for old, each in self.went.items() if each.kind is Kind.RENAME and each.to}
        self.renamed = {old: folded(each.to or "") for old, each in renames.items() if each.certain}
        self.rewritten = set(map(folded, merge.rewritten))
        self.added = {folded(each.column) for each in merge.changes if each.kind is Kind.ADD}
        self.came = self.added | {folded(each.to or "") for each in renames.values()}


def _followed(
    old: str, steps: Sequence[_Step], had: Collection[str], came: Collection[str]
) -> tuple[str, tuple[str, ...]] | None:
    """The last of the column's names that is among those that came, with the evidence."""
    name: str | None = old
    trail: tuple[str, ...] = ()
    found = None
    for step in steps:
        new = step.renamed.get(name or "")
        if found and found[0] in step.came and step.renamed.get(old) != found[0]:
            found = None  # another column has taken the new name, unless this one returns to it below
        if new in had:  # the rename was reverted, or it is one that the catalog showed long ago
            name, trail, found = old, (), None
        elif name != old and old in step.came:  # another column has taken the old name
            if found:
                return None
            name, trail = old, ()
        elif name and new:
            change = step.went[name]
            name, trail = new, (*trail, f"{step.source} renames {change.column} to {change.to}")
            found = (new, trail) if new in came else found
        elif name in step.went:
            name = None
        if name != old and name in step.rewritten:  # as when `amount` becomes `cents`, and is multiplied by 100
            return None
    return found
