"""Renames columns of tables that a checkout's notebooks, frames or Feast sources read, and prints each patch.

    python tests/benchmarks/notebook_renames.py path/to/checkout --dialect databricks omop531.concept.concept_id …

A check that shares no code with Cascade says DAMAGED if anything of an `.ipynb` but its code has changed, and SILENT
for a cell or file that has the table's and the column's names, and is neither edited nor reported. That may be right.
"""

import argparse
import difflib
import json
import re
import time
from collections import Counter
from pathlib import Path

from cascade_action.model.change import Change, Kind, Strategy, TableChange
from cascade_action.repair import Codebase, Settings, repair
from cascade_action.repair.text_search import TextSearch
from cascade_action.repair.witness import Witness
from cascade_action.sql.production import Production

SUFFIXES = (".ipynb", ".py", ".sql", ".r", ".scala", ".yml")


def taken_apart(path, data):
    """The text of each code cell, and all the rest."""
    text = data.decode(errors="replace")
    if not path.endswith(".ipynb"):
        return [each for each in re.split(r"COMMAND -{5,}", text) if "MAGIC %md" not in each], None
    whole = json.loads(text)
    return ["".join(each.pop("source")) for each in whole["cells"] if each["cell_type"] == "code"], whole


def findings(files, patch, leftovers, table, column):
    after = files | {edit.path: edit.after for edit in patch.edits}
    for path in (path for path in files if table.encode() in files[path].lower() or after[path] != files[path]):
        (was, frame), (now, new_frame) = taken_apart(path, files[path]), taken_apart(path, after[path])
        if frame != new_frame:
            yield "DAMAGED", path
        for old, new in zip(was, now, strict=True):
            lines = difflib.unified_diff(old.splitlines(), new.splitlines(), n=0)
            if old != new:
                yield "edited", "\n    ".join([path, *(e.strip() for e in lines if re.match(r"[-+](?![-+]{2})", e))])
            elif all(re.search(rf"\b{each}\b", old, re.IGNORECASE) for each in (table, column)):
                yield from [("SILENT", path)] * all(each.path != path for each in leftovers)
    yield from (("reported", f"{each.path}:{each.line}: {each.reason}") for each in leftovers)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("columns", nargs="+", metavar="TABLE.COLUMN")
    for name in ("--dialect", "--database", "--schema"):
        parser.add_argument(name)
    parser.add_argument("--var", action="append", default=[], metavar="NAME=VALUE")
    options, counts, start = parser.parse_args(), Counter(), time.process_time()
    paths = (each for each in options.checkout.rglob("*") if each.suffix in SUFFIXES)
    files = {str(each.relative_to(options.checkout)): each.read_bytes() for each in paths if each.is_file()}
    production = Production(vars=dict(each.split("=") for each in options.var))
    codebase = Codebase(files, Settings(options.dialect, options.database, options.schema, production), lambda _: [])
    search = TextSearch(files, codebase.owners)
    for table, _, column in (each.rpartition(".") for each in options.columns):
        changes = [TableChange(table, (Change(Kind.RENAME, column, f"{column}_v2"),))]
        patch = repair(codebase, changes, Strategy.BRIDGE)
        searched = Witness(search, "", codebase, changes, patch).leftovers().values()
        leftovers = [*patch.leftovers, *(each for found in searched for each in found)]
        print(f"== {table}.{column}")
        for kind, text in findings(files, patch, leftovers, table.rpartition(".")[2].lower(), column):
            counts[kind] += 1
            print(f"  {kind}: {text}")
    print(dict(counts), f"in {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    main()
