"""A file's text: decoding that keeps every byte, and searches for names in what cannot be bound."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from json import detect_encoding

from cascade_action.model.change import Overlap
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.util.text import MEGABYTE, lossy_text

Overlay = Mapping[str, str]  # from a path to the text that is read in place of that file

WORD = re.compile(r"\w+")


def text_of(data: bytes, limit: int = limits.FILE_BYTES) -> str:
    if len(data) > limit:
        raise CannotTell(f"it is larger than the limit of {limit // MEGABYTE} MB")
    encoding = detect_encoding(data)
    try:
        # An old file may have a comment in another encoding. Its bytes pass through unchanged.
        return data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "strict")
    except UnicodeDecodeError as error:
        raise CannotTell(f"it is not {error.encoding.upper()} text") from None


def text_if_readable(data: bytes) -> str:
    """The file's text, or else empty. For names and settings only: rendering reports why it cannot be read."""
    with suppress(CannotTell):
        return text_of(data)
    return ""


def bytes_like(original: bytes, text: str) -> bytes:
    """The text, saved in the way that the original was."""
    encoding = detect_encoding(original)
    if encoding in ("utf-16", "utf-32") and not original.startswith(b"\xff"):  # Python would swap the byte order
        return f"\ufeff{text}".encode(f"{encoding}-be")
    return text.encode(encoding, "surrogateescape")


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def words_of(text: str) -> frozenset[str]:
    return frozenset(WORD.findall(text.lower()))


def lowered(data: bytes) -> str:
    """Any file's text for searching, however large or wrongly encoded it is."""
    return lossy_text(data).lower()


def has_word(text: str, word: str) -> bool:
    """Whether the text has the word as a whole word. Both are in lower case."""
    return word in text and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) is not None


def looks_repaired(text: str, old: str, new: str, overlap: Overlap | None = None) -> bool:
    """Whether text that cannot be bound looks repaired by hand: the new name replaces the old, or is aliased to it."""
    new = new.lower()
    was, now, gap = re.escape(old), re.escape(new), r"\W+(?:(?:as|alias|col)\W+)?"
    if overlap and re.search(rf"\b(?:coalesce|ifnull|isnull|nvl)\s*\([^,()]*\b{now}\W*,[^,()]*\b{was}\b", text):
        return overlap is Overlap.BEGINS
    is_aliased = re.search(rf"\b(?:{now}{gap}{was}|{was}{gap}{now})\b", text) is not None
    return has_word(text, new) and (old == new or is_aliased or not has_word(text, old))


def has_table(text: str, names: Iterable[str]) -> bool:
    """Whether one of the names stands where a table could, as in `join orders` or `raw.orders`."""
    before = r"""\b(?:from|join|into|update|using)\s+|\.|,\s*(?!["`[])"""
    return re.search(rf"""(?:{before})["`[]?(?:{"|".join(map(re.escape, names))})\b""", text) is not None


def has_quoted(text: str, names: Iterable[str]) -> bool:
    return any(re.search(rf"""["']{re.escape(name)}["']""", text) for name in names)
