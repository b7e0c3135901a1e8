"""The health endpoint, and Prometheus metrics, which join those of the Actions framework."""

from collections.abc import Callable, Iterable
from typing import cast
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import Counter, Gauge, Histogram, make_wsgi_app, start_http_server

from cascade_action.errors import CascadeError

HEALTH_PATH = "/health"

EVENTS = Counter("cascade_events", "Events received, by what became of them.", ["outcome"])
API_CALLS = Counter("cascade_api_calls", "HTTP requests sent.", ["service"])
REPAIRS = Counter("cascade_repairs", "Repairs of a repository that were worked out, and not found in the cache.")
WALKS = Counter("cascade_walks", "Lineage walks that were made, and not spared by the cache.")
MERGE_READINGS = Counter("cascade_merge_readings", "Searches of merged commits that were not spared by the cache.")
INCIDENTS = Gauge("cascade_incidents", "Incidents in the journal.", ["state"])
OLDEST_WORK = Gauge("cascade_oldest_work_seconds", "Age of the oldest event or incident that waits for Cascade.")
LAST_PASS = Gauge("cascade_last_pass_timestamp_seconds", "When the worker last finished a pass.")
EVENT_TO_PULL_REQUEST = Histogram(
    "cascade_event_to_pull_request_seconds",
    "Time from an incident's first event to its pull request.",
    buckets=(10, 30, 60, 90, 120, 300, 600, 1800, 3600, 6 * 3600, 24 * 3600),
)


def serve(host: str, port: int, problem: Callable[[], str]) -> None:
    """The metrics, and at `HEALTH_PATH` a 503 with the `problem` while there is one."""
    metrics = make_wsgi_app()

    def respond(request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if request["PATH_INFO"] != HEALTH_PATH:
            return cast(Iterable[bytes], metrics(request, start))
        found = problem()
        start("503 Service Unavailable" if found else "200 OK", [("Content-Type", "text/plain; charset=utf-8")])
        return [f"{found or 'ok'}\n".encode()]

    try:
        start_http_server(port, host)[0].set_app(respond)
    except OSError as error:
        raise CascadeError(f"metrics_port: cannot listen on {host}:{port}: {error.strerror}") from None
