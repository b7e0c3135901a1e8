# Python in which a query or its table is not what it first seems. None of it may pass in silence.

# A table's name and its column in different files
- name: an imported name that is given to unknown code
  files:
    tables.py: ORDERS = "raw.orders"
    job.py: |
      from tables import ORDERS
      hook.insert_rows(ORDERS, rows, target_fields=["user_id"])
  manual: ["job.py:2: whose name goes from tables.py"]
- name: and once that is repaired by hand
  files:
    tables.py: ORDERS = "raw.orders"
    job.py: |
      from tables import ORDERS
      hook.insert_rows(ORDERS, [row.customer_id], target_fields=["customer_id"])
- name: another table's imported name
  files:
    tables.py: ORDERS, OLD = "raw.orders", "legacy.orders"
    job.py: |
      from tables import OLD
      hook.insert_rows(OLD, rows, target_fields=["user_id"])
- name: an imported name in a module whose column is only in a query and a message
  files:
    tables.py: SALES = "raw.orders"
    job.py: |
      from tables import SALES
      hook.vacuum(SALES)
      print("no user_id", run("select user_id from raw.users"))
- name: an imported name in a module that does not parse
  files:
    tables.py: SALES = "raw.orders"
    job.py: |
      from tables import SALES
      print "user_id", SALES
  manual: ["job.py:2: whose name goes from tables.py"]
- name: a name that is passed to a helper which has the column
  files:
    job.py: |
      from helpers import load
      load("raw.orders")
    helpers.py: |
      def load(name):
          return client.list_rows(name, fields=["user_id"])
  manual: ["helpers.py:2: whose name goes from job.py"]
- name: the caller of a helper that opens the table
  files:
    job.py: |
      from helpers import load
      load().c.user_id
    helpers.py: |
      def load():
          return catalog.load_table("raw.orders")
  manual: ["job.py:2: whose name goes from helpers.py"]
- name: a page that is called like the table
  files:
    job.py: |
      PAGE = "orders"
      Graph(id=f"{PAGE}-chart", y=frame["user_id"])
      run(f"select 1 from {other}")

# A query that unknown code completes
- name: a clause that is added after unknown code
  files:
    base.py: BASE = "select order_id from raw.orders"
    job.py: |
      from base import BASE
      run(tagged(BASE) + " where user_id > 10")
  manual: ["job.py:2: looks like SQL with user_id"]
- name: a condition that is put into a file of SQL
  plain: true
  files:
    all.sql: select order_id from raw.orders where 1=1
    job.py: run(open("all.sql").read().replace("1=1", "user_id > 10"))
  manual: ["job.py:1: looks like SQL with user_id"]
- name: a filter of a result, a message and an address are no clauses
  files:
    job.py: |
      frame = pd.read_sql("select user_id from raw.orders", db).query("user_id > 10")
      log.info("user_id = %s", 7)
      get(f"/find?user_id={7}")
  edits: {job.py: [[select user_id, select customer_id as user_id]]}
- name: a query that a pattern alters
  files:
    job.py: run(re.sub(r"raw\.", "legacy.", "select user_id from raw.orders"))
  manual: ["job.py:1: cannot be proved for all that use it"]
- name: a query that is cut at a position
  files:
    job.py: |
      sql = "select user_id from raw.orders"
      run(other + sql[15:])
  manual: ["job.py:1: cannot be proved for all that use it"]
- name: a query that is only tidied, and cut for a log
  files:
    job.py: |
      sql = "select user_id from raw.orders"
      log.debug(sql[7:])
      run(re.sub(r"\s+", " ", sql))
  edits: {job.py: [[select user_id, select customer_id as user_id]]}

# A variable that may hold another table
- name: in a later turn of a loop
  files:
    job.py: |
      table = "raw.orders"
      for attempt in range(2):
          run(f"select user_id from {table}")
          table = "legacy.orders"
  manual: ["job.py:3: no edit could be proved right"]
- name: in a later turn of a while
  files:
    job.py: |
      table = "raw.orders"
      while more():
          run(f"select user_id from {table}")
          table = "legacy.orders"
  manual: ["job.py:3: no edit could be proved right"]
- name: after a break
  files:
    job.py: |
      for table in ("legacy.orders", "raw.orders"):
          if exists(): break
      run(f"select user_id from {table}")
  manual: ["job.py:3: no edit could be proved right"]
- name: after a continue
  files:
    job.py: |
      for day in (1, 2):
          table = "legacy.orders"
          if is_old(day): continue
          table = "raw.orders"
      run(f"select user_id from {table}")
  manual: ["job.py:5: no edit could be proved right"]
- name: in a handler
  files:
    job.py: |
      table = "raw.orders"
      try:
          table = "legacy.orders"
          check()
      except Stale:
          run(f"select user_id from {table}")
  manual: ["job.py:6: no edit could be proved right"]
- name: through another name for a dict
  files:
    job.py: |
      config = {"table": "raw.orders"}
      other = config
      other["table"] = "legacy.orders"
      run(f"select user_id from {config['table']}")
  manual: ["job.py:4: no edit could be proved right"]
- name: but not through a copy
  files:
    job.py: |
      config = {"table": "raw.orders"}
      other = config.copy()
      other["table"] = "legacy.orders"
      run(f"select user_id from {config['table']}")
  edits: {job.py: [[select user_id, select customer_id as user_id]]}
- name: as another module sets it
  files:
    base.py: |
      TABLE = "raw.orders"
      def newest():
          run(f"select user_id from {TABLE}")
    job.py: |
      import base
      base.TABLE = "legacy.orders"
  manual: ["base.py:3: does not say which table"]
- name: as a class's attribute is set
  files:
    job.py: |
      class Config:
          table = "raw.orders"
      Config.table = "legacy.orders"
      run(f"select user_id from {Config.table}")
  manual: ["job.py:4: does not say which table"]

# A template for any table
- name: tables that are asked for columns which the changed one lacks are others
  plain: true
  files:
    any.sql: |
      select e.user_id, e.topic from {{ events }} as e join ({{ hosts }}) as h on h.host = e.host
      {% if mode %} where true {% else %} NO SUCH MODE {% endif %}
- name: but one of them may still be it
  plain: true
  files:
    any.sql: select e.user_id, h.host from {{ events }} as e join {{ hosts }} as h on h.host = e.status
  manual: ["any.sql:1: its table may be"]
- name: the one that may still be it is not asked for the column
  plain: true
  files:
    any.sql: |
      with seen as (
        select e.user_id, e.topic from {{ events }} as e join ({{ picked }}) as p on p.order_id = e.order_id
        {% if live %} -- all of them
        {% elif day %} where topic > '{{ day }}'
        {% else %} NO SUCH MODE {% endif %}
      )
      select user_id from seen
- name: unless that is in the branch which does not parse
  plain: true
  files:
    any.sql: |
      select e.topic from {{ events }} as e join ({{ picked }}) as p on p.order_id = e.order_id
      {% if live %}{% else %} NO SUCH MODE p.user_id {% endif %}
  manual: ["any.sql:2: it may read user_id"]
- name: or that branch lacks what showed another table
  plain: true
  files:
    any.sql: |
      select e.user_id from {{ events }} as e
      {% if live %} where e.topic = 'a' {% else %} NO SUCH MODE {% endif %}
  manual: ["any.sql:2: it may read user_id"]
- name: another schema's table, in a query that becomes part of a file
  plain: true
  job: |
    SCHEMA = "legacy"
    query = f"select o.user_id from {SCHEMA}.orders o"
    path.write_text(f"AUDIT (name buyers);\n{query};")
- name: but not the changed table
  plain: true
  job: |
    SCHEMA = "raw"
    query = f"select o.user_id from {SCHEMA}.orders o"
    path.write_text(f"AUDIT (name buyers);\n{query};")
  manual: ["job.py:2: cannot be proved for all that use it"]
- name: a column that the change adds is none that it lacks
  plain: true
  rename: {user_id: customer_id}
  add: [topic]
  files:
    any.sql: select e.user_id, e.topic from {{ events }} as e
  manual: ["any.sql:1: its table may be"]

- name: a command line gives only its own options, so another schema's namesake needs nothing
  plain: true
  job: |
    def main(day, schema="legacy", names={"orders": "orders"}):
        return db.sql(f"select user_id from {schema}.{names['orders']} where ordered_at = '{day}'")

    parser = argparse.ArgumentParser()
    parser.add_argument("--day")
    main(**vars(parser.parse_args()))

- name: an option of the command line may give another schema
  plain: true
  job: |
    def main(day, raw_schema="legacy"):
        return db.sql(f"select user_id from {raw_schema}.orders")

    parser = argparse.ArgumentParser()
    parser.add_argument("--raw-schema")
    main(**vars(parser.parse_args()))
  manual: ["job.py:2: its table may be wh.raw.orders"]

- name: other code may add options to a parser
  plain: true
  job: |
    def main(schema="legacy"):
        return db.sql(f"select user_id from {schema}.orders")

    parser = argparse.ArgumentParser()
    add_common_options(parser)
    main(**vars(parser.parse_args()))
  manual: ["job.py:2: its table may be wh.raw.orders"]

- name: a script creates the table by a name that it is given
  plain: true
  job: |
    def create(table):
        db.sql(f"create table if not exists {table} (order_id int, user_id int)")

    create("raw.orders")
  edits: {job.py: [[user_id, customer_id]]}
- name: a star over the table, and then a table from a parameter
  job: |
    def load(table):
        run(f"select o.* from raw.orders o join {table} t on true")
  manual: ["job.py:2: `table` does not say which table"]
- name: a function from a parameter has no internal name in the reason
  job: |
    def load(function):
        run(f"select * from {function}('select user_id from raw.orders')")
  manual: ["job.py:2: it gives … a query in a string"]
