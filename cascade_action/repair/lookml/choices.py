"""The outcomes of a template's tests, and the combinations of them that are taken."""

from collections.abc import Callable
from typing import TypeVar

from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell

Result = TypeVar("Result")
_Test = tuple[str, int]  # with the offset at which it was met


class LiquidChoices:
    """The outcomes of one branch's tests. Each holds unless it is flipped, and is the same when met again."""

    def __init__(self, flipped: frozenset[str]) -> None:
        self._flipped = flipped
        self._values: dict[str, str] = {}
        self.met: dict[str, int] = {}  # each test, with the offset at which it first came

    def holds(self, test: str, offset: int) -> bool:
        self.met.setdefault(test, offset)
        return test not in self._flipped

    def equals(self, subject: str, value: str, offset: int) -> bool:
        """Whether the subject has this value in the branch. It has only one at a time."""
        if subject not in self._values and self.holds(f"{subject} == {value}", offset):
            self._values[subject] = value
        return self._values.get(subject) == value


def in_every_branch(render: Callable[[LiquidChoices], Result]) -> list[Result]:
    """The result for every combination of outcomes, or for every pair if those are too many.

    In the first, every test holds.
    """
    results = _explored(render, limits.COMBINED_BRANCHES, by_pairs=False)
    results = results or _explored(render, limits.BRANCHES, by_pairs=True)
    if not results:
        raise CannotTell(f"its Liquid has more than the limit of {limits.BRANCHES} branches")
    return results


def _explored(render: Callable[[LiquidChoices], Result], most: int, by_pairs: bool) -> list[Result]:
    """The result for each branch; none if there are more than `most`."""
    pending: list[tuple[frozenset[str], int, _Test | None]] = [(frozenset(), 0, None)]
    results, pairs = [], set()
    for flipped, settled, last in pending:
        choices = LiquidChoices(flipped)
        results.append(render(choices))
        for index, test in list(enumerate(choices.met.items()))[settled:]:
            if not by_pairs or (last, test) not in pairs:
                pairs.add((last, test))
                pending.append((flipped | {test[0]}, index + 1, test))
        if len(pending) > most:
            return []
    return results
