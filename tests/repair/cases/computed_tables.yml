# Tables whose names Jinja computes: that their readers are found, and that only the changed one gets a subquery.

- name: loop_over_sources_that_a_macro_lists
  files:
    macros/places.sql: "{% macro places() %}{{ return(['shop', 'old']) }}{% endmacro %}"
    models/old.yml: "sources: [{name: old, database: wh, schema: legacy, tables: [{name: orders}]}]"
  sql: >-
    {% for place in places() %}select max(user_id) as m from {{ source(place, 'orders') }} o
    {{ 'union all' if not loop.last }} {% endfor %}
  patched: >-
    {% for place in places() %}select max(user_id) as m from {% if place == 'shop' %}(select * rename (customer_id as user_id)
    from {{ source(place, 'orders') }}){% else %}{{ source(place, 'orders') }}{% endif %} o
    {{ 'union all' if not loop.last }} {% endfor %}

- name: loop_over_sources_beside_a_read_by_name
  sql: |
    with known as ({% for name in ['orders', 'payments'] %}select user_id from {{ source('shop', name) }} t
    {{ 'union all' if not loop.last }} {% endfor %})
    select o.order_id from @orders o where o.user_id in (select user_id from known)
  edits:
    models/model.sql:
      - ["{{ source('shop', name) }}", "{% if name == 'orders' %}(select * rename (customer_id as user_id) from {{ source('shop', name) }}){% else %}{{ source('shop', name) }}{% endif %}"]
      - [o.user_id, o.customer_id]

- name: a_computed_ref_that_cannot_spell_the_name_is_no_reader
  table: wh.snapshots.plans
  rename: {title: label}
  files:
    macros/cols.sql: >-
      {% macro cols(m) %}{% for c in graph.nodes['model.shop.' ~ m]['columns'] %}{{ c }}, {% endfor %}'{{ env_var('SALT') }}', {{
      dbt_utils.star(from=ref(m)) }}{% endmacro %}
    snapshots/plans.sql: >-
      {% snapshot plans %}{{ config(target_schema='snapshots', strategy='check', check_cols='all', unique_key='id') }}
      select 1 as id, 'a' as title{% endsnapshot %}
    models/b.sql: select 1 as id
  sql: "select {{ cols('b') }} from {{ ref('b') }}"

- &ref_from_a_setting
  name: unrendered_ref_to_a_name_that_another_tag_takes_from_the_environment
  table: wh.marts.revenue
  settings: {database: wh, schema: marts}
  files:
    models/revenue.sql: select 1 as customer_id
    macros/m.sql: |
      {% macro latest() %}{{ graph.nodes['x'].name }}{% endmacro %}
      {% macro chosen() %}{{ return(env_var('MODEL')) }}{% endmacro %}
      {% macro rows_of(model) %}{{ ref(model) }}{% endmacro %}
      {% macro salt(name) %}{{ return(env_var('SALT')) }}{% endmacro %}
  sql: "{% set name = env_var('MODEL') %}select user_id, {{ latest() }} from {{ ref(name) }}"
  manual: ["models/model.sql:1: it may read user_id of wh.marts.revenue, but its Jinja reads graph.nodes"]

- <<: *ref_from_a_setting
  name: unrendered_ref_in_a_loop_over_a_var
  sql: "{% for name in var('models') %}select user_id, {{ latest() }} from {{ ref (name) }}{% endfor %}"

- <<: *ref_from_a_setting
  name: unrendered_ref_to_a_name_in_a_set_block_and_then_a_list
  sql: >-
    {% set name %}{{ var('model') }}{% endset %}{% set names = [] %}{% do names.append(name) %}
    select user_id, {{ latest() }} from {{ ref(names | first) }}

- <<: *ref_from_a_setting
  name: unrendered_ref_to_a_name_that_one_macro_gives_to_another
  sql: select user_id, {{ latest() }} from {{ rows_of(chosen()) }}

- <<: *ref_from_a_setting
  name: unrendered_ref_to_a_name_from_the_target
  sql: "{% set name = target.name %}select user_id, {{ latest() }} from {{ ref(name) }}"

- <<: *ref_from_a_setting
  name: unrendered_ref_beside_a_setting_that_does_not_reach_it
  sql: "{% set pepper = salt('a') %}select user_id, '{{ pepper }}', {{ latest() }} from {{ rows_of('other') }}"
  manual: []

- name: loop_over_entries_with_a_table_each
  sql: >-
    {% for v in [{'table': 'orders'}, {'table': 'payments'}] %}select user_id from {{ source('shop', v.table) }} o
    {{ 'union all' if not loop.last }} {% endfor %}
  patched: >-
    {% for v in [{'table': 'orders'}, {'table': 'payments'}] %}select user_id from {% if v.table == 'orders' %}(select *
    rename (customer_id as user_id) from {{ source('shop', v.table) }}){% else %}{{ source('shop', v.table) }}{% endif %} o
    {{ 'union all' if not loop.last }} {% endfor %}

- name: macro_with_a_loop_and_a_caller_that_never_reads_the_table
  files:
    macros/buyers.sql: >-
      {% macro buyers(place) %}{% for name in ['orders'] %}select user_id from {{ source(place, name) }} t{% endfor %}{% endmacro %}
    models/old.yml: "sources: [{name: old, database: wh, schema: legacy, tables: [{name: orders}]}]"
    models/other.sql: "{{ buyers('old') }}"
  sql: "{{ buyers('shop') }}"
  after:
    macros/buyers.sql: >-
      {% macro buyers(place) %}{% for name in ['orders'] %}select user_id from {% if (place, name) == ('shop', 'orders')
      %}(select * rename (customer_id as user_id) from {{ source(place, name) }}){% else %}{{ source(place, name) }}{% endif
      %} t{% endfor %}{% endmacro %}

- name: macro_that_is_given_the_column_and_the_table
  files:
    macros/latest.sql: >-
      {% macro latest(name, column) %}select max({{ column }}) as {{ column }} from {{ source('shop', name) }} t{% endmacro %}
    models/other.sql: "{{ latest('payments', 'user_id') }}"
    models/prose.yml: "models: [{name: other, description: 'It calls `latest(payments)`.'}]"
  sql: "{% set key = 'user' ~ '_id' %}{{ latest('orders', key) }}"
  after:
    macros/latest.sql: >-
      {% macro latest(name, column) %}select max({{ column }}) as {{ column }} from {% if name == 'orders' %}(select * rename
      (customer_id as user_id) from {{ source('shop', name) }}){% else %}{{ source('shop', name) }}{% endif %} t{% endmacro %}

- name: table_that_a_macro_prints_from_a_var
  files:
    macros/picked.sql: "{% macro picked() %}-- ====\n{{ var('picked') }}{% endmacro %}"
  sql: select user_id from {{ picked() }}
  manual:
    - "models/model.sql:1: its table may be wh.raw.orders"

- name: table_that_a_test_appends_from_a_var
  sql: "{% set all = [] %}{% if all.append(var('picked')) %}{% endif %}select user_id from {{ all[0] }}"
  manual:
    - "models/model.sql:1: its table may be wh.raw.orders"

- name: table_in_a_var_that_the_environment_sets
  files:
    dbt_project.yml: "{name: shop, vars: {picked: \"{{ env_var('PICKED', 'scratch') }}\"}}"
  sql: "{% set name = var('picked') %}select user_id from {{ name }}"
  manual:
    - "models/model.sql:1: its table may be wh.raw.orders"

- name: table_called_after_its_reader
  files:
    models/stg_orders.sql: "select user_id from {{ source('shop', this.name[4:]) }}"
  after:
    models/stg_orders.sql: "select customer_id as user_id from {{ source('shop', this.name[4:]) }}"

- name: table_in_a_setting_from_yaml
  files:
    dbt_project.yml: "{name: shop, models: {+origin: orders}}"
  sql: select user_id from {{ source('shop', config.get('origin')) }}
  patched: select customer_id as user_id from {{ source('shop', config.get('origin')) }}

- name: table_that_a_macro_prints_in_pieces
  files:
    macros/plural.sql: "{% macro plural(word) %}wh.raw.{{ word }}s{% endmacro %}"
  sql: select user_id from {{ plural('order') }}
  patched: select customer_id as user_id from {{ plural('order') }}

- name: computed_table_in_sql_that_cannot_be_bound
  dialect: clickhouse
  files:
    macros/joined.sql: >-
      {% macro joined(kind) %}select o.*, user_id from {{ source('sh' + 'op', kind + 's') }} o
      join {{ source('sh' + 'op', 'ticket' + 's') }} t using (order_id) order by amount with fill interpolate (status){% endmacro %}
  sql: "{{ joined('order') }}"
  manual:
    - "models/model.sql:1: does not follow INTERPOLATE"

- name: parameter_whose_default_is_written_as_null
  files:
    macros/buyers.sql: "{% macro buyers(name=null) %}select max(user_id) as m from {{ source('shop', name) }} t{% endmacro %}"
    models/other.sql: "{{ buyers('payments') }}"
  sql: "{{ buyers('orders') }}"
  after:
    macros/buyers.sql: >-
      {% macro buyers(name=null) %}select max(user_id) as m from {% if name == 'orders' %}(select * rename (customer_id as user_id)
      from {{ source('shop', name) }}){% else %}{{ source('shop', name) }}{% endif %} t{% endmacro %}
