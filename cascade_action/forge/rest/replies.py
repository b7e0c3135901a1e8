"""The parts of GitHub's and Gitea's replies that Cascade reads."""

from pydantic import AliasChoices, AwareDatetime, BaseModel, Field

from cascade_action.forge.hosted import IssueState
from cascade_action.model.comment import Comment, Thread
from cascade_action.model.pull_request import PullRequest, PullState
from cascade_action.util.clock import SECOND


class User(BaseModel):
    id: int
    login: str


class Team(BaseModel):
    slug: str = Field(validation_alias=AliasChoices("slug", "name"))


class Label(BaseModel):
    id: int
    name: str


class Repo(BaseModel):
    id: int
    full_name: str
    archived: bool = False
    has_issues: bool = True
    external_tracker: object = None  # on Gitea, a link that takes the place of the issues

    @property
    def owner(self) -> str:
        return self.full_name.partition("/")[0]

    @property
    def takes_issues(self) -> bool:
        return self.has_issues and not self.external_tracker


class PullEnd(BaseModel):
    """The head or the base of a pull request."""

    ref: str
    sha: str
    label: str = ""
    repo: Repo | None = None  # a fork may have been deleted

    @property
    def branch(self) -> str:
        # Once a branch is deleted, Gitea keeps its name only in the label.
        return self.label if self.ref.startswith("refs/pull/") else self.ref


class Pull(BaseModel):
    number: int
    node_id: str = ""
    html_url: str
    state: str
    merged_at: str | None = None
    title: str
    body: str | None = None
    draft: bool = False
    head: PullEnd
    base: PullEnd
    user: User | None = None
    labels: list[Label] | None = None
    requested_reviewers: list[User | None] | None = None
    requested_teams: list[Team] | None = Field(
        None, validation_alias=AliasChoices("requested_teams", "requested_reviewers_teams")
    )

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    @property
    def from_fork(self) -> bool:
        return not (self.head.repo and self.base.repo and self.head.repo.id == self.base.repo.id)

    def is_from(self, branch: str) -> bool:
        return self.head.branch == branch and not self.from_fork

    def summary(self) -> PullRequest:
        state = PullState.OPEN if self.is_open else PullState.MERGED if self.merged_at else PullState.CLOSED
        return PullRequest(
            self.head.branch, self.html_url, state, self.number, self.head.sha, self.base.branch, self.from_fork
        )


class Review(BaseModel):
    user: User | None = None


class IssueReply(BaseModel):
    number: int
    html_url: str
    user: User | None = None
    title: str
    body: str | None = None
    state: str

    def summary(self) -> IssueState:
        author = self.user.login if self.user else ""
        return IssueState(self.number, self.html_url, author, self.title, self.body or "", self.state == "open")


class IssueComment(BaseModel):
    """A comment on an issue or a pull request, which share one series of numbers."""

    id: int
    node_id: str = ""
    html_url: str
    issue_url: str = ""
    pull_request_url: str = ""  # Gitea's, in place of `issue_url`
    user: User | None = None  # the account may have been deleted
    body: str | None = None
    created_at: AwareDatetime
    updated_at: AwareDatetime

    @property
    def number(self) -> int | None:
        last = (self.issue_url or self.pull_request_url).rpartition("/")[2]
        return int(last) if last.isdecimal() else None

    @property
    def created(self) -> int:
        return int(self.created_at.timestamp()) * SECOND

    @property
    def updated(self) -> int:
        return int(self.updated_at.timestamp()) * SECOND

    def summary(self, thread: Thread, is_known_edited: bool = False) -> Comment:
        user = self.user or User(id=0, login="ghost")
        edited = is_known_edited or self.updated_at != self.created_at
        return Comment(self.id, thread, user.login, user.id, self.body or "", self.html_url, self.created, edited)


class Access(BaseModel):
    permission: str
    user: User | None = None


class CommitStatus(BaseModel):
    context: str
    state: str = Field(validation_alias=AliasChoices("state", "status"))
    description: str | None = None


class CombinedStatus(BaseModel):
    statuses: list[CommitStatus] | None = None


class Problem(BaseModel):
    message: str = ""
    field: str = ""
    code: str = ""

    def __str__(self) -> str:
        return self.message or f"{self.field} is {self.code}"


class Complaint(BaseModel):
    message: str = ""
    errors: list[Problem | str] | None = None

    def __str__(self) -> str:
        return "; ".join(filter(None, [self.message, *map(str, self.errors or ())]))
