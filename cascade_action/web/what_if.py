"""Turns the what-if form into a change of a table that the catalog knows, and previews it."""

from dataclasses import dataclass
from difflib import get_close_matches

from cascade_action import detect
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.errors import CascadeError
from cascade_action.model.change import Change, Kind
from cascade_action.model.incident import Incident
from cascade_action.model.schema import Column, Schema, read_schema, same_names
from cascade_action.model.urns import dataset_key, short_name
from cascade_action.reconcile.preview import preview
from cascade_action.report.words import series

CHOICES = {
    Kind.RENAME: "Rename a column",
    Kind.DROP: "Drop a column",
    Kind.RETYPE: "Change a column's type",
    Kind.DROP_TABLE: "Remove the table",
}


@dataclass(frozen=True)
class Form:
    table: str = ""
    change: str = Kind.RENAME
    column: str = ""
    to: str = ""


def answer(form: Form, config: Config, catalog: Catalog) -> Incident:
    dataset = _dataset(form.table.strip(), config, catalog)
    aspect = catalog.aspects([dataset], ["schemaMetadata"]).get(dataset, {}).get("schemaMetadata")
    if aspect is None:
        raise CascadeError(f"The catalog has no columns for {short_name(dataset)}.")
    return preview(config, catalog, dataset, [_change(form, read_schema(aspect))])


def _dataset(table: str, config: Config, catalog: Catalog) -> str:
    if dataset_key(table):
        return table
    found = [urn for urn in catalog.find_datasets(table) if config.watches(urn)] if table else []
    # A dbt node describes its warehouse table, and the warehouse is the authority.
    found = [urn for urn in found if (key := dataset_key(urn)) and key.platform != "dbt"] or found
    if not found:
        raise CascadeError(f"The catalog has no table called {table} that this pipeline watches.")
    if len(found) > 1:
        raise CascadeError(f"Several tables fit; give more of the name, or a URN: {series(found, most=5)}.")
    return found[0]


def _change(form: Form, schema: Schema) -> Change:
    if form.change not in CHOICES:
        raise CascadeError("Choose a change from the list.")
    if form.change == Kind.DROP_TABLE:
        return Change(Kind.DROP_TABLE)
    column, to = _column(form.column.strip(), schema), form.to.strip()
    if form.change == Kind.DROP:
        return Change(Kind.DROP, column.name, type=column.type)
    if not to:
        raise CascadeError(f"Give the new {'name' if form.change == Kind.RENAME else 'type'} of {column.name}.")
    if form.change == Kind.RENAME:
        if to.casefold() in (other.name.casefold() for other in schema):
            raise CascadeError(f"The table already has a column called {to}.")
        return Change(Kind.RENAME, column.name, to)
    if (retyping := detect.retyping(column.type, to)) is None:
        raise CascadeError(f"{column.name} is {column.type} already, which is the same type as {to}.")
    return Change(Kind.RETYPE, column.name, to, was=column.type, retyping=retyping)


def _column(name: str, schema: Schema) -> Column:
    columns = {column.name: column for column in schema}
    if spelling := same_names([name], columns).get(name):
        return columns[spelling]
    problem = f"The table has no column called {name}." if name else "Name the column."
    if close := get_close_matches(name, columns, n=1):
        raise CascadeError(f"{problem} Did you mean {close[0]}?")
    raise CascadeError(f"{problem} It has {series(list(columns), most=20)}.")
