"""Recognises schema changes that are only the trace of an incident, or of one of Cascade's own patches."""

from collections.abc import Iterator, Mapping, Sequence

from cascade_action.detect import invert
from cascade_action.impact import Subject
from cascade_action.model.case import Case, Echo
from cascade_action.model.change import Change, Kind
from cascade_action.model.incident import State
from cascade_action.model.urns import short_name
from cascade_action.reconcile.docket import Docket
from cascade_action.reconcile.judging import warehouse_sibling


def drop_twins(docket: Docket, newcomers: Sequence[Case], subjects: Mapping[str, Subject]) -> None:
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


def drop_echoes(docket: Docket, newcomers: Sequence[Case], subjects: Mapping[str, Subject]) -> bool:
    """Returns whether there were any."""
    suspects = [case for case in newcomers if docket.get(case.id) and _relevant(case)]
    if not suspects:
        return False
    for state in (State.RESOLVED, State.CANCELLED):
        docket.take(docket.journal.cases_in(state))
    upstream: dict[str, list[Case]] = {}
    for case in docket:
        for asset in case.incident.impact.assets if case.incident.impact else ():
            for urn in (asset.urn, *asset.siblings):
                upstream.setdefault(urn, []).append(case)
    found = False
    for case in suspects:
        names = (case.dataset, *subjects[case.dataset].siblings)
        causes = [
            cause for urn in names for cause in upstream.get(urn, ()) if cause is not case and docket.get(cause.id)
        ]
        found |= _drop_if_echo(docket, case, causes, names)
    return found


def _drop_if_echo(docket: Docket, case: Case, causes: Sequence[Case], names: Sequence[str]) -> bool:
    expected = [(cause, change) for cause in causes for change in _expected(cause, names)]
    changes = _relevant(case)
    explained = {change: cause for change in changes for cause, each in expected if _explains(each, change)}
    if len(explained) < len(changes):
        return False
    for change, cause in explained.items():
        cause.echoes += (Echo(case.dataset, change),)
    for cause in {cause.id: cause for cause in explained.values()}.values():
        docket.note(cause, f"the schema of {short_name(case.dataset)} followed, which needs no incident of its own")
    _drop(docket, case, "it is an echo of another incident")
    return True


def _expected(cause: Case, names: Sequence[str]) -> Iterator[Change]:
    """The changes of one downstream dataset that would follow from an incident and have not come yet."""
    incident = cause.incident
    seen = [echo.change for echo in cause.echoes if echo.dataset in names]
    assets = [asset for asset in (incident.impact.assets if incident.impact else ()) if asset.urn in names]
    tables = {short_name(urn).lower() for urn in names}
    # A bridge, or the undoing of the change, brings the old columns back.
    yield from (back for back in invert(seen) if not any(_explains(back, echo) for echo in seen))
    unseen = [
        change
        for progress in incident.progress
        for output in progress.findings.outputs
        if any(f".{table}".endswith(f".{output.table.lower()}") for table in tables)
        for change in output.changes
    ]
    # Once it is mended, a model's columns no longer follow the source, so a like change is one of its own.
    if incident.state.open or not any(progress.findings.changed for progress in incident.progress):
        carried = {column.lower() for asset in assets for column in asset.columns}
        unseen += [change for change in incident.changes if not carried or change.column.lower() in carried]
    yield from (change for change in unseen if not any(_explains(change, echo) for echo in seen))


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
