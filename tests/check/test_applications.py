"""An application's migrations on PostgreSQL, whose table a loader copies to Snowflake, where dbt reads it."""

from pathlib import Path

import pytest
import yaml

from cascade_action.model.urns import DatasetKey
from tests.check.conftest import SOURCES, Shop
from tests.check.test_verdicts import changes, reasons
from tests.support.company import dataset, lineage_aspect, schema_aspect
from tests.support.remotes import Remote, git

CASES = yaml.safe_load(Path(__file__).with_name("applications.yml").read_text())
ORIGIN, COPY = DatasetKey("postgres", "shop.public.orders", "PROD").urn, dataset("raw.orders", "snowflake")
JOB = "urn:li:dataJob:(urn:li:dataFlow:(fivetran,shop,PROD),shop)"
COLUMNS = "id:integer user_id:integer coupon:varchar(20) status:varchar(9)"
WAREHOUSE = {
    "dbt_project.yml": "name: warehouse\n",
    "models/sources.yml": SOURCES,
    "models/stg_orders.sql": "select id, user_id, status from {{ source('shop', 'orders') }}\n",
}
RENAME = {"db/V2__buyer.sql": "alter table orders rename user_id to buyer_id;"}
DROP = {"db/V2__coupon.sql": "alter table orders drop coupon;"}
READER = "user_id in models/stg_orders.sql:1, through the loaded copy wh.raw.orders, where"


def application(folder, lineage="tables", copy=f"{COLUMNS} _loaded_at:timestamp"):
    shop = Shop(folder)
    shop.files, shop.aspects = {"README.md": "The shop.\n"}, []
    shop.analytics |= {"name": "app", "dialect": "postgres", "datasets": []}
    warehouse = Remote.create(folder / "warehouse.git", WAREHOUSE)
    shop.config["repos"][1] = {"name": "warehouse", "url": warehouse.url, "dialect": "snowflake"}
    shop.put(ORIGIN, "schemaMetadata", schema_aspect(COLUMNS))
    shop.put(COPY, "schemaMetadata", schema_aspect(copy))
    if lineage == "job":
        shop.put(JOB, "dataJobInputOutput", {"inputDatasets": [ORIGIN], "outputDatasets": [COPY]})
    elif lineage:
        shop.put(COPY, "upstreamLineage", lineage_aspect(COPY, ORIGIN, "id user_id coupon" * (lineage == "columns")))
    return shop


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_verdict(tmp_path, case):
    shop = application(tmp_path)
    shop.files |= case.get("files", {})
    evidence = shop.check(case["edits"])
    assert evidence["verdict"] == case["verdict"], reasons(evidence)
    assert case.get("says", "") in reasons(evidence)
    assert changes(evidence) == case.get("changes", changes(evidence))


@pytest.mark.parametrize("lineage", ["columns", "job"])
def test_only_the_readers_of_the_copy_count(tmp_path, lineage):
    shop = application(tmp_path, lineage)
    evidence = shop.check({"db/V2__both.sql": "".join([*RENAME.values(), *DROP.values()])})
    assert reasons(application(tmp_path / "other", lineage).check(DROP)) == ""
    assert READER in reasons(evidence)
    assert "coupon and user_id will be NULL in new rows" in reasons(evidence)
    assert (len(evidence["breaches"]), evidence["gaps"]) == (1, [])


def test_a_loader_may_spell_a_column_in_its_own_way(tmp_path):
    shop = application(tmp_path, copy=COLUMNS.upper())
    shop.put(ORIGIN, "schemaMetadata", schema_aspect(COLUMNS.replace("user_id", "userId")))
    assert shop.check({"db/V2__b.sql": 'alter table orders rename "userId" to "buyerId"'})["verdict"] == "fail"


def test_a_table_with_other_columns_is_no_copy(tmp_path):
    assert "may break" in reasons(application(tmp_path, copy="_airbyte_data:variant").check(DROP))


def test_without_a_dialect_lineage_tells_the_original_from_its_copy(tmp_path):
    shop = application(tmp_path)
    del shop.analytics["dialect"]
    shop.put(dataset("raw.orders", "dbt"), "status", {"removed": False})
    assert READER in reasons(shop.check(RENAME))


def test_a_table_that_only_the_warehouse_has_is_never_a_pass(tmp_path):
    shop = application(tmp_path, lineage="")
    del shop.aspects[0]
    assert "wh.raw.orders on snowflake may be loaded from it" in reasons(shop.check(DROP))


def test_a_namesake_that_lineage_does_not_lead_to_is_a_gap(tmp_path):
    evidence = application(tmp_path, lineage="").check(RENAME)
    assert "no lineage leads from shop.public.orders to wh.raw.orders" in reasons(evidence)


def test_namesakes_are_a_gap_until_the_database_is_set(tmp_path):
    shop = application(tmp_path)
    shop.put(DatasetKey("postgres", "crm.public.orders", "PROD").urn, "schemaMetadata", schema_aspect(COLUMNS))
    arguments = shop.change(DROP)
    assert "orders may be crm.public.orders on postgres and shop" in reasons(shop.json(*arguments))
    shop.analytics["database"] = "shop"
    assert shop.json(*arguments)["verdict"] == "pass"


def test_a_diff_shows_the_migrations_of_other_tools_too(tmp_path):
    shop = application(tmp_path)
    _, checkout, _, base, _, head = shop.change({"db/migrate/2030_a.rb": "remove_column :orders, :user_id\n"})
    (tmp_path / "change.diff").write_text(git(checkout, "diff", base, head) + "\n")
    assert "names orders" in reasons(shop.json("--repo", checkout, "--base", base, "--diff", tmp_path / "change.diff"))


def test_each_engine_has_its_own_migrations_and_tables(tmp_path):
    shop = application(tmp_path)
    shop.put(DatasetKey("mysql", "shop.orders", "PROD").urn, "schemaMetadata", schema_aspect(COLUMNS))
    edits = {
        "db/postgresql/2.sql": "alter table orders add gift int",
        "db/mysql/2.sql": "alter table `orders` change `coupon` `code` varchar(20)",
        "db/sqlite/2.sql": "drop table orders",
    }
    assert sorted(changes(shop.check(edits))) == ["shop.orders rename coupon code", "shop.public.orders add gift"]
