# Jupyter's and Databricks' notebooks. `cells` stands for book.ipynb as Jupyter saves it; see `shop.notebook`.

# Jupyter
- name: names carry across cells, and markdown and outputs stay
  files:
    churn.ipynb: |
      {
       "cells": [
        {"cell_type": "markdown", "metadata": {}, "source": ["select user_id from raw.orders, for each user."]},
        {"cell_type": "code", "metadata": {}, "execution_count": 1, "outputs": [], "source": [
          "%matplotlib inline\n",
          "import pandas as pd, psycopg2\n",
          "TABLE = \"raw.orders\""
        ]},
        {"cell_type": "code", "metadata": {}, "execution_count": 2,
         "outputs": [{"output_type": "stream", "text": ["select user_id from raw.orders\n"]}], "source": [
          "result = pd.read_sql(f\"\"\"\n",
          "    select user_id, amount from {TABLE} order by order_id\n",
          "\"\"\", psycopg2.connect(\"dbname=wh\"))[\"user_id\"]"
        ]},
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": "%%sql\nselect max(user_id) as n from raw.orders"}
       ],
       "metadata": {"language_info": {"name": "python"}}, "nbformat": 4, "nbformat_minor": 4
      }
  edits: {churn.ipynb: [["select user_id, amount", "select customer_id as user_id, amount"], [max(user_id), max(customer_id)]]}
- name: names straight after the escapes of JSON, and escaped text before them
  files:
    book.ipynb: |
      {"cells": [{"cell_type": "code", "source": "%%sql\nselect '\u00e9\ud83d\ude00' as x,\tuser_id\nfrom\norders"}]}
  settings: {database: wh, schema: raw}
  edits: {book.ipynb: [[tuser_id, tcustomer_id as user_id]]}
- name: a new name with a quote is escaped for SQL, Python and JSON
  cells: ['run("select max(user_id) as n from raw.orders")']
  rename: {user_id: 'the "id"'}
  edits: {book.ipynb: [[max(user_id), 'max(\\\"the \\\"\\\"id\\\"\\\"\\\")']]}
- name: a quoted name in a cell of SQL
  cells: ["%%sql\nselect max(\"user_id\") as n from raw.orders"]
  edits: {book.ipynb: [[user_id, customer_id]]}
- name: a cell of SQL with backslashes and three quotes
  cells: ["%%sql\nselect max(user_id) as n from raw.orders where status not in ('\\d', '''x')"]
  edits: {book.ipynb: [[user_id, customer_id]]}
- name: magics on a line, continued, indented and assigned
  cells:
    - |
      !pip install jupysql
      if ready:
          rows = %sql select user_id \
              from raw.orders
      %time n = run("select min(user_id) as n from raw.orders")
      pd.read_sql?
  edits: {book.ipynb: [[select user_id, select customer_id as user_id], [min(user_id), min(customer_id)]]}
- name: a percent sign or a bang within Python is no magic
  cells:
    - |
      query = ("""select max(user_id) as n from raw.orders where amount
      != %d"""
          % 7)
      run(query)
  edits: {book.ipynb: [[user_id, customer_id]]}
- name: options and a result's name before the SQL
  cells: ["%%sql --no-execute duckdb:// rows <<\nselect user_id from raw.orders", "%%sql\nmore << select user_id from raw.orders"]
  edits: {book.ipynb: [[select user_id, select customer_id as user_id]]}
- name: bigquery's magic with a parameter
  dialect: bigquery
  cells: ["%%bigquery frame --params $params\nSELECT user_id FROM `wh.raw.orders` WHERE amount > \\@least", "frame.user_id"]
  edits: {book.ipynb: [[SELECT user_id, SELECT customer_id AS user_id]]}
- name: bigquery's magic is not for another warehouse's table
  cells: ["%%bigquery\nselect user_id from raw.orders"]
  manual: ["book.ipynb:7: sends it to BigQuery"]
- name: a saved snippet hides the table of its name
  settings: {database: wh, schema: raw}
  cells: ["%%sql --save orders\nselect user_id from raw.orders", "%%sql\nselect max(user_id) from orders"]
  edits: {book.ipynb: [[select user_id, select customer_id as user_id]]}
- name: a notebook that connects to SQLite
  cells: ["%sql sqlite://", "%%sql\nselect user_id from raw.orders"]
  manual: ["book.ipynb:16: connects to SQLite"]
- name: a kernel of SQL
  kernel: sql
  cells: ["select user_id from raw.orders", "select user_id from raw.users"]
  edits: {book.ipynb: [[user_id from raw.orders, customer_id as user_id from raw.orders]]}
- name: a kernel of another language is searched
  kernel: R
  cells: ['x <- dbGetQuery(con, "select user_id from raw.orders")']
  searched: [book.ipynb:6]
- name: a shell's line is searched, beside an edit
  cells: ['!psql -c "select user_id from raw.orders"', "%%sql\nselect max(user_id) as n from raw.orders"]
  edits: {book.ipynb: [[max(user_id), max(customer_id)]]}
  searched: [book.ipynb:6]
- name: a cell that does not parse is searched, and the others are repaired
  cells: ['run("select user_id from raw.orders"', 'run("select max(user_id) as n from raw.orders")']
  edits: {book.ipynb: [[max(user_id), max(customer_id)]]}
  searched: [book.ipynb:6]
- name: a comment earlier in one string of JSON explains nothing after it
  files:
    book.ipynb: |
      {"cells": [{"cell_type": "code", "source": "# load\n!psql -c 'select user_id from raw.orders'"}]}
  searched: [book.ipynb:1]
- name: a file that is no JSON is searched
  files: {book.ipynb: "<<<<<<< HEAD\n\"select user_id from raw.orders\"\n"}
  searched: [book.ipynb:2]
- name: a star that is listed out stays within its line
  dialect: postgres
  cells: ["%%sql\nselect /* a remark that is long enough to leave no room for all the columns on this line */ * from raw.orders"]
  edits: {book.ipynb: [[" * from", " order_id, customer_id as user_id, status, amount, coupon, ordered_at from"]]}
- name: a dropped column leaves a result that is only shown
  drop: [coupon]
  cells: ["%%sql\nselect order_id, coupon from raw.orders", "%%sql\nselect * from raw.orders limit 5"]
  edits: {book.ipynb: [[", coupon", ""]]}
- name: a dropped column that Python may take
  drop: [coupon]
  cells: ["%%sql rows <<\nselect order_id, coupon from raw.orders"]
  manual: ["book.ipynb:7: may take it"]
- name: a move
  move_to: wh.raw.purchases
  plain: true
  cells: ["%%sql\nselect user_id from raw.orders", 'T = "raw.orders"', 'run(f"select 1 from {T}")']
  edits: {book.ipynb: [[raw.orders, raw.purchases]]}
- name: a loader's rename
  begins: {user_id: customer_id}
  cells: ["%%sql\nselect user_id from raw.orders"]
  edits: {book.ipynb: [[select user_id, "select coalesce(customer_id, user_id) as user_id"]]}
- name: a swap is left to a person
  rename: {user_id: order_id, order_id: user_id}
  cells: ["%%sql\nselect user_id from raw.orders"]
  manual: ["book.ipynb:7: cannot show which"]
- name: a constant that a notebook and a job share moves for both
  move_to: wh.raw.purchases
  plain: true
  cells: ["from tables import ORDERS\nrun(f'select 1 from {ORDERS}')"]
  files:
    tables.py: ORDERS = "raw.orders"
    job.py: "from tables import ORDERS\nrun(f'select 2 from {ORDERS}')"
  edits: {tables.py: [[raw.orders, raw.purchases]]}
- name: a fix by hand
  cells: ["%%sql\nselect customer_id as user_id from raw.orders", "orders = _.DataFrame()\norders.user_id  # of raw.orders"]
- name: magics that stand before another
  cells:
    - "%%time\n%%sql\nselect min(user_id) as n from raw.orders"
    - "%%capture out\n%%time\nrun('select max(user_id) as n from raw.orders')"
    - "%time rows = %sql select sum(user_id) as n from raw.orders"
  edits: {book.ipynb: [[(user_id), (customer_id)]]}
- name: a magic takes the variables of Python
  cells:
    - new, old = "raw.orders", "legacy.orders"
    - "%sql select min(user_id) as n from {new}"
    - "%sql select min(user_id) as n from $new where amount > :least"
    - "%%sql\nselect min(user_id) as n, '{a}' as b from {{ new }}"
    - "%%sql\nselect max(user_id) as n from {{old}}"
  edits: {book.ipynb: [[min(user_id), min(customer_id)]]}
- name: a variable of a magic that has no known value
  cells: ["%sql select user_id from $table", "%sql select $column from raw.orders"]
  manual: ["book.ipynb:6: may be wh.raw.orders", "book.ipynb:15: stands for a column"]
- name: a move edits the variable of a magic
  move_to: wh.raw.purchases
  plain: true
  cells: ['T = "raw.orders"', "%%sql\nselect user_id from {{T}}"]
  edits: {book.ipynb: [[raw.orders, raw.purchases]]}
- name: a dropped column that Python takes from the last result
  drop: [coupon]
  cells: ["%%sql\nselect order_id, coupon from raw.orders", "pd.DataFrame(_)"]
  manual: ["book.ipynb:7: may take it"]
- name: a dropped column that goes to a frame with a capital
  drop: [coupon]
  dialect: bigquery
  cells: ["%%bigquery Orders\nselect order_id, coupon from raw.orders"]
  manual: ["book.ipynb:7: may take it"]

# Databricks
- name: a table that a notebook creates has known columns for other files
  dialect: databricks
  plain: true
  files:
    book.sql: "-- Databricks notebook source\ncreate table marts.states as select 'paid' as state\n"
    query.sql: select user_id from marts.states join raw.orders on state = status
  edits: {query.sql: [[user_id, customer_id as user_id]]}
- name: magic cells in Python, with a title and markdown
  dialect: databricks
  files:
    book.py: |
      # Databricks notebook source
      # MAGIC %md
      # MAGIC We select user_id from raw.orders here.

      # COMMAND ----------

      # DBTITLE 1,user_id from raw.orders
      # MAGIC %sql
      # MAGIC SELECT
      # MAGIC   o.user_id
      # MAGIC
      # MAGIC FROM raw.orders o

      # COMMAND ----------

      # MAGIC %sql select min(user_id) as n from raw.orders

      # COMMAND ----------

      display(spark.sql("select max(user_id) as n from raw.orders"))
  edits: {book.py: [[o.user_id, o.customer_id as user_id], [(user_id), (customer_id)]]}
- name: cells of SQL need no semicolons, and USE holds from its cell on
  dialect: databricks
  plain: true
  files:
    book.sql: |
      -- Databricks notebook source
      use legacy

      -- COMMAND ----------

      select min(user_id) as n from orders

      -- COMMAND ----------

      create schema if not exists raw; use raw;

      -- COMMAND ----------

      select max(user_id) as n from orders

      -- COMMAND ----------

      describe table raw.orders

      -- COMMAND ----------

      -- MAGIC %python
      -- MAGIC spark.sql("select sum(user_id) as n from orders")
  edits: {book.sql: [[max(user_id), max(customer_id)], [sum(user_id), sum(customer_id)]]}
- name: a USE that depends on a condition leaves the table in doubt
  dialect: databricks
  settings: {database: wh, schema: marts}
  files:
    book.py: |
      # Databricks notebook source
      if is_old:
          spark.sql("use raw")
      else:
          spark.catalog.setCurrentDatabase("legacy")

      # COMMAND ----------

      # MAGIC %sql select user_id from orders
  manual: ["book.py:9: may be wh.raw.orders"]
- name: a temporary view keeps its columns for later cells, and hides the table of its name
  dialect: databricks
  settings: {database: wh, schema: raw}
  plain: true
  files:
    book.sql: |
      -- Databricks notebook source
      create or replace temp view orders as select order_id, user_id from raw.orders

      -- COMMAND ----------

      select max(user_id) from orders
  edits: {book.sql: [[", user_id", ", customer_id as user_id"]]}
- name: a dropped column stays in a view that later cells read
  dialect: databricks
  drop: [coupon]
  plain: true
  files:
    book.sql: |
      -- Databricks notebook source
      create temp view recent as select order_id, coupon from raw.orders
  manual: ["book.sql:2: a later cell may take it"]
- name: widgets give their values to Python and to SQL
  dialect: databricks
  production: {vars: {layer: raw}}
  files:
    book.py: |
      # Databricks notebook source
      dbutils.widgets.text("layer", "legacy")
      layer = dbutils.widgets.get("layer")
      spark.sql(f"select max(user_id) as n from {layer}.orders")

      # COMMAND ----------

      # MAGIC %sql select min(user_id) as n from ${layer}.orders

      # COMMAND ----------

      # MAGIC %sql select sum(user_id) as n from identifier(:layer || '.orders') where status = :status
  edits: {book.py: [[(user_id), (customer_id)]]}
- name: a widget's default from an earlier cell
  dialect: databricks
  plain: true
  files:
    book.sql: |
      -- Databricks notebook source
      CREATE WIDGET TEXT layer DEFAULT "raw"

      -- COMMAND ----------

      select max(user_id) as n from ${layer}.orders
  edits: {book.sql: [[(user_id), (customer_id)]]}
- name: a notebook that is run gives its names and its schema
  dialect: databricks
  files:
    setup/00-config.py: |
      # Databricks notebook source
      layer, old = "raw", "legacy.orders"
      spark.sql(f"use {layer}")
    book.py: |
      # Databricks notebook source
      # MAGIC %run
      # MAGIC ./setup/00-config

      # COMMAND ----------

      spark.sql(f"select min(user_id) as n from {old}")

      # COMMAND ----------

      # MAGIC %sql select max(user_id) as n from orders
  edits: {book.py: [[max(user_id), max(customer_id)]]}
- name: a pipeline's own schema may be the table's
  dialect: databricks
  files:
    book.py: |
      # Databricks notebook source
      \@dlt.table
      def buyers():
          return spark.sql("select user_id from live.orders")
  manual: ["book.py:4: may be wh.raw.orders"]
- name: a magic cell that has lost its border is searched
  files: {book.py: "# Databricks notebook source\nx = 1\n# MAGIC %sql select user_id from raw.orders\n"}
  searched: [book.py:3]
- name: a cell of Scala is searched, and SQL in a notebook of Scala is repaired
  dialect: databricks
  files:
    book.scala: |
      // Databricks notebook source
      val buyers = spark.sql("select user_id from raw.orders")

      // COMMAND ----------

      // MAGIC %sql select max(user_id) as n from raw.orders
  edits: {book.scala: [[max(user_id), max(customer_id)]]}
  searched: [book.scala:2]
- name: the line ends of Windows
  dialect: databricks
  files: {book.py: "# Databricks notebook source\r\nx = 'é'\r\n\r\n# COMMAND ----------\r\n\r\n# MAGIC %sql\r\n# MAGIC select user_id\r\n# MAGIC from raw.orders"}
  edits: {book.py: [[user_id, customer_id as user_id]]}
- name: Snowflake's variable for a table, in a magic
  dialect: snowflake
  cells: ["%%sql\nset t='raw.orders';\nselect user_id from identifier($t)"]
  edits:
    book.ipynb: [["select user_id", "select customer_id as user_id"]]
- name: Snowflake's variable from an earlier cell
  dialect: snowflake
  kernel: sql
  cells: ["set t='raw.orders';", "select user_id from identifier($t)"]
  edits:
    book.ipynb: [["select user_id", "select customer_id as user_id"]]
- name: Snowflake's variable within its cell
  dialect: snowflake
  kernel: sql
  cells: ["set t='raw.orders';\nselect user_id from identifier($t)"]
  edits:
    book.ipynb: [["select user_id", "select customer_id as user_id"]]
- name: a variable that other SQL takes too
  dialect: snowflake
  kernel: sql
  cells: ["set t='raw.orders';", "select amount from identifier($t)", "call archive($t)"]
  manual: ["book.ipynb:6: cannot be read as snowflake: SET T='RAW.ORDERS' is not"]
