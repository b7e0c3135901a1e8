"""The manual's patches are the ones that Cascade makes.

A `diff` block holds whole files, each under a line `# path`. The engine gets the old side, within the shop of
`repair/shop.py`, and must give the new side. A comment before the block, such as `<!-- case: {drop: [coupon]} -->`,
adds that module's keys. The leftovers must be those of a `text` block straight after it, or none.
"""

import re
import shlex
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from cascade_action.cli import NEEDS_PERSON, main
from cascade_action.repair import repair
from cascade_action.repair.text_search import TextSearch
from cascade_action.repair.witness import Witness
from tests.repair import shop

DOCS = Path(__file__).parent.parent / "docs"
NAMES = "supported-code repairs dbt sql-scripts python notebooks dataframes lookml frameworks tables search dialects"
EXAMPLE = re.compile(
    r"^(?:<!-- case: (?P<keys>[^\n]*) -->\n)?```diff\n(?P<diff>.*?)^```\n(?:\n```text\n(?P<leftovers>.*?)^```)?",
    re.DOTALL | re.MULTILINE,
)


def examples():
    for name in NAMES.split():
        text = (DOCS / f"{name}.md").read_text("utf-8")
        for found in EXAMPLE.finditer(text):
            line = text.count("\n", 0, found.start()) + 1
            yield pytest.param(found, id=f"{name}.md:{line}")


def side(diff, sign):
    """The text of each file, before (-) or after (+)."""
    files = {}
    for section in re.split(r"^# ", diff, flags=re.MULTILINE)[1:]:
        path, *lines = section.rstrip("\n").split("\n")
        files[path] = "".join(f"{line[1:]}\n" for line in lines if line[:1] in (sign, " ", ""))
    return files


@pytest.mark.parametrize("example", list(examples()))
def test_a_patch_is_the_engines(example):
    before, after = side(example["diff"], "-"), side(example["diff"], "+")
    assert before
    files = {path: text.replace("@", "\\@") for path, text in before.items()}
    case = shop.Case(yaml.safe_load(example["keys"] or "{}") | {"files": files})

    patch = repair(case.project, case.changes, case.strategy)
    search = TextSearch(case.project.files, case.project.owners)
    searched = Witness(search, "", case.project, case.changes, patch).leftovers().values()

    assert before | shop.texts(patch) == after
    leftovers = [*patch.leftovers, *(each for found in searched for each in found)]
    printed = " ".join(f"{each.path}:{each.line}: needs a person: {each.reason}" for each in leftovers)
    assert printed.split() == (example["leftovers"] or "").split()


def test_the_run_of_fix_prints_what_is_shown(tmp_path, monkeypatch):
    session = re.search(r"^```console\n(.*?)^```", (DOCS / "repairs.md").read_text("utf-8"), re.DOTALL | re.MULTILINE)
    *listings, (command, shown) = (step.split("\n", 1) for step in session[1].split("$ ")[1:])
    for cat, text in listings:
        (tmp_path / cat.removeprefix("cat ")).write_text(text)
    monkeypatch.chdir(tmp_path)

    result = CliRunner().invoke(main, shlex.split(command)[1:])

    assert (result.exit_code, result.stdout + result.stderr) == (NEEDS_PERSON, shown)
