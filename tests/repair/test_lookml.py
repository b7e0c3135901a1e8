"""What the cases in `cases/lookml_*.yml` cannot show: files as they are saved, the proof alone, and limits."""

import subprocess
import sys

import pytest

from cascade_action.model.change import Strategy
from cascade_action.model.patch import Outcome
from cascade_action.repair import repair
from cascade_action.repair.lookml import layout
from cascade_action.repair.text_search import TextSearch
from cascade_action.repair.witness import Witness
from cascade_action.sql.analysis.baseline import baseline_of
from cascade_action.sql.proof import AllowedChanges, Disproved, prove
from tests.repair import shop

PATH = "orders.view.lkml"
VIEW = """view: orders {
  sql_table_name: raw.orders ;;
  dimension: user_id {
    type: number
  }
  dimension: buyer { sql: ${TABLE}.user_id ;; label: "Buyer" }
  dimension: total { sql: ${TABLE}.amount ;; }
}
"""
REPAIRED = VIEW.replace("}.user_id", "}.customer_id").replace("number\n", "number\n    sql: ${TABLE}.customer_id ;;\n")
PARENT = "view: base {\n  extension: required\n  dimension: buyer { sql: ${TABLE}.user_id ;; }\n}\n"


def child(name, table):
    return f"view: {name} {{\n  extends: [base]\n  sql_table_name: {table} ;;\n}}\n"


def with_field(sql):
    return f"view: orders {{ sql_table_name: raw.orders ;; dimension: a {{ sql: {sql} ;; }} }}"


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: text.replace("  ", "\t").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "non-ASCII": lambda text: f"# Käufer 🛒\n{text}".encode(),
    "Latin-1": lambda text: f"# Käufer\n{text}".encode("latin-1"),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_file_stays_as_it_was_saved(saved):
    family = PARENT + child("sales", "raw.orders") + child("payments", "raw.payments")
    override = "raw.orders ;;\n  dimension: buyer {\n    sql: ${TABLE}.customer_id ;;\n  }\n"

    patch = shop.repaired({PATH: saved(VIEW), "family.lkml": saved(family)}, plain=True)

    after = {PATH: saved(REPAIRED), "family.lkml": saved(family.replace("raw.orders ;;\n", override))}
    assert ({edit.path: edit.after for edit in patch.edits}, patch.leftovers) == (after, ())


def test_an_edited_field_is_run_on_both_sides():
    (proof,) = shop.repaired({PATH: VIEW}, plain=True).proofs

    assert (proof.path, proof.executed.outcome) == (PATH, Outcome.PASSED)


@pytest.mark.parametrize(
    ("old", "new", "objection"),
    [
        ("dimension: buyer", "dimension: customer", "which is no SQL"),
        ('"Buyer"', '"Customer"', "it would alter `label`"),
        ("type: number", "type: number hidden: yes", "it would add `hidden`"),
        ("  dimension: total", "  dimension: extra {}\n  dimension: total", "would run other statements|its fields"),
        ("  dimension: total", "  dimension: user_id {}\n  dimension: total", "it would set `dimension` twice"),
        ("${TABLE}.amount", "${TABLE}.order_id", "SQL that names no changed column"),
        ("    sql: ${TABLE}.customer_id ;;\n", "", "no table here has a column user_id"),
        ("customer_id ;; label", "order_id ;; label", "its column buyer would hold something else"),
        ("${TABLE}.customer_id ;; label", "${user_id} ;; label", "its column buyer would hold something else"),
        ("raw.orders", "raw.tickets", "it would give other rows"),
        ("customer_id ;; label", "customer_id label", "it would alter `label`|would not be valid"),
    ],
)
def test_the_proof_refuses_a_wrong_patch(old, new, objection):
    codebase = shop.project({PATH: VIEW}, plain=True)
    binder = codebase.binder(diffs=[codebase.binder().diff_for(shop.table_change({}))])
    baseline = baseline_of(binder, codebase.models[f"{PATH}#view:orders"])
    prove(binder, baseline, {PATH: REPAIRED}, AllowedChanges())

    with pytest.raises(Disproved, match=objection):
        prove(binder, baseline, {PATH: REPAIRED.replace(old, new)}, AllowedChanges())


def test_a_suggestion_may_not_touch_another_view():
    other = "\nview: users { dimension: a { sql: 1 ;; } }"
    text = with_field("${TABLE}.address['city']") + other
    options = {"tables": {shop.ORDERS: "order_id:int address:struct address.city:text"}, "plain": True}
    change = shop.table_change({"rename": {"address.city": "address.town"}})

    def patched(suggestion):
        return shop.texts(
            repair(shop.project({PATH: text}, **options), [change], Strategy.BRIDGE, lambda *_: suggestion)
        )

    right = text.replace("city", "town")
    assert (patched(right), patched(right.replace("1", "2"))) == ({PATH: right}, {})


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({PATH: VIEW + "#" * 3_000_000}, "larger than the limit"),
        ({PATH: with_field("user_id" + "".join(f"{{% if f{n} %}}+1{{% endif %}}" for n in range(40)))}, "512 branches"),
        ({PATH: VIEW.replace("type: number", "a: { " * 60 + "}" * 60)}, "nested too deeply"),
        (
            {
                PATH: with_field("user_id + @{C0}"),
                "manifest.lkml": "".join(f'constant: C{n} {{ value: "@{{C{n + 1}}}" }}\n' for n in range(2000)),
            },
            "nested deeper than the limit",
        ),
        (
            {
                PATH: with_field("user_id + @{C0}"),
                "manifest.lkml": "".join(
                    f'constant: C{n} {{ value: "@{{C{n + 1}}}@{{C{n + 1}}}" }}\n' for n in range(40)
                ),
            },
            "limit of 10,000 references",
        ),
        (
            {
                PATH: child("orders", "raw.orders").replace("base", "p0"),
                "parents.lkml": "".join(f"view: p{n} {{ extends: [p{n + 1}] }}\n" for n in range(60)) + "view: p60 {}",
            },
            "generations of parents",
        ),
    ],
    ids=["size", "branches", "blocks", "constants in a chain", "constants that double", "parents"],
)
def test_past_a_limit_a_view_is_left_to_a_person(files, reason):
    patch = shop.repaired(files, plain=True)

    assert (patch.edits, [each.path for each in patch.leftovers]) == ((), [PATH])
    assert reason in patch.leftovers[0].reason


def test_files_that_name_no_changed_table_are_not_parsed(monkeypatch):
    parsed, parse = [], layout.parse
    monkeypatch.setattr(layout, "parse", lambda path, *rest: parsed.append(path) or parse(path, *rest))
    others = {f"v{n}.view.lkml": VIEW.replace("orders", f"t{n}") for n in range(5000)}
    codebase, changes = shop.project(others | {PATH: VIEW}, plain=True), [shop.table_change({})]

    patch = repair(codebase, changes, Strategy.BRIDGE)
    searched = Witness(TextSearch(codebase.files, codebase.owners), "", codebase, changes, patch).leftovers()

    assert (shop.texts(patch), searched, set(parsed)) == ({PATH: REPAIRED}, {changes[0]: []}, {PATH})


def test_lkml_is_imported_only_for_a_file_that_is_parsed():
    code = "import sys, cascade_action.repair; sys.exit('lkml' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_children_of_one_parent_share_one_edit():
    files = {f"v{n}.lkml": child(f"v{n}", "raw.orders") for n in range(20)} | {"base.lkml": PARENT}
    assert list(shop.texts(shop.repaired(files, plain=True))) == ["base.lkml"]
