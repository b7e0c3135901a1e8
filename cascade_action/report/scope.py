"""What a change reaches, as the reviewer of one repository sees it: that repository's files, and all else."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from cascade_action.model.impact import Asset, Grade, below
from cascade_action.model.incident import Incident
from cascade_action.model.patch import Findings, Outcome
from cascade_action.report import assets
from cascade_action.report.view import doubts
from cascade_action.util.lazy import cached_property


@dataclass(frozen=True)
class RepoScope:
    repo: str
    incidents: Sequence[Incident]
    findings: Findings

    @cached_property
    def affected(self) -> list[Asset]:
        return assets.affected(self.incidents, self.repo)

    @cached_property
    def here(self) -> list[Asset]:
        return [asset for asset in self.affected if asset.repo == self.repo]

    @cached_property
    def elsewhere(self) -> list[Asset]:
        return [asset for asset in self.affected if asset.repo != self.repo]

    @cached_property
    def broken_files(self) -> list[str]:
        """The files that break first, and not only because a model above them does, with tests last.

        The impact also remembers what has been fixed since, so the findings say which files these can be.
        """
        proved = [proof.path for proof in self.findings.proofs]
        paths = {*proved, *self.findings.changed, *(leftover.path for leftover in self.findings.leftovers)}
        broken = [asset for asset in self.here if asset.grade is Grade.CONFIRMED and asset.file in paths]
        downstream = below(self.affected, (asset.urn for asset in broken))
        first = (each.file or "" for each in broken if each.distance == 1 or downstream.isdisjoint(each.parents))
        known = {asset.file for asset in self.here if asset.grade is Grade.CONFIRMED}
        return sorted(dict.fromkeys((*first, *(path for path in proved if path not in known))), key=_is_test)

    @property
    def reads_changed_table(self) -> bool:
        """False if the change gets here only through other models."""
        return not self.here or any(asset.distance == 1 for asset in self.here)

    @cached_property
    def consumers(self) -> list[Asset]:
        """The affected assets elsewhere that depend on this repository."""
        reached = below(self.affected, (asset.urn for asset in self.here))
        return [asset for asset in self.elsewhere if asset.urn in reached]

    @property
    def has_failed(self) -> bool:
        runs = (self.findings.built, *(proof.executed for proof in self.findings.proofs))
        return any(run.outcome is Outcome.FAILED for run in runs)

    @cached_property
    def _exposed(self) -> set[str]:
        return {urn for incident in self.incidents if incident.risk for urn in incident.risk.exposed}

    def unprotected(self, among: Sequence[Asset]) -> list[Asset]:
        return [asset for asset in among if asset.urn in self._exposed]

    @cached_property
    def unexplained(self) -> list[Asset]:
        """The unprotected assets here, unless a failed run, a question or a leftover already says what to do."""
        if self.has_failed or doubts(self.incidents):
            return []
        left = {leftover.path for leftover in self.findings.leftovers}
        explained = below(self.affected, (asset.urn for asset in self.here if asset.file in left))
        return [asset for asset in self.unprotected(self.here) if asset.urn not in explained]


def _is_test(path: str) -> bool:
    return not {"test", "tests", "data-tests", "data_tests"}.isdisjoint(PurePosixPath(path).parts)
