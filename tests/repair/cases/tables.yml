# Which table a name means. The catalog has wh.raw.orders and wh.legacy.orders unless a case says otherwise.

- name: model_with_the_name_of_its_source
  files:
    models/sources.yml: &by_target |
      sources:
        - {name: shop, database: wh, schema: "{{ 'raw' if target.name == 'production' else 'raw_dev' }}", tables: [{name: orders}]}
    models/orders.sql: select user_id from @orders
    models/spend.sql: select count(user_id) as n from @@orders
  after: {models/orders.sql: select customer_id as user_id from @orders}
  reads: {models/orders.sql: "source('shop', 'orders') is wh.raw.orders"}

- name: model_with_the_name_of_a_table_that_it_is_built_from
  tables: {wh.raw.orders: null, wh.legacy.orders: null}
  files:
    models/sources.yml: ""
    models/base.sql: select user_id from wh.raw.orders
    models/orders.sql: select user_id from @@base
    models/spend.sql: select count(user_id) as n from @@orders
  after: {models/base.sql: select customer_id as user_id from wh.raw.orders}

- name: alias_with_the_name_of_a_source
  files:
    models/clean.sql: "{{ config(alias='orders') }} select user_id from @orders"
    models/spend.sql: select count(user_id) as n from @@clean
  after: {models/clean.sql: "{{ config(alias='orders') }} select customer_id as user_id from @orders"}

- name: table_of_another_target
  table: wh.raw_dev.orders
  files: {models/sources.yml: *by_target}
  sql: select user_id from @orders
  manual: ["models/model.sql:1: is wh.raw.orders by default"]

- name: table_of_another_target_once_production_is_given
  table: wh.raw_dev.orders
  production: {target: production}
  files: {models/sources.yml: *by_target}
  sql: select user_id from @orders

- name: production_target_with_an_unusual_name
  production: {target: main}
  files:
    models/sources.yml: |
      sources:
        - {name: shop, database: wh, schema: "{{ 'raw' if target.name == 'main' else 'raw_dev' }}", tables: [{name: orders}]}
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: default_for_development
  files:
    models/sources.yml: &by_env |
      sources:
        - {name: shop, database: wh, schema: "{{ env_var('RAW', 'raw_dev') }}", tables: [{name: orders}]}
    models/other_column.sql: select order_id from @orders
    models/fixed.sql: select customer_id as user_id from @orders
  sql: select user_id from @orders
  manual: ["models/model.sql:1: is wh.raw_dev.orders by default; give the values"]

- name: the_development_table_itself_changes
  table: wh.raw_dev.orders
  files: {models/sources.yml: *by_env}
  sql: select user_id from @orders
  manual: ["models/model.sql:1: only by a default for development"]

- name: production_sets_the_variable
  production: {env: {RAW: raw}}
  files: {models/sources.yml: *by_env}
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: production_sets_another_schema
  production: {env: {RAW: legacy}}
  files: {models/sources.yml: *by_env}
  sql: select user_id from @orders

- name: default_that_names_the_table
  sql: select user_id from wh.{{ env_var('RAW', 'raw') }}.orders
  patched: select customer_id as user_id from wh.{{ env_var('RAW', 'raw') }}.orders

- name: default_within_sql
  sql: select user_id from wh.{{ env_var('RAW', 'raw_dev') }}.orders
  manual: ["models/model.sql:1: by default"]

- name: default_beside_text_that_rules_it_out
  sql: select user_id from wh.legacy_{{ env_var('STAGE', 'eu') }}.orders

- name: hole_beside_text_that_rules_it_out
  sql: select user_id from wh.legacy_{{ env_var('STAGE') }}.orders

- name: hole_that_only_one_table_fits
  sql: select user_id from wh.r{{ env_var('REST') }}.orders
  patched: select customer_id as user_id from wh.r{{ env_var('REST') }}.orders
  reads: {models/model.sql: "it names wh.r*.orders, and no other table in the catalog fits"}

- name: hole_that_two_tables_fit
  sql: select user_id from wh.{{ env_var('RAW') }}.orders
  manual: ["models/model.sql:1: fits wh.legacy.orders too"]

- name: hole_without_a_catalog
  tables: {wh.raw.orders: null, wh.legacy.orders: null}
  files: {models/sources.yml: ""}
  sql: select user_id from wh.{{ env_var('RAW') }}.orders
  manual: ["models/model.sql:1: whose schema is not known"]

- name: var_that_production_sets
  production: {vars: {prod: true}}
  files:
    models/sources.yml: |
      sources:
        - {name: shop, database: "{{ 'wh' if var('prod', false) else 'other' }}", schema: raw, tables: [{name: orders}]}
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: table_in_a_var_without_a_value
  files:
    models/other_column.sql: select * from {{ var('feed') }} where order_id > 0
    models/other_table.sql: select user_id, shoe_size from {{ var('feed') }}
    models/other_schema.sql: select user_id from wh.legacy.{{ var('feed') }}
  sql: select user_id from {{ var('feed') }}
  manual: ["models/model.sql:1: does not say which table"]

- name: a_doubtful_table_beside_a_certain_one
  sql: select user_id from @orders union all select user_id from wh.{{ env_var('RAW') }}.orders
  manual: ["models/model.sql:1: its table may be wh.raw.orders"]

- name: a_drop_is_not_passed_on_from_a_doubtful_table
  drop: [coupon]
  files:
    models/sources.yml: *by_env
    models/below.sql: select order_id, coupon from @@model
  sql: select * from @orders
  manual: ["models/model.sql:1: its table may be wh.raw.orders"]

- name: the_catalogs_dbt_node_says_it_is
  tables: {wh.raw.orders: {ids: [source.shop.shop.orders]}}
  files: {models/sources.yml: *by_env}
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders
  reads: {models/model.sql: is the dbt node of wh.raw.orders}

- name: the_catalogs_dbt_node_says_it_is_another
  tables: {wh.legacy.orders: {ids: [source.shop.shop.orders]}}
  files: {models/sources.yml: *by_env}
  sql: select user_id from @orders

- name: the_catalogs_dbt_node_disagrees_with_the_code
  tables: {wh.raw.orders: {ids: [source.shop.old_shop.orders]}}
  sql: select user_id from {{ source('old_shop', 'orders') }}
  manual: ["models/model.sql:1: yet here it is wh.legacy.orders"]

- name: lineage_says_it_is
  tables: {wh.marts.model: {upstreams: [wh.raw.orders]}}
  files:
    models/sources.yml: *by_env
    analyses/not_in_the_catalog.sql: select max(user_id) as m from @orders
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders
  after: {analyses/not_in_the_catalog.sql: select max(customer_id) as m from @orders}
  reads: {models/model.sql: "DataHub's lineage shows"}

- name: lineage_says_it_is_another
  tables: {wh.marts.model: {upstreams: [wh.legacy.orders]}}
  files: {models/sources.yml: *by_env}
  sql: select user_id from @orders

- name: lineage_that_another_input_explains
  tables: {wh.marts.model: {upstreams: [wh.raw.orders]}}
  files: {models/sources.yml: *by_env}
  sql: select a.user_id from @orders a join wh.raw.orders b using (order_id)
  manual: ["models/model.sql:1: its table may be wh.raw.orders"]

- name: undeclared_sources
  tables: {wh.raw.orders: null, wh.legacy.orders: null}
  files:
    models/sources.yml: ""
    models/other.sql: select user_id from {{ source('old', 'orders') }}
  sql: select user_id from {{ source('raw', 'orders') }}
  patched: select customer_id as user_id from {{ source('raw', 'orders') }}
  manual: ["models/other.sql:1: whose schema is not known"]

- name: a_change_that_names_no_schema
  table: orders
  tables: {wh.raw.orders: null, wh.legacy.orders: null}
  sql: select user_id from @orders
  manual: ["models/model.sql:1: fits wh.legacy.orders too"]

- name: a_source_in_the_default_database_beside_one_that_names_the_changed
  table: archive.raw.orders
  tables: {wh.raw.orders: null}
  files:
    models/sources.yml: |
      sources:
        - {name: shop, schema: raw, tables: [{name: orders}]}
        - {name: archive, database: archive, schema: raw, tables: [{name: orders}]}
  sql: select user_id from @orders
  manual: ["models/model.sql:1: its table may be archive.raw.orders"]

# Platforms and instances

- name: namesake_on_another_instance
  dialect: snowflake
  table: snowflake:sandbox.wh.raw.orders
  tables: &instances {wh.raw.orders: null, "snowflake:live.wh.raw.orders": {columns: user_id}, "snowflake:sandbox.wh.raw.orders": {columns: user_id}}
  sql: select user_id from @orders
  manual: ["models/model.sql:1: fits live.wh.raw.orders too"]

- name: namesake_on_another_platform
  dialect: snowflake
  table: postgres:wh.raw.orders
  tables: &platforms {wh.raw.orders: null, "snowflake:wh.raw.orders": {columns: user_id}, "postgres:wh.raw.orders": {columns: user_id}}
  sql: select user_id from @orders

- name: the_namesake_on_its_own_platform
  dialect: snowflake
  table: snowflake:wh.raw.orders
  tables: *platforms
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: another_platform_with_no_namesake
  dialect: snowflake
  table: postgres:wh.raw.orders
  tables: {wh.raw.orders: null, "postgres:wh.raw.orders": {columns: user_id}}
  sql: select user_id from @orders
  manual: ["models/model.sql:1: that table is on postgres"]

- name: a_warehouse_that_is_given_the_nearest_dialect
  dialect: postgres
  table: vertica:wh.raw.orders
  tables: {wh.raw.orders: null, "vertica:wh.raw.orders": {columns: user_id}}
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: one_table_in_a_metastore_and_an_engine
  dialect: trino
  table: glue:raw.orders
  tables: {wh.raw.orders: null, "glue:raw.orders": {columns: user_id}, "trino:wh.raw.orders": {columns: user_id}}
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: an_instance_is_no_database
  dialect: trino
  table: postgres:eu.raw.orders
  tables: {wh.raw.orders: null, "postgres:eu.raw.orders": {columns: user_id, instance: eu}}
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: a_dropped_table_of_two_levels_behind_an_instance
  dialect: trino
  table: athena:lake.raw.orders
  drop_table: true
  tables: {wh.raw.orders: null}
  sql: select user_id from @orders
  manual: ["models/model.sql:1: which is dropped"]

- name: a_lookml_view_is_no_table
  plain: true
  table: looker:shop.view.orders
  files: {q.sql: select user_id from orders}

- name: a_lookml_view_is_no_namesake
  plain: true
  tables: {wh.legacy.orders: null, "looker:shop.view.orders": {columns: user_id}}
  files: {q.sql: select user_id from orders}
  after: {q.sql: select customer_id as user_id from orders}

# BigQuery's shards

- name: wildcards_and_shards
  dialect: bigquery
  plain: true
  files:
    a.sql: select user_id from `wh.raw.orders_2026*`
    b.sql: select user_id from `wh.raw.orders*`
    any_prefix.sql: select user_id from `wh.raw.ord*`
    one_shard.sql: select user_id from wh.raw.orders_20260101
    other_prefix.sql: select user_id from `wh.raw.orders_old_*`
    whole_dataset.sql: select user_id from `wh.raw.*`
  after:
    a.sql: select customer_id as user_id from `wh.raw.orders_2026*`
    b.sql: select customer_id as user_id from `wh.raw.orders*`
  manual: ["any_prefix.sql:1: may be wh.raw.orders", "one_shard.sql:1: may be wh.raw.orders", "whole_dataset.sql:1: may be wh.raw.orders"]

- name: wildcard_in_a_source
  dialect: bigquery
  table: wh.raw.orders_yyyymmdd
  tables: {wh.raw.orders: null, wh.raw.orders_yyyymmdd: user_id}
  files:
    models/sources.yml: "sources: [{name: shop, database: wh, schema: raw, tables: [{name: sales, identifier: orders_20*}]}]"
  sql: select user_id from @sales
  patched: select customer_id as user_id from @sales

# Models of other projects

- name: local_model_with_the_name_of_another_projects
  table: wh.core.sales
  files:
    models/sales.sql: select user_id from {{ ref('core', 'sales') }}
    models/buyers.sql: select user_id from @@sales
  after: {models/sales.sql: "select customer_id as user_id from {{ ref('core', 'sales') }}"}

- name: versions_of_another_projects_model
  table: wh.marts.sales_v2
  tables: {wh.marts.sales_v1: {ids: [model.core.sales.v1]}, wh.marts.sales_v2: {ids: [model.core.sales.v2]}}
  files:
    models/one.sql: select user_id from {{ ref('core', 'sales', v=1) }}
    models/two.sql: select user_id from {{ ref('core', 'sales', version=2) }}
    models/latest.sql: select user_id from {{ ref('core', 'sales') }}
  after: {models/two.sql: "select customer_id as user_id from {{ ref('core', 'sales', version=2) }}"}
  manual: ["models/latest.sql:1: is the latest version"]

- name: alias_of_another_projects_model
  table: wh.marts.revenue
  tables: {wh.marts.revenue: {ids: [model.core.fct_sales], columns: user_id}}
  files:
    models/other.sql: select user_id from {{ ref('core', 'fct_visits') }}
    models/namesake.sql: select user_id from {{ ref('finance', 'revenue') }}
  sql: select * from {{ ref('core', 'fct_sales') }}
  patched: select * rename (customer_id as user_id) from {{ ref('core', 'fct_sales') }}

- name: alias_that_nothing_shows
  table: wh.marts.revenue
  sql: select user_id from {{ ref('core', 'fct_sales') }}
  manual: ["models/model.sql:1: the table of ref('core', 'fct_sales') is not known"]

- name: a_source_is_not_another_projects_model
  sql: select user_id from {{ ref('core', 'orders') }}

# The names of the project's own models

- name: names_from_the_projects_macros
  table: wh.gold.trades
  files:
    macros/names.sql: |
      {% macro generate_schema_name(custom, node) %}{{ node.fqn[1] if target.name == 'prod' else target.schema }}{% endmacro %}
      {% macro generate_alias_name(custom=none, node=none) %}{{ node.name.split('__')[-1] }}{% endmacro %}
    models/gold/gold__trades.sql: select 1 as user_id
    models/silver/silver__trades.sql: select 1 as user_id
    models/gold/a.sql: select max(user_id) as m from @@gold__trades
    models/gold/b.sql: select max(user_id) as m from @@silver__trades
  after: {models/gold/a.sql: select max(customer_id) as m from @@gold__trades}

- name: computed_alias
  table: wh.main.eu_trades
  files:
    models/t.sql: "{% set region = 'eu' %}{{ config(alias=region ~ '_trades') }} select 1 as user_id"
  sql: select max(user_id) as m from @@t
  patched: select max(customer_id) as m from @@t

- name: propagate_to_a_source_and_a_written_name
  strategy: propagate
  settings: {database: wh, schema: main}
  files:
    models/more.yml: "sources: [{name: own, database: wh, schema: main, tables: [{name: staged, identifier: stg}]}]"
    models/stg.sql: select user_id from @orders
    models/a.sql: select max(user_id) as m from {{ source('own', 'staged') }}
    models/b.sql: select max(user_id) as m from wh.main.stg
    models/c.sql: select max(user_id) as m from wh.other.stg
  after:
    models/stg.sql: select customer_id from @orders
    models/a.sql: select max(customer_id) as m from {{ source('own', 'staged') }}
    models/b.sql: select max(customer_id) as m from wh.main.stg
  outputs: [wh.main.stg]

- name: propagate_bridges_under_a_reader_that_may_be
  strategy: propagate
  files:
    models/stg.sql: select user_id from @orders
    models/b.sql: select max(user_id) as m from wh.main.stg
  after: {models/stg.sql: select customer_id as user_id from @orders}

- name: propagate_bridges_at_a_public_model
  strategy: propagate
  files:
    models/stg.sql: select user_id from @orders
    models/mart.sql: select user_id from @@stg
    models/mart.yml: "models: [{name: mart, access: public}]"
  after: {models/stg.sql: select customer_id from @orders, models/mart.sql: select customer_id as user_id from @@stg}
  outputs: [stg]

- name: propagate_bridges_where_yaml_cannot_follow
  strategy: propagate
  files:
    models/stg.sql: select user_id from @orders
    models/other.sql: select user_id from @users
    models/docs.yml: |
      models:
        - {name: stg, columns: [&user {name: user_id, data_tests: [not_null]}]}
        - {name: other, columns: [*user]}
  after: {models/stg.sql: select customer_id as user_id from @orders}
