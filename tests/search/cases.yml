# wh.raw.orders renames user_id to customer_id, unless a case gives `table` or `change`.
# `found` maps a file's text to the line of its leftover, and `clean` lists texts that have none.
# The file is job.py, unless a case gives `path`.

- name: names_of_the_table
  found:
    'run("select user_id from orders")': 1
    'run("SELECT USER_ID FROM WH.RAW.ORDERS")': 1
    'run(f"select user_id from {schema}.orders")': 1
    'run(f"select user_id from raw_{env}.orders")': 1
    'run("select user_id from {{ params.schema }}.orders")': 1
    'run("select user_id from %s.orders" % schema)': 1
    'run("select user_id from " + schema + ".orders")': 1
    'run("select user_id from [wh].[raw].[orders]")': 1
    'run("select user_id from wh..orders")': 1
    'run("select user_id from `wh.raw.orders`")': 1
    'run("select user_id from [wh:raw.orders]")': 1
    'run("select user_id from users, orders")': 1
    'run("select \"user_id\" from \"raw\".\"orders\"")': 1
    'run("select\nuser_id\nfrom\norders")': 1
    'spark.table("orders").select(col("user_id"))': 1
    'db.orders.user_id': 1
    "class Order:\n  __tablename__ = 'orders'\n  user_id = Column(Integer)": 3
    "TABLES = [\n  'users',\n  'orders',\n]\nKEY = 'user_id'": 5
    "NAME = 'orders'\nrun(f'select user_id from {NAME}')": 2
    "copy('raw', 'orders', key='user_id')": 1
    "run('select user_id from legacy.orders')\nrun('select user_id from raw.orders')": 2

- name: other_tables_and_other_things
  clean:
    - run("select user_id from other_schema.orders")
    - run("select user_id from other_db.raw.orders")
    - run('select user_id from "LEGACY"."ORDERS"')
    - run("select user_id from raw.stg_orders join raw.orders_v2")
    - run("select other_user_id from raw.orders")
    - from orders import user_id
    - get(f"/api/orders/{user_id}")
    - "orders = load()\nprint(orders, user_id)"
    - "run('select user_id from {project}.raw.stops', field='orders')"
    - 'reply = {"orders": 3, "user_id": 7}'
    - "run('select user_id from legacy.orders', table='orders')"

- name: a_column_that_is_called_like_its_table
  table: wh.raw.status
  change: {kind: rename, column: status, to: state}
  found:
    'run("select status from raw.status")': 1
    "rows = load(tables['status'])\nprint(rows[0]['status'])": 1
    "run(f'select * from {name}')\nprint(loaded['status']['status'])": 2
  clean:
    - "for load in loads.get('status'): print(load)"
    - "log(f'read from {source}')\njob['status'] = job['status'].lower()"

- name: shell
  path: export.sh
  found:
    "psql <<SQL\nselect\n  user_id\nfrom \"${DB}\".raw.\"ORDERS\"\nSQL": 3
    'psql -c "select user_id from $SCHEMA.orders"': 1
    "TABLE=${1:-orders}\nexport --key user_id": 2
    "sqoop import \\\n  --table orders \\\n  --columns user_id": 3
    'kubectl exec db -- psql wh -c "select user_id from raw.orders"': 1

- name: scala
  path: Report.scala
  found:
    "val orders = spark.table(\"raw.orders\")\norders.groupBy($\"user_id\").count()": 2
    "val orders = spark.table(\"raw.orders\")\norders.groupBy('user_id)": 2
  clean:
    - "/* user_id was\n read here */\nspark.table(\"raw.orders\") // no user_id now"

- name: the_line_is_the_one_in_the_query
  found:
    "user_id = 7\nrun('''\n  select user_id,\n    a,\n    b\n  from raw.orders''')": 3
    "df = read('select * from raw.orders')\n\ndf.groupby('user_id')": 3

- name: comments_outputs_and_parameters
  found:
    "QUERIES = {DAILY:\n  \"\"\"select user_id from raw.orders\"\"\"}": 2
    "# MAGIC %sql\n# MAGIC select user_id from raw.orders": 2
  clean:
    - "# select user_id from raw.orders"
    - "def job():\n    \"\"\"Reads user_id from raw.orders.\"\"\""
    - "run('select customer_id from raw.orders')  # was user_id"
    - run("select 1 from raw.orders where customer_id = %(user_id)s or customer_id = :user_id")
    - run("select id::user_id from raw.orders")
    - run("select id as user_id from raw.orders")

- name: fixed_by_hand
  clean:
    - "df = read('select customer_id as user_id from raw.orders')\ndf.groupby('user_id')"
    - "orders = read('select o.customer_id::int AS user_id from raw.orders o')\norders.user_id"
    - run("select user_id from (select customer_id user_id from raw.orders)")
    - "df = read('raw.orders').rename(columns={'customer_id': 'user_id'})\ndf.user_id"
    - "df = spark.table('raw.orders').withColumnRenamed('customer_id', 'user_id')\ndf.select('user_id')"
    - "df = spark.table('raw.orders').select(col('customer_id').alias('user_id'))\ndf.user_id"
    - "df = read('raw.orders')\ndf['user_id'] = df['customer_id']"
    - "__tablename__ = 'orders'\nuser_id = Column('customer_id', Integer)"
    - run("select 1 from raw.orders o join raw.users u on u.user_id = o.customer_id")
    - run("select 1 from orders o join users u on u.user_id = o.customer_id")

- name: not_fixed
  found:
    run("select customer_id, user_id from raw.orders"): 1
    run("select user_id as customer_id from raw.orders"): 1
    run("select 1 from raw.orders join raw.customers c on user_id = c.customer_id"): 1
    run("select customer_id as user_id from raw.orders o where o.user_id > 1"): 1
    run("with base as (select * from raw.orders) select b.user_id from base b"): 1
    run("select id-user_id from raw.orders"): 1
    "run('select 1 from raw.offers o')\nrun('select o.user_id from {{ schema }}.orders o')": 2
    "read('raw.orders')[['customer_id', 'user_id']]": 1
    "read('raw.orders').rename(columns={'user_id': 'customer_id'})": 1
    "run('select customer_id as user_id from raw.orders')\nrun('select max(user_id) from raw.orders')": 2

- name: lookml
  path: orders.view.lkml
  found:
    "view: sales {\n sql_table_name: raw.orders ;;\n dimension: user_id {\n  sql: ${TABLE}.user_id ;;\n }\n}": 4
    "view: orders {\n dimension: user_id {}\n dimension: id { sql: ${TABLE}.id ;; }\n}": 2
    "view: v {\n derived_table: {\n  sql: select user_id from ${orders.SQL_TABLE_NAME} ;;\n }\n}": 3
    "explore: orders {\n sql_always_where: orders.user_id > 0 ;;\n}": 2
  clean:
    - "view: orders {\n sql_table_name: raw.purchases ;;\n dimension: user_id {}\n}"
    - "explore: orders {\n join: users { sql_on: ${orders.user_id} = ${users.id} ;; }\n}"
    - |
      view: orders {
        sql_table_name: raw.orders ;;
        drill_fields: [user_id]
        dimension: user_id { sql: ${TABLE}.customer_id ;; }
        measure: buyers { sql: ${user_id} ;; }
      }

- name: yaml
  path: cube.yml
  found:
    "sql_table: raw.orders\ndimensions:\n  - name: buyer\n    sql: user_id": 4
    "tables:\n  - name: orders\n    key: user_id": 3
  clean:
    - "sql_table: raw.orders\ndimensions:\n  - name: user_id\n    sql: customer_id"

- name: notebook
  path: churn.ipynb
  found:
    ? |
      {"cells": [
        {"cell_type": "markdown", "source": ["One row for each user_id."]},
        {"cell_type": "code", "source": ["# Buyers\n",
          "read(\"select\\nuser_id from \\\"orders\\\"\")"]}]}
    : 4
    '{"cells": [{"cell_type": "code", "source": "# Buyers\nselect\nuser_id from raw.orders"}]}': 1
    '{"cells": [{"source": "select\nuser_id from raw.orders': 1
  clean:
    - '{"cells": [{"cell_type": "code", "source": ["read(\"raw.orders\")"], "outputs": [{"text": ["user_id"]}]}]}'

- name: a_table_of_one_part
  table: orders
  found: {run("select user_id from any.orders"): 1}

- name: a_name_that_is_no_everyday_word
  table: wh.raw.order_items
  found: {"frame('order_items').user_id": 1}
  clean: ["emit(user_id, kind='order_items')"]

- name: a_table_of_four_parts
  table: eu.my-project.raw.orders
  found: {run("select user_id from `my-project.raw.orders`"): 1}
  clean: [run("select user_id from `other-project.raw.orders`")]

- name: a_nested_field
  change: {kind: rename, column: address.city, to: address.town}
  found:
    run("select address.city from raw.orders"): 1
    "read('raw.orders')['address']['city']": 1
  clean:
    - run("select city from raw.orders")
    - run("select address.town as city from raw.orders")

- name: a_name_with_a_space
  change: {kind: drop, column: Order Date}
  found: {"run('select \"Order Date\" from raw.orders')": 1}
  clean: [run("select date from raw.orders order by 1")]

- name: a_rename_of_letter_case_alone
  change: {kind: rename, column: UserId, to: userid}
  found: {"run('select \"UserId\" from raw.orders')": 1}
  clean: [run("select userid from raw.orders")]

- name: a_drop
  change: {kind: drop, column: coupon}
  found: {run("select 1 from raw.orders where coupon is null"): 1}
  clean: ["df = read('select null as coupon from raw.orders')\ndf.coupon"]

- name: a_dropped_table
  change: {kind: drop_table}
  found: {"import db\nrun('select 1 from raw.orders')": 2}
  clean: [run("select 1 from legacy.orders")]

- name: the_ddl_that_makes_the_change
  path: sql/change.sql
  clean:
    - 'alter table raw.orders rename column user_id to customer_id;'
    - 'ALTER TABLE raw.orders DROP COLUMN IF EXISTS "user_id";'
  found:
    "alter table raw.orders rename column user_id to customer_id;\nselect user_id from raw.orders;": 2

- name: column_with_a_dot_in_its_name
  change: {kind: rename, column: user.id, to: customer.id, flat: true}
  found:
    "run('select id from raw.orders')\nrun('select \"user.id\" from raw.orders')": 2
    'spark.table("raw.orders").select("`user.id`")': 1
    'spark.table("raw.orders")["user.id"]': 1
  clean:
  - run("select id, user from raw.orders")
  - run('select "customer.id" as "user.id" from raw.orders')

- name: shards_of_bigquery
  found:
    'run("select user_id from `wh.raw.orders_*`")': 1
    'run("select o.user_id from wh.raw.orders_2026* o")': 1
    'run("select user_id from raw.`orders_*`")': 1
  clean:
  - run("select user_id from `wh.raw.orders_old_*`")
  - run("select user_id from `wh.legacy.orders_*`")

- name: shards_that_the_catalog_lists_apart
  table: wh.raw.orders_yyyymmdd
  found:
    'run("select user_id from `wh.raw.orders_*`")': 1
