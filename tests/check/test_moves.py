"""Migrations that give a table another name."""

import pytest

from cascade_action.check.migrations.ddl import DdlReader
from tests.check.test_ddl import Earlier, changes
from tests.check.test_verdicts import reasons

RENAME = "alter table raw.orders rename to purchases;"
AWAY = "alter table raw.orders rename to old;"
FILL = "insert into raw.n select * from raw.orders;"


def migrate(sql, dialect="postgres"):
    migration = DdlReader(dialect, Earlier("raw.orders", "wh.raw.orders", "raw.ready"))
    migration.read("migrations/2.sql", "", sql)
    return migration


@pytest.mark.parametrize(
    ("dialect", "sql", "to"),
    [
        ("postgres", "ALTER TABLE IF EXISTS raw.Orders RENAME TO Purchases", "raw.purchases"),
        ("postgres", 'alter table raw.orders rename to "Purchases"', "raw.Purchases"),
        ("postgres", "alter table raw.orders set schema landing", "landing.orders"),
        ("postgres", "alter materialized view raw.orders set schema a; alter view a.orders rename to b", "a.b"),
        ("snowflake", "alter table raw.orders rename to archive.landing.orders", "archive.landing.orders"),
        ("bigquery", "alter table `raw.orders` rename to Purchases", "raw.Purchases"),
        ("databricks", "alter table raw.orders rename to landing.purchases", "landing.purchases"),
        ("mysql", "rename table raw.orders to raw.tmp, raw.tmp to `landing`.`orders`", "landing.orders"),
        ("mysql", "alter table raw.orders rename as raw.purchases", "raw.purchases"),
        ("clickhouse", "rename table raw.orders to raw.purchases on cluster main", "raw.purchases"),
        ("oracle", "alter table raw.orders rename to purchases", "raw.purchases"),
        ("tsql", "exec sp_rename '[raw].[orders]', N'purchases'\nGO", "raw.purchases"),
        ("tsql", "exec sys.sp_rename @objname = 'raw.orders', @newname = 'x', @objtype = 'OBJECT'", "raw.x"),
        ("tsql", "alter schema landing transfer object::raw.orders", "landing.orders"),
        ("tsql", "rename object raw.orders to purchases", "raw.purchases"),
    ],
)
def test_a_move_in_each_dialect(dialect, sql, to):
    migration = migrate(sql, dialect)
    assert (changes(migration), migration.gaps) == ([("raw.orders", "move_table", "", to)], [])


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("postgres", f"{RENAME} alter table raw.purchases rename to orders", []),
        ("postgres", f"{RENAME} create view raw.orders as select * from raw.purchases", []),
        ("postgres", f"{RENAME} create view raw.orders as (select id, user_id, note from raw.purchases)", []),
        (
            "postgres",
            f"{RENAME} alter table raw.purchases rename user_id to buyer;"
            "create view raw.orders as select id, buyer as user_id from raw.purchases",
            [("drop", "note", None)],
        ),
        (
            "postgres",
            f"{RENAME} alter table raw.purchases drop note; create view raw.orders as select * from raw.purchases",
            [("drop", "note", None)],
        ),
        ("postgres", f"{RENAME} drop table raw.purchases", [("drop_table", "", None)]),
        (
            "postgres",
            f"create table raw.n (like raw.orders including all); {FILL} {AWAY} alter table raw.n rename to orders",
            [],
        ),
        (
            "postgres",
            "create table raw.n as select * from raw.orders; drop table raw.orders; alter table raw.n rename to orders",
            [],
        ),
        (
            "postgres",
            "create table raw.n (id int, user_id int); insert into raw.n select id, user_id from raw.orders;"
            f"{AWAY} alter table raw.n rename to orders; drop table raw.old",
            [("drop", "note", None)],
        ),
        ("postgres", "create table raw.n (like raw.orders); drop table raw.orders", [("drop_table", "", None)]),
        (
            "mysql",
            f"create table raw.n like raw.orders; {FILL} rename table raw.orders to raw.old, raw.n to raw.orders",
            [],
        ),
        (
            "mysql",
            "alter table raw.orders rename to raw.purchases, drop column note",
            [("move_table", "", "raw.purchases"), ("drop", "note", None)],
        ),
        ("snowflake", "create table raw.n clone raw.orders; alter table raw.orders swap with raw.n", []),
        ("clickhouse", "exchange tables raw.orders and raw.ready", []),
    ],
)
def test_what_the_readers_of_the_old_name_get(dialect, sql, expected):
    migration = migrate(sql, dialect)
    assert (changes(migration), migration.gaps) == ([("raw.orders", *each) for each in expected], [])


@pytest.mark.parametrize(
    ("dialect", "sql", "gap"),
    [
        ("postgres", f"{RENAME} create view raw.orders as select * from raw.purchases where id > 9", "be compared"),
        ("postgres", f"{RENAME} create view raw.orders (a, b, c) as select * from raw.purchases", "be compared"),
        ("duckdb", f"{RENAME} create view raw.orders as select * exclude (id) from raw.purchases", "be compared"),
        ("postgres", f"{AWAY} alter table raw.unknown rename to orders", "be compared"),
        ("postgres", f"create table raw.n (like raw.orders); {AWAY} alter table raw.n rename to orders", "empty table"),
        ("snowflake", "create table raw.n like raw.orders; alter table raw.orders swap with raw.n", "empty table"),
        ("postgres", "alter schema raw rename to landing", "whose effect Cascade cannot tell"),
        ("snowflake", RENAME, "goes to that of the session"),
        ("tsql", "exec sp_rename 'orders.note', 'remark'", "runs a program"),
    ],
)
def test_what_cannot_be_told_is_a_gap(dialect, sql, gap):
    assert gap in migrate(sql, dialect).gaps[0]


def test_a_move_fails_the_check_with_its_patch(shop):
    evidence = shop.check({"migrations/2.sql": RENAME})
    assert evidence["verdict"] == "fail"
    assert "reads wh.raw.orders in models/stg_orders.sql" in reasons(evidence)
    assert "identifier: purchases" in evidence["repairs"][0]["findings"]["diff"]


def test_a_move_with_its_repair_passes(shop):
    migration = {"migrations/2.sql": RENAME}
    evidence = shop.check(
        migration | {"models/sources.yml": ("{name: orders}", "{name: orders, identifier: purchases}")}
    )
    assert evidence["verdict"] == "pass", reasons(evidence)


def test_a_view_under_the_old_name_breaks_nobody(shop):
    evidence = shop.check({"migrations/2.sql": f"{RENAME} create view raw.orders as select * from raw.purchases;"})
    assert (evidence["verdict"], evidence["changes"]) == ("pass", []), reasons(evidence)
