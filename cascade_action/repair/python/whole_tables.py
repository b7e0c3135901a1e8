"""Strings that depend on a table's columns and name none, or on its name and do not spell it. No search finds those."""

import ast
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from cascade_action.model.patch import Leftover
from cascade_action.repair.python.code.flow import Fate
from cascade_action.repair.python.code.pieces import text_in
from cascade_action.repair.python.explanations import may_be_name
from cascade_action.repair.python.table_literals import TABLE_NAME, TableLiterals
from cascade_action.repair.word_index import longest_words
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import has_word, line_at

_Finding = tuple[str, int, str]  # a path, a line and a reason

_ALL_COLUMNS = re.compile(
    r"(?:(?:\bselect\s+(?:distinct\s+)?|\w\.)\*[^;]{0,2000}?\b(?:from|join)|\\copy"
    r"|\A\s*(?-i:from|FROM|table|TABLE)(?=\s+\S+\s*(?:;|\Z|\s(?:where|order|limit|join|as)\s)))"
    rf"""\s+({TABLE_NAME})(?<!["'])""",
    re.IGNORECASE,
)
_FROM_FRAME = re.compile(
    rf"\b(?:insert\s+(?:or\s+\w+\s+)?into(?=\s+\S+\s+by\s+name\b)|create\s+(?:or\s+replace\s+)?table)\s+({TABLE_NAME})"
    r"\s+(?:by\s+name|as)[\s(]+(?:select\s+\*[^;]{0,200}?)?from\s+(\w+)\b(?![.(])",
    re.IGNORECASE,
)


class WholeTables(TableLiterals):
    def leftovers(self, claimed: Collection[str]) -> Iterator[Leftover]:
        found = self._split_names() if self._diff.is_table_dropped else (*self._stars(), *self._frames_written())
        return (Leftover(*each, self._diff.causes) for each in dict.fromkeys(found) if each[0] in claimed)

    def _split_names(self) -> Iterator[_Finding]:
        reason = f"{self._diff.table} goes away, and this puts its name together for code that is not followed"
        for role in (role for literal, role in self._roles.items() if not self._is_spelled_in(literal.path)):
            for use in role.having(Fate.PASSED, Fate.EXPOSED):
                if may_be_name(use, self._diff.name.table) and self._has_table(use.text):
                    place = use.sink.call.span if use.sink.call else use.pieces[0].span
                    yield place.path, line_at(self._program.text(place.path), place.start), reason

    def _stars(self) -> Iterator[_Finding]:
        """In what is not bound as SQL: bytes, a shell's command, or a statement that follows unknown text."""
        for column in sorted(self._diff.old_names)[:1]:
            reason = (
                f"this may take all columns of {self._diff.table}, with {column}, in a string that is not read as SQL"
            )
            for path, line, text in self._other_strings():
                if not has_word(text.lower(), column) and any(map(self._is_changed, _ALL_COLUMNS.findall(text))):
                    yield path, line, reason

    def _other_strings(self) -> Iterator[tuple[str, int, str]]:
        for literal, role in self._roles.items():
            uses = () if role.queries else role.having(Fate.PASSED, Fate.EXPOSED)
            yield from ((literal.path, self._line(literal), use.text) for use in uses)
        for path in sorted(self._program.sources.words.having(longest_words([self._diff.name.table]))):
            with suppress(CannotTell):  # the text search reports its file
                module = self._program.module(path)
                for node in (each for each in module.nodes if isinstance(each, ast.Constant)):
                    if isinstance(node.value, bytes):
                        line = line_at(self._program.text(path), module.span(node).start)
                        yield path, line, node.value.decode(errors="replace")

    def _frames_written(self) -> Iterator[_Finding]:
        """DuckDB takes a variable for a table, and `by name` or a new table takes its columns' names."""
        by_head = dict(item for role in self._roles.values() for item in role.queries.items())
        for head, queries in by_head.items():
            writes = (each for query in queries for each in _FROM_FRAME.findall(text_in(query.pieces)))
            for frame in (frame for table, frame in writes if self._is_changed(table)):
                for column in self._old_columns_near(head.path, frame):
                    reason = f"this writes {frame} to {self._diff.table} by its columns' names, which may have {column}"
                    yield head.path, self._line(head), reason

    def _old_columns_near(self, path: str, frame: str) -> list[str]:
        """The first that this module has, or one that it uses; none if the frame is no variable or view of its own."""
        module, texts = self._program.module(path), self._program.sources.words.texts
        is_own = frame in module.references or re.search(rf"""\b{frame}\s*[=:,)]|["']{frame}["']""", module.code)
        paths = self._program.flow(path).paths if is_own else ()
        return [old for old in sorted(self._diff.old_names) if any(self._is_stale(texts[p], old) for p in paths)][:1]
