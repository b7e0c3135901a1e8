"""Which name of a moved table a consumer uses, by what the catalog holds of it."""

from collections.abc import Callable
from enum import Enum, auto

from cascade_action.impact.entity import Entity
from cascade_action.impact.reader import Reader
from cascade_action.model.change import TableChange, move_among
from cascade_action.model.urns import dataset_key, platform_of

# A view there refers to its table's id. Redshift has such views too, but also late-binding ones, which use the name.
_VIEWS_FOLLOW = ("postgres",)


class NameUsed(Enum):
    OLD = auto()
    NEW = auto()
    UNKNOWN = auto()


def new_datasets(reader: Reader, dataset: str, change: TableChange) -> list[str]:
    """The URNs that a certainly moved table has now, with those of its dbt nodes."""
    move, old = move_among(change.changes), dataset_key(dataset)
    if not (move and move.certain and move.to and old):
        return []
    urns = [old._replace(name=move.to).urn]
    return [member for entity in reader.entities(urns).values() for member in entity.members]


def name_used(consumer: Entity, table: Entity, change: TableChange, reads: Callable[[str, str], bool]) -> NameUsed:
    """The name in the consumer's definitions. `reads(sql, name)` tells whether the SQL reads that table."""
    move = move_among(change.changes)
    if not (move and move.certain and move.to):
        return NameUsed.UNKNOWN
    used = set()
    for urn, aspects in consumer.members.items():
        sql, platform = Entity({urn: aspects}).sql, platform_of(urn)
        if sql and reads(sql, change.table):
            follows = platform in _VIEWS_FOLLOW and platform == table.warehouse
            used.add(NameUsed.NEW if follows else NameUsed.OLD)
        else:
            used.add(NameUsed.NEW if sql and reads(sql, move.to) else NameUsed.UNKNOWN)
    # A view that has followed is no proof for the dbt model that makes it anew.
    return next(name for name in (NameUsed.OLD, NameUsed.UNKNOWN, NameUsed.NEW) if name in used)
