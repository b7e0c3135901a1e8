"""The views for whose sake a warehouse refuses a change to a column, and those that are built on them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

from cascade_action.catalog.protocol import Catalog
from cascade_action.errors import CascadeError
from cascade_action.impact.entity import Entity, is_removed, siblings_in
from cascade_action.model.change import Change, Kind, Strategy, TableChange
from cascade_action.model.urns import DBT, ends_with, platform_of
from cascade_action.plan.table import PlanTable, TableKind, spelled_name
from cascade_action.plan.warehouses import Warehouse
from cascade_action.repair import Codebase, KnownTable, Settings, repair
from cascade_action.sql.text import has_word

_ASPECTS = ("datasetProperties", "ownership", "siblings", "status", "subTypes", "viewProperties")
_STAR = re.compile(r"(?:\bselect|\bdistinct|[,.)])\s*\*", re.IGNORECASE)
_CREATE = re.compile(r"\A\s*create\b.*?\bas\b", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class DependentView:
    name: str  # as `PlanTable.name`
    owners: tuple[str, ...] = ()
    query: str = ""  # as the catalog has it; empty if it has none
    is_model: bool = False  # dbt builds it, so a pull request takes a dropped column out of it
    new_query: str = ""  # without the dropped columns; empty if it stays as it is
    problem: str = ""  # why Cascade cannot make it again


def dependent_views(
    catalog: Catalog, table: PlanTable, changes: Sequence[Change], warehouse: Warehouse | None
) -> list[DependentView]:
    """In the order in which they can be created."""
    if warehouse is None or table.kind is not TableKind.TABLE:
        return []
    columns = [change.column.lower() for change in changes if change.kind in warehouse.views_refuse]
    if not columns:
        return []
    level = {
        view.urn: view
        for view in _views_of(catalog, [table.urn, *table.siblings], table)
        if warehouse.view_binds(view.sql.lower()) and _may_read(view.sql, columns)
    }
    found, parents = dict(level), {urn: set[str]() for urn in level}
    while level:
        below = [(urn, each) for urn, view in level.items() for each in _views_of(catalog, view.members, table)]
        below = [(urn, each) for urn, each in below if warehouse.view_binds(each.sql.lower())]
        level = {each.urn: each for _, each in below if each.urn not in found}
        found |= level
        for urn, each in below:
            parents.setdefault(each.urn, set()).add(urn)
    try:
        order = list(TopologicalSorter({urn: sorted(parents[urn]) for urn in sorted(parents)}).static_order())
    except CycleError:
        raise CascadeError(f"the lineage of the views on {table.name} runs in a circle; ingest them again") from None
    views = [_described(found[urn]) for urn in order]
    drops = tuple(change for change in changes if change.kind is Kind.DROP)
    return _without_dropped(views, table, drops, warehouse) if drops and warehouse.remakes_views else views


def _views_of(catalog: Catalog, urns: Collection[str], table: PlanTable) -> list[Entity]:
    """Those in the table's own database that read these datasets, each with its dbt node."""
    readers = sorted({edge.source for edge in catalog.incoming(urns, ["DownstreamOf"])}.difference(urns))
    known = catalog.aspects(readers, _ASPECTS) if readers else {}
    if siblings := {urn for aspects in known.values() for urn in siblings_in(aspects)} - known.keys():
        known = known | catalog.aspects(sorted(siblings), _ASPECTS)
    present = {urn: each for urn, each in known.items() if not is_removed(each)}
    families = ([urn, *siblings_in(present[urn])] for urn in readers if urn in present)
    entities = (Entity.of({urn: present[urn] for urn in family if urn in present}) for family in families)
    return [each for each in entities if _is_view(each) and _is_beside(each, table)]


def _is_view(entity: Entity) -> bool:
    """A dbt node has `viewProperties` whatever it is built as."""
    own = Entity({urn: aspects for urn, aspects in entity.members.items() if platform_of(urn) != DBT})
    kinds = (*own.strings("subTypes", "typeNames"), str(entity.properties().get("materialization", "")))
    return any(kind.lower().endswith("view") for kind in kinds) or any(own.aspects("viewProperties"))


def _is_beside(view: Entity, table: PlanTable) -> bool:
    databases = [name.lower().split(".")[-3:-2] for name in (view.table, table.name)]
    return view.warehouse == table.platform and (databases[0] == databases[1] or not all(databases))


def _may_read(sql: str, columns: Collection[str]) -> bool:
    """By its words, since a warehouse also refuses for a column that a view names and never uses."""
    return not sql or bool(_STAR.search(sql)) or any(has_word(sql.lower(), column) for column in columns)


def _described(view: Entity) -> DependentView:
    query = _CREATE.sub("", view.sql).strip().rstrip(";")
    return DependentView(spelled_name(view), view.owners, query, DBT in map(platform_of, view.members))


def _without_dropped(
    views: Sequence[DependentView], table: PlanTable, drops: tuple[Change, ...], warehouse: Warehouse
) -> list[DependentView]:
    """Each query is repaired as a repository's script would be, so a column that views pass on leaves them all."""
    files = {
        f"{place}.sql": f"create view {warehouse.relation(view.name)} as {view.query}".encode()
        for place, view in enumerate(views)
        if view.query
    }
    known = KnownTable(table.name.lower(), table.schema, table.platform)
    database = "".join(table.name.lower().split(".")[-3:-2]) or None
    settings = Settings(warehouse.dialect.name, database)
    codebase = Codebase(files, settings, lambda name: [known] if ends_with(table.name, name) else [])
    patch = repair(codebase, [TableChange(known.full_name, drops, table.schema)], Strategy.PROPAGATE)
    edits = {edit.path: _CREATE.sub("", edit.after.decode()).strip() for edit in patch.edits}
    problems = {leftover.path: leftover.reason for leftover in reversed(patch.leftovers)}

    def repaired(path: str, view: DependentView) -> DependentView:
        if not view.query:
            return replace(view, problem="the catalog does not have its definition")
        # The warehouse's own definition has the columns that a `*` once stood for.
        new_query = edits.get(path, view.query if _STAR.search(view.query) else "")
        return replace(view, new_query=new_query, problem=problems.get(path, ""))

    return [view if view.is_model else repaired(f"{place}.sql", view) for place, view in enumerate(views)]
