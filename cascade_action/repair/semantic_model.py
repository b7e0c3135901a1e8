"""A model that builds no table, yet is a dataset in the catalog, such as a view of Looker or a cube."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from typing import ClassVar, NamedTuple

from cascade_action.model.impact import Grade
from cascade_action.sql.models import Model


class BrokenPart(NamedTuple):
    fields: frozenset[str]  # in lower case
    whole: Grade | None = None  # how surely every query of it fails


class DatasetIdentity(NamedTuple):
    """The model that a dataset stands for."""

    kind: str
    name: str
    path: str  # from its project's root, which may be any folder; empty if the catalog does not say


class SemanticModel(Model):
    """No SQL reads it by its dataset's name."""

    platform: ClassVar[str]  # as the catalog has it
    kind: str  # such as "view" or "explore"
    name: str

    @staticmethod
    @abstractmethod
    def identity_of(dataset: str, title: str, properties: Mapping[str, str]) -> DatasetIdentity:
        """For a dataset of its platform, from the name in its URN, the name that it shows and its custom properties."""

    @abstractmethod
    def is_ingested(self) -> bool:
        """Whether an ingestion of its repository gives it a dataset, with the default settings."""

    @abstractmethod
    def field_names(self) -> frozenset[str] | None:
        """In lower case; None if they cannot be told."""

    @abstractmethod
    def broken_with(self, outputs: Collection[str]) -> BrokenPart:
        """What fails if the SQL of these outputs does."""
