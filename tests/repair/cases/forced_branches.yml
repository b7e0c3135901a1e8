- name: test_behind_a_macro
  files:
    macros/mode.sql: |-
      {% macro mode() %}{{ return(env_var('MODE', 'a')) }}{% endmacro %}
  sql: |-
    select user_id as u from @orders {% if mode() == 'b' %}where user_id > 1{% elif mode() == 'c' %}where user_id > 2{% endif %}
  patched: |-
    select customer_id as u from @orders {% if mode() == 'b' %}where customer_id > 1{% elif mode() == 'c' %}where customer_id > 2{% endif %}

- name: test_on_a_dict
  sql: |-
    {% set o = {} %}{% do o.update({'m': var('m', 'a')}) %}select order_id from @orders {% if o.m == 'b' %}where user_id > 1{% endif %}
  patched: |-
    {% set o = {} %}{% do o.update({'m': var('m', 'a')}) %}select order_id from @orders {% if o.m == 'b' %}where customer_id > 1{% endif %}

- name: test_on_a_query
  sql: |-
    {% set n = dbt_utils.get_single_value('select 1') %}select order_id from @orders {% if n | int > 9 %}where user_id > 1{% endif %}
  patched: |-
    {% set n = dbt_utils.get_single_value('select 1') %}select order_id from @orders {% if n | int > 9 %}where customer_id > 1{% endif %}

- name: switch_in_the_model
  sql: |-
    {% set debug = false %}select order_id from @orders {% if debug %}where user_id = 1{% endif %}
  patched: |-
    {% set debug = false %}select order_id from @orders {% if debug %}where customer_id = 1{% endif %}

- name: else_and_nested
  files:
    macros/mode.sql: |-
      {% macro mode() %}{{ return(env_var('MODE', 'a')) }}{% endmacro %}
  sql: |-
    select order_id from @orders {% if mode() == 'a' %}{% else %}{% if mode() | length > 5 %}where user_id > 1{% endif %}{% endif %}
  patched: |-
    select order_id from @orders {% if mode() == 'a' %}{% else %}{% if mode() | length > 5 %}where customer_id > 1{% endif %}{% endif %}

- name: conditional_expression
  files:
    macros/mode.sql: |-
      {% macro mode() %}{{ return(env_var('MODE', 'a')) }}{% endmacro %}
  sql: |-
    select order_id from @orders where {{ 'user_id' if mode() == 'b' else 'amount' }} > 1
  patched: |-
    select order_id from @orders where {{ 'customer_id' if mode() == 'b' else 'amount' }} > 1

- name: and_or_expression
  files:
    macros/mode.sql: |-
      {% macro mode() %}{{ return(env_var('MODE', 'a')) }}{% endmacro %}
  sql: |-
    select order_id from @orders {{ mode() == 'b' and 'where user_id > 1' or '' }}
  patched: |-
    select order_id from @orders {{ mode() == 'b' and 'where customer_id > 1' or '' }}

- name: entry_of_a_dict
  files:
    macros/mode.sql: |-
      {% macro mode() %}{{ return(env_var('MODE', 'a')) }}{% endmacro %}
  sql: |-
    select order_id from @orders where {{ {'a': 'amount', 'b': 'user_id'}[var('k', 'a')] }} > {{ {'b': 'user_id'}.get(mode(), 0) }}
  patched: |-
    select order_id from @orders where {{ {'a': 'amount', 'b': 'customer_id'}[var('k', 'a')] }} > {{ {'b': 'customer_id'}.get(mode(), 0) }}

- name: name_in_a_variable
  files:
    macros/mode.sql: |-
      {% macro mode() %}{{ return(env_var('MODE', 'a')) }}{% endmacro %}
  sql: |-
    {% set k = 'user_id' %}select order_id from @orders {% if mode() == 'b' %}where {{ k }} > 1{% endif %}
  patched: |-
    {% set k = 'customer_id' %}select order_id from @orders {% if mode() == 'b' %}where {{ k }} > 1{% endif %}

- name: else_of_a_loop
  sql: |-
    select order_id from @orders {% for n in var('ns', [1]) %}{% else %}where user_id > 1{% endfor %}
  patched: |-
    select order_id from @orders {% for n in var('ns', [1]) %}{% else %}where customer_id > 1{% endfor %}

- name: loop_over_a_var_that_is_unset
  sql: |-
    {% set ns = var('ns', none) %}select order_id from @orders where true {% if ns %}{% for n in ns %} and user_id <> {{ n }}{% endfor %}{% endif %}
  patched: |-
    {% set ns = var('ns', none) %}select order_id from @orders where true {% if ns %}{% for n in ns %} and customer_id <> {{ n }}{% endfor %}{% endif %}

- name: arm_that_may_raise
  sql: |-
    select order_id from @orders {% if config.get('tags') %}{{ exceptions.raise_compiler_error('no') if config.get('meta') }}where user_id > 1{% endif %}
  patched: |-
    select order_id from @orders {% if config.get('tags') %}{{ exceptions.raise_compiler_error('no') if config.get('meta') }}where customer_id > 1{% endif %}

- name: default_of_a_parameter
  files:
    macros/m.sql: |-
      {% macro only(kind=var('kind', target.name), sign='>' if execute else '<') %}{% if kind == 'b' %}where user_id {{ sign }} 1{% endif %}{% endmacro %}
  sql: select order_id from @orders {{ only() }}
  after:
    macros/m.sql: |-
      {% macro only(kind=var('kind', target.name), sign='>' if execute else '<') %}{% if kind == 'b' %}where customer_id {{ sign }} 1{% endif %}{% endmacro %}

- name: loop_over_pairs
  sql: |-
    select order_id from @orders where true {% for a, b in var('ranges', {}).items() %} and user_id between {{ a }} and {{ b.end }}{% endfor %}
  patched: |-
    select order_id from @orders where true {% for a, b in var('ranges', {}).items() %} and customer_id between {{ a }} and {{ b.end }}{% endfor %}

- name: dbt_version
  sql: |-
    select order_id from @orders {% if dbt_version.split('.')[0] | int >= 2 %}where user_id > 1{% endif %}
  patched: |-
    select order_id from @orders {% if dbt_version.split('.')[0] | int >= 2 %}where customer_id > 1{% endif %}

- name: tests_that_go_together
  files:
    macros/mode.sql: |-
      {% macro mode() %}{{ return(env_var('MODE', 'a')) }}{% endmacro %}
  sql: |-
    select order_id from {% if mode() != 'b' %}@orders{% else %}(select * from @orders{% endif %}{% if mode() == 'b' %} where user_id > 1) o{% endif %}
  patched: |-
    select order_id from {% if mode() != 'b' %}@orders{% else %}(select * from @orders{% endif %}{% if mode() == 'b' %} where customer_id > 1) o{% endif %}

- name: only_a_forced_arm_reads_the_table
  sql: |-
    select user_id as u from {% if adapter.get_relation('wh', 'raw', 'users') is none %}@orders{% else %}@users{% endif %}
  patched: |-
    select user_id as u from {% if adapter.get_relation('wh', 'raw', 'users') is none %}(
        select * rename (customer_id as user_id)
        from @orders
    ) as orders{% else %}@users{% endif %}

- name: a_forced_arm_reads_another_table
  files:
    macros/mode.sql: |-
      {% macro mode() %}{{ return(env_var('MODE', 'a')) }}{% endmacro %}
  sql: |-
    select user_id as u from {% if mode() == 'b' %}@users{% else %}@orders{% endif %}
  patched: |-
    select user_id as u from {% if mode() == 'b' %}@users{% else %}(
        select * rename (customer_id as user_id)
        from @orders
    ) as orders{% endif %}

- name: var_passed_to_a_macro
  files:
    macros/m.sql: |-
      {% macro only(kind) %}{% if kind == 'b' %}where user_id > 1{% endif %}{% endmacro %}{% macro outer(k) %}{{ only(kind=k | lower) }}{% endmacro %}
  sql: |-
    select order_id from @orders {{ outer(var('kind', 'a')) }}
  after:
    macros/m.sql: |-
      {% macro only(kind) %}{% if kind == 'b' %}where customer_id > 1{% endif %}{% endmacro %}{% macro outer(k) %}{{ only(kind=k | lower) }}{% endmacro %}

- name: arm_for_other_callers
  files:
    macros/m.sql: |-
      {% macro only(kind) %}{% if kind == 'b' %}where user_id > 1{% endif %}{% endmacro %}
  sql: |-
    select order_id from @orders {{ only('a') }}

- name: after_an_early_return
  files:
    macros/m.sql: |-
      {% macro only() %}{% if config.get('tags') is none %}{{ return('') }}{% endif %}where user_id > 1{% endmacro %}
  sql: |-
    select order_id from @orders {{ only() }}
  after:
    macros/m.sql: |-
      {% macro only() %}{% if config.get('tags') is none %}{{ return('') }}{% endif %}where customer_id > 1{% endmacro %}

- name: arm_that_cannot_be_rendered
  files:
    macros/mode.sql: |-
      {% macro mode() %}{{ return(env_var('MODE', 'a')) }}{% endmacro %}
  sql: |-
    select user_id from @orders
    {% if mode() == 'b' %}
    where user_id in ({{ graph.nodes }})
    {% endif %}
  manual:
  - 'models/model.sql:3: user_id is in a Jinja branch that no default takes'

- name: arm_that_does_not_parse
  files:
    macros/mode.sql: |-
      {% macro mode() %}{{ return(env_var('MODE', 'a')) }}{% endmacro %}
  sql: |-
    select user_id from @orders
    {% if mode() == 'b' %}where where user_id{% endif %}
  manual:
  - 'models/model.sql:2: its SQL cannot be read'

- name: unrendered_arm_names_the_table
  files:
    macros/mode.sql: |-
      {% macro mode() %}{{ return(env_var('MODE', 'a')) }}{% endmacro %}
  sql: |-
    {% if mode() == 'b' %}select {{ graph.nodes }} from @orders{% else %}select 1 as n{% endif %}
  manual:
  - 'models/model.sql:1: wh.raw.orders is in a Jinja branch'

- name: unrendered_arm_calls_a_macro
  files:
    macros/mode.sql: |-
      {% macro mode() %}{{ return(env_var('MODE', 'a')) }}{% endmacro %}
  sql: |-
    select order_id from @orders {% if mode() == 'b' %}where {{ is_known_user() }} and {{ graph.nodes }}{% endif %}
  manual:
  - 'models/model.sql:1: user_id is in a Jinja branch'

- name: unrendered_arm_does_not_matter
  files:
    macros/mode.sql: |-
      {% macro mode() %}{{ return(env_var('MODE', 'a')) }}{% endmacro %}
  sql: |-
    select user_id as u from @orders {% if mode() == 'b' %}limit {{ graph.nodes }}{% endif %}
  patched: |-
    select customer_id as u from @orders {% if mode() == 'b' %}limit {{ graph.nodes }}{% endif %}

- name: drop_in_a_forced_arm
  drop: [coupon]
  files:
    macros/mode.sql: |-
      {% macro mode() %}{{ return(env_var('MODE', 'a')) }}{% endmacro %}
  sql: "select order_id from @orders \n{% if mode() == 'b' %}where coupon is null{% endif %}"
  manual:
  - 'models/model.sql:2: coupon is dropped'

- name: loop_over_schemas_that_are_not_given
  sql: |-
    select 0 as u {% for s in var('schemas', []) %} union all select user_id from {{ s }}.orders{% endfor %}
  manual:
    - "models/model.sql:1: it takes a table's name from a list that is empty here"

- name: loop_over_columns_that_are_not_given
  sql: |-
    select user_id as u {% for c in var('extra', []) %}, {{ c.name }}{% endfor %} from @orders
  patched: |-
    select customer_id as u {% for c in var('extra', []) %}, {{ c.name }}{% endfor %} from @orders

- name: variables_of_one_name_in_two_macros
  files:
    macros/m.sql: |-
      {% macro outer() %}{% set on = not config.get('tags') %}{% if on %}{{ inner() }}{% endif %}{% endmacro %}
      {% macro inner() %}{% set on = config.get('meta') %}{% if on %}where user_id > 1{% endif %}{% endmacro %}
  sql: select order_id from @orders {{ outer() }}
  after:
    macros/m.sql: |-
      {% macro outer() %}{% set on = not config.get('tags') %}{% if on %}{{ inner() }}{% endif %}{% endmacro %}
      {% macro inner() %}{% set on = config.get('meta') %}{% if on %}where customer_id > 1{% endif %}{% endmacro %}

- name: test_on_a_column_that_the_table_lacks
  sql: |-
    {% set names = dbt_utils.get_filtered_columns_in_relation(source('shop', 'orders')) %}
    select user_id as u from @orders {% if 'discount' in names %}where discount > user_id{% endif %}
  patched: |-
    {% set names = dbt_utils.get_filtered_columns_in_relation(source('shop', 'orders')) %}
    select customer_id as u from @orders {% if 'discount' in names %}where discount > customer_id{% endif %}

- name: column_named_by_the_config_in_yaml
  files:
    models/model.yml: 'models: [{name: model, config: {meta: {key: user_id}}}]'
  sql: select {{ config.meta_get('key', 'order_id') }} as k from @orders
  patched: |-
    select {{ config.meta_get('key', 'order_id') }} as k from (select * rename (customer_id as user_id) from @orders) as orders
