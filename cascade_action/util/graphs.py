"""Follows references, such as those from a class to its bases."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def reached(starts: Iterable[Item], following: Callable[[Item], Iterable[Item]]) -> list[Item]:
    """The starts and all that follows from them, each once and the nearest first. A cycle does no harm."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for item in found:
        new = [each for each in dict.fromkeys(following(item)) if each not in seen]
        seen.update(new)
        found += new
    return found
