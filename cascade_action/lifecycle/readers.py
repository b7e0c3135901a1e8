"""What an incident's analysis has shown of the table's readers."""

from cascade_action.model.incident import Stage
from cascade_action.model.record import IncidentRecord


def has_readers(record: IncidentRecord) -> bool:
    """Whether lineage or a repository shows one. An assertion is none, nor is a view that went with the table."""
    gone = {view.dataset for view in record.dropped_views}
    assets = record.impact.assets if record.impact else ()
    in_repository = any(status.outcome not in (None, Stage.CLEAN) for status in record.repos)
    return in_repository or any(asset.kind != "assertion" and asset.urn not in gone for asset in assets)


def is_searched(record: IncidentRecord) -> bool:
    """Whether lineage and every repository have been searched for them."""
    is_complete = all(status.outcome and not (status.error or status.awaited) for status in record.repos)
    return record.risk is not None and is_complete and not record.error
