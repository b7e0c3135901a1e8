"""Runs migrations on PostgreSQL, and reads what each did to the tables. Nothing here imports Cascade."""

import re
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

import psycopg2

# Each statement is committed by itself, so that one that fails takes no other with it.
_TRANSACTION = re.compile(r"(?:begin|start|commit|end)(?:\s+(?:transaction|work))?", re.IGNORECASE)
_COLUMNS = """
select c.oid, n.nspname || '.' || c.relname, a.attnum, a.attname, format_type(a.atttypid, a.atttypmod),
    not a.attnotnull, coalesce(a.attnum = any(k.conkey), false), d.description
from pg_class c
join pg_namespace n on n.oid = c.relnamespace
join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
left join pg_constraint k on k.conrelid = c.oid and k.contype = 'p'
left join pg_description d on (d.classoid, d.objoid, d.objsubid) = (c.tableoid, c.oid, a.attnum)
where c.relkind in ('r', 'p') and not c.relispartition and n.nspname !~ '^(pg_|information_schema$)'
order by c.oid, a.attnum
"""
_FOREIGN_KEYS = "select conrelid, conname, conkey from pg_constraint where contype = 'f' order by conname"


class Attribute(NamedTuple):
    number: int  # stays through a rename, and is never used again after a drop
    name: str
    type: str
    nullable: bool
    key: bool
    comment: str | None


@dataclass
class TableState:
    columns: list[Attribute] = field(default_factory=list)
    foreign_keys: dict[str, list[int]] = field(default_factory=dict)  # the numbers of each constraint's columns

    @property
    def names(self):
        return {column.number: column.name for column in self.columns}


@dataclass(frozen=True)
class Step:
    """A table that lost a name and gained one in one file."""

    path: str
    table: str
    before: TableState
    after: TableState
    renames: dict[str, str]
    unscored: set[str]  # old names that may fairly be called renamed or not


@dataclass
class History:
    files: int = 0
    errors: dict[str, str] = field(default_factory=dict)  # the first of each file
    steps: list[Step] = field(default_factory=list)


def run(migrations, url):
    history, before = History(), {}
    with closing(_connect_as_owner(url)) as connection, connection.cursor() as cursor:
        for migration in migrations:
            history.files += 1
            for statement in migration.statements:
                try:
                    if not _TRANSACTION.fullmatch(statement):
                        cursor.execute(statement)
                except psycopg2.DatabaseError as error:
                    history.errors.setdefault(migration.path, str(error).partition("\n")[0])
            cursor.execute("discard all")  # a file's settings, such as its search path, end with it
            after = _tables(cursor)
            history.steps += _steps(migration, before, after)
            before = after
    return history


def _connect_as_owner(url):
    """Migrations are other people's code, and a superuser could reach the machine's files and programs."""
    with closing(psycopg2.connect(url)) as admin, admin.cursor() as cursor:
        admin.autocommit, name = True, admin.info.dbname
        cursor.execute(f"create role {name} login; alter database {name} owner to {name}")
    connection = psycopg2.connect(url, user=name, options="-c jit=off -c statement_timeout=60s")
    connection.autocommit = True
    return connection


def _tables(cursor):
    """By number and name, so a table that was renamed or made anew is another."""
    tables = defaultdict(TableState)
    cursor.execute(_COLUMNS)
    for number, name, *column in cursor.fetchall():
        tables[number, name].columns.append(Attribute(*column))
    by_number = {number: table for (number, _), table in tables.items()}
    cursor.execute(_FOREIGN_KEYS)
    for number, name, columns in cursor.fetchall():
        if number in by_number:
            by_number[number].foreign_keys[name] = columns
    return tables


def _steps(migration, before, after):
    for key in sorted(before.keys() & after.keys()):
        olds, news = before[key].names, after[key].names
        had, has = set(olds.values()), set(news.values())
        if had - has and has - had:
            reused = {name for number, name in olds.items() if name in has and news.get(number) != name}
            copied = {name for number, name in olds.items() if number not in news and migration.copies(name)}
            renames = {name: news[number] for number, name in olds.items() if number in news and name not in has}
            yield Step(migration.path, key[1], before[key], after[key], renames, reused | copied)
