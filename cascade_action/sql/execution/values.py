"""Makes the values of each column, the same ones every time.

The first rows of all tables line up: they share their join keys and satisfy the filters, so that
something comes out of the query. The rest are mixed, with NULLs, repeats, keys that match nothing and
values on either side of each constant. Every column has a range of its own, so one cannot pass for another.
"""

import math
import operator
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random
from typing import Any

from cascade_action.sql.execution.fields import TIME_ZONE, Condition, GeneratedField, Sort
from cascade_action.sql.execution.query import NOW

ROWS = 24
OTHER_COLUMN = "any other column"  # in a table whose columns are inferred, so that `*` is more than the SQL names
_ALIGNED = 8
_DAYS_AGO = (0, 1, 2, 4, 6, 13, 27, 45, 80, 170, 350, 500)

_ZONES = ("UTC", "America/New_York", "Europe/Berlin", "Asia/Tokyo", "America/Los_Angeles")

_BY_NAME = (
    (re.compile(r"(^|_)(at|ts|time|timestamp|created|updated)$"), Sort.TIMESTAMP),
    (re.compile(r"(^|_)(date|day|on)$"), Sort.DATE),
    (re.compile(r"^_?(is|has)_"), Sort.BOOLEAN),
)


@dataclass(frozen=True)
class Filling:
    sort: Sort  # how it is stored
    values: list[Any]


def fill(tables: Collection[GeneratedField]) -> dict[GeneratedField, Filling]:
    """Values for each column that is not a struct, and for each member of those that are."""
    for table in tables:
        if table.open:
            table.member(OTHER_COLUMN)
    leaves = [leaf for table in tables for leaf in table.leaves()]
    numbers = {field: number for number, (_, field) in enumerate(leaves)}
    names = {field: name for name, field in leaves}
    fillings: dict[GeneratedField, Filling] = {}
    for _, field in leaves:
        if field not in fillings:
            group = [peer for peer in _reach(field, lambda f: f.joined) if peer in numbers]
            domain = _Domain(group, _look(field, names[field]), numbers[field])
            for peer in group:
                fillings[peer] = Filling(peer.declared or domain.look, domain.draw(peer, numbers[peer]))
    return fillings


class _Domain:
    """The values that some columns share because they are joined."""

    def __init__(self, fields: list[GeneratedField], look: Sort, number: int) -> None:
        self.look = look
        self._number = number
        self._format = next((field.text_format for field in fields if field.text_format), "")
        self._is_key = len(fields) > 1
        conditions = [condition for field in fields for condition in field.conditions]
        self._constants = list(dict.fromkeys(near for each in conditions for near in _around(each.constant, look)))
        self._common = [self._value(index) for index in range(len(_DAYS_AGO))]
        # A joined key that has to be NULL asks for a row that matches nothing, which the mixed rows have.
        candidates = [*self._common, *self._constants, *([] if self._is_key else [None])]
        scores = [sum(c.filters and _holds(c, value, look) for c in conditions) for value in candidates]
        best = max(scores)
        self._passing = [value for value, score in zip(candidates, scores, strict=True) if score == best]

    def draw(self, field: GeneratedField, number: int) -> list[Any]:
        random = Random(number)
        aligned = [self._passing[row % len(self._passing)] for row in range(_ALIGNED)]
        if not self._is_key:
            random.shuffle(aligned)
        if field.unique:
            values = list(dict.fromkeys([*aligned, *self._constants, *self._spare(random, ROWS)]))
            return ([value for value in values if value is not None] * ROWS)[:ROWS]
        mixed = random.sample(self._constants, min(len(self._constants), 8))
        mixed += self._spare(random, 2) + [None] * (3 if field.nullable else 0)
        mixed += random.choices(self._common, k=ROWS - _ALIGNED - len(mixed))
        random.shuffle(mixed)
        return aligned + mixed

    def _spare(self, random: Random, count: int) -> list[Any]:
        """Values that the aligned rows do not have."""
        indexes = random.sample(range(3 * ROWS), count)
        return [self._value(len(_DAYS_AGO) + index) for index in indexes]

    def _value(self, index: int) -> Any:
        if self.look is not Sort.TEXT or not self._format:
            return _value(self.look, self._number, index)
        if self._format == TIME_ZONE:
            return _ZONES[(self._number + index) % len(_ZONES)]
        return _moment(self._number, index).strftime(self._format)


def _reach(start: GeneratedField, neighbours: Callable[[GeneratedField], list[GeneratedField]]) -> list[GeneratedField]:
    found = [start]
    for field in found:
        found.extend(other for other in dict.fromkeys(neighbours(field)) if other not in found)
    return found


def _look(field: GeneratedField, name: str) -> Sort:
    """What the values look like. Text that is cast to a date has to look like one."""
    if field.declared not in (None, Sort.TEXT):
        joined_to_integers = any(peer.declared is Sort.INTEGER for peer in field.joined)
        return Sort.INTEGER if joined_to_integers else field.declared or Sort.TEXT
    peers = _reach(field, lambda f: f.joined + f.alike)
    evidence = [peer.declared for peer in peers if peer.declared] + [sort for peer in peers for sort in peer.used_as]
    if field.declared is Sort.TEXT:
        return next((sort for sort in evidence if sort is not Sort.TEXT), Sort.TEXT)
    by_name = (sort for pattern, sort in _BY_NAME if pattern.search(name))
    return evidence[0] if evidence else next(by_name, Sort.INTEGER)


def _value(look: Sort, column: int, index: int) -> Any:
    serial = 100 * column + index + 1
    match look:
        case Sort.INTEGER | Sort.JSON:
            return serial
        case Sort.NUMBER:
            return serial + index % 4 / 4  # quarters add up exactly, in any order
        case Sort.BOOLEAN:
            return index % 2 == 0
        case Sort.DATE:
            return _moment(column, index).replace(hour=0, minute=0)
        case Sort.TIMESTAMP:
            return _moment(column, index)
        case Sort.TIME:
            return str(_moment(column, index).time())
        case Sort.UUID:
            return f"00000000-0000-4000-8000-{serial:012}"
    return f"{' Text' if index % 4 == 3 else 'text'} {serial}"  # so that TRIM and LOWER have something to do


def _moment(column: int, index: int) -> datetime:
    days = _DAYS_AGO[index] if index < len(_DAYS_AGO) else 500 + index
    return NOW - timedelta(days=days + column % 3, minutes=7 * column + index)


def _around(constant: str | None, look: Sort) -> list[Any]:
    """A constant as a value of this sort, then its neighbours; nothing if it is of another sort."""
    if constant is None:
        return []
    with suppress(ValueError, OverflowError):
        if look in (Sort.INTEGER, Sort.NUMBER) and abs(number := float(constant)) < 2**31 - 1:
            exact = math.floor(number) if look is Sort.INTEGER else number
            return [exact, exact + 1, exact - 1]
        if look in (Sort.DATE, Sort.TIMESTAMP):
            moment = datetime.fromisoformat(constant).replace(tzinfo=None)
            return [moment, moment + timedelta(days=1), moment - timedelta(days=1)]
    if look is Sort.BOOLEAN:
        return [constant.lower() in ("true", "t", "1")]
    return [constant] if look is Sort.TEXT else []


def _holds(condition: Condition, value: Any, look: Sort) -> bool:
    if condition.constant is None:
        return (value is None) == (condition.operator == "eq")
    constants = _around(condition.constant, look)
    return value is not None and bool(constants) and getattr(operator, condition.operator)(value, constants[0])
