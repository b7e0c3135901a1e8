"""Turns the what-if form into a change of a table that the catalog knows, and previews it."""

from dataclasses import dataclass, replace

from cascade_action.analysis.preview import preview
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.errors import CascadeError
from cascade_action.model.change import Change, Kind
from cascade_action.model.incident import Incident
from cascade_action.plan.changes import valid_changes
from cascade_action.plan.moves import refuse_taken_name
from cascade_action.plan.table import PlanTable, find_table
from cascade_action.plan.warehouses import warehouse_of
from cascade_action.sql.expressions import checked_expression

DERIVE = "derive"
CHOICES = {
    Kind.RENAME: "Rename a column",
    Kind.DROP: "Drop a column",
    DERIVE: "Drop a column, and derive it",
    Kind.RETYPE: "Change a column's type",
    Kind.MOVE_TABLE: "Rename or move the table",
    Kind.DROP_TABLE: "Remove the table",
}


@dataclass(frozen=True)
class Form:
    table: str = ""
    change: str = Kind.RENAME
    column: str = ""
    to: str = ""


def answer(form: Form, config: Config, catalog: Catalog) -> Incident:
    table = find_table(catalog, config, form.table.strip())
    (change,) = valid_changes([_asked(form)], table, warehouse_of(table.platform))
    if change.kind is Kind.MOVE_TABLE:
        refuse_taken_name(change, table, catalog)
    changes = (_with_checked_expression(change, table),)
    return preview(config, catalog, table.urn, changes)[0]


def _with_checked_expression(change: Change, table: PlanTable) -> Change:
    if not change.expression:
        return change
    others = tuple(column for column in table.schema if column.name != change.column)
    return replace(change, expression=checked_expression(change.expression, others, table.platform))


def _asked(form: Form) -> Change:
    if form.change not in CHOICES:
        raise CascadeError("Choose a change from the list.")
    kind = Kind.DROP if form.change == DERIVE else Kind(form.change)
    column, to = form.column.strip(), form.to.strip()
    if kind is Kind.DROP_TABLE:
        return Change(kind)
    if kind is Kind.MOVE_TABLE:
        if not to:
            raise CascadeError("Give the table's new name.")
        return Change(kind, to=to)
    if not column:
        raise CascadeError("Name the column.")
    if form.change == DERIVE and not to:
        raise CascadeError(f"Give the SQL that derives {column} from the other columns.")
    if kind is Kind.DROP:
        return Change(kind, column, expression=to if form.change == DERIVE else "")
    if not to:
        raise CascadeError(f"Give the new {'name' if kind is Kind.RENAME else 'type'} of {column}.")
    return Change(kind, column, to)
