"""Merges one file's two versions as git would."""

import tempfile
from pathlib import Path

from cascade_action.git.command import Git

_ANY_STATUS = range(256)  # the number of conflicts, or 255 for a file that is not text


def merged_file(ours: bytes, common: bytes, theirs: bytes) -> bytes | None:
    """None if they conflict."""
    with tempfile.TemporaryDirectory(prefix="cascade-merge-") as scratch:
        versions = {"ours": ours, "common": common, "theirs": theirs}
        for name, content in versions.items():
            Path(scratch, name).write_bytes(content)
        output = Git(folder=Path(scratch)).run("merge-file", "--stdout", *versions, statuses=_ANY_STATUS)
    return output.data if output.status == 0 else None
