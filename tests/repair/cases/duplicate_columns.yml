# The new name was added earlier, and the old one goes now.

- name: star
  tables:
    wh.raw.orders: order_id:int user_id:int status:text customer_id:int
  sql: select * from @orders
  patched: select order_id, customer_id as user_id, status, customer_id from @orders

- name: both_named
  tables:
    wh.raw.orders: order_id:int user_id:int status:text customer_id:int
  sql: select user_id, customer_id from @orders where user_id > 0
  patched: select customer_id as user_id, customer_id from @orders where customer_id > 0

- name: new_only
  tables:
    wh.raw.orders: order_id:int user_id:int status:text customer_id:int
  sql: select customer_id from @orders

- name: star_in_cte
  tables:
    wh.raw.orders: order_id:int user_id:int status:text customer_id:int
  sql: with s as (select * from @orders) select user_id from s
  patched: with s as (select * from @orders) select customer_id as user_id from s

- name: star_in_macro
  tables:
    wh.raw.orders: order_id:int user_id:int status:text customer_id:int
  sql: '{{ latest_per(source(''shop'', ''orders''), ''user_id'', ''order_id'') }}'
  patched: '{{ latest_per((''(select order_id, customer_id as user_id, status, customer_id from '' ~ source(''shop'', ''orders'') ~ '') as orders''), ''user_id'', ''order_id'') }}'

- name: propagates
  tables:
    wh.raw.orders: order_id:int user_id:int status:text customer_id:int
  strategy: propagate
  files:
    models/a.sql: select user_id from @orders
    models/b.sql: select * from @orders
    models/c.sql: select user_id, customer_id from @@b
  after:
    models/a.sql: select customer_id from @orders
    models/b.sql: select order_id, customer_id as user_id, status, customer_id from @orders
  outputs:
    - a
