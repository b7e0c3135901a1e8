"""A dbt node and its warehouse table are ingested apart. The table's schema is the authority."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cascade_action.lifecycle.history import History, unconfirmed
from cascade_action.lifecycle.moves import has_moved, last_removal
from cascade_action.model.change import Change, Kind, Overlap
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.record import IncidentRecord
from cascade_action.model.urns import DBT, dataset_key, platform_of, short_name
from cascade_action.util.clock import DAY

GONE_ALONE = "the dbt node is gone, but its table in the warehouse is not"
_LAG = 2 * DAY  # longer than the time between two nightly ingestions


def disagreement(changes: Sequence[Change], facts: DatasetFacts) -> str:
    """How the warehouse contradicts a dbt node's change; empty if it does not."""
    if facts.warehouse_sibling is None:
        return ""
    if any(change.kind is Kind.DROP_TABLE for change in changes):
        return GONE_ALONE
    present = {column.name.lower() for column in facts.sibling_schemas[facts.warehouse_sibling]}
    gone = (each for each in changes if each.kind in (Kind.DROP, Kind.RENAME) and each.overlap is not Overlap.BEGINS)
    kept = [each.column for each in gone if each.column.lower() in present]
    return f"its table in the warehouse still has {', '.join(kept[:5])}" if kept else ""


def waiting_for_table(record: IncidentRecord, facts: DatasetFacts, now: int) -> IncidentRecord | None:
    """A node's incident that would be held, while its table's next ingestion may still bring the same change."""
    inbox, table = unconfirmed(record), facts.warehouse_sibling
    if not table or record.is_confirmed or inbox.removed or inbox.hold or now >= record.updated + _LAG:
        return None
    if repeats_its_table(facts):
        return None
    reason = f"dbt has changed {short_name(table)}, and Cascade waits for the warehouse's ingestion of it"
    return replace(record, inbox=replace(inbox, waits_for=reason))


def repeats_its_table(facts: DatasetFacts) -> bool:
    """Whether it is a dbt node with just the columns of its table."""
    table = facts.sibling_schemas.get(facts.warehouse_sibling or "")
    own, theirs = ({column.name.lower() for column in each or ()} for each in (facts.schema, table))
    return bool(table) and not facts.removed and own == theirs


def loses_columns(record: IncidentRecord) -> bool:
    return any(change.kind in (Kind.DROP, Kind.RENAME, Kind.DROP_TABLE) for change in record.net.changes)


def without_followed_move(record: IncidentRecord, facts: DatasetFacts, history_of: Callable[[str], History]) -> History:
    """A node's history, less an incident that only follows the move of its table.

    Once the move's repair is merged, the node goes from the catalog, or has the table's columns again.
    """
    history, key = history_of(record.dataset), dataset_key(record.dataset)
    if key is None or key.platform != DBT:
        return history
    is_new = record.is_confirmed and not (record.risk or record.repos)
    if record is last_removal(history) or (is_new and not (facts.warehouse_sibling or loses_columns(record))):
        for urn in facts.siblings or [key._replace(platform=facts.platform).urn]:
            if platform_of(urn) != DBT and has_moved(history_of(urn)):
                return history.discard(record, f"the dbt node only follows {short_name(urn)}, which has moved")
    return history
