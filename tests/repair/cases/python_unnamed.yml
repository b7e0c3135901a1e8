# Python that depends on the table without spelling its name, or without naming the column.
- name: a name from a prefix and a loop
  plain: true
  table: wh.raw.stg_orders
  tables: {wh.raw.stg_orders: "order_id:int user_id:int", wh.raw.stg_users: "user_id:int"}
  job: |
    for name in ("orders",):
        run(f"select * from raw.stg_{name}")
  edits:
    job.py: [[" from", " rename (customer_id as user_id) from"]]
- name: a name in adjacent literals
  job: |
    run("select user_id from raw.or"
        "ders")
  edits:
    job.py: [["select user_id", "select customer_id as user_id"]]
- name: a name from two constants of another module
  plain: true
  table: wh.raw.stg_orders
  tables: {wh.raw.stg_orders: "order_id:int user_id:int", wh.raw.stg_users: "user_id:int"}
  files:
    names.py: "LAYER, NAME = 'stg', 'orders'\n"
    job.py: "from names import *\nspark.table(f'raw.{LAYER}_{NAME}').select('user_id').show()\n"
  edits:
    job.py: [[".select", ".withColumnRenamed('customer_id', 'user_id').select"]]
- name: a split name in params
  plain: true
  table: wh.raw.stg_orders
  tables: {wh.raw.stg_orders: "order_id:int user_id:int", wh.raw.stg_users: "user_id:int"}
  files:
    dags/a.py: "NAME = 'orders'\nSQLExecuteQueryOperator(sql='a.sql', params={'table': 'raw.stg_' + NAME})\n"
    dags/a.sql: "select * from {{ params.table }}\n"
  edits:
    dags/a.sql: [[" from", " rename (customer_id as user_id) from"]]
- name: a split name for unknown code
  plain: true
  table: wh.raw.stg_orders
  tables: {wh.raw.stg_orders: "order_id:int user_id:int", wh.raw.stg_users: "user_id:int"}
  job: |
    NAME = "orders"
    hook.insert_rows(f"raw.stg_{NAME}", rows, ["user_id"])
  manual: ["job.py:2: this may be user_id of wh.raw.stg_orders, whose name goes"]
- name: a split name that moves
  plain: true
  table: wh.raw.stg_orders
  tables: {wh.raw.stg_orders: "order_id:int user_id:int", wh.raw.stg_users: "user_id:int"}
  move_to: wh.raw.purchases
  job: |
    NAME = "orders"
    run(f"select 1 from raw.stg_{NAME}")
    hook.bulk_dump(f"raw.stg_{NAME}", "out.csv")
  manual: ["job.py:2: it would still name raw.stg_orders, by way of a", "job.py:3: this puts its name together for code that is"]
- name: the parts of another name
  plain: true
  table: wh.raw.stg_orders
  tables: {wh.raw.stg_orders: "order_id:int user_id:int", wh.raw.stg_users: "user_id:int"}
  job: |
    KINDS = {"orders": 1}
    NAME = "users"
    run(f"select user_id from raw.stg_{NAME}")
- name: a star in bytes
  job: |
    cursor.execute(b"select * from raw.orders")
    cursor.execute(b"select * from legacy.orders")
    cursor.execute(b"select amount from raw.orders")
  manual: ["job.py:1: this may take all columns of wh.raw.orders, with user_id,"]
- name: DuckDB's bare from
  job: |
    import duckdb
    frame = duckdb.sql("from raw.orders").df()
    duckdb.sql("FROM raw.orders SELECT user_id")
    tail = "from raw.orders"
    duckdb.sql("select amount " + tail)
  edits:
    job.py: [["sql(\"from raw.orders\")", "sql(\"from (select * rename (customer_id as user_id) from raw.orders) as orders\")"], ["SELECT user_id", "SELECT customer_id as user_id"]]
- name: a bare from on a connection that is given
  job: |
    def load(db):
        return db.sql("from raw.orders").df()
  manual: ["job.py:2: this may take all columns of wh.raw.orders, with user_id,"]
- name: a write of another frame in DuckDB
  job: |
    import duckdb
    df = pd.DataFrame({"order_id": [1], "customer_id": [2]})
    duckdb.sql("insert into raw.orders by name select * from df")
- name: a frame that DuckDB inserts by name
  job: |
    import duckdb
    df = pd.DataFrame({"order_id": [1], "user_id": [2]})
    con.execute("insert into raw.orders by name select * from df")
  manual: ["job.py:3: this writes df to wh.raw.orders by its columns' names,"]
- name: a frame that replaces the table
  job: |
    import duckdb
    df = pd.DataFrame({"order_id": [1], "user_id": [2]})
    con.execute("create or replace table raw.orders as select * from df")
  manual: ["job.py:3: this writes df to wh.raw.orders by its columns' names,"]
- name: a result that is written back
  job: |
    old = pd.read_sql("select user_id, amount from raw.orders", db)
    old.to_sql("orders", db, schema="raw", if_exists="append")
  edits:
    job.py: [["select user_id", "select customer_id as user_id"]]
  manual: ["job.py:2: the frame may have the old column user_id"]
- name: a result that is written to a namesake
  job: |
    pd.read_sql("select user_id from raw.orders", db).to_sql("orders", db, schema="marts")
  edits:
    job.py: [["select user_id", "select customer_id as user_id"]]
- name: a COPY of the whole table
  dialect: postgres
  job: |
    cur.copy_expert("COPY raw.orders TO STDOUT WITH CSV HEADER", out)
  manual: ["job.py:1: cannot be read as postgres: COPY RAW.ORDERS is not"]
- name: a COPY into it by position
  dialect: postgres
  job: |
    cur.copy_expert("copy raw.orders from stdin with csv", f)
- name: the TABLE statement
  dialect: postgres
  job: |
    rows = run("TABLE raw.orders")
  manual: ["job.py:1: this may take all columns of wh.raw.orders, with user_id,"]
- name: a star in a command
  job: |
    BashOperator(task_id="x", bash_command="psql -c 'select * from raw.orders' > orders.csv")
  manual: ["job.py:1: this may take all columns of wh.raw.orders, with user_id,"]
- name: a star after unknown text
  job: |
    run(f"{HEADER}\nselect * from raw.orders")
  manual: ["job.py:1: this may take all columns of wh.raw.orders, with user_id,"]
- name: sentences that begin as a query may
  job: |
    notify("from orders we learn much")
    send(subject="x", body="Table orders is loaded")
    mock.patch("select * from raw.users")
