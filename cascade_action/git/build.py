"""Runs a repository's own commands, such as the `dbt build` that tries a commit.

This runs the repository's code as Cascade's user. Secrets are kept out of its environment; it is not a sandbox.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import IO

from cascade_action.config.settings import RepoConfig
from cascade_action.git.process import BUILDS
from cascade_action.git.repository import GitRepository
from cascade_action.git.work_tree import staged_work_tree
from cascade_action.masking import mask
from cascade_action.model.patch import Outcome, RunResult

_SHELL = "/bin/sh"
_BASICS = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR")
_TAIL_BYTES = 64 * 1024
_TAIL_LINES = 15
_TAIL_CHARACTERS = 1500
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_CANNOT_START = (126, 127)  # the shell's statuses for a program that is not executable, or not there


def verify(checkout: GitRepository, commit: str, repo: RepoConfig) -> RunResult:
    """What `verify_command` says of a commit; NOT_RUN if there is none."""
    if not repo.verify_command:
        return RunResult()
    with staged_work_tree(checkout, commit) as root:
        return run_command(repo.verify_command, root, repo)[1]


def run_command(
    command: str, root: Path, repo: RepoConfig, arguments: Sequence[str] = ()
) -> tuple[int | None, RunResult]:
    """Its exit status, if it has one, and PASSED or FAILED by that; NOT_RUN if it cannot start or finish.

    A command that a shutdown ends has no result: that raises `Stopping`.
    """
    passed = {name: os.environ[name] for name in repo.verify_env if name in os.environ}
    if leaked := _own_secrets(passed, repo):
        return _not_run(f"Take {leaked[0]} out of `verify_env`: it holds Cascade's own credentials.")
    environment = {name: os.environ[name] for name in _BASICS if name in os.environ} | passed
    project, timeout = root / repo.project_dir, repo.verify_timeout_seconds
    if not project.is_dir():
        return _not_run(f"The commit has no folder {repo.project_dir}.")
    with tempfile.TemporaryFile() as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        try:
            status = BUILDS.run(
                [_SHELL, "-c", command, _SHELL, *arguments], timeout, cwd=project, env=environment, **streams
            )
        except OSError as error:
            return _not_run(f"It could not be started: {error.strerror}.")
        tail = _tail(log, passed.values()).replace(str(root), ".")
    if status is None:
        return _not_run(f"Stopped after {timeout:g} seconds.\n{tail}".strip())
    if status == 0:
        return status, RunResult(Outcome.PASSED, tail)
    outcome = Outcome.NOT_RUN if status in _CANNOT_START else Outcome.FAILED
    return status, RunResult(outcome, f"Exit status {status}.\n{tail}".strip())


def _not_run(why: str) -> tuple[None, RunResult]:
    return None, RunResult(Outcome.NOT_RUN, why)


def _own_secrets(passed: Mapping[str, str], repo: RepoConfig) -> list[str]:
    secret = repo.forge.app.private_key if repo.forge.app else repo.forge.token
    value = secret.get_secret_value().strip() if secret else ""
    return [name for name in passed if name == "DATAHUB_GMS_TOKEN" or (value and value in passed[name])]


def _tail(log: IO[bytes], values: Collection[str]) -> str:
    start = log.seek(max(0, log.seek(0, os.SEEK_END) - _TAIL_BYTES))
    text = _COLOURS.sub("", log.read().decode(errors="replace"))
    if start:
        text = text.partition("\n")[2]  # the cut may have fallen within a secret
    lines = mask(text, (line.strip() for value in values for line in value.splitlines())).strip().splitlines()
    return "\n".join(lines[-_TAIL_LINES:])[-_TAIL_CHARACTERS:]
