"""Guesses the `repos` of a pipeline from a checkout. What the checkout does not tell is left out."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from cascade_action.analysis.files import from_root, project_files
from cascade_action.config.dialect_names import dialect_of
from cascade_action.config.settings import RepoConfig
from cascade_action.errors import CascadeError
from cascade_action.git.working_copy import WorkingCopy
from cascade_action.model.schema import Json
from cascade_action.onboarding.hosting import Hosting, host_and_path
from cascade_action.onboarding.readers import likely_readers
from cascade_action.sql.dialects import DIALECTS
from cascade_action.util.text import MEGABYTE, read_text

_NOT_OURS = {"dbt_packages", "dbt_modules", "integration_tests", "site-packages", "target"}
_NAMING_A_DIALECT = (".sqlfluff", "requirements.txt", "pyproject.toml", "Pipfile")
_DIALECT = re.compile(r"(?:\bdbt[-_]|\bdialect\W+)(\w+)\b")
_GLOB_CHARACTER = re.compile(r"[*?[]")
_COMMENT = re.compile(r"#.*")
# DataHub names their tables without a database or catalog.
_CATALOGUED_BY_SCHEMA = ("athena", "spark", *(name for name, dialect in DIALECTS.items() if dialect.name_parts == 2))
_PRODUCTION = ("prod", "production", "prd")
_ENV_VAR_DEFAULT = re.compile(r"""\{\{\s*env_var\([^,]+,\s*['"]([^'"]+)['"]\s*\)\s*\}\}""")


@dataclass(frozen=True)
class Guess:
    name: str
    url: str
    branch: str
    project_dir: str
    dialect: str | None
    datasets: tuple[str, ...]
    hosting: Hosting | None
    exclude: tuple[str, ...] = ()


def guess_repos(checkout: WorkingCopy, hosting: Hosting | None) -> list[Guess]:
    """A guess for each committed dbt project, and one for the rest of the repository if that has other code."""
    url = hosting.url if hosting else remote_url(checkout)
    committed = checkout.files("HEAD") if checkout.has("HEAD") else {}
    guesses = []
    projects = _projects(committed)
    for project, name in _named(projects, url).items():
        folders = (checkout.root / project, checkout.root)
        targets = _targets(folders)
        dialect = _dialect_of_profile(targets) or _dialect_of_tools(folders)
        guesses.append(Guess(name, url, checkout.default_branch, project, dialect, _globs(targets), hosting))
    return guesses if "." in projects else guesses + _for_other_code(guesses, committed)


def remote_url(checkout: WorkingCopy) -> str:
    url = next(iter(checkout.remote_urls), ".")
    return url if host_and_path(url)[0] or "://" in url else str((checkout.root / url).resolve())


def _for_other_code(guesses: list[Guess], committed: Mapping[str, bytes]) -> list[Guess]:
    """The root less the dbt projects, since edits stay within `project_dir` and a DAG often lies beside it."""
    entries = [RepoConfig(name=each.name, url=each.url, project_dir=each.project_dir) for each in guesses]
    root = RepoConfig(name="root", url=guesses[0].url)
    taken = {from_root(entry, path) for entry in entries for path in project_files(committed, entry, [*entries, root])}
    if not likely_readers(committed, taken):
        return []
    folders = tuple(entry.prefix for entry in entries)
    shared = {posixpath.dirname(path) or path for path in taken if not path.startswith(folders)}
    places = sorted({each.project_dir for each in guesses} | shared)
    exclude = tuple(_GLOB_CHARACTER.sub("?", place) for place in places)
    name = _unique(f"{_repository_name(guesses[0].url)}-other", [each.name for each in guesses])
    dialect = _only({each.dialect for each in guesses} - {None})
    return [replace(guesses[0], name=name, project_dir=".", dialect=dialect, datasets=(), exclude=exclude)]


def _projects(committed: Mapping[str, bytes]) -> list[str]:
    found = (path.parent for path in map(PurePosixPath, committed) if path.name == "dbt_project.yml")
    return sorted(str(folder) for folder in found if _NOT_OURS.isdisjoint(folder.parts)) or ["."]


def _named(projects: list[str], url: str) -> dict[str, str]:
    names: dict[str, str] = {}
    for project in projects:
        words = _repository_name(url) if len(projects) == 1 or project == "." else project
        names[project] = _unique(words, names.values())
    return names


def _repository_name(url: str) -> str:
    return re.split("[/:]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]


def _unique(words: str, taken: Collection[str]) -> str:
    name = re.sub(r"[^\w.-]+", "-", words).strip(".-").lower() or "repository"
    return f"{name}-{len(taken) + 1}" if name in taken else name


def _targets(folders: tuple[Path, Path]) -> list[tuple[str, Json]]:
    """The name and settings of each dbt target of the project, where the checkout has a profiles.yml."""
    name = str(_yaml(folders[0] / "dbt_project.yml").get("profile"))
    for folder in folders:
        outputs = _block(_block(_yaml(folder / "profiles.yml").get(name)).get("outputs"))
        if outputs:
            return [(str(target).lower(), _block(output)) for target, output in outputs.items()]
    return []


def _dialect_of_profile(targets: list[tuple[str, Json]]) -> str | None:
    production = [output for name, output in targets if name in _PRODUCTION]
    return _only(_dialects(_literal(output, "type") or "" for output in production or dict(targets).values()))


def _dialect_of_tools(folders: tuple[Path, Path]) -> str | None:
    texts = (_text(folder / name) for folder in folders for name in _NAMING_A_DIALECT)
    for text in texts:
        named = _dialects(_DIALECT.findall(_COMMENT.sub("", text)))
        # An adapter is installed together with those that it builds on, as dbt-databricks is with dbt-spark.
        if dialect := _only(named - {parent for name in named for parent in DIALECTS[name].adapters[1:]}):
            return dialect
    return None


def _dialects(names: Iterable[str]) -> set[str]:
    return set(filter(None, map(dialect_of, names)))


def _globs(targets: list[tuple[str, Json]]) -> tuple[str, ...]:
    """Globs of the tables that the production target, or the only one, builds."""
    outputs = [output for name, output in targets if name in _PRODUCTION or len(targets) == 1]
    return tuple(dict.fromkeys(glob for output in outputs for glob in _built_by(output)))


def _built_by(output: Json) -> Iterator[str]:
    database = _literal(output, "database", "dbname", "project", "catalog")
    schema = _literal(output, "schema", "dataset")
    if output.get("type") == "duckdb":
        database = database or Path(_literal(output, "path") or "memory").stem.strip(":")
        schema = schema or "main"
    if schema:
        prefix = "" if output.get("type") in _CATALOGUED_BY_SCHEMA else f"{database or '*'}."
        yield f"{prefix}{schema}.*"
        yield f"{prefix}{schema}_*"  # dbt puts a model with `schema: marts` in SCHEMA_marts


def _literal(output: Json, *keys: str) -> str | None:
    text = next((str(output[key]) for key in keys if output.get(key)), "")
    text = _ENV_VAR_DEFAULT.sub(r"\1", text)
    return text.lower() if text and "{" not in text else None


def _only(values: set[Any]) -> str | None:
    return str(values.pop()) if len(values) == 1 else None


def _block(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _yaml(path: Path) -> Json:
    with suppress(yaml.YAMLError, ValueError, RecursionError):
        return _block(yaml.safe_load(_text(path)))
    return {}


def _text(path: Path) -> str:
    """The file's text, or nothing if it cannot be read; `cascade init` says what it could not guess."""
    with suppress(CascadeError):
        return read_text(path, MEGABYTE)
    return ""
