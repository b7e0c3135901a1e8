"""A notebook whose cells of SQL create tables is their builder, as a script is."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from cascade_action.repair.notebooks.code import Notebook
from cascade_action.repair.scripts.script import SqlScript
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target
from cascade_action.sql.names import is_known
from cascade_action.sql.text import text_of

_CREATES = re.compile(rb"create\s+(?:(?!temp)\w+\s+){0,5}?(?:table|view)\b")
_MAY_READ = re.compile(r"sql|select|table|TempView|setCurrent|\.read", re.IGNORECASE)


def builders_among(files: Mapping[str, bytes], paths: Iterable[str], target: Target) -> Iterator[SqlScript]:
    """A script with all the SQL of each such notebook, so that a column is followed through its views.

    It is never edited.

    A notebook whose other code may read tables has none, since its SQL would not show all that its tables come from.
    Nor has one that may get another schema than the repository's from a notebook that it runs.
    """
    for path in (each for each in paths if _CREATES.search(files[each].lower())):
        with suppress(CannotTell):  # the text search reports its file
            text = text_of(files[path], limits.NOTEBOOK_BYTES)
            notebook = Notebook(path, text)
            sql = _as_script(notebook, text).encode(errors="replace")
            is_whole = not (_MAY_READ.search(notebook.other_code) or ("%run" in text and is_known(target.schema)))
            if is_whole and _CREATES.search(sql.lower()):
                yield SqlScript({path: sql}, path, target)


def _as_script(notebook: Notebook, text: str) -> str:
    """Each query is on the lines that it has in the file."""
    parts, position, lines_due = [], 0, 0
    for cell, passage in notebook.queries:
        if (sql := cell.source.sql[passage.start : passage.end].rstrip()).strip():
            start = cell.source.origin(passage.start, passage.end).start
            lines_due += text.count("\n", position, start)
            parts += ["\n" * lines_due, sql, "\n;"]
            position, lines_due = start, min(lines_due, 0) - sql.count("\n") - 1
    return "".join(parts)
