"""Gives each changed file to the reader for its tool, in the order that the migrations run."""

import posixpath
from collections.abc import Collection, Iterable, Iterator, Sequence

from cascade_action.check.candidate import Candidate
from cascade_action.check.migrations import operations as ops
from cascade_action.check.migrations.alembic import alembic_operations, is_revision
from cascade_action.check.migrations.catalog_tables import MigratedTables
from cascade_action.check.migrations.ddl import DdlReader
from cascade_action.check.migrations.declarations import SchemaLoss, declared_losses, may_declare_tables
from cascade_action.check.migrations.django import django_operations, is_django_migration
from cascade_action.check.migrations.file_kinds import has_only_queries, is_in_migrations, is_of_tests, is_sql
from cascade_action.check.migrations.liquibase import liquibase_operations
from cascade_action.check.migrations.other_tools import possible_tables
from cascade_action.check.migrations.prisma import prisma_losses
from cascade_action.check.migrations.python_code import HelperModules
from cascade_action.errors import CascadeError
from cascade_action.repair.migrations import MigrationOrder, Migrations, is_changelog
from cascade_action.report.words import series
from cascade_action.sql.text import line_at
from cascade_action.util.text import decode, lossy_text

# What SQLAlchemy, Django and Liquibase call a dialect.
_DATABASES = {
    "postgres": "postgresql",
    "mysql": "mysql",
    "mariadb": "mariadb",
    "sqlserver": "mssql",
    "oracle": "oracle",
}
_CHANGELOGS = (".xml", ".yml", ".yaml", ".json")


class ChangedMigrations:
    def __init__(self, candidate: Candidate, tables: MigratedTables, reader: DdlReader) -> None:
        self._candidate, self._tables, self._reader = candidate, tables, reader
        self._before, self._after = Migrations(candidate.before), Migrations(candidate.after)
        self._modules = HelperModules(candidate.before), HelperModules(candidate.after)
        self._database = _DATABASES.get(candidate.repo.dialect or "", "")
        self._gaps: list[str] = []

    def read(self, paths: Iterable[str]) -> list[str]:
        """Has the reader apply the migrations among these changed files, and returns all gaps."""
        candidate = self._candidate
        changed = [path for path in paths if not self._is_never_applied(path)]
        new = self._to_run(changed)
        for path in (path for path in changed if is_sql(path) and self._is_removed_script(path)):
            self._reader.read(path, lossy_text(candidate.before[path]), "")
        of_django = [path for path in new if path.endswith(".py") and is_django_migration(self._text(path))]
        for path in (path for path in new if path not in of_django):
            try:
                self._read_file(path)
            except CascadeError as error:
                self._gaps.append(str(error))
            except RecursionError:
                self._gaps.append(f"{path} is nested too deeply to be read")
        for path, found in django_operations(of_django, *self._modules, self._database) if of_django else ():
            self._reader.apply(path, found)
        return [*sorted(self._gaps), *self._reader.gaps, *self._without_migration(self._declared_losses(changed))]

    def _to_run(self, changed: Sequence[str]) -> list[str]:
        """Without those that only move to another folder, and with those that a changelog now includes."""
        before, after = self._candidate.before, self._candidate.after
        moved = {(posixpath.basename(path), before[path]) for path in changed if path in before and path not in after}
        paths = [p for p in changed if p in after and not (moved and (posixpath.basename(p), after[p]) in moved)]
        if any(map(self._is_changelog, paths)):
            included = self._after.changelogs.order.keys() - self._before.changelogs.order.keys()
            paths += included.difference(self._candidate.changed, self._candidate.changed_otherwise)
        order = MigrationOrder(self._after)
        return sorted(paths, key=lambda path: (order.folder(path), order.key(path), path))

    def _is_removed_script(self, path: str) -> bool:
        """Such a file may have declared a table. A migration that is removed undoes nothing."""
        before, after = self._candidate.before, self._candidate.after
        name = posixpath.basename(path)
        if path in after or path not in before or self._before.is_history(path):
            return False
        return not any(each in after for each in self._candidate.changed if posixpath.basename(each) == name)

    def _read_file(self, path: str) -> None:
        if self._after.is_rollback(path) or self._after.is_dump(path):
            return
        is_edited = self._candidate.before.get(path, data := self._candidate.after[path]) != data
        if is_sql(path):
            old = decode(self._candidate.before[path], path) if is_edited else ""
            self._reader.read(path, old, decode(data, path))
        elif path.endswith(".py") and is_revision(self._text(path)):
            earlier = alembic_operations(path, self._modules[0], self._database) if is_edited else []
            self._apply(path, alembic_operations(path, self._modules[1], self._database), earlier)
        elif self._is_changelog(path):
            earlier = liquibase_operations(path, self._before, self._database) if is_edited else []
            self._apply(path, liquibase_operations(path, self._after, self._database), earlier)
        else:
            old, text = lossy_text(self._candidate.before.get(path, b"")), self._text(path)
            possible = possible_tables(path, old, text, self._after)
            if named := {name: place for name, place in possible.items() if self._tables.namesakes(name)}:
                where = f"{path}:{line_at(text, min(named.values()))}"
                self._gaps.append(f"{where} is a migration that Cascade cannot read, and names {series(list(named))}")

    def _apply(self, path: str, operations: Sequence[ops.Operation], earlier: Sequence[ops.Operation]) -> None:
        """Only what an edit adds counts. Of code that cannot be read, it is not known what that is."""
        self._reader.apply(path, ops.only_in(operations, (e for e in earlier if not isinstance(e, ops.Unjudged))))

    def _declared_losses(self, changed: Collection[str]) -> Iterator[SchemaLoss]:
        sides = self._candidate.before, self._candidate.after
        if folders := {posixpath.dirname(path) for path in changed if path.endswith(".prisma")}:
            yield from prisma_losses(
                *({p: s[p] for p in s if p.endswith(".prisma") and posixpath.dirname(p) in folders} for s in sides)
            )
        declaring = [p for p in changed if may_declare_tables(p) and not (is_of_tests(p) or is_in_migrations(p))]
        before, after = ({path: side[path] for path in declaring if path in side} for side in sides)
        yield from declared_losses(before, after, self._tables.columns)

    def _without_migration(self, losses: Iterable[SchemaLoss]) -> Iterator[str]:
        """A gap for each that no migration has taken from the database, or is about to."""
        for loss in losses:
            table, column = loss.table.lower(), loss.column.lower()
            columns = [each.name.lower() for each in self._tables.columns(table) or ()]
            is_gone = bool(column and columns) and column not in columns
            if not is_gone and not self._reader.has_altered(table, column):
                verb = "retypes" if loss.is_retyped else "removes or renames"
                what = ops.qualified(loss.table, loss.column)
                yield f"{loss.path}:{loss.line} {verb} {what} without a migration, as a push of the schema does"

    def _is_never_applied(self, path: str) -> bool:
        """Whether it is SQL for tests, or for the application to run."""
        side = self._after if path in self._candidate.after else self._before
        if not is_sql(path) or path not in side.files:
            return False
        is_migration = is_in_migrations(path) or side.is_history(path)
        return is_of_tests(path) or (not is_migration and has_only_queries(lossy_text(side.files[path])))

    def _is_changelog(self, path: str) -> bool:
        return path.lower().endswith(_CHANGELOGS) and is_changelog(self._text(path))

    def _text(self, path: str) -> str:
        return lossy_text(self._candidate.after[path])
