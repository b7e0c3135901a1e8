"""The one place that runs git: with no hooks and no prompts, under a time limit, and with the token out of sight.

The user's own git configuration still applies, since proxies, certificates and SSH keys are set there.
"""

import os
import subprocess
from base64 import b64encode
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from cascade_action.errors import CascadeError, Unavailable
from cascade_action.git.process import GIT_COMMANDS
from cascade_action.masking import mask

TOKEN_USER = "x-access-token"  # a token is sent as this user's password, unless the forge names another

_SETTINGS = (
    ("core.hooksPath", os.devnull),
    ("core.fsmonitor", "false"),
    ("core.ignoreCase", "false"),
    ("apply.ignoreWhitespace", "no"),
    ("fetch.recurseSubmodules", "false"),
    ("push.followTags", "false"),
    ("push.gpgSign", "false"),
    ("push.recurseSubmodules", "no"),
    # Maintenance runs only when Cascade asks for it, and never in the background.
    ("maintenance.auto", "false"),
    ("gc.autoDetach", "false"),
    ("gc.cruftPacks", "true"),
    ("gc.pruneExpire", "2.days.ago"),
    # A stalled transfer ends by itself, even if Cascade is no longer there to end it.
    ("http.lowSpeedLimit", "1"),
    ("http.lowSpeedTime", "60"),
)
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "0"}
_LITERAL = {"LC_ALL": "C", "GIT_NO_REPLACE_OBJECTS": "1", "GIT_LITERAL_PATHSPECS": "1"}
# Other GIT_ variables name another repository, as they do within a hook, or trace what is sent.
_INHERITED = ("GIT_CONFIG_", "GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_EXEC_PATH", "GIT_ALLOW_PROTOCOL")
_COMPLAINT_LENGTH = 500
_ADVICE = ("hint:", "Please make sure you have the correct access rights", "and the repository exists")


class GitError(CascadeError):
    """A git command failed. `complaint` is what git said, in English."""

    def __init__(self, command: str, complaint: str) -> None:
        super().__init__(f"git {command} failed: {complaint}")
        self.complaint = complaint


@dataclass(frozen=True)
class GitOutput:
    status: int
    data: bytes
    complaint: str = ""

    @property
    def text(self) -> str:
        return self.data.decode(errors="surrogateescape").removesuffix("\n")

    @property
    def records(self) -> list[str]:
        """The items in the output of a command that was given `-z`."""
        return self.text.split("\0")[:-1]


@dataclass(frozen=True)
class Git:
    variables: Mapping[str, str] = field(default_factory=dict)
    folder: Path | None = None
    timeout_seconds: float = 900
    lock: int | None = None  # a locked file's descriptor; git inherits it, so the lock lasts as long as git does
    settings: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)

    def with_token(self, url: str, token: str, user: str = TOKEN_USER) -> Self:
        """A git that sends the token to this URL alone. It is passed in the environment, hidden from other users."""
        token = token.strip()
        encoded = b64encode(f"{user}:{token}".encode()).decode()
        settings = (
            (f"http.{url}.extraHeader", ""),  # an empty value clears what the user's configuration sets
            (f"http.{url}.extraHeader", f"Authorization: Basic {encoded}"),
            (f"http.{url}.followRedirects", "false"),  # git would carry the header to the new host
            ("credential.helper", ""),
        )
        return replace(self, settings=settings, secrets=(token, encoded))

    def run(self, *arguments: str, stdin: bytes = b"", statuses: Collection[int] = (0,)) -> GitOutput:
        """Raises `GitError` unless git exits with one of `statuses`."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        held = () if self.lock is None else (self.lock,)
        command = ["git", *(("-C", str(self.folder)) if self.folder else ()), *arguments]
        try:
            with GIT_COMMANDS.started(command, env=self._environment(), pass_fds=held, **pipes) as process:
                data, errors = process.communicate(stdin, self.timeout_seconds)
        except subprocess.TimeoutExpired:
            raise Unavailable(f"git {arguments[0]} did not finish in {self.timeout_seconds:g} seconds") from None
        except FileNotFoundError:
            raise CascadeError("git is not on the PATH; install git 2.31 or newer") from None
        except OSError as error:
            raise Unavailable(f"cannot start git: {error.strerror}") from None
        output = GitOutput(process.returncode, data, self._complaint(errors))
        if output.status not in statuses:
            raise GitError(arguments[0], output.complaint or f"exit status {output.status}")
        return output

    def ask(self, *arguments: str) -> str | None:
        """The output, or None for a silent exit with 1, which means no. With a complaint, that exit is an error."""
        output = self.run(*arguments, statuses=(0, 1))
        if output.status == 1 and output.complaint:
            raise GitError(arguments[0], output.complaint)
        return output.text if output.status == 0 else None

    def _environment(self) -> dict[str, str]:
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith(_INHERITED)
        }
        inherited = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for index, (key, value) in enumerate(_SETTINGS + self.settings, inherited):
            environment[f"GIT_CONFIG_KEY_{index}"] = key
            environment[f"GIT_CONFIG_VALUE_{index}"] = value
            environment["GIT_CONFIG_COUNT"] = str(index + 1)
        return {**environment, **_NO_PROMPTS, **_LITERAL, **self.variables}

    def _complaint(self, errors: bytes) -> str:
        lines = mask(errors.decode(errors="replace"), self.secrets).splitlines()
        said = (line.strip().removeprefix("fatal: ").removeprefix("error: ") for line in lines)
        return "; ".join(line for line in said if line and not line.startswith(_ADVICE))[:_COMPLAINT_LENGTH]
