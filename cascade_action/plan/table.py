"""Finds the one table that a name means, and what the catalog knows of how it is made."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.errors import CascadeError
from cascade_action.impact import DatasetFacts, describe
from cascade_action.impact.entity import DBT, Entity, platform_of
from cascade_action.model.schema import Schema
from cascade_action.model.urns import dataset_key, short_name
from cascade_action.report import quoting

_LISTED = 20


class Making(Enum):
    ALTERED = auto()  # an ordinary table
    BUILT = auto()  # by dbt, or by a repository's plain SQL
    EPHEMERAL = auto()  # a dbt model that is never in the warehouse
    DEFINED = auto()  # a view, or something else that is made anew from its definition


@dataclass(frozen=True)
class PlanTable:
    urn: str
    name: str  # dotted, in the warehouse's letter case where the catalog kept it
    platform: str
    schema: Schema
    making: Making = Making.ALTERED
    file: str = ""  # that builds it
    siblings: Mapping[str, Schema] = field(default_factory=dict)

    def built_from(self, file: str) -> "PlanTable":
        return replace(self, file=file, making=self.making if self.making is Making.EPHEMERAL else Making.BUILT)

    def is_called(self, name: str) -> bool:
        return any(urn == name or _ends_with(short_name(urn), name) for urn in (self.urn, *self.siblings))


def find_table(catalog: Catalog, config: Config, name: str) -> PlanTable:
    """`name` is a URN, or the last parts of a dotted name."""
    if not name.strip():
        raise CascadeError('name the table, as in "… in customers", or with --table')
    found = [name] if dataset_key(name) else catalog.find_datasets(name)
    watched = [urn for urn in found if config.watches(urn)]
    if found and not watched:
        raise CascadeError(f"`envs` or `ignore` keeps Cascade from watching {quoting.name(found[0])}")
    if not watched:
        raise CascadeError(f"the catalog has no table {quoting.name(name)}{_similar(catalog, config, name)}")
    candidates = _distinct(describe(catalog, watched))
    if len(candidates) > 1:
        raise CascadeError(_ambiguity(name, candidates))
    facts = describe(catalog, candidates)[candidates[0]]
    if facts.removed or not facts.schema:
        raise CascadeError(f"the catalog has no columns for {quoting.name(name)}")
    return _table(catalog, facts, facts.schema, twins=set(watched) - {facts.urn})


def _distinct(described: dict[str, DatasetFacts]) -> list[str]:
    """A dbt node and its warehouse table are one. The table stands for both, unless only the node has columns."""
    families: dict[object, dict[str, bool]] = {}
    for urn, facts in described.items():
        members = {urn: bool(facts.schema)} | dict.fromkeys(facts.sibling_schemas, True)
        tables = [each for each in (urn, *facts.siblings) if platform_of(each) != DBT]
        # DataHub pairs siblings some time after it has ingested them.
        namesakes = [each for each in described if platform_of(each) != DBT and _place(each) == _place(urn)]
        home = tables[0] if tables else namesakes[0] if len(namesakes) == 1 else urn
        families.setdefault(home, {}).update(members)
    return sorted(
        min(members, key=lambda urn: (not members[urn], platform_of(urn) == DBT, urn != home))
        for home, members in families.items()
    )


def _place(urn: str) -> tuple[str, str] | None:
    key = dataset_key(urn)
    return (key.name.lower(), key.env) if key else None


def _table(catalog: Catalog, facts: DatasetFacts, schema: Schema, twins: set[str]) -> PlanTable:
    urns = sorted({facts.urn, *facts.siblings, *twins})
    known = catalog.aspects(urns, ("datasetProperties", "subTypes"))
    family = Entity.of({urn: known.get(urn, {}) for urn in urns})
    properties = family.properties()
    # A URN may be in lower case, and may begin with a platform instance.
    qualified = family.strings("datasetProperties", "qualifiedName")
    spellings = [name for name in qualified if "." in name and _ends_with(family.table, name)]
    return PlanTable(
        urn=facts.urn,
        name=spellings[0] if spellings else family.table,
        platform=family.warehouse,
        schema=schema,
        making=_making(family, facts),
        file=str(properties.get("dbt_file_path", "")),
        siblings=facts.sibling_schemas,
    )


def _ends_with(name: str, last_parts: str) -> bool:
    return f".{name}".lower().endswith(f".{last_parts}".lower())


def _making(family: Entity, facts: DatasetFacts) -> Making:
    properties = family.properties()
    kinds = {properties.get("node_type"), *map(str.lower, family.strings("subTypes", "typeNames"))}
    if properties.get("materialization") == "ephemeral":
        return Making.EPHEMERAL
    if DBT in map(platform_of, family.members) and "source" not in kinds:
        return Making.BUILT
    return Making.ALTERED if facts.in_place else Making.DEFINED


def _ambiguity(name: str, urns: list[str]) -> str:
    """Each candidate is listed as it can be given back: by its name, or by its URN where the name is not enough."""
    names = [short_name(urn) for urn in urns]
    lines = [
        urn if sum(_ends_with(other, short_name(urn)) for other in names) > 1 else short_name(urn)
        for urn in urns[:_LISTED]
    ]
    more = [f"and {len(urns) - _LISTED:,} more"] if len(urns) > _LISTED else []
    listed = "".join(f"\n  {quoting.plain(line)}" for line in (*lines, *more))
    return f"{len(urns):,} tables fit {quoting.name(name)}; name one of them:{listed}"


def _similar(catalog: Catalog, config: Config, name: str) -> str:
    """Only namesakes in other schemas, since listing a large catalog takes long."""
    last = name.rpartition(".")[2]
    others = [short_name(urn) for urn in catalog.find_datasets(last) if config.watches(urn)] if last != name else []
    close = difflib.get_close_matches(name, others, n=1, cutoff=0.5)
    return f"; did you mean {quoting.name(close[0])}?" if close else ""
