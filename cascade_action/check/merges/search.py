"""Chooses the commits that are worth reading, and keeps what they did to the tables in question."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cascade_action.analysis import RepoSnapshot
from cascade_action.analysis.files import from_project, from_root, searched_files
from cascade_action.catalog.protocol import Catalog
from cascade_action.check.candidate import Files, from_commits
from cascade_action.check.differences import Difference
from cascade_action.check.merges.commits import (
    for_engine,
    may_copy_values,
    rebuilt,
    rewritten_columns,
    standing_part,
    with_drops,
)
from cascade_action.check.merges.earlier_catalog import EarlierResolver
from cascade_action.check.migrations.file_kinds import is_sql
from cascade_action.check.migrations.tables import after_migrations, read_migrations
from cascade_action.check.revision import Revision
from cascade_action.config.settings import Config, RepoConfig, matches
from cascade_action.git.history import Merge, pull_request_of
from cascade_action.git.repository import GitRepository
from cascade_action.model.change import Kind, TableChange
from cascade_action.model.merges import MergedChange, MergeQuery, table_word
from cascade_action.model.urns import ends_with
from cascade_action.repair import TableLookup, dialect_for
from cascade_action.repair.migrations import has_migration_marks, is_usual_place
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import lossy_text

_MOST_MIGRATIONS = 100  # commits; the newest count, since they may take back what older ones did
_MOST_EDITS = 20  # commits that edit models, each of which takes two readings of the project

Found = dict[MergeQuery, tuple[MergedChange, ...]]


@dataclass(frozen=True)
class MergeReader:
    repo: RepoConfig
    git: GitRepository
    head: str  # of the default branch
    config: Config
    catalog: Catalog

    def read(self, queries: Sequence[MergeQuery]) -> tuple[Found, set[str]]:
        """What was merged about each table, the oldest first, and the names that were searched for."""
        found, names = dict.fromkeys(queries, tuple[MergedChange, ...]()), set[str]()
        for own in grouped((self.repo.dialect or dialect_for(each.platform).name, each) for each in queries).values():
            search = _MergeSearch(self, own)
            found |= search.run()
            names |= search.names
        return found, names


class _MergeSearch:
    """For the tables of one dialect."""

    def __init__(self, reader: MergeReader, queries: Sequence[MergeQuery]) -> None:
        self._repo, self._git, self._head, self._config = reader.repo, reader.git, reader.head, reader.config
        self._catalog, self._queries = reader.catalog, queries
        self.names = {name for query in queries for name in query.names}

    def run(self) -> Found:
        """The commit with `b` to `c` need not name `a`, so the search is repeated with the names that it finds."""
        found: Found = {}
        read: list[Merge] = []
        searched, since = set[str](), min(query.since for query in self._queries)
        while self.names - searched:
            searched = set(self.names)
            merges = [each for each in self._git.merges(self._head, searched, since) if self._matters(each)]
            if [each.commit for each in merges] != [each.commit for each in read]:
                read, found = merges, {query: tuple(own) for query, own in grouped(self._read(merges)).items()}
                self.names |= {name for own in found.values() for name in _renamed(own)}
        return found

    def _read(self, merges: Sequence[Merge]) -> Iterator[tuple[MergeQuery, MergedChange]]:
        self._resolver.rewind()
        migrating = set([each for each in merges if self._migrates(each)][-_MOST_MIGRATIONS:])
        editing = set(merges[-_MOST_EDITS:] if self._models else ())
        for merge in merges:
            altered, unjudged = self._altered(merge) if merge in migrating else ([], [])
            found = dict(self._rebuilt(merge, altered) if merge in editing else ()) | dict(self._asked_about(altered))
            for query in list(self._resolver.asked) if unjudged else found:
                own = found.get(query)
                changes = self._resolver.advance(query, own.changes) if own else ()
                columns = [column.name for column in self._resolver.asked[query].columns]
                rewritten = rewritten_columns(columns, changes, unjudged)
                if merge.time >= query.since and (own or rewritten):
                    source = self._source(merge, own.path) if own else ""
                    yield query, MergedChange(merge.time, source, changes, rewritten)

    def _altered(self, merge: Merge) -> tuple[list[Difference], list[str]]:
        """The tables that its migrations alter, and the texts of those migrations that have a gap.

        No drop is certain beside a gap, or beside what may have copied the column to a new one.
        """
        commit = from_commits(self._repo, self._git, merge.parent, merge.commit)
        touched = self._git.changed_paths(merge.parent, merge.commit)
        standing = for_engine(standing_part(commit, touched, self._own_files), self._project.dialect)
        altered, gaps = read_migrations(standing, self._project, self._project, self._resolver)
        migrations = (standing.after[p] for p in touched if p in standing.after and self._may_be_migration(p))
        is_plain = bool(altered) and not (gaps or any(map(may_copy_values, migrations)))
        with_gaps = (path for path in touched if path in standing.after and any(gap.startswith(path) for gap in gaps))
        unjudged = [lossy_text(standing.after[path]) for path in with_gaps]
        return [with_drops(each, certain=is_plain) for each in altered], unjudged

    def _asked_about(self, altered: Sequence[Difference]) -> Iterator[tuple[MergeQuery, Difference]]:
        codebase = self._project.project.with_tables(self._resolver.tables)
        for each in altered:
            for query, table in self._resolver.asked.items():
                is_namesake = ends_with(table.full_name, each.table.rpartition(".")[2])
                if is_namesake and codebase.is_table(each.table, self._resolver.named(query)):
                    yield query, each

    def _rebuilt(self, merge: Merge, altered: Sequence[Difference]) -> Iterator[tuple[MergeQuery, Difference]]:
        """The tables in question whose models the commit changes. A revert counts as a change like any other."""
        commit, tables = from_commits(self._repo, self._git, merge.parent, merge.commit), self._resolver.tables
        base = self._revision(commit.base, commit.before, tables)
        head = self._revision(commit.head, commit.after, after_migrations(tables, altered))
        changed = rebuilt(base, head, set(map(commit.within, merge.paths)), altered, set(self._models.values()))
        for query, key in self._models.items():
            if key in changed:
                yield query, replace(changed[key], path=from_root(self._repo, changed[key].path))

    def _matters(self, merge: Merge) -> bool:
        """Whether the search found something in a migration, in the project, or in a file that has gone since."""
        used = (from_project(self._repo, path) in self._used_paths or path not in self._files for path in merge.paths)
        return self._migrates(merge) or (bool(self._models) and any(used))

    def _migrates(self, merge: Merge) -> bool:
        return any(self._may_be_migration(path) for path in merge.paths if path in self._own_files)

    def _may_be_migration(self, path: str) -> bool:
        if is_sql(path):
            return from_project(self._repo, path) not in self._project.templates
        return is_usual_place(path) or has_migration_marks(self._files[path])

    def _revision(self, commit: str, files: Files, tables: TableLookup) -> Revision:
        snapshot = RepoSnapshot(self._repo, commit, files, self._config, tables)
        return Revision(snapshot.codebase([TableChange("", (), platform=self._queries[0].platform)]))

    def _source(self, merge: Merge, path: str) -> str:
        # Without a `#`, which another repository's forge would link to a pull request of its own.
        pull = f"pull request {number}, " if (number := pull_request_of(self._git.message(merge.commit))) else ""
        return f"{path} in {self._repo.name} ({pull}commit {merge.commit[:12]})"

    @cached_property
    def _resolver(self) -> EarlierResolver:
        return EarlierResolver(self._catalog, self._config, self._queries)

    @cached_property
    def _files(self) -> Files:
        return self._git.files(self._head)

    @cached_property
    def _own_files(self) -> Files:
        """Without what is excluded, or belongs to another entry of `repos`."""
        return searched_files(self._files, self._repo, self._config.repos)

    @cached_property
    def _project(self) -> Revision:
        return self._revision(self._head, self._files, self._resolver.tables)

    @cached_property
    def _used_paths(self) -> set[str]:
        return self._project.project.used_paths

    @cached_property
    def _models(self) -> dict[MergeQuery, str]:
        """The id of the node that builds each table, where one does for certain."""
        globs, asked = self._repo.datasets, self._resolver.asked
        own = (each for each in asked if not globs or any(matches(urn, globs) for urn in asked[each].urns))
        keys = {each: self._project.project.builder_of(self._resolver.named(each)) for each in own}
        return {each: self._project.keys[key] for each, key in keys.items() if key and key in self._project.keys}


def _renamed(merges: Sequence[MergedChange]) -> Iterator[str]:
    """The names that a further rename could have."""
    changes = [change for merge in merges for change in merge.changes]
    yield from (table_word(each.to or "") for each in changes if each.kind is Kind.MOVE_TABLE)
    yield from (name for each in changes if each.kind is Kind.RENAME for name in (each.column, each.to or ""))
