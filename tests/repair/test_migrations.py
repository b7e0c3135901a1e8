"""Applied migrations are never edited, and are reported only for what they left standing in the warehouse."""

import pytest

from cascade_action.analysis import RepoSnapshot
from cascade_action.config.settings import Config, RepoConfig
from tests.repair import shop

FILL = "update raw.orders set status = 'guest' where user_id is null;\n"
VIEW = "create or replace view buyers as select user_id from raw.orders;\n"
REPAIRED = VIEW.replace("user_id", "customer_id as user_id")
FUNCTION = "create function newest(n int) returns int as $$ select max(user_id) from raw.orders; $$ language sql;\n"
XML = '<?xml version="1.0"?>\n<databaseChangeLog xmlns="urn:liquibase">\n{}\n</databaseChangeLog>'
FORMATTED = "--liquibase formatted sql\n--changeset ann:1\n"


def snapshot(files, dialect="snowflake", **settings):
    repo = RepoConfig(name="db", url=".", dialect=dialect, **settings)
    return RepoSnapshot(repo, "", {path: text.encode() for path, text in files.items()}, Config(), shop.lookup())


def repaired(files, dialect="snowflake", change=None, **settings):
    patch = snapshot(files, dialect, **settings).repair([shop.table_change(change or {})])
    return shop.texts(patch), [f"{each.path}:{each.line}" for each in patch.leftovers]


HISTORY = {
    "flyway": {"sql/V1.2__fill.sql": FILL, "sql/U1.2__fill.sql": FILL, "sql/B5__all.sql": FILL},
    "schemachange": {"V1.1.0__fill.sql.jinja": FILL},
    "golang-migrate": {"db/1_fill.up.sql": FILL, "db/1_fill.down.sql": FILL},
    "goose": {"db/1_fill.sql": f"-- +goose Up\n{FILL}"},
    "dbmate": {"db/1_fill.sql": f"-- migrate:up\n{FILL}"},
    "sqitch": {"db/sqitch.plan": "fill 2024", "db/deploy/fill.sql": FILL, "db/revert/fill.sql": FILL},
    "prisma": {"prisma/migrations/20240101_fill/migration.sql": FILL},
    "diesel": {"db/2024-01-01-000000_fill/up.sql": FILL},
    "supabase": {"supabase/migrations/20240101000000_fill.sql": FILL},
    "drizzle": {"drizzle/0001_fill.sql": FILL, "drizzle/meta/_journal.json": "{}"},
    "liquibase sql": {"fill.sql": FORMATTED + FILL},
    "liquibase xml": {"r/db/all.xml": XML.format('<include file="db/a.sql"/>'), "r/db/a.sql": FILL},
    "liquibase yaml": {"changelog.yml": "databaseChangeLog:\n- includeAll: {path: steps/}", "steps/a/b.sql": FILL},
    "alembic": {"versions/a1.py": f'down_revision: str = "b2"\nop.execute("""{FILL}""")'},
    "django": {"app/changes/a.py": f'class Migration(migrations.Migration):\n  sql = """{FILL}"""'},
    "rails": {"db/post/a.rb": f"class Fill < ActiveRecord::Migration[7.1]\n  execute <<~SQL\n{FILL}SQL\nend"},
}


@pytest.mark.parametrize("files", HISTORY.values(), ids=HISTORY)
def test_history_is_passed_over_and_counted(files):
    assert repaired(files) == repaired(files, change={"drop_table": True}) == ({}, [])
    assert dict(snapshot(files).coverage.passed_over)["migration"] >= sum(FILL in text for text in files.values())


@pytest.mark.parametrize(
    "files",
    [
        {"reports/2024_01_sales.sql": FILL},
        {"migrations/backfill.sql": FILL},
        {"deploy/fill.sql": FILL},
        {"reports/v2__sales.sql": FILL},
        {"db/migration/R__fill.sql": FILL},
        {"fill.sql": f"{FORMATTED.strip()} runOnChange:true\n{FILL}"},
        {
            "migrations/1.sql": FILL,
            "log.xml": XML.format('<changeSet runOnChange="true"><sqlFile path="migrations/1.sql"/></changeSet>'),
        },
    ],
    ids=lambda files: next(iter(files)),
)
def test_live_scripts_are_repaired(files):
    path, text = next(iter(files.items()))

    assert repaired(files) == ({path: text.replace("user_id", "customer_id")}, [])


def test_only_the_changesets_that_run_again_are_edited():
    start = f"{FORMATTED}{FILL}--changeset ann:2 runOnChange:true\n"

    assert repaired({"a.sql": start + VIEW}) == ({"a.sql": start + REPAIRED}, [])


def test_marks_outside_project_dir_count():
    assert repaired({"db/migrations/0001_fill.sql": FILL}, project_dir="db/migrations") == ({}, [])


def test_a_view_in_migrations_beside_the_project_is_found():
    files = {"dbt/dbt_project.yml": "name: shop", "db/migrations/1.sql": FILL + VIEW}

    assert repaired(files, project_dir="dbt") == ({}, ["../db/migrations/1.sql:2"])


def alembic(own, parent, up, down=""):
    head = f"revision = {own!r}\ndown_revision = {parent!r}\n"
    return f'{head}def upgrade():\n  op.execute("""{up}""")\ndef downgrade():\n  op.execute("""{down}""")'


TRIGGER = """create function stamp() returns trigger as $f$ begin new.user_id := 0; return new; end $f$
 language plpgsql;
create trigger stamping before insert on raw.orders for each row execute function stamp();"""
STANDING = {
    "a view": ({"V1__a.sql": f"-- Buyers.\n{VIEW}"}, ["V1__a.sql:2"]),
    "the latest version": ({"V9__a.sql": REPAIRED, "V10__a.sql": VIEW}, ["V10__a.sql:1"]),
    "numbered folders": ({"9/02_a.up.sql": VIEW, "10/01_a.up.sql": REPAIRED}, []),
    "repaired": ({"V9__a.sql": VIEW, "V10__a.sql": REPAIRED, "U10__a.sql": VIEW}, []),
    "repaired by a repeatable script": ({"V1__a.sql": VIEW, "R__a.sql": REPAIRED}, []),
    "dropped": ({"V1__a.sql": VIEW, "V2__a.sql": "drop view if exists other, public.buyers;"}, []),
    "dropped with its table": ({"V1__a.sql": VIEW, "V2__a.sql": "drop table raw.orders cascade;"}, []),
    "renamed": ({"V1__a.sql": VIEW, "V2__a.sql": f"alter view buyers rename to was; {REPAIRED}"}, ["V1__a.sql:1"]),
    "dropped only on the way down": ({"1.sql": f"-- +goose Up\n{VIEW}-- +goose Down\ndrop view buyers;"}, ["1.sql:2"]),
    "another database": ({"a/migrations/1.sql": VIEW, "b/migrations/2.sql": REPAIRED}, ["a/migrations/1.sql:1"]),
    "another table": ({"V1__a.sql": VIEW.replace("raw.", "legacy.")}, []),
    "another table's column": ({"V1__a.sql": "create view v as select u.user_id from raw.orders, raw.users u"}, []),
    "a function": ({"V1__a.sql": FILL + FUNCTION}, ["V1__a.sql:2"]),
    "an overload": (
        {"V1__a.sql": FUNCTION, "V2__a.sql": "create function newest() returns int as '1';"},
        ["V1__a.sql:1"],
    ),
    "a repaired function": ({"V1__a.sql": FUNCTION, "V2__a.sql": FUNCTION.replace("user_id", "customer_id")}, []),
    "a procedure": ({"V1__a.sql": f"create procedure p() begin select 1; {FILL} end;"}, ["V1__a.sql:1"]),
    "a trigger": ({"V1__a.sql": TRIGGER}, ["V1__a.sql:1"]),
    "sqitch's order": ({"sqitch.plan": "b 2024\na 2024\n", "deploy/b.sql": VIEW, "deploy/a.sql": REPAIRED}, []),
    "alembic's order": ({"v/b.py": alembic("b", None, VIEW), "v/a.py": alembic("a", "b", REPAIRED, VIEW)}, []),
    "alembic": ({"v/b.py": alembic("b", None, VIEW, "drop view buyers")}, ["v/b.py:4"]),
    "django": ({"migrations/0001_a.py": f'RunSQL("""{VIEW}""", "drop view buyers")'}, ["migrations/0001_a.py:1"]),
    "rails": (
        {"db/migrate/1_a.rb": f"execute <<~SQL\n{VIEW}SQL\ndef down\n'drop view buyers'"},
        ["db/migrate/1_a.rb:2"],
    ),
    "liquibase": (
        {"log.xml": XML.format('<createView viewName="v">select user_id from raw.orders</createView>')},
        ["log.xml:3"],
    ),
    "liquibase's order": (
        {"log.xml": XML.format('<include file="b.sql"/><include file="a.sql"/>'), "b.sql": VIEW, "a.sql": REPAIRED},
        [],
    ),
}


@pytest.mark.parametrize(("files", "places"), STANDING.values(), ids=STANDING)
def test_what_still_stands_needs_a_new_migration(files, places):
    assert repaired(files) == ({}, places)


@pytest.mark.parametrize(
    ("dialect", "sql", "change", "is_reported"),
    [
        ("postgres", VIEW, {}, False),
        ("postgres", VIEW, {"drop": ["user_id"]}, True),
        ("postgres", VIEW, {"drop": ["coupon"]}, False),
        ("postgres", VIEW, {"drop_table": True}, True),
        ("postgres", FUNCTION, {}, True),
        ("redshift", VIEW, {}, False),
        ("redshift", VIEW.replace(";", " with no schema binding;"), {}, True),
    ],
)
def test_some_warehouses_follow_a_rename_in_views(dialect, sql, change, is_reported):
    patch = snapshot({"V1__a.sql": sql}, dialect).repair([shop.table_change(change)])

    assert ["a new migration" in each.reason for each in patch.leftovers] == [True] * is_reported
