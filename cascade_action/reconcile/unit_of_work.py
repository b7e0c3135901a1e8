"""What one pass has read from the journal and changed, and its way back there."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from cascade_action.journal import Journal, Transaction
from cascade_action.lifecycle.history import History
from cascade_action.model.incident import Incident, Moment
from cascade_action.model.patch import Coverage
from cascade_action.model.proposal import Proposal
from cascade_action.model.record import IncidentRecord, TrackedDataset

logger = logging.getLogger("datahub_actions.cascade")


class UnitOfWork:
    """Iterating gives the incidents that are loaded, the oldest first. Proposals are only read here."""

    def __init__(self, journal: Journal, now: int) -> None:
        self.journal = journal
        self.now = now
        self._histories: dict[str, History] = {}
        self._records: dict[str, IncidentRecord] = {}
        self._as_loaded: dict[str, IncidentRecord] = {}
        self._proposals: dict[str, dict[str, Proposal]] = defaultdict(dict)  # by repository and branch
        self._branches: dict[tuple[str, str], list[Proposal]] = {}  # by incident and repository
        self._as_saved: dict[str, History] = {}  # of the datasets that have changed since
        self._moments: list[tuple[str, Moment]] = []

    def __iter__(self) -> Iterator[IncidentRecord]:
        return iter(sorted(self._records.values(), key=lambda record: (record.opened, record.dataset)))

    def __getitem__(self, incident: str) -> IncidentRecord:
        return self._records[incident]

    def __contains__(self, incident: str) -> bool:
        return incident in self._records

    @property
    def proposals(self) -> list[Proposal]:
        return [proposal for own in self._proposals.values() for proposal in own.values()]

    def proposals_in(self, repo: str) -> list[Proposal]:
        return list(self._proposals.get(repo, {}).values())

    def proposals_of(self, incident: str, repo: str) -> list[Proposal]:
        return self._branches.get((incident, repo), [])

    def know_proposals(self, proposals: Iterable[Proposal]) -> None:
        """As the repositories' workers have left them."""
        for proposal in proposals:
            self._proposals[proposal.repo][proposal.branch] = proposal
        self._branches = {}
        for proposal in self.proposals:
            for incident in proposal.incidents:
                self._branches.setdefault((incident, proposal.repo), []).append(proposal)

    def load(self, datasets: Iterable[str]) -> None:
        """Reads these datasets' histories in one go. One that is here already stays as it is."""
        missing: dict[str, list[IncidentRecord]] = {urn: [] for urn in datasets if urn not in self._histories}
        for record in self.journal.records_on(missing):
            missing[record.dataset].append(record)
            self._records[record.id] = self._as_loaded[record.id] = record
        tracked = self.journal.tracked(missing)
        for urn, records in missing.items():
            self._histories[urn] = History(tracked.get(urn) or TrackedDataset(urn), tuple(records))

    def history(self, dataset: str) -> History:
        if dataset not in self._histories:
            self.load([dataset])
        return self._histories[dataset]

    def update(self, history: History) -> None:
        urn = history.dataset.urn
        self._as_saved.setdefault(urn, self._histories[urn])
        for record in self._histories[urn].records:
            del self._records[record.id]
        self._records |= {record.id: record for record in history.records}
        self._histories[urn] = replace(history, notes=())
        for incident, text in history.notes:
            self.note(incident, text)

    def put(self, record: IncidentRecord, note: str = "") -> None:
        self.update(self._histories[record.dataset].put(record, note))

    def note(self, incident: str, text: str) -> None:
        logger.info("[%s] %s", incident, text)
        self._moments.append((incident, Moment(self.now, text)))

    def has_news(self, record: IncidentRecord) -> bool:
        """Whether people would see a difference since it was loaded."""
        return _looks_different(record, self._as_loaded.get(record.id))

    def save(self) -> None:
        with self.saving():
            pass

    @contextmanager
    def saving(self) -> Iterator[Transaction]:
        """Saves all that has changed, in a transaction that the caller can add to."""
        saved = {record.id: record for history in self._as_saved.values() for record in history.records}
        changed = [r for urn in self._as_saved for r in self._histories[urn].records if r != saved.get(r.id)]
        for record in changed:
            if _looks_different(record, saved.get(record.id)):
                self.put(replace(record, updated=max(self.now, record.updated)))
        datasets = ((self._histories[urn].dataset, old.dataset) for urn, old in self._as_saved.items())
        with self.journal.transaction() as transaction:
            transaction.save_records([self[record.id] for record in changed], saved)
            transaction.save_tracked(new for new, old in datasets if new != old)
            transaction.forget_records(saved.keys() - self._records.keys())
            transaction.note([(incident, moment) for incident, moment in self._moments if incident in self])
            yield transaction
        self._as_saved, self._moments = {}, []


def _looks_different(record: IncidentRecord, earlier: IncidentRecord | None) -> bool:
    if earlier is None or earlier is record:
        return earlier is None
    if replace(record, schedule=earlier.schedule) == earlier:  # as after most looks
        return False
    return _news_in(record.incident) != _news_in(earlier.incident)


def _news_in(incident: Incident) -> Incident:
    """Without the commits and the counts of files, which an unrelated commit changes too."""
    progress = (replace(each, base="", coverage=each.coverage and Coverage()) for each in incident.progress)
    return replace(incident, writeback=None, progress=tuple(progress))
