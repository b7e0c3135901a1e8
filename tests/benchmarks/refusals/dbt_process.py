"""Runs in dbt's environment, and shares no code with Cascade.

It builds the project in the first folder that it is given on stdin, and answers with the warehouse's columns. Each
further folder is built on a copy of that database, and the answer is dbt's errors.
"""

import json
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import psycopg2
from dbt.cli.main import dbtRunner

URL = urlsplit(sys.argv[1])
COLUMNS = """
select nspname || '.' || relname, attname, format_type(atttypid, atttypmod)
from pg_attribute join pg_class c on c.oid = attrelid join pg_namespace n on n.oid = relnamespace
where nspname in ('raw', 'analytics') and relkind in ('r', 'v') and attnum > 0 order by attnum
"""


def execute(database, *statements):
    with closing(psycopg2.connect(URL._replace(path=database).geturl())) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        for statement in statements:
            cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


def build(folder, *options):
    """dbt's errors, and apart from those the tests that found rows."""
    target = {"type": "postgres", "host": URL.hostname, "port": URL.port, "user": URL.username, "password": ""}
    target |= {"dbname": "wh", "schema": "analytics", "threads": 1}
    Path(folder, "profiles.yml").write_text(json.dumps({"shop": {"target": "prod", "outputs": {"prod": target}}}))
    quiet = ["--log-level", "none", "--log-level-file", "none", "--no-send-anonymous-usage-stats"]
    done = dbtRunner().invoke(["build", "--project-dir", folder, "--profiles-dir", folder, *quiet, *options])
    if done.exception:
        return {"errors": [str(done.exception)], "failed_tests": []}
    results = done.result.results
    return {
        "errors": [each.message for each in results if each.status == "error"],
        "failed_tests": [each.node.name for each in results if each.status == "fail"],
    }


def main():
    answers, sys.stdout = sys.stdout, sys.stderr
    base = sys.stdin.readline().strip()
    execute("/postgres", "create database wh")
    execute("/wh", Path(__file__).with_name("raw.sql").read_text())
    built = build(base)
    print(json.dumps(built | {"columns": execute("/wh", COLUMNS)}), file=answers, flush=True)
    sessions = "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = 'wh'"
    execute("/postgres", sessions, "alter database wh rename to base")
    for line in sys.stdin:
        execute("/postgres", "drop database if exists wh with (force)", "create database wh template base")
        # It builds every node. Only with `state:modified` does dbt also hold a version to its earlier contract.
        selection = ["--select", "state:modified", "fqn:*", "--state", f"{base}/target"]
        print(json.dumps(build(line.strip(), *selection, "--no-write-json")), file=answers, flush=True)


main()
