"""Takes a table's change apart into its move and the rest, and shows the catalog as each of them needs it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cascade_action.model.change import Change, Kind, TableChange
from cascade_action.model.urns import ends_with
from cascade_action.repair.codebase import Codebase
from cascade_action.sql.analysis.known_tables import KnownTable, TableLookup
from cascade_action.sql.moves.binder import Move, MoveBinder
from cascade_action.sql.names import Name
from cascade_action.sql.schema_diff import SchemaDiff, listed
from cascade_action.util.groups import grouped


@dataclass(frozen=True)
class MovedTable:
    change: TableChange
    move: Change

    @property
    def new_name(self) -> str:
        """With the old name's first parts, if it is given without them."""
        new = (self.move.to or "").split(".")
        return ".".join([*self.change.table.split(".")[: -len(new)], *new])

    @property
    def columns(self) -> TableChange:
        """The other changes, as those of the new table."""
        others = tuple(each for each in self.change.changes if each.kind is not Kind.MOVE_TABLE)
        return replace(self.change, table=self.new_name, changes=others)


def split_moves(changes: Sequence[TableChange]) -> tuple[list[MovedTable], list[TableChange]]:
    """The moves to follow, and the changes of other tables. Among those, a move in doubt is a dropped table.

    So is one of a swap or a chain, as code cannot show which table it means by a name that both have had.
    """
    asked = [MovedTable(each, move) for each in changes for move in each.changes if move.kind is Kind.MOVE_TABLE]
    real = [each for each in asked if each.new_name.lower() != each.change.table.lower()]
    reused = {each.new_name.lower() for each in real} & {each.change.table.lower() for each in real}
    moves, others = [], {id(each): each for each in changes}
    for each in asked:
        if each not in real:
            others[id(each.change)] = each.columns
        elif (
            each.move.certain and each.move.to and reused.isdisjoint((each.new_name.lower(), each.change.table.lower()))
        ):
            moves.append(each)
            del others[id(each.change)]
        else:
            others[id(each.change)] = replace(each.change, changes=(Change(Kind.DROP_TABLE, to=each.move.to),))
    return moves, list(others.values())


def with_both_names(codebase: Codebase, tables: Sequence[MovedTable]) -> Codebase:
    """The codebase with both names in its catalog, which may list either. A new table is no rival for its old name."""
    lookup = _also(codebase.tables, [(each.new_name, each.change.table) for each in tables])
    lookup = _also(lookup, [(each.change.table, each.new_name) for each in tables])
    namesakes = [each.new_name for each in tables if Name.of(each.new_name).table == Name.of(each.change.table).table]
    return codebase.with_tables(_without(lookup, namesakes))


def with_new_names(codebase: Codebase, tables: Sequence[MovedTable]) -> Codebase:
    """The codebase with only the new names in its catalog."""
    lookup = _also(codebase.tables, [(each.change.table, each.new_name) for each in tables])
    return codebase.with_tables(_without(lookup, [each.change.table for each in tables]))


def move_binder(codebase: Codebase, dialect: str | None, tables: Sequence[MovedTable]) -> MoveBinder:
    binder, moves = codebase.binder(dialect), []
    for each in tables:
        change, shape = each.change, listed(each.change.before) if each.change.before else None
        old = binder.diff_for(replace(change, changes=(each.move,), after=None))
        old = replace(old, before=shape or old.before)
        new = SchemaDiff(each.new_name, (), old.before, causes=change.causes, platform=change.platform)
        was = binder.project.target.completed(old.name)
        changed = tuple(position for position, part in enumerate(new.name) if part and part != was[position])
        moves += [Move(old, new, changed)] if changed else []
    return MoveBinder(binder.resolver, moves)


def _also(lookup: TableLookup, pairs: Sequence[tuple[str, str]]) -> TableLookup:
    """A table that is listed under the first name of a pair, and not under the second, is found under that too."""
    by_last_part = grouped(
        (second.lower().rpartition(".")[2], (first.lower(), second.lower())) for first, second in pairs
    )

    def find(name: str) -> list[KnownTable]:
        found = list(lookup(name))
        for known, wanted in by_last_part.get(name.rpartition(".")[2], ()):
            if not any(ends_with(each.full_name, wanted) for each in found):
                copies = (
                    KnownTable(each.full_name.removesuffix(known) + wanted, each.columns, each.platform, each.instance)
                    for each in lookup(".".join(known.split(".")[-2:]))
                    if ends_with(each.full_name, known)
                )
                found += [each for each in copies if ends_with(each.full_name, name)]
        return found

    return find


def _without(lookup: TableLookup, names: Sequence[str]) -> TableLookup:
    hidden = {name.lower() for name in names}

    def is_hidden(table: KnownTable) -> bool:
        parts = table.full_name.split(".")
        return any(".".join(parts[start:]) in hidden for start in range(len(parts)))

    return lambda name: [each for each in lookup(name) if not is_hidden(each)]
