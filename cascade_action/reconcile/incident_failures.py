"""A failure blocks the incident that it concerns, and no other."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from cascade_action.errors import Failures
from cascade_action.reconcile.unit_of_work import UnitOfWork


class IncidentFailures(Failures):
    """Those of one pass, by incident."""

    def __init__(self, work: UnitOfWork) -> None:
        self._work = work

    @contextmanager
    def blocking(self, incident: str) -> Iterator[None]:
        """A `boundary` that also gives the incident its failure."""
        with self.boundary(incident):
            yield
        self.block([incident])

    def block(self, incidents: Iterable[str]) -> None:
        """Gives each of these that has failed its failure."""
        for incident in incidents:
            if incident in self and incident in self._work:
                self._work.put(replace(self._work[incident], error=str(self[incident])))
