- name: bridged
  sql: select customer_id as user_id from @orders where user_id > 1

- name: adopted
  files:
    models/a.sql: select customer_id from @orders
    models/b.sql: select * from @@a

- name: adopted_behind_stars
  files:
    models/a.sql: select * from @orders
    models/b.sql: select * from @@a
    models/c.sql: select customer_id from @@b
  outputs: [a, b]

- name: one_branch_forgotten
  sql: select customer_id as u from @orders {% if is_incremental() %} where user_id > 1 {% endif %}
  patched: select customer_id as u from @orders {% if is_incremental() %} where customer_id > 1 {% endif %}

- name: reader_forgotten
  files:
    models/a.sql: select customer_id from @orders
    models/b.sql: select user_id from @@a
  after:
    models/b.sql: select customer_id as user_id from @@a

- name: python_model
  files:
    models/p.py: |
      def model(dbt, session):
          return dbt.source('shop', 'orders').select('customer_id')

- name: hand_wrapped
  sql: select order_id from (select *, customer_id as user_id from @orders) where user_id > 1
