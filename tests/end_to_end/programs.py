"""Finds and runs the programs of the end-to-end test."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support import needs

ROOT = Path(__file__).parents[2]
COMPANY = Path(__file__).parent / "company"
CASCADE_BIN = Path(sys.executable).parent
TIMEOUT_SECONDS = 300


def installed(environment, name):
    """A program in one of the environments that the Makefile makes under .venv."""
    if not (ROOT / ".venv" / f"{environment}.stamp").exists():
        needs.missing(f".venv/{environment} is not installed; run `make .venv/{environment}.stamp`")
    return ROOT / ".venv" / environment / "bin" / name


@dataclass(frozen=True)
class Shell:
    """A working folder and variables. Programs get none of the user's settings, proxies or credentials."""

    folder: Path
    variables: dict

    @property
    def environment(self):
        return {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "DATAHUB_TELEMETRY_ENABLED": "false",
            "DO_NOT_TRACK": "1",
            **self.variables,
        }

    def run(self, *command, check=True):
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
        )
        assert done.returncode == 0 or not check, f"{command} failed:\n{done.stdout}{done.stderr}"
        return done
