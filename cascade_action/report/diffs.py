"""Reads a unified diff into files and numbered lines, with the words that differ marked."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_WORDS = re.compile(r"\w+|\W")
_KINDS = {"+": "added", "-": "removed"}


@dataclass
class Line:
    kind: str  # added, removed, same, or gap between two hunks
    number: int | None
    text: str
    changed: tuple[int, int] = (0, 0)  # the span of `text` that differs from its counterpart


@dataclass
class FileDiff:
    path: str
    lines: list[Line] = field(default_factory=list)


def read_diff(diff: str) -> list[FileDiff]:
    """SQL files come first: they are what needs review, and the YAML only follows them."""
    files: list[FileDiff] = []
    old = new = old_end = new_end = 0
    for text in (line.removesuffix("\r") for line in diff.split("\n") if not line.startswith("\\")):
        # Counting matters: within a hunk, a removed SQL comment starts with `---` like a header.
        if old < old_end or new < new_end:
            kind = _KINDS.get(text[:1], "same")
            files[-1].lines.append(Line(kind, old if kind == "removed" else new, text[1:]))
            old, new = old + (kind != "added"), new + (kind != "removed")
        elif text.startswith("+++ "):
            files.append(FileDiff(text[4:].rstrip("\t").removeprefix("b/")))
        elif files and (hunk := _HUNK.match(text)):
            old, new = int(hunk[1]), int(hunk[3])
            old_end, new_end = old + int(hunk[2] or 1), new + int(hunk[4] or 1)
            if files[-1].lines:
                files[-1].lines.append(Line("gap", None, "⋯"))
    for file in files:
        for before, after in zip(file.lines, file.lines[1:], strict=False):
            if (before.kind, after.kind) == ("removed", "added"):
                _mark_difference(before, after)
    return sorted(files, key=lambda file: not file.path.lower().endswith(".sql"))


def _mark_difference(before: Line, after: Line) -> None:
    old, new = _WORDS.findall(before.text), _WORDS.findall(after.text)
    head = _shared_start(old, new)
    tail = _shared_start(old[len(head) :][::-1], new[len(head) :][::-1])
    for line in (before, after):
        line.changed = (len("".join(head)), len(line.text) - len("".join(tail)))


def _shared_start(one: list[str], other: list[str]) -> list[str]:
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))]
