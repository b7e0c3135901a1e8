"""Compares the verdicts of `cascade check` with `dbt build` on PostgreSQL, over seeded edits of a small project.

The project is built once. Each trial makes one or two edits, and builds them on a copy of that database.

    python -m tests.benchmarks.refusals --count 60 --seed 1
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random

import yaml

from tests.benchmarks.refusals.edits import Editor
from tests.check.conftest import Shop
from tests.end_to_end.programs import Shell, installed
from tests.support.company import dataset
from tests.support.postgres import running_postgres
from tests.support.remotes import git, write_files

HERE = Path(__file__).parent
FILES = yaml.safe_load((HERE / "project.yml").read_text())
MISSED = "WRONG: dbt fails, and the check passes"
INVENTED = "WRONG: dbt builds, and the check says that it refuses"


@dataclass
class Trial:
    edits: list
    dbt: dict
    evidence: dict

    @property
    def outcome(self):
        verdict, rules = self.evidence["verdict"], {each["rule"] for each in self.evidence["breaches"]}
        if self.dbt["errors"] or self.dbt["failed_tests"]:
            return MISSED if verdict == "pass" else f"dbt fails: {verdict}"
        if {"dbt_refuses", "needs_full_refresh"}.intersection(rules):
            return INVENTED
        if verdict != "fail":
            return f"dbt builds: {verdict}"
        is_measured = any(each.get("measurement") for each in self.evidence["breaches"])
        return "dbt builds: fail, " + (
            "over a limit" if is_measured else "for a consumer or a model that it calls broken"
        )

    def __str__(self):
        said = [" ".join(each.split())[:200] for each in (*self.dbt["errors"], *self.dbt["failed_tests"])]
        found = [f"{each['table']}: {each['detail']}" for each in self.evidence["breaches"]] + self.evidence["gaps"]
        lines = [*(f"dbt: {each}" for each in said[:2]), *(f"cascade: {each}" for each in found[:3])]
        return "\n    ".join([f"{self.outcome} | {'; '.join(self.edits)}", *lines])


def trials(python, count, seed):
    with tempfile.TemporaryDirectory() as name, running_postgres() as server:
        folder, pipe = Path(name), subprocess.PIPE
        command = [python, "-I", HERE / "dbt_process.py", server.new_database()]
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=Shell(folder, {}).environment) as dbt:
            base = _built(dbt, folder / "base", FILES)
            assert not base["errors"], base["errors"]
            shop = _shop(folder, base["columns"])
            start = shop.commit(FILES)
            for number in range(count):
                edits, files = _edited(Random(f"{seed} {number}"))
                git(folder / "analytics", "reset", "-q", "--hard", start)
                shop.commit(dict.fromkeys(FILES) | files)
                evidence = shop.json("--repo", folder / "analytics", "--base", start)
                yield Trial(edits, _built(dbt, folder / str(number), files), evidence)


def _edited(random):
    while True:
        editor = Editor(FILES, random)
        edits = [editor.edit() for _ in range(random.choice([1, 1, 1, 2]))]
        if editor.files != FILES:
            return edits, editor.files


def _built(dbt, folder, files):
    write_files(folder, files)
    print(folder, file=dbt.stdin, flush=True)
    return json.loads(dbt.stdout.readline())


def _shop(folder, columns):
    """Its catalog has what the first build left in the warehouse."""
    shop = Shop(folder)
    shop.aspects, shop.config["repos"] = [], [shop.analytics | {"dialect": "postgres"}]
    for table in dict.fromkeys(table for table, *_ in columns):
        own = ((name, kind) for each, name, kind in columns if each == table)
        fields = [{"fieldPath": name, "nativeDataType": kind, "type": {"type": {}}} for name, kind in own]
        shop.put(dataset(table), "schemaMetadata", {"schemaName": table, "fields": fields})
    return shop


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--dbt-python", help="that of an environment with dbt-postgres; by default .venv/dbt's")
    arguments = parser.parse_args()
    totals = Counter()
    for trial in trials(arguments.dbt_python or installed("dbt", "python"), arguments.count, arguments.seed):
        totals[trial.outcome] += 1
        print(trial, flush=True)
    print("", *(f"{count:4}  {outcome}" for outcome, count in sorted(totals.items())), sep="\n")
    return bool(totals[MISSED] or totals[INVENTED])


if __name__ == "__main__":
    sys.exit(main())
