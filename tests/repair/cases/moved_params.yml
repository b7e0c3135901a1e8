# A moved table whose name a template gets from its caller, or a query from a constant.
- name: a table in a task's params, for a file
  rendered: true
  plain: true
  move_to: wh.raw.purchases
  files:
    dags/daily.py: |
      from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
      from airflow.sdk import DAG

      with DAG("daily"):
          SQLExecuteQueryOperator(task_id="new", sql="count.sql", params={"table": "raw.orders"})
          SQLExecuteQueryOperator(task_id="again", sql="count.sql", params={"table": "raw.orders"})
          SQLExecuteQueryOperator(task_id="old", sql="count.sql", params={"table": "legacy.orders"})
    dags/count.sql: "select count(*) as n from {{ params.table }}\n"
  edits:
    dags/daily.py: [["new\", sql=\"count.sql\", params={\"table\": \"raw.orders\"})", "new\", sql=\"count.sql\", params={\"table\": \"raw.purchases\"})"], ["raw.orders", "raw.purchases"]]
- name: a schema and a table in params, inline
  plain: true
  move_to: wh.landing.orders
  job: |
    SQLExecuteQueryOperator(sql="select 1 from {{ params.schema }}.{{ params['table'] }}", params={"schema": "raw", "table": "orders"})
  edits:
    job.py: [["\"raw\"", "\"landing\""]]
- name: an alias goes after the placeholder
  plain: true
  move_to: wh.raw.purchases
  files:
    dags/a.py: |
      SQLExecuteQueryOperator(sql="a.sql", params={"table": "orders"})
      SQLExecuteQueryOperator(sql=f"select orders.amount from {{{{ params.t }}}} limit {n}", params={"t": "raw.orders"})
    dags/a.sql: "select orders.amount from raw.{{ params.table }}\n"
  edits:
    dags/a.py: [["\"orders", "\"purchases"], [" limit {n}\", params={\"t\": \"raw.orders", " as orders limit {n}\", params={\"t\": \"raw.purchases"]]
    dags/a.sql: [["}}", "}} as orders"]]
- name: a DAG's params serve a file and a string
  plain: true
  move_to: wh.landing.purchases
  files:
    names.py: "ORDERS = 'raw.orders'\n"
    dags/a.py: |
      from names import ORDERS
      with DAG("a", params={"source": Param(ORDERS, type="string")}):
          SQLExecuteQueryOperator(sql="a.sql")
          SQLExecuteQueryOperator(sql="select 2 from {{ params.source }}")
          BashOperator(bash_command="echo {{ ds }}")
      with DAG("b", params={"source": "raw.users"}):
          BashOperator(bash_command="dump {{ params.source }}")
      run(f"select 3 from {ORDERS}")
    dags/a.sql: "select 1 from {{ params.source }}\n"
  edits:
    names.py: [["'raw.orders", "'landing.purchases"]]
- name: a DAG's schema that another task needs
  plain: true
  move_to: wh.landing.orders
  files:
    dags/a.py: |
      with DAG("a", default_args={"params": {"schema": "raw"}}):
          SQLExecuteQueryOperator(sql="a.sql")
          SQLExecuteQueryOperator(sql="b.sql")
    dags/a.sql: "select 1 from {{ params.schema }}.orders\n"
    dags/b.sql: "select 1 from {{ params.schema }}.users\n"
  manual: ["dags/a.sql:1: it would also put landing.users in place of raw.users,"]
- name: a schema that the same file needs for another table
  plain: true
  move_to: wh.landing.orders
  files:
    dags/a.py: "SQLExecuteQueryOperator(sql='a.sql', params={'schema': 'raw'})\n"
    dags/a.sql: "select 1 from {{ params.schema }}.orders join {{ params.schema }}.users using (user_id)\n"
  manual: ["dags/a.sql:1: it would also put landing.users in place of raw.users,"]
- name: a schema that a task of another module needs
  plain: true
  move_to: wh.landing.orders
  files:
    dags/base.py: |
      dag = DAG("a", params={"schema": "raw"})
      SQLExecuteQueryOperator(sql="select 1 from {{ params.schema }}.orders", dag=dag)
    dags/more.py: |
      from base import dag
      SQLExecuteQueryOperator(sql="select 1 from {{ params.schema }}.users", dag=dag)
  manual: ["dags/base.py:1: it would also put landing.users in place of raw.users,"]
- name: a value that a command takes too
  plain: true
  move_to: wh.raw.purchases
  job: |
    with DAG("a", params={"table": "orders"}):
        SQLExecuteQueryOperator(sql="select 1 from raw.{{ params.table }}")
        BashOperator(bash_command="upload {{ params.table }}.csv")
  manual: ["job.py:2: bash_command in job.py, which is not SQL, may use"]
- name: a value that names a task's output too
  plain: true
  move_to: wh.raw.purchases
  job: |
    SqlToS3Operator(query="select 1 from raw.{{ params.table }}", s3_key="{{ params.table }}.csv", params={"table": "orders"})
  manual: ["job.py:1: s3_key in job.py, which is not SQL, may use"]
- name: a value that a task's function reads
  plain: true
  move_to: wh.raw.purchases
  job: |
    with DAG("a", params={"table": "orders"}):
        SQLExecuteQueryOperator(sql="select 1 from raw.{{ params.table }}")
        \@task
        def upload(params):
            send(f"{params['table']}.csv")
  manual: ["job.py:2: the Python in job.py may read that value too"]
- name: a value that a condition tests
  plain: true
  move_to: wh.raw.purchases
  files:
    dags/a.py: "SQLExecuteQueryOperator(sql='a.sql', params={'table': 'orders'})\n"
    dags/a.sql: "select 1 from raw.{{ params.table }} {% if params.table == 'orders' %} limit 1 {% endif %}\n"
  manual: ["dags/a.sql:1: `if params.table == 'orders'` in dags/a.sql may depend on"]
  searched: ["dags/a.py:1"]
- name: a value that a macro takes
  plain: true
  move_to: wh.raw.purchases
  job: |
    SQLExecuteQueryOperator(sql="select 1 from raw.{{ params.table }} where amount > {{ macros.mark(params.table) }}", params={"table": "orders"})
  manual: ["job.py:1: `macros.mark(params.table)` in job.py may depend on that value too"]
- name: a value that is written into rows too
  plain: true
  move_to: wh.raw.purchases
  job: |
    SQLExecuteQueryOperator(sql="select '{{ params.table }}' as origin from raw.{{ params.table }}", params={"table": "orders"})
  manual: ["job.py:1: its columns would have other names or hold something"]
- name: a value that must be one of several
  plain: true
  move_to: wh.raw.purchases
  job: |
    with DAG("a", params={"table": Param("orders", enum=["orders", "users"])}):
        SQLExecuteQueryOperator(sql="select 1 from raw.{{ params.table }}")
  manual: ["job.py:2: other code than SQL uses that string too"]
- name: a value for a task whose SQL is not known
  plain: true
  move_to: wh.landing.orders
  job: |
    PARAMS = {"schema": "raw"}
    SQLExecuteQueryOperator(sql="select 1 from {{ params.schema }}.orders", params=PARAMS)
    SQLExecuteQueryOperator(sql=load(), params=PARAMS)
  manual: ["job.py:1: a task whose template is not known gets that"]
- name: a list of tables in params
  plain: true
  move_to: wh.raw.purchases
  files:
    dags/a.py: "SQLExecuteQueryOperator(sql='a.sql', params={'tables': ['users', 'orders']})\n"
    dags/a.sql: "{% for each in params.tables %}select count(*) from raw.{{ each }};\n{% endfor %}"
  edits:
    dags/a.py: [["'orders", "'purchases"]]
- name: hiveconfs and format
  plain: true
  dialect: hive
  table: raw.orders
  move_to: landing.orders
  files:
    dags/a.py: |
      HiveOperator(hql="a.hql", hiveconfs={"db": "raw"})
      run(open("b.sql").read().format(source="raw.orders"))
    dags/a.hql: "select 1 from ${hiveconf:db}.orders;\n"
    dags/b.sql: "select 1 from {source}\n"
  edits:
    dags/a.py: [["\"raw\"", "\"landing\""], ["\"raw.orders", "\"landing.orders"]]
- name: a move and a rename through params
  plain: true
  move_to: wh.raw.purchases
  rename: {user_id: customer_id}
  files:
    dags/a.py: "# é\r\nSQLExecuteQueryOperator(sql='a.sql', params={'table': 'RAW.ORDERS'})\r\n"
    dags/a.sql: "select user_id from {{ params.table | lower }}\r\n"
  edits:
    dags/a.py: [["RAW.ORDERS'", "RAW.purchases'"]]
    dags/a.sql: [["select user_id", "select customer_id as user_id"]]
- name: a schema that a reader of both tables needs
  plain: true
  move_to: wh.landing.orders
  job: |
    RAW = "raw"
    run(f"select 1 from {RAW}.orders")
    run(f"select 2 from {RAW}.orders join {RAW}.users using (user_id)")
  manual: ["job.py:1: it would also put landing.users in place of raw.users,", "job.py:1: it would also put landing.users in place of raw.users,"]
- name: a condition on a name that is set from the value
  plain: true
  move_to: wh.raw.purchases
  files:
    dags/a.py: "SQLExecuteQueryOperator(sql='a.sql', params={'table': 'orders'})\n"
    dags/a.sql: "{% set t = params.table %}select 1 as n from raw.{{ t }} {% if t == 'orders' %} limit 1 {% endif %};\n"
  manual: ["dags/a.sql:1: `if t == 'orders'` in dags/a.sql may depend on"]
  searched: ["dags/a.py:1"]
- name: a macro that takes each item
  plain: true
  move_to: wh.raw.purchases
  files:
    dags/a.py: "SQLExecuteQueryOperator(sql='a.sql', params={'tables': ['orders', 'users']})\n"
    dags/a.sql: "{% for t in params.tables %}select 1 as n from raw.{{ t }} where amount > {{ macros.mark(t) }};{% endfor %}\n"
  manual: ["dags/a.sql:1: `macros.mark(t)` in dags/a.sql may depend on that value too"]
  searched: ["dags/a.py:1"]
- name: BigQuery's configuration, from an included file
  plain: true
  dialect: bigquery
  move_to: wh.landing.purchases
  files:
    dags/a.py: |
      BigQueryInsertJobOperator(task_id="a", params={"dataset": "raw", "table": "orders"}, configuration={"query": {"query": "{% include 'q.sql' %}", "useLegacySql": False}})
    dags/q.sql: "select 1 from `wh.{{ params.dataset }}.{{ params.table }}`\n"
  edits:
    dags/a.py: [["\"raw\", \"table\": \"orders", "\"landing\", \"table\": \"purchases"]]
- name: a task that a function makes
  plain: true
  move_to: wh.raw.purchases
  files:
    dags/util.py: |
      def count(name, table):
          return SQLExecuteQueryOperator(task_id=name, sql="n.sql", params={"table": table})
    dags/a.py: |
      from util import count
      with DAG("a"):
          count("one", "raw.orders")
          count("two", "raw.users")
    dags/n.sql: "select count(*) from {{ params.table }}"
  edits:
    dags/a.py: [["raw.orders", "raw.purchases"]]
- name: a value that names a new table too
  plain: true
  move_to: wh.raw.purchases
  files:
    dags/a.py: "SQLExecuteQueryOperator(sql='a.sql', params={'table': 'orders'})\n"
    dags/a.sql: "create table marts.{{ params.table }}_copy as select 1 as n from raw.{{ params.table }};\n"
  manual: ["dags/a.sql:1: it would build another table"]
- name: a new name that needs quotes
  plain: true
  move_to: wh.raw.order
  dialect: postgres
  files:
    dags/a.py: "SQLExecuteQueryOperator(sql='a.sql', params={\"table\": \"raw.orders\"})\n"
    dags/a.sql: "select 1 from {{ params.table }}\n"
  edits:
    dags/a.py: [["raw.orders\"", "raw.\\\"order\\\"\""]]
- name: a constant that a notebook uses too
  plain: true
  move_to: wh.landing.orders
  files:
    names.py: "RAW = 'raw'\n"
    a.py: "from names import RAW\nSQLExecuteQueryOperator(sql='a.sql', params={'schema': RAW})\n"
    a.sql: "select 1 from {{ params.schema }}.orders\n"
  cells: ["from names import RAW\nspark.table(f'{RAW}.users').show()"]
  manual: ["a.sql:1: other code than SQL uses that string too"]
- name: an alias goes after a constant's field
  plain: true
  move_to: wh.raw.purchases
  job: |
    ORDERS = "raw.orders"
    run(f"select orders.user_id from {ORDERS} join raw.users u on u.user_id = orders.user_id")
  edits:
    job.py: [["raw.orders", "raw.purchases"], [" join", " as orders join"]]
- name: a task's id is made from the name
  plain: true
  move_to: wh.raw.purchases
  job: |
    for table in ["orders", "users"]:
        SQLExecuteQueryOperator(task_id=f"count_{table}", sql=f"select count(*) from raw.{table}")
  manual: ["job.py:2: a task_id is made from that string too"]
- name: a DAG whose other file takes no value
  plain: true
  move_to: wh.raw.purchases
  files:
    dags/a.py: |
      with DAG("a", params={"table": "raw.orders"}):
          SQLExecuteQueryOperator(sql="a.sql")
          SQLExecuteQueryOperator(sql="b.sql")
    dags/a.sql: "select 1 from {{ params.table }}\n"
    dags/b.sql: "select 2 from raw.users\n"
  edits: {dags/a.py: [[raw.orders, raw.purchases]]}
- name: one of two tasks was fixed by hand
  plain: true
  move_to: wh.raw.purchases
  files:
    dags/a.py: |
      SQLExecuteQueryOperator(sql="a.sql", params={"table": "raw.purchases"})
      SQLExecuteQueryOperator(sql="a.sql", params={"table": "raw.orders"})
    dags/a.sql: "select 1 from {{ params.table }}\n"
  edits: {dags/a.py: [[raw.orders, raw.purchases]]}
- name: more callers than the limit
  plain: true
  move_to: wh.raw.purchases
  files:
    dags/a.py: |
      SQLExecuteQueryOperator(sql="a.sql", params={"table": "raw.orders"})
      for name in "a b c d e f g h i j k l m n o p q r s t u v w x y z aa ab ac ad ae af".split(" "):
          SQLExecuteQueryOperator(sql="a.sql", params={"table": name})
    dags/a.sql: "select 1 from {{ params.table }}\n"
  searched: ["dags/a.py:1"]
