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


def test_it_runs_again_for_an_edited_command_and_for_another_base():
    events = yaml.safe_load(WORKFLOW.read_text())[True]  # YAML reads `on` as that
    assert all("edited" in events[name]["types"] for name in ("issue_comment", "pull_request"))
    assert all(f"github.event.changes.{key}" in JOBS["allowed"]["if"] for key in ("body.from", "base"))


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


@pytest.mark.parametrize(
    ("event", "arguments"),
    [
        ({"NUMBER": "7"}, "--pr 7 --evidence /evidence.json"),
        ({"NUMBER": "7", "STACK": "true"}, "--pr 7 --evidence /evidence.json --stack"),
        (
            {
                "QUEUE_REF": "refs/heads/gh-readonly-queue/team/pr-1/pr-42-0a1b",
                "QUEUE_BASE": "0a1b",
                "QUEUE_HEAD": "2c",
            },
            "--pr 42 --evidence /evidence.json --queued 0a1b 2c",
        ),
    ],
)
def test_the_command_for_each_event(event, arguments):
    [step] = [step for step in JOBS["check"]["steps"] if step.get("name") == "Check"]
    script = f'cascade() {{ echo "$@"; }}\n{step["run"]}'
    done = subprocess.run([needs.program("bash"), "-ec", script], env=event, capture_output=True, text=True, check=True)
    assert done.stdout == f"check -c cascade.yaml {arguments}\n"
