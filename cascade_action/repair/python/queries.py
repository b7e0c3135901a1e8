"""Which of a program's strings are SQL. A query belongs to its head: the literal that has its first keyword."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from cascade_action.repair.python import airflow
from cascade_action.repair.python.code.flow import Fate, Invocation
from cascade_action.repair.python.code.pieces import LiteralId, Pieces, text_in
from cascade_action.repair.python.code.program import Program, StringUse
from cascade_action.repair.python.code.strings import Cutter
from cascade_action.sql.limits import CannotTell

_BEFORE = r"(?:\s|\(|--[^\n]*|/\*.*?\*/|\{%.*?%\}|\{#.*?#\}|#(?:standard|legacy)sql)*+"
_OBJECT = r"(?:table|view|function|procedure|schema|index)\b"
_STATEMENT = re.compile(
    rf"""{_BEFORE}(?P<keyword>
        select(?=\b.*\bfrom\b) | with(?=\s.{{1,2000}}?\bas\b[\w\s]*\() | insert(?=\s+(?:into|overwrite|or|all|ignore)\b)
      | update(?=\s+\S.{{0,200}}?\sset\s) | delete(?=\s+(?:\w+\s+)?from\s)
      | (?:merge|replace)(?=\s+\S.{{0,200}}?\s(?:using|select)\b)
      | (?:create|drop|alter)(?=\s+(?:\w+\s+){{0,5}}?{_OBJECT}) | truncate(?=\s+\S)
      | (?:copy|unload)(?=\s*\(|\s+into\s|\s[^;]{{1,2000}}?\s(?:to|from)\s+(?:stdin|stdout|program|'))
      | (?:begin|start|declare|set|use)(?=\b[^;]{{0,500}};\s*\S)
    )""".replace("#", r"\#"),
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_KEYWORD = re.compile(  # at the start of a literal, perhaps after fields
    rf"\A(?:{_BEFORE}\{{\}})*{_BEFORE}(?:select|with|insert|update|delete|merge|replace|create|drop|alter|truncate|copy"
    r"|unload|begin|start|declare|set|use)\b",
    re.IGNORECASE | re.DOTALL,
)
_FROM_FIRST = re.compile(r"\A\s*(?:from|FROM)\s+(?![\w.]+\s+import\b)\S")
_NO_SENTENCE = re.compile(r"[*=_]|\w\.\w|\b(?:From|FROM)\b")
_QUOTES_A_QUERY = re.compile(r"(?i:explain)\b|[A-Z][a-z]+[ :]")  # as in "Running {sql}"
_KEPT = (Fate.EXPOSED, Fate.GLOBAL, Fate.LOCAL)


class PythonQuery(NamedTuple):
    pieces: Pieces
    call: Invocation | None  # that is given it
    is_check: bool = False  # it only stands for what a check operator reads


@dataclass
class LiteralRole:
    """What a literal is for."""

    queries: dict[LiteralId, list[PythonQuery]] = field(default_factory=dict)  # that it is part of, by their heads
    others: list[StringUse] = field(default_factory=list)  # its uses in strings that are not SQL
    doubt: str = ""  # why there may be further uses

    def having(self, *fates: Fate) -> list[StringUse]:
        return [use for use in self.others if use.sink.fate in fates]


class Queries:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.role = cache(self._role)

    def heads_in(self, path: str) -> list[LiteralId]:
        """The head of each query in a module; none if the module cannot be followed."""
        with suppress(CannotTell):
            starts = (*self.program.literals(path, _KEYWORD), *self.program.literals(path, _FROM_FIRST))
            found = [each for each in starts if each in self.role(each).queries]
            has_checks = b"CheckOp" in self.program.sources.files[path]
            calls = {sink.call for sink in self.program.flow(path).sinks} if has_checks else ()
            return sorted({*found, *(head for call in calls for head, _ in _checks(call) if head.path == path)})
        return []

    def _head(self, pieces: Pieces) -> LiteralId | None:
        """Only one that `heads_in` finds. The rest of a literal that was cut in two is not followed."""
        head = head_of(pieces)
        if not head and pieces and _FROM_FIRST.match(text_in(pieces)) and (first := pieces[0].literal):
            return first if self._is_from_first(first) else None
        return head if head and _KEYWORD.match(self.program.module(head.path).written(head)) else None

    def _is_from_first(self, literal: LiteralId) -> bool:
        """DuckDB's `from raw.orders` is a whole query, if it is never put after anything."""
        module = self.program.module(literal.path)
        if "duckdb" not in module.code or not _FROM_FIRST.match(module.written(literal)):
            return False
        uses = self.program.uses(literal).uses
        return any(use.sink.fate is Fate.PASSED for use in uses) and all(_FROM_FIRST.match(use.text) for use in uses)

    def _role(self, literal: LiteralId) -> LiteralRole:
        """Raises `CannotTell` if its module cannot be followed."""
        found = self.program.uses(literal)
        role = LiteralRole(doubt=found.doubt)
        heads = {each: self._head(each) for each in {use.pieces for use in found.uses}}
        for use in _finished_queries([use for use in found.uses if heads[use.pieces]]):
            call = use.sink.call if use.sink.fate is Fate.PASSED else None
            role.queries.setdefault(heads[use.pieces] or literal, []).append(PythonQuery(use.pieces, call))
        for use in found.uses:
            checks = [each for each in _checks(use.sink.call) if literal in {p.literal for p in each[1].pieces}]
            for head, query in checks:
                role.queries.setdefault(head, []).append(query)
            is_quoted = literal in role.queries and _QUOTES_A_QUERY.match(use.text)
            if not (checks or is_quoted) and (not heads[use.pieces] or use.sink.fate is Fate.PROSE):
                role.others.append(use)
        return role


def head_of(pieces: Pieces) -> LiteralId | None:
    """The literal with a query's first keyword; None for a sentence such as "Select orders from the list"."""
    text = text_in(pieces)
    found = _STATEMENT.match(text)
    if not found or (found["keyword"].istitle() and not _NO_SENTENCE.search(text)):
        return None
    return next(Cutter(pieces).cut(*found.span("keyword"))).literal


def _finished_queries(uses: list[StringUse]) -> Iterator[StringUse]:
    """The uses of whole queries. SQL that is only kept or returned counts, unless it is made into more or logged."""
    by_fate = {fate: {use.pieces for use in uses if use.sink.fate is fate} for fate in Fate}
    whole = by_fate[Fate.PASSED].union(*(by_fate[fate] - by_fate[Fate.PART] for fate in _KEPT))
    for use in uses:
        is_message = use.sink.fate is Fate.LOCAL and use.pieces in by_fate[Fate.PROSE]
        is_superseded = use.pieces in by_fate[Fate.PASSED] or (whole and use.pieces in by_fate[Fate.PART])
        if use.sink.fate is Fate.PASSED or (use.sink.fate in _KEPT and not is_superseded and not is_message):
            yield use


def _checks(call: Invocation | None) -> Iterator[tuple[LiteralId, PythonQuery]]:
    """The head of a check is its first literal in the operator's file."""
    for pieces in airflow.checked_query(call):
        own = [piece.literal for piece in pieces if piece.literal and call and piece.literal.path == call.span.path]
        yield from ((head, PythonQuery(pieces, call, is_check=True)) for head in own[:1])
