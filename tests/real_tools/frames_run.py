"""For the tools' own environment: runs each folder that it is given on a small warehouse, and prints the results."""

import json
import os
import runpy
import sys
from datetime import datetime
from pathlib import Path

import duckdb

WAREHOUSE = """
create schema raw;
create table raw.orders as from (values
    (1, 10, 'paid', 30, timestamp '2026-01-03'), (2, 12, 'open', 20, timestamp '2026-01-04'),
    (3, 11, 'paid', 5, timestamp '2026-01-01')) as t (order_id, user_id, status, amount, ordered_at);
"""


def warehouse(folder):
    database = duckdb.connect(folder / "wh.duckdb")
    return database.execute(WAREHOUSE + (folder / "change.sql").read_text())


def of_polars(folder):
    import polars

    return repr(runpy.run_path("job.py", {"db": warehouse(folder), "pl": polars})["result"])


def of_pandas(folder):
    import pandas
    import sqlalchemy

    connection = sqlalchemy.create_engine("sqlite://").connect()
    connection.exec_driver_sql("attach ':memory:' as raw")
    warehouse(folder).table("raw.orders").df().to_sql("orders", connection, schema="raw", index=False)
    return repr(runpy.run_path("job.py", {"db": connection, "pd": pandas})["result"])


def of_spark(folder):
    spark = spark_with_orders(folder)
    return repr(runpy.run_path("job.py", {"spark": spark})["result"])


def spark_with_orders(folder):
    from pyspark.sql import SparkSession

    settings = {"driver.host": "127.0.0.1", "driver.bindAddress": "127.0.0.1", "ui.enabled": "false"}
    settings |= {"sql.shuffle.partitions": "1", "sql.codegen.wholeStage": "false"}
    builder = SparkSession.builder.master("local[1]").config(map={f"spark.{k}": v for k, v in settings.items()})
    spark = builder.getOrCreate()
    warehouse(folder).execute("copy raw.orders to 'orders.parquet'")
    spark.sql("create schema if not exists raw")
    spark.sql("drop table if exists raw.orders")
    spark.sql(f"create table raw.orders using parquet location '{folder / 'orders.parquet'}'")
    return spark


def of_feast(folder):
    """Feast's local store reads only files, so a source's `table` is turned into the path of its rows."""
    import feast
    import pandas

    def source(table, **others):
        warehouse(folder).execute(f"copy {table} to 'orders.parquet'")
        return feast.FileSource(path=str(folder / "orders.parquet"), **others)

    names = runpy.run_path("job.py", {"BigQuerySource": source})
    config = feast.RepoConfig(
        project="shop",
        provider="local",
        registry=str(folder / "registry.db"),
        online_store={"type": "sqlite", "path": str(folder / "online.db")},
        repo_path=folder,
    )
    store = feast.FeatureStore(config=config)
    store.apply([names["user"], names["view"]])
    rows = pandas.DataFrame({"user_id": [10, 11], "event_timestamp": datetime(2026, 2, 1)})
    past = store.get_historical_features(rows, ["orders:amount"]).to_df().sort_values("user_id")
    store.materialize(datetime(2025, 1, 1), datetime(2026, 2, 1))
    online = store.get_online_features(["orders:amount"], [{"user_id": 10}]).to_dict()
    assert online["amount"] == [30]
    return past[["user_id", "amount"]].to_csv(index=False)


def of_notebook(folder):
    import nbclient
    import nbformat

    warehouse(folder).close()
    book = nbformat.read("book.ipynb", 4)
    nbformat.validate(book)
    nbclient.execute(book, cwd=folder, kernel_name="python3")
    return "".join(output["text"] for output in book.cells[-1].outputs)


def result_of(folder):
    os.chdir(folder)
    try:
        return globals()[f"of_{sys.argv[1]}"](folder)
    except Exception as error:  # noqa: BLE001 - a failure is the result that unpatched code should have
        return f"failed: {error!r}"


if __name__ == "__main__":
    print("\n" + json.dumps([result_of(Path(each)) for each in sys.argv[2:]]))
