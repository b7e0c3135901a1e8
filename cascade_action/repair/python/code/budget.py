"""Bounds the work of following Python. One step may handle a large value, so the parts of values count too."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from cascade_action.sql.limits import CannotTell

PARTS_PER_STEP = 10  # that take as long as one expression


@dataclass
class Budget:
    subject: str  # of the reason that is given past the limit
    limit: int
    steps: float = 0


_current: ContextVar[tuple[Budget, ...]] = ContextVar("budgets", default=())


@contextmanager
def charged_to(*budgets: Budget) -> Iterator[None]:
    token = _current.set(budgets)
    try:
        yield
    finally:
        _current.reset(token)


def spend(parts: int = PARTS_PER_STEP) -> None:
    """Raises `CannotTell` once a current budget is used up."""
    for each in _current.get():
        each.steps += parts / PARTS_PER_STEP
        if each.steps > each.limit:
            raise CannotTell(f"{each.subject} takes more than the limit of {each.limit:,} steps to follow")
