"""One breaking change as names to look for, and where a file's text has them."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from cascade_action.model.change import Change, Kind, TableChange
from cascade_action.model.patch import Leftover
from cascade_action.repair.text_search.code import code_of, without_sql_comments
from cascade_action.repair.text_search.names import alias_mentions, as_written, column_uses, table_mentions

_MOST_USES = 20  # in one file; a person who has seen these will find the rest
# dbt's names for a table, which outlast a move, and the DDL that makes one.
_NO_MENTION_AFTER_MOVE = re.compile(
    r"""\b(?:source|ref)\s*\([\w\s=,"']*\)|\brename\s+table\s+\S+"""
    r"|\balter\s+(?:table|view)\s+(?:if\s+exists\s+)?\S+\s+(?:rename\s+to|set\s+schema)\b",
    re.I,
)
_COMPARED_VALUE = re.compile(r"(?<!set )\b(?!\w*(?:tab|rel|name|identifier))\w+ +(?:=|!=|<>) +'\w+'", re.I)
_BEFORE_OUTPUT_NAME = re.compile(r"""\bas\s+["`\[]?\Z""", re.I)


@dataclass(frozen=True)
class SearchTerms:
    table: TableChange
    change: Change
    table_aliases: frozenset[str] = frozenset()  # such as the name of its dbt source, in lower case
    column_aliases: frozenset[str] = frozenset()  # such as a macro that writes the column's name

    @property
    def table_name(self) -> str:
        return self._full_name.rpartition(".")[2]

    @property
    def _full_name(self) -> str:
        """Without the suffix that DataHub may give to BigQuery's shards."""
        return self.table.table.lower().removesuffix("_yyyymmdd")

    @property
    def column_name(self) -> str:
        """The old name as code has it, in lower case; empty for a dropped table."""
        return as_written(self.change)[0].lower()

    @property
    def new_name(self) -> str:
        """The new name as code has it; empty but for a rename."""
        return as_written(self.change)[1]

    def hits(self, path: str, text: str) -> tuple[frozenset[int], frozenset[int]]:
        """The offsets of the table's names, and those of the column's, outside SQL's comments."""
        code = without_sql_comments(path, text)
        return _offsets(code, (self.table_name, *self.table_aliases)), _offsets(code, [self.column_name])

    def may_be_used(self, path: str, text: str) -> bool:
        """Whether the text has the column, or an alias of it, as anything but an output's name."""
        code = without_sql_comments(path, text)
        found = _offsets(code, (self.column_name or self.table_name, *self.column_aliases))
        return any(not _BEFORE_OUTPUT_NAME.search(code, max(0, offset - 80), offset) for offset in found)

    def lines(self, path: str, text: str, explained: Collection[int] = (), has_table: bool = False) -> list[int]:
        """The lines that may read the column, the most telling first. `explained` are hits that do not count."""
        characters = list(text) if explained else []
        for offset in explained:
            # This makes it another word, and leaves the code around it as it is.
            characters[offset] = "0" if characters[offset] == "_" else "_"
        code = code_of(path, "".join(characters) or text)
        if self.change.kind is Kind.MOVE_TABLE:
            for pattern in (_NO_MENTION_AFTER_MOVE, *[_COMPARED_VALUE] * path.lower().endswith(".sql")):
                code = pattern.sub(lambda found: re.sub(r".", " ", found[0]), code)
        mentions = table_mentions(code, self._full_name, self.column_name) + alias_mentions(code, self.table_aliases)
        is_named = self.change.column and (mentions or has_table)
        offsets = column_uses(code, self._full_name, mentions, self.change) if is_named else mentions
        return list(dict.fromkeys(code.count("\n", 0, offset) + 1 for offset in offsets[:_MOST_USES]))

    def leftover(self, path: str, line: int, finding: str) -> Leftover:
        return Leftover(path, line, f"{self._happened}, and {finding}", self.table.causes)

    @property
    def _happened(self) -> str:
        change, column = self.change, f"{self.table.table}.{self.change.column}"
        if change.kind is Kind.RENAME:
            return f"{column} becomes {change.to}" if change.certain else f"{column} is gone (perhaps now {change.to})"
        if change.to and not change.column:
            table, is_certain = self.table.table, change.kind is Kind.MOVE_TABLE and change.certain
            return f"{table} becomes {change.to}" if is_certain else f"{table} is gone (perhaps now {change.to})"
        if change.kind is Kind.RETYPE:
            return f"{column} gets the type {change.to}"
        return f"{column if change.column else self.table.table} is dropped"


def _offsets(code: str, names: Iterable[str]) -> frozenset[int]:
    choices = "|".join(re.escape(name) for name in names if name)
    found = re.finditer(rf"(?:(?<!\w)|(?<=\\[nrt]))(?:{choices})(?=_\d*\*|\W|\Z)", code, re.I) if choices else ()
    return frozenset(match.start() for match in found)
