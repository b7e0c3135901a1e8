"""A column is renamed in an application, and the real dlt loads its table into DuckDB."""

import json
from pathlib import Path

import duckdb

from tests.end_to_end.programs import Shell, installed
from tests.support.company import STAGING, STAGING_FILE, dataset, lineage_aspect

APP = "urn:li:dataset:(urn:li:dataPlatform:mysql,shop.orders,PROD)"
COPY = dataset("raw.orders", "duckdb")
COLUMNS = "select column_name || ':' || column_type from (describe raw.orders)"


def test_the_bridge_gives_the_rows_from_before_and_after_the_rename(company, tmp_path):
    shell = Shell(tmp_path, {"RUNTIME__DLTHUB_TELEMETRY": "false"})

    def load(*rows):
        shell.run(installed("dlt", "python"), Path(__file__).with_name("dlt_load.py"), json.dumps(rows))

    def query(sql):
        with duckdb.connect(tmp_path / "wh.duckdb") as database:
            return database.sql(sql.replace("{{ source('shop', 'orders') }}", "raw.orders")).fetchall()

    def columns():
        return " ".join(column for (column,) in query(COLUMNS))

    def staged():
        return sorted(query(company.repos["analytics"].remote.read(STAGING_FILE)))

    load({"orderId": 1, "userId": 10, "amount": 5})
    del company.settings["repos"][1]
    company.add_dataset(APP, "orderId:int userId:int amount:int")
    company.add_dataset(COPY, columns(), APP)
    company.datahub.put(STAGING, "upstreamLineage", lineage_aspect(STAGING, COPY, "order_id user_id amount"))
    company.datahub.delete(dataset("raw.orders"))

    company.change("orderId:int customerId:int amount:int", APP)
    company.settle()
    assert (company.states(APP), company.branches()) == (["needs_person"], [])

    load({"orderId": 2, "customerId": 11, "amount": 7})
    assert staged() == [(1, 10, 5), (2, None, 7)]  # it runs, and is wrong
    company.change(columns(), COPY)
    company.settle()
    assert (company.states(APP), company.states(COPY)) == (["resolved"], ["proposed"])
    assert "    coalesce(customer_id, user_id) as user_id,\n" in company.proposed("analytics", STAGING_FILE)

    company.merge("analytics")
    company.sync()
    assert (company.states(COPY), staged()) == (["resolved"], [(1, 10, 5), (2, 11, 7)])

    with duckdb.connect(tmp_path / "wh.duckdb") as database:
        database.execute("update raw.orders set customer_id = coalesce(customer_id, user_id)")
        database.execute("alter table raw.orders drop column user_id")
    company.change(columns(), COPY)
    company.settle()
    assert "    customer_id as user_id,\n" in company.proposed("analytics", STAGING_FILE)

    company.merge("analytics")
    company.sync()
    assert (company.states(COPY), staged()) == (["resolved", "resolved"], [(1, 10, 5), (2, 11, 7)])
