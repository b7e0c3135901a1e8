"""Reads text as people save it (UTF-8 with or without a byte order mark, or UTF-16)."""

import re
from collections.abc import Iterator
from json import JSONDecoder, detect_encoding
from pathlib import Path
from typing import Any

from cascade_action.errors import CascadeError
from cascade_action.util.files import file_errors

MEGABYTE = 1024 * 1024

_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")  # files that were joined keep their byte order marks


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
    with file_errors("read", path):
        if path.stat().st_size > limit:
            raise CascadeError(f"{path} is larger than the limit of {limit / MEGABYTE:g} MB")
        return decode(path.read_bytes(), str(path))


def json_values(text: str, decoder: JSONDecoder) -> Iterator[Any]:
    """The JSON values that follow one another, with arrays opened: `[1, 2] 3` gives 1, 2 and 3."""
    position = 0
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        value, position = decoder.raw_decode(text, gap.end())
        yield from value if isinstance(value, list) else [value]
