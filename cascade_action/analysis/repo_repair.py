"""What one repository needs for some changes: the costly part of an analysis, as values that can be stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cascade_action.analysis.cross_repo import changes_for_others, merged_outputs
from cascade_action.analysis.snapshot import RepoSnapshot, is_passed_on
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.impact import AnalysedRepo
from cascade_action.model.change import Reversal, TableChange
from cascade_action.model.patch import Coverage, Leftover, Patch

AnyChange = Reversal | TableChange  # spelled out, so that a reversal is still one when it is read back


@dataclass(frozen=True)
class RepoChanges:
    """What a repository has to follow."""

    follows: tuple[AnyChange, ...]
    plans: tuple[str, ...] = ()  # the causes that are only planned
    offered: tuple[TableChange, ...] = ()  # the outputs of its earlier patches

    def outputs_gone_from(self, patch: Patch) -> tuple[TableChange, ...]:
        """Those of `offered` that the patch no longer has, as it may have been merged. Only they count."""
        still_offered = set(patch.outputs) if self.offered else ()
        return tuple(each for each in self.offered if each not in still_offered)


@dataclass(frozen=True)
class RepoRepair:
    patch: Patch
    coverage: Coverage
    mentions: tuple[tuple[AnyChange, tuple[Leftover, ...]], ...]  # the leftovers that only the text search found
    passed_on: tuple[TableChange, ...]  # what its own patches, merged or not, change for the others
    ids: tuple[tuple[str, tuple[str, ...]], ...]  # the changed tables that it builds, and how the others `ref` them
    outputs_gone: tuple[TableChange, ...]  # see `RepoChanges.outputs_gone_from`


def repair_repo(snapshot: RepoSnapshot, changes: RepoChanges, catalog: Catalog, config: Config) -> RepoRepair:
    plans, is_alone = set(changes.plans), len(config.repos) < 2
    made = tuple(each for each in changes.follows if plans.isdisjoint(each.causes))
    planned = tuple(each for each in changes.follows if not plans.isdisjoint(each.causes))
    patch = snapshot.repair(made).beside(snapshot.repair(planned))
    repo = AnalysedRepo(snapshot.repo, snapshot.codebase(changes.follows), patch)
    _ = repo.codebase.models  # so that a project file that cannot be read is this repository's failure, no incident's
    gone = changes.outputs_gone_from(patch)
    merged = merged_outputs(repo, gone)
    mentions = snapshot.witness(made).leftovers(merged) | snapshot.witness(planned).leftovers()
    leftovers = tuple(dict.fromkeys((*patch.leftovers, *(found for each in merged for found in mentions[each]))))
    return RepoRepair(
        replace(patch, leftovers=leftovers),
        snapshot.coverage,
        tuple((table, tuple(found)) for table, found in mentions.items() if found),
        () if is_alone else tuple(changes_for_others(repo, [*merged, *patch.outputs], catalog, config.envs)),
        () if is_alone else _ids(repo, changes.follows),
        gone,
    )


def _ids(repo: AnalysedRepo, changes: Sequence[TableChange]) -> tuple[tuple[str, tuple[str, ...]], ...]:
    return tuple(
        (each.table, ids) for each in changes if not is_passed_on(each) and (ids := repo.codebase.ids_of(each))
    )
