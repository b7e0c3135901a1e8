"""From a name to the catalog's table. A dbt node and its warehouse table are one table."""

import difflib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial

from cascade_action.catalog.protocol import Aspects, Catalog
from cascade_action.config.settings import Config
from cascade_action.errors import CascadeError
from cascade_action.impact.entity import Entity, is_removed, siblings_in
from cascade_action.model.schema import Schema
from cascade_action.model.urns import DBT, dataset_key, ends_with, platform_of, short_name
from cascade_action.repair import KnownTable
from cascade_action.report import quoting, words
from cascade_action.sql.dialects import dialect_of

_ASPECTS = ("dataPlatformInstance", "datasetProperties", "schemaMetadata", "siblings", "status", "subTypes")
_SEMANTIC_MODELS = {"semantic model", "semantic view", "lookml view", "explore", "metric"}
_LISTED = 20
_SUGGESTED = 3


class Ambiguous(CascadeError):
    """Several tables fit a name."""


@dataclass(frozen=True)
class CatalogTable:
    urn: str  # the warehouse table's, unless only its dbt node has columns
    platform: str
    schema: Schema | None
    members: tuple[str, ...]  # the URNs of both
    instance: str = ""
    dbt_ids: tuple[str, ...] = ()
    is_semantic_model: bool = False
    is_sharded: bool | None = None

    @property
    def name(self) -> str:
        return short_name(self.urn)


class Resolver:
    """A name is a URN, or the last parts of a dotted name. Answers are remembered, so make one for each pass."""

    def __init__(self, catalog: Catalog, config: Config | None, dialect: str | None = None) -> None:
        """Without `config`, every environment counts. Of namesakes, one in the warehouse of `dialect` is preferred."""
        self._catalog = catalog
        self._config = config
        self._dialect = dialect and dialect_of(dialect)
        self._tables = cache(self._find)
        self._upstreams = cache(self._read_upstreams)

    def tables(self, name: str) -> list[KnownTable]:
        """Each table that a name may mean, as the repair engine takes it."""
        return [
            KnownTable(
                table.name.lower(),
                table.schema or (),
                table.platform,
                table.instance,
                frozenset(table.members),
                frozenset(table.dbt_ids),
                is_built=any(not each.startswith("source.") for each in table.dbt_ids),
                is_semantic_model=table.is_semantic_model,
                is_sharded=table.is_sharded,
                upstreams=partial(self._upstreams, table.members),
            )
            for table in self._tables(name)
        ]

    def likeliest(self, name: str) -> CatalogTable | None:
        """The best of the namesakes on several platforms; None if there is no table. Raises if their names differ."""
        tables = self._watched(name)
        tables = [table for table in tables if table.name.lower() == name.lower()] or tables
        if len({table.name.lower() for table in tables}) > 1:
            raise Ambiguous(_ambiguity(name, tables))
        return next(iter(tables), None)

    def only(self, name: str) -> CatalogTable:
        """The table that a person means. Raises, with advice, unless exactly one fits."""
        if not name.strip():
            raise CascadeError('name the table, as in "… in customers", or with --table')
        tables = self._watched(name)
        if len(tables) > 1:
            raise Ambiguous(_ambiguity(name, tables))
        if tables:
            return tables[0]
        if unwatched := self._catalog.find_datasets(name):
            raise CascadeError(f"`envs` or `ignore` keeps Cascade from watching {quoting.name(unwatched[0])}")
        close = words.series(self._nearest(name), _SUGGESTED, quoting.name, "or")
        advice = f"; did you mean {close}?" if close else ""
        raise CascadeError(f"the catalog has no table {quoting.name(name)}{advice}")

    def _nearest(self, name: str) -> list[str]:
        """The tables whose last part is like that of the name, and of those the ones most like it as a whole."""
        typed = name.lower().split(".")
        last_parts = {short_name(urn).lower().rpartition(".")[2] for urn in self._catalog.find_datasets("")}
        close = difflib.get_close_matches(typed[-1], last_parts, _SUGGESTED, cutoff=0.75)
        urns = (urn for part in close for urn in self._catalog.find_datasets(part))
        names = {short_name(urn) for urn in urns if self._config is None or self._config.watches(urn)}

        def likeness(other: str) -> float:
            as_many_parts = ".".join(other.lower().split(".")[-len(typed) :])
            return difflib.SequenceMatcher(None, name.lower(), as_many_parts).ratio()

        ranked = sorted(names, key=lambda other: (-likeness(other), other))[:_SUGGESTED]
        return [other for other in ranked if likeness(other) > likeness(ranked[0]) - 0.1]

    def _watched(self, name: str) -> list[CatalogTable]:
        config, tables = self._config, self._tables(name)
        return tables if config is None or dataset_key(name) else [each for each in tables if config.watches(each.urn)]

    def _find(self, name: str) -> list[CatalogTable]:
        """The likeliest first."""
        urns = [name] if dataset_key(name) else list(filter(self._is_in_envs, self._catalog.find_datasets(name)))
        found = self._catalog.aspects(urns, _ASPECTS) if urns else {}
        # The list of names may be minutes old, and a table's former URN must not pass for its namesake.
        urns = [urn for urn in urns if urn == name or not is_removed(found.get(urn, {}))]
        if siblings := {sibling for aspects in found.values() for sibling in siblings_in(aspects)} - set(urns):
            found = found | self._catalog.aspects(sorted(siblings), _ASPECTS)
        families: dict[str, dict[str, Aspects]] = {}
        tables = defaultdict(list)
        for urn in (urn for urn in urns if platform_of(urn) != DBT):
            tables[_name_and_env(urn)].append(urn)
        for urn in urns:
            members = [urn, *(each for each in siblings_in(found.get(urn, {})) if not is_removed(found.get(each, {})))]
            # DataHub pairs siblings some time after it has ingested them.
            namesakes = tables[_name_and_env(urn)]
            unpaired = namesakes[0] if len(namesakes) == 1 else urn
            home = next((each for each in members if platform_of(each) != DBT), unpaired)
            families.setdefault(home, {}).update({each: found.get(each, {}) for each in members})
        return sorted((_table(home, members) for home, members in families.items()), key=self._rank)

    def _read_upstreams(self, members: tuple[str, ...]) -> tuple[str, ...]:
        entity = Entity(self._catalog.aspects(members, ["upstreamLineage"]))
        return entity.strings("upstreamLineage", "upstreams.dataset")

    def _is_in_envs(self, urn: str) -> bool:
        return self._config is None or _name_and_env(urn)[1] in map(str.upper, self._config.envs)

    def _rank(self, table: CatalogTable) -> tuple[object, ...]:
        """Of namesakes on several platforms, the one with a dbt node is in the warehouse that dbt reads."""
        is_elsewhere = bool(self._dialect) and dialect_of(table.platform) != self._dialect
        is_production = _name_and_env(table.urn)[1] == "PROD"
        return table.platform == DBT, is_elsewhere, not is_production, len(table.members) == 1, table.urn


def _table(home: str, members: Mapping[str, Aspects]) -> CatalogTable:
    schemas = {urn: None if is_removed(each) else Entity({urn: each}).schema for urn, each in members.items()}
    urn = min(members, key=lambda urn: (not schemas[urn], platform_of(urn) == DBT, urn != home))
    own = Entity({urn: members[urn]})
    instances = own.strings("dataPlatformInstance", "instance")
    types = {name.lower() for name in own.strings("subTypes", "typeNames")}
    return CatalogTable(
        urn,
        platform_of(home),
        schemas[urn],
        tuple(sorted(members)),
        instance=instances[0].rpartition(",")[2].removesuffix(")") if instances else "",
        dbt_ids=Entity(dict(members)).strings("datasetProperties", "customProperties.dbt_unique_id"),
        is_semantic_model=not _SEMANTIC_MODELS.isdisjoint(types),
        is_sharded="sharded table" in types if types and platform_of(urn) != DBT else None,
    )


def _name_and_env(urn: str) -> tuple[str, str]:
    key = dataset_key(urn)
    return (key.name.lower(), key.env.upper()) if key else ("", "")


def _ambiguity(name: str, tables: list[CatalogTable]) -> str:
    """Each candidate is listed as it can be given back: by its name, or by its URN where the name is not enough."""
    lines = [
        table.urn if sum(ends_with(other.name, table.name) for other in tables) > 1 else table.name
        for table in sorted(tables, key=lambda table: table.urn)[:_LISTED]
    ]
    more = [f"and {len(tables) - _LISTED:,} more"] if len(tables) > _LISTED else []
    listed = "".join(f"\n  {quoting.plain(line)}" for line in (*lines, *more))
    return f"{len(tables):,} tables fit {quoting.name(name)}; name one of them:{listed}"
