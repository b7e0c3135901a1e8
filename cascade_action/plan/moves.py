"""A table's new name, checked, and the DDL that gives it that name."""

from itertools import zip_longest

from cascade_action.catalog.protocol import Catalog
from cascade_action.errors import CascadeError, Contradiction
from cascade_action.model.change import Change, Kind
from cascade_action.model.plan import Script
from cascade_action.model.urns import dataset_key, short_name
from cascade_action.plan.table import PlanTable
from cascade_action.plan.warehouses import Reach, Warehouse
from cascade_action.plan.wording import SAME, name_parts, unquoted
from cascade_action.report import quoting
from cascade_action.report.quoting import name as shown
from cascade_action.sql.dialects import LetterCase


def valid_move(to: str, table: PlanTable, warehouse: Warehouse | None) -> Change:
    """The move, to the whole name as the catalog will spell it. The parts that `to` leaves out stay as they are."""
    old, typed = short_name(table.urn), name_parts(to)
    parts = old.split(".")
    if not typed or len(typed) > len(parts):
        raise CascadeError(f"'{shown(to)}' is no new name for {shown(old)}; give as many parts as that has, or fewer")
    for place, part in enumerate(typed, len(parts) - len(typed)):
        if part != SAME and unquoted(part).casefold() != parts[place].casefold():
            parts[place] = _as_catalogued(part, old, warehouse)
    if ".".join(parts) == old:
        raise Contradiction(f"{shown(old)} has that name already, letter case aside")
    return Change(Kind.MOVE_TABLE, to=".".join(parts), was=old)


def refuse_taken_name(move: Change, table: PlanTable, catalog: Catalog) -> None:
    taken = (urn.lower() for urn in catalog.find_datasets(move.to or ""))
    if new_dataset(table, move).lower() in taken:
        raise CascadeError(f"the catalog already has a table {shown(move.to or '')}; free that name first")


def new_dataset(table: PlanTable, move: Change) -> str:
    key = dataset_key(table.urn)
    assert key is not None
    return key._replace(name=move.to or "").urn


def new_name(table: PlanTable, move: Change) -> str:
    """As `PlanTable.name`, which may lack a platform instance, and differ from the URN in letter case."""
    pairs = zip(reversed(table.name.split(".")), reversed((move.to or "").split(".")), strict=False)
    return ".".join(reversed([old if old.casefold() == new.casefold() else new for old, new in pairs]))


def reach_of(old: str, new: str) -> Reach:
    pairs = zip_longest(reversed(old.split(".")), reversed(new.split(".")))
    return Reach(min(max(place for place, (a, b) in enumerate(pairs) if a != b), Reach.DATABASE))


def moving(old: str, new: str, warehouse: Warehouse) -> Script:
    """The statements, or else what has to be done by hand."""
    reach, title = reach_of(old, new), warehouse.title
    if refusal := warehouse.refusals.get(Kind.MOVE_TABLE):
        return Script(by_hand=(f"Move {old} to {new} by hand. On {title} that gets no DDL: {refusal}.",))
    cautions = [caution] if (caution := warehouse.cautions.get(Kind.MOVE_TABLE)) else []
    if reach > Reach.NAME:
        cautions.append(f"{new.rpartition('.')[0]} must exist, and the table's readers need access to it.")
    if reach <= warehouse.rename_reaches:
        return Script((warehouse.moving(warehouse.rename_table, old, new),), cautions=tuple(cautions))
    if reach is Reach.DATABASE or not warehouse.change_schema:
        task = (
            f"No DDL of {title} moves a table to another {reach.name.lower()}: copy {old} to {new} with its "
            "constraints and grants while nothing writes to it, and then drop the original."
        )
        return Script(by_hand=(task,))
    between = f"{new.rpartition('.')[0]}.{old.rpartition('.')[2]}"
    statements = [warehouse.moving(warehouse.change_schema, old, between)]
    if between != new:
        statements.append(warehouse.moving(warehouse.rename_table, between, new))
        cautions.append(f"For a moment the table is {between}, so that name must be free.")
    return Script(tuple(statements), cautions=tuple(cautions))


def _as_catalogued(part: str, old: str, warehouse: Warehouse | None) -> str:
    """One part of a name, folded as SQL would fold it, unless it is in quotes."""
    name = unquoted(part)
    if not name.strip() or quoting.visible(name) != name or "." in name:
        raise CascadeError(f"a table cannot be moved to '{shown(name)}'; choose a plainer name")
    if warehouse and len(name.encode()) > warehouse.longest_name:
        raise CascadeError(f"{shown(name)} is too long: {warehouse.title} takes {warehouse.longest_name} bytes")
    if warehouse is None or warehouse.dialect.letter_case is not LetterCase.KEPT_IN_QUOTES:
        return name
    if not warehouse.dialect.folds_to_upper:
        return name.lower() if name == part else name
    if name != part and not name.isupper():
        raise CascadeError(f"the catalog would not keep the letter case of {shown(name)}; use {shown(name.upper())}")
    return name.upper() if old.rpartition(".")[2].isupper() else name.lower()
