"""Notes which arms one rendering enters and which tests keep it from others, and forces those that it is told to."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from enum import IntEnum
from itertools import islice
from typing import Any

from cascade_action.repair.dbt.template.arms import Arm, Guard, Outline
from cascade_action.repair.dbt.template.branches import Choices
from cascade_action.repair.dbt.template.data_flow import OWN_VAR, Inputs
from cascade_action.repair.dbt.template.unknowns import AnyItem
from cascade_action.sql import limits


class Certainty(IntEnum):
    """How far a value is fixed. That of an expression is the highest among its inputs."""

    CONSTANT = 0  # written in the template, as a switch that someone may turn
    SETTLED = 1  # by the arguments of a macro's call, or by the warehouse
    LISTED = 2  # by a table's columns
    VARYING = 3  # all that is not known to be one of the above


_CERTAINTIES = {
    **dict.fromkeys(("range", "dict", "namespace", "zip", "return", "log", "ref", "source"), Certainty.CONSTANT),
    **dict.fromkeys(("null", "NULL"), Certainty.CONSTANT),  # undefined, and often written for `none`
    **dict.fromkeys(("execute", "target.type", "adapter.type", OWN_VAR), Certainty.SETTLED),
    "adapter.get_columns_in_relation": Certainty.LISTED,
    "dbt_utils.get_filtered_columns_in_relation": Certainty.LISTED,
}


class ArmCoverage:
    """A settled test is never forced: its other arm is for other callers or warehouses."""

    def __init__(self, choices: Choices, macro: Callable[[str], Arm | None], changed_columns: frozenset[str]) -> None:
        self.entered: set[Arm] = set()
        self.outcomes: dict[Guard, set[bool]] = defaultdict(set)
        self.values: dict[Guard, list[object]] = defaultdict(list)  # of the variables that its arms read
        self.entry_keys: set[str] = set()  # each forces one entry of a dict
        self._choices = choices
        self._macro = macro
        self._changed_columns = changed_columns
        self._parts: dict[str, Any] = {}
        self._varying: dict[int, object] = {}  # arguments, by id; they are held so that no id is used again
        self._certainties = dict(_CERTAINTIES)

    def follow(self, outline: Outline) -> None:
        self._parts.update(outline.parts)

    def enter(self, arm: str) -> None:
        self.entered.add(self._parts[arm])

    def test(self, guard: str, varying: frozenset[str], values: list[object], value: object) -> object:
        if self._is_settled(self._parts[guard], varying):
            return value
        return not value if self._is_forced(self._parts[guard], values, bool(value)) else value

    def items(self, guard: str, varying: frozenset[str], values: list[object], items: Any, width: int) -> Iterable[Any]:
        """A forced loop has one turn where it had none, and none where it had some."""
        if items is None and self._choices.flipped:
            items = []  # flipping the test before the loop has not given its var a value
        items = items if isinstance(items, Sized) else list(items)
        if self._is_settled(self._parts[guard], varying) or not self._is_forced(
            self._parts[guard], values, bool(items)
        ):
            return items  # type: ignore[no-any-return]
        return [] if items else [(AnyItem(),) * width or AnyItem()]

    def entries(self, guard: str, varying: frozenset[str], entries: object) -> object:
        """A forced dict gives the forced entry for any key."""
        if not isinstance(entries, dict) or self._certainty(self._parts[guard].inputs, varying) < Certainty.VARYING:
            return entries
        for position, value in enumerate(islice(entries.values(), limits.FORCED_ENTRIES)):
            key = f"{self._parts[guard].key} at {position}"
            self.entry_keys.add(key)
            if self._choices.decide(key, False):
                return _OneEntry(value)
        return entries

    def passed(self, inputs: str, varying: frozenset[str], value: object) -> object:
        if self._certainty(self._parts[inputs], varying) is Certainty.VARYING:
            inside = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
            self._varying.update((id(each), each) for each in (value, *inside))  # `**options` passes what is inside
        return value

    def varying_among(self, parameters: Mapping[str, object]) -> frozenset[str]:
        return frozenset(name for name, value in parameters.items() if id(value) in self._varying)

    def _is_forced(self, guard: Guard, values: list[object], outcome: bool) -> bool:
        self.outcomes[guard].add(outcome)
        self.values[guard] += values
        return self._choices.decide(guard.key, False)

    def _is_settled(self, guard: Guard, varying: frozenset[str]) -> bool:
        """A test that looks for a changed column among a table's is settled too: the change itself turns it."""
        certainty, changed = self._certainty(guard.inputs, varying), self._changed_columns
        if certainty is Certainty.LISTED:
            return not changed.isdisjoint(guard.words) or all(changed.isdisjoint(arm.words) for arm in guard.arms)
        return certainty is Certainty.SETTLED

    def _certainty(self, inputs: Inputs, varying: frozenset[str]) -> Certainty:
        if not varying.isdisjoint(inputs.parameters):
            return Certainty.VARYING
        return max([Certainty.SETTLED if inputs.parameters else Certainty.CONSTANT, *self._of_names(inputs.names)])

    def _of_names(self, names: Iterable[str]) -> Iterator[Certainty]:
        for name in names:
            if name not in self._certainties:
                self._certainties[name] = Certainty.VARYING  # for a macro that calls itself
                if macro := self._macro(name):
                    self._certainties[name] = max([Certainty.CONSTANT, *self._of_names(macro.names)])
            yield self._certainties[name]


class _OneEntry:
    def __init__(self, value: object) -> None:
        self._value = value

    def get(self, *_: object) -> object:
        return self._value

    __getitem__ = get
