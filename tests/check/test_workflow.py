import os
import subprocess
from importlib.resources import files

import pytest
import yaml

from tests.support import needs

WORKFLOW = files("cascade_action.check") / "workflow.yml"
JOBS = yaml.safe_load(WORKFLOW.read_text())["jobs"]


def test_actionlint_accepts_it():
    done = subprocess.run([needs.program("actionlint"), str(WORKFLOW)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def test_only_the_default_branch_is_checked_out_and_no_event_text_reaches_a_shell():
    steps = [step for job in JOBS.values() for step in job["steps"]]
    [checkout] = [step for step in steps if "checkout" in step.get("uses", "")]
    assert checkout["with"]["ref"] == "${{ github.event.repository.default_branch }}"
    assert not any("${{" in step.get("run", "") for step in steps)
    assert JOBS["check"]["needs"] == "allowed"


@pytest.mark.parametrize(
    ("permission", "source", "status"),
    [("write", "acme/dbt", 0), ("admin", "acme/dbt", 0), ("read", "acme/dbt", 1), ("write", "stranger/dbt", 1)],
)
def test_who_may_ask_for_a_stacked_repair(tmp_path, permission, source, status):
    gh = tmp_path / "gh"
    gh.write_text(f'#!/bin/sh\ncase "$2" in */permission) echo {permission};; *) echo {source};; esac\n')
    gh.chmod(0o755)
    variables = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "GITHUB_REPOSITORY": "acme/dbt"}
    script = JOBS["allowed"]["steps"][0]["run"]
    assert subprocess.run([needs.program("bash"), "-ec", script], env=variables, check=False).returncode == status
