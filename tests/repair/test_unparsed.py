"""SQL that cannot be bound is safe only where it is known to pass no column on."""

import pytest

from cascade_action.sql.analysis.unparsed import may_be_affected
from cascade_action.sql.schema_diff import Shape, diff_of
from tests.repair import shop

RENAME = diff_of(shop.table_change({}), Shape())


@pytest.mark.parametrize(
    "sql",
    [
        "copy (select user_id from raw.orders) to stdout",
        "from raw.orders |> call clean()",
        "from raw.orders insert overwrite table a select amount",
        "copy raw.orders to stdout",
        "copy into @stage from raw.orders",
        "copy into raw.orders from @stage match_by_column_name = case_insensitive",
        "create table a clone raw.orders",
        "create stream s on table raw.orders",
        "create publication p for table raw.orders",
        "create synonym o for [raw].[orders]",
        "declare c cursor for table raw.orders",
        "declare r raw.orders%rowtype",
        "call archive('raw.orders')",
        "call iceberg.system.snapshot('raw.orders', 'copy')",
        "call alternate('raw', 'orders')",
        "call alter_clustering('raw', 'orders', 'user_id')",
        "set source = 'orders'",
        "execute immediate 'select ' || list || ' from raw.orders'",
        "execute format('select %s from raw.orders', list)",
        'execute immediate "select * from raw.orders"',
        "unload ('select * from raw.orders') to 's3://b'",
        "do $$ begin insert into a select o.* from raw.orders o; end $$",
        "do $$ begin perform to_json(o) from raw.orders as o; end $$",
        "do $$ begin perform to_json(orders) from raw.orders; end $$",
        "do $$ begin select b into x from raw.orders o (a, b); end $$",
        "do $$ begin select 1 into x from raw.orders natural join raw.users; end $$",
        "do $$ begin delete from raw.orders returning * into r; end $$",
        "do $$ begin insert into raw.orders values (1, 2); end $$",
        "begin select top 10 * from [raw].[orders] end",
        "begin select hash(*) from raw.orders end",
        "begin select $2 from raw.orders end",
        "begin select columns('u.*') from raw.orders end",
        "create index i on raw.orders (user_id)",
    ],
)
def test_it_may_be_affected(sql):
    assert may_be_affected(sql, RENAME)


@pytest.mark.parametrize(
    "sql",
    [
        "alter table raw.orders rename user_id to customer_id",
        "grant select on table raw.orders to analyst",
        "create unique index i on raw.orders (amount)",
        "create policy p on raw.orders using (amount > 0)",
        "analyze table raw.orders compute statistics",
        "optimize raw.orders zorder by (amount)",
        "refresh materialized view raw.orders",
        "call hive.system.sync_partition_metadata('raw', 'orders', 'full')",
        "call system.rewrite_data_files(table => 'raw.orders')",
        "call admin.grant_access('raw', 'orders')",
        "explain select * from raw.orders",
        "copy raw.orders from stdin",
        "copy into raw.orders from @stage",
        "copy into raw.orders from @stage/cascade__value_1 pattern = '.*[.]csv' match_by_column_name = none",
        "create trigger t after insert on raw.orders execute function f()",
        "unload ('select amount from raw.orders where status = ''paid''') to 's3://b'",
        "do $$ begin select count(*), sum(amount * 2) into n, m from raw.orders o where o.amount > 1; end $$",
        "do $$ begin select name into n from raw.users, raw.orders where orders.amount > 1; end $$",
        "do $$ begin update raw.orders set amount = 1; delete from raw.orders; truncate raw.orders; end $$",
        "do $$ begin insert into raw.orders (amount) values (1); raise notice 'no orders today'; end $$",
        "do $$ begin select count(*) as orders from raw.users; end $$",
        "do $$ begin -- user_id of orders\n select * from raw.users; end $$",
    ],
)
def test_it_is_safe(sql):
    assert not may_be_affected(sql, RENAME)


def test_the_kind_of_an_object_is_not_the_table_of_that_name():
    rename = diff_of(shop.table_change({"table": "wh.raw.task"}), Shape())

    assert not may_be_affected("create or replace task nightly as call refresh()", rename)
    assert may_be_affected("create or replace task nightly as call refresh('task')", rename)
