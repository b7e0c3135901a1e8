- name: field
  dialect: bigquery
  tables:
    wh.raw.orders: order_id:int address:struct address.city:string address.zip:string items:array items.sku:string
  rename: {address.city: address.town}
  sql: select address.city, o.address.zip from @orders o where o.address.city != ''
  patched: select address.town as city, o.address.zip from @orders o where o.address.town != ''

- name: field_through_cte
  tables:
    wh.raw.orders: order_id:int address:struct address.city:string address.zip:string items:array items.sku:string
  rename: {address.city: address.town}
  sql: with s as (select address as a from @orders) select upper(a.city) as c from s
  patched: with s as (select address as a from @orders) select upper(a.town) as c from s

- name: other_field
  tables:
    wh.raw.orders: order_id:int address:struct address.city:string address.zip:string items:array items.sku:string
  rename: {address.city: address.town}
  sql: with s as (select * from @orders) select address.zip from s

- name: postgres_field
  dialect: postgres
  tables:
    wh.raw.orders: order_id:int address:struct address.city:string address.zip:string items:array items.sku:string
  rename: {address.city: address.town}
  sql: select (address).city from @orders
  patched: select (address).town as city from @orders

- name: whole_struct
  tables:
    wh.raw.orders: order_id:int address:struct address.city:string address.zip:string items:array items.sku:string
  rename: {address.city: address.town}
  sql: select order_id, address from @orders
  manual:
    - 'models/model.sql:1: no edit could be proved right: it passes on a whole struct, whose field address.city would not stay as it is'

- name: whole_struct_propagates
  strategy: propagate
  tables:
    wh.raw.orders: order_id:int address:struct address.city:string address.zip:string items:array items.sku:string
  rename: {address.city: address.town}
  files:
    models/a.sql: select * from @orders
    models/b.sql: select address.city as c from @@a
  after:
    models/b.sql: select address.town as c from @@a
  outputs: [a]

- name: struct_itself
  dialect: bigquery
  tables:
    wh.raw.orders: order_id:int address:struct address.city:string address.zip:string items:array items.sku:string
  rename: {address: place}
  sql: select address.city, address from @orders
  patched: select place.city, place as address from @orders

- name: field_of_array
  dialect: bigquery
  tables:
    wh.raw.orders: order_id:int address:struct address.city:string address.zip:string items:array items.sku:string
  rename: {items.sku: items.code}
  sql: select i.sku, items[offset(0)].sku as first from @orders, unnest(items) as i
  patched: select i.code as sku, items[offset(0)].code as first from @orders, unnest(items) as i

- name: bare_field_of_array
  dialect: bigquery
  tables:
    wh.raw.orders: order_id:int address:struct address.city:string address.zip:string items:array items.sku:string
  rename: {items.sku: items.code}
  sql: select sku from @orders, unnest(items)
  patched: select code as sku from @orders, unnest(items)

- name: dropped_field
  tables:
    wh.raw.orders: order_id:int address:struct address.city:string address.zip:string items:array items.sku:string
  drop: [address.city]
  sql: select order_id, address.city, address.zip from @orders
  patched: select order_id, address.zip from @orders
  outputs: [model]

- name: key_in_brackets
  tables:
    wh.raw.orders: order_id:int address:struct address.city:string address.zip:string items:array items.sku:string
  rename: {address.city: address.town}
  sql: select address['city'] as c from @orders
  manual:
    - 'models/model.sql:1: no edit could be proved right: no table here has a column city'

- name: lambda_struct
  dialect: databricks
  tables:
    wh.raw.orders: items:array items.sku:string
  rename: {items.sku: items.code}
  sql: select transform(items, i -> i.sku) as s from @orders
  manual:
    - 'models/model.sql:1: no edit could be proved right: its column s would hold something else'

# A column that is called like its table
- name: the qualifier is no struct, without a catalog
  tables: {wh.raw.orders: null}
  rename: {status: state}
  sql: select status.order_id, status.status from @orders as status where status.amount > 0
  patched: select status.order_id, status.state as status from @orders as status where status.amount > 0
- name: nor where the catalog lacks the other column
  dialect: redshift
  rename: {status: state}
  sql: select status.status, status.description from @orders as status
  patched: select status.state as status, status.description from @orders as status
- name: nor when the column takes its table's name
  tables: {wh.raw.orders: null}
  rename: {status: state}
  sql: select state.order_id, state.status from @orders as state
  patched: select state.order_id, state.state as status from @orders as state
- name: a struct that the catalog shows
  tables: {wh.raw.orders: "order_id:int address:struct address.city:string"}
  rename: {address: place}
  sql: select address.city from @orders as address
  patched: select place.city from @orders as address
- name: a field of such a struct
  tables: {wh.raw.orders: "order_id:int address:struct address.city:string"}
  rename: {address.city: address.town}
  sql: select address.order_id, address.city from @orders as address
  patched: select address.order_id, address.town as city from @orders as address
- name: a column that is called like its schema
  plain: true
  settings: {database: wh, schema: raw}
  tables: {wh.raw.orders: "order_id:int raw:text"}
  rename: {raw: payload}
  files: {a.sql: "select raw.orders.order_id, raw from orders"}
  edits: {a.sql: [[", raw from", ", payload as raw from"]]}
