# Derived tables, constants and Liquid.

- name: Liquid and a constant
  plain: true
  files:
    spend.view.lkml: |
      view: spend {
        derived_table: {
          sql:
            select user_id, sum(amount) as total
            from @{RAW}.orders
            where {% condition buyer %} user_id {% endcondition %}
            {% if spend.paid._in_query %} and user_id > 10 {% endif %}
            group by 1 ;;
          indexes: ["user_id"]
        }
        dimension: user_id { sql: ${TABLE}.user_id ;; }
      }
    manifest.lkml: |
      constant: RAW { value: "wh.raw" }
  after:
    spend.view.lkml: |
      view: spend {
        derived_table: {
          sql:
            select customer_id as user_id, sum(amount) as total
            from @{RAW}.orders
            where {% condition buyer %} customer_id {% endcondition %}
            {% if spend.paid._in_query %} and customer_id > 10 {% endif %}
            group by 1 ;;
          indexes: ["user_id"]
        }
        dimension: user_id { sql: ${TABLE}.user_id ;; }
      }

- name: the table of another view
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
      }
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select o.user_id from ${orders.SQL_TABLE_NAME} as o ;;
        }
        dimension: user_id {}
      }
  after:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select o.customer_id as user_id from ${orders.SQL_TABLE_NAME} as o ;;
        }
        dimension: user_id {}
      }

- name: a subquery as a table
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: (select user_id from raw.orders) ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select user_id from ${orders.SQL_TABLE_NAME} as o ;;
        }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: (select customer_id as user_id from raw.orders) ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }

- name: a derived table on a derived table
  plain: true
  files:
    a.view.lkml: |
      view: facts {
        derived_table: {
          sql: select user_id from raw.orders ;;
        }
      }
    b.view.lkml: |
      view: top {
        derived_table: {
          sql: select user_id from ${facts.SQL_TABLE_NAME} ;;
        }
      }
  edits:
    a.view.lkml: [["user_id", "customer_id as user_id"]]

- name: a star passes the new name to the fields and to other views
  plain: true
  outputs: [facts__derived]
  files:
    a.view.lkml: |
      view: facts {
        derived_table: {
          sql: select * from raw.orders ;;
        }
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    b.view.lkml: |
      view: top {
        derived_table: {
          sql: select user_id from ${facts.SQL_TABLE_NAME} ;;
        }
        dimension: user_id {}
      }
  after:
    b.view.lkml: |
      view: top {
        derived_table: {
          sql: select customer_id as user_id from ${facts.SQL_TABLE_NAME} ;;
        }
        dimension: user_id {}
      }
  edits:
    a.view.lkml: [["user_id", "customer_id"]]

- name: a persistent table bridges its star
  plain: true
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select * from raw.orders ;;
          datagroup_trigger: daily
        }
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  after:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select * rename (customer_id as user_id) from raw.orders ;;
          datagroup_trigger: daily
        }
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }

- name: a field behind a star was fixed by hand
  plain: true
  files:
    a.view.lkml: |
      view: facts {
        derived_table: {
          sql: select * from raw.orders ;;
        }
        dimension: buyer { sql: ${TABLE}.customer_id ;; }
      }
    b.view.lkml: |
      view: top {
        derived_table: {
          sql: select user_id from ${facts.SQL_TABLE_NAME} ;;
        }
      }
  edits:
    b.view.lkml: [["user_id", "customer_id as user_id"]]

- name: propagate
  plain: true
  strategy: propagate
  outputs: [facts__derived]
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select user_id from raw.orders ;;
        }
        dimension: user_id {}
      }
  after:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select customer_id from raw.orders ;;
        }
        dimension: user_id { sql: ${TABLE}.customer_id ;; }
      }

- name: propagate stops at a key
  plain: true
  strategy: propagate
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select user_id from raw.orders ;;
          sortkeys: ["user_id"]
        }
      }
  after:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select customer_id as user_id from raw.orders ;;
          sortkeys: ["user_id"]
        }
      }

- name: a dropped column that no field takes
  plain: true
  drop: [coupon]
  outputs: [facts__derived]
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select order_id, coupon from raw.orders ;;
        }
        dimension: order_id {}
      }
  edits:
    facts.view.lkml: [[", coupon", ""]]

- name: a dropped column that a field takes
  plain: true
  drop: [coupon]
  manual:
    - 'facts.view.lkml:5: coupon is dropped'
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select order_id, coupon from raw.orders ;;
        }
        dimension: coupon {}
      }

- name: a dropped column that is a key
  plain: true
  drop: [coupon]
  manual:
    - 'facts.view.lkml:3: `indexes` names its column coupon'
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select order_id, coupon from raw.orders ;;
          indexes: ["coupon"]
        }
      }

- name: a derived column
  plain: true
  derive: {amount: cents / 100}
  add: [cents]
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select amount from raw.orders ;;
        }
        dimension: amount {}
      }
  after:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select cents / 100 as amount from raw.orders ;;
        }
        dimension: amount {}
      }

- name: triggers
  plain: true
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select 1 as one ;;
          sql_trigger_value: select max(user_id) from raw.orders ;;
        }
      }
    shop.model.lkml: |
      include: "*.view"
      datagroup: daily { sql_trigger: select count(user_id) from raw.orders ;; }
  edits:
    facts.view.lkml: [["user_id", "customer_id"]]
    shop.model.lkml: [["user_id", "customer_id"]]

- name: create_process
  plain: true
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          create_process: {
            sql_step: create table ${SQL_TABLE_NAME} (id int) ;;
            sql_step: insert into ${SQL_TABLE_NAME} select user_id from raw.orders ;;
          }
        }
      }
  edits:
    facts.view.lkml: [["user_id", "customer_id"]]

- name: sql_create
  plain: true
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql_create: create table ${SQL_TABLE_NAME} as select user_id from raw.orders ;;
          persist_for: "1 hour"
        }
        dimension: user_id {}
      }
  after:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql_create: create table ${SQL_TABLE_NAME} as select customer_id as user_id from raw.orders ;;
          persist_for: "1 hour"
        }
        dimension: user_id {}
      }

- name: a native derived table names fields
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.user_id ;; }
      }
    facts.view.lkml: |
      view: facts {
        derived_table: { explore_source: orders { column: user_id { field: orders.user_id } } }
        dimension: user_id {}
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.customer_id ;; }
      }

- name: lines for production and development
  plain: true
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select order_id from raw.orders where
            -- if prod -- user_id > 0
            -- if dev -- user_id = 1
            ;;
        }
      }
  edits:
    facts.view.lkml: [["user_id", "customer_id"]]

- name: a filter in a comment
  plain: true
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select user_id from raw.orders
            -- where {% incrementcondition %} ordered_at {% endincrementcondition %}
            ;;
        }
      }
  edits:
    facts.view.lkml: [["user_id", "customer_id as user_id"]]

- name: each kind of branch
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql:
          {% if a._in_query %} user_id
          {% elsif b._is_filtered %} {% unless c._is_selected %} -user_id {% else %} 0 {% endunless %}
          {% else %} {% case p._parameter_value %} {% when 'x' %} user_id + 1 {% when 'y' %} user_id + 2 {% endcase %}
          {% endif %} {% comment %} user_id {% endcomment %} ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql:
          {% if a._in_query %} customer_id
          {% elsif b._is_filtered %} {% unless c._is_selected %} -customer_id {% else %} 0 {% endunless %}
          {% else %} {% case p._parameter_value %} {% when 'x' %} customer_id + 1 {% when 'y' %} customer_id + 2 {% endcase %}
          {% endif %} {% comment %} user_id {% endcomment %} ;; }
      }

- name: a chain with no else
  plain: true
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select {% if p._parameter_value == 'a' %} user_id {% elsif p._parameter_value == 'b' %} amount {% endif %} + 1 as x
            from raw.orders ;;
        }
      }
  edits:
    facts.view.lkml: [["user_id", "customer_id"]]

- name: more branches than are combined
  plain: true
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select order_id from raw.orders where true
            {% if f0._in_query %} and user_id > 0 {% endif %}
            {% if f1._in_query %} and user_id > 1 {% endif %}
            {% if f2._in_query %} and user_id > 2 {% endif %}
            {% if f3._in_query %} and user_id > 3 {% endif %}
            {% if f4._in_query %} and user_id > 4 {% endif %}
            {% if f5._in_query %} and user_id > 5 {% endif %}
            {% if f6._in_query %} and user_id > 6 {% endif %} ;;
        }
      }
  edits:
    facts.view.lkml: [["user_id", "customer_id"]]

- name: Liquid that is never closed
  plain: true
  manual:
    - 'orders.view.lkml:3: its Liquid has no endif'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: {% if a %} user_id ;; }
      }

- name: values of parameters, filters and users
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        parameter: least { type: number }
        dimension: buyer { sql: user_id > {% parameter least %} and ordered_at > {% date_start when %} and status = '{{ _user_attributes['team'] }}' ;; }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: an allowed value stays, as saved Looks have it
  plain: true
  manual:
    - 'orders.view.lkml:8: no edit could be proved right'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        parameter: pick {
          type: unquoted
          allowed_value: { value: "amount" }
          allowed_value: { value: "user_id" }
        }
        dimension: buyer { sql: ${TABLE}.{% parameter pick %} ;; }
      }

- name: an allowed value in a derived table is bridged at the table
  plain: true
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select {% parameter pick %} as x from raw.orders ;;
        }
        parameter: pick {
          type: unquoted
          allowed_value: { value: "amount" }
          allowed_value: { value: "user_id" }
        }
      }
  after:
    facts.view.lkml: |
      view: facts {
        derived_table: {
          sql: select {% parameter pick %} as x from (select * rename (customer_id as user_id) from raw.orders) as orders ;;
        }
        parameter: pick {
          type: unquoted
          allowed_value: { value: "amount" }
          allowed_value: { value: "user_id" }
        }
      }

- name: allowed values that are other columns
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        parameter: pick {
          type: unquoted
          allowed_value: { value: "amount" }
          allowed_value: { value: "status" }
        }
        dimension: picked { sql: ${TABLE}.{% parameter pick %} ;; }
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a parameter that may be any column
  plain: true
  manual:
    - 'orders.view.lkml:4: {% parameter pick %} may stand for user_id'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        parameter: pick { type: unquoted }
        dimension: buyer { sql: ${TABLE}.{% parameter pick %} ;; }
      }

- name: a variable that is computed from the name
  plain: true
  manual:
    - 'orders.view.lkml:3: {{ c }} may stand for user_id'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: {% assign c = 'USER_ID' | downcase %} {{ c }} ;; }
      }

- name: a variable that is a number
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: {% if a._in_query %}{% assign sign = -1 %}{% else %}{% assign sign = 1 %}{% endif %} {{ sign }} * user_id ;; }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a loop over names
  plain: true
  manual:
    - 'orders.view.lkml:3: may stand for user_id'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: {% assign all = 'amount,user_id' | split: ',' %} {% for c in all %} {{ c }} + {% endfor %} 0 ;; }
      }

- name: Liquid picks between two tables of which one changes
  plain: true
  manual:
    - 'orders.view.lkml:3: no edit could be proved right'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: {% if orders.coupon._in_query %} raw.orders {% else %} raw.payments {% endif %} ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }

- name: Liquid picks between two tables that both change
  plain: true
  also: [{table: wh.raw.payments}]
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: {% if orders.coupon._in_query %} raw.orders {% else %} raw.payments {% endif %} ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a user's schema
  plain: true
  manual:
    - 'orders.view.lkml:2: its table may be wh.raw.orders'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: {{ _user_attributes['tenant'] }}.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }

- name: a user's schema that production gives
  plain: true
  production: {vars: {tenant: raw}}
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: {{ _user_attributes['tenant'] }}.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a constant names the table
  plain: true
  files:
    sales.view.lkml: |
      view: sales {
        sql_table_name: @{SOURCE} ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    manifest.lkml: |
      constant: SCHEMA { value: "\"raw\"" }
      constant: SOURCE { value: "@{SCHEMA}.orders" }
  edits:
    sales.view.lkml: [["user_id", "customer_id"]]

- name: a constant that must be overridden
  plain: true
  manual:
    - 'orders.view.lkml:2: its table may be wh.raw.orders'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: @{SCHEMA}.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    manifest.lkml: |
      constant: SCHEMA { value: "Your schema" export: override_required }

- name: a constant that production gives
  plain: true
  production: {vars: {SCHEMA: raw}}
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: @{SCHEMA}.orders ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
    manifest.lkml: |
      constant: SCHEMA { value: "Your schema" export: override_required }
  edits:
    orders.view.lkml: [["user_id", "customer_id"]]

- name: a constant holds the column
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: @{KNOWN} ;; }
      }
    manifest.lkml: |
      constant: KNOWN { value: "user_id > 0" }
  edits:
    manifest.lkml: [["user_id", "customer_id"]]

- name: a constant that serves two tables
  plain: true
  manual:
    - 'orders.view.lkml:3: cannot be proved for all that use it'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: @{KNOWN} ;; }
      }
      view: payments {
        sql_table_name: raw.payments ;;
        dimension: buyer { sql: @{KNOWN} ;; }
      }
    manifest.lkml: |
      constant: KNOWN { value: "user_id > 0" }

- name: a constant that refers to itself
  plain: true
  manual:
    - 'orders.view.lkml:1: refers to itself'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: b { sql: @{A} ;; }
      }
    manifest.lkml: |
      constant: A { value: "@{A}" }

- name: a constant with no value stands for a column
  plain: true
  manual:
    - 'orders.view.lkml:3: @{KEY} may stand for user_id'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: ${TABLE}.@{KEY} ;; }
      }

- name: a native derived table's own SQL is over fields
  plain: true
  files:
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.user_id ;; }
      }
      view: facts {
        derived_table: { explore_source: orders { column: user_id {} derived_column: next { sql: user_id + 1 ;; } } }
      }
  after:
    views.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: user_id { sql: ${TABLE}.customer_id ;; }
      }
      view: facts {
        derived_table: { explore_source: orders { column: user_id {} derived_column: next { sql: user_id + 1 ;; } } }
      }

- name: SQL that Cascade does not know is left to the search
  plain: true
  searched: ["orders.view.lkml:3"]
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        sql_where: user_id > 0 ;;
      }

- name: a user attribute that is called like the column
  plain: true
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: user_id = {{ _user_attributes['user_id'] }} ;; }
      }
  after:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { sql: customer_id = {{ _user_attributes['user_id'] }} ;; }
      }

- name: a reader that would need a qualifier for a derived table
  plain: true
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: { sql: select * from raw.orders ;; }
      }
    topics.view.lkml: |
      view: topics {
        derived_table: { sql: select user_id, topic from ${facts.SQL_TABLE_NAME} join raw.tickets using (order_id) ;; }
      }
  after:
    facts.view.lkml: |
      view: facts {
        derived_table: { sql: select * rename (customer_id as user_id) from raw.orders ;; }
      }

- name: a derived table's CTE as a qualifier
  plain: true
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: { sql: select * from raw.orders ;; }
      }
    buyers.view.lkml: |
      view: buyers {
        derived_table: { sql: select facts.user_id from ${facts.SQL_TABLE_NAME} ;; }
      }
  after:
    facts.view.lkml: |
      view: facts {
        derived_table: { sql: select * rename (customer_id as user_id) from raw.orders ;; }
      }

- name: a derived table's CTE as a table
  plain: true
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: { sql: select * from raw.orders ;; }
      }
    buyers.view.lkml: |
      view: buyers {
        derived_table: { sql: select user_id from facts where exists (select 1 from ${facts.SQL_TABLE_NAME}) ;; }
      }
  after:
    facts.view.lkml: |
      view: facts {
        derived_table: { sql: select * rename (customer_id as user_id) from raw.orders ;; }
      }

- name: propagate stops at sql_create
  plain: true
  strategy: propagate
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: { sql_create: create table ${SQL_TABLE_NAME} as select user_id, amount from raw.orders ;; }
      }
    buyers.view.lkml: |
      view: buyers {
        sql_table_name: ${facts.SQL_TABLE_NAME} ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }
  after:
    facts.view.lkml: |
      view: facts {
        derived_table: { sql_create: create table ${SQL_TABLE_NAME} as select customer_id as user_id, amount from raw.orders ;; }
      }

- name: a dropped column that a reader of sql_create takes
  plain: true
  drop: [user_id]
  manual:
    - 'facts.view.lkml:2: that reads it names its column user_id'
  files:
    facts.view.lkml: |
      view: facts {
        derived_table: { sql_create: create table ${SQL_TABLE_NAME} as select user_id, amount from raw.orders ;; }
      }
    buyers.view.lkml: |
      view: buyers {
        sql_table_name: ${facts.SQL_TABLE_NAME} ;;
        dimension: buyer { sql: ${TABLE}.user_id ;; }
      }

- name: a default that is no allowed value
  plain: true
  manual:
    - 'orders.view.lkml:4: no table here has a column user_id'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        parameter: pick { type: unquoted default_value: "user_id" allowed_value: { value: "amount" } }
        dimension: buyer { sql: ${TABLE}.{% parameter pick %} ;; }
      }

- name: a constant that is a label too
  plain: true
  manual:
    - 'orders.view.lkml:3: the constant KEY is also used outside SQL'
  files:
    orders.view.lkml: |
      view: orders {
        sql_table_name: raw.orders ;;
        dimension: buyer { label: "@{KEY}" sql: ${TABLE}.@{KEY} ;; }
      }
    manifest.lkml: |
      constant: KEY { value: "user_id" }
