"""A company's data stack, put together from the files in `company`.

rig.warehouse.execute("alter table raw.orders rename column user_id to customer_id")
rig.dbt_build()
rig.ingest()  # returns once Cascade has acted on the events
(pull,) = rig.repository.pull_requests()
"""

from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.end_to_end.change_log import ChangeLog
from tests.end_to_end.daemon import running_daemon
from tests.end_to_end.programs import COMPANY, Shell, installed
from tests.end_to_end.repository import Repository
from tests.end_to_end.warehouse import Warehouse
from tests.support import gms, kafka
from tests.support.gitea import running_gitea

DATAHUB_OFFLINE = Path(__file__).parent / "datahub_offline.py"


class Rig:
    def __init__(self, folder, database_url, stack):
        self._dbt, self._ingestion_python = installed("dbt", "dbt"), installed("ingestion", "python")
        self._stack, self._target = stack, folder / "target"
        self._broker = stack.enter_context(kafka.start())
        self.datahub = stack.enter_context(gms.serve())
        self.datahub.takes_async_writes = True
        self._change_log = ChangeLog(self.datahub, self._broker)
        self.warehouse = Warehouse(database_url)
        self.warehouse.execute((COMPANY / "warehouse.sql").read_text())
        variables = {
            "DATAHUB_GMS_URL": self.datahub.url,
            "DATAHUB_GMS_TOKEN": gms.TOKEN,
            "KAFKA_BOOTSTRAP_SERVER": self._broker.bootstrap,
            "SCHEMA_REGISTRY_URL": self._broker.registry_url,
            "DBT_PROFILES_DIR": str(COMPANY),
            "DBT_TARGET_PATH": str(self._target),
            "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
            "DBT_USE_COLORS": "false",
        }
        self._shell = Shell(folder, variables | self.warehouse.variables)
        self.repository = Repository(stack.enter_context(running_gitea()), self._shell, COMPANY / "dbt")
        self.daemon = None

    def start_daemon(self):
        datasets = [f"{self.warehouse.database}.analytics.*"]
        repo = {"name": "analytics", "datasets": datasets, **self.repository.settings}
        self.daemon = self._stack.enter_context(running_daemon(self._shell, self._broker, repo))

    def dbt_build(self):
        """The finished process of `dbt build` on main."""
        return self._run_dbt("build", check=False)

    def ingest(self):
        """Ingests the warehouse, and then dbt's last build. A running daemon acts on each before the next begins."""
        self._ingest("postgres")
        (self._target / "run_results.json").replace(self._target / "build_results.json")  # `docs` would overwrite it
        self._run_dbt("docs", "generate")
        self._ingest("dbt")

    def states(self):
        """Each incident's table and state, from `cascade status`."""
        return sorted((self._short(incident["dataset"]), incident["state"]) for incident in self.daemon.incidents())

    def passports(self):
        """The state and the write-back phase of each passport in the catalog."""
        properties = [document["customProperties"] for document in self.datahub.all("documentInfo").values()]
        return sorted((each["state"], each["writeback"]) for each in properties)

    def tagged(self, tag):
        return {self._short(urn) for urn in self.datahub.all("globalTags") if tag in self.datahub.tags(urn)}

    def removed(self):
        return {self._short(urn) for urn, status in self.datahub.all("status").items() if status["removed"]}

    def _short(self, urn):
        """A warehouse table as `raw.orders`, and a dbt test by its name. Any other URN stays."""
        if assertion := self.datahub.get(urn, "assertionInfo"):
            return assertion["customProperties"]["dbt_unique_id"].split(".")[2]
        table = f"urn:li:dataset:(urn:li:dataPlatform:postgres,{self.warehouse.database}."
        return urn.removeprefix(table).removesuffix(",PROD)") if urn.startswith(table) else urn

    def _run_dbt(self, *arguments, check=True):
        return self._shell.run(self._dbt, *arguments, "--project-dir", self.repository.clone, check=check)

    def _ingest(self, source):
        recipe = COMPANY / "recipes" / f"{source}.yml"
        self._shell.run(self._ingestion_python, DATAHUB_OFFLINE, "ingest", "--no-default-report", "-c", recipe)
        self._change_log.publish()
        if self.daemon:
            self.daemon.catch_up(self._change_log.published)


@contextmanager
def running_rig(folder, database_url):
    with ExitStack() as stack:
        yield Rig(folder, database_url, stack)
