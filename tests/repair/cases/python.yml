# SQL in Python. `edits` are [old, new] pairs for a file; `searched` are the places that only the text search reports.

# Literals
- name: a literal, beside a variable and a key of the column's name
  files:
    job.py: |
      user_id = 7  # not a column
      cursor.execute("select order_id, user_id from raw.orders where user_id is not null")
      result = (cursor.fetchall()[0]["user_id"], {"user_id": user_id})
  edits: {job.py: [[", user_id from raw.orders where user_id", ", customer_id as user_id from raw.orders where customer_id"]]}
- name: adjacent literals with a comment between them, and a named parameter
  files:
    job.py: |
      QUERY = (
          "SELECT o.user_id, u.name\n"  # it's "o" for orders
          r"FROM raw.orders o JOIN raw.users u ON u.user_id = o.user_id "
          'WHERE o.user_id > %(user_id)s'
      )
      cursor.execute(QUERY, {"user_id": 10})
  edits: {job.py: [[SELECT o.user_id, SELECT o.customer_id AS user_id], [o.user_id, o.customer_id]]}
- name: each query of a file is repaired or reported by itself
  files:
    job.py: |
      def first(db, extra):
          return db.run(f"select user_id from raw.orders {extra}")

      def second(db):
          return db.run("select max(user_id) as n from raw.orders"), db.run("select user_id from raw.users")
  edits: {job.py: [[max(user_id), max(customer_id)]]}
  manual: ["job.py:2: {extra} stands for a clause"]
- name: a star keeps the old name for pandas
  files:
    job.py: |
      orders = pd.read_sql("select * from raw.orders", connection)
      result = orders.groupby("user_id").size(), orders.user_id
  edits: {job.py: [[select *, select * rename (customer_id as user_id)]]}
- name: a star that is listed out stays on one line
  dialect: postgres
  files:
    job.py: |
      a_name_that_is_long_enough_to_leave_no_room_on_this_line = pd.read_sql("select * from raw.orders", connection)
  edits: {job.py: [[select *, "select order_id, customer_id as user_id, status, amount, coupon, ordered_at"]]}
- name: a subquery goes around a placeholder and not into its constant
  files:
    job.py: |
      TABLE, KEY = "raw.orders", "user_id"
      frame = pd.read_sql(f"select {KEY} from {TABLE}", connection).set_index(KEY)
  edits: {job.py: [["{TABLE}", "(select * rename (customer_id as user_id) from {TABLE}) as orders"]]}
- name: escaped quotes around the name
  files: {job.py: "run(\"select \\\"user_id\\\" from raw.orders\")\n"}
  edits: {job.py: [['\"user_id\"', '\"customer_id\" as \"user_id\"']]}
- name: a new name that needs quotes, in each kind of literal
  rename: {status: order}
  files:
    job.py: |
      run("select 1 from raw.orders where status = 'a'")
      run('select 2 from raw.orders where status = \'a\'')
      run("""select 3 from raw.orders where status = 'a' order by status""")
  edits:
    job.py:
      - ["1 from raw.orders where status", '1 from raw.orders where \"order\"']
      - ['by status', 'by \"order\"']
      - [status, '"order"']
- name: a raw string cannot take its own quote
  rename: {status: order}
  files: {job.py: "run(r\"select 1 from raw.orders where status = 'a'\")\n"}
  manual: ["job.py:1: no edit could be proved"]
- name: braces, percent signs and backslashes are escaped for each layer
  rename: {amount: 'a}%\b'}
  files:
    job.py: |
      run(f'select 1 from raw.orders where amount > {least}')
      run('select 2 from raw.orders where amount > {}'.format(least))
      run('select 3 from raw.orders where amount > %s', [least])
      run('select 4 from raw.orders where amount > %d' % least)
  edits:
    job.py:
      - ['amount > {', '"a}}%\\b" > {']
      - ['amount > %', '"a}%%\\b" > %']
- name: CRLF, a byte order mark, tabs and other alphabets before the edit
  files: {job.py: "\ufeffif x:\r\n\tnamé = '日本'; run(f'''select 'é', {n + 1} + 1 as n,\r\n\tuser_id from raw.orders''' if 0 else\r\n'''select 'é' as e,\r\n\tmax(user_id) as m from raw.orders''')"}
  edits: {job.py: [[max(user_id), max(customer_id)]]}
  manual: ["job.py:2: stands for a column"]
- name: the syntax of Python 3.12
  files:
    job.py: |
      type Row = tuple[int]
      NAMES = {"sales": "raw.orders"}
      def newest[T](db: T):
          return db.run(f"select max(user_id) as n from {NAMES["sales"]}")
  edits: {job.py: [[max(user_id), max(customer_id)]]}
- name: parameters of each style
  dialect: postgres
  files:
    job.py: |
      run("select 1 from raw.orders where user_id = ? and status = ? limit ?", values)
      run("select 2 from raw.orders where user_id = $1", value)
      run(text("select 3 from raw.orders where user_id in :user_id and amount::int > :least"))
      run("select 4 from raw.orders where user_id in %s and status like 'a%%' limit %s", values)
      run("select 5 from raw.orders where user_id in (" + ",".join("?" for _ in ids) + ")", ids)
      run(f"select 6 from raw.orders where user_id in ({', '.join(['%s'] * len(ids))})", ids)
      execute_values(cursor, "insert into raw.orders (order_id, user_id) values %s", rows)
  edits: {job.py: [[where user_id, where customer_id], ["order_id, user_id", "order_id, customer_id"]]}

# Strings that are put together
- name: format, percent, Template, replace and dedent
  files:
    job.py: |
      import textwrap
      from string import Template
      SCHEMA = "raw"
      run("select max(user_id) as a from {s}.{0}".format("orders", s=SCHEMA))
      run("select max(user_id) as b from %(s)s.orders" % {"s": SCHEMA})
      run(Template("select max(user_id) as c from ${s}.orders").substitute(s=SCHEMA))
      run(textwrap.dedent("""
          select max(user_id) as d from __S__.orders
      """).strip().replace("__S__", SCHEMA))
      run("select min(user_id) as e from {}.orders".format("legacy"))
  edits: {job.py: [[max(user_id), max(customer_id)]]}
- name: filters that are added under conditions
  files:
    job.py: |
      def search(db, buyer, least):
          sql = "select order_id from raw.orders where true"
          if buyer:
              sql += " and user_id = %s"
          filters = []
          if least:
              filters.append("amount > %s")
          else:
              filters.append("user_id is null")
          return db.execute(sql + " and " + " and ".join(filters))
  edits: {job.py: [[user_id, customer_id]]}
- name: a list that another function fills is not taken for empty
  files:
    job.py: |
      def narrow(filters):
          filters.append("user_id > 0")
      def search(db):
          filters = ["true"]
          narrow(filters)
          return db.execute("select order_id from raw.orders where " + " and ".join(filters))
  manual: ["job.py:2: looks like SQL", "job.py:6: may name user_id"]
- name: a fragment that two tables share is left as it is
  files:
    job.py: |
      KNOWN = "user_id is not null"
      run(f"select count(*) as n from raw.orders where {KNOWN}")
      run(f"select count(*) as n from raw.users where {KNOWN}")
  edits: {job.py: [[raw.orders, "(select * rename (customer_id as user_id) from raw.orders) as orders"]]}
- name: a fragment that another module uses for another table is left as it is
  files:
    job.py: |
      KNOWN = "user_id is not null"
      run(f"select count(*) as n from raw.orders where {KNOWN}")
    other.py: |
      import job
      frame.filter(job.KNOWN)
  edits: {job.py: [[raw.orders, "(select * rename (customer_id as user_id) from raw.orders) as orders"]]}
- name: a query within a query
  files:
    job.py: |
      BUYERS = "select user_id from raw.orders"
      run(BUYERS)
      run(f"select count(user_id) as n from ({BUYERS}) as b")
  edits: {job.py: [[select user_id, select customer_id as user_id]]}
- name: a script that is split into statements, and quoted in a message
  files:
    job.py: |
      SCRIPT = """begin; create table t as select user_id from raw.orders; commit;
      """
      slack.post(f"Running {SCRIPT}")
      for statement in SCRIPT.split(";"):
          cursor.execute(statement)
  edits: {job.py: [[user_id, customer_id as user_id]]}
- name: a list of columns that is sorted is left as it is
  files: {job.py: "run('select ' + ', '.join(sorted(['user_id', 'status'])) + ' from raw.orders')\n"}
  edits: {job.py: [[raw.orders, "(select * rename (customer_id as user_id) from raw.orders) as orders"]]}
- name: psycopg's composed SQL
  dialect: postgres
  files:
    job.py: |
      from psycopg2 import sql
      run(sql.SQL("select user_id from {}").format(sql.Identifier("raw", "orders")))
  edits: {job.py: [[user_id, customer_id as user_id]]}

# Where a table's name comes from
- name: constants of other modules
  files:
    src/shop/__init__.py: "from .names import *\n"
    src/shop/names.py: |
      from enum import Enum
      ORDERS = "wh.raw.orders"
      class Tables(Enum):
          SALES = ORDERS
    jobs/a.py: "from shop import ORDERS as T\nrun('select max(user_id) as n from ' + T)\n"
    jobs/b.py: "import shop.names\nrun(f'select max(user_id) as n from {shop.names.Tables.SALES.value}')\n"
  edits:
    jobs/a.py: [[user_id, customer_id]]
    jobs/b.py: [[user_id, customer_id]]
- name: a template that another module fills in
  files:
    queries.py: "NEWEST = 'select max(user_id) as n from {table}'\n"
    job.py: "import queries\nrun(queries.NEWEST.format(table='raw.orders'))\n"
  edits: {queries.py: [[user_id, customer_id]]}
- name: a function whose callers all give that table
  files:
    helpers.py: "def newest(db, table):\n    return db.run(f'select max(user_id) as n from {table}')\n"
    job.py: "from helpers import newest\ndef main(db):\n    print(newest(db, 'raw.orders'))\n"
  edits: {helpers.py: [[user_id, customer_id]]}
- name: a function that another module calls for another table
  files:
    helpers.py: "def newest(table):\n    return run(f'select max(user_id) as n from {table}')\nnewest('raw.orders')\n"
    job.py: "import helpers\nhelpers.newest('legacy.orders')\n"
  manual: ["helpers.py:2: no edit could be proved"]
- name: a function with a caller whose table is not known
  files:
    job.py: "def newest(table):\n    return run(f'select max(user_id) as n from {table}')\nnewest('raw.orders')\nmap(newest, names)\n"
  manual: ["job.py:2: its table may be wh.raw.orders"]
- name: one query for two tables
  files:
    job.py: "for table in ('raw.orders', 'legacy.orders'):\n    run(f'select max(user_id) as n from {table}')\n"
  manual: ["job.py:2: no edit could be proved"]
- name: a helper that is called with two tables is said to be shared
  files:
    job.py: |
      def top(table):
          return run(f"select max(o.user_id) as n from {table} o join raw.tickets t on t.ticket_id = 1")
      top("raw.orders")
      top("raw.users")
  manual: ["job.py:2: this SQL is shared and also runs on raw.users"]
- name: attributes of a class and of an instance
  files:
    job.py: |
      class Export:
          schema = "raw"
          def __init__(self, db):
              self.db, self.table = db, f"{self.schema}.orders"
          def run(self):
              return self.db.run(f"select max(user_id) as n from {self.table}")
  edits: {job.py: [[user_id, customer_id]]}
- name: a subclass in another module gives another table
  files:
    base.py: "class Export:\n    table = 'raw.orders'\n    def run(self):\n        go(f'select max(user_id) as n from {self.table}')\n"
    old.py: "from base import Export\nclass Old(Export):\n    table = 'legacy.orders'\n"
  manual: ["base.py:4: no edit could be proved"]
- name: a global that a function changes
  files:
    job.py: "T = 'raw.orders'\ndef use(name):\n    global T\n    T = name\ndef go():\n    run(f'select max(user_id) as n from {T}')\n"
  manual: ["job.py:6: its table may be"]
- name: a schema from the environment is in doubt
  files: &environment {job.py: "import os\nrun(f\"select max(user_id) as n from {os.environ['RAW']}.orders\")\n"}
  manual: ["job.py:2: its table may be"]
- name: until production gives its value
  files: *environment
  production: {env: {RAW: raw}}
  edits: {job.py: [[user_id, customer_id]]}
- name: a schema that another statement chose
  settings: {schema: raw}
  dialect: snowflake
  files: {job.py: "run('use schema legacy')\nrun('select user_id from orders')\n"}
- name: a temporary view hides the table
  settings: {schema: raw}
  dialect: spark
  files:
    job.py: |
      spark.sql("select user_id from raw.orders").createOrReplaceTempView("orders")
      spark.sql("select count(user_id) as n from orders")
  edits: {job.py: [[select user_id, select customer_id as user_id]]}
- name: a bare name beside sqlite
  settings: {schema: raw}
  files: {test_job.py: "import sqlite3\ndb.execute('select user_id from orders')\n"}
  manual: ["test_job.py:2: may be for sqlite"]

# What is not SQL
- name: docstrings, comments, log lines and messages
  settings: {schema: raw}
  files:
    job.py: |
      """select user_id from raw.orders"""
      def go(orders):
          #select user_id from raw.orders
          log.info("select user_id from raw.orders")
          message = f"select user_id from raw.orders failed"
          log.error(message)
          notify("we could not get user_id from orders")
          parser.add_argument("--x", help="select user_id from raw.orders")
          run("select user_id from legacy.orders")
          raise ValueError("no user_id in raw.orders")
- name: a DataFrame beside a repaired query is still reported
  files:
    job.py: |
      run("select user_id from raw.orders")
      frame = session.load_frame("raw.orders")
      frame.select("user_id")
  edits: {job.py: [[select user_id, select customer_id as user_id]]}
  searched: ["job.py:3"]
- name: an ORM class that shares the table's constant is still reported
  files:
    job.py: |
      TABLE = "raw.orders"
      class Order(Base):
          __tablename__ = TABLE
          user_id = Column(Integer)
      run(f"select count(*) as n from {TABLE}")
  searched: ["job.py:4"]
- name: SQL in a shell command is reported
  files: {job.py: "os.system(\"psql -c 'select user_id from raw.orders'\")\n"}
  searched: ["job.py:1"]
- name: a file that does not parse is reported
  files: {job.py: "print 'old'\nrun('select user_id from raw.orders')\n"}
  searched: ["job.py:2"]
- name: migrations are history
  files:
    alembic/versions/a1_view.py: "down_revision = None\nop.execute('update raw.orders set user_id = 0')\n"
    shop/migrations/0002_fill.py: "RunSQL('update raw.orders set user_id = 0')\n"

# Other changes
- name: propagate bridges, as the result's names must stay
  strategy: propagate
  files: {job.py: "run('select user_id from raw.orders')\n"}
  edits: {job.py: [[user_id, customer_id as user_id]]}
- name: a dropped column is not taken out of a result
  drop: [coupon]
  files:
    job.py: |
      run("select order_id, coupon, amount from raw.orders")
      run("select * from raw.orders")
      run("select order_id from raw.orders where coupon = 'VIP'")
      run("with o as (select order_id, coupon from raw.orders) select order_id from o")
  edits: {job.py: [["coupon from raw.orders)", "from raw.orders)"], ["order_id, from", "order_id from"]]}
  manual: ["job.py:1: may take it from this result", "job.py:2: may take it", "job.py:3: decides which rows"]
- name: a column of another type
  retype: {amount: text}
  files: {job.py: "run('select amount from raw.orders')\nrun('select order_id from raw.orders')\n"}
  manual: ["job.py:1: is handed to the Python"]
- name: a derived column
  derive: {coupon: "upper(status)"}
  files: {job.py: "run('select coupon from raw.orders')\n"}
  edits: {job.py: [[coupon, upper(status) as coupon]]}
- name: a loader's rename
  begins: {user_id: customer_id}
  files: {job.py: "run('select user_id from raw.orders')\n"}
  edits: {job.py: [[user_id, "coalesce(customer_id, user_id) as user_id"]]}
- name: a fix by hand
  files: {job.py: "row = run('select customer_id from raw.orders')\nuser_id = row[0]\n"}
- name: without a catalog
  tables: {wh.raw.orders: null, wh.legacy.orders: null}
  files: {job.py: "run('select user_id from wh.raw.orders')\n"}
  edits: {job.py: [[user_id, customer_id as user_id]]}
- name: a moved table in a constant that two modules use
  plain: true
  move_to: wh.landing.orders
  files:
    names.py: "ORDERS = 'raw.orders'\n"
    job.py: "from names import ORDERS\nrun(f'select 1 from {ORDERS}')\nrun('select 2 from ' + ORDERS)\nrun('truncate raw.orders')\n"
  edits:
    names.py: [[raw, landing]]
    job.py: [[raw, landing]]
- name: a moved table whose schema's constant serves others
  plain: true
  move_to: wh.landing.orders
  files: {job.py: "RAW = 'raw'\nrun(f'select 1 from {RAW}.orders')\nrun(f'select 2 from {RAW}.users')\n"}
  manual: ["job.py:1: cannot be proved for"]
- name: a moved table whose constant names a file too
  plain: true
  move_to: wh.raw.purchases
  files: {job.py: "T = 'orders'\nrun(f'select 1 from raw.{T}').to_csv(f'{T}.csv')\n"}
  manual: ["job.py:2: other code than SQL uses"]
- name: a subquery for JDBC
  dialect: postgres
  job: |
    df = spark.read.format("jdbc").option("dbtable", "(select user_id from raw.orders) t").load()
  edits:
    job.py: [["select user_id", "select customer_id as user_id"]]
- name: a query in parentheses with an order
  job: |
    run("(select user_id from raw.orders) order by (user_id) desc")
  edits:
    job.py: [["select user_id", "select customer_id as user_id"]]
- name: a statement that is only compared joins no query
  job: |
    run("select amount from raw.orders")
    assert last_sql() == "delete from raw.users where user_id > 1"
- name: a placeholder for columns that are added
  dialect: snowflake
  job: |
    run(f"alter table raw.orders add column {new_columns}")
- name: the name of a command's argument is no table
  job: |
    parser.add_argument("orders", help="the table to load")
    print(reply["user_id"])
- name: but its default may be
  job: |
    parser.add_argument("--table", default="raw.orders")
    print(reply["user_id"])
  searched: ["job.py:2"]
