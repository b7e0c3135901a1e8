# Code that creates the changed table by a list of columns. Its readers get the new name, so it has to as well.

# In Python
- name: a loader that creates and fills the table
  plain: true
  job: |
    def load(table, frame):
        db.sql(f"CREATE TABLE IF NOT EXISTS {table} (ORDER_ID int, USER_ID int)")
        db.sql(f"INSERT INTO {table} SELECT * FROM frame")
        return db.sql(f"SELECT max(USER_ID) as newest FROM {table}")

    load("raw.orders", pd.DataFrame({"order_id": [1], "user_id": [2]}))
  edits: {job.py: [[USER_ID, CUSTOMER_ID]]}
  reads: {job.py: it names}
- name: a fixture, beside another table of that name
  plain: true
  files:
    test_job.py: |
      run("create or replace table raw.orders (order_id int, user_id int)")
      run("create table legacy.orders (order_id int, user_id int) -- old")
      run("select 1 from raw.orders where user_id = 2")
  edits: {test_job.py: [[where user_id, where customer_id], ['user_id int)")', 'customer_id int)")']]}
- name: keys, checks and generated columns, but no other table's column
  plain: true
  dialect: postgres
  job: |
    run("""create table raw.orders (
        "user_id" int references raw.users (user_id) check (user_id > 0),
        twice int generated always as (user_id * 2) stored,
        constraint user_id unique (user_id, twice),
        primary key (user_id, order_id)
    ) partition by range (user_id) -- by user_id""")
  after:
    job.py: |
      run("""create table raw.orders (
          "customer_id" int references raw.users (user_id) check (customer_id > 0),
          twice int generated always as (customer_id * 2) stored,
          constraint user_id unique (customer_id, twice),
          primary key (customer_id, order_id)
      ) partition by range (customer_id) -- by user_id""")
- name: another table's foreign key
  plain: true
  job: run("create table raw.notes (user_id int, foreign key (user_id) references raw.orders (user_id))")
  edits: {job.py: [[raw.orders (user_id), raw.orders (customer_id)]]}
- name: clustering, but no field of a struct
  plain: true
  dialect: bigquery
  job: run("create table `wh.raw.orders` (user_id int64, buyer struct<user_id int64>) cluster by user_id")
  edits: {job.py: [[(user_id, (customer_id], [by user_id, by customer_id]]}
- name: a table that keeps its own files
  plain: true
  dialect: databricks
  job: spark.sql("create table raw.orders (user_id int) using delta partitioned by (user_id)")
  edits: {job.py: [[user_id, customer_id]]}
- name: an index keeps its name
  plain: true
  dialect: mysql
  job: run("create table raw.orders (`user_id` int, key user_id (`user_id`)) engine=InnoDB")
  edits: {job.py: [["`user_id`", "`customer_id`"]]}
- name: a new name that needs quotes
  plain: true
  rename: {user_id: "buyer's id"}
  job: run('create table raw.orders (user_id int)')
  edits: {job.py: [[user_id, '"buyer\''s id"']]}
- name: quotes that keep the letter case
  plain: true
  dialect: snowflake
  job: run('create transient table raw.orders ("USER_ID" int) cluster by (user_id)')
  edits: {job.py: [[USER_ID, CUSTOMER_ID], [user_id, customer_id]]}
- name: two renames and a move, with no catalog
  plain: true
  tables: {wh.raw.orders: null}
  rename: {user_id: customer_id, amount: cents}
  move_to: wh.raw.purchases
  job: run("create table raw.orders (user_id int, amount int)")
  edits: {job.py: [[user_id, customer_id], [amount, cents], [orders, purchases]]}
- name: as Windows saves it
  plain: true
  job: "\uFEFF# Bestellübersicht\r\nrun(\"\"\"create table raw.orders (\r\n\tuser_id int\r\n)\"\"\")"
  edits: {job.py: [[user_id, customer_id]]}
- name: in a notebook's cell
  plain: true
  cells: ["%%sql\ncreate table raw.orders (order_id int, user_id int)"]
  edits: {book.ipynb: [[user_id, customer_id]]}
- name: a frame that was fixed by hand
  plain: true
  job: |
    run("create table raw.orders (order_id int, user_id int)")
    frame = load().rename(columns={"user_id": "customer_id"})
    run("insert into raw.orders select * from frame")
  edits: {job.py: [[user_id int, customer_id int]]}
- name: a file that goes on to rename the column
  plain: true
  job: |
    run("create table raw.orders (order_id int, user_id int)")
    run("alter table raw.orders rename column user_id to customer_id")
- name: a new letter case, which it has already
  plain: true
  dialect: postgres
  rename: {user_id: User_Id}
  job: |
    run('create table raw.orders ("User_Id" int)')
    run('copy raw.payments from stdin')
- name: a temporary table
  plain: true
  job: run("create temp table orders (user_id int)")
- name: both columns of a loader's rename
  plain: true
  begins: {user_id: customer_id}
  job: run("create table raw.orders (user_id int, customer_id int)")

# Left to a person
- name: a dropped column, beside a renamed one
  plain: true
  rename: {user_id: customer_id}
  drop: [coupon]
  job: |
    run("""create table raw.orders (user_id int,
        coupon text)""")
  manual: ["job.py:2: it creates wh.raw.orders with the old column coupon"]
- name: one text for two tables
  plain: true
  job: |
    for table in ("raw.orders", "raw.payments"):
        run(f"create table {table} (order_id int, user_id int)")
  manual: ["job.py:2: the same text also defines another table"]
- name: a name that other code uses too
  plain: true
  job: |
    KEY = "user_id"
    run(f"create table raw.orders ({KEY} int)")
    frame.set_index(KEY)
  manual: ["job.py:1: other code than SQL uses that string too"]
- name: a list of columns that another table has too
  plain: true
  job: |
    COLUMNS = "order_id int, user_id int"
    run(f"create table raw.orders ({COLUMNS})")
    run(f"create table raw.payments ({COLUMNS})")
  manual: ["job.py:1: other SQL uses that string too"]
- name: a frame is written by its columns' names
  plain: true
  job: |
    run("create table raw.orders (order_id int, user_id int)")
    pd.read_csv(path).to_sql("orders", db, schema="raw", if_exists="append")
  manual: ["job.py:1: to_sql may fill it by its columns' names"]
- name: files are loaded by their columns' names
  plain: true
  job: |
    run("create table raw.orders (order_id int, user_id int)")
    run("insert into raw.orders by name select * from read_csv('orders.csv')")
  manual: ["job.py:1: this file may load it by its columns' names"]
- name: an external table
  plain: true
  dialect: spark
  job: run("create table raw.orders (user_id int) using parquet location 's3://lake/a'")
  manual: ["job.py:1: data that is kept elsewhere"]
- name: a migration may run after it
  plain: true
  files:
    job.py: run("create table raw.orders (order_id int, user_id int)")
    migrations/V2__buyers.sql: alter table raw.orders rename user_id to customer_id;
  manual: ["job.py:1: migrations/V2__buyers.sql renames that column"]
- name: a key that is added afterwards
  plain: true
  job: |
    run("create table raw.orders (order_id int, user_id int)")
    run("alter table raw.orders add primary key (user_id)")
  manual: ["job.py:1: an ALTER, a COMMENT or a GRANT"]
- name: a field of a struct
  plain: true
  rename: {address.city: address.town}
  tables: {wh.raw.orders: "address:struct address.city:text"}
  job: run("create table raw.orders (address struct(city text))")
  manual: ["job.py:1: with the old column address.city"]
- name: placeholders for further columns and for a clause
  plain: true
  files:
    a.py: run(f"create table if not exists raw.orders (user_id int, {keys()})")
    b.py: run(f"create table raw.orders (user_id int) {layout()}")
  manual: ["a.py:1: a placeholder in it", "b.py:1: a placeholder in it"]
- name: it has the new column too
  plain: true
  job: run("create table raw.orders (user_id int, customer_id int)")
  manual: ["job.py:1: it has the new column too"]
- name: a table with no schema
  plain: true
  settings: {database: wh, schema: raw}
  job: run("create table orders (user_id int)")
  manual: ["job.py:1: without a schema"]
- name: a schema that is not known
  plain: true
  job: run(f"create table {schema()}.orders (user_id int)")
  manual: ["job.py:1: fits wh.legacy.orders too"]
- name: a definition that is not read as SQL
  plain: true
  job: os.system("psql -c 'create table raw.orders (user_id int)'")
  manual: ["job.py:1: it creates wh.raw.orders with the old column"]

# In a script
- name: a script that also fills the table
  plain: true
  files:
    seed.sql: |
      create table raw.orders (order_id int, user_id int);
      insert into raw.orders (order_id, user_id) values (1, 2);
  edits: {seed.sql: [[user_id, customer_id]]}
- name: a script that a task runs
  plain: true
  files:
    dags/daily.py: |
      SQLExecuteQueryOperator(task_id="create", sql="create.sql", params={"layer": "raw"})
    dags/create.sql: create table if not exists {{ params.layer }}.orders (order_id int, user_id int)
  edits: {dags/create.sql: [[user_id, customer_id]]}
- name: in each branch, with the new name passed on
  plain: true
  strategy: propagate
  files:
    seed.sql: |
      create table raw.orders ({% if wide %} user_id bigint {% else %} user_id int {% endif %});
      select user_id from raw.orders;
  edits: {seed.sql: [[user_id, customer_id]]}
- name: a dump of the schema
  plain: true
  dialect: postgres
  files:
    schema.sql: |
      create table raw.orders (order_id int, user_id int);
      alter table raw.orders owner to shop;
