"""Git's objects as GitHub's API makes them, in a real bare repository. See github.py."""

import os
import subprocess
import tempfile
import time

from tests.support.stand_in import HttpError

SIGNATURE = "gpgsig -----BEGIN PGP SIGNATURE-----\n \n stand-in\n -----END PGP SIGNATURE-----\n"


def write_blob(remote, content):
    return _git(remote, "hash-object", "-w", "--stdin", stdin=content)


def write_tree(remote, base, entries):
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": f"{folder}/index"}
        _git(remote, "read-tree", base or "--empty", **index)
        for entry in entries:
            blob = write_blob(remote, entry["content"].encode()) if "content" in entry else entry["sha"]
            _git(remote, "update-index", "--add", "--cacheinfo", entry["mode"], blob, entry["path"], **index)
        return _git(remote, "write-tree", **index)


def write_commit(remote, tree, parents, message, author, is_signed):
    lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
    lines += [
        f"{role} {author} <{author}@example.invalid> {int(time.time())} +0000" for role in ("author", "committer")
    ]
    _git(remote, "cat-file", "tree", tree)
    text = "\n".join(lines) + "\n" + SIGNATURE * is_signed + "\n" + message
    return _git(remote, "hash-object", "-t", "commit", "-w", "--stdin", stdin=text.encode())


def _git(remote, *arguments, stdin=b"", **variables):
    environment = {"PATH": os.environ["PATH"], "GIT_DIR": remote.url, **variables}
    done = subprocess.run(["git", *arguments], input=stdin, env=environment, capture_output=True)
    if done.returncode:
        raise HttpError(422, done.stderr.decode())
    return done.stdout.decode(errors="replace").strip()
