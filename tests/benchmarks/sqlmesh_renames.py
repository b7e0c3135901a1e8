"""Renames sampled columns that the models of a SQLMesh project on DuckDB read, and lets SQLMesh judge each patch.

The table is treated as another team's: its model, if it has one, gives way to an external model. `sqlmesh_judge.py`,
which shares no code with Cascade, picks the samples and judges them in SQLMesh's own environment.

    python tests/benchmarks/sqlmesh_renames.py path/to/project --python .venv/sqlmesh/bin/python

A sample is `unjudged` if its patch edits other code than SQLMesh's, unless that is the script which `--loader` runs.
"""

import argparse
import json
import shlex
import subprocess
from collections import Counter
from pathlib import Path

import yaml

from cascade_action.model.change import Change, Kind, Strategy, TableChange
from cascade_action.model.schema import Column
from cascade_action.repair import Codebase, KnownTable, Settings, repair
from cascade_action.repair.text_search import TextSearch, is_excluded
from cascade_action.repair.witness import Witness


def patch_for(files, tables, sample, has_catalog):
    table, column = sample
    files = {path: data for path, data in files.items() if path != tables[table]["path"]}
    if tables[table]["path"]:
        entry = {"name": table, "columns": tables[table]["columns"]}
        files["external_models/sampled.yaml"] = yaml.safe_dump([entry], sort_keys=False).encode()
    known = [
        KnownTable(name, tuple(Column(*pair) for pair in each["columns"].items())) for name, each in tables.items()
    ]

    def lookup(name):
        return [each for each in known if has_catalog and f".{each.full_name}".endswith(f".{name}")]

    codebase = Codebase(files, Settings("duckdb"), lookup)
    changes = [TableChange(table, (Change(Kind.RENAME, column, f"{column}_v2"),))]
    patch = repair(codebase, changes, Strategy.BRIDGE)
    witnessed = Witness(TextSearch(files, codebase.owners), "", codebase, changes, patch).leftovers()
    return patch, [*patch.leftovers, *(each for found in witnessed.values() for each in found)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--python", required=True, help="that of an environment with SQLMesh")
    parser.add_argument("--no-catalog", action="store_true")
    parser.add_argument("--exclude", action="append", default=[], metavar="GLOB", help="as a repository's `exclude`")
    parser.add_argument("--loader", nargs=2, default=[], metavar=("COMMAND", "FILE"), help="a script, and its database")
    parser.add_argument("--samples", default="30")
    parser.add_argument("--seed", default="0")
    options = parser.parse_args()
    paths = (path for path in options.project.rglob("*") if path.is_file())
    files = {path.relative_to(options.project).as_posix(): path.read_bytes() for path in paths}
    files = {path: data for path, data in files.items() if not is_excluded(path, [".*", *options.exclude])}
    call = [
        options.python,
        Path(__file__).with_name("sqlmesh_judge.py"),
        options.project,
        options.samples,
        options.seed,
        *options.loader,
    ]
    loader = shlex.split(options.loader[0])[0] if options.loader else None
    counts = Counter()
    with subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as judge:
        tables, samples = json.loads(judge.stdout.readline())
        for sample in samples:
            patch, leftovers = patch_for(files, tables, sample, not options.no_catalog)
            edits = {edit.path: edit.after.decode() for edit in patch.edits}
            print(json.dumps([*sample, edits]), file=judge.stdin, flush=True)
            broken, reported = json.loads(judge.stdout.readline()), {each.path for each in leftovers}
            silent = {path: fault for path, fault in broken.items() if path not in reported}
            verdict = "wrong" if broken.keys() & edits.keys() - reported else "missed" if silent else ""
            verdict = verdict or ("needs a person" if broken else "false alarm" if reported else "right")
            if verdict == "false alarm" and not any(path.endswith((".sql", ".yaml")) for path in reported):
                verdict = "reports a file that SQLMesh does not run"
            if verdict == "right" and not all(path.endswith((".sql", ".yaml")) or path == loader for path in edits):
                verdict = "unjudged"
            counts.update([verdict, *["files edited"] * len(edits)])
            if verdict != "right":
                print(verdict, ".".join(sample), broken, [f"{e.path}:{e.line}: {e.reason}" for e in leftovers[:2]])
    print(f"{len(samples)} renames:", dict(sorted(counts.items())))


if __name__ == "__main__":
    main()
