"""A MetadataChangeLog event, reduced to what Cascade reads."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Event:
    urn: str
    aspect_name: str
    change_type: str  # UPSERT, RESTATE, DELETE and so on
    time: int  # milliseconds since the epoch, as everywhere in DataHub
    aspect: str | None = None  # Pegasus JSON text, left unparsed to keep intake fast
    previous: str | None = None
    run_id: str = ""
