"""The affected assets as a page shows them: each with its risk, counted by owner and searched."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cascade_action.model.impact import Asset, AssetRisk
from cascade_action.model.urns import short_name
from cascade_action.report import words
from cascade_action.report.view import IncidentView


@dataclass(frozen=True)
class Row:
    asset: Asset
    risk: AssetRisk | None

    @property
    def protected(self) -> bool:
        return self.risk is not None and self.risk.shielded

    @property
    def owners(self) -> list[str]:
        return [short_name(owner) for owner in self.asset.owners] or [words.NO_OWNER]


def rows_of(view: IncidentView) -> list[Row]:
    risks = {risk.urn: risk for _, risk in view.scores}
    return [Row(asset, risks.get(asset.urn)) for asset in view.affected]


def owner_counts(rows: Sequence[Row]) -> list[tuple[str, int]]:
    return Counter(owner for row in rows for owner in row.owners).most_common()


def matching(rows: Sequence[Row], search: str, owner: str) -> list[Row]:
    wanted = search.strip().casefold()
    return [
        row
        for row in rows
        if (not owner or owner in row.owners)
        and wanted in " ".join((row.asset.name, words.kind_of(row.asset), *row.owners)).casefold()
    ]
