"""Runs the trials, prints a line for each and the totals, and keeps each report."""

import argparse
import json
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from cascade_action.catalog.metadata_file import as_proposal
from cascade_action.cli import NEEDS_PERSON
from cascade_action.model.urns import DatasetKey
from tests.benchmarks import built
from tests.benchmarks.built.project import BuiltProject
from tests.benchmarks.trials.__main__ import patched
from tests.benchmarks.trials.terms import Fault

_FAILURES = (Fault.WRONG, Fault.MISSED, "crashed")


def catalog(tables):
    def aspect(columns):
        common = {"nullable": True, "type": {"type": {}}}
        return {"fields": [{"fieldPath": name, "nativeDataType": kind, **common} for name, kind in columns.items()]}

    urns = {DatasetKey("duckdb", table, "PROD").urn: columns for table, columns in tables.items()}
    return json.dumps([as_proposal(urn, "schemaMetadata", aspect(columns)) for urn, columns in urns.items()])


def fix(command, project, tables, *change):
    """Runs `cascade fix` on the files that git would hold."""
    with tempfile.TemporaryDirectory() as scratch:
        checkout, catalog_file = Path(scratch, "checkout"), Path(scratch, "catalog.json")
        made = {str(project.database.parent): ["dbt_packages", "target", "logs", project.database.name]}
        shutil.copytree(project.folder, checkout, symlinks=True, ignore=lambda folder, _: made.get(str(folder), ()))
        catalog_file.write_text(catalog(tables))
        call = [*command, "fix", checkout, *change, "--dialect", "duckdb", "--catalog", catalog_file, "--json"]
        return subprocess.run(call, capture_output=True, text=True, check=False)


def trial(project, command, table, old):
    """The verdict, and Cascade's report with what dbt and the comparison found."""
    new = f"{old}_v2"
    done = fix(command, project, project.start_with_rename(table, old, new), "--table", table, f"--rename={old}={new}")
    if done.returncode not in (0, NEEDS_PERSON):
        return "crashed", {"stderr": done.stderr}
    report = json.loads(done.stdout)
    for path, text in patched(project.folder, report).items():
        (project.folder / path).write_bytes(text.encode())
    report |= {"dbt": project.rebuild(table), "differing": project.differing(old, new)}
    is_broken = report["dbt"] or report["differing"]
    if report["manual"]:
        return "need a person" if is_broken else "false alarm", report
    if report["changed"]:
        return Fault.WRONG if is_broken else "right", report
    return Fault.MISSED if is_broken else "no edit needed", report


def main(arguments=None):
    parser = argparse.ArgumentParser(description=built.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--database", required=True, help="the DuckDB file, from the project; dbt runs beside it")
    parser.add_argument("--dbt", default="dbt", help="a dbt with the DuckDB adapter, on the PATH or by its full path")
    parser.add_argument("--dbt-arguments", type=shlex.split, default="run --full-refresh")
    parser.add_argument("--out", type=Path, required=True, help="a folder for each trial's report")
    parser.add_argument("--trials", type=int, default=15)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--command", type=shlex.split, default="cascade")
    options = parser.parse_args(arguments)
    options.out.mkdir(parents=True, exist_ok=True)
    totals = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        project = BuiltProject(options.project, options.database, [options.dbt, *options.dbt_arguments], Path(scratch))
        print(f"{len(project.unstable)} columns differ between two builds, and are not compared:", project.unstable)
        columns = project.filled_columns()
        for table, column in random.Random(options.seed).sample(columns, min(options.trials, len(columns))):
            verdict, report = trial(project, options.command, table, column)
            totals[verdict] += 1
            print(f"{verdict:14} {table}.{column}", flush=True)
            (options.out / re.sub(r"[^\w.-]", "_", f"{table}.{column}.json")).write_text(json.dumps(report, indent=1))
    print(", ".join(f"{count} {verdict}" for verdict, count in totals.most_common()))
    return int(any(totals[name] for name in _FAILURES))


if __name__ == "__main__":
    sys.exit(main())
