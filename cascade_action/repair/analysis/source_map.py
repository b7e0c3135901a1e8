"""Leads from a place in rendered SQL back to the file that it came from.

The templates are rendered once more with marks in them. Marks that alter the SQL are given up, so a map is
either right or has a gap. Only the editor and line numbers rely on it; the proof does not.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from sqlglot import exp

from cascade_action.repair.analysis.baseline import Baseline
from cascade_action.repair.analysis.project_binder import BoundBranch, ProjectBinder
from cascade_action.repair.dbt.template.marks import MARK_OUTPUT, MARKS, marked
from cascade_action.repair.dbt.template.segments import STRING, Segment, SegmentKind, segments
from cascade_action.repair.documents import line_at
from cascade_action.sql.binding.statements import offset_of
from cascade_action.sql.limits import CannotTell

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_OUTPUT = re.compile(r"(\{\{[-+]?)(.*?)([-+]?\}\})", re.DOTALL)


class Made(Enum):
    TEXT = auto()
    STRING = auto()  # a word in a Jinja string
    OUTPUT = auto()  # a whole {{ … }}


class Span(NamedTuple):
    path: str
    start: int
    end: int
    quote: str = ""  # that of the Jinja string around it

    def holds(self, path: str, offset: int) -> bool:
        return path == self.path and self.start <= offset < self.end


class Piece(NamedTuple):
    made: Made
    span: Span


class Region(NamedTuple):
    """Where a piece landed in the SQL."""

    start: int
    end: int
    piece: Piece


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
        """The `{{ … }}` that gives exactly this stretch of SQL."""
        return next((r.piece.span for r in self._outputs if (r.start, r.end) == (start, end)), None)

    def before(self, offset: int) -> Span | None:
        """Where to insert text so that it comes just before this offset."""
        tags = [region.piece.span for region in self._outputs if region.start == offset]
        return self._written(offset, at_end=False) or (tags[0]._replace(end=tags[0].start) if tags else None)

    def after(self, offset: int) -> Span | None:
        return self._written(offset, at_end=True) or self.after_tag(offset)

    def after_tag(self, offset: int) -> Span | None:
        tags = [region.piece.span for region in self._outputs if region.end == offset]
        return tags[0]._replace(start=tags[0].end) if tags else None

    def line(self, place: exp.Expr | int | None) -> int:
        """In the model's own file. For SQL out of a macro, it is the line of the call."""
        offset = (offset_of(place) if isinstance(place, exp.Expr) else place) or 0
        own = [region for region in self.regions if region.piece.span.path == self.path and region.start <= offset]
        if not own:
            return 1
        region = next((region for region in reversed(own) if offset < region.end), own[-1])
        within = min(offset, region.end) - region.start if region.piece.made is Made.TEXT else 0
        return line_at(self.texts[self.path], region.piece.span.start + within)

    @cached_property
    def _outputs(self) -> list[Region]:
        return [region for region in self.regions if region.piece.made is Made.OUTPUT]

    @cached_property
    def _literal(self) -> list[Region]:
        return [region for region in self.regions if region.piece.made is not Made.OUTPUT]

    def _written(self, offset: int, at_end: bool) -> Span | None:
        inside = offset - at_end
        index = bisect_right(self._literal, inside, key=lambda region: region.start) - 1
        if index < 0 or inside >= self._literal[index].end:
            return None
        start, end, (_, span) = self._literal[index]
        position = span.start + offset - start
        return span._replace(start=position, end=position) if end - start == span.end - span.start else None


class SourceMaps:
    """Those of one model's branches."""

    def __init__(self, binder: ProjectBinder, baseline: Baseline) -> None:
        self._binder = binder
        self._baseline = baseline
        self._maps: dict[frozenset[str], SourceMap] = {}
        self._markings: dict[tuple[bool, bool], _Marking] = {}

    def of(self, run: BoundBranch) -> SourceMap:
        flipped = run.branch.choices.flipped
        if flipped not in self._maps:
            self._maps[flipped] = SourceMap(self._baseline.model.path, run.branch.sql, self.texts, self._regions(run))
        return self._maps[flipped]

    @cached_property
    def texts(self) -> dict[str, str]:
        paths = {self._baseline.model.path, *(span.path for span in self._macros)}
        return {path: self._binder.inventory.text(path) for path in paths}

    @cached_property
    def _macros(self) -> list[Span]:
        """The model's macros that name a changed column and are the repository's own."""
        inventory = self._binder.inventory
        return [
            Span(macro.file.path, macro.definition.start, macro.definition.end)
            for macro in inventory.macros.reached_from(inventory.text(self._baseline.model.path))
            if macro.words & self._baseline.words and macro.file.package and macro.file.package.is_editable
        ]

    def _regions(self, run: BoundBranch) -> list[Region]:
        model = self._baseline.model
        if model.file.package is None:
            return [Region(0, len(run.branch.sql), Piece(Made.TEXT, Span(model.path, 0, len(run.branch.sql))))]
        warehouse = self._binder.warehouse_on(self._baseline.side)
        for detail in ((True, True), (False, True), (True, False), (False, False)):
            marking = self._marking(*detail)
            try:
                branch = self._binder.inventory.branch(model, warehouse, marking.overlay, run.branch.choices.flipped)
            except CannotTell:
                continue
            sql, regions = _read_marks(branch.sql, marking.pieces)
            if sql == run.branch.sql:
                return regions
        return []

    def _marking(self, in_macros: bool, in_strings: bool) -> "_Marking":
        if (in_macros, in_strings) not in self._markings:
            path = self._baseline.model.path
            marking = _Marking(self._baseline.words if in_strings else ())
            marking.add(path, self.texts[path], None)
            for file in {span.path for span in self._macros if in_macros}:
                marking.add(file, self.texts[file], [span for span in self._macros if span.path == file])
            self._markings[in_macros, in_strings] = marking
        return self._markings[in_macros, in_strings]


def words_in_strings(text: str, tag: Segment, words: Collection[str]) -> Iterator[tuple[int, int, str]]:
    """Each of the words within the strings of a Jinja tag: start, end and the string's quote."""
    for string in STRING.finditer(text, tag.start, tag.end):
        for word in re.finditer(r"(?<![\w\\])\w+", string[0]):
            if word[0].lower() in words:
                yield string.start() + word.start(), string.start() + word.end(), string[0][0]


class _Marking:
    def __init__(self, words: Collection[str]) -> None:
        self.overlay: dict[str, str] = {}
        self.pieces: list[Piece] = []
        self._words = words

    def add(self, path: str, text: str, macros: list[Span] | None) -> None:
        """Marks the whole of a model, or some macros of a file."""
        parts, position = [], 0
        for segment in segments(text):
            if segment.kind is not SegmentKind.COMMENT and (
                macros is None or any(m.holds(path, segment.start) for m in macros)
            ):
                parts += [text[position : segment.start], self._segment(path, text, segment, is_model=macros is None)]
                position = segment.end
        self.overlay[path] = "".join(parts) + text[position:]

    def _segment(self, path: str, text: str, segment: Segment, is_model: bool) -> str:
        if segment.kind is SegmentKind.TEXT:
            found = [(*line.span(), "") for line in _LINE.finditer(text, segment.start, segment.end)]
        else:
            found = list(words_in_strings(text, segment, self._words))
        parts, position = [], segment.start
        for start, end, quote in found:
            number = self._number(Made.STRING if quote else Made.TEXT, Span(path, start, end, quote))
            parts += [text[position:start], marked(number, text[start:end])]
            position = end
        result = "".join(parts) + text[position : segment.end]
        if segment.kind is SegmentKind.OUTPUT and is_model and (tag := _OUTPUT.fullmatch(result)):
            number = self._number(Made.OUTPUT, Span(path, segment.start, segment.end))
            return f"{tag[1]} {MARK_OUTPUT}({number}, ({tag[2]})) {tag[3]}"
        return result

    def _number(self, made: Made, span: Span) -> int:
        self.pieces.append(Piece(made, span))
        return len(self.pieces) - 1


def _read_marks(text: str, pieces: list[Piece]) -> tuple[str, list[Region]]:
    regions: list[Region] = []
    unclosed: list[int] = []
    removed = 0
    for mark in MARKS.finditer(text):
        offset = mark.start() - removed
        removed += len(mark[0])
        if mark[1] and int(mark[1]) < len(pieces):
            unclosed.append(len(regions))
            regions.append(Region(offset, offset, pieces[int(mark[1])]))
        elif unclosed:
            index = unclosed.pop()
            regions[index] = regions[index]._replace(end=offset)
    return MARKS.sub("", text), regions
