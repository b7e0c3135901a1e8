"""Chooses a repository's forge from its configuration. Nothing here touches the network or the disk."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from cascade_action.config.settings import Mode, RepoConfig
from cascade_action.errors import CascadeError
from cascade_action.forge.dry_run import DryRunForge
from cascade_action.forge.local import LocalForge
from cascade_action.forge.protocol import Forge, WriteLog
from cascade_action.git.checkout import Checkout
from cascade_action.git.command import TOKEN_USER


def open_forge(repo: RepoConfig, state_dir: Path, mode: Mode, log: WriteLog | None = None) -> tuple[Checkout, Forge]:
    checkout, forge = _real_forge(repo, state_dir, log)
    checkout.branch_prefix = repo.branch_prefix
    if mode is Mode.APPLY:
        return checkout, forge
    return checkout, DryRunForge(checkout, state_dir / "planned" / repo.name, repo.branch, forge)


def _real_forge(repo: RepoConfig, state_dir: Path, log: WriteLog | None) -> tuple[Checkout, Forge]:
    def checkout_with(token: Callable[[], str | None], user: str = TOKEN_USER) -> Checkout:
        return Checkout(state_dir / "checkouts" / f"{repo.name}.git", repo.url, token, user)

    # The clients are slow to import, so only the one in use is.
    if repo.forge.type == "github":
        from cascade_action.forge.github.api import GitHubApi
        from cascade_action.forge.github.forge import GitHubForge

        github = GitHubApi(repo.forge, log=log)
        return (checkout := checkout_with(github.token)), GitHubForge(checkout, github, repo)

    if repo.forge.type == "gitea":
        from cascade_action.forge.gitea.api import GiteaApi
        from cascade_action.forge.gitea.forge import GiteaForge

        gitea = GiteaApi(repo.forge, log=log)
        return (checkout := checkout_with(gitea.token)), GiteaForge(checkout, gitea, repo)

    if repo.forge.type == "gitlab":
        if find_spec("gitlab") is None:
            raise CascadeError(
                f"{repo.name} has `type: gitlab`, which needs the `gitlab` extra; "
                "in a clone of Cascade: pip install '.[gitlab]'"
            )
        from cascade_action.forge.gitlab.api import GitLabApi
        from cascade_action.forge.gitlab.forge import GitLabForge

        gitlab = GitLabApi(repo.forge, log=log)
        return (checkout := checkout_with(gitlab.token, "oauth2")), GitLabForge(checkout, gitlab, repo)

    token = repo.forge.token
    checkout = checkout_with(lambda: token.get_secret_value() if token else None)
    return checkout, LocalForge(checkout, state_dir / "pull_requests" / repo.name, repo.branch)
