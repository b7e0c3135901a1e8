"""Runs a program with no terminal and a time limit, and ends everything that it started."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

_GRACE_SECONDS = 2


@contextmanager
def process_group(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Starts `command` in a group of its own, which is stopped if the block ends while it still runs."""
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                stop_group(process)


def stop_group(process: subprocess.Popen[bytes]) -> None:
    """Sends SIGTERM before SIGKILL, so that git can remove its lock files."""
    with suppress(ProcessLookupError, PermissionError):  # the group is gone; macOS says so with the second
        os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
        os.killpg(process.pid, signal.SIGKILL)
