"""The steps of a check, in order. It reads the repositories and the catalog, and writes nothing."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

from cascade_action.analysis import RepoSnapshot, Resolver
from cascade_action.analysis.fetching import fetch_snapshots
from cascade_action.analysis.open_changes import open_changes
from cascade_action.analysis.snapshot import RepoAnalysis
from cascade_action.catalog.protocol import Catalog
from cascade_action.check import side_effects
from cascade_action.check.candidate import Candidate
from cascade_action.check.consumers import Consumers, TableFinding
from cascade_action.check.differences import Difference, edited
from cascade_action.check.earlier_tables import as_they_were, earlier_tables
from cascade_action.check.migrations.tables import after_migrations, read_migrations
from cascade_action.check.refusals import Refusals, project_files
from cascade_action.check.revision import Revision
from cascade_action.check.runner import Results
from cascade_action.check.runs import Say, run_models
from cascade_action.check.sides import Sides
from cascade_action.config.settings import Config
from cascade_action.errors import CascadeError
from cascade_action.impact import AnalysedRepo
from cascade_action.model.check import Breach, Evidence, RowSource, Rule
from cascade_action.model.incident import Stage
from cascade_action.model.patch import Patch
from cascade_action.model.urns import DBT, dataset_key
from cascade_action.repair import dialect_of
from cascade_action.report import words
from cascade_action.report.measurements import describe_measurement
from cascade_action.report.paths import named_files
from cascade_action.util import clock

_NAMES_TO_TRY = 20  # to learn the warehouse from the catalog


@dataclass(frozen=True)
class Judgement:
    evidence: Evidence
    repo: RepoAnalysis | None = None  # of the one that was checked; None if its project cannot be read
    code: Sequence[str] = ()  # of the edited nodes that give other values, without layout and comments

    @property
    def patch(self) -> Patch:
        """What the repository that was checked needs on top of the change."""
        return self.repo.patch if self.repo else Patch()


def judge(candidate: Candidate, config: Config, catalog: Catalog, say: Say = lambda _: None) -> Judgement:
    say("Reading the change")
    blank = Evidence(candidate.repo.name, candidate.base, candidate.head, clock.now())
    if any(unreadable := project_files.unreadable(candidate)):
        return Judgement(replace(blank, breaches=unreadable.breaches, gaps=unreadable.gaps))
    as_configured, candidate = candidate, _with_dialect(candidate, catalog)
    resolver = Resolver(catalog, config)
    tables, incidents = resolver.tables, open_changes(config, catalog, may_be_in_ci=True)
    before_change = partial(RepoSnapshot, candidate.repo, candidate.base, candidate.before, config)
    after_change = partial(RepoSnapshot, candidate.repo, candidate.head, candidate.after, config)
    start, snapshot = before_change(tables), after_change(tables)
    head = Revision(snapshot.codebase())
    base = Revision(start.codebase(), head)

    altered, migration_gaps = read_migrations(as_configured, base, head, resolver)
    if altered:
        snapshot = after_change(after_migrations(tables, altered))
        head = Revision(snapshot.codebase())

    changed = _changed_in_project(candidate, base, head)
    edits = edited(base, head, changed)
    if earlier := earlier_tables(start, (base, head), edits, incidents):
        base = Revision(before_change(as_they_were(tables, earlier)).codebase(), head)
        edits = edited(base, head, changed)
    results = run_models(Sides(base, head, earlier), [*altered, *edits], config.check, say)
    reached = results.reached

    moved = {path: _other_values(path, results) for path in results.causes}
    subjects = [each for each in reached if each.changes or each.path in moved]
    if subjects:
        say(f"Finding the consumers of {words.count(len(subjects), 'table')}")
    refusals = Refusals(candidate, (base, head), changed, reached, results.runs)
    needs_others = subjects or refusals.concern_other_repos
    other_repos = [repo for repo in config.repos if needs_others and repo.name != candidate.repo.name]
    others, unread = fetch_snapshots(other_repos, config, tables)
    refused, doubts = refusals.judged(others, unread)
    before, after = AnalysedRepo(candidate.repo, base.project), AnalysedRepo(candidate.repo, head.project)
    consumers = Consumers(config, catalog, before, after, [snapshot, *others], unread, resolver, incidents, reached)
    found = [consumers.of(each, moved.get(each.path, ())) for each in subjects]

    progress = list(consumers.whole.progress(Stage.MANUAL))  # until a pull request is opened
    gaps = [*candidate.gaps, *migration_gaps, *side_effects.gaps(base, head, changed), *doubts]
    gaps += _gaps(reached, results, found, refusals.paths)
    evidence = replace(
        blank,
        tables=tuple(finding.table for finding in found),
        runs=tuple(results.runs),
        breaches=(*refused, *_breaches(reached, results, found)),
        gaps=tuple(dict.fromkeys(gaps)),
        repairs=tuple(each for each in progress if each.stage is Stage.MANUAL),
        searched=tuple(each for each in progress if each.stage is not Stage.MANUAL),
        incidents=tuple(each.given for each in earlier),
    )
    causing = (each.key for each in edits if each.path in results.moved or head.is_seed(each.key))
    code = sorted(repr(sql) for key in causing for sql in head.definition(key).words.values())
    return Judgement(_with_named_files(evidence, candidate), consumers.whole.repos[candidate.repo.name], code)


def _with_named_files(evidence: Evidence, candidate: Candidate) -> Evidence:
    """A migration is named from the root already, so a changed file's own path is never taken for another's."""
    if not candidate.repo.prefix:
        return evidence
    files = set(map(candidate.within, {*candidate.before, *candidate.after}))
    return replace(evidence, named_files=named_files(evidence, files.difference(candidate.changed)))


def _changed_in_project(candidate: Candidate, base: Revision, head: Revision) -> list[str]:
    """Paths from `project_dir`, and the keys of the further models in those files."""
    used = base.project.used_paths | head.project.used_paths
    settings = (path for path in candidate.changed_otherwise if path.endswith(".json"))  # such as dataform.json
    paths = [p for p in map(candidate.within, (*candidate.changed, *settings)) if p in used or not p.startswith("../")]
    return paths + [key for key, model in head.project.models.items() if key != model.path and model.path in paths]


def _with_dialect(candidate: Candidate, catalog: Catalog) -> Candidate:
    """Unless it is configured, the dialect is that of the warehouse in which the catalog has these models."""
    if candidate.repo.dialect:
        return candidate
    paths = [path for path in (*candidate.changed, *candidate.before) if path.endswith(".sql")]
    for name in [*(PurePosixPath(path).stem for path in paths[:_NAMES_TO_TRY]), ""]:
        keys = list(filter(None, map(dataset_key, catalog.find_datasets(name))))
        # An application's database often has tables that are called like the models, but no dbt node stands for them.
        nodes = {key.name.lower() for key in keys if key.platform == DBT}
        built = {dialect_of(key.platform) for key in keys if key.platform != DBT and key.name.lower() in nodes}
        if len(dialects := built or {dialect_of(key.platform) for key in keys} - {None}) == 1 and None not in dialects:
            return replace(candidate, repo=candidate.repo.model_copy(update={"dialect": dialects.pop()}))
    raise CascadeError(f"the catalog does not show which SQL dialect {candidate.repo.name} is in; set its `dialect`")


def _other_values(path: str, results: Results) -> list[str]:
    runs = (run for run in results.runs if run.path == path)
    return list(dict.fromkeys(each.column for run in runs for each in run.measurements if each.breached))


def _breaches(reached: Sequence[Difference], results: Results, found: Sequence[TableFinding]) -> Iterator[Breach]:
    for finding in found:
        yield from finding.breaches
    explained = {path for finding in found for path in finding.broken}
    for each in reached:
        if each.path in results.unbound and each.path not in explained:
            yield Breach(Rule.BROKEN_MODEL, each.table, f"it no longer runs: {results.unbound[each.path]}")
    for each in reached:
        is_generated = any(RowSource.GENERATED in run.rows_from for run in results.runs if run.path == each.path)
        for measurement in results.causes.get(each.path, ()):
            yield Breach(measurement.metric, each.table, describe_measurement(measurement, is_generated), measurement)


def _gaps(
    reached: Sequence[Difference], results: Results, found: Sequence[TableFinding], refused: Collection[str]
) -> Iterator[str]:
    """That a model was not run is left out where a breach says why."""
    broken = {*refused, *(path for finding in found for path in finding.broken)}
    for difference in reached:
        yield from difference.gaps
        yield from results.gaps.get(difference.path, ()) if difference.path not in broken else ()
    yield from (gap for path, gap in results.unshown.items() if path not in broken)
    for finding in found:
        yield from finding.gaps
