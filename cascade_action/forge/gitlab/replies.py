"""The parts of GitLab's replies that Cascade reads."""

from pydantic import AwareDatetime, BaseModel, Field, JsonValue

from cascade_action.forge.hosted import IssueState
from cascade_action.model.pull_request import PullRequest, PullState

_DEVELOPER = 30
# A merge request is `locked` while it is being merged, and is open again if that fails.
_STATES = {"opened": PullState.OPEN, "locked": PullState.OPEN, "merged": PullState.MERGED}


class GitLabUser(BaseModel):
    id: int
    username: str


class ProjectMember(BaseModel):
    access_level: int
    state: str = "active"
    membership_state: str = "active"  # or `awaiting` a seat

    @property
    def may_write(self) -> bool:
        return self.access_level >= _DEVELOPER and self.state == self.membership_state == "active"


class AccessToken(BaseModel):
    scopes: list[str]
    granular: bool = False  # a fine-grained token has permissions instead


class GitLabProject(BaseModel):
    id: int
    path_with_namespace: str
    web_url: str
    archived: bool = False
    issues_access_level: str = "enabled"
    merge_requests_access_level: str = "enabled"


class MergeRequest(BaseModel):
    iid: int
    web_url: str
    state: str
    title: str
    description: str | None = None
    draft: bool
    updated_at: AwareDatetime
    source_branch: str
    target_branch: str
    sha: str | None = None  # until GitLab has prepared a new one
    source_project_id: int | None = None  # a fork may have been deleted
    target_project_id: int
    author: GitLabUser | None = None
    labels: list[str] = []
    reviewers: list[GitLabUser] | None = None

    @property
    def is_open(self) -> bool:
        return _STATES.get(self.state) is PullState.OPEN

    @property
    def from_fork(self) -> bool:
        return self.source_project_id != self.target_project_id

    def summary(self) -> PullRequest:
        state, head = _STATES.get(self.state, PullState.CLOSED), self.sha or ""
        return PullRequest(self.source_branch, self.web_url, state, self.iid, head, self.target_branch, self.from_fork)


class TrainCar(BaseModel):
    """A merge request's place in a merge train."""

    status: str

    @property
    def is_active(self) -> bool:
        return self.status not in ("merged", "skip_merged")


class GitLabIssue(BaseModel):
    iid: int
    web_url: str
    state: str
    title: str
    description: str | None = None
    author: GitLabUser
    moved_to_id: int | None = None

    def summary(self) -> IssueState:
        is_open = self.state == "opened"
        return IssueState(self.iid, self.web_url, self.author.username, self.title, self.description or "", is_open)


class GitLabNote(BaseModel):
    id: int
    body: str
    author: GitLabUser
    created_at: AwareDatetime
    updated_at: AwareDatetime
    system: bool


class NoteEditor(BaseModel):
    editor: object = Field(alias="lastEditedBy")


class NoteEditors(BaseModel):
    data: dict[str, NoteEditor | None]


class JobStatus(BaseModel):
    """A commit's status, which is a job in one of its pipelines."""

    name: str
    status: str
    description: str | None = None
    pipeline_id: int


class GitLabComplaint(BaseModel):
    """`message` is a sentence, a list of them, or such lists by the name of the field at fault."""

    message: JsonValue = None
    error: JsonValue = None
    error_description: JsonValue = None
    errors: list["GitLabComplaint"] | None = None  # GraphQL's

    def __str__(self) -> str:
        own = map(_sentence, (self.message, self.error, self.error_description))
        return "; ".join(filter(None, [*own, *map(str, self.errors or ())]))


def _sentence(value: JsonValue) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name} {_sentence(fault)}" for name, fault in value.items())
    return "; ".join(map(_sentence, value)) if isinstance(value, list) else str(value or "")
