"""Reads commits without a working tree. Shared by Cascade's own checkouts and a user's working copy."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import TypeVar

from cascade_action.errors import CascadeError
from cascade_action.git import history, objects
from cascade_action.git.command import Git, GitOutput
from cascade_action.util.files import file_errors

T = TypeVar("T")

_FULL_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class GitRepository:
    def __init__(self, git: Git, name: str) -> None:
        self._git = git
        self._name = name  # for errors
        self._resolve_id = lru_cache(maxsize=16)(self._resolve)  # unlike a branch, an id names one commit for good

    def has(self, commit: str) -> bool:
        return self._lookup(commit) is not None

    def resolve(self, revision: str) -> str:
        """The commit that a branch, tag or abbreviation names."""
        return (self._resolve_id if _FULL_ID.fullmatch(revision) else self._resolve)(revision)

    def tree(self, commit: str) -> str:
        """The id of a commit's files, which commits with the same files share."""
        return self._run("rev-parse", "--verify", "--end-of-options", f"{commit}^{{tree}}").text

    def parent(self, commit: str) -> str | None:
        return self._lookup(f"{commit}~")

    def message(self, commit: str) -> str:
        return self._run("cat-file", "commit", self.resolve(commit)).text.partition("\n\n")[2]

    def branch_name(self, revision: str) -> str:
        """Empty unless the revision is a branch, or a `HEAD` that is on one."""
        ref = self._ask("rev-parse", "--quiet", "--verify", "--symbolic-full-name", "--end-of-options", revision) or ""
        return ref.split("/", 2)[2] if ref.startswith(("refs/heads/", "refs/remotes/")) else ""

    def objects_folder(self) -> Path:
        return Path(self._run("rev-parse", "--path-format=absolute", "--git-path", "objects").text)

    def files(self, commit: str, folder: str = ".") -> Mapping[str, bytes]:
        """The regular files below `folder`, by their paths within it. Links and submodules are left out."""
        return objects.Files(self._entries(commit, folder), self._blobs, known={})

    def is_ancestor(self, ancestor: str, commit: str) -> bool:
        """Whether `commit` is or descends from `ancestor`, which need not exist any more."""
        # merge-base would also walk the history of `ancestor`, which may be gone after a forced push.
        return self._lookup(ancestor) in self._run("rev-list", self.resolve(commit)).text.split()

    def merge_base(self, one: str, other: str) -> str:
        found = self._ask("merge-base", self.resolve(one), self.resolve(other))
        if not found:
            raise CascadeError(
                f"{one} and {other} share no history in {self._name}; in a shallow clone, run `git fetch --unshallow`"
            )
        return found

    def changed_paths(self, old: str, new: str) -> list[str]:
        """The paths that differ, from the repository's root. A moved file is listed under both of its names."""
        return self._run("diff-tree", "-r", "-z", "--name-only", self.resolve(old), self.resolve(new)).records

    def merges(self, head: str, names: Collection[str], since: int = 0, after: str = "") -> list[history.Merge]:
        """See `history.merges`. `since` is a time, and `after` a commit."""
        return self._read(lambda git: history.merges(git, head, names, since, after))

    def export(self, commit: str, into: Path) -> None:
        """Writes a commit's files, byte for byte, to an empty folder. Links that lead out of it are left out."""
        entries = self._entries(commit, ".")
        links = {into / path: entry.blob for path, entry in entries.items() if entry.mode == objects.SYMLINK}
        with file_errors(f"export {commit} to", into):
            into.mkdir(parents=True, exist_ok=True)
            for path, content in objects.Files(entries, self._blobs, known={}).items():
                (into / path).parent.mkdir(parents=True, exist_ok=True)
                (into / path).write_bytes(content)
                if entries[path].mode == objects.EXECUTABLE:
                    (into / path).chmod(0o755)
            self._write_links(links, into.resolve())

    def _write_links(self, links: Mapping[Path, str], root: Path) -> None:
        # Every folder is made before any link, so that nothing is written through one.
        for link in links:
            link.parent.mkdir(parents=True, exist_ok=True)
        targets = self._blobs(set(links.values()))
        for link, blob in links.items():
            link.symlink_to(os.fsdecode(targets[blob]))
        for link in [link for link in links if not Path(os.path.realpath(link)).is_relative_to(root)]:
            link.unlink()

    def _entries(self, commit: str, folder: str) -> dict[str, objects.TreeEntry]:
        commit = self.resolve(commit)
        entries = self._read(lambda git: objects.list_tree(git, commit, folder))
        if not entries and PurePosixPath(folder).parts:
            raise CascadeError(f"{self._name} has no folder {folder} at {commit[:12]}; check `project_dir`")
        return entries

    def _blobs(self, blobs: Collection[str]) -> dict[str, bytes]:
        return self._read(lambda git: objects.read_blobs(git, blobs))

    def _resolve(self, revision: str) -> str:
        if commit := self._lookup(revision):
            return commit
        raise CascadeError(f"{self._name} has no commit or branch {revision!r}; check the name, or fetch it first")

    def _lookup(self, revision: str) -> str | None:
        found = self._ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return found if found and found.isalnum() else None  # git also accepts `^main`, which names no commit

    def _ask(self, *arguments: str) -> str | None:
        return self._read(lambda git: git.ask(*arguments))

    def _run(self, *arguments: str) -> GitOutput:
        return self._read(lambda git: git.run(*arguments))

    def _read(self, reading: Callable[[Git], T]) -> T:
        """Every read passes through here, so that a checkout can clone itself anew and try again."""
        return reading(self._git)
