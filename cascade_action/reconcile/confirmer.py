"""Decides what has changed, from the journal and the catalog as it is now. The rules are in `lifecycle`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from cascade_action.errors import CascadeError
from cascade_action.impact import describe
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
from cascade_action.lifecycle.derived_changes import without_duplicate
from cascade_action.lifecycle.folding import fold_catalog
from cascade_action.lifecycle.history import unconfirmed
from cascade_action.lifecycle.merges import Uncertainty, is_deferred
from cascade_action.lifecycle.questions import (
    after_merge,
    is_denied,
    is_new_merge,
    merged_answer,
    with_certain,
)
from cascade_action.lifecycle.runs import precedents_by_dataset
from cascade_action.lifecycle.schema_moves import asked_way
from cascade_action.model.change import Change
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.move import Pairing
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.record import IncidentRecord, Phase
from cascade_action.model.schema import Json
from cascade_action.reconcile import moves
from cascade_action.reconcile.incident_failures import IncidentFailures
from cascade_action.reconcile.merges import AskRepos, settle_by_merges, wake_waiting
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.successors import SuccessorSearch
from cascade_action.reconcile.unit_of_work import UnitOfWork

_PROFILES = 10  # the newest of a dataset, among which one from before its change is looked for


class Confirmer:
    def __init__(self, services: Services, work: UnitOfWork, failures: IncidentFailures) -> None:
        self._services, self._config, self._work, self._failures = services, services.config, work, failures
        self.confirmed: dict[str, DatasetFacts] = {}  # by incident, in this pass

    def reverse_late_merges(self) -> None:
        work = self._work
        merged = (each for each in work.proposals if each.state is ProposalState.MERGED)
        for proposal, incident in [(one, each) for one in merged for each in one.incidents if each in work]:
            with self._failures.blocking(incident):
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
                with self._failures.blocking(record.id):
                    work.update(after_merge(work.history(record.dataset), record.id, draft, is_yes, work.now))
            if is_yes and (way := asked_way(records[0])) and not any(is_denied(draft, each) for each in records):
                with self._failures.blocking(records[0].id):
                    moves.answer_for_schema(work, merged_answer(draft, records[0]), way)

    def confirm(self, adoption: Callable[[IncidentRecord], Adoption], ask: AskRepos) -> None:
        wake_waiting(self._work)
        moves.wake_predecessors(self._work)
        work, settled = self._work, self._settled()
        facts = self._describe([record.id for record in settled])
        work.load(sibling for each in facts.values() for sibling in each.siblings)
        self._wake_waiting_nodes(
            facts[record.dataset] for record in settled if record.inbox and record.dataset in facts
        )
        for record in settled:
            if record.phase in (Phase.NEW, Phase.ACTIVE) and (now := facts.get(record.dataset)):
                with self._failures.blocking(record.id):
                    work.update(fold_catalog(work.history(record.dataset), now.schema, now.removed, work.now))
        pairings = self._pair(facts)
        facts |= self._describe([each.id for each in self._settled() if each.inbox and each.dataset not in facts])
        apparent = self._apparent_changes(self._to_confirm(facts), facts)
        if informed := settle_by_merges(
            work, self._uncertainties(facts, apparent, pairings), facts, ask, self._failures
        ):
            pairings = self._pair(facts) if pairings.keys() & informed else pairings
            apparent |= self._apparent_changes([each for each in self._to_confirm(facts) if each.id in informed], facts)
        settled = [record for record in self._to_confirm(facts) if not is_deferred(record)]
        removals = count_removals(record for record in settled if record.id not in pairings)
        precedents = precedents_by_dataset(apparent, work)
        # Tables come before dbt nodes, whose incidents may then be known as duplicates.
        for record in sorted(settled, key=lambda record: facts[record.dataset].warehouse_sibling is not None):
            with self._failures.blocking(record.id):
                known = self._circumstances(facts[record.dataset])
                if may_hide_rename(apparent.get(record.dataset, ())):
                    known = replace(known, precedents=precedents[record.dataset], profiles=self._profiles(record))
                known = replace(known, pairing=pairings.get(record.id))
                self._confirm(record, replace(known, adoption=adoption(record), removals=removals))
        moves.drop_following_nodes(work, facts)

    def _wake_waiting_nodes(self, changed: Iterable[DatasetFacts]) -> None:
        """The dbt nodes that were ingested before these tables."""
        work = self._work
        for node in [work.history(urn).current for table in changed for urn in table.siblings]:
            if node and node.arrived is None and unconfirmed(node).waits_for:
                work.put(schedule.due_at(node, work.now))

    def _describe(self, incidents: Sequence[str]) -> dict[str, DatasetFacts]:
        """What the catalog says, by dataset. An incident whose dataset cannot be read is blocked."""
        work, catalog = self._work, self._services.catalog
        facts = self._failures.in_batch(incidents, lambda ids: describe(catalog, {work[each].dataset for each in ids}))
        self._failures.block(incidents)
        return facts

    def _pair(self, facts: Mapping[str, DatasetFacts]) -> dict[str, Pairing]:
        """What the removed tables became, by incident. One whose successor cannot be looked for is blocked."""
        work, search = self._work, SuccessorSearch(self._services, self._work)
        moves.drop_following_nodes(work, facts)
        plans, removals = moves.due_plans(work), moves.due_removals(work)
        with self._failures.boundary(*plans):
            moves.follow_planned_moves(work, search, plans)
        found = self._failures.in_batch(removals, lambda ids: search.find({work[each].dataset for each in ids}))
        self._failures.block((*plans, *removals))
        return moves.take_pairings(work, [each for each in removals if each not in self._failures], found, facts)

    def _uncertainties(
        self,
        facts: Mapping[str, DatasetFacts],
        apparent: Mapping[str, Sequence[Change]],
        pairings: Mapping[str, Pairing],
    ) -> dict[str, Uncertainty]:
        """Also of the incidents that are asking already, since the merge may be seen after the change."""
        return {
            each.id: Uncertainty(each, facts[urn], apparent.get(urn, each.net.changes), pairings.get(each.id))
            for each in self._settled()
            if (urn := each.dataset) in facts
        }

    def _circumstances(self, facts: DatasetFacts) -> Circumstances:
        return Circumstances(facts, self._config.declared_renames(facts.urn), now=self._work.now)

    def _apparent_changes(
        self, settled: Sequence[IncidentRecord], facts: dict[str, DatasetFacts]
    ) -> dict[str, tuple[Change, ...]]:
        """What each dataset's own schemas show."""
        found = {}
        for record in settled:
            with self._failures.blocking(record.id):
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
        self.confirmed[record.id] = facts
        before = work.history(record.dataset)
        siblings = {urn: work.history(urn) for urn in facts.siblings}
        work.update(without_duplicate(before, confirm(before, record.id, known), facts, siblings))
        moves.hand_on_loaders_renames(work, record.dataset)
        for other in (other for history in siblings.values() for other in history.records):
            if other.closed and other.published and other.published.moved:  # its move may wait for this schema
                work.put(schedule.due_at(other, work.now))

    def _to_confirm(self, facts: Mapping[str, DatasetFacts]) -> list[IncidentRecord]:
        return [record for record in self._settled() if record.inbox and record.dataset in facts]

    def _settled(self) -> list[IncidentRecord]:
        """The open incidents that are due, and wait for no further event."""
        due = (record for record in self._work if record.is_due(self._work.now) and not record.error)
        return [record for record in due if record.is_open and record.arrived is None]
