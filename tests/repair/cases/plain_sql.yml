- name: view
  plain: true
  files:
    v.sql: |
      CREATE OR REPLACE VIEW mart.spend AS
      SELECT user_id, SUM(amount) AS spend FROM raw.orders GROUP BY user_id;
      GRANT SELECT ON mart.spend TO bi;
  after:
    v.sql: |
      CREATE OR REPLACE VIEW mart.spend AS
      SELECT customer_id AS user_id, SUM(amount) AS spend FROM raw.orders GROUP BY customer_id;
      GRANT SELECT ON mart.spend TO bi;

- name: view_with_column_list
  dialect: postgres
  plain: true
  files:
    v.sql: create view v (id, buyer) as select order_id, user_id from raw.orders;
  after:
    v.sql: create view v (id, buyer) as select order_id, customer_id from raw.orders;

- name: several_statements
  dialect: postgres
  plain: true
  files:
    v.sql: |
      begin;
      create temp table t as select * from raw.orders;
      insert into mart.x (a, user_id) select order_id, user_id from t;
      delete from mart.x using raw.orders o where o.user_id = x.user_id;
      commit;
  after:
    v.sql: |
      begin;
      create temp table t as select order_id, customer_id as user_id, status, amount, coupon, ordered_at from raw.orders;
      insert into mart.x (a, user_id) select order_id, user_id from t;
      delete from mart.x using raw.orders o where o.customer_id = x.user_id;
      commit;

- name: merge
  dialect: snowflake
  plain: true
  files:
    m.sql: |
      merge into raw.users u using raw.orders o on u.user_id = o.user_id
      when matched then update set referrer_id = o.user_id
      when not matched then insert (user_id) values (user_id);
  after:
    m.sql: |
      merge into raw.users u using raw.orders o on u.user_id = o.customer_id
      when matched then update set referrer_id = o.customer_id
      when not matched then insert (user_id) values (customer_id);

- name: merge_using_subquery
  dialect: bigquery
  plain: true
  files:
    m.sql: merge mart.t t using (select user_id from raw.orders) s on t.user_id = s.user_id when not matched then insert row
  after:
    m.sql: merge mart.t t using (select customer_id as user_id from raw.orders) s on t.user_id = s.user_id when not matched then insert row

- name: writes_to_the_table
  dialect: postgres
  plain: true
  files:
    w.sql: |
      insert into raw.orders (order_id, user_id) values (1, 2) on conflict (user_id) do update set user_id = excluded.user_id;
      update raw.orders set user_id = 3 where user_id = 2;
  after:
    w.sql: |
      insert into raw.orders (order_id, customer_id) values (1, 2) on conflict (customer_id) do update set customer_id = excluded.customer_id;
      update raw.orders set customer_id = 3 where customer_id = 2;

- name: update_from
  dialect: postgres
  plain: true
  files:
    u.sql: update raw.users u set referrer_id = o.user_id from raw.orders o where o.user_id = u.user_id
  after:
    u.sql: update raw.users u set referrer_id = o.customer_id from raw.orders o where o.customer_id = u.user_id

- name: migration_is_no_reader
  dialect: postgres
  plain: true
  files:
    m.sql: |
      create table raw.orders (user_id int);
      alter table raw.orders rename column user_id to customer_id;

- name: procedure
  dialect: postgres
  plain: true
  files:
    p.sql: |
      select 1;
      create function f() returns int as $$ select max(user_id) from raw.orders $$ language sql;
  manual:
    - 'p.sql:2: its SQL cannot be read as postgres: CREATE FUNCTION is not a statement that Cascade follows'

- name: name_fits_two_tables
  plain: true
  files:
    v.sql: |-
      select user_id
      from orders
  manual:
    - |-
      v.sql:2: orders fits wh.legacy.orders too; set the repository's `database` and `schema`

- name: propagates_between_files
  strategy: propagate
  plain: true
  files:
    a.sql: create view mart.a as select user_id from raw.orders
    b.sql: create view mart.b as select user_id as u from mart.a
  after:
    a.sql: create view mart.a as select customer_id from raw.orders
    b.sql: create view mart.b as select customer_id as u from mart.a
  outputs: [mart.a]

- name: insert_does_not_propagate
  strategy: propagate
  plain: true
  files:
    a.sql: insert into mart.a (user_id) select user_id from raw.orders
  after:
    a.sql: insert into mart.a (user_id) select customer_id from raw.orders

- name: drop_from_insert
  plain: true
  drop: [coupon]
  files:
    a.sql: |-
      insert into mart.a (id, coupon)
      select order_id, coupon from raw.orders
  manual:
    - 'a.sql:2: wh.raw.orders.coupon is dropped, and here it feeds a value'

- name: braces_are_not_jinja
  dialect: postgres
  plain: true
  files:
    a.sql: select '{{1,2}}'::int[] as a, user_id from raw.orders
  after:
    a.sql: select '{{1,2}}'::int[] as a, customer_id as user_id from raw.orders

- name: scripting
  dialect: bigquery
  plain: true
  files:
    a.sql: |-
      declare m int64 default (select max(user_id) from raw.orders);
      select m;
  manual:
    - 'a.sql:1: its SQL cannot be read as bigquery: DECLARE M is not a statement that Cascade follows'

- name: search_path
  plain: true
  dialect: postgres
  files:
    a.sql: |-
      set search_path to legacy;
      create view v as select user_id from orders;
    b.sql: |-
      set search_path to raw;
      create view w as select user_id from orders;
  after:
    b.sql: |-
      set search_path to raw;
      create view w as select customer_id as user_id from orders;

- name: use_schema
  plain: true
  dialect: snowflake
  tables:
    wh.legacy.orders: null
  files:
    a.sql: |-
      use schema legacy;
      create view v as select user_id from orders;
    b.sql: |-
      use database other;
      create view w as select user_id from raw.orders;

- name: psql_meta
  plain: true
  dialect: postgres
  files:
    a.sql: |-
      \set ON_ERROR_STOP on
      begin;
      create view v as select user_id from raw.orders;
      commit;
    b.sql: |-
      \echo hi
      create view w as select user_id from raw.orders;
  after:
    a.sql: |-
      \set ON_ERROR_STOP on
      begin;
      create view v as select customer_id as user_id from raw.orders;
      commit;
    b.sql: |-
      \echo hi
      create view w as select customer_id as user_id from raw.orders;

- name: temp_chain
  plain: true
  dialect: postgres
  files:
    a.sql: |-
      create temp table t as select * from raw.orders;
      create index on t (user_id);
      insert into mart.x (u) select user_id from t;
  after:
    a.sql: |-
      create temp table t as select order_id, customer_id as user_id, status, amount, coupon, ordered_at from raw.orders;
      create index on t (user_id);
      insert into mart.x (u) select user_id from t;

- name: propagate_index
  plain: true
  strategy: propagate
  dialect: postgres
  files:
    a.sql: |-
      create table mart.t as select user_id from raw.orders;
      create index i on mart.t (user_id);
      alter table mart.t add primary key (user_id);
      comment on column mart.t.user_id is 'x';
  after:
    a.sql: |-
      create table mart.t as select customer_id as user_id from raw.orders;
      create index i on mart.t (user_id);
      alter table mart.t add primary key (user_id);
      comment on column mart.t.user_id is 'x';

- name: drop_index
  plain: true
  drop:
    - coupon
  dialect: postgres
  files:
    a.sql: |-
      create table mart.t as select user_id, coupon from raw.orders;
      create index i on mart.t (coupon);
  manual:
    - 'a.sql:1: wh.raw.orders.coupon is dropped, and cannot just be left out: another of its statements names the column coupon of t'

- name: index_in_another_file
  plain: true
  strategy: propagate
  dialect: postgres
  files:
    a.sql: create table mart.t as select user_id from raw.orders;
    b.sql: alter table mart.t add primary key (user_id);
  after:
    a.sql: create table mart.t as select customer_id as user_id from raw.orders;

- name: upsert
  plain: true
  dialect: postgres
  files:
    a.sql: insert into mart.u (user_id, n) select user_id, count(*) from raw.orders group by user_id on conflict (user_id) do update set n = excluded.n;
    b.sql: delete from mart.u using raw.orders o where u.user_id = o.user_id;
  after:
    a.sql: insert into mart.u (user_id, n) select customer_id, count(*) from raw.orders group by customer_id on conflict (user_id) do update set n = excluded.n;
    b.sql: delete from mart.u using raw.orders o where u.user_id = o.customer_id;

- name: merge_star
  plain: true
  dialect: databricks
  files:
    a.sql: merge into mart.o t using raw.orders s on t.order_id = s.order_id when matched then update set * when not matched then insert *
  after:
    a.sql: merge into mart.o t using (select order_id, customer_id as user_id, status, amount, coupon, ordered_at from raw.orders) s on t.order_id = s.order_id when matched then update set * when not matched
      then insert *

- name: ddl_beside
  plain: true
  files:
    a.sql: |-
      create table if not exists raw.orders (order_id int, user_id int);
      create view v as select user_id from raw.orders;
  after:
    a.sql: |-
      create table if not exists raw.orders (order_id int, customer_id int);
      create view v as select customer_id as user_id from raw.orders;

- name: copy_out
  plain: true
  dialect: postgres
  files:
    a.sql: copy (select user_id from raw.orders) to stdout;
    b.sql: copy raw.orders to stdout csv header;
    c.sql: create materialized view m as table raw.orders;
    d.sql: create materialized view m2 as select user_id from raw.orders with no data;
  after:
    d.sql: create materialized view m2 as select customer_id as user_id from raw.orders with no data;
  manual:
    - 'a.sql:1: its SQL cannot be read as postgres: COPY (SELECT is not a statement that Cascade follows'
    - 'b.sql:1: its SQL cannot be read as postgres: COPY RAW.ORDERS is not a statement that Cascade follows'
    - 'c.sql:1: its SQL'  # the rest depends on sqlglot's release

- name: insert_by_name
  plain: true
  files:
    b.SQL: insert into mart.o by name select * from raw.orders;
  after:
    b.SQL: insert into mart.o by name select * rename (customer_id as user_id) from raw.orders;
- name: where a merge has no match, a bare name is of the side that has a row
  dialect: bigquery
  plain: true
  files:
    m.sql: |
      merge wh.raw.orders dest using wh.tmp.news source on false
      when not matched and user_id > 1 then insert (order_id, user_id) values (order_id, user_id)
      when not matched by source and user_id > 2 then delete
  edits: {m.sql: [["insert (order_id, user_id)", "insert (order_id, customer_id)"], [user_id > 2, customer_id > 2]]}
- name: and so of the changed table if that is its source
  dialect: bigquery
  plain: true
  files:
    m.sql: |
      merge wh.legacy.orders dest using wh.raw.orders source on false
      when not matched and user_id > 1 then insert (order_id) values (order_id)
      when not matched by source and user_id > 2 then delete
  edits: {m.sql: [[user_id > 1, customer_id > 1]]}
