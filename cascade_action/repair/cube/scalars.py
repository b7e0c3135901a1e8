"""SQL in a YAML scalar: where its characters are written, and how an edit has to be written there."""

import re
from collections.abc import Iterator

from yaml import ScalarNode

from cascade_action.repair import yaml_writing
from cascade_action.repair.cube.cubes import JINJA_OUTPUT
from cascade_action.repair.documents import Cursor, load_text
from cascade_action.repair.frameworks.model import output
from cascade_action.repair.placeholders.rendering import Piece, Rendering
from cascade_action.sql.editing.splices import Splice, spliced_part
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import PieceKind, Span

_BEFORE_VALUE = re.compile(r"(?:[&!]\S*\s+)*(?:[|>][^\n]*\n|[\"'])?")
_ESCAPE = {'"': re.compile(r"\\(?:x..|u....|U.{8}|\r?\n[ \t]*|.)"), "'": re.compile("''")}


def extent_of(value: Cursor) -> range:
    """Where a scalar's text is written, without its anchor, its quotes and the head of its block."""
    assert isinstance(value.node, ScalarNode)
    start, end = value.document.span(value.node)
    start = next(_BEFORE_VALUE.finditer(value.document.text, start, end)).end()
    if value.node.style in _ESCAPE:
        return range(start, end - 1)
    return range(start, start + len(value.document.text[start:end].rstrip()))


def rendering_of(value: Cursor, text: str) -> Rendering:
    """A scalar's value but for the folding of lines, with where each part of it is written."""
    rendering = Rendering.of(_pieces(value, text))
    if JINJA_OUTPUT.sub(lambda found: "_" * len(found[0]), rendering.sql).split() != value.text.split():
        raise CannotTell("Cascade cannot tell where this SQL is written", value.line)
    return rendering


def _pieces(value: Cursor, text: str) -> Iterator[Piece]:
    assert isinstance(value.node, ScalarNode)
    path, style, extent = value.document.path, value.node.style or "", extent_of(value)
    quote, escapes, position = style * (style == '"'), (("'", "''"),) * (style == "'"), extent.start
    for found in _ESCAPE[style].finditer(value.document.text, position, extent.stop) if style in _ESCAPE else ():
        yield text[position : found.start()], PieceKind.TEXT, Span(path, position, found.start(), quote, escapes)
        yield output(load_text(f"{style}{found[0]}{style}"), Span(path, *found.span(), quote, escapes))
        position = found.end()
    yield text[position : extent.stop], PieceKind.TEXT, Span(path, position, extent.stop, quote, escapes)


def edited(value: Cursor, text: str, splices: list[Splice]) -> str:
    """What is written between its quotes, with these edits."""
    extent = extent_of(value)
    return spliced_part(text, extent.start, extent.stop, splices)


def in_yaml(value: Cursor, text: str, splices: list[Splice]) -> list[Splice]:
    """The splices as YAML needs them.

    A plain scalar gets quotes if its new text needs them. In the others, the engine has escaped its edits.
    """
    assert isinstance(value.node, ScalarNode)
    if value.node.style or not splices:
        return splices
    new = " ".join(line.strip() for line in edited(value, text, splices).splitlines())
    (whole,) = yaml_writing.splices_of(value.document.path, [yaml_writing.setting(value, new)])
    return splices if whole.text == new and not any("\n" in each.text for each in splices) else [whole]
