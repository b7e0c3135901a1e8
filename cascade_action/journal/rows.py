"""What reading and writing the journal's rows have in common."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import TypeVar

from cascade_action.model.incident import State
from cascade_action.model.record import IncidentRecord
from cascade_action.model.schema import storable

Value = TypeVar("Value")

OPEN_STATES = [state.value for state in State if state.open]
_KEYS_PER_QUERY = 500


def with_due(record: IncidentRecord, due: int | None) -> IncidentRecord:
    """The column counts, and not the body, so that a look that finds nothing new rewrites no body."""
    return replace(record, schedule=replace(record.schedule, due=due))


def plain(text: str) -> str:
    """PostgreSQL stores neither zero bytes nor lone surrogates."""
    return storable(text).replace("\0", "\ufffd")


def chunks(values: Collection[Value]) -> Iterator[list[Value]]:
    listed = [value for value in values if not isinstance(value, str) or plain(value) == value]  # no row has another
    return (listed[start : start + _KEYS_PER_QUERY] for start in range(0, len(listed), _KEYS_PER_QUERY))
