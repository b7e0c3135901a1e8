"""Takes confirmed incidents through a pass: their impact, risk, state and next due time."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from cascade_action.analysis import Analysis
from cascade_action.errors import Unavailable
from cascade_action.impact import RepoFile, union
from cascade_action.journal import key_of
from cascade_action.lifecycle import schedule
from cascade_action.lifecycle.derived_changes import causes_of, is_new, relevant_changes
from cascade_action.lifecycle.dropped_views import exposed_by_views
from cascade_action.lifecycle.history import History, cancelled, unconfirmed
from cascade_action.lifecycle.loaders import is_read_copy
from cascade_action.lifecycle.mass_removals import is_analysed
from cascade_action.lifecycle.old_removals import is_unread
from cascade_action.lifecycle.questions import (
    suggested_change,
    suggestions,
)
from cascade_action.lifecycle.required_changes import is_undone, pausing_flap, required_change, why_over
from cascade_action.lifecycle.states import conclude
from cascade_action.lifecycle.statuses import has_new_commits, lacks_repair
from cascade_action.model.change import DatasetChange
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.impact import Asset, Impact
from cascade_action.model.incident import State
from cascade_action.model.proposal import ProposalState
from cascade_action.model.record import IncidentRecord
from cascade_action.model.urns import short_name
from cascade_action.reconcile import loaders
from cascade_action.reconcile.dropped_views import attribute_views, follow_views
from cascade_action.reconcile.incident_failures import IncidentFailures
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.unit_of_work import UnitOfWork
from cascade_action.reconcile.walks import KnownWalks, walk_key
from cascade_action.util import metrics
from cascade_action.util.clock import DAY

_BATCH = 2000  # newly settled datasets in one pass, which bounds its memory
_LAG = 45 * DAY  # after an incident closes, within which even a monthly model's table follows


class IncidentReconciler:
    """Incidents are passed by id, since each step replaces their records."""

    def __init__(self, services: Services, work: UnitOfWork, walks: KnownWalks, failures: IncidentFailures) -> None:
        self._services, self._config, self._work, self._walks = services, services.config, work, walks
        self._walked: dict[str, tuple[str, DatasetChange]] = {}  # what its impact was found from
        self._failures = failures
        self._required: dict[str, tuple[History, DatasetChange]] = {}  # with the history that it was made from
        self._weighed: dict[str, set[str]] = {}  # the repositories that lacked a repair when its risk was scored

    def load(self, everything: bool) -> None:
        """Loads all that is under way. What has settled becomes due, and what is due is tried afresh."""
        work, journal, now = self._work, self._services.journal, self._work.now
        quiet_since, settled = now - schedule.settle_time(self._config), set()
        if everything or schedule.has_settled(journal.unsettled_span(), now, self._config):
            settled = set(journal.quiet_datasets(quiet_since, _BATCH))
        proposed = journal.datasets_of({incident for proposal in work.proposals for incident in proposal.incidents})
        work.load((*settled, *proposed, *journal.datasets_at_work()))
        for record in work:
            if record.dataset in settled and record.arrived is not None and record.arrived <= quiet_since:
                record = schedule.due_at(replace(record, inbox=replace(unconfirmed(record), arrived=None)), now)
            if record.is_due(now) or (everything and record.schedule.due is not None):
                work.put(schedule.due_at(replace(record, error=""), now))
            self._weighed[record.id] = _lacking(record)

    def choose_active(self) -> None:
        """Reopens a harmless incident for its second look, and cancels or pauses one that later ones have undone."""
        work = self._work
        for record in work:
            if record.closed and record.closed.state is State.HARMLESS and record.is_due(work.now):
                work.put(record := replace(record, closed=None))  # for its second look
            if record.risk and self._pausing_flap(record):
                work.put(replace(record, risk=None))  # it counted on repairs that are now withdrawn
            elif self._is_active(record):
                with self._failures.blocking(record.id):
                    if is_undone(work.history(record.dataset), record):
                        work.put(cancelled(record, why_over(work.history(record.dataset), record)))

    def required(self) -> dict[str, DatasetChange]:
        """What the repositories must follow, by incident."""
        required = {}
        for record in filter(self._is_active, self._work):
            with self._failures.blocking(record.id):
                history = self._work.history(record.dataset)
                if record.id not in self._required or self._required[record.id][0] is not history:
                    self._required[record.id] = history, required_change(history, record)
                required[record.id] = self._required[record.id][1]
        return required

    def suggested(self) -> dict[str, DatasetChange]:
        """What the drafts that ask questions must follow, by incident."""
        suggested = {}
        for incident in self.required() if self._config.questions == "pull_request" else ():
            with self._failures.blocking(incident):
                if suggestions(record := self._work[incident]):
                    suggested[incident] = suggested_change(self._work.history(record.dataset), record)
        return suggested

    def find_impact(self, analysis: Analysis, basis: str) -> None:
        """`basis` is a digest of what the analysis knows of the repositories."""
        commits = {name: repo.snapshot.commit for name, repo in analysis.repos.items()}
        for incident, change in self.required().items():
            record, unread = self._work[incident], analysis.unread_for(change)
            if record.risk and not (record.is_due(self._work.now) or has_new_commits(record, commits)):
                continue
            with self._failures.blocking(incident):
                inputs = key_of(basis, repr(analysis.rules), *sorted(unread)), change
                if record.risk and self._walks.has(incident, walk_key(*inputs, _lacking(record))):
                    self._walked[incident] = inputs
                    continue
                # With a repository out of reach, a new walk would know less than the last, unless another is new to it.
                if not (record.risk and unread) or any(record.status_in(name).outcome is None for name in commits):
                    metrics.WALKS.inc()
                    self._work.put(replace(record, impact=union(record.impact or Impact(), analysis.impact(change))))
                    self._walked[incident] = inputs
                self._weighed.pop(incident, None)

    def tell_copies(self, confirmed: Mapping[str, DatasetFacts]) -> bool:
        """Returns whether that gave any of their incidents something to confirm."""
        is_news = False
        for record in self._work:
            with self._failures.blocking(record.id):
                is_news |= loaders.tell_copies(record, self._work)
                if facts := confirmed.get(record.id):
                    is_news |= loaders.ask_upstream(record, facts, self._work, self._services.catalog)
        return is_news

    def hand_over_to_copies(self) -> None:
        for record in filter(self._is_active, self._work):
            with self._failures.blocking(record.id):
                if (copies := loaders.taken_over(record, self._work)) != record.copies:
                    self._work.put(replace(record, copies=copies))
                    self._weighed.pop(record.id, None)

    def mention_twins(self, analysis: Analysis, confirmed: Collection[str]) -> None:
        for record in filter(self._is_active, self._work):
            if record.shown.state is State.SETTLING or record.id in confirmed:
                with self._failures.blocking(record.id):
                    self._work.put(loaders.with_twins(record, analysis))

    def drop_derived(self, analysis: Analysis) -> None:
        """Drops incidents that only follow from others, such as that of a `select *` view on a changed table."""
        work = self._work
        if not any(is_new(record) and relevant_changes(record) for record in work):
            return
        work.load(work.journal.datasets_in(State.RESOLVED, State.CANCELLED, since=work.now - _LAG))
        upstream: dict[str, list[tuple[str, Asset]]] = {}
        for record in work:
            for asset in record.impact.assets if record.impact else ():
                for urn in (asset.urn, *asset.siblings):
                    upstream.setdefault(urn, []).append((record.id, asset))
        for incident in [record.id for record in work if record.is_open and record.dataset in upstream]:
            record = work[incident]
            found = [(work[cause], asset) for cause, asset in upstream[record.dataset] if cause in work]
            with self._failures.blocking(incident):
                found = [(cause, asset) for cause, asset in found if not is_read_copy(record, cause)]
                self._drop_if_derived(record, causes_of(record, found, partial(_lacks_column, analysis)))

    def follow_dropped_views(self, analysis: Analysis) -> None:
        unsearched = {incident for incident, change in self.required().items() if analysis.unread_for(change)}
        attribute_views(self._work, unsearched)
        for record in [record for record in self._work if record.dropped_views]:
            with self._failures.blocking(record.id):
                follow_views(record, self._work, None if analysis.failures else analysis.impact)

    def weigh(self, analysis: Analysis) -> None:
        """Scores the risk again wherever the impact, or the repairs that count, may have changed."""
        for incident, change in self.required().items():
            record, unread = self._work[incident], analysis.unread_for(change)
            lacking = _lacking(record) | {name for name in unread if record.status_in(name).outcome is None}
            if record.impact and (record.risk is None or self._weighed.get(incident) != lacking):
                with self._failures.blocking(incident):
                    earlier = record.risk.exposed if record.risk else ()
                    impact = replace(record.impact, cleared=record.impact.cleared + record.copies)
                    exposed = analysis.exposed(change, impact, lacking, earlier) | exposed_by_views(record)
                    was_patched = any(status.findings.changed for status in record.repos)
                    risk = analysis.risk(record.incident.table_change, record.impact, exposed, was_patched)
                    self._work.put(replace(record, risk=risk))
                    self._weighed[incident] = lacking

    def drop_old_removals(self) -> None:
        for record in filter(is_unread, self._work):
            reason = "nothing reads the table, and Cascade never saw it alive"
            self._work.update(self._work.history(record.dataset).discard(record, reason))

    def conclude(self) -> list[str]:
        """Derives the states. Returns the incidents that were due or have news."""
        work, concluded = self._work, []
        for record in work:
            done = conclude(record, self._pausing_flap(record))
            if done.is_due(work.now) or work.has_news(done):
                is_same_state = done.shown.state is record.shown.state
                note = "" if is_same_state else ": ".join(filter(None, (done.shown.state, done.shown.reason)))
                work.put(schedule.due_at(done, work.now), note)  # due, so that a restart finishes its record
                concluded.append(record.id)
            elif done is not record:
                work.put(done)
        work.save()
        return concluded

    def schedule(self, concluded: Sequence[str], busy: Collection[str]) -> None:
        work, down = self._work, {*self._services.journal.outages(), *busy}
        unfinished = (each for each in work.proposals if not each.finished)
        stuck = (each for each in unfinished if each.repo in down or each.state is ProposalState.WITHDRAWING)
        untidy = {incident for proposal in stuck for incident in proposal.incidents}
        for record in (work[incident] for incident in concluded):
            failure = self._failures.get(record.id)
            wait = failure.retry_after if isinstance(failure, Unavailable) else None
            due = schedule.next_due(record, work.now, self._config, record.id in untidy, wait)
            work.put(replace(record, schedule=due))
        work.save()
        walked = (each for each in self._walked if each in work and each not in self._failures)
        self._walks.save({each: walk_key(*self._walked[each], _lacking(work[each])) for each in walked})

    def _drop_if_derived(self, record: IncidentRecord, causes: Sequence[IncidentRecord]) -> None:
        note = f"the schema of {short_name(record.dataset)} followed, which needs no incident of its own"
        for cause in causes:
            self._work.put(cause, note)
        if causes:
            reason = f"it only follows from incident {', '.join(cause.id for cause in causes)}"
            self._work.update(self._work.history(record.dataset).discard(record, reason))

    def _is_active(self, record: IncidentRecord) -> bool:
        """Whether the repositories must follow it in this pass."""
        is_ready = record.impact is not None or record.is_due(self._work.now)
        return is_analysed(record) and is_ready and not (record.error or self._pausing_flap(record))

    def _pausing_flap(self, record: IncidentRecord) -> str:
        return pausing_flap(self._work.history(record.dataset), record)


def _lacking(record: IncidentRecord) -> set[str]:
    return {status.repo for status in record.repos if lacks_repair(status)}


def _lacks_column(analysis: Analysis, asset: Asset, column: str) -> bool:
    repo = analysis.repos.get(asset.repo or "")
    return bool(repo and asset.file and RepoFile(repo, asset.file).missing([column.casefold()]))
