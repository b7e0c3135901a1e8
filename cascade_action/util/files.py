"""Paths as people write them, errors that name the file, and writes that other processes never see half done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cascade_action.errors import CascadeError


def local_path(written: str | Path) -> Path:
    """The absolute path, from the working directory: `datahub actions` does not tell an action where its file is."""
    # As in a shell, `~name` stays as it is when there is no such user; `Path.expanduser` would raise.
    return Path(os.path.expanduser(written)).absolute()  # noqa: PTH111


@contextmanager
def file_errors(action: str, path: Path, kind: type[CascadeError] = CascadeError) -> Iterator[None]:
    """Turns an `OSError` into a message such as `cannot read rules.yaml: Permission denied`."""
    try:
        yield
    except OSError as error:
        raise kind(f"cannot {action} {path}: {error.strerror}") from None


def write_whole(path: Path, data: bytes) -> None:
    """Replaces the file atomically, making its folder if need be. Raises `OSError`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
