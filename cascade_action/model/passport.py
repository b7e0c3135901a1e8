"""What Cascade wants the catalog to hold about an incident."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from cascade_action.model.change import TableChange
from cascade_action.model.schema import Column


class Tag(StrEnum):
    BREAKING_PENDING = "cascade:breaking-pending"
    MIGRATED = "cascade:migrated"
    IMPACTED = "cascade:impacted"
    RETRAIN_SUGGESTED = "cascade:retrain-suggested"

    @property
    def urn(self) -> str:
        return f"urn:li:tag:{self}"


class WritebackPhase(StrEnum):
    PENDING = "PENDING"
    VERIFIED = "VERIFIED"


def passport_urn(incident: str) -> str:
    return f"urn:li:document:cascade-{incident}"


@dataclass(frozen=True)
class Passport:
    incident: str
    dataset: str
    state: str
    title: str
    text: str  # Markdown
    seal: str
    created: int
    updated: int
    related: tuple[str, ...] = ()  # any URNs; the writer keeps those that a document can point to
    change: TableChange | None = None  # once it has been made in the warehouse


@dataclass(frozen=True)
class StoredPassport:
    """A passport as the catalog holds it now."""

    title: str
    text: str
    state: str
    phase: WritebackPhase
    seal: str


@dataclass(frozen=True)
class Properties:
    """The values of Cascade's structured properties on one asset."""

    passport: str  # its URN
    state: str
    decision: str | None = None
    risk: int | None = None


@dataclass(frozen=True)
class Marks:
    """All of Cascade's marks on one asset. Those not listed are taken off; other people's are left alone."""

    tags: frozenset[Tag] = frozenset()
    properties: Properties | None = None


@dataclass(frozen=True)
class ColumnMove:
    """A renamed column, whose descriptions, tags and terms belong on its new name."""

    dataset: str
    old_path: str  # field paths, as DataHub spells them
    new_path: str
    links: tuple[str, ...] = ()  # the pull requests
    readers: tuple[str, ...] = ()  # datasets whose column lineage is to be repointed
    description: str = ""  # these three were ingested with the old column, and went with it
    tags: tuple[str, ...] = ()  # URNs
    terms: tuple[str, ...] = ()
    siblings: tuple[str, ...] = ()  # of the dataset; what people wrote there moves too


@dataclass(frozen=True)
class TableMove:
    """A moved table, whose descriptions, tags, terms and owners belong on its new dataset."""

    old: str  # URNs
    new: str
    columns: tuple[tuple[Column, str], ...] = ()  # each as it was ingested, with its name in the new table
    siblings: tuple[str, ...] = ()  # of the old dataset; what people wrote there follows too


@dataclass(frozen=True)
class CatalogRecord:
    passport: Passport
    marks: Mapping[str, Marks] = field(default_factory=dict)  # by URN
    moves: tuple[ColumnMove, ...] = ()
    alarm: bool | None = None  # DataHub's own incident on the dataset: active, resolved, or not wanted
    table_move: TableMove | None = None


@dataclass(frozen=True)
class Writeback:
    """How far a record has been written and read back."""

    phase: WritebackPhase
    problems: tuple[str, ...] = ()  # what could not be written or confirmed; if VERIFIED, only marks downstream
    retry_after: float | None = None  # seconds, where the server said how long to wait
