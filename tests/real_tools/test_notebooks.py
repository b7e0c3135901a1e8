"""nbformat validates a notebook, and nbclient runs it with JupySQL, before and after Cascade's patch."""

import pytest

from tests.real_tools import runs

CASES = {
    "magics, strings and a frame": {
        "cells": [
            'import duckdb\ndb = duckdb.connect("wh.duckdb")\nTABLE = "raw.orders"  # é\n%load_ext sql\n%sql db',
            '%%sql first <<\nselect "user_id", amount\nfrom raw.orders order by 1',
            "second = %sql select max(user_id) as n \\\n  from raw.orders\nsecond = second.DataFrame()",
            'third = db.sql(f"""\n\tselect * from {TABLE}\n""").df()',
            "fourth = db.table(TABLE).pl().select('user_id')",
            "print(first.DataFrame(), second, third, fourth)",
        ]
    },
}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return runs.results("frames", "notebook", tmp_path_factory.mktemp("notebook"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_only_the_patched_notebook_gives_what_it_gave_before(found, name):
    runs.assert_repaired(found, name)
