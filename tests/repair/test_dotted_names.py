"""A rename that a person types, for a table with a dot in a column's name."""

import pytest

from cascade_action.errors import CascadeError
from cascade_action.model.change import Change, Kind
from cascade_action.model.urns import field_urn
from cascade_action.plan.changes import valid_changes
from cascade_action.plan.deprecation import deprecations
from cascade_action.plan.table import PlanTable
from tests.repair import shop

URN = "urn:li:dataset:(urn:li:dataPlatform:postgres,wh.raw.orders,PROD)"


def table(columns):
    return PlanTable(URN, shop.ORDERS, "postgres", shop.columns(columns))


@pytest.mark.parametrize(
    ("columns", "old", "new", "in_full"),
    [
        ("user.id:int", "user.id", "uid", "uid"),
        ("uid:int", "user.id", "uid", "uid"),
        ("user_id:int", "user_id", "user.id", "user.id"),
        ("user:struct user.id:int", "user.id", "uid", "user.uid"),
        ("", "user.id", "uid", "user.uid"),
    ],
)
def test_the_catalog_tells_a_column_from_a_field(columns, old, new, in_full):
    (change,) = valid_changes([Change(Kind.RENAME, old, new)], table(columns), is_made=True)

    assert change.to == in_full
    assert change.flat == (in_full == new)


def test_without_a_catalog_a_new_name_with_a_dot_is_refused():
    with pytest.raises(CascadeError, match="needs the table's columns"):
        valid_changes([Change(Kind.RENAME, "user_id", "user.id")], table(""), is_made=True)


def test_a_deprecation_points_at_the_whole_new_name():
    (entry,) = deprecations(table("user.id:int"), [Change(Kind.RENAME, "user.id", "uid")])

    assert entry["aspect"]["json"]["replacement"] == field_urn(URN, "uid")
