import pytest

from cascade_action.sql.execution.sandbox import CannotRun, QueryFailed, sandbox


@pytest.mark.parametrize(
    "sql",
    [
        "select * from read_csv('{folder}/rows.csv')",
        "select * from '{folder}/rows.csv'",
        "copy (select 1) to '{folder}/out.csv'",
        "attach '{folder}/other.duckdb'",
        "load '{folder}/some.duckdb_extension'",
        "set enable_external_access = true",
        "set memory_limit = '100GB'",
    ],
)
def test_files_and_settings_are_out_of_reach(tmp_path, sql):
    (tmp_path / "rows.csv").write_text("a\n1\n")
    with sandbox() as box, pytest.raises(QueryFailed, match=r"disabled|locked"):
        box.run(sql.format(folder=tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["rows.csv"]


def test_an_endless_query_is_stopped_and_the_next_one_runs():
    endless = "with recursive n(i) as (select 1 union all select i from n) select count(*) from n"
    with sandbox(seconds=0.2) as box, pytest.raises(CannotRun, match=r"more than 0\.2 s"):
        box.run(endless)
    with sandbox() as box:
        assert box.run("select 1").values == [(1,)]


def test_tables_end_with_their_sandbox():
    with sandbox() as box:
        box.run("create temp table t as select 1")
    with sandbox() as box, pytest.raises(QueryFailed):
        box.run("from t")
