"""Scores each project's steps, and prints a row for each project and one for all."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from cascade_action.model.change import Kind
from tests.benchmarks import detection
from tests.benchmarks.detection import history, replay
from tests.benchmarks.detection.migrations import migrations_in
from tests.support.postgres import running_postgres

_HEADINGS = (
    "Project | Files | With errors | Steps | Renames | Certain: precision | Certain: recall"
    " | With suggestions: precision | With suggestions: recall | With every question: precision"
    " | Not scored | Of those, certain"
)
_CERTAIN, _SUGGESTED, _IN_DOUBT = "certain", "suggested", "drop in doubt"


def outcomes(step, changes):
    """What Cascade said of each old column, and whether it was right: ("suggested, wrong", "a -> b")."""
    claims = {}
    for change in changes:
        if change.kind is Kind.RENAME:
            claims[change.column] = _CERTAIN if change.certain else _SUGGESTED, change.to
        elif change.kind is Kind.DROP and not change.certain:
            claims[change.column] = _IN_DOUBT, change.to
    for old, (claim, new) in claims.items():
        verdict = "not scored" if old in step.unscored else "right" if step.renames.get(old) == new else "wrong"
        yield f"{claim}, {verdict}", f"{old} -> {new}"
    for old, new in step.renames.items():
        if old not in claims or claims[old][1] != new:
            yield "missed", f"{old} -> {new}"


def score(folder, url, show):
    found = history.run(migrations_in(folder), url)
    counts = Counter(files=found.files, errors=len(found.errors), steps=len(found.steps))
    for path, error in found.errors.items() if show else ():
        print(f"    error: {path}: {error}")
    for step, changes in zip(found.steps, replay.detected(found.steps), strict=True):
        counts.update(renames=len(step.renames), unscored=len(step.unscored))
        for outcome, pair in outcomes(step, changes):
            counts[outcome] += 1
            if outcome == f"{_CERTAIN}, wrong" or (show and outcome != f"{_CERTAIN}, right"):
                print(f"    {outcome}: {step.path}: {step.table}: {pair}")
    return counts


def row(name, counts):
    cells = [name, counts["files"], counts["errors"], counts["steps"], counts["renames"]]
    right = made = 0
    for claim in (_CERTAIN, _SUGGESTED, _IN_DOUBT):
        right += counts[f"{claim}, right"]
        made += counts[f"{claim}, right"] + counts[f"{claim}, wrong"]
        cells.append(f"{right} of {made}")
        if claim != _IN_DOUBT:
            cells.append(f"{right / counts['renames']:.1%}" if counts["renames"] else "-")
    return " | ".join(map(str, [*cells, counts["unscored"], counts[f"{_CERTAIN}, not scored"]]))


def main(arguments=None):
    parser = argparse.ArgumentParser(description=detection.__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="list each error, question and miss")
    options = parser.parse_args(arguments)
    for folder in options.folders:
        if not any(migrations_in(folder)):
            parser.error(f"{folder} has no .sql file whose name or folder starts with a version")
    total = Counter()
    print(_HEADINGS)
    with running_postgres() as server:
        for folder in options.folders:
            counts = score(folder, server.new_database(), options.show)
            print(row(str(folder), counts), flush=True)
            total += counts
    print(row("All", total))
    return int(total[f"{_CERTAIN}, wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
