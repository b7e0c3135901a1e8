"""Proposes the edit that one place in YAML needs for one table's change."""

from dataclasses import dataclass, replace

from yaml import ScalarNode

from cascade_action.repair import yaml_writing
from cascade_action.repair.dbt.schema_yaml.mentions import Mention, Notation
from cascade_action.repair.dbt.schema_yaml.overlaps import refuse_unfilled
from cascade_action.repair.dbt.schema_yaml.spelling import NewSpelling, Speller
from cascade_action.repair.documents import Cursor, pairs
from cascade_action.repair.yaml_writing import TextChange
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.splices import Splice, spliced
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import line_at

_SEMANTICS = ("entity", "dimension")


@dataclass(frozen=True, eq=False)
class YamlEdit:
    mention: Mention
    diff: SchemaDiff
    column: str  # the first that it is about, by its old name
    line: int
    changes: tuple[TextChange, ...] = ()
    removed: tuple[Cursor, ...] = ()  # the entries of columns that it takes out


class Editor:
    def __init__(self, diff: SchemaDiff, dialect: Dialect) -> None:
        self._diff = diff
        self._speller = Speller(diff, dialect)

    def edit(self, mention: Mention) -> YamlEdit | None:
        """The edit for one place; None if it needs none. Raises `CannotTell` if it needs a person."""
        refuse_unfilled(mention, self._diff)
        match mention.notation:
            case Notation.COLUMN_LIST:
                edit = self._column_list(mention)
            case Notation.COLUMN | Notation.QUOTED_COLUMN:
                edit = self._column(mention)
            case Notation.KEYS:
                edit = self._keys(mention)
            case _:
                edit = self._text(mention)
        if edit and mention.refusal:
            raise CannotTell(f"{edit.column} changes in {self._diff.table}, {mention.refusal}", edit.line)
        return edit

    def _text(self, mention: Mention) -> YamlEdit | None:
        value = mention.value
        found = self._replacements(value, mention.notation)
        if not found or not value.node:
            return None
        parts = [(each.start, each.end, each.text or "") for each in found]
        edit = YamlEdit(mention, self._diff, found[0].column, _line_of(value, found[0]))
        if mention.implied is None:
            return replace(edit, changes=tuple(yaml_writing.replacing(value, value.node, parts)))
        text = spliced(value.text, (Splice("", *part) for part in parts))
        return replace(edit, changes=(yaml_writing.adding(mention.at, text),))

    def _replacements(self, value: Cursor, notation: Notation) -> list[NewSpelling]:
        try:
            found = self._speller.replacements(value.text, notation)
        except CannotTell as problem:
            raise CannotTell(problem.reason, value.line) from None
        if dropped := next((each for each in found if each.text is None), None):
            raise self._dropped(dropped.column, _line_of(value, dropped))
        return found

    def _keys(self, mention: Mention) -> YamlEdit | None:
        row = mention.at
        named = [
            (key, new) for key, _ in pairs(row.node) for new in self._speller.replacements(key.value, Notation.NAME)
        ]
        if derived := next((new for _, new in named if new.column in self._diff.expressions), None):
            raise self._dropped(derived.column, row.line)  # only a person can say which values would give this one
        changes = (
            list(yaml_writing.removing_entries(row, [key.value for key, new in named if new.text is None]))
            if named
            else []
        )
        for key, new in named:
            changes += yaml_writing.replacing(row, key, [(new.start, new.end, new.text)]) if new.text else []
        return YamlEdit(mention, self._diff, named[0][1].column, row.line, tuple(changes)) if named else None

    def _column_list(self, mention: Mention) -> YamlEdit | None:
        """An entry goes if its column was dropped, or if the new name has an entry of its own."""
        entries = [(_name_of(entry), entry) for entry in mention.at.items() if not _is_shared_description(entry)]
        names = set() if self._diff.reuses_names else {name for name, _ in entries}
        gone = [
            entry
            for name, entry in entries
            if name in self._diff.drops or ((new := self._diff.new_path(name).lower()) != name and new in names)
            if not any(entry.child(key) for key in _SEMANTICS)
        ]
        if not gone:
            return None
        changes = tuple(yaml_writing.removing_items(mention.at, gone))
        return YamlEdit(mention, self._diff, _name_of(gone[0]), gone[0].line, changes, tuple(gone))

    def _column(self, mention: Mention) -> YamlEdit | None:
        entry, name = mention.at, _name_of(mention.at)
        if _is_shared_description(entry):
            return None
        changes = self._renamed(entry, quotes_by_default=mention.notation is Notation.QUOTED_COLUMN)
        for element in (entry.child(key) for key in _SEMANTICS if changes):
            changes += _keeping_name(element, entry.child("name").text)
        changes += self._retyped(entry.child("data_type"), name)
        return YamlEdit(mention, self._diff, name, entry.line, tuple(changes)) if changes else None

    def _renamed(self, entry: Cursor, quotes_by_default: bool) -> list[TextChange]:
        name, quote = entry.child("name"), entry.child("quote")
        is_quoted = quote.is_true if quote.text else quotes_by_default
        found = self._replacements(name, Notation.QUOTED if is_quoted else Notation.SQL)
        if not found or not name.node:
            return []
        if is_quoted or self._diff.is_field(name.text) or not self._speller.needs_quotes(name.text):
            return [
                *yaml_writing.replacing(name, name.node, [(each.start, each.end, each.text or "") for each in found])
            ]
        new = self._speller.in_quotes(name.text, name.text, was_quoted=False)
        return [
            *yaml_writing.replacing(name, name.node, [(0, len(name.text), new)]),
            yaml_writing.setting(quote, value=True),
        ]

    def _retyped(self, data_type: Cursor, name: str) -> list[TextChange]:
        change = self._diff.retypes.get(name)
        if not (change and change.to and data_type.text) or _squeezed(data_type.text) == _squeezed(change.to):
            return []
        return [yaml_writing.setting(data_type, change.to.upper() if data_type.text.isupper() else change.to.lower())]

    def _dropped(self, column: str, line: int) -> CannotTell:
        return CannotTell(f"{self._diff.table}.{column} is dropped, and is named here", line)


def _is_shared_description(entry: Cursor) -> bool:
    """A description that other tables share breaks no build, and is still right for them."""
    has_effect = any(entry.child(key) for key in ("tests", "data_tests", "data_type", "constraints", *_SEMANTICS))
    return entry.node is not None and entry.document.is_shared(entry.node) and not has_effect


def _keeping_name(element: Cursor, name: str) -> list[TextChange]:
    """An entity or dimension is called like its column unless it has a name, and metrics and joins use that name."""
    if element.text:
        return [yaml_writing.setting(element, {"type": element.text, "name": name})]
    return [yaml_writing.adding(element.child("name"), name)] if element.values() and not element.child("name") else []


def _name_of(entry: Cursor) -> str:
    return entry.child("name").text.strip('"`[]').lower()


def _line_of(value: Cursor, part: NewSpelling) -> int:
    assert isinstance(value.node, ScalarNode)
    offset = yaml_writing.offset_in(value.document, value.node, part.start, part.end)
    return line_at(value.document.text, offset) if offset >= 0 else value.line


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())
