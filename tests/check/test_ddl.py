import pytest

from cascade_action.check.migrations.ddl import DdlReader
from cascade_action.model.change import Retyping
from cascade_action.model.schema import Column

ORDERS = (Column("id", "integer"), Column("user_id", "integer"), Column("note", "varchar(20)"))


class Earlier:
    """A database in which these tables have the columns of ORDERS, and any other may exist."""

    def __init__(self, *tables):
        self.columns = dict.fromkeys(tables, ORDERS).get

    def identity(self, name):
        return name

    def may_exist(self, name):
        return True


def migrate(after, before="", dialect="postgres"):
    migration = DdlReader(dialect, Earlier("orders"))
    migration.read("migrations/0002.sql", before, after)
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
            "create or replace table orders (id int, user_id int)",
            [("orders", "drop", "note", None)],
        ),
        ("postgres", "create table if not exists orders (id int); alter table orders rename user_id to buyer", RENAMED),
        ("postgres", "set search_path to raw, public; alter table t drop a", [("raw.t", "drop", "a", None)]),
        ("postgres", "alter table t drop key, drop comment", [("t", "drop", c, None) for c in ("comment", "key")]),
        ("postgres", "alter table orders alter id type bigint using id * 100", [("orders", "retype", "id", "BIGINT")]),
        ("postgres", "--changeset a:1\nselect 1\n--changeset a:2\nalter table orders rename user_id to buyer", RENAMED),
        ("clickhouse", "alter table orders on cluster main drop column note", [("orders", "drop", "note", None)]),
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


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("postgres", "create table if not exists orders (id int)"),
        ("postgres", "create table orders_2030 partition of orders for values from (1) to (9)"),
        ("postgres", "create temp table t as select 1 as a; update t set a = 2; drop table t"),
        ("postgres", "alter table orders add x int; update orders set x = id; alter table orders alter x set not null"),
        ("postgres", "alter table only orders add constraint c check (id < 9) not valid, alter note set default ''"),
        ("postgres", "alter table orders add exclude using gist (id with =), replica identity full"),
        ("postgres", "alter table orders alter id type bigint using id::bigint"),
        ("postgres", "comment on column orders.note is 'drop table x'; create index concurrently i on orders (id)"),
        ("postgres", "create type mood as enum ('a'); alter type mood add value 'b'; select setval('s', 1)"),
        ("postgres", "create function f() returns void as $$ delete from orders $$ language sql"),
        (
            "postgres",
            "do $$ begin alter table orders add constraint k foreign key (id) references t on delete cascade;"
            "exception when duplicate_object then null; end $$",
        ),
        ("postgres", "alter table ${schema}.orders add x int"),
        ("postgres", "create table t (a int); insert into t (a) values (1) on conflict (a) do update set a = 2"),
        ("postgres", "create table t (a timestamptz); select create_hypertable('t', 'a')"),
        ("mysql", "alter table orders drop foreign key k, drop index i, add unique key u (id), algorithm=inplace"),
        ("mysql", "alter table orders comment = 'All of them'"),
    ],
)
def test_what_breaks_nothing(dialect, sql):
    migration = migrate(sql, dialect=dialect)
    assert [c for _, table in migration.changes for c in table.changes if c.breaking] + migration.gaps == []


@pytest.mark.parametrize(
    "sql",
    [
        "update orders set user_id = 0",
        "do $$ begin execute 'alter table orders drop note'; end $$",
        "alter table orders frobnicate",
        "drop schema raw cascade",
        "exec sp_rename 'orders.by_user', 'by_buyer', 'INDEX'",
        "select 'unfinished",
        "alter table orders drop note, add note varchar(20)",
        "alter table orders add x int; update orders set x = 1, note = ''",
        "with old as (select 1) delete from orders",
        "insert into orders values (1) on conflict (id) do update set note = ''",
        "drop table orders; create table orders (id int, user_id int, note varchar(20))",
        "create table n as select * from orders; drop table orders cascade; alter table n rename to orders",
        "drop type mood cascade",
        "alter type mood rename value 'a' to 'b'",
        "select archive_orders()",
        "select drop_column(name, 'note') from names",
        "\\i other.sql",
    ],
)
def test_what_cannot_be_judged_is_a_gap(sql):
    assert migrate(f"select 1;\n{sql}").gaps[0].startswith("migrations/0002.sql")
