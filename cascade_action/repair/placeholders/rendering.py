"""A script's text on its way to SQL: what each stretch came from, and the holes that are left in it."""

import re
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import UNKNOWN_VALUE
from cascade_action.sql.production import Production
from cascade_action.sql.source_map import PieceKind, Region, Span

HOLE = re.compile(rf"{UNKNOWN_VALUE}_\d{{10}}")

Piece = tuple[str, PieceKind, Span]  # some SQL, and where it is written


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Rendering:
    """Some SQL, and where each stretch of it is written. The regions are in order and cover all of `sql`."""

    sql: str
    regions: list[Region]

    @classmethod
    def of(cls, pieces: Iterable[Piece]) -> "Rendering":
        texts, regions, size = [], [], 0
        for text, kind, span in pieces:
            texts.append(text)
            regions.append(Region(size, size := within_limit(size + len(text)), kind, span))
        return cls("".join(texts), regions)

    def replaced(self, replacements: list[Replacement]) -> "Rendering":
        """The rendering with these replacements, which are in order, not empty, and do not overlap."""
        return Rendering.of(self._pieces(replacements)) if replacements else self

    def origin(self, start: int, end: int) -> Span:
        """The stretch of the file that gave this stretch of SQL."""
        spans = [span for text, _, span in self.between(start, end) if text]
        return spans[0]._replace(end=spans[-1].end)

    def _pieces(self, replacements: list[Replacement]) -> Iterator[Piece]:
        position = 0
        for start, end, text in replacements:
            yield from self.between(position, start)
            yield text, PieceKind.OUTPUT, self.origin(start, end)
            position = end
        yield from self.between(position, len(self.sql))

    def between(self, start: int, end: int) -> Iterator[Piece]:
        """The pieces of this stretch of SQL."""
        index = bisect_right(self.regions, start - 1, key=lambda region: region.end)
        while index < len(self.regions) and (region := self.regions[index]).start <= end:
            first, last, span = max(start, region.start), min(end, region.end), region.span
            if region.kind is PieceKind.TEXT:
                span = span._replace(start=span.start + first - region.start, end=span.start + last - region.start)
            if first < last or region.start == region.end:
                yield self.sql[first:last], region.kind, span
            index += 1


class GivenText(NamedTuple):
    """A value that is written out in a caller's code."""

    key: str
    text: str
    regions: tuple[Region, ...]  # of `text`


@dataclass(frozen=True)
class Caller:
    """What the code that runs a template gives it, such as the `params` of a task in Airflow."""

    values: Mapping[str, object] = field(default_factory=dict)  # text, numbers, and lists and dicts of them
    holes: Mapping[str, str] = field(default_factory=dict)  # in those or in the template, each with its name
    defaults: frozenset[str] = frozenset()
    outcomes: Mapping[str, bool] = field(default_factory=dict)  # of the conditions that its values settle
    written: tuple[GivenText, ...] = ()
    later_tables: frozenset[str] = frozenset()  # the variables that later SQL takes, and only as a table's name

    @property
    def key(self) -> str:
        """A text that is equal for two callers that give a template the same SQL."""
        return repr((self.values, self.outcomes))


@dataclass
class Values:
    """What the placeholders of one branch stand for, where the script does not set them itself."""

    production: Production
    defaults: set[str] = field(default_factory=set)  # those that were taken, in lower case
    holes: dict[str, str] = field(default_factory=dict)  # each with its placeholder's name
    passed: Mapping[str, object] = field(default_factory=dict)  # by its caller

    def given(self, name: str) -> object:
        """The caller's value if that has no hole, else production's, else the caller's, else None.

        Production may have `params.table` as that, as `table` in `params`, or as `table`.
        """
        passed = _nested(self.passed, name)
        if passed is not None and not HOLE.search(str(passed)):
            return passed
        nested = _nested(self.production.vars, name)
        keys = (name.lower(), name.lower().rpartition(".")[2])
        tables = (self.production.vars, self.production.env)
        flat = (value for key in keys for table in tables for own, value in table.items() if own.lower() == key)
        return next(flat, passed) if nested is None else nested

    def text(self, name: str, default: str | None = None) -> str:
        """Production's value, else the default, else a hole."""
        value = self.given(name)
        if value is not None:
            return str(value)
        if default:
            self.defaults.add(default.lower())
        return default or self.hole(name)

    def hole(self, name: str) -> str:
        self.holes[hole := hole_for(name)] = name
        return hole


def hole_for(name: str) -> str:
    """The word that stands for an unknown value.

    It is the same for one name in every script, so that one script can read the table that another builds.
    """
    return f"{UNKNOWN_VALUE}_{zlib.crc32(name.encode(errors='replace')):010}"


def _nested(values: object, name: str) -> object:
    for part in name.split("."):
        values = values.get(part) if isinstance(values, dict) else None
    return values


def within_limit(size: int) -> int:
    if size > limits.RENDERED_CHARACTERS:
        raise CannotTell(f"its placeholders make it larger than the limit of {limits.RENDERED_CHARACTERS:,} characters")
    return size
