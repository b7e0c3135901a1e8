"""Replays the demo's recorded events, and compares all that comes of them with fixtures/expected, byte for byte.

After a change that is meant, run this with CASCADE_REWRITE_EXPECTED=1 and review the diff.
"""

import os
import subprocess
from pathlib import Path

from click.testing import CliRunner

from cascade_action import demo
from cascade_action.cli import main
from cascade_action.config import pipeline_file

EXPECTED = Path(__file__).parents[1] / "fixtures" / "expected"
WITHOUT_GIT_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def cascade(*arguments):
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout_bytes


def artifacts(folder):
    config_path = demo.build(folder)
    config = pipeline_file.load(config_path).config
    cascade("replay", folder / demo.EVENTS, "-c", config_path)
    made = {
        "status.json": cascade("status", "--json", "-c", config_path),
        "export.json": cascade("export", "-c", config_path),
    }
    for repo in config.repos:
        log = ["git", "--git-dir", repo.url, "log", "--patch", "--decorate", "--branches", "--not", "main"]
        made[f"{repo.name}.patch"] = subprocess.check_output(log, env=os.environ | WITHOUT_GIT_SETTINGS)
        (description,) = (config.state_dir / "pull_requests" / repo.name).iterdir()
        made[f"{repo.name}.md"] = description.read_bytes()
    return {name: content.replace(folder.as_uri().encode(), b"file:///demo") for name, content in made.items()}


def test_the_recorded_events_give_the_expected_artifacts(tmp_path):
    made = artifacts(tmp_path)
    if os.environ.get("CASCADE_REWRITE_EXPECTED"):
        EXPECTED.mkdir(exist_ok=True)
        for name, content in made.items():
            (EXPECTED / name).write_bytes(content)
    assert sorted(made) == sorted(path.name for path in EXPECTED.iterdir())
    for name, content in made.items():
        assert content.decode() == (EXPECTED / name).read_bytes().decode(), name
