"""What the catalog should hold about each incident: its passport, the marks on assets, and moved documentation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from cascade_action import report
from cascade_action.config.settings import Config
from cascade_action.detect.nesting import Tree
from cascade_action.lifecycle.old_removals import awaits_a_reader
from cascade_action.model.change import Kind, move_among
from cascade_action.model.impact import Asset, below
from cascade_action.model.incident import Stage, State
from cascade_action.model.passport import CatalogRecord, ColumnMove, Marks, Properties, TableMove, Tag, passport_urn
from cascade_action.model.record import IncidentRecord, Phase, Published
from cascade_action.model.schema import Column, column_name, same_names


def deserves_passport(record: IncidentRecord) -> bool:
    """An added column leaves no trace in the catalog, unless it needed a repair."""
    if record.published or record.shown.state is State.HELD:
        return True
    if awaits_a_reader(record):
        return False
    breaking = any(change.breaking for change in record.net.changes)
    repaired = any(status.findings.changed or status.findings.leftovers for status in record.repos)
    return record.impact is not None and not record.is_cancelled and (breaking or repaired)


def urns_to_mark(record: IncidentRecord) -> set[str]:
    """Those that it marks now, and those whose marks it may have to take off."""
    earlier = record.published.marked if record.published else ()
    return {record.dataset, *earlier, *(asset.urn for asset in _still_affected(record))}


class MarkIndex:
    """Cascade's marks on each asset. It needs every open incident, and the closed ones on the assets asked about."""

    def __init__(self, records: Iterable[IncidentRecord]) -> None:
        self._claims: dict[str, list[tuple[IncidentRecord, Asset | None]]] = defaultdict(list)
        self._resolved: dict[str, IncidentRecord] = {}
        self.on = cache(self._marks_on)  # each of the incidents that reach an asset asks about it
        for record in records:
            if record.shown.state is State.RESOLVED and record.published:
                self._resolved[record.dataset] = record
            elif _is_marked(record):
                self._claims[record.dataset].append((record, None))
                for asset in _still_affected(record):
                    self._claims[asset.urn].append((record, asset))

    def _marks_on(self, urn: str) -> Marks:
        claims, resolved = self._claims.get(urn, ()), self._resolved.get(urn)
        tags = {Tag.IMPACTED if asset else Tag.BREAKING_PENDING for _, asset in claims}
        if any(asset and asset.kind == "mlModel" for _, asset in claims):
            tags.add(Tag.RETRAIN_SUGGESTED)
        if resolved and Tag.BREAKING_PENDING not in tags:
            tags.add(Tag.MIGRATED)
        # An asset has one set of properties: those of its own incident, else of the riskiest that reaches it.
        records = (record for record, _ in claims)
        shown = max(
            records, key=lambda each: (each.dataset == urn, each.risk.original if each.risk else 0), default=resolved
        )
        if shown is None:
            return Marks()
        decision, score = (shown.risk.decision.value, shown.risk.original) if shown.risk else (None, None)
        return Marks(frozenset(tags), Properties(passport_urn(shown.id), shown.shown.state.value, decision, score))


def catalog_record(record: IncidentRecord, marks: MarkIndex, config: Config) -> tuple[CatalogRecord, Published]:
    """What to write, and what to journal first so that it can be taken back."""
    last = record.published or Published()
    marked, moved, moves = tuple(sorted(urns_to_mark(record))), dict(last.moved), []
    links = tuple(status.pull_request.url for status in record.repos if status.pull_request)
    repoint = config.repoint_lineage and record.shown.state is State.RESOLVED
    assets = record.impact.assets if repoint and record.impact else ()
    readers = tuple(asset.urn for asset in assets if asset.kind == "dataset" and asset.in_catalog)
    siblings = record.impact.siblings if record.impact else ()
    # A column's descriptions, tags and terms follow it from name to name, and back if the rename is undone.
    for old, new in () if move_among(record.net.changes) else _successors(record):
        if record.is_cancelled and old.name not in moved:
            continue  # as for a dbt node's duplicate, whose table's incident makes the move
        if old.name.lower() != new.name.lower():
            moved[old.name], documentation = _path(new), (old.description, old.tags, old.terms)
            moves.append(ColumnMove(record.dataset, _path(old), _path(new), links, readers, *documentation, siblings))
        elif old.name in moved:
            moves.append(ColumnMove(record.dataset, moved[old.name], _path(new), siblings=siblings))
    passport, made = report.passport(record.incident, config.catalog_url, config.repos), record.made_change
    wanted = CatalogRecord(
        passport=replace(passport, change=made.change if made else None),
        marks={urn: marks.on(urn) for urn in marked},
        moves=tuple(moves),
        alarm=_is_marked(record) if config.raise_incidents and record.is_confirmed else None,
        table_move=_table_move(record, last),
    )
    return wanted, replace(last, marked=marked, moved=moved)


def _table_move(record: IncidentRecord, last: Published) -> TableMove | None:
    """Only for a move that is certain and has been made."""
    move = move_among(record.net.changes)
    if not (move and move.certain and record.net.successor) or not record.is_made:
        return None

    def documented(old: Column) -> Column:
        """A rename in place, before the table moved, has taken the documentation along."""
        path = last.moved.get(old.name)
        return replace(old, name=column_name(path), field_path=path) if path else old

    columns = tuple((documented(old), new.name) for old, new in _successors(record))
    return TableMove(record.dataset, record.net.successor, columns, record.impact.siblings if record.impact else ())


def _is_marked(record: IncidentRecord) -> bool:
    return record.is_confirmed and record.is_open and deserves_passport(record)


def _still_affected(record: IncidentRecord) -> list[Asset]:
    """Assets whose only way to the change is through a repaired repository are affected no longer."""
    if not (_is_marked(record) and record.impact):
        return []
    assets, repaired = record.impact.assets, {each.repo for each in record.repos if each.outcome is Stage.REPAIRED}
    known = {asset.urn for asset in assets}
    first = (asset for asset in assets if not asset.parents or not known.issuperset(asset.parents))
    affected = below(assets, (asset.urn for asset in first if asset.repo not in repaired))
    affected |= record.risk.exposed if record.risk else set()
    return [asset for asset in assets if asset.in_catalog and asset.urn in affected]


def _successors(record: IncidentRecord) -> Iterator[tuple[Column, Column]]:
    """Each column before a change that has been made, with the column that it is afterwards."""
    if record.phase in (Phase.NEW, Phase.PLANNED) or not record.net.schemas:
        return
    before, after = record.net.schemas[0], {column.name: column for column in record.net.schemas[-1]}
    # An undone incident keeps its changes only to be shown.
    changes = record.net.changes if before != record.net.schemas[-1] else ()
    renames = {each.column: each.to for each in changes if each.kind is Kind.RENAME and each.certain and each.to}
    follow = Tree(before).follow
    spelling = same_names((follow(column.name, renames) for column in before), after)
    for column in before:
        if name := spelling.get(follow(column.name, renames)):
            yield column, after[name]


def _path(column: Column) -> str:
    return column.field_path or column.name
