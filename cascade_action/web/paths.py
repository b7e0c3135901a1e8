"""Paths as the page shows them: from the repository's root, where the journal has them from `project_dir`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from cascade_action.analysis.files import from_root
from cascade_action.config.settings import RepoConfig
from cascade_action.model.check import Evidence
from cascade_action.model.impact import Asset, Impact
from cascade_action.model.incident import Incident, Progress
from cascade_action.report.diffs import FileDiff, read_diff


@dataclass(frozen=True)
class Roots:
    repos: Sequence[RepoConfig]

    def incident(self, incident: Incident) -> Incident:
        """All but its diffs, which `diff` reads."""
        impact = incident.impact and self._impact(incident.impact)
        return replace(incident, impact=impact, progress=tuple(map(self._progress, incident.progress)))

    def evidence(self, evidence: Evidence) -> Evidence:
        reworded = self._rewording(evidence)
        return replace(
            evidence,
            tables=tuple(replace(table, impact=self._impact(table.impact)) for table in evidence.tables),
            breaches=tuple(replace(breach, detail=reworded(breach.detail)) for breach in evidence.breaches),
            gaps=tuple(map(reworded, evidence.gaps)),
            repairs=tuple(map(self._progress, evidence.repairs)),
        )

    def diff(self, progress: Progress) -> list[FileDiff]:
        return [replace(file, path=self._path(progress.repo, file.path)) for file in read_diff(progress.findings.diff)]

    def _path(self, name: str | None, path: str) -> str:
        repo = next((each for each in self.repos if each.name == name), None)
        return from_root(repo, path) if repo and repo.prefix else path

    def _progress(self, progress: Progress) -> Progress:
        repo, findings = progress.repo, progress.findings
        rooted = replace(
            findings,
            changed=tuple(self._path(repo, path) for path in findings.changed),
            leftovers=tuple(replace(each, path=self._path(repo, each.path)) for each in findings.leftovers),
            proofs=tuple(replace(each, path=self._path(repo, each.path)) for each in findings.proofs),
        )
        return replace(progress, findings=rooted)

    def _impact(self, impact: Impact) -> Impact:
        readers = tuple(replace(each, path=self._path(each.repo, each.path)) for each in impact.lineage_readers)
        return replace(impact, assets=tuple(map(self._asset, impact.assets)), lineage_readers=readers)

    def _asset(self, asset: Asset) -> Asset:
        if not asset.file:
            return asset
        file = self._path(asset.repo, asset.file)
        name = file if asset.name == asset.file else asset.name
        return replace(asset, name=name, file=file, reason=asset.reason.replace(f" {asset.file}", f" {file}"))

    def _rewording(self, evidence: Evidence) -> Callable[[str], str]:
        """For a check's sentences, which quote an asset's reason or begin with a file of the checked repository."""
        assets = (asset for table in evidence.tables for asset in table.impact.assets)
        reasons = {asset.reason: new for asset in assets if (new := self._asset(asset).reason) != asset.reason}
        own = [each.findings for each in evidence.repairs if each.repo == evidence.repo]
        files = {path for each in own for path in (*each.changed, *(leftover.path for leftover in each.leftovers))}

        def reworded(text: str) -> str:
            if quoted := next((reason for reason in reasons if reason in text), None):
                text = text.replace(quoted, reasons[quoted])
            first, space, rest = text.partition(" ")
            return self._path(evidence.repo, first) + space + rest if first in files else text

        return reworded
