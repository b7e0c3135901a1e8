"""The table that a plan is for, with what the catalog knows of how it is made."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from cascade_action.analysis import Resolver
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.errors import CascadeError
from cascade_action.impact import describe
from cascade_action.impact.entity import Entity
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.schema import Schema
from cascade_action.model.urns import DBT, ends_with, platform_of, short_name
from cascade_action.report import quoting


class TableKind(Enum):
    TABLE = auto()  # one that ALTER TABLE can change
    MODEL = auto()  # built by dbt, or by a repository's plain SQL
    EPHEMERAL = auto()  # a dbt model that is never in the warehouse
    VIEW = auto()  # or something else that is made anew from its definition


@dataclass(frozen=True)
class PlanTable:
    urn: str
    name: str  # dotted, in the warehouse's letter case where the catalog kept it
    platform: str
    schema: Schema
    kind: TableKind = TableKind.TABLE
    file: str = ""  # that builds it
    siblings: Mapping[str, Schema] = field(default_factory=dict)

    def built_from(self, file: str) -> "PlanTable":
        return replace(self, file=file, kind=self.kind if self.kind is TableKind.EPHEMERAL else TableKind.MODEL)

    def is_called(self, name: str) -> bool:
        return any(urn == name or ends_with(short_name(urn), name) for urn in (self.urn, *self.siblings))


def find_table(catalog: Catalog, config: Config, name: str) -> PlanTable:
    """The one table of this name, which is a URN or the last parts of a dotted name."""
    table = Resolver(catalog, config).only(name)
    if not table.schema:
        raise CascadeError(f"the catalog has no columns for {quoting.name(name)}")
    facts = describe(catalog, [table.urn])[table.urn]
    urns = sorted({*table.members, *facts.siblings})
    known = catalog.aspects(urns, ("datasetProperties", "subTypes"))
    entity = Entity.of({urn: known.get(urn, {}) for urn in urns})
    return PlanTable(
        urn=facts.urn,
        name=spelled_name(entity),
        platform=entity.warehouse,
        schema=table.schema,
        kind=_kind(entity, facts),
        file=str(entity.properties().get("dbt_file_path", "")),
        siblings=facts.sibling_schemas,
    )


def spelled_name(entity: Entity) -> str:
    """The name in a URN may be in lower case, and may begin with a platform instance."""
    qualified = entity.strings("datasetProperties", "qualifiedName")
    return next((name for name in qualified if "." in name and ends_with(entity.table, name)), entity.table)


def _kind(entity: Entity, facts: DatasetFacts) -> TableKind:
    properties = entity.properties()
    subtypes = {properties.get("node_type"), *map(str.lower, entity.strings("subTypes", "typeNames"))}
    if properties.get("materialization") == "ephemeral":
        return TableKind.EPHEMERAL
    if DBT in map(platform_of, entity.members) and "source" not in subtypes:
        return TableKind.MODEL
    return TableKind.TABLE if facts.in_place else TableKind.VIEW
