"""pandas reads a table by name, before and after Cascade's patch."""

import pytest

from tests.real_tools import runs

CASES = {
    "the whole frame": {"job": 'result = pd.read_sql_table("orders", db, "raw").to_csv()'},
    "names inside the read": {"job": 'result = pd.read_sql_table("orders", db, "raw", columns=["user_id"]).user_id'},
}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return runs.results("frames", "pandas", tmp_path_factory.mktemp("pandas"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_only_the_patched_code_gives_what_it_gave_before(found, name):
    runs.assert_repaired(found, name)
