"""The tables that the base is still written for, as they were before an open incident changed them.

A broken model gives no rows on its table as it is now. On the earlier one it does, and its repair must give the same.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cascade_action.analysis import RepoSnapshot
from cascade_action.analysis.open_changes import OpenChanges
from cascade_action.check.differences import Difference
from cascade_action.check.revision import Revision
from cascade_action.detect import apply_changes, invert, same_family
from cascade_action.model.change import Change, Kind, TableChange, move_among
from cascade_action.model.schema import Schema
from cascade_action.repair import KnownTable, TableLookup
from cascade_action.sql.execution.query import matching_name


@dataclass(frozen=True)
class EarlierTable:
    given: TableChange  # as the incident has it
    now: KnownTable

    @property
    def name(self) -> str:
        return self.given.table.lower()

    @property
    def change(self) -> TableChange:
        """Of its columns. A suggestion counts, as merging a repair that follows it is how a person says yes."""
        changes = tuple(replace(each, certain=True) for each in self.given.changes if _matters_to_a_run(each))
        before = apply_changes(self.now.columns, invert(changes))
        return replace(self.given, changes=changes, before=before, after=self.now.columns)

    @property
    def columns(self) -> Schema:
        return self.change.before or ()


def earlier_tables(
    snapshot: RepoSnapshot, sides: Sequence[Revision], edits: Sequence[Difference], incidents: OpenChanges
) -> list[EarlierTable]:
    """`snapshot` is the base's. A table whose change it has followed already is left out."""
    tables = snapshot.codebase().tables
    urns = {urn for name in set(_tables_in(sides, edits)) for table in tables(name) for urn in table.urns}
    found = [EarlierTable(each, now) for each in incidents.concerning(urns) if (now := _present(each, tables))]
    patch = snapshot.repair([_as_certain(each) for each in found])
    unrepaired = {cause for edit in patch.edits for cause in edit.causes}
    unrepaired |= {cause for leftover in patch.leftovers for cause in leftover.causes}
    return [each for each in found if each.given.is_among(unrepaired)]


def as_they_were(tables: TableLookup, earlier: Sequence[EarlierTable]) -> TableLookup:
    restored = [replace(each.now, full_name=each.name, columns=each.columns) for each in earlier]
    replaced = [each.now for each in earlier if each.now.full_name == each.name]

    def lookup(name: str) -> list[KnownTable]:
        others = (table for table in tables(name) if table not in replaced)
        return [*(table for table in restored if matching_name(name.lower(), [table.full_name])), *others]

    return lookup


def _tables_in(sides: Sequence[Revision], edits: Sequence[Difference]) -> Iterator[str]:
    """Those that the edited models build or read."""
    for each in edits:
        yield each.table
        for side in (side for side in sides if each.key in side.nodes):
            variants = side.definition(each.key).variants.values()
            yield from (read.relation for variant in variants for read in variant.reads.values())


def _present(change: TableChange, tables: TableLookup) -> KnownTable | None:
    move = move_among(change.changes)
    name = (move and move.to) or change.table
    found = [table for table in tables(name) if table.columns and table.platform == change.platform]
    return min(found, key=lambda table: table.full_name != name.lower(), default=None)


def _matters_to_a_run(change: Change) -> bool:
    if change.kind is Kind.RETYPE:
        return bool(change.was and change.to) and not same_family(change.was or "", change.to or "")
    return change.kind in (Kind.RENAME, Kind.DROP, Kind.ADD)


def _as_certain(table: EarlierTable) -> TableChange:
    move = move_among(table.given.changes)
    return replace(table.change, changes=(*([replace(move, certain=True)] if move else ()), *table.change.changes))
