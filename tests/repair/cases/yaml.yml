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
    - 'models/sources.yml:7: wh.raw.orders.ordered_at was dropped, and is named here'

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
