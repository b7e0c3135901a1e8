"""Commands whose output goes somewhere awkward."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from cascade_action.demo import build

FULL_DISK = Path("/dev/full")


@pytest.fixture(scope="module")
def doctor(tmp_path_factory):
    pipeline = build(tmp_path_factory.mktemp("été"))

    def run(stdout, **variables):
        command = [Path(sys.executable).with_name("cascade"), "doctor", "-c", pipeline]
        return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | variables, check=False)

    return run


def test_a_narrow_locale_loses_no_letter(doctor):
    done = doctor(subprocess.PIPE, PYTHONIOENCODING="ascii", COLUMNS="300")
    assert (done.returncode, done.stderr) == (0, b"")
    assert "été" in done.stdout.decode()


def test_a_closed_pipe_ends_the_command_quietly(doctor):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        assert doctor(pipe).stderr == b""


@pytest.mark.skipif(not FULL_DISK.exists(), reason="needs /dev/full")
def test_a_full_disk_is_named(doctor):
    with FULL_DISK.open("wb") as full:
        done = doctor(full)
    assert done.returncode != 0
    assert done.stderr.startswith(b"Error: No space left on device\n")
