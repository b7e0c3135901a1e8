"""Answers what a template asks of its project: macros, vars, settings, `ref`, `source` and `this`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from cascade_action.repair.dbt.project.layout import Package
from cascade_action.repair.dbt.project.macros import definitions
from cascade_action.repair.dbt.project.nodes import DbtNode
from cascade_action.repair.dbt.project.overrides import GIVEN_TABLE, TableCall
from cascade_action.sql.names import UNKNOWN_VALUE, Name, Table
from cascade_action.sql.text import Overlay

if TYPE_CHECKING:
    from cascade_action.repair.dbt.project.inventory import Inventory


@dataclass(frozen=True)
class ProjectSurroundings:
    inventory: "Inventory"
    package: Package
    variables: Mapping[str, Any]
    model: DbtNode | None = None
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
        return replace(self.model.table, is_earlier_build=True) if self.model else Table(Name("", "", UNKNOWN_VALUE))

    def setting(self, key: str) -> Any:
        return self.model.setting(key) if self.model else None


class NamingSurroundings(ProjectSurroundings):
    """The surroundings in which a table's name is worked out, which must not wait on the names of other tables."""

    def ref(self, name: str, package: str | None, version: object) -> Table:
        return self._answer(TableCall("ref", package or "", name, str(version or "")))

    def source(self, source: str, table: str) -> Table:
        return self._answer(TableCall("source", source, table))

    def _answer(self, call: TableCall) -> Table:
        """Only the project's own `ref` and `source` macros get one."""
        if GIVEN_TABLE not in self.variables:
            return self.this()
        given, name = self.variables[GIVEN_TABLE]
        return Table(name if call == given else self.inventory.declared_name(call, self.package))
