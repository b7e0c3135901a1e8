"""A company of any size, with no server: a catalog file, bare repositories, and a count of what Cascade asks for.

company = GeneratedCompany(folder)
company.add_repo("shop", ["orders", "users"])
with company.running() as cascade:
    cascade.change(["orders"], RENAMED)
assert cascade.catalog.reads < 100
"""

import json
from contextlib import closing, contextmanager

from cascade_action.app import wiring
from cascade_action.catalog.embedded import EmbeddedCatalog
from cascade_action.catalog.metadata_file import as_proposal
from cascade_action.config.pipeline_file import parse_config
from cascade_action.model.event import Event
from cascade_action.reconcile.intake import Intake
from cascade_action.reconcile.worker import Reconciler
from tests.support.company import BEFORE, START, dataset, lineage_aspect, schema_aspect
from tests.support.remotes import Remote

_SOURCES = "sources:\n  - name: shop\n    database: wh\n    schema: raw\n    tables:\n"
_SOURCE = "      - name: {}\n        columns:\n          - {{name: user_id, tests: [not_null]}}\n"
_CARRIED = "order_id user_id coupon"


class CountingCatalog(EmbeddedCatalog):
    reads = 0  # calls, each of which is at least one request to a server
    entities = 0  # that those asked about, or listed
    written = 0  # bytes

    def aspects(self, urns, names):
        self._count(urns)
        return super().aspects(urns, names)

    def incoming(self, urns, relationships):
        self._count(urns)
        return super().incoming(urns, relationships)

    def find_datasets(self, name):
        return self._count(super().find_datasets(name))

    def list_entities(self, kind):
        return self._count(super().list_entities(kind))

    def write(self, writes):
        self.written += sum(len(json.dumps(vars(write))) for write in writes)
        super().write(writes)

    def _count(self, urns):
        self.reads += 1
        self.entities += len(urns)
        return urns


class GeneratedCompany:
    def __init__(self, folder):
        self.folder = folder
        self.columns = BEFORE  # of each raw table
        self.aspects = {}
        self.remotes = {}
        self.settings = {"mode": "apply"}

    def add_dataset(self, name, columns, upstreams=(), carried=""):
        urn = dataset(name)
        self.aspects[urn, "schemaMetadata"] = schema_aspect(columns)
        if lineages := [lineage_aspect(urn, dataset(upstream), carried) for upstream in upstreams]:
            self.aspects[urn, "upstreamLineage"] = {
                key: [entry for each in lineages for entry in each[key]] for key in lineages[0]
            }

    def add_repo(self, name, tables, **models):
        """A dbt project with a model and a source test for each raw table, and these other models."""
        for table in tables:
            self.add_dataset(f"raw.{table}", self.columns)
            self.add_dataset(f"{name}.stg_{table}", "order_id:int user_id:int coupon", [f"raw.{table}"], _CARRIED)
            models[f"stg_{table}"] = f"select order_id, user_id, coupon from {{{{ source('shop', '{table}') }}}}\n"
        files = {f"models/{model}.sql": sql for model, sql in models.items()}
        files["dbt_project.yml"] = f"name: {name}\n"
        files["models/sources.yml"] = _SOURCES + "".join(map(_SOURCE.format, tables))
        self.remotes[name] = Remote.create(self.folder / f"{name}.git", files)

    @property
    def journal_bytes(self):
        return sum(path.stat().st_size for path in (self.folder / "state").glob("journal.db*"))

    @contextmanager
    def running(self):
        path = self.folder / "catalog.json"
        if not path.exists():
            path.write_text(json.dumps([as_proposal(*key, value) for key, value in self.aspects.items()]))
        repos = [{"name": name, "url": each.url, "datasets": [f"wh.{name}.*"]} for name, each in self.remotes.items()]
        config = parse_config(self.settings | {"state_dir": str(self.folder / "state"), "repos": repos})
        with (
            closing(CountingCatalog(path, config.state_dir)) as catalog,
            closing(wiring.open_journal(config)) as journal,
        ):
            yield RunningCascade(Reconciler(config, journal, wiring.in_mode(catalog, config)), catalog, self.columns)


class RunningCascade:
    def __init__(self, reconciler, catalog, columns):
        self.reconciler, self.catalog, self._columns = reconciler, catalog, columns

    def change(self, tables, columns, hour=0):
        """Changes these raw tables in one ingestion run, and works until nothing is left to do."""
        now, before, after = START + hour * 3_600_000, schema_aspect(self._columns), schema_aspect(columns)
        intake = Intake(self.reconciler.config, self.reconciler.journal, self.catalog, since=0)
        for table in tables:
            urn = dataset(f"raw.{table}")
            intake.receive(Event(urn, "schemaMetadata", "UPSERT", now, json.dumps(after), json.dumps(before)), now)
        self.reconciler.drain(now)

    def sync(self, hour):
        self.reconciler.sync(START + hour * 3_600_000)
