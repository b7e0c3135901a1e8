"""A view that went with `DROP … CASCADE` belongs to the incident of the table or column that was dropped.

That incident lists the view and its readers, and needs a person for as long as the view is gone and has any.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from cascade_action.lifecycle.history import History
from cascade_action.lifecycle.mass_removals import MANY_TABLES, is_mass_removal, released
from cascade_action.lifecycle.schedule import due_at
from cascade_action.model.change import Change, DatasetChange, Kind, TableChange
from cascade_action.model.impact import Asset, Basis, Grade, Impact
from cascade_action.model.incident import State
from cascade_action.model.record import DroppedView, IncidentRecord, Phase, Unsettled
from cascade_action.model.urns import ends_with, short_name
from cascade_action.report.words import FILE
from cascade_action.util.clock import DAY

_WINDOW = 2 * DAY  # within which a table and its views are all ingested, even by different nightly runs


def related_datasets(record: IncidentRecord) -> Sequence[str]:
    """Those whose closed incidents may have caused this one, or be of views that went with it."""
    if not (record.is_open and record.impact and _is_drop(record)):
        return ()
    return (*(record.view.upstreams if record.view else ()), *record.impact.cleared)


def views_by_cause(records: Sequence[IncidentRecord], removed: Collection[str]) -> dict[str, list[IncidentRecord]]:
    """The removals that belong to another incident, by its id. `removed` has the datasets that are gone now."""
    drops = {each.id: each for each in records if _is_drop(each) and _stands(each, removed)}
    above: dict[str, list[IncidentRecord]] = defaultdict(list)  # by a dataset that went or changed with them
    listing: dict[str, list[IncidentRecord]] = defaultdict(list)  # by the last name of a reader of one
    for cause in drops.values():
        for urn in _sources(cause):
            above[urn].append(cause)
        for asset in _direct_readers(cause):
            listing[_last_name(asset.name)].append(cause)
    cause_of: dict[str, str] = {}

    def first_cause(incident: str) -> str:
        while incident in cause_of:
            incident = cause_of[incident]
        return incident

    for view in filter(_may_be_dropped_view, drops.values()):
        upstream = (cause for urn in (view.view.upstreams if view.view else ()) for cause in above[urn])
        candidates = (*upstream, *listing[_last_name(short_name(view.dataset))])
        causes = (each for each in candidates if first_cause(each.id) != view.id and _took(each, view))
        if found := next(causes, None):
            cause_of[view.id] = found.id
    views = defaultdict(list)
    for incident in cause_of:
        views[first_cause(incident)].append(drops[incident])
    return views


def is_mass_removal_without(records: Iterable[IncidentRecord], views: Mapping[str, Sequence[IncidentRecord]]) -> bool:
    """Whether many tables have vanished even when these views are not counted."""
    explained = {view.id for each in views.values() for view in each}
    return sum(is_mass_removal(each) and each.is_open and each.id not in explained for each in records) >= MANY_TABLES


def with_views(history: History, incident: str, views: Sequence[IncidentRecord], is_many: bool, now: int) -> History:
    """The history once an incident has taken these over. One that was closed is opened again."""
    cause = history[incident]
    taken = [
        each for view in views for each in (DroppedView(view.dataset, view.impact or Impact()), *view.dropped_views)
    ]
    cause = replace(
        cause if is_many else released(cause),
        dropped_views=tuple({each.dataset: each for each in (*cause.dropped_views, *taken)}.values()),
        dismissed=cause.dismissed and not any(each.impact.assets for each in taken),
        risk=None,
    )
    if cause.closed:
        cause = replace(cause, closed=None, phase=Phase.SUPERSEDED if history.after(cause) else cause.phase)
    names = ", ".join(short_name(each.dataset) for each in taken)
    return history.put(due_at(cause, now), f"{names} went with it, which needs no incident of its own")


def without_own_incident(history: History, incident: str, cause: IncidentRecord) -> History:
    """A view's history once `cause` has taken it over."""
    history = replace(history, dataset=replace(history.dataset, dropped_with=cause.dataset))
    return history.discard(replace(history[incident], dropped_views=()), f"it went with incident {cause.id}")


def explains_its_views(record: IncidentRecord) -> bool:
    """Not once its own change is undone, or turns out to be no drop."""
    return _is_drop(record) and (record.dismissed or not record.is_cancelled)


def with_own_incident(history: History, now: int) -> History:
    """A view's history once it is gone and no other incident explains that any more."""
    record = history.current or history.new_record(now, history.dataset.schema)
    record = replace(record, inbox=record.inbox or Unsettled(0, removed=True))  # it has long been quiet
    return history.put(record, "it is still gone, and the incident that it went with is undone")


def removal_of(view: DroppedView, cause: IncidentRecord) -> DatasetChange:
    """For a walk from the view. The repositories are not asked to follow it."""
    change = TableChange(short_name(view.dataset), (Change(Kind.DROP_TABLE),), platform=cause.net.platform)
    return DatasetChange(view.dataset, change, parts=())


def refreshed(view: DroppedView, walked: Impact) -> DroppedView:
    """The view after another walk. That reads the models again, but has no text search, and may have lost edges."""
    known = {*(asset.urn for asset in walked.assets), *walked.cleared}
    kept = (each for each in view.impact.assets if (each.kind == FILE or not each.repo) and each.urn not in known)
    return replace(view, impact=replace(walked, assets=(*walked.assets, *kept)))


def showing_views(record: IncidentRecord) -> IncidentRecord:
    """The record with its dropped views, and their readers, in its impact."""
    if record.impact is None:
        return record
    assets = {asset.urn: asset for asset in record.impact.assets}
    added = set()
    for view in record.dropped_views:
        path, reason = (record.dataset, view.dataset), f"it was dropped along with {_what_went(record)}"
        own = Asset(
            view.dataset, "dataset", short_name(view.dataset), path, Grade.CONFIRMED, Basis.TABLE_LINEAGE, reason
        )
        own = replace(own, parents=path[:1], owners=view.impact.owners)
        assets[view.dataset] = replace(assets.get(view.dataset, own), grade=Grade.CONFIRMED, reason=reason)
        for asset in (each for each in view.impact.assets if each.urn not in assets):
            assets[asset.urn] = replace(asset, path=(record.dataset, *asset.path))
            added.add(asset.urn)
    impact = replace(
        record.impact,
        assets=tuple(sorted(assets.values(), key=lambda asset: (asset.distance, asset.urn))),
        gaps=tuple(dict.fromkeys(chain(record.impact.gaps, *(view.impact.gaps for view in record.dropped_views)))),
        # The change itself does not reach them, so they are exposed only for as long as their view is gone.
        cleared=tuple(sorted({*record.impact.cleared, *added, *(view.dataset for view in record.dropped_views)})),
    )
    return record if impact == record.impact else replace(record, impact=impact)


def exposed_by_views(record: IncidentRecord) -> frozenset[str]:
    """The URNs of the readers of its dropped views. No repair protects them: the view has to be made again."""
    readers = (asset for view in record.dropped_views for asset in view.impact.assets if asset.kind != "assertion")
    return frozenset(asset.urn for asset in readers) - {view.dataset for view in record.dropped_views}


def _is_drop(record: IncidentRecord) -> bool:
    return _is_table_drop(record) or bool(_dropped_columns(record))


def _is_table_drop(record: IncidentRecord) -> bool:
    """The views of a table that has moved, or likely has, have successors of their own to find."""
    return record.net.is_removal or record.net.is_unlikely


def _dropped_columns(record: IncidentRecord) -> list[str]:
    changes = () if record.net.is_move else record.net.changes
    return [change.column for change in changes if change.kind is Kind.DROP or not change.certain]


def _what_went(record: IncidentRecord) -> str:
    return short_name(record.dataset) if record.net.is_gone else ", ".join(_dropped_columns(record)[:3])


def _stands(record: IncidentRecord, removed: Collection[str]) -> bool:
    """Whether its drop has been made and assessed, and has not been undone."""
    is_made = record.is_made or (record.is_open and is_mass_removal(record))
    is_back = record.net.is_gone and record.dataset not in removed
    return is_made and record.impact is not None and not (is_back or record.may_be_old)


def _may_be_dropped_view(record: IncidentRecord) -> bool:
    is_undecided = not record.dismissed and (record.closed is None or record.closed.state is State.HARMLESS)
    return record.net.is_removal and is_undecided and record.arrived is None


def _sources(cause: IncidentRecord) -> set[str]:
    siblings = cause.impact.siblings if cause.impact else ()
    return {cause.dataset, *siblings, *(view.dataset for view in cause.dropped_views)}


def _direct_readers(cause: IncidentRecord) -> Iterator[Asset]:
    sources, assets = _sources(cause), cause.impact.assets if cause.impact else ()
    return (asset for asset in assets if asset.kind == "dataset" and not sources.isdisjoint(asset.parents))


def _last_name(name: str) -> str:
    return name.rpartition(".")[2].lower()


def _took(cause: IncidentRecord, removal: IncidentRecord) -> bool:
    """Whether the drop in `cause` explains why a dataset was removed."""
    is_near = abs(cause.net.last_event - removal.net.last_event) <= _WINDOW
    is_same_warehouse = cause.incident.table_change.platform == removal.incident.table_change.platform
    view = removal.view
    if not (is_near and is_same_warehouse) or cause.dataset == removal.dataset:
        return False
    if is_mass_removal(cause) and not (view and view.is_certain):
        return False  # tables that read one another vanish together in an ingestion fault too
    if view and not _sources(cause).isdisjoint(view.upstreams):
        uses = not view.names or any(column.casefold() in view.names for column in _dropped_columns(cause))
        if _is_table_drop(cause) or uses or any(each.dataset in view.upstreams for each in cause.dropped_views):
            return True
    return bool(view or _is_table_drop(cause)) and any(_is(asset, removal.dataset) for asset in _direct_readers(cause))


def _is(asset: Asset, dataset: str) -> bool:
    """A walk finds a model whose dataset is already removed only as a file, by the name of its table."""
    return dataset in (asset.urn, *asset.siblings) if asset.in_catalog else ends_with(short_name(dataset), asset.name)
