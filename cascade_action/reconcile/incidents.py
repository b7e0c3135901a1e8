"""Takes incidents through a pass. A failure blocks the incident that it concerns, and no other."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from cascade_action.analysis import Analysis
from cascade_action.errors import CascadeError, Failures, Unavailable
from cascade_action.impact import RepoFile, describe, union
from cascade_action.journal import key_of
from cascade_action.lifecycle import schedule
from cascade_action.lifecycle.confirmation import (
    Adoption,
    Circumstances,
    after_late_merge,
    apparent_changes,
    confirm,
    count_removals,
    may_hide_rename,
)
from cascade_action.lifecycle.derived_changes import causes_of, is_new, relevant_changes, without_duplicate
from cascade_action.lifecycle.dropped_views import exposed_by_views
from cascade_action.lifecycle.folding import fold_catalog
from cascade_action.lifecycle.history import History, cancelled, unconfirmed
from cascade_action.lifecycle.loaders import is_read_copy
from cascade_action.lifecycle.mass_removals import is_analysed
from cascade_action.lifecycle.old_removals import is_unread
from cascade_action.lifecycle.questions import (
    after_merge,
    is_denied,
    is_new_merge,
    merged_answer,
    suggested_change,
    suggestions,
    with_certain,
)
from cascade_action.lifecycle.required_changes import is_undone, required_change, why_over
from cascade_action.lifecycle.runs import precedents_by_dataset
from cascade_action.lifecycle.schema_moves import asked_way
from cascade_action.lifecycle.states import conclude
from cascade_action.lifecycle.statuses import has_moved, lacks_repair
from cascade_action.model.change import Change, DatasetChange
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.impact import Asset, Impact
from cascade_action.model.incident import State
from cascade_action.model.move import Pairing
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.record import IncidentRecord, Phase
from cascade_action.model.schema import Json
from cascade_action.model.urns import short_name
from cascade_action.reconcile import loaders, moves
from cascade_action.reconcile.dropped_views import attribute_views, follow_views
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.successors import SuccessorSearch
from cascade_action.reconcile.unit_of_work import UnitOfWork
from cascade_action.reconcile.walks import KnownWalks, walk_key
from cascade_action.util import metrics
from cascade_action.util.clock import DAY

_BATCH = 2000  # newly settled datasets in one pass, which bounds its memory
_LAG = 45 * DAY  # after an incident closes, within which even a monthly model's table follows
_PROFILES = 10  # the newest of a dataset, among which one from before its change is looked for


class IncidentReconciler:
    """Incidents are passed by id, since each step replaces their records."""

    def __init__(self, services: Services, work: UnitOfWork, walks: KnownWalks) -> None:
        self._services, self._config, self._work, self._walks = services, services.config, work, walks
        self._walked: dict[str, tuple[str, DatasetChange]] = {}  # what its impact was found from
        self._failures = Failures()
        self._confirmed: dict[str, DatasetFacts] = {}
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

    def reverse_late_merges(self) -> None:
        work = self._work
        merged = (each for each in work.proposals if each.state is ProposalState.MERGED)
        for proposal, incident in [(one, each) for one in merged for each in one.incidents if each in work]:
            with self._boundary(incident):
                record = work[incident]
                if proposal.asks and record.is_cancelled:  # so it is known what has to be taken back
                    work.put(with_certain(record, proposal.asks))
                if record.is_cancelled and record.net.is_move:
                    moves.reverse_late_move(work, record)
                work.update(after_late_merge(work.history(record.dataset), incident, work.now))

    def take_merged_answers(self, took_up: Callable[[Proposal], bool | None]) -> None:
        work = self._work
        for draft in (each for each in work.proposals if each.asks):
            records = [work[each] for each in draft.incidents if each in work and is_new_merge(draft, work[each])]
            if not records or (is_yes := took_up(draft)) is None:
                continue
            for record in records:
                with self._boundary(record.id):
                    work.update(after_merge(work.history(record.dataset), record.id, draft, is_yes, work.now))
            if is_yes and (way := asked_way(records[0])) and not any(is_denied(draft, each) for each in records):
                with self._boundary(records[0].id):
                    moves.answer_for_schema(work, merged_answer(draft, records[0]), way)

    def confirm(self, adoption: Callable[[IncidentRecord], Adoption]) -> None:
        """Decides what has changed, given the catalog as it is now."""
        moves.wake_predecessors(self._work)
        work, settled = self._work, self._settled()
        facts = self._describe([record.id for record in settled])
        work.load(sibling for each in facts.values() for sibling in each.siblings)
        for record in settled:
            if record.phase in (Phase.NEW, Phase.ACTIVE) and (now := facts.get(record.dataset)):
                with self._boundary(record.id):
                    work.update(fold_catalog(work.history(record.dataset), now.schema, now.removed, work.now))
        pairings = self._pair(facts)
        facts |= self._describe([each.id for each in self._settled() if each.inbox and each.dataset not in facts])
        settled = [record for record in self._settled() if record.inbox and record.dataset in facts]
        removals = count_removals(record for record in settled if record.id not in pairings)
        apparent = self._apparent_changes(settled, facts)
        precedents = precedents_by_dataset(apparent, work)
        # Tables come before dbt nodes, whose incidents may then be known as duplicates.
        for record in sorted(settled, key=lambda record: facts[record.dataset].warehouse_sibling is not None):
            with self._boundary(record.id):
                known = self._circumstances(facts[record.dataset])
                if may_hide_rename(apparent.get(record.dataset, ())):
                    known = replace(known, precedents=precedents[record.dataset], profiles=self._profiles(record))
                known = replace(known, pairing=pairings.get(record.id))
                self._confirm(record, replace(known, adoption=adoption(record), removals=removals))
        moves.drop_following_nodes(work, facts)

    def choose_active(self) -> None:
        """Reopens a harmless incident for its second look, and cancels one that later ones have undone."""
        work = self._work
        for record in work:
            if record.closed and record.closed.state is State.HARMLESS and record.is_due(work.now):
                work.put(record := replace(record, closed=None))  # for its second look
            if self._is_active(record):
                with self._boundary(record.id):
                    if is_undone(work.history(record.dataset), record):
                        work.put(cancelled(record, why_over(work.history(record.dataset), record)))

    def required(self) -> dict[str, DatasetChange]:
        """What the repositories must follow, by incident."""
        required = {}
        for record in filter(self._is_active, self._work):
            with self._boundary(record.id):
                history = self._work.history(record.dataset)
                if record.id not in self._required or self._required[record.id][0] is not history:
                    self._required[record.id] = history, required_change(history, record)
                required[record.id] = self._required[record.id][1]
        return required

    def suggested(self) -> dict[str, DatasetChange]:
        """What the drafts that ask questions must follow, by incident."""
        suggested = {}
        for incident in self.required() if self._config.questions == "pull_request" else ():
            with self._boundary(incident):
                if suggestions(record := self._work[incident]):
                    suggested[incident] = suggested_change(self._work.history(record.dataset), record)
        return suggested

    def find_impact(self, analysis: Analysis, basis: str) -> None:
        """`basis` is a digest of what the analysis knows of the repositories."""
        commits = {name: repo.snapshot.commit for name, repo in analysis.repos.items()}
        for incident, change in self.required().items():
            record, unread = self._work[incident], analysis.unread_for(change)
            if record.risk and not (record.is_due(self._work.now) or has_moved(record, commits)):
                continue
            with self._boundary(incident):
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

    def tell_copies(self) -> bool:
        """Returns whether that gave any of their incidents something to confirm."""
        is_news = False
        for record in self._work:
            with self._boundary(record.id):
                is_news |= loaders.tell_copies(record, self._work)
                if facts := self._confirmed.get(record.id):
                    is_news |= loaders.ask_upstream(record, facts, self._work, self._services.catalog)
        return is_news

    def hand_over_to_copies(self) -> None:
        for record in filter(self._is_active, self._work):
            with self._boundary(record.id):
                if (copies := loaders.taken_over(record, self._work)) != record.copies:
                    self._work.put(replace(record, copies=copies))
                    self._weighed.pop(record.id, None)

    def mention_twins(self, analysis: Analysis) -> None:
        for record in filter(self._is_active, self._work):
            if record.shown.state is State.SETTLING or record.id in self._confirmed:
                with self._boundary(record.id):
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
            with self._boundary(incident):
                found = [(cause, asset) for cause, asset in found if not is_read_copy(record, cause)]
                self._drop_if_derived(record, causes_of(record, found, partial(_lacks_column, analysis)))

    def follow_dropped_views(self, analysis: Analysis) -> None:
        unsearched = {incident for incident, change in self.required().items() if analysis.unread_for(change)}
        attribute_views(self._work, unsearched)
        for record in [record for record in self._work if record.dropped_views]:
            with self._boundary(record.id):
                follow_views(record, self._work, None if analysis.failures else analysis.impact)

    def weigh(self, analysis: Analysis) -> None:
        """Scores the risk again wherever the impact, or the repairs that count, may have changed."""
        for incident, change in self.required().items():
            record, unread = self._work[incident], analysis.unread_for(change)
            lacking = _lacking(record) | {name for name in unread if record.status_in(name).outcome is None}
            if record.impact and (record.risk is None or self._weighed.get(incident) != lacking):
                with self._boundary(incident):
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
            done = conclude(record)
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

    def _describe(self, incidents: Sequence[str]) -> dict[str, DatasetFacts]:
        """What the catalog says, by dataset. An incident whose dataset cannot be read is blocked."""
        work, catalog = self._work, self._services.catalog
        facts = self._failures.in_batch(incidents, lambda ids: describe(catalog, {work[each].dataset for each in ids}))
        for incident in self._failures.keys() & incidents:
            self._block(incident)
        return facts

    def _pair(self, facts: Mapping[str, DatasetFacts]) -> dict[str, Pairing]:
        """What the removed tables became, by incident. One whose successor cannot be looked for is blocked."""
        work, search = self._work, SuccessorSearch(self._services, self._work)
        moves.drop_following_nodes(work, facts)
        plans, removals = moves.due_plans(work), moves.due_removals(work)
        with self._failures.boundary(*plans):
            moves.follow_planned_moves(work, search, plans)
        found = self._failures.in_batch(removals, lambda ids: search.find({work[each].dataset for each in ids}))
        for incident in self._failures.keys() & {*plans, *removals}:
            self._block(incident)
        return moves.take_pairings(work, [each for each in removals if each not in self._failures], found, facts)

    def _circumstances(self, facts: DatasetFacts) -> Circumstances:
        return Circumstances(facts, self._config.declared_renames(facts.urn), now=self._work.now)

    def _apparent_changes(
        self, settled: Sequence[IncidentRecord], facts: dict[str, DatasetFacts]
    ) -> dict[str, tuple[Change, ...]]:
        """What each dataset's own schemas show."""
        found = {}
        for record in settled:
            with self._boundary(record.id):
                known = self._circumstances(facts[record.dataset])
                found[record.dataset] = apparent_changes(self._work.history(record.dataset), record.id, known)
        return found

    def _profiles(self, record: IncidentRecord) -> list[Json]:
        """Without them a rename stays a question, which is no reason to block the incident."""
        try:
            return self._services.catalog.series(record.dataset, "datasetProfile", _PROFILES)
        except CascadeError as error:
            self._work.note(record.id, f"the table's profiles, which may show a rename, could not be read: {error}")
            return []

    def _confirm(self, record: IncidentRecord, known: Circumstances) -> None:
        work, facts = self._work, known.facts
        repairs = (each for each in work.proposals if record.id in each.incidents and not each.asks)
        known = replace(known, declined=any(each.state is ProposalState.DECLINED for each in repairs))
        self._confirmed[record.id] = facts
        before = work.history(record.dataset)
        siblings = {urn: work.history(urn) for urn in facts.siblings}
        work.update(without_duplicate(before, confirm(before, record.id, known), facts, siblings))
        for other in (other for history in siblings.values() for other in history.records):
            if other.closed and other.published and other.published.moved:  # its move may wait for this schema
                work.put(schedule.due_at(other, work.now))

    def _drop_if_derived(self, record: IncidentRecord, causes: Sequence[IncidentRecord]) -> None:
        note = f"the schema of {short_name(record.dataset)} followed, which needs no incident of its own"
        for cause in causes:
            self._work.put(cause, note)
        if causes:
            reason = f"it only follows from incident {', '.join(cause.id for cause in causes)}"
            self._work.update(self._work.history(record.dataset).discard(record, reason))

    def _settled(self) -> list[IncidentRecord]:
        """The open incidents that are due, and wait for no further event."""
        due = (record for record in self._work if record.is_due(self._work.now) and not record.error)
        return [record for record in due if record.is_open and record.arrived is None]

    def _is_active(self, record: IncidentRecord) -> bool:
        """Whether the repositories must follow it in this pass."""
        is_ready = record.impact is not None or record.is_due(self._work.now)
        return is_analysed(record) and is_ready and not record.error

    @contextmanager
    def _boundary(self, incident: str) -> Iterator[None]:
        with self._failures.boundary(incident):
            yield
        if incident in self._failures and incident in self._work:
            self._block(incident)

    def _block(self, incident: str) -> None:
        self._work.put(replace(self._work[incident], error=str(self._failures[incident])))


def _lacking(record: IncidentRecord) -> set[str]:
    return {status.repo for status in record.repos if lacks_repair(status)}


def _lacks_column(analysis: Analysis, asset: Asset, column: str) -> bool:
    repo = analysis.repos.get(asset.repo or "")
    return bool(repo and asset.file and RepoFile(repo, asset.file).missing([column.casefold()]))
