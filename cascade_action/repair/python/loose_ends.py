"""What neither a query nor the text search shows: names and clauses that meet in code which is not followed."""

import ast
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from cascade_action.model.patch import Leftover
from cascade_action.repair.python import airflow
from cascade_action.repair.python.code.flow import Fate
from cascade_action.repair.python.code.pieces import LiteralId
from cascade_action.repair.python.code.program import StringUse
from cascade_action.repair.python.explanations import may_be_name
from cascade_action.repair.python.queries import LiteralRole, Queries
from cascade_action.repair.word_index import longest_words
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import Name, Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import has_word, line_at, lowered
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

_NAME = r"""[\w$."`-]+"""
_READ = re.compile(rf"(?:\A\s*(?={_NAME}\s*\Z)|\b(?:from|join|update|into)\s+)({_NAME})", re.IGNORECASE)
_CREATED = re.compile(rf"\bcreate\s+table\s+(?:if\s+not\s+exists\s+)?({_NAME})\s*\(([^;]*)", re.IGNORECASE)
_SQL_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]+\.[hs]ql\b")
_CLAUSE = (
    r"""(?:\A[\s{{}}]*(?:where|and|or|having|qualify|on|set|(?:order|group)\s+by)[\s(]+(?:\w+\.)?"?{column}\b"""
    r"""|(?<![\w:$@(?&{{]){column}"?(?:\s*[<>!]|\s+=|\s+(?:is\s+(?:not\s+)?null|(?:not\s+)?in\s*\(|between\s|i?like\s)))"""
)
_TAKES_RESULT = frozenset(("query", "eval", "filter", "where", "expr", "selectExpr"))  # methods of a DataFrame


class LooseEnds:
    """For one changed table. `naming` are the literals with its name."""

    def __init__(self, queries: Queries, binder: ProjectBinder, diff: SchemaDiff, naming: Iterable[LiteralId]) -> None:
        self._queries, self._program, self._binder, self._diff = queries, queries.program, binder, diff
        self._roles = dict(self._with_roles(naming))

    def leftovers(self, claimed: Collection[str]) -> Iterator[Leftover]:
        """One for each column in each of these files."""
        for column in sorted({*self._diff.old_names, *self._diff.retypes} - {""}):
            paths = self._program.sources.words.having(longest_words([self._diff.leaf(column)]))
            for path in sorted(each for each in paths if each in claimed):
                found = (*self._definitions(path, column), *self._clauses(path, column), *self._beside(path, column))
                yield from (Leftover(path, line, reason, self._diff.causes) for line, reason in found[:1])

    def _definitions(self, path: str, column: str) -> Iterator[tuple[int, str]]:
        """As a test's fixture has. Its queries are repaired, so they would no longer fit the table that it makes."""
        for literal in (each for each in self._roles if each.path == path and column in self._diff.old_names):
            for name, body in _CREATED.findall(self._program.module(path).written(literal).lower()):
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
        return {path: home for path, home in found if path != home}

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
        own = (literal for literal, role in self._roles.items() if role.queries)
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

    def _has_table(self, text: str) -> bool:
        return any(map(self._is_changed, _READ.findall(text)))

    def _is_changed(self, written: str) -> bool:
        name = self._binder.project.target.completed(Name.of(written))
        return name.table == self._diff.name.table and self._binder.is_changed_by(self._diff, Table(name))

    def _is_stale(self, text: str, column: str) -> bool:
        is_followed = column in self._diff.successors and self._diff.is_followed_in(text, column)
        return has_word(text, self._diff.leaf(column)) and not is_followed

    def _with_roles(self, literals: Iterable[LiteralId]) -> Iterator[tuple[LiteralId, LiteralRole]]:
        for literal in literals:
            with suppress(CannotTell):  # the text search reports its file
                yield literal, self._queries.role(literal)

    def _line(self, literal: LiteralId) -> int:
        module = self._program.module(literal.path)
        return line_at(self._program.text(literal.path), module.span(module.strings[literal.number]).start)


def _is_message(role: LiteralRole) -> bool:
    return bool(role.having(Fate.PROSE)) and not role.having(Fate.PASSED, Fate.EXPOSED)


def _may_join_query(role: LiteralRole) -> bool:
    """Not if it filters a result, whose columns keep their names, or fills a template, with which it is bound."""
    sinks = [use.sink for use in role.having(Fate.PASSED)]
    known = [s for s in sinks if s.call and (s.call.last_name in _TAKES_RESULT or s.name in airflow.TEMPLATE_VALUES)]
    return not _is_message(role) and not (sinks and len(known) == len(sinks))
