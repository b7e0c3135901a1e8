"""A migration that is worked out before the change is made."""

from dataclasses import dataclass
from enum import StrEnum

from cascade_action.model.incident import Incident
from cascade_action.model.schema import Json


class PlanFile(StrEnum):
    OVERVIEW = "README.md"
    MIGRATION = "migration.sql"
    ROLLBACK = "rollback.sql"
    VIEW = "compatibility_view.sql"
    TEST = "equality_test.sql"
    DEPRECATION = "deprecation.json"


def patch_file(repo: str) -> str:
    return f"patches/{repo}.patch"


@dataclass(frozen=True)
class Script:
    statements: tuple[str, ...] = ()
    by_hand: tuple[str, ...] = ()  # in words: what no statement can do
    cautions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Bridge:
    """A view that shows the changed table under its old name, or with its old column names."""

    name: str  # as SQL
    view: Script
    test: Script


@dataclass(frozen=True)
class Migration:
    dialect: str | None
    forward: Script
    rollback: Script
    losses: tuple[str, ...] = ()  # in words: the data that the rollback cannot bring back
    bridge: Bridge | None = None
    views: tuple[str, ...] = ()  # that must be dropped for it and made again, in the order of their making


@dataclass(frozen=True)
class Step:
    text: str
    owners: tuple[str, ...]  # URNs


@dataclass(frozen=True)
class Plan:
    preview: Incident
    migration: Migration
    deprecations: tuple[Json, ...]  # the entries of a DataHub metadata file
    steps: tuple[Step, ...]
    by_language_model: bool = False  # whether a model read the words that asked for it

    @property
    def may_be_approved_unseen(self) -> bool:
        """`--yes` is typed before a language model speaks, so it cannot be for what the model understood."""
        return not self.by_language_model
