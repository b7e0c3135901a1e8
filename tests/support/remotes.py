"""A real bare repository, and what people do to it.

remote = Remote.create(tmp_path / "analytics.git", {"models/orders.sql": "select 1"})
remote.commit({"notes.md": "Checked."}, branch="cascade/orders")
remote.squash("cascade/orders")
"""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

_PERSON = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in {"NAME": "Analyst", "EMAIL": "analyst@example.invalid", "DATE": "1790000000 +0000"}.items()
}


def git(folder, *arguments):
    """Runs git as a person with no configuration, and returns its output as it is."""
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", **_PERSON}
    command = ["git", "-c", "gc.auto=0", *arguments]  # a gc in the background would race the test
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    assert done.returncode == 0, f"git {' '.join(map(str, arguments))}: {done.stderr.decode()}"
    return done.stdout.decode(errors="surrogateescape")


def write_files(folder, files):
    """Values are text, bytes, or None to remove the file."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)


@dataclass(frozen=True)
class Remote:
    path: Path

    @classmethod
    def create(cls, path, files):
        path.mkdir(parents=True)
        git(path, "init", "-q", "--bare", "--template=", "-b", "main")
        git(path, "config", "receive.autoGc", "false")
        remote = cls(path)
        remote.commit(files)
        return remote

    @property
    def url(self):
        return str(self.path)

    def git(self, *arguments):
        return git(self.path, *arguments)

    def branches(self, prefix="cascade/"):
        """The commit of each branch whose name starts with `prefix`."""
        listing = self.git("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads/")
        return dict(line.split() for line in listing.splitlines() if line.startswith(prefix))

    def head(self, revision="main"):
        return self.git("rev-parse", revision).strip()

    def read(self, path, branch="main"):
        return self.git("cat-file", "blob", f"{branch}:{path}")

    def changed(self, branch, base="main"):
        """The paths that a pull request from `branch` would show."""
        return self.git("diff", "--name-only", "-z", f"{base}...{branch}").split("\0")[:-1]

    def clone(self, folder):
        git(self.path, "clone", "-q", "--template=", ".", folder)
        return folder

    @contextmanager
    def editing(self, branch="main", message="Edit models"):
        """Yields a working folder, and pushes what is left in it as one commit. A new branch starts from main."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = self.clone(Path(scratch))
            git(folder, "checkout", "-q", "-B", branch, *([f"origin/{branch}"] * (branch in self.branches(""))))
            yield folder
            git(folder, "add", "-A")
            git(folder, "commit", "-q", "--allow-empty", "-m", message)
            git(folder, "push", "-q", "origin", branch)

    def commit(self, files, branch="main", message="Edit models"):
        with self.editing(branch, message) as folder:
            write_files(folder, files)
        return self.head(branch)

    def merge(self, branch, into="main"):
        return self._merge(branch, into, "--no-ff")

    def squash(self, branch, into="main"):
        return self._merge(branch, into, "--squash")

    def delete(self, branch):
        self.git("update-ref", "-d", f"refs/heads/{branch}")

    def _merge(self, branch, into, manner):
        with self.editing(into, f"Merge {branch}") as folder:
            git(folder, "merge", "-q", "--no-commit", manner, f"origin/{branch}")
        return self.head(into)
