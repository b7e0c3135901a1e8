"""Everything in a project, tied together: which table each `ref` and `source` is, and how each model renders."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from yaml import Node

from cascade_action.repair.dbt.project.layout import FileKind, Layout, Package, ProjectFile
from cascade_action.repair.dbt.project.macros import Macros, definitions
from cascade_action.repair.dbt.project.models import Declaration, Model
from cascade_action.repair.dbt.project.properties import SchemaFiles, YamlEntry
from cascade_action.repair.dbt.project.search import Search
from cascade_action.repair.dbt.template.adapter import Trace, WarehouseFacts
from cascade_action.repair.dbt.template.branches import Choices
from cascade_action.repair.dbt.template.context import Target
from cascade_action.repair.dbt.template.rendering import Branch, Renderer
from cascade_action.repair.documents import child, items, scalar, text_of
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import UNKNOWN, UNKNOWN_DATABASE, UNKNOWN_SCHEMA, UNKNOWN_VALUE, Name, Table, unsharded

Overlay = Mapping[str, str]  # path to the text that stands in for the file


@dataclass(frozen=True)
class SourceTable:
    source: str
    name: str
    table: Table
    entry: YamlEntry  # of the whole source
    node: Node


class Inventory:
    def __init__(self, files: Mapping[str, bytes], target: Target) -> None:
        self.files = files
        self.target = target
        self.dialect = target.dialect
        self.layout = Layout(files)
        self.properties = SchemaFiles(self.layout.properties, files)
        self.models = {file.path: self._model(file) for file in self.layout.code if file.kind is not FileKind.MACRO}
        self.seeds = {file.path: self._model(file) for file in self.layout.seeds}
        self._renderings: dict[str, list[Branch]] = {}
        self._places: dict[tuple[object, ...], str] = {}

    def text(self, path: str) -> str:
        return text_of(self.files[path], limits.FILE_BYTES)

    @cached_property
    def macros(self) -> Macros:
        return Macros(
            (file, self._text_if_readable(file.path)) for file in self.layout.code if file.kind is FileKind.MACRO
        )

    @cached_property
    def search(self) -> Search:
        variables = [item for package in self.layout.packages for item in package.variables().items()]
        return Search({path: self.files[path] for path in self.models}, self.macros.all, variables)

    @cached_property
    def sources(self) -> dict[tuple[str, str], list[SourceTable]]:
        found = defaultdict(list)
        for entry in self.properties.entries("sources"):
            for source in self._source_tables(entry):
                found[source.source, source.name].append(source)
        return dict(found)

    def sources_called(self, table: str) -> list[SourceTable]:
        """The declared tables with this name in the warehouse."""
        return self._sources_by_table.get(table, [])

    def built_as(self, table: str) -> list[Table]:
        """The models, seeds and plain SQL views with this name in the warehouse."""
        builders = self._builders.get(table, [])
        created = [(name, model) for model in builders if model.kind is FileKind.SCRIPT for name in model.creates]
        tables = [Table(self.completed(name), model.path) for name, model in created if name.table == table]
        return tables + [model.table for model in builders if model.kind is not FileKind.SCRIPT]

    def ref(self, name: str, caller: Package | None, package: str | None = None, version: object = None) -> Table:
        fitting = [
            model
            for model in self._by_name.get(name, ())
            if model.file.package and package in (None, model.file.package.name)
            if not model.version or (model.version.number == str(version) if version else model.version.is_latest)
        ]
        fitting = [model for model in fitting if _is_seen(model.file.package, caller)]
        if not fitting:  # a model of a package that is not installed, or of another project
            return Table(Name(UNKNOWN_DATABASE, f"{UNKNOWN_SCHEMA}_elsewhere", name.lower()))
        return min(fitting, key=lambda model: model.file.package is not caller).table

    def source(self, source: str, name: str, caller: Package | None) -> Table:
        fitting = [
            found for found in self.sources.get((source, name), ()) if _is_seen(found.entry.file.package, caller)
        ]
        if not fitting:
            return Table(Name(UNKNOWN_DATABASE, f"{UNKNOWN_SCHEMA}_{source.lower()}", name.lower()))
        return min(fitting, key=lambda found: found.entry.file.package is not caller).table

    def branches(self, model: Model, warehouse: WarehouseFacts, overlay: Overlay | None = None) -> list[Branch]:
        if not overlay and model.path in self._renderings:
            return self._renderings[model.path]
        text = self._text_of(model, overlay)
        if model.file.package is None:
            return [Branch(text, 0, Choices(), Trace())]
        branches = self._renderer(model, warehouse, overlay).branches(text)
        if not overlay and not any(branch.trace.inspected or branch.trace.lists_tables for branch in branches):
            self._renderings[model.path] = branches
        return branches

    def branch(self, model: Model, warehouse: WarehouseFacts, overlay: Overlay, flipped: frozenset[str]) -> Branch:
        return self._renderer(model, warehouse, overlay).branch(self._text_of(model, overlay), flipped)

    def evaluated(self, text: str, package: Package | None, with_importers: bool = False) -> list[Branch]:
        """A string from YAML, which may hold Jinja, through its branches."""
        package = package or Package("", {})
        surroundings = _Surroundings(self, package, package.variables(with_importers or package.is_installed))
        return Renderer(surroundings, self.target, WarehouseFacts(lambda table: ((), False))).branches(text)

    def _text_of(self, model: Model, overlay: Overlay | None) -> str:
        if model.is_python:
            raise CannotTell("it is a Python model")
        return overlay[model.path] if overlay and model.path in overlay else self.text(model.path)

    def _renderer(self, model: Model, warehouse: WarehouseFacts, overlay: Overlay | None) -> Renderer:
        package = model.file.package or Package("", {})
        return Renderer(_Surroundings(self, package, package.variables(), model, overlay), self.target, warehouse)

    def _model(self, file: ProjectFile) -> Model:
        return Model(file, self._text_if_readable, self._declaration, self._locate)

    def _text_if_readable(self, path: str) -> str:
        """For names and settings only. Rendering the file reports why it cannot be read."""
        with suppress(CannotTell):
            return self.text(path)
        return ""

    def _declaration(self, model: Model) -> Declaration:
        return self.properties.declarations.get((model.file.package, model.stem)) or Declaration()

    @cached_property
    def _by_name(self) -> dict[str, list[Model]]:
        found = defaultdict(list)
        for model in (*self.models.values(), *self.seeds.values()):
            if model.kind in (FileKind.MODEL, FileKind.SNAPSHOT, FileKind.SEED):
                found[model.name].append(model)
        return found

    @cached_property
    def _builders(self) -> dict[str, list[Model]]:
        """By their table's name. A model's configuration is looked at only if it may hold an alias."""
        has_aliases = any("alias" in str(package.settings) for package in self.layout.packages)
        found = defaultdict(list)
        for model in (model for models in self._by_name.values() for model in models):
            may_differ = has_aliases or self._declaration(model).entries or "alias" in self.search.text(model.path)
            found[model.table.name.table if may_differ else model.stem.lower()].append(model)
        for script in (model for model in self.models.values() if model.kind is FileKind.SCRIPT):
            for table in {name.table for name in script.creates}:
                found[table].append(script)
        return found

    @cached_property
    def _sources_by_table(self) -> dict[str, list[SourceTable]]:
        found = defaultdict(list)
        for source in (source for sources in self.sources.values() for source in sources):
            for table in {name.table for name in source.table.names}:
                found[table].append(source)
        return found

    def completed(self, name: Name) -> Name:
        """With the repository's `database` and `schema` for the parts that SQL leaves out."""
        return Name(name.database or self.target.database, name.schema or self.target.schema, name.table)

    def _source_tables(self, entry: YamlEntry) -> list[SourceTable]:
        source, package = scalar(entry.node, "name"), entry.file.package
        database = scalar(entry.node, "database") or scalar(entry.node, "project") or self.target.database
        schema = scalar(entry.node, "schema") or scalar(entry.node, "dataset") or source
        variants = (False, True) if package and package.importer else (False,)
        places = [[self._value(part, package, variant) for part in (database, schema)] for variant in variants]
        found = []
        for node in items(child(entry.node, "tables")):
            identifier = scalar(node, "identifier") or scalar(node, "name")
            names = dict.fromkeys(
                Name(database or UNKNOWN_DATABASE, schema, unsharded(self._value(identifier, package, variant)))
                for (database, schema), variant in zip(places, variants, strict=True)
            )
            name, *others = names
            found.append(SourceTable(source, scalar(node, "name"), Table(name, other_names=tuple(others)), entry, node))
        return found

    def _value(self, text: str, package: Package | None, with_importers: bool = False) -> str:
        """A part of a name. One that depends on the target is not known."""
        if "{" in text:
            try:
                branches = self.evaluated(text, package, with_importers)
            except CannotTell:
                return UNKNOWN_VALUE
            values = {b.sql.strip() for b in branches if all("'target'" in key for key in b.choices.flipped)}
            text = values.pop() if len(values) == 1 else UNKNOWN_VALUE
        return text.strip('"`').lower()

    def _locate(self, model: Model) -> Name:
        package, version = model.file.package, model.version
        table = model.setting("alias") or (f"{version.of}_v{version.number}" if version else model.stem)
        database = model.setting("target_database") or model.setting("database")
        fixed = model.setting("target_schema") if model.kind is FileKind.SNAPSHOT else None
        return Name(
            self._generated("database", database, model),
            self._value(str(fixed), package) if fixed else self._generated("schema", model.setting("schema"), model),
            self._value(str(table), package),
        )

    def _generated(self, part: str, custom: object, model: Model) -> str:
        """What dbt's `generate_schema_name` or `generate_database_name` gives, or the project's own."""
        package = model.file.package
        key = part, str(custom), model.kind, package
        if key not in self._places:
            value = self._value(str(custom), package) if custom else None
            macro = self.macros.find(f"generate_{part}_name", None, package) if package else None
            if macro is None:
                default = getattr(self.target, part)
                place = default if not value else f"{default}_{value}" if part == "schema" else value
            else:
                node = {"resource_type": str(model.kind), "name": UNKNOWN_VALUE, "fqn": [UNKNOWN_VALUE] * 3}
                place = self._value(f"{{{{ {macro.name}({value!r}, {node!r}) }}}}", package)
            is_name = place.replace("-", "_").isidentifier() and place != UNKNOWN_VALUE
            self._places[key] = place if is_name else f"{UNKNOWN}{part}" + (f"_{value}" if value else "")
        return self._places[key]


def _is_seen(owner: Package | None, caller: Package | None) -> bool:
    """Unrelated projects in one folder do not see each other's models."""
    return not owner or not caller or owner.root is caller.root or owner.importer is not None


@dataclass(frozen=True)
class _Surroundings:
    inventory: Inventory
    package: Package
    variables: Mapping[str, Any]
    model: Model | None = None
    overlay: Overlay | None = None

    def macro(self, name: str, package: str | None) -> str | None:
        macro = self.inventory.macros.find(name, package, self.package)
        if macro and self.overlay and macro.file.path in self.overlay:
            return definitions(self.overlay[macro.file.path]).get(name, macro.definition).source
        return macro.definition.source if macro else None

    def has_package(self, name: str) -> bool:
        return any(package.name == name for package in self.inventory.layout.packages)

    def ref(self, name: str, package: str | None, version: object) -> Table:
        return self.inventory.ref(name, self.package, package, version)

    def source(self, source: str, table: str) -> Table:
        return self.inventory.source(source, table, self.package)

    def this(self) -> Table:
        return replace(self.model.table, is_this=True) if self.model else Table(Name("", "", UNKNOWN_VALUE))

    def setting(self, key: str) -> Any:
        return self.model.setting(key) if self.model else None
