"""DataHub's own `lookml` source reads a project before and after its repair."""

import json
import re
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from cascade_action.cli import main
from cascade_action.config.settings import RepoConfig
from cascade_action.impact import AnalysedRepo
from cascade_action.impact.entity import Entity
from cascade_action.impact.mapping import locate
from tests.end_to_end.programs import ROOT, Shell, installed
from tests.repair import shop

FILES = {
    "manifest.lkml": 'constant: RAW { value: "wh.raw" }\n',
    "shop.model.lkml": 'connection: "wh"\ninclude: "/views/*.view.lkml"\nexplore: orders {}\n',
    "views/orders.view.lkml": """view: orders {
  sql_table_name: wh.raw.orders ;;
  dimension: user_id {
    type: number
  }
  dimension: buyer { sql: ${TABLE}.user_id ;; }
  measure: total { type: sum sql: ${TABLE}.amount ;; }
}
view: old_orders {
  extends: [orders]
  sql_table_name: wh.legacy.orders ;;
}
""",
    "views/parents.view.lkml": """view: with_buyer {
  extension: required
  dimension: buyer { sql: ${TABLE}.user_id ;; }
}
view: sales {
  extends: [with_buyer]
  sql_table_name: @{RAW}.orders ;;
}
view: payments {
  extends: [with_buyer]
  sql_table_name: wh.raw.payments ;;
}
""",
    "views/spend.view.lkml": """view: spend {
  derived_table: {
    sql: select user_id, sum(amount) as total from wh.raw.orders group by 1 ;;
  }
  dimension: user_id { sql: ${TABLE}.user_id ;; }
  dimension: total { sql: ${TABLE}.total ;; }
}
""",
}


def ingested(project: Path):
    """The aspects of each view, by its URN."""
    settings = {
        "base_folder": str(project),
        "project_name": "bi",
        "connection_to_platform_map": {"wh": {"platform": "postgres", "default_db": "wh", "default_schema": "raw"}},
        "emit_reachable_views_only": False,
        "parse_table_names_from_sql": True,
    }
    written, recipe = project.parent / "views.json", project.parent / "recipe.yml"
    sink = {"type": "file", "config": {"filename": str(written)}}
    recipe.write_text(yaml.safe_dump({"source": {"type": "lookml", "config": settings}, "sink": sink}))
    datahub = installed("ingestion", "python"), ROOT / "tests/end_to_end/datahub_offline.py"
    Shell(project.parent, {}).run(*datahub, "ingest", "-c", recipe, "--no-default-report")
    views = {}
    for each in json.loads(written.read_text()):
        if each.get("entityType") == "dataset":
            views.setdefault(each["entityUrn"], {})[each["aspectName"]] = each["aspect"]["json"]
    return views


def lineage(views):
    """From `view.field` to the columns that it is made of."""

    def dotted(urn):
        return ".".join(re.fullmatch(r".*,(?:bi\.view\.)?(.*),PROD\),(.*)\)", urn).groups())

    flows = (flow for each in views.values() for flow in each.get("upstreamLineage", {}).get("fineGrainedLineages", ()))
    return {dotted(flow["downstreams"][0]): sorted(map(dotted, flow["upstreams"])) for flow in flows}


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    project = tmp_path_factory.mktemp("looker") / "project"
    for path, text in FILES.items():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(text)
    before = ingested(project)
    change = ["--rename", "user_id=customer_id", "--move-to", "wh.raw.purchases"]
    fixed = CliRunner().invoke(main, ["fix", str(project), "--table", "wh.raw.orders", *change, "--write"])
    assert fixed.exit_code == 0, fixed.output
    return before, ingested(project)


def test_each_field_takes_the_new_name_of_the_column_that_it_took(sides):
    before, after = map(lineage, sides)

    def followed(column):
        return column.replace("raw.orders.user_id", "raw.orders.customer_id").replace("raw.orders", "raw.purchases")

    assert after == {field: list(map(followed, columns)) for field, columns in before.items()}
    changed = {field for field, columns in after.items() if columns == ["wh.raw.purchases.customer_id"]}
    assert changed == {"orders.user_id", "orders.buyer", "sales.buyer", "spend.user_id"}
    assert (after["payments.buyer"], after["old_orders.buyer"]) == (
        ["wh.raw.payments.user_id"],
        ["wh.legacy.orders.user_id"],
    )


def test_each_dataset_maps_to_its_view(sides):
    repository = AnalysedRepo(RepoConfig(name="bi", url="bi.git"), shop.project(FILES, plain=True))

    found = {
        urn.split(",")[1]: locate(Entity({urn: aspects}), [repository], "postgres") for urn, aspects in sides[0].items()
    }

    assert {name: file.key for name, file in found.items()} == {
        f"bi.view.{view}": f"{path}#view:{view}"
        for path, text in FILES.items()
        for view in re.findall(r"view: (\w+)", text)
    }
