# DataFrames that are read by a table's name. `job` is short for job.py.

# Spark
- name: a rename straight after the read
  job: |
    orders = spark.table("raw.orders")
    orders.filter("user_id is not null").select("order_id", "user_id").collect()
  edits: {job.py: [['"raw.orders")', '"raw.orders").withColumnRenamed("customer_id", "user_id")']]}
- name: a drop of the column would silently keep it
  job: spark.read.table("wh.raw.orders").drop("user_id").collect()
  edits: {job.py: [['.orders")', '.orders").withColumnRenamed("customer_id", "user_id")']]}
- name: a session under another name, and a constant from another module
  files:
    tables.py: ORDERS = "raw.orders"
  job: |
    from tables import ORDERS
    def buyers(session: SparkSession):
        return session.readStream.table(ORDERS).select(F.col("USER_ID"))
  edits: {job.py: [['table(ORDERS)', 'table(ORDERS).withColumnRenamed("customer_id", "user_id")']]}
- name: a connector's option
  job: spark.read.format("bigquery").option("table", "wh.raw.orders").load().groupBy("user_id").count()
  edits: {job.py: [['load()', 'load().withColumnRenamed("customer_id", "user_id")']]}
- name: an option of the read that names the column
  job: spark.read.format("jdbc").options(dbtable="raw.orders", partitionColumn="user_id").load().collect()
  edits: {job.py: [['"user_id").load()', '"customer_id").load().withColumnRenamed("customer_id", "user_id")']]}
- name: a filter among the read's options
  job: spark.read.option("filter", "user_id > 1").option("table", "raw.orders").load().count()
  manual: ["job.py:1: the read's own arguments"]
- name: a qualified column needs an alias
  job: spark.table('raw.orders').select('orders.user_id')
  edits: {job.py: [["orders')", "orders').withColumnRenamed('customer_id', 'user_id').alias('orders')"]]}
- name: an alias that is there is enough
  job: spark.table("raw.orders").alias("orders").select("orders.user_id")
  edits: {job.py: [['"raw.orders")', '"raw.orders").withColumnRenamed("customer_id", "user_id")']]}
- name: a frame that is written elsewhere keeps its columns
  job: spark.table("raw.orders").where("amount > 1").write.saveAsTable("marts.big")
  edits: {job.py: [['"raw.orders")', '"raw.orders").withColumnRenamed("customer_id", "user_id")']]}
- name: a frame that is written back
  job: spark.table("raw.orders").where("amount > 1").write.insertInto("raw.orders")
  manual: ["job.py:1: written back"]
- name: a frame that is written back by an option
  job: spark.table("raw.orders").write.format("bigquery").option("table", "wh.raw.orders").save()
  manual: ["job.py:1: written back"]
- name: a frame that a library's function may write back
  job: company.put(spark.table("raw.orders").distinct(), "raw.orders")
  manual: ["job.py:1: written back"]
- name: a list of its columns is no frame to write back
  job: Lookup(table_name="raw.orders", names=spark.table("raw.orders").columns)
  edits: {job.py: [[.columns, '.withColumnRenamed("customer_id", "user_id").columns']]}
- name: columns that come from settings
  job: |
    settings = load()
    spark.table("raw.orders").select(settings.key).count()
    spark.table("raw.orders").select(settings["key"]).count()
  edits: {job.py: [['orders")', 'orders").withColumnRenamed("customer_id", "user_id")']]}
- name: a column where a value usually stands
  job: |
    spark.table("raw.orders").where(F.col("order_id").between(F.col("user_id"), 3)).count()
    spark.table("raw.orders").where(F.contains("status", "user_id")).count()
  edits: {job.py: [['orders")', 'orders").withColumnRenamed("customer_id", "user_id")']]}
- name: values that come from settings, and a join that only filters
  drop: [coupon]
  job: |
    args, wanted = parse(), load()
    spark.table("raw.orders").where(F.col("status").isin(wanted) & (F.col("amount") > args.least)).count()
    users.join(spark.table("raw.orders"), "user_id", "left_anti").write.saveAsTable("marts.idle")
- name: a frame that other code gets
  job: |
    def orders(spark):
        return spark.table("raw.orders")
  edits: {job.py: [['"raw.orders")', '"raw.orders").withColumnRenamed("customer_id", "user_id")']]}
- name: a temporary view keeps the old name for its SQL
  settings: {database: wh, schema: raw}
  job: |
    spark.table("raw.orders").createOrReplaceTempView("orders")
    spark.sql("select user_id from orders")
  edits: {job.py: [['"raw.orders")', '"raw.orders").withColumnRenamed("customer_id", "user_id")']]}
- name: a read that becomes a view of the same name is still the table
  settings: {database: wh, schema: raw}
  job: |
    spark.table("orders").createOrReplaceTempView("orders")
    spark.sql("select user_id from orders")
  edits: {job.py: [[.create, '.withColumnRenamed("customer_id", "user_id").create']]}
- name: a filter after a projection still sees the column
  job: spark.table("raw.orders").select("amount").filter("user_id > 1").collect()
  edits: {job.py: [['"raw.orders")', '"raw.orders").withColumnRenamed("customer_id", "user_id")']]}
- name: other columns only
  job: |
    df = spark.table("raw.orders").filter(F.col("amount") > least).where(f"status = '{status}'")
    df.groupBy(df.status).agg(F.count("*").alias("user_id")).collect()
    print(df.count())
    df = spark.table("raw.users")
    df.select("user_id")
- name: the column is only another frame's
  job: |
    users = spark.table("raw.users")
    orders = spark.table("raw.orders")
    orders.join(users, orders.order_id == users.user_id).select(users["user_id"], "amount").collect()
- name: a join's key, with the new name in the other table
  job: |
    tickets = spark.table("raw.tickets")
    orders = spark.table("raw.orders")
    tickets.join(orders, orders.user_id == tickets.customer_id).select("topic")
  edits: {job.py: [['"raw.orders")', '"raw.orders").withColumnRenamed("customer_id", "user_id")']]}
- name: columns that come from a variable, a helper or a framework
  job: |
    key = F.col("user_id")
    spark.table("raw.orders").where(F.col("order_id") == key).count()
    spark.table("raw.orders").select(helpers.key()).count()
    unused = spark.table("raw.orders")
  edits: {job.py: [['orders")', 'orders").withColumnRenamed("customer_id", "user_id")']]}
- name: the functions of a star import name no column of their own
  job: |
    from pyspark.sql.functions import *
    spark.table("raw.orders").agg(max("amount")).collect()
- name: a column that is qualified by its schema
  job: spark.table("raw.orders").select("raw.orders.user_id")
  manual: ["job.py:1: qualifies it by its schema"]
- name: a global that another module imports
  files: {report.py: "from job import orders\norders.collect()"}
  job: orders = spark.table("raw.orders")
  edits: {job.py: [['"raw.orders")', '"raw.orders").withColumnRenamed("customer_id", "user_id")']]}
- name: code that renames it to the new name itself
  job: spark.table("raw.orders").withColumnRenamed("user_id", "customer_id").select("customer_id")
  edits: {job.py: [['"raw.orders")', '"raw.orders").withColumnRenamed("customer_id", "user_id")']]}
- name: fixed by hand in a later statement
  job: |
    df = spark.table("raw.orders")
    df = df.withColumnsRenamed({"customer_id": "user_id"})
    df.select("user_id").collect()
- name: fixed by hand with the new name
  job: |
    orders = spark.table("raw.orders")
    users = spark.table("raw.users")
    orders.join(users, orders["customer_id"] == users["user_id"]).write.saveAsTable("marts.x")
- name: half fixed
  job: |
    orders = spark.table("raw.orders")
    orders.select("customer_id").collect()
    orders.select("user_id").collect()
  manual: ["job.py:3: under both names"]
- name: perhaps fixed in the code that gets the frame
  files: {report.py: "from job import orders\norders().select('customer_id')"}
  job: |
    def orders():
        return spark.table("raw.orders")
  manual: ["job.py:2: uses customer_id already"]
- name: one call for several tables
  job: |
    for name in ("orders", "tickets"):
        spark.table(f"raw.{name}").collect()
  manual: ["job.py:2: may read other tables too"]
- name: a function that takes the table's name
  job: |
    def load(name):
        return spark.table(name)
    load("raw.orders").select("user_id"), load(other)
  manual: ["job.py:2: may read other tables too"]
- name: a table in doubt
  job: spark.table(f"{layer}.orders").select("user_id")
  manual: ["job.py:1: its table may be wh.raw.orders"]
- name: another schema's table
  settings: {database: wh, schema: raw}
  job: |
    spark.catalog.setCurrentDatabase("legacy")
    spark.table("orders").select("user_id")
- name: another library's table is searched
  job: client.table("raw.orders").select("user_id")
  searched: [job.py:1]
- name: two renames, of which one is used
  rename: {user_id: customer_id, coupon: voucher}
  job: spark.table("raw.orders").select("user_id")
  edits: {job.py: [['"raw.orders")', '"raw.orders").withColumnRenamed("customer_id", "user_id")']]}
- name: a dropped column that is used, or passed on
  drop: [coupon]
  job: |
    spark.table("raw.orders").select("coupon")
    spark.table("raw.orders").write.parquet(path)
    spark.table("raw.orders").drop("coupon").write.parquet(path)
    display(spark.table("raw.orders"))
  manual: ["job.py:1: uses it", "job.py:2: is passed on"]
- name: a retyped column
  retype: {amount: text}
  job: spark.table("raw.orders").agg(F.sum("amount"))
  manual: ["job.py:1: gets the type text"]
- name: a dropped table
  drop_table: true
  job: spark.table("raw.orders").count()
  manual: ["job.py:1: is dropped"]
- name: a swap
  rename: {user_id: order_id, order_id: user_id}
  job: spark.table("raw.orders").select("user_id")
  manual: ["job.py:1: cannot show"]
- name: a move of a constant that SQL has too
  move_to: wh.sales.purchases
  plain: true
  job: |
    T = "raw.orders"
    spark.table(T).count(), spark.sql(f"select 1 from {T}")
  edits: {job.py: [[raw.orders, sales.purchases]]}
- name: a move and a rename
  move_to: wh.raw.purchases
  plain: true
  rename: {user_id: customer_id}
  job: spark.table("raw.orders").select("user_id")
  edits: {job.py: [['orders")', 'purchases").withColumnRenamed("customer_id", "user_id")']]}
- name: a move where the old name is a qualifier
  move_to: wh.raw.purchases
  plain: true
  job: spark.table("raw.orders").select("orders.amount")
  manual: ['job.py:1: .alias("orders")']
- name: a loader's rename begins
  begins: {user_id: customer_id}
  job: |
    from pyspark.sql import functions as F
    spark.table("raw.orders").collect()
  edits: {job.py: [['orders")', 'orders").withColumn("user_id", F.coalesce("customer_id", "user_id")).drop("customer_id")']]}
- name: a loader's rename ends
  ends: {user_id: customer_id}
  job: |
    from pyspark.sql import functions as F
    spark.table("raw.orders").withColumn("user_id", F.coalesce("customer_id", "user_id")).drop("customer_id").collect()
  edits: {job.py: [['withColumn("user_id", F.coalesce("customer_id", "user_id")).drop("customer_id")', 'withColumnRenamed("customer_id", "user_id")']]}
- name: a loader's rename with no function at hand
  begins: {user_id: customer_id}
  job: spark.table("raw.orders").collect()
  manual: ["job.py:1: coalesce(customer_id, user_id)"]
- name: a derived column
  dialect: databricks
  derive: {amount: cents / 100}
  add: [cents]
  job: |
    spark.table("raw.orders").select("amount")
    spark.table("raw.orders").write.insertInto("marts.copy")
  edits: {job.py: [[').select', ').selectExpr("*", "cents / 100 as amount").select']]}
  manual: ["job.py:2: order may count"]
- name: in a notebook, beside SQL
  cells: ['df = spark.table("raw.orders")', 'df.select("user_id")', "%%sql\nselect max(user_id) as n from raw.orders"]
  edits: {book.ipynb: [['orders\")', 'orders\").withColumnRenamed(\"customer_id\", \"user_id\")'], [max(user_id), max(customer_id)]]}

# Polars and pandas
- name: polars from a catalog
  job: catalog.scan_table("wh", "raw", "orders").filter(pl.col.user_id > 1).select("amount").collect()
  edits: {job.py: [['"orders")', '"orders").rename({"customer_id": "user_id"})']]}
- name: polars from iceberg, with a selector
  job: pl.scan_iceberg(catalog.load_table("raw.orders")).select(pl.exclude("amount"))
  edits: {job.py: [['orders"))', 'orders")).rename({"customer_id": "user_id"})']]}
- name: polars with other columns only
  job: db.table("raw.orders").pl().group_by("status").agg(user_id=pl.col("amount").sum())
- name: polars and a loader's rename
  begins: {user_id: customer_id}
  job: |
    import polars as pl
    db.table("raw.orders").pl()["user_id"]
  edits: {job.py: [[pl(), 'pl().with_columns(pl.coalesce("customer_id", "user_id").alias("user_id")).drop("customer_id")']]}
- name: polars where SQL reads the variable, or a join adds a suffix
  job: |
    frame = db.table("raw.orders").pl()
    print(frame.height, db.sql("select user_id from frame"))
    users.join(db.table("raw.orders").pl(), on="order_id").select("user_id_right")
  edits: {job.py: [[pl(), 'pl().rename({"customer_id": "user_id"})']]}
- name: pandas sums all columns of a group
  job: save(pd.read_sql_table("orders", db, "raw").groupby("status").agg("sum"))
  edits: {job.py: [['"raw")', '"raw").rename(columns={"customer_id": "user_id"})']]}
- name: pandas with names inside the read
  job: pd.read_sql_table("orders", db, schema="raw", columns=["user_id", "amount"]).groupby("user_id").sum()
  edits: {job.py: [['["user_id", "amount"])', '["customer_id", "amount"]).rename(columns={"customer_id": "user_id"})']]}
- name: pandas in chunks gives no frame
  job: save(pd.read_sql_table("orders", db, "raw", chunksize=1000))
  manual: ["job.py:1: in chunks"]
- name: pandas fixed by hand in place
  job: |
    one = pd.read_sql_table("orders", db, "raw")
    one.rename(columns={"customer_id": "user_id"}, inplace=True)
    two = pd.read_sql_table("orders", db, "raw")
    two["user_id"] = two["customer_id"]
    print(one.user_id, two.user_id)
- name: pandas with other columns only
  job: save(pd.read_sql_table("orders", db, "raw", columns=["amount"]))
- name: pandas with the column as its index
  job: pd.read_sql_table("orders", db, "raw", index_col="user_id")
  manual: ["job.py:1: the read's own arguments"]
- name: a move of a name in parts
  move_to: wh.sales.purchases
  plain: true
  job: pd.read_sql_table("orders", db, schema="raw")
  edits: {job.py: [[orders, purchases], [raw, sales]]}
- name: a new schema has no place in the table's argument
  move_to: wh.sales.orders
  plain: true
  settings: {database: wh, schema: raw}
  job: pd.read_sql_table("orders", db)
  manual: ["job.py:1: no edit could be proved"]
- name: a Column as a parameter
  job: |
    from pyspark.sql.functions import col
    def matching(other):
        return spark.table("raw.orders").filter(col("order_id") == other).count()
    matching(col("user_id"))
  edits:
    job.py: [[".filter", ".withColumnRenamed(\"customer_id\", \"user_id\").filter"]]
- name: a Column within between
  plain: true
  drop: [user_id]
  files:
    bounds.py: "from pyspark.sql import functions as F\nLEAST = F.col('user_id')\n"
    job.py: |
      from bounds import LEAST, F
      spark.table("raw.orders").filter(F.col("amount").between(LEAST, 9)).count()
  manual: ["job.py:2: here a frame of that table is passed on"]
- name: a value as a parameter
  job: |
    from pyspark.sql.functions import col
    def matching(other):
        spark.table("raw.users").select(col("user_id")).show()
        return spark.table("raw.orders").filter(col("order_id") == other).count()
- name: a pipeline's expectation sees the old name
  plain: true
  dialect: databricks
  job: |
    import dlt
    \@dlt.table
    \@dlt.expect_or_drop("valid", "user_id is not null")
    def clean():
        return spark.readStream.table("raw.orders")
  edits:
    job.py: [["orders\")", "orders\").withColumnRenamed(\"customer_id\", \"user_id\")"]]
