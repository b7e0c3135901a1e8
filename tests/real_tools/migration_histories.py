"""Sets Cascade's reading of each migration of a history against what it did to a real PostgreSQL."""

import json
from pathlib import Path
from typing import NamedTuple

from tests.support.migrations import read_change

DRIVER = Path(__file__).parent / "drivers" / "migrate.py"


class Outcome(NamedTuple):
    path: str
    happened: set
    read: set
    gaps: list


def outcomes(root, printed):
    """`printed` is the driver's output. Each migration is judged as the one new file, among those that ran before."""
    steps = [json.loads(line) for line in printed.splitlines() if line.startswith('{"path"')]
    history = {Path(step["path"]).resolve() for step in steps}
    folders = {folder for path in history for folder in path.parents[:3] if folder.is_relative_to(root)}
    # Their helpers and `apps.py`, without the migrations that a squashed one has stood in for.
    others = {path for folder in folders for path in folder.glob("*.py") if not path.name[0].isdigit()} - history
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in others}
    before = {}
    for step in steps:
        path, after = Path(step["path"]).resolve(), step["tables"]
        if root in path.parents:
            name = path.relative_to(root).as_posix()
            known = {table: dict(each["columns"].values()) for table, each in before.items()}
            tables, gaps = read_change(files, files := files | {name: path.read_bytes()}, known)
            yield Outcome(name, _lowered(_happened(before, after)), _lowered(_read(tables)), gaps)
        before = after


def _read(tables):
    for table in tables:
        for change in (each for each in table.changes if each.kind != "nullability"):
            to = change.to if change.kind in ("rename", "move_table") else ""
            yield table.table.removeprefix("public."), change.kind, change.column, to.removeprefix("public.")


def _happened(before, after):
    names = {table["oid"]: name for name, table in after.items()}
    for name, table in before.items():
        now = name if name in after else names.get(table["oid"])
        if now is None:
            yield name, "drop_table", "", ""
            continue
        if now != name:
            yield name, "move_table", "", now
        old, new = table["columns"], after[now]["columns"]
        if after[now]["oid"] != table["oid"]:  # another table in its place
            old, new = ({column[0]: column for column in each.values()} for each in (old, new))
        yield from ((name, "add", new[key][0], "") for key in new.keys() - old.keys())
        yield from ((name, "drop", old[key][0], "") for key in old.keys() - new.keys())
        for (was, old_type), (column, type_) in ((old[key], new[key]) for key in old.keys() & new.keys()):
            yield from [(name, "rename", was, column)] * (was != column) + [(name, "retype", was, "")] * (
                old_type != type_
            )


def _lowered(changes):
    return {" ".join(filter(None, change)).lower() for change in changes}
