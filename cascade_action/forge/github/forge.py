"""The forge for github.com and GitHub Enterprise. Each write is preceded by a look, so any step can be repeated."""

import logging
import re
from collections.abc import Collection
from urllib.parse import quote

from cascade_action.config.settings import RepoConfig
from cascade_action.errors import CascadeError, Refused, Unavailable
from cascade_action.forge.branches import Branches
from cascade_action.forge.github.api import Api, Rejected
from cascade_action.forge.github.replies import CheckRuns, CombinedStatus, Comment, CommitStatus, Pull, QueueState, Repo
from cascade_action.git.checkout import Checkout
from cascade_action.model.pull_request import PullRequest, Wording
from cascade_action.util.lazy import cached_property

logger = logging.getLogger("datahub_actions.cascade")

_TITLE_LENGTH = 255
_BODY_LENGTH = 65_000  # GitHub takes 65,536 characters; the rest is room for a marker
_STATUS_LENGTH = 140
_CHECK_BYTES = 65_535
# Records what Cascade last asked for, so that a person who marks a draft as ready is not overruled.
_DRAFT_MARKER = "\n\n<!-- cascade:draft -->"
# A `neutral` check would satisfy branch protection, and what could not be checked is never a pass.
_CONCLUSIONS = {"pass": "success", "fail": "failure", "inconclusive": "action_required"}
_STATES = {"pass": "success", "fail": "failure", "inconclusive": "error"}
_APP_NEEDS = {"contents": "Contents", "pull_requests": "Pull requests"}


class GitHubForge(Branches):
    def __init__(self, checkout: Checkout, api: Api, repo: RepoConfig) -> None:
        super().__init__(checkout)
        self._api = api
        self._config = repo
        self._check_name = f"cascade/{repo.name}"  # projects that share a repository each have their own verdict

    def find(self, branch: str) -> PullRequest | None:
        pull = self._find(branch)
        return pull.summary() if pull else None

    def get(self, number: int) -> PullRequest:
        return self._get(number).summary()

    def is_queued(self, pull: PullRequest) -> bool:
        if not (node := self._get(pull.number).node_id):  # Gitea has neither GraphQL nor a queue
            return False
        query = "query($id: ID!) { node(id: $id) { ... on PullRequest { isInMergeQueue } } }"
        try:
            return self._api.graphql(query, QueueState, id=node).is_queued
        except Refused as error:  # as by a server from before merge queues; a later one refuses the push itself
            logger.info("Cannot tell whether %s is in a merge queue: %s", pull.url, error)
            return False

    def ensure_open(self, branch: str, base: str, wording: Wording) -> PullRequest:
        body = _fitted(wording.body, _BODY_LENGTH) + (_DRAFT_MARKER if wording.draft else "")
        wording = Wording(_fitted(" ".join(wording.title.split()), _TITLE_LENGTH), body.strip(), wording.draft)
        pull = self._find_open(branch) or self._open(branch, base, wording)
        return self._reworded(pull, wording).summary()

    def ensure_closed(self, pull: PullRequest) -> None:
        if self._get(pull.number).is_open:
            self._api.write("PATCH", self._path("pulls", pull.number), object, state="closed")

    def ensure_labels(self, pull: PullRequest, labels: Collection[str]) -> None:
        if not labels:
            return
        present = {label.name.lower() for label in self._get(pull.number).labels or ()}
        if missing := [label for label in labels if label.lower() not in present]:
            self._api.write("POST", self._path("issues", pull.number, "labels"), object, labels=missing)

    def ensure_reviewers(self, pull: PullRequest, reviewers: Collection[str]) -> None:
        if not reviewers:
            return
        wanted = {name.removeprefix("@").lower() for name in reviewers}
        missing = sorted(wanted - self._involved(pull))
        if not missing or not (reason := self._request_review(pull, missing)):
            return
        # One name that GitHub does not accept fails the whole request.
        refused = missing if len(missing) == 1 else [name for name in missing if self._request_review(pull, [name])]
        if refused:
            raise Refused(f"GitHub would not ask {', '.join(refused)} for a review: {reason}")

    def ensure_comment(self, pull: PullRequest, topic: str, body: str) -> None:
        marker = f"<!-- cascade:{quote(topic)} -->"
        body = f"{marker}\n{_fitted(body, _BODY_LENGTH - len(marker))}".strip()
        path = self._path("issues", pull.number, "comments")
        own = [comment for comment in self._api.get_all(path, list[Comment]) if self._is_own(comment, marker)]
        if not own:
            self._api.write("POST", path, object, body=body)
        elif _as_stored(own[0].body) != body:
            self._api.write("PATCH", self._path("issues/comments", own[0].id), object, body=body)

    def ensure_status(self, commit: str, verdict: str, summary: str, details: str) -> None:
        summary = " ".join(summary.split())
        if (self._api.app_permissions() or {}).get("checks") == "write":
            self._ensure_check_run(commit, _CONCLUSIONS[verdict], summary, details)
        else:
            self._ensure_commit_status(commit, _STATES[verdict], summary)

    def probe(self) -> list[str]:
        try:
            problems = self._setup_problems()
            self._api.get(self._path("pulls"), list[Pull], per_page=1)
        except CascadeError as error:
            return [str(error)]
        return problems + self._checkout.probe(self._config.branch)

    @cached_property
    def _repo(self) -> Repo:
        """The repository under its present name, whatever the letter case or former name in the configuration."""
        return self._api.get(f"/repos/{self._config.forge.repository}", Repo)

    def _path(self, *parts: object) -> str:
        return "/".join(map(str, ("/repos", self._repo.full_name, *parts)))

    def _get(self, number: int | None) -> Pull:
        if number is None:
            raise Refused("this pull request has no number, so it was not opened on GitHub")
        path = self._path("pulls", number)
        try:
            return self._api.get(path, Pull)
        except Rejected as error:
            if error.status == 404:
                raise Refused(f"{self._repo.full_name} has no pull request {number}") from None
            raise

    def _find(self, branch: str) -> Pull | None:
        owner = self._repo.full_name.partition("/")[0]
        listed = self._api.get_all(self._path("pulls"), list[Pull], head=f"{owner}:{branch}", state="all")
        # A filter that the server does not understand is ignored, so its answer is checked here.
        own = [pull for pull in listed if pull.head.branch == branch and not pull.from_fork]
        return max(own, key=lambda pull: (pull.is_open, pull.number), default=None)

    def _find_open(self, branch: str) -> Pull | None:
        pull = self._find(branch)
        return pull if pull and pull.is_open else None

    def _open(self, branch: str, base: str, wording: Wording) -> Pull:
        fields = {"head": branch, "base": base, "title": wording.title, "body": wording.body, "draft": wording.draft}
        try:
            return self._api.write("POST", self._path("pulls"), Pull, **fields)
        except Rejected as error:
            if "already exists" in error.complaint:
                if pull := self._find_open(branch):
                    return pull
                raise Unavailable(f"GitHub has a pull request for {branch} but does not list it yet") from None
            if not (wording.draft and error.status == 422 and "draft" in error.complaint.lower()):
                raise
        logger.warning("%s allows no drafts, so %s is an ordinary pull request", self._repo.full_name, branch)
        return self._open(branch, base, Wording(wording.title, wording.body))

    def _reworded(self, pull: Pull, wording: Wording) -> Pull:
        body = _as_stored(pull.body)
        if (pull.title, body) == (wording.title, wording.body):
            return pull
        # The draft goes first: once the marker in the body has changed, this is not tried again.
        wants_draft = wording.body.endswith(_DRAFT_MARKER)
        if wants_draft not in (pull.draft, body.endswith(_DRAFT_MARKER)):
            self._set_draft(pull, wants_draft)
        return self._api.write("PATCH", self._path("pulls", pull.number), Pull, title=wording.title, body=wording.body)

    def _set_draft(self, pull: Pull, draft: bool) -> None:
        name = "convertPullRequestToDraft" if draft else "markPullRequestReadyForReview"
        mutation = f"mutation($id: ID!) {{ {name}(input: {{pullRequestId: $id}}) {{ clientMutationId }} }}"
        try:
            self._api.graphql(mutation, object, id=pull.node_id)
        except Refused as error:
            logger.warning("Could not mark %s as %s: %s", pull.html_url, "a draft" if draft else "ready", error)

    def _involved(self, pull: PullRequest) -> set[str]:
        """Who need not be asked for a review: its author, and those who have been asked or have answered."""
        current = self._get(pull.number)
        reviews = self._api.get_all(self._path("pulls", pull.number, "reviews"), list[Comment])
        users = [current.user, *(current.requested_reviewers or ()), *(review.user for review in reviews)]
        owner = self._repo.full_name.partition("/")[0]
        teams = [f"{owner}/{team.slug}" for team in current.requested_teams or ()]
        return {name.lower() for name in [*teams, *(user.login for user in users if user)]}

    def _request_review(self, pull: PullRequest, names: list[str]) -> str | None:
        """Asks these names for a review. Returns GitHub's reason if it does not accept them."""
        users = [name for name in names if "/" not in name]
        teams = [name.partition("/")[2] for name in names if "/" in name]
        path = self._path("pulls", pull.number, "requested_reviewers")
        try:
            self._api.write("POST", path, object, reviewers=users, team_reviewers=teams)
        except Rejected as error:
            if error.status not in (404, 422):
                raise
            return error.complaint or str(error.status)
        return None

    def _is_own(self, comment: Comment, marker: str) -> bool:
        """Whether it has the marker and Cascade's account wrote it, since anyone can paste the marker."""
        if not (comment.user and comment.body and comment.body.startswith(marker)):
            return False
        return comment.user.login.lower() == self._api.login.lower()

    def _ensure_commit_status(self, commit: str, state: str, summary: str) -> None:
        plain = re.sub(r"[\U00010000-\U0010ffff]", "", summary)  # GitHub refuses emoji here
        wanted = CommitStatus(context=self._check_name, state=state, description=_fitted(plain, _STATUS_LENGTH))
        shown = self._api.get(self._path("commits", commit, "status"), CombinedStatus, per_page=100)
        if wanted not in (shown.statuses or ()):
            self._api.write("POST", self._path("statuses", commit), object, **wanted.model_dump())

    def _ensure_check_run(self, commit: str, conclusion: str, summary: str, details: str) -> None:
        text = _as_stored(details or summary).encode()[:_CHECK_BYTES].decode(errors="ignore")
        output = {"title": _fitted(summary, _TITLE_LENGTH), "summary": text}
        fields = {"name": self._check_name, "status": "completed", "conclusion": conclusion, "output": output}
        own = {"check_name": self._check_name, "app_id": self._api.app and self._api.app.id}
        runs = self._api.get(self._path("commits", commit, "check-runs"), CheckRuns, **own).check_runs
        if not runs:
            self._api.write("POST", self._path("check-runs"), object, head_sha=commit, **fields)
        elif (runs[0].conclusion, runs[0].output.model_dump()) != (conclusion, output):
            self._api.write("PATCH", self._path("check-runs", runs[0].id), object, **fields)

    def _setup_problems(self) -> list[str]:
        name, url = self._repo.full_name, self._config.url
        problems = [f"{name} is archived; unarchive it or take it out of `repos`"] if self._repo.archived else []
        in_url = "/".join(re.split("[/:]", url.lower().rstrip("/").removesuffix(".git"))[-2:])
        if not url.startswith("/") and in_url not in (name.lower(), str(self._config.forge.repository).lower()):
            problems.append(f"`url` is {url} but `forge.repository` is {name}; make them the same repository")
        granted = self._api.app_permissions()
        return problems + [
            f"give the App the permission `{title}: Read and write`, and accept that on its installation"
            for permission, title in _APP_NEEDS.items()
            if granted is not None and granted.get(permission) != "write"
        ]


def _as_stored(text: str | None) -> str:
    """Text without the differences that GitHub itself makes, which are no reason to write."""
    return (text or "").replace("\r\n", "\n").replace("\0", "").encode(errors="replace").decode().strip()


def _fitted(text: str, length: int) -> str:
    text = _as_stored(text)
    return text if len(text) <= length else f"{text[: length - 1]}…"
