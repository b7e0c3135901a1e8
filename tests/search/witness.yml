# What no format explains.

- name: meta_of_the_changed_table
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              columns:
                - name: user_id
              meta: {masked_by: user_id}
            - name: users
              meta: {masked_by: user_id}
  left: [models/sources.yml:8]
  fixed:
    models/sources.yml: |
      sources: [{name: shop, schema: raw, tables: [{name: orders, meta: {masked_by: customer_id}}]}]

- name: line_is_that_of_the_original_file
  drop: [coupon]
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              columns:
                - name: coupon
                  description: What was typed at the till
                - name: amount
              meta: {filter: coupon is null}
  left: [models/sources.yml:10]

- name: custom_test_of_another_table_by_the_sources_name
  files:
    models/users.sql: select user_id from @users
    models/users.yml: |
      models:
        - name: users
          columns:
            - name: user_id
              tests:
                - has_rows_in:
                    parent: source('shop_alias', 'purchases')
                    key: user_id
                - has_rows_in:
                    parent: source('old_shop', 'orders')
                    key: user_id
  left: [models/users.yml:8]

- name: exposure
  files:
    models/exposures.yml: |
      exposures:
        - name: buyers
          description: Counts user_id
          depends_on: ["source('shop', 'orders')"]
          meta: {columns: [user_id]}
        - name: people
          depends_on: ["source('shop', 'users')"]
          meta: {columns: [user_id]}
  left: [models/exposures.yml:5]

- name: vars_for_a_package_that_is_not_installed
  files:
    dbt_project.yml: |
      name: shop
      vars:
        sessions:
          sessions__events: "{{ source('shop', 'orders') }}"
          sessions__key: user_id
  left: [dbt_project.yml:5]

- name: file_outside_the_paths_of_dbt
  files:
    adhoc/buyers.sql: |
      --user_id
      select user_id from {{ source('shop_alias', 'purchases') }}
  left: [adhoc/buyers.sql:2]
  fixed:
    adhoc/buyers.sql: select customer_id as user_id from {{ source('shop_alias', 'purchases') }}

- name: statement_in_a_string
  blind: true
  plain: true
  files:
    job.sql: |
      select 'user_id' as label, amount from raw.orders;
      select * from dblink('wh', 'select user_id from raw.orders');
  left: [job.sql:2]
  fixed:
    job.sql: select * from dblink('wh', 'select customer_id from raw.orders');

- name: meta_of_a_model_whose_column_follows
  strategy: propagate
  files:
    models/stg.sql: select order_id, user_id from @orders
    models/exposures.yml: |
      exposures:
        - {name: buyers, depends_on: ["ref('stg')"], meta: {key: user_id}}
  left: [models/exposures.yml:2]

# What the engine would have had to find.

- name: blind_to_models_and_scripts
  blind: true
  plain: true
  files:
    dbt/dbt_project.yml: "name: shop"
    dbt/models/sources.yml: "sources: [{name: shop, schema: raw, tables: [{name: purchases, identifier: orders}]}]"
    dbt/models/by_source.sql: "select order_id\nfrom @purchases where user_id > 0"
    dbt/models/by_star.sql: select * from wh.raw.orders
    dbt/models/other_column.sql: select o.amount, u.user_id from @purchases o, raw.users u
    dbt/models/repaired.sql: select customer_id as user_id from @purchases order by user_id
    view.sql: create view v as select user_id from raw.orders
  left: [dbt/models/by_source.sql:2, dbt/models/by_star.sql:1, view.sql:1]

- name: blind_to_a_name_in_another_file
  blind: true
  files:
    macros/m.sql: "{% macro sales() %}@orders{% endmacro %}"
    dbt_project.yml: "{name: shop, vars: {key: user_id}}"
    models/a.sql: "select order_id from @orders\nwhere {{ is_known_user() }}"
    models/b.sql: select user_id from {{ sales() }}
    models/c.sql: select {{ var('key') }} as k from @orders
    models/d.sql: select o.order_id from @orders o where o.amount in (select 1 from @users where {{ is_known_user() }})
  left: [models/a.sql:2, models/b.sql:1, models/c.sql:1]

- name: blind_to_what_cannot_be_bound
  blind: true
  files:
    models/jinja.sql: "select user_id from @orders {% if"
    models/other.sql: "select user_id from {{ source('old_shop', 'orders') }} {% if"
    models/sql.sql: select user_id from @orders where where
    models/python.py: "def model(dbt, session):\n    return dbt.source('shop', 'orders').select('user_id')"
    macros/operation.sql: "{% macro count() %}{% do run_query('select user_id from raw.orders') %}{% endmacro %}"
  left: [macros/operation.sql:1, models/jinja.sql:1, models/python.py:2, models/sql.sql:1]

- name: blind_to_text_that_is_never_rendered
  blind: true
  files:
    macros/m.sql: "{% macro unless_ignored() %}{% endmacro %}"
    models/a.sql: |
      {% macro unused() %}where user_id > 0{% endmacro %}
      select order_id from @orders
    models/b.sql: |
      {% macro unused() %}@orders{% endmacro %}
      select user_id from @users
  left: [models/a.sql:1, models/b.sql:2]

- name: blind_to_a_table_that_is_passed_as_a_string
  blind: true
  files:
    models/a.sql: "{{ acme.latest_rows(source_name='shop', table_name='orders', key='user_id') }}"
    models/b.sql: "select\nuser_id from latest_rows('raw.orders')"
    models/c.sql: select user_id, 'orders' as origin, lower('orders') as kind from @users
    models/d.sql: select user_id from latest_rows('legacy.orders')
  left: [models/a.sql:1, models/b.sql:2]

- name: blind_to_a_macro_that_no_model_renders_in_full
  blind: true
  files:
    macros/m.sql: |
      {% macro counted() %}select count(*) as n from @orders
      {% macro unused() %}where user_id > 0{% endmacro %}{% endmacro %}
    models/a.sql: "{{ counted() }}"
  left: [macros/m.sql:2]

- name: blind_to_yaml
  blind: true
  files:
    dbt_project.yml: |
      name: shop
      on-run-end: "insert into audit select max(user_id) from raw.orders"
      sources:
        shop: {shop: {orders: {+event_time: user_id}, users: {+event_time: user_id}}}
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          loaded_at_field: user_id
          tables:
            - name: orders
              columns:
                - {name: user_id, tests: [not_null]}
            - name: users
              columns:
                - name: user_id
                  tests:
                    - relationships:
                        to: source('shop', 'orders')
                        field: user_id
      unit_tests:
        - name: t
          model: a
          given: [{input: "source('shop', 'orders')", rows: [{user_id: 1}]}]
          expect: {rows: [{user_id: 1}]}
      semantic_models:
        - name: sales
          model: source('shop', 'orders')
          entities: [{name: user_id, type: foreign}]
  left: [dbt_project.yml:2, dbt_project.yml:4, models/sources.yml:4, models/sources.yml:8, models/sources.yml:15,
         models/sources.yml:19, models/sources.yml:24]

- name: blind_to_a_dropped_table
  blind: true
  drop_table: true
  files:
    models/a.sql: select 1 as one from @orders
    models/b.sql: select 'orders' as orders from {{ source('old_shop', 'orders') }}
  left: [models/a.sql:1]

# What needs no one.

- name: other_tables_outputs_comments_and_data
  files:
    models/a.sql: |
      {{ config(unique_key='user_id') }}
      {% set labels = {'user_id': 'Buyer'} %}{% set user_id = 7 %}
      {# user_id #} --user_id
      with buyers as (select user_id, 'user_id' as source from @orders)
      select b.user_id, u.user_id as same, '{{ labels["user_id"] }}' as label, {{ user_id }} as seven
      from buyers b join @users u using (user_id)
    models/b.sql: select user_id from {{ source('old_shop', 'orders') }}

- name: entries_of_other_tables
  files:
    dbt_project.yml: |
      name: shop
      vars: {key: user_id, sales: "{{ source('shop', 'orders') }}"}
      models: {shop: {orders: {+unique_key: user_id}}}
    models/orders/a.sql: select {{ var('key') }} as user_id from @users where 1 in (select 1 from {{ var('sales') }})
    models/a.yml: |
      models:
        - name: a
          description: The user_id of raw.orders
          meta: {domain: orders}
          config: {unique_key: user_id}
          columns:
            - name: user_id
              tests:
                - relationships: {to: "source('shop', 'orders')", field: order_id, config: {where: user_id > 0}}

- name: column_named_like_a_key_of_yaml
  rename: {status: state}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              meta: {status: live}
              tags: [status]
              columns:
                - name: order_id
                  tests: [{relationships: {to: "source('shop', 'users')", field: status}}]

- name: column_that_starts_with_an_underscore_beside_tables_of_any_name
  rename: {_synced: _loaded}
  tables: {wh.raw.orders: "order_id:int _synced:timestamp"}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - {name: orders, loaded_at_field: _synced}
            - {name: users, loaded_at_field: _synced, identifier: "{{ var('users_identifier', 'users') }}"}

- name: macro_that_a_model_renders
  files:
    macros/m.sql: |
      {% macro buyers() %}select u.user_id from @orders o join @users u on u.referrer_id = o.order_id{% endmacro %}
      {% macro people() %}select user_id from @users{% endmacro %}
    models/a.sql: "{{ buyers() }}"

- name: definitions_and_statements_about_other_tables
  plain: true
  files:
    setup.sql: |
      comment on column raw.orders.user_id is 'The buyer';
      grant select on raw.orders to analyst;
      create index by_user on raw.users (user_id);

- name: variables_of_a_templated_script
  plain: true
  files:
    job.sql.j2: "select amount from raw.orders {% if params.user_id %}where order_id = {{ params.user_id }}{% endif %}"

- name: applied_migration
  plain: true
  files:
    db/V1__backfill.sql: update raw.orders set amount = 0 where user_id is null;

- name: retype_that_is_only_carried
  retype: {user_id: text}
  files:
    models/a.sql: select user_id from @orders
    models/sources.yml: |
      sources:
        - {name: shop, schema: raw, tables: [{name: orders, columns: [{name: user_id, tests: [not_null]}]}]}

- name: last_part_of_a_flat_name_is_another_column
  dialect: postgres
  tables: {wh.raw.orders: 'id:int user.id:int'}
  rename: {user.id: uid}
  flat: [user.id]
  files: {jobs/export.py: 'run("select id from raw.orders", user=user)'}
  sql: select id, "user.id" from @orders

- name: flat_name_that_the_engine_misses
  dialect: postgres
  blind: true
  tables: {wh.raw.orders: 'id:int user.id:int'}
  rename: {user.id: uid}
  flat: [user.id]
  sql: "select id,\n\"user.id\" from @orders"
  left: ["models/model.sql:2"]

- name: a_dot_within_quotes_within_a_string
  dialect: snowflake
  sql: select user_id from identifier('wh."raw.orders"')
  left: ["models/model.sql:1"]

- name: the_name_of_a_block_of_vars_is_no_name_of_the_table
  files:
    dbt_project.yml: "{name: shop, vars: {shop: {sales: orders}}}"
    checks/compare.sql: |
      select user_id from {{ var('shop_schema', 'shop') }}.tickets
      join shop.payments using (user_id)

- name: a_block_of_vars_that_is_read_whole_leads_to_the_table
  blind: true
  files:
    dbt_project.yml: "{name: shop, vars: {shop: {sales: orders}}}"
    models/a.sql: select user_id from raw.{{ var('shop').sales }}
  left: [models/a.sql:1]

- name: a_cte_of_the_tables_name_in_a_macro_that_nothing_calls
  files:
    macros/m.sql: "{% macro m() %}with orders as (select 1 as user_id) select o.user_id from orders o{% endmacro %}"

- name: but_not_one_that_reads_the_table
  files:
    macros/m.sql: "{% macro m() %}with orders as (select user_id from orders) select * from orders{% endmacro %}"
  left: [macros/m.sql:1]
