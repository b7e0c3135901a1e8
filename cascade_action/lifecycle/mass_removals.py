"""Many tables that vanish together are more often a lost privilege or a changed filter than a migration.

Each is analysed all the same, since it does not matter why a table went if nothing reads it.
"""

from dataclasses import replace

from cascade_action.lifecycle.history import unconfirmed
from cascade_action.lifecycle.readers import has_readers, is_searched
from cascade_action.model.record import Held, IncidentRecord, Phase

MANY_TABLES = 5
_VANISHED = "tables vanished at once"


def mass_removal_doubt(removals: int) -> str:
    """Why a table that is one of this many is held; empty if it is not."""
    return f"{removals} {_VANISHED}" if removals >= MANY_TABLES else ""


def is_mass_removal(record: IncidentRecord) -> bool:
    """Whether it is held as one of many removed tables."""
    return record.hold.endswith(_VANISHED) and unconfirmed(record).removed and not record.is_confirmed


def is_analysed(record: IncidentRecord) -> bool:
    """Whether lineage and the repositories are searched for it. A removed table never gets a patch."""
    return record.is_open and (record.is_confirmed or is_mass_removal(record))


def awaits_search(record: IncidentRecord) -> bool:
    """Whether it is too early to trouble a person with the hold, which may yet turn out not to matter."""
    return is_mass_removal(record) and not has_readers(record) and not is_searched(record)


def released(record: IncidentRecord) -> IncidentRecord:
    """The record with its removal believed, unless later events wait in its inbox."""
    is_held = is_mass_removal(record) and isinstance(record.inbox, Held) and record.is_open
    return replace(record, phase=Phase.ACTIVE, inbox=None) if is_held else record


def released_if_unread(record: IncidentRecord) -> IncidentRecord:
    is_known = is_mass_removal(record) and is_searched(record) and record.impact and not record.impact.gaps
    return released(record) if is_known and not has_readers(record) else record
