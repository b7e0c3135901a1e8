"""A notebook as one module of Python, so that names carry across its cells.

%%sql               becomes     _cascade_sql(r'''
select 1                        select 1
                                ''', 0)
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from cascade_action.repair.notebooks.cells import Language, NotebookCell
from cascade_action.repair.notebooks.databricks import databricks_cells
from cascade_action.repair.notebooks.jupyter import jupyter_cells
from cascade_action.repair.notebooks.magics import Passage, comments_in, passages_of
from cascade_action.repair.placeholders.rendering import Rendering, Replacement
from cascade_action.repair.python.code.module import PythonModule
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import PieceKind, Span
from cascade_action.util.lazy import cached_property

RUNS_SQL = "_cascade_sql"  # its second argument is the index in `Notebook.queries`
RUN_MODULE = "_cascade_run_"  # followed by the path that `%run` gets, in hex
RUN = re.compile(r"""%run\s+(?:-\w\s+)*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"']+))""")

_Piece = tuple[str, PieceKind, Span]
_SNIPPET = re.compile(r"(?:--save|-S|--view)[ =]")  # later queries read it by its name
_CONTINUATION = re.compile(r"\\(?=\r?\n)")


class Notebook:
    """Making one raises `CannotTell` if the file is no notebook."""

    def __init__(self, path: str, text: str) -> None:
        self._path, self._text = path, text
        cells = (jupyter_cells if path.lower().endswith(".ipynb") else databricks_cells)(path, text)
        self._cells = [(cell, list(passages_of(cell))) for cell in cells if cell.source.sql.strip()]
        self.queries = [each for _, passages in self._cells for each in passages if each.language is Language.SQL]

    @cached_property
    def code(self) -> Rendering:
        """Without any cell that does not parse, which could not run either."""
        cells, first = [], 0
        for cell, passages in self._cells:
            with suppress(CannotTell):
                pieces = list(_pieces(cell, passages, first))
                PythonModule(self._path, Rendering.of(pieces))
                cells += pieces
            first += sum(each.language is Language.SQL for each in passages)
        return Rendering.of(cells)

    @cached_property
    def frame(self) -> list[str]:
        """All that no edit may touch: outputs, metadata, magics, and cells that have neither Python nor SQL."""
        kept, position = [], 0
        for cell, passages in self._cells:
            if any(each.language in (Language.PYTHON, Language.SQL) for each in passages):
                kept += [self._text[position : cell.start], *(each.magic for each in passages)]
                position = cell.end
        return [*kept, self._text[position:]]

    def is_prose(self, offset: int) -> bool:
        """Whether this place in the file is in no code: in an output, markdown or a comment of Python."""
        for cell, passages in (each for each in self._cells if each[0].start <= offset < each[0].end):
            python = (each for each in passages if each.language is Language.PYTHON)
            stretches = [one for each in python for one in comments_in(cell.source.sql, each)]
            stretches += [(each.start, each.end) for each in passages if each.language is Language.PROSE]
            return any(cell.source.origin(*each).holds(self._path, offset) for each in stretches)
        return True


notebook_of = lru_cache(maxsize=32)(Notebook)


def _pieces(cell: NotebookCell, passages: list[Passage], number: int) -> Iterator[_Piece]:
    source = cell.source

    def added(text: str, offset: int) -> _Piece:
        is_last = offset == len(source.sql)
        span = source.origin(offset - is_last, offset - is_last + 1)
        place = span.end if is_last else span.start
        return text, PieceKind.OUTPUT, span._replace(start=place, end=place)

    if passages[0].language is Language.PYTHON and re.match(r"[ \t]+[^\s#]", source.sql[passages[0].start :]):
        yield added("if 1:\n", passages[0].start)  # IPython overlooks the indent of a whole cell
    for each in passages:
        yield added(each.lead or "", each.start)
        if each.language is Language.PYTHON:
            yield from source.between(each.start, each.end)
        elif each.language is Language.SQL:
            sql = _joined(source, each)
            quote = '"""' if "'''" in sql.sql else "'''"
            yield added(f"{RUNS_SQL}(r{quote}", each.start)
            yield from sql.between(0, len(sql.sql))
            yield added(f"\n{quote}, {number})", each.end)
            number += 1
        elif run := RUN.match(each.magic):
            name = next(filter(None, run.groups())).encode(errors="replace").hex()
            yield added(f"from {RUN_MODULE}{name} import *", each.start)
        else:
            yield added("_cascade_unread", each.start)
        if re.match(r"%+\w*sql", each.magic):  # the session goes by the module's text
            yield added("  # " + _SNIPPET.sub("create temp view ", " ".join(each.magic.split())), each.end)
    yield added("\n\n", len(source.sql))


def _joined(source: Rendering, passage: Passage) -> Rendering:
    """Its SQL, without the backslashes that continue a line's magic."""
    sql = Rendering.of(source.between(passage.start, passage.end))
    ends = _CONTINUATION.finditer(sql.sql) if passage.lead is not None else ()
    return sql.replaced([Replacement(*each.span(), " ") for each in ends])
