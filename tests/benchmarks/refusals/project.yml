# A dbt project, by path. Each model's last SELECT has one column to a line, which `edits.py` relies on.
dbt_project.yml: |
  name: shop
  profile: shop
  vars: {vat: 0.2}
  models:
    shop:
      marts:
        +materialized: table
        locked: {+contract: {enforced: true}}
seeds/countries.csv: |
  code,name,rate,since
  de,Germany,0.19,2020-01-01
  fr,France,0.2,2021-05-01
  pt,Portugal,0.23,2019-03-01
macros/gross.sql: |
  {% macro gross(net) %}{{ net }} * (1 + {{ var('vat') }}){% endmacro %}
models/docs.md: |
  {% docs customer %}Someone who has signed up.{% enddocs %}
models/sources.yml: |
  sources:
    - {name: raw, database: wh, schema: raw, tables: [{name: orders}, {name: customers}]}
  groups:
    - {name: finance, owner: {name: Finance}}
    - {name: growth, owner: {name: Growth}}
  exposures:
    - {name: board, type: dashboard, owner: {name: Board}, depends_on: ["ref('revenue')", "ref('customers', v=1)"]}
models/staging/stg_orders.sql: |
  select
      order_id,
      customer_id,
      status,
      amount,
      quantity,
      ordered_at
  from {{ source('raw', 'orders') }}
models/staging/stg_customers.sql: |
  with source as (select * from {{ source('raw', 'customers') }})
  select
      id as customer_id,
      lower(email) as email,
      country,
      is_active,
      signed_up
  from source
models/staging/paid.sql: |
  {{ config(materialized='ephemeral') }}
  select * from {{ ref('stg_orders') }} where status <> 'returned'
models/marts/locked/orders.sql: |
  select * from {{ ref('paid') }}
models/marts/customers_v1.sql: |
  select
      customer_id,
      email,
      country
  from {{ ref('stg_customers') }}
models/marts/customers_v2.sql: |
  select
      c.customer_id as customer_id,
      c.email as email,
      k.name as country_name,
      k.rate as rate
  from {{ ref('stg_customers') }} c left join {{ ref('countries') }} k on k.code = c.country
models/marts/ledger.sql: |
  {{ config(materialized='view', contract={'enforced': true}) }}
  select
      customer_id,
      count(*) as orders,
      sum(quantity) as items,
      sum({{ gross('amount') }}) as gross,
      max(ordered_at) as last_order
  from {{ ref('paid') }} group by customer_id
models/marts/revenue.sql: |
  select
      customer_id,
      email,
      gross
  from {{ ref('ledger') }} join {{ ref('customers') }} using (customer_id)
models/history/strict_log.sql: |
  {{ config(materialized='incremental', on_schema_change='fail', unique_key='order_id') }}
  select
      order_id,
      amount,
      quantity * 2 as points,
      ordered_at
  from {{ ref('stg_orders') }}
  {% if is_incremental() %} where ordered_at >= (select max(ordered_at) from {{ this }}) {% endif %}
models/history/plain_log.sql: |
  {{ config(materialized='incremental', unique_key='customer_id') }}
  select
      customer_id,
      country,
      is_active,
      signed_up
  from {{ ref('stg_customers') }}
models/history/wide_log.sql: |
  {{ config(materialized='incremental', on_schema_change='sync_all_columns', unique_key='order_id') }}
  select * from {{ ref('stg_orders') }}
models/history/active.sql: |
  select * from {{ ref('plain_log') }}
snapshots/order_states.sql: |
  {% snapshot order_states %}
  {{ config(unique_key='order_id', strategy='check', check_cols=['status']) }}
  select
      order_id,
      status,
      quantity
  from {{ ref('stg_orders') }}
  {% endsnapshot %}
snapshots/customer_states.yml: |
  snapshots:
    - name: customer_states
      relation: ref('stg_customers')
      config: {unique_key: customer_id, strategy: check, check_cols: [email]}
tests/no_negative_revenue.sql: |
  select customer_id from {{ ref('revenue') }} where gross < 0
models/schema.yml: |
  models:
    - name: stg_orders
      columns:
        - {name: order_id, data_tests: [not_null]}
        - name: customer_id
          data_tests: [{relationships: {arguments: {to: "ref('stg_customers')", field: customer_id}}}]
    - name: stg_customers
      description: "{{ doc('customer') }}"
    - name: orders
      config: {access: public}
      columns:
        - {name: order_id, data_type: integer, constraints: [{type: not_null}]}
        - {name: customer_id, data_type: bigint}
        - {name: status, data_type: string}
        - {name: amount, data_type: "numeric(10,2)"}
        - {name: quantity, data_type: int}
        - {name: ordered_at, data_type: timestamp}
    - name: customers
      latest_version: 2
      config: {contract: {enforced: true}}
      columns:
        - {name: customer_id, data_type: bigint}
        - {name: email, data_type: text}
        - {name: country, data_type: varchar(2)}
      versions:
        - v: 1
        - v: 2
          columns:
            - {include: all, exclude: [country]}
            - {name: country_name, data_type: text}
            - {name: rate, data_type: float}
    - name: ledger
      config: {access: private, group: finance}
      columns:
        - {name: customer_id, data_type: bigint}
        - {name: orders, data_type: bigint}
        - {name: items, data_type: bigint}
        - {name: gross, data_type: numeric}
        - {name: last_order, data_type: timestamp}
    - name: revenue
      config: {group: finance}
    - name: plain_log
      columns: [{name: customer_id, data_tests: [not_null]}]
