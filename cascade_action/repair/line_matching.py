"""Matches the lines of two versions of a file in about linear time, however many edits there are."""

from collections import Counter
from collections.abc import Sequence
from difflib import Match, SequenceMatcher

from cascade_action.model.patch import FileEdit

_SHORT = 400  # lines, up to which difflib alone is quick


class LineMatcher(SequenceMatcher[str]):
    """difflib searches all that is left once for each edit. This first pairs the lines that each side has once."""

    def __init__(self, before: Sequence[str], after: Sequence[str]) -> None:
        super().__init__(None, before, after, autojunk=len(before) > _SHORT)
        self._before, self._after = before, after

    def get_matching_blocks(self) -> list[Match]:
        before, after = self._before, self._after
        if len(before) <= _SHORT:
            return super().get_matching_blocks()
        blocks: list[Match] = []
        start = their_start = 0
        for end, their_end in (*_anchors(before, after), (len(before), len(after))):
            between = SequenceMatcher(None, before[start:end], after[their_start:their_end]).get_matching_blocks()
            for each in between[:-1]:
                _add(blocks, Match(start + each.a, their_start + each.b, each.size))
            if end < len(before):
                _add(blocks, Match(end, their_end, 1))
            start, their_start = end + 1, their_end + 1
        return [*blocks, Match(len(before), len(after), 0)]


def _anchors(before: Sequence[str], after: Sequence[str]) -> list[tuple[int, int]]:
    """The positions on both sides of lines that each has once. Edits move no lines, so one out of order is left out."""
    ours, theirs = Counter(before), Counter(after)
    places = {line: index for index, line in enumerate(after) if ours[line] == theirs[line] == 1}
    found: list[tuple[int, int]] = []
    for index, line in enumerate(before):
        if line in places and (not found or places[line] > found[-1][1]):
            found.append((index, places[line]))
    return found


def _add(blocks: list[Match], block: Match) -> None:
    last = blocks[-1] if blocks else None
    if last and (last.a + last.size, last.b + last.size) == (block.a, block.b):
        blocks[-1] = last._replace(size=last.size + block.size)
    else:
        blocks.append(block)


def line_before(edit: FileEdit | None, line: int) -> int:
    """The line of the original file that became this line of the patched one."""
    if edit is None:
        return line
    blocks = LineMatcher(*(data.decode("latin-1").split("\n") for data in (edit.before, edit.after))).get_opcodes()
    start, end, offset = next((start, end, line - 1 - first) for _, start, end, first, last in blocks if line <= last)
    return max(1, min(start + offset + 1, end))
