"""Finds where a model's SQL is written, by rendering it once more with marks in its templates.

Marks that alter the SQL are given up, so a map is either right or has a gap.
"""

import re
from collections.abc import Collection
from functools import partial

from cascade_action.repair.dbt.conditional_wraps import computes_table
from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.nodes import DbtNode
from cascade_action.repair.dbt.template.marks import MARK_OUTPUT, MARKS, marked
from cascade_action.repair.dbt.template.segments import Segment, SegmentKind, segments, words_in_strings
from cascade_action.sql.branches import Branch, WarehouseFacts
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import PieceKind, Region, SourceMaps, Span

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_OUTPUT = re.compile(r"(\{\{[-+]?)(.*?)([-+]?\}\})", re.DOTALL)


class JinjaSourceMaps(SourceMaps):
    """A model's maps. They reach into its editable macros that name a changed column or pick a table."""

    def __init__(self, inventory: Inventory, node: DbtNode, warehouse: WarehouseFacts, words: Collection[str]) -> None:
        super().__init__(node.path, inventory.text(node.path))
        self._renderer = partial(inventory.renderer, node, warehouse)
        self._words = words
        self._markings: dict[tuple[bool, bool], _Marking] = {}
        self._marked: list[Span] = []
        for macro in inventory.macros.reached_from(self.texts[node.path]):
            has_words = not macro.words.isdisjoint(words)
            if macro.file.package.is_editable and (has_words or computes_table(macro.definition.source)):
                span = Span(macro.file.path, macro.definition.start, macro.definition.end)
                self.texts[span.path] = inventory.text(span.path)
                self.shared[span] = partial(inventory.callers, macro)
                self._marked += [span] * has_words

    def regions(self, branch: Branch) -> list[Region]:
        details = [(True, True), (False, True), (True, False), (False, False)]
        if all(kind is not PieceKind.STRING for kind, _ in self._marking(False, True).pieces):
            details.remove((False, True))  # the model has no string to map, so its macros' text is worth more
        for detail in details:
            marking = self._marking(*detail)
            try:
                with_marks = self._renderer(marking.overlay).branch(marking.overlay[self.path], branch.flipped)
            except CannotTell:
                continue
            sql, regions = _read_marks(with_marks.sql, marking.pieces)
            if sql == branch.sql:
                return regions
        return []

    def _marking(self, in_macros: bool, in_strings: bool) -> "_Marking":
        if (in_macros, in_strings) not in self._markings:
            marking = _Marking(self._words if in_strings else ())
            marking.add(self.path, self.texts[self.path], None)
            for file in {span.path for span in self._marked if in_macros}:
                marking.add(file, self.texts[file], [span for span in self._marked if span.path == file])
            self._markings[in_macros, in_strings] = marking
        return self._markings[in_macros, in_strings]


class _Marking:
    def __init__(self, words: Collection[str]) -> None:
        self.overlay: dict[str, str] = {}
        self.pieces: list[tuple[PieceKind, Span]] = []
        self._words = words

    def add(self, path: str, text: str, macros: list[Span] | None) -> None:
        """Marks the whole of a model, or some macros of a file."""
        parts, position = [], 0
        for segment in segments(text):
            is_wanted = macros is None or any(macro.holds(path, segment.start) for macro in macros)
            if is_wanted and segment.kind is not SegmentKind.COMMENT:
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
            number = self._number(PieceKind.STRING if quote else PieceKind.TEXT, Span(path, start, end, quote))
            parts += [text[position:start], marked(number, text[start:end])]
            position = end
        result = "".join(parts) + text[position : segment.end]
        if segment.kind is SegmentKind.OUTPUT and is_model and (tag := _OUTPUT.fullmatch(result)):
            number = self._number(PieceKind.OUTPUT, Span(path, segment.start, segment.end))
            return f"{tag[1]} {MARK_OUTPUT}({number}, ({tag[2]})) {tag[3]}"
        return result

    def _number(self, kind: PieceKind, span: Span) -> int:
        self.pieces.append((kind, span))
        return len(self.pieces) - 1


def _read_marks(text: str, pieces: list[tuple[PieceKind, Span]]) -> tuple[str, list[Region]]:
    regions: list[Region] = []
    unclosed: list[int] = []
    removed = 0
    for mark in MARKS.finditer(text):
        offset = mark.start() - removed
        removed += len(mark[0])
        if mark[1] and int(mark[1]) < len(pieces):
            unclosed.append(len(regions))
            regions.append(Region(offset, offset, *pieces[int(mark[1])]))
        elif unclosed:
            index = unclosed.pop()
            regions[index] = regions[index]._replace(end=offset)
    return MARKS.sub("", text), regions
