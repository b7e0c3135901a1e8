"""The forge for GitLab.com and self-managed GitLab, where a pull request is a merge request."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar
from urllib.parse import quote

from cascade_action.config.settings import RepoConfig
from cascade_action.errors import CascadeError, Refused, Unavailable
from cascade_action.forge.connection import Rejected
from cascade_action.forge.gitlab.api import GitLabApi, is_missing
from cascade_action.forge.gitlab.notes import ProjectNotes
from cascade_action.forge.gitlab.quick_actions import without_quick_actions
from cascade_action.forge.gitlab.replies import (
    AccessToken,
    GitLabIssue,
    GitLabProject,
    GitLabUser,
    JobStatus,
    MergeRequest,
    ProjectMember,
    TrainCar,
)
from cascade_action.forge.hosted import HostedForge, IssueState
from cascade_action.forge.text import as_stored, fitted_line, should_be_draft
from cascade_action.git.checkout import Checkout
from cascade_action.model.comment import Comment, Thread
from cascade_action.model.pull_request import PullRequest, Wording
from cascade_action.util.lazy import cached_property

T = TypeVar("T")

_DRAFT_PREFIX = "Draft: "  # this alone makes a draft
_LINE_LENGTH = 255
# GitLab has no state for "could not tell", and what could not be checked is never a pass.
_STATES = {"pass": "success", "fail": "failed", "inconclusive": "failed"}


class GitLabForge(HostedForge):
    _name = "GitLab"
    _title_length = _LINE_LENGTH - len(_DRAFT_PREFIX)
    _body_length = 200_000  # under GitLab's megabyte, even at four bytes a character

    def __init__(self, checkout: Checkout, api: GitLabApi, repo: RepoConfig) -> None:
        super().__init__(checkout, repo)
        self._api = api

    def head_ref(self, number: int) -> str:
        return f"refs/merge-requests/{number}/head"

    def find(self, branch: str) -> PullRequest | None:
        pull = self._find(branch)
        return pull.summary() if pull else None

    def get(self, number: int) -> PullRequest:
        return self._get(number).summary()

    def is_queued(self, pull: PullRequest) -> bool:
        try:
            car = self._optional(TrainCar, "merge_trains/merge_requests", self._number(pull))
        except Rejected as error:
            if error.status != 403:  # the answer on a plan without merge trains
                raise
            return False
        return car is not None and car.is_active

    def ensure_open(self, branch: str, base: str, wording: Wording) -> PullRequest:
        wording = self._pull_wording(wording)
        pull = self._find_open(branch) or self._open(branch, base, wording)
        title = _title(wording.title, should_be_draft(wording, pull.description, pull.draft))
        if (pull.title, as_stored(pull.description)) != (title, as_stored(wording.body)):
            pull = self._update(pull, title=title, description=wording.body)
        return pull.summary()

    def ensure_closed(self, pull: PullRequest) -> None:
        if (current := self._get(self._number(pull))).is_open:
            self._update(current, state_event="close")

    def ensure_labels(self, pull: PullRequest, labels: Collection[str]) -> None:
        if not labels:
            return
        current = self._get(self._number(pull))
        present = {label.lower() for label in current.labels}
        wanted = (name.strip() for label in labels for name in label.split(","))  # as GitLab would split them
        if missing := [name for name in wanted if name and name.lower() not in present]:
            self._update(current, add_labels=missing)

    def ensure_reviewers(self, pull: PullRequest, reviewers: Collection[str]) -> None:
        if not reviewers:
            return
        current = self._get(self._number(pull))
        missing = sorted({name.removeprefix("@").lower() for name in reviewers} - _involved(current))
        if ids := [user.id for name in missing for user in self._users(name)]:
            # The list replaces the one before. Where only one reviewer is allowed, GitLab keeps the first.
            current = self._update(current, reviewer_ids=[*(user.id for user in current.reviewers or ()), *ids])
        # GitLab drops in silence whom it will not ask.
        if refused := [name for name in missing if name not in _involved(current)]:
            raise Refused(
                f"GitLab would not ask {', '.join(refused)} for a review: it asks only users who may see the project, "
                "no group, and on the Free plan only one"
            )

    def may_write(self, comment: Comment) -> bool:
        member = self._optional(ProjectMember, "members/all", comment.author_id)  # also by way of a group
        return member is not None and member.may_write

    def ensure_status(self, commit: str, verdict: str, summary: str, details: str) -> None:
        state, description = _STATES[verdict], fitted_line(summary, _LINE_LENGTH)
        jobs = list(self._api.each(self._path("repository/commits", commit, "statuses"), list[JobStatus]))
        # Only the newest pipeline holds a merge back. A status that names no ref joins that one.
        newest = max((job.pipeline_id for job in jobs), default=0)
        if JobStatus(name=self._check_name, status=state, description=description, pipeline_id=newest) in jobs:
            return
        fields = {"name": self._check_name, "state": state, "description": description}
        try:
            self._api.write("POST", self._path("statuses", commit), object, **fields)
        except Rejected as error:
            if error.status == 409:
                raise Unavailable(f"GitLab is storing another status for {commit[:12]}") from None
            if "References for commit" in error.complaint:
                reason = "it is on no branch and in no pipeline of the project, as a fork's commits are"
                raise Refused(f"GitLab takes no status for {commit[:12]}: {reason}") from None
            raise

    def probe(self) -> list[str]:
        try:
            problems = self._setup_problems(self._fresh_project()) + self._scope_problems()
        except CascadeError as error:
            return [str(error)]
        return problems + self._checkout.probe(self._config.branch)

    @cached_property
    def _project(self) -> GitLabProject:
        """The project as it was first read. Later requests use its id, which outlasts a rename or a move."""
        return self._fresh_project()

    @cached_property
    def _notes(self) -> ProjectNotes:
        return ProjectNotes(self._api, self._project)

    @cached_property
    def _account(self) -> GitLabUser:
        return self._api.get("/user", GitLabUser)

    @property
    def _login(self) -> str:
        return self._account.username

    def _body(self, text: str, length: int) -> str:
        return without_quick_actions(super()._body(text, length))

    def _comments_on(self, thread: Thread) -> Iterable[Comment]:
        return self._notes.on(thread)

    def _peoples_comments(self, thread: Thread) -> Iterable[Comment]:
        return self._notes.recent([thread], since=0)

    def _recent_comments(self, threads: Collection[Thread], since: int) -> Iterable[Comment]:
        return self._notes.recent(threads, since)

    def _add_comment(self, thread: Thread, body: str) -> None:
        self._api.write("POST", self._notes.path(thread), object, body=body)

    def _edit_comment(self, comment: Comment, body: str) -> None:
        self._api.write("PUT", f"{self._notes.path(comment.thread)}/{comment.id}", object, body=body)

    def _issue(self, number: int) -> IssueState | None:
        with self._using_issues():
            issue = self._optional(GitLabIssue, "issues", number)
        return issue.summary() if issue and not issue.moved_to_id else None

    def _issues_by(self, login: str) -> Iterable[IssueState]:
        with self._using_issues():
            issues = self._api.each(self._path("issues"), list[GitLabIssue], author_username=login, state="all")
            return [issue.summary() for issue in issues if not issue.moved_to_id]

    def _add_issue(self, title: str, body: str) -> IssueState:
        with self._using_issues():
            return self._api.write("POST", self._path("issues"), GitLabIssue, title=title, description=body).summary()

    def _edit_issue(self, issue: IssueState, title: str, body: str, is_open: bool) -> None:
        event = {} if is_open == issue.is_open else {"state_event": "reopen" if is_open else "close"}
        self._api.write("PUT", self._path("issues", issue.number), object, title=title, description=body, **event)

    @contextmanager
    def _using_issues(self) -> Iterator[None]:
        """Explains the bare "403 Forbidden" that GitLab gives where issues are turned off."""
        try:
            yield
        except Rejected as error:
            if error.status == 403 and self._fresh_project().issues_access_level == "disabled":
                raise self._issues_are_off() from None
            raise

    def _fresh_project(self) -> GitLabProject:
        return self._api.get(f"/projects/{quote(str(self._config.forge.repository), safe='')}", GitLabProject)

    def _path(self, *parts: object) -> str:
        return "/".join(map(str, ("/projects", self._project.id, *parts)))

    def _optional(self, shape: type[T], *parts: object) -> T | None:
        path = self._path(*parts)
        try:
            return self._api.get(path, shape)
        except Rejected as error:
            if is_missing(error):
                return None
            raise

    def _get(self, number: int) -> MergeRequest:
        if pull := self._optional(MergeRequest, "merge_requests", number):
            return pull
        raise Refused(f"{self._project.path_with_namespace} has no merge request {number}")

    def _find(self, branch: str) -> MergeRequest | None:
        listed = self._api.each(self._path("merge_requests"), list[MergeRequest], source_branch=branch, state="all")
        own = [pull for pull in listed if pull.source_branch == branch and not pull.from_fork]
        return max(own, key=lambda pull: (pull.is_open, pull.iid), default=None)

    def _find_open(self, branch: str) -> MergeRequest | None:
        pull = self._find(branch)
        return pull if pull and pull.is_open else None

    def _open(self, branch: str, base: str, wording: Wording) -> MergeRequest:
        fields = {"source_branch": branch, "target_branch": base, "description": wording.body}
        path, title = self._path("merge_requests"), _title(wording.title, wording.draft)
        try:
            return self._api.write("POST", path, MergeRequest, title=title, **fields)
        except Rejected as error:
            if error.status == 409 and (pull := self._find_open(branch)):
                return pull
            # GitLab takes in a push in the background, and may read from a replica that lags.
            if error.status == 409 or ("source_branch does not exist" in error.complaint and branch in self.heads()):
                raise Unavailable(f"GitLab has not caught up with {branch} yet: {error.complaint}") from None
            raise

    def _update(self, pull: MergeRequest, **fields: object) -> MergeRequest:
        return self._api.write("PUT", self._path("merge_requests", pull.iid), MergeRequest, **fields)

    def _users(self, name: str) -> list[GitLabUser]:
        """The user of this name, if there is one."""
        found = self._api.get("/users", list[GitLabUser], username=name)
        return [user for user in found if user.username.lower() == name]

    def _setup_problems(self, project: GitLabProject) -> list[str]:
        name = project.path_with_namespace
        problems = self._url_problems(name)
        if project.archived:
            problems.append(f"{name} is archived; unarchive it or take it out of `repos`")
        if project.merge_requests_access_level == "disabled":
            problems.append(f"{name} has merge requests turned off; turn them on in its settings")
        else:
            self._api.get(self._path("merge_requests"), list[MergeRequest], per_page=1)
        if self._config.forge.issue and project.issues_access_level == "disabled":
            problems.append(str(self._issues_are_off()))
        return problems

    def _scope_problems(self) -> list[str]:
        try:
            token = self._api.get("/personal_access_tokens/self", AccessToken)
        except Rejected:
            return []  # an OAuth token, which does not tell
        if not (token.granular or "api" in token.scopes):
            return [f"the token has only the scopes {', '.join(token.scopes)}; make one with the scope `api`"]
        return []


def _title(title: str, draft: bool) -> str:
    return _DRAFT_PREFIX + title if draft else title


def _involved(pull: MergeRequest) -> set[str]:
    """Who need not be asked for a review. A reviewer who has answered stays in the list."""
    return {user.username.lower() for user in (pull.author, *(pull.reviewers or ())) if user}
