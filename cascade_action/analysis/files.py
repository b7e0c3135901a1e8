"""Which of a repository's files belong to one entry of `repos`."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence

from cascade_action.config.settings import RepoConfig
from cascade_action.repair.migrations import Migrations, is_usual_place
from cascade_action.repair.registry import outside_places, settings_of_sharers
from cascade_action.repair.text_search import is_excluded

Files = Mapping[str, bytes]


class FileView(Mapping[str, bytes]):
    """Some files, under other paths. Nothing is read until it is asked for."""

    def __init__(self, files: Files, paths: Mapping[str, str]) -> None:
        self._files = files
        self._paths = paths

    def __getitem__(self, path: str) -> bytes:
        return self._files[self._paths[path]]

    def __contains__(self, path: object) -> bool:
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


def project_files(files: Files, repo: RepoConfig, repos: Sequence[RepoConfig] = ()) -> Files:
    """Those in `project_dir` and in the paths that its projects name, by their paths from there: `../sources/a.yml`.

    If other projects name those paths too, their settings come along, so that no edit is made behind their backs.
    So do the migrations that no other entry of `repos` claims, which are only read.
    """
    files = _not_excluded(files, repo)
    paths = _named_paths(files, repo)
    if shared := [path for path in paths.values() if not path.startswith(repo.prefix)]:
        sharers = set(settings_of_sharers(files, repo.prefix, shared)).difference(shared)
        paths |= {from_project(repo, path): path for path in sorted(sharers)}
    return FileView(files, _with_migrations(searched_files(files, repo, repos), repo, paths) if repo.prefix else paths)


def from_root(repo: RepoConfig, path: str) -> str:
    """A path from `project_dir` as one from the repository's root."""
    return posixpath.normpath(repo.prefix + path)


def from_project(repo: RepoConfig, path: str) -> str:
    """A path from the repository's root as one from `project_dir`."""
    return posixpath.relpath(f"/{path}", f"/{repo.prefix}")


def marked_from_above(files: Files, paths: Mapping[str, str]) -> set[str]:
    """The SQL files of a folder that show as migrations only among `files`. `paths` lead from the folder to those."""
    above, within = Migrations(files), Migrations(FileView(files, paths))
    scripts = ((own, path) for own, path in paths.items() if own.endswith(".sql"))
    return {path for own, path in scripts if above.is_history_by_path(path) and not within.is_history_by_path(own)}


def _with_migrations(files: Files, repo: RepoConfig, paths: dict[str, str]) -> dict[str, str]:
    """One within `project_dir` whose marks lie above it is spelled from the root, as `../../db/migrations/1.sql`."""
    hidden = marked_from_above(files, {own: path for own, path in paths.items() if path in files})
    taken = set(paths.values())
    beside = (p for p in files if p not in taken and is_usual_place(p) and not p.endswith("dbt_project.yml"))
    up = "../" * repo.prefix.count("/")
    return {own: p for own, p in paths.items() if p not in hidden} | {up + p: p for p in (*sorted(hidden), *beside)}


def _not_excluded(files: Files, repo: RepoConfig) -> Files:
    if not repo.exclude:
        return files
    return FileView(files, {path: path for path in files if not is_excluded(path, repo.exclude)})


def _named_paths(files: Files, repo: RepoConfig) -> dict[str, str]:
    """From the root, by path from `project_dir`. Only `files` are looked among, so none leaves the checkout."""
    paths = {path.removeprefix(repo.prefix): path for path in files if path.startswith(repo.prefix)}
    seen: set[str] = set()
    while repo.prefix and (places := outside_places(FileView(files, paths)) - seen):
        seen |= places
        for place in sorted(places):
            start = f"{from_root(repo, place)}/".removeprefix("./")
            found = (path for path in files if f"{path}/".startswith(start))
            paths |= {posixpath.normpath(place + path[len(start) :]): path for path in found}
    return paths


def searched_files(files: Files, repo: RepoConfig, repos: Sequence[RepoConfig]) -> Files:
    """The whole repository, less what is excluded or another entry's. The first entry takes what none claims."""
    others = (each for each in repos if (each.url, each.branch) == (repo.url, repo.branch))
    entries = list(others) or [repo]
    files = _not_excluded(files, repo)
    named = {path: each.prefix for each in reversed(entries) for path in _named_paths(files, each).values()}

    def is_own(path: str) -> bool:
        within = (each for each in entries if path.startswith(each.prefix))
        claims = [each.prefix for each in within if not (each.exclude and is_excluded(path, each.exclude))]
        return repo.prefix == max(claims, key=len, default=named.get(path, entries[0].prefix))

    return FileView(files, {path: path for path in files if is_own(path) and not path.startswith("../")})
