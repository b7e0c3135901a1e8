"""Proposes edits to a source whose tables have moved, the smallest first. It proves nothing."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cascade_action.repair.dbt.moves import entries
from cascade_action.repair.dbt.moves.proof import DATABASE_KEYS, SCHEMA_KEYS
from cascade_action.repair.dbt.project.source_tables import SourceTable
from cascade_action.repair.documents import Cursor
from cascade_action.repair.yaml_writing import adding, removing_entries, replacing, splices_of
from cascade_action.sql.editing.splices import Splice
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target
from cascade_action.sql.moves.binder import DATABASE, SCHEMA, TABLE, Move
from cascade_action.sql.moves.spelling import needs_quotes, spelled_like

_KEYS = {DATABASE: DATABASE_KEYS, SCHEMA: SCHEMA_KEYS, TABLE: ("identifier",)}


class MovedSource(NamedTuple):
    declared: SourceTable
    move: Move

    @property
    def place(self) -> tuple[str, str]:
        """The new database and schema, each empty if it stays."""
        name = self.move.new.name
        return name.database * (DATABASE in self.move.changed), name.schema * (SCHEMA in self.move.changed)


class SourceEditor:
    """Edits tables of one source that go to one place. Its methods raise `CannotTell` for what needs a person."""

    def __init__(self, tables: Sequence[MovedSource], target: Target) -> None:
        self._tables, self._target = tables, target
        self._source = tables[0].declared.entry.at
        self._entries = [each.declared.at for each in tables]

    def in_place(self) -> list[Splice]:
        return [*self._identifiers(), *self._place(self._source.child("name").text)]

    def into(self, other: Cursor, calls: Sequence[Splice]) -> list[Splice]:
        """Moves the tables to another source. `calls` are edits to the file, which may lie within their entries."""
        edits, listed = [*calls, *self._identifiers()], self._source.child("tables")
        self._place(other.child("name").text)  # which refuses a template
        assert self._source.parent is not None
        is_emptied = len(self._entries) == len(listed.items())
        removed = entries.without(*((self._source.parent, [self._source]) if is_emptied else (listed, self._entries)))
        return [*removed, *(entries.appended(other.child("tables"), entry, edits) for entry in self._entries)]

    def apart(self, name: str, is_before: bool, calls: Sequence[Splice]) -> list[Splice]:
        """Moves the tables to a copy of their source, which so has all that they inherit."""
        source, listed = self._source, self._source.child("tables")
        moving = {entry.keys for entry in self._entries}
        edits = [*calls, *self._identifiers(), *self._place(name), *_set(source.child("name"), name)]
        edits += entries.without(listed, [each for each in listed.items() if each.keys not in moving])
        edits += entries.anchors_in(source, apart_from=listed)
        copy = entries.beside(source, entries.text_of_entry(source, edits), is_before)
        return [*entries.without(listed, self._entries), copy]

    def _identifiers(self) -> list[Splice]:
        renamed = (each for each in self._tables if TABLE in each.move.changed)
        return [edit for each in renamed for edit in self._part(each.declared.at, each, TABLE, each.declared.name)]

    def _place(self, source_name: str) -> list[Splice]:
        first, source = self._tables[0], self._source
        edits = [*self._part(source, first, SCHEMA, source_name)]
        if DATABASE in first.move.changed:
            edits += self._part(source, first, DATABASE, self._target.database)
        return edits

    def _part(self, owner: Cursor, table: MovedSource, position: int, implied: str) -> Iterator[Splice]:
        """Sets a part of the name. `implied` is what dbt takes if its key is left out."""
        at = next(filter(None, map(owner.child, _KEYS[position])), owner.child(_KEYS[position][0]))
        old = at.text or (implied if position == DATABASE else owner.child("name").text)
        if position in table.move.changed and "{" in old:
            raise CannotTell(f"its {at.keys[-1]} is a template, whose value may be set elsewhere", at.line)
        value = self._spelled(table, position, old) if position in table.move.changed else old
        after = next((key for key in SCHEMA_KEYS if position == DATABASE and owner.child(key)), "name")
        if value != implied and not at:
            yield from splices_of(owner.document.path, [adding(at, value, after)])
        elif at and value == implied and value != old and _is_as_added(at, owner.child(after)):
            yield from removing_entries(owner, [at.keys[-1]])
        elif at and value != old:
            yield from _set(at, value)

    def _spelled(self, table: MovedSource, position: int, old: str) -> str:
        """dbt quotes a source's name unless told otherwise, but not where that would keep it from folding to upper."""
        dialect, name, key = self._target.dialect, table.move.spelled[position], _KEYS[position][0]
        settings = (owner.child("quoting", key) for owner in (table.declared.at, self._source))
        setting = next(filter(None, settings), None)
        if setting.is_true if setting else not dialect.folds_to_upper:
            return dialect.stored(name) if dialect.quotes_keep_case else spelled_like(old, name, dialect)
        if needs_quotes(name, dialect):
            raise CannotTell(f"{name} needs quotes, which its `quoting` does not give", table.declared.at.line)
        return spelled_like(old, name, dialect)


def _set(at: Cursor, value: str) -> list[Splice]:
    assert at.node
    return replacing(at, at.node, [(0, len(at.text), value)])


def _is_as_added(at: Cursor, previous: Cursor) -> bool:
    """Whether it stands as Cascade would have added it. Any other is someone's choice to spell out a default."""
    assert at.node
    assert previous.node
    (_, end), (start, last) = at.document.span(previous.node), at.document.span(at.node)
    is_next = re.fullmatch(r"(?:[^\n]*\n|,) *\w+: ", at.document.text[end:start])
    return bool(is_next) and not re.compile(r"[ \t]*#").match(at.document.text, last)
