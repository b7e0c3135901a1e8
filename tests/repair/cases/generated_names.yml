- name: alias_is_read
  files:
    macros/m.sql: |-
      {% macro lowered(t) %}{% for c in dbt_utils.get_filtered_columns_in_relation(t) %}"{{ c }}" as {{ c | lower }}{{ ', ' if not loop.last }}{% endfor %}{% endmacro %}
  sql: |-
    with l as (select {{ lowered(source('shop', 'orders')) }} from @orders), m as (select * from l), n as (select user_id, user_id + 1 as u from m) select * from n where user_id > 0
  patched: |-
    with l as (select {{ lowered(source('shop', 'orders')) }} from @orders), m as (select * from l), n as (select customer_id as user_id, customer_id + 1 as u from m) select * from n where user_id > 0

- name: alias_is_not_read
  files:
    macros/m.sql: |-
      {% macro lowered(t) %}{% for c in dbt_utils.get_filtered_columns_in_relation(t) %}"{{ c }}" as {{ c | lower }}{{ ', ' if not loop.last }}{% endfor %}{% endmacro %}
  sql: |-
    with l as (select {{ lowered(source('shop', 'orders')) }} from @orders) select amount from l

- name: alias_of_a_quoted_name
  dialect: postgres
  rename:
    USER_ID: CUSTOMER_ID
  tables:
    wh.raw.orders: ORDER_ID:int USER_ID:int
  files:
    macros/m.sql: |-
      {% macro lowered(t) %}{% for c in dbt_utils.get_filtered_columns_in_relation(t) %}"{{ c }}" as {{ c | lower }}{{ ', ' if not loop.last }}{% endfor %}{% endmacro %}
  sql: |-
    with l as (select {{ lowered(source('shop', 'orders')) }} from @orders) select user_id as u from l
  patched: |-
    with l as (select {{ lowered(source('shop', 'orders')) }} from @orders) select customer_id as u from l

- name: alias_is_an_output
  files:
    macros/m.sql: |-
      {% macro lowered(t) %}{% for c in dbt_utils.get_filtered_columns_in_relation(t) %}"{{ c }}" as {{ c | lower }}{{ ', ' if not loop.last }}{% endfor %}{% endmacro %}
  sql: |-
    select {{ lowered(source('shop', 'orders')) }} from @orders
  patched: |-
    select * rename (customer_id as user_id)
    from (
    select {{ lowered(source('shop', 'orders')) }} from @orders
    ) as renamed

- name: alias_is_an_output_to_list
  dialect: postgres
  tables:
    wh.raw.orders: order_id:int user_id:int
  files:
    macros/m.sql: |-
      {% macro lowered(t) %}{% for c in dbt_utils.get_filtered_columns_in_relation(t) %}"{{ c }}" as {{ c | lower }}{{ ', ' if not loop.last }}{% endfor %}{% endmacro %}
  sql: |-
    select {{ lowered(source('shop', 'orders')) }} from @orders
  patched: |-
    select
        order_id,
        customer_id as user_id
    from (
    select {{ lowered(source('shop', 'orders')) }} from @orders
    ) as renamed

- name: oracle_takes_no_as_before_the_subquerys_alias
  dialect: oracle
  tables:
    wh.raw.orders: order_id:int user_id:int
  files:
    macros/m.sql: |-
      {% macro listed(t) %}{% for c in dbt_utils.get_filtered_columns_in_relation(t) %}{{ c }} as {{ c | lower }}{{ ', ' if not loop.last }}{% endfor %}{% endmacro %}
  sql: |-
    select {{ listed(source('shop', 'orders')) }} from @orders
  patched: |-
    select
        ORDER_ID,
        CUSTOMER_ID as USER_ID
    from (
    select {{ listed(source('shop', 'orders')) }} from @orders
    ) renamed

- name: alias_with_a_prefix
  sql: |-
    with o as (select {{ dbt_utils.star(source('shop', 'orders'), prefix='o_') }} from @orders where user_id > 0) select max(o_user_id) as u from o
  patched: |-
    with o as (select {{ dbt_utils.star(source('shop', 'orders'), prefix='o_') }} from @orders where customer_id > 0) select max(o_customer_id) as u from o

- name: half_repaired_by_hand
  files:
    macros/m.sql: |-
      {% macro lowered(t) %}{% for c in dbt_utils.get_filtered_columns_in_relation(t) %}"{{ c }}" as {{ c | lower }}{{ ', ' if not loop.last }}{% endfor %}{% endmacro %}
  sql: |-
    with l as (select {{ lowered(source('shop', 'orders')) }} from @orders) select customer_id as a, user_id as b from l
  manual:
  - 'models/model.sql:1: no edit could be proved'

- name: column_override
  sql: |-
    {{ dbt_utils.union_relations([source('shop', 'orders')], column_override={'user_id': 'varchar'}) }}
  patched: |-
    select * rename (customer_id as user_id)
    from (
    {{ dbt_utils.union_relations([source('shop', 'orders')], column_override={'customer_id': 'varchar'}) }}
    ) as renamed
