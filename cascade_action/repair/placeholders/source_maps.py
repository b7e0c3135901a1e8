"""Where a script's SQL is written, and the places in it that may hold an old name which no binding sees."""

import re
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase

from cascade_action.repair.placeholders.holes import Place
from cascade_action.repair.placeholders.rendering import HOLE
from cascade_action.repair.placeholders.variants import ScriptVariant, as_written
from cascade_action.sql.binding.statements import offset_of
from cascade_action.sql.binding.values import reads_of
from cascade_action.sql.branches import BoundBranch, Branch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import PieceKind, Region, SourceMap, SourceMaps, Span
from cascade_action.sql.text import line_at, words_of

_TABLE_TO_FOLLOW = re.compile(r"""\b(?:from|join)\s+(?:['"]\s*(?:\|\||\+|,)|%[si]\b)""", re.IGNORECASE)
_ADDS_COLUMNS = re.compile(r"\balter\s+table\s+\S+\s+add\s+column\b[^;]*", re.IGNORECASE)
_STANDS_FOR = {Place.COLUMN: "a column", Place.CLAUSE: "a clause"}


class _ScriptMap(SourceMap):
    def after(self, offset: int) -> Span | None:
        """An alias goes after a placeholder, and not into its value."""
        tags = (region.span for region in self._outputs if region.start < region.end == offset)
        return next((tag._replace(start=tag.end) for tag in tags), None) or super().after(offset)


class ScriptSourceMaps(SourceMaps):
    map_type = _ScriptMap
    advice = "give its value in the repository's `production`"

    def __init__(self, path: str, text: str, variants: list[ScriptVariant]) -> None:
        super().__init__(path, text)
        self._variants = {variant.branch.flipped: variant for variant in variants}

    def regions(self, branch: Branch) -> list[Region]:
        variant = self._variants[branch.flipped]
        if not variant.written:
            return variant.regions
        return [each for region in variant.regions for each in (region, *self._within(region, variant))]

    @property
    def given_spans(self) -> set[Span]:
        """Where its callers' values are written."""
        return {each.span for variant in self._variants.values() for text in variant.written for each in text.regions}

    def _within(self, tag: Region, variant: ScriptVariant) -> list[Region]:
        """The regions of the caller's value that a placeholder gives.

        Of equal values, the one whose key it has counts.
        """
        text = variant.branch.sql[tag.start : tag.end].lower() if tag.kind is PieceKind.OUTPUT else None
        equal = [each for each in variant.written if each.text.lower() == text]
        words = words_of(self.texts[tag.span.path][tag.span.start : tag.span.end]) if equal else ()
        regions = next((each.regions for each in sorted(equal, key=lambda each: each.key not in words)), ())
        return [each._replace(start=tag.start + each.start, end=tag.start + each.end) for each in regions]

    def unreached(self, branches: Sequence[BoundBranch], names: Collection[str]) -> Iterator[CannotTell]:
        found = {each for b in branches for each in (*self._placeholders(b, names), *self._dynamic_sql(b, names))}
        return (CannotTell(reason, line) for line, reason in sorted(found))

    def _placeholders(self, branch: BoundBranch, names: Collection[str]) -> Iterator[tuple[int, str]]:
        """A line and a reason for each placeholder that may give one of these columns of a changed table."""
        variant = self._variants[branch.rendered.flipped]
        unknown = [(hole, span) for hole, span in variant.holes.items() if hole.place in _STANDS_FOR]
        starts = {region.span: region.start for region in variant.regions} if unknown else {}
        elsewhere = list(_reading_no_changed_table(branch)) if unknown else []
        for hole, span in unknown:
            pattern = "*" if hole.place is Place.CLAUSE else HOLE.sub("*", hole.text.rpartition(".")[2].strip('"`'))
            fitting = [name for name in sorted(names) if fnmatchcase(name, pattern)]
            if fitting and not any(starts[span] in statement for statement in elsewhere):
                text = self.texts[span.path]
                line = line_at(text, span.start) if span.path == self.path else self.of(branch).line(starts[span])
                doubt = f"{as_written(text, span)} stands for {_STANDS_FOR[hole.place]}, and may name {fitting[0]}"
                yield line, f"{doubt}; {self.advice}"

    def _dynamic_sql(self, branch: BoundBranch, names: Collection[str]) -> Iterator[tuple[int, str]]:
        """A line and a reason for each statement such as `execute 'select user_id from ' || t`."""
        for item in (item for item in branch.bound.unparsed if _TABLE_TO_FOLLOW.search(item.text)):
            for name in sorted(words_of(item.text).intersection(names))[:1]:
                yield (
                    self.of(branch).line(item.offset),
                    f"it puts SQL together that names {name}, and Cascade cannot follow that",
                )


def _reading_no_changed_table(branch: BoundBranch) -> Iterator[range]:
    """Where those statements are, with the space around them, in which a clause may have stood."""
    sql = branch.rendered.sql
    reading = [offset_of(node) or 0 for node, relation in branch.notes.tables if reads_of(relation.entries)]
    for each in branch.bound.statements:
        if not any(each.start <= offset < each.end for offset in reading):
            end = sql.find(";", each.end)
            yield range(sql.rfind(";", 0, each.start) + 1, len(sql) if end < 0 else end)
    yield from (range(each.start(), each.end() + 1) for each in _ADDS_COLUMNS.finditer(sql))
