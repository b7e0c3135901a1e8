"""What a change touches, and how much that matters."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum


class Grade(StrEnum):
    CONFIRMED = "confirmed"
    POSSIBLE = "possible"


class Basis(StrEnum):
    """The strongest evidence that an asset is affected."""

    SQL = "sql"
    COLUMN_LINEAGE = "column_lineage"
    NAME = "name"
    TABLE_LINEAGE = "table_lineage"
    NOT_RULED_OUT = "not_ruled_out"  # what is known points away from it, but could hide a use such as a filter


@dataclass(frozen=True)
class Asset:
    urn: str
    kind: str  # DataHub's entity type: dataset, chart, dashboard, dataJob, assertion, mlFeature, mlModel…
    name: str
    path: tuple[str, ...]  # the shortest chain of URNs from the changed dataset to this asset, with both ends
    grade: Grade
    basis: Basis
    reason: str  # in words: "filters on user_id in models/known_orders.sql:1"
    parents: tuple[str, ...] = ()  # every affected asset that it reads, the changed dataset included
    columns: tuple[str, ...] = ()  # its own columns that are known to come from the changed ones
    owners: tuple[str, ...] = ()
    siblings: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    repo: str | None = None  # the configured repository that builds it
    file: str | None = None
    in_catalog: bool = True  # false for a model that only its repository knows; nothing is written to it
    whole: bool = False  # all that it holds is affected, as when it filters on the column
    reads: tuple[str, ...] | None = None  # the affected columns that it takes from its parents; None if not known
    terms: tuple[str, ...] = ()  # glossary terms
    queries: int = 0  # in the catalog's latest usage record

    @property
    def distance(self) -> int:
        return len(self.path) - 1


def below(assets: Iterable[Asset], urns: Iterable[str]) -> set[str]:
    """These URNs, with those of all the assets that depend on them."""
    children = defaultdict(list)
    for asset in assets:
        for parent in asset.parents:
            children[parent].append(asset.urn)
    found, pending = set(), list(urns)
    while pending:
        if (urn := pending.pop()) not in found:
            found.add(urn)
            pending += children[urn]
    return found


@dataclass(frozen=True)
class LineageReader:
    """A file that takes a changed column by the catalog's column lineage, and is not seen to read the table."""

    repo: str
    path: str
    column: str  # folded
    name: str  # of the dataset or job that the lineage is of


@dataclass(frozen=True)
class Impact:
    assets: tuple[Asset, ...] = ()
    gaps: tuple[str, ...] = ()  # evidence that is missing, in words; with any, "no assets" is not "harmless"
    owners: tuple[str, ...] = ()  # of the changed dataset itself
    lineage_readers: tuple[LineageReader, ...] = field(default=(), kw_only=True)
    labels: tuple[str, ...] = ()  # the tags and glossary terms of the changed columns
    cleared: tuple[str, ...] = ()  # known to be out of reach: fixed by their owners, removed, or its own siblings
    unaffected: tuple[str, ...] = ()  # models whose SQL was read, and does not use the change
    siblings: tuple[str, ...] = ()  # of the changed dataset itself

    @property
    def readers_by_repo(self) -> dict[str, set[str]]:
        """The affected files that a repository's own code shows to be affected."""
        found, unseen = defaultdict(set), {(each.repo, each.path) for each in self.lineage_readers}
        for asset in self.assets:
            if asset.repo and asset.file and asset.basis is not Basis.NAME and (asset.repo, asset.file) not in unseen:
                found[asset.repo].add(asset.file)
        return dict(found)


class Decision(StrEnum):
    PASS = "PASS"
    PASS_WITH_REMEDIATION = "PASS_WITH_REMEDIATION"
    REVIEW = "REVIEW"
    BLOCK = "BLOCK"


@dataclass(frozen=True)
class Term:
    label: str
    points: int


@dataclass(frozen=True)
class AssetRisk:
    urn: str
    terms: tuple[Term, ...]
    score: int
    shielded: bool  # whether the patch keeps the change from reaching it


@dataclass(frozen=True)
class Risk:
    original: int
    residual: int
    decision: Decision
    reason: str  # why this decision, in words
    terms: tuple[Term, ...] = ()  # the sum that gives `original`
    assets: tuple[AssetRisk, ...] = ()

    @property
    def exposed(self) -> frozenset[str]:
        """The URNs of the assets that no repair protects."""
        return frozenset(asset.urn for asset in self.assets if not asset.shielded)
