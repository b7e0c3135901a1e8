"""What neither a query nor the text search shows: names and clauses that meet in code which is not followed."""

import ast
import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from cascade_action.model.patch import Leftover
from cascade_action.repair.python import airflow
from cascade_action.repair.python.code.flow import Fate
from cascade_action.repair.python.code.pieces import LiteralId, text_in
from cascade_action.repair.python.code.program import StringUse
from cascade_action.repair.python.code.values import key_of
from cascade_action.repair.python.explanations import may_be_name
from cascade_action.repair.python.frames.queries import ReadQuery
from cascade_action.repair.python.frames.writes import WRITERS
from cascade_action.repair.python.queries import LiteralRole, PythonQuery
from cascade_action.repair.python.table_literals import TABLE_NAME, TableLiterals
from cascade_action.repair.word_index import longest_words
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import line_at, lowered
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

_CREATED = re.compile(rf"\bcreate\s+table\s+(?:if\s+not\s+exists\s+)?({TABLE_NAME})\s*\(([^;]*)", re.IGNORECASE)
_CREATES = re.compile(r"\bcreate\s+(?:\w+\s+){0,5}?table\b", re.IGNORECASE)
_SQL_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]+\.[hs]ql\b")
_CLAUSE = (
    r"""(?:\A[\s{{}}]*(?:where|and|or|having|qualify|on|set|(?:order|group)\s+by)[\s(]+(?:\w+\.)?"?{column}\b"""
    r"""|(?<![\w:$@(?&{{]){column}"?(?:\s*[<>!]|\s+=|\s+(?:is\s+(?:not\s+)?null|(?:not\s+)?in\s*\(|between\s|i?like\s)))"""
)
_TAKES_RESULT = frozenset(("query", "eval", "filter", "where", "expr", "selectExpr"))  # methods of a DataFrame


class UnfollowedStrings(TableLiterals):
    def leftovers(self, claimed: Collection[str], defining: Collection[LiteralId]) -> Iterator[Leftover]:
        """At most one leftover for each changed column in each of these files.

        `defining` are the heads of the queries whose CREATE TABLE has been edited or reported.
        """
        for column in sorted({*self._diff.old_names, *self._diff.retypes} - {""}):
            paths = self._program.sources.words.having(longest_words([self._diff.leaf(column)]))
            for path in sorted(each for each in paths if each in claimed):
                found = (
                    *self._definitions(path, column, defining),
                    *self._clauses(path, column),
                    *self._beside(path, column),
                    *self._writes(path, column),
                )
                yield from (Leftover(path, line, reason, self._diff.causes) for line, reason in found[:1])

    def creating_heads(self) -> list[LiteralId]:
        """The heads of the queries that have the table's name and create a table."""
        return sorted({head for head, text in self._query_texts if _CREATES.search(text)})

    def unknown_writer(self, path: str) -> str:
        """What in this file may fill the table by its columns' names, as a reason; or empty."""
        uses = (use for role in self._roles.values() for use in role.having(Fate.PASSED) if use.sink.path == path)
        calls = (use.sink.call for use in uses if self._gives_table(use) or self._is_written(use))
        return next((f"{call.last_name} may fill it by its columns' names" for call in calls if call), "")

    @cached_property
    def _query_texts(self) -> list[tuple[LiteralId, str]]:
        queries = (each for role in self._roles.values() for each in role.queries.items())
        return [(head, text_in(use.pieces)) for head, uses in queries for use in uses]

    def _definitions(self, path: str, column: str, defining: Collection[LiteralId]) -> Iterator[tuple[int, str]]:
        """Those that are not parsed. The queries are repaired, so they would no longer fit the table that it makes."""
        own = (each for each, role in self._roles.items() if each.path == path and not role.queries)
        texts = [(each, self._program.module(path).written(each)) for each in own]
        texts += ((head, text) for head, text in self._query_texts if head.path == path and head not in defining)
        for literal, text in texts if column in self._diff.old_names else ():
            for name, body in _CREATED.findall(text.lower()):
                if self._is_changed(name) and self._is_stale(body, column):
                    yield self._line(literal), f"it creates {self._diff.table} with the old column {column}"

    def _clauses(self, path: str, column: str) -> Iterator[tuple[int, str]]:
        """Such as `" where user_id = 7"`, if it is part of no query that was followed."""
        if path not in self._querying and not self._runs_script(path):
            return
        pattern = re.compile(_CLAUSE.format(column=re.escape(self._diff.leaf(column))), re.IGNORECASE)
        for literal, role in self._with_roles(self._program.literals(path, pattern)):
            is_stale = self._is_stale(self._program.module(path).written(literal).lower(), column)
            if is_stale and not role.queries and _may_join_query(role):
                reason = f"this looks like SQL with {column}, and may become part of a query of {self._diff.table}"
                yield self._line(literal), reason

    def _beside(self, path: str, column: str) -> Iterator[tuple[int, str]]:
        """The column, in a file that has a hand in giving the table's name to unknown code, and does not spell it."""
        text = self._program.sources.words.texts[path]
        if path not in self._handling or not self._is_stale(text, column):
            return
        word, home = self._diff.leaf(column), self._handling[path]
        reason = f"this may be {column} of {self._diff.table}, whose name goes from {home} to code that is not followed"
        try:
            lines = sorted(self._lines_with(path, word))
        except CannotTell:
            lines = [line_at(text, text.find(word))]
        yield from ((line, reason) for line in lines)

    def _writes(self, path: str, column: str) -> Iterator[tuple[int, str]]:
        """A query's result keeps its old names, and so no longer fits the table if it is written back."""
        is_stale = column in self._diff.old_names and self._is_stale(self._program.sources.words.texts[path], column)
        for role in self._roles.values() if is_stale and path in self._querying else ():
            for use in role.having(Fate.PASSED):
                call = use.sink.call
                if call and call.span.path == path and self._is_written(use):
                    reason = (
                        f"this writes a frame to {self._diff.table}, and the frame may have the old column {column}"
                    )
                    yield line_at(self._program.text(path), call.span.start), reason

    def _is_written(self, use: StringUse) -> bool:
        """Whether it is the table's name, given to a call that writes a frame."""
        if not use.sink.call or use.sink.call.last_name not in WRITERS:
            return False
        schema = use.sink.call.get(None, "schema")
        return self._is_changed(".".join(filter(None, (str(key_of(schema) or "") if schema else "", use.text))))

    def _lines_with(self, path: str, word: str) -> Iterator[int]:
        """As an attribute, a keyword, or in a string that is neither a query nor a message."""
        for node in self._program.module(path).nodes:
            name = node.attr if isinstance(node, ast.Attribute) else node.arg if isinstance(node, ast.keyword) else ""
            if isinstance(node, ast.Attribute | ast.keyword) and (name or "").lower() == word:
                yield node.lineno
        for literal in self._program.literals(path, re.compile(rf"\b{re.escape(word)}\b", re.IGNORECASE)):
            role = self._queries.role(literal)
            if not role.queries and not _is_message(role):
                yield self._line(literal)

    @cached_property
    def _handling(self) -> dict[str, str]:
        """The modules in which the table's name meets unknown code, each with the module that spells it."""
        found: list[tuple[str, str]] = []
        for literal, role in self._roles.items():
            for use in filter(self._gives_table, role.having(Fate.PASSED, Fate.EXPOSED)):
                found += ((path, literal.path) for path in self._modules_of(use))
            if self._has_table(self._program.module(literal.path).written(literal)):
                found += ((path, literal.path) for path in self._program.uses(literal).unfollowed)
        return {path: home for path, home in found if path != home or not self._is_spelled_in(path)}

    def _modules_of(self, use: StringUse) -> Iterator[str]:
        """Where it happens; and after a call such as `db.table(…)`, the callers of the function, who may get rows."""
        yield use.sink.path
        if call := use.sink.call:
            yield call.span.path
            for entry in use.sink.entries[-1:] if call.last_name.lower().endswith("table") else ():
                with suppress(CannotTell):  # they are too many to tell anything
                    yield from self._program.sources.importers(entry.path, entry.name)

    @cached_property
    def _querying(self) -> set[str]:
        """The modules that handle a query of the table."""
        own = (literal for literal, role in self._roles.items() if any(map(_is_sql, role.queries.values())))
        uses = (use for literal in own for use in self._program.uses(literal).uses)
        return {use.sink.path for use in uses if self._has_table(use.text)}

    def _runs_script(self, path: str) -> bool:
        """Whether it names a file of SQL that reads the table."""
        names = set(_SQL_FILE_NAME.findall(self._program.sources.words.texts[path]))
        scripts = (each for name in names for each in self._files_by_name.get(name, ()))
        return any(self._has_table(lowered(self._program.sources.files[each])) for each in scripts)

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        return grouped((posixpath.basename(path).lower(), path) for path in self._program.sources.files)

    def _gives_table(self, use: StringUse) -> bool:
        if use.sink.name in airflow.TEMPLATE_VALUES or not may_be_name(use, self._diff.name.table):
            return False
        # A bare word is as likely a label, unless the call speaks of tables.
        call = f"{use.sink.call.name if use.sink.call else ''} {use.sink.name}".lower()
        return self._has_table(use.text) and (not use.text.isidentifier() or "table" in call or "sql" in call)


def _is_sql(queries: list[PythonQuery]) -> bool:
    """Not a read by name, whose frame gets its old columns back."""
    return not all(isinstance(each, ReadQuery) for each in queries)


def _is_message(role: LiteralRole) -> bool:
    return bool(role.having(Fate.PROSE)) and not role.having(Fate.PASSED, Fate.EXPOSED)


def _may_join_query(role: LiteralRole) -> bool:
    """Not if it filters a result, whose columns keep their names, or fills a template, with which it is bound."""
    sinks = [use.sink for use in role.having(Fate.PASSED)]
    known = [s for s in sinks if s.call and (s.call.last_name in _TAKES_RESULT or s.name in airflow.TEMPLATE_VALUES)]
    is_only_compared = len(role.having(Fate.KEY)) == len(role.others)
    return not (_is_message(role) or is_only_compared) and not (sinks and len(known) == len(sinks))
