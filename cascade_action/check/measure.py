"""Compares two tables in the sandbox. Only aggregates leave it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cascade_action.config.settings import CheckConfig
from cascade_action.model.check import Measurement, Metric
from cascade_action.sql.execution.sandbox import Sandbox, quoted

_FEWEST_TO_SHOW = 5  # a sum of fewer private values could give one of them away
_PLACES = 9  # floating point arithmetic in another order moves a figure by less than this
_KEY_NAME = re.compile(r"(?:^|_)(?:id|key|[pfs]k|uuid|guid)$|^id_")
_NUMBERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "FLOAT", "DOUBLE", "DECIMAL")


@dataclass(frozen=True)
class BuiltTable:
    name: str  # in the sandbox
    types: Mapping[str, str]  # DuckDB's, by column
    rows: int


class _Side(NamedTuple):
    """One column of one table."""

    values: str  # a query that gives them as `value`
    filled: int
    null_rate: float
    sum: float
    size: float  # the mean of the absolute values
    checksum: int  # equal for the same values in any order


def describe(box: Sandbox, name: str) -> BuiltTable:
    types = {column: kind for column, kind, *_ in box.run(f"describe {quoted(name)}").values}
    return BuiltTable(name, types, box.run(f"select count(*) from {quoted(name)}").values[0][0])


def is_number(kind: str) -> bool:
    return kind.removeprefix("U").partition("(")[0] in _NUMBERS and not kind.endswith("]")


class TableComparison:
    def __init__(
        self,
        box: Sandbox,
        before: BuiltTable,
        after: BuiltTable,
        renamed: Mapping[str, str],
        keys: Collection[str] = (),
    ) -> None:
        """`keys` are the columns that are known to identify something, beside those whose names say so."""
        self._keys = keys
        self._box = box
        self._before = before
        self._after = after
        # A name that is gone, and that nothing took over, is a change of schema and has nothing to be compared with.
        self.pairs = {old: new for old in before.types if (new := renamed.get(old, old)) in after.types}

    def is_empty(self) -> bool:
        """Whether there is no value on either side, as when an aggregate has been given no rows."""
        queries = (_stacked(table, list(table.types), numeric=False) for table in (self._before, self._after))
        return not any(self._box.run(f"{query} and value <> '0' limit 1").values for query in queries)

    def measure(self, limits: CheckConfig, private: bool) -> list[Measurement]:
        rows = self._before.rows, self._after.rows
        found = [Measurement(Metric.ROW_COUNT, "", *rows, _relative(*rows), limits.row_count)]
        before, after = self._sides(self._before, self.pairs), self._sides(self._after, self.pairs.values())
        for column, old, new in zip(self.pairs, before, after, strict=True):
            found += self._column(column, old, new, limits, private)
        unsteady = {measurement.column for measurement in found if measurement.moved}
        steady = {old: new for old, new in self.pairs.items() if old not in unsteady}
        if len(steady) > 1 and rows[0] == rows[1] > 0:
            moved = self._unmatched(steady) / rows[0]
            found.append(Measurement(Metric.PAIRING, "", None, None, moved, limits.distribution))
        return found

    def is_same(self) -> bool:
        return self._before.rows == self._after.rows and not self._unmatched(self.pairs)

    def moves_some_rows_far(self, measurements: Sequence[Measurement]) -> bool:
        """Whether one would be over its limit if the rows that differ were more common. Rounding moves none far."""
        sums = {each.column for each in measurements if each.metric is Metric.SUM}
        return any(
            each.metric is Metric.NULL_RATE or each.column not in sums or self._longest_move(each.column) > each.limit
            for each in measurements
            if each.moved and each.limit < 1
        )

    def _longest_move(self, column: str) -> float:
        """Of a number, as a share of its size, with the values of both sides in order."""
        sides = ((self._before, column), (self._after, self.pairs[column]))
        old, new = (f"({_stacked(table, [name], numeric=True)} order by value)" for table, name in sides)
        move = "abs(old.value - new.value) / greatest(abs(old.value), abs(new.value))"
        moves = (
            f"select {move} from {old} old positional join {new} new where abs(old.value - new.value) > 1e-{_PLACES}"
        )
        return max((each for (each,) in self._box.run(moves).values), default=0.0)

    def columns_with_other_values(self) -> set[str]:
        """Those in which the smaller table has a value that the larger has not."""
        return {old for old, new in self.pairs.items() if self._unmatched({old: new}) > max(self._lost_rows, 0)}

    @property
    def _lost_rows(self) -> int:
        return self._before.rows - self._after.rows

    def _column(self, column: str, old: _Side, new: _Side, limits: CheckConfig, private: bool) -> Iterator[Measurement]:
        numeric = self._is_numeric(column)
        moved = round(abs(new.null_rate - old.null_rate), _PLACES)
        yield Measurement(Metric.NULL_RATE, column, old.null_rate, new.null_rate, moved, limits.null_rate)
        is_quantity = numeric and not (column in self._keys or _KEY_NAME.search(column))
        if is_quantity:
            hidden = private and min(old.filled, new.filled) < _FEWEST_TO_SHOW
            before, after = (None, None) if hidden else (old.sum, new.sum)
            yield Measurement(Metric.SUM, column, before, after, _relative(old.sum, new.sum), limits.sum)
        if old.filled and new.filled:
            is_same = old.checksum == new.checksum
            distance = 0.0 if is_same else round(min(1.0, self._distance(old, new, is_quantity)), _PLACES)
            yield Measurement(Metric.DISTRIBUTION, column, None, None, distance, limits.distribution)

    def _is_numeric(self, column: str) -> bool:
        return is_number(self._before.types[column]) and is_number(self._after.types[self.pairs[column]])

    def _sides(self, table: BuiltTable, names: Iterable[str]) -> list[_Side]:
        """`names` are this table's for each of the pairs."""
        columns = list(zip(names, map(self._is_numeric, self.pairs), strict=True))
        found = {
            numeric: self._alike(table, [name for name, kind in columns if kind == numeric], numeric)
            for numeric in (True, False)
        }
        return [next(found[numeric]) for _, numeric in columns]

    def _alike(self, table: BuiltTable, names: Sequence[str], numeric: bool) -> Iterator[_Side]:
        """Stacks the columns into one, since DuckDB takes far longer to plan an aggregate than to work it out."""
        totals = "fsum(value), avg(abs(value))" if numeric else "0, 0"
        figures = f"select place, count(value), sum(hash(value)), {totals} from ({_stacked(table, names, numeric)})"
        found = {place: rest for place, *rest in self._box.run(f"{figures} group by place").values}
        for place, name in enumerate(names):
            filled, checksum, total, size = found.get(place, (0, 0, 0, 0))
            null_rate = 1 - filled / table.rows if table.rows else 0.0
            yield _Side(_stacked(table, [name], numeric), filled, null_rate, total or 0.0, size or 0.0, checksum)

    def _distance(self, old: _Side, new: _Side, numeric: bool) -> float:
        """For quantities, how far the values must move, as a share of their size. Else, the share that must change."""
        surplus = f"""
            select value, count_if(is_old) / {old.filled} - count_if(not is_old) / {new.filled} as surplus
            from (select value, true as is_old from ({old.values}) union all select value, false from ({new.values}))
            group by value"""
        if not numeric:
            return float(self._box.run(f"select sum(abs(surplus)) / 2 from ({surplus})").values[0][0])
        steps = f"""
            select abs(sum(surplus) over rising) * (lead(value) over rising - value) as work
            from ({surplus}) window rising as (order by value)"""
        work: float | None = self._box.run(f"select sum(work) from ({steps})").values[0][0]
        return work / max(old.size, new.size) if work else 0.0

    def _unmatched(self, pairs: Mapping[str, str]) -> int:
        """How many of the old rows have no equal among the new, in these columns."""
        numbers = [column for column in pairs if self._is_numeric(column)]
        others = [column for column in pairs if not self._is_numeric(column)]
        old = _rounded_rows(self._before, numbers, others)
        new = _rounded_rows(self._after, map(pairs.__getitem__, numbers), map(pairs.__getitem__, others))
        return int(self._box.run(f"select count(*) from ({old} except all {new})").values[0][0])


def _stacked(table: BuiltTable, names: Sequence[str], numeric: bool) -> str:
    """A query for each `value` in these columns, with its column's `place`. Infinity and NaN would swallow a sum."""
    values = _listed(names, "double" if numeric else "varchar")
    stacked = f"select unnest(range({len(names)})) as place, unnest({values}) as value from {quoted(table.name)}"
    return f"from ({stacked}) where {'isfinite(value)' if numeric else 'value notnull'}"


def _rounded_rows(table: BuiltTable, numbers: Iterable[str], others: Iterable[str]) -> str:
    rounded = f"[printf('%.12g', number + 0) for number in {_listed(numbers, 'double')}]"
    return f"select {rounded}, {_listed(others, 'varchar')} from {quoted(table.name)}"


def _listed(names: Iterable[str], kind: str) -> str:
    return f"[{', '.join(f'{quoted(name)}::{kind}' for name in names)}]::{kind}[]"


def _relative(before: float, after: float) -> float:
    if abs(after - before) < 10**-_PLACES:
        return 0.0
    return round(abs(after - before) / abs(before), _PLACES) if before else 1.0
