"""Repair cases as files on disk, with a warehouse on either side of their change, for a framework's own tool."""

import duckdb

from cascade_action.repair import repair
from tests.repair import shop

_ROWS = """
create schema raw; create schema legacy; create schema landing; create schema marts; create schema staging;
create table raw.orders as from (values
    (1, 10, 'paid', 5, 'a', timestamp '2026-01-01'), (2, 11, 'open', 7, null, timestamp '2026-01-02'),
    (3, null, 'paid', 9, 'b', timestamp '2026-01-03'), (4, 12, 'paid', 2, 'c', timestamp '2026-01-03')
) t(order_id, user_id, status, amount, coupon, ordered_at);
create table raw.users as from (values (10, 'Ann'), (12, 'Bo'), (13, 'Cy')) t(user_id, name);
create table legacy.orders as from (values (90, 77, 1)) t(order_id, user_id, amount);
"""
# These change results, or need settings or a person.
_NOT_RUN = ("manual", "searched", "outputs", "drop", "derive", "begins", "ends", "production", "table")


def runnable(group):
    """The cases whose patch must leave every result as it is."""
    specs = (spec for spec in shop.case_specs() if spec["name"].startswith(f"{group}/"))
    return [spec for spec in specs if spec.keys() & {"after", "edits"} and spec.keys().isdisjoint(_NOT_RUN)]


def sides(spec):
    """The texts before and after Cascade's patch."""
    case = shop.Case(spec)
    before = {path: data.decode() for path, data in case.project.files.items()}
    return before, before | shop.texts(repair(case.project, case.changes, case.strategy))


def write(folder, texts):
    for path, text in texts.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def warehouse(changed_by=None, path=":memory:"):
    """Its file is in an old format, as SQLMesh may have an older DuckDB."""
    db = duckdb.connect(config={"threads": 1})
    db.execute(f"attach '{path}' as wh (storage_version 'v1.0.0'); use wh; {_ROWS}")
    for change in shop.table_change(changed_by).changes if changed_by is not None else ():
        if change.column:
            db.execute(f'alter table raw.orders rename {change.column} to "{change.to}"')
    if moved := (changed_by or {}).get("move_to"):
        db.execute(f"create table {moved} as from raw.orders; drop table raw.orders")
    return db


def result(db, sql):
    rows = db.execute(sql)
    return [column[0] for column in rows.description], sorted(rows.fetchall(), key=repr)
