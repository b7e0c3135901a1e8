"""Who a changed table's columns or values reach, in this repository as the change leaves it and in all others."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cascade_action.catalog.protocol import Catalog
from cascade_action.check.differences import Difference
from cascade_action.config.settings import Config
from cascade_action.impact import AnalysedRepo, Limits, RepoFile, assess, dataset_of, exposed, load_rules, score
from cascade_action.model.change import Change, Kind, Retyping, TableChange
from cascade_action.model.check import Breach, ChangedTable, Rule
from cascade_action.model.impact import Asset, Grade, Impact
from cascade_action.model.patch import Patch
from cascade_action.model.urns import dataset_key
from cascade_action.repair import repair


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
    others: Sequence[AnalysedRepo]
    reached: Sequence[Difference]

    @cached_property
    def patches(self) -> dict[str, Patch]:
        """What each repository needs in order to follow the change, by its name."""
        own = self._patch(self.head, [difference.own_change for difference in self.reached])
        everything = [difference.table_change for difference in self.reached]
        return {self.head.config.name: own} | {each.config.name: self._patch(each, everything) for each in self.others}

    def of(self, difference: Difference, other_values: Collection[str]) -> TableFinding:
        """`other_values` are the columns whose values move too far. An empty name stands for the rows as a whole."""
        dataset = self._dataset(difference)
        is_breaking = any(change.breaking for change in difference.changes)
        change = difference.table_change if is_breaking else _as_if_retyped(difference, other_values)
        repositories = [
            replace(each, patch=self._patch(each, [change] * is_breaking)) for each in (self.head, *self.others)
        ]
        impact = Impact()
        if change.changes:
            start = dataset or RepoFile(self.head, difference.path).made_up_urn
            limits = Limits(self.config.max_depth, self.config.max_assets)
            impact = self._without_own_tests(assess(self.catalog, start, change, repositories, limits))
        if not is_breaking:
            reached = frozenset(asset.urn for asset in impact.assets)
        else:
            reached = frozenset() if self._is_restored(difference) else exposed(impact, change, repositories)
        patched = any(each.patch.edits for each in repositories)
        risk = score(impact, difference.changes, reached, load_rules(self.config.risk_rules), patched)
        columns = tuple(name for name in other_values if name)
        table = ChangedTable(difference.table, difference.path, dataset, difference.changes, columns, impact, risk)
        return self._judge(table, repositories[0].patch) if is_breaking else TableFinding(table)

    def _judge(self, table: ChangedTable, patch: Patch) -> TableFinding:
        direct = [
            asset for asset in table.impact.assets if asset.distance == 1 and not self._only_passes_on(asset, table)
        ]
        broken = [asset for asset in direct if asset.grade is Grade.CONFIRMED]
        details = [f"{asset.name} {asset.reason}" for asset in broken] + list(self._stale_yaml(patch))
        gaps = [f"{asset.name} may break: it {asset.reason}" for asset in direct if asset not in broken]
        if table.dataset is None:
            gaps.append(f"the catalog does not have {table.table}, so only the repositories were searched for readers")
        return TableFinding(
            table,
            tuple(Breach(Rule.BROKEN_CONSUMER, table.table, detail) for detail in details),
            (*gaps, *table.impact.gaps),
            frozenset(asset.file for asset in broken if asset.file and asset.repo == self.head.config.name),
        )

    def _only_passes_on(self, asset: Asset, table: ChangedTable) -> bool:
        """A model here that takes the column only through `*` still runs, and is a changed table in its turn."""
        if asset.repo != self.head.config.name or not any(each.path == asset.file for each in self.reached):
            return False
        columns = [change.column for change in table.changes if change.breaking and change.column]
        reading = RepoFile(self.head, asset.file or "").read(table.table, columns)
        return not reading.doubt and all(use.through_star for use in reading.uses)

    def _stale_yaml(self, patch: Patch) -> Iterator[str]:
        paths = sorted({edit.path for edit in patch.edits} | {leftover.path for leftover in patch.leftovers})
        yield from (f"{path} has not followed the change" for path in paths if path.endswith((".yml", ".yaml")))

    def _without_own_tests(self, impact: Impact) -> Impact:
        """The catalog has this repository's dbt tests as they were. Its YAML says what they are now."""
        name = self.head.config.name
        return replace(impact, assets=tuple(each for each in impact.assets if each.repo != name or each.file))

    def _is_restored(self, difference: Difference) -> bool:
        """Whether Cascade's patch gives a model back the columns that it lost through `*`."""
        edits = {edit.path: edit.after for edit in self.patches[self.head.config.name].edits}
        if not edits or not difference.before or difference.path not in self.head.project.models:
            return False
        outputs = self.head.project.with_files(edits).outputs(difference.path)
        names = [output.name for output in outputs.columns]
        return names == [column.name for column in difference.before] and not difference.own_change.changes

    def _dataset(self, difference: Difference) -> str | None:
        was = self.base.project.models
        if difference.key and (path := next((p for p in was if was[p].relation == difference.table), None)):
            return dataset_of(self.catalog, self.base, path, self.config.envs)
        keys = [dataset_key(urn) for urn in self.catalog.find_datasets(difference.table) if self.config.watches(urn)]
        fitting = sorted((key for key in keys if key), key=lambda key: key.platform == "dbt")
        return fitting[0].urn if len({key.name.lower() for key in fitting}) == 1 else None

    def _patch(self, repository: AnalysedRepo, changes: Sequence[TableChange]) -> Patch:
        wanted = [table for table in changes if any(change.may_need_edits for change in table.changes)]
        strategy = repository.config.strategy or self.config.strategy
        return repair(repository.project, wanted, strategy) if wanted else Patch()


def _as_if_retyped(difference: Difference, columns: Collection[str]) -> TableChange:
    """Other values reach whatever a retype of their column would, and other rows whatever the table's loss would."""
    changes = [Change(Kind.RETYPE, name, retyping=Retyping.UNKNOWN) for name in columns]
    return replace(difference.table_change, changes=(Change(Kind.DROP_TABLE),) if "" in columns else tuple(changes))
