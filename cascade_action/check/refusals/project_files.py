"""A `dbt_project.yml`, or a file of settings beside it, without which neither dbt nor Cascade can read the project."""

from collections.abc import Iterator
from typing import NamedTuple

from cascade_action.check.candidate import Candidate, Files
from cascade_action.config.settings import RepoConfig
from cascade_action.model.check import Breach, Rule
from cascade_action.repair.dbt.project.layout import PROJECT_FILE, SETTINGS_FILES, as_mapping
from cascade_action.repair.documents import load_text
from cascade_action.repair.text_search import is_excluded
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import text_of


class Unreadable(NamedTuple):
    breaches: tuple[Breach, ...] = ()
    gaps: tuple[str, ...] = ()


def unreadable(candidate: Candidate) -> Unreadable:
    """A change that repairs such a file has nothing to be compared with, which is a gap."""
    repo, breaches, gaps = candidate.repo, [], []
    for path, problem in _problems(candidate.after, repo):
        if problem.reason.startswith("it is not valid YAML"):  # and not merely past a limit
            breaches.append(Breach(Rule.DBT_REFUSES, path, f"dbt refuses it: {problem.reason} ({path}:{problem.line})"))
        else:
            gaps.append(f"{path} cannot be read, so nothing was checked: {problem.reason}")
    if breaches or gaps:
        return Unreadable(tuple(breaches), tuple(gaps))
    path = repo.prefix + PROJECT_FILE
    is_edited = path in candidate.changed and path in candidate.after
    if is_edited and not as_mapping(_loaded(candidate.after[path])).get("name"):
        return Unreadable(breaches=(Breach(Rule.DBT_REFUSES, path, "dbt refuses it: the project has no name"),))
    for path, problem in _problems(candidate.before, repo):
        gaps.append(f"{path} could not be read before the change, so nothing was compared: {problem.reason}")
    return Unreadable(gaps=tuple(gaps))


def _problems(files: Files, repo: RepoConfig) -> Iterator[tuple[str, CannotTell]]:
    paths = (folder + name for folder in _project_folders(files, repo) for name in SETTINGS_FILES)
    for path in (each for each in paths if each in files):
        try:
            _loaded(files[path])
        except CannotTell as problem:
            yield path, problem


def _project_folders(files: Files, repo: RepoConfig) -> list[str]:
    paths = (path for path in files if path.startswith(repo.prefix) and path.rpartition("/")[2] == PROJECT_FILE)
    return [path.removesuffix(PROJECT_FILE) for path in paths if not (repo.exclude and is_excluded(path, repo.exclude))]


def _loaded(data: bytes) -> object:
    return load_text(text_of(data, limits.YAML_BYTES))
