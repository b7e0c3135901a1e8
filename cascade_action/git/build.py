"""Tries a commit with the repository's own `verify_command`, such as `dbt build`.

This runs the repository's code as Cascade's user. Secrets are kept out of its environment; it is not a sandbox.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import IO

from cascade_action.config.settings import RepoConfig
from cascade_action.git.process import BUILDS
from cascade_action.git.repository import GitRepository
from cascade_action.masking import mask
from cascade_action.model.patch import Outcome, RunResult

_BASICS = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR")
_TAIL_BYTES = 64 * 1024
_TAIL_LINES = 15
_TAIL_CHARACTERS = 1500
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_CANNOT_START = (126, 127)  # the shell's statuses for a program that is not executable, or not there


def verify(checkout: GitRepository, commit: str, repo: RepoConfig) -> RunResult:
    """PASSED or FAILED by the command's exit status; NOT_RUN if there is none, or it cannot start or finish.

    A build that a shutdown ends has no result: that raises `Stopping`.
    """
    if not repo.verify_command:
        return RunResult()
    passed = {name: os.environ[name] for name in repo.verify_env if name in os.environ}
    if leaked := _own_secrets(passed, repo):
        return RunResult(Outcome.NOT_RUN, f"Take {leaked[0]} out of `verify_env`: it holds Cascade's own credentials.")
    environment = {name: os.environ[name] for name in _BASICS if name in os.environ} | passed
    with tempfile.TemporaryDirectory(prefix="cascade-build-", ignore_cleanup_errors=True) as scratch:
        checkout.export(commit, Path(scratch))
        project = Path(scratch, repo.project_dir)
        if not project.is_dir():
            return RunResult(Outcome.NOT_RUN, f"The commit has no folder {repo.project_dir}.")
        with tempfile.TemporaryFile() as log:
            status = _run(repo.verify_command, project, environment, log, repo.verify_timeout_seconds)
            tail = _tail(log, passed.values()).replace(scratch, ".")
    if status is None:
        return RunResult(Outcome.NOT_RUN, f"Stopped after {repo.verify_timeout_seconds:g} seconds.\n{tail}".strip())
    if status == 0:
        return RunResult(Outcome.PASSED, tail)
    outcome = Outcome.NOT_RUN if status in _CANNOT_START else Outcome.FAILED
    return RunResult(outcome, f"Exit status {status}.\n{tail}".strip())


def _own_secrets(passed: Mapping[str, str], repo: RepoConfig) -> list[str]:
    secret = repo.forge.app.private_key if repo.forge.app else repo.forge.token
    value = secret.get_secret_value().strip() if secret else ""
    return [name for name in passed if name == "DATAHUB_GMS_TOKEN" or (value and value in passed[name])]


def _run(command: str, folder: Path, environment: Mapping[str, str], log: IO[bytes], timeout: float) -> int | None:
    """The exit status, or None if time ran out."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
    return BUILDS.run(["/bin/sh", "-c", command], timeout, cwd=folder, env=environment, **streams)


def _tail(log: IO[bytes], values: Collection[str]) -> str:
    start = log.seek(max(0, log.seek(0, os.SEEK_END) - _TAIL_BYTES))
    text = _COLOURS.sub("", log.read().decode(errors="replace"))
    if start:
        text = text.partition("\n")[2]  # the cut may have fallen within a secret
    lines = mask(text, (line.strip() for value in values for line in value.splitlines())).strip().splitlines()
    return "\n".join(lines[-_TAIL_LINES:])[-_TAIL_CHARACTERS:]
