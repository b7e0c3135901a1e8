"""Recognises schema changes that only follow from another incident, or from one of Cascade's own patches."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from cascade_action.detect import invert
from cascade_action.lifecycle.dbt_nodes import loses_columns, repeats_its_table
from cascade_action.lifecycle.history import History, unconfirmed
from cascade_action.model.change import Change, Kind
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.impact import Asset
from cascade_action.model.record import DerivedChange, IncidentRecord, Phase
from cascade_action.model.urns import DBT, ends_with, platform_of, short_name
from cascade_action.util.groups import grouped

# Whether the SQL that builds an asset is known not to give this column any more.
LacksColumn = Callable[[Asset, str], bool]


def without_duplicate(before: History, after: History, facts: DatasetFacts, siblings: Mapping[str, History]) -> History:
    """The history after a confirmation, less a new incident that only repeats that of a dbt sibling."""
    record, was = after.current, before.current
    if record is None or was is None or record.repos:
        return after
    if not (was.is_confirmed or facts.removed) and (table := _missing_table(facts, siblings)):
        return after.discard(record, f"the dbt node has lost its columns only because {short_name(table)} is gone")
    if not (record.is_confirmed or repeats_its_table(facts)):  # then a hold is its table's business too
        return after
    reason = _why_duplicate(record, facts, siblings, unconfirmed(was).vouched_for)
    return after.discard(record, reason) if reason and (record.id != was.id or not was.is_confirmed) else after


def is_new(record: IncidentRecord) -> bool:
    """Whether it is confirmed and has not reached the repositories yet."""
    return record.is_confirmed and record.is_open and not (record.risk or record.repos)


def causes_of(
    record: IncidentRecord, upstream: Iterable[tuple[IncidentRecord, Asset]], lacks_column: LacksColumn
) -> list[IncidentRecord]:
    """The incidents that together explain all of this one, each having noted its part; empty if they do not.

    `upstream` holds the incidents whose impact lists the record's dataset, each with that asset.
    """
    if not (record.is_confirmed and record.is_open) or record.phase is Phase.PLANNED or record.arrived is not None:
        return []
    if not is_new(record):  # a view may be ingested before its table, but a merged repair cannot be taken back
        is_adopted = any(status.adopted for status in record.repos)
        upstream = [(cause, asset) for cause, asset in upstream if is_new(cause) and not is_adopted]
    if record.net.is_gone:  # which `dropped_views` is for
        return []
    changes = relevant_changes(record)
    expected = [(cause, _Expectations(_expected(cause, asset, lacks_column))) for cause, asset in upstream]
    explained = {change: cause for change in changes for cause, each in expected if each.explain(change)}
    if len(explained) != len(changes):
        return []
    causes = {cause.id: cause for cause in explained.values()}
    derived = grouped((cause.id, DerivedChange(record.dataset, change)) for change, cause in explained.items())
    return [replace(cause, derived=(*cause.derived, *derived[cause.id])) for cause in causes.values()]


def relevant_changes(record: IncidentRecord) -> Sequence[Change]:
    return [change for change in record.net.changes if change.may_need_edits]


def _missing_table(facts: DatasetFacts, siblings: Mapping[str, History]) -> str:
    """A dbt node's table, while its removal or move is an open incident. The node then shows only what YAML lists."""
    gone = (each for urn, each in siblings.items() if platform_of(urn) != DBT and each.dataset.removed)
    tables = (each.dataset.urn for each in gone if any(record.is_open for record in each.records))
    return next(tables, "") if platform_of(facts.urn) == DBT and not facts.warehouse_sibling else ""


def _why_duplicate(
    record: IncidentRecord, facts: DatasetFacts, siblings: Mapping[str, History], vouched_for: bool
) -> str:
    table = facts.warehouse_sibling
    if table and (siblings[table].dataset.schema is not None or not loses_columns(record)) and not vouched_for:
        return f"{short_name(table)} in the warehouse speaks for this dbt node"
    changes = relevant_changes(record)
    for other in (other for history in siblings.values() for other in history.records):
        is_open = other.is_confirmed and other.is_open
        if is_open and changes and all(map(_Expectations(other.net.changes).explain, changes)):
            return f"it is the same change as incident {other.id}"
    return ""


def _expected(cause: IncidentRecord, asset: Asset, lacks_column: LacksColumn) -> Iterator[Change]:
    """The changes of one downstream dataset that would follow from an incident and have not come yet."""
    urns = (asset.urn, *asset.siblings)
    seen = [each.change for each in cause.derived if each.dataset in urns]
    outputs = (output for status in cause.repos for output in status.findings.outputs)
    patched = [
        c for each in outputs if any(ends_with(short_name(urn), each.table) for urn in urns) for c in each.changes
    ]
    columns = set(asset.columns)
    carried = [change for change in cause.net.changes if not columns or change.column.casefold() in columns]
    if cause.closed:  # a like change is then a model's own if its SQL says so, and otherwise a slow ingestion
        carried = [change for change in carried if not lacks_column(asset, change.column)]
    # A bridge, or the undoing of the change, brings the old columns back.
    seen_by_column = _by_column(seen)
    for change in (*invert(seen), *patched, *carried):
        if not any(_explains(change, each) for each in seen_by_column.get(change.column.lower(), ())):
            yield change


class _Expectations:
    def __init__(self, changes: Iterable[Change]) -> None:
        self._by_column = _by_column(changes)

    def explain(self, change: Change) -> bool:
        return any(_explains(each, change) for each in self._by_column.get(change.column.lower(), ()))


def _by_column(changes: Iterable[Change]) -> dict[str, list[Change]]:
    return grouped((change.column.lower(), change) for change in changes)


def _explains(expectation: Change, change: Change) -> bool:
    """For two changes of one column."""
    if expectation.kind is Kind.RENAME and change.kind is Kind.DROP:
        return True  # in a rebuilt table, a rename may read as a drop and an add
    if expectation.kind is Kind.RENAME is change.kind:
        return (expectation.to or "").lower() == (change.to or "").lower()
    return expectation.kind is change.kind
