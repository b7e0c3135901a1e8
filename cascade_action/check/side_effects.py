"""What a change alters beside the queries of its models: hooks, settings, and code that Cascade does not run."""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from cascade_action.check.differences import suspects
from cascade_action.check.refusals import beside_models
from cascade_action.check.revision import Revision
from cascade_action.report.words import series
from cascade_action.util.groups import grouped

_ACTION_IN_JAVASCRIPT = re.compile(rb"\b(?:publish|operate)\s*\(")  # Dataform's
_UNIT_TEST = re.compile(rb"""\btype\s*:\s*["']test["']""")  # Dataform's
_MODEL_IN_PYTHON = re.compile(rb"\bsqlmesh\b.*^\s*@model\b", re.DOTALL | re.MULTILINE)  # SQLMesh's


def gaps(base: Revision, head: Revision, changed: Collection[str]) -> Iterator[str]:
    """`changed` holds paths from `project_dir`."""
    yield from _of_nodes(base, head, changed)
    yield from beside_models.gaps(base, head, changed)
    for path in changed:
        if _writes_tables(base, path) or _writes_tables(head, path):
            yield f"{path} changes, and Cascade does not run such code"


def _of_nodes(base: Revision, head: Revision, changed: Collection[str]) -> Iterator[str]:
    """One for all the nodes with the same changed settings, as a line in dbt_project.yml may serve hundreds."""
    keys = sorted(suspects(base, head, changed) & base.nodes.keys() & head.nodes.keys())
    for names, paths in grouped((_other_settings(key, base, head), head.nodes[key].path) for key in keys).items():
        if names:
            yield f"{series(paths)} {'change' if paths[1:] else 'changes'} {', '.join(names)}, {beside_models.NO_RUN}"


def _other_settings(key: str, base: Revision, head: Revision) -> tuple[str, ...]:
    was, now = base.summary(key).settings, head.summary(key).settings
    return tuple(name for name in was if name in now and was[name] != now[name])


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
    if model is None or not model.unique_id.startswith(("file.dataform.", "file.sqlmesh.")):
        return False
    return not (model.rules.counts_rows_only or _UNIT_TEST.search(files[path]))
