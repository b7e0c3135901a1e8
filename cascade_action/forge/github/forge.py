"""The forge for github.com and GitHub Enterprise. It also serves a pipeline that points `type: github` at a Gitea."""

import logging
import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from cascade_action.config.settings import RepoConfig
from cascade_action.errors import Refused
from cascade_action.forge.connection import Rejected
from cascade_action.forge.github.api import GitHubApi
from cascade_action.forge.github.edits import CommentEdits
from cascade_action.forge.github.replies import CheckRuns, QueueState
from cascade_action.forge.github.signing import CommitSigner
from cascade_action.forge.rest.forge import RestForge
from cascade_action.forge.rest.replies import IssueComment, IssueReply, Pull
from cascade_action.forge.text import as_stored, fitted_line, should_be_draft
from cascade_action.git.checkout import Checkout
from cascade_action.model.pull_request import COMMIT_AUTHOR, PullRequest, Wording

logger = logging.getLogger("datahub_actions.cascade")

_CHECK_BYTES = 65_535
# A `neutral` check would satisfy branch protection, and what could not be checked is never a pass.
_CONCLUSIONS = {"pass": "success", "fail": "failure", "inconclusive": "action_required"}
_APP_NEEDS = {"contents": "Contents", "pull_requests": "Pull requests"}


class GitHubForge(RestForge):
    _name = "GitHub"
    _title_length = 255
    _body_length = 65_000  # of 65,536
    _api: GitHubApi

    def __init__(self, checkout: Checkout, api: GitHubApi, repo: RepoConfig) -> None:
        super().__init__(checkout, api, repo)
        self._edits = CommentEdits(api)
        self._signer = CommitSigner(checkout, api)

    def signed(self, commit: str) -> str:
        """The commit as GitHub signs it, which it does only for an App, and only if it names no author."""
        if not self._api.app or self._config.commit_author != COMMIT_AUTHOR:
            return commit
        try:
            return self._signer.signed(self._path(), commit)
        except Refused as error:  # an unsigned repair serves better than none, and a rule on signatures still holds
            logger.warning("The commit %s for %s stays unsigned: %s", commit[:12], self._config.name, error)
            return commit

    def is_queued(self, pull: PullRequest) -> bool:
        if not (node := self._get(self._number(pull)).node_id):  # Gitea has neither GraphQL nor a queue
            return False
        query = "query($id: ID!) { node(id: $id) { ... on PullRequest { isInMergeQueue } } }"
        try:
            return self._api.graphql(query, QueueState, id=node).is_queued
        except Refused as error:  # as by a server from before merge queues; a later one refuses the push itself
            logger.info("Cannot tell whether %s is in a merge queue: %s", pull.url, error)
            return False

    def ensure_status(self, commit: str, verdict: str, summary: str, details: str) -> None:
        if (self._api.app_permissions() or {}).get("checks") == "write":
            self._ensure_check_run(commit, _CONCLUSIONS[verdict], summary, details)
        else:
            without_emoji = re.sub(r"[\U00010000-\U0010ffff]", "", summary)  # GitHub refuses them in a status
            super().ensure_status(commit, verdict, without_emoji, details)

    def _find(self, branch: str) -> Pull | None:
        listed = self._api.each(self._path("pulls"), list[Pull], head=f"{self._repo.owner}:{branch}", state="all")
        # A filter that the server does not understand is ignored, so its answer is checked here.
        own = [pull for pull in listed if pull.is_from(branch)]
        return max(own, key=lambda pull: (pull.is_open, pull.number), default=None)

    def _find_open(self, branch: str) -> Pull | None:
        pull = self._find(branch)
        return pull if pull and pull.is_open else None

    def _open(self, branch: str, base: str, wording: Wording) -> Pull:
        fields = {"head": branch, "base": base, "title": wording.title, "body": wording.body, "draft": wording.draft}
        try:
            return self._api.write("POST", self._path("pulls"), Pull, **fields)
        except Rejected as error:
            said = error.complaint.lower().replace(branch.lower(), "")
            if not (wording.draft and error.status == 422 and "draft" in said):
                raise
        logger.warning("%s allows no drafts, so %s is an ordinary pull request", self._repo.full_name, branch)
        return self._open(branch, base, replace(wording, draft=False))

    def _reworded(self, pull: Pull, wording: Wording) -> Pull:
        # The draft goes first: once the marker in the body has changed, this is not tried again.
        if should_be_draft(wording, pull.body, pull.draft) != pull.draft:
            self._set_draft(pull, wording.draft)
        return self._with_text(pull, wording.title, wording.body)

    def _set_draft(self, pull: Pull, draft: bool) -> None:
        name = "convertPullRequestToDraft" if draft else "markPullRequestReadyForReview"
        mutation = f"mutation($id: ID!) {{ {name}(input: {{pullRequestId: $id}}) {{ clientMutationId }} }}"
        try:
            self._api.graphql(mutation, object, id=pull.node_id)
        except Refused as error:
            logger.warning("Could not mark %s as %s: %s", pull.html_url, "a draft" if draft else "ready", error)

    def _add_labels(self, number: int, names: Collection[str]) -> None:
        self._api.write("POST", self._path("issues", number, "labels"), object, labels=list(names))

    def _changed_comments(self, since: str) -> list[IssueComment]:
        query = {"since": since, "sort": "updated", "direction": "desc"}  # so that any change shows on the first page
        return self._api.poll(self._path("issues/comments"), list[IssueComment], **query)

    def _edited_at_once(self, comments: Collection[IssueComment]) -> Collection[int]:
        return self._edits.among(comments)

    def _listed_issues(self, login: str) -> Iterable[IssueReply]:
        return self._api.each(self._path("issues"), list[IssueReply], creator=login, state="all")

    def _ensure_check_run(self, commit: str, conclusion: str, summary: str, details: str) -> None:
        text = as_stored(details or summary).encode()[:_CHECK_BYTES].decode(errors="ignore")
        output = {"title": fitted_line(summary, self._title_length), "summary": text}
        fields = {"name": self._check_name, "status": "completed", "conclusion": conclusion, "output": output}
        own = {"check_name": self._check_name, "app_id": self._api.app and self._api.app.id}
        runs = self._api.get(self._path("commits", commit, "check-runs"), CheckRuns, **own).check_runs
        if not runs:
            self._api.write("POST", self._path("check-runs"), object, head_sha=commit, **fields)
        elif (runs[0].conclusion, runs[0].output.model_dump()) != (conclusion, output):
            self._api.write("PATCH", self._path("check-runs", runs[0].id), object, **fields)

    def _access_problems(self) -> list[str]:
        granted = self._api.app_permissions()
        needs = _APP_NEEDS | ({"issues": "Issues"} if self._config.forge.issue else {})
        return [
            f"give the App the permission `{title}: Read and write`, and accept that on its installation"
            for permission, title in needs.items()
            if granted is not None and granted.get(permission) != "write"
        ]
