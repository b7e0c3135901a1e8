- name: names_stay
  rename: {user_id: customer_id, amount: cents, ordered_at: placed_at}
  strategy: propagate
  files:
    models/a.sql: select order_id, user_id, amount, ordered_at from @orders
    models/a.yml: |
      models:
        - name: a
          semantic_model: true
          agg_time_dimension: ordered_at
          columns:
            - name: user_id
              entity: foreign
            - name: ordered_at
              granularity: day
              dimension:
                type: time
          derived_semantics:
            dimensions: [{name: is_known, type: categorical, expr: user_id is not null}]
          metrics:
            - {name: buyers, type: simple, agg: count_distinct, expr: user_id, filter: "{{ Entity('user_id') }} > 0"}
            - {name: amount, agg: sum}
            - {name: twice, type: derived, expr: amount * 2, input_metrics: [amount]}
  after:
    models/a.sql: select order_id, customer_id, cents, placed_at from @orders
    models/a.yml: |
      models:
        - name: a
          semantic_model: true
          agg_time_dimension: ordered_at
          columns:
            - name: customer_id
              entity: {type: foreign, name: user_id}
            - name: placed_at
              granularity: day
              dimension:
                name: ordered_at
                type: time
          derived_semantics:
            dimensions: [{name: is_known, type: categorical, expr: customer_id is not null}]
          metrics:
            - {name: buyers, type: simple, agg: count_distinct, expr: customer_id, filter: "{{ Entity('user_id') }} > 0"}
            - {name: amount, expr: cents, agg: sum}
            - {name: twice, type: derived, expr: amount * 2, input_metrics: [amount]}
  outputs: [a]

- name: dropped
  drop: [ordered_at, amount]
  files:
    models/a.sql: select order_id, user_id, amount, ordered_at from @orders
    models/a.yml: |
      models:
        - name: a
          semantic_model: true
          agg_time_dimension: ordered_at
          columns:
            - name: user_id
              entity: foreign
            - name: ordered_at
              granularity: day
              dimension:
                type: time
          derived_semantics:
            dimensions: [{name: is_known, type: categorical, expr: user_id is not null}]
          metrics:
            - {name: buyers, type: simple, agg: count_distinct, expr: user_id, filter: "{{ Entity('user_id') }} > 0"}
            - {name: amount, agg: sum}
            - {name: twice, type: derived, expr: amount * 2, input_metrics: [amount]}
  after:
    models/a.sql: select order_id, user_id from @orders
  manual:
    - 'models/a.yml:8: a.ordered_at is dropped, and is named here'
    - 'models/a.yml:16: a.amount is dropped, and is named here'
  outputs: [a]

- name: time_spine
  rename: {status: season, ordered_at: placed_at}
  strategy: propagate
  files:
    models/a.sql: select ordered_at, status from @orders
    models/a.yml: |
      models:
        - name: a
          time_spine:
            standard_granularity_column: ordered_at
            custom_granularities: [{name: status}]
          columns: [{name: ordered_at, granularity: day}, {name: status}]
  after:
    models/a.sql: select placed_at, season from @orders
    models/a.yml: |
      models:
        - name: a
          time_spine:
            standard_granularity_column: placed_at
            custom_granularities: [{name: status, column_name: season}]
          columns: [{name: placed_at, granularity: day}, {name: season}]
  outputs: [a]

- name: entity_that_would_need_quotes
  rename: {user_id: order}
  table: a
  files:
    models/a.sql: select 1 as "order"
    models/a.yml: |
      models:
        - {name: a, columns: [{name: user_id, entity: {type: foreign, name: buyer}}]}
  manual:
    - 'models/a.yml:2: user_id changes in a, and no edit here could be proved: the semantic layer would use the new name without the quotes that it needs'
