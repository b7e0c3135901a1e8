# Names that a catalog spells alike, and that are different tables.

# BigQuery's shards beside a plain table

- name: the_catalog_shows_a_plain_table
  dialect: bigquery
  plain: true
  tables: {wh.raw.orders: {is_sharded: false}}
  sql: select user_id from `wh.raw.orders_*`
  manual: ["models/model.sql:1: both the shards orders_* and a plain table"]

- name: the_project_declares_a_plain_table
  dialect: bigquery
  sql: select user_id from `wh.raw.orders_*`
  manual: ["models/model.sql:1: both the shards"]

- name: the_catalog_shows_shards
  dialect: bigquery
  tables: {wh.raw.orders: {is_sharded: true}}
  files: {models/plain.sql: select user_id from @orders}
  sql: select user_id from `wh.raw.orders_*`
  patched: select customer_id as user_id from `wh.raw.orders_*`
  manual: ["models/plain.sql:1: both the shards orders_* and a plain table"]

- name: the_code_reads_both
  dialect: bigquery
  plain: true
  files: &both
    plain.sql: select user_id from wh.raw.orders
    shards.sql: select user_id from `wh.raw.orders_*`
  after: {plain.sql: select customer_id as user_id from wh.raw.orders}
  manual: ["shards.sql:1: both the shards"]

- name: the_plain_table_changes_and_the_shards_are_listed_apart
  dialect: bigquery
  plain: true
  tables: {wh.raw.orders_yyyymmdd: user_id}
  files: *both
  after: {plain.sql: select customer_id as user_id from wh.raw.orders}

- name: the_shards_change_and_are_listed_apart
  dialect: bigquery
  plain: true
  table: wh.raw.orders_yyyymmdd
  tables: {wh.raw.orders_yyyymmdd: user_id}
  files: *both
  after: {shards.sql: select customer_id as user_id from `wh.raw.orders_*`}

- name: one_model_reads_both_as_sources
  dialect: bigquery
  table: wh.raw.orders_yyyymmdd
  tables: {wh.raw.orders_yyyymmdd: user_id}
  files:
    models/sources.yml: >-
      sources: [{name: shop, database: wh, schema: raw, tables: [{name: orders}, {name: days, identifier: orders_*}]}]
  sql: select user_id from @orders union all select user_id from @days
  patched: select user_id from @orders union all select customer_id from @days

# A dot within quotes

- name: quotes_around_schema_and_table
  dialect: postgres
  plain: true
  files:
    a.sql: select user_id from "raw.orders"
    b.sql: select user_id from wh."raw.orders"
    c.sql: select user_id from "wh.raw".orders
    d.sql: select user_id from wh.raw."old.orders"

- name: brackets_around_schema_and_table
  dialect: sqlserver
  sql: select user_id from [raw.orders]

- name: bigquery_quotes_a_whole_name
  dialect: bigquery
  sql: select user_id from `raw.orders`
  patched: select customer_id as user_id from `raw.orders`

- name: identifier_with_a_dot
  files: &dotted
    models/sources.yml: "sources: [{name: shop, database: wh, schema: raw, tables: [{name: old, identifier: old.orders}]}]"
  sql: select user_id from @old

- name: the_table_with_the_dot_changes
  table: wh.raw.old.orders
  files:
    <<: *dotted
    models/written.sql: select user_id from wh.raw."old.orders"
    models/plain.sql: select user_id from wh.raw.orders
  sql: select user_id from @old
  patched: select customer_id as user_id from @old
  after: {models/written.sql: 'select customer_id as user_id from wh.raw."old.orders"'}

- name: a_short_name_may_be_that_of_one_table
  table: raw.orders
  tables: {wh.raw.orders: null}
  sql: select user_id from "raw.orders"
  manual: ["models/model.sql:1: has a dot of its own"]

# Models of one name in several schemas

- name: a_hook_hands_its_own_name_to_a_procedure
  dialect: trino
  files:
    models/orders.sql: >-
      {{ config(post_hook="call admin.alter_properties('{{ model.schema }}', '{{ model.alias }}')") }}
      select user_id from @payments

- name: an_alias_that_differs_only_in_a_schema_for_ci
  table: wh.marts.sales
  files:
    macros/names.sql: |-
      {% macro generate_schema_name(custom, node) %}{{ custom }}{% endmacro %}
      {% macro generate_alias_name(custom, node) %}
        {% if target.schema.startswith('pr_') %}{{ target.schema }}_{{ node.name }}
        {% elif target.schema.startswith('ci_') %}{{ node.name }}
        {% else %}{{ custom }}{% endif %}
      {% endmacro %}
    models/marts_sales.sql: "{{ config(schema='marts', alias='sales') }} select 1 as customer_id"
  sql: select user_id from @@marts_sales
  patched: select customer_id as user_id from @@marts_sales

- name: a_reader_hands_its_own_name_to_a_procedure
  dialect: trino
  files:
    models/orders.sql: >-
      {{ config(post_hook="call admin.alter_properties('{{ model.schema }}', '{{ model.alias }}')") }}
      select user_id from @orders
  after:
    models/orders.sql: >-
      {{ config(post_hook="call admin.alter_properties('{{ model.schema }}', '{{ model.alias }}')") }}
      select customer_id as user_id from @orders

- name: wildcards_with_other_quotes
  dialect: bigquery
  plain: true
  files: {a.sql: select user_id from wh.raw.`orders_*`, b.sql: select user_id from wh.raw.orders_*}
  after:
    a.sql: select customer_id as user_id from wh.raw.`orders_*`
    b.sql: select customer_id as user_id from wh.raw.orders_*
