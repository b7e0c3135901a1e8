"""The action's configuration: the `action.config` block of a pipeline. Unknown keys are refused."""

from datetime import UTC, datetime
from enum import StrEnum
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    field_validator,
    model_validator,
)

from cascade_action.config.commit_rules import BranchPrefix, CommitAuthor, CommitPrefix, FormatCommand
from cascade_action.config.dialect_names import DIALECTS, dialect_of
from cascade_action.config.moves import Moves, new_name
from cascade_action.model.change import Strategy
from cascade_action.model.pull_request import BRANCH_PREFIX, COMMIT_AUTHOR
from cascade_action.model.urns import dataset_key, short_name
from cascade_action.util.files import local_path

_DBT_TEMPORARY_TABLES = ("*__dbt_tmp", "*__dbt_tmp[0-9_]*", "*__dbt_backup")
JOURNAL_FILE = "journal.db"  # in `state_dir`
PUBLIC_APIS = {"github": "https://api.github.com", "gitlab": "https://gitlab.com/api/v4"}


def _choice(value: Any) -> Any:
    return value.strip().lower().replace("-", "_") if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _names_a_path(value: Any) -> Any:
    if isinstance(value, str) and not value.strip():
        raise ValueError("it is empty; give a path, or remove the key")
    if isinstance(value, str) and "\0" in value:
        raise ValueError("YAML reads \\0 as a zero byte; write a path with / or in single quotes")
    return value


AnyCase = BeforeValidator(_choice)
Strings = Annotated[tuple[str, ...], BeforeValidator(_listed)]
LocalPath = Annotated[Path, BeforeValidator(_names_a_path), AfterValidator(local_path)]


def matches(urn: str, globs: tuple[str, ...]) -> bool:
    """Whether a glob fits the dataset's name or URN, in any letter case."""
    key = dataset_key(urn)
    names = (urn.lower(), key.name.lower()) if key else (urn.lower(),)
    return any(fnmatchcase(name, glob.lower()) for glob in globs for name in names)


class Mode(StrEnum):
    DRY_RUN = "dry_run"
    APPLY = "apply"


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, hide_input_in_errors=True, validate_default=True, allow_inf_nan=False
    )


class GitHubAppConfig(Section):
    id: int = Field(description="The App's id.")
    installation: int = Field(description="The id of its installation on the repository.")
    private_key: SecretStr = Field(description="The App's private key, as PEM text.")


class ForgeConfig(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    type: Annotated[Literal["local", "github", "gitlab", "gitea"], AnyCase] = Field(
        description="`local` only pushes branches to `url`; the others open pull requests."
    )
    repository: str | None = Field(
        None, pattern=r"^[\w.-]+(/[\w.-]+)+$", description="`owner/name`; on GitLab, with any subgroups."
    )
    token: SecretStr | None = Field(None, description="A token that may write contents and pull requests.")
    app: GitHubAppConfig | None = Field(None, description="A GitHub App, instead of `token`.")
    api_url: str = Field("", description="The API of a server of your own. Default: github.com's or gitlab.com's.")
    labels: Strings = Field(("cascade",), description="Labels for each pull request.")
    issue: bool = Field(False, description="Keep one issue that lists what needs a person and has no pull request.")
    allowed_users: Strings = Field((), description="Logins or user ids that may give commands without write access.")

    @model_validator(mode="before")
    @classmethod
    def _public_api_unless_said(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {"api_url": PUBLIC_APIS.get(str(_choice(given.get("type"))), "")} | given

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.type == "local":
            return self
        if not self.repository or (self.type != "gitlab" and self.repository.count("/") > 1):
            raise ValueError(f"a {self.type} forge needs `repository: owner/name`")
        if self.type == "github" and bool(self.token) == bool(self.app):
            raise ValueError("a github forge needs either a `token` that is not empty or an `app`")
        if self.type != "github" and (self.app or not self.token):
            raise ValueError(f"a {self.type} forge needs a `token` that is not empty, and takes no `app`")
        if not self.api_url:
            raise ValueError(f"a {self.type} forge needs `api_url`, such as `https://HOST/api/v1`")
        return self


class ProductionConfig(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    target: str | None = Field(None, description="dbt's `target.name`.")
    vars: dict[str, Any] = Field({}, description="dbt's `--vars`, and the values of scripts' placeholders.")
    env: dict[str, str] = Field({}, description="The environment variables that templates and placeholders use.")


class RepoConfig(Section):
    name: str = Field(pattern=r"^\w[\w.-]*$", description="What Cascade calls this repository. Keep it stable.")
    url: str = Field(min_length=1, description="Where git fetches it from: a URL or a local path.")
    branch: str = Field("main", min_length=1, description="The branch that is analysed and merged into.")
    project_dir: str = Field(".", description="The dbt project, or a folder of plain SQL, within the repository.")
    dialect: Annotated[str | None, AnyCase] = Field(
        None, description="The SQL dialect. By default the changed dataset's platform; without one, no edits."
    )
    database: str | None = Field(None, description="The database of tables that are named without one.")
    default_schema: str | None = Field(None, alias="schema", description="The schema of tables named without one.")
    strategy: Annotated[Strategy | None, AnyCase] = Field(None, description="Overrides the action's `strategy`.")
    max_open_prs: int = Field(10, ge=1, description="With this many open, further repairs wait.")
    rebase: Annotated[Literal["conflict", "behind"], AnyCase] = Field(
        "conflict", description="`behind` also pushes a repair again whenever the default branch moves."
    )
    branch_prefix: BranchPrefix = Field(BRANCH_PREFIX, description="The start of the names of Cascade's branches.")
    commit_author: CommitAuthor = Field(COMMIT_AUTHOR, description="`Name <address>`: author and committer.")
    commit_prefix: CommitPrefix = Field("", description="The start of each commit's subject and pull request's title.")
    datasets: Strings = Field((), description="Globs, on name or URN, of the datasets that this repository builds.")
    reads: Strings = Field((), description="Globs, as `datasets`, of the tables that it can reach. Default: all.")
    production: ProductionConfig = Field(ProductionConfig(), description="Values for templates in production.")
    exclude: Strings = Field((), description="Globs, from the repository's root, of files never to read or edit.")
    files: dict[str, str] = Field({}, description="Dataset name or URN to file in the project, for exceptions.")
    format_command: FormatCommand | None = Field(None, description="A shell command that formats the edited files.")
    verify_command: str | None = Field(None, description="A shell command, such as `dbt build`, to try each patch.")
    verify_timeout_seconds: float = Field(900, gt=0, description="How long either command may run.")
    verify_env: Strings = Field((), description="Names of the environment variables that both commands get.")
    forge: ForgeConfig = Field(ForgeConfig(type="local"), description="Where pull requests are opened.")

    @property
    def prefix(self) -> str:
        """What makes a path within `project_dir` a path from the repository's root: `transform/`, or nothing."""
        return "" if self.project_dir == "." else f"{self.project_dir}/"

    @field_validator("url")
    @classmethod
    def _holds_no_secret(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.username:
            raise ValueError("take the credentials out of the URL and give them as `forge.token`")
        is_path = not parts.scheme and ":" not in url.partition("/")[0]
        return str(local_path(url)) if is_path else url

    @field_validator("project_dir")
    @classmethod
    def _stays_inside(cls, folder: str) -> str:
        path = PurePosixPath(folder.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts:
            raise ValueError("give a folder within the repository, such as `transform/dbt`")
        return str(path)

    @field_validator("dialect")
    @classmethod
    def _is_known(cls, dialect: str | None) -> str | None:
        if dialect is not None and not dialect_of(dialect):
            raise ValueError(f"choose one of {', '.join(DIALECTS)}")
        return dialect and dialect_of(dialect)

    @model_validator(mode="after")
    def _prefix_is_apart_from_branch(self) -> Self:
        prefix, branch = self.branch_prefix, self.branch
        if prefix != BRANCH_PREFIX and (branch.startswith(prefix) or prefix.startswith(f"{branch}/")):
            raise ValueError(f"`branch_prefix: {prefix}` overlaps the branch {branch}; choose one such as `bot/`")
        return self


class CheckConfig(Section):
    row_count: float = Field(0.05, ge=0, description="The share by which a model's row count may move.")
    null_rate: float = Field(0.02, ge=0, description="How far a column's share of nulls may move.")
    sum: float = Field(0.05, ge=0, description="The share by which a numeric column's sum may move.")
    distribution: float = Field(0.10, ge=0, description="How far a column's distribution may move, from 0 to 1.")
    samples: dict[str, LocalPath] = Field({}, description="Table name to a CSV file of rows to run the models on.")


class LanguageModelConfig(Section):
    url: str = Field(description="An OpenAI-compatible base URL, such as `http://localhost:11434/v1`.")
    model: str = Field(description="The model's name at that endpoint.")
    api_key: SecretStr | None = Field(None, description="Sent as a bearer token.")
    timeout_seconds: float = Field(60, gt=0, description="How long to wait for an answer.")


class Config(Section):
    mode: Annotated[Mode, AnyCase] = Field(Mode.DRY_RUN, description="`dry_run` writes to no forge or catalog.")
    state_dir: LocalPath = Field(Path(".cascade"), description="Holds the journal, checkouts and dry-run results.")
    journal_url: SecretStr | None = Field(None, description="A `postgresql://` URL. Default: SQLite in `state_dir`.")
    catalog_file: LocalPath | None = Field(None, description="A DataHub metadata file, instead of `datahub:`.")
    catalog_url: str | None = Field(None, description="The address of DataHub's web pages, for links.")
    settle_seconds: float = Field(60, ge=0, description="How long a dataset must be quiet before work starts.")
    sync_seconds: float = Field(300, gt=0, description="How often the daemon looks at open incidents again.")
    questions: Annotated[Literal["command_line", "pull_request"], AnyCase] = Field(
        "command_line", description="`pull_request` opens a suggested rename as a draft, which merging confirms."
    )
    comment_seconds: float = Field(30, gt=0, description="How often the daemon looks for commands in comments.")
    parallel_repos: int = Field(4, ge=1, description="How many repositories one process works on at once.")
    since: datetime | None = Field(None, description="The daemon ignores older events. Default: its first start.")
    retention_days: float = Field(365, gt=0, description="How long the journal keeps a closed incident.")
    envs: Strings = Field(("PROD",), min_length=1, description="The environments to watch.")
    ignore: Strings = Field((), description="Globs of datasets to ignore, beside dbt's temporary tables.")
    strategy: Annotated[Strategy, AnyCase] = Field(Strategy.BRIDGE, description="How a rename is repaired.")
    renames: dict[str, dict[str, str]] = Field({}, description="Declared renames: dataset glob to `{old: new}`.")
    moves: Moves = Field({}, description="Declared moves: a table's old name to its new one, or `raw.*: landing.*`.")
    repos: tuple[RepoConfig, ...] = Field((), description="The repositories that Cascade may read and repair.")
    reviewers: dict[str, str] = Field({}, description="Owner URN to a login or `organisation/team`.")
    risk_rules: LocalPath | None = Field(None, description="A YAML file that overrides the built-in risk rules.")
    max_depth: int = Field(20, ge=1, description="The lineage walk stops at this depth, and says so.")
    max_assets: int = Field(20_000, ge=1, description="The lineage walk stops at this many assets, and says so.")
    raise_incidents: bool = Field(False, description="Also raise a DataHub incident on the changed dataset.")
    repoint_lineage: bool = Field(False, description="Once resolved, point column lineage at the new name.")
    webhook_url: SecretStr | None = Field(None, description="A Slack-compatible webhook, for when a person is needed.")
    metrics_port: int | None = Field(None, ge=1, le=65535, description="Serve Prometheus metrics on this port.")
    metrics_host: str = Field("127.0.0.1", description="The address that metrics are served on.")
    check: CheckConfig = Field(CheckConfig(), description="Thresholds and samples for `cascade check`.")
    language_model: LanguageModelConfig | None = Field(None, description="Off unless this block is given.")

    @field_validator("since")
    @classmethod
    def _utc_unless_said(cls, since: datetime | None) -> datetime | None:
        return since.replace(tzinfo=UTC) if since and not since.tzinfo else since

    @field_validator("repos")
    @classmethod
    def _names_differ(cls, repos: tuple[RepoConfig, ...]) -> tuple[RepoConfig, ...]:
        names = [repo.name.lower() for repo in repos]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two repositories are named {twice}; give each its own name")
        return repos

    def watches(self, urn: str) -> bool:
        key = dataset_key(urn)
        if key is None or key.env.upper() not in map(str.upper, self.envs):
            return False
        return not matches(urn, self.ignore + _DBT_TEMPORARY_TABLES)

    def declared_move(self, urn: str) -> str | None:
        return new_name(self.moves, short_name(urn))

    def declared_renames(self, urn: str) -> dict[str, str]:
        return {old: new for glob, pairs in self.renames.items() if matches(urn, (glob,)) for old, new in pairs.items()}
