from contextlib import suppress

import pytest

from cascade_action.errors import CascadeError
from cascade_action.model.schema import Column
from cascade_action.sql.dialects import dialect_for
from cascade_action.sql.expressions import checked_expression, scalar_tree

COLUMNS = tuple(map(Column, ("first_name", "last_name", "cents", "day", "seen_at", "doc", "address", "address.city")))
COLUMNS += (Column("due", "text"), Column("paid_at", "timestamp"))


@pytest.mark.parametrize(
    ("dialect", "text"),
    [
        ("duckdb", "first_name || ' ' || last_name"),
        ("duckdb", "cents / 100.0"),
        ("duckdb", "cents // 100"),
        ("duckdb", "'a -- b; /* c */'"),
        ("duckdb", "address.city"),
        ("duckdb", "doc ->> '$.a.b'"),
        ("duckdb", "case when cents in (1, 2) then 'low' else upper(FIRST_NAME) end"),
        ("postgres", "(cents / 100.0)::numeric(10, 2)"),
        ("postgres", "seen_at at time zone 'UTC' + interval '1 day'"),
        ("postgres", "trim(both ' ' from first_name) || to_char(seen_at, 'HH24:MI')"),
        ("postgres", "(first_name, last_name) in (('a', 'b'))"),
        ("postgres", "case when due = 'today' then 1 end"),
        ("postgres", "extract(epoch from seen_at)"),
        ("snowflake", 'iff("CENTS" > 0, dateadd(dd, 1, seen_at), to_timestamp(doc:a.b::string))'),
        ("bigquery", "safe_divide(`cents`, 100) + date_diff(date(seen_at), `day`, day)"),
        ("mysql", "concat_ws(' ', first_name, ifnull(last_name, ''))"),
        ("sqlserver", "isnull([first_name], N'') + ' ' + convert(varchar(10), cents)"),
        ("oracle", "nvl(first_name, 'x') || substr(last_name, 1, 1)"),
        ("databricks", "try_cast(cents as double) / 100"),
    ],
)
def test_a_scalar_expression_is_stored_as_written(dialect, text):
    assert checked_expression(f" {text}\n", COLUMNS, dialect) == text


@pytest.mark.parametrize(
    ("dialect", "text", "reason"),
    [
        ("duckdb", " ", "empty"),
        ("duckdb", "cents" + " + 1" * 300, "longer than 1000"),
        ("duckdb", "cents +", "does not parse"),
        ("duckdb", "cents) or (1", "does not parse"),
        ("duckdb", "cents, 1", "does not parse"),
        ("duckdb", "cents as x", "does not parse"),
        ("duckdb", "cents from t", "does not parse"),
        ("duckdb", "'open", "does not parse"),
        ("duckdb", "full_name", "not a column"),
        ("duckdb", "users.cents", "without the table's name"),
        ("postgres", '"CENTS"', "not a column"),
        ("clickhouse", "Cents", "not a column"),
        ("duckdb", "(select 1)", "subquery"),
        ("duckdb", "(from t)", "subquery"),
        ("clickhouse", "cents in doc", "not among"),
        ("duckdb", "cents; drop table t", "second statement"),
        ("duckdb", "cents -- x", "comment"),
        ("duckdb", "cents /* x */ + 1", "comment"),
        ("mysql", "cents # x", "comment"),
        ("mysql", "cents --1", "comment"),
        ("snowflake", "cents // x", "comment"),
        ("duckdb", "cents\n+ 1", "line break"),
        ("duckdb", "'\u202e'", "invisible"),
        ("duckdb", "{{ var('x') }}", "template"),
        ("duckdb", "'{% raw %}'", "template"),
        ("duckdb", "'$HOME'", "template"),
        ("duckdb", "'%(x)s'", "template"),
        ("postgres", "$$x$$", "template"),
        ("postgres", r"'a\' || '", "backslash"),
        ("duckdb", "cents + ?", "placeholder"),
        ("postgres", "cents + :x", "placeholder"),
        ("sqlserver", "@x", "parameter"),
        ("snowflake", "@x", "variable|parameter"),
        ("snowflake", "first_name || @~/x", "variable|parameter"),
        ("postgres", "(first_name, last_name)", "several values"),
        ("duckdb", "coalesce((cents, 1), null)", "several values"),
        ("postgres", "'now'::timestamp", "present time"),
        ("postgres", "'now'", "present time"),
        ("postgres", "paid_at < 'Today 10:00'", "present time"),
        ("postgres", "date(coalesce(due, 'tomorrow'))", "present time"),
        ("databricks", "cast(coalesce(due, 'yesterday') as date)", "present time"),
        ("duckdb", "concat(*)", "star"),
        ("duckdb", "sum(cents)", "aggregate"),
        ("duckdb", "lag(cents) over ()", "window"),
        ("duckdb", "unnest(doc)", "not among"),
        ("postgres", "generate_series(1, cents)", "not among"),
        ("duckdb", "random()", "not among"),
        ("duckdb", "current_date", "not among"),
        ("postgres", "nextval('s')", "not among"),
        ("postgres", "my.upper(first_name)", "not among"),
        ("postgres", "cents::my_type", "not among"),
        ("postgres", "to_timestamp(first_name, 'YYYY', my_function(1))", "not among"),
        ("postgres", "to_timestamp(first_name, 'YYYY', other)", "cannot tell"),
        ("teradata", "cents", "unknown SQL dialect"),
    ],
)
def test_anything_else_is_refused_with_the_reason(dialect, text, reason):
    with pytest.raises(CascadeError, match=reason):
        checked_expression(text, COLUMNS, dialect)


def test_deep_nesting_is_refused_or_read_but_never_a_crash():
    with suppress(CascadeError):  # only sqlglot's compiled parser has no limit on depth
        assert scalar_tree("(" * 400 + "1" + ")" * 400, dialect_for("duckdb")).unnest().name == "1"
