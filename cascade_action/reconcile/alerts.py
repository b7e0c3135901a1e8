"""Tells a chat channel when a person is needed."""

import logging
from collections.abc import Sequence

import requests

from cascade_action import report
from cascade_action.errors import Unavailable
from cascade_action.model.case import Case
from cascade_action.model.incident import State
from cascade_action.reconcile.docket import digest
from cascade_action.util import metrics

logger = logging.getLogger("datahub_actions.cascade")

_PER_MESSAGE = 5
_FAILURES_BEFORE_ALERT = 5
_TIMEOUT = 10


def send_alerts(cases: Sequence[Case], webhook: str, catalog_url: str | None) -> None:
    """One message a pass, however many incidents there are, and none for an incident that has no news."""
    for case in cases:
        case.alerted = case.alerted if _topic(case) else ""
    news = [case for case in cases if _topic(case) != case.alerted]
    if not news:
        return
    parts = [report.alert(case.incident, catalog_url) for case in news[:_PER_MESSAGE]]
    if len(news) > _PER_MESSAGE:
        parts.append(f"{len(news) - _PER_MESSAGE:,} more incidents need a person; see `cascade status`.")
    try:
        _post(webhook, "\n\n".join(parts))
    except Unavailable as error:
        logger.warning("%s; the alert is sent with the next pass", error)
        return
    for case in news:
        case.alerted = _topic(case)


def _topic(case: Case) -> str:
    state = case.incident.state
    if state is State.BLOCKED:
        return state if case.failures >= _FAILURES_BEFORE_ALERT else case.alerted
    return digest(state, case.incident.reason) if state in (State.NEEDS_PERSON, State.HELD) else ""


def _post(webhook: str, text: str) -> None:
    metrics.API_CALLS.labels("webhook").inc()
    try:
        answer = requests.post(webhook, json={"text": text}, timeout=_TIMEOUT, allow_redirects=False)
    except requests.RequestException as error:
        # The URL is a secret, and the error's own text would show it.
        raise Unavailable(f"webhook_url cannot be reached ({type(error).__name__})") from None
    if answer.status_code >= 300:
        raise Unavailable(f"webhook_url answered {answer.status_code}")
