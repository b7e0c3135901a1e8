- name: snowflake_quoted_upper
  dialect: snowflake
  sql: select "USER_ID" from @orders
  patched: select "CUSTOMER_ID" as "USER_ID" from @orders

- name: snowflake_reserved
  dialect: snowflake
  rename: {status: order}
  sql: select status from @orders
  patched: select "ORDER" as status from @orders

- name: snowflake_mixed_case_name
  dialect: snowflake
  rename: {user_id: CustomerId}
  sql: select user_id from @orders
  patched: select "CustomerId" as user_id from @orders

- name: snowflake_star
  dialect: snowflake
  sql: SELECT * EXCLUDE (COUPON) FROM @orders
  patched: SELECT * EXCLUDE (COUPON) RENAME (CUSTOMER_ID AS USER_ID) FROM @orders

- name: snowflake_flatten
  dialect: snowflake
  sql: select user_id, f.value from @orders, lateral flatten(input => split(coupon, ',')) f
  patched: select customer_id as user_id, f.value from @orders, lateral flatten(input => split(coupon, ',')) f

- name: snowflake_variant_key
  dialect: snowflake
  sql: select parse_json(coupon):user_id as u from @orders

- name: snowflake_identifier
  dialect: snowflake
  sql: select identifier('user_id') as u from @orders
  patched: select identifier('user_id') as u from (select * rename (customer_id as user_id) from @orders) as orders

- name: snowflake_whole_row
  dialect: snowflake
  sql: select object_construct(*) as o from @orders
  patched: select object_construct(*) as o from (select * rename (customer_id as user_id) from @orders) as orders

- name: snowflake_alias_in_where
  dialect: snowflake
  sql: select user_id + 1 as user_id from @orders where user_id > 3
  patched: select customer_id + 1 as user_id from @orders where customer_id > 3

- name: snowflake_connect_by
  dialect: snowflake
  sql: select order_id from @orders start with user_id = 1 connect by user_id = prior order_id
  patched: select order_id from @orders start with customer_id = 1 connect by customer_id = prior order_id

- name: postgres_mixed_case_name
  dialect: postgres
  rename: {user_id: CustomerId}
  sql: SELECT USER_ID FROM @orders
  patched: SELECT "CustomerId" AS USER_ID FROM @orders

- name: postgres_case_only
  dialect: postgres
  tables:
    wh.raw.orders: order_id:int userId:int
  rename: {userId: userid}
  sql: select "userId" from @orders
  patched: select "userid" as "userId" from @orders

- name: duckdb_case_only
  rename: {user_id: USER_ID}
  sql: select user_id from @orders

- name: postgres_cast_names_the_output
  dialect: postgres
  sql: select user_id::text from @orders
  patched: select customer_id::text as user_id from @orders

- name: postgres_whole_row
  dialect: postgres
  sql: select row_to_json(o) as j from @orders o
  patched: select row_to_json(o) as j from (select order_id, customer_id as user_id, status, amount, coupon, ordered_at from @orders) o

- name: postgres_order_by_expression
  dialect: postgres
  sql: select user_id from @orders order by user_id + 1, user_id
  patched: select customer_id as user_id from @orders order by customer_id + 1, user_id

- name: postgres_generate_series
  dialect: postgres
  sql: select user_id, n from @orders, generate_series(1, user_id) as n
  patched: select orders.customer_id as user_id, n from @orders, generate_series(1, orders.customer_id) as n

- name: postgres_star_over_using
  dialect: postgres
  sql: select * from @orders left join @users using (user_id)
  patched: select * from (select order_id, customer_id as user_id, status, amount, coupon, ordered_at from @orders) as orders left join @users using (user_id)

- name: bigquery_star_except
  dialect: bigquery
  sql: select * except (coupon) from @orders
  patched: select order_id, customer_id as user_id, status, amount, ordered_at from @orders

- name: bigquery_star_except_it
  dialect: bigquery
  sql: select * except (user_id) from @orders
  patched: select * except (customer_id) from @orders

- name: bigquery_star_replace
  dialect: bigquery
  sql: select * replace (amount * 2 as amount) from @orders
  patched: |-
    select * replace (amount * 2 as amount) from (
        select
            order_id,
            customer_id as user_id,
            status,
            amount,
            coupon,
            ordered_at
        from @orders
    ) as orders

- name: bigquery_struct_field_name
  dialect: bigquery
  sql: select struct(user_id, amount) as s from @orders
  patched: select struct(customer_id as user_id, amount) as s from @orders

- name: bigquery_select_as_struct
  dialect: bigquery
  sql: select array(select as struct user_id from @orders) as a
  patched: select array(select as struct customer_id as user_id from @orders) as a

- name: bigquery_group_by_alias
  dialect: bigquery
  sql: select ifnull(user_id, 0) as user_id, count(*) as n from @orders group by user_id
  patched: select ifnull(customer_id, 0) as user_id, count(*) as n from @orders group by user_id

- name: bigquery_quoted_path
  dialect: bigquery
  sql: select user_id from `wh.raw.orders` natural join @users
  patched: select user_id from (select order_id, customer_id as user_id, status, amount, coupon, ordered_at from `wh.raw.orders`) as `orders` natural join @users

- name: bigquery_unnest_hides_column
  dialect: bigquery
  sql: select user_id from @orders, unnest([user_id, 1]) as user_id
  patched: select user_id from @orders, unnest([orders.customer_id, 1]) as user_id

- name: databricks_lateral_view
  dialect: databricks
  sql: select user_id, c from @orders lateral view explode(array(user_id)) e as c
  patched: select customer_id as user_id, c from @orders lateral view explode(array(customer_id)) e as c

- name: databricks_lambda
  dialect: databricks
  sql: select transform(array(1), user_id -> user_id + order_id) as a, user_id from @orders
  patched: select transform(array(1), user_id -> user_id + order_id) as a, customer_id as user_id from @orders

- name: databricks_name_with_space
  dialect: databricks
  rename: {user_id: Customer Id}
  sql: select user_id from @orders
  patched: select `Customer Id` as user_id from @orders

- name: redshift_lateral_alias
  dialect: redshift
  sql: select user_id + 1 as n, n * 2 as m from @orders where user_id > 0
  patched: select customer_id + 1 as n, n * 2 as m from @orders where customer_id > 0

- name: trino_unnest
  dialect: trino
  sql: select user_id, x from @orders cross join unnest(array[user_id]) as t (x)
  patched: select customer_id as user_id, x from @orders cross join unnest(array[customer_id]) as t (x)

- name: trino_star
  dialect: trino
  sql: |
    select
        *
    from @orders
  patched: |
    select
        order_id,
        customer_id as user_id,
        status,
        amount,
        coupon,
        ordered_at
    from @orders

- name: branch_for_each_warehouse
  sql: select {% if target.type == 'snowflake' %}user_id + 1{% else %}user_id{% endif %} as u from @orders
  patched: select {% if target.type == 'snowflake' %}customer_id + 1{% else %}customer_id{% endif %} as u from @orders

- name: snowflake_casts
  dialect: snowflake
  sql: |
    select ORDER_ID, user_id::varchar as user_key, iff(User_Id is null, 0, 1) as known
    from @orders
  patched: |
    select ORDER_ID, customer_id::varchar as user_key, iff(customer_id is null, 0, 1) as known
    from @orders

- name: bigquery_backticks
  dialect: bigquery
  sql: |
    select `order_id`, `user_id`, safe_cast(user_id as string) as user_key, "user_id" as label
    from @orders
  patched: |
    select `order_id`, `customer_id` as `user_id`, safe_cast(customer_id as string) as user_key, "user_id" as label
    from @orders

- name: postgres_distinct_on
  dialect: postgres
  sql: |
    select distinct on (user_id) user_id, order_id
    from @orders order by user_id, ordered_at desc
  patched: |
    select distinct on (user_id) customer_id as user_id, order_id
    from @orders order by user_id, ordered_at desc

- name: snowflake_three_part_case
  dialect: snowflake
  sql: select USER_ID from "WH"."RAW"."ORDERS"
  patched: select CUSTOMER_ID as USER_ID from "WH"."RAW"."ORDERS"

- name: snowflake_time_travel
  dialect: snowflake
  sql: select user_id from @orders at (offset => -60)
  patched: select customer_id as user_id from @orders at (offset => -60)

- name: bigquery_date_part_column
  dialect: bigquery
  tables:
    wh.raw.orders: day:date x:date
  rename: {day: d}
  sql: select day, date_diff(x, day, day) as n, date_trunc(day, month) as m from @orders
  patched: select d as day, date_diff(x, d, day) as n, date_trunc(d, month) as m from @orders

- name: postgres_keyword_column
  dialect: postgres
  tables:
    wh.raw.orders: date:date x:date
  rename: {date: placed}
  sql: select date, date '2020-01-01' as d, cast(x as date) as e, date(date) as f from @orders
  patched: select placed as date, date '2020-01-01' as d, cast(x as date) as e, date(placed) as f from @orders

- name: method_call_qualified
  rename: {status: state}
  sql: select o.status.upper().lower() as s from @orders o
  patched: select o.state.upper().lower() as s from @orders o

- name: bigquery_in_unnest
  dialect: bigquery
  sql: select order_id from @orders where user_id in unnest([1, 2]) and exists (select 1 from unnest([1]) x where x = user_id)
  patched: select order_id from @orders where customer_id in unnest([1, 2]) and exists (select 1 from unnest([1]) x where x = customer_id)

- name: bigquery_interval
  dialect: bigquery
  sql: select date_add(current_date(), interval user_id day) as d from @orders
  patched: select date_add(current_date(), interval customer_id day) as d from @orders

- name: snowflake_match_rec
  dialect: snowflake
  sql: select * from @orders match_recognize(partition by user_id order by ordered_at measures count(*) as n pattern (a+) define a as amount > 0)
  patched: select * from (select * rename (customer_id as user_id) from @orders) as orders match_recognize(partition by user_id order by ordered_at measures count(*) as n pattern (a+) define a as amount > 0)

- name: snowflake_within_group
  dialect: snowflake
  sql: select listagg(status) within group (order by user_id) as s from @orders
  patched: select listagg(status) within group (order by customer_id) as s from @orders

- name: snowflake_table_in_string
  dialect: snowflake
  sql: select user_id from identifier('raw.orders') union all select user_id from table('raw.orders')
  patched: select customer_id as user_id from identifier('raw.orders') union all select customer_id from table('raw.orders')

- name: bigquery_table_argument_query
  dialect: bigquery
  sql: select * from ml.predict(model m, (select user_id from @orders))
  patched: select * from ml.predict(model m, (select orders.customer_id as user_id from @orders))

- name: bigquery_wildcard
  dialect: bigquery
  tables: {wh.raw.orders: {is_sharded: true}}
  sql: select user_id from `wh.raw.orders_*`
  patched: select customer_id as user_id from `wh.raw.orders_*`

- name: trino_group_by_cube_sets
  dialect: trino
  sql: select user_id, count(*) as n from @orders group by grouping sets ((user_id), ())
  patched: select customer_id as user_id, count(*) as n from @orders group by grouping sets ((customer_id), ())

- name: bigquery_trailing_comma
  dialect: bigquery
  drop: [coupon]
  sql: |-
    select
      order_id,
      coupon,
    from @orders
  patched: |-
    select
      order_id,
    from @orders
  outputs: [model]

- name: trino_star_over_using
  dialect: trino
  sql: |
    with joined as (select o.*, order_id from @orders o join @payments p using (order_id))
    select order_id, user_id from joined
  edits: {models/model.sql: [[user_id from, customer_id as user_id from]]}

- name: trino_star_over_using_lacks_a_renamed_key
  dialect: trino
  sql: select o.*, user_id as buyer from (select user_id, status from @orders) o join @payments p using (user_id)
  edits: {models/model.sql: [["(select user_id", "(select customer_id as user_id"]]}

- name: trino_bare_star_over_using
  dialect: trino
  sql: |-
    with paid as (select * from @orders o join (select order_id from @payments) p using (order_id))
    select order_id, user_id from paid
  patched: |-
    with paid as (select * from @orders o join (select order_id from @payments) p using (order_id))
    select order_id, customer_id as user_id from paid
