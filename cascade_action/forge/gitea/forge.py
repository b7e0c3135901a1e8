"""The forge for Gitea and Forgejo. A draft there is a pull request whose title starts with `WIP:`."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain
from urllib.parse import quote

from cascade_action.errors import Refused
from cascade_action.forge.connection import Rejected
from cascade_action.forge.gitea.replies import RepoSettings, RepoTeam
from cascade_action.forge.rest.forge import RestForge
from cascade_action.forge.rest.replies import IssueComment, IssueReply, Label, Pull, User
from cascade_action.forge.text import should_be_draft
from cascade_action.model.comment import Comment
from cascade_action.model.pull_request import PullRequest, Wording

_DRAFT_PREFIX = "WIP: "
_ANY_DRAFT_PREFIX = re.compile(r"WIP:|\[WIP]", re.IGNORECASE)
_LABEL_COLOUR = "#ededed"


class GiteaForge(RestForge):
    _name = "Gitea"
    _title_length = 240  # of 255, which it cuts to somewhat fewer
    _body_length = 1_000_000

    def is_queued(self, pull: PullRequest) -> bool:
        return False

    def may_write(self, comment: Comment) -> bool:
        # A team that may write code, but does not administer, leaves its members' own permission at `read`.
        teams = (partial(self._is_member, team, comment) for team in self._writing_teams())
        untold = None
        for says_yes in chain([partial(super().may_write, comment)], teams):
            try:
                if says_yes():
                    return True
            except Rejected as error:
                if error.status not in (403, 404):
                    raise
                untold = untold or error.complaint
        if untold is None:
            return False
        raise Refused(
            f"Gitea does not tell Cascade's account whether {comment.author} may write ({untold}); "
            "list them in `forge.allowed_users`, or let that account administer the repository and see its teams"
        )

    def _writing_teams(self) -> Iterator[RepoTeam]:
        try:
            yield from (team for team in self._api.get(self._path("teams"), list[RepoTeam]) if team.only_writes)
        except Rejected as error:
            if error.status != 405:  # a person owns the repository
                raise

    def _is_member(self, team: RepoTeam, comment: Comment) -> bool:
        member = self._api.get_or_none(f"/teams/{team.id}/members/{quote(comment.author, safe='')}", User)
        if member is None:
            self._api.get(f"/teams/{team.id}", object)  # outside the organisation, all of a team is "not found"
        return member is not None and member.id == comment.author_id

    def _find(self, branch: str) -> Pull | None:
        # There is no filter by branch, so the closed ones that are read are only those of Cascade's account.
        return self._find_open(branch) or self._newest(branch, state="closed", poster=self._login) or self._any(branch)

    def _find_open(self, branch: str) -> Pull | None:
        return self._newest(branch, state="open")

    def _newest(self, branch: str, **query: str) -> Pull | None:
        listed = self._api.each(self._path("pulls"), list[Pull], **query)
        return next((pull for pull in listed if pull.is_from(branch)), None)

    def _any(self, branch: str) -> Pull | None:
        """The branch's pull request into the default branch, whoever opened it: Cascade's account may have changed."""
        pull = self._api.get_or_none(self._path("pulls", quote(self._config.branch, safe=""), quote(branch)), Pull)
        return pull if pull and pull.is_from(branch) else None

    def _open(self, branch: str, base: str, wording: Wording) -> Pull:
        title = _DRAFT_PREFIX + wording.title if wording.draft else wording.title
        return self._api.write(
            "POST", self._path("pulls"), Pull, head=branch, base=base, title=title, body=wording.body
        )

    def _reworded(self, pull: Pull, wording: Wording) -> Pull:
        is_draft = pull.draft or bool(_ANY_DRAFT_PREFIX.match(pull.title))  # older servers have no such field
        prefix = _DRAFT_PREFIX if should_be_draft(wording, pull.body, is_draft) else ""
        return self._with_text(pull, prefix + wording.title, wording.body)

    def _add_labels(self, number: int, names: Collection[str]) -> None:
        """Creates any label that is missing first, since Gitea would drop it in silence."""
        wanted = {name.lower(): name for name in names}
        known = {label.name.lower(): label.id for label in self._api.each(self._path("labels"), list[Label])}
        if not wanted.keys() <= known.keys():
            known = {label.name.lower(): label.id for label in self._organisation_labels()} | known
        for key, name in wanted.items():
            if key not in known:
                known[key] = self._api.write("POST", self._path("labels"), Label, name=name, color=_LABEL_COLOUR).id
        self._api.write("POST", self._path("issues", number, "labels"), object, labels=[known[key] for key in wanted])

    def _organisation_labels(self) -> list[Label]:
        try:
            return list(self._api.each(f"/orgs/{self._repo.owner}/labels", list[Label]))
        except Rejected as error:
            if error.status not in (403, 404):  # the token may not read organisations, or a person is the owner
                raise
        return []

    def _changed_comments(self, since: str) -> list[IssueComment]:
        return list(self._api.each(self._path("issues/comments"), list[IssueComment], since=since))

    def _listed_issues(self, login: str) -> Iterable[IssueReply]:
        return self._api.each(self._path("issues"), list[IssueReply], created_by=login, type="issues", state="all")

    def _access_problems(self) -> list[str]:
        name, settings = self._repo.full_name, self._api.get(self._path(), RepoSettings)
        if not settings.has_pull_requests:
            raise Refused(f"{name} has pull requests turned off; turn them on in its settings")
        login = self._login  # which also shows that the token has the scope to ask for it
        return [] if settings.may_push else [f"{login} may not write to {name}; give that account write access"]
