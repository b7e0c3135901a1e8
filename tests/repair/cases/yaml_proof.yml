- name: new_name_is_a_boolean
  rename: {user_id: 'no'}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: user_id
              data_tests:
                - unique: {column_name: user_id}
              columns:
                - {name: user_id, data_tests: [not_null]}
    models/a.yml: |
      unit_tests:
        - name: t
          model: a
          given:
            - {input: "source('shop', 'orders')", rows: [{user_id: 1}]}
            - {input: "source('shop', 'orders')", format: csv, rows: "order_id,user_id\n1,2"}
            - {input: "source('shop', 'orders')", format: sql, rows: "select 'user_id' as status, 1 as user_id"}
  after:
    models/a.yml: |
      unit_tests:
        - name: t
          model: a
          given:
            - {input: "source('shop', 'orders')", rows: [{"no": 1}]}
            - {input: "source('shop', 'orders')", format: csv, rows: "order_id,no\n1,2"}
            - {input: "source('shop', 'orders')", format: sql, rows: "select 'user_id' as status, 1 as \"no\""}
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "\"no\""
              data_tests:
                - unique: {column_name: "\"no\""}
              columns:
                - {name: "no", quote: true, data_tests: [not_null]}

- name: new_name_is_a_number
  rename: {user_id: '2024'}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: user_id
              data_tests:
                - unique: {column_name: user_id}
              columns:
                - {name: user_id, data_tests: [not_null]}
    models/a.yml: |
      unit_tests:
        - name: t
          model: a
          given:
            - {input: "source('shop', 'orders')", rows: [{user_id: 1}]}
            - {input: "source('shop', 'orders')", format: csv, rows: "order_id,user_id\n1,2"}
            - {input: "source('shop', 'orders')", format: sql, rows: "select 'user_id' as status, 1 as user_id"}
  after:
    models/a.yml: |
      unit_tests:
        - name: t
          model: a
          given:
            - {input: "source('shop', 'orders')", rows: [{"2024": 1}]}
            - {input: "source('shop', 'orders')", format: csv, rows: "order_id,2024\n1,2"}
            - {input: "source('shop', 'orders')", format: sql, rows: "select 'user_id' as status, 1 as \"2024\""}
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "\"2024\""
              data_tests:
                - unique: {column_name: "\"2024\""}
              columns:
                - {name: "2024", quote: true, data_tests: [not_null]}

- name: new_name_has_punctuation
  rename: {user_id: 'it''s: a, #b'}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: user_id
              data_tests:
                - unique: {column_name: user_id}
              columns:
                - {name: user_id, data_tests: [not_null]}
    models/a.yml: |
      unit_tests:
        - name: t
          model: a
          given:
            - {input: "source('shop', 'orders')", rows: [{user_id: 1}]}
            - {input: "source('shop', 'orders')", format: csv, rows: "order_id,user_id\n1,2"}
            - {input: "source('shop', 'orders')", format: sql, rows: "select 'user_id' as status, 1 as user_id"}
  after:
    models/a.yml: |
      unit_tests:
        - name: t
          model: a
          given:
            - {input: "source('shop', 'orders')", rows: [{"it's: a, #b": 1}]}
            - {input: "source('shop', 'orders')", format: csv, rows: "order_id,\"it's: a, #b\"\n1,2"}
            - {input: "source('shop', 'orders')", format: sql, rows: "select 'user_id' as status, 1 as \"it's: a, #b\""}
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "\"it's: a, #b\""
              data_tests:
                - unique: {column_name: "\"it's: a, #b\""}
              columns:
                - {name: "it's: a, #b", quote: true, data_tests: [not_null]}

- name: reserved_on_snowflake
  rename: {user_id: union}
  dialect: snowflake
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: user_id
              data_tests:
                - unique: {column_name: user_id}
              columns:
                - {name: user_id, data_tests: [not_null]}
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "\"UNION\""
              data_tests:
                - unique: {column_name: "\"UNION\""}
              columns:
                - {name: UNION, quote: true, data_tests: [not_null]}

- name: mixed_case_on_postgres
  rename: {user_id: customerId}
  dialect: postgres
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: user_id
              data_tests:
                - unique: {column_name: user_id}
              columns:
                - {name: user_id, data_tests: [not_null]}
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "\"customerId\""
              data_tests:
                - unique: {column_name: "\"customerId\""}
              columns:
                - {name: customerId, quote: true, data_tests: [not_null]}

- name: reserved_on_bigquery
  rename: {user_id: order}
  dialect: bigquery
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: user_id
              data_tests:
                - unique: {column_name: user_id}
              columns:
                - {name: user_id, data_tests: [not_null]}
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "`order`"
              data_tests:
                - unique: {column_name: "`order`"}
              columns:
                - {name: order, quote: true, data_tests: [not_null]}

- name: quoted_by_dbt
  rename: {user_id: customerId, status: group, coupon: Code}
  dialect: postgres
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          quoting: {column: true}
          tables:
            - name: orders
              config: {event_time: user_id}
              data_tests:
                - dbt_utils.unique_combination_of_columns: {combination_of_columns: [user_id], quote_columns: true}
              columns:
                - {name: user_id, data_tests: [not_null]}
                - {name: status, quote: false, data_tests: [not_null]}
                - {name: '"coupon"', quote: false, data_tests: [not_null]}
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          quoting: {column: true}
          tables:
            - name: orders
              config: {event_time: customerId}
              data_tests:
                - dbt_utils.unique_combination_of_columns: {combination_of_columns: [customerId], quote_columns: true}
              columns:
                - {name: customerId, data_tests: [not_null]}
                - {name: group, quote: true, data_tests: [not_null]}
                - {name: '"Code"', quote: false, data_tests: [not_null]}

- name: block_scalars
  rename: {ordered_at: placed_at}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_query: |  # the last ordered_at
                select max(o.ordered_at) -- ordered_at
                from {{ this }} o
              data_tests:
                - dbt_utils.expression_is_true:
                    expression: >-
                      ordered_at > '2020-01-01'
                      and "ordered_at" < {{ var('ordered_at') }}
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_query: |  # the last ordered_at
                select max(o.placed_at) -- ordered_at
                from {{ this }} o
              data_tests:
                - dbt_utils.expression_is_true:
                    expression: >-
                      placed_at > '2020-01-01'
                      and "placed_at" < {{ var('ordered_at') }}

- name: keyword_of_the_same_name
  rename: {date: placed_on}
  tables: {wh.raw.orders: 'date:text amount:int'}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: cast(date as date)
              columns:
                - name: amount
                  data_tests:
                    - dbt_utils.expression_is_true: {expression: "> extract(day from date(date))"}
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: cast(placed_on as date)
              columns:
                - name: amount
                  data_tests:
                    - dbt_utils.expression_is_true: {expression: "> extract(day from date(placed_on))"}

- name: sql_that_cannot_be_followed
  rename: {ordered_at: placed_at}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "{{ dbt.date_trunc('day', 'ordered_at') }}"
              freshness: {filter: "ordered_at >>> ("}
              columns: [{name: ordered_at}]
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "{{ dbt.date_trunc('day', 'ordered_at') }}"
              freshness: {filter: "ordered_at >>> ("}
              columns: [{name: placed_at}]
  manual:
    - 'models/sources.yml:6: ordered_at changes in wh.raw.orders, but Jinja in YAML cannot be proved'
    - 'models/sources.yml:7: ordered_at changes in wh.raw.orders, but this cannot be read as duckdb'

- name: anchor_of_one_table
  files:
    models/sources.yml: |
      anchors:
        - &buyer {name: user_id, data_tests: [not_null]}
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: &key user_id
              config: {event_time: *key}
              columns: [*buyer]
  after:
    models/sources.yml: |
      anchors:
        - &buyer {name: customer_id, data_tests: [not_null]}
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: &key customer_id
              config: {event_time: *key}
              columns: [*buyer]

- name: anchor_that_another_table_uses
  rename: {user_id: customer_id, ordered_at: placed_at}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: &at ordered_at
              columns:
                - &buyer {name: user_id, data_tests: [not_null]}
                - {name: ordered_at, data_tests: [not_null]}
            - name: users
              loaded_at_field: *at
              columns:
                - {<<: *buyer, description: The key.}
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: &at ordered_at
              columns:
                - &buyer {name: user_id, data_tests: [not_null]}
                - {name: placed_at, data_tests: [not_null]}
            - name: users
              loaded_at_field: *at
              columns:
                - {<<: *buyer, description: The key.}
  manual:
    - 'models/sources.yml:6: this names a changed column of wh.raw.orders, but through an anchor that others share'
    - 'models/sources.yml:8: this names a changed column of wh.raw.orders, but through an anchor that others share'

- name: anchor_of_two_tables_that_change_alike
  strategy: propagate
  files:
    models/a.sql: select order_id, user_id from @orders
    models/b.sql: select user_id from @@a
    models/a.yml: |
      models:
        - {name: a, columns: [&buyer {name: user_id, data_tests: [not_null]}]}
        - {name: b, columns: [*buyer]}
  after:
    models/a.sql: select order_id, customer_id from @orders
    models/a.yml: |
      models:
        - {name: a, columns: [&buyer {name: customer_id, data_tests: [not_null]}]}
        - {name: b, columns: [*buyer]}
    models/b.sql: select customer_id from @@a
  outputs: [a, b]

- name: dropped_from_a_shared_list
  drop: [coupon]
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: users
              columns: &columns
                - {name: coupon, data_tests: [not_null]}
                - {name: user_id}
            - {name: orders, columns: *columns}
  manual:
    - 'models/sources.yml:7: this names a changed column of wh.raw.orders, but through an anchor that others share'

- name: dropped_with_its_anchor
  drop: [coupon]
  rename: {ordered_at: placed_at}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: ordered_at
              columns:
                - &coupon {name: coupon, data_tests: [not_null]}
                - {name: user_id}
            - {name: users, columns: [*coupon]}
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: placed_at
              columns:
                - &coupon {name: coupon, data_tests: [not_null]}
                - {name: user_id}
            - {name: users, columns: [*coupon]}
  manual:
    - 'models/sources.yml:8: this names a changed column of wh.raw.orders, but through an anchor that others share'

- name: written_as_json
  files:
    models/sources.yml: |
      {"sources": [{"name": "shop", "schema": "raw", "tables": [{"name": "orders", "loaded_at_field": "user_id"}]}]}
  after:
    models/sources.yml: |
      {"sources": [{"name": "shop", "schema": "raw", "tables": [{"name": "orders", "loaded_at_field": "customer_id"}]}]}

- name: foreign_key_in_words
  strategy: propagate
  files:
    models/a.sql: select order_id, user_id from @orders
    models/a.yml: |
      models:
        - name: a
          columns:
            - name: user_id
              constraints: [{type: foreign_key, expression: raw.users (user_id)}, {type: check, expression: user_id > 0}]
  after:
    models/a.sql: select order_id, customer_id from @orders
    models/a.yml: |
      models:
        - name: a
          columns:
            - name: customer_id
              constraints: [{type: foreign_key, expression: raw.users (user_id)}, {type: check, expression: customer_id > 0}]
  outputs: [a]

- name: source_that_may_be_another_table
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: "{{ target.schema }}"
          tables:
            - {name: orders, columns: [{name: user_id, data_tests: [not_null]}, {name: amount}]}
  manual:
    - 'models/sources.yml:5: user_id changes in wh.raw.orders, but this may be another table'
