"""What the merged commits of a real repository show of a table that the catalog has seen change."""

from contextlib import ExitStack

import pytest

from cascade_action.check.merges import MergeReader
from cascade_action.config.settings import Config, RepoConfig
from cascade_action.detect import Hints, net_changes
from cascade_action.detect.merges import merged_drops, merged_renames
from cascade_action.git.history import pull_request_of
from cascade_action.git.working_copy import WorkingCopy
from cascade_action.model.merges import MergeQuery
from tests.support.remotes import git, write_files
from tests.support.schemas import brief, schema
from tests.support.shop import ORDERS, RAW, SOURCES, Shop, schema_aspect, table

BEFORE, AFTER = "id:int user_id:int amount:numeric", "id:int user_id:int fee:numeric"
CERTAIN, DOUBTFUL, DROPPED = "amount>fee", "amount>fee?", "-amount +fee"
V2, V3, V4 = (f"db/V{n}__change.sql" for n in (2, 3, 4))
DROP, ADD = "alter table raw.orders drop column amount;\n", "alter table raw.orders add column fee numeric;\n"
SCALE = "update raw.orders set fee = fee * 100;\n"
STAGING = "models/stg.sql"
PROJECT = {
    "dbt_project.yml": "name: analytics\n",
    "models/sources.yml": SOURCES,
    STAGING: f"select id, user_id, 2 * id as amount from {RAW}\n",
    "models/wide.sql": "select * from {{ ref('stg') }}\n",
}


def rename(old="amount", new="fee", name="raw.orders"):
    return f"alter table {name} rename column {old} to {new};\n"


def staging(column):
    return {STAGING: PROJECT[STAGING].replace("2 * id as amount", column)}


def cases(rows):
    return pytest.mark.parametrize(("commits", "expected"), rows.values(), ids=rows)


@pytest.fixture
def catalog(tmp_path):
    with ExitStack() as stack:
        yield Shop(tmp_path, stack)


@pytest.fixture
def changes(catalog, tmp_path):
    """The dataset's changes from `BEFORE` to `AFTER`, once these commits follow a first one."""
    folder = tmp_path / "repo"

    def find(commits, dataset=ORDERS, since=0, clone=(), **settings):
        write_files(folder, PROJECT)
        git(folder, "init", "-q", "--template=", "-b", "main")
        for files in ({}, *commits):
            write_files(folder, files)
            git(folder, "add", "-A")
            git(folder, "commit", "-q", "--allow-empty", "-m", "Edit")
        if clone:
            git(tmp_path, "clone", "-q", *clone, folder.as_uri(), "clone")
        catalog.put(dataset, schemaMetadata=schema_aspect(AFTER))
        repo, copy = (
            RepoConfig(name="app", url=str(folder), **settings),
            WorkingCopy(tmp_path / "clone" if clone else folder),
        )
        query = MergeQuery("incident", dataset, "postgres", ("amount",), since, schema(BEFORE))
        reader = MergeReader(repo, copy, copy.resolve("main"), Config(repos=(repo,)), catalog.catalog())
        merges, schemas = reader.read([query])[0][query], [schema(BEFORE), schema(AFTER)]
        names = ([column.name for column in each] for each in schemas)
        fates = (*merged_renames(merges, ["amount"], *names), *merged_drops(merges, net_changes(schemas, Hints())))
        return brief(net_changes(schemas, Hints(merged=fates)))

    return find


@cases(
    {
        "nothing": ([], DOUBTFUL),
        "a rename": ([{V2: rename()}], CERTAIN),
        "in capitals, with a BOM and CRLF": ([{V2: f"\ufeff-- größe\r\n{rename().upper().strip()}"}], CERTAIN),
        "to another name": ([{V2: rename(new="total")}], DOUBTFUL),
        "a chain": ([{V2: rename(new="total")}, {V3: rename("total", "sum_")}, {V4: rename("sum_")}], CERTAIN),
        "a chain in one file": ([{V2: rename(new="total")}, {V2: rename(new="total") + rename("total")}], CERTAIN),
        "a second rename that is not made yet": ([{V2: rename()}, {V3: rename("fee", "total")}], CERTAIN),
        "reverted": ([{V2: rename()}, {V2: None}], DOUBTFUL),
        "reverted twice": ([{V2: rename()}, {V2: None}, {V2: rename()}], CERTAIN),
        "taken back by a later migration": ([{V2: rename()}, {V3: rename("fee", "amount")}], DOUBTFUL),
        "given another number": ([{V2: rename()}, {V2: None, V3: rename()}], CERTAIN),
        "its comment edited": ([{V2: "-- draft\n" + rename()}, {V2: "-- final\n" + rename()}], CERTAIN),
        "rewritten as a drop": ([{V2: rename()}, {V2: DROP + ADD}], DROPPED),
        "a drop and an addition": ([{V2: DROP + ADD}], DROPPED),
        "with a copy between": ([{V2: f"{ADD}update raw.orders set fee = amount;\n{DROP}"}], DOUBTFUL),
        "as a generated column": ([{V2: ADD.replace(";", " generated always as (amount) stored;") + DROP}], DOUBTFUL),
        "in two releases": ([{V2: ADD}, {V3: DROP}], DOUBTFUL),
        "with other values": ([{V2: rename() + SCALE}], DOUBTFUL),
        "with other values in a later commit": ([{V2: rename()}, {V3: SCALE}], DOUBTFUL),
        "after other values": ([{V2: SCALE.replace("fee", "amount")}, {V3: rename()}], CERTAIN),
        "beside a migration of other data": ([{V2: rename(), V3: "update raw.orders set user_id = 1"}], CERTAIN),
        "with a retype that computes": (
            [{V2: "alter table raw.orders alter amount type numeric using amount * 100;" + rename()}],
            DOUBTFUL,
        ),
        "and then made anew": ([{V2: rename()}, {V3: DROP.replace("amount", "fee") + ADD}], DOUBTFUL),
        "and then dropped and added": ([{V2: rename()}, {V3: DROP.replace("amount", "fee")}, {V4: ADD}], DOUBTFUL),
        "for its own engine": ([{"db/postgresql/2.sql": rename()}], CERTAIN),
        "for another engine": ([{"db/clickhouse/2.sql": rename(), "db/2.sqlite3.up.sql": rename()}], DOUBTFUL),
        "beside another engine's": ([{"db/mysql/2.sql": rename(), "db/postgresql/2.sql": DROP + ADD}], DROPPED),
        "in a test": ([{"tests/data/2.sql": rename()}], DOUBTFUL),
        "only in the rollback": ([{"db/2.down.sql": rename()}], DOUBTFUL),
        "in another schema": ([{V2: rename(name="archive.orders")}], DOUBTFUL),
        "in another table": ([{V2: rename(name="raw.refunds")}], DOUBTFUL),
    }
)
def test_migrations(changes, commits, expected):
    assert changes(commits) == expected


@pytest.mark.parametrize(
    ("namesake", "settings", "expected"),
    [
        (None, {}, CERTAIN),
        (table("crm.orders"), {}, DOUBTFUL),
        (table("crm.orders"), {"schema": "raw"}, CERTAIN),
        (table("crm.orders"), {"schema": "crm"}, DOUBTFUL),
        (table("orders", "mysql"), {}, DOUBTFUL),
        (table("orders", "mysql"), {"dialect": "mysql"}, DOUBTFUL),
        (table("orders", "mysql"), {"dialect": "postgres"}, CERTAIN),
        (None, {"reads": ["wh.crm.*"]}, DOUBTFUL),
        (None, {"exclude": ["db/**"]}, DOUBTFUL),
    ],
)
def test_a_bare_name_counts_only_if_it_is_that_table(catalog, changes, namesake, settings, expected):
    if namesake:
        catalog.put(namesake, schemaMetadata=schema_aspect(BEFORE))
    assert changes([{V2: rename(name="orders")}], **settings) == expected


@cases(
    {
        "the same expression": ([staging("2 * id as fee")], CERTAIN),
        "edited afterwards": ([staging("2 * id as fee"), staging("3 * id as fee")], CERTAIN),
        "a chain": ([staging("2 * id as total"), staging("2 * id as fee")], CERTAIN),
        "another expression": ([staging("3 * id as fee")], DOUBTFUL),
        "reverted": ([staging("2 * id as fee"), PROJECT], DOUBTFUL),
        "taken back with another expression": ([staging("2 * id as fee"), staging("3 * id as amount")], DOUBTFUL),
    }
)
def test_a_model_that_passes_an_edited_one_on(changes, commits, expected):
    assert changes(commits, table("analytics.wide")) == expected


def test_a_model_is_not_its_namesake(catalog, changes):
    catalog.put(table("analytics.stg"), schemaMetadata=schema_aspect(BEFORE))
    assert changes([staging("2 * id as fee")], table("finance.stg")) == DOUBTFUL


def test_an_old_merge_does_not_count(changes):
    assert changes([{V2: rename()}], since=1_790_000_001_000) == DOUBTFUL


@pytest.mark.parametrize(("depth", "expected"), [(2, DOUBTFUL), (3, CERTAIN)])
def test_a_shallow_clone_shows_only_the_commits_whose_parents_it_has(changes, depth, expected):
    assert changes([{V2: rename()}, {}], clone=[f"--depth={depth}"]) == expected


@pytest.mark.parametrize(
    ("message", "number"),
    [
        ("Merge pull request #12 from acme/fee\n\nFixes (#3)", "12"),
        ("Merge pull request 'Call it fee' (#12) from fee into main", "12"),
        ("Call it fee, as in (#3) (#12)\n\n* Draft", "12"),
        ("Merge branch 'fee' into 'main'\n\nSee merge request acme/shop/app!12", "12"),
        ("Call it fee\n\nAs agreed (#3)", ""),
    ],
)
def test_the_pull_request_of_a_commit(message, number):
    assert pull_request_of(message) == number
