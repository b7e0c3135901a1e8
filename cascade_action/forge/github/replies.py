"""The parts of the replies that only GitHub gives, as far as Cascade reads them."""

from datetime import datetime

from pydantic import AliasPath, BaseModel, Field, SecretStr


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


class CommentNode(BaseModel):
    id: str
    last_edited_at: datetime | None = Field(validation_alias="lastEditedAt")


class CommentNodes(BaseModel):
    nodes: list[CommentNode] = Field(validation_alias=AliasPath("data", "nodes"))


class GitObject(BaseModel):
    sha: str = Field(pattern="^[0-9a-f]{40}$")


class NewCommit(GitObject):
    is_verified: bool = Field(validation_alias=AliasPath("verification", "verified"))
