# Tables that are renamed or moved, in a dbt project.
- name: a_rename_is_one_identifier
  move_to: wh.raw.purchases
  files:
    models/sources.yml: &plain |
      sources:
        - name: shop
          database: wh
          schema: raw
          tables:
            - name: orders  # one row for each order
            - name: users
    models/a.sql: select order_id from @orders
    models/b.py: "def model(dbt, session):\n    return dbt.source('shop', 'orders')\n"
    models/c.sql: select order_id from {{ shop_table('orders') }}
  after:
    models/sources.yml: &renamed |
      sources:
        - name: shop
          database: wh
          schema: raw
          tables:
            - name: orders  # one row for each order
              identifier: purchases
            - name: users
- name: undone_it_is_removed
  table: wh.raw.purchases
  move_to: wh.raw.orders
  files: {models/sources.yml: *renamed, models/a.sql: select order_id from @orders}
  after: {models/sources.yml: *plain}
- name: a_later_column_change_finds_its_readers
  table: wh.raw.purchases
  rename: {user_id: customer_id}
  files: {models/sources.yml: *renamed, models/a.sql: select user_id from @orders}
  after: {models/a.sql: select customer_id as user_id from @orders}
- name: qualifiers_written_names_and_macros
  move_to: wh.raw.purchases
  files:
    models/sources.yml: *plain
    models/a.sql: select orders.order_id from @orders
    models/b.sql: "select amount from {% if var('all', false) %}raw.orders{% else %}@orders{% endif %}"
    models/c.sql: "{% set t = 'raw.orders' %}select amount from {{ t }}"
    models/d.sql: "{{ big() }}"
    macros/big.sql: "{% macro big() %}select amount from raw.orders where amount > 9{% endmacro %}"
  after:
    models/sources.yml: *renamed
    models/a.sql: select orders.order_id from @orders as orders
    models/b.sql: "select amount from {% if var('all', false) %}raw.purchases{% else %}@orders{% endif %}"
    models/c.sql: "{% set t = 'raw.purchases' %}select amount from {{ t }}"
    macros/big.sql: "{% macro big() %}select amount from raw.purchases where amount > 9{% endmacro %}"
- name: with_a_renamed_column
  move_to: wh.raw.purchases
  rename: {user_id: customer_id}
  files:
    models/sources.yml: "sources:\n  - {name: shop, schema: raw, tables: [{name: orders, columns: [{name: user_id}]}]}\n"
    models/a.sql: select user_id from @orders
  after:
    models/sources.yml: "sources:\n  - {name: shop, schema: raw, tables: [{name: orders, identifier: purchases, columns: [{name: customer_id}]}]}\n"
    models/a.sql: select customer_id as user_id from @orders
- name: a_whole_source_is_one_schema
  move_to: wh.landing.orders
  also: [{table: wh.raw.users, move_to: wh.landing.users}]
  files: {models/sources.yml: *plain, models/a.sql: select order_id from @orders join @users using (user_id)}
  after:
    models/sources.yml: |
      sources:
        - name: shop
          database: wh
          schema: landing
          tables:
            - name: orders  # one row for each order
            - name: users
- name: a_schema_and_a_database_are_added
  move_to: lake.landing.orders
  settings: {database: wh}
  files: {models/sources.yml: &bare "sources:\r\n- name: raw\r\n  tables:\r\n  - name: orders\r\n"}
  after: {models/sources.yml: &placed "sources:\r\n- name: raw\r\n  schema: landing\r\n  database: lake\r\n  tables:\r\n  - name: orders\r\n"}
- name: and_removed_again
  table: lake.landing.orders
  move_to: wh.raw.orders
  settings: {database: wh}
  files: {models/sources.yml: *placed}
  after: {models/sources.yml: *bare}
- name: one_table_leaves
  move_to: wh.landing.orders
  files:
    models/sources.yml: &whole |
      sources:
        - name: shop
          schema: raw
          loader: fivetran
          freshness: {warn_after: {count: 1, period: day}}
          tables:
            - name: users
              columns:
                - name: last_order
                  tests: [{relationships: {to: "source('shop', 'orders')", field: order_id}}]
            # Loaded hourly.
            - name: orders
              columns:
                - name: order_id
                  tests: [unique]
    models/a.sql: select order_id from @orders join @users using (user_id)
    macros/m.sql: &macro '{% macro m() %}{{ source(source_name="shop", table_name="orders") }}{% endmacro %}'
    tests/t.sql: &test select 1 from @orders where amount < 0
    models/e.yml: &exposure "exposures:\n  - name: e\n    depends_on: ['source(''shop'', ''orders'')']\n"
  after:
    models/sources.yml: &split |
      sources:
        - name: shop
          schema: raw
          loader: fivetran
          freshness: {warn_after: {count: 1, period: day}}
          tables:
            - name: users
              columns:
                - name: last_order
                  tests: [{relationships: {to: "source('shop_landing', 'orders')", field: order_id}}]
        - name: shop_landing
          schema: landing
          loader: fivetran
          freshness: {warn_after: {count: 1, period: day}}
          tables:
            # Loaded hourly.
            - name: orders
              columns:
                - name: order_id
                  tests: [unique]
    models/a.sql: &follows select order_id from {{ source('shop_landing', 'orders') }} join @users using (user_id)
    macros/m.sql: '{% macro m() %}{{ source(source_name="shop_landing", table_name="orders") }}{% endmacro %}'
    tests/t.sql: select 1 from {{ source('shop_landing', 'orders') }} where amount < 0
    models/e.yml: "exposures:\n  - name: e\n    depends_on: ['source(''shop_landing'', ''orders'')']\n"
- name: and_comes_back
  table: wh.landing.orders
  move_to: wh.raw.orders
  files: {models/sources.yml: *split, models/a.sql: *follows}
  after: {models/sources.yml: *whole, models/a.sql: select order_id from @orders join @users using (user_id)}
- name: a_call_within_the_entry_follows_too
  move_to: wh.landing.orders
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          meta: &meta {team: data}
          tables: [{name: orders, tests: [{relationships: {to: "source('shop', 'orders')"}}]}, {name: users}]
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          meta: &meta {team: data}
          tables: [{name: users}]
        - name: shop_landing
          schema: landing
          meta: {team: data}
          tables: [{name: orders, tests: [{relationships: {to: "source('shop_landing', 'orders')"}}]}]
- name: an_existing_source_takes_it
  move_to: wh.landing.purchases
  files:
    models/sources.yml: *plain
    models/landing.yml: "sources:\n- name: landing\n  database: wh\n  tables:\n  - name: events"
    models/a.sql: select order_id from @orders
  after:
    models/sources.yml: &users "sources:\n  - name: shop\n    database: wh\n    schema: raw\n    tables:\n      - name: users\n"
    models/landing.yml: "sources:\n- name: landing\n  database: wh\n  tables:\n  - name: events\n  - name: orders  # one row for each order\n    identifier: purchases"
    models/a.sql: select order_id from {{ source('landing', 'orders') }}
- name: but_not_one_with_other_settings
  move_to: wh.landing.orders
  files:
    models/sources.yml: *plain
    models/landing.yml: "sources:\n- name: landing\n  database: wh\n  tags: [hourly]\n  tables:\n  - name: events\n"
  after:
    models/sources.yml: |
      sources:
        - name: shop
          database: wh
          schema: raw
          tables:
            - name: users
        - name: shop_landing
          database: wh
          schema: landing
          tables:
            - name: orders  # one row for each order
- name: an_anchor_stays_before_its_use
  move_to: wh.landing.orders
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              columns: &keys [{name: user_id}]
            - name: users
              columns: *keys
  after:
    models/sources.yml: |
      sources:
        - name: shop_landing
          schema: landing
          tables:
            - name: orders
              columns: &keys [{name: user_id}]
        - name: shop
          schema: raw
          tables:
            - name: users
              columns: *keys
- name: a_computed_call_cannot_follow
  move_to: wh.landing.orders
  files: {models/sources.yml: *plain, models/a.sql: "select order_id from {{ shop_table('orders') }}"}
  manual: ["models/sources.yml:6: models/a.sql computes"]
- name: settings_by_the_sources_name
  move_to: wh.landing.orders
  files:
    models/sources.yml: *plain
    dbt_project.yml: "name: store\nsources: {store: {shop: {+enabled: true}}}\n"
  manual: ["models/sources.yml:6: dbt_project.yml has settings"]
- name: a_template_for_the_part_that_changes
  move_to: wh.landing.orders
  files:
    models/sources.yml: "sources:\n  - name: shop\n    schema: \"{{ var('s', 'raw') }}\"\n    tables:\n      - name: orders\n"
    models/a.sql: select * from @orders
  manual: ["models/sources.yml:3: its schema is a template"]
- name: a_template_for_a_part_that_stays
  move_to: wh.raw.purchases
  files:
    models/sources.yml: "sources:\n  - name: shop\n    schema: \"{{ var('s', 'raw') }}\"\n    tables:\n      - {name: o, identifier: 'ORDERS'}\n"
  after:
    models/sources.yml: "sources:\n  - name: shop\n    schema: \"{{ var('s', 'raw') }}\"\n    tables:\n      - {name: o, identifier: 'PURCHASES'}\n"
- name: a_schema_that_an_anchor_shares
  move_to: wh.landing.orders
  files:
    models/sources.yml: "sources:\n  - {name: shop, schema: &s raw, tables: [{name: orders}]}\n  - {name: b, schema: *s, tables: [{name: users}]}\n"
  manual: ["models/sources.yml:2: b.users would have another name"]
- name: a_package_declares_it
  move_to: wh.raw.purchases
  files:
    models/sources.yml: ""
    dbt_packages/p/dbt_project.yml: "name: p\n"
    dbt_packages/p/models/sources.yml: *plain
    models/a.sql: select order_id from @orders
  manual: ["dbt_packages/p/models/sources.yml:6: installed package p"]
- name: a_model_reads_both_tables
  move_to: wh.raw.purchases
  files:
    models/sources.yml: "sources:\n  - {name: shop, schema: raw, tables: [{name: orders}, {name: purchases}]}\n"
    models/a.sql: select amount from @orders union all select amount from @purchases
  manual: ["models/a.sql:1: names both tables", "models/sources.yml:2: read one twice"]
- name: the_name_is_in_the_output
  move_to: wh.raw.purchases
  files:
    models/sources.yml: *plain
    models/a.sql: "select '{{ source('shop', 'orders').name }}' as origin from @orders"
  after: {models/sources.yml: *renamed}
  manual: ["models/a.sql:1: hold something else"]
- name: snowflake_is_quoted_only_if_asked
  dialect: snowflake
  move_to: wh.raw.purchases
  files:
    models/sources.yml: "sources:\n  - {name: shop, schema: raw, quoting: {identifier: true}, tables: [{name: ORDERS}]}\n"
  after:
    models/sources.yml: "sources:\n  - {name: shop, schema: raw, quoting: {identifier: true}, tables: [{name: ORDERS, identifier: PURCHASES}]}\n"
- name: the_catalog_still_has_the_sources_id
  move_to: wh.raw.purchases
  tables: {wh.raw.orders: {ids: [source.shop.shop.orders]}}
  files: {models/sources.yml: *plain, models/a.sql: select * from @orders}
  after: {models/sources.yml: *renamed}
- name: a_ref_follows_its_model
  table: wh.marts.sales
  move_to: wh.marts.revenue
  settings: {database: wh, schema: marts}
  tables: {wh.marts.sales: {ids: [model.shop.sales]}}
  files:
    models/sales.sql: "{{ config(alias='revenue') }} select * from @orders"
    models/a.sql: select * from @@sales
    models/b.sql: select amount from marts.sales
  after: {models/b.sql: select amount from marts.revenue}
- name: a_model_that_still_builds_the_old_table
  table: wh.marts.sales
  move_to: wh.marts.revenue
  settings: {database: wh, schema: marts}
  files:
    models/sales.sql: select * from @orders
    models/a.sql: select * from @@sales
    models/b.sql: select amount from marts.sales
  after: {models/b.sql: select amount from marts.revenue}
  manual: ["models/sales.sql:1: still builds the old table"]
