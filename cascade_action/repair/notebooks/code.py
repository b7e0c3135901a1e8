"""A notebook as one module of Python, so that names carry across its cells.

%%sql               becomes     _cascade_sql(r'''
select 1                        select 1
                                ''', 0)
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache

from cascade_action.repair.notebooks.cells import Language, NotebookCell
from cascade_action.repair.notebooks.databricks import databricks_cells, databricks_source
from cascade_action.repair.notebooks.jupyter import jupyter_cells, jupyter_source
from cascade_action.repair.notebooks.magics import Passage, comments_in, passages_of
from cascade_action.repair.placeholders.rendering import Piece, Rendering, Replacement
from cascade_action.repair.placeholders.variables import TABLE_BY_VARIABLE
from cascade_action.repair.python.code.module import PythonModule
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import PieceKind
from cascade_action.util.lazy import cached_property

RUNS_SQL = "_cascade_sql"  # its second argument is the index in `Notebook.queries`
RUN_MODULE = "_cascade_run_"  # followed by the path that `%run` gets, in hex
RUN = re.compile(r"""%run\s+(?:-\w\s+)*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"']+))""")

_SNIPPET = re.compile(r"(?:--save|-S|--view)[ =]")  # later queries read it by its name
_CONTINUATION = re.compile(r"\\(?=\r?\n)")
_ASSIGNED = re.compile(r"^[ \t]*(?:for[ \t]+)?(\w+(?:[ \t]*,[ \t]*\w+)*)(?:[ \t]*=(?!=)|[ \t]+in\b)", re.MULTILINE)
_IMPORTED = re.compile(r"^[ \t]*from[ \t]+[\w.]+[ \t]+import[ \t]+([\w, ]+)", re.MULTILINE)
_FIELD = re.compile(r"\{\{\s*(\w+)\s*\}\}|\$?\{(\w+)\}|(?<![\w$(])\$(?P<dollar>[^\W\d]\w*+)(?!\$)|[{}]")


class Notebook:
    """A notebook's cells and their code. Making one raises `CannotTell` if the file is no notebook."""

    def __init__(self, path: str, text: str) -> None:
        self._path, self._text = path, text
        self._is_jupyter = path.lower().endswith(".ipynb")
        cells = (jupyter_cells if self._is_jupyter else databricks_cells)(path, text)
        self._cells = [(cell, list(passages_of(cell))) for cell in cells if cell.source.sql.strip()]
        self.queries = list(self._passages(Language.SQL))

    @cached_property
    def other_code(self) -> str:
        """All that is neither SQL nor prose."""
        passages = self._passages(Language.PYTHON, Language.OTHER)
        return "\n".join(cell.source.sql[each.start : each.end] for cell, each in passages)

    @cached_property
    def code(self) -> Rendering:
        """The notebook as one module, without any cell that does not parse, which could not run either."""
        cells, first = [], 0
        for cell, passages in self._cells:
            with suppress(CannotTell):
                pieces = list(_pieces(cell, passages, first, self._variables))
                PythonModule(self._path, Rendering.of(pieces))
                cells += pieces
            first += sum(each.language is Language.SQL for each in passages)
        return Rendering.of(cells)

    @cached_property
    def fixed_parts(self) -> list[str]:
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

    def edited_query(self, number: int, text: str) -> str | None:
        """The SQL of a query in another text of the file, for which only its cell is read.

        None unless the cell is plain SQL, and that SQL is all that differs.
        """
        cell, passage = self.queries[number]
        if not (text.startswith(self._text[: cell.start]) and text.endswith(self._text[cell.end :])):
            return None
        read = jupyter_source if self._is_jupyter else databricks_source
        source = read(self._path, text[cell.start : cell.end + len(text) - len(self._text)])
        if source is None or passage.lead is not None:
            return None
        sql = source.sql[passage.start :]
        is_same = list(passages_of(cell._replace(source=source))) == [passage._replace(end=len(source.sql))]
        is_plain = "'''" not in sql and not _fields(cell, passage, cell.source.sql + sql, self._variables)
        return sql if is_same and is_plain else None

    def _passages(self, *languages: Language) -> Iterator[tuple[NotebookCell, Passage]]:
        return ((cell, each) for cell, passages in self._cells for each in passages if each.language in languages)

    @cached_property
    def _variables(self) -> set[str]:
        found = (*_ASSIGNED.findall(self.other_code), *_IMPORTED.findall(self.other_code))
        return set(re.findall(r"\w+", " ".join(found)))


notebook_of = lru_cache(maxsize=32)(Notebook)


def _pieces(cell: NotebookCell, passages: list[Passage], number: int, variables: Collection[str]) -> Iterator[Piece]:
    source = cell.source

    def added(text: str, offset: int) -> Piece:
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
            fields = _fields(cell, each, sql.sql, variables)
            sql = sql.replaced(fields)
            yield added(f"{RUNS_SQL}(r{'f' * bool(fields)}{quote}", each.start)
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


def _fields(cell: NotebookCell, passage: Passage, sql: str, variables: Collection[str]) -> list[Replacement]:
    """Those that make an f-string of Jupyter's `%sql`, which takes a variable as `{{name}}`, `{name}` or `$name`.

    None if it takes no variable. On Databricks, `$name` is a widget.
    """
    if cell.is_one_magic or not passage.magic.startswith("%sql"):
        return []
    found = [(each, each[each.lastindex or 0]) for each in _FIELD.finditer(sql)]
    own = set(TABLE_BY_VARIABLE.findall(sql))  # the warehouse's, unless Python sets them
    variables = {name for each, name in found if (each["dollar"] and name not in own) or name in variables}
    if "{%" in sql or not variables:  # Jinja may set a name itself
        return []
    return [
        Replacement(*each.span(), f"{{{name}}}" if name in variables else re.sub("[{}]", r"\g<0>\g<0>", each[0]))
        for each, name in found
    ]


def _joined(source: Rendering, passage: Passage) -> Rendering:
    """Its SQL, without the backslashes that continue a line's magic."""
    sql = Rendering.of(source.between(passage.start, passage.end))
    ends = _CONTINUATION.finditer(sql.sql) if passage.lead is not None else ()
    return sql.replaced([Replacement(*each.span(), " ") for each in ends])
