"""Leftovers in the cubes around one with a changed table, for the SQL that its query does not bind."""

import re
from collections.abc import Iterator
from contextlib import suppress

from cascade_action.model.patch import Leftover
from cascade_action.repair.cube.cubes import ONE_NAME, Cube, CubeIndex
from cascade_action.repair.documents import Cursor
from cascade_action.repair.frameworks.unbound_sql import (
    STAR,
    ambiguity,
    has_bare_column,
    has_column,
    is_changed_table,
    reads_table,
)
from cascade_action.repair.word_index import longest_words
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import line_at

_CUBE_IN_CODE = re.compile(r"""\bcube\(\s*[`'"](\w+)""")
_SOURCE_IN_CODE = re.compile(r"""\bsql(_?table)?\s*:\s*(?:\(\)\s*=>\s*)?([`'"])((?:\\.|(?!\2).)*+)\2""", re.DOTALL)


class Neighbours:
    """Searches the cubes that are joined to, or built on, a cube of one changed table."""

    def __init__(self, index: CubeIndex, binder: ProjectBinder, diff: SchemaDiff) -> None:
        self._index, self._binder, self._diff = index, binder, diff
        self._table = longest_words([diff.name.table])

    def leftovers(self) -> Iterator[Leftover]:
        for old in sorted(self._diff.old_names):
            for path, line, reason in (*self._bare_names(old), *self._users_of_code(old)):
                yield Leftover(path, line, reason, self._diff.causes)

    def _bare_names(self, old: str) -> Iterator[tuple[str, int, str]]:
        """Cube puts the tables of all joined cubes into one query, so a name without a cube may be of any."""
        new, dialect = self._diff.successors.get(old, "").lower(), self._binder.dialect
        changed = [each for each in self._index.having(self._table) if self._has_its_columns(each, old)]
        for cube in self._index.having(longest_words([old, new])) if changed else ():
            for value, own in ((value, own) for value in cube.member_sql for own in changed):
                other = self._other_side(cube, value, own)
                if other is None or other in changed:
                    continue
                if other is cube and cube.joined_by(value) and has_bare_column(value.text, old, dialect):
                    reason = f"{old} is not qualified, and here it is the changed column of {self._diff.table}"
                    yield cube.path, value.line, f"{reason}; write {{{own.name}}}.{new}" if new else reason
                elif new and has_bare_column(value.text, new, dialect):
                    has_it = has_column(other.source.text if other.source else "", new, self._binder)
                    is_shared = other is cube if has_it is None else has_it
                    if is_shared and own in self._index.joinable(other):
                        yield cube.path, value.line, ambiguity(new, f"the cube {own.name}", self._diff)

    def _other_side(self, cube: Cube, value: Cursor, own: Cube) -> Cube | None:
        """The cube besides `own` whose columns an expression may name without saying so."""
        joined = cube.joined_by(value)
        if cube is own:
            return next(iter(self._index.called(joined)), None) if joined else None
        return cube if joined == own.name or not (joined or ONE_NAME.fullmatch(value.text.strip())) else None

    def _users_of_code(self, old: str) -> Iterator[tuple[str, int, str]]:
        """The columns of a cube in JavaScript, in other files. The text search finds those in its own."""
        scripts = self._index.scripts
        for path in sorted(scripts.having(self._table)):
            _, *parts = _CUBE_IN_CODE.split(scripts.texts[path])
            for name, code in zip(parts[::2], parts[1::2], strict=True):
                if any(self._passes_on(sql, bool(key), old) for key, _, sql in _SOURCE_IN_CODE.findall(code)[:1]):
                    reason = f"this may be {old} of {self._diff.table}, by way of the cube in JavaScript in {path}"
                    yield from ((user, line, reason) for user, line in self._uses(name, old) if user != path)

    def _uses(self, cube: str, old: str) -> Iterator[tuple[str, int]]:
        column = rf"""\.\W{{0,2}}{re.escape(old)}\b"""
        by_name = re.compile(rf"\{{\s*{cube}\s*\}}{column}")
        by_heir = re.compile(rf"""\}}{column}|\bsql\s*:\W*{re.escape(old)}\b""")
        for words in (self._index.scripts, self._index.words):
            for path in sorted(words.having([cube])):
                text = words.texts[path]
                is_heir = re.search(rf"\bextends\W+{cube}\b|\b{cube}\.sql\(", text)
                if found := (by_heir if is_heir else by_name).search(text):
                    yield path, line_at(text, found.start())

    def _has_its_columns(self, cube: Cube, old: str) -> bool:
        with suppress(CannotTell):
            source = next(filter(None, (each.source for each in self._index.lineage(cube))), None)
            return source is not None and self._passes_on(source.text, source.keys[-1] != "sql", old)
        return False  # the engine reports a cube whose parent is not known

    def _passes_on(self, source: str, is_table: bool, old: str) -> bool:
        """Whether a cube's rows have the columns that the table has now. A query that gives the old name does not."""
        if is_table and is_changed_table(source, self._diff, self._binder):
            return True
        is_restored = re.search(rf"\bas\W+{re.escape(old)}\b", source.lower())
        return not is_restored and bool(STAR.search(source)) and reads_table(source, self._diff, self._binder)
