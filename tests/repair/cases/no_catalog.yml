- name: one_table
  tables: {wh.raw.orders: null, wh.raw.users: null, wh.raw.tickets: null}
  sql: with s as (select * from @orders) select order_id, user_id from s
  patched: with s as (select * from @orders) select order_id, customer_id as user_id from s

- name: join_is_qualified
  tables: {wh.raw.orders: null, wh.raw.users: null, wh.raw.tickets: null}
  sql: select user_id, topic from @orders o join @tickets t on t.order_id = o.order_id
  patched: select o.customer_id as user_id, topic from @orders o join @tickets t on t.order_id = o.order_id

- name: star_with_rename
  tables: {wh.raw.orders: null, wh.raw.users: null, wh.raw.tickets: null}
  sql: select * from @orders
  patched: select * rename (customer_id as user_id) from @orders

- name: star_needs_the_columns
  dialect: postgres
  tables: {wh.raw.orders: null, wh.raw.users: null, wh.raw.tickets: null}
  sql: select * from @orders
  manual:
    - 'models/model.sql:1: no edit could be proved right: its `*` would give it a further column (the columns of wh.raw.orders are not known)'

- name: subquery_may_mean_either
  dialect: bigquery
  tables: {wh.raw.orders: null, wh.raw.users: null, wh.raw.tickets: null}
  sql: select order_id from @orders where exists (select 1 from @tickets where user_id > 1)
  patched: select order_id from (select * except (customer_id), customer_id as user_id from @orders) as orders where exists (select 1 from @tickets where user_id > 1)

- name: new_name_may_be_a_hand_fix
  tables: {wh.raw.orders: null, wh.raw.users: null, wh.raw.tickets: null}
  sql: select customer_id from @orders join @tickets using (order_id)
  manual:
    - 'models/model.sql:1: customer_id may be the renamed column or one of a table that the catalog lacks'

- name: incremental
  tables: {wh.raw.orders: null, wh.raw.users: null, wh.raw.tickets: null}
  sql: select user_id from @orders {% if is_incremental() %} where user_id > (select max(user_id) from {{ this }}) {% endif %}
  patched: select customer_id as user_id from @orders {% if is_incremental() %} where customer_id > (select max(user_id) from {{ this }}) {% endif %}

- name: dbt_utils_star
  tables: {wh.raw.orders: null, wh.raw.users: null, wh.raw.tickets: null}
  sql: select {{ dbt_utils.star(source('shop', 'orders'), except=['coupon']) }} from @orders
  patched: |-
    select * rename (customer_id as user_id)
    from (
    select {{ dbt_utils.star(source('shop', 'orders'), except=['coupon']) }} from @orders
    ) as renamed

- name: columns_of_a_model
  tables: {wh.raw.orders: null, wh.raw.users: null, wh.raw.tickets: null}
  files:
    models/t.sql: select order_id, topic from @tickets
    models/m.sql: select user_id, topic from @orders join @@t using (order_id)
  after:
    models/m.sql: select customer_id as user_id, topic from @orders join @@t using (order_id)

- name: drop
  tables: {wh.raw.orders: null, wh.raw.users: null, wh.raw.tickets: null}
  drop: [coupon]
  sql: select order_id, coupon from @orders order by 1
  patched: select order_id from @orders order by 1
  outputs: [model]

- name: dbt_utils_star_except
  tables: {wh.raw.orders: null}
  sql: select {{ dbt_utils.star(source('shop', 'orders'), except=['user_id']) }} from @orders
  patched: select {{ dbt_utils.star(source('shop', 'orders'), except=['customer_id']) }} from @orders

- name: dbt_utils_star_drop
  tables: {wh.raw.orders: null}
  drop: [coupon]
  sql: select {{ dbt_utils.star(source('shop', 'orders')) }} from @orders
  outputs: [model]

- name: column_called_like_its_table
  dialect: snowflake
  tables: {wh.raw.orders: null}
  sql: select orders from @orders

- name: new_name_in_using_is_another_tables
  tables: {wh.raw.orders: null, wh.raw.tickets: null}
  sql: select o.user_id from @orders o cross join @tickets a join @tickets b using (customer_id)
  manual:
    - 'models/model.sql:1: customer_id may also be a column of a table that the catalog lacks'

- name: unused_column_in_a_loop_over_tables_with_unknown_columns
  tables: {wh.raw.orders: null, wh.raw.payments: null}
  sql: >-
    with t as ({% for name in ['orders', 'payments'] %}select order_id, user_id from {{ source('shop', name) }} s
    {{ 'union all' if not loop.last }} {% endfor %}) select order_id from t
  patched: |-
    with t as ({% for name in ['orders', 'payments'] %}select order_id, user_id from {% if name == 'orders' %}(
        select * rename (customer_id as user_id)
        from {{ source('shop', name) }}
    ){% else %}{{ source('shop', name) }}{% endif %} s {{ 'union all' if not loop.last }} {% endfor %}) select order_id from t
