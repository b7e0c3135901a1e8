"""PySpark runs frames that are read by name, before and after Cascade's patch. It needs Java, and is slow."""

import pytest

from tests.real_tools import runs

CASES = {
    "a drop that would pass in silence": {"job": 'result = spark.table("raw.orders").drop("user_id").columns'},
    "a qualified column": {"job": 'result = spark.table("raw.orders").select("orders.user_id").collect()'},
    "a filter after a projection": {
        "job": 'result = spark.table("raw.orders").select("amount").filter("user_id > 10").collect()'
    },
    "a loader's rename": {
        "job": 'from pyspark.sql import functions as F\nresult = spark.table("raw.orders").sort("order_id").collect()',
        "begins": {"user_id": "customer_id"},
        "ddl": runs.LOADER,
    },
    "a derived column": {
        "job": 'result = spark.table("raw.orders").select("amount").collect()',
        "dialect": "spark",
        "derive": {"amount": "int(cents / 100)"},
        "add": ["cents"],
        "ddl": "create or replace table raw.orders as select * exclude amount, amount * 100 as cents from raw.orders",
    },
}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return runs.results("spark", "spark", tmp_path_factory.mktemp("spark"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_only_the_patched_code_gives_what_it_gave_before(found, name):
    runs.assert_repaired(found, name)
