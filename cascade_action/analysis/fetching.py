"""Snapshots of configured repositories, from git."""

from collections.abc import Iterable

from cascade_action.analysis.snapshot import RepoSnapshot
from cascade_action.config.settings import Config, RepoConfig
from cascade_action.errors import CascadeError, Failures
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.repair import Suggest, TableLookup


def snapshot_at(
    repo: HostedRepo, commit: str, config: Config, tables: TableLookup, suggest: Suggest | None = None
) -> RepoSnapshot:
    files, prefix = repo.checkout.files(commit), repo.config.prefix
    if prefix and not any(path.startswith(prefix) for path in files):
        raise CascadeError(f"{repo.config.url} has no folder {prefix[:-1]} at {commit[:12]}; check `project_dir`")
    return RepoSnapshot(repo.config, commit, files, config, tables, suggest)


def fetch_snapshots(
    repos: Iterable[RepoConfig], config: Config, tables: TableLookup, suggest: Suggest | None = None
) -> tuple[list[RepoSnapshot], Failures]:
    """Each repository at its default branch, and why the others cannot be read."""
    snapshots, failures = [], Failures()
    for repo in repos:
        with failures.boundary(repo.name):
            hosted = HostedRepo(repo, config)
            snapshots.append(snapshot_at(hosted, hosted.refresh(), config, tables, suggest))
    return snapshots, failures
