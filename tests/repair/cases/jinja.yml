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

- name: concat_table
  sql: '{% set t = ''wh.raw.ord'' ~ ''ers'' %}select user_id from {{ t }}'
  patched: '{% set t = ''wh.raw.ord'' ~ ''ers'' %}select customer_id as user_id from {{ t }}'

- name: table_in_a_set_block
  sql: '{% set t %}wh.raw.{{ ''ORD'' | lower }}ers{% endset %}select user_id from {{ t }}'
  patched: '{% set t %}wh.raw.{{ ''ORD'' | lower }}ers{% endset %}select customer_id as user_id from {{ t }}'

- name: get_relation_none
  sql: '{% set r = adapter.get_relation(this.database, this.schema, this.name) %}select order_id from @orders {% if r is none %}where user_id > 0{% endif %}'
  patched: '{% set r = adapter.get_relation(this.database, this.schema, this.name) %}select order_id from @orders {% if r is none %}where customer_id > 0{% endif %}'

- name: elif_chain
  sql: select order_id from @orders {% if var('m', 'a') == 'a' %}where amount > 0{% elif var('m', 'a') == 'b' %}where user_id > 0{% else %}where user_id < 0{% endif %}
  patched: select order_id from @orders {% if var('m', 'a') == 'a' %}where amount > 0{% elif var('m', 'a') == 'b' %}where customer_id > 0{% else %}where customer_id < 0{% endif %}

- name: set_in_branch
  sql: '{% if var(''flag'', false) %}{% set k = ''user_id'' %}{% else %}{% set k = ''order_id'' %}{% endif %}select {{ k }}, count(*) as n from @orders group by {{ k }}'
  patched: |-
    {% if var('flag', false) %}{% set k = 'user_id' %}{% else %}{% set k = 'order_id' %}{% endif %}select {{ k }}, count(*) as n from (
        select * rename (customer_id as user_id)
        from @orders
    ) as orders group by {{ k }}

- name: list_shared_two_tables
  sql: '{% set cols = [''order_id'', ''user_id''] %}select {{ cols | join('', '') }} from @orders union all select {{ cols | join('', '') }} from @payments'
  patched: |-
    {% set cols = ['order_id', 'user_id'] %}select {{ cols | join(', ') }} from (
        select * rename (customer_id as user_id)
        from @orders
    ) as orders union all select {{ cols | join(', ') }} from @payments

- name: string_and_col
  sql: '{% for c in [''user_id'', ''amount''] %}select ''{{ c }}'' as col, count({{ c }}) as n from @orders {{ ''union all'' if not loop.last }} {% endfor %}'
  patched: |-
    {% for c in ['user_id', 'amount'] %}select '{{ c }}' as col, count({{ c }}) as n from (
        select * rename (customer_id as user_id)
        from @orders
    ) as orders {{ 'union all' if not loop.last }} {% endfor %}

- name: suffix_alias
  sql: select {% for c in ['user_id', 'amount'] %}max({{ c }}) as max_{{ c }}{{ ',' if not loop.last }}{% endfor %} from @orders
  patched: |-
    select {% for c in ['user_id', 'amount'] %}max({{ c }}) as max_{{ c }}{{ ',' if not loop.last }}{% endfor %} from (
        select * rename (customer_id as user_id)
        from @orders
    ) as orders

- name: call_block
  files:
    macros/m.sql: '{% macro w() %}select * from ({{ caller() }}) t where user_id > 10{% endmacro %}'
    models/a.sql: '{% call w() %}select order_id, user_id from @orders{% endcall %}'
  after:
    models/a.sql: '{% call w() %}select order_id, customer_id as user_id from @orders{% endcall %}'

- name: macro_default_arg
  files:
    macros/m.sql: '{% macro k(c=''user_id'') %}coalesce({{ c }}, 0){% endmacro %}'
    models/a.sql: select {{ k() }} as k from @orders
    models/b.sql: select {{ k() }} as k from @users
  after:
    models/a.sql: select {{ k() }} as k from (select * rename (customer_id as user_id) from @orders) as orders

- name: incr_using_this
  sql: select o.order_id, user_id from @orders o {% if is_incremental() %} left join {{ this }} t using (user_id) where t.order_id is null{% endif %}
  patched: select o.order_id, customer_id as user_id from @orders o {% if is_incremental() %} left join {{ this }} t on o.customer_id = t.user_id where t.order_id is null{% endif %}

- name: incr_union_this
  sql: select * from @orders {% if is_incremental() %} union all select * from {{ this }} where user_id > 3 {% endif %}
  patched: select * rename (customer_id as user_id) from @orders {% if is_incremental() %} union all select * from {{ this }} where user_id > 3 {% endif %}

- name: var_none
  sql: select order_id from @orders {% if var('flag', none) is true %} where user_id > 10 {% endif %}
  patched: select order_id from @orders {% if var('flag', none) is true %} where customer_id > 10 {% endif %}

- name: var_eq_true
  sql: select order_id from @orders {% if var('flag', none) == true %} where user_id > 10 {% endif %}
  patched: select order_id from @orders {% if var('flag', none) == true %} where customer_id > 10 {% endif %}

- name: var_no_default
  sql: select order_id from @orders {% if var('flag') == false %} where user_id > 10 {% endif %}
  patched: select order_id from @orders {% if var('flag') == false %} where customer_id > 10 {% endif %}

- name: var_for_if
  sql: select order_id {% for c in ['user_id'] if var('flag', 0) %}, {{ c }}{% endfor %} from @orders
  patched: select order_id {% for c in ['customer_id as user_id'] if var('flag', 0) %}, {{ c }}{% endfor %} from @orders

- name: var_or
  sql: select order_id from @orders {{ var('flag', none) and 'where user_id > 10' or '' }}
  patched: select order_id from @orders {{ var('flag', none) and 'where customer_id > 10' or '' }}

- name: var_in_namespace
  sql: '{% set cfg = namespace(on=false) %}{% set cfg.on = var(''flag'', none) %}select order_id from @orders {% if cfg.on %} where user_id > 10 {% endif %}'
  patched: '{% set cfg = namespace(on=false) %}{% set cfg.on = var(''flag'', none) %}select order_id from @orders {% if cfg.on %} where customer_id > 10 {% endif %}'

- name: var_to_macro
  files:
    macros/m.sql: '{% macro pick(on) %}{% if on %}user_id > 10{% else %}true{% endif %}{% endmacro %}'
    models/a.sql: select order_id from @orders where {{ pick(var('flag', none)) }}
  after:
    macros/m.sql: '{% macro pick(on) %}{% if on %}customer_id > 10{% else %}true{% endif %}{% endmacro %}'

- name: macro_returns_var
  files:
    macros/m.sql: '{% macro is_prod() %}{{ return(target.name == ''dev'') }}{% endmacro %}'
    models/a.sql: select order_id from @orders {% if is_prod() %} where user_id > 10 {% endif %}
  after:
    models/a.sql: select order_id from @orders {% if is_prod() %} where customer_id > 10 {% endif %}

- name: flag_and_incr
  sql: '{% set f = var(''flag'', false) %}select order_id from @orders where true {% if f and is_incremental() %} and user_id > 1 {% elif not f %} and amount > 0 {% endif %}'
  patched: '{% set f = var(''flag'', false) %}select order_id from @orders where true {% if f and is_incremental() %} and customer_id > 1 {% elif not f %} and amount > 0 {% endif %}'

- name: macro_sub_known
  sql: select name from @users where {{ is_known_user() }} and user_id in (select user_id from @orders)
  patched: select name from @users where {{ is_known_user() }} and user_id in (select customer_id from @orders)

- name: or_zero_group
  sql: select {{ or_zero('user_id') }}, count(*) as n from @orders group by user_id
  patched: select {{ or_zero('user_id') }}, count(*) as n from (select * rename (customer_id as user_id) from @orders) as orders group by user_id

- name: hook_that_reads_the_models_config
  files:
    macros/publish.sql: |
      {% macro publish() %}alter {{ model.config.materialized }} {{ model.schema }}.{{ model.alias }} owner to {{ model.config.get('owner', 'etl') }}{% endmacro %}
  sql: "{{ config(post_hook='{{ publish() }}') }} select user_id from @orders"
  patched: "{{ config(post_hook='{{ publish() }}') }} select customer_id as user_id from @orders"

- name: config_that_is_set_one_key_at_a_time
  sql: "{{ config.set('materialized', 'table') }} select user_id, '{{ config.get('materialized') }}' as m from @orders"
  edits: {models/model.sql: [[user_id, customer_id as user_id]]}

- name: macro_that_picks_the_table_for_each_of_its_callers
  files:
    macros/buyers.sql: "{% macro buyers(name) %}select max(user_id) as m from {{ source('shop', name ~ 's') }}{% endmacro %}"
    models/other.sql: "{{ buyers('payment') }}"
  sql: "{{ buyers('order') }}"
  after:
    macros/buyers.sql: >-
      {% macro buyers(name) %}select max(user_id) as m from {% if name == 'order' %}(select * rename (customer_id as user_id)
      from {{ source('shop', name ~ 's') }}) as orders{% else %}{{ source('shop', name ~ 's') }}{% endif %}{% endmacro %}

- name: macro_that_spells_the_table_for_each_of_its_callers
  dialect: trino
  tables: {wh.raw.orders: null}
  files:
    macros/buyers.sql: "{% macro buyers(place) %}select max(o.user_id) as m from wh.{{ place }}.orders o{% endmacro %}"
    models/other.sql: "{{ buyers('legacy') }}"
  sql: "{{ buyers('raw') }}"
  after:
    macros/buyers.sql: >-
      {% macro buyers(place) %}select max(o.user_id) as m from {% if place == 'raw' %}(select *, customer_id as user_id
      from wh.{{ place }}.orders){% else %}wh.{{ place }}.orders{% endif %} o{% endmacro %}

- name: macro_that_loops_over_tables_for_each_of_its_callers
  files:
    macros/buyers.sql: >-
      {% macro buyers(place) %}{% for name in ['orders', 'payments'] %}select user_id from {{ source(place, name) }} t
      {{ 'union all' if not loop.last }} {% endfor %}{% endmacro %}
  sql: "{{ buyers('shop') }}"
  after:
    macros/buyers.sql: >-
      {% macro buyers(place) %}{% for name in ['orders', 'payments'] %}select user_id from {% if (place, name)
      == ('shop', 'orders') %}(select * rename (customer_id as user_id) from {{ source(place,
      name) }}){% else %}{{ source(place, name) }}{% endif %} t {{ 'union all' if not loop.last }} {% endfor %}{% endmacro %}

- name: macro_that_yaml_calls_too
  files:
    macros/buyers.sql: "{% macro buyers(name) %}select max(user_id) as m from {{ source('shop', name ~ 's') }}{% endmacro %}"
    models/hooks.yml: "models: [{name: other, config: {post_hook: \"{{ buyers('payment') }}\"}}]"
  sql: "{{ buyers('order') }}"
  manual: ["models/model.sql:1: an edit to macros/buyers.sql cannot be proved for all that use it"]

- name: operation_that_only_compares_with_the_columns_name
  files:
    dbt_project.yml: "{name: shop, vars: {loaded: {orders: [order_id]}}}"
    macros/load.sql: >-
      {% macro load() %}{% for table, names in var('loaded').items() %}{% for name in names %}
      {% if name in ['start', 'user_id'] %}{% do log(name) %}{% endif %}{% endfor %}{% endfor %}{% endmacro %}
