"""Finds what `check` would have found in the commits that were merged, for the daemon. It runs no model."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import cast

from cascade_action.analysis import RepoSnapshot, Resolver
from cascade_action.analysis.files import from_project, from_root, searched_files
from cascade_action.catalog.protocol import Catalog
from cascade_action.check.candidate import Candidate, Files, from_commits
from cascade_action.check.differences import Difference, edited, with_downstream
from cascade_action.check.migrations.tables import after_migrations, read_migrations
from cascade_action.check.revision import Revision
from cascade_action.config.settings import Config, RepoConfig, matches
from cascade_action.detect import apply_changes
from cascade_action.git.history import Merge, pull_request_of
from cascade_action.git.repository import GitRepository
from cascade_action.model.change import Change, Kind, TableChange, move_among
from cascade_action.model.merges import MergedChange, MergeQuery
from cascade_action.model.move import completed_name
from cascade_action.model.rename_evidence import NO_SUCCESSOR
from cascade_action.model.urns import ends_with
from cascade_action.repair import Codebase, KnownTable, TableLookup, dialect_for
from cascade_action.repair.migrations import has_migration_marks, is_usual_place
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

_MOST_MIGRATIONS = 100  # commits; the newest count, since they may take back what older ones did
_MOST_EDITS = 20  # commits that edit models, each of which takes two readings of the project

Answers = dict[MergeQuery, tuple[MergedChange, ...]]


class _EarlierResolver(Resolver):
    """The catalog has moved on since the merges, so the tables in question are given as they were."""

    def __init__(self, catalog: Catalog, config: Config, queries: Sequence[MergeQuery]) -> None:
        super().__init__(catalog, config)
        now = super().tables
        self._first = {
            each: replace(t, columns=each.before or t.columns) for each in queries for t in now(each.dataset)
        }
        self._hidden = {urn for query, table in self._first.items() for urn in (query.successor, *table.urns)}
        self.asked = dict(self._first)

    def tables(self, name: str) -> list[KnownTable]:
        own = {each.urns: each for each in self.asked.values() if ends_with(each.full_name, name)}
        return [*own.values(), *(each for each in super().tables(name) if self._hidden.isdisjoint(each.urns))]

    def rewind(self) -> None:
        self.asked = dict(self._first)

    def advance(self, query: MergeQuery, changes: Sequence[Change]) -> None:
        table, move = self.asked[query], move_among(changes)
        name = (move.to or "").lower() if move and query.successor else table.full_name
        self.asked[query] = replace(table, full_name=name, columns=apply_changes(table.columns, changes))


@dataclass(frozen=True)
class MergeReader:
    repo: RepoConfig
    git: GitRepository
    head: str  # of the default branch
    config: Config
    catalog: Catalog

    def read(self, queries: Sequence[MergeQuery]) -> tuple[Answers, set[str]]:
        """What was merged about each table, the oldest first, and the names that were searched for."""
        answers, names = dict.fromkeys(queries, tuple[MergedChange, ...]()), set[str]()
        for dialect, own in grouped((self.repo.dialect or dialect_for(q.platform).name, q) for q in queries).items():
            search = _Search(self, dialect, own)
            answers |= search.run()
            names |= search.names
        return answers, names


class _Search:
    """For the tables of one dialect."""

    def __init__(self, reader: MergeReader, dialect: str, queries: Sequence[MergeQuery]) -> None:
        self._repo, self._git, self._head, self._config = reader.repo, reader.git, reader.head, reader.config
        self._catalog, self._dialect, self._queries = reader.catalog, dialect, queries
        self._candidate = cache(self._standing_part)
        self.names = {name for query in queries for name in query.names}

    def run(self) -> Answers:
        """The commit with `b` to `c` need not name `a`, so the search is repeated with the names that it finds."""
        answers: Answers = {}
        merges: list[Merge] = []
        searched, since = set[str](), min(query.since for query in self._queries)
        while self.names - searched:
            searched, earlier = set(self.names), [each.commit for each in merges]
            merges = self._git.merges(self._head, searched, since)
            if [each.commit for each in merges] != earlier:
                answers = {query: tuple(own) for query, own in grouped(self._read(merges)).items()}
                self.names |= {name for own in answers.values() for name in _renamed(own)}
        return answers

    @cached_property
    def _resolver(self) -> _EarlierResolver:
        return _EarlierResolver(self._catalog, self._config, self._queries)

    @cached_property
    def _files(self) -> Files:
        return self._git.files(self._head)

    @cached_property
    def _own_files(self) -> Files:
        """Without what is excluded, or belongs to another entry of `repos`."""
        return searched_files(self._files, self._repo, self._config.repos)

    @cached_property
    def _project(self) -> Revision:
        return Revision(self._codebase(self._head, self._files, self._resolver.tables))

    @cached_property
    def _models(self) -> dict[MergeQuery, str]:
        """The id of the node that builds each table, where one does for certain."""
        globs, asked = self._repo.datasets, self._resolver.asked
        own = (each for each in asked if not globs or any(matches(urn, globs) for urn in asked[each].urns))
        keys = {each: self._project.project.builder_of(self._named(each)) for each in own}
        return {each: self._project.keys[key] for each, key in keys.items() if key and key in self._project.keys}

    def _read(self, merges: Sequence[Merge]) -> Iterator[tuple[MergeQuery, MergedChange]]:
        self._resolver.rewind()
        migrating = [each for each in merges if any(map(self._may_be_migration, each.paths))][-_MOST_MIGRATIONS:]
        editing = [each for each in merges if self._models and (each in migrating or self._edits(each))][-_MOST_EDITS:]
        for merge in merges:
            altered = self._migrated(merge) if merge in migrating else []
            codebase = self._project.project.with_tables(self._resolver.tables) if altered else None
            found = {
                query: (each.path, self._with_full_names(each.changes, query))
                for each in altered
                for query, table in self._resolver.asked.items()
                if codebase and _may_be(each.table, table) and codebase.is_table(each.table, self._named(query))
            }
            if merge in editing:
                found = dict(self._rebuilt(merge, altered)) | found
            for query, (path, changes) in found.items():
                self._resolver.advance(query, changes)
                if merge.time >= query.since:
                    yield query, MergedChange(merge.time, self._source(merge, path), changes)

    def _may_be_migration(self, path: str) -> bool:
        if path not in self._own_files:
            return False
        if path.lower().endswith(".sql"):
            return from_project(self._repo, path) not in self._project.templates
        return is_usual_place(path) or has_migration_marks(self._files[path])

    def _edits(self, merge: Merge) -> bool:
        """Whether the search found something in a file of the project, or in one that has gone since."""
        paths = ((path, from_project(self._repo, path)) for path in merge.paths)
        return any(own in self._used_paths or path not in self._files for path, own in paths)

    @cached_property
    def _used_paths(self) -> set[str]:
        return self._project.project.used_paths

    def _migrated(self, merge: Merge) -> list[Difference]:
        altered, gaps = read_migrations(self._candidate(merge), self._project, self._project, self._resolver)
        return [_with_drops(each, certain=not gaps) for each in altered]

    def _standing_part(self, merge: Merge) -> Candidate:
        """A commit as far as it stands. A file that has lost some of its lines, as to a revert, counts as it is now."""
        repo = self._repo.model_copy(update={"dialect": self._dialect})
        whole = from_commits(repo, self._git, merge.parent, merge.commit)
        changed = tuple(path for path in whole.changed if path in self._own_files and path in whole.after)
        now = {path: self._files[path] for path in changed}
        redone = {path: data for path, data in now.items() if not _has_lines(data, of=whole.after[path])}
        return replace(whole, after=ChainMap(redone, cast(dict[str, bytes], whole.after)), changed=changed)

    def _rebuilt(
        self, merge: Merge, altered: Sequence[Difference]
    ) -> Iterator[tuple[MergeQuery, tuple[str, tuple[Change, ...]]]]:
        """The changes of the models in question. A revert is one more change, which leads back."""
        whole, tables = from_commits(self._repo, self._git, merge.parent, merge.commit), self._resolver.tables
        base = Revision(self._codebase(whole.base, whole.before, tables))
        head = Revision(self._codebase(whole.head, whole.after, after_migrations(tables, altered)))
        used = base.project.used_paths | head.project.used_paths
        paths = {path for path in map(whole.within, whole.changed) if path in used}
        keys = [key for key, model in head.project.models.items() if model.path in paths]
        reached = [each for each in (*altered, *edited(base, head, {*paths, *keys})) if each.changes]
        if reached and not {each.key for each in reached} >= set(self._models.values()):
            reached = with_downstream(base, head, reached)
        by_key = {each.key: each for each in reached if each.changes}
        for query, key in self._models.items():
            if found := by_key.get(key):
                # A column that is made another way under a new name may still be the old one.
                yield query, (from_root(self._repo, found.path), _with_drops(found, certain=False).changes)

    def _codebase(self, commit: str, files: Files, tables: TableLookup) -> Codebase:
        snapshot = RepoSnapshot(self._repo, commit, files, self._config, tables)
        return snapshot.codebase([TableChange("", (), platform=self._queries[0].platform)])

    def _named(self, query: MergeQuery) -> TableChange:
        return TableChange(self._resolver.asked[query].full_name, (), platform=query.platform)

    def _with_full_names(self, changes: Sequence[Change], query: MergeQuery) -> tuple[Change, ...]:
        old = self._resolver.asked[query].full_name
        return tuple(
            replace(each, was=old, to=completed_name(each.to or "", old)) if each.kind is Kind.MOVE_TABLE else each
            for each in changes
        )

    def _source(self, merge: Merge, path: str) -> str:
        # Without a `#`, which another repository's forge would link to a pull request of its own.
        number = pull_request_of(self._git.message(merge.commit))
        return f"{path} in {self._repo.name} ({f'pull request {number}, ' if number else ''}commit {merge.commit[:12]})"


def _may_be(written: str, table: KnownTable) -> bool:
    return ends_with(table.full_name, written.rpartition(".")[2])


def _with_drops(difference: Difference, certain: bool) -> Difference:
    """A drop is certain only if a statement makes it, and none that may have copied the values stands beside it."""
    changes = (
        replace(each, certain=certain and each.certain and NO_SUCCESSOR not in each.evidence)
        if each.kind is Kind.DROP
        else each
        for each in difference.changes
    )
    return replace(difference, changes=tuple(changes))


def _has_lines(data: bytes, of: bytes) -> bool:
    return data == of or set(of.splitlines()) <= set(data.splitlines())


def _renamed(merges: Sequence[MergedChange]) -> Iterator[str]:
    """The names that a further rename could have."""
    changes = [change for merge in merges for change in merge.changes]
    yield from ((each.to or "").rpartition("_")[2] for each in changes if each.kind is Kind.MOVE_TABLE)
    yield from (name for each in changes if each.kind is Kind.RENAME for name in (each.column, each.to or ""))
