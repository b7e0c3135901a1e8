"""No patch is ever wrong: generated queries and changes, judged by running them in DuckDB.

The engine's own execution is taken out, so that it cannot cover for a fault in binding.
CASCADE_QUERIES sets how many queries each test generates.
"""

import os
import re
from collections import Counter
from functools import cache

import pytest

from cascade_action.model.change import Strategy
from cascade_action.model.patch import RunResult
from cascade_action.repair import repair
from cascade_action.sql import model_repair
from cascade_action.sql.moves import readers
from tests.repair import shop
from tests.repair.queries import RENAMES, TABLES, Queries, Warehouse

QUERIES = int(os.environ.get("CASCADE_QUERIES", "100"))
CATALOG = dict.fromkeys(shop.TABLES) | {f"wh.raw.{table}": " ".join(columns) for table, columns in TABLES.items()}


@pytest.fixture(autouse=True)
def binding_alone(monkeypatch):
    monkeypatch.setattr(model_repair, "executed", lambda *_: RunResult())
    monkeypatch.setattr(readers, "executed_move", lambda *_: RunResult())


@cache
def warehouse(renames=(), drop=None, moved_to=None):
    return Warehouse(dict(renames), drop, moved_to)


def valid_queries(first_seed, wanted=QUERIES):
    seed, count = first_seed, 0
    while count < wanted:
        seed += 1
        queries = Queries(seed)
        sql = queries.query()
        result = warehouse().run(sql)
        if result and len(set(result[0])) == len(result[0]):
            count += 1
            yield queries, sql


def patch_for(sql, change, strategy="bridge", catalog=CATALOG):
    patch = repair(shop.project(sql, tables=catalog), [shop.table_change(change)], Strategy(strategy))
    return patch, shop.texts(patch).get(shop.MODEL, sql)


@pytest.mark.parametrize(
    ("strategy", "catalog", "least_repaired"),
    [("bridge", CATALOG, 0.98), ("propagate", CATALOG, 0.98), ("bridge", dict.fromkeys(CATALOG), 0.9)],
    ids=["bridge", "propagate", "no catalog"],
)
def test_a_renamed_column_gives_the_same_rows(strategy, catalog, least_repaired):
    counts = Counter()
    for queries, sql in valid_queries(0):
        renames = queries.random.choice(RENAMES)
        patch, patched = patch_for(sql, {"rename": renames}, strategy, catalog)
        counts["declined" if patch.leftovers else "edited" if patch.edits else "untouched"] += 1
        if not patch.leftovers:
            followed = {change.column: change.to for output in patch.outputs for change in output.changes}
            columns, rows = warehouse().run(sql)
            wanted = [followed.get(name, name) for name in columns], rows
            assert warehouse(tuple(renames.items())).run(patched) == wanted, f"{renames}\n{sql}\n{patched}"
            assert strategy == "propagate" or not followed
    assert counts["edited"] > QUERIES / 3
    assert counts["declined"] <= (1 - least_repaired) * QUERIES


def test_a_moved_table_gives_the_same_rows():
    """Its new name may be an alias, a CTE or a column of the query, and its old one a qualifier."""
    counts = Counter()
    for queries, sql in valid_queries(3_000_000, QUERIES // 2):
        if alias := re.search(r"wh\.raw\.orders(?: as)? (t\d+)\b", sql):
            bare = re.sub(rf"\b{alias[1]}\b", "orders", sql.replace(alias[0], "wh.raw.orders"))
            sql = bare if warehouse().run(bare) == warehouse().run(sql) else sql
        name = queries.random.choice(["raw.purchases", "landing.orders", "landing.users", "raw.t1", "raw.t2", "raw.a"])
        renames = queries.random.choice([{}, RENAMES[0]])
        patch, patched = patch_for(sql, {"move_to": f"wh.{name}", "rename": renames})
        counts["declined" if patch.leftovers else "edited" if patch.edits else "untouched"] += 1
        if not patch.leftovers:
            moved = warehouse(tuple(renames.items()), moved_to=f"wh.{name}")
            assert moved.run(patched) == warehouse().run(sql), f"{name} {renames}\n{sql}\n{patched}"
    assert counts["edited"] > QUERIES / 4
    assert counts["declined"] <= 0.02 * QUERIES


def test_a_dropped_column_takes_nothing_else_with_it():
    edited = 0
    for queries, sql in valid_queries(1_000_000):
        column = queries.random.choice(["a", "b", "c"])
        patch, patched = patch_for(sql, {"drop": [column]})
        edited += bool(patch.edits)
        if not patch.leftovers:
            gone = [change.column for output in patch.outputs for change in output.changes]
            assert warehouse(drop=column).run(patched) == warehouse().run(sql, gone), f"{column}\n{sql}\n{patched}"
    assert edited


def test_the_proof_passes_no_guess_that_gives_other_rows():
    counts = Counter()
    for queries, sql in valid_queries(2_000_000):
        renames = queries.random.choice(RENAMES)
        guess = queries.mutated(sql, renames)
        objection = shop.objection(sql, guess, {"rename": renames}, tables=CATALOG)
        counts[bool(objection)] += 1
        if not objection:
            assert warehouse(tuple(renames.items())).run(guess) == warehouse().run(sql), f"{renames}\n{sql}\n{guess}"
    assert counts[True]
    assert counts[False]


# Each makes the table before the change and after it from the generated one. `q` is new, and no query has that name.
EXPRESSIONS = ["b + c", "c * 2 - id", "coalesce(b, 0)", "case when b > 2 then c else 1 end", "3", "c", "-b", "q + 1"]
OVERLAP = "* replace (case when c > 4 then a + 1 when c > 2 then null else a end as a), case when c > 2 then a end as q"


@cache
def rebuilt(select_list):
    return Warehouse().rebuild_orders(select_list)


def test_a_derived_column_gives_the_same_rows():
    counts = Counter()
    for queries, sql in valid_queries(3_000_000, QUERIES // 4):
        text = queries.random.choice(EXPRESSIONS)
        patch, patched = patch_for(sql, {"derive": {"a": text}})
        counts["declined" if patch.leftovers else "edited" if patch.edits else "untouched"] += 1
        if not patch.leftovers:
            before = rebuilt(f"* replace ({text.replace('q', 'c')} as a)")
            after = rebuilt("* exclude (a)" + ", c as q" * ("q" in text))
            assert after.run(patched, ["q"]) == before.run(sql), f"{text}\n{sql}\n{patched}"
            assert_settled(patched, {"derive": {"a": text}})
    assert counts["edited"] > QUERIES / 16
    assert counts["declined"] <= QUERIES * 0.02


def test_a_loaders_rename_gives_the_same_rows_at_both_steps():
    overlap = rebuilt(OVERLAP)
    ended, catalog = rebuilt("id, b, c, a as q"), CATALOG | {shop.ORDERS: "id a b c q"}
    counts = Counter()
    for _, sql in valid_queries(4_000_000, QUERIES // 4):
        patch, bridged = patch_for(sql, {"begins": {"a": "q"}})
        counts["declined" if patch.leftovers else "edited" if patch.edits else "untouched"] += 1
        if not patch.leftovers:
            assert overlap.run(bridged, ["q"]) == warehouse().run(sql), f"{sql}\n{bridged}"
            assert_settled(bridged, {"begins": {"a": "q"}})
            patch, reduced = patch_for(bridged, {"ends": {"a": "q"}}, catalog=catalog)
            counts["declined"] += bool(patch.leftovers)
            assert patch.leftovers or ended.run(reduced, ["q"]) == warehouse().run(sql), f"{bridged}\n{reduced}"
    assert counts["edited"] > QUERIES / 16
    assert counts["declined"] <= QUERIES * 0.04  # NATURAL JOIN would take in the new column


def assert_settled(patched, change):
    again, _ = patch_for(patched, change)
    assert (again.edits, again.leftovers) == ((), ()), patched
