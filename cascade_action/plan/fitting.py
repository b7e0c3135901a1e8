"""Checks what was asked for against the table's columns, and spells it as the catalog will."""

import difflib
from collections.abc import Sequence

from cascade_action.detect import in_order, retyping
from cascade_action.detect.nesting import Tree, ancestors, leaf
from cascade_action.errors import CascadeError
from cascade_action.model.change import Change, Kind, Retyping
from cascade_action.model.schema import Column, same_names
from cascade_action.plan.column_types import is_type
from cascade_action.plan.table import PlanTable
from cascade_action.plan.warehouses import Warehouse
from cascade_action.plan.wording import unquoted
from cascade_action.report import quoting, words
from cascade_action.report.quoting import name as shown

_EVIDENCE = ("a person planned it with `cascade plan`",)


def fitted(asked: Sequence[Change], table: PlanTable, warehouse: Warehouse | None) -> tuple[Change, ...]:
    old_names = {unquoted(change.to or "").lower(): change.column for change in asked if change.kind is Kind.RENAME}
    changes = []
    for change in asked:
        if change.kind is Kind.RENAME:
            changes.append(_rename(_column(change.column, table), change.to or "", table, warehouse))
        elif change.kind is Kind.RETYPE:
            column = _column(old_names.get(change.column.lower(), change.column), table)
            changes.append(_retype(column, change.to or "", warehouse))
        else:
            column = _column(change.column, table)
            changes.append(Change(Kind.DROP, column.name, evidence=_EVIDENCE, type=column.type))
    distinct = in_order(dict.fromkeys(changes))
    _check_together(distinct, table)
    return distinct


def _column(name: str, table: PlanTable) -> Column:
    columns = {column.name: column for column in table.schema}
    if spelling := same_names([name], columns).get(name):
        return columns[spelling]
    close = [each for each in columns if difflib.get_close_matches(name.lower(), [each.lower()], cutoff=0.75)]
    hint = f"did you mean {shown(close[0])}?" if close else f"it has {words.series(list(columns), 20, shown)}"
    raise CascadeError(f"{shown(table.name)} has no column {shown(name)}; {hint}")


def _rename(column: Column, to: str, table: PlanTable, warehouse: Warehouse | None) -> Change:
    parent = Tree(table.schema).parent(column.name)
    name = _as_catalogued(to.removeprefix(f"{parent}.") if parent else to, table, warehouse)
    if not name.strip() or quoting.visible(name) != name or "." in name:
        raise CascadeError(f"{shown(column.name)} cannot be renamed to '{shown(name)}'; choose a plainer name")
    if warehouse and len(name.encode()) > warehouse.longest_name:
        raise CascadeError(f"{shown(name)} is too long: {warehouse.title} takes {warehouse.longest_name} bytes")
    if name.casefold() == leaf(column.name, parent).casefold():
        raise CascadeError(f"{shown(column.name)} has that name already, letter case aside")
    new = f"{parent}.{name}" if parent else name
    if new.casefold() in (other.name.casefold() for other in table.schema):
        # Even if that column goes in the same plan: the catalog would then show no rename.
        raise CascadeError(f"{shown(table.name)} already has a column {shown(new)}; free that name in an earlier plan")
    return Change(Kind.RENAME, column.name, new, evidence=_EVIDENCE)


def _as_catalogued(name: str, table: PlanTable, warehouse: Warehouse | None) -> str:
    """A new name is folded as SQL would fold it, unless it is in quotes."""
    if warehouse is None or not warehouse.dialect.quotes_keep_case:
        return unquoted(name)
    folds_to_upper = warehouse.dialect.folds_to_upper
    shown_in_upper = folds_to_upper and any(column.name.isupper() for column in table.schema)
    if unquoted(name) == name:
        return name.upper() if shown_in_upper else name.lower()
    name = unquoted(name)
    if folds_to_upper and not name.isupper() and (name.islower() or not shown_in_upper):
        raise CascadeError(f"the catalog would not keep the letter case of {shown(name)}; use {shown(name.upper())}")
    return name


def _retype(column: Column, to: str, warehouse: Warehouse | None) -> Change:
    new = warehouse.spelled(to.strip()) if warehouse else to.strip()
    if not is_type(new, warehouse.dialect.name if warehouse else None):
        raise CascadeError(f"'{shown(to)}' is not a column type; name a user-defined one with its schema")
    how = retyping(column.type, new) if column.type else Retyping.UNKNOWN
    if how is None:
        raise CascadeError(
            f"{shown(column.name)} is {shown(column.type)}, which to Cascade is the same as {shown(new)}"
        )
    return Change(Kind.RETYPE, column.name, new, was=column.type, retyping=how, evidence=_EVIDENCE)


def _check_together(changes: Sequence[Change], table: PlanTable) -> None:
    dropped = {change.column for change in changes if change.kind is Kind.DROP}
    for position, change in enumerate(changes):
        for other in changes[:position]:
            same = change.column == other.column and (change.kind is other.kind or change.column in dropped)
            clash = change.kind is other.kind is Kind.RENAME and str(change.to).casefold() == str(other.to).casefold()
            if same or clash or (other.column in dropped and other.column in ancestors(change.column)):
                both = (words.describe_change(each, ahead=True) for each in (other, change))
                raise CascadeError(f"these cannot both hold: {'; '.join(both)}")
    if all(dropped.intersection((column.name, *ancestors(column.name))) for column in table.schema):
        raise CascadeError(f"that would leave {shown(table.name)} without a column")
