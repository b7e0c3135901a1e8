"""Which models a file of macros or of properties can alter, by text alone."""

from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.macros import Macro
from cascade_action.repair.documents import Document, child, document_of, items, scalar
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import text_of

_CALLED_BY_DBT = "ref source generate_alias_name generate_schema_name generate_database_name"
_SECTIONS = ("models", "snapshots", "seeds", "sources")


def dependents(inventory: Inventory, path: str) -> set[str]:
    """The paths of all whose SQL or settings may depend on the file, and of some that do not."""
    if path not in inventory.files or not (path in inventory.layout.claims or path.endswith((".yml", ".yaml"))):
        return set()
    if macros := [macro for macro in inventory.macros.all if macro.file.path == path]:
        return _callers(inventory, macros)
    if any(file.path == path for file in inventory.layout.properties):
        try:
            return _described(inventory, document_of(text_of(inventory.files[path], limits.YAML_BYTES), path))
        except CannotTell:
            return set(inventory.nodes)
    return {path} if path in inventory.nodes else set(inventory.nodes)


def _callers(inventory: Inventory, macros: list[Macro]) -> set[str]:
    """No model names a macro that dbt calls itself, or that a setting such as a hook does."""
    names = {name for macro in macros for name in macro.called_as}
    settings = " ".join(repr(package.settings) for package in inventory.layout.packages)
    unnamed = inventory.macros.reached_from(f"{_CALLED_BY_DBT} {settings}")
    is_in_yaml = any(map(inventory.properties.mention_in_code, inventory.search.leading_to(names)))
    return set(inventory.nodes) if is_in_yaml or not set(macros).isdisjoint(unnamed) else inventory.search.using(names)


def _described(inventory: Inventory, document: Document) -> set[str]:
    """The nodes that it describes, and those that may read them or its sources."""
    entries = (entry for section in _SECTIONS for entry in items(child(document.root, section)))
    names = {name for entry in entries if (name := scalar(entry, "name"))}
    own, search = {path for path, node in inventory.nodes.items() if node.name in names}, inventory.search
    return own | search.using(names) | search.computing_tables | search.listing_tables if names else set()
