"""Plans for columns that views read, from the command to a real PostgreSQL."""

import json
from contextlib import closing

import psycopg2
import pytest

from tests.check.conftest import Shop
from tests.support.company import dataset, schema_aspect

# Each with what it reads. The first in the alphabet has to be made last.
VIEWS = {
    "large": ("view", "select id, total, memo from raw.bills where total > 5", ["bills"]),
    "daily": ("materialized view", "select id, total, memo from raw.large", ["large"]),
    "both": ("view", "select l.id, d.total from raw.large l join raw.daily d on d.id = l.id", ["large", "daily"]),
    "ids": ("view", "select id from raw.bills", ["bills"]),
}
EXTRAS = """
    create unique index by_id on raw.daily (id); grant select on raw.large to public;
    alter view raw.large set (security_barrier); comment on view raw.both is 'It''s 100%'"""
STATE = """
    select relname, relkind, reloptions, relacl::text, obj_description(oid, 'pg_class') from pg_class
    where relnamespace = 'raw'::regnamespace order by 1"""


def with_views(folder, views, platform="postgres"):
    shop = Shop(folder)
    shop.put(dataset("raw.bills", platform), "schemaMetadata", schema_aspect("id:int total:int memo:varchar(9)"))
    for name, (_, sql, parents) in views.items():
        urn, upstreams = dataset(f"raw.{name}", platform), [dataset(f"raw.{each}", platform) for each in parents]
        # As DataHub's ingestion has it, no view is materialized.
        shop.put(urn, "viewProperties", {"materialized": False, "viewLanguage": "SQL", "viewLogic": sql})
        shop.put(urn, "upstreamLineage", {"upstreams": [{"dataset": each, "type": "VIEW"} for each in upstreams]})
    return shop


def plan(shop, words):
    return json.loads(shop.run("plan", words, "--out", shop.folder / "plan", "--json").stdout)


@pytest.fixture
def run(postgres):
    with closing(psycopg2.connect(postgres.new_database())) as connection:
        connection.autocommit = True
        cursor = connection.cursor()

        def run(sql):
            cursor.execute(sql)
            return cursor.fetchall() if cursor.description else None

        run("create schema raw; create table raw.bills (id int, total int, memo varchar(9))")
        run("insert into raw.bills values (1, 3, 'a'), (2, 8, 'b')")
        run(";".join([*(f"create {kind} raw.{name} as {sql}" for name, (kind, sql, _) in VIEWS.items()), EXTRAS]))
        yield run


def test_a_retype_takes_the_views_down_and_brings_them_back(tmp_path, run):
    shop, before = with_views(tmp_path, VIEWS), run(STATE)
    with pytest.raises(psycopg2.Error, match="used by a view"):
        run("alter table raw.bills alter total type bigint")
    made = plan(shop, "in bills, widen total to bigint and rename id to bill_id")
    assert made["dependent_views"] == ["wh.raw.large", "wh.raw.daily", "wh.raw.both"]
    assert any("drops wh.raw.both, then wh.raw.daily, then wh.raw.large" in step["text"] for step in made["steps"])
    for script, type_ in (("migration", "bigint"), ("rollback", "integer")):
        run((tmp_path / f"plan/{script}.sql").read_text())
        assert run("select id, total, pg_typeof(total)::text from raw.both") == [(2, 8, type_)]
        assert run(STATE) == before


def test_a_drop_takes_the_column_out_of_the_views(tmp_path, run):
    before = run(STATE)
    plan(with_views(tmp_path, VIEWS), "drop memo from bills")
    for script, row in (("migration", (2, 8)), ("rollback", (2, 8, None))):
        run((tmp_path / f"plan/{script}.sql").read_text())
        assert (run("select * from raw.daily"), run(STATE)) == ([row], before)


def test_a_widening_is_not_said_to_affect_nothing(tmp_path):
    shown = " ".join(with_views(tmp_path, VIEWS).run("plan", "widen total to bigint in bills").output.split()).lower()
    assert "the view wh.raw.daily has to be dropped" in shown
    assert "nothing is affected" not in shown


def test_a_view_that_filters_on_a_dropped_column_is_left_to_a_person(tmp_path):
    migration = plan(with_views(tmp_path, VIEWS), "drop total from bills")["migration"]
    assert migration["statements"] == ['ALTER TABLE "raw".bills DROP COLUMN total']
    assert "drop wh.raw.both, then wh.raw.daily, then wh.raw.large" in migration["by_hand"][0]
    assert "wh.raw.large needs a person" in migration["by_hand"][0]


@pytest.mark.parametrize(
    ("platform", "sql", "is_in_the_way"),
    [
        ("redshift", "select memo from raw.bills", True),
        ("redshift", "create view raw.v as select memo from raw.bills with no schema binding", False),
        ("mssql", "create view raw.v with schemabinding as select memo from raw.bills", True),
        ("mssql", "create view raw.v as select memo from raw.bills", False),
        ("snowflake", "select memo from raw.bills", False),
    ],
)
def test_other_warehouses_get_the_order_in_words(tmp_path, platform, sql, is_in_the_way):
    made = plan(with_views(tmp_path, {"v": ("view", sql, ["bills"])}, platform), "drop memo from bills")
    assert any("drop wh.raw.v. Afterwards" in step["text"] for step in made["steps"]) == is_in_the_way
