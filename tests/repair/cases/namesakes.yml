# Tables that only look like the changed one, and readers that only look like another's.

- name: own_model_and_an_undeclared_namesake
  tables: {wh.legacy.orders: null}
  files:
    models/sources.yml: ''
    models/orders.sql: select user_id from wh.raw.payments
  sql: select user_id from @@orders
  manual:
  - "models/model.sql:1: ref('orders') may only share its name"

- name: ephemeral_model_is_no_table
  tables: {wh.legacy.orders: null}
  files:
    models/sources.yml: ''
    models/orders.sql: "{{ config(materialized='ephemeral') }} select user_id from wh.raw.payments"
  sql: select user_id from @@orders

- name: ephemeral_model_in_the_sources_schema
  settings: {database: wh, schema: raw}
  files:
    models/orders.sql: "{{ config(materialized='ephemeral') }} select user_id from @payments"
  sql: select user_id from @@orders

- name: ephemeral_model_over_its_source_in_one_schema
  settings: {database: wh, schema: raw}
  files:
    models/orders.sql: "{{ config(materialized='ephemeral') }} select user_id from @orders"
  sql: select user_id from @@orders
  after:
    models/orders.sql: "{{ config(materialized='ephemeral') }} select customer_id as user_id from @orders"

- name: model_and_source_in_one_schema_of_two_databases
  settings: {schema: raw}
  files:
    models/orders.sql: select user_id from @orders
  sql: select user_id from @@orders
  after:
    models/orders.sql: select customer_id as user_id from @orders

- name: seed_with_a_sources_name
  tables: {wh.legacy.orders: null}
  files:
    seeds/orders.csv: |
      user_id,x
      1,2
  sql: select user_id from @@orders
  manual:
  - "models/model.sql:1: ref('orders') may only share its name"

- name: yaml_snapshot_with_an_undeclared_namesake
  tables: {wh.legacy.orders: null}
  files:
    models/sources.yml: 'sources: [{name: shop, database: wh, schema: raw, tables: [{name: payments}]}]'
    snapshots/s.yml: "snapshots: [{name: orders, relation: \"source('shop','payments')\", config: {schema: snap, unique_key: payment_id, strategy: check, check_cols: all}}]"
  sql: select user_id from @@orders
  manual:
  - "models/model.sql:1: ref('orders') may only share its name"

- name: second_snapshot_of_a_file
  tables: {wh.legacy.orders: null}
  files:
    models/sources.yml: ''
    snapshots/s.sql: |-
      {% snapshot a %}{{ config(target_schema='snap') }} select 1 as x {% endsnapshot %}
      {% snapshot orders %}{{ config(target_schema='snap') }} select 1 as user_id {% endsnapshot %}
  sql: select user_id from @@orders
  manual:
  - "models/model.sql:1: ref('orders') may only share its name"

- name: model_of_a_package_that_is_not_installed
  tables: {wh.legacy.orders: null}
  files:
    models/sources.yml: ''
  sql: select user_id from @@orders
  manual:
  - "models/model.sql:1: ref('orders') may only share its name"

- name: disabled_twin_first
  table: wh.marts.sales
  files:
    macros/n.sql: '{% macro generate_schema_name(c, node) %}{{ c if c else target.schema }}{% endmacro %}'
    models/a/sales.sql: "{{ config(enabled=false, schema='old') }} select 1 as user_id"
    models/b/sales.sql: "{{ config(schema='marts') }} select 1 as user_id"
  sql: select user_id from @@sales
  patched: select customer_id as user_id from @@sales

- name: disabled_twins_table_changes
  table: wh.old.sales
  files:
    macros/n.sql: '{% macro generate_schema_name(c, node) %}{{ c if c else target.schema }}{% endmacro %}'
    models/a/sales.sql: "{{ config(enabled=false, schema='old') }} select 1 as user_id"
    models/b/sales.sql: "{{ config(schema='marts') }} select 1 as user_id"
  sql: select user_id from @@sales

- name: enabled_twin_under_propagate
  strategy: propagate
  files:
    models/a/sales.sql: '{{ config(enabled=false) }} select user_id from @payments'
    models/b/sales.sql: select user_id from @orders
  sql: select max(user_id) as m from @@sales
  after:
    models/b/sales.sql: select customer_id from @orders
    models/model.sql: select max(customer_id) as m from @@sales
  outputs: [sales]

- name: disabled_source_twin
  files:
    models/a.yml: 'sources: [{name: shop, database: wh, schema: legacy, config: {enabled: false}, tables: [{name: orders}]}]'
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: disabled_source_twins_table_changes
  table: wh.legacy.orders
  files:
    models/a.yml: 'sources: [{name: shop, database: wh, schema: legacy, config: {enabled: false}, tables: [{name: orders}]}]'
  sql: select user_id from @orders

- name: source_override_without_tables
  files:
    dbt_packages/p/dbt_project.yml: |
      name: p
    dbt_packages/p/models/s.yml: 'sources: [{name: shop, database: wh, schema: legacy, tables: [{name: orders}]}]'
    models/sources.yml: 'sources: [{name: shop, overrides: p, schema: raw}]'
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: overridden_sources_table_changes
  table: wh.legacy.orders
  files:
    dbt_packages/p/dbt_project.yml: |
      name: p
    dbt_packages/p/models/s.yml: 'sources: [{name: shop, database: wh, schema: legacy, tables: [{name: orders}]}]'
    models/sources.yml: 'sources: [{name: shop, overrides: p, schema: raw}]'
  sql: select user_id from @orders

- name: source_with_catalog_key
  dialect: databricks
  files:
    models/sources.yml: 'sources: [{name: shop, catalog: other, schema: raw, tables: [{name: orders}]}]'
  sql: select user_id from @orders

- name: schema_from_target_name
  table: wh.production_raw.orders
  tables: {wh.production_raw.orders: user_id}
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ target.name }}_raw', tables: [{name: orders}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') is wh.prod_raw.orders by default"

- name: database_from_target_name_in_sql
  table: raw_prd.raw.orders
  tables: {raw_prd.raw.orders: user_id}
  sql: select user_id from raw_{{ target.name }}.raw.orders
  manual: ['models/model.sql:1: raw_*.raw.orders is raw_prod.raw.orders by default']

- name: target_lookup_in_a_dict
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ {''production'': ''raw'', ''dev'': ''raw_dev''}[target.name] }}', tables: [{name: orders}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') fits wh.legacy.orders too"

- name: target_lookup_with_get
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ {''production'': ''raw''}.get(target.name, ''raw_dev'') }}', tables: [{name: orders}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') fits wh.legacy.orders too"

- name: target_lower
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ ''raw'' if target.name | lower == ''production'' else ''raw_dev'' }}', tables: [{name: orders}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') is wh.raw_dev.orders by default"

- name: target_default_and_the_dev_table_changes
  table: wh.raw_stg.orders
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{% if target.name == ''main'' %}raw{% else %}raw_stg{% endif %}', tables: [{name: orders}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') is wh.raw_stg.orders only for some targets or settings"

- name: target_database_test_with_production_target
  production: {target: prod}
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ ''raw'' if target.database == ''analytics'' else ''raw_dev'' }}', tables: [{name: orders}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') is wh.raw_dev.orders by default"

- name: target_database_test_dev_table
  production: {target: prod}
  table: wh.raw_dev.orders
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ ''raw'' if target.database == ''analytics'' else ''raw_dev'' }}', tables: [{name: orders}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') is wh.raw_dev.orders only by a default for development"

- name: env_default_empty_suffix
  table: wh_prod.raw.orders
  tables: {wh_prod.raw.orders: user_id}
  files:
    models/sources.yml: "sources: [{name: shop, database: 'wh{{ env_var(''SUFFIX'', '''') }}', schema: raw, tables: [{name: orders}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') is wh.raw.orders by default"

- name: env_default_replace
  files:
    models/sources.yml: "sources: [{name: shop, database: '{{ env_var(''DB'', ''wh-dev'') | replace(''-'', ''_'') }}', schema: raw, tables: [{name: orders}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') is wh_dev.raw.orders by default"

- name: var_default_for_development
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ var(''s'', ''raw_dev'') }}', tables: [{name: orders}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') is wh.raw_dev.orders by default"

- name: var_default_dev_table_changes
  table: wh.raw_dev.orders
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ var(''s'', ''raw_dev'') }}', tables: [{name: orders}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') is wh.raw_dev.orders only by a default for development"

- name: two_env_defaults_other_schema
  files:
    models/sources.yml: "sources: [{name: shop, database: '{{ env_var(''DB'',''wh'') }}', schema: '{{ env_var(''S'',''legacy'') }}', tables: [{name: orders}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') is wh.legacy.orders by default"

- name: env_default_identifier_other_table
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: raw, tables: [{name: orders, identifier: '{{ env_var(''T'',''payments'') }}'}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') is wh.raw.payments by default"

- name: two_sources_one_table_one_without_database
  files:
    models/sources.yml: 'sources: [{name: shop, schema: raw, tables: [{name: orders}]}, {name: b, database: wh, schema: raw, tables: [{name: orders}]}]'
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: another_projects_source_of_the_same_name
  tables: {wh.raw.orders: {ids: [source.us_shop.shop.orders]}, wh.legacy.orders: {ids: [source.shop.shop.orders]}}
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ env_var(''RAW'') }}', tables: [{name: orders}]}]"
  sql: select user_id from @orders

- name: another_projects_source_hides_the_reader
  tables: {wh.legacy.orders: {ids: [source.us_shop.shop.orders]}}
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ env_var(''RAW'') }}', tables: [{name: orders}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') fits wh.legacy.orders too"

- name: one_id_on_a_dev_and_a_prod_table
  table: wh.raw_dev.orders
  tables: {wh.raw.orders: {ids: [source.shop.shop.orders]}, wh.raw_dev.orders: {ids: [source.shop.shop.orders]}}
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ env_var(''RAW'',''raw'') }}', tables: [{name: orders}]}]"
  sql: select user_id from @orders
  manual:
  - "models/model.sql:1: source('shop', 'orders') is wh.raw.orders by default"

- name: one_id_on_two_tables_and_production_given
  production:
    env: {RAW: raw}
  table: wh.raw_dev.orders
  tables: {wh.raw.orders: {ids: [source.shop.shop.orders]}, wh.raw_dev.orders: {ids: [source.shop.shop.orders]}}
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ env_var(''RAW'') }}', tables: [{name: orders}]}]"
  sql: select user_id from @orders

- name: source_over_own_model_hides_ref
  table: wh.marts.sales
  files:
    models/sources.yml: 'sources: [{name: own, schema: marts, tables: [{name: sales}]}]'
    models/sales.sql: select 1 as user_id
  sql: select user_id from @@sales
  manual:
  - "models/model.sql:1: ref('sales') may only share its name"

- name: lineage_with_an_import_cte
  tables: {wh.marts.model: {upstreams: [wh.raw.orders]}}
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ env_var(''RAW'') }}', tables: [{name: orders}]}]"
  sql: with orders as (select * from @orders) select user_id from orders
  patched: with orders as (select * from @orders) select customer_id as user_id from orders

- name: lineage_with_an_import_cte_says_another
  tables: {wh.marts.model: {upstreams: [wh.legacy.orders]}}
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ env_var(''RAW'') }}', tables: [{name: orders}]}]"
  sql: with orders as (select * from @orders) select user_id from orders

- name: trino_catalog_over_postgres
  dialect: trino
  table: postgres:shopdb.raw.orders
  tables: {wh.raw.orders: null, wh.legacy.orders: null, 'postgres:shopdb.raw.orders': {columns: order_id user_id}}
  files:
    models/sources.yml: ''
  sql: select user_id from pg.raw.orders
  manual: ['models/model.sql:1: pg may be a connector to it']

- name: trino_other_catalog_than_the_metastore
  dialect: trino
  table: hive:raw.orders
  tables: {wh.raw.orders: null, wh.legacy.orders: null, 'hive:raw.orders': {columns: order_id user_id}, 'trino:hive.raw.orders': {columns: order_id user_id}, 'trino:pg.raw.orders': {columns: order_id user_id}}
  files:
    models/sources.yml: ''
  sql: select user_id from pg.raw.orders
  manual: ['models/model.sql:1: hive and pg each have such a table']

- name: unity_catalog_and_hive_metastore
  dialect: databricks
  table: hive:raw.orders
  tables: {wh.raw.orders: null, wh.legacy.orders: null, 'hive:raw.orders': {columns: order_id user_id}, 'databricks:hive_metastore.raw.orders': {columns: order_id user_id}, 'databricks:main.raw.orders': {columns: order_id user_id}}
  files:
    models/sources.yml: ''
  sql: select user_id from main.raw.orders
  manual: ['models/model.sql:1: hive_metastore and main each have such a table']

- name: trino_with_an_oltp_namesake
  dialect: trino
  table: trino:wh.raw.orders
  tables: {wh.raw.orders: null, wh.legacy.orders: null, 'trino:wh.raw.orders': {columns: order_id user_id}, 'mysql:raw.orders': {columns: order_id user_id}}
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: redshift_spectrum_glue_twin
  dialect: redshift
  table: redshift:wh.raw.orders
  tables: {wh.raw.orders: null, wh.legacy.orders: null, 'redshift:wh.raw.orders': {columns: order_id user_id}, 'glue:raw.orders': {columns: order_id user_id}}
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: kafka_topic_with_a_tables_name
  dialect: trino
  table: kafka:orders
  tables: {wh.raw.orders: null, wh.legacy.orders: null, 'kafka:orders': {columns: order_id user_id}}
  files:
    models/sources.yml: 'sources: [{name: shop, database: wh, schema: raw, tables: [{name: orders}]}]'
  sql: select user_id from @orders
  manual: ['models/model.sql:1: that table is on kafka']

- name: kafka_topic_beside_the_table
  dialect: trino
  table: kafka:orders
  tables: {wh.raw.orders: null, wh.legacy.orders: null, 'kafka:orders': {columns: order_id user_id}, 'trino:wh.raw.orders': {columns: order_id user_id}}
  files:
    models/sources.yml: 'sources: [{name: shop, database: wh, schema: raw, tables: [{name: orders}]}]'
  sql: select user_id from @orders

- name: mongo_collection
  dialect: duckdb
  table: mongodb:raw.orders
  tables: {wh.raw.orders: null, wh.legacy.orders: null, 'mongodb:raw.orders': {columns: order_id user_id}}
  sql: select user_id from @orders
  manual: ['models/model.sql:1: that table is on mongodb']

- name: snowflake_double_dot
  dialect: snowflake
  table: wh.public.orders
  settings: {schema: analytics}
  tables: {wh.public.orders: user_id}
  sql: select user_id from wh..orders
  patched: select customer_id as user_id from wh..orders

- name: conditional_alias
  table: wh.main.t
  files:
    models/t.sql: "{% if target.name == 'dev' %}{{ config(alias='t_dev') }}{% endif %} select 1 as user_id"
  sql: select user_id from @@t
  patched: select customer_id as user_id from @@t

- name: alias_set_by_a_macro
  table: wh.main.sales
  files:
    macros/m.sql: "{% macro setup() %}{{ config(alias='sales') }}{% endmacro %}"
    models/t.sql: '{{ setup() }} select 1 as user_id'
  sql: select user_id from @@t
  patched: select customer_id as user_id from @@t

- name: python_model_alias
  table: wh.main.sales
  files:
    models/t.py: |
      def model(dbt, session):
          dbt.config(alias='sales')
          return session.range(1)
  sql: select user_id from @@t
  patched: select customer_id as user_id from @@t

- name: bq_dataset_config
  table: wh.dbt_marts.t
  settings: {schema: dbt}
  dialect: bigquery
  files:
    models/t.sql: "{{ config(dataset='marts') }} select 1 as user_id"
  sql: select user_id from @@t
  patched: select customer_id as user_id from @@t

- name: bq_project_config
  table: other.dbt.t
  settings: {database: wh, schema: dbt}
  dialect: bigquery
  files:
    models/t.sql: select 1 as user_id
    dbt_project.yml: |-
      name: shop
      models: {shop: {+project: other}}
  sql: select user_id from @@t
  patched: select customer_id as user_id from @@t

- name: databricks_catalog_config
  table: gold.dbt.t
  settings: {database: wh, schema: dbt}
  dialect: databricks
  files:
    models/t.sql: "{{ config(catalog='gold') }} select 1 as user_id"
  sql: select user_id from @@t
  patched: select customer_id as user_id from @@t

- name: databricks_catalog_config_namesake
  table: wh.dbt.t
  settings: {database: wh, schema: dbt}
  dialect: databricks
  files:
    models/t.sql: "{{ config(catalog='gold') }} select 1 as user_id"
  sql: select user_id from @@t

- name: dispatched_schema_macro
  table: wh.marts.t
  files:
    macros/n.sql: '{% macro default__generate_schema_name(c, node) -%}{{ c }}{%- endmacro %}'
    models/t.sql: "{{ config(schema='marts') }} select 1 as user_id"
  sql: select user_id from @@t
  patched: select customer_id as user_id from @@t

- name: schema_macro_with_node_config
  table: wh.marts.t
  files:
    macros/n.sql: "{% macro generate_schema_name(c, node) -%}{% if node.config.materialized == 'table' %}{{ c }}{% else %}views{% endif %}{%- endmacro %}"
    models/t.sql: "{{ config(schema='marts', materialized='table') }} select 1 as user_id"
  sql: select user_id from @@t
  patched: select customer_id as user_id from @@t

- name: schema_macro_with_node_tags
  table: wh.secure.t
  files:
    macros/n.sql: "{% macro generate_schema_name(c, node) -%}{% if 'pii' in node.tags %}secure{% else %}{{ c }}{% endif %}{%- endmacro %}"
    models/t.sql: "{{ config(schema='marts', tags=['pii']) }} select 1 as user_id"
  sql: select user_id from @@t
  manual:
  - "models/model.sql:1: ref('t') is t, whose schema is not known"

- name: installed_packages_schema_macro_is_ignored
  table: wh.main.t
  files:
    dbt_packages/p/dbt_project.yml: |
      name: p
    dbt_packages/p/macros/n.sql: '{% macro generate_schema_name(c, node) -%}pkg{%- endmacro %}'
    models/t.sql: select 1 as user_id
  sql: select user_id from @@t
  patched: select customer_id as user_id from @@t

- name: version_zero
  table: wh.main.t_v1
  files:
    models/v.yml: 'models: [{name: t, latest_version: 1, versions: [{v: 0}, {v: 1}, {v: 1.5}]}]'
    models/t_v0.sql: select 1 as user_id
    models/t_v1.sql: select 1 as user_id
    models/t_v1.5.sql: select 1 as user_id
  sql: select user_id from {{ ref('t', v=0) }}

- name: version_with_a_dot
  table: wh.main.t_v1_5
  files:
    models/v.yml: 'models: [{name: t, latest_version: 1, versions: [{v: 0}, {v: 1}, {v: 1.5}]}]'
    models/t_v0.sql: select 1 as user_id
    models/t_v1.sql: select 1 as user_id
    models/t_v1.5.sql: select 1 as user_id
  sql: select user_id from {{ ref('t', v=1.5) }}
  patched: select customer_id as user_id from {{ ref('t', v=1.5) }}

- name: mesh_ref_and_a_raw_table
  tables: {wh.raw.orders: {ids: [source.core.shop.orders]}, wh.marts.revenue: {ids: [model.core.fct_sales]}}
  files:
    models/sources.yml: ''
  sql: select user_id from {{ ref('core','fct_sales') }}

- name: mesh_ref_and_a_raw_namesake
  tables: {wh.legacy.orders: null, wh.raw.orders: {ids: [source.core.shop.orders]}, wh.marts.fct_orders: {ids: [model.core.orders]}}
  files:
    models/sources.yml: ''
  sql: select user_id from {{ ref('core','orders') }}
  manual:
  - "models/model.sql:1: ref('core', 'orders') may only share its name"

- name: propagate_to_a_namesake_in_another_database
  strategy: propagate
  files:
    macros/n.sql: '{% macro generate_schema_name(c, node) %}{{ c if c else target.schema }}{% endmacro %}'
    models/sales.sql: "{{ config(schema='marts') }} select user_id from @orders"
  sql: select max(user_id) as m from old_wh.marts.sales
  after:
    models/sales.sql: "{{ config(schema='marts') }} select customer_id as user_id from @orders"

- name: propagate_from_an_ephemeral_to_a_written_name
  strategy: propagate
  settings: {database: wh, schema: raw}
  files:
    models/users.sql: "{{ config(materialized='ephemeral') }} select user_id from @orders"
  sql: select max(user_id) as m from @users
  after:
    models/users.sql: "{{ config(materialized='ephemeral') }} select customer_id from @orders"
  outputs: [wh.raw.users]

- name: drop_passed_to_a_raw_namesake
  drop: [user_id]
  files:
    models/users.sql: select order_id, user_id from @orders
  sql: select max(user_id) as m from @users
  after:
    models/users.sql: select order_id from @orders
  outputs: [users]

- name: propagate_beside_a_raw_namesake
  strategy: propagate
  files:
    models/users.sql: select user_id from @orders
  sql: select max(user_id) as m from @users
  after:
    models/users.sql: select customer_id from @orders
  outputs: [users]

- name: model_changes_over_env_source_namesake
  table: wh.marts.orders
  tables: {wh.marts.orders: user_id}
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: '{{ env_var(''RAW'') }}', tables: [{name: orders}]}]"
    models/orders.sql: select 1 as user_id from @orders
  sql: select user_id from @@orders
  manual:
  - "models/model.sql:1: ref('orders') may only share its name"

- name: propagate_under_a_cte_to_a_source
  strategy: propagate
  files:
    macros/n.sql: '{% macro generate_schema_name(c, node) %}{{ c if c else target.schema }}{% endmacro %}'
    models/own.yml: 'sources: [{name: own, schema: marts, tables: [{name: sales}]}]'
    models/sales.sql: "{{ config(schema='marts') }} with sales as (select user_id from @orders) select * from sales"
  sql: select max(user_id) as m from {{ source('own','sales') }}
  after:
    models/sales.sql: "{{ config(schema='marts') }} with sales as (select customer_id from @orders) select * from sales"
    models/model.sql: select max(customer_id) as m from {{ source('own','sales') }}
  outputs: [marts.sales]

- name: staging_model_named_as_its_source_in_the_default_database
  table: raw.shop.orders
  tables: {wh.raw.orders: null, wh.legacy.orders: null}
  files:
    macros/n.sql: '{% macro generate_schema_name(c, node) %}{{ c if c else target.schema }}{% endmacro %}'
    models/sources.yml: 'sources: [{name: shop, database: raw, tables: [{name: orders}]}]'
    models/orders.sql: "{{ config(schema='shop') }} select user_id from @orders"
  sql: select user_id from @@orders
  after:
    models/orders.sql: "{{ config(schema='shop') }} select customer_id as user_id from @orders"

- name: a_model_that_is_declared_as_a_source_too
  table: marts.sales
  settings: {schema: marts}
  files:
    models/own.yml: "sources: [{name: marts, tables: [{name: sales}]}]"
    models/sales.sql: select 1 as user_id
  sql: select max(user_id) as m from @@sales
  patched: select max(customer_id) as m from @@sales

- name: two_projects_have_the_model_and_neither_has_a_schema
  plain: true
  settings: {database: null, schema: null}
  table: marts.totals
  rename: {user_id: buyer_id}
  files:
    one/dbt_project.yml: "name: one"
    one/models/totals.sql: select 1 as user_id
    one/models/top.sql: select user_id from {{ ref('totals') }}
    two/dbt_project.yml: "name: two"
    two/models/totals.sql: select 2 as user_id
  manual: ["one/models/top.sql:1: fits two/models/totals.sql too"]
