"""Takes a string's source apart: its text with escapes decoded, and the places of an f-string's fields."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

Escapes = tuple[tuple[str, str], ...]  # as in `Span`

BRACES: Escapes = ((r"[{}]", r"\g<0>\g<0>"),)
PERCENT: Escapes = (("%", "%%"),)
# Where an edit may not start a line: in a short string, in a notebook's JSON, and after a MAGIC of Databricks.
ON_ONE_LINE: Escapes = ((r"(?<=\()\s*\n\s*|\s*\n\s*(?=\))", ""), (r"\s*\n\s*", " "))

_PLAIN = re.compile(
    r"""\#[^\r\n]*|(?P<prefix>\w*)(?P<quote>'''|\"\"\"|'|")(?P<body>(?:\\.|(?!(?P=quote))[^\\])*+)(?P=quote)""",
    re.DOTALL,
)
_ESCAPE = r"""\\(?:\r\n|[\r\n\\'"abfnrtv]|[0-7]{1,3}|x\w{2}|u\w{4}|U\w{8}|N\{[^}]*\})"""
_LAST_WORD = re.compile(r"(?<!\w)\w+\Z")


class Stretch(NamedTuple):
    """A part of a literal's source.

    A field has no text, and any other text that differs from the source is an escape.
    """

    start: int
    end: int
    text: str | None
    escapes: Escapes


@lru_cache(maxsize=4096)
def stretches_of(source: str, is_formatted: bool) -> tuple[Stretch, ...]:
    """The parts of one literal, or of several adjacent ones."""
    if is_formatted:
        return tuple(_of_formatted(source))
    strings = (each for each in _PLAIN.finditer(source) if each["quote"])
    return tuple(one for e in strings for one in _decoded(e["body"], e.start("body"), e["prefix"], e["quote"]))


def _of_formatted(source: str) -> Iterator[Stretch]:
    """Before Python 3.12, `ast` gives each part of an f-string the place of the whole."""
    import libcst

    code_of = libcst.Module([]).code_for_node
    rest: libcst.BaseExpression | None = libcst.parse_expression(f"({source})")
    position = 0
    while rest:
        string, rest = (rest.left, rest.right) if isinstance(rest, libcst.ConcatenatedString) else (rest, None)
        assert isinstance(string, libcst.SimpleString | libcst.FormattedString)
        position = re.compile(r"""(?:\#[^\r\n]*|[^'"#])*+""").match(source, position).end()  # type: ignore[union-attr]
        position, style = position + len(string.quote), (string.prefix, string.quote)
        for part in string.parts if isinstance(string, libcst.FormattedString) else [string.raw_value]:
            text = part if isinstance(part, str) else code_of(part)
            if isinstance(part, libcst.FormattedStringExpression):
                end = position + _length_in(source, position, text)
                yield Stretch(position, end, None, _escapes(*style))
            else:
                end = position + len(text)
                yield from _decoded(text, position, *style)
            position = end
        position += len(string.quote)


def _length_in(source: str, start: int, code: str) -> int:
    """LibCST writes a line's end within code as a line feed."""
    found = re.compile(r"(?:\r\n|\r|\n)".join(map(re.escape, re.split(r"\r\n|\r|\n", code)))).match(source, start)
    return len(found[0]) if found else len(code)


def _decoded(body: str, start: int, prefix: str, quote: str) -> Iterator[Stretch]:
    prefix, escapes = prefix.lower(), _escapes(prefix, quote)
    special = [*[_ESCAPE] * ("r" not in prefix), *[r"\{\{|\}\}"] * ("f" in prefix), r"\Z"]
    position = 0
    for found in re.finditer("|".join(special), body):
        text = body[position : found.start()]
        # Within three quotes, a quote needs its backslash only just before the closing ones.
        last = _LAST_WORD.search(text) if not found[0] and len(quote) > 1 and "r" not in prefix else None
        cut = last.start() if last else len(text)
        if cut:
            yield Stretch(start + position, start + position + cut, text[:cut], escapes)
        if last:
            yield Stretch(start + position + cut, start + len(body), last[0], (*escapes, (quote[0], rf"\\{quote[0]}")))
        if found[0]:
            meant = found[0][0] if found[0][0] in "{}" else ast.literal_eval(f"'{found[0]}'")
            yield Stretch(start + found.start(), start + found.end(), meant, escapes)
        position = found.end()


def _escapes(prefix: str, quote: str) -> Escapes:
    """A raw string has no way to write its own quote. The proof refuses an edit that needs one."""
    prefix = prefix.lower()
    found = [*[(r"\\", r"\\\\")] * ("r" not in prefix), *BRACES * ("f" in prefix)]
    if len(quote) == 1:
        found += ON_ONE_LINE
        found += [(quote, rf"\\{quote}")] * ("r" not in prefix)
    return tuple(found)
