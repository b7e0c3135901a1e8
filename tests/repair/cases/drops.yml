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
    - 'models/model.sql:1: wh.raw.orders.coupon is dropped, and here it decides which rows come out'

- name: drop_changes_grain
  drop: [coupon]
  sql: select distinct status, coupon from @orders
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon is dropped, and here it decides which rows come out'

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
    - 'models/model.sql:1: wh.raw.orders.coupon is dropped, and here it decides which rows come out'

- name: group_all
  drop: [coupon]
  sql: select coupon, count(*) as n from @orders group by all
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon is dropped, and here it decides which rows come out'

- name: value
  drop: [coupon]
  sql: select coalesce(coupon, 'x') as coupon from @orders
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon is dropped, and here it feeds a value'

- name: only
  drop: [coupon]
  sql: select coupon from @orders
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon is dropped, and cannot just be left out: a select list would be empty'

- name: union
  drop: [coupon]
  sql: select order_id, coupon from @orders union all select order_id, coupon from @orders
  patched: select order_id from @orders union all select order_id from @orders
  outputs: [model]

- name: union_other
  drop: [coupon]
  sql: select order_id, coupon from @orders union all select order_id, method from @payments
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon is dropped, and here it feeds a value'

- name: union_distinct
  drop: [coupon]
  sql: select status, coupon from @orders union select status, coupon from @orders
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon is dropped, and here it decides which rows come out'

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
    - 'models/b.sql:1: a.coupon is dropped, and here it decides which rows come out'
  outputs: [a]

- name: col_list
  drop: [coupon]
  sql: with t (a, b, c) as (select order_id, coupon, amount from @orders) select a, c from t
  patched: with t (a, c) as (select order_id, amount from @orders) select a, c from t

- name: order
  drop: [coupon]
  sql: select order_id, coupon from @orders order by coupon, 1 limit 2
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon is dropped, and here it decides which rows come out'

- name: rebind
  drop: [user_id]
  sql: select name from @users where user_id in (select user_id from @orders)
  manual:
    - 'models/model.sql:1: wh.raw.orders.user_id is dropped, and here it decides which rows come out'

- name: distinct_star
  drop: [coupon]
  sql: select distinct * from @orders
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon is dropped, and here it decides which rows come out'

- name: comma_left_in_a_branch
  dialect: postgres
  drop:
    - coupon
  sql: |-
    select
      order_id,
      {% if var('flag', false) %}
      amount,
      {% endif %}
      coupon
    from @orders
  manual:
    - 'models/model.sql:6: wh.raw.orders.coupon is dropped, and cannot just be left out: a comma would be left over in one of its Jinja branches'

- name: leading_comma_left
  drop:
    - coupon
  sql: |-
    select
      coupon
      {% if var('flag', false) %}
      , amount
      {% endif %}
      , order_id
    from @orders
  manual:
    - 'models/model.sql:2: wh.raw.orders.coupon is dropped, and cannot just be left out: a comma would be left over in one of its Jinja branches'

- name: drop_paren
  drop:
    - coupon
  sql: select order_id, (coupon) as c from @orders o
  patched: select order_id from @orders o
  outputs:
    - model

- name: drop_adapter_quote
  drop:
    - coupon
  sql: select order_id, {{ adapter.quote('coupon') }} from @orders
  patched: select order_id from @orders
  outputs:
    - model

- name: drop_star_ordinal
  drop:
    - coupon
  sql: select * from @orders order by 6 desc limit 2
  patched: select * from @orders order by ordered_at desc limit 2
  outputs:
    - model

- name: drop_crlf
  drop:
    - coupon
  sql: "select\r\n  order_id, -- the key\r\n  coupon -- the code\r\nfrom @orders\r\n"
  patched: "select\r\n  order_id -- the key\r\nfrom @orders\r\n"
  outputs:
    - model

- name: drop_if_only
  drop:
    - coupon
  sql: |-
    select
      order_id
      {% if var('flag', false) %}
      , coupon
      {% endif %}
    from @orders
  patched: |-
    select
      order_id
      {% if var('flag', false) %}
      {% endif %}
    from @orders
  outputs:
    - model

- name: drop_natural
  drop:
    - user_id
  sql: select name from @orders natural join @users
  manual:
    - 'models/model.sql:1: wh.raw.orders.user_id is dropped, and here it decides which rows come out'

- name: drop_captures_alias
  drop:
    - coupon
  sql: select order_id, status as coupon from @orders where coupon = 'VIP'
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon is dropped, and here it decides which rows come out'

- name: drop_other_same
  drop:
    - user_id
  sql: select o.order_id, p.user_id, o.user_id as buyer from @orders o join @payments p using (order_id)
  patched: select o.order_id, p.user_id from @orders o join @payments p using (order_id)
  outputs:
    - model

- name: drop_rename_star
  drop:
    - coupon
  sql: select * rename (coupon as code) from @orders
  patched: select * from @orders
  outputs:
    - model

- name: drop_star_downstream
  drop:
    - coupon
  files:
    models/a.sql: select * from @orders
    models/b.sql: select order_id, coupon as code from @@a
    models/c.sql: select code, order_id from @@b order by 2 limit 1
    models/d.sql: select count(code) as n from @@b
  after:
    models/b.sql: select order_id from @@a
    models/c.sql: select order_id from @@b order by 1 limit 1
  manual:
    - 'models/d.sql:1: b.code is dropped, and here it feeds a value'
  outputs:
    - a
    - b
    - c

- name: drop_order_by_all
  drop:
    - coupon
  sql: select coupon, order_id from @orders order by all limit 2
  manual:
    - 'models/model.sql:1: wh.raw.orders.coupon is dropped, and here it decides which rows come out'
