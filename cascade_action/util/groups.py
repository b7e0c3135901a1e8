"""Groups values by a key, or in batches."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def grouped(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    """The values of each key, in order: `[("a", 1), ("b", 2), ("a", 3)]` gives `{"a": [1, 3], "b": [2]}`."""
    groups: dict[Key, list[Value]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def batches(values: Sequence[Value], size: int) -> Iterator[Sequence[Value]]:
    """Slices of at most `size`: `[1, 2, 3]` and 2 give `[1, 2]` and `[3]`."""
    return (values[start : start + size] for start in range(0, len(values), size))
