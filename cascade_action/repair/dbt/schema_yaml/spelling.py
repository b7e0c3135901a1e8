"""Where a text has to take a column's new name, and how that is written there. It knows nothing of YAML's syntax."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cascade_action.repair.dbt.schema_yaml.fragments import names_in
from cascade_action.repair.dbt.schema_yaml.mentions import Notation
from cascade_action.repair.dbt.template.segments import code_tags
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.splices import in_case_of
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import has_word

_STRING_OR_NAME = re.compile(r"""'[^']*'|"([^"]*)"|`([^`]*)`|(\w+)""")
_CELL = re.compile(r'"([^"]*)"|([^,\s](?:[^,]*[^,\s])?)')
_NAME_OF_NO_COLUMN = re.compile(r"""\b(?:(?:ref|source)\s*\([^)]*|(?:env_)?var\s*\([^,)]*)""")


class NewSpelling(NamedTuple):
    start: int
    end: int
    column: str  # its old name, in lower case
    text: str | None  # None if the column was dropped


class Speller:
    def __init__(self, diff: SchemaDiff, dialect: Dialect) -> None:
        self._diff = diff
        self._dialect = dialect
        self._old = {*diff.renames, *diff.drops}
        self._words = {*self._old, *map(diff.leaf, self._old)}

    def replacements(self, text: str, notation: Notation) -> list[NewSpelling]:
        """Raises `CannotTell` if the text may name a changed column in a way that cannot be followed."""
        if not any(has_word(text.lower(), word) for word in self._words):
            return []
        if notation is Notation.CSV:
            found = self._in_header(text)
        elif notation is Notation.QUERY:
            found = self._in_query(text)
        elif notation is Notation.SQL and not self._is_one_name(text):
            found = self._in_fragment(text)
        else:
            found = self._whole(text, notation)
        return [each for each in found if each.text != text[each.start : each.end]]

    def needs_quotes(self, old: str) -> bool:
        """Whether this column's new name does."""
        new = self._diff.renames.get(old.lower())
        return new is not None and self._dialect.needs_quotes(self._diff.stored(new, self._dialect))

    def in_quotes(self, old: str, written: str, was_quoted: bool) -> str:
        """The new name as it stands between quotes, which is as in the SQL of models."""
        new = self._diff.renames[old.lower()]
        if not self._dialect.quotes_keep_case:
            return self._styled(written, new)
        is_really_lower = was_quoted and written.islower() and self._dialect.folds_to_upper
        return new if is_really_lower else self._diff.stored(new, self._dialect)

    def _styled(self, written: str, new: str) -> str:
        return in_case_of(written, new) if self._dialect.takes_any_case else new

    def _is_one_name(self, text: str) -> bool:
        """Such as `order date`, which is no SQL."""
        return text.lower() in self._old and not self._diff.is_field(text)

    def _in_sql(self, old: str, written: str, was_quoted: bool = False) -> str | None:
        if old in self._diff.drops:
            return None
        if was_quoted or self.needs_quotes(old):
            return self._dialect.quoted(self.in_quotes(old, written, was_quoted))
        return self._styled(written, self._diff.renames[old])

    def _whole(self, text: str, notation: Notation) -> Iterator[NewSpelling]:
        old, new = text.lower(), self._diff.new_path(text)
        if old in self._diff.drops:
            yield NewSpelling(0, len(text), old, None)
        elif old in self._diff.renames and notation is Notation.SQL:
            yield NewSpelling(0, len(text), old, self._in_sql(old, text))
        elif old in self._diff.renames and notation is Notation.QUOTED and not self._diff.is_field(old):
            yield NewSpelling(0, len(text), old, self.in_quotes(old, text, was_quoted=True))
        elif new != text:
            yield NewSpelling(0, len(text), old, self._styled(text, new))

    def _in_header(self, text: str) -> Iterator[NewSpelling]:
        header = re.search(r"\S[^\r\n]*", text)
        for cell in _CELL.finditer(text, *header.span()) if header else ():
            for found in self._whole(cell[1] or cell[2] or "", Notation.NAME):
                is_quoted = found.text and (cell[1] or re.search('[,"]', found.text))
                new = '"' + found.text.replace('"', '""') + '"' if found.text and is_quoted else found.text
                yield NewSpelling(*cell.span(), found.column, new)

    def _in_query(self, text: str) -> Iterator[NewSpelling]:
        for token in _STRING_OR_NAME.finditer(text):
            written = token[1] or token[2] or token[3] or ""
            if (old := written.lower()) in self._old:
                yield NewSpelling(*token.span(), old, self._in_sql(old, written, was_quoted=not token[3]))

    def _in_fragment(self, text: str) -> Iterator[NewSpelling]:
        jinja = " ".join(_NAME_OF_NO_COLUMN.sub("", text[tag.start : tag.end]) for tag in code_tags(text))
        self._refuse_old_names(jinja, "Jinja in YAML cannot be proved")
        try:
            names = names_in(text, self._diff, self._dialect)
        except CannotTell as problem:
            self._refuse_old_names(re.sub(r"'[^']*'", "", _NAME_OF_NO_COLUMN.sub("", text)), problem.reason)
            return
        for found in names:
            old = found.column.origin.column if found.column.origin else ""
            if old in self._old and found.name.lower() in (old, self._diff.leaf(old)):
                yield NewSpelling(found.start, found.end, old, self._in_sql(old, found.name, found.is_quoted))

    def _refuse_old_names(self, text: str, reason: str) -> None:
        """Text that has the new name too was repaired by hand."""
        lower = text.lower()
        for old in sorted(self._old):
            new = self._diff.renames.get(old, "").lower()
            is_repaired = new and not self._diff.reuses_names and has_word(lower, new)
            if has_word(lower, self._diff.leaf(old)) and not is_repaired:
                raise CannotTell(f"{old} changes in {self._diff.table}, but {reason}")
