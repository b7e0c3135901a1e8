"""Runs the cases in `cases/`; `shop.py` describes their keys. Adding one needs no Python."""

import pytest

from cascade_action.repair import repair
from cascade_action.repair.text_search import TextSearch
from cascade_action.repair.witness import Witness
from cascade_action.sql.names import UNKNOWN
from tests.repair import shop


@pytest.mark.parametrize("spec", list(shop.case_specs()), ids=lambda spec: spec["name"])
def test_case(spec):
    case = shop.Case(spec)

    patch = repair(case.project, case.changes, case.strategy)

    assert shop.texts(patch) == case.after
    manual = [entry.split(": ", 1) for entry in spec.get("manual", [])]
    assert [f"{each.path}:{each.line}" for each in patch.leftovers] == [place for place, _ in manual], patch.leftovers
    for leftover, (_, words) in zip(patch.leftovers, manual, strict=True):
        assert words in leftover.reason
    assert sorted(output.table for output in patch.outputs) == spec.get("outputs", [])
    assert {path for path in case.after if path in case.project.models} <= {proof.path for proof in patch.proofs}
    for path, words in spec.get("reads", {}).items():
        assert words in next(proof.reads for proof in patch.proofs if proof.path == path)
    assert UNKNOWN not in repr((patch.leftovers, patch.proofs, [each.doubt for each in patch.readers])).lower()

    search = TextSearch(case.project.files, case.project.owners)
    witnessed = Witness(search, "", case.project, case.changes, patch).leftovers().values()
    searched = [each for found in witnessed for each in found if each.path in case.project.owners]
    assert [f"{each.path}:{each.line}" for each in searched] == spec.get("searched", []), searched

    again = repair(case.project.with_files({e.path: e.after for e in patch.edits}), case.changes, case.strategy)

    assert not again.edits
    assert manual or not again.leftovers
