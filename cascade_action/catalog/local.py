"""What the catalogs that keep their writes on disk have in common."""

from collections.abc import Collection
from pathlib import Path

from cascade_action.catalog.aspects import checked, digest
from cascade_action.catalog.patches import patched
from cascade_action.catalog.protocol import Aspects, Upsert, Versioned, Write
from cascade_action.errors import Conflict, Refused
from cascade_action.model.schema import Json

Stamp = tuple[int, ...]


def value_after(write: Write, current: Json | None) -> Json:
    """The value that a server would store. Raises `Conflict` or `Refused` where a server would."""
    if write.if_version not in (None, digest(current)):
        raise Conflict(f"someone else changed {write.aspect_name} of {write.urn}")
    try:
        if isinstance(write, Upsert):
            return checked(write.aspect_name, write.value)
        return patched(write.aspect_name, current, write.operations)
    except ValueError as error:
        raise Refused(f"cannot write to {write.urn}: {error}") from None


def by_digest(found: dict[str, Aspects], urns: Collection[str], name: str) -> dict[str, Versioned]:
    values = {urn: found.get(urn, {}).get(name) for urn in urns}
    return {urn: Versioned(value, digest(value)) for urn, value in values.items()}


def stamp_of(path: Path) -> Stamp:
    """A value that changes when the file does. Empty for a file that cannot be seen."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
