"""A configured repository, with its checkout and its forge."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from cascade_action.config.settings import Config, RepoConfig
from cascade_action.forge.factory import open_forge
from cascade_action.model.patch import FileEdit
from cascade_action.repair import Codebase, Settings, TableLookup


class HostedRepo:
    def __init__(self, repo: RepoConfig, config: Config) -> None:
        self.config = repo
        self.name = repo.name
        self.strategy = repo.strategy or config.strategy
        self.checkout, self.forge = open_forge(repo, config.state_dir, config.mode)

    def refresh(self) -> str:
        """Fetches, and returns the commit of the default branch."""
        return self.checkout.refresh(self.config.branch)

    def project(self, commit: str, tables: TableLookup, dialect: str | None = None) -> Codebase:
        """`dialect` counts only where the repository sets none."""
        settings = replace(settings_of(self.config), dialect=self.config.dialect or dialect)
        return Codebase(self.checkout.files(commit, self.config.project_dir), settings, tables)

    def commit(self, parent: str, edits: Iterable[FileEdit], message: str, time: int) -> str:
        return self.checkout.commit(parent, {self.from_root(edit.path): edit.after for edit in edits}, message, time)

    def from_root(self, path: str) -> str:
        """A path within the project, as a path within the repository."""
        return str(PurePosixPath(self.config.project_dir, path))


def settings_of(repo: RepoConfig) -> Settings:
    return Settings(dialect=repo.dialect, database=repo.database, schema=repo.default_schema)
