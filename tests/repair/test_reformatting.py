"""What a formatter writes is taken only where it means what the patched file meant."""

import pytest

from cascade_action.model.change import Change, Kind, TableChange
from cascade_action.model.patch import Outcome
from cascade_action.model.schema import Column
from cascade_action.repair import Codebase, KnownTable, Settings
from cascade_action.repair.reformatting import prove_reformatting

MODEL, MACROS, YAML, SCRIPT, SEED = (
    "dbt/models/a.sql",
    "dbt/macros/m.sql",
    "dbt/models/s.yml",
    "job.sql",
    "dbt/seeds/s.csv",
)
FILES = {
    "dbt/dbt_project.yml": "name: shop\n",
    MODEL: """{{ config(materialized='incremental', unique_key='id', post_hook='grant select on x to analyst') }}
-- depends_on: {{ ref('s') }}
select id, buyer as user_id, {{ cents('amount') }} total, 'Paid up' as label
from {{ source('raw', 'orders') }}
where status != 'x' and amount > {{ var('least', 0) }}
{% if is_incremental() %} and id > 5 {% endif %}
order by id limit 9
-- Written for orders after it renamed user_id to buyer.
""",
    MACROS: "{% macro cents(c) %}{{ c }}*100{% endmacro %}\n{% macro unused() %}drop table a{% endmacro %}\n",
    YAML: "sources:\n- name: raw\n  database: wh\n  tables: [{name: orders, description: 'no'}]\n",
    SEED: "id\n1\n",
    SCRIPT: """create temporary table t as select id from wh.raw.orders;
insert into wh.m.a (id, b) select id, buyer from wh.raw.orders on conflict do nothing;
delete from wh.m.a where id in (select buyer from wh.raw.orders);
""",
}
COLUMNS = (*(Column(name, "int") for name in ("id", "buyer", "amount")), Column("status", "text"))
RENAME = TableChange("wh.raw.orders", (Change(Kind.RENAME, "user_id", "buyer"),))


def tables(name):
    return [KnownTable("wh.raw.orders", COLUMNS, "postgres")] if name.endswith("orders") else []


def proved(path, old, new):
    assert old in FILES[path]
    codebase = Codebase({path: text.encode() for path, text in FILES.items()}, Settings("postgres"), tables)
    return prove_reformatting(codebase, {path: FILES[path].replace(old, new).encode()}, [RENAME])


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (MODEL, "select id, buyer as user_id,", "SELECT\n    ID,\n    buyer AS user_id,\n   "),
        (MODEL, "}} total", "}} as total"),
        (MODEL, "!=", "<>"),
        (MODEL, "{{ source('raw', 'orders') }}", '{{source("raw", "orders",)}}'),
        (MODEL, "{% if is_incremental() %} and", "{%- if is_incremental() %}\n    AND"),
        (MACROS, "{{ c }}*100", "\n    {{ c }} * 100\n"),
        (YAML, "[{name: orders, description: 'no'}]", '\n    - name: orders\n      description: "no"'),
        (SCRIPT, "create temporary table t as select", "CREATE TEMPORARY TABLE T AS\nSELECT"),
        (SCRIPT, "delete from", "DELETE\nFROM"),
    ],
)
def test_layout_and_spelling_may_change(path, old, new):
    assert proved(path, old, new).objections == {}


def test_the_formatted_sql_is_run():
    assert proved(MACROS, "*100", " * 100").executed[MODEL].outcome is Outcome.PASSED


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (MODEL, "id, buyer as user_id", "buyer as user_id, id"),
        (MODEL, "buyer as user_id", "buyer"),
        (MODEL, "buyer as user_id", "user_id"),
        (MODEL, "as label", 'as "LABEL"'),
        (MODEL, "'Paid up'", "'paid up'"),
        (MODEL, "'Paid up'", "'Paid  up'"),
        (MODEL, "!=", "="),
        (MODEL, "id > 5", "id > 6"),
        (MODEL, " limit 9", ""),
        (MODEL, "\nwhere", " -- where"),
        (MODEL, "select id", "select distinct id"),
        (MODEL, "{% endif %}", ""),
        (MODEL, "{{ var('least', 0) }}", "0"),
        (MODEL, "{% if is_incremental() %} and id > 5 {% endif %}", "and id > 5 {% if is_incremental() %}{% endif %}"),
        (MODEL, "unique_key='id'", "unique_key='ID'"),
        (MODEL, "to analyst", "to public"),
        (MODEL, "-- depends_on: {{ ref('s') }}", ""),
        (MODEL, "after it renamed", "after it\n-- renamed"),
        (MODEL, "limit 9", "limit 9; drop table b"),
        (MODEL, "limit 9", "limit 9;"),
        (MODEL, "as label", "as label,"),
        (MODEL, FILES[MODEL], ""),
        (MACROS, "*100", "*10"),
        (MACROS, "drop table a", "drop table b"),
        (MACROS, "macro cents", "macro Cents"),
        (YAML, "'no'", "no"),
        (YAML, "  tables", "tables"),
        (YAML, "}]", "}"),
        (SEED, "1", "2"),
        (SCRIPT, "temporary ", ""),
        (SCRIPT, "(id, b)", "(b, id)"),
        (SCRIPT, " on conflict do nothing", ""),
        (SCRIPT, "delete from wh.m.a", "delete from wh.m.b"),
        (SCRIPT, "(select buyer", "(select id"),
        (SCRIPT, "select id, buyer", "select buyer, id"),
    ],
    ids=lambda text: text[:30],
)
def test_nothing_else_may(path, old, new):
    assert list(proved(path, old, new).objections) == [path]
