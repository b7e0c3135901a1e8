"""Pull requests, comments, issues and statuses, as far as GitHub's and Gitea's calls for them are the same."""

from abc import abstractmethod
from collections.abc import Collection, Iterable
from urllib.parse import quote

from cascade_action.config.settings import RepoConfig
from cascade_action.errors import CascadeError, Refused, Unavailable
from cascade_action.forge.connection import Rejected
from cascade_action.forge.hosted import HostedForge, IssueState
from cascade_action.forge.rest.api import RestApi
from cascade_action.forge.rest.recent_comments import RecentComments
from cascade_action.forge.rest.replies import (
    Access,
    CombinedStatus,
    CommitStatus,
    IssueComment,
    IssueReply,
    Pull,
    Repo,
    Review,
)
from cascade_action.forge.text import as_stored, fitted_line, starts_with_marker
from cascade_action.git.checkout import Checkout
from cascade_action.model.comment import Comment, Thread
from cascade_action.model.pull_request import PullRequest, Wording
from cascade_action.util.lazy import cached_property

_STATUS_LENGTH = 140
_STATES = {"pass": "success", "fail": "failure", "inconclusive": "error"}


class RestForge(HostedForge):
    def __init__(self, checkout: Checkout, api: RestApi, repo: RepoConfig) -> None:
        super().__init__(checkout, repo)
        self._api = api
        self._recent = RecentComments(self._changed_comments)

    def find(self, branch: str) -> PullRequest | None:
        pull = self._find(branch)
        return pull.summary() if pull else None

    def get(self, number: int) -> PullRequest:
        return self._get(number).summary()

    def ensure_open(self, branch: str, base: str, wording: Wording) -> PullRequest:
        wording = self._pull_wording(wording)
        pull = self._find_open(branch) or self._open_or_adopt(branch, base, wording)
        return self._reworded(pull, wording).summary()

    def ensure_closed(self, pull: PullRequest) -> None:
        if self._get(self._number(pull)).is_open:
            self._api.write("PATCH", self._path("pulls", pull.number), object, state="closed")

    def ensure_labels(self, pull: PullRequest, labels: Collection[str]) -> None:
        if not labels:
            return
        current = self._get(self._number(pull))
        present = {label.name.lower() for label in current.labels or ()}
        if missing := [label for label in labels if label.lower() not in present]:
            self._add_labels(current.number, missing)

    def ensure_reviewers(self, pull: PullRequest, reviewers: Collection[str]) -> None:
        if not reviewers:
            return
        number, wanted = self._number(pull), {name.removeprefix("@").lower() for name in reviewers}
        missing = sorted(wanted - self._involved(number))
        if not missing or not (reason := self._request_review(number, missing)):
            return
        # One name that the forge does not accept fails the whole request.
        refused = missing if len(missing) == 1 else [name for name in missing if self._request_review(number, [name])]
        if refused:
            raise Refused(f"{self._name} would not ask {', '.join(refused)} for a review: {reason}")

    def may_write(self, comment: Comment) -> bool:
        path = self._path("collaborators", quote(comment.author, safe=""), "permission")
        access = self._api.get_or_none(path, Access)
        # By the id too, since a login that was given up can be taken by someone else.
        if access is None or access.user is None or access.user.id != comment.author_id:
            return False
        return access.permission in ("write", "admin", "owner")

    def ensure_status(self, commit: str, verdict: str, summary: str, details: str) -> None:
        description = fitted_line(summary, _STATUS_LENGTH)
        wanted = CommitStatus(context=self._check_name, state=_STATES[verdict], description=description)
        shown = self._api.get(self._path("commits", commit, "status"), CombinedStatus, **self._api.largest_page)
        if wanted not in (shown.statuses or ()):
            self._api.write("POST", self._path("statuses", commit), object, **wanted.model_dump())

    def probe(self) -> list[str]:
        smallest_page = dict.fromkeys(self._api.largest_page, 1)
        try:
            name = self._repo.full_name
            problems = [f"{name} is archived; unarchive it or take it out of `repos`"] if self._repo.archived else []
            problems += self._url_problems(name) + self._access_problems()
            self._api.get(self._path("pulls"), list[Pull], **smallest_page)
            if self._config.forge.issue:
                self._require_issues()
                self._api.get(self._path("issues"), list[IssueReply], **smallest_page)
        except CascadeError as error:
            return [str(error)]
        return problems + self._checkout.probe(self._config.branch)

    @abstractmethod
    def _find(self, branch: str) -> Pull | None: ...

    @abstractmethod
    def _find_open(self, branch: str) -> Pull | None: ...

    @abstractmethod
    def _open(self, branch: str, base: str, wording: Wording) -> Pull: ...

    @abstractmethod
    def _reworded(self, pull: Pull, wording: Wording) -> Pull: ...

    @abstractmethod
    def _add_labels(self, number: int, names: Collection[str]) -> None: ...

    @abstractmethod
    def _changed_comments(self, since: str) -> list[IssueComment]:
        """Those of the whole repository that were written or edited after this time."""

    @abstractmethod
    def _listed_issues(self, login: str) -> Iterable[IssueReply]: ...

    @abstractmethod
    def _access_problems(self) -> list[str]:
        """What the credentials lack, as far as the forge says so before a write."""

    def _edited_at_once(self, comments: Collection[IssueComment]) -> Collection[int]:
        """The ids of those that were edited in the second in which they were written, if the forge can tell."""
        return ()

    @property
    def _login(self) -> str:
        return self._api.login

    @cached_property
    def _repo(self) -> Repo:
        """The repository under its present name, whatever the letter case or former name in the configuration."""
        return self._api.get(f"/repos/{self._config.forge.repository}", Repo)

    def _path(self, *parts: object) -> str:
        return "/".join(map(str, ("/repos", self._repo.full_name, *parts)))

    def _get(self, number: int) -> Pull:
        if pull := self._api.get_or_none(self._path("pulls", number), Pull):
            return pull
        raise Refused(f"{self._repo.full_name} has no pull request {number}")

    def _open_or_adopt(self, branch: str, base: str, wording: Wording) -> Pull:
        try:
            return self._open(branch, base, wording)
        except Rejected as error:
            if "already exists" not in error.complaint:
                raise
        if pull := self._find_open(branch):
            return pull
        raise Unavailable(f"{self._name} has a pull request for {branch} but does not list it yet")

    def _with_text(self, pull: Pull, title: str, body: str) -> Pull:
        if (pull.title, as_stored(pull.body)) == (title, body):
            return pull
        return self._api.write("PATCH", self._path("pulls", pull.number), Pull, title=title, body=body)

    def _involved(self, number: int) -> set[str]:
        """Who need not be asked for a review: its author, and those who have been asked or have answered."""
        current = self._get(number)
        reviews = self._api.each(self._path("pulls", number, "reviews"), list[Review])
        users = [current.user, *(current.requested_reviewers or ()), *(review.user for review in reviews)]
        teams = [f"{self._repo.owner}/{team.slug}" for team in current.requested_teams or ()]
        return {name.lower() for name in [*teams, *(user.login for user in users if user)]}

    def _request_review(self, number: int, names: list[str]) -> str | None:
        """Asks these names for a review. Returns the forge's reason if it does not accept them."""
        users = [name for name in names if "/" not in name]
        teams = [name.partition("/")[2] for name in names if "/" in name]
        path = self._path("pulls", number, "requested_reviewers")
        try:
            self._api.write("POST", path, object, reviewers=users, team_reviewers=teams)
        except Rejected as error:
            if error.status not in (404, 422):
                raise
            return error.complaint or str(error.status)
        return None

    def _comments_on(self, thread: Thread) -> Iterable[Comment]:
        return (comment.summary(thread) for comment in self._listed_comments(thread))

    def _peoples_comments(self, thread: Thread) -> Iterable[Comment]:
        found = [comment for comment in self._listed_comments(thread) if not starts_with_marker(comment.body or "")]
        edited = self._edited_at_once(found)
        return (comment.summary(thread, comment.id in edited) for comment in found)

    def _listed_comments(self, thread: Thread) -> Iterable[IssueComment]:
        return self._api.each(self._path("issues", thread.number, "comments"), list[IssueComment])

    def _recent_comments(self, threads: Collection[Thread], since: int) -> Iterable[Comment]:
        by_number: dict[int | None, Thread] = {thread.number: thread for thread in threads}
        found = [comment for comment in self._recent.since(since) if comment.number in by_number]
        edited = self._edited_at_once([comment for comment in found if not starts_with_marker(comment.body or "")])
        return (comment.summary(by_number[comment.number], comment.id in edited) for comment in found)

    def _add_comment(self, thread: Thread, body: str) -> None:
        self._api.write("POST", self._path("issues", thread.number, "comments"), object, body=body)

    def _edit_comment(self, comment: Comment, body: str) -> None:
        self._api.write("PATCH", self._path("issues/comments", comment.id), object, body=body)

    def _issue(self, number: int) -> IssueState | None:
        issue = self._api.get_or_none(self._path("issues", number), IssueReply)
        # The request for an issue that was transferred is redirected to its new repository.
        is_here = issue and issue.html_url.lower().endswith(f"/{self._repo.full_name}/issues/{number}".lower())
        return issue.summary() if issue and is_here else None

    def _issues_by(self, login: str) -> Iterable[IssueState]:
        self._require_issues()  # Gitea would still take a new one, which nobody could see
        return (issue.summary() for issue in self._listed_issues(login))

    def _add_issue(self, title: str, body: str) -> IssueState:
        return self._api.write("POST", self._path("issues"), IssueReply, title=title, body=body).summary()

    def _edit_issue(self, issue: IssueState, title: str, body: str, is_open: bool) -> None:
        state = {} if is_open == issue.is_open else {"state": "open" if is_open else "closed"}
        self._api.write("PATCH", self._path("issues", issue.number), object, title=title, body=body, **state)

    def _require_issues(self) -> None:
        if not self._api.get(self._path(), Repo).takes_issues:
            raise self._issues_are_off()
