"""Runs `witness.yml`, whose cases have the keys of `tests/repair/shop.py` and these:

left    "path:line" of each leftover that the witness adds to the engine's, before the merge and after it
blind   true to have the engine find no reader at all
fixed   files as a person then leaves them, after which nothing is left
"""

from pathlib import Path

import pytest
import yaml

from cascade_action.analysis import RepoSnapshot
from cascade_action.config.settings import Config, RepoConfig
from cascade_action.repair.dbt.format import DbtFormat
from cascade_action.repair.mixed_project import MixedProject
from tests.repair import shop

CASES = yaml.safe_load(Path(__file__).with_name("witness.yml").read_text())


def witnessed(case, files):
    """The patch, and the places that only the witness reports."""
    repo = RepoConfig(name="shop", url=".", dialect=case.spec.get("dialect", "duckdb"))
    snapshot = RepoSnapshot(repo, "", files, Config(strategy=case.strategy), shop.lookup(case.spec.get("tables")))
    patch = snapshot.repair(case.changes)
    found = [each for leftovers in snapshot.witness(tuple(case.changes)).leftovers().values() for each in leftovers]
    assert set(found) <= set(patch.leftovers)
    return patch, [f"{each.path}:{each.line}" for each in found]


@pytest.mark.parametrize("spec", CASES, ids=lambda spec: spec["name"])
def test_case(spec, monkeypatch):
    if spec.get("blind"):
        monkeypatch.setattr(MixedProject, "candidates", lambda *_: [])
        monkeypatch.setattr(DbtFormat, "other_repairs", lambda *_: [])
    case, expected = shop.Case(spec), spec.get("left", [])

    patch, left = witnessed(case, case.project.files)

    assert left == expected
    assert expected or not patch.leftovers
    merged = case.project.files | {edit.path: edit.after for edit in patch.edits}
    if patch.edits and not patch.outputs:
        assert len(witnessed(case, merged)[1]) == len(expected)
    if fixed := {path: shop.expanded(text).encode() for path, text in spec.get("fixed", {}).items()}:
        assert witnessed(case, merged | fixed)[0].leftovers == ()
