"""A project's nodes, and how a `ref` or `source` finds one."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial

from jinja2 import TemplateSyntaxError

from cascade_action.repair.dbt.manifest.code import calls_in
from cascade_action.repair.dbt.manifest.dependencies import dependencies_of
from cascade_action.repair.dbt.manifest.resources import Resource
from cascade_action.repair.dbt.project.inventory import Inventory, is_seen
from cascade_action.repair.dbt.project.layout import FileKind, Package, as_mapping, holds
from cascade_action.repair.dbt.project.nodes import DbtNode
from cascade_action.repair.dbt.project.overrides import TableCall
from cascade_action.repair.dbt.template import sandbox
from cascade_action.repair.documents import scalar
from cascade_action.sql.text import text_if_readable
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

_SNAPSHOT_BLOCK = re.compile(r"\{%[-+]?\s*snapshot\s+(\w+).*?endsnapshot\s*[-+]?%\}", re.DOTALL)
_DOCS_BLOCK = re.compile(
    r"\{%[-+]?\s*docs\s+(\w+)\s*[-+]?%\}(?:(?!\{%[-+]?\s*docs\s).)*?\{%[-+]?\s*enddocs\s*[-+]?%\}", re.DOTALL
)
_JINJA_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
_MATERIALIZATION = re.compile(r"(\{%[-+]?\s*)materialization\s+(\w+)[^%]*?(?=[-+]?%\})")
_TEST_BLOCK = re.compile(r"(\{%[-+]?\s*(?:end)?)(?:test|materialization)\b")


class Manifest:
    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.dependencies = cache(partial(dependencies_of, inventory.files))

    @cached_property
    def resources(self) -> list[Resource]:
        """With those that are disabled."""
        found: list[Resource] = []
        for node in self.inventory.nodes.values():
            if node.kind is FileKind.SNAPSHOT:
                found += self._snapshot_blocks(node)
            elif node.kind is not FileKind.FUNCTION:
                found.append(Resource(self.inventory, node))
        return [*found, *self._yaml_snapshots()]

    @cached_property
    def by_id(self) -> dict[str, Resource]:
        """Of several with one id, one that is enabled."""
        groups = grouped((each.id, each) for each in self.resources)
        return {key: max(each, key=_may_be_enabled) if each[1:] else each[0] for key, each in groups.items()}

    @cached_property
    def by_name(self) -> dict[str, list[Resource]]:
        """Those that can be ref'ed."""
        return grouped((each.name, each) for each in self.resources if each.node.builds_a_table)

    @cached_property
    def by_path(self) -> dict[str, list[Resource]]:
        return grouped((each.path, each) for each in self.resources)

    def target(self, call: TableCall, caller: Package) -> Resource | None:
        """What a `ref` finds. It is a disabled node only if there is no other."""
        fitting = [
            each
            for each in self.by_name.get(call.name, ())
            if call.function == "ref"
            if (each.package.name == call.owner if call.owner else is_seen(each.package, caller))
            if (each.version == call.version if call.version else not each.node.version or each.node.version.is_latest)
        ]
        if len(fitting) > 1:
            fitting.sort(key=lambda each: (not _may_be_enabled(each), each.package is not caller))
        return fitting[0] if fitting else None

    def readers(self, names: Collection[str]) -> list[Resource]:
        """Those that may ref a node, or read a source's table, with one of these names."""
        if not names:
            return []
        search = self.inventory.search
        paths = search.using(names)
        computing = (each for path in search.computing_tables for each in self.by_path.get(path, ()))
        paths |= {each.path for each in computing if any(map(each.may_spell, names))}
        paths |= {each.path for each in self.resources if each.is_in_yaml}
        found = (each for path in sorted(paths) for each in self.by_path.get(path, ()))
        return [each for each in found if any(call.name in names for call in each.possible_calls)]

    @cached_property
    def sources(self) -> dict[tuple[str, str], bool]:
        """Whether each declared table is enabled, by its source's name and its own."""
        return {
            key: any(each.is_enabled and not _is_switched_off(each.entry.file.package, *key) for each in tables)
            for key, tables in self.inventory.sources.items()
        }

    @cached_property
    def package_names(self) -> list[str]:
        return sorted({package.name for package in self.inventory.layout.packages if not package.is_foreign})

    @cached_property
    def written_calls(self) -> set[TableCall]:
        """Each `ref` and `source` with plain arguments in the project's code."""
        texts = (text_if_readable(self.inventory.files[file.path]) for file in self.inventory.layout.code)
        return {call for text in texts for call in calls_in(text)}

    @cached_property
    def groups(self) -> set[str]:
        return {scalar(entry.node, "name") for entry in self.inventory.properties.entries("groups")}

    @cached_property
    def docs(self) -> set[str]:
        """The names of the `{% docs %}` blocks."""
        files = self.inventory.files
        paths = (path for path in files if path.endswith(".md") and self.is_in_paths(path))
        return {name for path in paths for name in _DOCS_BLOCK.findall(text_if_readable(files[path]))}

    @cached_property
    def materializations(self) -> set[str]:
        """Those that the project's macros define."""
        texts = (text_if_readable(self.inventory.files[path]) for path in self.macro_paths)
        return {name for text in texts for _, name in _MATERIALIZATION.findall(text)}

    @cached_property
    def macro_paths(self) -> set[str]:
        return {file.path for file in self.inventory.layout.code if file.kind is FileKind.MACRO}

    def is_in_paths(self, path: str) -> bool:
        """Whether dbt looks for files there."""
        return any(holds(folder, path) for folder in self._folders)

    def jinja_error(self, path: str) -> TemplateSyntaxError | None:
        """For the file of a node or of macros."""
        if path.endswith((".py", ".csv", ".yml", ".yaml")) or not (path in self.by_path or path in self.macro_paths):
            return None
        text = text_if_readable(self.inventory.files[path])
        return sandbox.syntax_error(_TEST_BLOCK.sub(r"\1macro", _MATERIALIZATION.sub(r"\1macro \2()", text)))

    @cached_property
    def _folders(self) -> list[str]:
        packages = self.inventory.layout.packages
        own = [folder for package in packages for folder, _ in package.folders]
        return own + [folder for package in packages for folder in package.docs_folders]

    def _snapshot_blocks(self, node: DbtNode) -> Iterator[Resource]:
        text = _JINJA_COMMENT.sub("", text_if_readable(self.inventory.files[node.path]))
        for block in _SNAPSHOT_BLOCK.finditer(text):
            yield Resource(self.inventory, self._named(node, block[1]), block[0])

    def _yaml_snapshots(self) -> Iterator[Resource]:
        for entry in self.inventory.properties.entries("snapshots", ["relation:"]):
            if relation := scalar(entry.node, "relation"):
                node = self.inventory.node_of(replace(entry.file, kind=FileKind.SNAPSHOT))
                named = self._named(node, scalar(entry.node, "name"))
                yield Resource(self.inventory, named, f"select * from {{{{ {relation} }}}}")

    def _named(self, node: DbtNode, name: str) -> DbtNode:
        named = replace(node)
        named.stem = name
        return named


def _may_be_enabled(resource: Resource) -> bool:
    return resource.is_enabled is not False


def _is_switched_off(package: Package, source: str, table: str) -> bool:
    """By dbt_project.yml."""
    level: Mapping[str, object] = as_mapping(package.root.settings.get("sources"))
    enabled: object = True
    for step in (package.name, source, table, ""):
        enabled = level.get("+enabled", level.get("enabled", enabled))
        level = as_mapping(level.get(step))
    return enabled is False
