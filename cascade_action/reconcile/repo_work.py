"""What one task has read from the journal about its repository, and its way back there."""

import logging
from collections.abc import Collection, Iterable

from cascade_action.model.incident import Moment
from cascade_action.model.proposal import Proposal
from cascade_action.model.record import IncidentRecord
from cascade_action.reconcile.services import Services

logger = logging.getLogger("datahub_actions.cascade")


class RepoWork:
    """It changes the repository's proposals, and only reads incidents."""

    def __init__(self, repo: str, services: Services, now: int) -> None:
        self.now = now
        self.records: dict[str, IncidentRecord] = {}
        self._services, self._journal = services, services.journal
        self._proposals = {each.branch: each for each in self._journal.proposals(services.dry_run, repo)}
        self._moments: list[tuple[str, Moment]] = []

    @property
    def proposals(self) -> list[Proposal]:
        return list(self._proposals.values())

    @property
    def unfinished(self) -> list[Proposal]:
        return [each for each in self._proposals.values() if not each.finished]

    def load(self, incidents: Collection[str]) -> None:
        self.records = {record.id: record for record in self._journal.records(incidents)}

    def is_outdated(self) -> bool:
        """Whether an incident has ended or changed since it was loaded."""
        now = {record.id: (record.closed, record.net.changes) for record in self._journal.records(self.records)}
        return any(now.get(each.id) != (each.closed, each.net.changes) for each in self.records.values())

    def note(self, incidents: Iterable[str], write: str) -> None:
        """It is saved with the next proposal."""
        for incident in (each for each in incidents if each in self.records):
            logger.info("[%s] %s", incident, text := self._services.told(write))
            self._moments.append((incident, Moment(self.now, text)))

    def save(self, *proposals: Proposal) -> None:
        """It also shows that the claim is still held, so call it before each effect."""
        changed = [each for each in proposals if each != self._proposals.get(each.branch)]
        with self._journal.transaction() as transaction:
            transaction.save_proposals(changed)
            transaction.note(self._moments)
        self._proposals |= {each.branch: each for each in changed}
        self._moments = []
