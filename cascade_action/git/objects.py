"""Git's trees and blobs as Python values, each read or written by a single git process."""

import io
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import PurePosixPath
from posixpath import splitext
from typing import NamedTuple

from cascade_action.errors import CascadeError
from cascade_action.git.command import Git, GitError
from cascade_action.util.text import MEGABYTE

PLAIN, EXECUTABLE, SYMLINK = "100644", "100755", "120000"

_BATCH_BYTES = 4 * MEGABYTE
_BATCHES_KEPT = 16


class TreeEntry(NamedTuple):
    mode: str
    blob: str
    size: int

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class Files(Mapping[str, bytes]):
    """The regular files among `entries`. Asking for one reads its batch, and the latest batches are kept."""

    def __init__(
        self,
        entries: Mapping[str, TreeEntry],
        read: Callable[[Collection[str]], dict[str, bytes]],
        known: Mapping[str, bytes],
    ) -> None:
        # Files of one suffix are wanted together, so reading the SQL leaves the images alone.
        paths = sorted((path for path, entry in entries.items() if entry.is_file), key=lambda path: splitext(path)[1])
        self._entries = {path: entries[path] for path in paths}
        self._known = known
        unread = (entry for entry in self._entries.values() if entry.blob not in known)
        self._batches = {blob: batch for batch in _batches(unread) for blob in batch}
        self._read = read
        self._read_and_keep = lru_cache(_BATCHES_KEPT)(read)

    def __getitem__(self, path: str) -> bytes:
        _, blob, size = self._entries[path]
        if blob in self._known:
            return self._known[blob]
        return (self._read if size > _BATCH_BYTES else self._read_and_keep)(self._batches[blob])[blob]

    def __contains__(self, path: object) -> bool:
        return path in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


def _batches(entries: Iterable[TreeEntry]) -> Iterator[frozenset[str]]:
    """The blobs, in order, in groups small enough to hold in memory. A larger blob is a group of its own."""
    batch, total = set[str](), 0
    for blob, size in {entry.blob: entry.size for entry in entries}.items():
        if not 0 < size <= _BATCH_BYTES:  # a missing blob has no size, and must not fail the others
            yield frozenset([blob])
            continue
        if total + size > _BATCH_BYTES:
            yield frozenset(batch)
            batch, total = set(), 0
        batch.add(blob)
        total += size
    yield frozenset(batch)


def list_tree(git: Git, tree: str, folder: str = ".") -> dict[str, TreeEntry]:
    """Everything below `folder`, by its path there. A path that git would refuse to check out is left out."""
    prefix = "".join(f"{part}/" for part in PurePosixPath(folder).parts)
    if prefix and not _stays_inside(prefix[:-1]):
        return {}
    entries = {}
    for record in git.run("ls-tree", "-r", "-z", "--long", "--full-tree", tree, "--", prefix or ".").records:
        description, path = record.split("\t", 1)
        mode, _, blob, size = description.split()
        if path.startswith(prefix) and _stays_inside(path):
            entries[path.removeprefix(prefix)] = TreeEntry(mode, blob, int(size) if size.isdigit() else 0)
    return entries


def changed_entries(git: Git, old: str, new: str) -> dict[str, TreeEntry]:
    """What `new` adds or changes, by path. The sizes are left at 0."""
    records = git.run("diff-tree", "-r", "-z", "--diff-filter=d", old, new).records
    described = ((path, record.split()) for record, path in zip(records[::2], records[1::2], strict=True))
    return {path: TreeEntry(mode, blob, 0) for path, (_, mode, _, blob, _) in described if _stays_inside(path)}


def read_blobs(git: Git, blobs: Collection[str]) -> dict[str, bytes]:
    if not blobs:
        return {}
    request = "".join(f"{blob}\n" for blob in blobs).encode()
    stream = io.BytesIO(git.run("cat-file", "--batch", "--buffer", stdin=request).data)
    contents = {}
    for blob in blobs:
        size = stream.readline().split()[-1]
        if not size.isdigit():
            raise GitError("cat-file", f"the object {blob} is missing")
        contents[blob] = stream.read(int(size))
        stream.read(1)  # the newline after each object
    return contents


def write_commit(git: Git, parent: str, files: Mapping[str, bytes], message: str, time_ms: int, author: str) -> str:
    """Returns the new commit. fast-import reads only its input, so no filter, signature or clock can alter it."""
    entries = list_tree(git, parent)
    folders = {path.rpartition("/")[0] for path in entries}
    stream = [
        b"commit refs/cascade/newest\nmark :1\n",
        f"committer {author} {time_ms // 1000} +0000\n".encode(),
        _data(message.replace("\0", "").strip().encode(errors="replace") + b"\n"),
        f"from {parent}\n".encode(),
    ]
    for path in sorted(files):
        stream += [f'M {_mode_for(path, entries, folders)} inline "{_escaped(path)}"\n'.encode(), _data(files[path])]
    stream.append(b"\nget-mark :1\ndone\n")
    return git.run("fast-import", "--quiet", "--force", "--done", stdin=b"".join(stream)).text


def _mode_for(path: str, entries: Mapping[str, TreeEntry], folders: Collection[str]) -> str:
    """The mode that the file has, or a new file's. Only a regular file may be replaced."""
    if path in entries and entries[path].is_file:
        return entries[path].mode
    if not _stays_inside(path):
        raise CascadeError(f"cannot commit {path!r}: it is not a path within the repository")
    is_folder = any(f"{folder}/".startswith(f"{path}/") for folder in folders)
    if is_folder or path in entries or any(str(parent) in entries for parent in PurePosixPath(path).parents):
        raise CascadeError(f"cannot commit {path}: a folder, file, link or submodule is in its way")
    return PLAIN


def _stays_inside(path: str) -> bool:
    return {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/"))


def _escaped(path: str) -> str:
    return "".join(f"\\{byte:03o}" for byte in os.fsencode(path))


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)
