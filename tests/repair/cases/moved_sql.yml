# Tables that are renamed or moved, in plain SQL.
- name: a_cte_a_string_and_a_namesake_stay
  plain: true
  move_to: wh.raw.purchases
  files:
    a.sql: |
      with orders as (select order_id, 'orders' as origin from raw.orders)
      select order_id, origin from orders union all select order_id, 'raw.orders' from legacy.orders
  after:
    a.sql: |
      with orders as (select order_id, 'orders' as origin from raw.purchases)
      select order_id, origin from orders union all select order_id, 'raw.orders' from legacy.orders
- name: the_old_name_is_a_qualifier
  plain: true
  move_to: wh.raw.purchases
  files:
    a.sql: select orders.order_id from raw.orders
    b.sql: SELECT ORDERS.* FROM RAW.ORDERS
    c.sql: select o.order_id from raw.orders o
    d.sql: select wh.raw.orders.order_id, raw.orders.amount from wh.raw.orders
    e.sql: select to_json(orders) as j from raw.orders
    f.sql: select 1 as n from raw.orders where exists (select orders.amount from legacy.orders)
    g.sql: select 1 as n from raw.orders where exists (select 1 from raw.users u where u.user_id = orders.user_id)
  after:
    a.sql: select orders.order_id from raw.purchases as orders
    b.sql: SELECT ORDERS.* FROM RAW.PURCHASES AS ORDERS
    c.sql: select o.order_id from raw.purchases o
    d.sql: select orders.order_id, orders.amount from wh.raw.purchases as orders
    e.sql: select to_json(orders) as j from raw.purchases as orders
    f.sql: select 1 as n from raw.purchases where exists (select orders.amount from legacy.orders)
    g.sql: select 1 as n from raw.purchases as orders where exists (select 1 from raw.users u where u.user_id = orders.user_id)
- name: the_new_name_is_taken
  plain: true
  move_to: wh.raw.purchases
  settings: {database: wh, schema: raw}
  files:
    cte.sql: with purchases as (select order_id from payments) select amount from orders join purchases using (order_id)
    unused_cte.sql: with purchases as (select amount from orders), b as (select * from orders) select * from b
    alias.sql: select amount from orders join payments purchases using (order_id)
    table.sql: select amount from orders join legacy.purchases using (order_id)
    outer.sql: select (select max(amount) from orders where order_id = purchases.order_id) as m from payments purchases
    temporary.sql: create temp table purchases as select 1 as n; select amount from orders;
  after:
    cte.sql: with purchases as (select order_id from payments) select amount from raw.purchases as orders join purchases using (order_id)
    unused_cte.sql: with purchases as (select amount from raw.purchases), b as (select * from raw.purchases) select * from b
    alias.sql: select amount from purchases as orders join payments purchases using (order_id)
    table.sql: select amount from purchases as orders join legacy.purchases using (order_id)
    outer.sql: select (select max(amount) from purchases as orders where order_id = purchases.order_id) as m from payments purchases
    temporary.sql: create temp table purchases as select 1 as n; select amount from raw.purchases;
- name: a_new_schema_takes_the_parts_that_it_needs
  plain: true
  move_to: wh.landing.orders
  settings: {database: wh, schema: raw}
  files:
    a.sql: select orders.order_id from orders
    b.sql: select raw.orders.order_id from raw.orders
    c.sql: select order_id from "wh"."raw"."orders"
    d.sql: select order_id from "orders"
    e.sql: create temp table orders as select * from raw.orders; select amount from orders;
    f.sql: select order_id from landing.orders
  after:
    a.sql: select orders.order_id from landing.orders
    b.sql: select landing.orders.order_id from landing.orders
    c.sql: select order_id from "wh"."landing"."orders"
    d.sql: select order_id from "landing"."orders"
    e.sql: create temp table orders as select * from landing.orders; select amount from orders;
- name: a_new_database
  plain: true
  move_to: lake.raw.orders
  settings: {database: wh, schema: raw}
  files: {a.sql: select amount from orders, b.sql: select amount from raw.orders, c.sql: select amount from wh.raw.orders}
  after: {a.sql: select amount from lake.raw.orders, b.sql: select amount from lake.raw.orders, c.sql: select amount from lake.raw.orders}
- name: statements_that_write
  plain: true
  dialect: postgres
  move_to: wh.raw.purchases
  files:
    insert.sql: insert into raw.orders (order_id) select order_id from raw.payments on conflict (order_id) do update set amount = orders.amount + 1;
    update.sql: update raw.orders set amount = 0 from raw.users u where u.user_id = orders.user_id;
    delete.sql: delete from raw.orders where orders.amount < 0;
    merge.sql: merge into marts.t using raw.orders on t.id = orders.order_id when matched then update set n = orders.amount;
    view.sql: create view marts.v as select orders.amount from raw.orders;
    lock.sql: select amount from raw.orders for update of orders;
    upkeep.sql: |
      truncate table raw.orders;
      grant select on raw.orders to analyst;
      create index by_user on raw.orders (user_id);
      create table marts.refunds (order_id int references raw.orders (order_id));
  after:
    insert.sql: insert into raw.purchases (order_id) select order_id from raw.payments on conflict (order_id) do update set amount = purchases.amount + 1;
    update.sql: update raw.purchases set amount = 0 from raw.users u where u.user_id = purchases.user_id;
    delete.sql: delete from raw.purchases where purchases.amount < 0;
    merge.sql: merge into marts.t using raw.purchases on t.id = purchases.order_id when matched then update set n = purchases.amount;
    view.sql: create view marts.v as select orders.amount from raw.purchases as orders;
    lock.sql: select amount from raw.purchases as orders for update of orders;
    upkeep.sql: |
      truncate table raw.purchases;
      grant select on raw.purchases to analyst;
      create index by_user on raw.purchases (user_id);
      create table marts.refunds (order_id int references raw.purchases (order_id));
- name: the_script_that_builds_it_follows
  plain: true
  move_to: wh.raw.purchases
  files:
    build.sql: drop table if exists raw.orders; create table raw.orders as select * from legacy.orders; select count(*) from raw.orders;
    read.sql: select amount from raw.orders
  after:
    build.sql: drop table if exists raw.purchases; create table raw.purchases as select * from legacy.orders; select count(*) from raw.purchases;
    read.sql: select amount from raw.purchases
- name: what_makes_the_move_stays
  plain: true
  dialect: postgres
  move_to: wh.raw.purchases
  files:
    rename.sql: alter table raw.orders rename to purchases;
    tidy.sql: drop table raw.orders;
    view.sql: create view raw.orders as select * from raw.purchases;
    migrations/V1__report.sql: create view marts.v as select amount from raw.orders;
- name: a_statement_with_both_tables
  plain: true
  move_to: wh.raw.purchases
  files:
    fill.sql: insert into raw.purchases select * from raw.orders;
    union.sql: select amount from raw.orders union all select amount from raw.purchases
  manual: ["fill.sql:1: names both tables", "union.sql:1: names both tables"]
- name: a_stored_view_that_does_not_follow
  plain: true
  dialect: snowflake
  move_to: wh.raw.purchases
  files: {migrations/V1__report.sql: create view marts.v as select amount from raw.orders;}
  manual: ["migrations/V1__report.sql:1: define it anew"]
- name: names_that_cannot_be_edited
  plain: true
  dialect: snowflake
  move_to: wh.raw.purchases
  files:
    string.sql: select amount from identifier('raw.orders')
    procedure.sql: "create procedure p() returns int language sql as $$ begin delete from raw.orders where orders.amount < 0; end $$;"
  manual: ["procedure.sql:1: does not follow", "string.sql:1: would still name"]
- name: a_placeholder_for_a_part_that_stays
  plain: true
  move_to: wh.raw.purchases
  tables: {wh.legacy.orders: null}
  files: {a.sql: "select amount from ${schema}.orders"}
  after: {a.sql: "select amount from ${schema}.purchases"}
- name: a_placeholder_for_the_part_that_changes
  plain: true
  move_to: wh.landing.orders
  tables: {wh.legacy.orders: null}
  files: {a.sql: "select amount from ${schema}.orders"}
  manual: ["a.sql:1: would still name"]
- name: it_may_be_another_table
  plain: true
  move_to: wh.raw.purchases
  files: {a.sql: "select amount\nfrom orders"}
  manual: ["a.sql:2: may be that table"]
- name: a_move_in_doubt_is_a_dropped_table
  plain: true
  may_move_to: wh.raw.purchases
  rename: {user_id: customer_id}
  files: {a.sql: select user_id from raw.orders}
  manual: ["a.sql:1: perhaps now wh.raw.purchases"]
- name: a_chain_is_left_to_a_person
  plain: true
  move_to: wh.raw.payments
  also: [{table: wh.raw.payments, move_to: wh.raw.old_payments}]
  files: {a.sql: select amount from raw.orders, b.sql: select method from raw.payments}
  manual: ["a.sql:1: it reads wh.raw.orders", "b.sql:1: it reads wh.raw.payments"]
- name: with_a_renamed_column
  plain: true
  move_to: wh.raw.purchases
  rename: {user_id: customer_id}
  files: {a.sql: select orders.user_id from raw.orders, half_done.sql: select user_id from raw.purchases}
  after:
    a.sql: select orders.customer_id as user_id from raw.purchases as orders
    half_done.sql: select customer_id as user_id from raw.purchases
- name: snowflake_keeps_the_case_in_quotes
  plain: true
  dialect: snowflake
  move_to: wh.raw.purchases
  files: {a.sql: 'select "ORDERS".amount from "RAW"."ORDERS"'}
  after: {a.sql: 'select "ORDERS".amount from "RAW"."PURCHASES" as "ORDERS"'}
- name: a_name_that_needs_quotes
  plain: true
  dialect: postgres
  move_to: wh.Landing.order
  files: {a.sql: select amount from raw.orders}
  after: {a.sql: select amount from "Landing"."order"}
- name: bigquery_has_one_pair_of_quotes
  plain: true
  dialect: bigquery
  move_to: my-lake.landing.Purchases
  files:
    a.sql: select orders.amount from `wh.raw.orders`
    b.sql: select amount from `raw.orders`
    c.sql: SELECT amount FROM wh.raw.orders
  after:
    a.sql: select orders.amount from `my-lake.landing.Purchases` as `orders`
    b.sql: select amount from `my-lake`.`landing.Purchases`
    c.sql: SELECT amount FROM `my-lake`.landing.Purchases
- name: sqlserver_updates_an_item_of_its_from
  plain: true
  dialect: sqlserver
  settings: {database: wh, schema: raw}
  move_to: wh.raw.purchases
  files:
    a.sql: update orders set amount = 0 from [raw].[orders] join raw.users u on u.user_id = orders.user_id
    b.sql: update o set amount = 0 from [raw].[orders] o join raw.users u on u.user_id = o.user_id
  after:
    b.sql: update o set amount = 0 from [raw].[purchases] o join raw.users u on u.user_id = o.user_id
  manual: ["a.sql:1: no edit could be proved"]
- name: oracle_has_no_as
  plain: true
  dialect: oracle
  move_to: wh.raw.purchases
  files: {a.sql: select orders.amount from raw.orders}
  after: {a.sql: select orders.amount from raw.purchases orders}
- name: an_alias_comes_after_the_version
  plain: true
  dialect: databricks
  move_to: wh.raw.purchases
  files: {a.sql: select orders.amount from raw.orders version as of 3}
  after: {a.sql: select purchases.amount from raw.purchases version as of 3}
- name: a_bare_name_in_sql_that_does_not_parse_may_be_a_cte
  plain: true
  move_to: wh.raw.purchases
  settings: {database: wh, schema: raw}
  files: {a.sql: "with orders as (select 1 as n from raw.users) select n from orders o where kind = 'Orders' ?? ! ("}
  manual: ["a.sql:1: a statement that Cascade does not follow"]
