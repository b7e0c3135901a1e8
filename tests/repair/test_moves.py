"""Moved tables beyond one call of the engine: the command, other files, and one move after another."""

import pytest
from click.testing import CliRunner

from cascade_action.analysis import RepoSnapshot
from cascade_action.cli import main
from cascade_action.config.settings import Config, RepoConfig
from tests.repair import shop

MOVE = shop.table_change({"move_to": "wh.raw.purchases"})


def snapshot_of(files):
    encoded = {path: text.encode() for path, text in files.items()}
    return RepoSnapshot(RepoConfig(name="a", url=".", dialect="duckdb"), "", encoded, Config(), shop.lookup())


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [
        ("purchases", 0, "+select 1 from raw.purchases"),
        ("RAW.Orders", 2, "has that name already"),
        ("raw..x", 2, "is no table's name"),
        ("raw.{{ x }}", 2, "is no table's name"),
        ("a.b.c.d", 2, "too many parts"),
    ],
)
def test_the_command_takes_a_name_or_says_why_not(tmp_path, name, status, words):
    (tmp_path / "a.sql").write_text("select 1 from raw.orders\n")

    result = CliRunner().invoke(main, ["fix", str(tmp_path), "--table", shop.ORDERS, "--move-to", name])

    assert result.exit_code == status
    assert words in result.output


@pytest.mark.parametrize(("table", "expected"), [("orders", False), ("purchases", True)])
def test_a_repository_reads_the_new_name_once_it_has_followed(table, expected):
    assert snapshot_of({"a.sql": f"select amount from raw.{table}"}).reads_new_names(MOVE) is expected


def test_a_second_move_is_repaired_on_top_of_the_first():
    snapshot = snapshot_of({"a.sql": "select 1 from raw.orders", "b.sql": "select 1 from raw.purchases"})

    patch = snapshot.repair([MOVE, shop.table_change({"table": "wh.raw.purchases", "move_to": "wh.raw.sales"})])

    assert shop.texts(patch) == dict.fromkeys(["a.sql", "b.sql"], "select 1 from raw.sales")
    assert not patch.leftovers


def test_the_search_finds_the_old_name_in_other_files():
    files = {
        "old.rb": 'db.run("select 1 from raw.orders")',
        "new.rb": 'db.run("select 1 from raw.purchases as orders")',
    }

    assert [each.path for each in snapshot_of(files).repair([MOVE]).leftovers] == ["old.rb"]
