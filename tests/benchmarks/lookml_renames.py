"""Scores renames in a checkout of a LookML project. `lookml_meanings.py` judges them.

python -m tests.benchmarks.lookml_renames CHECKOUT --dialect snowflake            columns drawn at random
python -m tests.benchmarks.lookml_renames CHECKOUT --dialect snowflake --replay   its newest commits that repoint one
"""

import argparse
import random
import re
import subprocess
import time
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from cascade_action.model.change import Change, Kind, Strategy, TableChange
from cascade_action.repair import Codebase, Settings, repair, unified_diff
from cascade_action.repair.text_search import TextSearch
from cascade_action.repair.witness import Witness
from cascade_action.sql.production import Production
from tests.benchmarks.lookml_meanings import Project, meaning, parsed, reads, without_liquid

COLUMN = re.compile(r"""\$\{TABLE\}\."?(\w+)"?""")


def fixed(files, renames, options):
    """The patch and all leftovers, with no catalog. `renames` are by `schema.table`."""
    settings = Settings(options.dialect, None, "public", Production(vars=options.values))
    codebase = Codebase(files, settings, lambda _: [])
    changes = [
        TableChange(table, tuple(Change(Kind.RENAME, *pair) for pair in names.items()))
        for table, names in renames.items()
    ]
    patch = repair(codebase, changes, Strategy.BRIDGE)
    searched = Witness(TextSearch(files, codebase.owners), "", codebase, changes, patch).leftovers()
    return patch, [*patch.leftovers, *(each for found in searched.values() for each in found)]


def patched(files, patch):
    return files | {edit.path: edit.after for edit in patch.edits}


def faults(before, after, table, old, new, dialect):
    """The places that an edit made wrong, those that still need one, and those that the judge cannot read."""
    wrong, stale, unread = [], [], []
    for place in before.keys() | after.keys():
        was, now = before.get(place, ""), after.get(place, "")
        if was == now and not all(word in was.lower() for word in (old, table.rpartition(".")[2])):
            continue
        for ours, theirs in zip(without_liquid(was), without_liquid(now), strict=False):
            meant, means = meaning(ours, dialect, table, {old: old}), meaning(theirs, dialect, table, {new: old})
            if meant is None:
                unread.append(place)
            elif meant != means:
                (stale if was == now else wrong).append(place)
    return wrong, stale, unread


def columns_read(queries, dialect):
    """The places that read each column, as far as its table is certain."""
    found = defaultdict(set)
    for place, sql in queries.items():
        tree = parsed(without_liquid(sql)[0], dialect)
        for column, tables, select in reads(tree) if tree else ():
            is_alias = column.name.lower() in {each.alias.lower() for each in select.expressions} and not column.table
            if len(tables) == 1 and re.fullmatch(r"\w+\.\w+(?<!__pdt)", tables[0]) and not is_alias:
                found[tables[0], column.name.lower()].add(place)
    return {key: places for key, places in found.items() if re.fullmatch(r"\w+", key[1])}


def sample(options):
    paths = (path for path in options.checkout.rglob("*") if path.is_file() and ".git" not in path.parts)
    files = {str(path.relative_to(options.checkout)): path.read_bytes() for path in paths}
    before = dict(Project(files, options.values).queries())
    columns = columns_read(before, options.dialect)
    if options.hard:
        columns = {
            key: at for key, at in columns.items() if len(at) > 1 or any(each[1] == "derived table" for each in at)
        }
    for table, old in random.Random(options.seed).sample(sorted(columns), options.count):
        new, started = f"{old}_v2", time.process_time()
        patch, leftovers = fixed(files, {table: {old: new}}, options)
        seconds = time.process_time() - started
        after = dict(Project(patched(files, patch), options.values).queries())
        wrong, stale, unread = faults(before, after, table, old, new, options.dialect)
        verdict = (
            "wrong" if wrong else "person" if leftovers else "missed" if stale else "unjudged" if unread else "right"
        )
        print(f"{verdict:9} {table}.{old}: {len(patch.edits)} files, {seconds:.1f} s", *(wrong or stale or unread)[:2])
        explain(patch if verdict in ("wrong", "unjudged") else None, leftovers)
        yield verdict


def replay(options):
    """A commit counts if a field keeps its name and table, and only a `${TABLE}.column` in its SQL becomes another."""

    @cache
    def git(*arguments):
        return subprocess.run(["git", "-C", options.checkout, *arguments], capture_output=True, check=True).stdout

    def files_at(commit, *paths):
        entries = re.findall(r" blob (\w+)\t([^\0]+\.lkml)\0", git("ls-tree", "-rz", commit, "--", *paths).decode())
        return {path: git("show", blob) for blob, path in entries}

    count = 0
    for commit in git("log", "--no-merges", "--format=%h", "--min-parents=1").decode().split():
        diff = git("show", "-U0", "--format=", commit, "--", "*.lkml").decode(errors="replace")
        lines = [[line[1:].strip() for line in diff.splitlines() if line.startswith(sign)] for sign in "-+"]
        was, now = ({COLUMN.sub("@", line): line for line in side if COLUMN.search(line)} for side in lines)
        if count == options.count or not was.keys() & now.keys():
            continue
        touched = git("show", "-z", "--name-only", "--format=", commit).decode().strip("\0").split("\0")
        try:
            old, new = (dict(Project(files_at(each, *touched), {}).queries()) for each in (f"{commit}^", commit))
        except (SyntaxError, KeyError):  # lkml refuses a parameter that is set twice
            continue
        renames, places = repointed(old, new, options.dialect)
        if renames:
            count += 1
            files = files_at(f"{commit}^")
            patch, leftovers = fixed(files, renames, options)
            own = {path: data for path, data in patched(files, patch).items() if path in touched}
            ours = dict(Project(own, {}).queries())
            differing = [at for at in places if not is_same(ours[at], new[at], options.dialect)]
            further = [
                at
                for at in ours
                if ours[at] != old[at] and at in new and not is_same(ours[at], new[at], options.dialect)
            ]
            further += [edit.path for edit in patch.edits if edit.path not in touched]
            verdict = (
                "declined" if differing and leftovers else "different" if differing else "more" if further else "same"
            )
            print(f"{verdict:9} {commit} {len(places)} fields {str(dict(renames))[:150]}", *(differing or further)[:3])
            explain(None, leftovers)
            yield verdict


def repointed(old, new, dialect):
    renames, places = defaultdict(dict), []
    for place in sorted((at for at in old.keys() & new.keys() if old[at] != new[at] and len(at) == 4), key=str):
        was, now = (set(columns_read({place: side[place]}, dialect)) for side in (old, new))
        if len(was - now) == len(now - was) == 1:
            (table, name), (_, successor) = *(was - now), *(now - was)
            if meaning(old[place], dialect, table, {name: name}) == meaning(
                new[place], dialect, table, {successor: name}
            ):
                renames[table][name] = successor
                places.append(place)
    return renames, places


def is_same(one, other, dialect):
    return meaning(one, dialect, "", {}) == meaning(other, dialect, "", {})


def explain(patch, leftovers):
    for each in leftovers[:3]:
        print(f"    {each.path}:{each.line}: {each.reason[:250]}")
    if patch:
        print(unified_diff(patch.edits)[:2500])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--dialect", required=True)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--hard", action="store_true", help="only columns of derived tables or with several readers")
    parser.add_argument("--replay", action="store_true")
    parser.add_argument("--value", action="append", default=[], metavar="CONSTANT=TEXT")
    options = parser.parse_args()
    options.values = dict(each.split("=", 1) for each in options.value)
    print(dict(Counter(replay(options) if options.replay else sample(options))))


if __name__ == "__main__":
    main()
