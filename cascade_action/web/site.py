"""What the pages read from: one pipeline's journal and catalog."""

import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from cascade_action.app import incidents, wiring
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.pipeline_file import PipelineFile
from cascade_action.config.settings import Config, Mode
from cascade_action.demo import PIPELINE_NAME
from cascade_action.journal import Journal
from cascade_action.model.incident import Incident
from cascade_action.report.audit import Audit, Seal
from cascade_action.report.paths import Roots

_AUDITS = ThreadPoolExecutor(4, "audit")


@dataclass(frozen=True)
class Site:
    pipeline: PipelineFile
    journal: Journal

    @property
    def config(self) -> Config:
        return self.pipeline.config

    @property
    def dry_run(self) -> bool:
        return self.config.mode is Mode.DRY_RUN

    @property
    def is_demo(self) -> bool:
        return self.pipeline.written.get("name") == PIPELINE_NAME

    @property
    def label(self) -> str:
        if self.is_demo:
            return "Demo data"
        return f"Data from {self.config.catalog_file.name}" if self.config.catalog_file else "Live data"

    @property
    def roots(self) -> Roots:
        return Roots(self.config.repos)

    @property
    def config_flag(self) -> str:
        """What a command needs to find this pipeline from any folder."""
        return f"-c {shlex.quote(str(self.pipeline.path.absolute()))}"

    def catalog(self) -> Catalog:
        """A new connection for each page that needs one, so that the others work while the catalog is down."""
        return wiring.open_real_catalog(self.pipeline)

    def audit(self, incident: Incident, seconds: float | None = None) -> Audit:
        """Checks the passport. It gives up after `seconds`, so that a catalog that hangs does not hold the page up."""
        if seconds is None:
            return incidents.audit_passport(self.pipeline, incident)
        pending = _AUDITS.submit(self.audit, incident)
        try:
            return pending.result(seconds)
        except TimeoutError:
            pending.cancel()
            return Audit(Seal.UNREADABLE, "The seal was not checked, because the catalog did not answer in time.")
