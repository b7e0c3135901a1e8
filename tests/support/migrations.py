"""Cascade's reading of a change to some migrations, against tables that are given as data."""

from cascade_action.check.candidate import Candidate
from cascade_action.check.migrations.catalog_tables import MigratedTables
from cascade_action.check.migrations.ddl import DdlReader
from cascade_action.check.migrations.files import ChangedMigrations
from cascade_action.config.settings import RepoConfig
from cascade_action.model.schema import Column
from cascade_action.repair import KnownTable


class GivenTables:
    """Answers as a `Resolver` does. A table of the schema `public` is given without it."""

    def __init__(self, tables):
        self._tables = {name.lower(): columns for name, columns in tables.items()}

    def tables(self, name):
        own = name.removeprefix("public.")
        if own not in self._tables:
            return []
        columns = tuple(Column(*each) for each in self._tables[own].items())
        return [KnownTable(f"db.{own}" if "." in own else f"db.public.{own}", columns, "postgres")]


def read_change(before, after, tables):
    """The changed tables and the gaps. `tables` has each table's column types by name."""
    repo = RepoConfig(name="app", url="https://example.com/app", dialect="postgres")
    changed = tuple(path for path in sorted({*before, *after}) if before.get(path) != after.get(path))
    earlier = MigratedTables(repo, before, GivenTables(tables))
    reader = DdlReader("postgres", earlier)
    gaps = ChangedMigrations(Candidate(repo, "a", "b", before, after, changed), earlier, reader).read(changed)
    return [table for _, table in reader.changes], gaps
