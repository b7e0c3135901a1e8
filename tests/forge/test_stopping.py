"""A shutdown ends builds and git commands, which then have no result."""

import os
import select
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cascade_action.errors import Stopping
from cascade_action.git.process import ProcessRegistry

DETACHED = f"{sys.executable} -S -c 'import os, time; os.setsid(); print(flush=True); time.sleep(60)' & wait"
COMMAND = """
import sys
from cascade_action.cli.signals import ending_programs
from cascade_action.git.process import BUILDS
with ending_programs():
    BUILDS.run(["sh", "-c", "echo; sleep 60 & wait"], 60)
"""
# It polls, as Cascade does: a signal that comes just before a blocking read is not handled until the read ends.
FETCH = """
import select, sys, threading
from cascade_action.cli.signals import ending_programs
from cascade_action.git.command import Git
with ending_programs():
    threading.Thread(target=Git().run, args=["ls-remote", sys.argv[1]], daemon=True).start()
    while not select.select([sys.stdin], [], [], 0.1)[0]:
        pass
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


@pytest.mark.parametrize("end", [subprocess.Popen.terminate, subprocess.Popen.communicate], ids=["signal", "exit"])
def test_git_does_not_outlive_the_process_while_its_remote_hangs(end):
    with socket.create_server(("127.0.0.1", 0)) as remote:
        url = f"git://127.0.0.1:{remote.getsockname()[1]}/analytics.git"
        command = subprocess.Popen([sys.executable, "-c", FETCH, url], stdin=subprocess.PIPE)
        with command, remote.accept()[0] as connection, connection.makefile("rb") as received:
            connection.settimeout(10)
            assert received.read(4)
            end(command)
            assert b"git-upload-pack" in received.read()  # which returns only once git has hung up
