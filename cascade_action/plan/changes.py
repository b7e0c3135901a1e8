"""From what a person asked for to valid changes: the one way for flags, words and the what-if form."""

import difflib
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from cascade_action.detect import in_order, retyping
from cascade_action.detect.nesting import Tree, ancestors, leaf, within_struct
from cascade_action.errors import CascadeError, Contradiction
from cascade_action.model.change import Change, Kind, Retyping
from cascade_action.model.schema import Column, same_names
from cascade_action.plan.column_types import is_type, nearest_types
from cascade_action.plan.moves import valid_move
from cascade_action.plan.table import PlanTable
from cascade_action.plan.warehouses import Warehouse
from cascade_action.plan.wording import unquoted
from cascade_action.report import quoting, words
from cascade_action.report.quoting import name as shown
from cascade_action.sql.dialects import Dialect, LetterCase
from cascade_action.sql.dotted_names import DottedNames


def valid_changes(
    asked: Sequence[Change], table: PlanTable, warehouse: Warehouse | None = None, is_made: bool = False
) -> tuple[Change, ...]:
    """The changes, checked against the table's columns and spelled as the catalog will spell them.

    With `is_made` the change has happened already, so the catalog may show either side of it, or lack the table.
    """
    old_names = {unquoted(change.to or "").lower(): change.column for change in asked if change.kind is Kind.RENAME}
    changes = []
    for change in asked:
        name = old_names.get(change.column.lower(), change.column) if change.kind is Kind.RETYPE else change.column
        match change.kind:
            case Kind.RENAME:
                changes.append(_rename(_column(name, table, is_made), change.to or "", table, warehouse, is_made))
            case Kind.RETYPE:
                changes.append(_retype(_column(name, table, is_made), change.to or "", warehouse, is_made))
            case Kind.DROP:
                column = _column(name, table, is_made)
                changes.append(Change(Kind.DROP, column.name, type=column.type, expression=change.expression))
            case Kind.MOVE_TABLE if not is_made:
                changes.append(valid_move(change.to or "", table, warehouse))
            case _:
                changes.append(change)
    distinct = tuple(dict.fromkeys(_marked_flat(change, table) for change in changes))
    _refuse_repeats(distinct)
    if is_made:
        _refuse_unknown_renames(distinct, table)
        return distinct
    _check_together(in_order(distinct), table)
    return in_order(distinct)


def _column(name: str, table: PlanTable, is_made: bool) -> Column:
    columns = {column.name: column for column in table.schema}
    if spelling := same_names([name], columns).get(name):
        return replace(columns[spelling], name=name) if is_made else columns[spelling]
    if is_made:
        return Column(name)
    close = [each for each in columns if difflib.get_close_matches(name.lower(), [each.lower()], cutoff=0.75)]
    hint = f"did you mean {shown(close[0])}?" if close else f"it has {words.series(list(columns), 20, shown)}"
    raise CascadeError(f"{shown(table.name)} has no column {shown(name)}; {hint}")


def _rename(column: Column, to: str, table: PlanTable, warehouse: Warehouse | None, is_made: bool) -> Change:
    parent = "" if is_made else Tree(table.schema).parent(column.name)
    is_flat = _is_flat(column.name, to, table) if is_made else not parent  # a flat column's name may hold a dot too
    new = to if is_flat else within_struct(column.name, to)
    if new == column.name:
        raise Contradiction(f"{shown(new)} has that name already: it is renamed to itself")
    if "." in new and new.count(".") != column.name.count(".") and not (is_made and is_flat):
        hint = "choose a plainer name" if table.schema else "a name with a dot of its own needs the table's columns"
        raise Contradiction(f"{shown(column.name)} cannot move into or out of a struct; {hint}")
    if not is_made:
        new = _free_name(column, parent, to, table, warehouse)
    return Change(Kind.RENAME, column.name, new)


def _marked_flat(change: Change, table: PlanTable) -> Change:
    old, new = change.column, change.to if change.kind is Kind.RENAME and change.to else change.column
    return replace(change, flat="." in old + new and _is_flat(old, new, table))


def _is_flat(old: str, new: str, table: PlanTable) -> bool:
    """Whether the catalog, from either side of a rename, shows a column and not a struct's field."""
    names = DottedNames(table.schema)
    listed = {column.name.lower() for column in names.top_level}
    return not (names.parent(old) or names.parent(new) or listed.isdisjoint((old.lower(), new.lower())))


def _refuse_unknown_renames(changes: Sequence[Change], table: PlanTable) -> None:
    """A mistyped name would otherwise look like a change that needs no repair."""
    known = {column.name.lower() for column in table.schema}
    for old, new in ((change.column, change.to or "") for change in changes if change.kind is Kind.RENAME):
        if known and known.isdisjoint((old.lower(), new.lower(), old.lower().partition(".")[0])):
            raise CascadeError(f"the catalog's {shown(table.name)} has neither {shown(old)} nor {shown(new)}")


def _free_name(column: Column, parent: str, to: str, table: PlanTable, warehouse: Warehouse | None) -> str:
    """The new name as the catalog will have it, if the warehouse can give it to the column."""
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
    return new


def _as_catalogued(name: str, table: PlanTable, warehouse: Warehouse | None) -> str:
    """A new name is folded as SQL would fold it, unless it is in quotes."""
    if warehouse is None or warehouse.dialect.letter_case is not LetterCase.KEPT_IN_QUOTES:
        return unquoted(name)
    folds_to_upper = warehouse.dialect.folds_to_upper
    shown_in_upper = folds_to_upper and any(column.name.isupper() for column in table.schema)
    if unquoted(name) == name:
        return name.upper() if shown_in_upper else name.lower()
    name = unquoted(name)
    if folds_to_upper and not name.isupper() and (name.islower() or not shown_in_upper):
        raise CascadeError(f"the catalog would not keep the letter case of {shown(name)}; use {shown(name.upper())}")
    return name


def _retype(column: Column, to: str, warehouse: Warehouse | None, is_made: bool) -> Change:
    new = warehouse.spelled(to.strip()) if warehouse else to.strip()
    if not is_made and not is_type(new, warehouse.dialect if warehouse else None):
        hint = type_hint(new, warehouse.dialect if warehouse else None) or "name a user-defined one with its schema"
        raise CascadeError(f"'{shown(to)}' is not a column type; {hint}")
    how = retyping(column.type, new, warehouse.dialect.name if warehouse else "") if column.type else Retyping.UNKNOWN
    if how is None and not is_made:
        raise CascadeError(
            f"{shown(column.name)} is {shown(column.type)}, which to Cascade is the same as {shown(new)}"
        )
    return Change(Kind.RETYPE, column.name, new, was=column.type if how else None, retyping=how or Retyping.UNKNOWN)


def type_hint(text: str, dialect: Dialect | None = None) -> str:
    """`did you mean bigint?` for `bigitn`; empty for a type, and for text that is like none."""
    close = [] if is_type(text, dialect) else nearest_types(text, dialect)
    return f"did you mean {words.series(close, quote=shown, last='or')}?" if close else ""


def _refuse_repeats(changes: Sequence[Change]) -> None:
    """One column renamed or dropped twice, or two renamed to one name."""
    if len(moves := [change for change in changes if change.kind is Kind.MOVE_TABLE]) > 1:
        raise Contradiction(f"{_clash(*moves)}: give the table's whole new name once")
    for one, other in combinations((change for change in changes if change.kind in (Kind.RENAME, Kind.DROP)), 2):
        if one.column.casefold() == other.column.casefold():
            raise Contradiction(f"{_clash(one, other)}: the column is renamed or dropped twice")
        if one.to and one.to.casefold() == (other.to or "").casefold():
            raise Contradiction(f"{_clash(one, other)}: that is the new name of two columns")


def _check_together(changes: Sequence[Change], table: PlanTable) -> None:
    dropped = {change.column for change in changes if change.kind is Kind.DROP}
    for one, other in combinations(changes, 2):
        is_same = one.column == other.column and (one.kind is other.kind or one.column in dropped)
        if is_same or (one.column in dropped and one.column in ancestors(other.column)):
            raise CascadeError(_clash(one, other))
    if all(dropped.intersection((column.name, *ancestors(column.name))) for column in table.schema):
        raise CascadeError(f"that would leave {shown(table.name)} without a column")


def _clash(*changes: Change) -> str:
    return f"these cannot both hold: {'; '.join(words.describe_change(each, ahead=True) for each in changes)}"
