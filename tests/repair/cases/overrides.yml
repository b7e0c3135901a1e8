# A project's own `source` or `ref` macro decides which table its SQL reads.

- name: source_sent_to_another_schema
  files: &to_legacy
    macros/source.sql: >-
      {% macro source(a, b) %}{{ return(builtins.source(a, b).replace_path(schema='legacy')) }}{% endmacro %}
  sql: select user_id from @orders

- name: the_table_that_a_source_is_sent_to
  table: wh.legacy.orders
  files: *to_legacy
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: the_catalog_knows_only_the_declared_table
  tables: {wh.raw.orders: {ids: [source.shop.shop.orders]}}
  files: *to_legacy
  sql: select user_id from @orders

- name: only_one_source_is_sent_elsewhere
  files:
    macros/source.sql: |-
      {% macro source(source_name, table_name) %}
        {% set found = builtins.source(source_name, table_name) %}
        {% if source_name == 'old_shop' %}{{ return(found.replace_path(schema='raw')) }}{% endif %}
        {{ return(found.incorporate(path={'schema': found.schema ~ '_masked'})) }}
      {% endmacro %}
    models/old.sql: select user_id from {{ source('old_shop', 'orders') }}
  sql: select user_id from @orders
  after:
    models/old.sql: select customer_id as user_id from {{ source('old_shop', 'orders') }}

- name: only_some_tables_are_sent_elsewhere
  files:
    macros/source.sql: |-
      {% macro source(a, b) %}
        {{ builtins.source(a, b).replace_path(schema='masked') if b.startswith('ord') else builtins.source(a, b) }}
      {% endmacro %}
  sql: select user_id from @orders

- name: source_written_as_text
  files:
    macros/source.sql: "{% macro source(a, b) %} -- the views\n wh.{{ a }}_views.{{ b }} {% endmacro %}"
  sql: select user_id from @orders

- name: source_under_another_name
  table: wh.raw.orders_current
  files:
    macros/source.sql: "{% macro source(a, b) %}{{ builtins.source(a, b) }}_current{% endmacro %}"
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: source_sent_elsewhere_only_in_development
  files:
    macros/source.sql: |-
      {% macro source(a, b) %}
        {% if target.name == 'dev' %}(select * from {{ builtins.source(a, b).replace_path(schema='sample') }} limit 9)
        {% else %}{{ builtins.source(a, b).include(database=false) }}{% endif %}
      {% endmacro %}
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: source_sent_elsewhere_for_a_target_that_may_be_production
  files: &by_region
    macros/source.sql: |-
      {% macro source(a, b) %}
        {{ builtins.source(a, b).replace_path(schema='eu') if target.name == 'eu' else builtins.source(a, b) }}
      {% endmacro %}
  sql: select user_id from @orders
  manual: ["models/model.sql:1: only for some targets"]

- name: the_settings_give_that_target
  production: {target: us}
  files: *by_region
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: source_macro_that_cannot_be_followed
  tables: {wh.raw.orders: {ids: [source.shop.shop.orders]}}
  files:
    macros/source.sql: "{% macro source(a, b) %}{{ return(tenants.source(a, b)) }}{% endmacro %}"
    models/other.sql: select user_id from @users
  sql: select user_id from @orders
  manual: ["models/model.sql:1: the project's own macro decides what source('shop', 'orders') reads"]

- name: source_macro_that_picks_columns
  files:
    macros/source.sql: "{% macro source(a, b) %}(select owner as user_id from {{ builtins.source(a, b) }}){% endmacro %}"
  sql: select user_id from @orders
  manual: ["models/model.sql:1: the project's own macro"]

- name: source_macro_that_filters_by_a_column
  files:
    macros/source.sql: "{% macro source(a, b) %}(select * from {{ builtins.source(a, b) }} where user_id > 0){% endmacro %}"
  sql: select user_id from @orders
  manual: ["models/model.sql:1: the project's own macro"]

- name: source_macro_that_asks_who_calls
  files:
    macros/source.sql: |-
      {% macro source(a, b) %}
        {{ builtins.source(a, b).replace_path(schema='masked') if model.name == 'model' else builtins.source(a, b) }}
      {% endmacro %}
  sql: select user_id from @orders
  manual: ["models/model.sql:1: the project's own macro"]

- name: source_of_a_package_for_unit_tests
  files:
    macros/source.sql: "{% macro source() %}{{ return(dbt_unit_testing.source(*varargs, **kwargs)) }}{% endmacro %}"
  sql: select user_id from @orders
  patched: select customer_id as user_id from @orders

- name: ref_without_the_database
  table: wh.marts.sales
  settings: {database: wh, schema: marts}
  files:
    macros/ref.sql: |-
      {% macro ref() %}
        {% set found = builtins.ref(varargs[-1], version=kwargs.get('v')) %}
        {% do return(found.include(database=false)) %}
      {% endmacro %}
    models/sales.sql: select 1 as customer_id
  sql: select user_id from @@sales
  patched: select customer_id as user_id from @@sales

- name: ref_that_falls_back_on_production
  table: wh.marts.sales
  settings: {database: wh, schema: marts}
  files:
    macros/ref.sql: |-
      {% macro ref(name) %}
        {% set node = graph.nodes['model.' ~ project_name ~ '.' ~ name] %}
        {% if adapter.get_relation(node.database, node.schema, node.alias) is not none %}{{ builtins.ref(name) }}
        {% else %}wh.prod.{{ name }}{% endif %}
      {% endmacro %}
    models/sales.sql: select 1 as customer_id
  sql: select user_id from @@sales
  patched: select customer_id as user_id from @@sales

- name: ref_sent_to_another_schema
  table: wh.marts.sales
  settings: {database: wh, schema: marts}
  files:
    macros/ref.sql: &to_published >-
      {% macro ref(name) %}{{ builtins.ref(name).replace_path(schema='published') }}{% endmacro %}
    models/sales.sql: select 1 as customer_id
  sql: select user_id from @@sales
  manual: ["models/model.sql:1: the project's own macro decides what ref('sales') reads"]

- name: no_new_name_is_passed_through_such_a_ref
  strategy: propagate
  files:
    macros/ref.sql: *to_published
    models/sales.sql: select user_id from @orders
  sql: select user_id from @@sales
  after:
    models/sales.sql: select customer_id as user_id from @orders

- name: the_macro_gets_the_name_and_not_the_identifier
  files:
    macros/source.sql: "{% macro source(a, b) %}wh.raw.{{ b }}{% endmacro %}"
  sql: select user_id from {{ source('shop_alias', 'purchases') }}

- name: a_model_that_calls_dbts_own_source
  files: *to_legacy
  sql: select user_id from {{ builtins.source('shop', 'orders') }}
  patched: select customer_id as user_id from {{ builtins.source('shop', 'orders') }}

- name: ref_to_another_project_sent_to_another_schema
  table: wh.core.sales
  tables: {wh.core.sales: {ids: [model.core.sales]}}
  files:
    macros/ref.sql: "{% macro ref() %}{{ builtins.ref(*varargs).replace_path(schema='published') }}{% endmacro %}"
  sql: select user_id from {{ ref('core', 'sales') }}
  manual: ["models/model.sql:1: the project's own macro"]
