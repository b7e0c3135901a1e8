"""Edits to what dbt runs beside its models. Nothing shows whether it would take them, so each is a gap."""

from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from cascade_action.check.refusals.side import manifest_of
from cascade_action.check.revision import Revision
from cascade_action.repair.dbt.manifest.project_code import project_code, yaml_snapshots
from cascade_action.repair.dbt.project.layout import PACKAGE_LISTS, PROJECT_FILE, SETTINGS_FILES

NO_RUN = "whose effect no run can show"

_PACKAGE_FILES = (*PACKAGE_LISTS, "package-lock.yml")


def gaps(base: Revision, head: Revision, changed: Collection[str]) -> Iterator[str]:
    """`changed` holds paths from `project_dir`."""
    before, after = manifest_of(base.project), manifest_of(head.project)
    macro_paths = before.macro_paths | after.macro_paths
    if PROJECT_FILE in changed and PROJECT_FILE not in head.project.files:
        yield f"{PROJECT_FILE} is removed, and dbt builds nothing without it"
    for path in (each for each in changed if each in _PACKAGE_FILES):
        yield f"{path} changes, and the macros of packages are not compared"
    if any(path in macro_paths or PurePosixPath(path).name in SETTINGS_FILES for path in changed):
        was, now = project_code(before), project_code(after)
        yield from (f"the change alters {name}, {NO_RUN}" for name in was | now if was.get(name) != now.get(name))
    if any(path.endswith((".yml", ".yaml")) for path in changed):
        was, now = yaml_snapshots(before), yaml_snapshots(after)
        yield from (f"the change alters the snapshot {name}, {NO_RUN}" for name in was if was[name] != now.get(name))
