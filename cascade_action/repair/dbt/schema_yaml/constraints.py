"""What a table's `unique` and `not_null` tests say about its rows."""

from collections.abc import Mapping
from dataclasses import replace

from cascade_action.model.schema import Schema
from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.layout import as_mapping
from cascade_action.repair.documents import data_of, scalar
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import Table


def with_constraints(inventory: Inventory, table: Table, columns: Schema) -> Schema:
    entries = _entries(inventory, table)
    listed = (as_mapping(column) for entry in entries for column in as_mapping(entry).get("columns") or ())
    tests = {str(column.get("name")).lower(): _test_names(column) for column in listed}
    key = next((name for name in tests if "unique" in tests[name]), None)
    return tuple(
        replace(
            column,
            key=column.name.lower() == key if key else column.key,
            nullable=column.nullable and "not_null" not in tests.get(column.name.lower(), ()),
        )
        for column in columns
    )


def _entries(inventory: Inventory, table: Table) -> list[object]:
    nodes = [source.node for source in inventory.sources_called(table.name.table) if source.table == table]
    if model := inventory.nodes.get(table.model):
        entries = inventory.properties.entries("models", [model.name])
        nodes += [entry.node for entry in entries if scalar(entry.node, "name") == model.name]
    try:
        return [data_of(node) for node in nodes]
    except CannotTell:
        return []  # the tests only make generated rows more lifelike


def _test_names(column: Mapping[str, object]) -> set[str]:
    """A test is its name, or a mapping from its name to its arguments."""
    tests = column.get("data_tests") or column.get("tests")
    return {str(name) for test in tests for name in as_mapping(test) or [test]} if isinstance(tests, list) else set()
