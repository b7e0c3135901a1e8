"""A throwaway PostgreSQL server on loopback, started from the installed programs."""

import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support import loopback, needs

USER = "cascade"


class Postgres:
    def __init__(self, programs, port):
        self._programs = programs
        self._port = port
        self._numbers = itertools.count(1)

    def new_database(self):
        """The URL of an empty database."""
        name = f"test_{next(self._numbers)}"
        _run([self._programs / "createdb", "-h", "127.0.0.1", "-p", str(self._port), "-U", USER, name])
        return f"postgresql://{USER}@127.0.0.1:{self._port}/{name}"


@contextmanager
def running_postgres():
    programs, port = _programs(), loopback.free_port()
    # Not under pytest's folder, which another user may not enter.
    with tempfile.TemporaryDirectory(prefix="cascade-postgres-") as folder:
        owner = {"cwd": folder, **_give_away(folder)}
        data, log = Path(folder, "data"), Path(folder, "log")
        _run([programs / "initdb", "-D", data, "-U", USER, "-A", "trust", "-E", "UTF8", "--no-locale", "-N"], **owner)
        settings = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync=off"
        _run([programs / "pg_ctl", "start", "-w", "-D", data, "-l", log, "-o", settings], **owner)
        try:
            yield Postgres(programs, port)
        finally:
            _run([programs / "pg_ctl", "stop", "-w", "-D", data, "-m", "immediate"], **owner)


def _programs():
    """Debian keeps the server's programs off the PATH."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(initdb).resolve().parent if initdb else needs.missing("PostgreSQL's initdb is not installed")


def _give_away(folder):
    """PostgreSQL does not run as root. Returns the arguments that run a program as the folder's new owner."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _run(command, **how):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False, **how)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stdout}{done.stderr}")
