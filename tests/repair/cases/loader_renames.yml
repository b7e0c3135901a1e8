# A loader adds the new column and stops filling the old one, which goes much later.

- &begins
  name: output_and_filter
  begins: {user_id: customer_id}
  sql: select user_id from @orders where user_id > 0
  patched: select coalesce(customer_id, user_id) as user_id from @orders where coalesce(customer_id, user_id) > 0

- <<: *begins
  name: letter_case_and_quotes
  dialect: snowflake
  sql: SELECT o."USER_ID", USER_ID + 1 AS n FROM @orders o
  patched: SELECT COALESCE(o."CUSTOMER_ID", o."USER_ID") AS "USER_ID", COALESCE(CUSTOMER_ID, USER_ID) + 1 AS n FROM @orders o

- <<: *begins
  name: grouped_where_an_alias_comes_first
  dialect: bigquery
  sql: select user_id, count(*) as n from @orders group by user_id
  patched: select coalesce(orders.customer_id, orders.user_id) as user_id, count(*) as n from @orders group by coalesce(orders.customer_id, orders.user_id)

- <<: *begins
  name: using_on_the_null_side
  dialect: postgres
  sql: select user_id, amount from @users u left join @orders o using (user_id)
  patched: select u.user_id, amount from @users u left join @orders o on u.user_id = coalesce(o.customer_id, o.user_id)

- <<: *begins
  name: another_table_has_the_new_name
  sql: select user_id, customer_id from @orders o join @tickets t on t.order_id = o.order_id
  patched: select coalesce(o.customer_id, o.user_id) as user_id, t.customer_id from @orders o join @tickets t on t.order_id = o.order_id

- <<: *begins
  name: star
  sql: select * from @orders
  patched: select * replace (coalesce(customer_id, user_id) as user_id) from @orders

- <<: *begins
  name: star_without_a_catalog
  tables: {wh.raw.orders: null}
  sql: select * from @orders
  patched: select * replace (coalesce(customer_id, user_id) as user_id) from @orders

- <<: *begins
  name: star_without_replace
  dialect: postgres
  tables: {wh.raw.orders: "order_id:int user_id:int customer_id:bigint"}
  sql: select * from @orders
  patched: select order_id, coalesce(customer_id, user_id) as user_id, customer_id from @orders

- <<: *begins
  name: macro_that_lists_the_columns
  sql: select {{ dbt_utils.star(source('shop', 'orders')) }} from @orders
  patched: |-
    select {{ dbt_utils.star(source('shop', 'orders')) }} from (
        select * replace (coalesce(customer_id, user_id) as user_id)
        from @orders
    ) as orders

- <<: *begins
  name: bridged_under_propagate
  strategy: propagate
  sql: select user_id, {{ hashed('user_id') }} as h from @orders
  patched: select coalesce(customer_id, user_id) as user_id, {{ hashed('coalesce(customer_id, user_id)') }} as h from @orders

- name: needs_nothing
  begins: {user_id: customer_id}
  dialect: snowflake
  files:
    models/a.sql: select IFNULL(O.CUSTOMER_ID, user_id) as user_id from @orders o
    models/b.sql: with s as (select * from @orders) select nvl(customer_id, user_id) as id from s
    models/c.sql: select customer_id from @orders
    models/d.sql: select coalesce(customer_id, cast(user_id as text)) as user_id from @orders
    models/e.sql: select * exclude (user_id) from @orders
    jobs/report.py: run("select coalesce(customer_id, user_id) from wh.raw.orders")

- name: isnull_in_a_script
  begins: {user_id: customer_id}
  dialect: sqlserver
  plain: true
  files:
    a.sql: select isnull([customer_id], [user_id]) as user_id from wh.raw.orders
    b.sql: delete from wh.raw.orders where user_id = 3
  after:
    b.sql: delete from wh.raw.orders where coalesce(customer_id, user_id) = 3

- name: both_in_another_way
  begins: {user_id: customer_id}
  files:
    models/a.sql: select coalesce(user_id, customer_id) as id from @orders
    models/b.sql: select coalesce(a.customer_id, b.user_id) as id from @orders a join @orders b using (order_id)
  manual: ["models/a.sql:1: reads both", "models/b.sql:1: reads both"]

- name: types_that_do_not_mix
  begins: {user_id: customer_id}
  tables: {wh.raw.orders: "order_id:int user_id:int customer_id:text"}
  sql: select user_id from @orders
  manual: ["models/model.sql:1: needs a cast"]

- name: cannot_be_rendered
  begins: {user_id: customer_id}
  sql: select user_id from @orders {% if %}
  manual: ["models/model.sql:1: it may read user_id"]

- name: tests_of_the_source
  begins: {user_id: customer_id, ordered_at: placed_at, status: state, coupon: code}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          database: wh
          schema: raw
          tables:
            - name: orders
              loaded_at_field: ordered_at
              columns:
                - name: user_id
                  tests: [not_null]
                - name: status
                  description: Only described.
                - name: coupon
                  tests: [{not_null: {config: {where: code is null}}}]
  manual: ["models/sources.yml:7: no longer filled", "models/sources.yml:9: no longer filled"]

- name: the_new_column_goes_again
  drop: [customer_id]
  tables: {wh.raw.orders: "order_id:int user_id:int customer_id:int"}
  sql: select coalesce(customer_id, user_id) as user_id from @orders
  manual: ["models/model.sql:1: is dropped"]

- &ends
  name: ends
  ends: {user_id: customer_id}
  tables: {wh.raw.orders: "order_id:int user_id:int customer_id:int"}
  sql: select coalesce(customer_id, user_id) as user_id from @orders where coalesce(customer_id, user_id) > 0
  patched: select customer_id as user_id from @orders where customer_id > 0

- <<: *ends
  name: ends_in_a_join_and_beside_a_plain_reader
  dialect: snowflake
  sql: select o.user_id from @orders o left join @users u on u.user_id = NVL( o.customer_id , o.user_id )
  patched: select o.customer_id as user_id from @orders o left join @users u on u.user_id = o.customer_id

- <<: *ends
  name: ends_at_a_star
  sql: select * replace (coalesce(customer_id, user_id) as user_id) from @orders
  patched: select order_id, customer_id as user_id, customer_id from @orders

- <<: *ends
  name: ends_with_a_cast
  sql: select coalesce(cast(customer_id as text), cast(user_id as text)) as user_id from @orders
  patched: select cast(customer_id as text) as user_id from @orders

- <<: *ends
  name: ends_in_a_macros_argument
  sql: select {{ hashed('coalesce(customer_id, user_id)') }} as h from @orders
  patched: select {{ hashed('customer_id') }} as h from @orders

- name: ends_where_nothing_can_be_rendered
  ends: {user_id: customer_id}
  sql: select coalesce(customer_id, user_id) as user_id from @orders {% if %}
  manual: ["models/model.sql:1: it may read user_id"]

- <<: *ends
  name: ends_without_a_catalog
  tables: {wh.raw.orders: null}

- <<: *ends
  name: ends_with_the_catalog_ahead
  tables: {wh.raw.orders: "order_id:int customer_id:int"}
  files:
    models/sources.yml: |
      sources: [{name: shop, database: wh, schema: raw, tables: [{name: orders, columns: [{name: user_id}]}]}]
  after:
    models/sources.yml: |
      sources: [{name: shop, database: wh, schema: raw, tables: [{name: orders, columns: [{name: customer_id}]}]}]

- <<: *begins
  name: behind_generated_names
  sql: |
    with lowered as (
        select {% for c in adapter.get_columns_in_relation(source('shop', 'orders')) %}
        "{{ c.name }}" as {{ c.name | lower }}{{ "," if not loop.last }}{% endfor %}
        from @orders
    )
    select order_id, user_id from lowered
  patched: |
    with lowered as (
        select {% for c in adapter.get_columns_in_relation(source('shop', 'orders')) %}
        "{{ c.name }}" as {{ c.name | lower }}{{ "," if not loop.last }}{% endfor %}
        from @orders
    )
    select order_id, coalesce(customer_id, user_id) as user_id from lowered

- <<: *ends
  name: ends_behind_generated_names
  sql: |
    with lowered as (
        select {% for c in adapter.get_columns_in_relation(source('shop', 'orders')) %}
        "{{ c.name }}" as {{ c.name | lower }}{{ "," if not loop.last }}{% endfor %}
        from @orders
    )
    select order_id, coalesce(customer_id, user_id) as user_id from lowered
  patched: |
    with lowered as (
        select {% for c in adapter.get_columns_in_relation(source('shop', 'orders')) %}
        "{{ c.name }}" as {{ c.name | lower }}{{ "," if not loop.last }}{% endfor %}
        from @orders
    )
    select order_id, customer_id as user_id from lowered
