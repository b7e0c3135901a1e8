"""Leads from a place in rendered SQL back to the file that it came from.

A map is either right or has a gap. Only the editor and line numbers rely on it; the proof does not.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from sqlglot import exp

from cascade_action.sql.binding.statements import offset_of
from cascade_action.sql.branches import BoundBranch, Branch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import has_word, line_at
from cascade_action.util.lazy import cached_property

_ALIAS = re.compile(r"\bas\s+[\"`]?\w+")


class PieceKind(Enum):
    TEXT = auto()  # SQL that is written out
    STRING = auto()  # a word in a string of the template's language
    OUTPUT = auto()  # whatever a tag or placeholder gives


class Span(NamedTuple):
    path: str
    start: int
    end: int
    quote: str = ""  # that of the string around it, which an edit has to escape
    escapes: tuple[tuple[str, str], ...] = ()  # or what `re.sub` must do to an edit, in order: the inner layer first

    def holds(self, path: str, offset: int) -> bool:
        return path == self.path and self.start <= offset < self.end


class Region(NamedTuple):
    """A stretch of rendered SQL, and the piece of a file that gave it."""

    start: int
    end: int
    kind: PieceKind
    span: Span


@dataclass(frozen=True)
class SourceMap:
    path: str
    sql: str
    texts: dict[str, str]
    regions: list[Region]  # by start; an outer one before those within it

    def span(self, start: int, end: int) -> Span | None:
        """Where this stretch of SQL is written out, letter for letter."""
        first, last = self._written(start, at_end=False), self._written(end, at_end=True)
        if first is None or last is None or first.path != last.path:
            return None
        written = self.texts[first.path][first.start : last.end]
        return first._replace(end=last.end) if written.lower().split() == self.sql[start:end].lower().split() else None

    def tag(self, start: int, end: int) -> Span | None:
        """The tag that gives exactly this stretch of SQL."""
        return next((r.span for r in self._outputs if (r.start, r.end) == (start, end)), None)

    def before(self, offset: int) -> Span | None:
        """Where to insert text so that it comes just before this offset."""
        tags = [region.span for region in self._outputs if region.start == offset]
        return self._written(offset, at_end=False) or (tags[0]._replace(end=tags[0].start) if tags else None)

    def after(self, offset: int) -> Span | None:
        return self._written(offset, at_end=True) or self.after_tag(offset)

    def after_tag(self, offset: int) -> Span | None:
        tags = [region.span for region in self._outputs if region.end == offset]
        return tags[0]._replace(start=tags[0].end) if tags else None

    def line(self, place: exp.Expr | int | None) -> int:
        """In the model's own file. For SQL out of shared code, it is the line of the tag that calls it."""
        offset = (offset_of(place) if isinstance(place, exp.Expr) else place) or 0
        own = [region for region in self.regions if region.span.path == self.path and region.start <= offset]
        if not own:
            return 1
        region = next((region for region in reversed(own) if offset < region.end), own[-1])
        within = min(offset, region.end) - region.start if region.kind is PieceKind.TEXT else 0
        return line_at(self.texts[self.path], region.span.start + within)

    @cached_property
    def _outputs(self) -> list[Region]:
        return [region for region in self.regions if region.kind is PieceKind.OUTPUT]

    @cached_property
    def _literal(self) -> list[Region]:
        return [region for region in self.regions if region.kind is not PieceKind.OUTPUT]

    def _written(self, offset: int, at_end: bool) -> Span | None:
        inside = offset - at_end
        index = bisect_right(self._literal, inside, key=lambda region: region.start) - 1
        if index < 0 or inside >= self._literal[index].end:
            return None
        start, end, _, span = self._literal[index]
        position = span.start + offset - start
        return span._replace(start=position, end=position) if end - start == span.end - span.start else None


class SourceMaps:
    """The maps of one model's branches. This class is for SQL that is written out in one piece, at `offset`.

    A format whose SQL is put together from pieces overrides `regions`.
    """

    map_type = SourceMap

    def __init__(self, path: str, text: str, offset: int = 0) -> None:
        self.path = path
        self.texts = {path: text}  # of each file that an edit may touch
        # Code that other models use too, with a function that gives the keys of all of them or raises `CannotTell`.
        self.shared: dict[Span, Callable[[], list[str]]] = {}
        self._offset = offset
        self._maps: dict[frozenset[str], SourceMap] = {}

    def of(self, branch: BoundBranch) -> SourceMap:
        rendered = branch.rendered
        if rendered.flipped not in self._maps:
            self._maps[rendered.flipped] = self.map_type(self.path, rendered.sql, self.texts, self.regions(rendered))
        return self._maps[rendered.flipped]

    def regions(self, branch: Branch) -> list[Region]:
        span = Span(self.path, self._offset, self._offset + len(branch.sql))
        return [Region(0, len(branch.sql), PieceKind.TEXT, span)]

    def is_own(self, start: int, end: int) -> bool:
        """Whether a language model may change this stretch of the file. No proof would see a change elsewhere."""
        return True

    def unreached(self, branches: Sequence[BoundBranch], names: Collection[str]) -> Iterator[CannotTell]:
        """The places that have one of these names and are in no branch, so that no proof covers them."""
        text = self.texts[self.path].lower()
        for gap in branches[0].rendered.unrendered if branches else ():
            reads = _ALIAS.sub("", gap.text)
            for name in sorted(name for name in names if has_word(reads, name))[:1]:
                lines = (number for number, line in enumerate(text.split("\n"), 1) if has_word(line, name))
                yield CannotTell(f"{name} is in {gap.place}", next((n for n in lines if n >= gap.line), gap.line))
