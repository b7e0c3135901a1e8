"""The cells of an `.ipynb` file."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from cascade_action.repair.notebooks.cells import Language, NotebookCell
from cascade_action.repair.placeholders.rendering import Piece, Rendering
from cascade_action.repair.python.code.literals import ON_ONE_LINE
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import PieceKind, Span

_ESCAPES = (*ON_ONE_LINE, (r'["\\]', r"\\\g<0>"), ("\t", r"\\t"))
_STRETCH = re.compile(r"[^\\]+|(?P<escape>\\u[dD][89abAB]\w\w\\u\w{4}|\\u\w{4}|\\.)")
_GAP = re.compile(r"[\s,:]*+(?=[^\]}])")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    value: Any
    start: int
    end: int


def jupyter_cells(path: str, text: str) -> list[NotebookCell]:
    """The cells of a notebook. Raises `CannotTell` unless it is of format 4."""
    try:
        whole = _members(text, text.index("{"))
        kernel = _language_of(whole["metadata"].value if "metadata" in whole else {})
        return [_cell(path, text, _members(text, each.start), kernel) for each in _items(text, whole["cells"].start)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise CannotTell("it is not a notebook of Jupyter's format 4") from None


def jupyter_source(path: str, written: str) -> Rendering | None:
    """The source of one cell, from the JSON of its `source` alone. None if the text is anything else."""
    try:
        return _source(path, written, _Member(json.loads(written), 0, len(written)))
    except (ValueError, TypeError):
        return None


def jupyter_code(text: str) -> str:
    """The text of its code cells, for a search. All of a file that is no notebook."""
    try:
        return "\n".join("".join(each["source"]) for each in json.loads(text)["cells"] if each["cell_type"] == "code")
    except (ValueError, LookupError, TypeError, RecursionError):
        return text


def _language_of(metadata: dict[str, Any]) -> Language:
    places = (("application/vnd.databricks.v1+notebook", "language"), ("kernelspec", "language"))
    names = ((metadata.get(key) or {}).get(field) for key, field in (*places, ("language_info", "name")))
    name = next(filter(None, names), "python").lower()
    return Language.SQL if "sql" in name else Language.PYTHON if re.match("i?py", name) else Language.OTHER


def _cell(path: str, text: str, cell: dict[str, _Member], kernel: Language) -> NotebookCell:
    source, metadata = cell["source"], cell["metadata"].value if "metadata" in cell else {}
    # Snowflake's notebooks, and those of VS Code, give each cell a language.
    own = metadata.get("language") or (metadata.get("vscode") or {}).get("languageId")
    language = {"sql": Language.SQL, "python": Language.PYTHON}.get(own or "", kernel)
    language = language if cell["cell_type"].value == "code" else Language.PROSE
    is_databricks = "application/vnd.databricks.v1+cell" in metadata
    return NotebookCell(
        _source(path, text, source), language, source.start, source.end, is_databricks or language is Language.SQL
    )


def _source(path: str, text: str, source: _Member) -> Rendering:
    lines = [source] if isinstance(source.value, str) else _items(text, source.start)
    return Rendering.of(piece for line in lines for piece in _pieces(path, text, line))


def _pieces(path: str, text: str, string: _Member) -> Iterator[Piece]:
    if not isinstance(string.value, str):
        raise TypeError(string.value)
    for found in _STRETCH.finditer(text, string.start + 1, string.end - 1):
        span = Span(path, *found.span(), escapes=_ESCAPES)
        if found["escape"]:
            yield json.loads(f'"{found[0]}"'), PieceKind.OUTPUT, span
        else:
            yield found[0], PieceKind.TEXT, span


def _members(text: str, start: int) -> dict[str, _Member]:
    items = list(_items(text, start))
    return {key.value: value for key, value in zip(items[::2], items[1::2], strict=True)}


def _items(text: str, start: int) -> Iterator[_Member]:
    """Of the array that starts here, or the keys and values of the object."""
    _DECODER.raw_decode(text, start)  # which checks the commas and colons
    end = start + 1
    while gap := _GAP.match(text, end):
        value, end = _DECODER.raw_decode(text, gap.end())
        yield _Member(value, gap.end(), end)
