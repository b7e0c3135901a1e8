"""A shop with two repositories and a catalog file, and `cascade check` as a person runs it."""

import json

import pytest
import yaml
from click.testing import CliRunner

from cascade_action.cli import main
from tests.support.company import dataset, lineage_aspect, schema_aspect
from tests.support.remotes import Remote, git, write_files

SOURCES = "sources:\n  - {name: shop, database: wh, schema: raw, tables: [{name: orders}]}\n"
ANALYTICS = {
    "dbt_project.yml": "name: analytics\nvars: {scale: 100.0}\n",
    "seeds/sales.csv": "order_id,amount,percent,day\n1,100.0,25,2024-01-01\n2,80,0,2024-01-02\n3,40,10,2024-01-03\n",
    "macros/share.sql": "{% macro share(x) %}{{ x }} / {{ var('scale') }}{% endmacro %}",
    "models/sources.yml": SOURCES,
    "models/discounts.sql": "select order_id, amount, {{ share('percent') }} as rate from {{ ref('sales') }}\n",
    "models/revenue.sql": "select sum(amount * (1 - rate)) as net from {{ ref('discounts') }}\n",
    "models/stg_orders.sql": (
        "with source as (select * from {{ source('shop', 'orders') }}),\n"
        "renamed as (select order_id, user_id, status, amount from source)\n"
        "select * from renamed\n"
    ),
    "models/spend.sql": "select user_id, sum(amount) as total from {{ ref('stg_orders') }} group by 1\n",
}
FINANCE = {
    "dbt_project.yml": "name: finance\n",
    "models/sources.yml": "sources: [{name: marts, database: wh, schema: analytics, tables: [{name: stg_orders}]}]",
    "models/paid.sql": "select order_id from {{ source('marts', 'stg_orders') }} where status = 'paid'\n",
}
TABLES = {
    "raw.orders": "order_id:int user_id:int status coupon amount:numeric",
    "analytics.stg_orders": "order_id:int user_id:int status amount:numeric",
    "analytics.spend": "user_id:int total:numeric",
    "analytics.discounts": "order_id:int amount:numeric rate:numeric",
    "analytics.revenue": "net:numeric",
    "finance.paid": "order_id:int",
}


class Shop:
    def __init__(self, folder):
        self.folder = folder
        self.files = dict(ANALYTICS)
        self.finance = Remote.create(folder / "finance.git", FINANCE)
        self.analytics = {"name": "analytics", "url": str(folder / "analytics"), "datasets": ["wh.analytics.*"]}
        finance = {"name": "finance", "url": self.finance.url, "datasets": ["wh.finance.*"]}
        self.config = {
            "state_dir": str(folder / "state"),
            "catalog_file": str(folder / "catalog.json"),
            "repos": [self.analytics, finance],
        }
        self.aspects = []
        for name, columns in TABLES.items():
            self.put(dataset(name), "schemaMetadata", schema_aspect(columns))
        paid = dataset("finance.paid")
        self.put(paid, "upstreamLineage", lineage_aspect(paid, dataset("analytics.stg_orders"), "order_id"))
        self.put(paid, "ownership", {"owners": [{"owner": "urn:li:corpGroup:finance", "type": "TECHNICAL_OWNER"}]})

    def put(self, urn, name, aspect):
        kind = urn.split(":")[2]
        proposal = {"entityType": kind, "entityUrn": urn, "changeType": "UPSERT", "aspectName": name}
        self.aspects.append(proposal | {"aspect": {"json": aspect}})

    def edited(self, edits):
        """An edit is a file's new text, None to remove it, or a pair of texts to replace one with the other."""
        for path, edit in edits.items():
            assert not isinstance(edit, tuple | list) or edit[0] in self.files[path]
        return {path: self.files[path].replace(*e) if isinstance(e, tuple | list) else e for path, e in edits.items()}

    def commit(self, files):
        checkout = self.folder / "analytics"
        write_files(checkout, files)
        git(checkout, "init", "-q", "--template=", "-b", "main")
        git(checkout, "add", "-A")
        git(checkout, "commit", "-q", "-m", "Edit models")
        return git(checkout, "rev-parse", "HEAD").strip()

    def run(self, *arguments):
        pipeline = {"name": "cascade", "action": {"type": "cascade", "config": self.config}}
        write_files(self.folder, {"catalog.json": json.dumps(self.aspects), "cascade.yaml": yaml.safe_dump(pipeline)})
        call = [*map(str, arguments), "-c", str(self.folder / "cascade.yaml")]
        return CliRunner().invoke(main, call, catch_exceptions=False)

    def json(self, *arguments):
        result = self.run("check", *arguments, "--json")
        assert result.exit_code in (0, 3), result.output
        evidence = json.loads(result.stdout)
        assert (result.exit_code == 0) == (evidence["verdict"] == "pass")
        return evidence

    def change(self, edits):
        """Commits the files and then the edits, and gives the arguments that judge the second commit."""
        base = self.commit(self.files)
        return "--repo", self.folder / "analytics", "--base", base, "--head", self.commit(self.edited(edits))

    def check(self, edits, *arguments):
        return self.json(*self.change(edits), *arguments)


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)
