"""Files that declare tables as they are to be. Their tools can change a database to match, without a migration."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from cascade_action.detect.names import letters
from cascade_action.model.schema import Schema
from cascade_action.sql.text import line_at
from cascade_action.util.text import lossy_text

_TABLE = re.compile(  # Drizzle, Ridgepole and Atlas
    r"""(?:\b(?:pg|mysql)Table\(\s*|^[ \t]*create_table[ (]|^table )["'](\w+)["']""", re.MULTILINE
)
_DECLARING = re.compile(r"\.(?:[cm]?[jt]s|hcl|schema)$|(?:^|/)(?:Schemafile|schema\.rb)$")


class SchemaLoss(NamedTuple):
    """A table or column that such a file no longer declares as it did."""

    path: str
    line: int  # in the file as it was
    table: str
    column: str  # empty if the table goes
    is_retyped: bool = False


def may_declare_tables(path: str) -> bool:
    return _DECLARING.search(path) is not None


def declared_losses(
    before: Mapping[str, bytes], after: Mapping[str, bytes], columns_of: Callable[[str], Schema | None]
) -> Iterator[SchemaLoss]:
    """By words alone: each column of the catalog that its table's declaration had, in any style, and has no more."""
    now = {table: words for _, _, table, words in _declarations(after)}
    for path, line, table, words in _declarations(before):
        columns, lost = columns_of(table) or (), words - now.get(table, set())
        if columns and table not in now:
            yield SchemaLoss(path, line, table, "")
        else:
            yield from (SchemaLoss(path, line, table, each.name) for each in columns if _is_among(each.name, lost))


def _is_among(column: str, words: set[str]) -> bool:
    return column.lower() in words or letters(column) in words


def _declarations(files: Mapping[str, bytes]) -> Iterator[tuple[str, int, str, set[str]]]:
    """Each one's file, line, table and words."""
    for path, data in files.items():
        starts = list(_TABLE.finditer(text := lossy_text(data)))
        spans = pairwise([*(found.end() for found in starts), len(text)])
        for found, (start, end) in zip(starts, spans, strict=True):
            yield path, line_at(text, start), found[1].lower(), _words(text[start:end])


def _words(declaration: str) -> set[str]:
    """In lower case. Drizzle's key in `userId: integer("user_id")` is left out, since the column has its own name."""
    return set(re.findall(r"\w+", re.sub(r"""\w+(?=:\s*\w+\(\s*["'])""", "", declaration).lower()))
