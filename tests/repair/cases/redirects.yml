# A project's own `ref` or `source` macro gives a table of another name.

- name: ref_with_text_after_it
  table: wh.marts.sales_current
  settings: &marts {database: wh, schema: marts}
  files:
    macros/ref.sql: "{% macro ref(name) %}{{ builtins.ref(name) }}_current{% endmacro %}"
    models/sales.sql: select 1 as user_id
  sql: select user_id from @@sales
  manual: &by_macro ["models/model.sql:1: the project's own macro decides"]

- name: ref_with_another_identifier_than_the_alias
  table: wh.marts.prod_revenue
  settings: *marts
  files:
    macros/ref.sql: |-
      {% macro ref(name) %}
        {% set found = builtins.ref(name) %}{{ return(found.replace_path(identifier='prod_' ~ found.identifier)) }}
      {% endmacro %}
    models/sales.sql: "{{ config(alias='revenue') }} select 1 as user_id"
  sql: select user_id from @@sales
  manual: *by_macro

- name: ref_to_another_model_through_a_helper
  table: wh.marts.sales_v2
  settings: *marts
  files:
    macros/ref.sql: |-
      {% macro ref(name) %}{{ return(newest(name)) }}{% endmacro %}
      {% macro newest(name) %}{{ return(builtins.ref(name ~ '_v2')) }}{% endmacro %}
    models/sales_v2.sql: select 1 as customer_id
    models/costs_v2.sql: select 1 as user_id
    models/other.sql: select user_id from @@costs
  sql: select user_id from @@sales
  manual: *by_macro

- name: ref_to_the_model_that_a_var_gives
  table: wh.marts.revenue
  settings: *marts
  files:
    dbt_project.yml: "name: shop\nvars: {moved: {sales: income}}"
    macros/ref.sql: "{% macro ref() %}{{ return(builtins.ref(var('moved').get(varargs[0], varargs[0]))) }}{% endmacro %}"
    models/income.sql: "{{ config(alias='revenue') }} select 1 as customer_id"
    models/costs.sql: select 1 as user_id
    models/other.sql: select user_id from @@costs
  sql: select user_id from @@sales
  manual: *by_macro

- name: no_new_name_for_a_model_that_another_name_leads_to
  strategy: propagate
  settings: *marts
  files: &to_revenue
    macros/ref.sql: "{% macro ref(name) %}{{ return(builtins.ref({'sales': 'revenue'}.get(name, name))) }}{% endmacro %}"
    models/sales.sql: select 1 as user_id
    models/revenue.sql: select user_id from @orders
  sql: select user_id from @@sales
  after:
    models/revenue.sql: select customer_id as user_id from @orders

- name: tests_in_yaml_go_through_the_macro_too
  table: wh.marts.revenue
  settings: *marts
  files:
    <<: *to_revenue
    models/sales.yml: "models: [{name: sales, columns: [{name: user_id, data_tests: [not_null]}]}]"
  manual: ["models/sales.yml:1: the project's own macro decides"]

- name: ref_to_a_source
  files:
    macros/ref.sql: |-
      {% macro ref(name) %}{{ source('shop', name[4:]) if name.startswith('raw_') else builtins.ref(name) }}{% endmacro %}
    models/other.sql: select user_id from @@raw_users
  sql: select user_id from @@raw_orders
  manual: *by_macro

- name: ref_that_pins_a_version
  table: wh.marts.sales_v1
  settings: *marts
  files: &pinned
    <<: &versions
      models/sales.yml: "models: [{name: sales, latest_version: 2, versions: [{v: 1}, {v: 2}]}]"
      models/sales_v1.sql: select 1 as user_id
      models/sales_v2.sql: select 1 as user_id
    macros/ref.sql: "{% macro ref() %}{{ return(builtins.ref(varargs[0], v=1)) }}{% endmacro %}"
  sql: select user_id from @@sales
  manual: *by_macro

- name: no_edit_for_the_version_that_it_passes_over
  table: wh.marts.sales_v2
  settings: *marts
  files: *pinned
  sql: select user_id from @@sales
  manual: *by_macro

- name: ref_that_loses_the_version
  table: wh.marts.sales_v1
  settings: *marts
  files:
    <<: *versions
    macros/ref.sql: "{% macro ref() %}{% do log(kwargs) %}{{ return(builtins.ref(*varargs)) }}{% endmacro %}"
  sql: select user_id from {{ ref('sales', v=1) }}
  manual: *by_macro

- name: ref_that_hands_the_version_on
  table: wh.marts.sales_v1
  settings: *marts
  files:
    <<: *versions
    macros/ref.sql: |-
      {% macro ref() %}{{ builtins.ref(varargs[0], version=kwargs.get('version') or kwargs.get('v')) }}{% endmacro %}
    models/other.sql: select user_id from @@sales
  sql: select user_id from {{ ref('sales', v=1) }}
  patched: select customer_id as user_id from {{ ref('sales', v=1) }}

- name: source_that_gives_another_declared_table
  files:
    macros/source.sql: |-
      {% macro source(a, b) %}{{ builtins.source(a, {'payments': 'orders', 'orders': 'payments'}.get(b, b)) }}{% endmacro %}
    models/other.sql: select user_id from @orders
  sql: select user_id from @payments
  patched: select customer_id as user_id from @payments

- name: source_whose_name_only_the_macro_completes
  files:
    macros/source.sql: "{% macro source(a, b) %}{{ return(builtins.source(a, b ~ 's')) }}{% endmacro %}"
  sql: select user_id from {{ source('shop', 'order') }}
  patched: select customer_id as user_id from {{ source('shop', 'order') }}

- name: source_with_another_name_for_one_caller
  table: wh.raw.orders_masked
  files:
    macros/source.sql: |-
      {% macro source(a, b) %}{{ builtins.source(a, b) }}{{ suffix() }}{% endmacro %}
      {% macro suffix() %}{{ '_masked' if model.name == 'model' }}{% endmacro %}
    models/other.sql: select user_id from @users
  sql: select user_id from @orders
  manual: *by_macro

- name: source_that_filters_a_table_of_another_name
  table: wh.raw.orders_all
  files:
    macros/source.sql: "{% macro source(a, b) %}(select * from {{ builtins.source(a, b) }}_all where live){% endmacro %}"
  sql: select user_id from @orders
  manual: *by_macro

- name: ref_that_passes_over_an_ephemeral_model
  table: wh.marts.revenue
  settings: *marts
  files:
    <<: *to_revenue
    models/sales.sql: "{{ config(materialized='ephemeral') }} select 1 as user_id"
  sql: select user_id from @@sales
  manual: *by_macro

- name: ref_with_an_ending_from_the_environment
  table: wh.marts.sales_blue
  settings: *marts
  files: &coloured
    macros/ref.sql: "{% macro ref(name) %}{{ builtins.ref(name) }}{{ env_var('COLOUR', '') }}{% endmacro %}"
    models/sales.sql: select 1 as user_id
  sql: select user_id from @@sales
  manual: ["models/model.sql:1: is wh.marts.sales by default"]

- name: production_has_no_such_ending
  table: wh.marts.sales_blue
  settings: *marts
  production: {env: {COLOUR: ""}}
  files: *coloured
  sql: select user_id from @@sales

- name: source_with_an_ending_from_the_environment
  table: wh.raw.orders_blue
  files:
    macros/source.sql: "{% macro source(a, b) %}{{ builtins.source(a, b) }}_{{ env_var('COLOUR', 'green') }}{% endmacro %}"
    models/other.sql: select user_id from @users
  sql: select user_id from @orders
  manual: *by_macro
