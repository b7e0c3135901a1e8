import pytest

from cascade_action.repair.text_search.index import FileIndex

FILES = {
    "plain.py": b"from Raw.Orders",
    "escaped.json": rb'"select 1 from\norders"',
    "wide.sql": "from orders".encode("utf-16"),
    "sharded.sql": b"from `raw.orders_20*`",
    "longer.sql": b"from orders_eu, backorders",
    "two_words.sql": b'from "eu-orders"',
    "refused.sql": b"-- generated\nfrom orders",
}


@pytest.mark.parametrize("earlier_questions", [0, 50])
def test_a_scan_and_the_index_find_the_same_files(earlier_questions):
    index = FileIndex(FILES, list(FILES), lambda data: b"generated" not in data)
    assert index.having(*(f"t{number}" for number in range(earlier_questions))) == set()
    assert index.having("ORDERS") == FILES.keys() - {"longer.sql", "refused.sql"}
    assert index.having("eu-orders", "backorders", "") == {"two_words.sql", "longer.sql"}
    assert index.among(["plain.py", "wide.sql"], "raw") == {"plain.py"}
