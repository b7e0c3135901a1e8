"""`datahub actions` itself, on a Kafka-protocol broker."""

import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
import requests

from tests.support import kafka
from tests.support.company import (
    BRIDGED_SQL,
    ORDERS,
    RENAMED,
    STAGING_FILE,
    USERS,
    USERS_RENAMED,
    envelope,
    schema_aspect,
)
from tests.support.loopback import free_port
from tests.support.waiting import until

PROGRAMS = Path(sys.executable).parent
QUICK_REBALANCE = {"session.timeout.ms": 3000, "heartbeat.interval.ms": 500}


@pytest.fixture
def broker(company):
    company.settings |= {"settle_seconds": 0.5, "since": "2020-01-01T00:00:00Z"}
    with kafka.start() as rig:
        yield rig


@contextmanager
def daemon(pipeline):
    with pipeline.with_suffix(".log").open("w") as log:
        process = subprocess.Popen(
            [PROGRAMS / "datahub", "actions", "-c", pipeline], stdout=log, stderr=log, cwd=pipeline.parent
        )
        process.log = lambda: pipeline.with_suffix(".log").read_text()
        try:
            yield process
        finally:
            process.kill()
            process.wait()


def publish(company, broker, columns, urn=ORDERS):
    broker.produce(envelope(company.ingest(urn, "schemaMetadata", schema_aspect(columns))))


def test_the_daemon_repairs_reports_and_stops_cleanly_in_mid_work(company, broker):
    port = company.settings["metrics_port"] = free_port()
    pipeline = company.pipeline_file(broker.source())
    at_work, go_on = threading.Event(), threading.Event()
    with daemon(pipeline) as process:
        too_old = replace(company.ingest(USERS, "status", {"removed": False}), time=1000, aspect='{"removed": true}')
        broker.produce(envelope(too_old), partition=0)
        broker.produce(envelope(company.ingest(ORDERS, "schemaMetadata", schema_aspect(RENAMED))), partition=0)
        until(lambda: company.passports() == [("proposed", "VERIFIED")])
        metrics = requests.get(f"http://127.0.0.1:{port}/metrics", timeout=10).text
        health = requests.get(f"http://127.0.0.1:{port}/health", timeout=10)
        status = subprocess.run(
            [PROGRAMS / "cascade", "status", "-c", pipeline], capture_output=True, text=True, check=True
        )

        company.datahub.before("write", lambda: (at_work.set(), go_on.wait(30)))
        publish(company, broker, USERS_RENAMED, USERS)
        assert at_work.wait(60)
        process.terminate()
        until(lambda: "Stopping" in process.log())
        go_on.set()
        assert process.wait(40) == 0

    assert company.proposed("finance", "models/known_orders.sql")
    assert company.passports() == [("proposed", "VERIFIED")] * 2
    assert 'cascade_events_total{outcome="journalled"} 1.0' in metrics
    assert 'cascade_events_total{outcome="ignored"} 1.0' in metrics
    assert "cascade_event_to_pull_request_seconds_count 2.0" in metrics
    assert (health.status_code, health.text) == (200, "ok\n")
    assert "heartbeat was" in status.stdout
    assert f"[{company.incident().id}] opened" in process.log()
    assert company.github.token not in process.log()


def test_two_replicas_build_at_once_and_one_takes_over_from_the_other(company, broker, postgres):
    company.settings |= {"journal_url": postgres.new_database(), "parallel_repos": 1}
    builds, finish, pipelines = company.folder / "builds", company.folder / "finish", []
    for repo in company.settings["repos"]:
        repo["verify_command"] = f"echo $PPID >> {builds}; until test -e {finish}; do sleep 0.1; done"
    for name in ("one", "two"):
        company.settings["state_dir"] = str(company.folder / name)
        pipelines.append(company.pipeline_file(broker.source(QUICK_REBALANCE), name))
    builds.touch()
    with daemon(pipelines[0]) as one, daemon(pipelines[1]) as two:
        until(lambda: all("now running" in process.log() for process in (one, two)))
        publish(company, broker, RENAMED)
        try:
            until(lambda: sorted(map(int, builds.read_text().split())) == sorted([one.pid, two.pid]))
            one.kill()
            assert one.wait(60) == -signal.SIGKILL
        finally:
            finish.touch()
        until(lambda: company.passports() == [("proposed", "VERIFIED")] and "working" not in company.stages().values())
        assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL

        publish(company, broker, USERS_RENAMED, USERS)
        until(lambda: company.passports() == [("proposed", "VERIFIED")] * 2)
    assert [len(repo.pulls) for repo in company.repos.values()] == [2, 1]
    assert builds.read_text().split()[2:] == [str(two.pid)] * 2


def test_the_process_exits_when_its_worker_dies(company, broker):
    company.change(RENAMED)
    company.wait(0)
    with company.journal.transaction() as transaction:
        transaction._connection.exec_driver_sql("update cascade_cases set body = '{}'")
    with daemon(company.pipeline_file(broker.source())) as process:
        assert process.wait(60) == 1
    assert "The worker has died" in process.log()


def test_a_wrong_key_is_refused_at_the_start_without_a_traceback(company):
    company.settings["setle_seconds"] = 1
    (company.folder / "events.jsonl").touch()
    with daemon(company.pipeline_file()) as process:
        assert process.wait(60) == 1
    assert "did you mean `settle_seconds`?" in process.log()
    assert "Traceback" not in process.log()
