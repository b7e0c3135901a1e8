"""One repository's repairs at one commit, taken from the cache where that still holds."""

from cascade_action.analysis import RepoChanges, RepoRepair, RepoSnapshot, Resolver
from cascade_action.analysis.cache import StoredRepair
from cascade_action.analysis.fetching import snapshot_at
from cascade_action.analysis.repo_repair import repair_repo
from cascade_action.catalog.answers import RecordingCatalog
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.journal import Keys
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.tasks import Base
from cascade_action.util import metrics
from cascade_action.util.lazy import cached_property


class CachedRepairs:
    """For one thread at a time."""

    def __init__(self, repo: HostedRepo, base: Base, services: Services, catalog: RecordingCatalog, keys: Keys) -> None:
        self.base = base
        self._repo, self._services, self._catalog = repo, services, catalog
        self._used = RecordingCatalog(catalog)  # by the snapshot, which remembers answers from repair to repair
        self._keys = keys

    @cached_property
    def snapshot(self) -> RepoSnapshot:
        config = self._services.config
        tables = Resolver(self._used, config).tables
        return snapshot_at(self._repo, self.base.commit, config, tables, self._services.suggest)

    def _key(self, changes: RepoChanges) -> str:
        return self._services.repairs.key(self.base.tree, changes, self._keys)

    def stored(self, changes: RepoChanges) -> StoredRepair | None:
        return self._services.repairs.get(self._repo.name, self._key(changes))

    def current(self, changes: RepoChanges, since: int) -> StoredRepair | None:
        stored = self.stored(changes)
        return stored if stored and stored.holds(changes, self._catalog, since) else None

    def make(self, changes: RepoChanges, now: int) -> StoredRepair:
        metrics.REPAIRS.inc()
        postponed = self._postponed()
        repair = repair_repo(self.snapshot, changes, self._used, self._services.config)
        is_final = not self._used.has_failed and self._postponed() == postponed
        stored = StoredRepair(self._key(changes), repair, self._used.answers(), now, is_final)
        self._services.repairs.put(self._repo.name, stored)
        return stored

    def repair(self, changes: RepoChanges, now: int) -> RepoRepair:
        return (self.current(changes, now) or self.make(changes, now)).repair

    def _postponed(self) -> int:
        return self._services.suggest.allowance.postponed if self._services.suggest else 0
