"""The repair cases on real servers: the patched SQL on the new tables gives what the original gave on the old.

Each server gets the cases of its own dialect, and each case without a dialect whose original it can run.
"""

import pytest

from cascade_action.repair import repair
from tests.repair import shop
from tests.warehouses.builds import Unsuited, build

OWN_CASES = {"mariadb": "mysql", "clickhouse": "clickhouse"}
# The servers' tables are not made for the last three.
SPECS = [spec for spec in shop.case_specs() if spec.keys().isdisjoint(("manual", "derive", "begins", "ends"))]


def compare(server, spec, before):
    """Gives the patch. Nothing is compared if it leaves work to a person."""
    case = shop.Case(spec | {"dialect": server.dialect})
    patch = repair(case.project, case.changes, case.strategy)
    files = {**case.project.files, **{edit.path: edit.after for edit in patch.edits}}
    for flag, results in before.items() if not patch.leftovers else ():
        after = build(server, spec, files, changed=True, flag=flag)
        for name, old in results.items():
            new = after[name]
            if spec.keys() & {"drop", "add"} and old.columns:
                gone, added = set(old.columns) - set(new.columns), set(spec.get("add", ())) - set(old.columns)
                old, new = old.without(gone if "drop" in spec else ()), new.without(added)
            if any(output.table.endswith(name) for output in patch.outputs):
                old = old._replace(columns=new.columns)
            assert new == old, (spec["name"], shop.texts(patch))
    return patch


def originals(server, spec):
    files = shop.Case(spec).project.files
    flags = (False, True) if any(b"var(" in data for data in files.values()) else (False,)
    return {flag: build(server, spec, files, changed=False, flag=flag) for flag in flags}


def test_its_own_cases(server):
    specs = [spec for spec in SPECS if spec.get("dialect") == OWN_CASES[server.dialect]]
    patches = [compare(server, spec, originals(server, spec)) for spec in specs]
    assert specs
    assert not any(patch.leftovers for patch in patches)


@pytest.mark.parametrize("group", ["drops", "no_catalog", "other_changes", "propagate", "scopes"])
def test_the_cases_without_a_dialect(server, group):
    patches = []
    for spec in (spec for spec in SPECS if "dialect" not in spec and spec["name"].startswith(group)):
        try:
            before = originals(server, spec)
        except (Unsuited, server.Error):
            continue
        patches.append(compare(server, spec, before))
    assert any(patch.edits for patch in patches)
    assert sum(bool(patch.leftovers) for patch in patches) <= 1
