- name: both_branches
  sql: |
    select order_id
    from @orders
    {% if var('flag', false) %}
    where user_id = 10
    {% else %}
    where user_id <> 10
    {% endif %}
  patched: |
    select order_id
    from @orders
    {% if var('flag', false) %}
    where customer_id = 10
    {% else %}
    where customer_id <> 10
    {% endif %}

- name: incremental_this
  sql: |
    {{ config(materialized='incremental', unique_key='user_id') }}
    select user_id, max(ordered_at) as last_order_at
    from @orders
    {% if is_incremental() %}
    where user_id >= (select max(user_id) from {{ this }})
    {% endif %}
    group by user_id
  patched: |
    {{ config(materialized='incremental', unique_key='user_id') }}
    select customer_id as user_id, max(ordered_at) as last_order_at
    from @orders
    {% if is_incremental() %}
    where customer_id >= (select max(user_id) from {{ this }})
    {% endif %}
    group by customer_id

- name: loop_body
  sql: |
    select
        {% for s in ['paid', 'open'] %}
        count(distinct case when status = '{{ s }}' then user_id end) as {{ s }}_users{{ ',' if not loop.last }}
        {% endfor %}
    from @orders
  patched: |
    select
        {% for s in ['paid', 'open'] %}
        count(distinct case when status = '{{ s }}' then customer_id end) as {{ s }}_users{{ ',' if not loop.last }}
        {% endfor %}
    from @orders

- name: macro_argument
  sql: select order_id, {{ hashed('user_id') }} as user_hash from @orders
  patched: select order_id, {{ hashed('customer_id') }} as user_hash from @orders

- name: macro_argument_other_table
  sql: select name, {{ hashed('user_id') }} as user_hash from @users

- name: package_macro_list
  sql: |
    select {{ dbt_utils.generate_surrogate_key(['order_id', 'user_id']) }} as pk
    from @orders
  patched: |
    select {{ dbt_utils.generate_surrogate_key(['order_id', 'customer_id']) }} as pk
    from @orders

- name: set_block
  sql: |
    {% set known %}user_id is not null{% endset %}
    select order_id from @orders where {{ known }}
  patched: |
    {% set known %}customer_id is not null{% endset %}
    select order_id from @orders where {{ known }}

- name: column_list_loop
  sql: |
    {% set columns = ['order_id', 'user_id'] %}
    select {% for c in columns %}{{ c }}{{ ', ' if not loop.last }}{% endfor %}
    from @orders
  patched: |
    {% set columns = ['order_id', 'customer_id as user_id'] %}
    select {% for c in columns %}{{ c }}{{ ', ' if not loop.last }}{% endfor %}
    from @orders

- name: macro_names_the_output
  sql: select order_id, {{ or_zero('user_id') }} from @orders
  patched: select order_id, {{ or_zero('user_id') }} from (select * rename (customer_id as user_id) from @orders) as orders

- name: name_built_by_jinja
  sql: |
    {% set who = 'user' %}
    select order_id, {{ who }}_id as buyer from @orders
  patched: |
    {% set who = 'user' %}
    select order_id, {{ who }}_id as buyer from (select * rename (customer_id as user_id) from @orders) as orders

- name: column_inside_shared_macro
  files:
    models/a.sql: select order_id from @orders where {{ is_known_user() }}
    models/b.sql: select payment_id from @payments where {{ is_known_user() }}
  after:
    models/a.sql: select order_id from (select * rename (customer_id as user_id) from @orders) as orders where {{ is_known_user() }}

- name: macro_whole
  sql: |-
    {{ latest_per(source('shop', 'orders'), 'user_id', 'ordered_at') }}
  patched: |-
    select * rename (customer_id as user_id)
    from (
    {{ latest_per(source('shop', 'orders'), 'customer_id', 'ordered_at') }}
    ) as renamed

- name: macro_whole_cfg
  sql: |
    {{ config(materialized='table') }}
    -- latest
    {{ latest_per(source('shop', 'orders'), 'status', 'ordered_at') }}
  patched: |
    {{ config(materialized='table') }}
    -- latest
    select * rename (customer_id as user_id)
    from (
    {{ latest_per(source('shop', 'orders'), 'status', 'ordered_at') }}
    ) as renamed

- name: macro_cte
  sql: with l as ({{ latest_per(source('shop', 'orders'), 'user_id', 'ordered_at') }}) select user_id, amount from l
  patched: with l as ({{ latest_per(source('shop', 'orders'), 'customer_id', 'ordered_at') }}) select customer_id as user_id, amount from l

- name: macro_table
  sql: select user_id from {{ shop_table('orders') }}
  patched: select customer_id as user_id from {{ shop_table('orders') }}

- name: macro_table_natural
  sql: select order_id, name from {{ shop_table('orders') }} natural join @users
  patched: select order_id, name from (select * rename (customer_id as user_id) from {{ shop_table('orders') }}) as orders natural join @users

- name: macro_table_other
  sql: select user_id from {{ shop_table('users') }}

- name: set_relation
  sql: |-
    {% set r = source('shop', 'orders') %}select user_id from {{ r }}
  patched: |-
    {% set r = source('shop', 'orders') %}select customer_id as user_id from {{ r }}

- name: set_name
  sql: |-
    {% set k = 'user_id' %}select {{ k }}, count(*) as n from @orders group by {{ k }}
  patched: |-
    {% set k = 'customer_id' %}select {{ k }} as user_id, count(*) as n from @orders group by {{ k }}

- name: set_name_two_tables
  sql: |-
    {% set k = 'user_id' %}select o.order_id, u.name from @orders o join @users u on o.{{ k }} = u.{{ k }}
  patched: |-
    {% set k = 'user_id' %}select o.order_id, u.name from (select * rename (customer_id as user_id) from @orders) o join @users u on o.{{ k }} = u.{{ k }}

- name: var_default
  sql: select order_id from @orders where {{ var('key', 'user_id') }} > 10
  patched: select order_id from @orders where {{ var('key', 'customer_id') }} > 10

- name: quote_adapter
  sql: select {{ adapter.quote('user_id') }}, order_id from @orders
  patched: select {{ adapter.quote('customer_id') }} as "user_id", order_id from @orders

- name: loop_tables
  sql: |-
    {% for t in ['orders', 'payments'] %}select order_id, user_id from {{ source('shop', t) }}{{ ' union all ' if not loop.last }}{% endfor %}
  patched: |-
    {% for t in ['orders', 'payments'] %}select order_id, user_id from {% if t == 'orders' %}(select * rename (customer_id as user_id) from {{ source('shop', t) }}) as orders{% else %}{{ source('shop', t) }}{% endif %}{{ ' union all ' if not loop.last }}{% endfor %}

- name: branch_table
  sql: select user_id from {% if var('flag', false) %}@orders{% else %}@users{% endif %}
  patched: select user_id from {% if var('flag', false) %}(select * rename (customer_id as user_id) from @orders) as orders{% else %}@users{% endif %}

- name: branch_column
  sql: select order_id {% if var('flag', false) %}, user_id{% endif %} from @orders
  patched: select order_id {% if var('flag', false) %}, customer_id as user_id{% endif %} from @orders

- name: inline_if
  sql: select {{ 'user_id' if var('flag', false) else 'order_id' }} as k from @orders
  patched: select {{ 'customer_id' if var('flag', false) else 'order_id' }} as k from @orders

- name: branch_star
  sql: select {% if var('flag', false) %}*{% else %}user_id{% endif %} from @orders
  patched: select {% if var('flag', false) %}* rename (customer_id as user_id){% else %}customer_id as user_id{% endif %} from @orders

- name: branch_alias
  sql: select user_id {% if var('flag', false) %}as u{% endif %} from @orders
  patched: select user_id {% if var('flag', false) %}as u{% endif %} from (select * rename (customer_id as user_id) from @orders) as orders

- name: ws_control
  sql: |-
    select
      {%- if true %} user_id {%- endif %}
    from @orders
  patched: |-
    select
      {%- if true %} customer_id as user_id {%- endif %}
    from @orders

- name: dict_loop
  sql: |-
    {% set m = {'user_id': 'buyer', 'amount': 'amt'} %}select {% for k, v in m.items() %}{{ k }} as {{ v }}{{ ',' if not loop.last }} {% endfor %} from @orders
  patched: |-
    {% set m = {'customer_id': 'buyer', 'amount': 'amt'} %}select {% for k, v in m.items() %}{{ k }} as {{ v }}{{ ',' if not loop.last }} {% endfor %} from @orders

- name: loop_agg
  sql: select {% for c in ['user_id', 'amount'] %}max({{ c }}) as max_{{ c }}{{ ',' if not loop.last }} {% endfor %} from @orders
  patched: |-
    select {% for c in ['user_id', 'amount'] %}max({{ c }}) as max_{{ c }}{{ ',' if not loop.last }} {% endfor %} from (
        select * rename (customer_id as user_id)
        from @orders
    ) as orders

- name: raw_block
  sql: select {% raw %}user_id, '{{ x }}' as t{% endraw %} from @orders
  patched: select {% raw %}customer_id as user_id, '{{ x }}' as t{% endraw %} from @orders

- name: inline_macro
  sql: |-
    {% macro k() %}user_id{% endmacro %}select {{ k() }} as a from @orders
  patched: |-
    {% macro k() %}customer_id{% endmacro %}select {{ k() }} as a from @orders

- name: do_append
  sql: |-
    {% set cols = ['order_id'] %}{% do cols.append('user_id') %}select {{ cols | join(', ') }} from @orders
  patched: |-
    {% set cols = ['order_id'] %}{% do cols.append('customer_id as user_id') %}select {{ cols | join(', ') }} from @orders

- name: upper_filter
  sql: select {{ 'user_id' | upper }} as a from @orders
  patched: select {{ 'customer_id' | upper }} as a from @orders

- name: macro_expr_arg
  sql: select {{ hashed('o.user_id + 1') }} as h from @orders o
  patched: select {{ hashed('o.customer_id + 1') }} as h from @orders o

- name: incr_star
  sql: |-
    {{ config(materialized='incremental') }}select * from @orders {% if is_incremental() %} where user_id not in (select user_id from {{ this }} where user_id > 11) {% endif %}
  patched: |-
    {{ config(materialized='incremental') }}select * rename (customer_id as user_id) from @orders {% if is_incremental() %} where customer_id not in (select user_id from {{ this }} where user_id > 11) {% endif %}

- name: incr_this_no_col
  sql: select order_id from @orders {% if is_incremental() %} where exists (select 1 from {{ this }} t where t.order_id < user_id) {% endif %}
  patched: select order_id from @orders {% if is_incremental() %} where exists (select 1 from {{ this }} t where t.order_id < customer_id) {% endif %}
