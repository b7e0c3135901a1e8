"""The second witness: each hit of the text search must be edited, reported, or explained by its file's format.

It looks at the files as the patch leaves them, so it finds the same before the merge and after it.
"""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from cascade_action.model.change import Change, Kind, TableChange
from cascade_action.model.patch import Leftover, Patch
from cascade_action.repair.codebase import Codebase
from cascade_action.repair.format import Hits
from cascade_action.repair.line_matching import line_before
from cascade_action.repair.moves.witness import MoveWitness
from cascade_action.repair.text_search import FOUND, SearchTerms, TextSearch
from cascade_action.sql import limits
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import Name
from cascade_action.sql.schema_diff import SchemaDiff, Shape
from cascade_action.sql.text import text_of
from cascade_action.util.lazy import cached_property

_UNEXPLAINED = "Cascade cannot tell whether this is that column"
_MISSED = "this reads it, but Cascade found no repair"
_NAMING = (Kind.RENAME, Kind.ADD)


class Witness:
    def __init__(
        self, search: TextSearch, prefix: str, codebase: Codebase, changes: Sequence[TableChange], patch: Patch
    ) -> None:
        """`patch` is the formats' for `changes`. `prefix` leads from the search's paths to those of the codebase."""
        self._search, self._prefix, self._codebase = search, prefix, codebase
        self._changes, self._patch = changes, patch
        self._edits = {edit.path: edit for edit in patch.edits}
        self._leftovers_of = cache(self._look_for)

    def leftovers(self, merged: Sequence[TableChange] = ()) -> dict[TableChange, list[Leftover]]:
        """For each change, each output of the patch, and each output of an earlier patch that is `merged`.

        A path may begin with `../`.
        """
        return {table: self._leftovers_of(table) for table in (*self._changes, *self._patch.outputs, *merged)}

    def _look_for(self, table: TableChange) -> list[Leftover]:
        """A format may report a file that it does not claim, as Dataform does for JavaScript. Once is enough."""
        is_moved = table in self._changes and any(change.kind is Kind.MOVE_TABLE for change in table.changes)
        found = self._moves.leftovers(table) if is_moved else self._search_for(table)
        reported = self._reported(table)
        return [each for each in found if each.path not in reported]

    def _reported(self, table: TableChange) -> set[str]:
        return {each.path for each in self._patch.leftovers if table.is_among(each.causes)}

    def _search_for(self, table: TableChange) -> list[Leftover]:
        breaking = [change for change in table.changes if change.breaking]
        if not breaking:
            return []
        aliases = _aliases(self._codebase, table.table) | _model_names(table)
        unclaimed = self._search.leftovers([table], {table.table: aliases})
        found = [replace(each, path=posixpath.relpath(f"/{each.path}", f"/{self._prefix}")) for each in unclaimed]
        for change in (change for change in breaking if not self._is_name_in_use(table, change)):
            found += self._in_claimed_files(
                SearchTerms(table, change, aliases, _aliases(self._codebase, change.column))
            )
        return sorted(found, key=lambda each: (each.path, each.line, each.reason))

    def _in_claimed_files(self, wanted: SearchTerms) -> Iterator[Leftover]:
        table = wanted.table
        read = {each.path for each in self._patch.readers if table.is_among(each.causes)}
        with_both = {self._claimed[path] for path in self._search.claimed_with_both(wanted)}
        # A model that the engine never read may take the column by `*`. The patch lists no readers of its own outputs.
        with_table = self._search.claimed_with_any(wanted.table_name) if table in self._changes else ()
        unread = set(filter(self._codebase.models_at, {self._claimed[path] for path in with_table} - read))
        is_edited_for = wanted.change.certain and wanted.change.kind is not Kind.RETYPE
        bound = cache(self._bound)
        for path in sorted((with_both | unread) - self._reported(table)):
            try:
                text = text_of(self._patched.files[path], limits.YAML_BYTES)
            except CannotTell:
                continue  # its format reports a file that it cannot decode
            if not ((path in with_both and wanted.may_be_used(path, text)) or (path in unread and "*" in text)):
                continue
            codebase = self._patched if self._alters(table, path) else self._codebase
            binder, diff = bound(codebase, table)
            hits = Hits(path, text, diff, wanted.change, *wanted.hits(path, text))
            found = codebase.project().explain(binder, hits)
            missed = found.reads | found.takes if path in unread else found.reads if is_edited_for else ()
            lines = wanted.lines(path, text, found.explained, found.has_table)
            findings = dict.fromkeys(lines[:1], FOUND) if found.is_rest_unread else dict.fromkeys(lines, _UNEXPLAINED)
            for line, finding in (findings | dict.fromkeys(missed, _MISSED)).items():
                yield wanted.leftover(path, line_before(self._edits.get(path), line), finding)

    def _alters(self, table: TableChange, path: str) -> bool:
        """Whether the patch alters the table, or code in this file. Only then is it worth reading the project again."""
        is_edited = path in self._edits and not path.lower().endswith((".yml", ".yaml"))
        return table not in self._changes or is_edited or any(each.path == path for each in self._patch.proofs)

    def _bound(self, codebase: Codebase, table: TableChange) -> tuple[ProjectBinder, SchemaDiff]:
        """The project with this one change."""
        unchanged = codebase.binder()
        diff = unchanged.diff_for(table)
        own = () if table in self._changes else unchanged.project.tables_called(Name.of(table.table).table)
        if built := next((each for each in own if each.model and each.name.dotted == table.table), None):
            diff = replace(diff, built=built)
            return unchanged.supposing(diff), diff
        return codebase.binder(diffs=[diff]), diff

    @cached_property
    def _moves(self) -> MoveWitness:
        return MoveWitness(self._search, self._prefix, self._patched, self._changes, self._patch, Witness)

    @cached_property
    def _claimed(self) -> dict[str, str]:
        """The formats' own spelling of each path of theirs, by the search's."""
        return {posixpath.normpath(self._prefix + path): path for path in self._codebase.owners}

    @cached_property
    def _patched(self) -> Codebase:
        edited = {path: edit.after for path, edit in self._edits.items()}
        return self._codebase.with_files(edited) if edited else self._codebase

    def _is_name_in_use(self, table: TableChange, change: Change) -> bool:
        """Whether the table still has a column of the old name, as after a swap. Text then shows nothing."""
        changes = (one for each in (table, *self._changes) if each.table == table.table for one in each.changes)
        given = (each.to if each.kind is Kind.RENAME else each.column for each in changes if each.kind in _NAMING)
        return change.column.lower() in {name.lower() for name in given if name}


def has_trace_of(table: TableChange, search: TextSearch, codebase: Codebase) -> bool:
    """Whether a format or the search would so much as look at a file for this table. It parses no SQL."""
    if _aliases(codebase, table.table) or search.claimed_with_any(table.table.rpartition(".")[2], *_model_names(table)):
        return True
    diff = SchemaDiff(table.table, table.changes, Shape(), platform=table.platform, ids=frozenset(table.ids))
    return bool(search.leftovers([table], {table.table: _model_names(table)}) or codebase.project().candidates(diff))


def _aliases(codebase: Codebase, dotted: str) -> frozenset[str]:
    name = dotted.rpartition(".")[2].lower()
    formats = codebase.project().formats if name else ()
    return frozenset(alias for each in formats for alias in each.aliases(name)) - {name}


def _model_names(table: TableChange) -> frozenset[str]:
    return frozenset(each.split(".")[2].lower() for each in table.ids)  # model.core.NAME
