"""What the cases of SQLMesh, Dataform and Cube do not show: tables, limits, and files as people save them."""

import pytest

from cascade_action.model.change import Strategy
from cascade_action.repair import Definitions, documents, repair
from cascade_action.repair.dataform import actions
from cascade_action.repair.sqlmesh import model
from cascade_action.repair.text_search import TextSearch
from cascade_action.repair.witness import Witness
from cascade_action.sql import limits
from tests.repair import shop

SPECS = [spec for spec in shop.case_specs() if spec["name"].startswith(("sqlmesh/", "dataform/", "cube/"))]
READERS = {
    "models/m.sql": "MODEL (name marts.buyers, grain user_id);\nselect user_id from raw.{}",
    "definitions/m.sqlx": 'config {{ type: "view", schema: "marts", name: "payers" }}\nselect user_id from raw.{}',
    "cubes/m.yml": "cubes:\n  - name: c\n    sql_table: raw.{}\n    dimensions: [{{name: d, sql: user_id}}]",
}
DOUBLING = "; ".join(f"const a{n + 1} = a{n} + a{n}" for n in range(40))
CONDITIONS = " ".join(f"${{c{n} ? ' ' : ''}}" for n in range(12))


def saved_on_windows(path, text):
    comment = {"sql": "--", "sqlx": "--", "js": "//"}.get(path.rpartition(".")[2], "#")
    return f"\ufeff{comment} Café 😀\n{text}".replace("\n", "\r\n").encode()


@pytest.mark.parametrize("spec", [s for s in SPECS if "after" in s][::3], ids=lambda spec: spec["name"])
def test_a_bom_crlf_and_other_letters_change_nothing(spec):
    case = shop.Case(spec)
    files = {path: saved_on_windows(path, data.decode()) for path, data in case.project.files.items()}

    patch = repair(case.project.with_files(files), case.changes, case.strategy)

    assert {e.path: e.after for e in patch.edits} == {p: saved_on_windows(p, text) for p, text in case.after.items()}
    assert len(patch.leftovers) == len(spec.get("manual", ()))


def test_models_are_found_by_the_tables_that_they_build():
    codebase = shop.project({path: text.format("orders") for path, text in READERS.items()}, plain=True)

    assert codebase.builders("wh.marts.buyers") == ["models/m.sql"]
    assert codebase.builders("wh.marts.payers") == ["definitions/m.sqlx"]
    assert codebase.readers(shop.ORDERS) == sorted(READERS)
    assert [column.name for column in codebase.outputs("models/m.sql").columns] == ["user_id"]
    definitions = Definitions(codebase)
    assert [definitions.definition(key).doubt for key in definitions.nodes] == ["", ""]


def test_only_an_edit_to_a_model_of_sqlmesh_warns_of_a_backfill():
    files = {path: text.format("orders") for path, text in READERS.items()}
    files["audits/a.sql"] = "AUDIT (name a);\nselect 1 from raw.orders where user_id < 0"

    patch = shop.repaired(files, plain=True)

    assert len(patch.proofs) == len(files)
    assert [proof.path for proof in patch.proofs if "backfill" in proof.after_merge] == ["models/m.sql"]


def test_files_that_name_no_changed_table_are_not_parsed(monkeypatch):
    parsed = []
    for module, name in ((model, "headers_in"), (actions, "sqlx_of"), (documents, "_composed")):
        monkeypatch.setattr(module, name, lambda text, *_: parsed.append(text))

    patch = shop.repaired({path: text.format("users") for path, text in READERS.items()}, plain=True)

    assert (patch.edits, patch.leftovers, any(parsed)) == ((), (), False)


@pytest.mark.parametrize("path", READERS)
def test_a_file_past_the_limit_is_reported(path):
    patch = shop.repaired({path: READERS[path].format("orders") + "\n" * limits.FILE_BYTES}, plain=True)

    assert not patch.edits
    assert ["larger than the limit" in each.reason for each in patch.leftovers] == [True]


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("m.sql", "MODEL (name a.b);\n\\@DEF(f, x -> \\@f(x));\nselect \\@f(user_id) from raw.orders", "calls itself"),
        ("m.sqlx", "js { const f = () => f() }\nselect user_id, ${f()} from raw.orders", "calls itself"),
        ("m.sqlx", f"js {{ const a0 = 'x'; {DOUBLING} }}\nselect user_id, ${{a40}} from raw.orders", "limit"),
        ("m.sqlx", f"select user_id {CONDITIONS} from raw.orders", "branches"),
    ],
    ids=["lambda", "function", "doubling", "branches"],
)
def test_code_without_an_end_is_reported(path, text, reason):
    patch = shop.repaired({path: text}, plain=True)

    assert not patch.edits
    assert [reason in each.reason for each in patch.leftovers] == [True]


def test_a_rename_passes_from_sqlmesh_to_dataform_to_cube():
    def files(name):
        return {
            "models/a.sql": f"MODEL (name wh.staging.a);\nselect {name} from raw.orders",
            "definitions/a.sqlx": 'config { type: "declaration", database: "wh", schema: "staging" }',
            "definitions/b.sqlx": f'config {{ type: "view", schema: "marts" }}\nselect {name} from ${{ref("a")}}',
            "cube.yml": f"cubes:\n  - name: c\n    sql_table: marts.b\n    dimensions: [{{name: d, sql: {name}}}]",
        }

    patch = repair(shop.project(files("user_id"), plain=True), [shop.table_change({})], Strategy.PROPAGATE)

    assert files("user_id") | shop.texts(patch) == files("customer_id")
    assert not patch.leftovers


def test_an_action_in_javascript_that_the_search_finds_too_is_reported_once():
    files = {
        "workflow_settings.yaml": "defaultProject: wh\ndefaultDataset: marts",
        "definitions/orders.sqlx": 'config { type: "declaration", schema: "raw", name: "orders" }',
        "definitions/n.js": 'const T = "orders";\npublish("n").query(ctx => `select user_id from ${ctx.ref(T)}`);',
    }
    codebase, change = shop.project(files, "bigquery", plain=True), shop.table_change({})
    search, patch = TextSearch(codebase.files, codebase.owners), repair(codebase, [change], Strategy.BRIDGE)

    witnessed = Witness(search, "", codebase, [change], patch).leftovers()[change]

    assert [each.path for each in search.leftovers([change])] == ["definitions/n.js"]
    assert [(each.path, each.line) for each in (*patch.leftovers, *witnessed)] == [("definitions/n.js", 2)]
