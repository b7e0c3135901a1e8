"""Runs some files in a real tool: on the old table, then on the new one without and with Cascade's patch."""

import json
from pathlib import Path

from cascade_action.repair import repair
from tests.end_to_end.programs import Shell, installed
from tests.repair import shop

SIDES = ("before", "unpatched", "patched")
OFFLINE = {"PLOOMBER_STATS_ENABLED": "false", "PLOOMBER_VERSION_CHECK_DISABLED": "true", "SPARK_LOCAL_IP": "127.0.0.1"}
RENAME = "alter table raw.orders rename column user_id to customer_id"
LOADER = """alter table raw.orders add customer_id int;
update raw.orders set customer_id = user_id, user_id = null where amount > 9"""


def results(environment, tool, root, specs):
    """By each case's name and side. The tool starts once for all of them."""
    python, folders = installed(environment, "python"), {}
    for number, (name, spec) in enumerate(specs.items()):
        case = shop.Case({"plain": True} | spec)
        patch = repair(case.project, case.changes, case.strategy)
        assert patch.edits
        assert not patch.leftovers
        for side in SIDES:
            folder = folders[name, side] = root / f"{number}_{side}"
            folder.mkdir()
            edited = {edit.path: edit.after for edit in patch.edits if side == "patched"}
            for path, data in (dict(case.project.files) | edited).items():
                (folder / path).write_bytes(data)
            (folder / "change.sql").write_text("" if side == "before" else spec.get("ddl", RENAME))
    runner = Path(__file__).with_name("frames_run.py")
    printed = Shell(root, OFFLINE).run(python, runner, tool, *folders.values()).stdout
    return dict(zip(folders, json.loads(printed.splitlines()[-1]), strict=True))


def assert_repaired(found, name):
    before, unpatched, patched = (found[name, side] for side in SIDES)
    assert not before.startswith("failed"), before
    assert unpatched != before
    assert patched == before
