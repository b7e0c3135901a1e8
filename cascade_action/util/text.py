"""Reads text as people save it: UTF-8 with or without a byte order mark, or UTF-16 from PowerShell."""

from json import detect_encoding
from pathlib import Path

from cascade_action.errors import CascadeError

MEGABYTE = 1024 * 1024


def decode(data: bytes, name: str) -> str:
    """The text of a file, with its line endings as they are. `name` is for the error."""
    try:
        return data.decode(detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise CascadeError(f"{name}:{line}: this is not {error.encoding.upper()} text; save it as UTF-8") from None


def lossy_text(data: bytes) -> str:
    """The text of any file, for searching. Bytes that are no text become U+FFFD."""
    return data.decode(detect_encoding(data), "replace")


def read_text(path: Path, limit: int) -> str:
    """The text of a user's file of at most `limit` bytes."""
    try:
        if path.stat().st_size > limit:
            raise CascadeError(f"{path} is larger than the limit of {limit / MEGABYTE:g} MB")
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise CascadeError(f"cannot read {path}: {error.strerror}") from None
