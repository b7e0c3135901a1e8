"""The compatibility view, which has the old names for readers that no patch reaches, and its test."""

import hashlib
from collections.abc import Mapping, Sequence

from cascade_action.detect import apply_changes, same_family
from cascade_action.detect.nesting import ROOT, Tree
from cascade_action.model.change import Change, Kind, move_among
from cascade_action.model.plan import Bridge, Script
from cascade_action.model.schema import Column
from cascade_action.plan.moves import new_name, reach_of
from cascade_action.plan.table import PlanTable, TableKind
from cascade_action.plan.warehouses import Reach, Warehouse

_COMPARABLE = ("int", "text", "boolean", "date", "timestamp")  # one type of each family


def bridge(table: PlanTable, changes: Sequence[Change], warehouse: Warehouse) -> Bridge | None:
    """The view and its test, if the table or top-level columns get new names. It hides no drop and no retype."""
    before = Tree(table.schema)
    old_names = {change.to or "": change.column for change in changes if change.kind is Kind.RENAME}
    move = move_among(changes)
    if not (old_names or move) or any(map(before.parent, old_names.values())):
        return None
    now_called = new_name(table, move) if move else table.name
    if move and reach_of(table.name, now_called) is Reach.DATABASE and not warehouse.names_database:
        return None
    after = Tree(apply_changes(table.schema, changes)).children(ROOT)
    columns = {old_names.get(column.name, column.name): column for column in after}
    name = warehouse.relation(table.name if move else _view_name(table, old_names, warehouse))
    source = warehouse.relation(now_called)
    cautions = ["The view has none of the table's grants: give its readers access."]
    if move and table.kind is not TableKind.TABLE:
        cautions.append("A build under the new name leaves the old relation behind: drop that first.")
    if any(change.kind not in (Kind.RENAME, Kind.MOVE_TABLE) for change in changes):
        cautions.append("It restores names alone: dropped columns stay out, and retyped ones have their new type.")
    return Bridge(
        name,
        view=Script((_view(name, source, columns, warehouse),), cautions=tuple(cautions)),
        test=Script((_equality_test(name, source, columns, warehouse),), cautions=("It reads the whole table twice.",)),
    )


def _view_name(table: PlanTable, old_names: Mapping[str, str], warehouse: Warehouse) -> str:
    """The name has a hash of the renames, so that rolling one plan back never drops the view of another."""
    suffix = f"_compat_{hashlib.sha256(repr((table.name, sorted(old_names.items()))).encode()).hexdigest()[:4]}"
    schema, dot, name = table.name.rpartition(".")
    short = name.encode()[: warehouse.longest_name - len(suffix)].decode(errors="ignore")
    return schema + dot + short + (suffix.upper() if name.isupper() else suffix)


def _view(name: str, source: str, columns: Mapping[str, Column], warehouse: Warehouse) -> str:
    quoted = warehouse.identifier
    outputs = (_aliased(quoted(column.name), quoted(old)) for old, column in columns.items())
    return f"CREATE VIEW {name} AS\nSELECT\n    " + ",\n    ".join(outputs) + f"\nFROM {source}"


def _equality_test(name: str, source: str, columns: Mapping[str, Column], warehouse: Warehouse) -> str:
    """Counts each row on both sides. EXCEPT would miss a duplicate, and several warehouses lack EXCEPT ALL."""

    def value(column_name: str, type_: str) -> str:
        comparable = any(same_family(type_, each) for each in _COMPARABLE)
        return ("{}" if comparable else warehouse.as_text).format(warehouse.identifier(column_name))

    names = ", ".join(map(warehouse.identifier, columns))
    bridged = ", ".join(_aliased(value(old, new.type), warehouse.identifier(old)) for old, new in columns.items())
    actual = ", ".join(value(column.name, column.type) for column in columns.values())
    return (
        f"SELECT {names}, SUM(cascade_side) AS surplus_in_view\n"
        "FROM (\n"
        f"    SELECT {bridged}, 1 AS cascade_side FROM {name}\n"
        "    UNION ALL\n"
        f"    SELECT {actual}, -1 FROM {source}\n"
        f") {'AS ' * warehouse.dialect.table_alias_takes_as}both_sides\n"
        f"GROUP BY {names}\n"
        "HAVING SUM(cascade_side) <> 0"
    )


def _aliased(value: str, name: str) -> str:
    return value if value == name else f"{value} AS {name}"
