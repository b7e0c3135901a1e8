"""The one way from changes to their patches, impact and risk."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from cascade_action.analysis.repo_repair import RepoChanges, RepoRepair, repair_repo
from cascade_action.analysis.snapshot import RepoAnalysis, RepoSnapshot, can_reach, findings
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config, RepoConfig
from cascade_action.errors import CascadeError, Failures
from cascade_action.impact import (
    Limits,
    MissingRepairs,
    RepoFile,
    Rules,
    ask_lineage,
    assess,
    exposed,
    lineage_leftovers,
    load_rules,
    score,
)
from cascade_action.model.change import DatasetChange, TableChange
from cascade_action.model.impact import Asset, Basis, Grade, Impact, LineageReader, Risk
from cascade_action.model.incident import Progress, Stage
from cascade_action.model.urns import ends_with
from cascade_action.report.words import FILE
from cascade_action.util.lazy import cached_property

# Repairs some repositories, by their names. One that fails is noted, and left out.
RepairAll = Callable[[Mapping[str, RepoChanges], Failures], Mapping[str, RepoRepair]]


@dataclass(frozen=True)
class Analysis:
    """The patches for some changes together. Impact and risk are asked for one change at a time."""

    repos: Mapping[str, RepoAnalysis]
    failures: Mapping[str, CascadeError]  # the repositories that could not be read or repaired
    catalog: Catalog
    config: Config

    def unread_for(self, change: DatasetChange) -> dict[str, CascadeError]:
        """The failures of the repositories that the change may concern."""
        return {name: error for name, error in self.failures.items() if may_concern(change, name, self.config)}

    def impact(self, change: DatasetChange) -> Impact:
        """What is affected while no patch is merged. A repository that failed is a gap."""
        limits = Limits(self.config.max_depth, self.config.max_assets)
        found = assess(self.catalog, change.dataset, change.change, list(self.repos.values()), limits)
        files = {each.urn: each for repo in self.repos.values() for each in _mentioning_files(repo, change, found)}
        unread = [f"{name} was not searched for readers: {error}" for name, error in self.unread_for(change).items()]
        is_breaking = any(each.breaking for each in change.change.changes)
        gaps = (*found.gaps, *change.gaps, *(unread if is_breaking else ()))
        assets = (*found.assets, *files.values())
        for repo in self.repos.values():
            assets = repo.snapshot.code_owners.supplied(assets)
        return replace(found, assets=assets, gaps=gaps)

    def exposed(
        self,
        change: DatasetChange,
        impact: Impact,
        lacking: Collection[str] | None = None,
        earlier: Collection[str] = (),
    ) -> frozenset[str]:
        """The URNs of the assets that no repair shields. `MissingRepairs` explains the last two arguments."""
        failures = self.unread_for(change)
        unread = [repo for repo in self.config.repos if repo.name in failures]
        missing = MissingRepairs(failures.keys() if lacking is None else lacking, unread, earlier)
        return exposed(impact, change.change, list(self.repos.values()), missing)

    def risk(self, change: TableChange, impact: Impact, exposed: Collection[str], was_patched: bool = False) -> Risk:
        patched = was_patched or any(repo.patch_index.edits.due_to(change.causes) for repo in self.repos.values())
        return score(impact, change.changes, exposed, self.rules, patched)

    def progress(self, offered: Stage) -> Iterator[Progress]:
        """Where each repository would stand. `offered` is the stage of one that has a patch."""
        for name, repo in self.repos.items():
            stage = offered if repo.patch.edits else Stage.MANUAL if repo.patch.leftovers else Stage.CLEAN
            yield Progress(name, stage, repo.snapshot.commit, findings(repo.patch), coverage=repo.coverage)
        yield from (Progress(name, Stage.BLOCKED, reason=str(error)) for name, error in self.failures.items())

    @cached_property
    def rules(self) -> Rules:
        return load_rules(self.config.risk_rules)


def may_concern(change: DatasetChange, name: str, config: Config) -> bool:
    """Whether a repository that cannot be read may need a repair. None does for an added column."""
    return any(each.may_need_edits for each in change.change.changes) and may_reach(change, name, config)


def may_reach(change: DatasetChange, name: str, config: Config) -> bool:
    """Whether a repository's `reads` allows for the table, or for one that a repair changes."""
    repo = next((each for each in config.repos if each.name == name), None)
    return repo is None or bool(change.passed_on) or can_reach(repo, change.change, config.envs)


def analyse(
    changes: Sequence[DatasetChange],
    snapshots: Sequence[RepoSnapshot],
    catalog: Catalog,
    config: Config,
    unread: Mapping[str, CascadeError] | None = None,
    repair_all: RepairAll | None = None,
) -> Analysis:
    """Repairs each snapshot, and then each again for what the others' patches change. `unread` have no snapshot."""
    failures, by_name = Failures(unread or {}), {snapshot.repo.name: snapshot for snapshot in snapshots}
    repair_all = repair_all or partial(_one_by_one, by_name, catalog, config)
    asked: dict[str, RepoChanges] = {}
    repairs: dict[str, RepoRepair] = {}
    ids: dict[str, tuple[str, ...]] = {}
    for _ in range(len(snapshots) + 2):  # a change passes through each repository at most once, after the ids are known
        passed_on = {each.name: _passed_on(each.name, changes, repairs, failures) for each in config.repos}
        # A repository that failed keeps its last ids, as it does its outputs, so that its readers keep their repairs.
        ids = {each.change.table: own for each in changes for name, own in each.ids.items() if name in failures} | ids
        wanted = {
            name: _changes_in(snapshot.repo, changes, ids, passed_on, config)
            for name, snapshot in by_name.items()
            if name not in failures
        }
        if not (new := {name: each for name, each in wanted.items() if each != asked.get(name)}):
            break
        asked |= new
        repairs |= repair_all(new, failures)
        ids = {table: own for each in repairs.values() for table, own in each.ids} | ids
    repos = {}
    for name in [name for name in by_name if name not in failures]:
        with failures.boundary(name):  # a stored repair leaves the project to be read here
            repos[name] = _analysis_of(by_name[name], asked[name], repairs[name], changes)
    for change in changes:
        readers = _lineage_readers(repos, change, catalog)
        for name in list(repos) if readers else ():
            with failures.boundary(name):
                repos[name] = _with_lineage_leftovers(repos[name], change, readers)
    return Analysis({name: repo for name, repo in repos.items() if name not in failures}, failures, catalog, config)


def _one_by_one(
    snapshots: Mapping[str, RepoSnapshot],
    catalog: Catalog,
    config: Config,
    changes: Mapping[str, RepoChanges],
    failures: Failures,
) -> dict[str, RepoRepair]:
    repairs = {}
    for name in changes:
        with failures.boundary(name):
            repairs[name] = repair_repo(snapshots[name], changes[name], catalog, config)
    return repairs


def _passed_on(
    name: str, changes: Sequence[DatasetChange], repairs: Mapping[str, RepoRepair], failures: Failures
) -> Collection[TableChange]:
    if name in failures:  # what it was last known to change, so that its readers keep their repairs
        return dict.fromkeys(each for change in changes for each in change.passed_on.get(name, ()))
    return repairs[name].passed_on if name in repairs else ()


def _changes_in(
    repo: RepoConfig,
    changes: Sequence[DatasetChange],
    ids: Mapping[str, tuple[str, ...]],
    passed_on: Mapping[str, Collection[TableChange]],
    config: Config,
) -> RepoChanges:
    name = repo.name
    parts = (part for change in changes for part in change.parts_by_repo.get(name, change.parts))
    own = (
        replace(part, ids=ids[part.table]) if part.table in ids else part
        for part in parts
        if can_reach(repo, part, config.envs)
    )
    return RepoChanges(
        follows=(*own, *(each for other in passed_on if other != name for each in passed_on[other])),
        plans=tuple(cause for change in changes if change.is_planned for cause in change.change.causes),
        offered=tuple(each for change in changes for each in change.offered.get(name, ())),
    )


def _analysis_of(
    snapshot: RepoSnapshot, asked: RepoChanges, repair: RepoRepair, changes: Sequence[DatasetChange]
) -> RepoAnalysis:
    return RepoAnalysis(
        snapshot.repo,
        snapshot.codebase(asked.follows),
        repair.patch,
        {each.change.table: each.former_readers.get(snapshot.repo.name, ()) for each in changes},
        snapshot=snapshot,
        changes=asked.follows,
        passed_on=repair.passed_on,
        mentions=dict(repair.mentions),
        coverage=repair.coverage,
        ids=dict(repair.ids),
    )


def _lineage_readers(
    repos: Mapping[str, RepoAnalysis], change: DatasetChange, catalog: Catalog
) -> Sequence[LineageReader]:
    """The readers that only the catalog's column lineage knows of."""
    if change.lineage_readers is None and change.dataset and change.parts:
        return ask_lineage(catalog, change.dataset, change.change, list(repos.values()))
    return change.lineage_readers or ()


def _with_lineage_leftovers(
    repo: RepoAnalysis, change: DatasetChange, readers: Sequence[LineageReader]
) -> RepoAnalysis:
    is_followed = change.parts_by_repo.get(repo.config.name, change.parts)
    found = tuple(lineage_leftovers(repo, change.change, readers)) if is_followed else ()
    return replace(repo, patch=replace(repo.patch, leftovers=repo.patch.leftovers + found)) if found else repo


def _mentioning_files(repo: RepoAnalysis, change: DatasetChange, impact: Impact) -> Iterator[Asset]:
    """The files that only the text search found, below the table or model that they name. The nearest comes last."""
    parts = change.parts_by_repo.get(repo.config.name, change.parts)
    if not (named := [each for each in repo.mentions if change.change.is_among(each.causes)]):
        return
    own = [each for each in named if replace(each, ids=()) in parts]
    named = [each for each in named if each in repo.changes or each in repo.patch.outputs]
    parents = [(each, asset.path) for each in named for asset in impact.assets if ends_with(asset.name, each.table)]
    listed = {asset.file for asset in impact.assets if asset.repo == repo.config.name}
    for table, path in (*parents, *((each, (change.dataset,)) for each in own)):
        for found in (each for each in reversed(repo.mentions.get(table, ())) if each.path not in listed):
            urn, reason = RepoFile(repo, found.path).made_up_urn, f"names what changes, in {found.path}:{found.line}"
            asset = Asset(urn, FILE, found.path, (*path, urn), Grade.POSSIBLE, Basis.NAME, reason, parents=path[-1:])
            yield replace(asset, repo=repo.config.name, file=found.path, in_catalog=False)
