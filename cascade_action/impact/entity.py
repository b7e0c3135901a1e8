"""One thing in the catalog, as impact sees it. A dbt node and its warehouse table are one entity."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from cascade_action.catalog.edges import strings_at
from cascade_action.catalog.protocol import Aspects
from cascade_action.errors import CascadeError
from cascade_action.model.schema import Json, Schema, column_name, read_schema
from cascade_action.model.urns import DBT, entity_type, field_urn, platform_of, short_name, split_field_urn
from cascade_action.util.lazy import cached_property

RUN = "dataProcessInstance"
# By aspect, the field that holds the entity's title.
TITLES = {
    **dict.fromkeys(("chartInfo", "dashboardInfo"), "title"),
    **dict.fromkeys(("dataJobInfo", "mlModelProperties", "metricInfo", "semanticModelInfo"), "name"),
    **dict.fromkeys(("apiProperties", "applicationProperties", "aiAgentInfo"), "name"),
}


class LineageField(NamedTuple):
    parent: str
    column: str  # folded, since connectors disagree about letter case


class ColumnLineage(NamedTuple):
    """One entry of `fineGrainedLineages`."""

    upstreams: list[LineageField]
    downstreams: list[LineageField]


def fields_in(urns: Iterable[str]) -> list[LineageField]:
    parts = filter(None, map(split_field_urn, urns))
    return [LineageField(parent, column_name(path).casefold()) for parent, path in parts]


def is_removed(aspects: Aspects) -> bool:
    return bool(aspects.get("status", {}).get("removed"))


def siblings_in(aspects: Aspects) -> list[str]:
    return strings_at(aspects.get("siblings"), "siblings")


@dataclass(frozen=True, eq=False)
class Entity:
    members: dict[str, Aspects]  # by URN; the first stands for all

    @classmethod
    def of(cls, members: dict[str, Aspects]) -> "Entity":
        """An entity with the warehouse's table as its first member, since that schema is the authority."""
        return cls(dict(sorted(members.items(), key=lambda member: (platform_of(member[0]) == DBT, member[0]))))

    @cached_property
    def urn(self) -> str:
        return next(iter(self.members))

    @cached_property
    def kind(self) -> str:
        return entity_type(self.urn)

    @cached_property
    def table(self) -> str:
        return short_name(self.urn)

    @property
    def name(self) -> str:
        """The title in its aspects, or else the name in its URN, which for some tools is only a number."""
        titles = [title for aspect, path in TITLES.items() for title in self.strings(aspect, path)]
        if platform_of(self.urn) == "tableau":
            titles += self.strings("datasetProperties", "name")
        if self.kind == "assertion":
            titles += self.strings("assertionInfo", "description", "customAssertion.nativeType")
            titles += self.strings("assertionInfo", "datasetAssertion.nativeType", "customAssertion.type")
        return next(filter(None, titles), self.table)

    @property
    def warehouse(self) -> str:
        """The platform that holds the table, also where only dbt's node is in the catalog."""
        platform = platform_of(self.urn)
        return str(self.properties().get("manifest_adapter", DBT)) if platform == DBT else platform

    @property
    def owners(self) -> tuple[str, ...]:
        return self.strings("ownership", "owners.owner")

    @property
    def tags(self) -> tuple[str, ...]:
        return self.strings("globalTags", "tags.tag")

    @property
    def terms(self) -> tuple[str, ...]:
        return self.strings("glossaryTerms", "terms.urn")

    @property
    def sql(self) -> str:
        """A view's definition, compiled where it is a dbt model's; empty if the catalog has none."""
        views = (view for view in self.aspects("viewProperties") if str(view.get("viewLanguage")).lower() == "sql")
        texts = (view.get("formattedViewLogic") or view.get("viewLogic") or "" for view in views)
        return next((text for text in texts if text and "{{" not in text and "{%" not in text), "")

    @cached_property
    def schema(self) -> Schema | None:
        """The first schema of a member that can be read; None if there is none."""
        for aspect in self.aspects("schemaMetadata"):
            with suppress(CascadeError):
                return read_schema(aspect)
        return None

    @cached_property
    def column_lineage(self) -> list[ColumnLineage]:
        return self._parsed(self._lineage_entries())

    def column_lineage_from(self, parent: "Entity") -> list[ColumnLineage]:
        """At least the entries that take a column of `parent`. The rest, which may be thousands, are not parsed."""
        starts = tuple(field_urn(urn, "").removesuffix(")") for urn in parent.members)
        entries = self._lineage_entries()
        return self._parsed(e for e in entries if any(urn.startswith(starts) for urn in strings_at(e, "upstreams")))

    def _lineage_entries(self) -> Iterator[Json]:
        for aspect in (*self.aspects("upstreamLineage"), *self.aspects("dataJobInputOutput")):
            yield from aspect.get("fineGrainedLineages") or ()

    def _parsed(self, entries: Iterable[Json]) -> list[ColumnLineage]:
        flows = [
            ColumnLineage(fields_in(strings_at(entry, "upstreams")), fields_in(strings_at(entry, "downstreams")))
            for entry in entries
        ]
        if self.kind in ("dataset", "dataJob"):
            return flows
        # What consumes any other type takes it as a whole, so only the columns that it reads count.
        measured = fields_in(self.strings("metricUpstreams", "fieldUpstreams.destinationUrn"))
        return [ColumnLineage([*measured, *(field for flow in flows for field in flow.upstreams)], [])]

    def aspects(self, name: str) -> Iterator[Json]:
        return (aspects[name] for aspects in self.members.values() if name in aspects)

    def strings(self, name: str, *paths: str) -> tuple[str, ...]:
        """The distinct strings at these dotted paths, in every member's aspect of this name."""
        found = (text for aspect in self.aspects(name) for path in paths for text in strings_at(aspect, path))
        return tuple(dict.fromkeys(found))

    def properties(self, name: str = "datasetProperties") -> dict[str, Any]:
        return {
            key: value for aspect in self.aspects(name) for key, value in (aspect.get("customProperties") or {}).items()
        }
