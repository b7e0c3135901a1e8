"""DataHub's subtype tells BigQuery's shards from a plain table of the same name."""

import json

import pytest
from click.testing import CliRunner

from cascade_action.cli import main

URN = "urn:li:dataset:(urn:li:dataPlatform:bigquery,wh.raw.orders,PROD)"


@pytest.mark.parametrize(("types", "changed"), [(["Sharded Table", "Table"], ["days.sql"]), (["Table"], [])])
def test_a_wildcard_is_edited_only_for_the_shards(tmp_path, types, changed):
    aspects = {
        "schemaMetadata": {"fields": [{"fieldPath": "user_id", "nativeDataType": "INT64"}]},
        "subTypes": {"typeNames": types},
    }
    proposal = {"entityType": "dataset", "entityUrn": URN, "changeType": "UPSERT"}
    catalog, folder = tmp_path / "catalog.json", tmp_path / "sql"
    catalog.write_text(json.dumps([proposal | {"aspectName": n, "aspect": {"json": a}} for n, a in aspects.items()]))
    folder.mkdir()
    (folder / "days.sql").write_text("select user_id from `wh.raw.orders_*`")
    rename = ["--table", "wh.raw.orders", "--rename", "user_id=customer_id"]

    result = CliRunner().invoke(main, ["fix", str(folder), *rename, "--catalog", str(catalog), "--json"])

    assert json.loads(result.stdout)["changed"] == changed
    assert result.exit_code == (0 if changed else 3)
