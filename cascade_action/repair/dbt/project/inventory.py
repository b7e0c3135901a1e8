"""Everything in a project, tied together: which table each `ref` and `source` is, and how each model renders."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from glob import escape
from typing import Any

from yaml import Node

from cascade_action.repair.dbt.project.layout import FileKind, Layout, Package, ProjectFile
from cascade_action.repair.dbt.project.macros import Macro, Macros
from cascade_action.repair.dbt.project.nodes import DbtNode, Declaration
from cascade_action.repair.dbt.project.overrides import TableCall
from cascade_action.repair.dbt.project.properties import SchemaFiles, YamlEntry
from cascade_action.repair.dbt.project.search import Search, pieces_of
from cascade_action.repair.dbt.project.source_tables import SourceTable, as_source, first_value, is_on
from cascade_action.repair.dbt.project.surroundings import NamingSurroundings, ProjectSurroundings
from cascade_action.repair.dbt.project.table_names import TableNames
from cascade_action.repair.dbt.template.rendering import Renderer
from cascade_action.repair.documents import child, items, scalar
from cascade_action.repair.word_index import WordIndex
from cascade_action.sql.branches import Branch, WarehouseFacts
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target
from cascade_action.sql.names import UNKNOWN, UNKNOWN_DATABASE, UNKNOWN_VALUE, Name, Table, place_of
from cascade_action.sql.production import Production, is_for_development
from cascade_action.sql.text import Overlay, has_word, lowered, text_if_readable, text_of
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

_WRITTEN_CALL = re.compile(r"""\b(ref|source)\s*\(\s*(?:["']([^"']*)["']\s*,\s*)?["']([^"']*)["']""")
_TAG = re.compile(r"\{[{%]")
_UNDECLARED = Declaration()


class Inventory:
    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str], target: Target) -> None:
        self.files = files
        self.target = target
        self.layout = Layout(files, paths)
        self.properties = SchemaFiles(self.layout.properties, files)
        self.nodes = {
            file.path: self.node_of(file)
            for file in (*self.layout.code, *self.layout.seeds)
            if file.kind is not FileKind.MACRO
        }
        self._names = TableNames(target, self._render, self.variables, lambda: self.macros)

    def node_of(self, file: ProjectFile) -> DbtNode:
        return DbtNode(file, self._text_if_readable, self._declaration, self._locate)

    def text(self, path: str) -> str:
        return text_of(self.files[path])

    def variables(self, package: Package, with_importers: bool = True) -> dict[str, Any]:
        """A package's vars. Those of production win, as with `--vars`."""
        return {**package.variables(with_importers), **self.target.production.vars}

    @cached_property
    def macros(self) -> Macros:
        return Macros(
            (file, self._text_if_readable(file.path)) for file in self.layout.code if file.kind is FileKind.MACRO
        )

    @cached_property
    def search(self) -> Search:
        variables = [item for package in self.layout.packages for item in self.variables(package).items()]
        code = (path for path, node in self.nodes.items() if node.kind is not FileKind.SEED)
        packages = {package.name for package in self.layout.packages}
        return Search(WordIndex(self.files, code), self.macros.all, variables, packages, self._is_written)

    @cached_property
    def sources(self) -> dict[tuple[str, str], list[SourceTable]]:
        tables = (table for entry in self.properties.entries("sources") for table in self._source_tables(entry))
        return grouped(((table.source, table.name), table) for table in tables)

    def renaming_macros(self, function: str) -> dict[Package, str]:
        """The text of each package's own `ref` or `source` macro that may change the last part of a name."""
        overrides = ((package, self._names.override(function, package)) for package in self.layout.packages)
        return {package: each.text for package, each in overrides if each and not each.keeps_last_part}

    @cached_property
    def written_calls(self) -> set[TableCall]:
        """Each `ref(…)` and `source(…)` with plain arguments in the project's code, without its version."""
        texts = (self._text_if_readable(file.path) for file in self.layout.code)
        return {TableCall(*found) for text in texts for found in _WRITTEN_CALL.findall(text)}

    def sources_called(self, table: str) -> list[SourceTable]:
        """The declared tables that have, or may have, this name in the warehouse."""
        name, found = Name("", "", table), self._sources_by_table
        by_pattern = (each for pattern in self._patterns if pattern.agrees_with(name) for each in found[pattern.table])
        return list(dict.fromkeys((*found.get(table, ()), *by_pattern)))

    def builders_of(self, table: str) -> list[DbtNode]:
        """The models, snapshots and seeds with this name in the warehouse."""
        if not self._has_alias_macro:
            return self.builders.get(table, [])
        # Running the macro for each model is slow, and whatever it does, it keeps some word of the name.
        names = {name for word in pieces_of(table) for name in self._builders_by_piece.get(word, ())}
        return [model for name in sorted(names) for model in self.builders[name] if model.table.name.table == table]

    def seed_file_has(self, table: str, column: str) -> bool:
        """Whether the header of the CSV file that loads this table has the column."""
        seeds = (node for node in self.builders_of(Name.of(table).table) if node.kind is FileKind.SEED)
        return any(has_word(lowered(self.files[node.path].partition(b"\n")[0]), column.lower()) for node in seeds)

    def callers(self, macro: Macro) -> list[str]:
        """The paths of all models that may call a macro."""
        names = self.search.leading_to(macro.called_as)
        settings = [str(package.settings).lower() for package in self.layout.packages]
        tests = {each.name.lower().removeprefix("test_") for each in self.macros.all if each.name.startswith("test_")}
        for name in names:
            is_in_yaml = self.properties.mention(name) if name in tests else self.properties.mention_in_code(name)
            if is_in_yaml or any(name in text for text in settings):
                raise CannotTell("YAML may call it, and those calls cannot be proved")
        return sorted(self.search.using(names))

    def ref(self, name: str, caller: Package, package: str | None = None, version: object = None) -> Table:
        model = self._model(name, caller, package, version)
        return model.table if model else self._names.through_ref(_built_elsewhere(name, package, version), name, caller)

    def source(self, source: str, name: str, caller: Package) -> Table:
        if found := self._source(source, name, caller):
            return found.table
        table = self._undeclared(source, name)
        return as_source(
            table if UNKNOWN in name else self._names.through_source(table, source, name, caller), source, name
        )

    def declared_name(self, call: TableCall, caller: Package) -> Name:
        """What dbt's own function gives."""
        if call.function == "source":
            found = self._source(call.owner, call.name, caller)
            return found.declared.name if found else Name(UNKNOWN_DATABASE, place_of(call.owner), call.name.lower())
        if model := self._model(call.name, caller, call.owner or None, call.version):
            return self._names.model(model, self._own_text(model)).name
        return _built_elsewhere(call.name, call.owner, call.version).name

    def renderer(self, model: DbtNode, warehouse: WarehouseFacts, overlay: Overlay) -> Renderer:
        surroundings = ProjectSurroundings(self, model.package, self.variables(model.package), model, overlay)
        return Renderer(surroundings, self.target, warehouse)

    def _model(self, name: str, caller: Package, package: str | None, version: object) -> DbtNode | None:
        fitting = [
            model
            for model in self._by_name.get(name, ())
            if package in (None, model.package.name)
            if not model.version
            or (model.version.number == str(version) if version not in (None, "") else model.version.is_latest)
        ]
        fitting = [model for model in fitting if package or is_seen(model.package, caller)]
        if len(fitting) > 1:
            fitting = [model for model in fitting if self._is_enabled(model)] or fitting
        return min(fitting, key=lambda model: _distance(model.package, caller), default=None)

    def _source(self, source: str, name: str, caller: Package) -> SourceTable | None:
        fitting = (each for each in self.sources.get((source, name), ()) if is_seen(each.entry.file.package, caller))
        return min(
            fitting, key=lambda each: (not each.is_enabled, _distance(each.entry.file.package, caller)), default=None
        )

    def _undeclared(self, source: str, name: str) -> Table:
        others = (found[0].table.name for key, found in self.sources.items() if key[0] == source)
        place = next(others, None) if UNKNOWN in name else None
        return Table((place or Name(UNKNOWN_DATABASE, place_of(source), ""))._replace(table=name.lower()))

    def _text_if_readable(self, path: str) -> str:
        return text_if_readable(self.files[path])

    def _is_written(self, kind: str, name: str) -> bool:
        """Whether a var has one plain value in each package, or a setting is in no YAML and so in the model's text."""
        packages = self.layout.packages
        if kind == "setting":
            return not self.properties.has_key(name) and not any(name in str(p.settings).lower() for p in packages)
        values = [[str(value) for key, value in self.variables(p).items() if key.lower() == name] for p in packages]
        return all(values) and not any(_TAG.search(v) or is_for_development(v) for each in values for v in each)

    def _is_enabled(self, model: DbtNode) -> bool:
        return is_on(self._names.setting(model, self._own_text(model), "enabled"))

    def _own_text(self, model: DbtNode) -> str:
        return "" if model.kind is FileKind.SEED else self._text_if_readable(model.path)

    def _declaration(self, model: DbtNode) -> Declaration:
        return self.properties.declarations.get((model.package, model.stem), _UNDECLARED)

    @cached_property
    def _by_name(self) -> dict[str, list[DbtNode]]:
        return grouped((model.name, model) for model in self.nodes.values() if model.builds_a_table)

    @cached_property
    def builders(self) -> dict[str, list[DbtNode]]:
        """The nodes that build a table, by its name before any macro.

        A node's configuration is looked at only if it may hold an alias.
        """
        has_aliases = any("alias" in str(package.settings) for package in self.layout.packages)
        found = defaultdict(list)
        for model in (model for models in self._by_name.values() for model in models):
            text = self.search.text(model.path)
            may_differ = has_aliases or self._declaration(model).entries or "alias" in text
            may_differ = may_differ or self._names.is_computed(text, "alias")
            found[self._names.alias(model, self._own_text(model)) if may_differ else model.stem.lower()].append(model)
        return found

    @cached_property
    def _builders_by_piece(self) -> dict[str, list[str]]:
        """The keys of `builders`, by the longest piece of each and by its last."""
        found = defaultdict(list)
        for name in self.builders:
            for piece in {max(pieces_of(name), key=len, default=""), *pieces_of(name)[-1:]}:
                found[piece].append(name)
        return found

    @cached_property
    def _has_alias_macro(self) -> bool:
        return any(macro.name.endswith("generate_alias_name") for macro in self.macros.all)

    @cached_property
    def _sources_by_table(self) -> dict[str, list[SourceTable]]:
        sources = (source for namesakes in self.sources.values() for source in namesakes)
        return grouped((table, source) for source in sources for table in source.last_names)

    @cached_property
    def _patterns(self) -> list[Name]:
        """The names of declared tables that have a hole."""
        return [Name("", "", table) for table in self._sources_by_table if UNKNOWN in table]

    def _source_tables(self, entry: YamlEntry) -> Iterator[SourceTable]:
        """Another entry with `overrides` has the last word on where a package's source lies."""
        source, package = scalar(entry.node, "name"), entry.file.package
        entries = [*self._overrides.get((package.name, source), ()), entry.node]
        overridden = [node for each in entries[:-1] for node in items(child(each, "tables"))]
        for at in entry.at.child("tables").items():
            name = scalar(at.node, "name")
            nodes = [*(each for each in overridden if scalar(each, "name") == name), at.node]
            identifier = first_value(nodes, "identifier")
            yield SourceTable(source, name, identifier or name, entry, at, entries, self._names)

    @cached_property
    def _overrides(self) -> dict[tuple[str, str], list[Node]]:
        """By the package and the name of the source that they override."""
        entries = self.properties.entries("sources", ["overrides:"])
        return {(scalar(each.node, "overrides"), scalar(each.node, "name")): [each.node] for each in entries}

    def _locate(self, model: DbtNode) -> Table:
        version, node_id = model.version, f"{model.kind}.{escape(model.package.name)}.{escape(model.name)}"
        ids = [f"{node_id}.v{version.number}"] if version else []
        ids += [node_id] if not version or version.is_latest else []
        table = self._names.of_readers(self._names.model(model, self._own_text(model)), model)
        is_ephemeral = model.materializations({}) == {"ephemeral"}
        return replace(table, ids=tuple(ids), is_ephemeral=is_ephemeral, label=f"ref('{model.name}')")

    def _render(self, text: str, package: Package, variables: Mapping[str, Any], values: Production) -> list[Branch]:
        nothing_known = WarehouseFacts(lambda _: ((), False))
        surroundings = NamingSurroundings(self, package, variables)
        return Renderer(surroundings, replace(self.target, production=values), nothing_known).branches(text)


def _built_elsewhere(name: str, package: str | None, version: object) -> Table:
    """A model of another project, or of a package that is not installed. A version's table is `NAME_v2`."""
    place, table = Name(UNKNOWN_DATABASE, place_of(package or ""), ""), name.lower()
    expected, possible = (f"{table}_v{version}", table) if version else (table, f"{table}_v{UNKNOWN_VALUE}")
    node_id = f"{escape(package) if package else '*'}.{escape(name)}" + (f".v{version}" if version else "")
    arguments = [repr(each) for each in (package, "…" if UNKNOWN in name else name) if each]
    return Table(
        place._replace(table=expected.replace(".", "_")),
        possible_names=(place._replace(table=possible),),
        ids=tuple(f"{kind}.{node_id}" for kind in (FileKind.MODEL, FileKind.SEED, FileKind.SNAPSHOT)),
        is_built_elsewhere=True,
        label=f"ref({', '.join(arguments)}{f', v={version}' if version else ''})",
    )


def _distance(owner: Package, caller: Package) -> tuple[bool, bool]:
    return owner is not caller, owner.root is not caller.root


def is_seen(owner: Package, caller: Package) -> bool:
    """Whether a caller can use a package's nodes. Unrelated projects in one folder do not see each other's."""
    return owner.root is caller.root or owner.importer is not None
