"""Runs in SQLMesh's own environment. For each folder given, it plans and applies, and prints what came of that.

A folder's `before/`, if it has one, is applied first to the same warehouse, which `alter.sql` then changes.
"""

import json
import logging
import sys
from pathlib import Path

import duckdb
from sqlmesh import Context
from sqlmesh.core.config import Config
from sqlmesh.core.console import NoopConsole, set_console
from sqlmesh.utils import yaml


def context_of(project, database):
    file = project / "config.yaml"
    settings = yaml.load(file) if file.exists() else {}
    settings["gateways"] = {"prod": {"connection": {"type": "duckdb", "database": str(database)}}}
    settings["model_defaults"] = {"dialect": "duckdb", "start": "2026-01-01", **settings.get("model_defaults", {})}
    settings["variables"] = {"strict": True, "wide": False, **settings.get("variables", {})}
    return Context(paths=project, config=Config(**settings, disable_anonymized_analytics=True))


def applied(project, database, **options):
    context = context_of(project, database)
    try:
        plan = context.plan(auto_apply=True, no_prompts=True, execution_time="2026-01-05", **options)
        built = sorted(model.name for model in context.models.values() if not model.kind.is_symbolic)
        frames = {name: context.fetchdf(f"select * from {name} order by all") for name in built}
        backfilled = sorted(each.snapshot_id.name.replace('"', "") for each in plan.missing_intervals)
        return {"rows": {name: frame.to_csv() for name, frame in frames.items()}, "backfilled": backfilled}
    finally:
        context.close()


def outcome(folder):
    try:
        if (folder / "before").exists():
            applied(folder / "before", folder / "wh.duckdb")
            with duckdb.connect(str(folder / "wh.duckdb")) as db:
                db.execute((folder / "alter.sql").read_text())
        return applied(folder / "project", folder / "wh.duckdb", forward_only=(folder / "forward_only").exists())
    except Exception as error:  # noqa: BLE001 - a plan fails in many ways, and the test asks only whether it did
        return {"error": f"{error!r} from {error.__cause__ or error.__context__!r}"}


if __name__ == "__main__":
    logging.disable()
    set_console(NoopConsole())
    print(json.dumps([outcome(Path(folder)) for folder in sys.argv[1:]]))
