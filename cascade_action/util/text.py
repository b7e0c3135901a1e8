"""Reads text as people save it: UTF-8 with or without a byte order mark, or UTF-16 from PowerShell."""

import codecs
from dataclasses import dataclass
from pathlib import Path

from cascade_action.errors import CascadeError

MEGABYTE = 1024 * 1024

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class Encoding:
    """How a file was saved, so that an edit can be saved the same way."""

    codec: str = "utf-8"
    mark: bytes = b""

    def decode(self, data: bytes) -> str:
        return data[len(self.mark) :].decode(self.codec)

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec)


def encoding_of(data: bytes) -> Encoding:
    """Needs only the first four bytes."""
    for mark, codec in _MARKS.items():
        if data.startswith(mark):
            return Encoding(codec, mark)
    # Every format that Cascade reads starts with ASCII, so zero bytes there mean UTF-16 without a mark.
    zeros = [byte == 0 for byte in data[:4]]
    if zeros == [False, True, False, True]:
        return Encoding("utf-16-le")
    if zeros == [True, False, True, False]:
        return Encoding("utf-16-be")
    return Encoding()


def decode(data: bytes, name: str) -> str:
    """The text of a file, with its line endings as they are. `name` is for the error."""
    encoding = encoding_of(data)
    try:
        return encoding.decode(data)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise CascadeError(f"{name}:{line}: this is not {encoding.codec.upper()} text; save it as UTF-8") from None


def read_text(path: Path, limit: int) -> str:
    """The text of a user's file of at most `limit` bytes."""
    try:
        if path.stat().st_size > limit:
            raise CascadeError(f"{path} is larger than the limit of {limit / MEGABYTE:g} MB")
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise CascadeError(f"cannot read {path}: {error.strerror}") from None
