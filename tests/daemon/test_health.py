"""The health endpoint, with the worker's real threads and a clock that jumps."""

import threading

import pytest
import requests

from cascade_action.reconcile import worker
from cascade_action.util import clock, metrics
from tests.support.company import RENAMED
from tests.support.loopback import free_port
from tests.support.waiting import until


def test_a_silent_journal_and_an_endless_pass_are_unhealthy(company, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: company.now)
    monkeypatch.setattr(worker, "HEARTBEAT", 50)
    daemon, port = worker.Worker(company.reconciler, on_death=pytest.fail), free_port()
    metrics.serve("127.0.0.1", port, daemon.problem)

    def health():
        response = requests.get(f"http://127.0.0.1:{port}/health", timeout=10)
        return response.status_code, response.text.strip()

    company.change(RENAMED)
    company.now += 3 * clock.MINUTE
    assert health() == (503, "the journal has not been reached for 3 minutes")

    at_work, go_on = threading.Event(), threading.Event()
    company.datahub.before("write", lambda: (at_work.set(), go_on.wait(60)))
    daemon.start()
    try:
        assert at_work.wait(60)
        assert health() == (200, "ok")
        company.now += 61 * clock.MINUTE
        until(lambda: health() == (503, "one pass has gone on for 61 minutes"))
        go_on.set()
        until(lambda: health() == (200, "ok"))
    finally:
        go_on.set()
        daemon.stop()
