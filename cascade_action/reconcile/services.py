"""What stays the same from pass to pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cascade_action.analysis.cache import RepairCache
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config, Mode
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.journal import Journal

if TYPE_CHECKING:
    from cascade_action.language_model.patches import Suggester


@dataclass(frozen=True)
class Services:
    config: Config
    journal: Journal
    catalog: Catalog
    repos: Sequence[HostedRepo]
    repairs: RepairCache
    suggest: "Suggester | None" = None

    @property
    def dry_run(self) -> bool:
        return self.config.mode is Mode.DRY_RUN

    def told(self, write: str) -> str:
        """A timeline's words for a write, which in a dry run went only to `state_dir`."""
        return f"dry run: {write}" if self.dry_run else write
