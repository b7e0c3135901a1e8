- name: propagate_chain
  strategy: propagate
  files:
    models/stg.sql: select order_id, user_id, amount from @orders
    models/mart.sql: |
      select s.user_id, u.name, sum(s.amount) as spend
      from @@stg s join @users u on u.user_id = s.user_id
      group by 1, 2
  after:
    models/mart.sql: |
      select s.customer_id, u.name, sum(s.amount) as spend
      from @@stg s join @users u on u.user_id = s.customer_id
      group by 1, 2
    models/stg.sql: select order_id, customer_id, amount from @orders
  outputs: [mart, stg]

- name: propagate_stops_at_alias
  strategy: propagate
  files:
    models/stg.sql: select order_id, user_id as buyer_id from @orders
    models/mart.sql: select buyer_id as user_id from @@stg
  after:
    models/stg.sql: select order_id, customer_id as buyer_id from @orders

- name: propagate_stops_at_incremental
  strategy: propagate
  files:
    models/stg.sql: select order_id, user_id from @orders
    models/history.sql: |
      {{ config(materialized='incremental', on_schema_change='sync_all_columns') }}
      select order_id, user_id from @@stg
      {% if is_incremental() %} where user_id >= (select max(user_id) from {{ this }}) {% endif %}
  after:
    models/history.sql: |
      {{ config(materialized='incremental', on_schema_change='sync_all_columns') }}
      select order_id, customer_id as user_id from @@stg
      {% if is_incremental() %} where customer_id >= (select max(user_id) from {{ this }}) {% endif %}
    models/stg.sql: select order_id, customer_id from @orders
  outputs: [stg]

- name: propagate_config_key
  strategy: propagate
  files:
    models/stg.sql: |
      {{ config(materialized='table', cluster_by=['user_id']) }}
      select user_id, count(*) as n from @orders group by 1
  after:
    models/stg.sql: |
      {{ config(materialized='table', cluster_by=['customer_id']) }}
      select customer_id, count(*) as n from @orders group by 1
  outputs: [stg]

- name: star
  strategy: propagate
  files:
    models/a.sql: select * from @orders
    models/b.sql: select * from @@a
    models/c.sql: select user_id, count(*) as n from @@b group by user_id
  after:
    models/c.sql: select customer_id, count(*) as n from @@b group by customer_id
  outputs: [a, b, c]

- name: collision
  strategy: propagate
  files:
    models/a.sql: select o.user_id, t.customer_id from @orders o join @tickets t using (order_id)
    models/b.sql: select user_id from @@a
  after:
    models/a.sql: select o.customer_id as user_id, t.customer_id from @orders o join @tickets t using (order_id)

- name: collision_down
  strategy: propagate
  files:
    models/a.sql: select order_id, user_id from @orders
    models/b.sql: select a.*, t.customer_id from @@a a join @tickets t using (order_id)
  after:
    models/a.sql: select order_id, customer_id from @orders
    models/b.sql: select a.* rename (customer_id as user_id), t.customer_id from @@a a join @tickets t using (order_id)
  outputs: [a]

- name: using
  strategy: propagate
  files:
    models/a.sql: select order_id, user_id from @orders
    models/b.sql: select user_id, name from @@a a join @users u using (user_id)
  after:
    models/a.sql: select order_id, customer_id from @orders
    models/b.sql: select customer_id, name from @@a a join @users u on a.customer_id = u.user_id
  outputs: [a, b]

- name: diamond
  strategy: propagate
  files:
    models/a.sql: select order_id, user_id from @orders
    models/b.sql: select user_id, amount from @orders
    models/c.sql: select user_id, order_id, amount from @@a join @@b using (user_id)
  after:
    models/a.sql: select order_id, customer_id from @orders
    models/b.sql: select customer_id, amount from @orders
    models/c.sql: select customer_id, order_id, amount from @@a join @@b using (customer_id)
  outputs: [a, b, c]

- name: union
  strategy: propagate
  files:
    models/a.sql: select user_id from @orders union all select user_id from @users
    models/b.sql: select user_id from @@a
  after:
    models/a.sql: select customer_id from @orders union all select user_id from @users
    models/b.sql: select customer_id from @@a
  outputs: [a, b]

- name: union2
  strategy: propagate
  files:
    models/a.sql: select user_id from @users union all select user_id from @orders
    models/b.sql: select user_id from @@a
  after:
    models/a.sql: select user_id from @users union all select customer_id from @orders

- name: expr
  strategy: propagate
  files:
    models/a.sql: select coalesce(user_id, 0) as user_id from @orders
    models/b.sql: select user_id from @@a
  after:
    models/a.sql: select coalesce(customer_id, 0) as user_id from @orders

- name: self_alias
  strategy: propagate
  files:
    models/a.sql: select o.user_id as user_id from @orders o
    models/b.sql: select user_id from @@a
  after:
    models/a.sql: select o.customer_id as user_id from @orders o

- name: macro_down
  strategy: propagate
  files:
    models/a.sql: select order_id, user_id from @orders
    models/b.sql: select {{ or_zero('user_id') }} from @@a
  after:
    models/a.sql: select order_id, customer_id from @orders
    models/b.sql: select {{ or_zero('user_id') }} from (select * rename (customer_id as user_id) from @@a) as a
  outputs: [a]

- name: cte
  strategy: propagate
  files:
    models/a.sql: with s as (select * from @orders), r as (select order_id, user_id from s) select * from r order by user_id
    models/b.sql: select user_id as u from @@a
  after:
    models/a.sql: with s as (select * from @orders), r as (select order_id, customer_id from s) select * from r order by customer_id
    models/b.sql: select customer_id as u from @@a
  outputs: [a]

- name: propagate_tickets
  strategy: propagate
  files:
    models/a.sql: select order_id, user_id from @orders
    models/b.sql: select * from @@a join @tickets using (order_id)
    models/c.sql: select user_id, customer_id from @@b
  after:
    models/a.sql: select order_id, customer_id from @orders
    models/b.sql: select * from (select * rename (customer_id as user_id) from @@a) as a join @tickets using (order_id)
  outputs:
    - a

- name: propagate_union_models
  strategy: propagate
  files:
    models/a.sql: select user_id from @orders
    models/b.sql: select user_id from @users
    models/c.sql: select * from @@b union all by name select * from @@a
  after:
    models/a.sql: select customer_id from @orders
    models/c.sql: select * from @@b union all by name select * rename (customer_id as user_id) from @@a
  outputs:
    - a

- name: propagate_branch
  strategy: propagate
  files:
    models/a.sql: select user_id from {% if var('flag', false) %}@orders{% else %}@users{% endif %}
    models/b.sql: select user_id from @@a
  after:
    models/a.sql: select user_id from {% if var('flag', false) %}(select * rename (customer_id as user_id) from @orders) as orders{% else %}@users{% endif %}
