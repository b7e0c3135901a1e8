"""Reads and alters the project's DuckDB file. A table is named as dbt's manifest has it, without the quotes."""

from collections import defaultdict
from contextlib import contextmanager

import duckdb


class Database:
    def __init__(self, connection):
        self._run = connection.execute

    def columns(self):
        """Each table's and view's columns in order, with their types."""
        tables = defaultdict(dict)
        for *table, name, kind in self._run(
            "select database_name, schema_name, table_name, column_name, data_type from duckdb_columns()"
            " where not internal order by 1, 2, 3, column_index"
        ).fetchall():
            tables[".".join(table)][name] = kind
        return dict(tables)

    def is_filled(self, table, column):
        return self._run(f"select count({_quoted(column)}) > 0 from {_relation(table)}").fetchone()[0]

    def column_digests(self, table):
        return self._run(f"select sum(hash(columns(*))) from {_relation(table)}").fetchone()

    def row_digest(self, table, columns):
        """The same for the same rows in any order. None for a view that can no longer be read."""
        row = ", ".join(["0", *map(_quoted, columns)])
        try:
            return self._run(f"select count(*), sum(hash({row})) from {_relation(table)}").fetchone()
        except duckdb.Error:
            return None

    def rename(self, table, old, new):
        self._run(f"alter table {_relation(table)} rename column {_quoted(old)} to {_quoted(new)}")

    def drop(self, tables):
        listed = "select concat_ws('.', table_catalog, table_schema, table_name), table_type"
        for table, kind in self._run(f"{listed} from information_schema.tables").fetchall():
            if table in tables:
                self._run(f"drop {'view' if kind == 'VIEW' else 'table'} {_relation(table)}")


@contextmanager
def opened(path):
    with duckdb.connect(path, config={"threads": 1}) as connection:
        yield Database(connection)


def _quoted(name):
    return '"' + name.replace('"', '""') + '"'


def _relation(table):
    return ".".join(map(_quoted, table.split(".")))
