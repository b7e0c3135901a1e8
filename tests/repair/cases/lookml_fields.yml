# A view's fields, and each kind of change. Field names never change.

- name: explicit, implicit and bare columns
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: wh.raw.orders ;;
        drill_fields: [user_id]

        dimension: user_id {
          type: number  # the buyer
        }
        dimension: buyer {
          sql: ${TABLE}.user_id ;;
        }
        dimension: is_known {
          type: yesno
          sql: user_id is not null ;;
        }
        measure: buyers {
          type: count_distinct
          sql: ${user_id} ;;
        }
      }
    users.view.lkml: |
      view: users {
        sql_table_name: raw.users ;;
        dimension: user_id { sql: ${TABLE}.user_id ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: wh.raw.orders ;;
        drill_fields: [user_id]

        dimension: user_id {
          type: number  # the buyer
          sql: ${TABLE}.customer_id ;;
        }
        dimension: buyer {
          sql: ${TABLE}.customer_id ;;
        }
        dimension: is_known {
          type: yesno
          sql: customer_id is not null ;;
        }
        measure: buyers {
          type: count_distinct
          sql: ${user_id} ;;
        }
      }

- name: a view with no table reads that of its name
  plain: true
  settings: {database: wh, schema: raw}
  files:
    orders.view.lkml: |
      view: orders {
        dimension: user_id {}
      }
  after:
    orders.view.lkml: |
      view: orders {
        dimension: user_id { sql: ${TABLE}.customer_id ;; }
      }

- name: a view with no table whose name fits two
  plain: true
  manual:
    - 'orders.view.lkml:1: its table may be wh.raw.orders'
  files:
    orders.view.lkml: |
      view: orders {
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }

- name: a view that is only called like the table
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: legacy.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }

- name: two views in one file
  plain: true
  files:
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
      view: payments {
        sql_table_name: raw.payments ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
      view: sales {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  after:
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.customer_id ;; }
      }
      view: payments {
        sql_table_name: raw.payments ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
      view: sales {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.customer_id ;; }
      }

- name: a dimension group and a measure without sql
  plain: true
  rename: {ordered_at: placed_at, amount: total}
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension_group: ordered_at { type: time }
        measure: amount { type: sum }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension_group: ordered_at { type: time sql: ${TABLE}.placed_at ;; }
        measure: amount { type: sum sql: ${TABLE}.total ;; }
      }

- name: fields that have no column of their name
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        measure: user_id { type: count }
      }
      view: a {
        sql_table_name: raw.orders ;;
        parameter: user_id { type: number }
      }
      view: b {
        sql_table_name: raw.orders ;;
        filter: user_id {}
      }
      view: c {
        sql_table_name: raw.orders ;;
        dimension: user_id { case: { when: { sql: true ;; label: "x" } } }
      }

- name: every parameter that holds SQL
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: size {
          case: {
            when: { sql: ${TABLE}.user_id < 5 ;; label: "user_id below 5" }
            when: { sql: user_id < 9 ;; label: "late" }
            else: "other"
          }
        }
        dimension: place { type: location sql_latitude: ${TABLE}.user_id ;; sql_longitude: ${TABLE}.amount ;; }
        dimension_group: wait { type: duration sql_start: ${TABLE}.ordered_at ;; sql_end: to_timestamp(user_id) ;; }
        measure: spent { type: sum_distinct sql_distinct_key: ${TABLE}.user_id ;; sql: ${TABLE}.amount ;; }
        filter: who { sql: {% condition who %} ${TABLE}.user_id {% endcondition %} ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: size {
          case: {
            when: { sql: ${TABLE}.customer_id < 5 ;; label: "user_id below 5" }
            when: { sql: customer_id < 9 ;; label: "late" }
            else: "other"
          }
        }
        dimension: place { type: location sql_latitude: ${TABLE}.customer_id ;; sql_longitude: ${TABLE}.amount ;; }
        dimension_group: wait { type: duration sql_start: ${TABLE}.ordered_at ;; sql_end: to_timestamp(customer_id) ;; }
        measure: spent { type: sum_distinct sql_distinct_key: ${TABLE}.customer_id ;; sql: ${TABLE}.amount ;; }
        filter: who { sql: {% condition who %} ${TABLE}.customer_id {% endcondition %} ;; }
      }

- name: names of fields, labels, html and comments stay
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        # sql: ${TABLE}.user_id ;;
        dimension: user_id {
          label: "user_id of raw.orders"
          html: <b>{{ orders.user_id._value }}</b> ;;
          sql: ${TABLE}.user_id -- was user_id
            ;;
        }
        measure: n { type: count filters: [user_id: ">0"] }
        dimension: buyer { sql: 'user_id' || ${orders.user_id} ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        # sql: ${TABLE}.user_id ;;
        dimension: user_id {
          label: "user_id of raw.orders"
          html: <b>{{ orders.user_id._value }}</b> ;;
          sql: ${TABLE}.customer_id -- was user_id
            ;;
        }
        measure: n { type: count filters: [user_id: ">0"] }
        dimension: buyer { sql: 'user_id' || ${orders.user_id} ;; }
      }

- name: the view by its name as a qualifier
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: orders.user_id ;; }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a view whose name is a reserved word
  plain: true
  files:
    order.view.lkml: |
      view: order {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  edits:
    order.view.lkml: [["user_id", "customer_id"]]

- name: a subquery in a field of another view
  plain: true
  files:
    users.view.lkml: |
      view: users {
        sql_table_name: raw.users ;;
        dimension: buyer { sql: (select max(o.user_id) from raw.orders o where o.user_id = ${TABLE}.user_id) ;; }
      }
  after:
    users.view.lkml: |
      view: users {
        sql_table_name: raw.users ;;
        dimension: buyer { sql: (select max(o.customer_id) from raw.orders o where o.customer_id = ${TABLE}.user_id) ;; }
      }

- name: a bare column beside a field that does not parse
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: odd { sql: amount >>> 2 !! ;; }
        dimension: buyer { sql: user_id ;; }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a field that does not parse and names the column
  plain: true
  manual:
    - 'orders.view.lkml:3: cannot be read as duckdb'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: user_id >>> 2 !! ;; }
      }

- name: a field that takes the whole row
  plain: true
  edits:
    orders.view.lkml: [[raw.orders, (select * rename (customer_id as user_id) from raw.orders)]]
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: to_json(${TABLE}) ;; }
      }

- name: quotes and letter case on Snowflake
  plain: true
  dialect: snowflake
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: "RAW"."ORDERS" ;;
        dimension: buyer { sql: ${TABLE}."USER_ID" ;; }
        dimension: again { sql: ${TABLE}.user_id ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: "RAW"."ORDERS" ;;
        dimension: buyer { sql: ${TABLE}."CUSTOMER_ID" ;; }
        dimension: again { sql: ${TABLE}.customer_id ;; }
      }

- name: backticks on BigQuery
  plain: true
  dialect: bigquery
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: `wh.raw.orders` ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: brackets on SQL Server
  plain: true
  dialect: tsql
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: [raw].[orders] ;;
        dimension: buyer { sql: ${TABLE}.[user_id] ;; }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: no catalog
  plain: true
  tables: {wh.raw.orders: null}
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
        dimension: amount { sql: ${TABLE}.amount ;; }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a new name that needs quotes
  plain: true
  rename: {user_id: Customer Id}
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  edits:
    orders.view.lkml: [["user_id", "\"Customer Id\""]]

- name: a new name that holds two semicolons
  plain: true
  rename: {user_id: "a;;b"}
  manual:
    - 'orders.view.lkml:3: no edit could be proved right'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }

- name: a new name that holds a reference
  plain: true
  rename: {user_id: "${x}"}
  manual:
    - 'orders.view.lkml:3: no edit could be proved right'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }

- name: a new name that holds Liquid
  plain: true
  rename: {user_id: "{{ x }}"}
  manual:
    - 'orders.view.lkml:3: no edit could be proved right'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }

- name: a swap
  plain: true
  rename: {user_id: amount, amount: user_id}
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
        dimension: total { sql: ${TABLE}.amount ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.amount ;; }
        dimension: total { sql: ${TABLE}.user_id ;; }
      }
      # Written for orders after it renamed user_id to amount, amount to user_id.

- name: fixed by hand
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.customer_id ;; }
        dimension: buyer { sql: ${user_id} ;; }
      }

- name: fixed by hand in part
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.customer_id ;; }
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.customer_id ;; }
        dimension: buyer { sql: ${TABLE}.customer_id ;; }
      }

- name: propagate keeps the names of fields
  plain: true
  strategy: propagate
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.user_id ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.customer_id ;; }
      }

- name: a dropped column is for a person
  plain: true
  drop: [coupon]
  manual:
    - 'orders.view.lkml:3: coupon is dropped'
    - 'orders.view.lkml:4: coupon is dropped'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: coupon {}
        dimension: code { sql: ${TABLE}.coupon ;; }
      }

- name: a dropped column that no field reads
  plain: true
  drop: [coupon]
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: coupon { sql: 'none' ;; }
      }

- name: a retype
  plain: true
  retype: {amount: text}
  manual:
    - 'orders.view.lkml:3: changes from int to text'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: amount { type: number }
      }

- name: a widening
  plain: true
  retype: {amount: bigint}
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: amount { type: number }
      }

- name: a dropped table
  plain: true
  drop_table: true
  manual:
    - 'orders.view.lkml:2: is dropped'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.amount ;; }
      }

- name: a derived column
  plain: true
  derive: {amount: cents / 100}
  add: [cents]
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: amount {}
        dimension: inverse { sql: 1 / ${TABLE}.amount ;; }
        dimension: is_large { sql: amount > 5 ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: amount { sql: ${TABLE}.cents / 100 ;; }
        dimension: inverse { sql: 1 / (${TABLE}.cents / 100) ;; }
        dimension: is_large { sql: cents / 100 > 5 ;; }
      }

- name: a loader's rename begins
  plain: true
  begins: {user_id: customer_id}
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id {}
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: coalesce(${TABLE}.customer_id, ${TABLE}.user_id) ;; }
        dimension: buyer { sql: coalesce(${TABLE}.customer_id, ${TABLE}.user_id) ;; }
      }

- name: a loader's rename ends
  plain: true
  ends: {user_id: customer_id}
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: coalesce(${TABLE}.customer_id, ${TABLE}.user_id) ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.customer_id ;; }
      }

- name: a struct's field
  plain: true
  tables: {wh.raw.orders: "order_id:int address:struct address.city:text"}
  dialect: bigquery
  rename: {address.city: address.town}
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: city { sql: ${TABLE}.address.city ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: city { sql: ${TABLE}.address.town ;; }
      }

- name: a struct that a field passes on whole
  plain: true
  tables: {wh.raw.orders: "order_id:int address:struct address.city:text"}
  dialect: bigquery
  rename: {address.city: address.town}
  manual:
    - 'orders.view.lkml:3: would hold something else'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: address { sql: ${TABLE}.address ;; }
        dimension: city { sql: ${address}.city ;; }
      }

- name: a parameter that is set twice
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { label: "a" label: "b" sql: ${TABLE}.user_id ;; }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a lone semicolon
  plain: true
  manual:
    - 'orders.view.lkml:3: not valid LookML'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { label: "a"; sql: ${TABLE}.user_id ;; }
      }

- name: a block that is never closed
  plain: true
  manual:
    - 'orders.view.lkml:5: a block is never closed'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;;
      }

- name: a broken file of another view
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    users.view.lkml: |
      view: users { dimension: user_id {
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a reference with a type
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${created::date} > ${TABLE}.user_id ;; }
        dimension: day { sql: ${user_id::date} ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${created::date} > ${TABLE}.customer_id ;; }
        dimension: day { sql: ${user_id::date} ;; }
      }

- name: Liquid gives the view's name
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: {{ _view._name }}.user_id ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: {{ _view._name }}.customer_id ;; }
      }

- name: names in quotes
  plain: true
  files:
    orders.view.lkml: |
      view: "orders" { sql_table_name: raw.orders ;; dimension: "user_id" {} }
  after:
    orders.view.lkml: |
      view: "orders" { sql_table_name: raw.orders ;; dimension: "user_id" { sql: ${TABLE}.customer_id ;; } }

- name: a swap waits for all views of a file, as its note speaks for them all
  plain: true
  rename: {user_id: amount, amount: user_id}
  manual:
    - 'views.view.lkml:3: a whole file or not at all'
    - 'views.view.lkml:7: may stand for'
  files:
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
      view: sales {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.{% parameter pick %} ;; }
      }

- name: a field that takes the whole row keeps its keys
  plain: true
  dialect: snowflake
  tables: {wh.raw.orders: null}
  files:
    m.model.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id {}
        dimension: properties { sql: object_construct(orders.*) ;; }
        dimension: buyer { sql: ${properties}:"USER_ID" ;; }
      }
      view: users { sql_table_name: raw.users ;; dimension: user_id {} }
      explore: orders { join: users { sql_on: ${orders.user_id} = ${users.user_id} ;; } }
  edits:
    m.model.lkml:
      - ['sql_table_name: raw.orders ;;', 'sql_table_name: (select * rename (customer_id as user_id) from raw.orders) ;;']

- name: a whole row that a fix by hand has let change
  plain: true
  dialect: snowflake
  files:
    m.model.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.customer_id ;; }
        dimension: properties { sql: object_construct(*) ;; }
      }

- name: a whole row whose columns cannot be listed
  plain: true
  dialect: postgres
  tables: {wh.raw.orders: null}
  files:
    m.model.lkml: |
      view: orders { sql_table_name: raw.orders ;; dimension: j { sql: row_to_json(${TABLE}) ;; } }
  manual: ['m.model.lkml:1: would hold something else']
