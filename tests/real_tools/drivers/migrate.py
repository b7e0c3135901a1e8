"""Runs a history on PostgreSQL one migration at a time, and prints the tables after each as a line of JSON.

    migrate.py URL alembic FOLDER_OF_VERSIONS
    migrate.py URL django APP...
    migrate.py URL sql FOLDER

A column is listed by its number and a table with its oid, which PostgreSQL keeps through a rename.
"""

import json
import re
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

COLUMNS = """
    select concat(nullif(nspname, 'public') || '.', relname), c.oid, attnum, attname, format_type(atttypid, atttypmod)
    from pg_class c join pg_namespace n on n.oid = relnamespace join pg_attribute on attrelid = c.oid
    where relkind in ('r', 'p', 'v', 'm') and attnum > 0 and not attisdropped and nspname !~ '^pg_|^information_schema'
    order by 1, 3"""


def with_alembic(url, folder):
    from alembic.migration import MigrationContext
    from alembic.operations import Operations
    from alembic.script import ScriptDirectory
    from sqlalchemy import create_engine

    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    for script in reversed(list(ScriptDirectory(folder, version_locations=[folder]).walk_revisions())):
        with engine.connect() as connection:
            context = MigrationContext.configure(connection)
            with Operations.context(context), context.begin_transaction():
                script.module.upgrade()
            connection.commit()
        yield script.path


def with_django(url, *apps):
    import django
    from django.conf import settings
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor
    from django.db.migrations.state import ProjectState

    at = urlsplit(url)
    database = {"NAME": at.path[1:], "USER": at.username, "HOST": at.hostname, "PORT": at.port}
    own = json.loads(apps[-1]) if apps[-1].startswith("{") else {}  # further settings
    databases = {"default": {"ENGINE": "django.db.backends.postgresql", **database}}
    settings.configure(INSTALLED_APPS=apps[:-1] if own else apps, DATABASES=databases, SECRET_KEY="none", **own)
    django.setup()
    executor = MigrationExecutor(connection)
    state = ProjectState(real_apps=executor.loader.unmigrated_apps)
    for migration, _ in executor.migration_plan(executor.loader.graph.leaf_nodes()):
        state = executor.apply_migration(state, migration)
        yield sys.modules[type(migration).__module__].__file__


def with_sql(url, folder):
    def version(path):
        return [int(number) for number in re.findall(r"\d+", str(path.relative_to(folder)).partition("__")[0])]

    for path in sorted(filter(version, Path(folder).rglob("*.sql")), key=version):
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(path.read_text())
        yield path


def main(url, tool, *arguments):
    with psycopg.connect(url, autocommit=True) as connection:
        for path in {"alembic": with_alembic, "django": with_django, "sql": with_sql}[tool](url, *arguments):
            tables = {}
            for name, oid, number, *column in connection.execute(COLUMNS):
                tables.setdefault(name, {"oid": oid, "columns": {}})["columns"][number] = column
            print("\n" + json.dumps({"path": str(path), "tables": tables}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
