"""A DataHub metadata file that marks the columns and the table's name that are going as deprecated."""

from collections.abc import Sequence

from cascade_action.catalog.documents import ACTOR
from cascade_action.detect.nesting import Tree, leaf
from cascade_action.model.change import Change, Kind, move_among
from cascade_action.model.schema import Json, same_names
from cascade_action.model.urns import field_urn
from cascade_action.plan.moves import new_dataset
from cascade_action.plan.table import PlanTable
from cascade_action.report.words import describe_change


def deprecations(table: PlanTable, changes: Sequence[Change]) -> tuple[Json, ...]:
    """The file's entries, for the siblings too, since DataHub shows a dbt node's page in place of its table's."""
    if move := move_among(changes):  # the columns go with the old dataset, and ingestion brings the new ones
        return tuple(_upsert("dataset", urn, move, new_dataset(table, move)) for urn in (table.urn, *table.siblings))
    entries = []
    for dataset, schema in {table.urn: table.schema, **table.siblings}.items():
        paths = {column.name: column.field_path or column.name for column in schema}
        for change in changes:
            name = same_names([change.column], paths).get(change.column)
            if name and change.kind is not Kind.RETYPE:
                entries.append(_entry(dataset, paths[name], Tree(schema).parent(name), change))
    return tuple(entries)


def _entry(dataset: str, path: str, parent: str, change: Change) -> Json:
    stem = path[: -len(leaf(change.column, parent))]
    replacement = change.to and field_urn(dataset, stem + leaf(change.to, parent))
    return _upsert("schemaField", field_urn(dataset, path), change, replacement)


def _upsert(kind: str, urn: str, change: Change, replacement: str | None) -> Json:
    aspect = {"deprecated": True, "note": f"{describe_change(change, ahead=True)}.", "actor": ACTOR}
    if replacement:
        aspect["replacement"] = replacement
    return {
        "entityType": kind,
        "entityUrn": urn,
        "changeType": "UPSERT",
        "aspectName": "deprecation",
        "aspect": {"json": aspect},
    }
