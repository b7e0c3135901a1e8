"""A small company behind real HTTP: a DataHub, a GitHub with two dbt repositories, and Cascade on a clock of its own.

company.change(RENAMED)   # the warehouse changes, DataHub ingests it, and Cascade gets the event
company.settle()
assert company.incident().state == "proposed"
"""

import json
from contextlib import contextmanager
from functools import cached_property

import yaml
from click.testing import CliRunner

from cascade_action.analysis.preview import preview
from cascade_action.app import wiring
from cascade_action.app.plans import journal_plan
from cascade_action.catalog.gms import connect
from cascade_action.cli import main
from cascade_action.config.pipeline_file import parse_config
from cascade_action.lifecycle.decisions import checked_decision
from cascade_action.model.event import Event
from cascade_action.model.passport import passport_urn
from cascade_action.model.record import Verb
from cascade_action.model.urns import DatasetKey, field_urn
from cascade_action.reconcile.intake import Intake
from cascade_action.reconcile.patience import Patience
from cascade_action.reconcile.worker import Reconciler
from tests.support import gms
from tests.support.github import ALWAYS, running_github

START = 1_790_000_000_000
PATIENT = Patience(600, 600, 600, 600)  # so that one step does all the work, however busy the machine is


def dataset(name, platform="postgres"):
    return DatasetKey(platform, f"wh.{name}", "PROD").urn


ORDERS = dataset("raw.orders")
USERS = dataset("raw.users")
STAGING = dataset("analytics.stg_orders")
SPEND = dataset("analytics.fct_spend")
KNOWN = dataset("finance.known_orders")
FINANCE_TEAM = "urn:li:corpGroup:finance"

BEFORE = "order_id:int user_id:int status coupon amount:numeric"
RENAMED = BEFORE.replace("user_id", "customer_id")
DROPPED = BEFORE.replace(" coupon", "")
DOUBTFUL = BEFORE.replace("amount", "fee")  # the last column, so it may as well be a drop and an addition
RENAMED_AGAIN = BEFORE.replace("user_id", "buyer_id")
USERS_BEFORE = "id:int email country signed_up:date"
USERS_RENAMED = USERS_BEFORE.replace("email", "email_address")

STAGING_FILE = "models/stg_orders.sql"
STAGING_SQL = "select\n    order_id,\n    user_id,\n    amount\nfrom {{ source('shop', 'orders') }}\n"
BRIDGED_SQL = STAGING_SQL.replace("user_id", "customer_id as user_id")
KNOWN_FILE = "models/known_orders.sql"
KNOWN_SQL = "select order_id from {{ source('shop', 'orders') }} where user_id is not null\n"
AMOUNTS_SQL = "select order_id from {{ source('shop', 'orders') }} where amount > 0\n"
COUPONS_FILE = "models/coupons.sql"
COUPONS_SQL = "select order_id, coupon from {{ source('shop', 'orders') }}\n"
TOP_FILE = "models/top.sql"
TOP_SQL = "select user_id, spend from {{ source('marts', 'fct_spend') }}\n"
SOURCES = """sources:
  - name: shop
    database: wh
    schema: raw
    tables:
      - name: orders
      - name: users
"""
MARTS = "  - name: marts\n    database: wh\n    schema: analytics\n    tables:\n      - name: fct_spend\n"
MODELS = {
    "analytics": {
        STAGING_FILE: STAGING_SQL,
        "models/fct_spend.sql": "select user_id, sum(amount) as spend from {{ ref('stg_orders') }} group by 1\n",
        "models/stg_users.sql": "select id, email from {{ source('shop', 'users') }}\n",
    },
    "finance": {KNOWN_FILE: KNOWN_SQL},
}


def schema_aspect(columns):
    """'id:int name' as `schemaMetadata`. The type is text unless given."""
    fields = [
        {"fieldPath": name, "nativeDataType": kind or "text", "nullable": True, "type": {"type": {}}}
        for name, _, kind in (word.partition(":") for word in columns.split())
    ]
    return {"schemaName": "table", "fields": fields}


def lineage_aspect(urn, upstream, columns):
    flows = [
        {"upstreams": [field_urn(upstream, column)], "downstreams": [field_urn(urn, column)]}
        for column in columns.split()
    ]
    return {"upstreams": [{"dataset": upstream, "type": "TRANSFORMED"}], "fineGrainedLineages": flows}


def envelope(event):
    """An event as a line of a recording holds it."""
    aspects = {"aspect": event.aspect, "previousAspectValue": event.previous}
    log = {
        "entityType": "dataset",
        "entityUrn": event.urn,
        "changeType": event.change_type,
        "aspectName": event.aspect_name,
        "created": {"time": event.time, "actor": "urn:li:corpuser:datahub"},
        **{key: {"value": text, "contentType": "application/json"} for key, text in aspects.items() if text},
    }
    return {"event_type": "MetadataChangeLogEvent_v1", "event": log, "meta": {}}


class Company:
    patience = PATIENT

    def __init__(self, folder, datahub, github):
        self.folder, self.datahub, self.github = folder, datahub, github
        self.now = START
        self.repos = {
            name: github.create_repo(
                f"acme/{name}", {"dbt_project.yml": f"name: {name}\n", "models/sources.yml": SOURCES, **models}
            )
            for name, models in MODELS.items()
        }
        self.settings = {
            "mode": "apply",
            "state_dir": str(folder / "state"),
            "repos": [
                {"name": name, "datasets": [f"wh.{name}.*"], **repo.config()} for name, repo in self.repos.items()
            ],
        }
        self.add_dataset(ORDERS, BEFORE)
        self.add_dataset(USERS, USERS_BEFORE)
        self.add_dataset(STAGING, "order_id:int user_id:int amount:numeric", ORDERS, "order_id user_id amount")
        self.add_dataset(SPEND, "user_id:int spend:numeric", STAGING, "user_id")
        self.add_dataset(KNOWN, "order_id:int", ORDERS, "order_id")
        datahub.put(ORDERS, "globalTags", {"tags": [{"tag": "urn:li:tag:PII"}]})
        datahub.put(KNOWN, "ownership", {"owners": [{"owner": FINANCE_TEAM, "type": "TECHNICAL_OWNER"}]})

    # Around Cascade

    def add_dataset(self, urn, columns, upstream=None, carried=""):
        self.datahub.put(urn, "schemaMetadata", schema_aspect(columns))
        if upstream:
            self.datahub.put(urn, "upstreamLineage", lineage_aspect(urn, upstream, carried))

    def read_across_repositories(self):
        """Finance then reads nothing but a model of analytics, whose repairs pass new names on."""
        self.repos["finance"].remote.commit(
            {"models/sources.yml": SOURCES + MARTS, KNOWN_FILE: None, TOP_FILE: TOP_SQL}
        )
        self.datahub.delete(KNOWN)
        self.settings["repos"][0]["strategy"] = "propagate"

    def cut_off(self, repo):
        """Until `github.heal()`, Cascade cannot reach the repository. People still can."""
        self.github.fail("", f"acme/{repo}", 500, times=ALWAYS)

    def ingest(self, urn, name, aspect, run_id=""):
        """Changes the catalog, and returns the event without delivering it."""
        previous = self.datahub.get(urn, name)
        self.datahub.put(urn, name, aspect)
        self.now += 1000
        return Event(urn, name, "UPSERT", self.now, json.dumps(aspect), previous and json.dumps(previous), run_id)

    def change(self, columns, urn=ORDERS, run_id=""):
        return self.deliver(self.ingest(urn, "schemaMetadata", schema_aspect(columns), run_id))

    def remove(self, urn, removed=True):
        return self.deliver(self.ingest(urn, "status", {"removed": removed}))

    def deliver(self, event):
        Intake(self.reconciler.config, self.journal, None, since=0).receive(event, self.now)
        return event

    # Cascade

    @cached_property
    def reconciler(self):
        return reconciler_for(self.settings, self.datahub.block, self.patience)

    @property
    def journal(self):
        return self.reconciler.journal

    def restart(self, **settings):
        if "reconciler" in vars(self):
            self.journal.close()
            del self.reconciler
        self.settings |= settings

    def wait(self, seconds):
        """As the daemon would after this long."""
        self.now += seconds * 1000
        self.reconciler.step(self.now)

    def settle(self):
        self.wait(61)

    def sync(self):
        self.now += 1000
        self.reconciler.sync(self.now)

    def listen(self):
        """As the daemon would within a minute: it reads the comments, does what they ask, and updates the issues."""
        for comments in self.reconciler.comments:
            comments.read()
        self.wait(1)
        for comments in self.reconciler.comments:
            comments.update_issue()

    def decide(self, verb, urn=ORDERS, **answers):
        record = self.journal.find(self.incidents(urn)[-1].id)
        self.journal.add_decision(checked_decision(record, Verb(verb), list(answers.items())))
        self.wait(1)

    def approve(self, *changes):
        """As `cascade plan --yes` does, but on the company's clock."""
        previewed, _ = preview(self.reconciler.config, connect(self.datahub.block), ORDERS, changes)
        journal_plan(self.journal, previewed, self.now)
        self.sync()

    def run(self, *arguments, exits=0):
        """What a command that takes the pipeline file prints."""
        result = CliRunner().invoke(main, [*arguments, "-c", str(self.pipeline_file())], catch_exceptions=False)
        assert result.exit_code == exits, result.output
        return result.stdout

    def pipeline_file(self, source=None, name="cascade"):
        source = source or {"type": "cascade_replay", "config": {"path": str(self.folder / "events.jsonl")}}
        options = {"failure_mode": "THROW", "failed_events_dir": str(self.folder / "failed")}
        action = {"type": "cascade", "config": self.settings}
        pipeline = {
            "name": "cascade",
            "source": source,
            "datahub": self.datahub.block,
            "action": action,
            "options": options,
        }
        path = self.folder / f"{name}.yaml"
        path.write_text(yaml.safe_dump(pipeline))
        return path

    # What there is to see

    def incidents(self, urn=ORDERS):
        return [incident for incident in self.journal.incidents() if incident.dataset == urn]

    def incident(self, urn=ORDERS):
        (incident,) = self.incidents(urn)
        return incident

    def states(self, urn=ORDERS):
        return [incident.state for incident in self.incidents(urn)]

    def stages(self):
        return {each.repo: each.stage for each in self.incident().progress}

    def pulls(self, repo, state="open"):
        return [pull for pull in self.repos[repo].pulls if state in (None, pull.state)]

    def pull(self, repo):
        (pull,) = self.pulls(repo)
        return pull

    def proposed(self, repo, path):
        return self.repos[repo].remote.read(path, self.pull(repo).branch)

    def merge(self, *repos, **how):
        for repo in repos or self.repos:
            self.repos[repo].merge(self.pull(repo), **how)

    def branches(self):
        return [branch for repo in self.repos.values() for branch in repo.remote.branches()]

    def passports(self):
        """The state and phase of each."""
        documents = self.datahub.all("documentInfo").values()
        return sorted((each["customProperties"]["state"], each["customProperties"]["writeback"]) for each in documents)

    def passport_text(self, urn=ORDERS):
        return self.datahub.get(passport_urn(self.incident(urn).id), "documentInfo")["contents"]["text"]


def reconciler_for(settings, datahub_block, patience=PATIENT):
    config = parse_config(settings)
    return Reconciler(config, wiring.open_journal(config), wiring.in_mode(connect(datahub_block), config), patience)


@contextmanager
def running_company(folder, kind=Company):
    with gms.serve() as datahub, running_github(folder) as github:
        company = kind(folder, datahub, github)
        try:
            yield company
        finally:
            company.restart()


def sync_once(settings, datahub_block, now):
    """For a process of its own."""
    reconciler_for(settings, datahub_block).sync(now)
