"""`cascade init`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cascade_action.cli.options import config_option
from cascade_action.errors import CascadeError

if TYPE_CHECKING:
    from cascade_action.git.working_copy import WorkingCopy
    from cascade_action.onboarding.guess import Guess

_LOCAL = "local: branches, but no pull requests; --forge names one that the remote does not"


@click.command()
@config_option
@click.option("--workflow", is_flag=True, help="Also write the CI file that checks each pull request.")
@click.option(
    "--forge",
    type=click.Choice(["github", "gitlab", "gitea", "local"], case_sensitive=False),
    help="What hosts the remote, if its name does not tell. Forgejo is gitea.",
)
@click.option("--api-url", metavar="URL", help="The forge's API, if it is not at the root of the remote's host.")
def init(config_path: Path, workflow: bool, forge: str | None, api_url: str | None) -> None:
    """Write a pipeline in dry-run mode.

    In a checkout, it guesses the repository, its forge, its dbt projects, their dialect and what they build.
    Other code beside them, such as DAGs or LookML, gets an entry too.
    It overwrites nothing, and connects to nothing.

    \b
    Examples:
      cascade init
      cascade init --workflow
      cascade init -c deploy/cascade.yaml
      cascade init --forge gitlab --api-url https://example.com/gitlab/api/v4
    """
    from cascade_action.config.pipeline_file import SUFFIXES
    from cascade_action.git.working_copy import WorkingCopy
    from cascade_action.onboarding.guess import guess_repos, remote_url
    from cascade_action.onboarding.hosting import guess_hosting

    if config_path.suffix not in SUFFIXES:
        raise CascadeError(f"`datahub actions` would not read {config_path}; end the name with .yaml")
    try:
        checkout = WorkingCopy(Path.cwd())
    except CascadeError as error:
        if workflow:
            raise CascadeError(f"the workflow belongs in a checkout: {error}") from None
        if forge or api_url:
            raise CascadeError(f"--forge and --api-url describe a checkout's remote: {error}") from None
        click.echo(f"Nothing is guessed: {error}", err=True)
        checkout = None
    hosting = guess_hosting(remote_url(checkout), forge, api_url) if checkout else None
    if checkout and workflow:
        _write_workflow(checkout, config_path, hosting.type if hosting else forge or "github")
    if not _write_pipeline(guess_repos(checkout, hosting) if checkout else [], config_path):
        if not workflow:
            raise CascadeError(f"{config_path} exists already; move it away, or name another file with -c")
        click.echo(f"Kept {config_path} as it is.")


def _write_workflow(checkout: "WorkingCopy", config_path: Path, forge: str) -> None:
    from cascade_action.onboarding import scaffold

    if not config_path.resolve().is_relative_to(checkout.root):
        raise CascadeError(f"the workflow can read only files of the repository, and {config_path} is outside it")
    workflow = scaffold.workflow_for(forge)
    text = workflow.text(config_path.resolve().relative_to(checkout.root).as_posix())
    path = Path(os.path.relpath(checkout.root / workflow.path))
    if not scaffold.write_new(path, text):
        raise CascadeError(f"{path} exists already; move it away, or leave out --workflow")
    click.echo(f"Wrote {path}. {workflow.next_step}")


def _write_pipeline(repos: list["Guess"], path: Path) -> bool:
    from cascade_action.onboarding import scaffold

    if not scaffold.write_new(path, scaffold.pipeline_text(repos, path.name)):
        return False
    click.echo(f"Wrote {path}, in dry-run mode.")
    for repo in repos:
        _print_guess(repo)
    variables = ["DATAHUB_GMS_URL", "DATAHUB_GMS_TOKEN", "KAFKA_BOOTSTRAP_SERVER", "SCHEMA_REGISTRY_URL"]
    variables += {repo.hosting.token_variable for repo in repos if repo.hosting}
    steps = [
        "Check the guesses, and add .cascade/ to .gitignore." if repos else "Fill in `repos`.",
        f"Set {', '.join(variables)}.",
        f"Run `cascade doctor{'' if path == Path('cascade.yaml') else f' -c {path}'}`.",
    ]
    click.echo("\nNext:\n" + "\n".join(f"  {number}. {step}" for number, step in enumerate(steps, 1)))
    return True


def _print_guess(repo: "Guess") -> None:
    facts = {
        "url": f"{repo.url} ({repo.branch})",
        "project": repo.project_dir + (f", less {', '.join(repo.exclude)}" if repo.exclude else ""),
        "dialect": repo.dialect or "not found; it will follow each dataset's platform",
        "datasets": ", ".join(repo.datasets) or "not found; add the globs of what it builds",
        "forge": f"{repo.hosting.type}, {repo.hosting.repository}" if repo.hosting else _LOCAL,
    }
    click.secho(f"\n{repo.name}", bold=True)
    for name, fact in facts.items():
        click.echo(f"  {name:<9} {fact}")
