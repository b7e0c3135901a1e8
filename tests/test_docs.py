"""Runs the manual's `sh` blocks, compares its `output` blocks, parses its other commands and follows its links."""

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


def stale_quotes(page, output):
    """The lines of the page's `output` blocks that were not printed. Spacing is ignored, and … stands for any text."""
    printed = [" ".join(line.split()) for line in output.splitlines()]
    stale, is_quoted = [], False
    for number, line in enumerate(page.read_text().splitlines(), 1):
        if line.lstrip().startswith("```"):
            is_quoted = line.strip() == "```output"
        elif is_quoted and line.strip():
            pattern = ".*".join(map(re.escape, " ".join(line.split()).split("…")))
            if not any(re.fullmatch(pattern, each) for each in printed):
                stale.append(f"{page.name}:{number}: {line.strip()}")
    return stale


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|output)")], ids=lambda page: page.name)
def test_the_examples_run_in_an_empty_folder_and_print_what_is_quoted(page, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "COLUMNS": "300"}  # so that no line wraps
    script = "\n".join(blocks(page, "sh"))
    done = subprocess.run(["bash", "-euc", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    print(done.stdout)  # pytest shows it after a failure, to copy the new lines from
    stale = stale_quotes(page, click.unstyle(done.stdout))
    assert not stale, "These lines are quoted, but were not printed:\n" + "\n".join(stale)


def test_a_stale_quote_is_named_by_its_line(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Prose\n```output\n  risk:  91 (high)\nopened … in finance\nresolved\n```\nMore prose\n")
    output = "risk: 91 (high)\nopened #7 in finance\nunresolved\n"
    assert stale_quotes(page, output) == ["page.md:5: resolved"]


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
