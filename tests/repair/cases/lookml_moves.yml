# wh.raw.orders is renamed or moved.

- name: named and implied tables
  plain: true
  move_to: wh.raw.purchases
  settings: {database: wh, schema: raw}
  files:
    views.view.lkml: |
      view: orders {
        dimension: order_id {}
      }
      view: sales {
        sql_table_name: wh.raw.orders ;;
        dimension: amount {}
      }
  after:
    views.view.lkml: |
      view: orders {
        sql_table_name: purchases ;;
        dimension: order_id {}
      }
      view: sales {
        sql_table_name: wh.raw.purchases ;;
        dimension: amount {}
      }

- name: an implied table goes to another schema
  plain: true
  move_to: wh.landing.orders
  settings: {database: wh, schema: raw}
  files:
    orders.view.lkml: |
      view: orders { dimension: order_id {} }
  after:
    orders.view.lkml: |
      view: orders { sql_table_name: landing.orders ;; dimension: order_id {} }

- name: the children of a view with an implied table
  plain: true
  move_to: wh.raw.purchases
  settings: {database: wh, schema: raw}
  files:
    views.view.lkml: |
      view: orders {
        dimension: order_id {}
      }
      view: payments {
        extends: [orders]
      }
      view: old {
        sql_table_name: legacy.orders ;;
        extends: [orders]
      }
  after:
    views.view.lkml: |
      view: orders {
        sql_table_name: purchases ;;
        dimension: order_id {}
      }
      view: payments {
        sql_table_name: payments ;;
        extends: [orders]
      }
      view: old {
        sql_table_name: legacy.orders ;;
        extends: [orders]
      }

- name: fields and explores keep their qualifiers
  plain: true
  move_to: wh.raw.purchases
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: orders.user_id ;; }
      }
    shop.model.lkml: |
      include: "*.view"
      explore: orders {
        sql_always_where: orders.amount > 0 ;;
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.purchases ;;
        dimension: buyer { sql: orders.user_id ;; }
      }

- name: SQL_TABLE_NAME follows by itself
  plain: true
  move_to: wh.raw.purchases
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
      }
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select amount from ${orders.SQL_TABLE_NAME} ;;
        }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.purchases ;;
      }

- name: SQL_TABLE_NAME of an implied table
  plain: true
  move_to: wh.raw.purchases
  settings: {database: wh, schema: raw}
  files:
    orders.view.lkml: |
      view: orders {}
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select amount from ${orders.SQL_TABLE_NAME} ;;
        }
      }
  after:
    orders.view.lkml: |
      view: orders { sql_table_name: purchases ;; }

- name: the old name is a qualifier after SQL_TABLE_NAME
  plain: true
  move_to: wh.raw.purchases
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
      }
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select orders.amount from ${orders.SQL_TABLE_NAME} ;;
        }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.purchases ;;
      }
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select orders.amount from ${orders.SQL_TABLE_NAME} as orders ;;
        }
      }

- name: derived tables, subqueries and triggers
  plain: true
  move_to: wh.raw.purchases
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select amount from raw.orders ;;
        }
        dimension: buyer { sql: (select max(amount) from raw.orders) ;; }
      }
    shop.model.lkml: |
      include: "*.view"
      datagroup: daily { sql_trigger: select count(*) from raw.orders ;; }
  edits:
    facts.view.lkml: [["orders", "purchases"]]
    shop.model.lkml: [["orders", "purchases"]]

- name: one branch of Liquid
  plain: true
  move_to: wh.raw.purchases
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: {% if orders.coupon._in_query %} raw.orders {% else %} raw.payments {% endif %} ;;
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: {% if orders.coupon._in_query %} raw.purchases {% else %} raw.payments {% endif %} ;;
      }

- name: an inherited table and a refined one
  plain: true
  move_to: wh.raw.purchases
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
      }
    sales.view.lkml: |
      view: sales {
        extends: [orders]
      }
    more.view.lkml: |
      view: x {
        sql_table_name: raw.users ;;
      }
      view: +x {
        sql_table_name: raw.orders ;;
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.purchases ;;
      }
  edits:
    more.view.lkml: [["orders", "purchases"]]

- name: a join's table
  plain: true
  move_to: wh.raw.purchases
  files:
    shop.model.lkml: |
      include: "*.view"
      explore: users {
        join: sales { sql_table_name: raw.orders ;; }
      }
    views.view.lkml: |
      view: users {
        sql_table_name: raw.users ;;
      }
      view: sales {}
  edits:
    shop.model.lkml: [["orders", "purchases"]]

- name: a constant names the table
  plain: true
  move_to: wh.raw.purchases
  files:
    sales.view.lkml: |
      view: sales {
        sql_table_name: @{SOURCE} ;;
      }
    manifest.lkml: |
      constant: SOURCE { value: "raw.orders" }
  edits:
    manifest.lkml: [["orders", "purchases"]]

- name: a constant names the schema of other tables too
  plain: true
  move_to: wh.landing.orders
  manual:
    - 'views.view.lkml:2: cannot be proved for'
  files:
    views.view.lkml: |
      view: orders {
        sql_table_name: @{S}.orders ;;
      }
      view: users {
        sql_table_name: @{S}.users ;;
      }
    manifest.lkml: |
      constant: S { value: "raw" }

- name: with a renamed column
  plain: true
  move_to: wh.raw.purchases
  rename: {user_id: customer_id}
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.purchases ;;
        dimension: buyer { sql: ${TABLE}.customer_id ;; }
      }

- name: a dashboard names the explore
  plain: true
  move_to: wh.raw.purchases
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
      }
    overview.dashboard.lookml: |
      - dashboard: overview
        elements:
        - explore: orders
          fields: [orders.user_id]
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.purchases ;;
      }

- name: in doubt
  plain: true
  may_move_to: wh.raw.purchases
  manual:
    - 'orders.view.lkml:2: perhaps now wh.raw.purchases'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
      }

- name: fixed by hand
  plain: true
  move_to: wh.raw.purchases
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.purchases ;;
        dimension: buyer { sql: orders.user_id ;; }
      }

- name: a constant that names the connection too
  plain: true
  move_to: lake.raw.orders
  manual:
    - 'orders.view.lkml:2: the constant DB is also used outside SQL'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: @{DB}.raw.orders ;;
      }
    manifest.lkml: |
      constant: DB { value: "wh" }
    shop.model.lkml: |
      connection: "@{DB}"
      include: "*.view"

- name: a constant that html uses by way of another
  plain: true
  move_to: wh.raw.purchases
  manual:
    - 'orders.view.lkml:2: the constant NAME is also used outside SQL'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.@{NAME} ;;
        dimension: amount { html: @{TITLE} ;; }
      }
    manifest.lkml: |
      constant: TITLE { value: "<b>@{NAME}</b>" }
      constant: NAME { value: "orders" }

- name: a constant that names the schema of a function too
  plain: true
  move_to: wh.landing.orders
  manual:
    - 'orders.view.lkml:2: it would alter SQL that names no changed column'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: @{S}.orders ;;
        dimension: buyer { sql: @{S}.in_euros(${TABLE}.amount) ;; }
      }
    manifest.lkml: |
      constant: S { value: "raw" }

- name: a constant that a view in doubt uses too
  plain: true
  move_to: wh.raw.purchases
  files:
    manifest.lkml: |
      constant: T { value: "orders" }
    m.model.lkml: |
      view: a { sql_table_name: raw.\@{T} ;; }
      view: b { derived_table: { sql: select 1 as x from {{ _user_attributes['s'] }}.\@{T} ;; } }
  manual: ['m.model.lkml:1: the edit would alter it', 'm.model.lkml:2: this may be that table']

- name: triggers that have the table only as a string
  plain: true
  dialect: snowflake
  move_to: wh.raw.purchases
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select amount from raw.orders ;;
          sql_trigger_value: select max(loaded_at) from etl.loads
            where name in ('users', 'orders') ;;
        }
      }
    shop.model.lkml: &triggers |
      include: "*.view"
      datagroup: a { sql_trigger: select max(last_altered) from information_schema.tables where table_name = 'ORDERS' ;; }
      datagroup: b { sql_trigger: select system$last_change_commit_time('raw.orders') ;; }
      datagroup: c { sql_trigger: select max(last_altered) from information_schema.tables where table_schema = 'RAW' and table_name = 'ORDERS' ;; }
      datagroup: d { sql_trigger: select max(last_altered) from information_schema.tables where table_schema = 'LEGACY' and table_name = 'ORDERS' ;; }
      datagroup: e { sql_trigger: select system$last_change_commit_time('legacy.orders') ;; }
      datagroup: f { sql_trigger: select 'orders' || current_date /* table_name = 'orders' */ ;; }
  edits:
    facts.view.lkml: [["raw.orders", "raw.purchases"]]
  manual:
    - "facts.view.lkml:5: becomes wh.raw.purchases, and this trigger may look it up by its old name"
    - "shop.model.lkml:2: this trigger"
    - "shop.model.lkml:3: this trigger"
    - "shop.model.lkml:4: this trigger"

- name: a trigger that names no schema still finds a table that keeps its name
  plain: true
  dialect: snowflake
  move_to: wh.landing.orders
  files: {shop.model.lkml: *triggers}
  manual: ["shop.model.lkml:3: this trigger", "shop.model.lkml:4: this trigger"]

- name: a trigger that has a dropped table as a string
  plain: true
  dialect: bigquery
  drop_table: true
  files:
    shop.model.lkml: |
      datagroup: a { sql_trigger: select last_modified_time from raw.__TABLES__ where table_id = "orders" ;; }
      datagroup: b { sql_trigger: select last_modified_time from legacy.__TABLES__ where table_id = "orders" ;; }
  manual: ["shop.model.lkml:1: wh.raw.orders is dropped, and this trigger"]
