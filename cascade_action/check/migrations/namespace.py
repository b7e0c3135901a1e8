"""Which table each name stands for as a migration runs, and what the readers of each name get in the end."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from cascade_action.detect import Hints, apply_changes, compose, net_changes, retype
from cascade_action.model.change import Change, Kind, Retyping, TableChange
from cascade_action.model.schema import Schema


@dataclass(frozen=True)
class Contents:
    """What stands under a name."""

    columns: Schema | None  # None if they are not known
    origin: str = ""  # the name before the migration of the table that it is or copies; empty if it is made anew
    changes: tuple[Change, ...] = ()  # to the columns of that table
    is_copy: bool = False
    is_empty: bool = False  # it is made without rows, and no query has filled it
    dropped: frozenset[str] = frozenset()  # that table's columns whose values are gone, in lower case


class Namespace:
    def __init__(self, columns_of: Callable[[str], Schema | None], dialect: str) -> None:
        """`columns_of` gives a table's columns before the migration."""
        self._columns_of, self._dialect = columns_of, dialect
        self._now: dict[str, Contents | None] = {}  # None once a name is given up
        self._paths: dict[str, str] = {}  # the first file that touches each name that was there before
        self._spellings: dict[str, str] = {}  # of new names
        self._dropped: set[str] = set()
        self._vacated: set[str] = set()  # the names whose tables got other names
        self._emptied: dict[str, str] = {}  # the file that makes each dropped table again, without rows
        self._cascaded: dict[str, str] = {}  # the file that drops each table together with the views on it
        self._altered: set[tuple[str, str]] = set()  # tables and columns, also where nothing changes in the end

    def get(self, name: str) -> Contents | None:
        return self._now[name] if name in self._now else Contents(self._columns_of(name), name)

    def has_touched(self, name: str) -> bool:
        return name in self._now

    def has_altered(self, name: str, column: str) -> bool:
        now = self.get(name)
        return now is None or now.origin != name or (name, column.lower()) in self._altered

    def is_new(self, name: str, column: str) -> bool:
        """Whether the migration makes the column or its table, so that it has no reader yet."""
        contents, before = self._now.get(name), self._columns_of(name)
        if contents is None or column.lower() in (each.name.lower() for each in before or ()):
            return False
        added = (change.column.lower() for change in contents.changes if change.kind is Kind.ADD)
        return column.lower() in added or not (contents.origin or name in self._paths)

    def alter(self, path: str, name: str, step: Sequence[Change]) -> None:
        if old := self.get(name):
            self._altered |= {(name, change.column.lower()) for change in step}
            step = [each for change in step for each in self._judged(change, old.columns or ())]
            changes = compose(old.changes, step)
            columns = old.columns and apply_changes(old.columns, step)
            dropped = old.dropped | {change.column.lower() for change in changes if change.kind is Kind.DROP}
            self._put(path, name, replace(old, columns=columns, changes=changes, dropped=dropped))

    def create_unless_there(self, path: str, name: str, contents: Contents) -> None:
        """A CREATE that cannot replace does nothing to a table that is there, whether it fails or not."""
        present = self.get(name)
        if name in self._dropped and contents.is_empty and self._columns_of(name):
            self._emptied[name] = path
        if present is None or not (present.columns or self.has_touched(name)):
            self.create(path, name, contents)

    def drop(self, path: str, name: str, cascades: bool = False) -> None:
        self._dropped.add(name)
        if cascades and (gone := self.get(name)) and not gone.is_copy and self._columns_of(gone.origin):
            self._cascaded[gone.origin] = path
        self._put(path, name, None)

    def create(self, path: str, name: str, contents: Contents) -> None:
        """Nothing can be reading a name that neither the catalog nor an earlier statement knows."""
        if self._columns_of(name):
            self._paths.setdefault(name, path)
        self._now[name] = contents

    def fill(self, name: str) -> None:
        if contents := self._now.get(name):
            self._now[name] = replace(contents, is_empty=False)

    def move(self, path: str, name: str, to: str, spelled: str) -> None:
        if contents := self.get(name):
            self._vacated.add(name)
            self._put(path, name, None)
            self.create(path, to, contents)
            self._spellings[to] = spelled

    def swap(self, path: str, one: str, other: str) -> None:
        first, second = self.get(one), self.get(other)
        self._vacated |= {one, other}
        self._put(path, one, second)
        self._put(path, other, first)

    def changes(self) -> Iterator[tuple[str, TableChange]]:
        """Each with the first file that changes the table."""
        places = {each.origin: name for name, each in self._now.items() if each and not each.is_copy}
        for name, path in self._paths.items():
            now, moves = self._now[name], []
            if now is None and (place := places.get(name)):
                now, evidence = self._now[place], (f"{path} moves it",)
                moves.append(Change(Kind.MOVE_TABLE, to=self._spellings.get(place, place), was=name, evidence=evidence))
            if changes := (*moves, *(self._differences(name, now) or ())):
                yield path, TableChange(name, changes, self._columns_of(name), now.columns if now else None)

    def gaps(self) -> Iterator[str]:
        for name, path in self._cascaded.items():
            if self._now.get(name):
                yield f"{path} drops {name} with CASCADE, and the views on it do not come back with it"
        for name, path in self._emptied.items():
            yield f"{path} drops {name} and makes it anew, so its rows may be lost"
        for name, path in self._paths.items():
            now = self._now[name]
            if self._differences(name, now) is None:
                yield f"{path} puts another table in the place of {name}, and their columns cannot be compared"
            elif now and now.is_empty and name in (self._vacated | self._dropped) - self._emptied.keys():
                if self._columns_of(name):
                    yield f"{path} puts an empty table in the place of {name}, and copies no rows to it"
            elif now and now.origin == name:
                gone = {change.column.lower() for change in now.changes if change.kind is Kind.DROP}
                for column in sorted(now.dropped - gone):
                    yield f"{path} drops {name}.{column} and makes it anew, so its values may be lost or changed"

    def _judged(self, change: Change, columns: Schema) -> list[Change]:
        """A retype with how it changes the type, or nothing if the type stays."""
        if change.kind is not Kind.RETYPE or change.retyping:
            return [change]
        was = change.was or next((each.type for each in columns if each.name.lower() == change.column.lower()), "")
        if not was:
            return [replace(change, retyping=Retyping.UNKNOWN)]
        return retype(change.column, was, change.to or "", platform=self._dialect)

    def _put(self, path: str, name: str, contents: Contents | None) -> None:
        if name not in self._now:
            self._paths[name] = path
        self._now[name] = contents

    def _differences(self, name: str, now: Contents | None) -> tuple[Change, ...] | None:
        if now is None:
            return (Change(Kind.DROP_TABLE),)
        if now.origin == name:
            return now.changes
        before = self._columns_of(name)
        if before and now.columns:
            return net_changes([before, now.columns], Hints(in_place=False, platform=self._dialect))
        return None
