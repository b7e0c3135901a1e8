"""Runs a program with no terminal and a time limit, and ends everything that it started."""

import atexit
import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from cascade_action.errors import Stopping

_GRACE_SECONDS = 2
_GONE = (ProcessLookupError, PermissionError)  # macOS says so with the second
_TERMINATED = (-signal.SIGTERM, 128 + signal.SIGTERM)  # a program's exit status, and its shell's
_SHUTDOWN_LAG_SECONDS = 5


def stop_groups(*processes: subprocess.Popen[bytes]) -> None:
    """Ends these and all that they started. SIGTERM comes before SIGKILL, so that git can remove its lock files."""
    groups, deadline = _groups_of({process.pid for process in processes}), time.monotonic() + _GRACE_SECONDS
    _send(groups, signal.SIGTERM)
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(deadline - time.monotonic(), 0))
    _send(groups, signal.SIGKILL)


class ProcessRegistry:
    """Programs that any thread may run, and that a shutdown ends all at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()  # held while a program starts, so that `stop` misses none
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopped = threading.Event()

    @contextmanager
    def started(self, command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
        """Starts `command` in a group of its own, which is stopped if the block ends while it still runs.

        Raises `Stopping` for a program that `stop` ended or prevented.
        """
        with self._lock:
            self._check()
            process = subprocess.Popen(command, start_new_session=True, **options)
            self._running.add(process)
        with process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    stop_groups(process)
                with self._lock:
                    self._running.remove(process)
        self._check()

    def run(self, command: Sequence[str], timeout: float, **options: Any) -> int | None:
        """The exit status, or None if time ran out. It also ends what the program left in the background."""
        with self.started(command, **options) as process:
            try:
                status = process.wait(timeout)
            except subprocess.TimeoutExpired:
                status = None
            finally:
                stop_groups(process)
        # A supervisor such as systemd signals every process at once, so the program may hear of it first.
        self._check(_SHUTDOWN_LAG_SECONDS if status in _TERMINATED else 0)
        return status

    def stop(self) -> None:
        """Ends all that run, and lets no other start until `resume`. Not for a signal handler: it takes a lock."""
        self._stopped.set()
        with self._lock:
            running = list(self._running)
        if running:
            stop_groups(*running)

    def resume(self) -> None:
        self._stopped.clear()

    def _check(self, patience: float = 0) -> None:
        if self._stopped.wait(patience) if patience else self._stopped.is_set():
            raise Stopping("Cascade is stopping")


BUILDS = ProcessRegistry()
GIT_COMMANDS = ProcessRegistry()  # apart from the builds, as a shutdown lets a pass finish its pushes


@atexit.register
def stop_programs() -> None:
    """For the end of the process, which no program may outlive."""
    BUILDS.stop()
    GIT_COMMANDS.stop()


def resume_programs() -> None:
    BUILDS.resume()
    GIT_COMMANDS.resume()


def _groups_of(leaders: set[int]) -> set[int]:
    """The process groups of these sessions' members and descendants: `timeout` and `setsid` make their own."""
    import psutil  # slow to import, and seldom needed

    members = set()
    for pid in psutil.pids():
        with suppress(*_GONE):
            members |= {pid} if os.getsid(pid) in leaders else set()
    for pid in leaders & members:
        with suppress(psutil.Error):
            members |= {child.pid for child in psutil.Process(pid).children(recursive=True)}
    groups = set(leaders)
    for pid in members:
        with suppress(*_GONE):
            groups.add(os.getpgid(pid))
    return groups


def _send(groups: Iterable[int], number: signal.Signals) -> None:
    for group in groups:
        with suppress(*_GONE):
            os.killpg(group, number)
