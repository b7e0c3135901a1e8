"""A folder's Python as a whole: each string that a literal becomes part of, in any module, and what is done with it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from cascade_action.repair.placeholders.rendering import HOLE
from cascade_action.repair.python.code.budget import Budget, charged_to, spend
from cascade_action.repair.python.code.flow import Fate, Flow, Sink
from cascade_action.repair.python.code.library import SQL_FILE
from cascade_action.repair.python.code.module import PythonModule
from cascade_action.repair.python.code.pieces import LiteralId, Pieces, expanded, leaves, text_in
from cascade_action.repair.python.code.sources import PythonFiles
from cascade_action.repair.python.code.statements import flow_of
from cascade_action.repair.python.code.values import EntryPoint, StringValue, strings_in
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.production import Production
from cascade_action.sql.text import Overlay
from cascade_action.util.groups import grouped

_SQL_WORD = re.compile(
    r"\b(?:select\s|insert\s+\w|update\s.*\sset|delete\s+from|merge\s|truncate\s|table\s)", re.I | re.S
)
_VALUE_HOLE = re.compile(rf"(?:[=<>]\s*'?|'%?|\b(?:limit|offset)\s+){HOLE.pattern}(?!\.)", re.IGNORECASE)


class StringUse(NamedTuple):
    pieces: Pieces
    sink: Sink

    @property
    def text(self) -> str:
        return text_in(self.pieces)


@dataclass(frozen=True)
class LiteralUses:
    uses: Sequence[StringUse]
    doubt: str = ""  # why there may be others
    unfollowed: Sequence[str] = ()  # the modules that may have them


class Program:
    """A module is parsed only when a question leads to it."""

    def __init__(self, sources: PythonFiles, production: Production) -> None:
        self.sources, self.production = sources, production
        self.budget = Budget("the folder's Python", limits.PYTHON_FOLDER_STEPS)
        self.overlay: Overlay = {}
        self._original: Program | None = None
        self.path_of = sources.path_of
        self.uses = cache(self._uses)
        self._modules: dict[str, PythonModule | CannotTell] = {}
        self._flows: dict[str, Flow | CannotTell] = {}
        self._index = cache(self._sinks_by_literal)
        self._is_covered = cache(self._has_only_known_callers)

    def patched(self, overlay: Overlay) -> "Program":
        """The program with other text for some files. What was found without reading those is kept."""
        other = Program(self.sources, self.production)
        other.overlay, other._original = overlay, self
        other._flows = {
            path: flow
            for path, flow in self._flows.items()
            if isinstance(flow, Flow) and overlay.keys().isdisjoint(flow.paths)
        }
        return other

    def is_set_outside(self, owner: str, name: str) -> bool:
        return (owner.lower(), name.lower()) in self.sources.set_attributes

    def text(self, path: str) -> str:
        return self.overlay[path] if path in self.overlay else self.sources.text(path)

    def module(self, path: str) -> PythonModule:
        """Raises `CannotTell`."""
        if path not in self._modules:
            self._modules[path] = self.sources.parsed(path, self.text(path))
        if isinstance(found := self._modules[path], CannotTell):
            raise CannotTell(found.reason, found.line)
        return found

    def flow(self, path: str) -> Flow:
        """The pass over a module, whose `sinks` have each call that was not followed. Raises `CannotTell`."""
        if path not in self._flows:
            try:
                self._flows[path] = flow_of(path, self)
            except CannotTell as problem:
                self._flows[path] = problem
        if isinstance(found := self._flows[path], CannotTell):
            raise CannotTell(found.reason, found.line)
        return found

    def literals(self, path: str, pattern: re.Pattern[str]) -> list[LiteralId]:
        """The literals whose text has the pattern. A module that does not parse has none, and is left to the search."""
        with suppress(CannotTell):
            module = self.module(path)
            return [each for each in module.literals.values() if pattern.search(module.written(each))]
        return []

    def _uses(self, literal: LiteralId) -> LiteralUses:
        """Raises `CannotTell` if its own module cannot be followed."""
        paths, found, doubt = [literal.path], list[StringUse](), ""
        unfollowed = []
        for path in paths:
            try:
                with charged_to(Budget("its Python", limits.PYTHON_STEPS), self.budget):
                    own = [*dict.fromkeys(self._uses_in(path, literal))]
                found += own
                paths += sorted({each for use in own for each in self._further_modules(path, use)}.difference(paths))
            except CannotTell as problem:
                if not found and path == literal.path:
                    raise
                unfollowed.append(path)
                doubt = doubt or f"{path} may use it, and {problem.reason}"
        # A pass with unknown arguments shows nothing if every call was followed with its own.
        real = [use for use in found if not any(_is_open(use, e) and self._is_covered(e) for e in use.sink.entries)]
        return LiteralUses(real or found, doubt, unfollowed)

    def _uses_in(self, path: str, literal: LiteralId) -> Iterator[StringUse]:
        for string, sinks in self._index(path).get(literal, ()):
            options = [each for each in expanded(string.parts) if any(piece.literal == literal for piece in each)]
            spend(len(sinks) * len(options))
            yield from (StringUse(each, sink) for sink in sinks for each in options)

    def _sinks_by_literal(self, path: str) -> dict[LiteralId, list[tuple[StringValue, list[Sink]]]]:
        flow = self.flow(path)
        if self._original and self._original._flows.get(path) is flow:
            return self._original._index(path)
        found = defaultdict(list)
        with charged_to(flow.budget, self.budget):
            for sinks in grouped((id(sink.value), sink) for sink in flow.sinks).values():
                distinct = list(dict.fromkeys(sinks))
                for string in strings_in(sinks[0].value):
                    for literal in {piece.literal for piece in leaves(string.parts) if piece.literal}:
                        found[literal].append((string, distinct))
        return found

    def _further_modules(self, path: str, use: StringUse) -> Iterator[str]:
        if use.sink.fate is Fate.GLOBAL:
            yield from self.sources.importers(path, use.sink.name)
        for entry in (each for each in use.sink.entries if _is_open(use, each)):
            yield from self._callers(entry) or ()

    def _callers(self, entry: EntryPoint) -> list[str] | None:
        """The modules that may call it; None if they are too many to follow."""
        with suppress(CannotTell):
            found = self.sources.having(entry.name) if entry.is_method else self.sources.importers(*entry[:2])
            if len(found) <= (limits.PYTHON_USERS if entry.is_class else limits.PYTHON_CALLERS):
                return [entry.path, *found]
        return None

    def _has_only_known_callers(self, entry: EntryPoint) -> bool:
        paths = None if entry.is_registered else self._callers(entry)
        with suppress(CannotTell):
            flows = [self.flow(path) for path in paths or ()]
            references = {node for path in paths or () for node in self.module(path).references.get(entry.name, ())}
            is_followed = references <= set().union(*(each.followed for each in flows))
            return bool(references) and is_followed and all(references.isdisjoint(each.missed) for each in flows)
        return False


def _is_open(use: StringUse, entry: EntryPoint) -> bool:
    """Whether a caller, or a subclass, may make more of the string than a value to compare with."""
    sink, text = use.sink, use.text
    if sink.fate is Fate.EXPOSED and isinstance(sink.value, StringValue):
        return True
    if sink.fate in (Fate.PROSE, Fate.KEY) or not (_SQL_WORD.search(text) or SQL_FILE.search(text)):
        return False
    if sink.fate is Fate.EXPOSED or SQL_FILE.search(text) or (sink.call and sink.call.get(None, "params", "context")):
        return True
    is_composed = len({piece.literal for piece in use.pieces if piece.literal}) > 1
    return is_composed or HOLE.search(_VALUE_HOLE.sub("", text)) is not None or (entry.is_class and "{" in text)
