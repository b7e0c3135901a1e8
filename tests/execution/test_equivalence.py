import pytest

from cascade_action.model.patch import Outcome
from cascade_action.model.schema import Column
from cascade_action.sql.execution import Input, same_rows
from tests.support.schemas import schema

ORDERS = schema("id:int user_id:int seller_id:int status:text amount:numeric paid:boolean made_at:timestamp note:text")
USERS = schema("user_id:int name:text country:text")
RENAME = {"user_id": "buyer_id"}


def compared(before, after, known=True, dialect="duckdb", **outputs):
    inputs = [Input("wh.raw.orders", ORDERS if known else None, RENAME), Input("users", USERS if known else None)]
    return same_rows(before, after, dialect, inputs, **outputs)


# Each has `@` where it reads the renamed column.
QUERIES = [
    ("duckdb", "select @ as who, amount from wh.raw.orders"),
    ("duckdb", "select raw.orders.@ as who from raw.orders"),
    ("duckdb", "select sum(@) from orders"),
    ("duckdb", "select id from orders where @ > 'cascade__value_1' and 'cascade__value_2' <= made_at"),
    ("duckdb", "select id from orders where @ = 42 and status = 'it''s paid' and amount between 3 and 5 and paid"),
    ("duckdb", "select @ as who from orders where not paid and note is null and status not in ('a', 'b')"),
    ("duckdb", "select @ as who from orders where status like 'ship%' and amount < -5"),
    ("duckdb", "select o.id, u.name from orders o join users u on o.@ = u.user_id where u.country = 'NZ'"),
    ("duckdb", "select o.id from orders o left join users u on o.@ = u.user_id where u.user_id is null"),
    ("duckdb", "select id from orders where @ in (select user_id from users where country in ('NZ', 'AU'))"),
    ("duckdb", "select name from users u where exists (select 1 from orders o where o.@ = u.user_id)"),
    ("duckdb", "with o as (select @ as user_id, id from orders) select id, u.name from o join users u using (user_id)"),
    ("duckdb", "with a as (select * from orders), b as (select @ as k, status s from a) select k from b where s = 'x'"),
    ("duckdb", "select @ as who from orders union all select user_id from users"),
    ("duckdb", "select @ as who, cast(note as date) as day, status::int + 1 as next from orders"),
    (
        "duckdb",
        "with recursive n(i) as (select 1 union all select i + 1 from n where i < 3) select @ + i from orders, n",
    ),
    ("postgres", "create view v as select @ as who from orders where made_at > now() - interval '3 days';"),
    ("postgres", "with o as (select * from orders) insert into t (who) select @ from o where made_at < '2001-01-01'"),
    ("postgres", "select @ as who, note::json ->> 'Plan' as plan, made_at::timestamptz as at from orders"),
    ("snowflake", "select @ as who, iff(paid, amount, 0) as x, dateadd(day, 1, made_at) as due from WH.RAW.ORDERS"),
    ("snowflake", "select @ as who from orders qualify row_number() over (partition by status order by id) = 1"),
    (
        "bigquery",
        "select @ as who, safe_divide(amount, 2) as half from `wh.raw.orders` where date(made_at) > '2020-01-01'",
    ),
    ("bigquery", "select @ as who, extract(date from made_at) as day, cast(trim(note) as int64) as n from orders"),
    ("bigquery", "select @ as who, parse_date('%Y%m%d', note) as day, date(made_at, status) as local from orders"),
    ("bigquery", "select @ as who, to_base64(cast(note as bytes)) as code, timestamp_seconds(id) as at from orders"),
    ("bigquery", "select @ as who, note from orders, unnest(split(orders.note, ' ')) as note where note != ''"),
    ("redshift", "select @ as who, amount * 2 as twice, twice + 1 as more from orders where made_at < getdate()"),
    ("databricks", "select `@` as who, count(*) as n from orders group by 1"),
    ("trino", "select @ as who, date_trunc('month', made_at) as month from orders"),
]


@pytest.mark.parametrize("known", [True, False], ids=["known", "inferred"])
@pytest.mark.parametrize(("dialect", "sql"), QUERIES)
def test_a_right_patch_passes_and_a_rebound_column_does_not(dialect, sql, known):
    before = sql.replace("@", "user_id")
    right = compared(before, sql.replace("@", "buyer_id"), known, dialect)
    assert right.outcome is Outcome.PASSED, right.detail
    wrong = compared(before, sql.replace("@", "seller_id"), known, dialect)
    assert wrong.outcome is (Outcome.FAILED if known else Outcome.NOT_RUN), wrong.detail


@pytest.mark.parametrize("use", ["tags[offset(0)]", "array_length(tags)", "cast(tags as array<string>)"])
def test_a_column_that_is_used_as_an_array_is_one(use):
    sql = f"select @ as who, {use} as value from orders"
    result = compared(sql.replace("@", "user_id"), sql.replace("@", "buyer_id"), known=False, dialect="bigquery")
    assert result.outcome is Outcome.PASSED, result.detail


@pytest.mark.parametrize(
    ("after", "detail"),
    [
        ("select id, buyer_id from orders", "the columns id, buyer_id instead of id, user_id"),
        ("select buyer_id as user_id, id from orders", "the columns user_id, id instead"),
        ("select id, null as user_id from orders", "other values in user_id"),
        ("select id, buyer_id as user_id from orders where paid", "rows instead of 24"),
        ("select id, user_id from orders", "does not bind"),
    ],
)
def test_a_failure_says_what_differs(after, detail):
    result = compared("select id, user_id from orders", after)
    assert result.outcome is Outcome.FAILED
    assert detail in result.detail


def test_an_old_name_that_now_binds_to_another_table_fails():
    sql = "select name from users where exists (select 1 from orders where user_id = 7)"
    assert compared(sql, sql).outcome is Outcome.FAILED


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("select id from orders where 1 = 0", "empty result"),
        ("select count(*), sum(id) from orders where 1 = 0", "empty result"),
        ("select id, random() as r from orders", "not deterministic"),
        ("select our_udf(id) from orders", "our_udf"),
        ("select from where", "cannot be parsed"),
        ("select 1; select 2", "single statement"),
        ("delete from orders", "not a query"),
        ("select " + "(" * 2000 + "1" + ")" * 2000, "cannot be parsed"),
        ("select * from range(1000000)", "more than 100,000 rows"),
    ],
    ids=lambda text: text[:30],
)
def test_what_proves_nothing_is_not_run(sql, reason):
    result = compared(sql, sql)
    assert result.outcome is Outcome.NOT_RUN
    assert reason in result.detail


def test_a_difference_that_the_order_of_rows_explains_is_no_failure():
    result = compared("select id from orders limit 3", "select id from (from orders order by id desc) limit 3")
    assert result.outcome is Outcome.NOT_RUN
    assert "order" in result.detail


def test_outputs_may_be_renamed_or_dropped_when_that_is_declared():
    star = "select * from orders"
    inputs = [Input("orders", ORDERS, {"USER_ID": "Buyer_Id"}, frozenset({"note"}))]
    assert same_rows(star, star, "duckdb", inputs, RENAME, ["note"]).outcome is Outcome.PASSED
    assert same_rows(star, star, "duckdb", inputs, RENAME).outcome is Outcome.FAILED
    assert same_rows(star, star, "duckdb", inputs, {}, ["note"]).outcome is Outcome.FAILED


def test_a_swap_shows():
    inputs = [Input("orders", ORDERS, {"user_id": "seller_id", "seller_id": "user_id"})]
    sql = "select user_id as who from orders"
    assert same_rows(sql, sql, "duckdb", inputs).outcome is Outcome.FAILED
    assert same_rows(sql, "select seller_id as who from orders", "duckdb", inputs).outcome is Outcome.PASSED


@pytest.mark.parametrize(
    "columns",
    [
        schema("address:record address.city:string address.zip:string"),
        (Column("address", "struct<city string, zip string>"),),
    ],
)
def test_a_field_of_a_struct(columns):
    inputs = [Input("people", columns, {"address.city": "address.town"})]
    before = "select p.address.city from people p where address.zip = '1010'"

    def outcome(after, before=before):
        return same_rows(before, after, "bigquery", inputs).outcome

    assert outcome(before.replace("city", "town as city")) is Outcome.PASSED
    assert outcome(before.replace("city", "zip as city")) is Outcome.FAILED
    assert outcome(before) is Outcome.FAILED
    assert outcome("select address from people", "select address from people") is Outcome.NOT_RUN


def test_names_stay_text():
    inputs = [Input("t", (Column("a\"b'; --", "text"),), {"a\"b'; --": "c"})]
    result = same_rows('select "a""b\'; --" as x from t', "select c as x from t", "postgres", inputs)
    assert result.outcome is Outcome.PASSED


@pytest.mark.parametrize(("dialect", "outcome"), [("postgres", Outcome.FAILED), ("snowflake", Outcome.PASSED)])
def test_integers_divide_as_they_do_in_the_warehouse(dialect, outcome):
    before = "select amount / 8 as a, id / 8.0 as b from orders"
    assert (
        compared(before, "select amount * 0.125 as a, id / 8.0 as b from orders", dialect="postgres").outcome
        is Outcome.PASSED
    )
    assert compared(before, before.replace("8.0", "8"), dialect=dialect).outcome is outcome


WIDE = schema(" ".join(f"c{number}:int" for number in range(200)) + " user_id:int")


@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [
        ("select c150, user_id from t", "select c150, buyer_id as user_id from t", Outcome.PASSED),
        ("select c150, user_id from t", "select c151 as c150, buyer_id as user_id from t", Outcome.FAILED),
        ("select count(*), sum(user_id) from t", "select count(*), sum(buyer_id) from t", Outcome.PASSED),
        ("select c150 from t", "select c150 from t where user_id > 0", Outcome.FAILED),
        ("select #170 as x from t", "select #170 as x from t", Outcome.PASSED),
        ("select * from t", "select * rename (buyer_id as user_id) from t", Outcome.PASSED),
        ("select to_json(t) ->> 'c150' as x from t", "select to_json(t) ->> 'c151' as x from t", Outcome.FAILED),
        ("select max(columns('c19.')) from t", "select min(columns('c19.')) from t", Outcome.FAILED),
    ],
)
def test_a_wide_table_has_every_column_that_a_query_may_read(before, after, outcome):
    assert same_rows(before, after, "duckdb", [Input("t", WIDE, RENAME)]).outcome is outcome


def test_a_comparison_is_run_once_and_serves_no_other_change():
    before, after = "select user_id as who from orders", "select buyer_id as who from orders"
    first = same_rows(before, after, "duckdb", [Input("orders", ORDERS, RENAME)])
    assert first.outcome is Outcome.PASSED
    assert same_rows(before, after, "duckdb", [Input("orders", ORDERS, dict(RENAME))]) is first
    assert (
        same_rows(before, after, "duckdb", [Input("orders", ORDERS, {"seller_id": "buyer_id"})]).outcome
        is Outcome.FAILED
    )
    assert (
        same_rows(before, after, "duckdb", [Input("orders", ORDERS, RENAME)], {"who": "buyer"}).outcome
        is Outcome.FAILED
    )
