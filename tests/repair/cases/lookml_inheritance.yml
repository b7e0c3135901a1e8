# Parents, refinements and includes.

- name: a parent that serves two tables
  plain: true
  files:
    views.view.lkml: |
      view: base {
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
      }
  after:
    views.view.lkml: |
      view: base {
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
        dimension: buyer {
          sql: ${TABLE}.customer_id ;;
        }
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
      }

- name: a parent that serves one table
  plain: true
  files:
    base.view.lkml: |
      view: base {
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
        dimension: user_id {}
      }
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
      }
    sales.view.lkml: |
      view: sales {
        sql_table_name: wh.raw.orders ;;
        extends: [base]
      }
  after:
    base.view.lkml: |
      view: base {
        extension: required
        dimension: buyer { sql: ${TABLE}.customer_id ;; }
        dimension: user_id { sql: ${TABLE}.customer_id ;; }
      }

- name: a parent that may read the table of its own name
  plain: true
  files:
    base.view.lkml: |
      view: base {
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
        dimension: buyer {
          sql: ${TABLE}.customer_id ;;
        }
      }

- name: a parent whose tables both change
  plain: true
  also: [{table: wh.raw.payments}]
  files:
    base.view.lkml: |
      view: base {
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
      }
  edits:
    base.view.lkml: [["user_id", "customer_id"]]

- name: a parent whose tables change differently
  plain: true
  also: [{table: wh.raw.payments, rename: {user_id: payer_id}}]
  files:
    base.view.lkml: |
      view: base {
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
      }
  after:
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
        dimension: buyer {
          sql: ${TABLE}.customer_id ;;
        }
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
        dimension: buyer {
          sql: ${TABLE}.payer_id ;;
        }
      }

- name: the override goes into a field that the child has
  plain: true
  files:
    views.view.lkml: |
      view: base {
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
        dimension: buyer { hidden: yes }
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
      }
  after:
    views.view.lkml: |
      view: base {
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
        dimension: buyer { hidden: yes sql: ${TABLE}.customer_id ;; }
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
      }

- name: an implied column is overridden
  plain: true
  files:
    base.view.lkml: |
      view: base {
        extension: required
        dimension: user_id { type: number }
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
      }
  after:
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
        dimension: user_id {
          sql: ${TABLE}.customer_id ;;
        }
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
      }

- name: a case is overridden whole
  plain: true
  files:
    base.view.lkml: |
      view: base {
        extension: required
        dimension: kind { case: { when: { sql: user_id > 0 ;; label: "known" } else: "guest" } }
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
      }
  after:
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
        dimension: kind {
          case: { when: { sql: customer_id > 0 ;; label: "known" } else: "guest" }
        }
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
      }

- name: a child with another table keeps the old SQL
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    old.view.lkml: |
      view: old_orders {
        sql_table_name: legacy.orders ;;
        extends: [orders]
      }
    sales.view.lkml: |
      view: sales {
        extends: [orders]
      }
  after:
    old.view.lkml: |
      view: old_orders {
        sql_table_name: legacy.orders ;;
        extends: [orders]
        dimension: buyer {
          sql: ${TABLE}.user_id ;;
        }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a child with another table keeps an implied column
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id {}
      }
    old.view.lkml: |
      view: old_orders {
        sql_table_name: legacy.orders ;;
        extends: [orders]
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.customer_id ;; }
      }
    old.view.lkml: |
      view: old_orders {
        sql_table_name: legacy.orders ;;
        extends: [orders]
        dimension: user_id {
          sql: ${TABLE}.user_id ;;
        }
      }

- name: one override serves the children of the child
  plain: true
  files:
    base.view.lkml: |
      view: base {
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
      }
      view: sales {
        extends: [orders]
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
      }
  after:
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
        dimension: buyer {
          sql: ${TABLE}.customer_id ;;
        }
      }
      view: sales {
        extends: [orders]
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
      }

- name: a child that selects all from the same table
  plain: true
  dialect: redshift
  tables: {wh.raw.orders: null}
  outputs: [facts__derived]
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select * from raw.orders where amount > 0 ;;
        }
        extends: [orders]
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a child whose derived table bridges
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select user_id from raw.orders ;;
        }
        extends: [orders]
      }
  after:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select customer_id as user_id from raw.orders ;;
        }
        extends: [orders]
        dimension: buyer {
          sql: ${TABLE}.user_id ;;
        }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a child that needs a person does not hold up its parent
  plain: true
  dialect: redshift
  tables: {wh.raw.orders: null}
  manual:
    - 'facts.view.lkml:1: no edit could be proved right'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select * from raw.orders ;;
          persist_for: "1 hour"
        }
        extends: [orders]
      }
  after:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select * from raw.orders ;;
          persist_for: "1 hour"
        }
        extends: [orders]
        dimension: buyer {
          sql: ${TABLE}.user_id ;;
        }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: an override is laid out like the other fields
  plain: true
  files:
    base.view.lkml: |
      view: base {
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    views.view.lkml: |
      view: orders {
          extends: [base]
          sql_table_name: raw.orders ;;

          measure: n {
              type: count
          }
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
      }
  after:
    views.view.lkml: |
      view: orders {
          extends: [base]
          sql_table_name: raw.orders ;;

          measure: n {
              type: count
          }

          dimension: buyer {
              sql: ${TABLE}.customer_id ;;
          }
      }
      view: payments {
        sql_table_name: raw.payments ;;
        extends: [base]
      }

- name: a child inherits a derived table
  plain: true
  files:
    a.view.lkml: |
      view: facts {
        derived_table: {
          sql: select user_id from raw.orders ;;
        }
      }
    b.view.lkml: |
      view: more {
        extends: [facts]
        dimension: user_id {}
      }
  edits:
    a.view.lkml: [["user_id", "customer_id as user_id"]]

- name: a field without sql inherits it
  plain: true
  files:
    base.view.lkml: |
      view: base {
        extension: required
        dimension: user_id { sql: ${TABLE}.amount ;; }
      }
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
        dimension: user_id { hidden: yes }
      }

- name: the last parent wins
  plain: true
  files:
    a.view.lkml: |
      view: a {
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    b.view.lkml: |
      view: b {
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [a, b]
      }
  edits:
    b.view.lkml: [["user_id", "customer_id"]]

- name: EXTENDED
  plain: true
  files:
    base.view.lkml: |
      view: base {
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
        dimension: buyer { sql: ${EXTENDED} + 1 ;; }
      }
  edits:
    base.view.lkml: [["user_id", "customer_id"]]

- name: a parent with a table and no child here
  plain: true
  files:
    base.view.lkml: |
      view: base {
        sql_table_name: raw.orders ;;
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  edits:
    base.view.lkml: [["user_id", "customer_id"]]

- name: a parent that is not at hand
  plain: true
  manual:
    - 'orders.view.lkml:1: has fields from hub_orders, which is not in this repository'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [hub_orders]
        dimension: user_id { hidden: yes }
      }

- name: a parent that is not at hand, once the child has the new name
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [hub_orders]
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a parent that is not at hand may name no table
  plain: true
  manual:
    - 'orders.view.lkml:1: has fields from hub_orders'
  files:
    orders.view.lkml: |
      view: orders {
        extends: [hub_orders]
        dimension: user_id { hidden: yes }
      }

- name: a parent that is not at hand, of a view with another name
  plain: true
  files:
    sales.view.lkml: |
      view: sales {
        extends: [hub_sales]
        dimension: user_id { hidden: yes }
      }

- name: a refinement of a view that is not at hand
  plain: true
  manual:
    - 'sales.view.lkml:1: its table may be wh.raw.orders'
  files:
    sales.view.lkml: |
      view: +sales {
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }

- name: views that extend each other
  plain: true
  manual:
    - 'views.view.lkml:4: extends itself'
    - 'views.view.lkml:4: extends itself'
  files:
    views.view.lkml: |
      view: a {
        sql_table_name: raw.orders ;;
        extends: [b]
        dimension: buyer { sql: user_id ;; }
      }
      view: b {
        extends: [a]
      }

- name: a dropped column in a parent
  plain: true
  drop: [coupon]
  manual:
    - 'base.view.lkml:3: the view orders reads it here'
    - 'orders.view.lkml:1: coupon is dropped'
  files:
    base.view.lkml: |
      view: base {
        extension: required
        dimension: buyer { sql: ${TABLE}.coupon ;; }
      }
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
      }

- name: a refinement changes the table
  plain: true
  files:
    a.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: order_id {}
      }
    b.view.lkml: |
      include: "a.view"
      view: +orders {
        sql_table_name: legacy.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    shop.model.lkml: |
      include: "*.view"
      explore: orders {}

- name: a refinement adds a field
  plain: true
  files:
    views/orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
      }
    layers/more.view.lkml: |
      include: "/views/orders.view"
      view: +orders {
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    shop.model.lkml: |
      include: "/**/*.view.lkml"
  edits:
    layers/more.view.lkml: [["user_id", "customer_id"]]

- name: a refinement overrides a field
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
      view: +orders {
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
      view: +orders {
        dimension: buyer { sql: ${TABLE}.customer_id ;; }
      }

- name: a refinement without sql keeps that of the view
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.user_id ;; }
      }
      view: +orders {
        dimension: user_id { hidden: yes }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.customer_id ;; }
      }
      view: +orders {
        dimension: user_id { hidden: yes }
      }

- name: the refinement that is included last wins
  plain: true
  files:
    a.view.lkml: |
      view: +orders {
        sql_table_name: raw.orders ;;
      }
    b.view.lkml: |
      view: +orders {
        sql_table_name: legacy.orders ;;
      }
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.users ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    shop.model.lkml: |
      include: "orders.view"
      include: "b.view"
      include: "a.view"
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a wildcard leaves the order open
  plain: true
  manual:
    - 'orders.view.lkml:3: no edit could be proved right'
  files:
    a.view.lkml: |
      view: +orders {
        sql_table_name: raw.orders ;;
      }
    b.view.lkml: |
      view: +orders {
        sql_table_name: legacy.orders ;;
      }
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    shop.model.lkml: |
      include: "*.view"

- name: two models see two tables
  plain: true
  manual:
    - 'orders.view.lkml:3: no edit could be proved right'
  files:
    old.view.lkml: |
      view: +orders {
        sql_table_name: legacy.orders ;;
      }
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    shop.model.lkml: |
      include: "orders.view"
    sandbox.model.lkml: |
      include: "orders.view"
      include: "old.view"

- name: two models see two fields
  plain: true
  files:
    more.view.lkml: |
      view: +orders {
        dimension: buyer { sql: ${TABLE}.user_id + 1 ;; }
      }
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    shop.model.lkml: |
      include: "orders.view"
    sandbox.model.lkml: |
      include: "orders.view"
      include: "more.view"
  edits:
    more.view.lkml: [["user_id", "customer_id"]]
    orders.view.lkml: [["user_id", "customer_id"]]

- name: two projects have a view of one name
  plain: true
  files:
    a/manifest.lkml: |
      project_name: "a"
    a/shop.model.lkml: |
      include: "/*.view"
    a/base.view.lkml: |
      view: base {
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    a/orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        extends: [base]
      }
    b/manifest.lkml: |
      project_name: "b"
    b/shop.model.lkml: |
      include: "/*.view"
    b/base.view.lkml: |
      view: base {
        extension: required
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    b/orders.view.lkml: |
      view: orders {
        sql_table_name: legacy.orders ;;
        extends: [base]
      }
  edits:
    a/base.view.lkml: [["user_id", "customer_id"]]

- name: a project imports another
  plain: true
  files:
    hub/manifest.lkml: |
      project_name: "hub"
      constant: S { value: "legacy" export: override_optional }
    hub/orders.view.lkml: |
      view: orders {
        sql_table_name: @{S}.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    spoke/manifest.lkml: |
      local_dependency: { project: "hub" override_constant: S { value: "raw" } }
    spoke/shop.model.lkml: |
      include: "//hub/orders.view"
  edits:
    hub/orders.view.lkml: [["user_id", "customer_id"]]

- name: a comment within extends
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    old.view.lkml: |
      view: old {
        extends: [  # [sic]
          orders
        ]
        sql_table_name: legacy.orders ;;
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.customer_id ;; }
      }
    old.view.lkml: |
      view: old {
        extends: [  # [sic]
          orders
        ]
        sql_table_name: legacy.orders ;;
        dimension: buyer {
          sql: ${TABLE}.user_id ;;
        }
      }

- name: a whole row whose table a child and a derived table read
  plain: true
  dialect: snowflake
  files:
    m.model.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: properties { sql: object_construct(*) ;; }
      }
      view: kid { extends: [orders] dimension: user_id {} }
      view: f { derived_table: { sql: select user_id from ${orders.SQL_TABLE_NAME} as o ;; } }
  edits:
    m.model.lkml:
      - ['view: f { derived_table: { sql: select user_id from ${orders.SQL_TABLE_NAME} as o ;; } }', 'view: f { derived_table: { sql: select customer_id as user_id from ${orders.SQL_TABLE_NAME} as o ;;
          } }']
  manual: ['m.model.lkml:3: cannot be proved for all that use it']

- name: a child inherits the table and a whole row
  plain: true
  dialect: snowflake
  files:
    m.model.lkml: |
      view: orders { sql_table_name: raw.orders ;; dimension: j { sql: object_construct(*) ;; } }
      view: kid { extends: [orders] dimension: user_id {} }
      view: old { extends: [orders] sql_table_name: legacy.orders ;; }
  edits:
    m.model.lkml:
      - ['view: orders { sql_table_name: raw.orders ;; dimension: j { sql: object_construct(*) ;; } }', 'view: orders { sql_table_name: (select * rename (customer_id as user_id) from raw.orders) ;; dimension:
          j { sql: object_construct(*) ;; } }']
