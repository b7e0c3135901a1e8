"""Which of a repository's files belong to one entry of `repos`."""

from collections.abc import Iterator, Mapping, Sequence

from cascade_action.config.settings import RepoConfig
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


def project_files(files: Files, repo: RepoConfig) -> Files:
    """Those that may be edited, by their paths within `project_dir`."""
    paths = (path for path in files if path.startswith(repo.prefix) and not is_excluded(path, repo.exclude))
    return FileView(files, {path.removeprefix(repo.prefix): path for path in paths})


def searched_files(files: Files, repo: RepoConfig, repos: Sequence[RepoConfig]) -> Files:
    """The whole repository, less what is excluded or another entry's. The first entry takes what none claims."""
    others = (each for each in repos if (each.url, each.branch) == (repo.url, repo.branch))
    entries = list(others) or [repo]

    def is_own(path: str) -> bool:
        claims = [each.prefix for each in entries if path.startswith(each.prefix)]
        return repo.prefix == max(claims, key=len, default=entries[0].prefix)

    return FileView(files, {path: path for path in files if is_own(path) and not is_excluded(path, repo.exclude)})
