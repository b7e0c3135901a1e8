"""The cells of Databricks' source format, in which comments set cells apart and hold those of other languages."""

import re
from collections.abc import Iterator

from cascade_action.repair.notebooks.cells import Language, NotebookCell
from cascade_action.repair.placeholders.rendering import Rendering
from cascade_action.repair.python.code.literals import ON_ONE_LINE
from cascade_action.sql.source_map import PieceKind, Span

LANGUAGES = {".py": Language.PYTHON, ".sql": Language.SQL, ".scala": Language.OTHER, ".r": Language.OTHER}
HEADER = re.compile(r"\s*(?:#|--|//) Databricks notebook source[ \t]*")

_BORDER = re.compile(r"^(?:#|--|//) COMMAND -{5,}[ \t]*\r?$|\Z", re.MULTILINE)
_OPENING = re.compile(r"(?:\s*\n|(?:#|--|//) DBTITLE [^\n]*\n)*+")
_MAGIC_LINE = re.compile(r"(?P<mark>(?:#|--|//) MAGIC\b ?)?(?P<text>[^\n]*\n?)")


def databricks_cells(path: str, text: str) -> Iterator[NotebookCell]:
    language = LANGUAGES["." + path.lower().rpartition(".")[2]]
    position = _end_of(HEADER, text, 0)
    for border in _BORDER.finditer(text, position):
        start, end = min(_end_of(_OPENING, text, position), border.start()), border.start()
        lines = list(_MAGIC_LINE.finditer(text, start, end))
        if lines[0]["mark"]:
            pieces = [(e["text"], PieceKind.TEXT, Span(path, *e.span("text"), escapes=ON_ONE_LINE)) for e in lines]
        else:
            pieces = [(text[start:end], PieceKind.TEXT, Span(path, start, end))]
        yield NotebookCell(Rendering.of(each for each in pieces if each[0]), language, start, end, is_one_magic=True)
        position = border.end()


def databricks_source(path: str, written: str) -> Rendering | None:
    """The source of one cell, from its text alone. None if the text is not one cell."""
    cell, *others = databricks_cells(path, written)
    return None if others or cell.start else cell.source


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position
