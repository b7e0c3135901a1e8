"""Renames sampled columns that a checkout's Python and `.sql` files read, and judges each patch with a witness.

The witness, `python_judge.py`, shares no code with Cascade. The catalog is what the queries show of their tables. dbt
projects are left out.

    python -m tests.benchmarks.python_renames path/to/checkout --dialect bigquery --param dataset_name=crypto

A sample is `wrong` if an edited query means something else, `missed` if a query still reads the old column and its
file is not reported, `person` if anything is reported, and `unjudged` if the witness cannot read an edited query.
It is `made up` if its table's name has a part that the sampler filled in, so that there is nothing to judge.
"""

import argparse
import logging
import random
import re
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import sqlglot

from cascade_action.model.change import Change, Kind, Strategy, TableChange
from cascade_action.model.schema import Column
from cascade_action.repair import Codebase, KnownTable, Settings, repair, unified_diff
from cascade_action.repair.text_search import TextSearch
from cascade_action.repair.witness import Witness
from cascade_action.sql.production import Production
from tests.benchmarks.python_judge import Judge, Sampler


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--dialect", required=True)
    parser.add_argument("--database", default="wh")
    parser.add_argument("--schema", default="public")
    parser.add_argument("--param", action="append", default=[], help="NAME=VALUE, for the witness's `params`")
    parser.add_argument("--production", action="store_true", help="give those to Cascade too")
    parser.add_argument("--leave-out", default="^$", help="a pattern of paths")
    parser.add_argument("--samples", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--diffs", action="store_true", help="print those that the witness does not confirm")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    sampler, judge, root = Sampler(options), Judge(options), options.checkout
    projects = [each.parent for each in root.rglob("dbt_project.yml")]
    paths = [
        p for p in sorted(root.rglob("*")) if p.suffix in (".py", ".sql") and not any(map(p.is_relative_to, projects))
    ]
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths if path.is_file()}
    files = {path: data for path, data in files.items() if not re.search(options.leave_out, path)}
    columns = defaultdict(dict)
    for tree in (tree for item in files.items() for tree in sampler.queries(*item)):
        with suppress(sqlglot.errors.SqlglotError):
            for column, table in sampler.reads(tree):
                columns[table][column.name.lower()] = None
    named = [(table, column) for table, own in columns.items() if ".information_schema." not in table for column in own]
    columns = judge.completed(columns, files)
    known = [KnownTable(table, tuple(map(Column, own)), options.dialect) for table, own in columns.items()]
    production = Production(vars=judge.params if options.production else {})
    settings = Settings(options.dialect, options.database, options.schema, production)
    codebase = Codebase(files, settings, lambda name: [t for t in known if f".{t.full_name}".endswith(f".{name}")])
    search, counts, start = TextSearch(files, codebase.owners), Counter(), time.process_time()
    written = judge.tables(files)
    for table, old in random.Random(options.seed).sample(named, min(options.samples, len(named))):
        changes = [TableChange(table, (Change(Kind.RENAME, old, f"{old}_v2"),), platform=options.dialect)]
        patch = repair(codebase, changes, Strategy.BRIDGE)
        searched = Witness(search, "", codebase, changes, patch).leftovers().values()
        left = [*patch.leftovers, *(each for found in searched for each in found)]
        after = files | {edit.path: edit.after for edit in patch.edits}
        faults = judge.verdict(files, after, {each.path for each in left}, columns, table, old, f"{old}_v2")
        kinds = {kind for kind, _ in faults} | ({"person"} if left else set())
        kinds |= set() if table in written else {"made up"}
        counts.update([*(kinds or ["right"]), *["edited files"] * len(patch.edits), *["leftovers"] * len(left)])
        print(f"{table}.{old}: {len(patch.edits)} files edited", *sorted(faults), *kinds & {"made up"})
        for each in left[:4]:
            print(f"    {each.path}:{each.line}: {each.reason}")
        if options.diffs:
            print(unified_diff([edit for edit in patch.edits if edit.path in {path for _, path in faults}]), end="")
    print(f"{len(named)} columns; {dict(counts)}; {time.process_time() - start:.0f} s")


if __name__ == "__main__":
    main()
