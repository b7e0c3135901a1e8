"""A dbt project or a folder of plain SQL, and the questions that can be asked of it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from cascade_action.model.patch import Reading, Role, Use
from cascade_action.model.schema import Schema
from cascade_action.repair.analysis.baseline import baseline_of
from cascade_action.repair.analysis.matching import Matcher, TableLookup
from cascade_action.repair.analysis.project_binder import BEFORE, BoundBranch, ProjectBinder, catalog_name, result_for
from cascade_action.repair.analysis.readers import candidates, may_read
from cascade_action.repair.analysis.source_map import SourceMaps
from cascade_action.repair.analysis.uses import reading_of, table_lines
from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.models import Model
from cascade_action.repair.dbt.template.context import Target
from cascade_action.sql.binding.expressions import OPAQUE_CALL
from cascade_action.sql.binding.statements import query_text
from cascade_action.sql.dialects import DEFAULT_DIALECT, dialect_named
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import UNKNOWN_DATABASE, UNKNOWN_SCHEMA, UNKNOWN_VALUE, Name, Table
from cascade_action.sql.schema_diff import SchemaDiff, Shape, watching


@dataclass(frozen=True)
class Settings:
    dialect: str | None = None
    database: str | None = None  # of tables that are named without one
    schema: str | None = None


@dataclass(frozen=True)
class Output:
    name: str
    meaning: str  # equal for the same expression over the same columns, whatever filters the rows


@dataclass(frozen=True)
class Outputs:
    columns: tuple[Output, ...] = ()
    doubt: str = ""  # why they cannot be told; `columns` then holds those that are known
    rows: str = ""  # equal while the model's tables, joins, filters and groups mean the same


@dataclass(frozen=True)
class ReadTable:
    name: str  # as in the SQL, in lower case and without quotes
    relation: str  # dotted, with the parts that are known
    model: str = ""  # its path, if the project builds it
    seed: str = ""
    columns: Schema | None = None


@dataclass(frozen=True)
class Rendered:
    sql: str = ""
    dialect: str = ""
    tables: tuple[ReadTable, ...] = ()
    doubt: str = ""  # why there is no SQL that can be run


class Codebase:
    """Making one costs nothing: files are read, and the catalog is asked, only when an answer needs them."""

    def __init__(self, files: Mapping[str, bytes], settings: Settings, tables: TableLookup) -> None:
        self.files = files
        self.settings = settings
        self._tables = tables
        self._matchers: dict[str, tuple[Inventory, Matcher]] = {}

    @property
    def models(self) -> Mapping[str, Model]:
        return self._unchanged.inventory.models

    @property
    def owners(self) -> Mapping[str, str]:
        """The name of the format that accounts for each file, by path. Other files are left out."""
        layout = self._unchanged.inventory.layout
        placed = (*layout.code, *layout.seeds, *layout.properties, *layout.fixtures)
        projects = {f"{package.folder}dbt_project.yml": "dbt" for package in layout.packages}
        return {file.path: "dbt" if file.package else "SQL" for file in placed} | projects

    @property
    def seeds(self) -> Mapping[str, str]:
        return {seed.name: path for path, seed in self._unchanged.inventory.seeds.items()}

    def with_files(self, changed: Mapping[str, bytes]) -> "Codebase":
        return Codebase({**self.files, **changed}, self.settings, self._tables)

    def binder(self, dialect: str | None = None, diffs: Iterable[SchemaDiff] = ()) -> ProjectBinder:
        """`dialect` counts only if the settings have none."""
        chosen = dialect_named(self.settings.dialect or dialect or DEFAULT_DIALECT)
        if chosen.name not in self._matchers:
            database, schema = self.settings.database or UNKNOWN_DATABASE, self.settings.schema or UNKNOWN_SCHEMA
            inventory = Inventory(self.files, Target(chosen, database.lower(), schema.lower()))
            self._matchers[chosen.name] = inventory, Matcher(inventory, self._tables)
        return ProjectBinder(*self._matchers[chosen.name], diffs)

    def read(self, path: str, columns: Mapping[str, Collection[str]]) -> Reading:
        """How a model uses these columns of these tables. No columns means the whole table."""
        model = self.models[path]
        diffs = [watching(table, names, self._unchanged.shape_named(table)) for table, names in columns.items()]
        binder = self.binder(diffs=diffs)
        try:
            baseline = baseline_of(binder, model)
            maps = SourceMaps(binder, baseline)
            reading = reading_of(binder, baseline, maps)
        except CannotTell as problem:
            is_reader = any(may_read(binder, model, diff, problem) for diff in diffs)
            return Reading(path, model.relation, doubt=problem.reason if is_reader else "")
        whole = [diff for diff in baseline.diffs.values() if not columns[diff.table]]
        uses = [Use(s.table, "", Role.SHAPES, table_lines(binder, baseline, maps, s.key)[0]) for s in whole]
        unsure = [f"its table may be {diff.table} or another of that name" for diff in baseline.unsure]
        return replace(reading, uses=(*reading.uses, *uses), doubt=reading.doubt or "".join(unsure[:1]))

    def naming(self, table: str) -> list[str]:
        """Every file that may read the table, and some that do not. It parses nothing."""
        return [model.path for model in candidates(self.binder(), SchemaDiff(table, (), Shape()))]

    def declares_source(self, table: str) -> bool:
        name = Name.of(table)
        return any(source.table.may_be(name) for source in self._unchanged.inventory.sources_called(name.table))

    def readers(self, table: str) -> list[str]:
        """The models that read, or may read, a table or another model's relation directly."""
        diff = SchemaDiff(table, (), self._unchanged.shape_named(table))
        binder = self.binder(diffs=[diff])

        def reads(model: Model) -> bool:
            try:
                return bool(binder.diffs_read_by(binder.runs(model, BEFORE)))
            except CannotTell as problem:
                return may_read(binder, model, diff, problem)

        return [model.path for model in candidates(binder, diff) if reads(model)]

    def outputs(self, path: str) -> Outputs:
        """A model's columns in a full build with the default vars."""
        try:
            run = self._default_run(path, exact=False)
        except CannotTell as problem:
            return Outputs(doubt=problem.reason)
        result = result_for(self._table_of(path), run)
        if result is None:
            return Outputs(doubt="it is not one query")
        columns = tuple(Output(catalog_name(field), field.value.meaning.hex()) for field in result.fields)
        doubt = "it selects `*` from a table whose columns are not known" if result.is_open else ""
        return Outputs(columns, doubt, result.rows.hex())

    def render(self, path: str) -> Rendered:
        """A model's query in a full build with the default vars."""
        binder = self._unchanged
        try:
            run = self._default_run(path, exact=True)
        except CannotTell as problem:
            return Rendered(dialect=binder.dialect.name, doubt=problem.reason)
        queries = [text for statement in run.own_statements if (text := query_text(run.bound, statement))]
        tables = tuple(self._read_table(parts, table) for parts, table in run.tables.items())
        if len(queries) != 1:
            return Rendered("", binder.dialect.name, tables, "it is not one query")
        lacks = OPAQUE_CALL in queries[0] or UNKNOWN_VALUE in queries[0]
        doubt = "it needs a macro, a var or a query's result that is not at hand" if lacks else ""
        return Rendered(queries[0], binder.dialect.name, tables, doubt)

    @cached_property
    def _unchanged(self) -> ProjectBinder:
        return self.binder()

    def _default_run(self, path: str, exact: bool) -> BoundBranch:
        binder = self._unchanged
        run = binder.run(binder.inventory.branches(self.models[path], binder.warehouse_on(BEFORE))[0], BEFORE, exact)
        for item in run.bound.unparsed:
            if item.offset >= run.branch.own_start and not any(query_text(run.bound, s) for s in run.own_statements):
                raise CannotTell(f"its SQL cannot be read as {binder.dialect.name}: {item.reason}")
        return run

    def _table_of(self, path: str) -> Table:
        model = self.models[path]
        return model.table if model.file.package else Table(Name.of(model.relation), path)

    def _read_table(self, parts: tuple[str, ...], table: Table) -> ReadTable:
        shape = self._unchanged.shape(table)
        columns = shape.columns if shape.is_listed else None
        model = "" if table.is_this else table.model
        return ReadTable(".".join(parts), table.name.dotted, model, table.seed, columns)


def read_sql(sql: str, columns: Mapping[str, Collection[str]], settings: Settings, tables: TableLookup) -> Reading:
    """How one query, such as a view's definition in the catalog, uses these columns."""
    path = "query.sql"
    return replace(Codebase({path: sql.encode(errors="replace")}, settings, tables).read(path, columns), path="")
