"""A dbt project on one side of the change."""

from collections.abc import Iterator
from typing import Any

from cascade_action.check.revision import Revision
from cascade_action.model.patch import Use
from cascade_action.repair import Codebase, Outputs
from cascade_action.repair.dbt.format import DbtFormat
from cascade_action.repair.dbt.manifest.manifest import Manifest
from cascade_action.repair.dbt.manifest.resources import Resource
from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.layout import as_list, as_mapping
from cascade_action.repair.documents import data_of
from cascade_action.sql.limits import CannotTell


def manifest_of(codebase: Codebase) -> Manifest:
    """It is empty if the code is no dbt project."""
    project = codebase.project()
    found = next((each.inventory for each in project.formats if isinstance(each, DbtFormat)), None)
    return Manifest(found or Inventory({}, [], project.target))


class ProjectSide:
    def __init__(self, revision: Revision) -> None:
        self.revision = revision
        self.manifest = manifest_of(revision.project)
        self.inventory = self.manifest.inventory
        self.dialect = self.inventory.target.dialect.name
        self.is_partial = False  # whether some files that dbt reads are not at hand
        self._outputs: dict[str, Outputs] = {}
        self._yaml: dict[str, dict[str, Any] | CannotTell] = {}

    def enabled(self, key: str) -> Resource | None:
        """The node with this id, unless it is disabled for certain."""
        found = self.manifest.by_id.get(key)
        return found if found and found.is_enabled is not False else None

    def parents(self, resource: Resource) -> list[Resource]:
        """The nodes that it may ref."""
        targets = (self.manifest.target(call, resource.package) for call in resource.possible_calls)
        return [each for each in targets if each]

    def query_of(self, resource: Resource) -> str:
        """The id of the node whose SQL or file gives its columns. A snapshot in YAML takes those of what it refs."""
        return next((each.id for each in self.parents(resource)), "") if resource.is_in_yaml else resource.id

    def outputs(self, resource: Resource) -> Outputs:
        if (key := self.query_of(resource)) not in self._outputs:
            is_known = key in self.revision.nodes
            self._outputs[key] = self.revision.outputs(key) if is_known else Outputs(doubt="it is not one query")
        return self._outputs[key]

    def columns(self, resource: Resource) -> list[str]:
        """The names of those that are known, in lower case."""
        return [each.name.lower() for each in self.outputs(resource).columns if each.name]

    def uses(self, reader: Resource, table: Resource, columns: list[str]) -> tuple[Use, ...]:
        """Where one node's SQL reads these columns of another."""
        if reader.path not in self.revision.project.models or table.id not in self.revision.nodes:
            return ()
        return self.revision.project.read(reader.path, {self.revision.nodes[table.id].relation: columns}).uses

    def yaml(self, path: str) -> dict[str, Any]:
        """The data of a properties file; nothing for any other file, or one that does not parse."""
        return as_mapping(self.loaded(path))

    def loaded(self, path: str) -> dict[str, Any] | CannotTell:
        """The same, or why it does not parse."""
        if path not in self._yaml:
            try:
                self._yaml[path] = as_mapping(data_of(self.inventory.properties.root(path)))
            except CannotTell as problem:
                self._yaml[path] = problem
        return self._yaml[path]

    def entries(self, path: str, *sections: str) -> Iterator[dict[str, Any]]:
        return (as_mapping(entry) for section in sections for entry in as_list(self.yaml(path).get(section)))
