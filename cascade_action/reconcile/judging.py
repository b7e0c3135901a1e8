"""Decides what a settled case's schemas mean: a change to believe, an ingestion fault to hold, or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.detect import Hints, net_changes, suspicion
from cascade_action.impact import DatasetFacts, describe
from cascade_action.model.case import Case, Fate
from cascade_action.model.change import Change, Kind
from cascade_action.model.incident import Stage
from cascade_action.model.schema import Schema
from cascade_action.model.urns import dataset_key, short_name
from cascade_action.reconcile.docket import Docket
from cascade_action.reconcile.estate import Estate
from cascade_action.reconcile.hearing import see, shape
from cascade_action.report.words import describe_changes
from cascade_action.util.clock import DAY

UNDONE = "the upstream change was undone"
_MANY_TABLES = 5  # this many vanishing together is more often a lost privilege or a changed filter than a migration
_TWIN_WINDOW = 90 * DAY
_REMOVAL = Change(Kind.DROP_TABLE, evidence=("the catalog marks the table as removed",))
_NO_PAST = "the table was deleted and made again, and Cascade never saw the columns that it had"
_VANISHING = (Kind.DROP, Kind.RENAME)


@dataclass
class Judge:
    docket: Docket
    config: Config
    catalog: Catalog
    estate: Estate

    def judge(self, cases: Sequence[Case]) -> dict[str, DatasetFacts]:
        """Returns what the catalog says of their datasets."""
        subjects = describe(self.catalog, {case.dataset for case in cases})
        self.docket.recall(urn for subject in subjects.values() for urn in (subject.urn, *subject.siblings))
        for case in cases:
            if not (case.superseded or case.incident.announced):
                subject = subjects[case.dataset]
                see(self.docket, case.dataset, subject.schema, subject.removed)
        vanished = [case for case in cases if case.removed and not (case.accepted or case.released)]
        if len(vanished) >= _MANY_TABLES:
            for case in vanished:
                case.hold = case.hold or f"{len(vanished)} tables vanished at once"
        for case in cases:
            if (case.stale or case.hold) and not case.incident.announced:
                self._reconsider(case, subjects[case.dataset])
        return subjects

    def _reconsider(self, case: Case, subject: DatasetFacts) -> None:
        if case.accepted and self._must_split(case, subject):
            case = self._split(case)
        believed, doubt = _believe(case)
        changes: tuple[Change, ...]
        if case.removed:
            changes, doubt = (_REMOVAL,), "" if case.released else case.hold
        else:
            changes = self._net_changes(case, believed, subject)
        if not (doubt or case.released or case.accepted):
            doubt = _disagreement(case, changes, subject)
        case.hold, case.stale = doubt, False
        case.pending = tuple(schema for schema in case.pending[-1:] if shape(schema) not in map(shape, believed[-1:]))
        case.amend(schemas=believed, platform=subject.platform)
        if not doubt or (case.accepted and believed):
            self._accept(case, changes)
        else:  # nothing is acted on, but people must see what is held
            case.amend(changes=changes if case.removed else self._net_changes(case, believed + case.pending, subject))

    def _accept(self, case: Case, changes: tuple[Change, ...]) -> None:
        earlier = case.incident.changes
        is_over = not changes or (_columns(earlier) and not _columns(changes))
        if is_over and (case.accepted or case.published):
            case.cancelled = UNDONE if case.accepted else "the catalog shows the table as it was"
        elif not changes:
            self.docket.forget(case)
        elif changes != earlier or not case.accepted:
            self.docket.note(case, f"{short_name(case.dataset)}: {describe_changes(changes, most=20)}")
            if _columns(earlier) - _columns(changes):
                case.amend(impact=None, risk=None)  # what was seen first was seen of another change
            if case.accepted:
                case.former_names = case.former_names | _new_names(earlier)
            case.dismissed = case.dismissed and _columns(changes) <= _columns(earlier)
            case.amend(changes=changes)
            case.accepted = True

    def _must_split(self, case: Case, subject: DatasetFacts) -> bool:
        """Events fold into an incident only while no repository has taken up the change as it stood."""
        incident, fates = case.incident, self.estate.fates(case)
        mended = Fate.MERGED in fates or any(each.stage is Stage.REPAIRED for each in incident.progress)
        if _REMOVAL in incident.changes:
            return False
        if case.removed:
            return mended
        step = self._net_changes(case, (*incident.schemas[-1:], *_believe(case)[0][-1:]), subject)
        if not step or mended:
            return bool(step)
        new_names = _new_names(incident.changes)
        if Fate.DECLINED in fates and _columns(step) - new_names.keys():
            return True  # a refusal covers the columns that it was about, and no others
        again = [change for change in step if change.may_need_edits and change.column in new_names]
        return bool(again) and self.estate.is_read(case, again)

    def _split(self, case: Case) -> Case:
        later = self.docket.open(case.dataset, case.last_event, case.incident.schemas[-1])
        later.pending, later.removed, later.released = case.pending, case.removed, case.released
        later.run_ids, later.due = case.run_ids, self.docket.now
        case.pending, case.removed, case.hold, case.stale, case.superseded = (), False, "", False, True
        self.docket.note(case, f"the table changed again, which is incident {later.id}")
        return later

    def _net_changes(self, case: Case, schemas: Sequence[Schema], subject: DatasetFacts) -> tuple[Change, ...]:
        return net_changes(schemas, self._hints(case, subject)) if len(schemas) > 1 else ()

    def _hints(self, case: Case, subject: DatasetFacts) -> Hints:
        history = (past for past in self.docket.history(case.dataset) if past is not case and past.accepted)
        earlier = [past.incident for past in history if not (past.incident.announced and past.cancelled)]
        confirmed = {old: new for past in earlier for old, new in past.answers.items() if new}
        return Hints(
            in_place=subject.in_place,
            declared=self.config.declared_renames(case.dataset),
            # A confirmed rename is remembered, and so is its reverse.
            answers={**{new: old for old, new in confirmed.items()}, **confirmed, **case.incident.answers},
            origins_before=subject.origins,
            origins_after=subject.origins,
            added_earlier={
                change.column
                for past in earlier
                for change in past.changes
                if change.kind is Kind.ADD and past.opened > case.incident.opened - _TWIN_WINDOW
            },
        )


def _believe(case: Case) -> tuple[tuple[Schema, ...], str]:
    """The believed schemas once the pending ones are weighed, and the doubt about the newest."""
    believed, doubt = list(case.incident.schemas), None
    for position, schema in enumerate(case.pending, 1):
        vouched_for = case.released and position == len(case.pending)
        doubt = None if vouched_for else suspicion(believed[-1], schema) if believed else _NO_PAST
        if not doubt:
            shapes = [shape(known) for known in believed]
            # Coming back to an earlier schema undoes every step since.
            del believed[shapes.index(shape(schema)) if shape(schema) in shapes else len(believed) :]
            believed.append(schema)
    return tuple(believed), doubt or ""


def warehouse_sibling(subject: DatasetFacts) -> str | None:
    """For a dbt node, the table whose schema is the authority."""
    return next((urn for urn in subject.sibling_schemas if not _is_dbt(urn)), None) if _is_dbt(subject.urn) else None


def _disagreement(case: Case, changes: Sequence[Change], subject: DatasetFacts) -> str:
    table = warehouse_sibling(subject)
    if table is None:
        return ""
    if case.removed:
        return "the dbt node is gone, but its table in the warehouse is not"
    present = {column.name.lower() for column in subject.sibling_schemas[table]}
    kept = [change.column for change in changes if change.kind in _VANISHING and change.column.lower() in present]
    return f"its table in the warehouse still has {', '.join(kept[:5])}" if kept else ""


def _is_dbt(urn: str) -> bool:
    key = dataset_key(urn)
    return key is not None and key.platform == "dbt"


def _new_names(changes: Sequence[Change]) -> dict[str, str]:
    """To the old ones."""
    return {change.to: change.column for change in changes if change.kind is Kind.RENAME and change.to}


def _columns(changes: Sequence[Change]) -> set[str]:
    return {change.column for change in changes if change.may_need_edits}
