"""A dbt node as the SQL engine sees it."""

from collections.abc import Callable, Collection

from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.nodes import DbtNode
from cascade_action.repair.dbt.readers import may_read
from cascade_action.repair.dbt.rules import DbtRules
from cascade_action.repair.dbt.source_maps import JinjaSourceMaps
from cascade_action.sql.branches import BoundBranch, Branch, WarehouseFacts
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.names import Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMaps
from cascade_action.sql.text import Overlay


class DbtModel(Model):
    def __init__(self, inventory: Inventory, node: DbtNode) -> None:
        super().__init__(inventory.files, node.path, inventory.target)
        self.rules = DbtRules(inventory, node)
        self._inventory = inventory
        self._node = node
        self._rendered: list[Branch] = []  # kept only if no change to a table can alter them
        self._unchecked: list[Branch] = []  # likewise
        self._patched: tuple[Overlay, list[Branch]] = {}, []  # likewise, for the last overlay

    def branches(self, warehouse: WarehouseFacts, overlay: Overlay) -> list[Branch]:
        if self.path.endswith(".py"):
            raise CannotTell("it is a Python model")
        if self._rendered and not overlay:
            return self._rendered
        if overlay and overlay == self._patched[0]:
            return self._patched[1]
        branches = self._inventory.renderer(self._node, warehouse, overlay).branches(self.text(overlay))
        if overlay and _are_fixed(branches):
            self._patched = dict(overlay), branches
        elif _are_fixed(branches):
            self._rendered = branches
        return branches

    def unchecked_branches(self, warehouse: WarehouseFacts, overlay: Overlay) -> list[Branch]:
        if self.path.endswith(".py"):
            return self.branches(warehouse, overlay)
        if (kept := self._unchecked or self._rendered) and not overlay:
            return kept
        branches = self._inventory.renderer(self._node, warehouse, overlay).unchecked_branches(self.text(overlay))
        if not overlay and _are_fixed(branches):
            self._unchecked = branches
            self._rendered = [] if any(branch.is_forced for branch in branches) else branches
        return branches

    def source_maps(self, warehouse: WarehouseFacts, words: Collection[str]) -> SourceMaps:
        return JinjaSourceMaps(self._inventory, self._node, warehouse, words)

    @property
    def relation(self) -> str:
        return self.table.name.dotted if self._node.builds_a_table else ""

    @property
    def unique_id(self) -> str:
        node = self._node
        return f"{node.kind}.{node.package.name}.{node.name}" + (f".v{node.version.number}" if node.version else "")

    @property
    def table(self) -> Table:
        return self._node.table

    def built_tables(self, branch: BoundBranch) -> dict[tuple[str, ...], Table]:
        return {(): self.table} if self._node.builds_a_table else {}

    def may_read(self, diff: SchemaDiff, is_changed: Callable[[Table], bool], problem: CannotTell) -> bool:
        return may_read(self._inventory, self._node, diff, is_changed, problem)


def _are_fixed(branches: list[Branch]) -> bool:
    return not any(branch.inspected or branch.lists_tables for branch in branches)
