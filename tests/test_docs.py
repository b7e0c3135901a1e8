"""The manual's `sh` blocks are run, the commands in its other blocks are parsed, and its links are followed."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from cascade_action.cli import COMMANDS, main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_the_examples_run_in_an_empty_folder(page, tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = "\n".join(blocks(page, "sh"))
    done = subprocess.run(["bash", "-euc", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_examples_that_need_a_server_use_real_commands_and_options():
    texts = [block for page in PAGES for block in blocks(page, "text")]
    lines = [line for text in texts for line in re.findall(r"^(?:\$ )?cascade (.*)", text.replace("\\\n", ""), re.M)]
    assert lines
    for line in lines:
        name, *arguments = shlex.split(line, comments=True)
        command = main.get_command(click.Context(main), name)
        known = {flag for parameter in command.params for flag in parameter.opts}
        assert {word for word in arguments if word.startswith("--")} <= known, line


def test_every_command_is_listed():
    listed = re.findall(r"^\| `(\w+)", (ROOT / "docs/commands.md").read_text(), re.MULTILINE)
    assert set(COMMANDS) <= set(listed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text()):
        path, _, anchor = target.partition("#")
        linked = page.parent / path if path else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), target


def test_the_readme_quotes_the_pull_request_as_it_is():
    real = "".join((ROOT / "fixtures/expected" / name).read_text() for name in ("analytics.md", "analytics.patch"))
    quoted = re.findall(r"^> ([-+] .*)", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert quoted
    assert [line for line in quoted if line not in real] == []
