"""A user's own repository, for `cascade check` and `cascade init`. Nothing in it is changed."""

import re
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from json import detect_encoding
from pathlib import Path
from urllib.parse import urlsplit

from cascade_action.errors import CascadeError
from cascade_action.git import objects
from cascade_action.git.command import Git, GitError
from cascade_action.git.repository import GitRepository
from cascade_action.util.text import decode


class WorkingCopy(GitRepository):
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
        """The URLs of the remotes, without credentials. Those of `origin` come first."""
        listing = self._git.run("config", "-z", "--get-regexp", r"^remote\..*\.url$", statuses=(0, 1))
        settings = sorted(listing.records, key=lambda setting: not setting.startswith("remote.origin."))
        return [_without_credentials(setting.partition("\n")[2]) for setting in settings]

    @property
    def default_branch(self) -> str:
        """The branch that `origin` names; else main or master; else the one that is checked out."""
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
            _apply(git, _as_git_wrote_it(diff), commit)
            after = objects.list_tree(git, git.run("write-tree").text, folder)
            added = objects.read_blobs(git, {entry.blob for entry in after.values() if entry.is_file} - before)
        if not after:
            raise CascadeError(f"{self.root} has no folder {folder} once the diff is applied; check `project_dir`")
        return objects.Files(after, self._blobs, known=added)

    def _writing_to(self, scratch: Path) -> Git:
        """A git that reads this repository's objects, and keeps its index and new objects in `scratch`."""
        (scratch / "objects/info").mkdir(parents=True)
        (scratch / "objects/info/alternates").write_bytes(bytes(self.objects_folder()))
        variables = {"GIT_INDEX_FILE": str(scratch / "index"), "GIT_OBJECT_DIRECTORY": str(scratch / "objects")}
        return replace(self._git, variables=variables, settings=(("core.splitIndex", "false"),))

    def _target(self, symbolic_ref: str) -> str:
        return self._ask("symbolic-ref", "--quiet", symbolic_ref) or ""


def _as_git_wrote_it(diff: bytes) -> bytes:
    """The diff without the changes of encoding and line endings that a shell or an editor makes on saving."""
    if detect_encoding(diff) != "utf-8":
        diff = decode(diff, "the diff").encode()
    # A carriage return that ends the first line was put there on saving; in later lines alone, it is the files' own.
    if ending := re.search(rb"\r\n|\r|\n", diff):
        diff = diff.replace(ending.group(), b"\n")
    return diff.removesuffix(b"\n") + b"\n"


def _apply(git: Git, diff: bytes, commit: str) -> None:
    if not diff.strip():
        raise CascadeError("the diff is empty; make it with `git diff`")
    has_no_prefixes = re.search(rb"^diff --git (.+) \1$", diff, re.MULTILINE)
    command = ("apply", "--cached", "--whitespace=nowarn", "-p0" if has_no_prefixes else "-p1")
    try:
        if git.run(*command, stdin=diff, statuses=(0, 1)).status != 0:
            git.run(*command, "--ignore-whitespace", stdin=diff)  # saving may have lost the files' own line endings
    except GitError as error:
        raise CascadeError(f"the diff does not apply to {commit}: {error.complaint}") from None


def _without_credentials(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        return url
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
