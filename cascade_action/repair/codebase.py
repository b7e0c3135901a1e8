"""A folder of code in any of the formats, and the questions that can be asked of it."""

from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from cascade_action.model.change import TableChange
from cascade_action.model.patch import Reading, Role, Use
from cascade_action.repair.format import Claim
from cascade_action.repair.mixed_project import MixedProject
from cascade_action.repair.semantic_model import SemanticModel
from cascade_action.sql.analysis.baseline import baseline_of, source_maps_of
from cascade_action.sql.analysis.known_tables import Reach, TableLookup
from cascade_action.sql.analysis.matching import Matcher
from cascade_action.sql.analysis.name_resolver import Fit, NameResolver
from cascade_action.sql.analysis.project_binder import BEFORE, ProjectBinder, catalog_name, parse_problem, result_for
from cascade_action.sql.analysis.uses import reading_of, table_lines
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.dialects import DEFAULT_DIALECT, dialect_for
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model, Target
from cascade_action.sql.names import UNKNOWN_DATABASE, UNKNOWN_SCHEMA, Name, Table
from cascade_action.sql.production import Production
from cascade_action.sql.schema_diff import SchemaDiff, Shape, causes_of, watching
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property


@dataclass(frozen=True)
class Settings:
    dialect: str | None = None
    database: str | None = None  # of tables that are named without one
    schema: str | None = None
    production: Production = field(default_factory=Production)
    reach: Reach = field(default_factory=Reach)
    has_other_repos: bool = False  # whose code may read the tables of its models


@dataclass(frozen=True)
class Output:
    name: str
    meaning: str  # equal for the same expression over the same columns, whatever filters the rows


@dataclass(frozen=True)
class Outputs:
    columns: tuple[Output, ...] = ()
    doubt: str = ""  # why they cannot be told; `columns` then holds those that are known


class Codebase:
    """Making one costs nothing: files are read, and the catalog is asked, only when an answer needs them.

    A model is named by its key, which is its path unless its file holds several. The path then stands for all.
    """

    def __init__(self, files: Mapping[str, bytes], settings: Settings, tables: TableLookup) -> None:
        self.files = files
        self.settings = settings
        self.tables = tables
        self._projects: dict[str, MixedProject] = {}  # by dialect
        self._resolvers: dict[str, NameResolver] = {}

    @cached_property
    def models(self) -> Mapping[str, Model]:
        """The models that are known without parsing, by key. All that build a table are among them."""
        return {key: model for key, model in self.project().models.items() if not model.rules.is_csv}

    @cached_property
    def owners(self) -> Mapping[str, str]:
        """The name of the format that accounts for any reader in each file, by path. Other files are left out."""
        formats = self.project().format_of.items()
        return {path: each.name for path, each in formats if each.claims[path] is Claim.SEARCHED}

    @property
    def used_paths(self) -> set[str]:
        """Those of `owners`, and the files that a format only uses to understand others."""
        return {path for path, each in self.project().format_of.items() if each.claims[path] is not Claim.IGNORED}

    def with_files(self, changed: Mapping[str, bytes]) -> "Codebase":
        """The same with other contents for some files. The rest are still read only on demand."""
        return Codebase(ChainMap(dict(changed), cast(dict[str, bytes], self.files)), self.settings, self.tables)

    def with_tables(self, tables: TableLookup) -> "Codebase":
        """The same files with another catalog. What has been parsed of them is shared."""
        other = Codebase(self.files, self.settings, tables)
        other._projects = self._projects
        return other

    def models_at(self, key: str) -> Sequence[Model]:
        """The one with this key, or all of the file with this path; none if there is no such thing."""
        if key in self.models:
            return [self.models[key]]
        project = self.project()
        found = project.models_in(key) or [e for e in project.models_in(key.rpartition("#")[0]) if e.key == key]
        return [model for model in found if not model.rules.is_csv]

    def read(self, key: str, columns: Mapping[str, Collection[str]]) -> Reading:
        """How a model uses these columns of these tables. No columns means the whole table."""
        models, shapeless = self.models_at(key), self.watcher(watching(*each, Shape()) for each in columns.items())
        # Most candidates read no such table, and its columns can take all the models above it to work out.
        if not any(_may_reach(shapeless, model) for model in models):
            return joint_reading([Reading(model.path, model.relation) for model in models])
        binder = self.watcher(
            watching(table, names, self.unchanged.shape_named(table)) for table, names in columns.items()
        )
        whole = [table for table, names in columns.items() if not names]
        return joint_reading([read_watched(binder, model, whole) for model in models])

    def naming(self, table: str) -> list[str]:
        """Every model that may read the table, and some that do not. It parses no SQL.

        Those of one file that have no dataset of their own are given together, by its path.
        """
        models = self.project().candidates(SchemaDiff(table, (), Shape()))
        return list(dict.fromkeys(m.key if m.key != m.path and _has_dataset(m) else m.path for m in models))

    def builders(self, table: str) -> list[str]:
        """The models whose relation has the last part of this name. Naming every model can take minutes of macros."""
        last = table.lower().rpartition(".")[2]
        declared = (each.model for each in self.project().tables_called(last) if each.model in self.models)
        keys = dict.fromkeys((*declared, *self._scripts_by_table.get(last, ())))
        return [key for key in keys if self.models[key].relation.lower().rpartition(".")[2] == last]

    def declares_source(self, table: str) -> bool:
        name = Name.of(table)
        return any(not each.is_built and each.may_be(name) for each in self.project().tables_called(name.table))

    def ids_of(self, change: TableChange) -> tuple[str, ...]:
        """The ids of the model that builds the changed table, if one does for certain."""
        built = self.unchanged.built_as(_named(change))
        return built.ids if built else ()

    def builder_of(self, change: TableChange) -> str:
        """The key of the model or CSV file that builds the changed table; empty unless one does for certain."""
        built = self.unchanged.built_as(_named(change))
        return built.model or built.csv if built else ""

    def is_table(self, written: str, change: TableChange) -> bool:
        """Whether a dotted name in this codebase's SQL is the changed table for certain."""
        table = Table(self.project().target.completed(Name.of(written)))
        return self.unchanged.resolver.match(table, _named(change)).fit is Fit.YES

    def readers(self, table: str) -> list[str]:
        """The models that read, or may read, a table or another model's relation directly."""
        diff = self.unchanged.identified(SchemaDiff(table, (), self.unchanged.shape_named(table)))
        binder = self.watcher([diff])
        return list(readers_of(binder, diff, binder.project.candidates(diff), lambda model: binder.bind(model, BEFORE)))

    def outputs(self, key: str) -> Outputs:
        """A model's columns in its default branch."""
        binder, (model, *others) = self.unchanged, self.models_at(key)
        if others:
            return Outputs(doubt="it is not one query")
        try:
            branch = binder.bind_branch(model.branches(binder.warehouse_on(BEFORE), {})[0], BEFORE, exact=False)
        except CannotTell as problem:
            return Outputs(doubt=problem.reason)
        result, doubt = result_for(model.table, branch), parse_problem(branch)
        if doubt or result is None:
            return Outputs(doubt=doubt or "it is not one query")
        columns = tuple(Output(catalog_name(field), field.value.meaning.hex()) for field in result.fields)
        return Outputs(columns, "it selects `*` from a table whose columns are not known" if result.is_open else "")

    def project(self, dialect: str | None = None) -> MixedProject:
        """All formats' models in one dialect. `dialect` counts only if the settings have none."""
        chosen = dialect_for(self.settings.dialect or dialect or DEFAULT_DIALECT)
        if chosen.name not in self._projects:
            database, schema = self.settings.database or UNKNOWN_DATABASE, self.settings.schema or UNKNOWN_SCHEMA
            if chosen.name_parts == 2 and chosen.databases_are_schemas:
                database, schema = UNKNOWN_DATABASE, self.settings.schema or self.settings.database or UNKNOWN_SCHEMA
            target = Target(chosen, database.lower(), schema.lower(), self.settings.production)
            self._projects[chosen.name] = MixedProject(self.files, target)
        return self._projects[chosen.name]

    def binder(self, dialect: str | None = None, diffs: Iterable[SchemaDiff] = ()) -> ProjectBinder:
        """A new binder of `project`, with these changes."""
        project = self.project(dialect)
        if (name := project.target.dialect.name) not in self._resolvers:
            self._resolvers[name] = NameResolver(Matcher(project, self.tables, self.settings.reach))
        return ProjectBinder(self._resolvers[name], diffs)

    def watcher(self, diffs: Iterable[SchemaDiff] = ()) -> ProjectBinder:
        """A new binder for diffs that only watch columns. It shares the tables' shapes with `unchanged`."""
        return ProjectBinder(self.unchanged.resolver, diffs, self.unchanged)

    @cached_property
    def _scripts_by_table(self) -> dict[str, list[str]]:
        """The scripts' keys, by the last part of their relations. A script may fill an undeclared table."""
        scripts = ((key, model) for key, model in self.models.items() if not model.unique_id)
        return grouped((model.relation.lower().rpartition(".")[2], key) for key, model in scripts)

    @cached_property
    def unchanged(self) -> ProjectBinder:
        """The one binder that has no changes."""
        return self.binder()


def _named(change: TableChange) -> SchemaDiff:
    return SchemaDiff(change.table, (), Shape(), platform=change.platform)


def _has_dataset(model: Model) -> bool:
    return bool(isinstance(model, SemanticModel) or model.unique_id or model.relation)


def _may_reach(binder: ProjectBinder, model: Model) -> bool:
    try:
        return binder.may_reach_change(model)
    except CannotTell:
        return True


def read_watched(binder: ProjectBinder, model: Model, whole: Collection[str]) -> Reading:
    """How a model uses the columns that the binder watches. To read one of the tables in `whole` is a use too."""
    try:
        if not binder.may_reach_change(model):
            return Reading(model.path, model.relation)
        baseline = baseline_of(binder, model)
        maps = source_maps_of(binder, baseline)
        reading = reading_of(binder, baseline, maps)
    except CannotTell as problem:
        is_reader = any(binder.may_read(model, diff, problem) for diff in binder.diffs.values())
        return Reading(model.path, model.relation, doubt=problem.reason if is_reader else "")
    read = [diff for diff in baseline.diffs.values() if diff.table in whole]
    uses = [Use(diff.table, "", Role.SHAPES, table_lines(binder, baseline, maps, diff.key)[0]) for diff in read]
    unsure = [f"its table may be {each.diff.table} or another: {each.why}" for each in baseline.unsure]
    return replace(reading, uses=(*reading.uses, *uses), doubt=reading.doubt or "".join(unsure[:1]))


def joint_reading(readings: Sequence[Reading]) -> Reading:
    """The readings of several models in one file, as one."""
    first, *others = readings
    if not others:
        return first
    return Reading(
        first.path,
        first.relation if all(each.relation == first.relation for each in others) else "",
        tuple(sorted({use: None for each in readings for use in each.uses}, key=lambda use: use.line)),
        next((each.doubt for each in readings if each.doubt), ""),
        causes_of(readings),
    )


def readers_of(
    binder: ProjectBinder, diff: SchemaDiff, models: Iterable[Model], bind: Callable[[Model], list[BoundBranch]]
) -> Iterator[str]:
    """The keys of those models that read the table, or cannot be bound and may."""
    for model in models:
        try:
            reads = not all(each.is_any_table for each in binder.diffs_read_by(bind(model)).values())
        except CannotTell as problem:
            reads = binder.may_read(model, diff, problem)
        if reads:
            yield model.key


def read_sql(sql: str, columns: Mapping[str, Collection[str]], settings: Settings, tables: TableLookup) -> Reading:
    """How one query, such as a view's definition in the catalog, uses these columns."""
    path = "query.sql"
    return replace(Codebase({path: sql.encode(errors="replace")}, settings, tables).read(path, columns), path="")
