"""Polars runs frames that are read by name, before and after Cascade's patch."""

import pytest

from tests.real_tools import runs

CASES = {
    "a named column": {"job": 'result = db.table("raw.orders").pl().filter(pl.col("user_id") > 10).select("amount")'},
    "the whole frame": {"job": 'result = db.table("raw.orders").pl().to_dicts()'},
    "a move and a rename": {
        "job": 'result = db.table("raw.orders").pl().drop("user_id").columns',
        "move_to": "wh.raw.purchases",
        "rename": {"user_id": "customer_id"},
        "ddl": f"{runs.RENAME}; alter table raw.orders rename to purchases",
    },
    "a loader's rename": {
        "job": 'import polars as pl\nresult = db.table("raw.orders").pl().sort("order_id").to_dicts()',
        "begins": {"user_id": "customer_id"},
        "ddl": runs.LOADER,
    },
}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return runs.results("frames", "polars", tmp_path_factory.mktemp("polars"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_only_the_patched_code_gives_what_it_gave_before(found, name):
    runs.assert_repaired(found, name)
