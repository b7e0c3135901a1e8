"""Brings aspects to a wanted state: read, write what differs, read back. A refusal fails only its own goal."""

import random
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import quote_plus

from cascade_action.catalog.protocol import ABSENT, Catalog, Upsert, Versioned, Write
from cascade_action.errors import BadToken, Conflict, Refused
from cascade_action.model.schema import Json
from cascade_action.model.urns import entity_type
from cascade_action.util.groups import grouped

Key = tuple[str, str]  # URN and aspect name

_PAUSES = (0, 0.05, 0.1, 0.2, 0.4, 0.8)  # seconds before each round of writing and reading back
_MOST_REFUSALS_IN_A_ROW = 40  # beyond this the token can probably do nothing here
_LONGEST_URN = 512  # bytes, once it is URL-encoded


@dataclass(frozen=True)
class Goal:
    """The wanted state of one aspect."""

    key: Key
    plan: Callable[[Versioned], Write | None]  # from what is there to what is still to write


def created(urn: str, name: str, value: Json) -> Goal:
    """The goal that an aspect exists. One that does is left as it is."""
    return Goal((urn, name), lambda current: Upsert(urn, name, value, ABSENT) if current.value is None else None)


@dataclass(frozen=True)
class PlannedWrite:
    goal: Goal
    write: Write
    version: str  # what it was planned on


class AspectWriter:
    """One pass's reads and writes. Raises only `Unavailable` and `BadToken`; other failures go to `failures`."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.failures: dict[Key, str] = {}
        self.refused: set[Key] = set()  # the failures to which the server said no

    def read(self, keys: Iterable[Key]) -> dict[Key, Versioned]:
        """The current value of each aspect, apart from those among the failures."""
        found: dict[Key, Versioned] = {}

        def fetch(batch: Sequence[Key]) -> None:
            name = batch[0][1]
            answer = self._catalog.versioned([urn for urn, _ in batch], name)
            found.update({(urn, name): current for urn, current in answer.items()})

        self._attempt([key for key in dict.fromkeys(keys) if key not in self.failures], fetch)
        return found

    def plan(self, goals: Iterable[Goal]) -> list[PlannedWrite]:
        """The write for each goal that is not met."""
        by_key = {goal.key: goal for goal in goals}
        return [
            PlannedWrite(by_key[key], write, current.version)
            for key, current in self.read(by_key).items()
            if (write := by_key[key].plan(current))
        ]

    def carry_out(self, steps: Sequence[PlannedWrite]) -> None:
        """Writes until each step's goal reads back as met, or is among the failures."""
        tried: set[tuple[Key, str]] = set()
        for pause in _PAUSES:
            if not steps:
                return
            time.sleep(pause)
            # On a version already tried, the write is made and the read lags. On a new one, someone else wrote.
            self._write({step.goal.key: step.write for step in steps if (step.goal.key, step.version) not in tried})
            tried.update((step.goal.key, step.version) for step in steps)
            steps = self.plan(step.goal for step in steps)
        self.failures |= {step.goal.key: _why_not_read_back(step.write.urn) for step in steps}

    def reach(self, goals: Iterable[Goal]) -> None:
        self.carry_out(self.plan(goals))

    def _write(self, writes: dict[Key, Write]) -> None:
        self._attempt(writes, lambda keys: self._catalog.write([writes[key] for key in keys]))

    def _attempt(self, keys: Iterable[Key], call: Callable[[Sequence[Key]], None]) -> None:
        """Calls once for each aspect name, as a privilege or a feature is often missing for one alone."""
        for batch in grouped((key[1], key) for key in keys).values():
            refused = _isolate_refusals(batch, call)
            self.failures |= refused
            self.refused |= refused.keys()


def _why_not_read_back(urn: str) -> str:
    """The likely reason. A server skips a proposal that it cannot build, and still answers with success."""
    if len(quote_plus(urn, errors="replace")) > _LONGEST_URN:
        return f"DataHub skips a write to a URN of over {_LONGEST_URN} bytes"
    return "it does not read back as written; if that lasts, look for `Invalid proposal` in the log of GMS"


def _isolate_refusals(keys: Sequence[Key], attempt: Callable[[Sequence[Key]], None]) -> dict[Key, str]:
    """The refused keys, with reasons. One entry fails a whole batch, so that is halved until the entry is alone."""
    refused: dict[Key, str] = {}
    waiting, in_a_row = [list(keys)], 0
    while waiting:
        batch = waiting.pop()
        try:
            attempt(batch)
            in_a_row = 0
        except BadToken:
            raise
        except Conflict:  # the read-back finds the new version, and plans again
            waiting += _halves(batch)
        except Refused as error:
            # Policies go by entity type, and many refusals for one type say nothing of another.
            if len(by_type := grouped((entity_type(key[0]), key) for key in batch).values()) > 1:
                refused |= {key: why for group in by_type for key, why in _isolate_refusals(group, attempt).items()}
                continue
            in_a_row += 1
            if in_a_row >= _MOST_REFUSALS_IN_A_ROW:
                return refused | {key: str(error) for rest in (batch, *waiting) for key in rest}
            waiting += _halves(batch)
            if len(batch) == 1:
                refused[batch[0]] = str(error)
    return refused


def _halves(batch: list[Key]) -> list[list[Key]]:
    """Two random halves, so that a long run of refused entries does not look like a token that can do nothing."""
    shuffled, middle = random.sample(batch, len(batch)), len(batch) // 2
    return [shuffled[:middle], shuffled[middle:]] if middle else []
