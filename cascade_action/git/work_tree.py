"""A temporary git repository in which a repository's own commands run."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cascade_action.git.command import Git
from cascade_action.git.repository import GitRepository
from cascade_action.util.files import file_errors

_BRANCH = "cascade-repair"  # not the default branch, on which hooks often refuse commits
_UNCONFIGURED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


@contextmanager
def staged_work_tree(source: GitRepository, commit: str) -> Iterator[Path]:
    """A folder as it would be just before `commit` was made: HEAD is its parent, and its changes are staged.

    It has no remote, no older history and no link to `source`. Run no git in it after a command has: the command
    may have configured programs there, which would get Cascade's environment.
    """
    with tempfile.TemporaryDirectory(prefix="cascade-build-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve()
        source.export(commit, root)
        with file_errors("make a work tree in", root):
            _make_repository(root, source, source.parent(commit) or source.resolve(commit), source.tree(commit))
        yield root


def _make_repository(root: Path, source: GitRepository, head: str, tree: str) -> None:
    git = Git(_UNCONFIGURED, folder=root)
    git.run("init", "--quiet", "--template=", f"--initial-branch={_BRANCH}")
    (root / ".git/shallow").write_text(f"{head}\n")
    borrowed = root / ".git/objects/info/alternates"
    borrowed.write_bytes(bytes(source.objects_folder()))
    git.run("pack-objects", "-q", "--revs", "--window=0", ".git/objects/pack/pack", stdin=f"{head}\n{tree}\n".encode())
    borrowed.unlink()
    git.run("update-ref", "HEAD", head)
    git.run("read-tree", tree)
    # Submodules and links that lead outside were not written, and must not look deleted.
    git.run("update-index", "--skip-worktree", "-z", "--stdin", stdin=git.run("ls-files", "--deleted", "-z").data)
    git.run("update-index", "-q", "--refresh")
