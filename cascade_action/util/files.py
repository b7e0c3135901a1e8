"""Paths as people write them, and files that other processes read while Cascade writes them."""

import os
from pathlib import Path


def local_path(written: str | Path) -> Path:
    """`datahub actions` does not tell an action where its file is, so paths start at the working directory."""
    # As in a shell, `~name` stays as it is when there is no such user; `Path.expanduser` would raise.
    return Path(os.path.expanduser(written)).absolute()  # noqa: PTH111


def write_whole(path: Path, data: bytes) -> None:
    """A reader sees the old file or the new one, never a part. Makes the folder, and raises `OSError`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
