"""Patches as a repository's `format_command` leaves them, taken from the cache where that still holds."""

from collections.abc import Sequence

from cascade_action.analysis import Resolver
from cascade_action.analysis.fetching import snapshot_at
from cascade_action.analysis.formatting import formatted, tables_after
from cascade_action.errors import Interrupted
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.git.formatter import FormatterOutput
from cascade_action.journal import key_of
from cascade_action.model.change import TableChange
from cascade_action.model.patch import Patch
from cascade_action.reconcile.repo_work import RepoWork
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.tasks import Base

FORMATTED = "formatter's outputs in"  # how the names of those groups in the cache start
_KEPT_FOR_EACH_PULL_REQUEST = 4


class CachedFormatting:
    """For a repository's worker. The command runs once for the same edits, whatever else the default branch gets."""

    def __init__(self, repo: HostedRepo, services: Services, work: RepoWork) -> None:
        self._repo, self._services, self._work, self._cache = repo, services, work, services.journal.cache
        self._kept = repo.config.max_open_prs * _KEPT_FOR_EACH_PULL_REQUEST
        self._outputs, self._failures = f"{FORMATTED} {repo.name}", f"formatter's failures in {repo.name}"

    def formatted(self, patch: Patch, base: Base, changes: Sequence[TableChange]) -> Patch:
        if not (self._repo.config.format_command and patch.edits):
            return patch
        services, output = self._services, self._output(patch, base)
        group, key = f"formatted in {self._repo.name}", key_of(services.repairs.version, base.tree, patch, output)
        if (result := self._cache.get(Patch, group, key)) is None:
            tables = tables_after(Resolver(services.catalog, services.config).tables, changes)
            result = formatted(patch, output, snapshot_at(self._repo, base.commit, services.config, tables), changes)
            self._cache.put(group, key, result, self._kept)
        return result

    def forget_failures(self) -> bool:
        """So that the command runs again. Returns whether there were any."""
        return bool(self._repo.config.format_command) and self._cache.forget(self._failures)

    def _output(self, patch: Patch, base: Base) -> FormatterOutput:
        """A success outlasts an upgrade or another setting, as a formatter may not write the same twice."""
        given = FormatterOutput({edit.path: edit.after for edit in patch.edits})  # so the key tells the stored shape
        key = key_of(self._repo.config.format_command or "", given)
        success, failure = (self._outputs, key), (self._failures, self._services.repairs.version + key)
        if stored := self._cache.get(FormatterOutput, *success) or self._cache.get(FormatterOutput, *failure):
            return stored
        output = self._repo.run_formatter(base.commit, patch.edits)
        self._cache.put(*(failure if output.failure else success), output, self._kept)
        if self._work.is_outdated():
            raise Interrupted("an incident changed while its repair was formatted")
        return output
