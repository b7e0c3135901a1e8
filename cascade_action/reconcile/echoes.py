"""Recognises schema changes that are only the trace of an incident, or of one of Cascade's own patches."""

from collections.abc import Iterator, Mapping, Sequence

from cascade_action.detect import invert
from cascade_action.impact import AnalysedRepo, DatasetFacts, RepoFile
from cascade_action.model.case import Case, Echo
from cascade_action.model.change import Change, Kind
from cascade_action.model.impact import Asset
from cascade_action.model.incident import Stage, State
from cascade_action.model.urns import short_name
from cascade_action.reconcile.docket import Docket
from cascade_action.reconcile.judging import warehouse_sibling


def drop_twins(docket: Docket, newcomers: Sequence[Case], subjects: Mapping[str, DatasetFacts]) -> None:
    """A dbt node and its table are one dataset, so a change that both report is one incident: the table's."""
    for case in sorted(newcomers, key=lambda case: warehouse_sibling(subjects[case.dataset]) is None):
        table = warehouse_sibling(subjects[case.dataset])
        if table and (docket.tracked(table).schema is not None or not _vanishes(case)) and not case.released:
            _drop(docket, case, f"{short_name(table)} in the warehouse speaks for this dbt node")
            continue
        for other in (other for urn in subjects[case.dataset].siblings for other in docket.history(urn)):
            if other.accepted and other.is_open and _all_explained(case, other.incident.changes):
                _drop(docket, case, f"it is the same change as incident {other.id}")
                break


def drop_echoes(docket: Docket, newcomers: Sequence[Case], repositories: Sequence[AnalysedRepo]) -> None:
    if not any(map(_relevant, newcomers)):
        return
    for state in (State.RESOLVED, State.CANCELLED):
        docket.take(docket.journal.cases_in(state))
    upstream: dict[str, list[tuple[Case, Asset]]] = {}
    for case in docket:
        for asset in case.incident.impact.assets if case.incident.impact else ():
            for urn in (asset.urn, *asset.siblings):
                upstream.setdefault(urn, []).append((case, asset))
    new = {case.id for case in newcomers}
    for case in docket:
        causes = [(cause, asset) for cause, asset in upstream.get(case.dataset, ()) if docket.get(cause.id)]
        if case.id not in new:  # a view may be ingested before its table, but a merged repair cannot be taken back
            unmended = all(each.stage is not Stage.REPAIRED for each in case.incident.progress)
            causes = [(cause, asset) for cause, asset in causes if cause.id in new and unmended]
        if case.accepted and case.is_open and not case.incident.announced:
            expected = [(cause, change) for cause, asset in causes for change in _expected(cause, asset, repositories)]
            _drop_if_explained(docket, case, expected)


def _drop_if_explained(docket: Docket, case: Case, expected: Sequence[tuple[Case, Change]]) -> None:
    changes = _relevant(case)
    explained = {change: cause for change in changes for cause, each in expected if _explains(each, change)}
    if not changes or len(explained) < len(changes):
        return
    for change, cause in explained.items():
        cause.echoes += (Echo(case.dataset, change),)
    causes = {cause.id: cause for cause in explained.values()}
    for cause in causes.values():
        docket.note(cause, f"the schema of {short_name(case.dataset)} followed, which needs no incident of its own")
    _drop(docket, case, f"it is an echo of incident {', '.join(causes)}")


def _expected(cause: Case, asset: Asset, repositories: Sequence[AnalysedRepo]) -> Iterator[Change]:
    """The changes of one downstream dataset that would follow from an incident and have not come yet."""
    incident, names = cause.incident, (asset.urn, *asset.siblings)
    seen = [echo.change for echo in cause.echoes if echo.dataset in names]
    tables = {f".{short_name(urn).lower()}" for urn in names}
    patched = [
        change
        for progress in incident.progress
        for output in progress.findings.outputs
        if any(table.endswith(f".{output.table.lower()}") for table in tables)
        for change in output.changes
    ]
    carried = [change for change in incident.changes if not asset.columns or change.column.casefold() in asset.columns]
    if not incident.state.open:
        carried = [change for change in carried if _is_late(change, asset, repositories)]
    # A bridge, or the undoing of the change, brings the old columns back.
    for change in (*invert(seen), *patched, *carried):
        if not any(_explains(change, echo) for echo in seen):
            yield change


def _is_late(change: Change, asset: Asset, repositories: Sequence[AnalysedRepo]) -> bool:
    """After the incident, a like change is a model's own if its SQL says so, and otherwise a slow ingestion."""
    repository = next((each for each in repositories if each.config.name == asset.repo), None)
    return not (repository and asset.file and RepoFile(repository, asset.file).missing([change.column.casefold()]))


def _all_explained(case: Case, expectations: Sequence[Change]) -> bool:
    changes = _relevant(case)
    return bool(changes) and all(any(_explains(each, change) for each in expectations) for change in changes)


def _explains(expectation: Change, change: Change) -> bool:
    if expectation.column.lower() != change.column.lower():
        return False
    if expectation.kind is Kind.RENAME and change.kind is Kind.DROP:
        return True  # in a rebuilt table, a rename may read as a drop and an add
    if expectation.kind is Kind.RENAME is change.kind:
        return (expectation.to or "").lower() == (change.to or "").lower()
    return expectation.kind is change.kind


def _drop(docket: Docket, case: Case, reason: str) -> None:
    if case.published:
        case.cancelled = reason
    else:
        docket.forget(case)


def _relevant(case: Case) -> list[Change]:
    return [change for change in case.incident.changes if change.may_need_edits]


def _vanishes(case: Case) -> bool:
    return any(change.kind in (Kind.DROP, Kind.RENAME, Kind.DROP_TABLE) for change in case.incident.changes)
