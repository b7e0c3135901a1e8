"""The literals that have a changed table's name, for the searches among strings that no query accounts for."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from cascade_action.repair.python.code.pieces import LiteralId
from cascade_action.repair.python.queries import LiteralRole, Queries
from cascade_action.repair.word_index import longest_words
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import Name, Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import has_word, line_at

TABLE_NAME = r"""[\w$."`-]+"""
_READ = re.compile(rf"(?:\A\s*(?={TABLE_NAME}\s*\Z)|\b(?:from|join|update|into)\s+)({TABLE_NAME})", re.IGNORECASE)


class TableLiterals:
    """What the searches for one changed table share. `naming` are the literals with its name, or a part of it."""

    def __init__(self, queries: Queries, binder: ProjectBinder, diff: SchemaDiff, naming: Iterable[LiteralId]) -> None:
        self._queries, self._program, self._binder, self._diff = queries, queries.program, binder, diff
        self._roles = dict(self._with_roles(naming))

    def _has_table(self, text: str) -> bool:
        return any(map(self._is_changed, _READ.findall(text)))

    def _is_changed(self, written: str) -> bool:
        name = self._binder.project.target.completed(Name.of(written))
        return name.table == self._diff.name.table and self._binder.is_changed_by(self._diff, Table(name))

    def _is_spelled_in(self, path: str) -> bool:
        """Whether the file has the table's name in one piece, so that the text search looks at it."""
        return path in self._program.sources.words.having(longest_words([self._diff.name.table]))

    def _is_stale(self, text: str, column: str) -> bool:
        is_followed = column in self._diff.successors and self._diff.is_followed_in(text, column)
        return has_word(text, self._diff.leaf(column)) and not is_followed

    def _with_roles(self, literals: Iterable[LiteralId]) -> Iterator[tuple[LiteralId, LiteralRole]]:
        for literal in literals:
            with suppress(CannotTell):  # the text search reports its file
                yield literal, self._queries.role(literal)

    def _line(self, literal: LiteralId) -> int:
        module = self._program.module(literal.path)
        return line_at(self._program.text(literal.path), module.span(module.strings[literal.number]).start)
