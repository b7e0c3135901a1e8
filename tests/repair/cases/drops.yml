- name: drop_carried_only
  drop: [coupon]
  files:
    models/stg.sql: |
      select
          order_id,
          amount,
          coupon
      from @orders
    models/mart.sql: select order_id, coupon, amount from @@stg
  after:
    models/mart.sql: select order_id, amount from @@stg
    models/stg.sql: |
      select
          order_id,
          amount
      from @orders
  outputs: [mart, stg]

- name: drop_renumbers_ordinals
  drop: [coupon]
  files:
    models/top.sql: select coupon, order_id, amount from @orders order by 3 desc limit 2
  after:
    models/top.sql: select order_id, amount from @orders order by 2 desc limit 2
  outputs: [top]

- name: drop_used_in_filter
  drop: [coupon]
  sql: select order_id from @orders where coupon is not null
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon was dropped, and here it decides which rows come out'

- name: drop_changes_grain
  drop: [coupon]
  sql: select distinct status, coupon from @orders
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon was dropped, and here it decides which rows come out'

- name: drop_unused
  drop: [coupon]
  sql: select order_id, amount from @orders

- name: star
  drop: [coupon]
  files:
    models/a.sql: select * from @orders
    models/b.sql: select order_id, coupon as c from @@a
    models/c.sql: select c, order_id from @@b
  after:
    models/b.sql: select order_id from @@a
    models/c.sql: select order_id from @@b
  outputs: [a, b, c]

- name: leading
  drop: [coupon]
  sql: |-
    select
      coupon
      , order_id
    from @orders o
  patched: |-
    select
      order_id
    from @orders o
  outputs: [model]

- name: leading_last
  drop: [coupon]
  sql: |-
    select order_id
      , coupon -- promo
    from @orders
  patched: |-
    select order_id
    from @orders
  outputs: [model]

- name: exclude
  drop: [coupon]
  sql: select * exclude (coupon) from @orders
  patched: select * from @orders

- name: exclude_two
  drop: [coupon]
  sql: select * exclude (status, coupon) from @orders
  patched: select * exclude (status) from @orders

- name: cte_unused
  drop: [coupon]
  sql: with s as (select order_id, coupon from @orders) select order_id from s
  patched: with s as (select order_id from @orders) select order_id from s

- name: group
  drop: [coupon]
  sql: select coupon, count(*) as n from @orders group by 1
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon was dropped, and here it decides which rows come out'

- name: group_all
  drop: [coupon]
  sql: select coupon, count(*) as n from @orders group by all
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon was dropped, and here it decides which rows come out'

- name: value
  drop: [coupon]
  sql: select coalesce(coupon, 'x') as coupon from @orders
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon was dropped, and here it feeds a value'

- name: only
  drop: [coupon]
  sql: select coupon from @orders
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon was dropped, and cannot just be left out: a select list would be empty'

- name: union
  drop: [coupon]
  sql: select order_id, coupon from @orders union all select order_id, coupon from @orders
  patched: select order_id from @orders union all select order_id from @orders
  outputs: [model]

- name: union_other
  drop: [coupon]
  sql: select order_id, coupon from @orders union all select order_id, method from @payments
  manual:
    - 'models/model.sql:1: no edit could be proved right: the sides of UNION have different numbers of columns'

- name: union_distinct
  drop: [coupon]
  sql: select status, coupon from @orders union select status, coupon from @orders
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon was dropped, and here it decides which rows come out'

- name: list
  drop: [coupon]
  sql: select {{ ['order_id', 'coupon', 'amount'] | join(', ') }} from @orders
  patched: select {{ ['order_id', 'amount'] | join(', ') }} from @orders
  outputs: [model]

- name: branch
  drop: [coupon]
  sql: select order_id {% if var('flag', false) %}, coupon{% endif %} from @orders
  patched: select order_id {% if var('flag', false) %}{% endif %} from @orders
  outputs: [model]

- name: branch2
  drop: [coupon]
  sql: select {% if var('flag', false) %}coupon,{% endif %} order_id from @orders
  patched: select {% if var('flag', false) %}{% endif %} order_id from @orders
  outputs: [model]

- name: downstream_filter
  drop: [coupon]
  files:
    models/a.sql: select order_id, coupon from @orders
    models/b.sql: select order_id from @@a where coupon = 'VIP'
  after:
    models/a.sql: select order_id from @orders
  manual:
    - 'models/b.sql:1: a.coupon was dropped, and here it decides which rows come out'
  outputs: [a]

- name: col_list
  drop: [coupon]
  sql: with t (a, b, c) as (select order_id, coupon, amount from @orders) select a, c from t
  patched: with t (a, c) as (select order_id, amount from @orders) select a, c from t

- name: order
  drop: [coupon]
  sql: select order_id, coupon from @orders order by coupon, 1 limit 2
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon was dropped, and here it decides which rows come out'

- name: rebind
  drop: [user_id]
  sql: select name from @users where user_id in (select user_id from @orders)
  manual:
    - 'models/model.sql:1: wh.raw.orders.user_id was dropped, and here it decides which rows come out'

- name: distinct_star
  drop: [coupon]
  sql: select distinct * from @orders
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon was dropped, and here it decides which rows come out'
