# A dropped column that an expression rebuilds.

- &cents
  name: output_and_filter
  derive: {amount: cents / 100}
  add: [cents]
  sql: select order_id, amount from @orders where amount > 5
  patched: select order_id, cents / 100 as amount from @orders where cents / 100 > 5

- <<: *cents
  name: parentheses_only_where_needed
  sql: select amount * 2 as a, 2 * amount as b, amount + 1 as c, abs(amount) as d, -amount as e, amount::text as f from @orders
  patched: select cents / 100 * 2 as a, 2 * (cents / 100) as b, cents / 100 + 1 as c, abs(cents / 100) as d, -(cents / 100) as e, (cents / 100)::text as f from @orders

- <<: *cents
  name: qualified_as_the_reference_was
  sql: select o.amount from @orders o
  patched: select o.cents / 100 as amount from @orders o

- <<: *cents
  name: another_table_has_the_operand
  tables: {wh.raw.payments: "order_id:int cents:int"}
  sql: select amount, cents from @orders o join @payments p on o.order_id = p.order_id
  patched: select o.cents / 100 as amount, p.cents from @orders o join @payments p on o.order_id = p.order_id

- <<: *cents
  name: an_alias_has_the_operands_name
  dialect: bigquery
  sql: select sum(order_id) as cents from @orders group by amount
  patched: select sum(order_id) as cents from @orders group by orders.cents / 100

- <<: *cents
  name: group_and_order
  dialect: postgres
  sql: select amount, count(*) as n from @orders group by amount order by amount
  patched: select cents / 100 as amount, count(*) as n from @orders group by cents / 100 order by amount

- <<: *cents
  name: within_a_grouped_expression_in_mysql
  dialect: mysql
  tables: {wh.raw.orders: "order_id:int amount:int"}
  sql: select amount + 1 as a from @orders group by amount
  patched: select amount + 1 as a from (select *, cents / 100 as amount from @orders) as orders group by amount

- <<: *cents
  name: using
  tables: {wh.raw.payments: "payment_id:int amount:int"}
  sql: select amount, payment_id from @payments p join @orders o using (amount)
  patched: select p.amount, payment_id from @payments p join @orders o on p.amount = o.cents / 100

- <<: *cents
  name: once_in_the_first_cte
  sql: with s as (select * from @orders), t as (select * from s) select amount from t where amount > 1
  patched: with s as (select *, cents / 100 as amount from @orders), t as (select * from s) select amount from t where amount > 1

- <<: *cents
  name: a_star_keeps_its_order
  sql: select * from @orders
  patched: select order_id, user_id, status, cents / 100 as amount, coupon, ordered_at, cents from @orders

- <<: *cents
  name: a_union_has_no_room_for_new_columns
  tables: {wh.raw.orders: "amount:int order_id:int"}
  sql: select * from @orders union all select 1, 2
  patched: select cents / 100 as amount, order_id from @orders union all select 1, 2

- <<: *cents
  name: excluded_as_a_bare_star_would_look_unrepaired
  tables: {wh.raw.orders: "order_id:int amount:int"}
  sql: select * exclude (amount) from @orders
  patched: select * exclude (amount) from (select *, cents / 100 as amount from @orders) as orders

- <<: *cents
  name: null_side_keeps_null
  sql: select u.name, o.amount from @users u left join @orders o on o.user_id = u.user_id
  patched: select u.name, o.cents / 100 as amount from @users u left join @orders o on o.user_id = u.user_id

- <<: *cents
  name: null_side_of_a_coalesce
  derive: {amount: "coalesce(cents, 0)"}
  tables: {wh.raw.orders: "user_id:int amount:int"}
  sql: select u.name, o.amount from @users u left join @orders o on o.user_id = u.user_id
  patched: select u.name, o.amount from @users u left join (select *, coalesce(cents, 0) as amount from @orders) o on o.user_id = u.user_id

- name: constant
  derive: {status: "'open'"}
  sql: select status, u.name from @orders o join @users u on o.user_id = u.user_id
  patched: select 'open' as status, u.name from @orders o join @users u on o.user_id = u.user_id

- name: constant_on_the_null_side
  derive: {status: "'open'"}
  tables: {wh.raw.orders: "user_id:int status:text"}
  sql: select status from @orders o right join @users u on o.user_id = u.user_id
  patched: select status from (select *, 'open' as status from @orders) o right join @users u on o.user_id = u.user_id

- name: constant_as_a_key
  derive: {amount: "1"}
  tables: {wh.raw.orders: "user_id:int amount:int"}
  sql: select count(*) as n from @orders group by amount
  patched: select count(*) as n from (select *, 1 as amount from @orders) as orders group by amount

- name: another_column
  derive: {amount: order_id}
  sql: select amount from @orders where amount > 1
  patched: select order_id as amount from @orders where order_id > 1

- <<: *cents
  name: beside_a_rename_of_its_operand
  add: []
  rename: {user_id: customer_id}
  derive: {amount: customer_id * 2}
  sql: select user_id, amount from @orders
  patched: select customer_id as user_id, customer_id * 2 as amount from @orders

- <<: *cents
  name: bridged_under_propagate
  strategy: propagate
  sql: select amount from @orders
  patched: select cents / 100 as amount from @orders

- <<: *cents
  name: no_catalog
  add: []
  tables: {wh.raw.orders: null}
  sql: with s as (select * from @orders) select order_id, amount from s
  patched: with s as (select *, cents / 100 as amount from @orders) select order_id, amount from s

- &split
  name: in_a_macros_argument
  table: wh.raw.users
  derive: {name: "given || ' ' || family"}
  add: [given, family]
  dialect: snowflake
  sql: select {{ hashed('name') }} as h, name || '!' as a, 'x' || name as b from @users where name like 't%'
  patched: select {{ hashed('given || \' \' || family') }} as h, given || ' ' || family || '!' as a, 'x' || (given || ' ' || family) as b from @users where given || ' ' || family like 't%'

- <<: *split
  name: in_each_branch
  sql: select user_id {% if var('names', true) %}, name{% else %}, upper(name) as name{% endif %} from @users
  patched: select user_id {% if var('names', true) %}, given || ' ' || family as name{% else %}, upper(given || ' ' || family) as name{% endif %} from @users

- <<: *split
  name: oracle_joins_text_to_null
  dialect: oracle
  tables: {wh.raw.users: "user_id:int name:text"}
  sql: select u.name from @orders o left join @users u on o.user_id = u.user_id
  patched: |-
    select u.name from @orders o left join (
        select
            user_id,
            given || ' ' || family as name,
            given,
            family
        from @users
    ) u on o.user_id = u.user_id

- name: script
  table: wh.raw.users
  plain: true
  dialect: sqlserver
  derive: {name: "given + ' ' + family"}
  files:
    load.sql: insert into wh.mart.people (name) select [name] from wh.raw.users
  after:
    load.sql: insert into wh.mart.people (name) select given + ' ' + family from wh.raw.users

- name: written_to
  plain: true
  derive: {amount: cents / 100}
  files:
    load.sql: update wh.raw.orders set amount = 0
  manual: ["load.sql:1: no edit could be proved"]

- name: not_a_scalar_expression
  derive: {amount: sum(cents)}
  sql: select amount from @orders
  manual: ["models/model.sql:1: may not hold an aggregate"]

- name: field_of_a_struct
  derive: {address.city: town}
  tables: {wh.raw.orders: "order_id:int address:struct address.city:text town:text"}
  sql: select address.city from @orders
  manual: ["models/model.sql:1: field of a struct"]

- name: the_sources_entry_goes_and_the_models_stays
  derive: {amount: cents / 100}
  sql: select amount from @orders
  patched: select cents / 100 as amount from @orders
  files:
    models/sources.yml: |
      sources:
        - name: shop
          database: wh
          schema: raw
          tables:
            - name: orders
              columns:
                - name: order_id
                - name: amount
      models:
        - name: model
          columns: [{name: amount, tests: [not_null]}]
  after:
    models/sources.yml: |
      sources:
        - name: shop
          database: wh
          schema: raw
          tables:
            - name: orders
              columns:
                - name: order_id
      models:
        - name: model
          columns: [{name: amount, tests: [not_null]}]

- <<: *cents
  name: behind_generated_names
  sql: |
    with lowered as (
        select {% for c in adapter.get_columns_in_relation(source('shop', 'orders')) %}
        "{{ c.name }}" as {{ c.name | lower }}{{ "," if not loop.last }}{% endfor %}
        from @orders
    )
    select order_id, amount from lowered
  patched: |
    with lowered as (
        select {% for c in adapter.get_columns_in_relation(source('shop', 'orders')) %}
        "{{ c.name }}" as {{ c.name | lower }}{{ "," if not loop.last }}{% endfor %}
        from @orders
    )
    select order_id, cents / 100 as amount from lowered
