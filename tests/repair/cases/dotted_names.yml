# A column may have a dot in its name. It is a struct's field only if the table has that struct.

- name: new_name
  dialect: postgres
  rename: {user_id: user.id}
  sql: select order_id from @orders where user_id is not null
  patched: select order_id from @orders where "user.id" is not null

- name: old_name
  dialect: postgres
  tables: {wh.raw.orders: 'id:int user.id:int'}
  rename: {user.id: uid}
  sql: select "user.id", id from @orders where "user.id" > 0
  patched: select "uid" as "user.id", id from @orders where "uid" > 0

- name: same_last_part
  dialect: postgres
  tables: {wh.raw.orders: 'id:int user.id:int user.name:text'}
  rename: {user.id: customer.id}
  sql: select * from @orders
  patched: select id, "customer.id" as "user.id", "user.name" from @orders

- name: bystander_beside_a_plain_column
  dialect: postgres
  tables: {wh.raw.orders: 'id:int user.id:int user:text'}
  rename: {id: code}
  sql: select * from @orders
  patched: select code as id, "user.id", "user" from @orders

- name: dropped
  dialect: postgres
  tables: {wh.raw.orders: 'id:int user.id:int'}
  drop: [user.id]
  sql: select id, "user.id" from @orders
  patched: select id from @orders
  outputs: [model]

- name: read_as_a_field
  tables: {wh.raw.orders: 'id:int user.id:int'}
  rename: {user.id: uid}
  sql: select o.user.id from @orders o
  manual:
    - 'models/model.sql:1: it reads user.id as a struct''s field, but no such struct of wh.raw.orders is known'

- name: no_catalog_to_tell
  tables: {wh.raw.orders: null}
  rename: {user.id: user.code}
  sql: select "user.id" from @orders
  manual:
    - 'models/model.sql:1: user.id may be one column or a struct''s field: the columns of wh.raw.orders are not known'

- name: into_a_struct
  tables: {wh.raw.orders: 'id:int address:struct address.city:text'}
  rename: {id: address.id}
  sql: select id from @orders
  manual:
    - 'models/model.sql:1: id becomes address.id, which is in another struct'

- name: out_of_a_struct
  tables: {wh.raw.orders: 'address:struct address.city:text'}
  rename: {address.city: city}
  sql: select address.city from @orders
  manual:
    - 'models/model.sql:1: address.city becomes city, which is in another struct'

- name: output_of_a_model
  dialect: postgres
  strategy: propagate
  files:
    models/a.sql: select user_id, status as "user", amount as "user.amount" from @orders
    models/b.sql: "{{ config(materialized='incremental') }} select * from @@a where xmin > 0"
  after:
    models/a.sql: select customer_id, status as "user", amount as "user.amount" from @orders
    models/b.sql: |-
      {{ config(materialized='incremental') }} select customer_id as user_id, "user", "user.amount" from @@a where xmin > 0
  outputs: [a]

- name: in_yaml
  dialect: postgres
  tables: {wh.raw.orders: 'id:int user.id:int'}
  rename: {user.id: buyer.id}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              columns:
                - {name: user.id, quote: true, tests: [{not_null: {where: '"user.id" > id'}}]}
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              columns:
                - {name: buyer.id, quote: true, tests: [{not_null: {where: '"buyer.id" > id'}}]}

- name: flat_column_beside_one_of_json
  dialect: postgres
  tables: {wh.raw.orders: 'id:int user:jsonb user.id:int'}
  rename: {user.id: uid}
  flat: [user.id]
  sql: select id from @orders where "user.id" > 0
  patched: select id from @orders where "uid" > 0
