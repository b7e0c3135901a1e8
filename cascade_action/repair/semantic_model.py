"""A model that builds no table, yet is a dataset in the catalog, such as a view or an explore of Looker."""

from abc import abstractmethod
from collections.abc import Collection
from typing import NamedTuple

from cascade_action.model.impact import Grade
from cascade_action.sql.models import Model


class BrokenPart(NamedTuple):
    fields: frozenset[str]  # in lower case
    whole: Grade | None = None  # how surely every query of it fails


class SemanticModel(Model):
    """Its SQL's outputs are called like its fields. No SQL reads it by its dataset's name."""

    platform: str  # as the catalog has it
    kind: str  # "view" or "explore"
    name: str

    @abstractmethod
    def is_ingested(self) -> bool:
        """Whether an ingestion of its repository gives it a dataset, with the default settings."""

    @abstractmethod
    def field_names(self) -> frozenset[str] | None:
        """In lower case; None if they cannot be told."""

    @abstractmethod
    def broken_with(self, outputs: Collection[str]) -> BrokenPart:
        """What fails if the SQL of these outputs does."""
