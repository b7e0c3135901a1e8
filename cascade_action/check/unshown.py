"""Edits that stay within the limits only because the rows are generated.

Those rows lack some cases, such as a customer with ten orders, and have the others in shares that are made up.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache

from cascade_action.check.builder import ModelBuilder
from cascade_action.check.differences import Difference
from cascade_action.check.measure import TableComparison
from cascade_action.check.revision import Revision
from cascade_action.check.sides import Sides
from cascade_action.model.check import Measurement
from cascade_action.repair import DEFAULT, BranchKey
from cascade_action.sql.execution.details import Detail, altered, details_behind, details_of, only_among
from cascade_action.sql.execution.query import Query
from cascade_action.sql.execution.sandbox import CannotRun, Sandbox

_MOST_TRIALS = 32  # for one model


class UnshownEdits:
    def __init__(self, box: Sandbox, sides: Sides, builder: ModelBuilder, reached: Sequence[Difference]) -> None:
        self._box, self._sides, self._builder = box, sides, builder
        self._edited = {each.key for each in reached if each.edited and each.key}
        self._details = cache(details_of)
        self._tried: dict[str, set[tuple[Revision, str]]] = {}  # by key: the details that an earlier branch has shown

    def reason(
        self,
        key: str,
        branches: tuple[BranchKey, BranchKey],
        comparison: TableComparison,
        measurements: Sequence[Measurement],
    ) -> str:
        """Why a run within the limits says too little of real rows, to follow the model's path; or else nothing."""
        if comparison.moves_some_rows_far(measurements):
            return "changes some of the generated rows, which cannot show what share of the real ones that is"
        has_moved = any(each.moved for each in measurements)
        tried = self._tried.setdefault(key, set())
        earlier = set(tried)
        base, head = zip((self._sides.base, self._sides.head), branches, strict=True)
        for own, other, kept in ((head, base, comparison.pairs.values()), (base, head, comparison.pairs)):
            side, branch = own
            for number, detail in enumerate(self._only_on(key, own, other, kept)):
                if (side, str(detail)) in earlier:
                    continue
                tried.add((side, str(detail)))
                is_open = number >= _MOST_TRIALS or (has_moved and detail.is_in_condition)
                if is_open or not self._is_shown(side, key, branch, detail):
                    verb = "gains" if own is head else "loses"
                    return f"{verb} {detail}, and generated rows cannot show what that does"
        return ""

    def _only_on(
        self, key: str, own: tuple[Revision, BranchKey], other: tuple[Revision, BranchKey], kept: Collection[str]
    ) -> list[Detail]:
        """The details that the columns of both sides depend on, and that only one side has."""
        if any(side.is_seed(key) for side, _ in (own, other)):
            return []
        query, counterpart = (self._sides.parsed(side, key, branch)[0] for side, branch in (own, other))
        if not only_among(self._details(query), self._details(counterpart)):
            return []  # as for most edits, and quick to see
        queries = (counterpart, *self._above(other[0], key), *self._sides.derivations)
        others = [detail for each in queries for detail in self._details(each)]
        return only_among(details_behind(query, {*kept, *counterpart.identifiers}), others)

    def _above(self, side: Revision, key: str) -> Iterator[Query]:
        """The edited models that one reads, to which some of its SQL may have moved."""
        keys = [key]
        for each in keys:
            with suppress(CannotRun):  # a seed has no query
                if not side.is_seed(each):
                    query, reads = self._sides.parsed(side, each, DEFAULT)
                    keys += sorted({read.node for read in reads.values()} & self._edited - set(keys))
                    yield from [query] if each != key else []

    def _is_shown(self, side: Revision, key: str, branch: BranchKey, detail: Detail) -> bool:
        """Whether the rows depend on it: they differ, or cannot be made at all, once it is slightly altered."""
        query = altered(self._sides.parsed(side, key, branch)[0], detail)
        try:
            other = self._builder.build_instead(side, key, branch, query)
        except CannotRun:
            return True
        return not TableComparison(self._box, self._builder.build(side, key, branch).table, other.table, {}).is_same()
