"""Tells a table that was just dropped from one that went before Cascade came.

Each night DataHub hard-deletes what has long been soft-deleted, and that event is the same as a live table's.
"""

from cascade_action.lifecycle.readers import has_readers, is_searched
from cascade_action.model.record import IncidentRecord


def awaits_a_reader(record: IncidentRecord) -> bool:
    """Whether it is a removal that may be old, of a table that nothing is known to read."""
    return record.may_be_old and not record.published and not has_readers(record)


def is_unread(record: IncidentRecord) -> bool:
    """Whether it awaits a reader although lineage and every repository have been searched."""
    return awaits_a_reader(record) and is_searched(record) and not record.inbox
