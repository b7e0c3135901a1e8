import os
import select

import pytest

from cascade_action.config.settings import RepoConfig
from cascade_action.git.build import verify
from cascade_action.model.patch import Outcome, RunResult
from tests.forge.helpers import repair


@pytest.fixture
def run(checkout, remote):
    def run(command, **settings):
        repo = RepoConfig(name="analytics", url=remote.url, project_dir="dbt", verify_command=command, **settings)
        return verify(checkout, repair(checkout), repo)

    return run


def test_the_command_runs_on_the_patched_project(run):
    assert run("cat models/orders.sql") == RunResult(Outcome.PASSED, "select customer_id as user_id from orders")


def test_without_a_command_nothing_is_claimed(run):
    assert run(None) == RunResult(Outcome.NOT_RUN)
    assert run("no-such-program build").outcome is Outcome.NOT_RUN


def test_a_failure_shows_a_short_plain_tail(run):
    trial = run(r"seq 100000; printf '\033[31mError\033[0m in %s \377\n' $PWD >&2; exit 2")
    assert trial.outcome is Outcome.FAILED
    assert trial.detail.startswith("Exit status 2.\n99987\n")
    assert trial.detail.endswith("Error in ./dbt \ufffd")


def test_only_named_variables_are_passed_and_their_values_are_masked(run, monkeypatch):
    for name, value in {"GITHUB_TOKEN": "ghp_secret", "DBT_KEY": "first line\nsecond line", "THREADS": "4"}.items():
        monkeypatch.setenv(name, value)
    trial = run('echo "[$GITHUB_TOKEN] $THREADS $DBT_KEY"', verify_env=["DBT_KEY", "THREADS", "UNSET"])
    assert trial.detail == "[] 4 ***\n***"


@pytest.mark.parametrize("name", ["FORGE_TOKEN", "DATAHUB_GMS_TOKEN"])
def test_cascades_own_tokens_are_not_passed_even_when_named(run, monkeypatch, name):
    monkeypatch.setenv("FORGE_TOKEN", "ghp_secret")
    monkeypatch.setenv("DATAHUB_GMS_TOKEN", "other")
    trial = run("true", verify_env=[name], forge={"type": "local", "token": "ghp_secret"})
    assert trial.outcome is Outcome.NOT_RUN
    assert f"Take {name} out of `verify_env`" in trial.detail


@pytest.mark.parametrize(("ending", "outcome"), [("wait", Outcome.NOT_RUN), ("true", Outcome.PASSED)])
def test_nothing_that_the_command_started_is_left_running(run, tmp_path, ending, outcome):
    os.mkfifo(tmp_path / "alive")
    alive = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)
    trial = run(f"exec 3>{tmp_path}/alive; trap '' TERM; sleep 60 & trap - TERM; {ending}", verify_timeout_seconds=1)
    ended, _, _ = select.select([alive], [], [], 10)  # readable once its last writer is gone
    os.close(alive)
    assert (trial.outcome, ended) == (outcome, [alive])
