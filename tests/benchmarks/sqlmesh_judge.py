"""The witness of `sqlmesh_renames.py`. It runs in SQLMesh's environment, and imports nothing of Cascade.

It prints the project's tables and some columns that models read. For each rename and patch that it is then given, it
prints the files that are broken. SQLMesh renders each model and audit. DuckDB must give the same column names and rows
as before, on made-up rows; where there are none, the query must be the same but for the name, once it is qualified.
A script that loads tables must leave the same ones but for the name, both in an empty database and in the renamed one.
"""

import json
import logging
import random
import runpy
import shlex
import shutil
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import traverse_scope
from sqlmesh import Context
from sqlmesh.core.audit import load_multiple_audits
from sqlmesh.core.config import Config, DuckDBConnectionConfig, GatewayConfig, ModelDefaultsConfig
from sqlmesh.core.console import NoopConsole, set_console
from sqlmesh.core.dialect import parse
from sqlmesh.core.model import load_sql_based_model
from sqlmesh.utils import yaml

DAYS = {"start": "1970-01-02", "end": "2030-01-01", "execution_time": "2030-01-02"}


class Judge:
    def __init__(self, root):
        defaults, gateway = ModelDefaultsConfig(dialect="duckdb"), GatewayConfig(connection=DuckDBConnectionConfig())
        self.root, self.context = root, Context(paths=root, config=Config(model_defaults=defaults, gateways=gateway))
        self.tables = {
            name_of(exp.to_table(model.fqn)): {
                "path": "" if model.kind.is_external else str(model._path.relative_to(root)),
                "columns": {name: kind.sql("duckdb") for name, kind in model.columns_to_types.items()},
            }
            for model in self.context.models.values()
            if model.columns_to_types
        }
        paths = sorted([*root.glob("models/**/*.sql"), *root.glob("audits/**/*.sql")])
        self.queries = {str(path.relative_to(root)): self.rendered(path, path.read_text()) for path in paths}
        self.db = duckdb.connect(config={"threads": 1})
        for name, table in self.tables.items():
            values = (f'try_cast({_value(kind)} as {kind}) as "{each}"' for each, kind in table["columns"].items())
            self.db.execute(f"create schema if not exists {name.partition('.')[0]}")
            self.db.execute(f"create table {name} as select {', '.join(values)} from range(1, 4) t(n)")

    def rendered(self, path, text):
        statements, common = parse(text, default_dialect="duckdb"), {"path": path, "dialect": "duckdb"}
        if "audits" in path.relative_to(self.root).parts:
            return [audit.query for audit in load_multiple_audits(statements, **common)]
        macros = {"jinja_macros": self.context._jinja_macros, "macros": self.context._macros}
        macros["audit_definitions"] = self.context._audits
        model = load_sql_based_model(statements, module_path=self.root, **common, **macros)
        return [model.render_query(needs_optimization=False, **DAYS)] if model.is_sql else []

    def qualified(self, query, renamed=("", "")):
        schema = {}
        for name in {name_of(each) for each in query.find_all(exp.Table)} & self.tables.keys():
            columns = {c + "_v2" * ((name, c) == renamed): kind for c, kind in self.tables[name]["columns"].items()}
            schema.setdefault(name.partition(".")[0], {})[name.partition(".")[2]] = columns
        return qualify(query.copy(), dialect="duckdb", schema=schema, validate_qualify_columns=False)

    def columns_read(self):
        found = set()
        for query in (each for path, queries in self.queries.items() if path.startswith("models") for each in queries):
            for scope in traverse_scope(self.qualified(query)):
                sources = ((scope.sources.get(column.table), column.name) for column in scope.columns)
                found |= {(name_of(source), name) for source, name in sources if isinstance(source, exp.Table)}
        return sorted(pair for pair in found if pair[1] in self.tables.get(pair[0], {}).get("columns", ()))

    def result(self, query):
        try:
            rows = self.db.execute(query.sql("duckdb"))
        except duckdb.Error as error:
            return str(error).splitlines()[0]
        return [column[0] for column in rows.description], sorted(map(repr, rows.fetchall()))

    def broken(self, table, column, edits):
        reading = {
            p for p, qs in self.queries.items() if any(name_of(t) == table for q in qs for t in q.find_all(exp.Table))
        }
        paths = sorted((reading | (edits.keys() & self.queries.keys())) - {self.tables[table]["path"]})
        before = {path: [self.result(query) for query in self.queries[path]] for path in paths}
        self.db.execute(f'alter table {table} rename "{column}" to "{column}_v2"')
        faults = dict(self.stale_yaml(table, column, edits))
        for path in paths:
            queries = self.rendered(self.root / path, edits[path]) if path in edits else self.queries[path]
            for old, new, expected in zip(self.queries[path], queries, before[path], strict=True):
                found, has_rows = self.result(new), not isinstance(expected, str) and expected[1]
                if not isinstance(expected, str) and (
                    isinstance(found, str) or (path.startswith("models") and found[0] != expected[0])
                ):
                    faults[path] = str(found)[:200]
                elif not (has_rows and found[1] == expected[1]) and old is not new:
                    same = self.qualified(new, (table, column)).sql().replace(f"{column}_v2", column)
                    faults |= {} if same == self.qualified(old).sql() else {path: "another query"}
        self.db.execute(f'alter table {table} rename "{column}_v2" to "{column}"')
        return faults

    def stale_yaml(self, table, column, edits):
        files = {str(path.relative_to(self.root)): path.read_text() for path in self.root.glob("**/*.yaml")}
        for path, text in (files | {path: text for path, text in edits.items() if path.endswith(".yaml")}).items():
            data = yaml.load(text) if table.partition(".")[2] in text else []
            listed = [each["columns"] for each in data if each["name"] == table] if isinstance(data, list) else []
            for test in data.values() if path.startswith("tests") and data else ():
                given = test.get("inputs", {}).get(table, [])
                listed += given["rows"] if isinstance(given, dict) else given
            if any(column in each for each in listed):
                yield path, "it has the old name"


class Loader:
    """Runs a project's script in a copy of the project. `database` is the file of DuckDB that it writes."""

    def __init__(self, root, copy, command, database):
        self.argv, self.copy, self.database = shlex.split(command), copy, copy / database
        shutil.copytree(root, copy, dirs_exist_ok=True)
        self.path, self.text = self.argv[0], (root / self.argv[0]).read_text()
        self.database.unlink(missing_ok=True)
        self.first = self.run(self.text)
        self.loaded = self.database.read_bytes()
        self.second = self.run(self.text)

    def run(self, text):
        """The columns and rows of each table afterwards."""
        (self.copy / self.path).write_text(text)
        sys.argv = self.argv
        with chdir(self.copy), redirect_stdout(sys.stderr):
            runpy.run_path(str(self.copy / self.path), run_name="__main__")
        with duckdb.connect(self.database) as db:
            names = db.sql("select schema_name || '.' || table_name from duckdb_tables()").fetchall()
            tables = {name: db.table(name) for (name,) in names}
            return {name: (each.columns, each.types, sorted(each.fetchall())) for name, each in tables.items()}

    def broken(self, table, column, edits):
        if table not in self.first and self.path not in edits:
            return {}
        for state, before in (("an empty", self.first), ("the renamed", self.second)):
            self.database.unlink()
            if before is self.second:
                self.database.write_bytes(self.loaded)
                with duckdb.connect(self.database) as db:
                    db.execute(f'alter table if exists {table} rename "{column}" to "{column}_v2"')
            try:
                found = self.run(edits.get(self.path, self.text))
            except Exception as error:  # noqa: BLE001 - a patched script may fail in any way
                return {self.path: f"in {state} database: {str(error).splitlines()[0]}"}
            renamed = {
                name: ([each + "_v2" * ((name, each) == (table, column)) for each in columns], *rest)
                for name, (columns, *rest) in before.items()
            }
            if found != renamed:
                return {self.path: f"in {state} database it leaves other columns or rows"}
        return {}


def name_of(table):
    return f"{table.db}.{table.name}".lower()


def _value(kind):
    return "timestamp '2024-01-01' + to_days(n::int)" if kind.startswith(("DATE", "TIME")) else "n"


if __name__ == "__main__":
    logging.disable()
    set_console(NoopConsole())
    project, count, seed, *loader = sys.argv[1:]
    judge = Judge(Path(project).resolve())
    columns = judge.columns_read()
    samples = random.Random(int(seed)).sample(columns, min(int(count), len(columns)))
    print(json.dumps([judge.tables, samples]), flush=True)
    with TemporaryDirectory() as folder:
        judges = [judge, Loader(judge.root, Path(folder), *loader)] if loader else [judge]
        for given in map(json.loads, sys.stdin):
            print(json.dumps(dict(fault for each in judges for fault in each.broken(*given).items())), flush=True)
