"""Who a changed table's columns or values reach, in this repository as the change leaves it and in all others."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from cascade_action.analysis import Ambiguous, Analysis, RepoSnapshot, Resolver, analyse
from cascade_action.analysis.open_changes import OpenChanges
from cascade_action.catalog.protocol import Catalog
from cascade_action.check.differences import Difference
from cascade_action.check.migrations.copies import Loading, unlinked_copies
from cascade_action.check.migrations.tables import AlteredTable
from cascade_action.config.dialect_names import dialect_of
from cascade_action.config.settings import Config
from cascade_action.errors import CascadeError
from cascade_action.impact import AnalysedRepo, RepoFile, dataset_of
from cascade_action.model.change import Change, DatasetChange, Kind, Retyping, TableChange, move_among
from cascade_action.model.check import Breach, ChangedTable, Rule
from cascade_action.model.impact import Asset, Grade, Impact
from cascade_action.model.patch import Patch
from cascade_action.model.urns import platform_of
from cascade_action.report.words import series
from cascade_action.util.lazy import cached_property


@dataclass(frozen=True)
class TableFinding:
    table: ChangedTable
    breaches: tuple[Breach, ...] = ()
    gaps: tuple[str, ...] = ()
    broken: frozenset[str] = frozenset()  # paths in the repository that is checked


@dataclass
class Consumers:
    config: Config
    catalog: Catalog
    base: AnalysedRepo
    head: AnalysedRepo
    snapshots: Sequence[RepoSnapshot]  # of the head, and of the other repositories
    unread: Mapping[str, CascadeError]
    resolver: Resolver
    incidents: OpenChanges
    reached: Sequence[Difference]

    @cached_property
    def whole(self) -> Analysis:
        """What each repository needs in order to follow all of the change."""
        own = self.head.config.name
        return self._analyse(
            DatasetChange(
                "", each.table_change, self._parts(each.table_change, each), {own: self._parts(each.own_change, each)}
            )
            for each in self.reached
        )

    def of(self, difference: Difference, other_values: Collection[str]) -> TableFinding:
        """`other_values` are the columns whose values move too far. An empty name stands for the rows as a whole."""
        found = self._finding(difference, other_values, frozenset())
        is_breaking = any(change.breaking for change in difference.changes)
        copies = unlinked_copies(difference, found.table.impact, self.resolver) if is_breaking else ()
        gaps = (
            f"no lineage leads from {difference.table} to {copy.table}, but if that is its loaded copy, {reason}"
            for copy in copies
            for finding in [self._finding(copy, (), frozenset())]
            for reason in (*(breach.detail for breach in finding.breaches), *finding.gaps)
        )
        return replace(found, gaps=(*found.gaps, *gaps))

    def _finding(self, difference: Difference, other_values: Collection[str], above: frozenset[str]) -> TableFinding:
        """`above` are the datasets that it is loaded from."""
        dataset = self._dataset(difference)
        is_breaking = any(change.breaking for change in difference.changes)
        change = DatasetChange(
            dataset or RepoFile(self.head, difference.path).made_up_urn,
            difference.table_change if is_breaking else _as_if_retyped(difference, other_values),
            parts=self._parts(difference.table_change, difference) if is_breaking else (),
            former_readers={self.head.config.name: self.base.codebase.readers(difference.table)},
        )
        change = self.incidents.with_lagging_readers(change) if is_breaking and dataset else change
        analysis = self._analyse([change])
        impact = self._without_own_tests(analysis.impact(change)) if change.change.changes else Impact()
        if not is_breaking:
            exposed = frozenset(asset.urn for asset in impact.assets)
        else:
            exposed = frozenset() if self._is_restored(difference) else analysis.exposed(change, impact)
        risk = analysis.risk(difference.table_change, impact, exposed)
        columns = tuple(name for name in other_values if name)
        table = ChangedTable(difference.table, difference.path, dataset, difference.changes, columns, impact, risk)
        if not is_breaking:
            return TableFinding(table)
        loading = Loading.of(difference, impact, self.catalog, above)
        own = self._judge(table, loading.direct, analysis.repos[self.head.config.name].patch, difference)
        if not loading.copies:
            return own
        below = [self._finding(copy, (), above | {change.dataset}) for copy in loading.copies]
        whole = loading.impact_with([each.table for each in below])
        unprotected = {asset.urn for each in below for asset in each.table.impact.assets}
        return TableFinding(
            replace(table, impact=whole, risk=analysis.risk(difference.table_change, whole, exposed | unprotected)),
            (*own.breaches, *(_through_copy(breach, each.table, table) for each in below for breach in each.breaches)),
            tuple(gap for each in (own, *below) for gap in each.gaps),
            own.broken.union(*(each.broken for each in below)),
        )

    def _analyse(self, changes: Iterable[DatasetChange]) -> Analysis:
        analysis = analyse(list(changes), self.snapshots, self.catalog, self.config, self.unread)
        if self.head.config.name in analysis.failures:
            raise analysis.failures[self.head.config.name]
        return analysis

    def _parts(self, table: TableChange, difference: Difference) -> tuple[TableChange, ...]:
        """The change, on its dataset's platform or else in the checked repository's; nothing if it needs no edits."""
        own = platform_of(difference.dataset) if isinstance(difference, AlteredTable) and difference.dataset else ""
        platform = own if dialect_of(own) else self.head.config.dialect or ""
        return (replace(table, platform=platform),) if any(each.may_need_edits for each in table.changes) else ()

    def _judge(
        self, table: ChangedTable, nearest: Sequence[Asset], patch: Patch, difference: Difference
    ) -> TableFinding:
        direct = [asset for asset in nearest if not self._only_passes_on(asset, table)]
        broken = [asset for asset in direct if asset.grade is Grade.CONFIRMED]
        details = [f"{asset.name} {asset.reason}" for asset in broken] + list(self._stale_yaml(patch))
        gaps = [f"{asset.name} may break: it {asset.reason}" for asset in direct if asset not in broken]
        if isinstance(difference, AlteredTable) and difference.doubt:
            gaps.append(difference.doubt)
        elif table.dataset is None and not self._is_ephemeral(difference):
            gaps.append(f"the catalog does not have {table.table}, so only the repositories were searched for readers")
        return TableFinding(
            table,
            tuple(Breach(Rule.BROKEN_CONSUMER, table.table, detail) for detail in details),
            (*gaps, *table.impact.gaps),
            frozenset(asset.file for asset in broken if asset.file and asset.repo == self.head.config.name),
        )

    def _is_ephemeral(self, difference: Difference) -> bool:
        """Only its own project can read such a model."""
        return any(model.table.is_ephemeral for model in self.base.codebase.models_at(difference.path))

    def _only_passes_on(self, asset: Asset, table: ChangedTable) -> bool:
        """A model here that takes the column only through `*` still runs, and is a changed table in its turn."""
        is_reached = any(each.key and each.path == asset.file for each in self.reached)
        if asset.repo != self.head.config.name or not is_reached or move_among(table.changes):
            return False
        columns = [change.column for change in table.changes if change.breaking and change.column]
        reading = RepoFile(self.head, asset.file or "").read(table.table, columns)
        return not reading.doubt and all(use.through_star for use in reading.uses)

    def _stale_yaml(self, patch: Patch) -> Iterator[str]:
        paths = {edit.path for edit in patch.edits} | {leftover.path for leftover in patch.leftovers}
        owned = sorted(paths & self.head.codebase.owners.keys())
        yield from (f"{path} has not followed the change" for path in owned if path.endswith((".yml", ".yaml")))

    def _without_own_tests(self, impact: Impact) -> Impact:
        """The catalog has this repository's dbt tests as they were. Its YAML says what they are now."""
        name = self.head.config.name
        return replace(impact, assets=tuple(each for each in impact.assets if each.repo != name or each.file))

    def _is_restored(self, difference: Difference) -> bool:
        """Whether Cascade's patch gives a model back the columns that it lost through `*`."""
        edits = {edit.path: edit.after for edit in self.whole.repos[self.head.config.name].patch.edits}
        if not edits or not difference.before or difference.path not in self.head.codebase.models:
            return False
        outputs = self.head.codebase.with_files(edits).outputs(difference.path)
        names = [output.name for output in outputs.columns]
        return names == [column.name for column in difference.before] and not difference.own_change.changes

    def _dataset(self, difference: Difference) -> str | None:
        if isinstance(difference, AlteredTable):
            return difference.dataset
        was = self.base.codebase.models
        if difference.key and (path := next((p for p in was if was[p].relation == difference.table), None)):
            return dataset_of(self.catalog, self.base, path, self.config.envs)
        try:
            table = self.resolver.likeliest(difference.table)
        except Ambiguous:
            return None
        return table.urn if table else None


def _through_copy(breach: Breach, copy: ChangedTable, table: ChangedTable) -> Breach:
    if any(change.kind is Kind.DROP_TABLE for change in copy.changes):
        effect = "which gets no more rows"
    elif gone := [change.column for change in copy.changes if change.kind is not Kind.RETYPE]:
        effect = f"where {series(gone)} will be NULL in new rows"
    else:
        effect = "which gets the new type"
    return replace(breach, table=table.table, detail=f"{breach.detail}, through the loaded copy {copy.table}, {effect}")


def _as_if_retyped(difference: Difference, columns: Collection[str]) -> TableChange:
    """Other values reach whatever a retype of their column would, and other rows whatever the table's loss would."""
    changes = [Change(Kind.RETYPE, name, retyping=Retyping.UNKNOWN) for name in columns]
    return replace(difference.table_change, changes=(Change(Kind.DROP_TABLE),) if "" in columns else tuple(changes))
