- name: all_inherited_from_the_source
  rename: {ordered_at: placed_at}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          config:
            event_time: ordered_at
            loaded_at_field: ordered_at
            freshness: {warn_after: {count: 1, period: day}, filter: ordered_at > '2020-01-01'}
          tables:
            - name: orders
            - name: users
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          config:
            event_time: ordered_at
            loaded_at_field: ordered_at
            freshness: {warn_after: {count: 1, period: day}, filter: ordered_at > '2020-01-01'}
          tables:
            - name: orders
              config: {loaded_at_field: placed_at, freshness: {filter: placed_at > '2020-01-01'}, event_time: placed_at}
            - name: users

- name: inherited_filter_joins_own_freshness
  rename: {ordered_at: placed_at}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          freshness: {filter: ordered_at is not null}
          tables:
            - name: orders
              freshness:
                warn_after: {count: 1, period: day}
            - name: users
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          freshness: {filter: ordered_at is not null}
          tables:
            - name: orders
              freshness:
                filter: placed_at is not null
                warn_after: {count: 1, period: day}
            - name: users

- name: inheritance_ends
  rename: {ordered_at: placed_at}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          loaded_at_field: ordered_at
          freshness: {filter: ordered_at is not null}
          tables:
            - {name: orders, freshness: null, loaded_at_query: select 1}
            - name: users

- name: inherited_and_dropped
  drop: [ordered_at]
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          loaded_at_field: ordered_at
          tables:
            - name: orders
            - name: users
  manual:
    - 'models/sources.yml:4: wh.raw.orders.ordered_at is dropped, and is named here'

- name: merged_in
  rename: {ordered_at: placed_at}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - &users {name: users, loaded_at_field: ordered_at}
            - <<: *users
              name: orders
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - &users {name: users, loaded_at_field: ordered_at}
            - <<: *users
              name: orders
              loaded_at_field: placed_at

- name: config_shared_by_an_alias
  rename: {ordered_at: placed_at}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - {name: users, config: &config {event_time: ordered_at}}
            - {name: orders, config: *config}
  manual:
    - 'models/sources.yml:5: this names a changed column of wh.raw.orders, but through an anchor that others share'

- name: project_setting_of_the_table
  rename: {ordered_at: placed_at}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
            - name: users
    dbt_project.yml: |
      name: shop
      sources: {shop: {shop: {+event_time: created_at, orders: {+event_time: ordered_at}}}}
  after:
    dbt_project.yml: |
      name: shop
      sources: {shop: {shop: {+event_time: created_at, orders: {+event_time: placed_at}}}}

- name: project_setting_of_a_folder
  rename: {ordered_at: placed_at}
  files:
    models/sources.yml: ''
    models/raw/shop.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
            - name: users
    dbt_project.yml: |
      name: shop
      sources: {shop: {raw: {+event_time: ordered_at}}}
  after:
    models/raw/shop.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              config: {event_time: placed_at}
            - name: users

- name: project_setting_of_another_source
  rename: {ordered_at: placed_at}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
            - name: users
    dbt_project.yml: |
      name: shop
      sources: {shop: {crm: {+event_time: ordered_at}}}

- name: project_filter_of_all_sources
  rename: {ordered_at: placed_at}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
            - name: users
    dbt_project.yml: |
      name: shop
      sources:
        +freshness: {filter: ordered_at is not null}
  manual:
    - 'dbt_project.yml:3: ordered_at changes in wh.raw.orders, but other tables get this setting too; give this one its own'

- name: project_setting_of_a_model_bridges
  rename: {ordered_at: placed_at}
  strategy: propagate
  files:
    models/a.sql: select ordered_at from @orders
    dbt_project.yml: |
      name: shop
      models: {shop: {+event_time: ordered_at}}
  after:
    models/a.sql: select placed_at as ordered_at from @orders

- name: project_settings_of_a_changed_seed
  table: codes
  files:
    seeds/codes.csv: |
      customer_id
      1
    seeds/rates.csv: |
      user_id
      1
    dbt_project.yml: |
      name: shop
      seeds:
        +event_time: user_id
        shop: {codes: {+column_types: {user_id: int}}}
  after:
    dbt_project.yml: |
      name: shop
      seeds:
        +event_time: user_id
        shop: {codes: {+column_types: {customer_id: int}}}
  manual:
    - 'dbt_project.yml:3: user_id changes in codes, but other tables get this setting too; give this one its own'

- name: freshness_of_a_model
  rename: {ordered_at: placed_at}
  strategy: propagate
  files:
    models/a.sql: select ordered_at from @orders
    models/a.yml: |
      models:
        - {name: a, config: {event_time: ordered_at, freshness: {filter: ordered_at is not null}}}
  after:
    models/a.sql: select placed_at from @orders
    models/a.yml: |
      models:
        - {name: a, config: {event_time: placed_at, freshness: {filter: placed_at is not null}}}
  outputs: [a]

- name: predicates_in_properties
  drop: [coupon]
  files:
    models/a.sql: |
      {{ config(materialized='incremental', on_schema_change='append_new_columns') }}
      select order_id, coupon from @orders
    models/a.yml: |
      models:
        - {name: a, config: {incremental_predicates: [DBT_INTERNAL_SOURCE.coupon is not null]}}
  after:
    models/a.sql: |
      {{ config(materialized='incremental', on_schema_change='append_new_columns') }}
      select order_id from @orders
  manual:
    - 'models/a.yml:2: a.coupon is dropped, and is named here'
  outputs: [a]

- name: predicates_in_the_project
  drop: [coupon]
  files:
    models/a.sql: |
      {{ config(materialized='incremental', on_schema_change='append_new_columns') }}
      select order_id, coupon from @orders
    models/view.sql: select order_id, coupon from @orders
    dbt_project.yml: |
      name: shop
      models: {+incremental_predicates: [DBT_INTERNAL_SOURCE.coupon is not null]}
  after:
    models/view.sql: select order_id from @orders
  manual:
    - 'models/a.sql:2: wh.raw.orders.coupon is dropped, and cannot just be left out: a setting in dbt_project.yml, or a hook in YAML, names its column coupon'
  outputs: [view]

- name: predicate_reads_the_table
  files:
    models/a.sql: |
      {% set recent = 'DBT_INTERNAL_DEST.id > (select min(user_id) from ' ~ source('shop', 'orders') ~ ')' %}
      {{ config(materialized='incremental', incremental_predicates=[recent]) }}
      select 1 as id
  manual:
    - 'models/a.sql:2: this predicate may read user_id of wh.raw.orders, and is in no model where an edit could be proved'

- name: predicate_on_a_bridged_column
  strategy: propagate
  files:
    models/a.sql: |-
      {{ config(materialized='incremental', incremental_predicates=['DBT_INTERNAL_DEST.user_id > 0']) }}
      select order_id, user_id from @orders
  after:
    models/a.sql: |-
      {{ config(materialized='incremental', incremental_predicates=['DBT_INTERNAL_DEST.user_id > 0']) }}
      select order_id, customer_id as user_id from @orders

- name: column_types_of_a_file_that_keeps_its_header
  table: codes
  files:
    seeds/codes.csv: |
      user_id
      1
    dbt_project.yml: |
      name: shop
      vars: {types: &types {user_id: int}}
      seeds: {shop: {codes: {+column_types: *types}}}
