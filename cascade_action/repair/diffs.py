"""Shows edits as `git diff` does."""

import difflib
import re
from collections.abc import Iterable
from json import detect_encoding

from cascade_action.model.patch import FileEdit


def unified_diff(edits: Iterable[FileEdit]) -> str:
    lines = []
    for edit in edits:
        old, new = f"a/{edit.path}", f"b/{edit.path}"
        lines.append(f"diff --git {old} {new}\n")
        for line in difflib.unified_diff(_lines(edit.before), _lines(edit.after), old, new):
            lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(lines)


def _lines(data: bytes) -> list[str]:
    """Only a line feed ends a line, and UTF-8's byte order mark is text, as in git."""
    return re.findall(r"[^\n]*\n|[^\n]+", data.decode(detect_encoding(data).removesuffix("-sig"), "replace"))
