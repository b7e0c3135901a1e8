- name: materializations
  strategy: propagate
  files:
    models/by_period.sql: '{{ config(materialized=''by_period'') }} select user_id from @orders'
    models/materialized_view.sql: '{{ config(materialized=''materialized_view'') }} select user_id from @orders'
    models/a.sql: select order_id, user_id from @orders
    dbt_project.yml: |
      name: shop
      models: {+materialized: "{{ 'table' if target.name == 'prod' else 'view' }}"}
  after:
    models/a.sql: select order_id, customer_id from @orders
    models/by_period.sql: '{{ config(materialized=''by_period'') }} select customer_id as user_id from @orders'
    models/materialized_view.sql: '{{ config(materialized=''materialized_view'') }} select customer_id as user_id from @orders'
  outputs: [a]

- name: drop_at_materializations
  drop: [coupon]
  files:
    models/by_period.sql: '{{ config(materialized=''by_period'') }} select order_id, coupon from @orders'
    models/materialized_view.sql: '{{ config(materialized=''materialized_view'') }} select order_id, coupon from @orders'
  after:
    models/materialized_view.sql: '{{ config(materialized=''materialized_view'') }} select order_id from @orders'
  manual:
    - 'models/by_period.sql:1: wh.raw.orders.coupon is dropped, and cannot just be left out: a build as by_period may keep rows that have it'
  outputs: [materialized_view]

- name: meta
  strategy: propagate
  files:
    models/own.sql: select user_id from @orders
    models/on_column.sql: select user_id from @orders
    models/joined.sql: select user_id from @orders
    models/project.sql: select user_id from @orders
    models/unrelated.sql: select user_id from @orders
    models/called.sql: '{{ config(meta={''key'': ''user_id''}) }} select user_id from @orders'
    dbt_project.yml: |
      name: shop
      models: {shop: {project: {+meta: {key: user_id}}}}
    models/a.yml: |
      models:
        - {name: own, meta: {metrics: {buyers: {sql: "${TABLE}.user_id"}}}}
        - {name: on_column, columns: [{name: user_id, config: {meta: {dimension: {sql: "abs(${user_id})"}}}}]}
        - {name: other, meta: {joins: [{join: joined, sql_on: "${joined.user_id} = ${other.user_id}"}, {join: unrelated}]}}
        - {name: unrelated, columns: [{name: user_id, meta: {pii: true}}]}
  after:
    models/a.yml: |
      models:
        - {name: own, meta: {metrics: {buyers: {sql: "${TABLE}.user_id"}}}}
        - {name: on_column, columns: [{name: user_id, config: {meta: {dimension: {sql: "abs(${user_id})"}}}}]}
        - {name: other, meta: {joins: [{join: joined, sql_on: "${joined.user_id} = ${other.user_id}"}, {join: unrelated}]}}
        - {name: unrelated, columns: [{name: customer_id, meta: {pii: true}}]}
    models/called.sql: '{{ config(meta={''key'': ''user_id''}) }} select customer_id as user_id from @orders'
    models/joined.sql: select customer_id as user_id from @orders
    models/on_column.sql: select customer_id as user_id from @orders
    models/own.sql: select customer_id as user_id from @orders
    models/project.sql: select customer_id as user_id from @orders
    models/unrelated.sql: select customer_id from @orders
  outputs: [unrelated]

- name: meta_and_a_drop
  drop: [coupon]
  files:
    models/a.sql: select order_id, coupon from @orders
    models/b.sql: select order_id, coupon from @orders
    models/a.yml: |
      models:
        - {name: a, meta: {metrics: {codes: {sql: "${TABLE}.coupon"}}}}
        - name: b
          meta: {note: Some orders have a coupon}
          columns: [{name: order_id}, {name: coupon, meta: {dimension: {sql: "${TABLE}.coupon"}}}]
  after:
    models/a.yml: |
      models:
        - {name: a, meta: {metrics: {codes: {sql: "${TABLE}.coupon"}}}}
        - name: b
          meta: {note: Some orders have a coupon}
          columns: [{name: order_id}]
    models/b.sql: select order_id from @orders
  manual:
    - 'models/a.sql:1: wh.raw.orders.coupon is dropped, and cannot just be left out: the meta in models/a.yml:2 names coupon'
  outputs: [b]

- name: widening_under_fail
  retype: {amount: bigint}
  tables: {wh.main.rebuilt: 'amount:bigint'}
  files:
    models/stg.sql: select order_id, amount as cents from @orders
    models/carried.sql: '{{ config(materialized=''incremental'', on_schema_change=''fail'') }} select cents from @@stg'
    models/computed.sql: '{{ config(materialized=''incremental'', on_schema_change=''fail'') }} select coalesce(max(amount), 0) as most from @orders'
    models/unaffected.sql: '{{ config(materialized=''incremental'', on_schema_change=''fail'') }} select cast(amount as text) as t, amount > 0 as b from @orders where amount > 1'
    models/rebuilt.sql: '{{ config(materialized=''incremental'', on_schema_change=''fail'') }} select amount from @orders'
    models/in_yaml.sql: '{{ config(materialized=''incremental'') }} select amount from @orders'
    models/a.yml: |
      models: [{name: in_yaml, config: {on_schema_change: fail}}]
  manual:
    - 'models/carried.sql:1: stg.cents becomes bigint, which on_schema_change=''fail'' refuses: run `dbt run --full-refresh --select carried`'
    - 'models/computed.sql:1: wh.raw.orders.amount becomes bigint, which on_schema_change=''fail'' refuses: run `dbt run --full-refresh --select computed`'
    - 'models/in_yaml.sql:1: wh.raw.orders.amount becomes bigint, which on_schema_change=''fail'' refuses: run `dbt run --full-refresh --select in_yaml`'
  outputs: [carried, in_yaml, rebuilt, stg]

- name: longer_text_under_fail
  retype: {status: varchar(20)}
  tables: {wh.raw.orders: 'status:varchar(10)'}
  files:
    models/a.sql: '{{ config(materialized=''incremental'', on_schema_change=''fail'') }} select status from @orders'
  outputs: [a]

- name: versioned_contract_widened
  retype: {user_id: bigint, status: varchar(20)}
  tables: {wh.raw.orders: 'user_id:int status:varchar(10)'}
  files:
    models/a_v1.sql: select user_id, status from @orders
    models/a.yml: |
      models:
        - name: a
          config: {contract: {enforced: true}}
          columns: [{name: user_id, data_type: int}, {name: status, data_type: varchar(10)}]
          versions: [{v: 1}]
  after:
    models/a.yml: |
      models:
        - name: a
          config: {contract: {enforced: true}}
          columns: [{name: user_id, data_type: int}, {name: status, data_type: varchar(20)}]
          versions: [{v: 1}]
  manual:
    - 'models/a.yml:4: user_id changes in a_v1, and a versioned contract may not change: the model needs a new version'
  outputs: [a_v1]

- name: versioned_contract_renamed
  strategy: propagate
  files:
    models/a_v1.sql: select user_id, status from @orders
    models/a.yml: |
      models:
        - name: a
          config: {contract: {enforced: true}}
          columns: [{name: user_id, data_type: int}, {name: status, data_type: varchar(10)}]
          versions: [{v: 1}]
  after:
    models/a_v1.sql: select customer_id as user_id, status from @orders

- name: versioned_contract_dropped
  drop: [status]
  files:
    models/a_v1.sql: select user_id, status from @orders
    models/a.yml: |
      models:
        - name: a
          config: {contract: {enforced: true}}
          columns: [{name: user_id, data_type: int}, {name: status, data_type: varchar(10)}]
          versions: [{v: 1}]
  manual:
    - 'models/a_v1.sql:1: wh.raw.orders.status is dropped, and cannot just be left out: its contract is versioned, so the model needs a new version'

- name: versions_that_share_columns
  strategy: propagate
  files:
    models/a_v1.sql: select order_id, user_id from @orders
    models/a_v2.sql: select order_id from @orders
    models/a.yml: |
      models:
        - name: a
          columns: [{name: order_id}, {name: user_id, data_tests: [not_null]}]
          versions: [{v: 1}, {v: 2, columns: [{include: all, exclude: [user_id]}]}]
  after:
    models/a.yml: |
      models:
        - name: a
          columns: [{name: order_id}, {name: customer_id, data_tests: [not_null]}]
          versions: [{v: 1}, {v: 2, columns: [{include: all, exclude: [customer_id]}]}]
    models/a_v1.sql: select order_id, customer_id from @orders
  outputs: [a_v1]
