"""Makes external models and the inputs of unit tests follow a change.

The proof loads the file before and after. It must equal the original's data with the intended changes made to that.
"""

import re
from collections.abc import Collection
from typing import Any

from sqlglot import exp
from sqlglot.errors import SqlglotError

from cascade_action.model.patch import Leftover
from cascade_action.repair import yaml_writing
from cascade_action.repair.documents import Cursor, Document, KeyPath, load_text, pairs
from cascade_action.repair.format import left_to_a_person
from cascade_action.repair.sqlmesh.declarations import DescribedTable, declarations_in
from cascade_action.sql.analysis.name_resolver import Fit
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.splices import Splice, in_case_of, noted, spliced
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.moves.binder import Move, MoveBinder
from cascade_action.sql.moves.spelling import needs_quotes, spelled_like
from cascade_action.sql.names import Table
from cascade_action.sql.schema_diff import SchemaDiff, causes_of
from cascade_action.sql.text import has_word, line_at

_NAME_PART = re.compile(r"\{\{.*?\}\}|[^.\"`\[\]\s]+")


class YamlRepairer:
    """Makes and proves the edits to one file."""

    def __init__(self, document: Document, binder: ProjectBinder) -> None:
        self._document, self._binder = document, binder
        self._changes: list[yaml_writing.TextChange] = []
        self._keys: dict[KeyPath, str | None] = {}  # each key's new name; None if it goes
        self._values: dict[KeyPath, str] = {}
        self._leftovers: list[Leftover] = []
        self._diffs: dict[str, SchemaDiff] = {}

    def for_columns(self) -> list[Repair]:
        text = self._document.text
        for declaration in declarations_in(self._document):
            found = self._binder.diff_of(self._table(declaration))
            if found and not found.is_any_table and not (found.diff.reuses_names and found.diff.note in text):
                self._follow(declaration, found.diff, "" if found.fit is Fit.YES else found.why)
        for diff in (diff for diff in self._diffs.values() if diff.reuses_names):
            self._changes += noted(self._document.path, text, "#", diff)
        return self._proved()

    def for_moves(self, binder: MoveBinder, held: Collection[Move]) -> list[Repair]:
        declared = list(declarations_in(self._document))
        arrived = {binder.arriving(self._table(each)) for each in declared if each.is_external}
        for each in declared:
            move, found = binder.leaving(self._table(each)) or (None, None)
            if move and found and move not in held and not (each.is_external and move in arrived):
                if found.fit is Fit.YES:
                    self._move(each, move)
                else:
                    self._leave(each.entry, move.old, f"{move.happened}, and this may be that table ({found.why})")
        return self._proved()

    def _table(self, declaration: DescribedTable) -> Table:
        name = self._binder.project.target.completed(declaration.name)
        built = (each for each in self._binder.project.tables_called(name.table) if each.model and each.name == name)
        return next(built, Table(name))

    def _follow(self, declaration: DescribedTable, diff: SchemaDiff, doubt: str) -> None:
        mappings = [declaration.types, *declaration.rows]
        if doubt:
            old = (
                value for each in mappings for value in each.values() if str(value.keys[-1]).lower() in diff.old_names
            )
            if value := next(old, None):
                self._leave(value, diff, f"its table may be {diff.table}, and then it would need an edit ({doubt})")
            return
        for mapping in mappings:
            self._follow_keys(mapping, diff, is_row=mapping is not mappings[0])
        self._follow_keys(declaration.entry.child("column_descriptions"), diff, is_row=False)
        self._follow_types(declaration.types, diff)
        self._report_text(declaration, diff)

    def _follow_keys(self, mapping: Cursor, diff: SchemaDiff, is_row: bool) -> None:
        present, gone = {str(key.value).lower() for key, _ in pairs(mapping.node)}, []
        for key, _ in pairs(mapping.node):
            old, at = str(key.value).lower(), mapping.child(key.value)
            new = diff.renames.get(old, "")
            is_doubled = new.lower() != old and new.lower() in present and not diff.reuses_names
            if is_row and (old in diff.expressions or is_doubled):
                self._leave(at, diff, f"{diff.table}.{old} is dropped, and this row has to give its value another way")
            elif old in diff.drops or is_doubled:
                gone.append(key.value)
                self._expect_key(at, None, diff)
            elif new and (new := self._spelled(new, key.value)) != key.value:
                self._changes += yaml_writing.replacing(mapping, key, [(0, len(key.value), new)])
                self._expect_key(at, new, diff)
        self._changes += yaml_writing.removing_entries(mapping, gone) if gone else []

    def _follow_types(self, types: Cursor, diff: SchemaDiff) -> None:
        """A column that is only added is left out, since SQLMesh would add it to each model that selects `*`."""
        listed = {str(value.keys[-1]).lower(): value for value in types.values()}
        for name, change in diff.retypes.items():
            if name in listed and change.to and not is_same_type(listed[name].text, change.to, self._binder.dialect):
                self._set(listed[name], in_case_of(listed[name].text, change.to), diff)
        like = {new.lower(): listed[old].text for old, new in diff.overlapping.items() if old in listed}
        is_needed = listed.keys() & {*diff.expressions, *diff.overlapping}
        for column in (each for each in diff.added if is_needed and each.name.lower() not in listed):
            if kind := like.get(column.name.lower()) or column.type:
                self._set(types.child(column.name), kind, diff)
            else:
                self._leave(types, diff, f"{diff.table} gets {column.name}; add it here with its type")

    def _report_text(self, declaration: DescribedTable, diff: SchemaDiff) -> None:
        """Columns in SQL or CSV, and in the audits of an external model."""
        entry, names = declaration.entry, sorted(diff.old_names - diff.overlapping.keys())
        if names and (path := entry.child("path")):
            self._leave(path, diff, f"{names[0]} changes in {diff.table}, and the rows in this file may have it")
        structs = [name for name in names if diff.is_field(name)]
        places = [(each, structs) for part in (declaration.types, *declaration.rows) for each in part.values()]
        places += [(each, names) for each in declaration.texts]
        for value, wanted in places:
            text = " ".join([value.text, *(str(each.keys[-1]) for each in value.values() if wanted is structs)]).lower()
            for name in [name for name in wanted if has_word(text, diff.leaf(name))][:1]:
                kind = "an audit" if "audits" in value.keys else "text that Cascade does not edit"
                self._leave(value, diff, f"{name} changes in {diff.table}, and it is named here in {kind}")

    def _move(self, declaration: DescribedTable, move: Move) -> None:
        written, dialect = declaration.name_node.value, self._binder.dialect
        parts = list(_NAME_PART.finditer(written))[-3:]
        edits = [
            (*part.span(), _name_part(move.spelled[position], part, dialect))
            for position, part in enumerate(parts, 3 - len(parts))
            if position in move.changed
        ]
        if missing := [move.spelled[position] for position in range(min(move.changed), 3 - len(parts))]:
            quoted = (dialect.quoted(dialect.stored(part)) if needs_quotes(part, dialect) else part for part in missing)
            edits.insert(0, (0, 0, "".join(f"{part}." for part in quoted)))
        if any("{" in written[start:end] for start, end, _ in edits):
            self._leave(declaration.entry, move.old, f"{move.happened}, but a variable gives its name here")
            return
        name = spliced(written, (Splice("", *edit) for edit in edits))
        self._changes += yaml_writing.replacing(declaration.holder, declaration.name_node, [(0, len(written), name)])
        if declaration.is_external:
            self._expect_value(declaration.holder, name, move.old)
        else:
            self._expect_key(declaration.entry, name, move.old)

    def _spelled(self, new: str, written: str) -> str:
        return in_case_of(written, new) if self._binder.dialect.takes_any_case else new

    def _set(self, at: Cursor, value: str, diff: SchemaDiff) -> None:
        """A new entry goes after the last one that stays, as SQLMesh takes the order of columns from here."""
        kept = [str(each.keys[-1]) for each in at.parent.values() if self._keys.get(each.keys, 1)] if at.parent else []
        is_new = not at and bool(kept)
        self._changes.append(yaml_writing.adding(at, value, kept[-1]) if is_new else yaml_writing.setting(at, value))
        self._expect_value(at, value, diff)

    def _expect_key(self, at: Cursor, name: str | None, diff: SchemaDiff) -> None:
        self._keys[at.keys], self._diffs[diff.key] = name, diff

    def _expect_value(self, at: Cursor, value: str, diff: SchemaDiff) -> None:
        self._values[at.keys], self._diffs[diff.key] = value, diff

    def _leave(self, at: Cursor, diff: SchemaDiff, reason: str) -> None:
        self._leftovers.append(Leftover(self._document.path, at.line, reason, diff.causes))

    def _proved(self) -> list[Repair]:
        text, path = self._document.text, self._document.path
        splices = yaml_writing.splices_of(path, self._changes)
        causes = causes_of(self._diffs.values())
        try:
            if splices and repr(load_text(spliced(text, splices))) != repr(self._expected(load_text(text), ())):
                raise CannotTell("it would change something else too, as through an anchor")
        except CannotTell as problem:
            line = line_at(text, min(splices).start)
            self._leftovers.append(Leftover(path, line, f"it needs an edit, but {problem.reason}", causes))
            splices = []
        left = left_to_a_person(self._leftovers)
        return [Repair(causes, splices=tuple(splices)), *left] if splices else left

    def _expected(self, data: Any, keys: KeyPath) -> Any:
        if isinstance(data, list):
            return [self._expected(item, (*keys, index)) for index, item in enumerate(data)]
        if not isinstance(data, dict):
            return self._values.get(keys, data)
        names = {key: self._keys.get((*keys, key), key) for key in data}
        added = {place[-1]: value for place, value in self._values.items() if place[:-1] == keys}
        kept = {new: self._expected(data[key], (*keys, key)) for key, new in names.items() if new is not None}
        return kept | {key: value for key, value in added.items() if key not in data}


def is_same_type(one: str, other: str, dialect: Dialect) -> bool:
    try:
        return exp.DataType.build(one, dialect=dialect.grammar) == exp.DataType.build(other, dialect=dialect.grammar)
    except (SqlglotError, ValueError):
        return one.lower() == other.lower()


def _name_part(name: str, written: re.Match[str], dialect: Dialect) -> str:
    if written.string[written.end() : written.end() + 1] in ('"', "`", "]"):
        return dialect.stored(name) if dialect.quotes_keep_case else name
    return (
        dialect.quoted(dialect.stored(name)) if needs_quotes(name, dialect) else spelled_like(written[0], name, dialect)
    )
