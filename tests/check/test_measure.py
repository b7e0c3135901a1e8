import pytest

from cascade_action.check.measure import TableComparison, describe
from cascade_action.config.settings import CheckConfig
from cascade_action.sql.execution.sandbox import sandbox

ROWS = "from range(1, 101) t(i)"


def measure(before, after, limits=None, private=False, renamed=None):
    with sandbox() as box:
        box.run(f"create temp table a as {before}")
        box.run(f"create temp table b as {after}")
        comparison = TableComparison(box, describe(box, "a"), describe(box, "b"), renamed or {})
        return comparison.measure(limits or CheckConfig(), private)


def breached(*arguments, **options):
    return {(m.metric, m.column): round(m.moved, 2) for m in measure(*arguments, **options) if m.breached}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("i as x", "i::decimal(9, 2) as x", {}),
        ("i * 0.1::double as x, i as y", "i / 10 as x, i as y", {}),
        ("i as x", "i * 1.01 as x", {}),
        ("i as x", "i * 2 as x", {("sum", "x"): 1.0, ("distribution", "x"): 0.5}),
        ("i as x", "50.5 as x", {("distribution", "x"): 0.5}),
        ("i as x", "if(i > 3, i, null) as x", {("null_rate", "x"): 0.03}),
        ("'a' as x", "if(i > 20, 'a', 'b') as x", {("distribution", "x"): 0.2}),
        ("i as x, i as y", "i as x, 101 - i as y", {("pairing", ""): 1.0}),
        ("'inf'::double as x", "'inf'::double as x", {}),
        ("[i] as value", "[i + 50] as value", {("distribution", "value"): 0.5}),
    ],
)
def test_what_moves(before, after, expected):
    assert breached(f"select {before} {ROWS}", f"select {after} {ROWS}") == expected


def test_limits_are_configurable_and_may_be_reached():
    before, after = f"select 'a' as x {ROWS}", f"select 'a' as x {ROWS} where i > 5"
    assert breached(before, after) == {}
    assert breached(before, after, CheckConfig(row_count=0.04)) == {("row_count", ""): 0.05}


def test_a_renamed_column_is_compared_with_its_old_self():
    assert ("sum", "x") in breached("select 1 as x", "select 2 as y", renamed={"x": "y"})


def test_a_sum_that_would_show_a_private_value_is_withheld():
    [total] = [m for m in measure("select 81234 as pay", "select 91234 as pay", private=True) if m.metric == "sum"]
    assert (total.before, total.after, total.breached) == (None, None, True)
