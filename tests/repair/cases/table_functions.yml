# Tables that are read through a function, and arrays that one opens.

- name: stream
  dialect: databricks
  sql: select o.user_id from stream @orders o join @users u on u.user_id = o.user_id
  patched: select o.customer_id as user_id from stream @orders o join @users u on u.user_id = o.customer_id

- name: subquery_around_a_stream
  dialect: databricks
  tables: {wh.raw.orders: 'user_id:int'}
  sql: select {{ or_zero('user_id') }} from stream(@orders) x
  patched: select {{ or_zero('user_id') }} from (select customer_id as user_id from stream(@orders) x) as x

- name: table_changes
  dialect: databricks
  tables: {wh.raw.orders: 'user_id:int'}
  sql: select * from table_changes('wh.raw.orders', 1)
  patched: select customer_id as user_id, _change_type, _commit_version, _commit_timestamp from table_changes('wh.raw.orders', 1)

- name: name_in_pieces
  dialect: databricks
  sql: select user_id from identifier('raw.' || 'orders')
  patched: select customer_id as user_id from identifier('raw.' || 'orders')

- name: appends
  dialect: bigquery
  sql: select user_id, _change_type from appends(table @orders, null, null)
  patched: select customer_id as user_id, _change_type from appends(table @orders, null, null)

- name: table_argument
  dialect: bigquery
  tables: {wh.raw.orders: 'user_id:int'}
  sql: select * from ml.predict(model m.churn, table @orders)
  patched: select * from ml.predict(model m.churn, (select customer_id as user_id from @orders))

- name: table_argument_in_parentheses
  dialect: snowflake
  sql: select * from table(score(table(@orders)))
  patched: select * from table(score(table(select * rename (customer_id as user_id) from @orders)))

- name: unknown_function_given_a_string
  dialect: databricks
  sql: select * from read_table('raw.orders')
  manual:
    - 'models/model.sql:1: it gives orders to read_table, which may read any of its columns'

- name: unknown_function_given_a_name
  sql: select * from histogram(raw.orders, amount)
  manual:
    - 'models/model.sql:1: it gives orders to histogram, which may read any of its columns'

- name: unknown_function_given_schema_and_table
  sql: select * from postgres_scan('db', 'raw', 'orders')
  manual:
    - 'models/model.sql:1: it gives orders to postgres_scan'

- name: unknown_function_repaired_by_hand
  dialect: databricks
  sql: select customer_id from read_table('raw.orders')

- name: word_beside_a_column
  dialect: snowflake
  sql: select f.value from @orders, table(split_to_table(status, 'orders')) f

- name: query_in_a_string
  dialect: bigquery
  sql: select * from external_query('c', 'select user_id from raw.orders')
  manual:
    - 'models/model.sql:1: it gives external_query a query in a string'

- name: query_in_a_string_for_other_columns
  dialect: bigquery
  sql: select * from external_query('c', 'select amount from raw.orders')

- name: row_type
  dialect: postgres
  sql: select (o::raw.orders).user_id from @orders o
  manual:
    - 'models/model.sql:1: it uses the row type of orders, which has its columns'

- name: explode
  dialect: databricks
  tables: {wh.raw.orders: 'items:array items.sku:string'}
  rename: {items.sku: items.code}
  sql: select p, line.sku from @orders lateral view outer posexplode(items) e as p, line
  patched: select p, line.code as sku from @orders lateral view outer posexplode(items) e as p, line

- name: explode_in_the_select_list
  dialect: databricks
  tables: {wh.raw.orders: 'items:array items.sku:string'}
  rename: {items.sku: items.code}
  sql: select l.sku from (select explode(items) as l from @orders)
  patched: select l.code as sku from (select explode(items) as l from @orders)

- name: inline
  dialect: databricks
  tables: {wh.raw.orders: 'items:array items.sku:string'}
  rename: {items.sku: items.code}
  sql: select sku from @orders lateral view inline(items) e
  patched: select code as sku from @orders lateral view inline(items) e

- name: fields_by_position
  dialect: trino
  tables: {wh.raw.orders: 'items:array items.sku:string'}
  rename: {items.sku: items.code}
  sql: select a from @orders cross join unnest(items) as t(a, b)

- name: lost_field_by_position
  dialect: trino
  tables: {wh.raw.orders: 'items:array items.sku:string'}
  drop: [items.sku]
  sql: select b from @orders cross join unnest(items) as t(a, b)
  manual:
    - 'models/model.sql:1: wh.raw.orders.items.sku is dropped, and here it decides which rows come out'

- name: cluster
  dialect: clickhouse
  sql: select user_id from cluster('main', raw, orders)
  patched: select customer_id as user_id from cluster('main', raw, orders)
  manual: []  # which keeps it from being run on a server, as that has no cluster

- name: table_on_another_server
  dialect: clickhouse
  sql: select user_id from remote('replica', raw.orders) union all select user_id from merge('raw', '^orders$')
  manual:
    - 'models/model.sql:1: it gives orders to remote'
    - 'models/model.sql:1: it gives orders to merge'
