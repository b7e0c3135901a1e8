"""Moves entries of YAML lists as text, with their comments and layout. It knows nothing of dbt."""

import re
from collections.abc import Iterator, Sequence

from cascade_action.repair.documents import Cursor
from cascade_action.repair.yaml_writing import is_flow, line_end, removing_items
from cascade_action.sql.editing.splices import Splice, line_start, newline_of, spliced_part
from cascade_action.sql.limits import CannotTell

_DASH = re.compile(r"-(?:\s|#[^\n]*)+\Z")
_COMMENT_LINE = re.compile(r"( *)#[^\n]*\n?")


def without(listed: Cursor, gone: Sequence[Cursor]) -> list[Splice]:
    """Takes some entries out of a list, but not all."""
    if is_flow(listed.node):
        return removing_items(listed, gone)
    return [Splice(listed.document.path, *extent(each), "") for each in gone]


def text_of_entry(entry: Cursor, edits: Sequence[Splice]) -> str:
    """The text of an entry, with those of the edits that lie within it."""
    assert entry.node
    assert entry.parent is not None
    start, end = entry.document.span(entry.node) if is_flow(entry.parent.node) else extent(entry)
    within = (each for each in edits if each.path == entry.document.path and start <= each.start <= each.end <= end)
    return spliced_part(entry.document.text, start, end, within)


def appended(listed: Cursor, entry: Cursor, edits: Sequence[Splice]) -> Splice:
    """A copy of an entry at the end of another list of the same style."""
    assert entry.parent is not None
    last, document, text = listed.items()[-1], listed.document, text_of_entry(entry, edits)
    if is_flow(listed.node) != is_flow(entry.parent.node):
        raise CannotTell("the two lists are written in different styles")
    if is_flow(listed.node):
        assert last.node
        end = document.span(last.node)[1]
        return Splice(document.path, end, end, f", {text}")
    old, new = (" " * (_dash(each) - line_start(each.document.text, _dash(each))) for each in (entry, last))
    lines = (new + line.removeprefix(old) if line.strip() else line for line in text.splitlines())
    return beside(last, newline_of(document.text).join(lines))


def beside(entry: Cursor, text: str, is_before: bool = False) -> Splice:
    """Whole lines after an entry of a block list, or before it."""
    document, newline = entry.document, newline_of(entry.document.text)
    offset, text = extent(entry)[0 if is_before else 1], text.rstrip("\r\n")
    lacks_newline = offset > 0 and document.text[offset - 1] != "\n"
    return Splice(document.path, offset, offset, newline + text if lacks_newline else text + newline)


def extent(entry: Cursor) -> tuple[int, int]:
    """The lines of an entry of a block list, with the comments right above it and those indented below it."""
    assert entry.node
    text, dash = entry.document.text, _dash(entry)
    start, end = line_start(text, dash), line_end(entry.document, entry.node)
    indent = dash - start
    while start and (above := _COMMENT_LINE.match(text, line_start(text, start - 1))) and len(above[1]) == indent:
        start = above.start()
    while (below := _COMMENT_LINE.match(text, end)) and len(below[1]) > indent:
        end = below.end()
    return start, end


def anchors_in(entry: Cursor, apart_from: Cursor) -> Iterator[Splice]:
    """Takes the anchors off an entry's values, since a copy may not define them again."""
    document = entry.document
    for each in entry.walk(lambda value: value.node is not apart_from.node):
        assert each.node
        if anchor := re.compile(r"&[\w-]+ ?").match(document.text, document.span(each.node)[0]):
            yield Splice(document.path, *anchor.span(), "")


def _dash(entry: Cursor) -> int:
    assert entry.node
    assert entry.parent is not None
    assert entry.parent.node
    document = entry.document
    first, start = document.span(entry.parent.node)[0], document.span(entry.node)[0]
    found = _DASH.search(document.text, max(first, start - 500), start)
    if (
        is_flow(entry.parent.node)
        or not found
        or document.text[line_start(document.text, found.start()) : found.start()].strip()
    ):
        raise CannotTell("its entry is not written out on lines of its own")
    return found.start()
