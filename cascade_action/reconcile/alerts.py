"""Tells a chat channel when a person is needed."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import requests

from cascade_action import report
from cascade_action.errors import Failures, Unavailable
from cascade_action.lifecycle.flaps import is_dismissed_flap
from cascade_action.lifecycle.schema_moves import asked_way
from cascade_action.model.incident import State
from cascade_action.model.record import IncidentRecord
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.unit_of_work import UnitOfWork
from cascade_action.util import metrics
from cascade_action.util.digest import digest

logger = logging.getLogger("datahub_actions.cascade")

_PER_MESSAGE = 5
_FAILURES_BEFORE_ALERT = 5
_TIMEOUT = 10


def send_alerts(incidents: Sequence[str], work: UnitOfWork, services: Services) -> None:
    """One message a pass, however many incidents there are, and none for an incident that has no news."""
    config, failures = services.config, Failures()
    if config.webhook_url is None or services.dry_run:
        return
    changed = [work[incident] for incident in incidents if _topic(work[incident]) != work[incident].alerted]
    told = {record.alerted for record in work if asked_way(record)}  # a table that joins a schema's move is no news
    if news := [record for record in changed if _topic(record) and _topic(record) not in told]:
        with failures.boundary("alert"):
            text = report.alerts([record.incident for record in news], config.catalog_url, _PER_MESSAGE)
            _post(config.webhook_url.get_secret_value(), text)
    if failures:
        logger.warning("%s; the alert is sent with the next pass", failures["alert"])
    for record in changed:
        if not (failures and _topic(record)):
            work.put(replace(record, alerted=_topic(record)))


def _topic(record: IncidentRecord) -> str:
    """A digest of what an alert would say; empty if there is nothing to say."""
    state = record.shown.state
    if state is State.BLOCKED:
        return state if record.schedule.failures >= _FAILURES_BEFORE_ALERT else record.alerted
    is_news = state in (State.NEEDS_PERSON, State.HELD) and not is_dismissed_flap(record)
    return digest(state, (state is State.NEEDS_PERSON and asked_way(record)) or record.shown.reason) if is_news else ""


def _post(webhook: str, text: str) -> None:
    metrics.API_CALLS.labels("webhook").inc()
    try:
        answer = requests.post(webhook, json={"text": text}, timeout=_TIMEOUT, allow_redirects=False)
    except requests.RequestException as error:
        # The URL is a secret, and the error's own text would show it.
        raise Unavailable(f"webhook_url cannot be reached ({type(error).__name__})") from None
    if answer.status_code >= 300:
        raise Unavailable(f"webhook_url answered {answer.status_code}")
