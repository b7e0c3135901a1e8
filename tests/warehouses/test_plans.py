"""A plan's statements, and the names that Cascade leaves without quotes, on real servers."""

from cascade_action.model.schema import Column
from cascade_action.plan.changes import valid_changes
from cascade_action.plan.migration import migration
from cascade_action.plan.table import PlanTable
from cascade_action.plan.warehouses import warehouse_of
from cascade_action.plan.wording import read_wording
from tests.support.schemas import dataset

TYPES = {"id": "int", "order": "text", "Full Name": "text", "fax": "text"}
KEYWORDS = {
    "mariadb": "select word from information_schema.keywords",
    "clickhouse": "select arrayJoin(splitByChar(' ', keyword)) from system.keywords",
}


def planned(server, words):
    server.run(f"drop database if exists shop; create database shop; {server.creation('shop.people', TYPES)};")
    server.run("insert into shop.people values (1, 'a', 'Ann', '7'), (2, null, null, null), (2, null, null, null)")
    types = {name: kind for name, kind, *_ in server.run("describe shop.people")[1:]}
    table = PlanTable(
        dataset("shop.people"), "shop.people", server.dialect, tuple(Column(*each) for each in types.items())
    )
    warehouse = warehouse_of(server.dialect)
    return migration(table, valid_changes(read_wording(words).changes, table, warehouse), warehouse)


def run(server, script):
    return server.run(";\n".join(script.statements))


def test_renames_and_a_drop_are_made_bridged_tested_and_taken_back(server):
    made = planned(server, """rename order to Rank, 'Full Name' to "a`b" and drop fax""")
    header, *rows = server.run("select * from shop.people order by id")

    run(server, made.forward)
    run(server, made.bridge.view)

    assert server.run("select * from shop.people")[0] == ("id", "Rank", "a`b")
    assert server.run(f"select * from {made.bridge.name} order by id") == [line[:3] for line in (header, *rows)]
    assert run(server, made.bridge.test)[1:] == []

    run(server, made.rollback)

    assert server.run("select * from shop.people order by id") == [header, (*rows[0][:3], rows[1][3]), *rows[1:]]


def test_a_move_is_made_bridged_tested_and_taken_back(server):
    made = planned(server, "rename the table to crm.Persons and rename fax to phone")
    server.run("drop database if exists crm; create database crm")
    before = server.run("select * from shop.people order by id")

    run(server, made.forward)
    run(server, made.bridge.view)

    assert server.run("select * from crm.Persons")[0][-1] == "phone"
    assert server.run("select * from shop.people order by id") == before
    assert run(server, made.bridge.test)[1:] == []

    run(server, made.rollback)

    assert server.run("select * from shop.people order by id") == before
    assert server.run("show tables from crm")[1:] == []


def test_a_retype_is_made_and_taken_back(clickhouse):
    made = planned(clickhouse, "retype id to Nullable(String)")
    for script, kind in ((made.forward, "Nullable(String)"), (made.rollback, "Nullable(Int32)")):
        run(clickhouse, script)
        assert clickhouse.run("select toTypeName(id), id from shop.people order by id")[1] == (kind, "1")


def test_each_keyword_is_written_so_that_it_names_a_column(server):
    words = {word.lower() for (word,) in server.run(KEYWORDS[server.dialect])[1:] if word.isidentifier()}
    names = [warehouse_of(server.dialect).identifier(word) for word in sorted(words | {"inf", "nan"})]
    columns = ", ".join(f"7 as {name}" for name in names)

    _, row = server.run(f"select {', '.join(names)} from (select {columns}) as keywords")

    assert row == ("7",) * len(names)
