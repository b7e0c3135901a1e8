- name: source
  rename: {user_id: customer_id, ordered_at: placed_at}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          database: wh
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "cast(ordered_at as timestamp)"
              freshness: {filter: "status <> 'user_id' and user_id > 0"}
              data_tests:
                - dbt_utils.unique_combination_of_columns:
                    combination_of_columns: [order_id, user_id]
              columns:
                - name: user_id  # the buyer
                  description: The user_id of the buyer.
                  data_tests:
                    - relationships: {to: "source('shop', 'users')", field: user_id}
                # Marketing's
                - name: coupon
                  description: >
                    A code.
                  data_tests: [not_null]

                - name: amount
                  data_type: int
            - name: users
              columns:
                - name: user_id
                  data_tests:
                    - relationships:
                        to: source('shop', 'orders')
                        field: user_id
  after:
    models/sources.yml: |
      sources:
        - name: shop
          database: wh
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "cast(placed_at as timestamp)"
              freshness: {filter: "status <> 'user_id' and customer_id > 0"}
              data_tests:
                - dbt_utils.unique_combination_of_columns:
                    combination_of_columns: [order_id, customer_id]
              columns:
                - name: customer_id  # the buyer
                  description: The user_id of the buyer.
                  data_tests:
                    - relationships: {to: "source('shop', 'users')", field: user_id}
                # Marketing's
                - name: coupon
                  description: >
                    A code.
                  data_tests: [not_null]

                - name: amount
                  data_type: int
            - name: users
              columns:
                - name: user_id
                  data_tests:
                    - relationships:
                        to: source('shop', 'orders')
                        field: customer_id

- name: source_drop
  drop: [coupon, ordered_at]
  files:
    models/sources.yml: |
      sources:
        - name: shop
          database: wh
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "cast(ordered_at as timestamp)"
              freshness: {filter: "status <> 'user_id' and user_id > 0"}
              data_tests:
                - dbt_utils.unique_combination_of_columns:
                    combination_of_columns: [order_id, user_id]
              columns:
                - name: user_id  # the buyer
                  description: The user_id of the buyer.
                  data_tests:
                    - relationships: {to: "source('shop', 'users')", field: user_id}
                # Marketing's
                - name: coupon
                  description: >
                    A code.
                  data_tests: [not_null]

                - name: amount
                  data_type: int
            - name: users
              columns:
                - name: user_id
                  data_tests:
                    - relationships:
                        to: source('shop', 'orders')
                        field: user_id
  after:
    models/sources.yml: |
      sources:
        - name: shop
          database: wh
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "cast(ordered_at as timestamp)"
              freshness: {filter: "status <> 'user_id' and user_id > 0"}
              data_tests:
                - dbt_utils.unique_combination_of_columns:
                    combination_of_columns: [order_id, user_id]
              columns:
                - name: user_id  # the buyer
                  description: The user_id of the buyer.
                  data_tests:
                    - relationships: {to: "source('shop', 'users')", field: user_id}
                # Marketing's

                - name: amount
                  data_type: int
            - name: users
              columns:
                - name: user_id
                  data_tests:
                    - relationships:
                        to: source('shop', 'orders')
                        field: user_id
  manual:
    - 'models/sources.yml:7: wh.raw.orders.ordered_at is dropped, and is named here'

- name: source_reserved_name
  rename: {user_id: order}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          database: wh
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "cast(ordered_at as timestamp)"
              freshness: {filter: "status <> 'user_id' and user_id > 0"}
              data_tests:
                - dbt_utils.unique_combination_of_columns:
                    combination_of_columns: [order_id, user_id]
              columns:
                - name: user_id  # the buyer
                  description: The user_id of the buyer.
                  data_tests:
                    - relationships: {to: "source('shop', 'users')", field: user_id}
                # Marketing's
                - name: coupon
                  description: >
                    A code.
                  data_tests: [not_null]

                - name: amount
                  data_type: int
            - name: users
              columns:
                - name: user_id
                  data_tests:
                    - relationships:
                        to: source('shop', 'orders')
                        field: user_id
  after:
    models/sources.yml: |
      sources:
        - name: shop
          database: wh
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "cast(ordered_at as timestamp)"
              freshness: {filter: "status <> 'user_id' and \"order\" > 0"}
              data_tests:
                - dbt_utils.unique_combination_of_columns:
                    combination_of_columns: [order_id, "\"order\""]
              columns:
                - name: order  # the buyer
                  quote: true
                  description: The user_id of the buyer.
                  data_tests:
                    - relationships: {to: "source('shop', 'users')", field: user_id}
                # Marketing's
                - name: coupon
                  description: >
                    A code.
                  data_tests: [not_null]

                - name: amount
                  data_type: int
            - name: users
              columns:
                - name: user_id
                  data_tests:
                    - relationships:
                        to: source('shop', 'orders')
                        field: "\"order\""

- name: inherited_loaded_at_field
  rename: {ordered_at: placed_at}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          loaded_at_field: ordered_at
          tables:
            - name: orders
            - name: users
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          loaded_at_field: ordered_at
          tables:
            - name: orders
              loaded_at_field: placed_at
            - name: users

- name: shared_anchor
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: users
              columns: &columns
                - {name: user_id, data_tests: [not_null]}
            - name: orders
              columns: *columns
  manual:
    - 'models/sources.yml:7: this names a changed column of wh.raw.orders, but through an anchor that others share'

- name: swap
  rename: {user_id: order_id, order_id: user_id}
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - {name: orders, columns: [{name: order_id, data_tests: [unique]}, {name: user_id}]}
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - {name: orders, columns: [{name: user_id, data_tests: [unique]}, {name: order_id}]}
      # Written for orders after it renamed user_id to order_id, order_id to user_id.

- name: widening_reaches_contracts
  retype: {amount: bigint}
  files:
    models/a.sql: select amount as cents, amount + 1 as more from @orders
    models/a.yml: |
      models:
        - name: a
          columns:
            - {name: cents, data_type: INT}
            - {name: more, data_type: int}
  after:
    models/a.yml: |
      models:
        - name: a
          columns:
            - {name: cents, data_type: BIGINT}
            - {name: more, data_type: int}
  outputs: [a]

- name: unit_test_inputs
  files:
    models/a.sql: select order_id, user_id, coupon from @orders
    tests/fixtures/some.csv: |
      order_id,user_id
      1,2
    models/a.yml: |
      unit_tests:
        - name: t
          model: a
          given:
            - input: source('shop', 'orders')
              rows:
                - {order_id: 1, user_id: 2, coupon: user_id}
                - coupon: x
                  user_id: 3
          expect:
            rows:
              - {user_id: 2, coupon: x}
        - name: u
          model: a
          given:
            - input: source('shop', 'orders')
              format: csv
              rows: |
                order_id,user_id,status
                1,2,user_id
            - {input: "source('shop', 'orders')", format: csv, fixture: some}
  after:
    models/a.sql: select order_id, customer_id as user_id, coupon from @orders
    models/a.yml: |
      unit_tests:
        - name: t
          model: a
          given:
            - input: source('shop', 'orders')
              rows:
                - {order_id: 1, customer_id: 2, coupon: user_id}
                - coupon: x
                  customer_id: 3
          expect:
            rows:
              - {user_id: 2, coupon: x}
        - name: u
          model: a
          given:
            - input: source('shop', 'orders')
              format: csv
              rows: |
                order_id,customer_id,status
                1,2,user_id
            - {input: "source('shop', 'orders')", format: csv, fixture: some}
    tests/fixtures/some.csv: |
      order_id,customer_id
      1,2

- name: unit_test_drop
  drop: [coupon]
  files:
    models/a.sql: select order_id, user_id, coupon from @orders
    tests/fixtures/some.csv: |
      order_id,user_id
      1,2
    models/a.yml: |
      unit_tests:
        - name: t
          model: a
          given:
            - input: source('shop', 'orders')
              rows:
                - {order_id: 1, user_id: 2, coupon: user_id}
                - coupon: x
                  user_id: 3
          expect:
            rows:
              - {user_id: 2, coupon: x}
        - name: u
          model: a
          given:
            - input: source('shop', 'orders')
              format: csv
              rows: |
                order_id,user_id,status
                1,2,user_id
            - {input: "source('shop', 'orders')", format: csv, fixture: some}
  after:
    models/a.sql: select order_id, user_id from @orders
    models/a.yml: |
      unit_tests:
        - name: t
          model: a
          given:
            - input: source('shop', 'orders')
              rows:
                - {order_id: 1, user_id: 2}
                - user_id: 3
          expect:
            rows:
              - {user_id: 2}
        - name: u
          model: a
          given:
            - input: source('shop', 'orders')
              format: csv
              rows: |
                order_id,user_id,status
                1,2,user_id
            - {input: "source('shop', 'orders')", format: csv, fixture: some}
  outputs: [a]

- name: propagate
  strategy: propagate
  files:
    models/a.sql: select order_id, user_id from @orders
    models/a.yml: |
      models:
        - name: a
          config: {contract: {enforced: true}, cluster_by: [user_id]}
          constraints: [{type: unique, columns: [user_id]}]
          columns:
            - name: user_id
              data_type: int
      semantic_models:
        - name: sales
          model: ref('a')
          entities:
            - name: user_id
              type: foreign
          measures:
            - {name: buyers, agg: count_distinct, expr: user_id}
      unit_tests:
        - {name: t, model: a, expect: {rows: [{user_id: 1}]}}
  after:
    models/a.sql: select order_id, customer_id from @orders
    models/a.yml: |
      models:
        - name: a
          config: {contract: {enforced: true}, cluster_by: [customer_id]}
          constraints: [{type: unique, columns: [customer_id]}]
          columns:
            - name: customer_id
              data_type: int
      semantic_models:
        - name: sales
          model: ref('a')
          entities:
            - name: user_id
              expr: customer_id
              type: foreign
          measures:
            - {name: buyers, agg: count_distinct, expr: customer_id}
      unit_tests:
        - {name: t, model: a, expect: {rows: [{customer_id: 1}]}}
  outputs: [a]

- name: not_yaml
  files:
    models/other.yml: |-
      models:
        - name: orders
         columns: [
    models/a.sql: select user_id from @orders
  after:
    models/a.sql: select customer_id as user_id from @orders
  manual:
    - |-
      models/other.yml:3: it may describe wh.raw.orders, but it is not valid YAML: did not find expected '-' indicator

- name: shared_description
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: users
              columns: &columns
                - name: user_id
            - name: orders
              columns: *columns

- name: subquery
  files:
    models/sources.yml: |
      sources:
        - name: shop
          database: wh
          schema: raw
          tables:
            - name: users
            - name: orders
              data_tests:
                - dbt_utils.expression_is_true:
                    expression: "user_id in (select u.user_id from {{ source('shop', 'users') }} u)"
                - dbt_utils.expression_is_true:
                    expression: "meta.user_id > 0"
                - dbt_utils.unique_combination_of_columns:
                    arguments:
                      combination_of_columns: [order_id, user_id]
                - dbt_utils.equality:
                    compare_model: source('shop', 'payments')
                    compare_columns: [user_id]
                - unique:
                    column_name: "order_id || '-' || user_id"
  after:
    models/sources.yml: |
      sources:
        - name: shop
          database: wh
          schema: raw
          tables:
            - name: users
            - name: orders
              data_tests:
                - dbt_utils.expression_is_true:
                    expression: "user_id in (select u.user_id from @users u)"
                - dbt_utils.expression_is_true:
                    expression: "meta.customer_id > 0"
                - dbt_utils.unique_combination_of_columns:
                    arguments:
                      combination_of_columns: [order_id, customer_id]
                - dbt_utils.equality:
                    compare_model: source('shop', 'payments')
                    compare_columns: [user_id]
                - unique:
                    column_name: "order_id || '-' || customer_id"
  manual:
    - 'models/sources.yml:10: user_id changes in wh.raw.orders, but in a subquery it may be another table''s'
    - 'models/sources.yml:18: user_id changes in wh.raw.orders, and this test wants it in two tables'

- name: other_tables_test
  files:
    models/a.sql: select 1 as id
    models/a.yml: |
      models:
        - name: a
          columns:
            - name: id
              data_tests:
                - dbt_utils.expression_is_true:
                    expression: "in (select user_id from {{ source('shop', 'orders') }})"
                - relationships:
                    arguments: {to: "source('shop', 'orders')", field: user_id}
                - dbt_expectations.expect_table_aggregation_to_equal_other_table:
                    expression: count(id)
                    compare_model: source('shop', 'orders')
                    compare_expression: count(user_id)
  after:
    models/a.yml: |
      models:
        - name: a
          columns:
            - name: id
              data_tests:
                - dbt_utils.expression_is_true:
                    expression: "in (select user_id from @orders)"
                - relationships:
                    arguments: {to: "source('shop', 'orders')", field: customer_id}
                - dbt_expectations.expect_table_aggregation_to_equal_other_table:
                    expression: count(id)
                    compare_model: source('shop', 'orders')
                    compare_expression: count(customer_id)
  manual:
    - 'models/a.yml:7: this SQL may read user_id of wh.raw.orders, and is in no model where an edit could be proved'

- name: contract
  strategy: propagate
  files:
    models/a.sql: select order_id, user_id from @orders
    models/a.yml: |
      models:
        - name: a
          config: {contract: {enforced: true}, materialized: table, post_hook: "create index on {{ this }} (user_id)"}
          columns:
            - {name: order_id, data_type: int}
            - {name: user_id, data_type: int}
  after:
    models/a.sql: select order_id, customer_id as user_id from @orders

- name: hook_reads
  files:
    models/a.sql: select 1 as id
    models/a.yml: |
      models:
        - name: a
          config:
            pre_hook: "delete from {{ this }} where id in (select user_id from {{ source('shop', 'orders') }})"
  manual:
    - 'models/a.yml:4: this SQL may read user_id of wh.raw.orders, and is in no model where an edit could be proved'

- name: shared_fixture
  files:
    models/a.sql: select user_id from @orders
    tests/fixtures/f.csv: |
      user_id
      1
    models/a.yml: |
      unit_tests:
      - name: t
        model: a
        given:
        - input: source('shop', 'orders')
          format: csv
          fixture: f
        expect:
          format: csv
          fixture: f
  after:
    models/a.sql: select customer_id as user_id from @orders
  manual:
    - 'tests/fixtures/f.csv:1: this fixture has the changed column user_id of wh.raw.orders'

- name: fixture_only
  files:
    models/a.sql: select user_id as u from @orders
    tests/fixtures/f.csv: |
      user_id
      1
    models/a.yml: |
      unit_tests:
      - name: t
        model: a
        given:
        - input: source('shop', 'orders')
          format: csv
          fixture: f
        expect:
          rows: [{u: 1}]
  after:
    models/a.sql: select customer_id as u from @orders
    tests/fixtures/f.csv: |
      customer_id
      1

- name: word_column
  rename:
    status: state
  files:
    models/sources.yml: |
      sources:
      - name: shop
        schema: raw
        tables:
        - name: orders
          columns:
          - name: status
            tests:
            - accepted_values: {values: [status], config: {where: 'status <> ''status''', group: status}}
            - status
  after:
    models/sources.yml: |
      sources:
      - name: shop
        schema: raw
        tables:
        - name: orders
          columns:
          - name: state
            tests:
            - accepted_values: {values: [status], config: {where: 'state <> ''status''', group: status}}
            - status

- name: struct
  tables:
    wh.raw.orders: order_id:int addr:struct addr.city:text city:text
  rename:
    addr.city: addr.town
  files:
    models/a.sql: select o.addr.city, city as c from @orders o
    models/sources.yml: |
      sources:
      - name: shop
        schema: raw
        tables:
        - name: orders
          tests:
          - dbt_utils.expression_is_true: {expression: addr.city <> city}
          columns:
          - name: addr.city
  after:
    models/a.sql: select o.addr.town as city, city as c from @orders o
    models/sources.yml: |
      sources:
      - name: shop
        schema: raw
        tables:
        - name: orders
          tests:
          - dbt_utils.expression_is_true: {expression: addr.town <> city}
          columns:
          - name: addr.town

- name: qualified_in_yaml
  tables:
    wh.raw.orders: user_id:int meta:struct
  files:
    models/sources.yml: |
      sources:
      - name: shop
        schema: raw
        tables:
        - name: orders
          tests:
          - dbt_utils.expression_is_true: {expression: meta.user_id = user_id}
  after:
    models/sources.yml: |
      sources:
      - name: shop
        schema: raw
        tables:
        - name: orders
          tests:
          - dbt_utils.expression_is_true: {expression: meta.user_id = customer_id}

- name: propagate_yaml_key
  strategy: propagate
  files:
    models/a.sql: select user_id from @orders
    models/a.yml: |
      models:
      - name: a
        config:
          zorder: user_id
  after:
    models/a.sql: select customer_id from @orders
    models/a.yml: |
      models:
      - name: a
        config:
          zorder: customer_id
  outputs:
    - a
