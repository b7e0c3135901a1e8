"""Chooses a repository's forge from its configuration. Nothing here touches the network or the disk."""

from pathlib import Path

from cascade_action.config.settings import Mode, RepoConfig
from cascade_action.forge.dry_run import DryRunForge
from cascade_action.forge.local import LocalForge
from cascade_action.forge.protocol import Forge, WriteLog
from cascade_action.git.checkout import Checkout


def open_forge(repo: RepoConfig, state_dir: Path, mode: Mode, log: WriteLog | None = None) -> tuple[Checkout, Forge]:
    checkout, forge = _real_forge(repo, state_dir, log)
    checkout.branch_prefix = repo.branch_prefix
    if mode is Mode.APPLY:
        return checkout, forge
    return checkout, DryRunForge(checkout, state_dir / "planned" / repo.name, repo.branch, forge)


def _real_forge(repo: RepoConfig, state_dir: Path, log: WriteLog | None) -> tuple[Checkout, Forge]:
    folder = state_dir / "checkouts" / f"{repo.name}.git"
    if repo.forge.type == "local":
        token = repo.forge.token
        checkout = Checkout(folder, repo.url, lambda: token.get_secret_value() if token else None)
        return checkout, LocalForge(checkout, state_dir / "pull_requests" / repo.name, repo.branch)

    # PyGithub is slow to import, and a local forge has no use for it.
    from cascade_action.forge.github.api import Api
    from cascade_action.forge.github.forge import GitHubForge

    api = Api(repo.forge, log=log)
    checkout = Checkout(folder, repo.url, api.token)
    return checkout, GitHubForge(checkout, api, repo)
