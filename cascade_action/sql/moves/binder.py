"""A moved table, and a binder to which its old name and its new one are the same table."""

from collections.abc import Sequence
from dataclasses import dataclass

from cascade_action.sql.analysis.name_resolver import Fit, NameResolver
from cascade_action.sql.analysis.project_binder import Found, ProjectBinder, Side
from cascade_action.sql.binding.values import Relation, meaning, open_relation
from cascade_action.sql.names import Name, Table
from cascade_action.sql.schema_diff import SchemaDiff

DATABASE, SCHEMA, TABLE = range(3)  # the positions of a name's parts


@dataclass(frozen=True, eq=False)
class Move:
    """A table under its old name and its new one. Both diffs have its columns from before any change to them."""

    old: SchemaDiff
    new: SchemaDiff
    changed: tuple[int, ...]  # the positions at which the names differ

    @property
    def spelled(self) -> Name:
        """The new name in the letter case in which it was given."""
        return Name(*("", "", *self.new.table.split("."))[-3:])

    @property
    def happened(self) -> str:
        return f"{self.old.table} becomes {self.new.table}"


class MoveBinder(ProjectBinder):
    """It binds with no table's columns known. A move alters none, and so each name keeps all that it might mean."""

    def __init__(self, resolver: NameResolver, moves: Sequence[Move]) -> None:
        # A name that fits both equally well is the old one, which comes first.
        super().__init__(resolver, [*(move.old for move in moves), *(move.new for move in moves)])
        self.moves = moves
        self._by_old = {move.old.key: move for move in moves}
        self._by_new = {move.new.key: move for move in moves}

    def leaving(self, table: Table) -> tuple[Move, Found] | None:
        """The move whose old table this is, or may be."""
        found = self.diff_of(table)
        if found is None or found.is_any_table or found.diff.key not in self._by_old:
            return None
        return self._by_old[found.diff.key], found

    def arriving(self, table: Table) -> Move | None:
        """The move whose new table this is."""
        found = self.diff_of(table)
        return self._by_new.get(found.diff.key) if found and found.fit is Fit.YES else None

    def identity(self, table: Table) -> str:
        """What stands for the table in a meaning, which is the same on both sides of a move."""
        leaving = self.leaving(table)
        move = leaving[0] if leaving else self.arriving(table)
        return move.new.key if move else table.identity

    def _relation(self, table: Table, side: Side) -> Relation:
        if self._following:  # a template has asked for a model's columns
            return super()._relation(table, side)
        return open_relation(meaning(self.identity(table)))
