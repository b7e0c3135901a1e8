- name: plain_projection
  sql: select order_id, user_id, amount from @orders
  patched: select order_id, customer_id as user_id, amount from @orders

- name: staging_cte
  files:
    models/stg.sql: |
      with source as (
          select * from @orders
      ),
      renamed as (
          select
              order_id,
              user_id,  -- user_id of the buyer
              amount
          from source
      )
      select * from renamed
    models/mart.sql: select user_id, sum(amount) as spend from @@stg group by user_id
  after:
    models/stg.sql: |
      with source as (
          select * from @orders
      ),
      renamed as (
          select
              order_id,
              customer_id as user_id,  -- user_id of the buyer
              amount
          from source
      )
      select * from renamed

- name: already_aliased
  sql: select order_id, user_id as buyer_id from @orders
  patched: select order_id, customer_id as buyer_id from @orders

- name: aliased_to_new_name
  sql: select order_id, user_id as customer_id from @orders
  patched: select order_id, customer_id from @orders

- name: filter_only
  sql: select order_id from @orders where user_id > 10
  patched: select order_id from @orders where customer_id > 10

- name: join_same_name
  sql: |
    select o.order_id, o.user_id, u.name
    from @orders o
    join @users u on u.user_id = o.user_id
  patched: |
    select o.order_id, o.customer_id as user_id, u.name
    from @orders o
    join @users u on u.user_id = o.customer_id

- name: other_tables_column
  sql: |
    select o.order_id, p.user_id
    from @orders o
    join @payments p on p.order_id = o.order_id

- name: same_table_name_other_schema
  sql: select order_id, user_id from {{ source('old_shop', 'orders') }}

- name: join_using
  sql: |
    select order_id, user_id, name
    from @orders
    join @users using (user_id)
  patched: |
    select order_id, customer_id as user_id, name
    from @orders
    join @users on orders.customer_id = users.user_id

- name: natural_join
  sql: |
    select order_id, name
    from @orders natural join @users
  patched: |
    select order_id, name
    from (select * rename (customer_id as user_id) from @orders) as orders natural join @users

- name: correlated_rebinds_silently
  sql: |
    select name from @users
    where user_id in (select user_id from @orders)
  patched: |
    select name from @users
    where user_id in (select customer_id from @orders)

- name: new_name_becomes_ambiguous
  sql: |
    select o.order_id, customer_id, topic
    from @orders o
    join @tickets t on t.order_id = o.order_id
  patched: |
    select o.order_id, t.customer_id, topic
    from @orders o
    join @tickets t on t.order_id = o.order_id

- name: new_name_taken_by_joined_table
  sql: |
    select o.order_id, user_id, topic
    from @orders o
    join @tickets t on t.order_id = o.order_id
  patched: |
    select o.order_id, o.customer_id as user_id, topic
    from @orders o
    join @tickets t on t.order_id = o.order_id

- name: self_join
  sql: |
    select a.order_id, b.order_id as later_order_id, a.user_id
    from @orders a
    join @orders b on a.user_id = b.user_id and a.order_id < b.order_id
  patched: |
    select a.order_id, b.order_id as later_order_id, a.customer_id as user_id
    from @orders a
    join @orders b on a.customer_id = b.customer_id and a.order_id < b.order_id

- name: cte_shadows_table
  sql: |
    with orders as (select order_id, user_id from @payments)
    select user_id from orders

- name: cte_column_list
  sql: |
    with t (id, user_id) as (select order_id, user_id from @orders)
    select id, user_id from t
  patched: |
    with t (id, user_id) as (select order_id, customer_id from @orders)
    select id, user_id from t

- name: union_all
  sql: |
    select order_id, user_id from @orders
    union all
    select order_id, user_id from {{ source('old_shop', 'orders') }}
  patched: |
    select order_id, customer_id as user_id from @orders
    union all
    select order_id, user_id from {{ source('old_shop', 'orders') }}

- name: group_and_order
  sql: |
    select user_id, count(*) as n
    from @orders
    group by user_id having count(user_id) > 0 order by user_id limit 2
  patched: |
    select customer_id as user_id, count(*) as n
    from @orders
    group by customer_id having count(customer_id) > 0 order by user_id limit 2

- name: window_and_qualify
  sql: |
    select order_id, sum(amount) over (partition by user_id) as total
    from @orders
    qualify row_number() over (partition by user_id order by ordered_at desc) = 1
  patched: |
    select order_id, sum(amount) over (partition by customer_id) as total
    from @orders
    qualify row_number() over (partition by customer_id order by ordered_at desc) = 1

- name: alias_reuses_old_name
  sql: |
    with t as (select order_id, coalesce(user_id, -1) as user_id from @orders)
    select user_id, count(*) as n from t where user_id < 12 group by 1
  patched: |
    with t as (select order_id, coalesce(customer_id, -1) as user_id from @orders)
    select user_id, count(*) as n from t where user_id < 12 group by 1

- name: hard_coded_table
  sql: select raw.orders.order_id, orders.user_id from raw.orders
  patched: select raw.orders.order_id, orders.customer_id as user_id from raw.orders

- name: source_with_identifier
  sql: select order_id, user_id from {{ source('shop_alias', 'purchases') }}
  patched: select order_id, customer_id as user_id from {{ source('shop_alias', 'purchases') }}

- name: star_passes_through
  files:
    models/stg.sql: select * from @orders
    models/mart.sql: select user_id, max(amount) as biggest from @@stg group by 1
  after:
    models/stg.sql: select * rename (customer_id as user_id) from @orders

- name: star_exclude
  sql: select * exclude (user_id) from @orders
  patched: select * exclude (customer_id) from @orders

- name: qualified_star_in_cte
  sql: |
    with j as (
        select o.*, u.country
        from @orders o
        left join @users u on o.user_id = u.user_id
    )
    select country, count(distinct user_id) as buyers from j group by country
  patched: |
    with j as (
        select o.*, u.country
        from @orders o
        left join @users u on o.customer_id = u.user_id
    )
    select country, count(distinct customer_id) as buyers from j group by country

- name: strings_and_comments
  sql: |
    /* user_id comes from the shop */
    select 'user_id' as label, user_id, user_id + 1 as next_user_id
    from @orders {# user_id is nullable #}
  patched: |
    /* user_id comes from the shop */
    select 'user_id' as label, customer_id as user_id, customer_id + 1 as next_user_id
    from @orders {# user_id is nullable #}

- name: upper_case
  sql: SELECT ORDER_ID, USER_ID FROM @orders WHERE USER_ID IS NOT NULL
  patched: SELECT ORDER_ID, CUSTOMER_ID AS USER_ID FROM @orders WHERE CUSTOMER_ID IS NOT NULL

- name: quoted
  sql: select "order_id", o."user_id" from @orders as o
  patched: select "order_id", o."customer_id" as "user_id" from @orders as o

- name: crlf_and_accents
  sql: "-- préparation des commandes 注文\r\nselect\r\n\torder_id\r\n\t, user_id\r\nfrom @orders\r\n"
  patched: "-- préparation des commandes 注文\r\nselect\r\n\torder_id\r\n\t, customer_id as user_id\r\nfrom @orders\r\n"

- name: struct_key
  sql: |
    select order_id, {'user_id': user_id} as who from @orders
  patched: |
    select order_id, {'user_id': customer_id} as who from @orders

- name: using_left_star
  sql: select * from @orders left join @users using (user_id)
  patched: select * from (select * rename (customer_id as user_id) from @orders) as orders left join @users using (user_id)

- name: using_right
  sql: select user_id, name, order_id from @orders o right join @users u using (user_id)
  patched: select user_id, name, order_id from @orders o right join @users u on o.customer_id = u.user_id

- name: using_full
  sql: select user_id, name, order_id from @orders o full join @users u using (user_id)
  patched: select user_id, name, order_id from (select * rename (customer_id as user_id) from @orders) o full join @users u using (user_id)

- name: using_two_keys
  sql: select order_id, user_id, method from @orders o join @payments p using (order_id, user_id)
  patched: select o.order_id, customer_id as user_id, method from @orders o join @payments p on o.order_id = p.order_id and o.customer_id = p.user_id

- name: using_chain
  sql: select user_id, name, method from @orders o join @users u using (user_id) join @payments p using (user_id)
  patched: select customer_id as user_id, name, method from @orders o join @users u on o.customer_id = u.user_id join @payments p on o.customer_id = p.user_id

- name: using_chain_middle
  sql: select user_id, name, method from @users u join @orders o using (user_id) join @payments p using (user_id)
  patched: select user_id, name, method from @users u join @orders o on u.user_id = o.customer_id join @payments p using (user_id)

- name: using_self
  sql: select user_id, a.order_id, b.amount from @orders a join @orders b using (user_id)
  patched: select customer_id as user_id, a.order_id, b.amount from @orders a join @orders b using (customer_id)

- name: using_cte
  sql: with o as (select * from @orders) select user_id, name from o join @users using (user_id) group by user_id, name order by user_id
  patched: with o as (select * from @orders) select customer_id as user_id, name from o join @users on o.customer_id = users.user_id group by customer_id, name order by user_id

- name: using_other_key
  sql: select order_id, user_id, topic from @orders join @tickets using (order_id)
  patched: select order_id, orders.customer_id as user_id, topic from @orders join @tickets using (order_id)

- name: natural_new_name
  sql: select order_id, topic from @orders natural join @tickets
  patched: select order_id, topic from (select * rename (customer_id as user_id) from @orders) as orders natural join @tickets

- name: exists_corr
  sql: select name from @users u where exists (select 1 from @orders where user_id = u.user_id)
  patched: select name from @users u where exists (select 1 from @orders where customer_id = u.user_id)

- name: exists_outer_ref
  sql: select order_id from @orders where exists (select 1 from @tickets t where t.customer_id = user_id)
  patched: select order_id from @orders where exists (select 1 from @tickets t where t.customer_id = orders.customer_id)

- name: exists_captured
  sql: select topic from @tickets t where exists (select 1 from @orders o where o.user_id = customer_id)
  patched: select topic from @tickets t where exists (select 1 from @orders o where o.customer_id = t.customer_id)

- name: scalar_sub
  sql: select name, (select max(user_id) from @orders) as top from @users
  patched: select name, (select max(customer_id) from @orders) as top from @users

- name: lateral_alias
  sql: select user_id + 1 as nxt, nxt * 2 as dbl from @orders
  patched: select customer_id + 1 as nxt, nxt * 2 as dbl from @orders

- name: alias_new_captured
  sql: select order_id as customer_id, customer_id + 1 as n, user_id from @orders
  patched: select order_id as customer_id, customer_id + 1 as n, user_id from (select * rename (customer_id as user_id) from @orders) as orders

- name: alias_new_group
  sql: select status as customer_id, count(user_id) as n from @orders group by customer_id
  patched: select status as customer_id, count(user_id) as n from (select * rename (customer_id as user_id) from @orders) as orders group by customer_id

- name: alias_new_order
  sql: select amount as customer_id from @orders order by user_id, order_id limit 3
  patched: select amount as customer_id from @orders order by orders.customer_id, order_id limit 3

- name: alias_new_where
  sql: select coalesce(user_id, 0) as customer_id from @orders where user_id > 10
  patched: select coalesce(customer_id, 0) as customer_id from @orders where customer_id > 10

- name: having_alias
  sql: select status, max(user_id) as user_id from @orders group by 1 having user_id > 11
  patched: select status, max(customer_id) as user_id from @orders group by 1 having user_id > 11

- name: qualify_alias
  sql: select order_id, coalesce(user_id, 10) as user_id from @orders qualify row_number() over (partition by user_id order by order_id) = 1
  patched: select order_id, coalesce(customer_id, 10) as user_id from @orders qualify row_number() over (partition by customer_id order by order_id) = 1

- name: order_expr
  sql: select order_id, -user_id as user_id from @orders order by user_id + 0, order_id limit 2
  patched: select order_id, -user_id as user_id from (select * rename (customer_id as user_id) from @orders) as orders order by user_id + 0, order_id limit 2

- name: unaliased_agg
  sql: select max(user_id) from @orders
  patched: select max(user_id) from (select * rename (customer_id as user_id) from @orders) as orders

- name: unaliased_cast
  sql: select order_id, user_id::text from @orders
  patched: select order_id, user_id::text from (select * rename (customer_id as user_id) from @orders) as orders

- name: distinct_paren
  sql: select distinct(user_id) from @orders
  patched: select distinct(customer_id) as user_id from @orders

- name: implicit_alias
  sql: select user_id uid, user_id from @orders
  patched: select customer_id uid, customer_id as user_id from @orders

- name: star_join
  sql: select o.*, u.name from @orders o join @users u on u.user_id = o.user_id
  patched: select o.* rename (customer_id as user_id), u.name from @orders o join @users u on u.user_id = o.customer_id

- name: star_all_join
  sql: select * from @orders o join @tickets t on t.order_id = o.order_id
  patched: select * from (select * rename (customer_id as user_id) from @orders) o join @tickets t on t.order_id = o.order_id

- name: star_cte_collision
  sql: with j as (select o.*, t.customer_id from @orders o join @tickets t on t.order_id = o.order_id) select user_id, customer_id from j
  patched: with j as (select o.* rename (customer_id as user_id), t.customer_id from @orders o join @tickets t on t.order_id = o.order_id) select user_id, customer_id from j

- name: star_plus_new
  sql: select *, user_id as customer_id from @orders
  patched: select * rename (customer_id as user_id), customer_id from @orders

- name: star_replace
  sql: select * replace (user_id + 1 as user_id) from @orders
  patched: select * replace (user_id + 1 as user_id) from (select * rename (customer_id as user_id) from @orders) as orders

- name: star_replace_other
  sql: select * replace (user_id + 1 as amount) from @orders
  patched: select * replace (customer_id + 1 as amount) rename (customer_id as user_id) from @orders

- name: star_rename
  sql: select * rename (user_id as buyer) from @orders
  patched: select * rename (customer_id as buyer) from @orders

- name: star_exclude_bare
  sql: select * exclude coupon from @orders
  patched: select * exclude coupon rename (customer_id as user_id) from @orders

- name: star_union
  sql: select * from @orders where user_id > 10 union all select * from @orders
  patched: select * rename (customer_id as user_id) from @orders where customer_id > 10 union all select * from @orders

- name: union_by_name
  sql: select order_id, user_id from {{ source('old_shop', 'orders') }} union all by name select user_id, order_id from @orders
  patched: select order_id, user_id from {{ source('old_shop', 'orders') }} union all by name select customer_id as user_id, order_id from @orders

- name: union_second
  sql: select user_id from @users union select user_id from @orders order by user_id
  patched: select user_id from @users union select customer_id from @orders order by user_id

- name: except_op
  sql: select user_id from @orders except select user_id from @payments
  patched: select customer_id as user_id from @orders except select user_id from @payments

- name: from_first
  sql: from @orders select user_id
  patched: from @orders select customer_id as user_id

- name: from_only
  sql: from @orders
  patched: from (select * rename (customer_id as user_id) from @orders) as orders

- name: columns_regex
  sql: select columns('.*_id') from @orders
  patched: select columns('.*_id') from (select * rename (customer_id as user_id) from @orders) as orders

- name: whole_row
  sql: select to_json(o) as j from @orders o
  patched: select to_json(o) as j from (select * rename (customer_id as user_id) from @orders) o

- name: lambda
  sql: select list_transform([1, 2], user_id -> user_id + 1) as a, list_transform([1], x -> x + user_id) as b from @orders
  patched: select list_transform([1, 2], user_id -> user_id + 1) as a, list_transform([1], x -> x + customer_id) as b from @orders

- name: lambda_capture
  sql: select list_transform([1, 2], customer_id -> customer_id + user_id) as a from @orders
  patched: select list_transform([1, 2], customer_id -> customer_id + orders.customer_id) as a from @orders

- name: struct_pack
  sql: select struct_pack(user_id) as s, struct_pack(user_id := user_id) as t from @orders
  patched: |-
    select struct_pack(user_id) as s, struct_pack(user_id := user_id) as t from (
        select * rename (customer_id as user_id)
        from @orders
    ) as orders

- name: pivot
  sql: select * from (select user_id, status, amount from @orders) pivot (sum(amount) for status in ('paid', 'open'))
  patched: select * from (select customer_id as user_id, status, amount from @orders) pivot (sum(amount) for status in ('paid', 'open'))

- name: pivot_direct
  sql: select * from @orders pivot (sum(amount) for status in ('paid', 'open'))
  patched: select * from (select * rename (customer_id as user_id) from @orders) as orders pivot (sum(amount) for status in ('paid', 'open'))

- name: pivot_stmt
  sql: pivot @orders on status in ('paid') using sum(amount) group by user_id
  patched: pivot (select * rename (customer_id as user_id) from @orders) as orders on status in ('paid') using sum(amount) group by user_id

- name: unpivot
  sql: select * from (select order_id, user_id from @orders) unpivot (v for k in (order_id, user_id))
  patched: select * from (select order_id, customer_id as user_id from @orders) unpivot (v for k in (order_id, user_id))

- name: recursive
  sql: with recursive r as (select user_id, 0 as d from @orders union all select u.referrer_id, d + 1 from r join @users u on u.user_id = r.user_id) select user_id, d from r
  patched: with recursive r as (select customer_id as user_id, 0 as d from @orders union all select u.referrer_id, d + 1 from r join @users u on u.user_id = r.user_id) select user_id, d from r

- name: named_window
  sql: select order_id, sum(amount) over w as s from @orders window w as (partition by user_id)
  patched: select order_id, sum(amount) over w as s from @orders window w as (partition by customer_id)

- name: filter_clause
  sql: select count(*) filter (where user_id > 10) as n, string_agg(status, ',' order by user_id, order_id) as s from @orders
  patched: select count(*) filter (where customer_id > 10) as n, string_agg(status, ',' order by customer_id, order_id) as s from @orders

- name: rollup
  sql: select user_id, status, grouping(user_id) as g, count(*) as n from @orders group by rollup (user_id, status)
  patched: select customer_id as user_id, status, grouping(customer_id) as g, count(*) as n from @orders group by rollup (customer_id, status)

- name: group_all
  sql: select user_id, count(*) as n from @orders group by all order by all
  patched: select customer_id as user_id, count(*) as n from @orders group by all order by all

- name: lateral_join
  sql: select u.name, x.user_id from @users u, lateral (select user_id from @orders o where o.user_id = u.user_id) x
  patched: select u.name, x.user_id from @users u, lateral (select customer_id as user_id from @orders o where o.customer_id = u.user_id) x

- name: table_col_list
  sql: select b from @orders as t (a, b)

- name: paren_join
  sql: select o.user_id, p.method from @users u join (@orders o join @payments p on p.order_id = o.order_id) on u.user_id = o.user_id
  patched: select o.customer_id as user_id, p.method from @users u join (@orders o join @payments p on p.order_id = o.order_id) on u.user_id = o.customer_id

- name: alias_named_col
  sql: select user_id.order_id, user_id.user_id from @orders as user_id
  patched: select user_id.order_id, user_id.customer_id as user_id from @orders as user_id

- name: cte_named_col
  sql: with user_id as (select user_id from @orders) select user_id from user_id
  patched: with user_id as (select customer_id as user_id from @orders) select user_id from user_id

- name: semi_join
  sql: select * from @users u semi join @orders o on o.user_id = u.user_id
  patched: select * from @users u semi join @orders o on o.customer_id = u.user_id

- name: asof
  sql: select a.order_id, b.user_id from @orders a asof join @orders b on a.user_id = b.user_id and a.ordered_at > b.ordered_at
  patched: select a.order_id, b.customer_id as user_id from @orders a asof join @orders b on a.customer_id = b.customer_id and a.ordered_at > b.ordered_at

- name: unused_cte
  sql: with x as (select user_id from @orders) select name from @users
  patched: with x as (select customer_id as user_id from @orders) select name from @users

- name: query_table
  sql: select user_id from query_table('wh.raw.orders')
  patched: select customer_id as user_id from query_table('wh.raw.orders')

- name: order_alias_shadow
  sql: select -order_id as customer_id from @orders order by user_id, 1 limit 2
  patched: select -order_id as customer_id from @orders order by orders.customer_id, 1 limit 2

- name: window_alias
  sql: select order_id as customer_id, rank() over (order by user_id) as r from @orders
  patched: select order_id as customer_id, rank() over (order by orders.customer_id) as r from @orders

- name: star_tickets_using
  sql: select * from @orders join @tickets using (order_id)
  patched: select * from (select * rename (customer_id as user_id) from @orders) as orders join @tickets using (order_id)

- name: to_json_row
  sql: select to_json(o) as j from @orders o
  patched: select to_json(o) as j from (select * rename (customer_id as user_id) from @orders) o

- name: list_comp
  sql: select [x + user_id for x in [1, 2]] as l, [user_id for user_id in [1]] as m from @orders
  patched: select [x + customer_id for x in [1, 2]] as l, [user_id for user_id in [1]] as m from @orders

- name: full_using_where
  sql: select user_id, count(*) as n from @orders full join @users using (user_id) where user_id > 10 group by user_id order by user_id
  patched: select user_id, count(*) as n from (select * rename (customer_id as user_id) from @orders) as orders full join @users using (user_id) where user_id > 10 group by user_id order by user_id

- name: unnest_alias
  sql: select user_id, customer_id from @orders, unnest([1, 2]) t(customer_id)
  patched: select orders.customer_id as user_id, t.customer_id from @orders, unnest([1, 2]) t(customer_id)
