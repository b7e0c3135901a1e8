"""Follows a migration through a loader, whose copy does not break: it keeps the old column and stops filling it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from cascade_action.analysis import Resolver
from cascade_action.catalog.protocol import Catalog
from cascade_action.check.differences import Difference
from cascade_action.check.migrations.tables import AlteredTable
from cascade_action.config.dialect_names import dialect_of
from cascade_action.detect.names import letters
from cascade_action.detect.overlaps import as_loaded
from cascade_action.impact import describe
from cascade_action.lifecycle.loaders import is_table_elsewhere
from cascade_action.model.change import Change, Kind, Overlap
from cascade_action.model.check import ChangedTable
from cascade_action.model.impact import Asset, Impact, below
from cascade_action.model.schema import Schema
from cascade_action.model.urns import platform_of, short_name


@dataclass(frozen=True)
class Loading:
    """A changed table's impact, split at its loaded copies."""

    impact: Impact
    copies: Sequence[AlteredTable]  # each with the change as its readers meet it
    direct: Sequence[Asset]  # what reads the table, or a job or topic on the way to a copy, and does not just load it

    @classmethod
    def of(cls, table: Difference, impact: Impact, catalog: Catalog, above: Collection[str]) -> "Loading":
        """`above` are the datasets that the table is itself loaded from."""
        found = _copies(table, impact, catalog, above) if isinstance(table, AlteredTable) else []
        copies = {asset.urn for asset, _ in found}
        on_the_way = {urn for asset, _ in found for urn in asset.path[1:-1]} - copies
        readers = (each for each in impact.assets if each.distance == 1 or not on_the_way.isdisjoint(each.parents))
        direct = [each for each in readers if each.urn not in on_the_way and each.urn not in copies]
        return cls(impact, [copy for _, copy in found], direct)

    def impact_with(self, copies: Sequence[ChangedTable]) -> Impact:
        """With each copy's own impact in the place of all that lineage has below it."""
        by_urn = {asset.urn: asset for asset in self.impact.assets}
        paths = [by_urn[copy.dataset or ""].path for copy in copies]
        kept = below(self.impact.assets, (asset.urn for asset in self.direct)).union(*paths)
        assets = {urn: asset for urn, asset in by_urn.items() if urn in kept}
        for copy, path in zip(copies, paths, strict=True):
            for asset in copy.impact.assets:
                assets.setdefault(asset.urn, replace(asset, path=(*path, *asset.path[1:])))
        gaps = (*self.impact.gaps, *(gap for copy in copies for gap in copy.impact.gaps))
        return replace(self.impact, assets=tuple(assets.values()), gaps=tuple(dict.fromkeys(gaps)))


def unlinked_copies(table: Difference, impact: Impact, resolver: Resolver) -> Iterator[AlteredTable]:
    """Its namesakes that look like copies, and of which lineage does not say where they come from."""
    if not (isinstance(table, AlteredTable) and table.dataset):
        return
    namesakes = resolver.tables(table.table.rpartition(".")[2])
    linked = {urn for each in namesakes if table.dataset in each.urns for urn in each.upstreams()}
    linked |= {urn for asset in impact.assets for urn in (asset.urn, *asset.siblings)}
    for other in (each for each in namesakes if not each.is_built and linked.isdisjoint(each.urns)):
        urn = min((each for each in other.urns if _needs_a_loader(each, table.dataset)), default=None)
        if urn and _is_copy(other.columns, table.before or ()) and other.urns.issuperset(other.upstreams()):
            changes = tuple(_as_met(table.changes, other.columns))
            yield AlteredTable(other.full_name, table.path, changes=changes, before=other.columns, dataset=urn)


def _needs_a_loader(urn: str, origin: str) -> bool:
    """Within a warehouse, a table of another database may be built by a query, which a missing column would break."""
    is_one_warehouse = platform_of(urn) == platform_of(origin) and dialect_of(platform_of(urn)) != "postgres"
    return is_table_elsewhere(urn, origin) and not is_one_warehouse


def _copies(
    table: AlteredTable, impact: Impact, catalog: Catalog, above: Collection[str]
) -> list[tuple[Asset, AlteredTable]]:
    """The first table of another database on each path, if no model builds it and its columns are mostly these."""
    tables = {each.urn for each in impact.assets if _needs_a_loader(each.urn, table.dataset or "")}
    built = {each.urn for each in impact.assets if each.repo}
    first = [
        each
        for each in impact.assets
        if each.urn in tables
        and each.urn not in above
        and tables.isdisjoint(each.path[:-1])
        and built.isdisjoint(each.path)
    ]
    facts, found = describe(catalog, [each.urn for each in first]), []
    for asset in first:
        schema = facts[asset.urn].schema or ()
        if facts[asset.urn].in_place and _is_copy(schema, table.before or ()):
            changes = tuple(_as_met(table.changes, schema, asset.columns))
            name = short_name(asset.urn).lower()
            found.append((asset, AlteredTable(name, table.path, changes=changes, before=schema, dataset=asset.urn)))
    return found


def _is_copy(columns: Schema, original: Schema) -> bool:
    """A loader's own columns, such as `_fivetran_synced`, start with an underscore."""
    names = {letters(column.name) for column in original}
    own = [column.name for column in columns if not column.name.startswith("_")]
    return 2 * sum(letters(_outermost(name)) in names for name in own) > len(own)


def _as_met(changes: Sequence[Change], columns: Schema, by_lineage: Collection[str] = ()) -> Iterator[Change]:
    """In the copy's spelling. Column lineage may also lead to a column of another name."""
    if any(change.kind in (Kind.DROP_TABLE, Kind.MOVE_TABLE) for change in changes):
        yield Change(Kind.DROP_TABLE)
        return
    names, met = [column.name for column in columns], set()
    for change in (change for change in changes if change.breaking):
        for name in (name for name in names if letters(change.column) in (letters(name), letters(_outermost(name)))):
            met.add(name.casefold())
            if change.kind is Kind.RETYPE:
                yield replace(change, column=name)
            elif change.to and (new := as_loaded(change.to, names)) and new != name:
                yield replace(change, column=name, to=new, overlap=Overlap.BEGINS)
            else:
                yield Change(Kind.DROP, name)
    fed = {name.casefold() for name in by_lineage} - met
    yield from (Change(Kind.DROP, name) for name in names if name.casefold() in fed)


def _outermost(name: str) -> str:
    """A loader may spread a JSON column over several: `address__city`, or `address.city`."""
    return name.partition(".")[0].partition("__")[0]
