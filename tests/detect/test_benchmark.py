"""`tests/benchmarks/detection` takes the truth from a real PostgreSQL, and scores Cascade against it."""

import pytest

from cascade_action.model.change import Change, Kind
from tests.benchmarks.detection import history
from tests.benchmarks.detection.__main__ import main, outcomes
from tests.benchmarks.detection.migrations import Migration, migrations_in

MIGRATIONS = {
    "V1__tables.sql": """
        create table orders (id int primary key, user_id int, total int);
        create table users (id int, name text, plan text);
        create table notes (id int, author int references orders);
        create table tags (id int, label text, coupon text);
    """,
    "V2__inside.sql": """
        begin;
        select no_such_function();
        alter table orders rename user_id to buyer_id;
        commit;
        alter table notes rename author to writer;
    """,
    "V3__last.sql": "alter table orders rename total to amount; alter table users drop plan, add city text",
    "V10__copy.sql": """
        alter table tags add label_text text;
        update tags set label_text = label where coupon is null;
        alter table tags drop label, drop coupon;
    """,
}


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    return folder


def test_it_prints_the_figures_of_a_folder(tmp_path, capsys):
    assert main([str(write(tmp_path, MIGRATIONS)), "--show"]) == 0

    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    assert "error: V2__inside.sql: function no_such_function() does not exist" in lines
    assert "suggested, right: V3__last.sql: public.orders: total -> amount" in lines
    assert "suggested, wrong: V3__last.sql: public.users: plan -> city" in lines
    assert lines[-1] == "All | 4 | 1 | 5 | 3 | 2 of 2 | 66.7% | 3 of 4 | 100.0% | 3 of 4 | 1 | 0"


def test_a_certain_rename_to_another_column_is_wrong_and_misses_the_true_one():
    step = history.Step("1.sql", "public.orders", None, None, {"a": "b"}, set())

    assert list(outcomes(step, [Change(Kind.RENAME, "a", "c")])) == [("certain, wrong", "a -> c"), ("missed", "a -> b")]


def test_migrations_do_not_run_as_a_superuser(postgres):
    found = history.run([Migration("1.sql", ["select * from pg_authid"])], postgres.new_database())

    assert found.errors == {"1.sql": "permission denied for table pg_authid"}


@pytest.mark.parametrize(
    ("ordered", "others"),
    [
        (["V1__a.sql", "V1_9__a.sql", "V1_10__a.sql", "V2__1st.sql"], ["R__view.sql"]),
        (["9_a.up.sql", "10_a.up.sql"], ["9_a.down.sql"]),
        (["20170101000000_a/up.sql", "2018-01-01-000000-0000_a/up.sql", "2019-01-01-000000_a/up.sql"], ["1/down.sql"]),
    ],
)
def test_files_are_taken_in_the_order_of_their_versions(tmp_path, ordered, others):
    folder = write(tmp_path, dict.fromkeys([*ordered, *others], ""))

    assert [each.path for each in migrations_in(folder)] == ordered


def test_a_file_is_split_at_the_ends_of_statements_up_to_its_down_section(tmp_path):
    statements = ["select ';', e'\\';', \"a;--\"", "do $x$ begin perform 1; end $x$"]
    text = f"-- it's; up\n{statements[0]}; /* ; */ {statements[1]};\n-- +goose Down\ndrop table t;"

    assert list(migrations_in(write(tmp_path, {"1_a.sql": text}))) == [Migration("1_a.sql", statements)]
