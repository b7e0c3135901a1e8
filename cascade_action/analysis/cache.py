"""Keeps each repository's repairs in the journal, for as long as nothing that they were made from changes."""

import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from cascade_action.analysis.repo_repair import RepoChanges, RepoRepair
from cascade_action.catalog.answers import Answers, RecordingCatalog
from cascade_action.config.settings import Config
from cascade_action.journal import Journal, Keys, key_of

_LIBRARIES = ("duckdb", "jinja2", "pyyaml", "sqlglot")
_OF_ONE_PROCESS = {"state_dir", "catalog_file", "risk_rules", "metrics_host", "metrics_port", "parallel_repos"}
_SPARE = 8  # repairs kept of a repository, beside one for each pull request


def version_of(config: Config) -> str:
    """A digest of the release and the settings. Processes that agree on it give the same results."""
    return key_of(_release(), config.model_dump_json(exclude=_OF_ONE_PROCESS))


@cache
def _release() -> str:
    """Of the files themselves, since an install from git keeps its version number from commit to commit."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    code = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    return key_of(code, *map(version, _LIBRARIES))


@dataclass(frozen=True)
class StoredRepair:
    key: str
    repair: RepoRepair
    answers: tuple[Answers, ...]
    made: int
    is_final: bool  # not if the catalog or the language model left a question open, which is then asked again

    def holds(self, changes: RepoChanges, catalog: RecordingCatalog, since: int) -> bool:
        """Whether making it again would give the same. One that is not final must have been made `since`."""
        is_same = self.repair.outputs_gone == changes.outputs_gone_from(self.repair.patch)
        return is_same and (self.is_final or self.made >= since) and catalog.still_gives(self.answers)


class RepairCache:
    def __init__(self, journal: Journal, config: Config) -> None:
        self._cache = journal.cache
        self.version = version_of(config)
        self._kept = {repo.name: repo.max_open_prs + _SPARE for repo in config.repos}

    def key(self, tree: str, changes: RepoChanges, keys: Keys) -> str:
        return key_of(self.version, tree, changes.plans, tuple(map(keys.of, changes.follows)))

    def get(self, repo: str, key: str) -> StoredRepair | None:
        """As it was stored, whatever has happened since."""
        return self._cache.get(StoredRepair, f"repairs in {repo}", key)

    def put(self, repo: str, stored: StoredRepair) -> None:
        self._cache.put(f"repairs in {repo}", stored.key, stored, self._kept[repo])
