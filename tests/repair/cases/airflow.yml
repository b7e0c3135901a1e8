# Airflow's templates. tests/real_tools/test_airflow.py gives those with `rendered: true` to a real Airflow too.
- name: a list of statements with Jinja
  rendered: true
  files:
    dags/daily.py: |
      from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
      from airflow.sdk import DAG

      with DAG("daily"):
          SQLExecuteQueryOperator(task_id="user_id", doc_md="select user_id from raw.orders", sql=[
              "create table buyers (day date, user_id int)",
              "insert into buyers (day, user_id) select '{{ ds }}', user_id from raw.orders where ordered_at >= '{{ ds }}'",
              "select * from buyers",
          ])
  edits: {dags/daily.py: [["', user_id from", "', customer_id from"]]}
- name: Jinja within an f-string, with params and a condition
  rendered: true
  files:
    dags/daily.py: |
      from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
      from airflow.sdk import DAG

      SCHEMA = "raw"
      with DAG("daily"):
          SQLExecuteQueryOperator(task_id="buyers", params={"table": "orders", "known": True}, sql=f"""
              select user_id from {SCHEMA}.{{{{ params.table }}}}
              {{% if params.known %}} where user_id is not null {{% else %}} where user_id is null {{% endif %}}
          """)
  edits: {dags/daily.py: [[select user_id, select customer_id as user_id], [where user_id, where customer_id]]}
- name: a file beside the DAG, with its task's params
  rendered: true
  files:
    dags/daily.py: |
      from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
      from airflow.sdk import DAG

      with DAG("daily", params={"source": "legacy.orders", "least": 10}):
          SQLExecuteQueryOperator(task_id="buyers", sql="sql/buyers.sql", params={"source": "raw.orders"})
      KEY = "user_id"
    dags/sql/buyers.sql: "select user_id from {{ params.source }} where amount > {{ params.least }}\n"
  edits: {dags/sql/buyers.sql: [[user_id, customer_id as user_id]]}
- name: a star over a table that only the DAG's params name
  rendered: true
  files:
    dags/daily.py: |
      from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
      from airflow.sdk import Param, dag

      \@dag(params={"source": Param("raw.orders", type="string")})
      def daily():
          SQLExecuteQueryOperator(task_id="all", sql="all.sql")

      daily()
    dags/all.sql: "select * from {{ params.source }}\n"
  edits: {dags/all.sql: [[select *, select * rename (customer_id as user_id)]]}
- name: the search path chooses among files of one name, for tasks that a function makes
  rendered: true
  files:
    dags/daily.py: |
      from pathlib import Path

      from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
      from airflow.sdk import DAG

      def make(name, **params):
          return SQLExecuteQueryOperator(task_id=name, sql=f"{name}.sql", params=params)

      with DAG("daily", template_searchpath=[str(Path(__file__).parent.parent / "include" / "new")]):
          make("buyers", source="raw.orders", columns=["order_id", "amount"])
    dags/old.py: |
      from pathlib import Path

      from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
      from airflow.sdk import DAG

      with DAG("old", template_searchpath=str(Path(__file__).parent.parent / "include/old")):
          SQLExecuteQueryOperator(task_id="buyers", sql="buyers.sql", params={"source": "legacy.orders"})
    include/new/buyers.sql: "select {{ params.columns | join(', ') }}, user_id from {{ params.source }}\n"
    include/old/buyers.sql: "select user_id from {{ params.source }}\n"
  edits: {include/new/buyers.sql: [[user_id, customer_id as user_id]]}
- name: a column that params name
  rendered: true
  files:
    dags/daily.py: |
      from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
      from airflow.sdk import DAG

      with DAG("daily"):
          for key in ("user_id", "status"):
              SQLExecuteQueryOperator(task_id=key, sql="by.sql", params={"key": key})
    dags/by.sql: "select {{ params.key }}, count(*) as n from raw.orders group by 1\n"
  edits: {dags/by.sql: [[raw.orders, "(select * rename (customer_id as user_id) from raw.orders) as orders"]]}
- name: a file that serves two tables
  files: &two
    dags/a.py: "SQLExecuteQueryOperator(sql='newest.sql', params={'source': 'raw.orders'})\n"
    dags/b.py: "SQLExecuteQueryOperator(sql='newest.sql', params={'source': 'legacy.orders'})\n"
    dags/newest.sql: "select max(user_id) as n from {{ params.source }}\n"
  manual: ["dags/newest.sql:1: no edit could be proved"]
- name: and is edited if both tables change alike
  files: *two
  also: [{table: wh.legacy.orders}]
  edits: {dags/newest.sql: [[user_id, customer_id]]}
- name: a second caller whose params are not known
  files:
    <<: *two
    dags/b.py: "SQLExecuteQueryOperator(sql='newest.sql', params=load())\n"
  manual: ["dags/newest.sql:1: its table may be"]
- name: a file that is only run for another table
  files:
    <<: *two
    dags/a.py: ""
- name: mapped tasks
  files:
    <<: *two
    dags/a.py: "SQLExecuteQueryOperator.partial(sql='newest.sql').expand(params=[{'source': 'raw.orders'}])\n"
  manual: ["dags/newest.sql:1: its table may be"]
- name: a deployed search path and default_args
  files:
    dags/a.py: |
      dag = DAG("a", template_searchpath="/opt/airflow/include/sql", default_args={"params": {"schema": "raw"}})
      PostgresOperator(sql="newest.sql", dag=dag)
      other = DAG("b", params={"schema": "legacy"})
      PostgresOperator(sql="select min(user_id) as n from {{ params.schema }}.orders", dag=other)
      PostgresOperator(sql="select max(user_id) as n from {{ params.schema }}.orders", dag=dag)
    include/sql/newest.sql: "select max(user_id) as n from {{ params.schema }}.orders\n"
  edits:
    dags/a.py: [[max(user_id), max(customer_id)]]
    include/sql/newest.sql: [[user_id, customer_id]]
- name: BigQuery's configuration, inline and from a file
  dialect: bigquery
  files:
    dags/a.py: |
      def read(path):
          with open(path) as file:
              return file.read()
      for sql in ("select max(user_id) as n from `wh.{{ params.dataset }}.orders`", read(os.path.join(HOME, "q/newest.sql"))):
          BigQueryInsertJobOperator(configuration={"query": {"query": sql}}, params={"dataset": "raw"})
    dags/q/newest.sql: "select max(user_id) as n from `wh.{{ params.dataset }}.orders`\n"
  edits:
    dags/a.py: [[user_id, customer_id]]
    dags/q/newest.sql: [[user_id, customer_id]]
- name: a file that is included in BigQuery's configuration
  dialect: bigquery
  files:
    dags/a.py: |
      BigQueryInsertJobOperator(configuration={"query": {"query": "{% include 'q/newest.sql' %}"}}, params={"d": "raw"})
    dags/q/newest.sql: "select max(user_id) as n from `wh.{{ params.d }}.orders`\n"
  edits: {dags/q/newest.sql: [[user_id, customer_id]]}
- name: a file that Python formats
  plain: true
  files:
    job.py: "run(Path('newest.sql').read_text().format(table='raw.orders'))\n"
    newest.sql: "select max(user_id) as n from {table}\n"
  edits: {newest.sql: [[user_id, customer_id]]}
- name: Hive's variables from the script and from the task
  dialect: hive
  files:
    dags/a.py: "HiveOperator(hql='load.hql', hiveconfs={'feed': 'raw.orders'})\n"
    dags/load.hql: "set hivevar:least=10;\ncreate table buyers as select user_id from ${hiveconf:feed} where amount > ${least};\n"
  edits: {dags/load.hql: [[user_id, customer_id as user_id]]}
- name: the schema of a task on Snowflake
  dialect: snowflake
  settings: {schema: raw}
  files:
    dags/a.py: |
      SnowflakeOperator(sql="select min(user_id) as n from orders", schema="legacy")
      SQLExecuteQueryOperator(sql="select max(user_id) as n from orders", hook_params={"schema": "raw"})
  edits: {dags/a.py: [[max(user_id), max(customer_id)]]}
- name: an operator of the repository's own
  files:
    plugins/ours.py: |
      class LoadOperator(BaseOperator):
          def __init__(self, sql, **kwargs):
              super().__init__(**kwargs)
              self.retries = 3
    dags/a.py: "from ours import LoadOperator\nLoadOperator(sql='newest.sql', params={'source': 'raw.orders'})\n"
    dags/newest.sql: "select max(user_id) as n from {{ params.source }}\n"
  edits: {dags/newest.sql: [[user_id, customer_id]]}
- name: a callable with op_kwargs, and a hook
  files:
    dags/a.py: |
      def export(table, **context):
          return PostgresHook("wh").get_pandas_df(f"select user_id from {table} where status = %s", ["paid"]).user_id
      PythonOperator(task_id="orders", python_callable=export, op_kwargs={"table": "raw.orders"})
  edits: {dags/a.py: [[select user_id, select customer_id as user_id]]}
- name: a result that Python takes from a file keeps its names under propagate
  strategy: propagate
  plain: true
  files: &read
    job.py: "frame = pd.read_sql(open('buyers.sql').read(), connection)\n"
    buyers.sql: "select user_id, coupon from raw.orders\n"
  edits: {buyers.sql: [[user_id, customer_id as user_id]]}
- name: and its columns after a drop
  drop: [coupon]
  plain: true
  files: *read
  manual: ["buyers.sql:1: the Python that runs it may take it"]
- name: check operators are reported
  files:
    dags/a.py: |
      SQLColumnCheckOperator(table="raw.orders", column_mapping={
          "amount": {"min": {"geq_to": 0}},
          "user_id": {"null_check": {"equal_to": 0}},
      })
      SQLTableCheckOperator(table="raw.orders", checks={"rows": {"check_statement": "count(*) > 0"}},
                            partition_clause="user_id > 0 and ordered_at >= '{{ ds }}'")
      SQLColumnCheckOperator(table="raw.users", column_mapping={"user_id": {"null_check": {"equal_to": 0}}})
  manual: ["dags/a.py:3: quality check", "dags/a.py:6: quality check"]
- name: a check operator that was fixed by hand
  files:
    dags/a.py: |
      SQLColumnCheckOperator(table="raw.orders", column_mapping={"customer_id": {"null_check": {"equal_to": 0}}})
      SQLColumnCheckOperator(table="raw.users", column_mapping={"user_id": {"null_check": {"equal_to": 0}}})
- name: each caller's params settle a condition
  files:
    dags/a.py: |
      SQLExecuteQueryOperator(sql="a.sql", params={"table": "raw.orders", "kind": "new"})
      SQLExecuteQueryOperator(sql="a.sql", params={"table": "legacy.orders", "kind": "old"})
    dags/a.sql: "select 1 from {{ params.table }} where {% if params.kind == 'new' %}user_id > 1{% else %}user_id > 2{% endif %}\n"
  edits:
    dags/a.sql: [["new' %}user_id > 1", "new' %}customer_id > 1"]]
- name: a clause that params leave out
  job: |
    with DAG("a"):
        SQLExecuteQueryOperator(params={"filter": None}, sql="""
            select user_id from raw.orders {% if params.filter %} where {{ params.filter }} {% endif %}
            {% if params.get('order') %} order by {{ params.order }} {% endif %}""")
  edits:
    job.py: [["select user_id", "select customer_id as user_id"]]
- name: an arm that only a triggered run takes is repaired too
  job: |
    with DAG("a", params={"buyer": None}):
        SQLExecuteQueryOperator(sql="select 1 from raw.orders {% if params.buyer %} where user_id = {{ params.buyer }} {% endif %}")
  edits:
    job.py: [["where user_id", "where customer_id"]]
- name: a clause that an unknown DAG may give
  job: |
    SQLExecuteQueryOperator(dag=shared, sql="select 1 from raw.orders {% if params.filter %} where {{ params.filter }} {% endif %}")
  manual: ["job.py:1: may name user_id; Cascade cannot work out its value"]
