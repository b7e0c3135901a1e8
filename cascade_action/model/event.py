"""A MetadataChangeLog event, reduced to what Cascade reads."""

import json
from dataclasses import dataclass

from cascade_action.errors import CascadeError
from cascade_action.model.schema import Json, Schema, read_schema

SCHEMA, STATUS, KEY = "schemaMetadata", "status", "datasetKey"  # the aspects that tell of a table's columns or its end
_LAST_TIME = 253_402_300_800_000  # the year 10000


@dataclass(frozen=True, slots=True)
class Event:
    urn: str
    aspect_name: str
    change_type: str  # UPSERT, RESTATE, DELETE and so on
    time: int  # milliseconds since the epoch, as everywhere in DataHub
    aspect: str | None = None  # Pegasus JSON text
    previous: str | None = None
    run_id: str = ""
    origin: str = ""  # where it came from, for messages: a file and line, or a Kafka offset

    def check(self) -> None:
        """Raises unless a database can hold it."""
        if not 0 <= self.time < _LAST_TIME:
            raise CascadeError(f"its time, {self.time}, is not in milliseconds since 1970")
        texts = (self.urn, self.run_id, self.aspect or "", self.previous or "")
        if any("\0" in text for text in texts) or not (self.urn + self.run_id).isprintable():
            raise CascadeError("it holds a control character")

    @property
    def is_news(self) -> bool:
        """A RESTATE repeats what is stored, whatever its previous value says."""
        return self.change_type != "RESTATE"

    def schema(self) -> Schema:
        return () if self.change_type == "DELETE" else read_schema(_parsed(self.aspect))

    def previous_schema(self) -> Schema | None:
        return read_schema(_parsed(self.previous)) if self.previous and self.is_news else None

    def removed(self) -> bool:
        return self.aspect_name == KEY or bool(_parsed(self.aspect).get("removed"))

    def was_removed(self) -> bool:
        return self.aspect_name == STATUS and bool(self.previous and _parsed(self.previous).get("removed"))


def _parsed(text: str | None) -> Json:
    if text is None:
        raise CascadeError("the event has no aspect")
    try:
        aspect = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CascadeError(f"the aspect is not valid JSON ({error})") from None
    if not isinstance(aspect, dict):
        raise CascadeError("the aspect is not a JSON object")
    return aspect
