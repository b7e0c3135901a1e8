"""Prometheus metrics. They join the default registry, beside those of the Actions framework."""

from prometheus_client import Counter, Gauge, Histogram, start_http_server

from cascade_action.errors import CascadeError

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


def serve(host: str, port: int) -> None:
    try:
        start_http_server(port, host)
    except OSError as error:
        raise CascadeError(f"metrics_port: cannot listen on {host}:{port}: {error.strerror}") from None
