"""The same generated rows in an incident's table as it was, for the base, and as it is, for the head."""

from collections.abc import Iterable, Mapping
from enum import StrEnum

from cascade_action.check.measure import BuiltTable, describe
from cascade_action.check.revision import Revision
from cascade_action.check.sides import Sides
from cascade_action.repair import Read, dialect_for
from cascade_action.sql.execution.changing_table import ChangingTable, changed_input
from cascade_action.sql.execution.fields import GeneratedField
from cascade_action.sql.execution.query import matching_name
from cascade_action.sql.execution.sandbox import CannotRun, Sandbox, quoted
from cascade_action.sql.execution.values import Filling
from cascade_action.sql.schema_diff import Shape, diff_of


class Age(StrEnum):
    """Which columns a table has. A model of the base may have followed its incident already, wholly or in part."""

    EARLIER = "earlier"
    PRESENT = "present"
    BOTH = "both"


class IncidentTables:
    def __init__(self, box: Sandbox, sides: Sides) -> None:
        self._box, self._sides = box, sides
        self._tables: dict[str, ChangingTable] = {}  # by the earlier name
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
            source = changed_input(earlier.name, earlier.columns, diff_of(earlier.change, Shape(), dialect), dialect)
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
            self._loaded[name, age] = describe(self._box, local)
        return self._loaded[name, age]
