"""One reconcile pass. `Pass.run` lists the steps in order."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from cascade_action.catalog.protocol import BadToken, Catalog
from cascade_action.catalog.writer import ensure_records
from cascade_action.config.settings import Config, Mode
from cascade_action.errors import CascadeError, Unavailable
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.impact import DatasetFacts, Limits, Rules, assess, exposed, score, union
from cascade_action.journal import Journal
from cascade_action.model.case import Case
from cascade_action.model.impact import Impact
from cascade_action.model.incident import State
from cascade_action.model.passport import WritebackPhase
from cascade_action.reconcile import schedule
from cascade_action.reconcile.alerts import send_alerts
from cascade_action.reconcile.demands import demand
from cascade_action.reconcile.docket import Docket
from cascade_action.reconcile.echoes import drop_echoes, drop_twins
from cascade_action.reconcile.estate import Estate
from cascade_action.reconcile.failures import explain
from cascade_action.reconcile.instructions import follow_instructions
from cascade_action.reconcile.judging import UNDONE, Judge
from cascade_action.reconcile.records import deserves_passport, prepare_records
from cascade_action.reconcile.states import state_of
from cascade_action.repair import Suggest

_BATCH = 2000  # newly settled incidents in one pass, which bounds its memory


@dataclass(frozen=True)
class Setting:
    """What stays the same from pass to pass."""

    config: Config
    journal: Journal
    catalog: Catalog
    remotes: Sequence[HostedRepo]
    rules: Rules
    suggest: Suggest | None = None


class Pass:
    def __init__(self, setting: Setting, now: int, everything: bool) -> None:
        """With `everything`, nothing waits for its timer or its back-off."""
        self._setting = setting
        self._config = setting.config
        self._everything = everything
        rehearsal = self._config.mode is Mode.DRY_RUN
        self._docket = Docket(setting.journal, now, rehearsal)
        self._proposals = setting.journal.proposals(rehearsal)
        self._estate = Estate(self._docket, setting.config, setting.catalog, self._proposals, setting.suggest)
        self._failed: dict[str, CascadeError] = {}  # by incident id
        self._subjects: dict[str, DatasetFacts] = {}

    def run(self) -> None:
        follow_instructions(self._docket, self._proposals)
        due = self._take_due_cases()
        self._estate.look_at(self._setting.remotes, ignore_back_off=self._everything)
        self._judge(due)
        self._assess()
        self._estate.propose(self._working())
        concluded = self._conclude()
        self._write_back(concluded)
        self._alert(concluded)
        self._schedule(concluded)

    def _take_due_cases(self) -> list[Case]:
        docket, journal, now = self._docket, self._setting.journal, self._docket.now
        batch = schedule.next_batch(journal.agenda(), self._config)
        if batch is not None and (self._everything or batch <= now):
            for case in docket.take(journal.quiet_cases(now - schedule.settle_time(self._config), _BATCH)):
                case.heard, case.due = None, now
        docket.take(journal.cases_at_work(due_by=None if self._everything else now))
        docket.take(journal.cases({incident for proposal in self._proposals for incident in proposal.incidents}))
        for case in docket if self._everything else ():
            case.due = None if case.due is None else now
        return [case for case in docket if self._is_due(case)]

    def _judge(self, due: Sequence[Case]) -> None:
        """What changed, given the catalog as it is now?"""
        cases = [case for case in due if case.heard is None and case.is_open]
        judge = Judge(self._docket, self._config, self._setting.catalog, self._estate)
        with self._blocking(cases):
            self._subjects = judge.judge(cases)
        if len(cases) > 1 and _may_concern_one(self._failed.get(cases[0].id)):
            self._failed.clear()  # one dataset that may not be read fails a whole call, so each is tried alone
            for case in cases:
                with self._blocking([case]):
                    self._subjects |= judge.judge([case])
        for case in self._working():
            if case.superseded and not any(change.may_need_edits for change in demand(case, self._docket).changes):
                case.cancelled = UNDONE
        drop_twins(self._docket, self._newcomers(), self._subjects)

    def _assess(self) -> None:
        """What does it touch? Only then can a change be known as another's echo, and be taken out of the repairs."""
        newcomers = self._newcomers()
        self._docket.recall(case.dataset for case in self._working())
        self._estate.survey(self._working())
        for case in filter(self._needs_assessing, self._working()):
            with self._blocking([case]):
                self._walk(case)
        drop_echoes(self._docket, newcomers, self._estate.repositories)
        self._estate.survey(self._working())
        for case in filter(self._needs_assessing, self._working()):
            self._weigh(case)
        self._docket.save()

    def _needs_assessing(self, case: Case) -> bool:
        if case.incident.risk is None or self._docket.has_news(case):
            return True
        # With a repository out of sight, a new look would know less than the last one did.
        return self._estate.is_whole and (self._is_due(case) or self._estate.has_moved(case))

    def _walk(self, case: Case) -> None:
        limits = Limits(self._config.max_depth, self._config.max_assets)
        change, repositories = demand(case, self._docket), self._estate.repositories
        impact = assess(self._setting.catalog, case.dataset, change, repositories, limits)
        case.amend(impact=union(case.incident.impact or Impact(), impact))

    def _weigh(self, case: Case) -> None:
        incident, repositories = case.incident, self._estate.repositories
        if incident.impact is not None:
            case.exposed = tuple(sorted(exposed(incident.impact, demand(case, self._docket), repositories)))
            patched = self._estate.repairs(case) or any(each.findings.changed for each in incident.progress)
            case.amend(risk=score(incident.impact, incident.changes, case.exposed, self._setting.rules, patched))

    def _conclude(self) -> list[Case]:
        """Derives the states. Returns the cases that were due or have news."""
        working = {case.id for case in self._working()}
        for case in self._docket:
            if case.id in self._failed:
                self._docket.enter(case, State.BLOCKED, str(self._failed[case.id]))
            elif case.id in working or case.cancelled or case.hold:
                self._docket.enter(case, *state_of(case))
        concluded = [case for case in self._docket if self._is_due(case) or self._docket.has_news(case)]
        for case in concluded:
            case.due = self._docket.now  # until it is scheduled anew, so that a restart finishes its record
        self._docket.save()
        return concluded

    def _write_back(self, concluded: Sequence[Case]) -> None:
        cases = [case for case in concluded if deserves_passport(case) and case.id not in self._failed]
        records = prepare_records(cases, self._docket, self._config)
        self._docket.save()  # first, so that after a crash Cascade knows which marks may be its own
        results = ensure_records(self._setting.catalog, records) if records else {}
        for case in cases:
            writeback = results[case.id]
            if writeback != case.incident.writeback:
                self._docket.note(
                    case, "; ".join((f"the passport is {writeback.phase}", *writeback.problems)), is_write=True
                )
            case.amend(writeback=writeback)

    def _alert(self, concluded: Sequence[Case]) -> None:
        if self._config.webhook_url and self._config.mode is Mode.APPLY:
            send_alerts(concluded, self._config.webhook_url.get_secret_value(), self._config.catalog_url)

    def _schedule(self, concluded: Sequence[Case]) -> None:
        now = self._docket.now
        for case in concluded:
            writeback, state = case.incident.writeback, case.incident.state
            failure = self._failed.get(case.id)
            unwritten = writeback is not None and writeback.phase is WritebackPhase.PENDING
            if state is State.BLOCKED or unwritten or (not state.open and self._estate.is_untidy(case)):
                case.failures += 1
                asker = failure if isinstance(failure, Unavailable) else writeback
                case.due = schedule.back_off(now, case.failures, asker.retry_after if asker else None)
                continue
            case.failures, case.due = 0, schedule.next_look(now, self._config) if state.open else None
            if state is State.HARMLESS and case.published and not case.second_look:
                case.second_look, case.due = True, now + schedule.SECOND_LOOK
        self._docket.save()

    def _is_due(self, case: Case) -> bool:
        return case.due is not None and case.due <= self._docket.now

    def _working(self) -> list[Case]:
        """The cases whose changes the repositories must follow."""
        return [
            case
            for case in self._docket
            if case.accepted and not case.cancelled and case.id not in self._failed
            if case.incident.state.open or (case.incident.state is State.HARMLESS and self._is_due(case))
            if case.incident.impact is not None or self._is_due(case)
        ]

    def _newcomers(self) -> list[Case]:
        return [case for case in self._working() if not case.incident.progress and case.dataset in self._subjects]

    @contextmanager
    def _blocking(self, cases: Sequence[Case]) -> Iterator[None]:
        """A failure blocks these cases and no others."""
        try:
            yield
        except Exception as error:  # noqa: BLE001 (it is shown as the reason)
            self._failed |= dict.fromkeys((case.id for case in cases), explain(error))


def _may_concern_one(failure: CascadeError | None) -> bool:
    return failure is not None and not isinstance(failure, Unavailable | BadToken)
