"""A user's own repository, for `cascade check` and `cascade init`. Nothing in it is changed."""

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from cascade_action.errors import CascadeError
from cascade_action.forge import objects
from cascade_action.forge.git import Git, GitError
from cascade_action.forge.repository import Repository
from cascade_action.text import decode, encoding_of


class WorkingCopy(Repository):
    """`folder` is anywhere in the repository. The folders and paths of its methods start at `root`."""

    def __init__(self, folder: Path) -> None:
        git = Git(folder=folder)
        try:
            is_bare = git.run("rev-parse", "--is-bare-repository").text == "true"
            self.root = Path(git.run("rev-parse", "--absolute-git-dir" if is_bare else "--show-toplevel").text)
        except GitError as error:
            raise CascadeError(f"cannot read {folder} as a git repository: {error.complaint}") from None
        super().__init__(Git(folder=self.root), str(self.root))

    @property
    def remote_urls(self) -> list[str]:
        """Those of `origin` first, and without any credentials that they hold."""
        listing = self._run("config", "-z", "--get-regexp", r"^remote\..*\.url$", statuses=(0, 1))
        settings = sorted(listing.records, key=lambda setting: not setting.startswith("remote.origin."))
        return [_without_credentials(setting.partition("\n")[2]) for setting in settings]

    @property
    def default_branch(self) -> str:
        """The one that `origin` names; else main or master; else the one that is checked out."""
        if named := self._target("refs/remotes/origin/HEAD"):
            return named.removeprefix("refs/remotes/origin/")
        for usual in ("main", "master"):
            if self.has(f"refs/remotes/origin/{usual}") or self.has(f"refs/heads/{usual}"):
                return usual
        return self._target("HEAD").removeprefix("refs/heads/") or "main"

    def files_with_diff(self, commit: str, diff: bytes, folder: str = ".") -> Mapping[str, bytes]:
        """What `files` would give had `diff` been committed on top of `commit`."""
        before = {entry.blob for entry in self._entries(commit, ".").values()}
        with tempfile.TemporaryDirectory(prefix="cascade-diff-") as scratch:
            git = self._writing_to(Path(scratch))
            git.run("read-tree", self.resolve(commit))
            _apply(git, diff, commit)
            after = _below(folder, objects.list_tree(git, git.run("write-tree").text))
            added = objects.read_blobs(git, {entry.blob for entry in after.values() if entry.is_file} - before)
        if not after:
            raise CascadeError(f"{self.root} has no folder {folder} once the diff is applied; check `project_dir`")
        return objects.Files(after, self._blobs, known=added)

    def _writing_to(self, scratch: Path) -> Git:
        """A git that reads this repository's objects, and keeps its index and new objects in `scratch`."""
        own = self.root / self._run("rev-parse", "--git-path", "objects").text
        (scratch / "objects/info").mkdir(parents=True)
        (scratch / "objects/info/alternates").write_bytes(bytes(own))
        variables = {"GIT_INDEX_FILE": str(scratch / "index"), "GIT_OBJECT_DIRECTORY": str(scratch / "objects")}
        return replace(self._git, variables=variables, settings=(("core.splitIndex", "false"),))

    def _target(self, symbolic_ref: str) -> str:
        return self._run("symbolic-ref", "--quiet", symbolic_ref, statuses=(0, 1)).text


def _apply(git: Git, diff: bytes, commit: str) -> None:
    if encoding_of(diff) != encoding_of(b""):
        diff = decode(diff, "the diff").encode()
    # A CRLF in the first line was put there on saving; in later lines alone, it belongs to the files.
    first_line, newline, _ = diff.partition(b"\n")
    if first_line.endswith(b"\r") or not newline:
        diff = diff.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not diff.strip():
        raise CascadeError("the diff is empty; make it with `git diff`")
    try:
        git.run("apply", "--cached", "--whitespace=nowarn", stdin=diff.removesuffix(b"\n") + b"\n")
    except GitError as error:
        raise CascadeError(f"the diff does not apply to {commit}: {error.complaint}") from None


def _below(folder: str, entries: Mapping[str, objects.Entry]) -> dict[str, objects.Entry]:
    prefix = "".join(f"{part}/" for part in PurePosixPath(folder).parts)
    return {path.removeprefix(prefix): entry for path, entry in entries.items() if path.startswith(prefix)}


def _without_credentials(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        return url
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
