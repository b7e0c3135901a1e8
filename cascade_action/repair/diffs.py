"""Shows edits as `git diff` does."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from json import detect_encoding

from cascade_action.model.patch import FileEdit
from cascade_action.repair.line_matching import LineMatcher


def unified_diff(edits: Iterable[FileEdit]) -> str:
    return "".join(_of_file(edit.path, edit.before, edit.after) for edit in edits)


@lru_cache(maxsize=16)  # one file, such as the list of sources, may be in the diffs of many incidents
def _of_file(path: str, before: bytes, after: bytes) -> str:
    hunks = list(_hunks(_lines(before), _lines(after)))
    lines = [f"diff --git a/{path} b/{path}\n", *([f"--- a/{path}\n", f"+++ b/{path}\n"] if hunks else ()), *hunks]
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _hunks(before: list[str], after: list[str]) -> Iterator[str]:
    for group in LineMatcher(before, after).get_grouped_opcodes():
        yield f"@@ -{_range(group[0][1], group[-1][2])} +{_range(group[0][3], group[-1][4])} @@\n"
        for kind, start, end, their_start, their_end in group:
            yield from ((" " if kind == "equal" else "-") + line for line in before[start:end])
            yield from (f"+{line}" for line in after[their_start:their_end] if kind != "equal")


def _range(start: int, end: int) -> str:
    """An empty one is told by the line before it."""
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def _lines(data: bytes) -> list[str]:
    """Only a line feed ends a line, and UTF-8's byte order mark is text, as in git."""
    return re.findall(r"[^\n]*\n|[^\n]+", data.decode(detect_encoding(data).removesuffix("-sig"), "replace"))
