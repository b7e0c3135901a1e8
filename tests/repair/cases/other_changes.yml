- name: swap
  rename: {user_id: order_id, order_id: user_id}
  sql: |
    select order_id, user_id from @orders where user_id > 1
  patched: |
    select user_id as order_id, order_id as user_id from @orders where order_id > 1
    -- Written for orders after it renamed user_id to order_id, order_id to user_id.

- name: two_tables
  also: [{table: wh.raw.users, rename: {user_id: id}}]
  sql: select o.order_id, u.user_id from @orders o join @users u on u.user_id = o.user_id
  patched: select o.order_id, u.id as user_id from @orders o join @users u on u.id = o.customer_id

- name: two_tables_same_new_name
  also: [{table: wh.raw.users, rename: {user_id: customer_id}}]
  sql: select user_id, name from @orders join @users using (user_id)
  patched: select customer_id as user_id, name from @orders join @users using (customer_id)

- name: rename_and_drop
  rename: {user_id: customer_id}
  drop: [coupon, ordered_at]
  sql: |
    select
        user_id,
        coupon,
        ordered_at
    from @orders
  patched: |
    select
        customer_id as user_id
    from @orders
  outputs: [model]

- name: drop_neighbours
  drop: [coupon, ordered_at, order_id]
  sql: select order_id, user_id, coupon, ordered_at from @orders
  patched: select user_id from @orders
  outputs: [model]

- name: drop_leading_commas
  drop: [coupon, order_id]
  sql: |-
    select
          order_id
        , user_id
        , coupon
        , amount
    from @orders
  patched: |-
    select
          user_id
        , amount
    from @orders
  outputs: [model]

- name: drop_after_comment
  drop: [coupon]
  sql: |-
    select
        user_id,  -- who, if known
        coupon  -- promo
    from @orders
  patched: |-
    select
        user_id  -- who, if known
    from @orders
  outputs: [model]

- name: drop_in_incremental
  drop: [coupon]
  sql: |-
    {{ config(materialized='incremental') }}
    select order_id, coupon from @orders
  manual:
    - 'models/model.sql:2: wh.raw.orders.coupon is dropped, and this model keeps its history'

- name: drop_in_config
  drop: [coupon]
  sql: |-
    {{ config(cluster_by='coupon') }}
    select order_id, coupon from @orders
  manual:
    - 'models/model.sql:2: wh.raw.orders.coupon is dropped, and cannot just be left out: its cluster_by names coupon'

- name: rename_onto_dropped_name
  rename: {coupon: status}
  drop: [status]
  sql: |
    select order_id, status, coupon from @orders
  patched: |
    select order_id, status as coupon from @orders
    -- Written for orders after it renamed coupon to status.
  outputs: [model]

- name: renamed_again
  tables:
    wh.raw.orders: order_id:int customer_id:int
  rename: {customer_id: buyer_id}
  sql: select customer_id as user_id from @orders
  patched: select buyer_id as user_id from @orders

- name: renamed_back
  tables:
    wh.raw.orders: order_id:int customer_id:int
  rename: {customer_id: user_id}
  sql: select o.customer_id as user_id from @orders o where customer_id > 1 order by user_id
  patched: select o.user_id from @orders o where user_id > 1 order by user_id

- name: star_renamed_back
  tables:
    wh.raw.orders: order_id:int customer_id:int
  rename: {customer_id: user_id}
  sql: select * rename (customer_id as user_id) from @orders
  patched: select * rename (user_id as user_id) from @orders

- name: add_needs_nothing
  add: [channel]
  sql: select distinct * from @orders

- name: add_makes_a_name_ambiguous
  add: [name]
  sql: select order_id, name from @orders o join @users u using (user_id)
  patched: select order_id, u.name from @orders o join @users u using (user_id)

- name: add_captures_an_outer_name
  add: [country]
  sql: select name from @users u where exists (select 1 from @orders where status = country)
  patched: select name from @users u where exists (select 1 from @orders where status = u.country)

- name: add_already_used
  add: [channel]
  sql: select channel from @orders

- name: dropped_table
  drop_table: true
  sql: |-
    select 1 as one
    from @orders
  manual:
    - 'models/model.sql:2: it reads wh.raw.orders, which is dropped'

- name: widening
  retype: {amount: bigint}
  sql: select sum(amount) as total from @orders

- name: other_family
  retype: {amount: text}
  files:
    models/a.sql: select amount as cents from @orders
    models/b.sql: |-
      select
        sum(cents) as total
      from @@a
      where cents > 0
  manual:
    - 'models/b.sql:2: a.cents changes from int to text, and here it feeds a value'
    - 'models/b.sql:4: a.cents changes from int to text, and here it decides which rows come out'
  outputs: [a]

- name: reserved_new_name
  rename: {status: order}
  sql: select order_id, status from @orders where status <> 'open'
  patched: select order_id, "order" as status from @orders where "order" <> 'open'

- name: two_columns_at_once
  rename: {user_id: customer_id, amount: gross}
  sql: select user_id, sum(amount) as amount from @orders group by user_id
  patched: select customer_id as user_id, sum(gross) as amount from @orders group by customer_id

- name: chain
  rename: {amount: gross, user_id: amount}
  sql: select user_id, amount, amount + user_id as s from @orders where amount > 10
  patched: select amount as user_id, gross as amount, gross + amount as s from @orders where gross > 10

- name: chain_filter
  rename: {amount: gross, user_id: amount}
  sql: select order_id from @orders where user_id > 10
  patched: |
    select order_id from @orders where amount > 10
    -- Written for orders after it renamed amount to gross, user_id to amount.

- name: spaces
  rename: {user_id: Customer Id}
  sql: select order_id, user_id from @orders where user_id > 10
  patched: select order_id, "Customer Id" as user_id from @orders where "Customer Id" > 10

- name: spaces_macro
  rename: {user_id: Customer Id}
  sql: select {{ hashed('user_id') }} as h, * from @orders
  patched: select {{ hashed('"Customer Id"') }} as h, * rename ("Customer Id" as user_id) from @orders

- name: retype_uses
  retype:
    user_id: text
  files:
    models/a.sql: select user_id from @orders
    models/b.sql: select 1 as x from @@a join @users using (user_id)
    models/c.sql: select user_id from @orders union all select user_id from @users
  manual:
    - 'models/b.sql:1: a.user_id changes from int to text, and here it decides which rows come out'
    - 'models/c.sql:1: wh.raw.orders.user_id changes from int to text, and here it feeds a value'
  outputs:
    - a

- name: swap_star
  rename:
    user_id: order_id
    order_id: user_id
  files:
    models/a.sql: select * from @orders where user_id > 10
    models/b.sql: select o.order_id, name from @orders o join @users using (user_id)
    models/c.sql: select {{ hashed('user_id') }} as h, order_id from @orders order by order_id limit 2
  after:
    models/a.sql: |
      select * rename (user_id as order_id, order_id as user_id) from @orders where order_id > 10
      -- Written for orders after it renamed user_id to order_id, order_id to user_id.
    models/b.sql: |
      select o.user_id as order_id, name from @orders o join @users on o.order_id = users.user_id
      -- Written for orders after it renamed user_id to order_id, order_id to user_id.
    models/c.sql: |
      select {{ hashed('order_id') }} as h, user_id as order_id from @orders order by order_id limit 2
      -- Written for orders after it renamed user_id to order_id, order_id to user_id.
