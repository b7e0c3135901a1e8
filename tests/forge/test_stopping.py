"""A shutdown ends builds, which then have no result."""

import os
import select
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cascade_action.errors import Stopping
from cascade_action.git.process import ProcessRegistry

DETACHED = f"{sys.executable} -S -c 'import os, time; os.setsid(); print(flush=True); time.sleep(60)' & wait"
COMMAND = """
import sys
from cascade_action.cli.signals import BUILDS, ending_builds
with ending_builds():
    BUILDS.run(["sh", "-c", "echo; sleep 60 & wait"], 60)
"""


def has_no_writer(pipe):
    return bool(select.select([pipe], [], [], 10)[0]) and os.read(pipe, 1) == b""


def test_the_builds_of_all_threads_are_ended_with_their_children_and_no_other_starts():
    builds, (reader, writer) = ProcessRegistry(), os.pipe()
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(builds.run, ["sh", "-c", each], 60, stdout=writer) for each in ("echo; sleep 60", DETACHED)]
        assert [os.read(reader, 1) for _ in runs] == [b"\n", b"\n"]
        builds.stop()
    os.close(writer)
    assert has_no_writer(reader)
    os.close(reader)
    assert [type(run.exception()) for run in runs] == [Stopping, Stopping]
    with pytest.raises(Stopping):
        builds.run(["true"], 60)
    builds.resume()
    assert builds.run(["false"], 60) == 1


def test_a_command_that_is_terminated_takes_its_build_along():
    with subprocess.Popen([sys.executable, "-c", COMMAND], stdout=subprocess.PIPE, bufsize=0) as command:
        command.stdout.read(1)
        command.terminate()
        assert has_no_writer(command.stdout.fileno())
        assert command.wait() == -signal.SIGTERM
