"""The parts of GitHub's replies that Cascade reads. Gitea's fit too."""

from datetime import datetime

from pydantic import AliasChoices, AliasPath, BaseModel, Field, SecretStr

from cascade_action.model.pull_request import PullRequest, PullState


class User(BaseModel):
    login: str


class Team(BaseModel):
    slug: str = ""


class Label(BaseModel):
    name: str


class Repo(BaseModel):
    id: int
    full_name: str
    archived: bool = False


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
    requested_reviewers: list[User] | None = None
    requested_teams: list[Team] | None = None

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    @property
    def from_fork(self) -> bool:
        return not (self.head.repo and self.base.repo and self.head.repo.id == self.base.repo.id)

    def summary(self) -> PullRequest:
        state = PullState.OPEN if self.is_open else PullState.MERGED if self.merged_at else PullState.CLOSED
        return PullRequest(
            self.head.branch, self.html_url, state, self.number, self.head.sha, self.base.branch, self.from_fork
        )


class Comment(BaseModel):
    """A comment on a pull request, or a review, which has the same shape."""

    id: int
    body: str | None = None
    user: User | None = None


class CommitStatus(BaseModel):
    context: str
    state: str = Field(validation_alias=AliasChoices("state", "status"))
    description: str | None = None


class CombinedStatus(BaseModel):
    statuses: list[CommitStatus] | None = None


class CheckOutput(BaseModel):
    title: str | None = None
    summary: str | None = None


class CheckRun(BaseModel):
    id: int
    conclusion: str | None = None
    output: CheckOutput


class CheckRuns(BaseModel):
    check_runs: list[CheckRun]


class InstallationToken(BaseModel):
    token: SecretStr
    expires_at: datetime
    permissions: dict[str, str] = {}


class Viewer(BaseModel):
    login: str = Field(validation_alias=AliasPath("data", "viewer", "login"))


class QueueState(BaseModel):
    is_queued: bool = Field(validation_alias=AliasPath("data", "node", "isInMergeQueue"))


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
