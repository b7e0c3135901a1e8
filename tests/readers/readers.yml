# One reader of wh.raw.orders in each format. Each gives `user_id` and filters by `status`.
dags/daily.py: |
  from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

  SQLExecuteQueryOperator(task_id="inline", sql="select user_id from wh.raw.orders where status = '{{ ds }}'")
  SQLExecuteQueryOperator(task_id="file", sql="sql/buyers.sql", params={"status": "paid"})
dags/sql/buyers.sql: |
  select user_id from wh.raw.orders where status = '{{ params.status }}'
reports/buyers.py: |
  import pandas

  def buyers(connection):
      return pandas.read_sql("select user_id from wh.raw.orders where status = %s", connection, params=["paid"])
notebooks/buyers.ipynb: |
  {
   "cells": [
    {"cell_type": "code", "metadata": {}, "execution_count": 1, "outputs": [], "source": [
     "%%sql\n",
     "select user_id from wh.raw.orders where status = 'paid'"
    ]}
   ],
   "metadata": {"language_info": {"name": "python"}}, "nbformat": 4, "nbformat_minor": 4
  }
jobs/buyers.py: |
  from pyspark.sql import SparkSession

  spark = SparkSession.builder.getOrCreate()
  spark.table("wh.raw.orders").filter("status = 'paid'").select("user_id").show()
features/buyers.py: |
  from feast import Entity, FeatureView, Field, ValueType
  from feast.infra.offline_stores.contrib.postgres_offline_store.postgres_source import PostgreSQLSource
  from feast.types import String

  buyer = Entity(name="buyer", join_keys=["user_id"], value_type=ValueType.INT64)
  source = PostgreSQLSource(name="bought", table="wh.raw.orders", timestamp_field="order_id")
  view = FeatureView(name="last", entities=[buyer], schema=[Field(name="status", dtype=String)], source=source)
looker/purchases.view.lkml: |
  view: bought {
    sql_table_name: wh.raw.orders ;;
    dimension: buyer {
      sql: ${TABLE}.user_id ;;
    }
    dimension: state {
      sql: ${TABLE}.status ;;
    }
  }
sqlmesh/config.yaml: |
  model_defaults:
    dialect: postgres
sqlmesh/models/mesh_buyers.sql: |
  MODEL (name wh.mesh.mesh_buyers, kind VIEW);

  SELECT user_id FROM wh.raw.orders WHERE status = 'paid'
dataform/workflow_settings.yaml: |
  defaultProject: wh
  defaultDataset: form
dataform/definitions/form_buyers.sqlx: |
  config { type: "view" }

  select user_id from wh.raw.orders where status = 'paid'
cube/model/cubes/bought.yml: |
  cubes:
    - name: bought
      sql_table: wh.raw.orders
      dimensions:
        - {name: buyer, sql: user_id, type: number}
        - {name: state, sql: status, type: string}
