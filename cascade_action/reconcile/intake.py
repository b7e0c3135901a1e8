"""The way in for events: keep what matters, durably, and do no network work."""

import json
import logging
from dataclasses import asdict

from cascade_action.catalog.embedded import EmbeddedCatalog
from cascade_action.config.settings import Config
from cascade_action.errors import CascadeError, Unavailable
from cascade_action.journal import Journal, Reject
from cascade_action.model.event import KEY, SCHEMA, STATUS, Event
from cascade_action.util import metrics

logger = logging.getLogger("datahub_actions.cascade")


class Intake:
    def __init__(self, config: Config, journal: Journal, embedded: EmbeddedCatalog | None, since: int) -> None:
        self._config = config
        self._journal = journal
        self._embedded = embedded
        self._since = since

    def receive(self, event: Event, now: int) -> None:
        """Raises only when the event could not be stored, so that the source delivers it again."""
        wanted = _tells_of_a_table(event) and event.time >= self._since and self._config.watches(event.urn)
        try:
            if self._embedded:
                self._embedded.apply(event)
        except Unavailable:
            raise
        except CascadeError as error:
            reject(self._journal, Reject(now, event.origin, str(error), json.dumps(asdict(event))))
            return
        if wanted:
            self._journal.append(event, now)
        metrics.EVENTS.labels("journalled" if wanted else "ignored").inc()


def reject(journal: Journal, rejected: Reject) -> None:
    logger.warning("%s: %s. It is kept in the journal and skipped.", rejected.origin, rejected.reason)
    metrics.EVENTS.labels("rejected").inc()
    journal.reject(rejected)


def _tells_of_a_table(event: Event) -> bool:
    # A hard delete shows only as a DELETE of the key; the DELETE of `status` that goes with it says nothing.
    if event.change_type == "DELETE":
        return event.aspect_name in (SCHEMA, KEY)
    return event.aspect_name in (SCHEMA, STATUS)
