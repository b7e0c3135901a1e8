"""Cascade's own bare clone of a repository. It is only a cache: made on first need, and again when damaged."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from cascade_action.errors import CascadeError, Conflict, Refused
from cascade_action.git import objects
from cascade_action.git.clone import Clone
from cascade_action.git.command import TOKEN_USER, Git, GitError
from cascade_action.git.remote import GitRemote
from cascade_action.git.repository import GitRepository, T
from cascade_action.model.pull_request import BRANCH_PREFIX, COMMIT_AUTHOR

# Each is reused by the next fetch, so refs do not pile up.
_BASE, _FETCHED = "refs/cascade/base", "refs/cascade/fetched"
_NOT_IN_A_REF = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|(^|/)\.|(\.lock|[./])$|^$")


class Checkout(GitRepository):
    def __init__(
        self, folder: Path, url: str, token: Callable[[], str | None] = lambda: None, user: str = TOKEN_USER
    ) -> None:
        self._clone = Clone(folder, url)
        self._remote = GitRemote(url, token, user)
        self.branch_prefix = BRANCH_PREFIX
        self._earlier = frozenset[str]()  # Cascade's branches under another prefix
        self._base: dict[str, str] = {}
        super().__init__(self._clone.git, url)

    def follow(self, branches: Iterable[str]) -> None:
        """Counts these among Cascade's branches from the next refresh on, as it made them under an earlier prefix."""
        self._earlier = frozenset(_valid(branch) for branch in branches if not branch.startswith(self.branch_prefix))

    def remote_branches(self, pattern: str) -> list[str]:
        """Anyone's branches whose names fit a glob, as the remote has them now."""
        return self._read(lambda git: self._remote.branches(git, pattern))

    def is_own(self, branch: str) -> bool:
        return branch.startswith(self.branch_prefix) or branch in self._earlier

    def own_ref(self, branch: str) -> str:
        """The ref of one of Cascade's branches. Any other branch is refused, whatever a caller asks for."""
        if not self.is_own(branch):
            raise Refused(f"Cascade writes only to branches that start with {self.branch_prefix}, not to {branch!r}")
        return f"refs/heads/{_valid(branch)}"

    def refresh(self, branch: str) -> str:
        """Fetches `branch` and Cascade's own branches, and returns the commit of `branch`."""
        self._base = {_BASE: f"refs/heads/{_valid(branch)}"}
        return self._write(lambda git: self._fetch(git, self._wanted(), _BASE), fills=True)

    def fetch(self, ref: str) -> str:
        """Fetches a branch, a commit or a ref such as `refs/pull/7/head`, and returns its commit."""
        refs = {_FETCHED: _valid(ref)}
        return self._write(lambda git: self._fetch(git, refs, _FETCHED))

    def holds(self, commit: str) -> bool:
        """As `has`, but it makes no clone, and so never waits for the remote."""
        return self._clone.is_made() and self.has(commit)

    def heads(self) -> dict[str, str]:
        """Cascade's branches and their commits, as of the last refresh, push or delete."""
        return {branch: head for branch, head in self._read(_heads).items() if self.is_own(branch)}

    def commit(
        self, parent: str, files: Mapping[str, bytes], message: str, time_ms: int, author: str = COMMIT_AUTHOR
    ) -> str:
        """Makes a commit, in this clone only. Paths start at the root. The same arguments give the same commit."""
        parent = self.resolve(parent)
        return self._write(lambda git: objects.write_commit(git, parent, files, message, time_ms, author))

    def patch(self, commit: str) -> bytes:
        """A commit in the form that `git am` and `git apply` take."""
        return self._run("diff-tree", "--patch", "--binary", "--root", "--pretty=email", self.resolve(commit)).data

    def written(self, parent: str, commit: str) -> dict[str, tuple[objects.TreeEntry, bytes]]:
        """The files that a commit adds or changes, by their paths from the root."""
        parent, commit = self.resolve(parent), self.resolve(commit)
        entries = self._read(lambda git: objects.changed_entries(git, parent, commit))
        contents = self._blobs({entry.blob for entry in entries.values()})
        return {path: (entry, contents[entry.blob]) for path, entry in entries.items()}

    def pack(self, commit: str) -> bytes:
        """What a commit adds to its parent, for `unpack` to put back should this clone lose it."""
        span = f"{commit}\n^{commit}~\n".encode()
        return self._read(lambda git: git.run("pack-objects", "--quiet", "--revs", "--stdout", stdin=span)).data

    def unpack(self, pack: bytes) -> None:
        self._write(lambda git: git.run("unpack-objects", "-q", stdin=pack))

    def push(self, branch: str, commit: str, expected: str | None) -> None:
        """For forges only; see `Forge.push`."""
        ref, commit = self.own_ref(branch), self.resolve(commit)

        def push(git: Git) -> None:
            self._remote.push(git, ref, commit, expected)
            git.run("update-ref", ref, commit)

        self._write(push)

    def delete(self, branch: str, expected: str) -> None:
        """For forges only; see `Forge.delete`."""
        ref = self.own_ref(branch)

        def delete(git: Git) -> None:
            try:
                self._remote.push(git, ref, None, expected)
            except Conflict:
                if self._remote.has(git, ref):
                    raise
            git.run("update-ref", "-d", ref)

        self._write(delete)

    def probe(self, branch: str) -> list[str]:
        """Why Cascade could not fetch `branch` or push its own, and what to do. Changes nothing at the remote."""
        try:
            commit = self.refresh(branch)
            self._write(lambda git: self._remote.dry_run_push(git, commit, self.branch_prefix))
        except CascadeError as error:
            return [str(error)]
        return []

    def _wanted(self) -> dict[str, str]:
        """Each local ref and its source. Branches are asked for by pattern, since git fails on a name that is gone."""
        patterns = (f"refs/heads/{start}*" for start in (self.branch_prefix, *sorted(self._earlier)))
        return {pattern: pattern for pattern in patterns} | self._base

    def _fetch(self, git: Git, refs: Mapping[str, str], result: str) -> str:
        self._remote.fetch(git, refs)
        self._clone.mark_made()
        git.run("gc", "--auto", "--quiet")
        return git.run("rev-parse", "--verify", f"{result}^{{commit}}").text

    def _read(self, reading: Callable[[Git], T]) -> T:
        if self._clone.is_made():
            with suppress(GitError):  # it is tried again under the lock, where the clone may be made anew
                return reading(self._git)
        return self._write(reading)

    def _write(self, writing: Callable[[Git], T], fills: bool = False) -> T:
        """Runs it under the lock, first making a missing or damaged clone. `fills`: it fetches all that it needs."""
        with self._clone.writing() as git:
            if self._clone.is_made():
                try:
                    return writing(git)
                except GitError:
                    if self._clone.is_sound():
                        raise
            self._clone.empty()
            git.run("init", "--quiet", "--bare", "--template=")
            if not fills:
                self._remote.fetch(git, self._wanted())
                self._clone.mark_made()
            return writing(git)


def _heads(git: Git) -> dict[str, str]:
    listing = git.run("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads/")
    if "broken ref" in listing.complaint:  # git only warns, and the branch would seem to have been deleted
        raise GitError("for-each-ref", listing.complaint)
    return dict(line.split(" ") for line in listing.text.split("\n") if line)


def _valid(ref: str) -> str:
    if _NOT_IN_A_REF.search(ref):
        raise Refused(f"{ref!r} is not a name that git allows for a branch")
    return ref
