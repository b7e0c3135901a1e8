"""Splits a template into SQL text, tags and comments, with the offsets that Jinja's own lexer does not give."""

import re
from collections.abc import Collection, Iterator
from enum import Enum, auto
from typing import NamedTuple

STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)

CONDITION_TAG = re.compile(r"\{%[-+]?\s*(?:el)?if\b")
_OPENING = re.compile(r"\{[{%#]")
_INSIDE = re.compile(STRING.pattern + r"|%\}|[{}]", re.DOTALL)
_RAW = re.compile(r"\{%[-+]?\s*raw\s*[-+]?%\}")
_END_RAW = re.compile(r"\{%[-+]?\s*endraw\s*[-+]?%\}")


class SegmentKind(Enum):
    TEXT = auto()
    OUTPUT = auto()
    STATEMENT = auto()
    COMMENT = auto()


class Segment(NamedTuple):
    kind: SegmentKind
    start: int
    end: int


def segments(source: str) -> Iterator[Segment]:
    position = 0
    while opening := _OPENING.search(source, position):
        start = opening.start()
        if start > position:
            yield Segment(SegmentKind.TEXT, position, start)
        if raw := _RAW.match(source, start):
            close = _END_RAW.search(source, raw.end())
            yield Segment(SegmentKind.TEXT, raw.end(), close.start() if close else len(source))
            position = close.end() if close else len(source)
        elif opening[0] == "{#":
            position = end + 2 if (end := source.find("#}", start)) >= 0 else len(source)
            yield Segment(SegmentKind.COMMENT, start, position)
        else:
            position = _end_of_tag(source, start)
            yield Segment(SegmentKind.OUTPUT if opening[0] == "{{" else SegmentKind.STATEMENT, start, position)
    if position < len(source):
        yield Segment(SegmentKind.TEXT, position, len(source))


def code_tags(source: str) -> list[Segment]:
    """Each `{{ … }}` and `{% … %}`."""
    return [tag for tag in segments(source) if tag.kind in (SegmentKind.OUTPUT, SegmentKind.STATEMENT)]


def code_without_strings(source: str) -> list[str]:
    """The text of each tag, with its strings emptied: `{{ ref('') }}` for `{{ ref('orders') }}`."""
    return [STRING.sub("''", source[tag.start : tag.end]) for tag in code_tags(source)]


def words_in_strings(text: str, tag: Segment, words: Collection[str]) -> Iterator[tuple[int, int, str]]:
    """Each of the words within the strings of a Jinja tag: start, end and the string's quote."""
    for string in STRING.finditer(text, tag.start, tag.end):
        for word in re.finditer(r"(?<![\w\\])\w+", string[0]):
            if word[0].lower() in words:
                yield string.start() + word.start(), string.start() + word.end(), string[0][0]


def _end_of_tag(source: str, start: int) -> int:
    is_output, depth = source[start + 1] == "{", 0
    for token in _INSIDE.finditer(source, start + 2):
        if token[0] == "%}" and not is_output:
            return token.end()
        if token[0] == "}" and is_output and depth == 0:
            return token.end() + 1
        depth += {"{": 1, "}": -1}.get(token[0], 0)
    return len(source)
