"""Builds models in the sandbox on both sides of a change, from the same input.

An input is a configured sample or a seed if there is one, or a model built from nothing but those.
Any other gets generated rows.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from cascade_action.check.csv_tables import CsvTable, load_csv, read_sample
from cascade_action.check.differences import Difference
from cascade_action.check.incident_tables import Age, IncidentTables
from cascade_action.check.measure import BuiltTable, describe
from cascade_action.check.revision import Revision
from cascade_action.check.sides import Sides
from cascade_action.detect import apply_changes
from cascade_action.errors import CascadeError
from cascade_action.model.change import Kind
from cascade_action.model.check import RowSource
from cascade_action.model.schema import Column
from cascade_action.repair import DEFAULT, Read, Variant
from cascade_action.repair import BranchKey as Branch
from cascade_action.sql.execution.fields import Condition, GeneratedField, table_of
from cascade_action.sql.execution.hints import gather_hints
from cascade_action.sql.execution.loading import load, reshaped
from cascade_action.sql.execution.query import Query, matching_name
from cascade_action.sql.execution.sandbox import CannotRun, QueryFailed, Sandbox, quoted
from cascade_action.sql.execution.values import Filling, fill

_SHARED_KEYS = 8  # values that generated rows take from a real column which they are joined to


class InputNotRun(CannotRun):
    """A model cannot be built because one that it reads cannot."""


@dataclass(frozen=True)
class Built:
    table: BuiltTable
    rows_from: frozenset[RowSource]
    is_guessed: bool = False  # some input's columns were inferred from the SQL
    generated: frozenset[str] = frozenset()  # the relations upstream whose rows were generated


class ModelBuilder:
    def __init__(self, box: Sandbox, sides: Sides, reached: Sequence[Difference], samples: Mapping[str, Path]) -> None:
        self._box, self._sides = box, sides
        self._base, self._head = sides.base, sides.head
        self._incident_tables = IncidentTables(box, sides)
        self._reached = sides.with_passing_on({each.key for each in reached if each.key})
        self._altered = {each.table: each for each in reached if not each.key}
        self._moved = {each.moved_to.lower(): each for each in reached if each.moved_to}
        self._samples = {name.lower(): path for name, path in samples.items()}
        self._numbers = count()
        self._built: dict[tuple[Revision, str, Branch], Built | CannotRun] = {}
        self._real: dict[str, Built | None] = {}  # inputs that the change does not reach, by relation
        self._fields: dict[tuple[Revision, str], GeneratedField] = {}  # of each input, be its rows real or generated
        self._generated: dict[GeneratedField, Built] = {}
        self._fillings = self._plan_rows()

    def build(self, side: Revision, key: str, branch: Branch = DEFAULT) -> Built:
        if (side, key, branch) not in self._built:
            self._built[side, key, branch] = CannotRun("it reads its own table")
            try:
                self._built[side, key, branch] = self._build(side, key, branch)
            except CannotRun as reason:
                self._built[side, key, branch] = reason
        result = self._built[side, key, branch]
        if isinstance(result, CannotRun):
            raise result
        return result

    def _build(self, side: Revision, key: str, branch: Branch) -> Built:
        if side.is_seed(key):
            try:
                return self._load(side.seed(key), RowSource.SEEDS)
            except CascadeError as error:
                raise CannotRun(str(error)) from None
        return self.build_instead(side, key, branch, self._parsed(side, key, branch)[0])

    def build_instead(self, side: Revision, key: str, branch: Branch, query: Query) -> Built:
        """Runs a query on a model's inputs."""
        _, reads = self._parsed(side, key, branch)
        first, *others = self._incident_tables.ages(side, reads.values())
        try:
            return self._run(side, query, reads, first)
        except QueryFailed as error:
            for age in others if error.kind == "Binder" else ():
                with suppress(QueryFailed):
                    return self._run(side, query, reads, age)
            raise

    def _run(self, side: Revision, query: Query, reads: Mapping[str, Read], age: Age) -> Built:
        inputs = {name: self._input(side, read, age) for name, read in reads.items()}
        table = self._create(query.for_duckdb({name: built.table.name for name, built in inputs.items()}))
        rows_from = frozenset(source for built in inputs.values() for source in built.rows_from)
        generated = frozenset(relation for built in inputs.values() for relation in built.generated)
        return Built(table, rows_from, any(built.is_guessed for built in inputs.values()), generated)

    def _parsed(self, side: Revision, key: str, branch: Branch) -> tuple[Query, dict[str, Read]]:
        """A table that DDL moves is read under one name, so that both sides get the same rows."""
        query, reads = self._sides.parsed(side, key, branch)
        moved = self._moved if side is self._head else {each.table: each for each in self._moved.values()}
        for name, read in reads.items():
            if found := matching_name(read.relation, moved):
                reads[name] = replace(read, relation=moved[found].table)
        return query, reads

    def _input(self, side: Revision, read: Read, age: Age) -> Built:
        if read.is_this:
            return self._earlier_build(read.node)
        if read.node not in self._reached and (name := self._incident_tables.name_of(side, read)):
            table = self._incident_tables.loaded(name, age, self._fillings)
            return Built(table, frozenset([RowSource.GENERATED]), generated=frozenset([name]))
        if read.node not in self._reached:
            return self._real_input(read) or self._generate(read.relation, self._field(side, read))
        try:
            return self.build(side, read.node)
        except CannotRun:
            raise InputNotRun(f"it reads {read.relation}, which was not run") from None

    def _earlier_build(self, key: str) -> Built:
        """What an incremental model finds in its own table: the older half of a full build before the change."""
        full = self.build(self._base if key in self._base.nodes else self._head, key)
        columns = sorted(full.table.types, key=lambda name: not full.table.types[name].startswith(("DATE", "TIME")))
        order = ", ".join(map(quoted, columns))
        older = f"from {quoted(full.table.name)} order by {order} limit {full.table.rows // 2}"
        return replace(full, table=self._create(older))

    def _real_input(self, read: Read) -> Built | None:
        if read.relation not in self._real:
            self._real[read.relation] = None
            sample = matching_name(read.relation, self._samples)
            if sample and not matching_name(read.relation, self._altered):
                rows = read_sample(self._samples[sample], {each.name: each.type for each in read.columns or ()})
                self._real[read.relation] = self._load(rows, RowSource.SAMPLES)
            elif read.node in self._base.nodes and self._has_real_inputs(read.node):
                with suppress(CannotRun):  # it gets generated rows instead, and the report says so
                    self._real[read.relation] = self.build(self._base, read.node)
        return self._real[read.relation]

    def _has_real_inputs(self, key: str) -> bool:
        variant = self._base.definition(key).variants.get(DEFAULT, Variant("", {}))
        reads = variant.reads.values()
        return all(not self._sides.earlier_table(read.relation) and self._real_input(read) for read in reads)

    def _plan_rows(self) -> dict[GeneratedField, Filling]:
        """Reads every query on both sides first, so that the generated rows suit them all."""
        for side in (self._base, self._head):
            queries, tables = [], dict[str, GeneratedField | Query]()
            for key in sorted(self._reached & side.nodes.keys()):
                for branch in side.definition(key).variants:
                    with suppress(CannotRun):  # building it gives the reason
                        query, reads = self._parsed(side, key, branch)
                        tables |= {name: self._traced(side, read) for name, read in reads.items()}
                        queries.append(query)
            for query in queries:
                with suppress(CannotRun):
                    gather_hints(query, tables)
        for (_, relation), table in self._fields.items():
            if real := self._real[relation]:
                self._share_keys(table, real.table)
        return fill(list(dict.fromkeys((*self._fields.values(), *self._incident_tables.all_fields))))

    def _traced(self, side: Revision, read: Read) -> GeneratedField | Query:
        if read.node in self._reached and not side.is_seed(read.node):
            return self._sides.parsed(side, read.node, DEFAULT)[0]
        name = self._incident_tables.name_of(side, read)
        return self._incident_tables.fields(name, side) if name else self._field(side, read)

    def _field(self, side: Revision, read: Read) -> GeneratedField:
        """The fields of an input table. Both sides share them, under new names where DDL changes them."""
        if (side, read.relation) not in self._fields:
            altered = self._altered.get(matching_name(read.relation, self._altered) or "")
            if real := self._real_input(read):
                columns = tuple(Column(name, kind) for name, kind in real.table.types.items())
                table = self._fields.get((self._base, read.relation)) or table_of(columns, "duckdb")
            elif side is self._base:
                table = table_of(read.columns, side.dialect)
            elif altered:
                table = _after(self._field(self._base, replace(read, columns=altered.before)), altered, side.dialect)
            else:
                table = self._field(self._base, read)
            self._fields[side, read.relation] = table
        return self._fields[side, read.relation]

    def _share_keys(self, fields: GeneratedField, real: BuiltTable) -> None:
        for name, column in fields.members.items():
            if column.joined and name in real.types:
                keys = f"select distinct {quoted(name)}::varchar as key from {quoted(real.name)}"
                found = self._box.run(f"from ({keys}) where key notnull order by key limit {_SHARED_KEYS}")
                column.conditions += [Condition("eq", key, filters=True) for (key,) in found.values]

    def _generate(self, relation: str, fields: GeneratedField) -> Built:
        if fields not in self._generated:
            name = self._new_name()
            load(self._box, name, fields, self._fillings)
            table = describe(self._box, name)
            self._generated[fields] = Built(table, frozenset([RowSource.GENERATED]), fields.open, frozenset([relation]))
        return self._generated[fields]

    def _load(self, rows: CsvTable, source: RowSource) -> Built:
        name = self._new_name()
        load_csv(self._box, name, rows, self._base.dialect)
        return Built(describe(self._box, name), frozenset([source]))

    def _create(self, sql: str) -> BuiltTable:
        name = self._new_name()
        self._box.run(f"create temp table {quoted(name)} as {sql}")
        return describe(self._box, name)

    def _new_name(self) -> str:
        return f"table {next(self._numbers)}"


def _after(table: GeneratedField, altered: Difference, dialect: str) -> GeneratedField:
    dropped = {change.column.lower() for change in altered.changes if change.kind is Kind.DROP}
    for name in (*altered.renamed, *sorted(dropped)):
        table.at(name)
    changed = reshaped(table, altered.renamed, dropped)
    changed.members |= table_of(apply_changes((), altered.changes), dialect).members
    return changed
