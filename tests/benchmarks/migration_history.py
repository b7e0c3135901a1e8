"""How Cascade reads a project's migrations, beside what each does to a throwaway PostgreSQL, on which it runs them.

    python -m tests.benchmarks.migration_history PYTHON ROOT alembic FOLDER_OF_VERSIONS
    python -m tests.benchmarks.migration_history PYTHON ROOT django APP... ['{"SETTING": "value"}']
    python -m tests.benchmarks.migration_history PYTHON ROOT sql FOLDER

PYTHON has psycopg and what the migrations import. ROOT is the checkout, and migrations outside it are not counted.
"""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from tests.real_tools.migration_histories import DRIVER, outcomes
from tests.support.postgres import running_postgres


def report(root, printed):
    counts = Counter()
    for each in outcomes(root, printed):
        verdict = "gap" if each.gaps else "right" if each.read == each.happened else "wrong"
        counts[verdict] += 1
        if verdict != "right":
            print(
                verdict,
                each.path,
                "missed:",
                each.happened - each.read,
                "extra:",
                each.read - each.happened,
                *each.gaps,
            )
    print(dict(counts))


def main(python, root, *arguments):
    with running_postgres() as postgres:
        command = [python, DRIVER, postgres.new_database(), *arguments]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, env=os.environ | {"PYTHONPATH": root})
    report(Path(root).resolve(), done.stdout)
    return done.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
