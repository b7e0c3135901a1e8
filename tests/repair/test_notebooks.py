"""What the cases of notebooks and frames cannot say: sizes, encodings, the checks on their own, and their wording."""

import json

import pytest

from cascade_action.model.change import Strategy
from cascade_action.model.patch import Findings
from cascade_action.repair import repair
from cascade_action.repair.notebooks.code import notebook_of
from cascade_action.repair.python.code.module import PythonModule, whole_file
from cascade_action.repair.python.frames.proof import prove_read
from cascade_action.repair.python.frames.reads import reads_in
from cascade_action.repair.text_search import TextSearch
from cascade_action.repair.witness import Witness
from cascade_action.report import sections, summary
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.proof import Disproved
from cascade_action.sql.schema_diff import Shape, diff_of
from tests.repair import shop

BOOK = shop.notebook(["x = 'é'", "%%sql\nselect max(user_id) as n\nfrom raw.orders"])
READ = 'spark.table("raw.orders")'
SOURCE = 'from feast import *\nSparkSource(table="raw.orders"'


def with_image(size):
    book = json.loads(BOOK)
    book["cells"][0]["outputs"] = [{"output_type": "display_data", "data": {"image/png": "A" * size}}]
    return json.dumps(book)


@pytest.mark.parametrize(
    "data",
    [
        BOOK.encode("utf-8-sig"),
        BOOK.replace("\n", "\r\n").encode(),
        BOOK.replace("\\n", "\\r\\n").encode(),
        json.dumps(json.loads(BOOK), ensure_ascii=False, separators=(",", ":")).encode(),
        with_image(3 * limits.PYTHON_BYTES).encode(),
    ],
    ids=["bom", "crlf", "crlf in cells", "one line of utf-8", "large output"],
)
def test_only_the_name_changes_however_the_notebook_is_saved(data):
    patch = shop.repaired({"book.ipynb": data}, plain=True)

    assert [each.after for each in patch.edits] == [data.replace(b"user_id", b"customer_id")]


def test_a_notebook_past_the_limit_is_left_to_the_search():
    project, changes = (
        shop.project({"book.ipynb": with_image(limits.NOTEBOOK_BYTES)}, plain=True),
        [shop.table_change({})],
    )

    assert not repair(project, changes, Strategy.BRIDGE).edits
    assert [each.path for each in TextSearch(project.files, project.owners).leftovers(changes)] == ["book.ipynb"]


@pytest.mark.parametrize("cell", ["run('select user_id from raw.orders')", f"{READ}.select('user_id')"])
def test_a_notebook_with_too_many_readers_in_python_is_reported(cell):
    project = shop.project({"book.ipynb": shop.notebook([cell] * (limits.NOTEBOOK_QUERIES + 1))}, plain=True)
    changes = [shop.table_change({})]

    patch = repair(project, changes, Strategy.BRIDGE)

    assert not patch.edits
    assert Witness(TextSearch(project.files, project.owners), "", project, changes, patch).leftovers()[changes[0]]


def test_an_edit_to_a_cell_of_sql_is_proved_without_reading_the_other_cells():
    notebook_of.cache_clear()
    book = shop.notebook([f"%%sql\nselect user_id from raw.orders limit {n}" for n in range(20)])

    patch = shop.repaired({"book.ipynb": book}, plain=True)

    assert len(patch.proofs) == 20
    assert notebook_of.cache_info().misses == 2  # as it was, and with all edits


def test_a_notebook_that_does_not_name_the_table_is_not_taken_apart():
    notebook_of.cache_clear()

    shop.repaired({"book.ipynb": shop.notebook(["spark.table('raw.users').select('user_id')"])}, plain=True)

    assert notebook_of.cache_info().misses == 0


def test_no_language_model_is_shown_a_notebook_with_its_outputs():
    shown, book = [], shop.notebook(["%%sql\nselect * from raw.orders"])

    patch = shop.repaired(
        {"book.ipynb": book, "query.sql": "select * from raw.orders"},
        suggest=lambda path, *_: shown.append(path),
        dialect="postgres",
        tables={shop.ORDERS: None},
        plain=True,
    )

    assert "book.ipynb" in {each.path for each in patch.leftovers}
    assert "book.ipynb" not in shown


def test_a_formatter_may_not_change_more_than_code():
    project = shop.project({"book.ipynb": BOOK}, plain=True).project()

    with pytest.raises(CannotTell, match="more of the notebook"):
        project.format_of["book.ipynb"].models_to_prove("book.ipynb", BOOK.replace("null", "7"), project.target.dialect)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (READ, READ),
        (READ, f'{READ}.withColumnRenamed("user_id", "customer_id")'),
        (READ, f'{READ}.withColumnRenamed("customer_id", "user_id").drop("amount")'),
        (f"{READ}.limit(1)", f'{READ}.limit(1).withColumnRenamed("customer_id", "user_id")'),
        (READ, 'spark.table("raw.users").withColumnRenamed("customer_id", "user_id")'),
        (f"{SOURCE})", f'{SOURCE}, field_mapping={{"user_id": "customer_id"}})'),
        (f'{SOURCE}, field_mapping={{"a": "b"}})', f'{SOURCE}, field_mapping={{"customer_id": "user_id"}})'),
    ],
)
def test_a_wrong_edit_to_a_read_is_refused(before, after):
    ours, theirs = (PythonModule("job.py", whole_file("job.py", each)) for each in (before, after))
    (read,) = reads_in(ours).values()

    with pytest.raises(Disproved):
        prove_read(ours, theirs, read, diff_of(shop.table_change({}), Shape()), ["user_id"])


def test_the_check_of_a_frame_is_called_neither_bound_nor_executed():
    findings = Findings(proofs=shop.repaired({"job.py": f"{READ}.collect()"}, plain=True).proofs)

    assert summary.how_far_proved(findings).startswith(
        "No model was bound or executed. Only the syntax was checked of 1"
    )
    assert "no, as it is not SQL; its syntax shows that the frame gets" in sections.proof_table(findings, 10)
