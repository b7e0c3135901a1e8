"""What a change alters beside the queries of its models: hooks, settings, and code that Cascade does not run."""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from cascade_action.check.differences import suspects
from cascade_action.check.refusals.side import manifest_of
from cascade_action.check.revision import Revision
from cascade_action.repair.dbt.manifest.project_code import project_code, yaml_snapshots
from cascade_action.repair.dbt.project.layout import PACKAGE_LISTS, PROJECT_FILE, SETTINGS_FILES
from cascade_action.report.words import series
from cascade_action.util.groups import grouped

_NO_RUN = "whose effect no run can show"
_PACKAGE_FILES = (*PACKAGE_LISTS, "package-lock.yml")
_ACTION_IN_JAVASCRIPT = re.compile(rb"\b(?:publish|operate)\s*\(")  # Dataform's
_MODEL_IN_PYTHON = re.compile(rb"\bsqlmesh\b.*^\s*@model\b", re.DOTALL | re.MULTILINE)  # SQLMesh's


def gaps(base: Revision, head: Revision, changed: Collection[str]) -> Iterator[str]:
    """`changed` holds paths from `project_dir`."""
    yield from _of_nodes(base, head, changed)
    yield from _of_dbt_project(base, head, changed)
    for path in changed:
        if path in _PACKAGE_FILES:
            yield f"{path} changes, and the macros of packages are not compared"
        elif path == PROJECT_FILE and path not in head.project.files:
            yield f"{path} is removed, and dbt builds nothing without it"
        elif _writes_tables(base, path) or _writes_tables(head, path):
            yield f"{path} changes, and Cascade does not run such code"


def _of_nodes(base: Revision, head: Revision, changed: Collection[str]) -> Iterator[str]:
    """One for all the nodes with the same changed settings, as a line in dbt_project.yml may serve hundreds."""
    keys = sorted(suspects(base, head, changed) & base.nodes.keys() & head.nodes.keys())
    for names, paths in grouped((_other_settings(key, base, head), head.nodes[key].path) for key in keys).items():
        if names:
            yield f"{series(paths)} {'change' if paths[1:] else 'changes'} {', '.join(names)}, {_NO_RUN}"


def _other_settings(key: str, base: Revision, head: Revision) -> tuple[str, ...]:
    was, now = base.summary(key).settings, head.summary(key).settings
    return tuple(name for name in was if name in now and was[name] != now[name])


def _of_dbt_project(base: Revision, head: Revision, changed: Collection[str]) -> Iterator[str]:
    before, after = manifest_of(base.project), manifest_of(head.project)
    macro_paths = before.macro_paths | after.macro_paths
    if any(path in macro_paths or PurePosixPath(path).name in SETTINGS_FILES for path in changed):
        was, now = project_code(before), project_code(after)
        yield from (f"the change alters {name}, {_NO_RUN}" for name in was | now if was.get(name) != now.get(name))
    if any(path.endswith((".yml", ".yaml")) for path in changed):
        was, now = yaml_snapshots(before), yaml_snapshots(after)
        yield from (f"the change alters the snapshot {name}, {_NO_RUN}" for name in was if was[name] != now.get(name))


def _writes_tables(side: Revision, path: str) -> bool:
    """Whether Dataform or SQLMesh runs the file for more than a test, although it is no node."""
    files = side.project.files
    if path not in files or path in side.keys:
        return False
    if path.endswith(".py"):
        return _MODEL_IN_PYTHON.search(files[path]) is not None
    if path.endswith(".js"):
        root, folder, _ = f"/{path}".rpartition("/includes/")
        if not folder:
            return "/definitions/" in f"/{path}" and _ACTION_IN_JAVASCRIPT.search(files[path]) is not None
        scripts = (each for each in files if each.endswith(".js") and f"/{each}".startswith(f"{root}/definitions/"))
        return any(PurePosixPath(path).stem.encode() in files[each] and _writes_tables(side, each) for each in scripts)
    model = side.project.models.get(path)
    return model is not None and model.unique_id.startswith("file.") and not model.rules.counts_rows_only
