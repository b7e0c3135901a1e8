"""The plan's SQL files, as they are written, on real PostgreSQL and DuckDB."""

from contextlib import closing
from decimal import Decimal

import duckdb
import psycopg2
import pytest

from cascade_action.model.incident import Incident
from cascade_action.model.plan import Plan
from cascade_action.model.schema import Column
from cascade_action.plan.changes import valid_changes
from cascade_action.plan.migration import migration
from cascade_action.plan.table import PlanTable
from cascade_action.plan.warehouses import warehouse_of
from cascade_action.plan.wording import read_wording
from cascade_action.report.plan import plan_files
from tests.support.schemas import dataset

COLUMNS = {
    "id": "integer",
    "email": "varchar(40)",
    "backup_email": "varchar(40)",
    "Full Name": "text",
    "order": "text",
    "total": "numeric(10,2)",
    "extra": "json",
    'odd"\n-- name': "text",
}
ROWS = """
    (1, 'ann@a.example', 'bo@b.example', 'Ann', '7', 10.25, '{"a": 1}', 'x'),
    (2, 'bo@b.example', 'ann@a.example', 'Bo', '8', 3.50, null, null),
    (3, null, null, null, null, null, null, null),
    (3, null, null, null, null, null, null, null)"""
FAILURES = (psycopg2.Error, duckdb.Error)


class Database:
    def __init__(self, dialect, cursor, name="Customers"):
        self.dialect, self._cursor, self._name = dialect, cursor, name
        self.table = f'raw."{name}"'
        columns = ", ".join('"{}" {}'.format(name.replace('"', '""'), type_) for name, type_ in COLUMNS.items())
        self.run(f"create schema raw; create table {self.table} ({columns}); insert into {self.table} values {ROWS}")

    def run(self, sql):
        self._cursor.execute(sql)
        return self._cursor.fetchall() if self._cursor.description else []

    def contents(self, relation=None):
        """Each column's name, type and values."""
        rows = self.run(f"select * from {relation or self.table} order by 1")
        return [
            (name, str(type_), [row[n] for row in rows]) for n, (name, type_, *_) in enumerate(self._cursor.description)
        ]

    def values(self):
        return {name: values for name, _, values in self.contents()}

    def views(self):
        return self.run("select table_name from information_schema.views where table_schema = 'raw'")

    def plan(self, words):
        """The files, and the name of the view."""
        name = f"wh.raw.{self._name}"
        table = PlanTable(dataset(name), name, self.dialect, tuple(Column(*each) for each in COLUMNS.items()))
        warehouse = warehouse_of(self.dialect)
        changes = valid_changes(read_wording(words).changes, table, warehouse)
        made = migration(table, changes, warehouse)
        preview = Incident("id", table.urn, 0, 0, changes=changes, is_planned=True)
        return plan_files(Plan(preview, made, (), ()), None), made.bridge and made.bridge.name


@pytest.fixture(params=["postgres", "duckdb"])
def database(request, tmp_path):
    if request.param == "duckdb":
        with duckdb.connect(str(tmp_path / "wh.duckdb")) as connection:
            yield Database("duckdb", connection)
    else:
        with closing(psycopg2.connect(request.getfixturevalue("postgres").new_database())) as connection:
            connection.autocommit = True
            # As long as a name can be, so that a suffix would be cut off.
            yield Database("postgres", connection.cursor(), "Customers".ljust(63, "s"))


def test_renames_are_made_bridged_tested_and_taken_back(database):
    before = database.contents()
    files, view = database.plan(
        """rename email to contact, 'Full Name' to select, order to "Or der", `odd"\n-- name` to e"""
    )

    database.run(files["migration.sql"])
    assert list(database.values()) == ["id", "contact", "backup_email", "select", "Or der", "total", "extra", "e"]
    database.run(files["compatibility_view.sql"])
    assert database.contents(view) == before
    assert database.run(files["equality_test.sql"]) == []

    database.run(files["rollback.sql"])
    assert (database.contents(), database.views()) == (before, [])


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("contact AS email", "backup_email AS email"),  # the same values, in other rows
        ("contact AS email", "CAST(NULL AS varchar) AS email"),
        ("contact AS email", "coalesce(contact, '') AS email"),
        ("SELECT", "SELECT DISTINCT ON (id)"),  # loses only a duplicate
        (";", " WHERE contact IS NOT NULL;"),
    ],
)
def test_the_equality_test_fails_on_a_wrong_bridge(database, right, wrong):
    files, _ = database.plan("rename email to contact")
    database.run(files["migration.sql"])
    assert right in files["compatibility_view.sql"]
    database.run(files["compatibility_view.sql"].replace(right, wrong))
    assert database.run(files["equality_test.sql"])


def test_several_kinds_at_once(database):
    before = database.values()
    files, _ = database.plan("rename id to key, widen id to bigint, cast order to int and drop backup_email")
    for name in ("migration.sql", "compatibility_view.sql"):
        database.run(files[name])
    assert database.run(files["equality_test.sql"]) == []
    assert (database.values()["key"], database.values()["order"]) == ([1, 2, 3, 3], [7, 8, None, None])

    database.run(files["rollback.sql"])
    assert database.values() == before | {"backup_email": [None] * 4}
    assert "CANNOT BRING DATA BACK: The values of backup_email are lost" in files["rollback.sql"]


def test_a_widening_comes_back_whole_and_a_narrowing_says_that_it_does_not(database):
    before = database.contents()
    files, _ = database.plan("widen total to numeric(14, 4)")
    database.run(files["migration.sql"])
    database.run(files["rollback.sql"])
    assert (database.contents(), "CANNOT" in files["rollback.sql"]) == (before, False)

    files, _ = database.plan("narrow total to int")
    database.run(files["migration.sql"])
    database.run(files["rollback.sql"])
    assert (database.values()["total"][0], "CANNOT" in files["rollback.sql"]) == (Decimal(10), True)


def test_a_migration_that_fails_leaves_the_table_as_it_was(database):
    before = database.contents()
    files, _ = database.plan("drop backup_email and cast email to int")
    with pytest.raises(FAILURES):
        database.run(files["migration.sql"])
    database.run("rollback")
    assert database.contents() == before


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_text_is_never_cut_short_in_silence(database):
    files, _ = database.plan("narrow email to varchar(3)")
    with pytest.raises(psycopg2.Error, match="too long"):
        database.run(files["migration.sql"])
