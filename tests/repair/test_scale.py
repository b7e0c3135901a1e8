"""What takes another way once a file is long, a table is wide or many tables change."""

import subprocess

from cascade_action.model.patch import FileEdit
from cascade_action.repair import repair, unified_diff
from cascade_action.sql.analysis.name_resolver import NameResolver
from tests.repair import shop


def test_git_applies_the_diff_of_a_long_file_with_repeated_lines(tmp_path):
    before = "".join(f"- name: t{n}\n  columns:\n  - name: user_id\n  - name: status\n" for n in range(200)).rstrip()
    after = "new\n" + before.replace("user_id", "customer_id", 150).replace("- name: t170\n", "")
    (tmp_path / "sources.yml").write_text(before)

    diff = unified_diff([FileEdit("sources.yml", before.encode(), after.encode(), ())])

    subprocess.run(["git", "apply"], input=diff, cwd=tmp_path, text=True, check=True)
    assert (tmp_path / "sources.yml").read_text() == after
    assert (diff.count("\n+ "), diff.count("\n- ")) == (150, 150)


def test_names_are_found_in_a_wide_table():
    columns = " ".join(f"c{n}:int" for n in range(60))
    sql = "select o.c59, c7, o.user_id from @orders o join @tickets t on t.order_id = c3 where user_id > 0"
    repaired = "select o.c59, c7, o.customer_id as user_id from @orders o join @tickets t on t.order_id = c3"
    spec = {"name": "wide", "sql": sql, "patched": f"{repaired} where o.customer_id > 0"}
    case = shop.Case(spec | {"tables": {shop.ORDERS: f"{columns} user_id:int"}})

    patch = repair(case.project, case.changes, case.strategy)

    assert (shop.texts(patch), patch.leftovers) == (case.after, ())


def test_a_table_is_not_set_against_the_changes_of_all_others(monkeypatch):
    asked, match = set(), NameResolver.match

    def noted(self, table, diff):
        asked.add((table.name.table, diff.name.table))
        return match(self, table, diff)

    monkeypatch.setattr(NameResolver, "match", noted)
    files = {f"models/of_{name}.sql": f"select user_id from @{name}" for name in ("orders", "payments")}
    also = [{"table": "wh.raw.payments", "rename": {"user_id": "payer_id"}}]
    case = shop.Case({"name": "two", "files": files, "also": also})

    patch = repair(case.project, case.changes, case.strategy)

    assert {edit.path for edit in patch.edits} == files.keys()
    assert asked == {("orders", "orders"), ("payments", "payments")}
