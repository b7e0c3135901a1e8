"""Restates the syntax of newer Pythons in a way that this one parses, with every other character in its place."""

import re

import libcst
from libcst.metadata import CodePosition, MetadataWrapper, PositionProvider

_OTHER_QUOTE = {'"': "'", "'": '"'}


def restated(code: str, line_starts: list[int]) -> str:
    """The code without the f-strings and type parameters of Python 3.12. What LibCST cannot read stays as it is."""
    try:
        places = MetadataWrapper(libcst.parse_module(code), unsafe_skip_copy=True).resolve(PositionProvider)
    except (libcst.ParserSyntaxError, libcst.CSTValidationError):
        return code

    def offset(position: CodePosition) -> int:
        return line_starts[position.line - 1] + position.column

    edits = []
    for node, place in places.items():
        start = offset(place.start)
        if isinstance(node, libcst.TypeParameters):
            start, end = offset(places[node.lbracket].start), offset(places[node.rbracket].end)
            edits.append((start, re.sub(r"[^\r\n]", " ", code[start:end])))
        elif isinstance(node, libcst.TypeAlias):
            edits.append((start, "_=0;"))
        elif isinstance(node, libcst.FormattedString):
            for field in (each for each in node.parts if isinstance(each, libcst.FormattedStringExpression)):
                start, end = offset(places[field].start), offset(places[field].end)
                edits.append((start, _field(code[start:end], node.quote)))
    characters, done = list(code), 0
    for start, text in sorted(edits):
        if start >= done:  # and so not within an outer field
            characters[start : (done := start + len(text))] = text
    return "".join(characters)


def _field(text: str, quote: str) -> str:
    """With the other kind of quotes if that is enough, and otherwise as an unknown name."""
    other = _OTHER_QUOTE[quote[0]]
    if re.search(r"[\\#]" if len(quote) > 1 else r"[\\#\r\n]", text) or (quote in text and other in text):
        return "{" + "_" * (len(text) - 2) + "}"
    return text.replace(quote, other * len(quote))
