"""Chooses the branches to render. A branch is the set of tests that are flipped from their default outcome."""

from collections.abc import Callable, Sequence
from itertools import combinations

from cascade_action.sql import limits

Flips = frozenset[str]
Conditions = Callable[[Flips], Sequence[str]]  # the tests that a branch comes to, in order


def every_pair(conditions: Conditions, renders: Callable[[Flips], bool]) -> list[Flips]:
    """Branches in which any two tests have each combination of their outcomes. The default comes first."""
    return _Pairs(conditions, renders).branches()


def every_combination(conditions: Conditions) -> list[Flips]:
    """A branch for each combination of outcomes; none if there are too many."""
    found: list[tuple[Flips, int]] = [(frozenset(), 0)]
    for flipped, settled in found:
        keys = conditions(flipped)
        found += [(flipped | {keys[index]}, index + 1) for index in range(settled, len(keys))]
        if len(found) > limits.COMBINED_BRANCHES:
            return []
    return [flipped for flipped, _ in found]


class _Pairs:
    """Flips each test alone, and then as many at once as can be, until any two have been flipped together.

    For n tests that do not depend on each other, that makes n + 2 branches.
    """

    def __init__(self, conditions: Conditions, renders: Callable[[Flips], bool]) -> None:
        self._conditions = conditions
        self._renders = renders
        self._found: list[Flips] = [frozenset()]
        self._alone: dict[str, Flips] = {}  # each test, with the flips that lead to it
        self._hidden: dict[str, set[str]] = {}  # the tests that a flip skips, as `if` does to `elif`
        self._searched = 0

    def branches(self) -> list[Flips]:
        while self._searched < len(self._found):
            self._flip_new_tests()
            singles = [flips for flips in self._alone.values() if self._renders(flips)]
            for first, second in combinations(singles, 2):
                pair = first | second
                if self._agree(pair) and not any(pair <= flips for flips in reversed(self._found)):
                    self._found.append(self._widest(pair, singles))
        return self._found

    def _flip_new_tests(self) -> None:
        while self._searched < len(self._found):
            parent = self._found[self._searched]
            self._searched += 1
            for key in self._conditions(parent):
                earlier = self._alone.get(key)
                if earlier is None or (self._renders(parent) and not self._renders(earlier - {key})):
                    self._alone[key] = parent | {key}
                    self._hidden[key] = set(self._conditions(parent)).difference(self._conditions(parent | {key}))
                    self._found += [parent | {key}] if parent | {key} not in self._found else []

    def _widest(self, pair: Flips, singles: list[Flips]) -> Flips:
        """If all that agree do not render together, they are added one by one."""
        widest = self._widened(pair, singles, self._agree)
        if self._renders(widest):
            return widest
        if not self._renders(pair):
            return pair
        return self._widened(pair, singles, lambda flips: self._agree(flips) and self._renders(flips))

    @staticmethod
    def _widened(flips: Flips, singles: list[Flips], works: Callable[[Flips], bool]) -> Flips:
        for single in singles:
            if works(flips | single):
                flips |= single
        return flips

    def _agree(self, flips: Flips) -> bool:
        return all(self._hidden[key].isdisjoint(flips) for key in flips)
