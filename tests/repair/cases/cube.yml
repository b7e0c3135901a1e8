# Cube's YAML.

- name: members keep their names
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          description: Orders by user_id
          dimensions:
            - name: user_id
              sql: user_id  # the buyer
            - {name: twice, sql: "{user_id} * 2"}
            - name: kind
              case:
                when: [{sql: "{CUBE}.user_id > 10", label: new}]
          measures:
            - name: known
              type: count
              drill_members: [user_id]
              filters:
                - sql: "{CUBE}.user_id is not null"
          segments:
            - {name: early, sql: "{orders}.user_id < 5 and {CUBE.user_id} > 0"}
          pre_aggregations:
            - {name: main, dimensions: [user_id]}
        - name: users
          sql_table: raw.users
          dimensions:
            - name: d0
              sql: user_id
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          description: Orders by user_id
          dimensions:
            - name: user_id
              sql: customer_id  # the buyer
            - {name: twice, sql: "{user_id} * 2"}
            - name: kind
              case:
                when: [{sql: "{CUBE}.customer_id > 10", label: new}]
          measures:
            - name: known
              type: count
              drill_members: [user_id]
              filters:
                - sql: "{CUBE}.customer_id is not null"
          segments:
            - {name: early, sql: "{orders}.customer_id < 5 and {CUBE.user_id} > 0"}
          pre_aggregations:
            - {name: main, dimensions: [user_id]}
        - name: users
          sql_table: raw.users
          dimensions:
            - name: d0
              sql: user_id

- name: a fix by hand needs nothing
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - {name: user_id, sql: customer_id}

- name: a namesake needs nothing
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: legacy.orders
          dimensions:
            - name: d0
              sql: user_id

- name: every style of scalar
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: 'user_id || ''x'''
            - name: d1
              sql: "\"user_id\" + 1"
            - name: d2
              sql: |
                case when user_id > 0
                  then 1 end
            - name: d3
              sql: >-
                user_id
                + 1
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: 'customer_id || ''x'''
            - name: d1
              sql: "\"customer_id\" + 1"
            - name: d2
              sql: |
                case when customer_id > 0
                  then 1 end
            - name: d3
              sql: >-
                customer_id
                + 1

- name: a query is bridged
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql: >
            select order_id, user_id
            from raw.orders where user_id > 0
          dimensions:
            - name: d0
              sql: user_id
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql: >
            select order_id, customer_id as user_id
            from raw.orders where customer_id > 0
          dimensions:
            - name: d0
              sql: user_id

- name: a star passes the new name to the members
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql: select * from raw.orders
          dimensions:
            - name: d0
              sql: user_id
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql: select * from raw.orders
          dimensions:
            - name: d0
              sql: customer_id

- name: a join in another file
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: user_id
    users.yml: |
      cubes:
        - name: users
          sql_table: raw.users
          joins:
            - name: orders
              sql: "{CUBE}.user_id = {orders}.user_id"
          dimensions:
            - name: d0
              sql: user_id
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: customer_id
    users.yml: |
      cubes:
        - name: users
          sql_table: raw.users
          joins:
            - name: orders
              sql: "{CUBE}.user_id = {orders}.customer_id"
          dimensions:
            - name: d0
              sql: user_id

- name: a joined cube has a column of the new name
  plain: true
  rename: {amount: name}
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: amount
            - name: d1
              sql: amount + 1
    users.yml: |
      cubes:
        - name: users
          sql_table: raw.users
          joins:
            - name: orders
              sql: "{CUBE}.user_id = {orders}.user_id"
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: name
            - name: d1
              sql: "{CUBE}.name + 1"

- name: a join within the file
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          joins:
            - name: users
              sql: "{CUBE}.user_id = {users}.user_id"
        - name: users
          sql_table: raw.users
          joins:
            - name: orders
              sql: "{CUBE}.user_id = {orders}.user_id"
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          joins:
            - name: users
              sql: "{CUBE}.customer_id = {users}.user_id"
        - name: users
          sql_table: raw.users
          joins:
            - name: orders
              sql: "{CUBE}.user_id = {orders}.customer_id"

- name: a cube that extends it reads the same rows
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: user_id
    big.yml: |
      cubes:
        - name: big
          extends: orders
          measures:
            - {name: buyers, sql: user_id}
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: customer_id
    big.yml: |
      cubes:
        - name: big
          extends: orders
          measures:
            - {name: buyers, sql: customer_id}

- name: members that another table inherits
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: user_id
        - name: old
          sql_table: legacy.orders
          extends: orders
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: (select * rename (customer_id as user_id) from raw.orders)
          dimensions:
            - name: d0
              sql: user_id
        - name: old
          sql_table: legacy.orders
          extends: orders

- name: members that it inherits from another table
  plain: true
  files:
    old.yml: |
      cubes:
        - name: old
          sql_table: legacy.orders
          dimensions:
            - name: d0
              sql: user_id
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          extends: old
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: (select * rename (customer_id as user_id) from raw.orders)
          extends: old

- name: members that an anchor shares
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions: &shared
            - {name: buyer, sql: user_id}
        - name: old
          sql_table: legacy.orders
          dimensions: *shared
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: (select * rename (customer_id as user_id) from raw.orders)
          dimensions: &shared
            - {name: buyer, sql: user_id}
        - name: old
          sql_table: legacy.orders
          dimensions: *shared

- name: a query that another cube builds on
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql: select * from raw.orders
          dimensions:
            - name: d0
              sql: user_id
    buyers.yml: |
      cubes:
        - name: buyers
          sql: select user_id from {orders.sql()} as o
          dimensions:
            - name: d0
              sql: user_id
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql: select * rename (customer_id as user_id) from raw.orders
          dimensions:
            - name: d0
              sql: user_id

- name: a cube in JavaScript takes its columns
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: user_id
    users.js: |
      cube(`users`, { joins: { orders: { sql: `${CUBE}.id = ${orders}.user_id` } } });
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: (select * rename (customer_id as user_id) from raw.orders)
          dimensions:
            - name: d0
              sql: user_id

- name: filter parameters and a refresh key
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql: |
            select order_id from raw.orders
            where {FILTER_PARAMS.orders.user_id.filter('user_id')}
          refresh_key:
            sql: select max(user_id) as newest from raw.orders
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql: |
            select order_id from raw.orders
            where {FILTER_PARAMS.orders.user_id.filter('customer_id')}
          refresh_key:
            sql: select max(customer_id) as newest from raw.orders

- name: a lambda is not run
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql: |
            select order_id from raw.orders
            where {FILTER_PARAMS.orders.d.filter(lambda x: f'user_id > {x}')}
  manual:
    - 'orders.yml:5: may name user_id'

- name: a value from Jinja
  plain: true
  production:
    env: {LANDING: raw}
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: {{ env_var('LANDING') }}.orders
          dimensions:
            - name: d0
              sql: user_id
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: {{ env_var('LANDING') }}.orders
          dimensions:
            - name: d0
              sql: customer_id

- name: statements of Jinja
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            {% for c in columns %}
            - {name: "{{ c }}", sql: "{{ c }}"}
            {% endfor %}
  manual:
    - 'orders.yml:5: its Jinja statements'

- name: YAML that does not parse
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions: [{sql: user_id
  manual:
    - 'orders.yml:5: not valid YAML'

- name: a new name that needs quotes
  plain: true
  rename: {user_id: buyer's id}
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: user_id
            - name: d1
              sql: '{CUBE}.user_id'
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: "\"buyer's id\""
            - name: d1
              sql: '{CUBE}."buyer''s id"'

- name: a dropped column that a member reads
  plain: true
  drop: [coupon]
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: status
            - name: d1
              sql: coupon
  manual:
    - 'orders.yml:8: coupon is dropped'

- name: a dropped column that the query only carries
  plain: true
  drop: [coupon]
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql: select status, coupon from raw.orders
          dimensions:
            - name: d0
              sql: status
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql: select status from raw.orders
          dimensions:
            - name: d0
              sql: status

- name: a derived column is made in the source
  plain: true
  derive: {coupon: lower(status)}
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: coupon
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: (select order_id, user_id, status, amount, lower(status) as coupon, ordered_at from raw.orders)
          dimensions:
            - name: d0
              sql: coupon

- name: a moved table with a renamed column
  plain: true
  move_to: wh.landing.purchases
  rename: {user_id: customer_id}
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - name: d0
              sql: "{CUBE}.user_id"
  after:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: landing.purchases
          dimensions:
            - name: d0
              sql: "{CUBE}.customer_id"

- name: a dollar before the cube
  plain: true
  files:
    model/orders.yml: |
      cubes:
        - name: orders
          sql_table: wh.raw.orders
          dimensions:
            - {name: id, sql: order_id, type: number, primary_key: true}
            - name: value
              type: number
              sql: ${CUBE}.coupon
  rename: {coupon: promo}
  table: wh.raw.orders
  edits:
    model/orders.yml:
    - [coupon, promo]

- name: a lambda in a group of filters
  plain: true
  files:
    model/orders.yml: |
      cubes:
        - name: orders
          sql: |
            select * from wh.raw.orders
            where {FILTER_GROUP(FILTER_PARAMS.orders.id.filter('order_id'), FILTER_PARAMS.orders.value.filter(lambda x: f"user_id = {x}"))}
          dimensions:
            - {name: id, sql: order_id, type: number, primary_key: true}
            - name: value
              type: number
              sql: amount
  manual: ['model/orders.yml:5: may name user_id']

- name: a key of the security context is no column
  plain: true
  files:
    model/orders.yml: |
      cubes:
        - name: orders
          sql: select * from wh.raw.orders where amount = {SECURITY_CONTEXT.user_id.unsafeValue()}
          dimensions:
            - {name: id, sql: order_id, type: number, primary_key: true}
            - name: value
              type: number
              sql: amount

- name: a call in a member that it inherits from another file
  plain: true
  files:
    model/orders.yml: |
      cubes:
        - name: orders
          sql_table: wh.raw.orders
          dimensions:
            - {name: id, sql: order_id, type: number, primary_key: true}
            - name: value
              type: number
              sql: amount
          extends: base
    model/base.yml: |
      cubes:
        - name: base
          dimensions:
            - {name: at, type: time, sql: "{SQL_UTILS.convertTz('user_id')}"}
  manual: ['model/orders.yml:2: may name user_id']

- name: a join that writes the alias without braces
  plain: true
  files:
    model/orders.yml: |
      cubes:
        - name: orders
          sql_table: wh.raw.orders
          dimensions:
            - {name: id, sql: order_id, type: number, primary_key: true}
            - name: value
              type: number
              sql: amount
    model/users.yml: |
      cubes:
        - name: users
          sql_table: wh.raw.users
          joins:
            - {name: orders, relationship: one_to_many, sql: "{CUBE}.user_id = orders.user_id"}
          dimensions:
            - {name: id, sql: user_id, type: number, primary_key: true}
  edits:
    model/orders.yml:
    - [wh.raw.orders, (select * rename (customer_id as user_id) from wh.raw.orders)]

- name: an index on a copy of its rows
  plain: true
  files:
    model/orders.yml: |
      cubes:
        - name: orders
          sql_table: wh.raw.orders
          dimensions:
            - {name: id, sql: order_id, type: number, primary_key: true}
            - name: value
              type: number
              sql: amount
          pre_aggregations:
            - name: copy
              type: original_sql
              indexes: [{name: by_user, columns: [user_id]}]
  table: wh.raw.orders
  edits:
    model/orders.yml:
    - [wh.raw.orders, (select * rename (customer_id as user_id) from wh.raw.orders)]

- name: a new name with braces
  plain: true
  files:
    model/orders.yml: |
      cubes:
        - name: orders
          sql_table: wh.raw.orders
          dimensions:
            - {name: id, sql: order_id, type: number, primary_key: true}
            - name: value
              type: number
              sql: user_id
  rename: {user_id: 'a{b}'}
  manual: ['model/orders.yml:8: no edit could be proved']

- name: a bare column in another cube's join
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - {name: state, sql: status}
    tickets.yml: |
      cubes:
        - name: tickets
          sql_table: raw.tickets
          joins:
            - name: orders
              sql: "{CUBE}.customer_id = user_id"
  manual: ['tickets.yml:6: write {orders}.customer_id']

- name: a bare name in a joined cube becomes ambiguous
  plain: true
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          dimensions:
            - {name: state, sql: status}
    tickets.yml: |
      cubes:
        - name: tickets
          sql_table: raw.tickets
          joins:
            - name: orders
              sql: "{CUBE}.order_id = {orders}.order_id"
          dimensions:
            - {name: a, sql: customer_id}
            - {name: b, sql: "coalesce(customer_id, 0)"}
  manual: ['tickets.yml:9: is not qualified, and the cube orders']

- name: a cube in JavaScript joins another
  plain: true
  files:
    model/Orders.js: |
      cube(`Orders`, { sql: `SELECT * FROM raw.orders`, measures: {count: {type: `count`}} });
    model/Users.js: |
      cube(`Users`, { sql_table: `raw.users`, joins: { Orders: { sql: `${CUBE}.id = ${Orders}.user_id` } } });
  manual: ['model/Users.js:1: by way of the cube in JavaScript']

- name: a join to a cube in JavaScript
  plain: true
  files:
    model/sales.js: |
      cube(`sales`, { sql_table: `raw.orders` });
    model/users.yml: |
      cubes:
        - name: users
          sql_table: raw.users
          joins:
            - {name: sales, sql: "{CUBE}.referrer_id = {sales}.user_id"}
  manual: ['model/users.yml:5: by way of the cube in JavaScript']

- name: a bare column of the joined cube, in the same file
  plain: true
  table: wh.raw.users
  rename: {referrer_id: ref_id}
  files:
    m.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          joins: [{name: users, sql: "{CUBE}.user_id = referrer_id"}]
        - name: users
          sql_table: raw.users
  manual: ['m.yml:4: write {users}.ref_id']

- name: names that are qualified, one word, in a subquery, in a string or a part of a date need nothing
  plain: true
  rename: {user_id: day}
  dialect: snowflake
  files:
    orders.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
    users.yml: |
      cubes:
        - name: users
          sql: select *, 1 as day from raw.users
          joins:
            - {name: orders, sql: "{CUBE}.user_id = {orders}.order_id"}
          dimensions:
            - {name: a, sql: day}
            - {name: b, sql: "{CUBE}.day + {day} + user_id"}
            - {name: c, sql: "(select max(day) from calendar) || 'day'"}
            - {name: d, sql: "dateadd(day, 1, {CUBE}.born)"}
    apart.yml: |
      cubes:
        - name: apart
          sql_table: raw.calendar
          dimensions:
            - {name: a, sql: day + 1}

- name: a name becomes ambiguous between two cubes that a third joins
  plain: true
  files:
    m.yml: |
      cubes:
        - name: users
          sql_table: raw.users
          joins:
            - {name: orders, sql: "{CUBE}.referrer_id = {orders}.order_id"}
            - {name: tickets, sql: "{CUBE}.user_id = {tickets}.customer_id"}
        - name: orders
          sql: select * from raw.orders
        - name: tickets
          sql_table: raw.tickets
          segments:
            - {name: known, sql: customer_id > 0}
  manual: ['m.yml:12: is not qualified, and the cube orders']

- name: a bare name in its own join becomes ambiguous
  plain: true
  files:
    m.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
          joins:
            - {name: tickets, sql: "{CUBE}.order_id = customer_id"}
        - name: tickets
          sql_table: raw.tickets
  manual: ['m.yml:5: is not qualified, and the cube orders']

- name: a bare name in a join that was fixed by hand, or whose cube restores the name
  plain: true
  files:
    m.yml: |
      cubes:
        - name: orders
          sql_table: raw.orders
        - name: bridged
          sql_table: (select * rename (customer_id as user_id) from raw.orders)
        - name: payments
          sql_table: raw.payments
          joins:
            - {name: orders, sql: "{CUBE}.payment_id = customer_id"}
        - name: tickets
          sql_table: raw.tickets
          joins:
            - {name: bridged, sql: "{CUBE}.ticket_id = user_id"}

- name: a cube in JavaScript that another extends, and one that lists its columns
  plain: true
  files:
    base.js: |
      cube(`sales`, { sqlTable: `${schema()}.raw.orders` });
      cube(`old`, { sql_table: `legacy.orders` });
    heir.js: |
      cube(`buyers`, { extends: sales, dimensions: { buyer: { sql: `user_id` } } });
    other.js: |
      cube(`users`, { sql_table: `raw.users`, joins: { old: { sql: `${CUBE}.user_id = ${old}.user_id` } } });
  manual: ['heir.js:1: by way of the cube in JavaScript']
