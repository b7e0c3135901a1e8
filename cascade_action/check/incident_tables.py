"""The same generated rows in an incident's table as it was, for the base, and as it is, for the head."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from cascade_action.check.earlier_tables import EarlierTable
from cascade_action.check.measure import BuiltTable, describe
from cascade_action.check.revision import Revision
from cascade_action.check.sides import Sides
from cascade_action.model.change import Kind
from cascade_action.model.schema import Schema
from cascade_action.repair import Read, dialect_for
from cascade_action.sql.execution.changing_table import ChangingTable, changed_input
from cascade_action.sql.execution.fields import GeneratedField, Sort, declared_sort
from cascade_action.sql.execution.query import matching_name
from cascade_action.sql.execution.sandbox import CannotRun, Sandbox, quoted
from cascade_action.sql.execution.values import Filling
from cascade_action.sql.schema_diff import Shape, diff_of


class Age(StrEnum):
    """Which columns a table has. A model of the base may have followed its incident already, wholly or in part."""

    EARLIER = "earlier"
    PRESENT = "present"
    BOTH = "both"


class _Cast(NamedTuple):
    age: Age  # of the table that needs it
    column: str
    sort: Sort


class IncidentTables:
    def __init__(self, box: Sandbox, sides: Sides) -> None:
        self._box, self._sides = box, sides
        self._tables: dict[str, ChangingTable] = {}  # by the earlier name
        self._casts: dict[str, list[_Cast]] = {}  # likewise
        self._loaded: dict[tuple[str, Age], BuiltTable] = {}

    @property
    def all_fields(self) -> list[GeneratedField]:
        return [table.fields for table in self._tables.values()]

    def ages(self, side: Revision, reads: Iterable[Read]) -> list[Age]:
        """Those to try in turn for a model that reads these."""
        is_concerned = any(self._sides.earlier_table(read.relation) for read in reads)
        return list(Age) if side is self._sides.base and is_concerned else [Age.PRESENT]

    def name_of(self, side: Revision, read: Read) -> str:
        """The table's earlier name; empty if it has no incident."""
        if (earlier := self._sides.earlier_table(read.relation)) is None:
            return ""
        if side is self._sides.head and not matching_name(read.relation, [earlier.now.full_name]):
            raise CannotRun(f"it reads {read.relation}, which is now {earlier.now.full_name}")
        if earlier.name not in self._tables:
            dialect = dialect_for(side.dialect)
            columns, self._casts[earlier.name] = _typed_for_generating(earlier, side.dialect)
            source = changed_input(earlier.name, columns, diff_of(earlier.change, Shape(), dialect), dialect)
            self._tables[earlier.name] = ChangingTable(source, side.dialect)
        return earlier.name

    def fields(self, name: str, side: Revision) -> GeneratedField:
        table = self._tables[name]
        return table.fields if side is self._sides.base else table.fields_after()

    def loaded(self, name: str, age: Age, fillings: Mapping[GeneratedField, Filling]) -> BuiltTable:
        local = f"{name} ({age})"
        if (name, age) not in self._loaded:
            if age is Age.BOTH:
                old, new = (self.loaded(name, each, fillings) for each in (Age.EARLIER, Age.PRESENT))
                gained = "".join(f", new.{quoted(column)}" for column in new.types if column not in old.types)
                tables = f"{quoted(old.name)} as old positional join {quoted(new.name)} as new"
                self._box.run(f"create temp table {quoted(local)} as select old.*{gained} from {tables}")
            else:
                self._tables[name].load(self._box, local, fillings, changed=age is Age.PRESENT)
                for _, column, sort in (each for each in self._casts[name] if each.age is age):
                    cast = f"{quoted(column)} type {sort} using try_cast({quoted(column)} as {sort})"
                    self._box.run(f"alter table {quoted(local)} alter {cast}")
            self._loaded[name, age] = describe(self._box, local)
        return self._loaded[name, age]


def _typed_for_generating(table: EarlierTable, dialect: str) -> tuple[Schema, list[_Cast]]:
    """A retyped column is generated in one type and cast to the other. Any value can be cast to text."""
    columns, casts = {column.name.lower(): column for column in table.columns}, []
    changes = table.change.changes
    renamed = {each.column.lower(): (each.to or "").lower() for each in changes if each.kind is Kind.RENAME}
    for change in (each for each in changes if each.kind is Kind.RETYPE):
        name, (was, now) = (
            change.column.lower(),
            (declared_sort(each or "", dialect) for each in (change.was, change.to)),
        )
        if "." in name or name not in columns or not (was and now):
            continue
        if was is Sort.TEXT:
            columns[name] = replace(columns[name], type=change.to or "")
            casts.append(_Cast(Age.EARLIER, name, was))
        else:
            casts.append(_Cast(Age.PRESENT, renamed.get(name, name), now))
    return tuple(columns.values()), casts
