# Columns that an explore names in SQL, and not as fields.

- name: raw columns
  plain: true
  settings: {database: wh, schema: raw}
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        sql_always_where: sales.user_id > 10 ;;
        join: sales {
          from: orders
          sql_on: sales.user_id = users.user_id ;;
        }
      }
    views.view.lkml: |
      view: orders { dimension: order_id {} }
      view: users { dimension: name {} }
  after:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        sql_always_where: sales.customer_id > 10 ;;
        join: sales {
          from: orders
          sql_on: sales.customer_id = users.user_id ;;
        }
      }

- name: fields need nothing
  plain: true
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: orders { sql_on: ${orders.user_id} = ${users.user_id} ;; }
        join: sales { from: orders foreign_key: user_id }
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.user_id ;; }
      }
      view: users {
        sql_table_name: raw.users ;;
        dimension: user_id {}
      }
  after:
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.customer_id ;; }
      }
      view: users {
        sql_table_name: raw.users ;;
        dimension: user_id {}
      }

- name: from gives the explore its alias, and view_name that of the view
  plain: true
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: sales {
        from: orders
        sql_always_where: sales.user_id > 0 ;;
      }
      explore: buys { view_name: orders sql_always_having: max(orders.user_id) > 0 ;; }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: order_id {}
      }
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }
  edits:
    shop.model.lkml: [["user_id", "customer_id"]]

- name: an alias that is called like the table
  plain: true
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: orders { from: users sql_where: orders.user_id > 0 ;; }
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: order_id {}
      }
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }

- name: a bare column
  plain: true
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: orders {
        sql_always_where: user_id > 0 ;;
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: order_id {}
      }
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }
  edits:
    shop.model.lkml: [["user_id", "customer_id"]]

- name: a bare column that two views have
  plain: true
  manual:
    - 'shop.model.lkml:3: no edit could be proved right'
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        sql_always_where: user_id > 0 ;;
        join: orders { sql_on: true ;; }
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: order_id {}
      }
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }

- name: a column of a derived table
  plain: true
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: facts { sql_on: facts.user_id = users.user_id ;; }
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: order_id {}
      }
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }
      view: facts {
        derived_table: {
          sql: select user_id from raw.orders ;;
        }
      }
  edits:
    views.view.lkml: [["user_id", "customer_id as user_id"]]

- name: a column behind the star of a derived table
  plain: true
  outputs: [facts__derived]
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: facts { sql_on: facts.user_id = users.user_id ;; }
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: order_id {}
      }
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }
      view: facts {
        derived_table: {
          sql: select * from raw.orders ;;
        }
      }
  after:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: facts { sql_on: facts.customer_id = users.user_id ;; }
      }

- name: a refined and an extended explore
  plain: true
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        view_name: users
        join: orders { sql_on: true ;; }
      }
      explore: +users { join: orders { sql_on: orders.user_id = users.user_id ;; } }
      explore: more { extends: [users] }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: order_id {}
      }
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }
  after:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        view_name: users
        join: orders { sql_on: true ;; }
      }
      explore: +users { join: orders { sql_on: orders.customer_id = users.user_id ;; } }
      explore: more { extends: [users] }

- name: a join gives a view its table
  plain: true
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: sales { sql_table_name: raw.orders ;; sql_on: true ;; }
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: order_id {}
      }
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }
      view: sales {
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  edits:
    views.view.lkml: [["user_id", "customer_id"]]

- name: a join gives a view another table too
  plain: true
  manual:
    - 'views.view.lkml:3: no edit could be proved right'
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: orders { sql_table_name: legacy.orders ;; sql_on: true ;; }
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
      view: users {
        sql_table_name: raw.users ;;
      }

- name: a join written in SQL
  plain: true
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: sales { sql: left join raw.orders as sales on sales.user_id = users.user_id ;; }
      }
    views.view.lkml: |
      view: users {
        sql_table_name: raw.users ;;
      }
      view: sales {
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  after:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: sales { sql: left join raw.orders as sales on sales.customer_id = users.user_id ;; }
      }
  edits:
    views.view.lkml: [["user_id", "customer_id"]]

- name: a view of a nested column is not the table of its name
  plain: true
  dialect: bigquery
  settings: {database: wh, schema: raw}
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: orders { sql: left join unnest(${users.history}) as orders ;; }
      }
    views.view.lkml: |
      view: users {
        sql_table_name: raw.users ;;
      }
      view: orders {
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }

- name: an imported view is not the namesake that no model includes
  plain: true
  manual:
    - 'shop.model.lkml:2: its table may be wh.raw.orders'
  files:
    shop.model.lkml: |
      include: "//hub/orders.view"
      explore: orders { sql_always_where: orders.user_id > 0 ;; }
    archive/orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
      }

- name: a field names another view of its explore
  plain: true
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: sales { from: orders sql_on: true ;; }
      }
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
      }
    users.view.lkml: |
      view: users {
        sql_table_name: raw.users ;;
        dimension: buyer { sql: sales.user_id = ${TABLE}.user_id ;; }
      }
  after:
    users.view.lkml: |
      view: users {
        sql_table_name: raw.users ;;
        dimension: buyer { sql: sales.customer_id = ${TABLE}.user_id ;; }
      }

- name: a dropped column
  plain: true
  drop: [coupon]
  manual:
    - 'shop.model.lkml:3: decides which rows come out'
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: orders {
        sql_always_where: orders.coupon is null ;;
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: order_id {}
      }
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }

- name: a derived column
  plain: true
  derive: {amount: cents / 100}
  add: [cents]
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: orders {
        sql_always_where: orders.amount > 5 ;;
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: order_id {}
      }
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }
  edits:
    shop.model.lkml: [["orders.amount", "orders.cents / 100"]]

- name: a bare column is qualified, as a joined table may have the new name
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: user_id ;; }
      }
    users.view.lkml: |
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: orders { sql_on: true ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.customer_id ;; }
      }

- name: a subquery's table that is called like the view keeps its name
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: (select max(user_id) from raw.orders join raw.tickets using (order_id)) ;; }
      }
    users.view.lkml: |
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: sales { from: orders sql_on: true ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: (select max(orders.customer_id) from raw.orders join raw.tickets using (order_id)) ;; }
      }

- name: a derived column that would have a value where a join finds no row
  plain: true
  derive: {amount: "coalesce(cents, 0)"}
  add: [cents]
  manual:
    - 'orders.view.lkml:3: would hold something else'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.amount ;; }
      }
    users.view.lkml: |
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: orders { sql_on: true ;; }
      }

- name: the first view of an explore always has a row
  plain: true
  derive: {amount: "coalesce(cents, 0)"}
  add: [cents]
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.amount ;; }
      }
    users.view.lkml: |
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }
    shop.model.lkml: |
      include: "*.view"
      explore: orders {
        join: users { sql_on: true ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: coalesce(${TABLE}.cents, 0) ;; }
      }

- name: a filter on such a column of a joined view
  plain: true
  derive: {amount: "coalesce(cents, 0)"}
  add: [cents]
  manual:
    - 'shop.model.lkml:3: it would give other rows'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
      }
    users.view.lkml: |
      view: users {
        sql_table_name: raw.users ;;
        dimension: name {}
      }
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        sql_always_where: orders.amount = 0 ;;
        join: orders { sql_on: true ;; }
      }

- name: an explore that only another project extends
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
      }
    shop.model.lkml: |
      include: "*.view"
      explore: base {
        extension: required
        view_name: orders
        sql_always_where: orders.user_id > 0 ;;
      }
  after:
    shop.model.lkml: |
      include: "*.view"
      explore: base {
        extension: required
        view_name: orders
        sql_always_where: orders.customer_id > 0 ;;
      }

- name: a bare name in a joined view becomes ambiguous
  plain: true
  files:
    m.model.lkml: |
      view: orders { sql_table_name: raw.orders ;; dimension: id { sql: ${TABLE}.order_id ;; } }
      view: tickets { sql_table_name: raw.tickets ;; dimension: id { sql: ${TABLE}.order_id ;; } dimension: c { sql: customer_id ;; } }
      explore: tickets { join: orders { sql_on: ${tickets.id} = ${orders.id} ;; } }
  manual: ['m.model.lkml:2: gets a column of that name']

- name: a bare column that only the joined view has
  plain: true
  files:
    m.model.lkml: |
      view: orders { sql_table_name: raw.orders ;; dimension: id { sql: ${TABLE}.order_id ;; } }
      view: tickets { sql_table_name: raw.tickets ;; dimension: id { sql: ${TABLE}.order_id ;; } dimension: c { sql: user_id ;; } }
      explore: tickets { join: orders { sql_on: ${tickets.id} = ${orders.id} ;; } }
  manual: ['m.model.lkml:2: it is the changed column']

- name: bare names beside the changed view that need nothing
  plain: true
  files:
    m.model.lkml: |
      view: orders { derived_table: { sql: select order_id, customer_id as user_id from raw.orders ;; } }
      view: sales { sql_table_name: raw.orders ;; }
      view: tickets { sql_table_name: raw.tickets ;; dimension: c { sql: customer_id ;; } }
      view: users {
        sql_table_name: raw.users ;;
        dimension: u { sql: user_id ;; }
        dimension: customer_id { sql: ${TABLE}."customer_id" || 'customer_id' ;; }
        dimension: twice { sql: ${customer_id} * 2 ;; }
      }
      explore: tickets { join: orders { sql_on: 1 = 1 ;; } }
      explore: users { join: sales { sql_on: 1 = 1 ;; } }

- name: a star of a derived table makes an inherited bare name ambiguous
  plain: true
  files:
    m.model.lkml: |
      view: facts { derived_table: { sql: select * from raw.orders ;; } }
      view: base { extension: required dimension: c { sql: coalesce(customer_id, 0) ;; } }
      view: tickets { extends: [base] sql_table_name: raw.tickets ;; }
      explore: tickets { join: f { from: facts sql_on: 1 = 1 ;; } }
  manual: ['m.model.lkml:2: gets a column of that name']
  outputs: [facts__derived]

- name: a whole row whose column another view names
  plain: true
  dialect: snowflake
  files:
    m.model.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: properties { sql: object_construct(*) ;; }
      }
      view: users { sql_table_name: raw.users ;; dimension: buyer { sql: orders.user_id ;; } }
      explore: orders { join: users { sql_on: 1 = 1 ;; } }
  edits:
    m.model.lkml:
      - ['view: users { sql_table_name: raw.users ;; dimension: buyer { sql: orders.user_id ;; } }', 'view: users { sql_table_name: raw.users ;; dimension: buyer { sql: orders.customer_id ;; } }']
  manual: ['m.model.lkml:3: cannot be proved for all that use it']

- name: a whole row whose column a join names
  plain: true
  dialect: snowflake
  files:
    m.model.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: properties { sql: object_construct(*) ;; }
      }
      view: users { sql_table_name: raw.users ;; }
      explore: orders { join: users { sql_on: orders.user_id = users.user_id ;; } }
  edits:
    m.model.lkml:
      - ['explore: orders { join: users { sql_on: orders.user_id = users.user_id ;; } }', 'explore: orders { join: users { sql_on: orders.customer_id = users.user_id ;; } }']
  manual: ['m.model.lkml:3: cannot be proved for all that use it']
