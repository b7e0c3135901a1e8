"""What else fails in Looker when the SQL of a field does."""

import pytest

from cascade_action.model.impact import Grade
from tests.repair import shop


def broken(field="", explore="", other=""):
    """With the dimension `buyer` and the dimension group `created`."""
    view = f"view: orders {{ dimension: buyer {{}} dimension_group: created {{ type: time }} {field} }}"
    text = f"{view}\nview: users {{ {other} }}\nexplore: orders {{ {explore} }}"
    model = shop.project({"shop.model.lkml": text}, plain=True).models["shop.model.lkml#view:orders"]
    return model.broken_with(["buyer", "created"])


@pytest.mark.parametrize(
    "parameter",
    [
        "sql: ${buyer} + 1 ;;",
        "sql: ${created_day_of_week} ;;",
        "sql: ${created_raw::date} ;;",
        'filters: [buyer: ">0"]',
        "html: {{ orders.buyer._rendered_value }} ;;",
        "html: {{ row['orders.buyer'] }} ;;",
        'link: { url: "/users/{{ buyer._value }}" }',
        "required_fields: [buyer]",
        "start_location_field: buyer",
    ],
)
def test_a_field_fails_with_one_that_its_query_needs(parameter):
    assert "other" in broken(f"measure: other {{ {parameter} }}").fields


def test_a_field_that_only_drills_to_a_broken_one_stands():
    part = broken('measure: other { label: "buyer" drill_fields: [buyer] }', "fields: [orders.buyer]")

    assert ("other" in part.fields, part.whole) == (False, None)


@pytest.mark.parametrize(
    ("explore", "other"),
    [
        ('always_filter: { filters: [orders.created_date: "7 days"] }', ""),
        ("access_filter: { field: orders.buyer user_attribute: id }", ""),
        ("join: users { sql_on: ${orders.buyer} = ${users.id} ;; }", ""),
        ("join: sales { from: orders }", "dimension: same { sql: ${sales.buyer} = 1 ;; }"),
        ("", "derived_table: { explore_source: orders { column: id { field: orders.buyer } } }"),
    ],
)
def test_a_field_that_is_used_outside_its_view_may_fail_any_query(explore, other):
    assert broken(explore=explore, other=other).whole is Grade.POSSIBLE
