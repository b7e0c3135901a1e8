"""Works out what the catalog should hold about each incident: its passport, and the marks on assets."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from cascade_action import report
from cascade_action.config.settings import Config
from cascade_action.detect.nesting import follow
from cascade_action.model.case import Case
from cascade_action.model.change import Kind
from cascade_action.model.impact import Asset
from cascade_action.model.incident import Incident, Stage, State
from cascade_action.model.passport import CatalogRecord, ColumnMove, Marks, Properties, Tag, passport_urn
from cascade_action.model.schema import Column, Schema, same_names
from cascade_action.reconcile.docket import Docket


def deserves_passport(case: Case) -> bool:
    """An added column leaves no trace in the catalog, unless it needed a repair."""
    incident = case.incident
    if case.published or incident.state is State.HELD:
        return True
    breaking = any(change.breaking for change in incident.changes)
    repaired = any(each.findings.changed or each.findings.leftovers for each in incident.progress)
    return incident.impact is not None and not case.cancelled and (breaking or repaired)


def prepare_records(cases: Sequence[Case], docket: Docket, config: Config) -> list[CatalogRecord]:
    """Also notes on each case what is about to be written. The docket must hold every open case."""
    docket.recall(case.dataset for case in cases)
    claims = _claims(docket)
    touched = {case.id: {case.dataset, *case.marked, *(asset.urn for asset in _still_affected(case))} for case in cases}
    everything = set().union(*touched.values())
    docket.take(docket.journal.cases_on(everything - {case.dataset for case in cases}))
    latest = {case.dataset: case for case in docket if case.incident.state is State.RESOLVED and case.published}
    marks = {urn: _marks(urn, claims.get(urn, ()), latest.get(urn)) for urn in everything}
    records = []
    for case in cases:
        case.published, case.marked = True, tuple(sorted(touched[case.id]))
        records.append(
            CatalogRecord(
                passport=report.passport(case.incident, config.catalog_url),
                marks={urn: marks[urn] for urn in case.marked},
                moves=tuple(_moves(case, config)),
                alarm=_is_marked(case) if config.raise_incidents and case.accepted else None,
            )
        )
    return records


def _is_marked(case: Case) -> bool:
    return case.accepted and case.incident.state.open and deserves_passport(case)


def _claims(docket: Docket) -> dict[str, list[tuple[Case, Asset | None]]]:
    """By URN, the open cases that mark it: as their dataset, or as an affected asset."""
    claims: dict[str, list[tuple[Case, Asset | None]]] = defaultdict(list)
    for case in filter(_is_marked, docket):
        claims[case.dataset].append((case, None))
        for asset in _still_affected(case):
            claims[asset.urn].append((case, asset))
    return claims


def _marks(urn: str, claims: Collection[tuple[Case, Asset | None]], resolved: Case | None) -> Marks:
    tags = {Tag.IMPACTED if asset else Tag.BREAKING_PENDING for _, asset in claims}
    if any(asset and asset.kind == "mlModel" for _, asset in claims):
        tags.add(Tag.RETRAIN_SUGGESTED)
    if resolved and Tag.BREAKING_PENDING not in tags:
        tags.add(Tag.MIGRATED)
    # An asset has one set of properties: those of its own incident, else of the riskiest that reaches it.
    cases = [case for case, _ in claims]
    case = max(cases, key=lambda case: (case.dataset == urn, _risk(case.incident)), default=resolved)
    if case is None:
        return Marks()
    risk = case.incident.risk
    decision, score = (risk.decision.value, risk.original) if risk else (None, None)
    return Marks(frozenset(tags), Properties(passport_urn(case.id), case.incident.state.value, decision, score))


def _risk(incident: Incident) -> int:
    return incident.risk.original if incident.risk else 0


def _still_affected(case: Case) -> list[Asset]:
    """Assets whose only way to the change is through a mended repository are affected no longer."""
    incident = case.incident
    if not (_is_marked(case) and incident.impact):
        return []
    mended = {each.repo for each in incident.progress if each.stage is Stage.REPAIRED}
    below: dict[str, list[Asset]] = defaultdict(list)
    for asset in incident.impact.assets:
        for parent in asset.parents:
            below[parent].append(asset)
    known = {asset.urn for asset in incident.impact.assets}
    first = [asset for asset in incident.impact.assets if not asset.parents or not known.issuperset(asset.parents)]
    frontier = [asset for asset in first if asset.repo not in mended]
    visited: set[str] = set()
    while frontier:
        asset = frontier.pop()
        if asset.urn not in visited:
            visited.add(asset.urn)
            frontier += below[asset.urn]
    visited.update(case.exposed)
    return [asset for asset in incident.impact.assets if asset.in_catalog and asset.urn in visited]


def _moves(case: Case, config: Config) -> Iterator[ColumnMove]:
    """A column's descriptions, tags and terms follow it from name to name, and back if the rename is undone."""
    incident = case.incident
    if incident.announced or not (case.accepted and incident.schemas):
        return
    before, after = incident.schemas[0], incident.schemas[-1]
    renames = {c.column: c.to for c in incident.changes if c.kind is Kind.RENAME and c.certain and c.to}
    if before == after:
        renames = {}  # undone; a cancelled incident keeps its changes only to be shown
    links = tuple(each.pull_request.url for each in incident.progress if each.pull_request)
    repoint = config.repoint_lineage and incident.state is State.RESOLVED and incident.impact
    assets = incident.impact.assets if repoint and incident.impact else ()
    readers = tuple(asset.urn for asset in assets if asset.kind == "dataset" and asset.in_catalog)
    for old, new in _successors(before, after, renames):
        if old.name.lower() != new.name.lower():
            case.moved = {**case.moved, old.name: _path(new)}
            yield ColumnMove(case.dataset, _path(old), _path(new), links, readers, old.description, old.tags, old.terms)
        elif old.name in case.moved:
            yield ColumnMove(case.dataset, case.moved[old.name], _path(new))


def _successors(before: Schema, after: Schema, renames: Mapping[str, str]) -> Iterator[tuple[Column, Column]]:
    columns = {column.name: column for column in after}
    spelling = same_names((follow(column.name, renames) for column in before), columns)
    for column in before:
        if name := spelling.get(follow(column.name, renames)):
            yield column, columns[name]


def _path(column: Column) -> str:
    return column.field_path or column.name
