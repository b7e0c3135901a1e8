# Templates that ask the warehouse for their own table's columns, or run a query.

- name: a_test_for_a_column_of_its_own_table
  sql: |-
    {% set has = is_incremental() and 'status' in adapter.get_columns_in_relation(this) | map(attribute='name') %}
    select user_id, status from @orders
    {% if has %}where status not in (select status from {{ this }}){% else %}where user_id > 0{% endif %}
  patched: |-
    {% set has = is_incremental() and 'status' in adapter.get_columns_in_relation(this) | map(attribute='name') %}
    select customer_id as user_id, status from @orders
    {% if has %}where status not in (select status from {{ this }}){% else %}where customer_id > 0{% endif %}

- name: its_own_columns_and_none_that_changed
  sql: |-
    select {% if is_incremental() %}{{ adapter.get_columns_in_relation(this) | map(attribute='name') | join(', ') }}
    {% else %}order_id, status{% endif %} from @orders

- name: its_own_columns_with_the_changed_one
  sql: |-
    select {% if is_incremental() %}{{ adapter.get_columns_in_relation(this) | map(attribute='name') | join(', ') }}
    {% else %}user_id, status{% endif %} from @orders
  patched: |-
    select {% if is_incremental() %}{{ adapter.get_columns_in_relation(this) | map(attribute='name') | join(', ') }}
    {% else %}user_id, status{% endif %} from (select * rename (customer_id as user_id) from @orders) as orders

- name: its_own_columns_even_in_the_first_build
  sql: select {% for each in adapter.get_columns_in_relation(this) %}{{ each.name }}, {% endfor %} 1 as one from @orders
  manual: ["models/model.sql:1: its Jinja lists the columns of model"]

- name: a_watermark_from_its_own_rows
  sql: |-
    {% set latest = run_query('select max(order_id) from ' ~ this).columns[0].values()[0] %}
    select user_id from @orders where order_id > {{ latest }}
  patched: |-
    {% set latest = run_query('select max(order_id) from ' ~ this).columns[0].values()[0] %}
    select customer_id as user_id from @orders where order_id > {{ latest }}

- name: a_value_from_its_own_rows_that_is_selected
  sql: |-
    {% set latest = run_query('select max(metric) from ' ~ this).columns[0][0] %}
    select order_id from @orders where order_id > {{ latest }}
    union all select {{ latest }} from @orders
  manual: ["models/model.sql:3: it takes a column's name from a query"]

- name: the_name_of_a_watermark_from_another_table
  sql: |-
    {% set key = run_query('select max(key_column) from wh.meta.loads').columns[0][0] %}
    select order_id from @orders where {{ key }} > 0
  manual: ["models/model.sql:2: it takes a column's name from a query"]

- name: names_from_a_query_without_a_catalog
  tables: &unlisted {wh.raw.orders: null}
  sql: |-
    {% set names = run_query('select name from wh.meta.wanted').columns[0].values() %}
    select {% for name in names %}sum(o.{{ name }}) as all_{{ name }}, {% endfor %} 1 as one from @orders o
  manual: ["models/model.sql:2: it takes a column's name from a query"]

- name: values_from_a_query_without_a_catalog
  tables: *unlisted
  sql: |-
    {% set years = run_query('select year from wh.meta.wanted').columns[0].values() %}
    select {% for year in years %}count(case when year = {{ year }} then 1 end) as {{ year }}, {% endfor %} 1 as one
    from @orders

- name: a_column_in_a_var_that_has_no_value_without_a_catalog
  tables: *unlisted
  sql: select {{ var('day') }} as day, {{ var('key') }} from @orders
  manual: ["models/model.sql:1: it takes a column's name from a query or from a var"]

- name: a_watermark_through_dbt_utils
  sql: select user_id from @orders where amount > {{ dbt_utils.get_single_value('select max(amount) from ' ~ this) }}
  patched: >-
    select customer_id as user_id from @orders
    where amount > {{ dbt_utils.get_single_value('select max(amount) from ' ~ this) }}
