"""The change to be judged: a project's files before and after it, from two commits or from a diff."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

from cascade_action.analysis.files import from_project
from cascade_action.config.settings import Config, RepoConfig
from cascade_action.errors import CascadeError
from cascade_action.git.repository import GitRepository
from cascade_action.git.working_copy import WorkingCopy
from cascade_action.repair import SUFFIXES
from cascade_action.util.text import MEGABYTE

Files = Mapping[str, bytes]

_LARGEST_DIFF = 100 * MEGABYTE


@dataclass(frozen=True)
class Candidate:
    repo: RepoConfig
    base: str
    head: str
    before: Files  # by path from the repository's root, since migrations are often kept beside the project
    after: Files
    changed: tuple[str, ...]  # of the kinds that a format reads
    gaps: tuple[str, ...] = ()
    changed_otherwise: tuple[str, ...] = ()  # of any other kind, which may be migrations
    is_compiled: bool = False  # the files are made from manifests, so dbt has parsed what they stand for

    def within(self, path: str) -> str:
        """A path from the root as one from `project_dir`, which starts with `../` if the file lies outside."""
        return from_project(self.repo, path)


def from_commits(repo: RepoConfig, git: GitRepository, base: str, head: str) -> Candidate:
    """Starts where the two parted, so that what `base` gained since is not taken for something that `head` undoes."""
    base, head = git.merge_base(base, head), git.resolve(head)
    return _with_changed(
        Candidate(repo, base, head, git.files(base), git.files(head), ()), git.changed_paths(base, head)
    )


def from_diff(repo: RepoConfig, git: WorkingCopy, base: str, diff_file: Path) -> Candidate:
    try:
        if diff_file.stat().st_size > _LARGEST_DIFF:
            raise CascadeError(f"{diff_file} is larger than the limit of {_LARGEST_DIFF // MEGABYTE} MB")
        diff = diff_file.read_bytes()
    except OSError as error:
        raise CascadeError(f"cannot read {diff_file}: {error.strerror}") from None
    base = git.resolve(base)
    before, after = git.files(base), git.files_with_diff(base, diff)
    # Other files are read only if the diff has their suffix, which git never escapes.
    paths = sorted(path for path in {*before, *after} if _matters(path) or Path(path).suffix.encode() in diff)
    changed = [path for path in paths if before.get(path) != after.get(path)]
    return _with_changed(Candidate(repo, base, digest(diff), before, after, ()), changed)


def changed_between(before: Files, after: Files) -> tuple[str, ...]:
    paths = sorted(filter(_matters, {*before, *after}))
    return tuple(path for path in paths if before.get(path) != after.get(path))


def digest(data: bytes) -> str:
    return f"sha256:{sha256(data).hexdigest()}"


def named_repo(config: Config, name: str) -> RepoConfig:
    for repo in config.repos:
        if repo.name.lower() == name.lower():
            return repo
    raise CascadeError(f"no repository is named {name}; {_choices(config)}")


def repo_of(config: Config, git: WorkingCopy) -> RepoConfig:
    """The configured repository that this is a checkout of."""
    places = {_place(url) for url in (*git.remote_urls, str(git.root))}
    fitting = [repo for repo in config.repos if _place(repo.url) in places]
    if len(fitting) != 1:
        how_many = "more than one" if fitting else "no"
        raise CascadeError(f"the remotes of {git.root} match {how_many} configured repository; {_choices(config)}")
    return fitting[0]


def _with_changed(candidate: Candidate, paths: Sequence[str]) -> Candidate:
    others = (path for path in paths if not _matters(path) and (path in candidate.before or path in candidate.after))
    return replace(candidate, changed=tuple(filter(_matters, paths)), changed_otherwise=tuple(others))


def _matters(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def _choices(config: Config) -> str:
    names = ", ".join(repo.name for repo in config.repos)
    return f"give --name and one of {names}" if names else "add it to `repos` in the pipeline file"


def _place(url: str) -> str:
    """The same for `git@host:acme/dbt.git` and `https://host/Acme/DBT`."""
    if "://" not in url and ":" in url.partition("/")[0]:
        url = "ssh://" + url.replace(":", "/", 1)
    parts = urlsplit(url)
    place = f"{parts.hostname}{parts.path}".lower() if parts.hostname else str(Path(parts.path).resolve())
    return place.rstrip("/").removesuffix(".git").rstrip("/")
