# SQL in YAML with an `if` of several arms.

- name: a_filter_with_an_else
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "{% if target.name == 'ci' %}ordered_at{% else %}user_id{% endif %}"
              freshness: {filter: "{% if var('all', false) %}1=1{% else %}abs(user_id) >= {{ var('n', 7) }}{% endif %}"}
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              loaded_at_field: "{% if target.name == 'ci' %}ordered_at{% else %}customer_id{% endif %}"
              freshness: {filter: "{% if var('all', false) %}1=1{% else %}abs(customer_id) >= {{ var('n', 7) }}{% endif %}"}

- name: arms_within_arms
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              freshness:
                filter: >-
                  {% if var('a') %}user_id > 0{% elif var('b') %}status = 'user_id'{% else %}
                  {%- if var('c') %}amount{% else %}user_id{% endif %} < 9{% endif %} and user_id <> 5
  after:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              freshness:
                filter: >-
                  {% if var('a') %}customer_id > 0{% elif var('b') %}status = 'user_id'{% else %}
                  {%- if var('c') %}amount{% else %}customer_id{% endif %} < 9{% endif %} and customer_id <> 5

- name: an_arm_that_does_not_parse
  files:
    models/sources.yml: |
      sources:
        - name: shop
          schema: raw
          tables:
            - name: orders
              freshness: {filter: "{% if var('a') %}user_id > 0{% else %}user_id > > (0{% endif %}"}
  manual: ["models/sources.yml:6: cannot be read as duckdb"]
