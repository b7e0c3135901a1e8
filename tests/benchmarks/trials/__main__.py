"""Runs the trials, prints a line for each and the totals, and keeps each diff and report."""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from tests.benchmarks import trials
from tests.benchmarks.trials import compiler
from tests.benchmarks.trials.judge import Judge
from tests.benchmarks.trials.manifest import Manifest
from tests.benchmarks.trials.project import Project
from tests.benchmarks.trials.terms import Fault

_NEEDS_PERSON = 3
_FAILURES = (Fault.WRONG, Fault.MISSED, "crashed")
_SHOWN = 3  # of a trial's findings, and of its leftovers; its report has all


def patched(folder, report):
    """The new text of each edited file, as `git apply` makes it from the diff."""
    if not report["changed"]:
        return {}
    with tempfile.TemporaryDirectory() as scratch:
        for path in report["changed"]:
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(folder / path, Path(scratch, path))
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=report["diff"].encode(), cwd=scratch, check=True)
        return {path: Path(scratch, path).read_bytes().decode() for path in report["changed"]}


def trial(project, rename, command, stem):
    """Prints the trial's lines, writes its files, and returns the totals that it counts for."""
    call = [*command, "fix", str(project.folder), "--table", str(rename.table), "--dialect", project.dialect]
    call += ["--rename", f"{rename.old}={rename.new}"]
    started = time.perf_counter()
    done = subprocess.run([*call, "--json"], capture_output=True, text=True, check=False)
    fixed = time.perf_counter()
    if done.returncode not in (0, _NEEDS_PERSON):
        Path(f"{stem}.log").write_text(f"{shlex.join(call)}\n{done.stderr}")
        print(f"{'crashed':14} {rename}: see {stem}.log", flush=True)
        return ["crashed"]
    report = json.loads(done.stdout)
    Path(f"{stem}.diff").write_bytes(report["diff"].encode())
    judge = Judge(project, rename, patched(project.folder, report), {each["path"] for each in report["manual"]})
    findings = sorted(judge.findings(), key=lambda each: list(Fault).index(each.fault))
    faults = list(dict.fromkeys(each.fault for each in findings))
    failures = [each for each in faults if each in _FAILURES]
    verdict = failures[0] if failures else "need a person" if report["manual"] else "need no person"
    judged = {"command": shlex.join(call), "verdict": verdict, "checked": judge.checked, "findings": findings}
    Path(f"{stem}.json").write_text(json.dumps(judged | report, indent=1))

    counts = f"{len(report['changed'])} edited, {len(report['manual'])} left, {len(findings)} findings"
    print(
        f"{verdict:14} {rename}: {counts}; fix {fixed - started:.0f} s, witnesses {time.perf_counter() - fixed:.0f} s"
    )
    for each in findings[:_SHOWN]:
        print(f"    {each.fault}: {each.path}: {each.reason[:200]}")
    for each in report["manual"][:_SHOWN]:
        print(f"    left: {each['path']}:{each['line']}: {each['reason'][:200]}")
    sys.stdout.flush()
    return list({verdict, *faults})


def main(arguments=None):
    parser = argparse.ArgumentParser(description=trials.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--dialect", required=True)
    parser.add_argument("--dbt-python", required=True, help="the Python that has dbt and the project's adapter")
    parser.add_argument("--out", type=Path, required=True, help="a folder for each trial's diff and report")
    parser.add_argument("--trials", type=int, default=15)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="run only these trials, counted from 1")
    parser.add_argument("--command", type=shlex.split, default="cascade")
    options = parser.parse_args(arguments)
    options.out.mkdir(parents=True, exist_ok=True)
    folder, totals = options.project.resolve(), Counter()
    manifest = Manifest(options.manifest, folder)
    with compiler.started(options.dbt_python, folder, options.manifest, manifest, options.out / "dbt.log") as dbt:
        project = Project(folder, options.dialect, manifest, dbt)
        for number, rename in enumerate(islice(project.renames(options.seed), options.trials), 1):
            if not options.only or number in options.only:
                print(f"{number:2}", end=" ")
                stem = options.out / re.sub(r"[^\w.-]", "_", f"{number:02}-{rename}")
                totals.update(["trials", *trial(project, rename, options.command, stem)])
    names = ("trials", "need no person", "need a person", *_FAILURES, Fault.UNJUDGED)
    print(", ".join(f"{totals[name]} {name}" for name in names))
    return int(any(totals[name] for name in _FAILURES))


if __name__ == "__main__":
    sys.exit(main())
