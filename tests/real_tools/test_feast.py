"""Feast applies a repository, and gives past and online features, before and after Cascade's patch."""

import pytest

from tests.real_tools import runs

JOB = """
from feast import Entity, FeatureView, Field, ValueType, types

user = Entity(name="user", join_keys=["user_id"], value_type=ValueType.INT32)
source = BigQuerySource(name="orders", table="raw.orders", timestamp_field="ordered_at")
view = FeatureView(name="orders", entities=[user], schema=[Field(name="amount", dtype=types.Int32)], source=source)
"""
CASES = {
    kind: {"job": JOB, "rename": {old: "other"}, "ddl": f"alter table raw.orders rename column {old} to other"}
    for kind, old in {"a join key": "user_id", "a feature": "amount", "the timestamp": "ordered_at"}.items()
}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return runs.results("frames", "feast", tmp_path_factory.mktemp("feast"), CASES)


@pytest.mark.parametrize("name", CASES)
def test_only_the_patched_code_gives_what_it_gave_before(found, name):
    runs.assert_repaired(found, name)
