"""Cuts a long list into pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

PAGE_SIZE = 25


@dataclass(frozen=True)
class Page:
    rows: Sequence[object]
    number: int
    last: int
    found: int


def page_of(rows: Sequence[object], asked: str | None) -> Page:
    """The page that the address asks for. A number out of range gives the nearest, and anything else the first."""
    last = max(1, ceil(len(rows) / PAGE_SIZE))
    number = min(max(int(asked[:9]), 1), last) if asked and asked.isdecimal() else 1
    return Page(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], number, last, len(rows))
