"""Cascade as a user runs it: `datahub actions` on the example pipeline, and the `cascade` command."""

import json
import re
import subprocess
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import yaml

from tests.end_to_end.programs import CASCADE_BIN, ROOT, TIMEOUT_SECONDS
from tests.support import loopback

PIPELINE = "cascade.yaml"
SETTLE_SECONDS = 1


class Daemon:
    def __init__(self, shell, process, broker, group, metrics_port):
        self._shell, self._process = shell, process
        self._broker, self._group, self._metrics_port = broker, group, metrics_port

    def incidents(self):
        return json.loads(self._shell.run(CASCADE_BIN / "cascade", "status", "--json", "-c", PIPELINE).stdout)

    def until(self, condition, what):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            assert self._process.poll() is None, f"the daemon exited before {what}"
            assert time.monotonic() < deadline, f"the time ran out before {what}"
            time.sleep(0.1)

    def catch_up(self, events):
        """Waits until that many events are read, and a whole pass has run since the last of them settled."""
        self.until(lambda: sum(self._broker.committed(self._group).values()) >= events, "it read every event")
        settled = time.time() + SETTLE_SECONDS
        self.until(lambda: self.last_pass() > settled, "a pass ended")
        ended = self.last_pass()  # that pass may have begun too early
        self.until(lambda: self.last_pass() > ended, "another pass ended")

    def last_pass(self):
        """When the worker last finished a pass, or 0."""
        with closing(HTTPConnection(loopback.HOST, self._metrics_port, timeout=TIMEOUT_SECONDS)) as connection:
            try:
                connection.request("GET", "/metrics")
            except ConnectionRefusedError:
                return 0
            metrics = connection.getresponse().read().decode()
        return float(re.search(r"^cascade_last_pass_timestamp_seconds (.*)", metrics, re.MULTILINE)[1])


@contextmanager
def running_daemon(shell, broker, repo):
    """`repo` is the one entry of `repos`. The daemon writes to the test's own output, which pytest shows on failure."""
    port = loopback.free_port()
    pipeline = yaml.safe_load((ROOT / "action_configs/kafka_github.yaml").read_text())
    pipeline["source"]["config"]["async_commit_interval"] = 200  # `catch_up` waits for the commit
    timers = {"settle_seconds": SETTLE_SECONDS, "sync_seconds": 3, "comment_seconds": 1}
    pipeline["action"]["config"] |= {
        "mode": "apply",
        "questions": "pull_request",
        "repos": [repo],
        "metrics_port": port,
        **timers,
    }
    pipeline["options"]["failed_events_dir"] = str(shell.folder / "failed_events")
    (shell.folder / PIPELINE).write_text(yaml.safe_dump(pipeline))

    command = [CASCADE_BIN / "datahub", "actions", "-c", PIPELINE]
    with subprocess.Popen(command, cwd=shell.folder, env=shell.environment) as process:
        try:
            daemon = Daemon(shell, process, broker, pipeline["name"], port)
            daemon.until(daemon.last_pass, "it started")  # it ignores events from before then
            yield daemon
        finally:
            process.kill()
