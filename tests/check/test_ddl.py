import pytest

from cascade_action.check.migrations.ddl import DdlReader
from cascade_action.model.change import Retyping
from cascade_action.model.schema import Column

ORDERS = (Column("id", "integer"), Column("user_id", "integer"), Column("note", "varchar(20)"))


def migrate(after, before="", dialect="postgres", path="migrations/0002.sql"):
    migration = DdlReader(dialect, {"orders": ORDERS}.get)
    migration.read(path, before, after)
    return migration


def changes(migration):
    return [(table.table, c.kind, c.column, c.to) for _, table in migration.changes for c in table.changes]


RENAMED = [("orders", "rename", "user_id", "buyer")]


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("postgres", "begin; ALTER TABLE Orders RENAME COLUMN user_id TO buyer; commit;", RENAMED),
        ("postgres", "alter table orders rename user_id to x; alter table orders rename column x to buyer", RENAMED),
        ("postgres", "alter table orders rename user_id to x; alter table orders rename x to user_id", []),
        (
            "postgres",
            "alter table orders drop note, add y int, drop constraint k",
            [("orders", "drop", "note", None), ("orders", "add", "y", None)],
        ),
        ("snowflake", "alter table t drop column a, b", [("t", "drop", "a", None), ("t", "drop", "b", None)]),
        ("databricks", "alter table t drop columns (a, b)", [("t", "drop", "a", None), ("t", "drop", "b", None)]),
        ("databricks", "alter table t rename column a.b to c", [("t", "rename", "a.b", "a.c")]),
        ("postgres", "alter table orders alter note set not null", [("orders", "nullability", "note", "not null")]),
        ("bigquery", "alter table `orders` rename column user_id to x, rename column x to buyer", RENAMED),
        ("postgres", 'alter table "orders" /* why */ add n numeric(9, 2) default 1.5', [("orders", "add", "n", None)]),
        ("tsql", "set nocount on\nexec sp_rename 'orders.[user_id]', N'buyer', 'COLUMN'\nGO", RENAMED),
        ("tsql", "if exists (select 1) alter table t drop column a\ngo", [("t", "drop", "a", None)]),
        ("mysql", "alter table orders change `user_id` buyer int, add index i (note)", RENAMED),
        ("mysql", "alter table orders modify note text after id", [("orders", "retype", "note", "TEXT")]),
        ("hive", "alter table orders change column user_id buyer int comment 'who'", RENAMED),
        ("oracle", "alter table t set unused (a)\n/", [("t", "drop", "a", None)]),
        ("oracle", "alter table orders modify (note not null)", [("orders", "nullability", "note", "not null")]),
        ("postgres", "drop table if exists raw.t", [("raw.t", "drop_table", "", None)]),
        ("postgres", "alter table orders rename to old_orders", [("orders", "move_table", "", "old_orders")]),
        (
            "postgres",
            "drop table orders; create table orders (id int, user_id int)",
            [("orders", "drop", "note", None)],
        ),
        ("postgres", "create table scratch (a int); drop table scratch", []),
        ("postgres", "create index i on orders (id); grant select on orders to bi; alter table orders owner to x", []),
        ("postgres", "-- +goose Up\nselect 1;\n-- +goose Down\nalter table orders drop note;", []),
    ],
)
def test_what_a_migration_changes(dialect, sql, expected):
    migration = migrate(sql, dialect=dialect)
    assert changes(migration) == expected
    assert migration.gaps == []


@pytest.mark.parametrize(
    ("table", "to", "how"),
    [
        ("orders", "text", Retyping.WIDENING),
        ("orders", "varchar(5)", Retyping.NARROWING),
        ("t", "text", Retyping.UNKNOWN),
    ],
)
def test_a_retype_is_judged_against_the_catalog(table, to, how):
    [(_, changed)] = migrate(f"alter table {table} alter column note type {to}").changes
    assert [change.retyping for change in changed.changes] == [how]


def test_only_new_statements_count():
    old = "alter table orders drop note;\n"
    assert changes(migrate(f"-- tidied\n{old} alter table orders rename user_id to buyer;", old)) == RENAMED


def test_an_edited_create_table_is_compared_with_the_old_one():
    assert changes(migrate("create table t (a int)", "create table t (a int, b text)")) == [("t", "drop", "b", None)]


def test_a_rollback_file_is_not_what_the_merge_runs():
    assert changes(migrate("alter table orders drop note", path="migrations/0002.down.sql")) == []


@pytest.mark.parametrize(
    "sql",
    [
        "update orders set user_id = 0",
        "do $$ begin execute 'alter table orders drop note'; end $$",
        "alter table orders frobnicate",
        "drop schema raw cascade",
        "exec sp_rename 'orders.by_user', 'by_buyer', 'INDEX'",
        "select 'unfinished",
    ],
)
def test_what_cannot_be_judged_is_a_gap(sql):
    assert migrate(f"select 1;\n{sql}").gaps[0].startswith("migrations/0002.sql")
