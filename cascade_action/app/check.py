"""`cascade check`: finds the change that is meant, judges it, and shows the verdict where it was asked for."""

from dataclasses import dataclass, replace
from pathlib import Path

from cascade_action.app import wiring
from cascade_action.check import acceptance, publish
from cascade_action.check import evidence as evidence_files
from cascade_action.check.acceptance import Fingerprints
from cascade_action.check.candidate import Candidate, from_commits, from_diff, named_repo, repo_of
from cascade_action.check.judge import judge
from cascade_action.check.manifests import from_manifests
from cascade_action.check.runs import Say
from cascade_action.check.stack import Stack
from cascade_action.check.thread import CheckThread
from cascade_action.config.pipeline_file import PipelineFile
from cascade_action.config.settings import RepoConfig
from cascade_action.errors import CascadeError
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.git.working_copy import WorkingCopy
from cascade_action.impact import load_rules
from cascade_action.model.check import Acceptance, Evidence, Scope
from cascade_action.report.paths import Roots
from cascade_action.util.user import user_name


@dataclass(frozen=True)
class CheckRequest:
    folder: Path
    name: str | None = None
    base: str | None = None
    head: str | None = None
    diff: Path | None = None
    manifests: tuple[Path, Path] | None = None
    pr: int | None = None
    stack: bool = False
    require_repair: bool = False
    passport: bool = False
    evidence_file: Path | None = None
    queued: tuple[str, str] | None = None
    accept: str | None = None  # the reason
    accept_gaps: str | None = None


class Check:
    """Judging and publishing are apart, so that the verdict can be printed even if the forge then fails."""

    def __init__(self, pipeline: PipelineFile, request: CheckRequest) -> None:
        self._request, self._config, self._catalog = request, pipeline.config, wiring.open_catalog(pipeline)
        self._repo = HostedRepo(self._repo_config(), self._config)
        pulled, pull = publish.from_pull_request(self._repo, request.pr, request.queued) if request.pr else (None, None)
        self._pull = pull
        self._candidate = self._local_candidate() if not pulled or request.base or request.head else pulled
        if pull and pull.head != self._candidate.head:
            raise CascadeError(f"pull request {pull.number} is at {pull.head[:12]}, not at {self._candidate.head[:12]}")
        self._thread: CheckThread | None = None
        self._shown: Fingerprints = {}

    def judge(self, say: Say = lambda _: None) -> tuple[Evidence, Path]:
        """The evidence, and the file in `state_dir` that now holds it."""
        judgement = judge(self._candidate, self._config, self._catalog, say)
        evidence = replace(
            judgement.evidence, subject=self._subject(), pull_request=self._pull.url if self._pull else ""
        )
        if self._pull and not self._request.queued:
            stack, judgement = Stack(self._repo, self._pull), replace(judgement, evidence=evidence)
            evidence = stack.ensure(judgement) if self._request.stack else stack.observe(judgement)
        if self._request.require_repair:
            evidence = publish.requiring_repair(evidence, load_rules(self._config.risk_rules))
        self._shown = acceptance.fingerprints(evidence, judgement.code, self._candidate)
        evidence = acceptance.with_acceptances(evidence, self._shown, self._acceptances())
        saved = evidence_files.path_for(evidence, self._config.state_dir)
        for path in filter(None, (saved, self._request.evidence_file)):
            evidence_files.write(evidence, path)
        return evidence, saved

    def as_shown(self, evidence: Evidence) -> Evidence:
        return Roots([self._candidate.repo, *self._config.repos]).evidence(evidence)

    def publish(self, evidence: Evidence) -> str | None:
        """Returns the passport's URN, if one was asked for."""
        url, evidence = self._config.catalog_url, self.as_shown(evidence)
        if self._pull and self._request.queued:
            publish.ensure_queue_told(self._repo, self._pull, evidence, url)
        elif self._thread:
            publish.ensure_verdict_shown(self._repo, self._thread, evidence, self._shown, url)
        return publish.ensure_passport(self._catalog, evidence, url) if self._request.passport else None

    def _acceptances(self) -> list[Acceptance]:
        """Those from earlier runs, from comments and from this run's flags. It keeps the last for later runs."""
        reasons = {Scope.BREACHES: self._request.accept, Scope.GAPS: self._request.accept_gaps}
        earlier = acceptance.remembered(self._shown, self._config.state_dir)
        given = [
            Acceptance(scope, user_name(), why, self._shown[scope]) for scope in self._shown if (why := reasons[scope])
        ]
        for each in given:
            acceptance.remember(each, self._config.state_dir)
        if self._pull is None:
            return [*earlier, *given]
        self._thread = CheckThread(self._repo, self._pull)
        self._thread.add(given)
        return [*earlier, *self._thread.acceptances]

    def _subject(self) -> str:
        request = self._request
        if self._pull:
            return self._pull.branch
        if file := request.diff or (request.manifests and request.manifests[1]):
            return file.name
        git = WorkingCopy(request.folder)
        return git.branch_name(request.head or "HEAD") or git.message(self._candidate.head).partition("\n")[0]

    def _repo_config(self) -> RepoConfig:
        request, repos = self._request, self._config.repos
        if request.name:
            return named_repo(self._config, request.name)
        if len(repos) == 1 and (request.pr or request.manifests):  # these need no checkout
            return repos[0]
        return repo_of(self._config, WorkingCopy(request.folder))

    def _local_candidate(self) -> Candidate:
        request, repo = self._request, self._repo.config
        if request.manifests:
            return from_manifests(repo, *request.manifests)
        git = WorkingCopy(request.folder)
        if request.diff:
            return from_diff(repo, git, request.base or "HEAD", request.diff)
        default = f"origin/{repo.branch}" if git.has(f"origin/{repo.branch}") else repo.branch
        return from_commits(repo, git, request.base or default, request.head or "HEAD")
