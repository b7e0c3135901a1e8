"""`cascade check`: judges a change before it merges."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cascade_action.cli import NEEDS_PERSON
from cascade_action.cli.options import config_option, console, json_option, print_json

if TYPE_CHECKING:
    from cascade_action.check.candidate import Candidate
    from cascade_action.config.settings import Config, RepoConfig
    from cascade_action.model.check import Evidence

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}


@dataclass(frozen=True)
class _Request:
    folder: Path
    name: str | None
    base: str | None
    head: str | None
    diff: Path | None
    manifests: tuple[Path, Path] | None
    pr: int | None
    stack: bool
    require_repair: bool
    passport: bool
    evidence_file: Path | None

    def __post_init__(self) -> None:
        if sum(map(bool, (self.head, self.diff, self.manifests))) > 1:
            raise click.UsageError("give only one of --head, --diff and --manifests")
        if self.manifests and self.base:
            raise click.UsageError("--manifests takes the base as its first file; leave out --base")
        if self.pr and (self.diff or self.manifests):
            raise click.UsageError("--pr judges the pull request's own commits; leave out --diff and --manifests")
        if self.stack and not self.pr:
            raise click.UsageError("--stack needs --pr, the pull request to stack the repair on")

    def repo(self, config: "Config") -> "RepoConfig":
        from cascade_action.check.candidate import named_repo, repo_of
        from cascade_action.git.working_copy import WorkingCopy

        if self.name:
            return named_repo(config, self.name)
        if len(config.repos) == 1 and (self.pr or self.manifests):  # these need no checkout
            return config.repos[0]
        return repo_of(config, WorkingCopy(self.folder))

    def candidate(self, repo: "RepoConfig") -> "Candidate":
        from cascade_action.check.candidate import from_commits, from_diff
        from cascade_action.check.manifests import from_manifests
        from cascade_action.git.working_copy import WorkingCopy

        if self.manifests:
            return from_manifests(repo, *self.manifests)
        git = WorkingCopy(self.folder)
        if self.diff:
            return from_diff(repo, git, self.base or "HEAD", self.diff)
        default = f"origin/{repo.branch}" if git.has(f"origin/{repo.branch}") else repo.branch
        return from_commits(repo, git, self.base or default, self.head or "HEAD")


@click.command()
@config_option
@click.option(
    "--repo",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="A checkout of a configured repository. Default: the current folder.",
)
@click.option("--name", help="The repository's name in the pipeline, if its remotes do not tell.")
@click.option("--base", metavar="REV", help="Default: the repository's configured branch; with --diff, HEAD.")
@click.option("--head", metavar="REV", help="Default: HEAD.")
@click.option("--diff", type=_FILE, help="Judge this output of `git diff`, applied to the base.")
@click.option("--manifests", type=_FILE, nargs=2, metavar="BASE HEAD", help="Judge two compiled dbt manifests.")
@click.option("--pr", type=click.IntRange(1), metavar="N", help="Judge a pull request; in apply mode, report on it.")
@click.option("--stack", is_flag=True, help="Open the repair as a pull request on top of --pr.")
@click.option("--require-repair", is_flag=True, help="Fail a high risk that no open repair brings down.")
@click.option("--passport", is_flag=True, help="Also record the check in the catalog.")
@click.option(
    "--evidence", "evidence_file", type=click.Path(dir_okay=False, path_type=Path), help="Also save the JSON here."
)
@json_option
def check(config_path: Path, as_json: bool, **options: Any) -> None:
    """Judge a change before it merges: pass, fail or inconclusive.

    Finds the columns that it changes and who reads them, and runs the models that it reaches in DuckDB,
    before and after. Exits with 3 unless the verdict is pass.

    \b
    Examples:
      cascade check --base main --head HEAD
      cascade check --diff change.patch --json
      cascade check --manifests prod/manifest.json target/manifest.json
      cascade check --pr 42 --stack
    """
    request = _Request(**options)

    from cascade_action.app import wiring
    from cascade_action.check import evidence as evidence_files
    from cascade_action.check import publish
    from cascade_action.check.judge import judge
    from cascade_action.check.stack import Stack
    from cascade_action.config import pipeline_file
    from cascade_action.forge.hosted_repo import HostedRepo
    from cascade_action.impact import load_rules

    pipeline = pipeline_file.load(config_path)
    config, catalog = pipeline.config, wiring.open_catalog(pipeline)
    remote = HostedRepo(request.repo(config), config)
    pulled, pull = publish.from_pull_request(remote, request.pr) if request.pr else (None, None)
    candidate = request.candidate(remote.config) if not pulled or request.base or request.head else pulled
    if pull and candidate.head != pull.head:
        raise click.ClickException(f"pull request {pull.number} is at {pull.head[:12]}, not at {candidate.head[:12]}")

    judgement = judge(candidate, config, catalog)
    evidence = judgement.evidence
    if pull:
        stack = Stack(remote, pull)
        evidence = replace(
            stack.ensure(judgement) if request.stack else stack.observe(judgement), pull_request=pull.url
        )
    if request.require_repair:
        evidence = publish.requiring_repair(evidence, load_rules(config.risk_rules))

    saved = evidence_files.path_for(evidence, config.state_dir)
    for path in filter(None, (saved, request.evidence_file)):
        evidence_files.write(evidence, path)
    if as_json:
        print_json(evidence_files.to_json(evidence))
    else:
        _show(evidence, saved)
    if pull:
        publish.ensure_verdict_shown(remote, pull, evidence, config.catalog_url)
    if request.passport:
        click.echo(f"Passport: {publish.ensure_passport(catalog, evidence, config.catalog_url)}", err=True)
    if (pull or request.passport) and config.mode != "apply":
        click.echo("This is a dry run: nothing was posted, pushed or written to the catalog.", err=True)
    if evidence.verdict != "pass":
        raise SystemExit(NEEDS_PERSON)


def _show(evidence: "Evidence", saved: Path) -> None:
    from rich.table import Table
    from rich.text import Text

    from cascade_action.report import check as wording
    from cascade_action.report.quoting import name, visible

    out = console()
    verdict = evidence.verdict.upper(), f"bold {_COLOURS[evidence.verdict]}"
    out.print(Text.assemble(verdict, f"  {wording.summary(evidence)}"), soft_wrap=True)
    for title, lines in wording.outline(evidence).items():
        if lines:
            out.print(Text(f"\n{title}", "bold"))
            out.print("\n".join(f"  {visible(line)}" for line in lines), soft_wrap=True)
    if moved := wording.moved(evidence.runs):
        table = Table(*wording.MEASUREMENT_HEADINGS, box=None, padding=(0, 0, 0, 2))
        for column in table.columns:
            column.overflow = "fold"
        for run, each in moved:
            cells = wording.run_name(run), name(each.column), *wording.figures(each)
            table.add_row(*cells, style="red" if each.breached else None)
        out.print(Text("\nBefore and after", "bold"), table)
    out.print(f"\nEvidence: {saved}", soft_wrap=True)
