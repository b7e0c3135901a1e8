"""The parts of the replies that only Gitea gives, as far as Cascade reads them."""

from pydantic import AliasPath, BaseModel, Field


class RepoSettings(BaseModel):
    has_pull_requests: bool
    may_push: bool = Field(validation_alias=AliasPath("permissions", "push"))


class RepoTeam(BaseModel):
    id: int
    permission: str
    code_access: str = Field("none", validation_alias=AliasPath("units_map", "repo.code"))

    @property
    def only_writes(self) -> bool:
        """Whether it may write code, and does not administer."""
        return self.code_access == "write" and self.permission not in ("admin", "owner")
