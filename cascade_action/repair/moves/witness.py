"""The second witness for moves: each mention of an old table that the patch leaves must be reported or explained."""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from cascade_action.model.change import TableChange
from cascade_action.model.patch import Leftover, Patch
from cascade_action.repair.codebase import Codebase
from cascade_action.repair.format import Hits
from cascade_action.repair.line_matching import line_before
from cascade_action.repair.moves.changes import MovedTable, move_binder, split_moves, with_both_names, with_new_names
from cascade_action.repair.text_search import FOUND, SearchTerms, TextSearch
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.moves.binder import Move, MoveBinder
from cascade_action.sql.text import text_of
from cascade_action.util.lazy import cached_property

_UNEXPLAINED = "Cascade cannot tell whether this is it"


class ColumnWitness(Protocol):
    def leftovers(self) -> Mapping[TableChange, list[Leftover]]: ...


class MoveWitness:
    def __init__(
        self,
        search: TextSearch,
        prefix: str,
        patched: Codebase,
        changes: Sequence[TableChange],
        patch: Patch,
        of_columns: Callable[[TextSearch, str, Codebase, Sequence[TableChange], Patch], ColumnWitness],
    ) -> None:
        """As for `Witness`, which `of_columns` makes; but the codebase has the patch applied."""
        self._search, self._prefix, self._patched, self._patch = search, prefix, patched, patch
        self._of_columns = of_columns
        self._moves = {each.change: each for change in changes for each in split_moves([change])[0]}
        self._edits = {edit.path: edit for edit in patch.edits}

    def leftovers(self, table: TableChange) -> list[Leftover]:
        """For one of the changes that has a move."""
        moved = self._moves.get(table)
        if moved is None:
            return self._as_columns(self._patched, split_moves([table])[1][0])
        whole = replace(table, changes=(moved.move,))
        unclaimed = self._search.leftovers([whole])
        found = [replace(each, path=posixpath.relpath(f"/{each.path}", f"/{self._prefix}")) for each in unclaimed]
        for move in (move for move in self._binder.moves if move.old.table == table.table):
            found += self._in_claimed_files(SearchTerms(whole, moved.move), move)
        reported = {each.path for each in found}
        found += [each for each in self._of_new_columns(moved) if each.path not in reported]
        return sorted(found, key=lambda each: (each.path, each.line, each.reason))

    def _of_new_columns(self, moved: MovedTable) -> list[Leftover]:
        return self._as_columns(self._with_new_names, moved.columns) if moved.columns.changes else []

    def _as_columns(self, codebase: Codebase, change: TableChange) -> list[Leftover]:
        patch = replace(self._patch, outputs=())
        return self._of_columns(self._search, self._prefix, codebase, [change], patch).leftovers()[change]

    def _in_claimed_files(self, wanted: SearchTerms, move: Move) -> Iterator[Leftover]:
        table, patch = wanted.table, self._patch
        reported = {each.path for each in patch.leftovers if table.is_among(each.causes)}
        unedited = {each.path for each in patch.readers} - self._edits.keys()
        claimed = {posixpath.normpath(self._prefix + path): path for path in self._patched.owners}
        for path in sorted({claimed[path] for path in self._search.claimed_with_any(wanted.table_name)} - reported):
            try:
                text = text_of(self._patched.files[path], limits.YAML_BYTES)
            except CannotTell:
                continue  # its format reports a file that it cannot decode
            if not wanted.lines(path, text):
                continue
            hits = Hits(path, text, move.old, wanted.change, *wanted.hits(path, text))
            found = self._patched.project().explain(self._binder, hits)
            lines = wanted.lines(path, text, found.explained)
            findings = dict.fromkeys(lines[:1], FOUND) if found.is_rest_unread else dict.fromkeys(lines, _UNEXPLAINED)
            # A reader needs no edit of its own behind a declaration that is reported, or behind the table's model.
            if found.reads and not (path in unedited and (reported or move.old.ids or self._binder.built_as(move.old))):
                findings |= dict.fromkeys(found.reads, "this reads it, but Cascade found no repair")
            for line, finding in findings.items():
                yield wanted.leftover(path, line_before(self._edits.get(path), line), finding)

    @cached_property
    def _binder(self) -> MoveBinder:
        tables = list(self._moves.values())
        return move_binder(with_both_names(self._patched, tables), None, tables)

    @cached_property
    def _with_new_names(self) -> Codebase:
        return with_new_names(self._patched, list(self._moves.values()))
