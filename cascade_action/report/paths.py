"""Paths as the page, the passport and a check show them: from the repository's root, and not from `project_dir`."""

import posixpath
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from cascade_action.config.settings import RepoConfig
from cascade_action.model.check import Accepted, Evidence
from cascade_action.model.impact import Asset, Impact
from cascade_action.model.incident import Incident, Progress
from cascade_action.model.patch import Findings, Proof
from cascade_action.report.diffs import FileDiff, read_diff

_CODE = r"`[^`]*`"
_FILE_NAME = r"(?!/)[\w./@+-]*\.[A-Za-z]\w*"
# By its look alone. A bare `orders.sql` may be a column, and a bare `profiles.yml` may be meant in general.
_PATH = re.compile(r"[^/]+/.+|.+\.(?:sqlx?|ya?ml|lkml|py|ipynb|js):\d+")

_Reasoned = TypeVar("_Reasoned", Evidence, Accepted)


@dataclass(frozen=True)
class Roots:
    repos: Sequence[RepoConfig]

    def incident(self, incident: Incident) -> Incident:
        """The incident with its paths from the root, but for those in its diffs, which `diff` gives."""
        if not any(repo.prefix for repo in self.repos):
            return incident
        impact = incident.impact and self._impact(incident.impact)
        return replace(incident, impact=impact, progress=tuple(map(self._progress, incident.progress)))

    def evidence(self, evidence: Evidence) -> Evidence:
        if not any(repo.prefix for repo in self.repos):
            return evidence
        reworded = self._rewording(evidence)

        def with_reasons(holder: _Reasoned) -> _Reasoned:
            breaches = tuple(replace(breach, detail=reworded(breach.detail)) for breach in holder.breaches)
            return replace(holder, breaches=breaches, gaps=tuple(map(reworded, holder.gaps)))

        return replace(
            with_reasons(evidence),
            tables=tuple(replace(table, impact=self._impact(table.impact)) for table in evidence.tables),
            runs=tuple(replace(run, not_run=reworded(run.not_run)) for run in evidence.runs),
            repairs=tuple(map(self._progress, evidence.repairs)),
            accepted=tuple(map(with_reasons, evidence.accepted)),
        )

    def diff(self, progress: Progress) -> list[FileDiff]:
        return [replace(file, path=self._path(progress.repo, file.path)) for file in read_diff(progress.findings.diff)]

    def _path(self, name: str | None, path: str) -> str:
        prefix = next((repo.prefix for repo in self.repos if repo.name == name), "")
        return posixpath.normpath(prefix + path) if prefix else path

    def _sentence(self, repo: str | None, text: str, files: Collection[str], only_these: bool = False) -> str:
        """The text with these files from the root, and any other word that looks like a path. Code in backticks stays.

        `the meta in models/a.yml:2 names it` gives `the meta in transform/models/a.yml:2 names it`.
        """

        def rooted(found: re.Match[str]) -> str:
            path, line = found["path"], found["line"] or ""
            is_path = path and (path in files or (not only_these and _PATH.fullmatch(path + line)))
            return self._path(repo, path) + line if is_path else found[0]

        return _file_names(text, files).sub(rooted, text)

    def _progress(self, progress: Progress) -> Progress:
        repo, findings = progress.repo, progress.findings
        files = _files(findings)

        def proof(each: Proof) -> Proof:
            executed = replace(each.executed, detail=self._sentence(repo, each.executed.detail, files))
            return replace(each, path=self._path(repo, each.path), executed=executed)

        rooted = replace(
            findings,
            changed=tuple(self._path(repo, path) for path in findings.changed),
            leftovers=tuple(
                replace(each, path=self._path(repo, each.path), reason=self._sentence(repo, each.reason, files))
                for each in findings.leftovers
            ),
            proofs=tuple(map(proof, findings.proofs)),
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
        return replace(asset, name=name, file=file, reason=self._sentence(asset.repo, asset.reason, [asset.file]))

    def _rewording(self, evidence: Evidence) -> Callable[[str], str]:
        """For a check's sentences. Each quotes an asset's reason, or is about the checked repository.

        Only the project's known files are changed in the latter, since a migration's path starts at the root already.
        """
        assets = (asset for table in evidence.tables for asset in table.impact.assets)
        quoted = {asset.reason: asset for asset in assets if asset.file}
        own = (path for each in evidence.repairs if each.repo == evidence.repo for path in _files(each.findings))
        files = {*own, *evidence.named_files, *(run.path for run in evidence.runs)}

        def reworded(text: str) -> str:
            if asset := next((asset for reason, asset in quoted.items() if text.endswith(reason)), None):
                return self._sentence(asset.repo, text, [asset.file or ""])
            return self._sentence(evidence.repo, text, files, only_these=True)

        return reworded


def named_files(evidence: Evidence, files: Collection[str]) -> tuple[str, ...]:
    """Those of the project's files that a check's sentences name."""
    details = (breach.detail for breach in evidence.breaches)
    text = "\n".join([*details, *evidence.gaps, *(run.not_run for run in evidence.runs)])
    return tuple(sorted({found["path"] for found in _file_names(text, files).finditer(text) if found["path"] in files}))


def _file_names(text: str, files: Collection[str]) -> re.Pattern[str]:
    """Matches code in backticks, or else a `path` and its `line`. A path with a space has to be among `files`."""
    names = "|".join([*(re.escape(path) for path in files if " " in path and path in text), _FILE_NAME])
    return re.compile(rf"{_CODE}|(?<![^\s(])(?P<path>{names})(?P<line>:\d+)?(?=[.,;:)]*(?:\s|$))")


def _files(findings: Findings) -> set[str]:
    return {*findings.changed, *(each.path for each in findings.leftovers), *(each.path for each in findings.proofs)}
