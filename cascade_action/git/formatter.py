"""Gives edited files to the repository's own `format_command`, such as `sqlfluff fix`. Nothing here is proved."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cascade_action.config.settings import RepoConfig
from cascade_action.git.build import run_command
from cascade_action.git.repository import GitRepository
from cascade_action.git.work_tree import staged_work_tree
from cascade_action.util.text import MEGABYTE

_FOUND_FAULTS = 1  # the exit status of pre-commit once a hook has changed a file, and of sqlfluff if faults remain
_PLACES_ARGUMENTS = re.compile(r"\$\{?@")
_LARGEST = 32 * MEGABYTE


@dataclass(frozen=True)
class FormatterOutput:
    files: Mapping[str, bytes] = field(default_factory=dict)  # by path from `project_dir`; without those that it lost
    failure: str = ""  # its exit status and last lines, unless it succeeded


def run_formatter(checkout: GitRepository, commit: str, paths: Sequence[str], repo: RepoConfig) -> FormatterOutput:
    """What it makes of these files of a commit; none if it did not run to its end. Other files are not looked at."""
    assert repo.format_command
    command = repo.format_command
    command += "" if _PLACES_ARGUMENTS.search(command) else ' "$@"'
    arguments = [path if path[0].isalnum() else f"./{path}" for path in paths]  # so that none is taken for an option
    with staged_work_tree(checkout, commit) as root:
        project = root / repo.project_dir
        staged = _contents(root, project, paths)
        status, result = run_command(command, root, repo, arguments)
        if status == _FOUND_FAULTS and _contents(root, project, paths) != staged:
            status, result = run_command(command, root, repo, arguments)  # as a person would, to see what remains
        files = _contents(root, project, paths) if status in (0, _FOUND_FAULTS) else {}
    return FormatterOutput(files, "" if status == 0 else result.detail)


def _contents(root: Path, project: Path, paths: Sequence[str]) -> dict[str, bytes]:
    """Of those that are still plain files within the work tree."""
    contents = {}
    for path in paths:
        file = project / path
        try:
            if file.is_file() and file.resolve().is_relative_to(root) and file.stat().st_size <= _LARGEST:
                contents[path] = file.read_bytes()
        except OSError:
            continue  # its absence is reported
    return contents
